/* With --net, the command trusts the certificates that the caller trusts. They are gathered into
 * one file in the run folder, which variables name to each tool. */
#include "environment/environment.h"

#define BEGIN "-----BEGIN CERTIFICATE-----"
#define END "-----END CERTIFICATE-----"

enum { MOST_BYTES = 1 << 26 };

/* The first that holds any is the host's. */
static const char *const system_places[] = {
	CERTIFICATES_PLACE,				     /* Debian, Alpine, Arch */
	"/etc/pki/tls/certs/ca-bundle.crt",		     /* RHEL */
	"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora */
	"/etc/ssl/ca-bundle.pem",			     /* SUSE */
	"/var/lib/ca-certificates/ca-bundle.pem",
	"/etc/ssl/cert.pem", /* Alpine */
	"/etc/ssl/certs",
};

/* Some outrank a tool's own options, as REQUESTS_CA_BUNDLE does pip's --cert. Those are set only
 * for a caller who has them. */
static const struct variable {
	const char *name;
	enum { NEVER, IF_THE_CALLER_HAS_IT, ALWAYS } is_set;
} variables[] = {
	{"SSL_CERT_FILE", ALWAYS},
	{"SSL_CERT_DIR", NEVER},
	{"PIP_CERT", ALWAYS},
	{"REQUESTS_CA_BUNDLE", IF_THE_CALLER_HAS_IT},
	{"CURL_CA_BUNDLE", IF_THE_CALLER_HAS_IT},
	{"GIT_SSL_CAINFO", IF_THE_CALLER_HAS_IT},
};

/* Certificates alone: the same file may hold a private key. Returns how many `text` has. */
static size_t add_text(struct list *found, const char *text)
{
	size_t count = 0;

	for (const char *end; text && (text = strstr(text, BEGIN)); text = end) {
		end = strstr(text + strlen(BEGIN), "-----");
		if (!end || !after_prefix(end, END))
			continue;
		text_add_once(found, text_copy(text, (size_t)(end - text) + strlen(END)));
		count++;
	}
	return count;
}

/* Of a folder OpenSSL reads the files that are named by a hash; GnuTLS and Go read all. */
static size_t add_place(struct list *found, const char *path)
{
	static const char *const patterns[] = {"????????.[0-9]|????????.[0-9][0-9]", "*"};
	struct list names = tree_names(AT_FDCWD, path);
	size_t count = add_text(found, file_read_regular(path, MOST_BYTES));

	for (size_t i = 0; !count && i < COUNT_OF(patterns); i++)
		LIST_EACH (const char, name, names)
			if (text_matches(name, patterns[i]))
				count += add_text(found, file_read_regular(path_join(path, name),
									   MOST_BYTES));
	return count;
}

static void add_variable(struct list *found, struct list *read, const char *name, bool is_quiet)
{
	const char *separators = equal(name, "SSL_CERT_DIR") ? ":" : "";

	LIST_EACH (const char, place, text_split(getenv(name), separators)) {
		if (text_in(read, place))
			continue;
		list_add(read, place);
		if (!add_place(found, place) && !is_quiet)
			notice("warning: %s names %s, %s", name, place,
			       access(place, R_OK) < 0
				       ? format("which cannot be read: %s", strerror(errno))
				       : "which holds no certificate in PEM form");
	}
}

struct list certificates_gather(const struct plan *plan)
{
	struct list found = {0}, read = {0};

	if (!plan->shares_network || plan->keeps_etc || plan->is_unconfined)
		return found;
	TABLE_EACH (place, system_places)
		if (!found.count && add_place(&found, *place))
			list_add(&read, *place);
	TABLE_EACH (variable, variables)
		add_variable(&found, &read, variable->name, plan->is_quiet);
	return found;
}

/* A value that --env passed on from the caller is a path of the host, and the bundle holds what is
 * there. Any other was chosen for the box, and stays. */
static void name_bundle(struct environment *given, const struct list *env)
{
	bool has_choice = false;

	TABLE_EACH (variable, variables)
		has_choice |= env_is_chosen(env, variable->name);
	TABLE_EACH (variable, variables) {
		bool is_wanted = variable->is_set == ALWAYS || env_get(env, variable->name) ||
				 (getenv(variable->name) && !has_choice);

		if (is_wanted && variable->is_set != NEVER && !env_is_chosen(env, variable->name))
			list_add(&given->variables, format("%s=%s", variable->name, given->bundle));
	}
}

/* For programs that read no variable, or start with an empty environment. --persist would keep the
 * file, and with it a trust that the host may withdraw. */
int certificates_place(struct environment *given, int root, int changes, struct error *err)
{
	if (!given->certificates.count)
		return 0;
	add_text(&given->certificates, inroot_read(root, CERTIFICATES_PLACE));
	if (given->plan->upper.changes)
		return 0;

	AUTO_CLOSE int folder = inroot_make_folder(changes, path_folder(CERTIFICATES_PLACE));
	const char *name = path_base(CERTIFICATES_PLACE);

	if (folder >= 0 && (unlinkat(folder, name, 0) == 0 || errno == ENOENT) &&
	    file_write(folder, name, format("%s\n", text_join(&given->certificates, "\n")), 0644) ==
		    0)
		return 0;
	return errno == EROFS || errno == EACCES
		       ? 0
		       : fail_errno(err, "cannot write the host's certificates in the box");
}

int certificates_provide(struct environment *given, struct error *err)
{
	if (!given->certificates.count)
		return 0;

	struct list env = plan_environment(given->plan, "");
	const char *for_apt = path_join(given->folder_in_box, "apt.conf");

	given->bundle = path_join(given->folder_in_box, "certificates.pem");
	if (file_write(AT_FDCWD, path_join(given->folder, path_base(given->bundle)),
		       format("%s\n", text_join(&given->certificates, "\n")), 0644) < 0 ||
	    file_write(AT_FDCWD, path_join(given->folder, path_base(for_apt)),
		       format("Acquire::https::CAInfo \"%s\";\n", given->bundle), 0644) < 0)
		return fail_errno(err, "cannot write the host's certificates in the box");
	name_bundle(given, &env);
	if (!env_get(&env, "APT_CONFIG"))
		list_add(&given->variables, format("APT_CONFIG=%s", for_apt));
	return 0;
}
