/* The functions of the CUDA runtime that nvcc's and Clang's own code calls, to register kernels and
 * to launch them. The toolkit declares them only in headers for nvcc's C++. tests/gpu/gpu.bats has
 * nvcc compare these with those. */
// NOLINTBEGIN(bugprone-reserved-identifier)
void **__cudaRegisterFatBinary(void *);
void __cudaRegisterFatBinaryEnd(void **);
void __cudaUnregisterFatBinary(void **);
char __cudaInitModule(void **);
void __cudaRegisterFunction(void **, const char *, char *, const char *, int, uint3 *, uint3 *,
			    dim3 *, dim3 *, int *);
void __cudaRegisterVar(void **, char *, char *, const char *, int, size_t, int, int);
void __cudaRegisterManagedVar(void **, void **, char *, const char *, int, size_t, int, int);
void __cudaRegisterTexture(void **, const struct textureReference *, const void **, const char *,
			   int, int, int);
void __cudaRegisterSurface(void **, const struct surfaceReference *, const void **, const char *,
			   int, int);
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t, struct CUstream_st *);
cudaError_t __cudaPopCallConfiguration(dim3 *, dim3 *, size_t *, void *);
cudaError_t __cudaGetKernel(struct CUkern_st **, const void *);
cudaError_t __cudaLaunchKernel(struct CUkern_st *, dim3, dim3, void **, size_t, cudaStream_t);
// NOLINTEND(bugprone-reserved-identifier)
