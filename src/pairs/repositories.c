#include "pairs/repositories.h"

#include "fetch/fetch.h"
#include "sources/source.h"

#define DEBIANS "debian/bullseye|debian/bookworm|debian/trixie"
#define UBUNTUS "ubuntu/jammy|ubuntu/noble"
#define ALMAS "almalinux/[89]|almalinux/[89].*"
#define NVIDIA_PACKAGES "cuda-nvcc-*|cuda-nvvm-*|libnvvm-*"
#define NVIDIA "https://developer.download.nvidia.com/compute/cuda/repos"
#define ALMA "https://repo.almalinux.org/almalinux"
#define ALPINE_KEY "https://alpinelinux.org/keys/alpine-devel@lists.alpinelinux.org-"

#define SUITES(components)                                                                         \
	{                                                                                          \
		"suite = @\ncomponents = " components,                                             \
			"suite = @ @-updates\ncomponents = " components,                           \
			"suite = @ @-security\ncomponents = " components,                          \
			"suite = @ @-backports\ncomponents = " components                          \
	}
#define OF_UBUNTU                                                                                  \
	.vendor = "UBUNTU",                                                                        \
	.mirrors = {"http://ports.ubuntu.com/ubuntu-ports", "http://archive.ubuntu.com/ubuntu"},   \
	.keys = "https://archive.ubuntu.com/ubuntu/project/ubuntu-archive-keyring.gpg",            \
	.keyring = "/usr/share/keyrings/ubuntu-archive-keyring.gpg"
#define OF_NVIDIA .vendor = "NVIDIA", .mirrors = {NVIDIA, NVIDIA}, .paths = {"@/sbsa", "@/x86_64"}

static const char *codename(const struct claim *claim)
{
	return strchr(claim->origin, '/') + 1;
}

static const char *major(const struct claim *claim)
{
	return text_before(codename(claim), ".");
}

static const char *alpine_branch(const struct claim *claim)
{
	struct list numbers = text_split(codename(claim), "._");

	return format("v%s.%s", list_argv(&numbers)[0], list_argv(&numbers)[1]);
}

static const char *nvidia_distribution(const struct claim *claim)
{
	static const char *const names[][2] = {{"jammy", "ubuntu2204"},
					       {"noble", "ubuntu2404"},
					       {"bullseye", "debian11"},
					       {"bookworm", "debian12"},
					       {"trixie", "debian13"}};

	TABLE_EACH (name, names)
		if (equal(codename(claim), (*name)[0]))
			return (*name)[1];
	return format("rhel%s", major(claim));
}

/* The first that matches counts. */
static const struct repository repositories[] = {
	{"dpkg",
	 DEBIANS "|" UBUNTUS,
	 NVIDIA_PACKAGES,
	 "apt",
	 {"suite = flat\ndepends = no"},
	 nvidia_distribution,
	 OF_NVIDIA,
	 .keys = NVIDIA "/@/x86_64/cuda-archive-keyring.gpg"},
	{"dpkg",
	 DEBIANS,
	 "nvidia-cuda-toolkit",
	 "apt",
	 {"suite = @\ncomponents = non-free\ndepends = no"},
	 .release = codename},
	{"dpkg", DEBIANS, NULL, "apt", SUITES("main"), .release = codename},
	{"dpkg",
	 UBUNTUS,
	 "nvidia-cuda-toolkit",
	 "apt",
	 {"suite = @\ncomponents = multiverse\ndepends = no"},
	 codename,
	 OF_UBUNTU},
	{"dpkg", UBUNTUS, NULL, "apt", SUITES("main universe"), codename, OF_UBUNTU},
	{"rpm",
	 ALMAS "|rocky/[89].*|rhel/[89].*",
	 NVIDIA_PACKAGES,
	 "rpm",
	 {"depends = no"},
	 nvidia_distribution,
	 OF_NVIDIA,
	 .keys = NVIDIA "/@/x86_64/D42D0685.pub"},
	{"rpm",
	 ALMAS,
	 NULL,
	 "rpm",
	 {"components = BaseOS AppStream", "components = BaseOS AppStream PowerTools",
	  "components = BaseOS AppStream CRB"},
	 major,
	 "ALMALINUX",
	 {ALMA, ALMA},
	 {"@", "@"},
	 .keys = ALMA "/RPM-GPG-KEY-AlmaLinux-@"},
	{"apk",
	 "alpine/3.[0-9]*",
	 NULL,
	 "apk",
	 {"suite = @\ncomponents = main", "suite = @\ncomponents = main community"},
	 alpine_branch,
	 "ALPINE",
	 {"https://dl-cdn.alpinelinux.org/alpine", "https://dl-cdn.alpinelinux.org/alpine"},
	 .keys = ALPINE_KEY "616ae350.rsa.pub " ALPINE_KEY "6165ee59.rsa.pub"},
	{"conda", "/?*", NULL, "conda", .settings = {"channels = conda-forge\nglibc = 2.36"}},
	{"wheel", NULL, NULL, "wheel", .settings = {"depends = no\nmount = /opt/wheels"}},
};

