/* Enough of a libcuda.so.1 for the runtime to ask for its private tables, and for a lookup. */
#include <stdlib.h>
#include <string.h>

int cuDriverGetVersion(int *version)
{
	*version = 99000;
	return 0;
}

int cuInit(unsigned flags)
{
	return (int)flags;
}

int cuDeviceGetCount(int *count)
{
	const char *visible = getenv("CUDA_VISIBLE_DEVICES");

	*count = visible ? (int)strlen(visible) : 0;
	return 0;
}

int cuGLGetDevices_v2(void)
{
	return 0;
}

int cuGetExportTable(void)
{
	abort();
}

static int unknown(void)
{
	return 999;
}

static int newer(void)
{
	return 998;
}

int cuGetProcAddress_v2(const char *name, void **function, int version, unsigned long flags,
			int *status)
{
	(void)flags;
	*function =
		version > 90000 && strcmp(name, "cuInit") == 0 ? (void *)newer : (void *)unknown;
	if (strcmp(name, "cuGetProcAddress") == 0)
		*function = (void *)cuGetProcAddress_v2;
	if (strcmp(name, "cuDriverGetVersion") == 0)
		*function = (void *)cuDriverGetVersion;
	if (strcmp(name, "cuDeviceGetCount") == 0)
		*function = (void *)cuDeviceGetCount;
	if (strcmp(name, "cuInit") == 0 && version <= 90000)
		*function = (void *)cuInit;
	if (status)
		*status = 0;
	return 0;
}
