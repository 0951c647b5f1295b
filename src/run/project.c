#include "run/planning.h"

#define FROM_THE_TOP "start in the folder that the command needs, and use --chdir"

/* Of git's files. They are read only if regular, since a build may have left a FIFO there. */
enum { MOST_BYTES = 1 << 20 };

/* The path on the first line of `text`, which may be NULL and may begin at `folder`. */
static const char *path_on_line(const char *text, const char *folder)
{
	if (!text)
		return NULL;

	const char *path = text_before(text, "\r\n");

	return path_absolute(*path == '/' ? path : path_join(folder, path));
}

static const char *find_work_tree(const char *here)
{
	for (const char *folder = here;; folder = path_folder(folder)) {
		if (path_exists(path_join(folder, ".git/HEAD")) ||
		    file_read_regular(path_join(folder, ".git"), MOST_BYTES))
			return folder;
		if (equal(folder, "/"))
			return NULL;
	}
}

/* COMMON/worktrees/NAME holds the path of its work tree's .git. Returns COMMON. */
static const char *common_of_linked(const char *own, const char *top)
{
	const char *back =
		path_on_line(file_read_regular(path_join(own, "gitdir"), MOST_BYTES), own);
	const char *common = path_folder(path_folder(own));

	if (equal(back, path_join(top, ".git")) &&
	    equal(path_base(path_folder(own)), "worktrees") &&
	    path_exists(path_join(common, "objects")))
		return common;
	return NULL;
}

static bool is_of_submodule(const char *own, const char *top)
{
	static const char key[] = "\n\tworktree = ";
	const char *config = file_read_regular(path_join(own, "config"), MOST_BYTES);
	const char *line = config ? strstr(config, key) : NULL;

	return line && equal(path_on_line(line + strlen(key), own), top);
}

/* A build can write the file .git, and name any folder in it. So only one that names this work tree
 * in return is bound: that was written where no build of this project reaches. */
static void find_git_folder(struct project *project)
{
	const char *top = project->top,
		   *text = file_read_regular(path_join(top, ".git"), MOST_BYTES);
	const char *own = path_on_line(text ? after_prefix(text, "gitdir: ") : NULL, top);

	if (!own || path_below(own, top))
		return;
	project->git_folder = is_of_submodule(own, top) ? own : common_of_linked(own, top);
	if (!project->git_folder)
		project->remark =
			format("the box does not get the git folder %s, which does not name %s "
			       "as its work tree\nrun `git worktree repair`, or --bind it",
			       own, top);
}

/* A repository of dotfiles, or a file that someone left in /tmp, marks no project. */
static const char *why_too_wide(const char *top)
{
	const char *home = getenv("HOME");

	if (equal(top, "/") || (home && *home == '/' && path_below(path_absolute(home), top)))
		return "holds your home";
	if (text_matches(top, "/usr|/usr/local|/opt|/etc|/var"))
		return "would hide the box's own";
	if ((path_mode(top) & (S_ISVTX | S_IWOTH)) == (S_ISVTX | S_IWOTH))
		return "all users share";
	return NULL;
}

int project_find(struct project *project, struct error *err)
{
	const char *here = path_absolute("."), *file = box_find_file();

	*project = (struct project){.top = file ? path_folder(file) : find_work_tree(here)};
	if (!project->top)
		return fail(
			err,
			"--top finds no project: neither %s nor a folder above it has a " BOX_FILE_NAME
			" or a .git\n" FROM_THE_TOP,
			here);
	if (!equal(project->top, here) && why_too_wide(project->top))
		return fail(err, "--top would bind %s, which %s\n" FROM_THE_TOP, project->top,
			    why_too_wide(project->top));
	find_git_folder(project);
	return 0;
}
