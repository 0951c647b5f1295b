/* The files of a view that only its own programs can make: their answers
 * (wrappers/launch/answers.h) and Python's bytecode. Those programs run in a sandbox that can write
 * one scratch folder. What they make is kept in the cache of twins, so most views start none. */
#pragma once

#include "base/elf_file.h"
#include "twins/pair.h"

/* `crossbox run IN_VIEW_OPTION VIEW COMMAND...` */
#define IN_VIEW_OPTION "--in-view"

struct assembly {
	const struct box *box;
	const char *view, *cache; /* as for twins_install */
	const char *folder;	  /* of the view's root */
	int root;
	const struct list *layers; /* of struct unpacked_layer */
	const struct list *pairs;  /* in the order of the table */
};

#define PRODUCT_INPUT "input"

struct product {
	const char *place; /* from the view's root */
	const char *name;  /* in the cache: a hash of all that it depends on */
	const char *input; /* of one that is made alone: the command finds it as PRODUCT_INPUT */
	struct list arguments; /* that have it made, but for the name of its file */
};

/* Puts each struct product in its place, if it has one. Those that the cache lacks are made by
 * `command`, which gets the arguments and the name of each, and writes that file in its working
 * folder. If it fails, `warning` is printed and the view goes without; with NULL this fails. */
int products_provide(const struct assembly *assembly, const struct list *products,
		     const struct list *command, const char *warning, struct error *err);
/* The same for those that the cache has. */
int products_place(const struct assembly *assembly, const struct list *products, struct error *err);

int gpu_libraries_install(const struct assembly *assembly, struct error *err);
/* Drops each twin that fails a probe of wrappers/protocol/probes.h, and adds it to the struct loss.
 */
int pairs_probe(const struct assembly *assembly, struct list *losses, struct error *err);
int answers_record(const struct assembly *assembly, struct error *err);
int loader_cache_make(const struct assembly *assembly, struct error *err);
int bytecode_compile(const struct assembly *assembly, struct error *err);

/* Adapts a view's copy of qemu, where no option can. Only texts change. Makes qemu deaf to the
 * QEMU_* variables, which are the build's, and takes a line out of its /proc/cpuinfo that an
 * aarch64 kernel does not write. False if nothing changed. */
bool emulator_adapt(struct elf_file *qemu, const struct arch *arch);
/* Where the layer has its qemu, or NULL if it is no emulator's. */
const char *emulator_folder(const struct layer *layer);
