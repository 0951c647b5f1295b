/* Writes a header with facts that only a program running on the target knows. */
#include <float.h>
#include <stdio.h>
#include <sys/utsname.h>

int main(void)
{
	struct utsname system;

	if (uname(&system) < 0)
		return 1;
	printf("#define GENERATED_ON \"%s\"\n", system.machine);
	printf("#define LONG_DOUBLE_BITS %d\n", LDBL_MANT_DIG);
	return 0;
}
