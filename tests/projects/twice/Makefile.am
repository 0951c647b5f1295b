lib_LTLIBRARIES = libtwice.la
libtwice_la_SOURCES = twice.cu
libtwice_la_LIBADD = -L"$(CUDA_HOME)/lib64" -lcudart_static -lstdc++
libtwice_la_LINK = $(LINK) -rpath $(libdir)

bin_PROGRAMS = main
main_LDADD = libtwice.la

.cu.lo:
	$(LIBTOOL) --tag=CC --mode=compile $(NVCC) -prefer-non-pic --compiler-options=-fPIC \
		-arch=sm_80 -c $< -o $@
