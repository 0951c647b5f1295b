#include <thrust/device_vector.h>
#include <thrust/sort.h>

void sort_on_device(thrust::device_vector<int> &values)
{
	thrust::sort(values.begin(), values.end());
}
