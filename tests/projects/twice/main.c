#include <stdio.h>

#include "twice.h"

int main(void)
{
	printf("%d with CUDA %d\n", twice(21), toolkit_version());
	return twice(21) != 42;
}
