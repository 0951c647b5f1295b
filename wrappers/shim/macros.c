/* rustc's twin loads a stand-in for each library of procedural macros, whose functions call the
 * real ones under qemu: see wrappers/protocol/macros.h. */
#include <elf.h>
#include <fnmatch.h>
#include <spawn.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "wrappers/shim/shim.h"

#include "wrappers/protocol/macros.h"

enum { ENTRY_BYTES = 16, NAME_BYTES = 64 };

static int server = -1;
static pid_t server_pid;
static struct rust_macro macros[MOST_MACROS];
static size_t macro_count;
static char counters[COUNTER_BYTES] __attribute__((aligned(8)));

static void need(bool condition)
{
	if (condition)
		return;
	strcpy(shim_message()->report->reason, "a procedural macro needs rustc in its own process");
	shim_hand_to_qemu();
}

static void start_server(const struct macros_message *message)
{
	char number[sizeof(MACROS_VARIABLE) + 16];
	size_t count = 0;
	int ends[2];

	while (environ[count])
		count++;

	char *variables[count + 3];

	need(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
	     fcntl(ends[1], F_SETFD, 0) == 0);
	snprintf(number, sizeof(number), MACROS_VARIABLE "=%d", ends[1]);
	variables[0] = message->preload;
	variables[1] = number;
	memcpy(variables + 2, environ, (count + 1) * sizeof(*environ));
	need(posix_spawn(&server_pid, message->command[0], NULL, NULL, message->command,
			 variables) == 0);
	close(ends[1]);
	server = ends[0];
}

/* A macro may still write something as its process ends. */
__attribute__((destructor)) static void end_server(void)
{
	if (server >= 0 && close(server) == 0)
		waitpid(server_pid, NULL, 0);
}

__attribute__((used)) static struct rust_buffer run_macro(unsigned place, struct rust_call call)
{
	struct rust_buffer bytes = call.input;
	struct frame frame;

	need(frame_send(server, FRAME_RUN, place, bytes.data, bytes.size));
	for (;;) {
		need(frame_receive(server, &frame, &bytes));
		if (frame.kind == FRAME_OUTPUT)
			return bytes;
		bytes = call.ask(call.compiler, bytes);
		need(frame_send(server, FRAME_ANSWER, 0, bytes.data, bytes.size));
	}
}

/* rustc does not tell a macro's function which macro it is, so each has an entry that adds that.
 * The call itself lies on the stack, and the place for the result is in %rdi. */
extern const char macro_entries[] __attribute__((visibility("hidden")));
_Static_assert(MOST_MACROS == 1024 && ENTRY_BYTES == 16, "as in the next lines");
__asm__(".pushsection .text.macros, \"ax\"; .balign 16; macro_entries: .set place, 0;"
	".rept 1024; mov $place, %esi; jmp run_macro; .balign 16; .set place, place + 1; .endr;"
	".popsection");

static void *get_counters(void)
{
	return counters;
}

static void add_attribute(struct rust_slice *attributes, struct rust_slice name)
{
	struct rust_slice *names =
		realloc(attributes->items, (attributes->count + 1) * sizeof(name));

	need(names);
	names[attributes->count] = name;
	*attributes = (struct rust_slice){names, attributes->count + 1};
}

/* Their names stay allocated, as they would in a library. */
static struct rust_slice receive_macros(void)
{
	size_t first = macro_count;
	struct rust_buffer bytes;
	struct frame frame;

	for (;;) {
		bytes = EMPTY_BUFFER;
		need(frame_receive(server, &frame, &bytes));

		struct rust_slice name = {bytes.data, bytes.size};

		if (frame.kind == FRAME_LOADED)
			break;
		if (frame.kind == FRAME_ATTRIBUTE)
			add_attribute(&macros[macro_count - 1].derive.attributes, name);
		else /* Rust takes a null pointer for no slice at all. */
			macros[macro_count++] = (struct rust_macro){
				frame.number, name, .derive.attributes.items = malloc(1)};
	}
	if (!first)
		memcpy(counters, bytes.data, bytes.size);
	for (size_t i = first; i < macro_count; i++)
		*client_of(&macros[i]) =
			(struct rust_client){frame.number ? (void *)get_counters : counters,
					     (void *)(macro_entries + i * ENTRY_BYTES)};
	bytes.drop(bytes);
	return (struct rust_slice){macros + first, macro_count - first};
}

