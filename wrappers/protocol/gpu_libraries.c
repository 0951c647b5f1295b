#include "wrappers/protocol/gpu_libraries.h"

#include <fnmatch.h>

#include "base/base.h"

/* It adds the older forms of functions, which programs from older toolkits call. */
#define OLDER_FORMS "__CUDA_API_VERSION_INTERNAL"

/* NVTX has no row: it calls only a profiler. NVRTC's x86_64 build compiles for an x86 program, with
 * a signed char and that machine's C++ ABI. NVSHMEM shares variables with the program. */
static const struct gpu_library libraries[] = {
	{DRIVER_STEM, "nvidia-cuda-runtime",
	 "cuda.h cudaProfiler.h cudaTypedefs.h cudaProfilerTypedefs.h", OLDER_FORMS,
	 .kind = LIBRARY_OF_DRIVER},
	{"libnvidia-ml", "nvidia-cuda-runtime", "nvml.h", "NVML_NO_UNVERSIONED_FUNC_DEFS",
	 .kind = LIBRARY_OF_DRIVER},
	{RUNTIME_STEM, "nvidia-cuda-runtime", "cuda_runtime_api.h cuda_profiler_api.h",
	 .defines = OLDER_FORMS},
	{"libcublas", "nvidia-cublas", "cublas.h -CUBLAS_H_ cublasXt.h", .language = SOME_IN_CXX},
	{"libcublasLt", "nvidia-cublas", .headers = "cublasLt.h"},
	{"libcufft", "nvidia-cufft", .headers = "cufft.h cufftXt.h"},
	{"libcufftw", "nvidia-cufft", .headers = "cufftw.h"},
	{"libcurand", "nvidia-curand", .headers = "curand.h"},
	{"libcusparse", "nvidia-cusparse", "cusparse.h", .language = SOME_IN_CXX},
	{"libcusparseLt", "nvidia-cusparselt", "cusparseLt.h", .needs = "nvidia-cusparse",
	 .language = ALL_IN_CXX},
	{"libcusolver", "nvidia-cusolver",
	 "cusolverDn.h cusolverSp.h cusolverRf.h cusolverSp_LOWLEVEL_PREVIEW.h",
	 .needs = "nvidia-cublas nvidia-cusparse"},
	{"libcusolverMg", "nvidia-cusolver", .headers = "cusolverMg.h"},
	{"libcudnn*", "nvidia-cudnn", .headers = "cudnn.h"},
	{"libnccl", "nvidia-nccl", .headers = "nccl.h"},
	{"libcufile", "nvidia-cufile", .headers = "cufile.h"},
	{"libnvJitLink", "nvidia-nvjitlink", .headers = "nvJitLink.h"},
	{"libnpp*", "nvidia-npp", .headers = "npp.h"},
	{"libnvjpeg", "nvidia-nvjpeg", .headers = "nvjpeg.h"},
	{"libcupti", "nvidia-cuda-cupti",
	 "cupti.h cupti_target.h cupti_profiler_target.h cupti_profiler_host.h cupti_range_profiler.h "
	 "cupti_pcsampling.h cupti_pmsampling.h cupti_sass_metrics.h",
	 .language = ALL_IN_CXX},
	{"libnvrtc", "nvidia-cuda-nvrtc", .kind = LIBRARY_EMULATED},
	{"libnvshmem_host", .kind = LIBRARY_REFUSED},
};

const struct gpu_library *gpu_library_at(size_t index)
{
	return index < COUNT_OF(libraries) ? &libraries[index] : NULL;
}

void gpu_library_stem(const char *path, char stem[NAME_MAX + 1])
{
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	const char *end = strstr(name, ".so"), *dash;

	snprintf(stem, NAME_MAX + 1, "%.*s", end ? (int)(end - name) : 0, name);
	dash = strrchr(stem, '-');
	if (dash && strlen(dash + 1) == 8 && strspn(dash + 1, "0123456789abcdef") == 8)
		stem[dash - stem] = '\0';
}

const struct gpu_library *gpu_library_of(const char *path)
{
	char stem[NAME_MAX + 1];

	gpu_library_stem(path, stem);
	TABLE_EACH (library, libraries)
		if (fnmatch(library->stem, stem, 0) == 0)
			return library;
	return NULL;
}

/* The first `mov wN, NUMBER` whose number can be a release. */
static uint32_t release_in(const struct elf_file *file, uint64_t address, size_t count)
{
	const uint32_t *code = elf_file_at(file, address, count * sizeof(*code));

	for (size_t i = 0; code && i < count; i++) {
		uint32_t number = code[i] >> 5 & 0xffff;

		if (code[i] >> 21 == 0x294 && number >= 11000 && number < 20000 &&
		    number % 1000 < 200 && number % 10 == 0)
			return number;
	}
	return 0;
}

/* cudaRuntimeGetVersion has it, or a short function that it calls. */
uint32_t gpu_runtime_release(const struct elf_file *file, const char *table)
{
	enum { CALLEE_INSTRUCTIONS = 12 };
	const Elf64_Sym *asker = elf_file_function(file, table, "cudaRuntimeGetVersion");

	if (!asker || asker->st_value % sizeof(uint32_t) ||
	    !elf_file_function(file, table, "__cudaRegisterFatBinary"))
		return 0;

	const uint32_t *code = elf_file_at(file, asker->st_value, asker->st_size);
	size_t count = code ? asker->st_size / sizeof(*code) : 0;
	uint32_t release = release_in(file, asker->st_value, count);

	for (size_t i = 0; i < count && !release; i++) {
		int64_t distance = (int32_t)(code[i] << 6) >> 4;

		if ((code[i] >> 26 & 0x1f) == 5) /* b or bl */
			release = release_in(
				file, asker->st_value + i * sizeof(*code) + (uint64_t)distance,
				CALLEE_INSTRUCTIONS);
	}
	return release;
}
