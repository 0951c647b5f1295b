/* What the files of the apt source share. */
#pragma once

#include "sources/source.h"

/* apt-get, in a state folder of its own: it knows nothing of the host's packages, needs no root,
 * and checks the archive's signature. */
#define DEBIAN_MIRROR_VARIABLE "CROSSBOX_DEBIAN_MIRROR"

/* A layer's own setting, else that of the lowest apt layer of its system, else the default. */
const struct setting *debian_setting(const struct task *task, const char *key);
/* A hash of the archive that the task's settings name. */
const char *debian_archive_digest(const struct task *task);
/* Lines for sources.list. `type` is "deb" or "deb-src". */
const char *debian_source_lines(const struct task *task, const char *type, const char *mirror);

struct apt_query {
	const char *type;    /* as above */
	struct list command; /* apt-get's verb and its arguments */
	struct list lower;   /* of struct task: their archives are asked too */
	/* Says whether the layer takes a file that apt-get would download. */
	bool (*wants)(const struct task *task, const struct pinned_file *file);
};

/* Pins the files that the query gives. */
int aptget_pin(struct task *task, const struct apt_query *query, struct error *err);
/* The archive's record of every version of the task's pinned packages, newest first. */
int aptget_show(struct task *task, char **records, struct error *err);
/* The one that resolves an apt layer. */
struct apt_query apt_query_of(const struct task *task);

/* See struct source. */
const char *apt_basis(const struct task *task);
struct list apt_matches(struct task *twins);
int apt_reconcile(const struct match *match, struct list *said, struct error *err);

/* What the host's own apt and debootstrap know. None of it needs them to be installed. */

/* The lines of apt's configuration that match `patterns`, as text for a configuration file. */
const char *host_apt_settings(struct store *store, const char *patterns);
/* The host's Debian mirror, else the tarball's, or NULL. */
const char *host_debian_mirror(struct store *store);
/* Gives a download the proxy that apt would use. */
void host_apt_prepare_transfer(struct task *task, struct transfer *transfer);

/* What the tarball carries for a host without apt; NULL in other installations. */
const char *bundled_file(const char *name);
const char *bundled_mirror(void);
/* The start of a command line for the host's apt-get or apt-cache, else for the tarball's. */
struct process apt_command(const char *program, const char *scratch);

/* The files whose keys may sign the task's archive. */
struct list keyrings_of(const struct task *task);
/* Writes one of them in the form that every apt reads. */
int keyring_copy(const struct task *task, const char *keyring, const char *copy, struct error *err);
/* See struct client. It names a keyring that lacks the archive's key. */
int keyring_explain(const struct task *task, const char *messages, struct error *err);

/* Debian's binary packages. Beside its tree, a layer keeps each one's control files. */

/* Unpacks with /bin, /sbin, /lib and /lib64 merged into /usr. Without `has_files`, keeps only what
 * dpkg's database needs. */
int deb_unpack(struct unpacker *unpacker, const struct pinned_file *file, bool has_files,
	       struct error *err);
/* Whether the layer's `omit` names it. */
bool deb_is_omitted(const struct task *task, const struct pinned_file *file);
/* The links that go with that. */
int deb_link_merged_folders(struct unpacker *unpacker, struct error *err);

/* A control file of an unpacked package: "control", "list", "postinst" and so on; or NULL. */
const char *deb_control_file(const struct task *task, const struct pinned_file *file,
			     const char *name);
/* The first line of a field, or NULL. */
const char *control_field(const char *control, const char *name);
/* The source package and its version, by which twins are paired. */
void control_origin(const char *control, const char **package, const char **version);

/* Running the packages' scripts. */

/* What they take for granted. */
#define INSTALL_NEEDS                                                                                    \
	"apt base-files base-passwd bash coreutils dash debianutils diffutils dpkg findutils grep gzip " \
	"init-system-helpers libc-bin login mawk perl-base sed tar util-linux"
#define INSTALL_SCRIPT "install"
enum { INSTALL_PARTLY = 100 };

/* Whether these tasks' packages hold all of that. */
bool apt_is_complete(const struct list *tasks);
/* Fills `folder` with INSTALL_SCRIPT and what it reads. The script ends with INSTALL_PARTLY if only
 * some package's own has failed. `root` is where it will run: that has the files of `tasks` if they
 * are the system's first layers, and else there is one task. */
int apt_prepare_install(const struct list *tasks, bool is_first, int root, int folder,
			struct error *err);

/* Completing a view. `tasks` are the apt layers that lie at the editor's place, lowest first. */

#define DPKG_DATABASE "var/lib/dpkg"

/* What the package's files in the database are named after. */
const char *dpkg_stem(const char *control);
int dpkg_write(const struct editor *tree, const char *status, const char *arch, struct error *err);
/* dpkg's database, of the layers that hold their packages whole and with all they need. */
int dpkg_configure(const struct list *tasks, const struct editor *tree, struct error *err);
/* The links of update-alternatives, for packages whose scripts have not run. */
int alternatives_configure(const struct list *tasks, const struct editor *tree, struct error *err);
/* Users, hosts, certificates and apt's sources. */
int system_configure(const struct list *tasks, const struct editor *tree, struct error *err);

struct alternative {
	const char *link, *name, *path;
	long priority;
	struct list slaves; /* of struct alternative */
};

/* Adds a struct alternative for each `update-alternatives --install` in a shell script. */
void alternatives_parse(const char *script, struct list *alternatives);
