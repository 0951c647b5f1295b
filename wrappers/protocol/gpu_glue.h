/* What the bridge knows of a library's functions. A pull writes this file from the headers
 * (src/twins/gpu/glue.c), for that build of crossbox alone, so it needs no version. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/base.h"
#include "wrappers/protocol/gpu_libraries.h"

#define TOOLS_GPU "/.crossbox/gpu"
/* Each has a file for a library's stem. The second is for people: the functions that are refused.
 */
#define TOOLS_GLUE TOOLS_GPU "/glue"
#define TOOLS_REFUSED TOOLS_GPU "/refused"
#define UNDECLARED "no public header declares it"
#define BRIDGE_LIBRARY "crossbox-bridge.so"
#define TOOLS_BRIDGE TOOLS_GPU "/" BRIDGE_LIBRARY
#define BRIDGE_GUEST_LIBRARY "crossbox-bridge-guest.so"
#define TOOLS_BRIDGE_GUEST TOOLS_GPU "/" BRIDGE_GUEST_LIBRARY
/* In the run folder: the host's files of the driver, and aarch64 libraries with the same names. */
#define RUN_DRIVER "driver"
#define RUN_STAND_INS "stand-ins"
#define SMI_PROGRAM "nvidia-smi"
/* `dispatch SMI_OPTION SCRIPT WORD...` runs that. */
#define SMI_OPTION "--nvidia-smi"

/* A library's code has to hold this many bytes, and 8 for each function. */
enum { LIBRARY_ROOM = 32 };

enum { MOST_ARGUMENTS = 48, MOST_STRUCT_BYTES = 4096 };

/* An offset into the file's texts; 0 is none. */
typedef uint32_t glue_text;

/* Of types. A signature is the result's type, and then those of the arguments. */
struct glue_span {
	uint32_t first, count;
};

enum type_kind {
	TYPE_VOID,
	TYPE_INTEGER, /* or a pointer that is passed as it is */
	TYPE_FLOAT,
	TYPE_STRUCT,	 /* by value; `parts` are its function pointers */
	TYPE_TEXT,	 /* const char * */
	TYPE_TEXT_PLACE, /* const char ** */
	TYPE_FUNCTION,	 /* a pointer to one; `parts` are its signature */
	TYPE_HOLDER,	 /* a pointer to `size` bytes, whose function pointers are `parts` */
	TYPE_ONLY_NULL,	 /* as a part: a member that points to further function pointers */
};

struct glue_type {
	uint8_t kind;
	bool is_signed, is_const;
	uint8_t float_size; /* of each member, if Arm passes it in floating-point registers */
	uint8_t sse_words;  /* a bit for each 8 bytes that x86_64 passes in one */
	uint8_t arm_alignment, native_alignment;
	bool has_tag; /* as a part in a union: it is there only if the int at `tag_offset` is `tag`
		       */
	uint32_t size, offset, tag_offset;
	int32_t tag;
	struct glue_span parts;
};

enum function_role {
	ROLE_PLAIN,
	ROLE_PRIVATE,	       /* gives one of the driver's undocumented tables */
	ROLE_LOOKUP,	       /* (name, &function, ...) gives a function of the driver */
	ROLE_LOOKUP_BY_VERSION /* (name, &function, version, ...) */
};

struct glue_function {
	glue_text name, refusal; /* why it cannot be forwarded */
	struct glue_span signature;
	uint32_t role;
	uint32_t version; /* not 0: no export, but what a lookup gives from this release on */
};

/* The functions, the types and the texts follow. The exports come first, sorted by their names. */
struct glue {
	uint64_t identity; /* the aarch64 file's hash_of_code; 0 for the driver's */
	uint32_t release;  /* the runtime's, as in 13020; else 0 */
	glue_text twin;	   /* none for the driver's, which are the host's */
	uint32_t export_count, function_count, type_count;
	uint32_t newest_version; /* that its headers know */
};

static inline bool glue_read_head(const char *path, struct glue *head)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && read(fd, head, sizeof(*head)) == sizeof(*head);
}

/* What a glue is wanted for: a static runtime by its release, a library by its identity, or the
 * driver's with neither. */
struct glue_key {
	char stem[NAME_MAX + 1];
	uint64_t identity;
	uint32_t release;
};

#define GLUE_RUNTIME "runtime-"
enum { GLUE_NAME_SIZE = NAME_MAX + 1 };

static inline void glue_key_name(const struct glue_key *key, char name[GLUE_NAME_SIZE])
{
	if (key->release)
		snprintf(name, GLUE_NAME_SIZE, GLUE_RUNTIME "%u", key->release);
	else if (key->identity)
		snprintf(name, GLUE_NAME_SIZE, "%016llx", (unsigned long long)key->identity);
	else
		snprintf(name, GLUE_NAME_SIZE, "%s", key->stem);
}

static inline bool glue_serves(const struct glue *glue, const struct glue_key *key)
{
	return key->release ? glue->release == key->release : glue->identity == key->identity;
}

/* From the dispatcher, as the shim's message is. */
struct bridge_message {
	const char *root, *sysroot, *program, *driver_folder, *stand_ins, *pairs;
};
