/* What the dispatcher tells the shim that it preloads into a twin. The dispatcher's memory
 * stays mapped under the twin, so the message is a pointer in the auxiliary vector. */
#pragma once

#define AT_SHIM_MESSAGE 0x63627800

/* The target's LD_* variables begin with this byte while the twin's loader reads them. */
#define HIDDEN_L '\1'

struct shim_message {
	const char *machine;		  /* for uname */
	const char *program;		  /* the foreign file, for /proc/self/exe */
	const char *plugin, *plugin_twin; /* as in struct table, or NULL */
	const char *foreign_files;	  /* as in struct rule */
	char *const *emulated;		  /* the command that starts afresh for one of those */
};
