#include "polynomial.h"

__host__ __device__ int polynomial(int x)
{
	return (x + 2) * x + 1;
}
