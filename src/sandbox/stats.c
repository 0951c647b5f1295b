/* --stats: what the dispatcher recorded, summed by program. */
#include "sandbox/sandbox.h"

enum { MOST_PROGRAMS = 10000 };
#define PROGRAM_ROWS "twin|qemu|wine|" STATS_REPLAYED

static struct usage *usage_of(struct list *usages, const char *how, const char *name)
{
	if (usages->count >= MOST_PROGRAMS)
		name = "(others)";
	LIST_EACH (struct usage, usage, *usages)
		if (equal(usage->name, name) && equal(usage->how, how))
			return usage;

	struct usage *usage =
		MAKE(struct usage, .name = format("%s", name), .how = format("%s", how));

	list_add(usages, usage);
	return usage;
}

static int costliest_first(const void *a, const void *b)
{
	const struct usage *one = *(struct usage *const *)a, *other = *(struct usage *const *)b;

	return (one->processor < other->processor) - (one->processor > other->processor);
}

/* Line by line: memory follows the number of programs, not the length of the build. */
struct list stats_read(int fd)
{
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	struct list usages = {0};
	char line[NAME_MAX + 512];

	while (file && fgets(line, sizeof(line), file)) {
		char *rest = line;
		uint64_t wall = strtoull(rest, &rest, 10), processor = strtoull(rest, &rest, 10);
		const char *how = strtok_r(rest, " ", &rest), *name = strtok_r(NULL, "\n", &rest);

		if (!name || !text_matches(how, PROGRAM_ROWS "|" STATS_KEPT "|" STATS_UNKEPT
							     "|" STATS_TAKEN))
			continue;

		struct usage *usage = usage_of(&usages, how, name);

		usage->runs++;
		usage->wall += wall;
		usage->processor += processor;
	}
	if (file)
		fclose(file);
	list_sort(&usages, costliest_first);
	return usages;
}

static unsigned long long runs_of(const struct list *usages, const char *how)
{
	unsigned long long runs = 0;

	LIST_EACH (const struct usage, usage, *usages)
		runs += equal(usage->how, how) ? usage->runs : 0;
	return runs;
}

static void print_cache(const struct list *usages)
{
	unsigned long long hits = runs_of(usages, STATS_REPLAYED),
			   kept = runs_of(usages, STATS_KEPT),
			   unkept = runs_of(usages, STATS_UNKEPT);

	if (hits || kept || unkept)
		fprintf(stderr, "cache: %llu hit, %llu kept, %llu not kept\n", hits, kept, unkept);
	LIST_EACH (const struct usage, usage, *usages)
		if (equal(usage->how, STATS_UNKEPT))
			fprintf(stderr, "  %llu not kept: %s\n", (unsigned long long)usage->runs,
				usage->name);
}

void stats_print(int fd)
{
	struct list usages = stats_read(fd);

	fprintf(stderr, "%-32s %-5s %6s %11s %11s\n", "program", "how", "runs", "own CPU",
		"elapsed");
	LIST_EACH (const struct usage, usage, usages)
		if (text_matches(usage->how, PROGRAM_ROWS))
			fprintf(stderr, "%-32s %-5s %6llu %9.3f s %9.3f s\n", usage->name,
				usage->how, (unsigned long long)usage->runs,
				(double)usage->processor / 1e6, (double)usage->wall / 1e6);
	LIST_EACH (const struct usage, usage, usages)
		if (equal(usage->how, STATS_TAKEN))
			fprintf(stderr, "  %llu emulated: %s\n", (unsigned long long)usage->runs,
				usage->name);
	print_cache(&usages);
}
