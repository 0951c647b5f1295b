/* Debian's Perl. Its twin reads the target's library, and loads the twins of that library's
 * modules. Any script could ask for another module, or make a system call by its number, so it
 * serves only the system's own tools. */
#include "wrappers/rules/family.h"

#define TOOL_FOLDERS "/usr/bin|/usr/sbin|/bin|/sbin|/usr/share/debconf"
#define TEXINFO "makeinfo|texi2any"
#define TEXINFO_MODULES "/usr/lib/texinfo"
#define TOOL_SCRIPTS                                                                               \
	"aclocal|aclocal-1.*|autoconf|autoheader|autom4te|automake|automake-1.*|autoreconf|"       \
	"autoscan|autoupdate|ifnames|help2man|pod2man|dh|dh_*|dpkg-*|debconf|debconf-*|frontend|"  \
	"deb-systemd-helper|deb-systemd-invoke|update-rc.d|pam-auth-update|adduser|addgroup|" TEXINFO
/* Those tools load these as they go, where they are installed. */
#define OPTIONAL_MODULES                                                                           \
	"Locale/gettext*/*|File/FcntlLock/*|Text/Iconv/*|Text/CharWidth/*|Term/ReadLine/*|Glib/*|QtCore4/*"
#define SHOW_FOLDERS "-eprint(join(q(:),@INC,$^X,$]))"
#define LOAD_MODULES "-MPOSIX -eprint(POSIX::floor(2.5),sin(0.259),(POSIX::uname())[4])"

static bool adapt_perl(struct adaptation *work)
{
	const char *ours = format("/%s/perl", arch_host()->triplet),
		   *theirs = format("/%s/perl", work->arch->triplet);
	struct elf_file_section texts = elf_file_section_named(&work->twin, ".rodata");
	struct list folders = {0};

	LIST_EACH (const char, text, text_split_block(texts.data, texts.size))
		if (after_prefix(text, "/usr/") && strstr(text, ours))
			text_add_once(&folders, text);
	LIST_EACH (const char, folder, folders)
		if (!elf_file_replace_measured_text(&work->twin, folder,
						    text_replace(folder, ours, theirs)))
			return false;
	return folders.count && elf_file_symbol(&work->twin, "PL_thr_key");
}

static const char *libraries_of(const struct job *job)
{
	return format("/usr/lib/%s", job->program.arch->triplet);
}

static const char *twin_libraries_of(const struct job *job)
{
	return path_clean(format("%s/../../lib/%s", job->entry->twin, arch_host()->triplet));
}

/* As in 5.36. */
static const char *release_of(const struct job *job)
{
	struct list names = tree_names(AT_FDCWD, path_join(twin_libraries_of(job), "perl5"));

	return names.count ? names.items[0] : "";
}

struct search {
	const char *target, *twins; /* the two folders of modules from other packages than Perl's */
	const char *core;	    /* the twins of Perl's own */
	const char *lack;
};

/* auto/A/B/B.so belongs to A/B.pm, which tells whether the two are of one version. */
static bool has_twin(const struct search *search, const char *path)
{
	const char *source = format("%s.pm", path_folder(path));

	return equal(file_read_text(path_join(search->target, source), 1 << 20),
		     file_read_text(path_join(search->twins, source), 1 << 20));
}

static int check_module(const struct tree_entry *entry, void *context, struct error *err)
{
	struct search *search = context;

	(void)err;
	if (!has_suffix(entry->name, ".so"))
		return 0;
	if (text_matches(entry->path, OPTIONAL_MODULES)
		    ? !has_twin(search, entry->path)
		    : path_exists(format("%s/auto/%s", search->core, entry->path)))
		search->lack = path_folder(format("%s", entry->path));
	return 0;
}

