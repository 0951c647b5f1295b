/* A 64-bit little-endian ELF program, whole in memory, to read by address and to change. Every
 * access is checked against the file's size: what is not there is NULL or 0. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

struct image {
	unsigned char *data;
	size_t size, room;
	Elf64_Phdr *added; /* the segment that image_add_text made */
};

bool image_open(struct image *image, const char *path);
/* Over bytes that stay the caller's, for image_section alone. False if they are not such a file. */
bool image_over(struct image *image, const void *data, size_t size);
void image_close(struct image *image);

void *image_at(const struct image *image, uint64_t address, size_t size);
char *image_text(const struct image *image, uint64_t address);
/* An exported symbol. */
const Elf64_Sym *image_symbol(const struct image *image, const char *name);
/* The lowest address above `after` where these bytes lie. */
uint64_t image_find(const struct image *image, const void *bytes, size_t size, uint64_t after);

struct image_section {
	const char *name;
	const void *data;
	size_t size; /* 0 for one that takes no room in the file */
};

/* The sections in turn; false after the last. */
bool image_section(const struct image *image, size_t index, struct image_section *found);

/* Appends a string to the program's read-only memory, and returns its address. */
uint64_t image_add_text(struct image *image, const char *text);
/* In a position-independent x86_64 program, points what refers to `from` at `to`.
 * Returns how many references that were. */
size_t image_retarget(struct image *image, uint64_t from, uint64_t to);