/* NVIDIA's wheels have nvcc from CUDA 13 on, and its own packages the earlier releases. */
static void name_stamp(struct claim *claim)
{
	struct list numbers = text_split(claim->version, ".");

	if (numbers.count != 3 || strverscmp(claim->version, "13") >= 0) {
		claim->database = "wheel";
		return;
	}
	*claim = (struct claim){"dpkg",
				format("cuda-%s-%s-%s",
				       equal(claim->package, "nvidia-nvvm") &&
						       strverscmp(claim->version, "12.2") >= 0
					       ? "nvvm"
					       : "nvcc",
				       list_argv(&numbers)[0], list_argv(&numbers)[1]),
				format("%s-1", claim->version), "ubuntu/jammy"};
}

static bool is_made_of(const char *text, const char *signs)
{
	return isalnum((unsigned char)*text) && strlen(text) < 200 &&
	       !text[strspn(text, format(WORD_LETTERS "%s", signs))];
}

/* These go into a box file. */
static bool is_plain(const struct claim *claim)
{
	if (!is_made_of(claim->package, ".+-") || !is_made_of(claim->version, ".+-~:!"))
		return false;
	if (!equal(claim->database, "conda"))
		return equal(claim->origin, "-") || is_made_of(claim->origin, "./");
	for (const char *at = claim->origin; *at; at++)
		if ((unsigned char)*at < ' ' || *at == '"')
			return false;
	return true;
}

const struct repository *repository_for(struct claim *claim)
{
	if (!is_plain(claim))
		return NULL;
	if (equal(claim->database, "stamp"))
		name_stamp(claim);
	TABLE_EACH (row, repositories)
		if (equal(row->database, claim->database) &&
		    (!row->origins || text_matches(claim->origin, row->origins)) &&
		    (!row->packages || text_matches(claim->package, row->packages)))
			return row;
	return NULL;
}

static const char *with_release(const struct repository *repository, const struct claim *claim,
				const char *text)
{
	return repository->release ? text_replace(text, "@", repository->release(claim)) : text;
}

const char *repository_settings(const struct repository *repository, const struct claim *claim,
				size_t attempt)
{
	if (attempt >= COUNT_OF(repository->settings) || !repository->settings[attempt])
		return NULL;
	return format("source = %s\n%s\n%s", repository->source,
		      with_release(repository, claim, repository->settings[attempt]),
		      equal(claim->database, "conda") ? format("mount = \"%s\"\n", claim->origin)
						      : "");
}

static const char *variable(const struct repository *repository, const char *ending)
{
	const char *value = getenv(format("CROSSBOX_%s_%s", repository->vendor, ending));

	return value && *value ? value : NULL;
}

static int fetch_key(struct store *store, const char *url, const char *path, struct error *err)
{
	const struct box box = {.name = "the twins"};
	const struct layer layer = {.name = "keys"};
	struct task task = {store, &box, &layer, .source = &source_tar};
	struct pinned_file file = {0};

	if (path_exists(path))
		return 0;
	if (download_unpinned(&task, url, &file, err) < 0)
		return -1;
	if (folder_make(path_folder(path)) < 0 || rename(download_path(file.sha256), path) < 0)
		return fail_errno(err, "cannot write %s", path);
	return 0;
}

/* apk takes a folder of keys, and the others a file. */
static int find_keyring(struct store *store, const struct repository *repository,
			const struct claim *claim, const char **keyring, struct error *err)
{
	bool is_apk = equal(repository->source, "apk");
	const char *folder = store_path(format(STORE_PAIRS "/" PAIRS_KEYS "/%s-%s",
					       repository->vendor, repository->release(claim)));

	*keyring = variable(repository, "KEYRING");
	if (!*keyring && repository->keyring && path_exists(repository->keyring))
		*keyring = repository->keyring;
	if (*keyring) {
		*keyring = path_absolute(*keyring);
		return 0;
	}
	LIST_EACH (const char, key, text_split(repository->keys, " ")) {
		const char *url = is_apk ? key : with_release(repository, claim, key);

		*keyring = path_join(folder, path_base(url));
		if (fetch_key(store, url, *keyring, err) < 0)
			return advise(err, "or set CROSSBOX_%s_KEYRING to the repository's key",
				      repository->vendor);
	}
	*keyring = is_apk ? folder : *keyring;
	return 0;
}

int repository_access(struct store *store, const struct repository *repository,
		      const struct claim *claim, bool is_native, const char **lines,
		      struct error *err)
{
	const char *keyring, *path = repository->paths[is_native];

	*lines = "";
	if (!repository->vendor)
		return 0;
	if (find_keyring(store, repository, claim, &keyring, err) < 0)
		return -1;

	/* Ubuntu keeps its packages for Arm on other servers. */
	const char *mirror = is_native ? NULL : variable(repository, "PORTS_MIRROR");

	if (!mirror)
		mirror = variable(repository, "MIRROR");
	mirror = url_trim(mirror ? mirror : repository->mirrors[is_native]);
	*lines = format("mirror = %s\nkeyring = \"%s\"\n",
			path ? path_join(mirror, with_release(repository, claim, path)) : mirror,
			keyring);
	return 0;
}

const char *repository_word(const struct repository *repository, const struct claim *claim)
{
	if (equal(repository->source, "conda"))
		return format("%s=%s", claim->package, text_replace(claim->version, "-", "="));
	return format("%s%s%s", claim->package, equal(repository->source, "wheel") ? "==" : "=",
		      claim->version);
}
