/* The results of a matrix that has run. */
#pragma once

#include "matrix/matrix.h"

void matrix_print_table(const struct matrix *matrix);
void matrix_print_json(const struct matrix *matrix);
