/* What the bridge knows of each function. A pull writes this file from the box's headers
 * (src/twins/stand_ins.c), for that build of crossbox alone, so it needs no version. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TOOLS_GPU "/.crossbox/gpu"
#define TOOLS_GLUE TOOLS_GPU "/glue"
#define TOOLS_STAND_INS TOOLS_GPU "/stand-ins"
#define BRIDGE_LIBRARY "crossbox-bridge.so"
#define TOOLS_BRIDGE TOOLS_GPU "/" BRIDGE_LIBRARY
#define BRIDGE_GUEST_LIBRARY "crossbox-bridge-guest.so"
#define TOOLS_BRIDGE_GUEST TOOLS_GPU "/" BRIDGE_GUEST_LIBRARY
/* In the run folder: the host's libraries of the driver. */
#define RUN_DRIVER "driver"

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
	uint32_t library, role;
	uint32_t static_size; /* of its code in the box's static runtime, or 0 */
	uint32_t version;     /* not 0: no export, but what a lookup gives from this release on */
};

struct glue_library {
	glue_text soname, stand_in;
	glue_text twin;	   /* none for the driver's, which are the host's */
	uint64_t identity; /* of the box's own aarch64 file, or 0 */
};

/* The arrays and the texts follow in this order. */
struct glue {
	uint32_t library_count, function_count, type_count;
	uint32_t newest_version; /* of any function */
};

/* From the dispatcher, as the shim's message is. */
struct bridge_message {
	const char *root, *sysroot, *program, *driver_folder;
};
