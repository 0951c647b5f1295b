/* load FATBIN: runs the kernel of examples/saxpy on this machine's first GPU and checks each
 * number. It declares what it needs of the driver's API, so it builds without a toolkit. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 256, BLOCKS = 4096, COUNT = BLOCK * BLOCKS - 3, NO_GPU = 2 };

static void *symbol(const char *name)
{
	void *driver = dlopen("libcuda.so.1", RTLD_NOW);
	void *found = driver ? dlsym(driver, name) : NULL;

	if (found)
		return found;
	fprintf(stderr, "load: %s\n  this needs NVIDIA's driver and a GPU\n", dlerror());
	exit(NO_GPU);
}

static void check(int result, const char *name)
{
	const char *text = "an unknown error";

	if (!result)
		return;
	((int (*)(int, const char **))symbol("cuGetErrorString"))(result, &text);
	fprintf(stderr, "load: %s: %s\n", name, text);
	exit(EXIT_FAILURE);
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `types` is a list of parameters. */
#define CALL(name, types, ...) check(((int(*) types)symbol(#name))(__VA_ARGS__), #name)

static void open_gpu(void)
{
	char name[256];
	void *context;
	int device;

	CALL(cuInit, (unsigned), 0);
	CALL(cuDeviceGet, (int *, int), &device, 0);
	CALL(cuDeviceGetName, (char *, int, int), name, sizeof(name), device);
	CALL(cuDevicePrimaryCtxRetain, (void **, int), &context, device);
	CALL(cuCtxSetCurrent, (void *), context);
	printf("%s: ", name);
}

static uint64_t upload(const float *numbers, size_t size)
{
	uint64_t address;

	CALL(cuMemAlloc_v2, (uint64_t *, size_t), &address, size);
	CALL(cuMemcpyHtoD_v2, (uint64_t, const void *, size_t), address, numbers, size);
	return address;
}

static void saxpy(const char *fatbin, float a, const float *x, float *y, size_t size)
{
	uint64_t device_x = upload(x, size), device_y = upload(y, size);
	int count = COUNT;
	void *module, *kernel, *arguments[] = {&count, &a, &device_x, &device_y};

	CALL(cuModuleLoad, (void **, const char *), &module, fatbin);
	CALL(cuModuleGetFunction, (void **, void *, const char *), &kernel, module, "saxpy");
	CALL(cuLaunchKernel,
	     (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
	      void **, void **),
	     kernel, BLOCKS, 1, 1, BLOCK, 1, 1, 0, NULL, arguments, NULL);
	CALL(cuMemcpyDtoH_v2, (void *, uint64_t, size_t), y, device_y, size);
}

int main(int argc, char **argv)
{
	static float x[BLOCK * BLOCKS], y[BLOCK * BLOCKS];
	int wrong = 0;

	if (argc != 2) {
		fputs("usage: load FATBIN\n", stderr);
		return EXIT_FAILURE;
	}
	for (int i = 0; i < BLOCK * BLOCKS; i++) {
		x[i] = (float)i;
		y[i] = (float)(2 * i + 1);
	}
	open_gpu();
	saxpy(argv[1], 3, x, y, sizeof(y));
	/* All of these are exact in a float. Those past COUNT have to stay as they were. */
	for (int i = 0; i < BLOCK * BLOCKS; i++)
		wrong += y[i] != (float)((i < COUNT ? 5 : 2) * i + 1);
	printf("%d of %d numbers are wrong\n", wrong, BLOCK * BLOCKS);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
