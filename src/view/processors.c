#include "view/processors.h"

#include <sys/sysinfo.h>

#include "store/store.h"

enum { MOST_PROCESSORS = 8192, KERNEL_MAX = 4095, SHARED_CACHE_KIB = 32768 };

struct cache {
	unsigned kib, ways;
};

/* qemu's aarch64 models. The first row serves for any other, which then has no register. */
static const struct model {
	const char *name;
	unsigned midr, line;
	struct cache data, instructions, second;
} models[] = {
	{"other", 0, 64, {64, 4}, {64, 4}, {1024, 8}},
	{"a64fx", 0x461f0010, 256, {64, 4}, {64, 4}, {8192, 16}},
	{"cortex-a35", 0x411fd040, 64, {32, 4}, {32, 4}, {512, 16}},
	{"cortex-a53", 0x410fd034, 64, {32, 4}, {32, 2}, {1024, 16}},
	{"cortex-a55", 0x412fd050, 64, {32, 4}, {32, 4}, {512, 16}},
	{"cortex-a57", 0x411fd070, 64, {32, 4}, {48, 3}, {2048, 16}},
	{"cortex-a710", 0x412fd471, 64, {64, 4}, {64, 4}, {512, 8}},
	{"cortex-a72", 0x410fd083, 64, {32, 4}, {48, 3}, {1024, 16}},
	{"cortex-a76", 0x414fd0b1, 64, {64, 4}, {64, 4}, {512, 8}},
	{"max", 0x000f0510, 64, {32, 4}, {48, 3}, {2048, 16}},
	{"neoverse-n1", 0x414fd0c1, 64, {64, 4}, {64, 4}, {1024, 8}},
	{"neoverse-n2", 0x410fd493, 64, {64, 4}, {64, 4}, {512, 8}},
	{"neoverse-v1", 0x411fd402, 64, {64, 4}, {64, 4}, {1024, 8}},
};

struct processors {
	const struct model *model;
	unsigned count, midr;
	unsigned long long memory_kib;
};

/* Up to the highest that is online, so that every number in an affinity mask has its folder. */
static unsigned count_processors(void)
{
	struct list numbers =
		text_split(file_read_text(PROCESSORS_PLACE "/cpu/online", 1 << 16), ",-\n");
	uint64_t last;

	if (numbers.count && parse_number(numbers.items[numbers.count - 1], MOST_PROCESSORS, &last))
		return (unsigned)last + 1;
	return (unsigned)get_nprocs();
}

const struct processors *processors_find(const char *arch, const char *cpu)
{
	struct processors *found = NEW(struct processors);
	const char *usual = equal(arch, "aarch64") ? arch_named(arch)->cpu : "";
	const char *name = *cpu ? text_before(cpu, ",") : usual;
	const char *own_midr = strstr(cpu, ",midr=");
	struct sysinfo machine = {0};

	found->model = models;
	TABLE_EACH (model, models)
		if (equal(name, model->name) && *usual)
			found->model = model;
	found->midr = own_midr ? (unsigned)strtoul(strchr(own_midr, '=') + 1, NULL, 0)
			       : found->model->midr;
	found->count = count_processors();
	sysinfo(&machine);
	found->memory_kib = (unsigned long long)machine.totalram * machine.mem_unit / 1024;
	return found;
}

/* Writing goes on after a failure, and `result` keeps it. */
struct writer {
	const struct processors *processors;
	int top, result;
	struct list texts, paths; /* of the files so far that are not links */
};

/* Most files repeat another, and a machine may have hundreds of processors; so those are links. */
static void put(struct writer *writer, const char *folder, const char *name, const char *text)
{
	const char *path = path_join(folder, name);

	for (size_t i = 0; i < writer->texts.count; i++)
		if (equal(writer->texts.items[i], text) &&
		    linkat(writer->top, writer->paths.items[i], writer->top, path, 0) == 0)
			return;
	if (file_write(writer->top, path, format("%s\n", text), 0444) < 0 ||
	    fchmodat(writer->top, path, 0444, 0) < 0)
		writer->result = -1;
	list_add(&writer->texts, text);
	list_add(&writer->paths, path);
}

static const char *put_folder(struct writer *writer, const char *folder, const char *name)
{
	const char *path = path_join(folder, name);

	if (mkdirat(writer->top, path, 0755) < 0 || fchmodat(writer->top, path, 0755, 0) < 0)
		writer->result = -1;
	return path;
}

static void put_link(struct writer *writer, const char *folder, const char *target)
{
	if (symlinkat(target, writer->top, path_join(folder, path_base(target))) < 0)
		writer->result = -1;
}

/* A run of processors, in the kernel's two spellings. */
struct set {
	const char *mask, *list;
};

static struct set set_of(const struct processors *processors, unsigned first, unsigned last)
{
	char *mask = allocate(processors->count + 2), *at = mask;

	for (unsigned digit = (processors->count + 3) / 4; digit--;) {
		unsigned bits = 0;

		for (unsigned bit = 0; bit < 4; bit++)
			bits |= (unsigned)(digit * 4 + bit >= first && digit * 4 + bit <= last)
				<< bit;
		*at++ = "0123456789abcdef"[bits];
		if (digit && digit % 8 == 0)
			*at++ = ',';
	}
	return (struct set){mask,
			    first == last ? format("%u", first) : format("%u-%u", first, last)};
}

