/* The machine that libLLVM takes for the default target, and for its own. */
#include "wrappers/shim/shim.h"

/* libstdc++'s std::string, for a text of more than 15 bytes. */
struct cxx_string {
	char *text;
	size_t length, capacity, unused;
};

struct cxx_string default_triple(void) __asm__("_ZN4llvm3sys22getDefaultTargetTripleB5cxx11Ev");
struct cxx_string process_triple(void) __asm__("_ZN4llvm3sys16getProcessTripleB5cxx11Ev");

struct cxx_string default_triple(void)
{
	const char *triple = shim_message()->triple;

	return (struct cxx_string){strdup(triple), strlen(triple), strlen(triple), 0};
}

struct cxx_string process_triple(void)
{
	return default_triple();
}
