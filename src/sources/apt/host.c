#include "fetch/fetch.h"
#include "sources/apt/apt.h"

static struct list lines_of(struct store *store, struct list argv)
{
	return text_split(client_ask(store, (struct process){.argv = argv}), "\n");
}

const char *host_apt_settings(struct store *store, const char *patterns)
{
	struct list kept = {0};

	LIST_EACH (const char, line, lines_of(store, LIST_OF("apt-config", "dump")))
		if (text_matches(line, patterns) && !has_suffix(line, " \"\";"))
			list_add(&kept, format("%s\n", line));
	return text_join(&kept, "");
}

/* Debian's cloud images name a file that lists the mirror. */
static const char *first_web_mirror(const struct list *urls, const char *patterns)
{
	LIST_EACH (const char, url, *urls) {
		const char *list = after_prefix(url, "mirror+file:");
		const char *text = list ? file_read_text(url_trim(list), 1 << 16) : url;

		LIST_EACH (const char, word, text_split(text, " \t\n"))
			if (text_matches(word, "http://*|https://*") &&
			    text_matches(url_trim(word), patterns))
				return url_trim(word);
	}
	return NULL;
}

static const char *debootstrap_mirror(void)
{
	LIST_EACH (const char, file,
		   LIST_OF("/usr/sbin/debootstrap", "/usr/share/debootstrap/functions")) {
		const char *text = file_read_text(file, 1 << 20);
		const char *line = text ? strstr(text, "\nDEF_MIRROR=\"http") : NULL;

		if (line)
			return url_trim(text_split(line, "\"").items[1]);
	}
	return NULL;
}

const char *host_debian_mirror(struct store *store)
{
	struct list known =
		lines_of(store, LIST_OF("apt-get", "indextargets", "--format", "$(REPO_URI)",
					"Origin: Debian", "Label: Debian"));
	const char *mirror = first_web_mirror(&known, "*");

	if (mirror)
		return mirror;

	/* Container images come without lists, so no Release file says whose a mirror is. */
	struct list guessed =
		lines_of(store, LIST_OF("apt-get", "indextargets", "--no-release-info", "--format",
					"$(REPO_URI)", "Component: main"));
	const char *system = file_read_text("/etc/os-release", 1 << 16);

	if (system && strstr(system, "\nID=debian\n"))
		mirror = first_web_mirror(&guessed, "*/debian");
	if (!mirror)
		mirror = debootstrap_mirror();
	return mirror ? mirror : bundled_mirror();
}

void host_apt_prepare_transfer(struct task *task, struct transfer *transfer)
{
	const char *url = transfer->url;
	const char *scheme = url_part(url, CURLUPART_SCHEME), *host = url_part(url, CURLUPART_HOST);

	if (!host || url_is_local(url))
		return;

	const char *proxies = host_apt_settings(task->store, "Acquire::http*::[Pp]roxy*");
	const char *general = format("Acquire::%s::Proxy ", scheme), *proxy = NULL;
	const char *special = format("Acquire::%s::Proxy::%s ", scheme, host);

	LIST_EACH (const char, line, text_split(proxies, "\n")) {
		struct list words = text_split(line, "\"");

		if (words.count > 1 && (strcasecmp(words.items[0], special) == 0 ||
					(!proxy && strcasecmp(words.items[0], general) == 0)))
			proxy = words.items[1];
	}
	transfer->proxy = proxy && text_matches(proxy, "DIRECT|false") ? "" : proxy;
}
