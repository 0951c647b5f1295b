/* The results of a matrix as JUnit XML: one suite, with a test case for each box. */
#pragma once

#include "matrix/matrix.h"

int matrix_write_junit(const struct matrix *matrix, const char *path, struct error *err);
