/* Prints facts about Windows that a cross build would have to be told. */
#include <stdio.h>
#include <windows.h>

int main(void)
{
	SYSTEM_INFO system;

	GetSystemInfo(&system);
	printf("#define LONG_BYTES %d\n", (int)sizeof(long));
	printf("#define ALLOCATION_BYTES %lu\n", system.dwAllocationGranularity);
	return 0;
}
