/* What nearly every file needs: memory, strings, paths, files, trees, processes and failures, with
 * the parts of the C library that they are used with. */
#pragma once

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/inroot.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/process.h"
#include "base/status.h"
#include "base/text.h"
#include "base/tree.h"