/* The least that the loader takes for a library with one symbol. */
struct stand_in {
	Elf64_Ehdr header;
	Elf64_Phdr segments[3];
	Elf64_Dyn dynamic[4];
	Elf64_Sym symbols[2];
	struct rust_slice value;
	Elf64_Word hash[5];
	char names[1 + NAME_BYTES];
};
#define AT(field) offsetof(struct stand_in, field)

/* The file stays open, since the loader would know the next one by the same path. */
static void *load_stand_in(const char *name, struct rust_slice value, int flags,
			   void *(*open)(const char *, int))
{
	struct stand_in file = {
		.header = {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			    EV_CURRENT},
			   ET_DYN,
			   EM_X86_64,
			   EV_CURRENT,
			   .e_phoff = AT(segments),
			   .e_phentsize = sizeof(Elf64_Phdr),
			   .e_phnum = 3},
		.segments = {{PT_LOAD, PF_R | PF_W, 0, 0, 0, sizeof(file), sizeof(file), 4096},
			     {PT_DYNAMIC, PF_R | PF_W, AT(dynamic), AT(dynamic), 0,
			      sizeof(file.dynamic), sizeof(file.dynamic), 8},
			     {.p_type = PT_GNU_STACK, PF_R | PF_W}},
		.dynamic = {{DT_HASH, {AT(hash)}},
			    {DT_SYMTAB, {AT(symbols)}},
			    {DT_STRTAB, {AT(names)}}},
		.symbols[1] = {1, ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), 0, 1, AT(value),
			       sizeof(value)},
		.value = value,
		.hash = {1, 2, 1},
	};
	int fd = (int)syscall(SYS_memfd_create, "macros", MFD_CLOEXEC);
	char path[32];

	memcpy(file.names + 1, name, NAME_BYTES);
	need(fd >= 0 && write(fd, &file, sizeof(file)) == sizeof(file));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return open(path, flags);
}

/* The names of a library's symbols come before its other texts. */
static bool find_declarations(struct mapped_file file, char name[NAME_BYTES])
{
	const char *found =
		memmem(file.data, file.size, DECLARATIONS_PREFIX, strlen(DECLARATIONS_PREFIX));

	if (found)
		memcpy(name, found,
		       strnlen(found,
			       MIN(NAME_BYTES - 1, (size_t)(file.data + file.size - found))));
	return found;
}

/* rustc takes only macros that are for its own machine, which the end of their metadata names: a
 * tag, a length, the text and a mark. A length may be written with more bytes than it needs. */
static const char for_target[] = "\0\031aarch64-unknown-linux-gnu\301";
// NOLINTNEXTLINE(bugprone-string-literal-with-embedded-nul): the length's second byte
static const char for_twin[] = "\0\230\0x86_64-unknown-linux-gnu\301";
_Static_assert(sizeof(for_target) == sizeof(for_twin), "all else stays in its place");

static int copy_for_twin(struct mapped_file file)
{
	const char *start = file.data, *end = start + file.size, *last = NULL;
	const size_t size = sizeof(for_target) - 1;
	int copy = (int)syscall(SYS_memfd_create, "macros", MFD_CLOEXEC);

	for (const char *at = start; (at = memmem(at, (size_t)(end - at), for_target, size));)
		last = at++;
	need(last && pwrite(copy, start, file.size, 0) == (ssize_t)file.size &&
	     pwrite(copy, for_twin, size, last - start) == (ssize_t)size);
	return copy;
}

int shim_macros_open(const char *path, int fd)
{
	char name[NAME_BYTES];

	if (fnmatch("*.so", path, 0) != 0)
		return fd;

	struct mapped_file file = shim_map(fd);

	if (find_declarations(file, name)) {
		close(fd);
		fd = copy_for_twin(file);
	}
	munmap(file.data, file.size);
	return fd;
}

void *shim_macros_dlopen(const char *path, int flags, void *(*open)(const char *, int))
{
	char order[PATH_MAX + NAME_BYTES], name[NAME_BYTES] = "";
	int fd = openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	struct mapped_file file = shim_map(fd);
	bool has_macros = find_declarations(file, name);

	munmap(file.data, file.size);
	close(fd);
	if (!has_macros)
		return open(path, flags);
	if (server < 0)
		start_server(shim_message()->macros);

	int size = snprintf(order, sizeof(order), "%s%c%s", path, '\0', name);

	need(frame_send(server, FRAME_LOAD, 0, order, (size_t)size + 1));
	return load_stand_in(name, receive_macros(), flags, open);
}
