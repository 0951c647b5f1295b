// What the runtime does with memory, threads and function pointers.
#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <thread>
#include <vector>

#include "expect.h"

struct Terms {
	char small;
	double large;
	float pair[2];
};

__constant__ int offset;
__managed__ int total;

__global__ void combine(Terms terms, float *result)
{
	*result = terms.small + terms.large + terms.pair[0] * terms.pair[1] + offset;
}

__global__ void add(int *sum, int term)
{
	atomicAdd(sum, term);
}

__global__ void spell(char *text)
{
	text[0] = 'G';
	printf("device\n");
	total += 5;
}

static void use_memory()
{
	char *pinned, *managed;
	float *result, copy;
	int seven = 7;

	CHECK(cudaMalloc(&result, sizeof(float)));
	CHECK(cudaMemcpyToSymbol(offset, &seven, sizeof(seven)));
	combine<<<1, 1>>>({1, 2.5, {3, 4}}, result);
	CHECK(cudaMemcpy(&copy, result, sizeof(copy), cudaMemcpyDeviceToHost));
	EXPECT(copy == 22.5);
	CHECK(cudaMallocHost(&pinned, 1 << 20));
	CHECK(cudaMallocManaged(&managed, 1 << 20));
	for (char *text : {pinned, managed}) {
		memset(text, 0, 1 << 20);
		strcpy(text, "CPU\n");
		printf("before\n");
		spell<<<1, 1>>>(text);
		CHECK(cudaDeviceSynchronize());
		printf("after\n");
		fflush(stdout);
		EXPECT(write(STDOUT_FILENO, text, 4) == 4);
	}
	EXPECT(total == 10);
	EXPECT(write(STDOUT_FILENO, cudaGetErrorName(cudaSuccess), 11) == 11);
	puts("");
}

static void use_threads()
{
	std::vector<std::thread> threads;
	int *sum, copy;

	CHECK(cudaMalloc(&sum, sizeof(int)));
	CHECK(cudaMemset(sum, 0, sizeof(int)));
	CHECK(cudaDeviceSynchronize());
	for (int term = 1; term <= 4; term++)
		threads.emplace_back([=] {
			for (int i = 0; i < 1000; i++)
				add<<<1, 1, 0, cudaStreamPerThread>>>(sum, term);
			CHECK(cudaStreamSynchronize(cudaStreamPerThread));
		});
	for (auto &thread : threads)
		thread.join();
	CHECK(cudaMemcpy(&copy, sum, sizeof(copy), cudaMemcpyDeviceToHost));
	EXPECT(copy == 10000);
}

static void count_call(void *calls)
{
	++*static_cast<std::atomic<int> *>(calls);
}

static void use_callbacks()
{
	static std::atomic<int> calls;
	cudaHostNodeParams parameters = {count_call, &calls}, again;
	cudaGraphNodeParams tagged = {cudaGraphNodeTypeHost};
	cudaUserObject_t object;
	cudaGraphExec_t ready;
	cudaGraphNode_t node;
	cudaStream_t stream;
	cudaGraph_t graph;

	CHECK(cudaStreamCreate(&stream));
	CHECK(cudaLaunchHostFunc(stream, count_call, &calls));
	CHECK(cudaStreamAddCallback(
		stream,
		[](cudaStream_t, cudaError_t status, void *calls) {
			CHECK(status);
			count_call(calls);
		},
		&calls, 0));
	CHECK(cudaGraphCreate(&graph, 0));
	CHECK(cudaGraphAddHostNode(&node, graph, nullptr, 0, &parameters));
	CHECK(cudaGraphHostNodeGetParams(node, &again));
	EXPECT(again.fn == count_call);
	tagged.host.fn = count_call;
	tagged.host.userData = &calls;
	CHECK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &tagged));
	CHECK(cudaGraphInstantiate(&ready, graph));
	CHECK(cudaGraphLaunch(ready, stream));
	CHECK(cudaStreamSynchronize(stream));
	EXPECT(calls == 4);
	CHECK(cudaUserObjectCreate(&object, &calls, count_call, 1, cudaUserObjectNoDestructorSync));
	CHECK(cudaUserObjectRelease(object));
	while (calls != 5)
		usleep(1000);
}

static void use_entry_point()
{
	decltype(&cuDeviceGetCount) get_count;
	int count = 0;

	CHECK(cudaGetDriverEntryPointByVersion("cuDeviceGetCount", (void **)&get_count, 12000, 0));
	CHECK(get_count(&count));
	EXPECT(count > 0);
}

int main()
{
	int status, count;

	if (fork() == 0) {
		setenv("CUDA_VISIBLE_DEVICES", "", 1);
		return cudaGetDeviceCount(&count) != cudaErrorNoDevice;
	}
	EXPECT(wait(&status) > 0 && status == 0);
	if (fork() == 0)
		return use_threads(), 0;
	EXPECT(wait(&status) > 0 && status == 0);
	use_memory();
	use_callbacks();
	use_entry_point();
	puts("GPU: correct");
}
