/* What a finished tree holds, so that damage can be found later. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* Names in a sealed folder that begin so are notes about it, and no part of it. */
#define NOTE_PREFIX "note-"

struct seal {
	const char *digest; /* of names, kinds, executable bits, links and contents */
	const char *times;  /* a digest of the files' times, which a copy may lose */
	uint64_t bytes;
};

int seal_measure(const char *folder, struct seal *seal, struct error *err);
/* Measures the folder and keeps the result in it. */
int seal_write(const char *folder, struct seal *seal, struct error *err);
/* All but `times`. False if the folder has no seal. */
bool seal_read(const char *folder, struct seal *seal);
bool seal_holds(const char *folder);
