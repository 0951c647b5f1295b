/* The parts of the C++ ABI in which Arm departs from x86, in device code. */
#include <stdarg.h>

struct base {
	__device__ base()
	{
	}
	__device__ ~base()
	{
		value = 0;
	}
	__device__ virtual int get()
	{
		return value;
	}
	int value;
};

struct holder {
	va_list list;
	int after;
};

__device__ int (base::*member)() = &base::get;
__device__ long sizes[] = {sizeof(va_list), sizeof(holder)};

template <int size> __global__ void sized(holder *held)
{
	held->after = size;
}

__global__ void use(base **objects, int count)
{
	*objects = new base[count];
	(*objects)->value = (objects[1]->*member)();
}

void launch()
{
	sized<sizeof(va_list)><<<1, 1>>>(nullptr);
}
