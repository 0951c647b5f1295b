#include <stdio.h>

#include "generated.h"

int main(void)
{
	printf("a long has %d bytes; memory comes in blocks of %d\n", LONG_BYTES, ALLOCATION_BYTES);
	return 0;
}
