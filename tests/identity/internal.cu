// No external symbol, so nvcc has nothing to name the module after.
namespace
{
__global__ void mark(int *out)
{
	*out = 1;
}

struct AtStart {
	AtStart()
	{
		mark<<<1, 1>>>(nullptr);
	}
} at_start;
} // namespace
