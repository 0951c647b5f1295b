#include "box/shipped.h"
#include "fetch/fetch.h"
#include "pull/steps.h"

static const char *parse_file(const json_t *object, struct pinned_file *file)
{
	const json_t *size = json_object_get(object, "size");

	*file = (struct pinned_file){
		.name = json_text(object, "name"),
		.sha256 = json_text(object, "sha256"),
		.url = json_text(object, "url"),
		.package = json_text(object, "package"),
		.version = json_text(object, "version"),
		.size = (uint64_t)json_integer_value(size),
	};
	if (!json_is_integer(size) || json_integer_value(size) < 0)
		return "a file has no size";
	return pinned_file_fault(file);
}

static const char *parse_pin(const json_t *object, struct pin *pin)
{
	const json_t *files = json_object_get(object, "files");
	const char *fault = NULL;

	*pin = (struct pin){
		.name = json_text(object, "name"),
		.digest = json_text(object, "digest"),
		.basis = json_text(object, "basis"),
		.mirror = json_text(object, "mirror"),
	};
	if (!pin->name || !pin->digest || !json_is_array(files))
		return "a layer lacks its name, digest or files";
	if (pin->mirror && (!url_is_safe(pin->mirror) || !strstr(pin->mirror, "://")))
		return format("'%s' is not a plain http or https URL", url_public(pin->mirror));
	for (size_t i = 0; !fault && i < json_array_size(files); i++) {
		list_add(&pin->files, NEW(struct pinned_file));
		fault = parse_file(json_array_get(files, i), pin->files.items[i]);
	}
	return fault;
}

/* What box/shipped.c has read without parsing must be what a reviewer of the lock sees. */
static bool reads_alike(const json_t *top, const char *data, size_t size, const char *name)
{
	json_auto_t *found = lock_member(data, size, name);

	return found ? json_equal(found, json_object_get(top, name)) : !json_object_get(top, name);
}

static const char *parse_top(const json_t *top, const char *data, size_t size, struct lock *lock)
{
	json_int_t number = json_integer_value(json_object_get(top, "format"));
	json_int_t edition = json_integer_value(json_object_get(top, "edition"));
	const json_t *layers = json_object_get(top, "layers");
	const char *fault = json_is_array(layers) ? NULL : "it has no list of layers";

	lock->boxes = number == LOCK_FORMAT ? json_object_get(top, "boxes") : NULL;
	lock->pairs = json_object_get(top, "pairs");
	if (number < 1 || !reads_alike(top, data, size, "format"))
		return "it names no format";
	if (number > 1 && !(json_is_object(lock->boxes) && reads_alike(top, data, size, "boxes")))
		return "it has no table of boxes";
	if (!reads_alike(top, data, size, "edition") || edition < 0 || edition > 2)
		return "its edition is neither 1 nor 2";
	for (size_t i = 0; !fault && i < json_array_size(layers); i++) {
		list_add(&lock->pins, NEW(struct pin));
		fault = parse_pin(json_array_get(layers, i), lock->pins.items[i]);
	}
	return fault;
}

static int damaged(const char *where, const char *fault, struct error *err)
{
	return fail(err, "%s: this lock cannot be used: %s\nrestore it, or delete it to pin anew",
		    where, fault);
}

int lock_parse(const char *file, const char *data, size_t size, struct lock *lock,
	       struct error *err)
{
	json_error_t problem;
	json_auto_t *top = json_loadb(data, size, JSON_REJECT_DUPLICATES, &problem);
	json_int_t number = json_integer_value(json_object_get(top, "format"));

	*lock = (struct lock){.is_newer = number > LOCK_FORMAT};
	if (!top)
		return damaged(format("%s:%d", file, problem.line), problem.text, err);
	if (lock->is_newer)
		return fail(err,
			    "%s has format %lld, and this crossbox reads formats up to %d\n"
			    "install a newer crossbox, or delete the lock to pin anew",
			    file, number, LOCK_FORMAT);

	const char *fault = parse_top(top, data, size, lock);

	if (fault)
		*lock = (struct lock){0};
	json_incref(lock->boxes);
	json_incref(lock->pairs);
	return fault ? damaged(file, fault, err) : 0;
}

int lock_read(const char *file, struct lock *lock, struct error *err)
{
	AUTO_CLOSE int fd = open(file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	size_t size = 0;
	const char *data = fd < 0 ? NULL : fd_read(fd, LOCK_MOST_BYTES, &size);

	*lock = (struct lock){0};
	if (data)
		return lock_parse(file, data, size, lock, err);
	return errno == ENOENT || errno == ENOTDIR ? 0 : damaged(file, strerror(errno), err);
}

static json_t *format_pin(const struct pin *pin)
{
	json_t *files = json_array();

	LIST_EACH (const struct pinned_file, file, pin->files)
		json_array_append_new(
			files, json_pack("{ss ss* ss* ss* ss sI}", "name", file->name, "package",
					 file->package, "version", file->version, "url", file->url,
					 "sha256", file->sha256, "size", (json_int_t)file->size));
	return json_pack("{ss ss ss* ss* so}", "name", pin->name, "digest", pin->digest, "basis",
			 pin->basis, "mirror", pin->mirror, "files", files);
}

const char *lock_format(const struct lock *lock)
{
	json_t *layers = json_array();

	LIST_EACH (const struct pin, pin, lock->pins)
		json_array_append_new(layers, format_pin(pin));

	json_t *boxes = lock->boxes ? json_incref(lock->boxes) : json_object();
	json_auto_t *top = json_pack("{si so so sO*}", "format", LOCK_FORMAT, "boxes", boxes,
				     "layers", layers, "pairs", lock->pairs);

	return format("%s\n", json_format(top, JSON_INDENT(2)));
}

int lock_write(const char *file, const struct lock *lock, struct error *err)
{
	const char *text = lock_format(lock);

	if (file_replace(file, text, strlen(text), 0644) == 0)
		return 0;
	return fail_errno(err,
			  "cannot write the lock %s\n"
			  "run `crossbox lock` where its folder is writable, and keep the lock",
			  file);
}
