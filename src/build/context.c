/* A build's Dockerfile, and the files that it can see. */
#include "build/internal.h"

enum { MOST_DOCKERFILE = 1 << 24 };

static const char *first_present(struct list paths)
{
	LIST_EACH (const char, path, paths)
		if (path_exists(path))
			return path_join(path_absolute(path_folder(path)), path_base(path));
	return NULL;
}

/* buildah would prefer a Containerfile and a .containerignore, and look for `file` in the context
 * too. */
int context_find(const char *place, const char *file, struct context *context, struct error *err)
{
	*context = (struct context){place, .file = file};
	if (equal(place, "-") || is_address(place) || after_prefix(place, "git@"))
		return 0;
	if (!S_ISDIR(path_mode(place)))
		return fail(
			err,
			"%s is no folder\nname the build's context, such as .; -f names the Dockerfile",
			place);
	if (!file)
		file = first_present(LIST_OF(path_join(place, "Dockerfile"),
					     path_join(place, "dockerfile"),
					     path_join(place, "Containerfile")));
	if (!file)
		return fail(err, "%s has no Dockerfile\nname one with -f", place);
	context->text = equal(file, "-") ? fd_read(STDIN_FILENO, MOST_DOCKERFILE, NULL)
					 : file_read_text(file, MOST_DOCKERFILE);
	if (!context->text)
		return fail_errno(err, "cannot read %s\n-f names a file from the working folder",
				  file);
	context->ignore_file = first_present(LIST_OF(format("%s.dockerignore", file),
						     path_join(place, ".dockerignore"),
						     path_join(place, ".containerignore")));
	return 0;
}

/* The words that may be a step's --mount of type bind, which is the default. */
static struct list find_binds(const char *text)
{
	struct list binds = {0};

	LIST_EACH (const char, word, text_split(text, " \t\r\n\\"))
		if (after_prefix(word, "--mount=") &&
		    !text_matches(word, "*type=cache*|*type=secret*|*type=ssh*|*type=tmpfs*"))
			list_add(&binds, word);
	return binds;
}

static const char *field_of(const char *bind, const char *keys)
{
	LIST_EACH (const char, field, text_split(bind + strlen("--mount="), ","))
		if (strchr(field, '=') && text_matches(text_before(field, "="), keys))
			return strchr(field, '=') + 1;
	return NULL;
}

/* The first whose changes buildah would miss, and take its step from the cache. */
static const char *find_unwatched(const struct context *context, const struct list *binds)
{
	LIST_EACH (const char, bind, *binds) {
		const char *source = field_of(bind, "from") ? NULL : field_of(bind, "source|src");

		if (!field_of(bind, "type") ||
		    (source && link_read(AT_FDCWD, path_join(context->place, source))))
			return bind;
	}
	return NULL;
}

int context_words(const struct builder *builder, const struct context *context, struct list *words,
		  struct error *err)
{
	const char *file =
		context->text ? path_join(builder->temporary, "Dockerfile") : context->file;
	const char *place = context->place, *ignore_file = context->ignore_file;
	const struct list binds = find_binds(context->text);
	const char *unwatched = find_unwatched(context, &binds);

	if (unwatched) {
		notice("no step is taken from the cache, since buildah would miss a change in %s\n"
		       "write type=bind in it, and a source that is no link",
		       unwatched);
		list_add(words, "--no-cache");
	}
	if (context->text && file_write(AT_FDCWD, file, context->text, 0600) < 0)
		return fail_errno(err, "cannot write in %s", builder->temporary);
	if (ignore_file && binds.count) {
		place = path_join(builder->temporary, "context");
		ignore_file = "/dev/null";
		/* buildah shows ignored files to `RUN --mount=type=bind`, so it gets a copy without
		 * them. */
		if (buildah_copy_out(
			    builder, ". /", place,
			    LIST_OF("--ignorefile", context->ignore_file, "--", context->place),
			    err) < 0)
			return -1;
	}
	if (file)
		LIST_ADD(words, "--file", file);
	if (ignore_file)
		LIST_ADD(words, "--ignorefile", ignore_file);
	LIST_ADD(words, "--", place);
	return 0;
}
