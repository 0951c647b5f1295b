#include <arm_neon.h>

__global__ void sizes(int *out)
{
	*out = sizeof(float32x4_t) + alignof(int8x16_t);
}

float sum(const float *values)
{
	return vaddvq_f32(vmulq_n_f32(vld1q_f32(values), 0.5f));
}
