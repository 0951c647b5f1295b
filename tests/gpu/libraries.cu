// One small problem for each library.
#define DISABLE_CUSPARSE_DEPRECATED
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <algorithm>
#include <initializer_list>

#include "expect.h"

template <class T> static T *shared(std::initializer_list<T> values)
{
	T *copy;

	CHECK(cudaMallocManaged(&copy, values.size() * sizeof(T)));
	std::copy(values.begin(), values.end(), copy);
	return copy;
}

static void multiply()
{
	float *a = shared<float>({1, 2, 3, 4}), *c = shared<float>({0, 0, 0, 0}), one = 1;
	cublasHandle_t handle;

	CHECK(cublasCreate(&handle));
	CHECK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a, 2, a, 2, &one, c, 2));
	CHECK(cudaDeviceSynchronize());
	EXPECT(c[0] == 7 && c[3] == 22 && cublasLtGetVersion() > 0);
}

static void transform()
{
	cufftComplex *x = shared<cufftComplex>({{1, 0}, {2, 0}, {3, 0}, {4, 0}});
	cufftHandle plan;

	CHECK(cufftPlan1d(&plan, 4, CUFFT_C2C, 1));
	CHECK(cufftExecC2C(plan, x, x, CUFFT_FORWARD));
	CHECK(cudaDeviceSynchronize());
	EXPECT(x[0].x == 10 && x[1].x == -2 && x[1].y == 2);
}

static void draw()
{
	double *x = shared<double>({0, 0});
	curandGenerator_t generator;

	CHECK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
	CHECK(curandGenerateNormalDouble(generator, x, 2, 1000, 0.5));
	CHECK(cudaDeviceSynchronize());
	EXPECT(x[0] > 995 && x[0] < 1005 && x[0] != x[1]);
	printf("%a\n", x[0]);
}

// The tolerance is a struct of floats, by value.
static void count_entries()
{
	cuComplex *values = shared<cuComplex>({{1, 0}, {5, 0}, {7, 0}});
	int *rows = shared<int>({0, 3}), *counts = shared<int>({0}), total;
	cusparseMatDescr_t description;
	cusparseHandle_t handle;

	CHECK(cusparseCreate(&handle));
	CHECK(cusparseCreateMatDescr(&description));
	CHECK(cusparseCnnz_compress(handle, 1, description, values, rows, counts, &total, {2, 0}));
	EXPECT(total == 2);
}

static void factor()
{
	double *a = shared<double>({4, 2, 2, 10}), *room;
	int *status = shared<int>({-1}), size;
	cusolverDnHandle_t handle;

	CHECK(cusolverDnCreate(&handle));
	CHECK(cusolverDnDpotrf_bufferSize(handle, CUBLAS_FILL_MODE_LOWER, 2, a, 2, &size));
	CHECK(cudaMalloc(&room, size * sizeof(double)));
	CHECK(cusolverDnDpotrf(handle, CUBLAS_FILL_MODE_LOWER, 2, a, 2, room, size, status));
	CHECK(cudaDeviceSynchronize());
	EXPECT(*status == 0 && fabs(a[0] - 2) + fabs(a[1] - 1) + fabs(a[3] - 3) < 1e-12);
}

int main()
{
	multiply();
	transform();
	draw();
	count_entries();
	factor();
	puts("GPU: correct");
}
