#include <cassert>

#include "types.h"

__device__ long whole[] = {TYPE_FACTS};
__constant__ double precise[] = {LONG_DOUBLE_FACTS};

namespace
{
__global__ void facts(long *integers, double *reals, bits *fields, char letter, wchar_t wide)
{
	const long casts[] = {CAST_FACTS};
#ifdef WITH_NAN // apart, since it sends cicc to qemu
	const double nans[] = {NAN_FACTS};
#else
	const double nans[] = {1e308 * 10, 4.9e-324 / 2};
#endif

	assert(fields);
	integers[0] = casts[threadIdx.x] + whole[threadIdx.x] + letter + wide + fields->narrow;
	reals[0] = nans[threadIdx.x] + precise[threadIdx.x];
	reals[1] = sin(0.7) + powf(1.3f, 2.7f) + __expf(0.3f) + rsqrt(7.0) + 1.0f / sqrtf(reals[2]);
}
} // namespace

#ifdef __CUDACC_EXTENDED_LAMBDA__
template <typename Function> __global__ void apply(Function function, float *values)
{
	values[threadIdx.x] = function(values[threadIdx.x]);
}

void scale(float *values, float factor)
{
	apply<<<1, 32>>>([factor] __device__(float value) { return value * factor; }, values);
}
#endif

long double pi = 3.14159265358979323846264338327950288L;
const long on_host[] = {TYPE_FACTS, CAST_FACTS};

int main(int argc, char **)
{
	if (argc > 9)
		facts<<<1, 1>>>(nullptr, nullptr, nullptr, 'a', L'b');
	return on_host[argc] != 255;
}
