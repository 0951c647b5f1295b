// nvcc cannot parse gcc 12's arm_neon.h, on any machine, so the intrinsics are in host.c.
typedef float quad __attribute__((vector_size(16)));

__global__ void sizes(int *out)
{
	*out = sizeof(float4);
}

quad halve(quad values)
{
	return values * 0.5f;
}
