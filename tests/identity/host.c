#include <arm_neon.h>
#include <assert.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>

#include "types.h"

const long double third = 1.0L / 3, tiny = 0x1p-16490L;
const _Float16 half = (_Float16)0.1;
const wchar_t wide[] = L"gr\u00fc\u00dfe";

void fill(long *integers, double *reals, struct bits *bits)
{
	const long whole[] = {TYPE_FACTS, CAST_FACTS};
	const double real[] = {NAN_FACTS, LONG_DOUBLE_FACTS, sin(1e22), creal(cpow(1 + I, 2.5))};

	assert(bits);
	__builtin_memcpy(integers, whole, sizeof(whole));
	__builtin_memcpy(reals, real, sizeof(real));
	bits->narrow = (char)(bits->last + bits->wide);
}

float dot(const float *a, const float *b, int count)
{
	float32x4_t sum = vdupq_n_f32(0.1F);

	for (int i = 0; i < count; i += 4)
		sum = vfmaq_f32(sum, vld1q_f32(a + i), vld1q_f32(b + i));
	return vaddvq_f32(sum);
}

int main(void)
{
	const float values[] = {1, 2, 3, 4};

	return printf("%a %La\n", dot(values, values, 4), third) < 0;
}