/* One that a tool may load when it is too late to start again, and that has no twin. */
static const char *against_modules(const struct job *job)
{
	const char *release = release_of(job), *twins = twin_libraries_of(job);
	struct search search = {format("%s/perl5/%s", libraries_of(job), release),
				format("%s/perl5/%s", twins, release),
				.core = format("%s/perl/%s", twins, release)};

	if (!path_exists(search.core))
		return "the twins of its modules are missing";
	if (path_exists(format("/usr/local/lib/%s/perl", job->program.arch->triplet)))
		return "modules in /usr/local may be built for the target";
	tree_walk(AT_FDCWD, path_join(search.target, "auto"), check_module, &search, IGNORED);
	return search.lack
		       ? format("its module %s has no twin", text_replace(search.lack, "/", "::"))
		       : NULL;
}

/* NULL if there is none, or an option before it could run other code. */
static const char *script_of(const struct job *job)
{
	for (size_t i = 1; i < job->argv.count; i++)
		if (!text_matches(job->argv.items[i], "-[wT]|-wT|-Tw|--"))
			return *(char *)job->argv.items[i] == '-' ? NULL : job->argv.items[i];
	return NULL;
}

static const char *describe_perl(const struct job *job)
{
	return task_of_script(script_of(job));
}

/* The folder of the twins of Texinfo's compiled modules, or NULL if one has none. */
static const char *texinfo_twins(const struct job *job)
{
	const char *twin = NULL;

	LIST_EACH (const char, name, tree_names(AT_FDCWD, TEXINFO_MODULES))
		if (has_suffix(name, ".so") &&
		    !(twin = job_plugin_twin(job, path_join(TEXINFO_MODULES, name))))
			return NULL;
	return twin ? path_folder(twin) : NULL;
}

static const char *against_texinfo(const struct job *job)
{
	bool has_own_code = path_exists("Config") || path_exists("texi2any-config.pm");

	LIST_EACH (const char, word, job->argv)
		has_own_code |= text_matches(word, "--ini*|-ini*|*TEXI2HTML*|*HTML_MATH*|*L2H*");
	if (has_own_code)
		return "it runs further Perl code, which may load any module";
	return texinfo_twins(job) ? NULL : "the modules of Texinfo have no twins";
}

static const char *against_perl(const struct job *job)
{
	const char *script = script_of(job);

	if (!script || !text_matches(path_folder(script), TOOL_FOLDERS) ||
	    !text_matches(path_base(script), TOOL_SCRIPTS))
		return "its twin serves only Autotools and Debian's own tools, since it cannot load the target's modules";
	LIST_EACH (const char, variable, LIST_OF("PERL5LIB", "PERLLIB", "PERL5OPT"))
		if (text_split(getenv(variable), " :").count)
			return format("%s may name modules that are built for the target",
				      variable);

	const char *reason = text_matches(path_base(script), TEXINFO) ? against_texinfo(job) : NULL;

	return reason ? reason : against_modules(job);
}

static void instruct_shim(struct job *job)
{
	struct list folders = {0};

	LIST_EACH (const char, name, LIST_OF("/perl-base/", "/perl/", "/perl5/"))
		LIST_ADD(&folders, format("%s%s", libraries_of(job), name),
			 format("%s%s", twin_libraries_of(job), name));
	if (script_of(job) && text_matches(path_base(script_of(job)), TEXINFO))
		LIST_ADD(&folders, TEXINFO_MODULES "/", format("%s/", texinfo_twins(job)));
	job->shim.perl_folders = list_argv(&folders);
	job->shim.restart = job_restart(job);
}

static const struct probe probes[] = {
	{.name = "its folders", SHOW_FOLDERS},
	{.name = "its modules and its libm", LOAD_MODULES},
	{0},
};

const struct rule perl_rules[] = {
	{"perl", adapt_perl, .probes = probes, .describe = describe_perl, .needs_root = true,
	 .against_twin = against_perl, .adjust_twin = instruct_shim, .asks_libm = true,
	 .runs_projects = true},
	{"MiscXS.so|Parsetexi.so|XSParagraph.so", .is_plugin = true},
	{0},
};
