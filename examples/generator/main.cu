#include <cfloat>

#include "../report.h"
#include "generated.h"

__global__ void store_bits(int *bits)
{
	*bits = LONG_DOUBLE_BITS;
}

int main()
{
	report_platform();
	std::printf("generated on %s, where long double has %d bits\n", GENERATED_ON,
		    LONG_DOUBLE_BITS);
	return report_result("generator", LONG_DOUBLE_BITS == LDBL_MANT_DIG);
}
