// Sorts a permutation with Thrust, on the CPU and on a GPU if there is one.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/sort.h>

#include "../report.h"

template <typename Vector> static bool sorts(const thrust::host_vector<int> &shuffled)
{
	Vector work = shuffled;

	thrust::sort(work.begin(), work.end());

	thrust::host_vector<int> sorted = work;

	for (size_t i = 0; i < sorted.size(); i++)
		if (sorted[i] != int(i))
			return false;
	return true;
}

int main()
{
	bool has_gpu = report_platform();
	thrust::host_vector<int> shuffled(1024);

	for (size_t i = 0; i < shuffled.size(); i++)
		shuffled[i] = i * 389 % shuffled.size();
	return report_result("CPU", sorts<thrust::host_vector<int>>(shuffled)) ||
	       (has_gpu && report_result("GPU", sorts<thrust::device_vector<int>>(shuffled)));
}
