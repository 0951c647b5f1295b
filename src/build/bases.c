/* FROM crossbox/NAME. The Dockerfile is buildah's to read, so this only looks for such names in it.
 */
#include "box/places.h"
#include "box/shipped.h"
#include "build/internal.h"
#include "export/base.h"
#include "view/open.h"

#define PREFIX "crossbox/"
#define MARKS "boxes" /* a file for each imported box, with its view's name and its image's id */

#define BLANKS " \t\xef\xbb\xbf"

static bool is_from(const char *line)
{
	return text_matches(lower_case(line + strspn(line, BLANKS)), "from[ \t]*");
}

static bool is_argument(const char *line)
{
	return text_matches(lower_case(line + strspn(line, BLANKS)), "arg[ \t]*");
}

static int add_names(const char *line, struct list *names, struct error *err)
{
	const struct list shipped = box_shipped_names();

	for (const char *at = line; (at = strstr(at, PREFIX)); at++) {
		const char *rest = at + strlen(PREFIX);
		const char *name = text_copy(rest, strspn(rest, WORD_LETTERS ".-"));

		if (at > line && !strchr(" \t=\"'-", at[-1]) &&
		    !has_suffix(text_copy(line, (size_t)(at - line)), "docker.io/"))
			continue;
		if (rest[strlen(name)] == '$')
			return fail(err,
				    "a box's name cannot be put together from arguments: %s\n"
				    "give the whole of it in one, as in ARG BASE=" PREFIX
				    "cuda13.0",
				    line);
		if (box_is_shipped(name))
			text_add_once(names, name);
		else if (is_from(line))
			return fail(err, "there is no box '%s'\n%s", name,
				    text_suggest(name, &shipped));
	}
	return 0;
}

int bases_find(const char *text, const struct build_request *build, struct list *names,
	       struct error *err)
{
	struct list lines = {0};

	LIST_EACH (const char, line, text_split(text, "\r\n"))
		if (is_from(line) || is_argument(line) ||
		    text_matches(lower_case(line + strspn(line, BLANKS)), "[!#]*from=*"))
			list_add(&lines, line);
	list_append(&lines, build->arguments);
	LIST_EACH (const char, context, build->contexts)
		list_add(&lines, text_replace(context, "docker-image://", ""));
	LIST_EACH (const char, line, lines)
		if (add_names(line, names, err) < 0)
			return -1;
	return 0;
}

static int import(const struct builder *builder, const char *name, struct error *err)
{
	const struct box_choice choice = {name, .offline = builder->offline};
	const char *image = format(OWN_IMAGES "/%s:latest", name),
		   *file = path_join(builder->temporary, "box.tar");
	const char *mark = path_join(builds_path(MARKS), name), *view;
	struct box box;
	char *id;

	if (box_load(&choice, &box, err) < 0 || view_need(&choice, &box, &view, err) < 0)
		return -1;

	const char *known = kept_find(image),
		   *state = format("%s %s", path_base(view), known ? known : "");
	bool is_current = equal(file_read_text(mark, 1 << 16), state);

	if (!is_current)
		notice("making an image of the box %s", name);

	/* It also keeps the box's twins among the pairs, which gc may have removed. */
	int status = process_run(
		&(struct process){.argv = LIST_OF(installed_program(HELPER_PROGRAM), "export",
						  BASE_FORM, is_current ? "" : file, "--box",
						  name)},
		err);

	if (status > 0)
		*err = (struct error){0}; /* the helper has said why */
	if (status || is_current)
		return status ? -1 : 0;
	if (buildah_run(builder, LIST_OF("pull", "--quiet", format("docker-archive:%s", file)), &id,
			err) < 0)
		return -1;
	state = format("%s %s", path_base(view), text_before(id, "\n"));
	if (unlink(file) < 0 || folder_make(path_folder(mark)) < 0 ||
	    file_replace(mark, state, strlen(state), 0644) < 0)
		return fail_errno(err, "cannot write %s", mark);
	return 0;
}

int bases_import(const struct builder *builder, const struct list *names, struct error *err)
{
	LIST_EACH (const char, name, *names)
		if (import(builder, name, err) < 0)
			return -1;
	return 0;
}

void bases_keep_local(const struct list *names, struct list *contexts)
{
	LIST_EACH (const char, name, *names)
		LIST_EACH (const char, form,
			   LIST_OF(PREFIX "@", PREFIX "@:latest", OWN_IMAGES "/@",
				   OWN_IMAGES "/@:latest"))
			list_add(contexts,
				 format("%s=container-image://containers-storage:" OWN_IMAGES
					"/%s:latest",
					text_replace(form, "@", name), name));
}

static const char *argument_value(const char *text, const struct build_request *build,
				  const char *name)
{
	struct list words = {0};
	const char *value = NULL;

	LIST_EACH (const char, line, text_split(text, "\r\n")) {
		if (is_from(line))
			break;
		if (is_argument(line))
			list_append(&words, text_split(text_replace(line, "\"", ""), " \t"));
	}
	list_append(&words, build->arguments);
	LIST_EACH (const char, word, words)
		if (equal(text_before(word, "="), name))
			value = strchr(word, '=') ? strchr(word, '=') + 1 : getenv(name);
	return value;
}

/* Of the line `FROM ...`. Sets *is_composed if no single argument gives the base's name. */
static const char *spell_out(const char *text, const char *line, const struct build_request *build,
			     const struct list *replaced, bool *is_composed)
{
	struct list words = text_split(line, " \t\r");

	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i];

		if (*word == '-' || !strchr(word, '$'))
			continue;

		const char *name = text_before(word + strspn(word, "${"), "}");
		bool is_whole =
			equal(word, format("$%s", name)) || equal(word, format("${%s}", name));
		const char *value = is_whole ? argument_value(text, build, name) : NULL;

		*is_composed = !value || strchr(value, '$');
		if (!*is_composed && text_in(replaced, value)) {
			words.items[i] = (void *)value;
			return text_join(&words, " ");
		}
	}
	return line;
}

int bases_spell_out(const char **text, const struct build_request *build, struct error *err)
{
	struct list replaced = {0}, lines = {0};
	const char *composed = NULL;

	LIST_EACH (const char, context, build->contexts)
		if (strstr(context, "-image://"))
			list_add(&replaced, text_before(context, "="));
	if (!replaced.count || !*text)
		return 0;
	for (char *rest = format("%s", *text), *line; (line = strsep(&rest, "\n"));) {
		bool is_composed = false;

		list_add(&lines, is_from(line)
					 ? spell_out(*text, line, build, &replaced, &is_composed)
					 : line);
		composed = is_composed ? line : composed;
	}
	*text = text_join(&lines, "\n");
	LIST_EACH (const char, name, replaced)
		if (composed && !strstr(name, PREFIX) && !strstr(*text, format(" %s", name)) &&
		    !strstr(*text, format("from=%s", name)))
			return fail(
				err,
				"--build-context %s cannot replace a base whose name is put together: %s\n"
				"give the whole name in one ARG",
				name, composed);
	return 0;
}