static void put_set(struct writer *writer, const char *folder, const char *name, struct set set)
{
	put(writer, folder, name, set.mask);
	put(writer, folder, format("%s_list", name), set.list);
}

static void put_topology(struct writer *writer, const char *cpu, struct set own, struct set all)
{
	const char *folder = put_folder(writer, cpu, "topology");

	put(writer, folder, "physical_package_id", "0");
	put(writer, folder, "cluster_id", "0");
	put(writer, folder, "core_id", own.list);
	put_set(writer, folder, "thread_siblings", own);
	put_set(writer, folder, "core_cpus", own);
	put_set(writer, folder, "cluster_cpus", all);
	put_set(writer, folder, "core_siblings", all);
	put_set(writer, folder, "package_cpus", all);
}

static void put_caches(struct writer *writer, const char *cpu, struct set own, struct set all)
{
	const struct model *model = writer->processors->model;
	const struct {
		const char *level, *type;
		struct cache cache;
		struct set users;
	} rows[] = {
		{"1", "Data", model->data, own},
		{"1", "Instruction", model->instructions, own},
		{"2", "Unified", model->second, own},
		{"3", "Unified", {SHARED_CACHE_KIB, 16}, all},
	};
	const char *caches = put_folder(writer, cpu, "cache");

	TABLE_EACH (row, rows) {
		const char *folder = put_folder(writer, caches, format("index%td", row - rows));

		put(writer, folder, "level", row->level);
		put(writer, folder, "type", row->type);
		put(writer, folder, "size", format("%uK", row->cache.kib));
		put(writer, folder, "coherency_line_size", format("%u", model->line));
		put(writer, folder, "ways_of_associativity", format("%u", row->cache.ways));
		put(writer, folder, "number_of_sets",
		    format("%u", row->cache.kib * 1024 / row->cache.ways / model->line));
		put(writer, folder, "shared_cpu_map", row->users.mask);
		put(writer, folder, "shared_cpu_list", row->users.list);
	}
}

static void put_processor(struct writer *writer, unsigned number, struct set all)
{
	const char *cpu = put_folder(writer, "cpu", format("cpu%u", number));
	struct set own = set_of(writer->processors, number, number);

	put(writer, cpu, "online", "1");
	put(writer, cpu, "cpu_capacity", "1024");
	put_link(writer, cpu, "../../node/node0");
	put_link(writer, "node/node0", format("../../%s", cpu));
	put_topology(writer, cpu, own, all);
	put_caches(writer, cpu, own, all);
	if (!writer->processors->midr)
		return;

	const char *registers =
		put_folder(writer, put_folder(writer, cpu, "regs"), "identification");

	put(writer, registers, "midr_el1", format("0x%016x", writer->processors->midr));
	put(writer, registers, "revidr_el1", format("0x%016x", 0));
}

static void put_node(struct writer *writer, struct set all)
{
	static const char *const lists[] = {"possible", "online", "has_cpu", "has_memory",
					    "has_normal_memory"};
	unsigned long long kib = writer->processors->memory_kib;
	const char *node = put_folder(writer, put_folder(writer, ".", "node"), "node0");

	TABLE_EACH (list, lists)
		put(writer, "node", *list, "0");
	put(writer, node, "cpumap", all.mask);
	put(writer, node, "cpulist", all.list);
	put(writer, node, "distance", "10");
	put(writer, node, "meminfo",
	    format("Node 0 MemTotal:       %8llu kB\nNode 0 MemFree:        %8llu kB\n"
		   "Node 0 MemUsed:        %8d kB",
		   kib, kib, 0));
}

int processors_write(const char *folder, const struct processors *processors)
{
	static const char *const lists[] = {"possible", "present", "online"};
	AUTO_CLOSE int top = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct writer writer = {.processors = processors, .top = top};
	struct set all = set_of(processors, 0, processors->count - 1);
	unsigned kernel_max = processors->count > KERNEL_MAX ? MOST_PROCESSORS : KERNEL_MAX;

	put_node(&writer, all);
	put_folder(&writer, ".", "cpu");
	TABLE_EACH (list, lists)
		put(&writer, "cpu", *list, all.list);
	put(&writer, "cpu", "offline", "");
	put(&writer, "cpu", "isolated", "");
	put(&writer, "cpu", "kernel_max", format("%u", kernel_max));
	put(&writer, put_folder(&writer, "cpu", "smt"), "active", "0");
	put(&writer, "cpu/smt", "control", "notimplemented");
	for (unsigned number = 0; writer.result == 0 && number < processors->count; number++)
		put_processor(&writer, number, all);
	return writer.result;
}

/* A view's seal leaves notes out. Only the view's owner adds one, who can remove it again. */
const char *processors_keep(const char *view, const struct processors *processors)
{
	const char *kept =
		format("%s/" NOTE_PREFIX "processors-%s-%x-%u-%llu", view, processors->model->name,
		       processors->midr, processors->count, processors->memory_kib);
	char *fresh = format("%s.XXXXXX", kept);
	struct stat status;

	if (path_exists(kept))
		return kept;
	if (stat(view, &status) < 0 || status.st_uid != geteuid() || !mkdtemp(fresh))
		return NULL;
	if (processors_write(fresh, processors) < 0 || chmod(fresh, 0755) < 0 ||
	    rename(fresh, kept) < 0)
		tree_remove(AT_FDCWD, fresh, IGNORED);
	return path_exists(kept) ? kept : NULL;
}
