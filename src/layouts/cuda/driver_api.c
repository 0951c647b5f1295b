/* The functions of the CUDA driver, read from a toolkit's headers. */

#include "layouts/cuda/layout.h"

/* What comes before a symbol, and what is appended to it there. */
static const struct {
	const char *marker, *suffix;
} forms[] = {
	{"CUDAAPI", ""},	  {"__CUDA_API_PTDS(", ""},	 {"__CUDA_API_PTDS(", "_ptds"},
	{"__CUDA_API_PTSZ(", ""}, {"__CUDA_API_PTSZ(", "_ptsz"},
};

static const char *skip_space(const char *at)
{
	return at + strspn(at, " \t\r\n\\");
}

/* The length of the driver function's name that begins here, or 0. */
static size_t name_length(const char *at)
{
	return after_prefix(at, "cu") && isupper((unsigned char)at[2]) ? strspn(at, WORD_LETTERS)
								       : 0;
}

static void add_name(const char *at, const char *suffix, struct list *names)
{
	at = skip_space(at);
	if (name_length(at))
		list_add(names, format("%.*s%s", (int)name_length(at), at, suffix));
}

/* #define cuMemAlloc cuMemAlloc_v2 */
static void scan_renamings(const char *at, struct list *names)
{
	while ((at = strstr(at, "#define"))) {
		at = skip_space(at + strlen("#define"));
		if (name_length(at))
			add_name(at + name_length(at), "", names);
	}
}

void driver_api_scan(const char *header, struct list *names)
{
	TABLE_EACH (form, forms)
		for (const char *at = header; (at = strstr(at, form->marker));) {
			at += strlen(form->marker);
			add_name(at, form->suffix, names);
		}
	scan_renamings(header, names);
}

void nvml_api_scan(const char *header, struct list *names)
{
	for (const char *at = header; (at = strstr(at, "DECLDIR"));) {
		at = skip_space(at + strlen("DECLDIR"));
		if (after_prefix(at, "char*"))
			at = skip_space(at + strlen("char*"));
		if (after_prefix(at, "nvml"))
			list_add(names, text_copy(at, strspn(at, WORD_LETTERS)));
	}
}
