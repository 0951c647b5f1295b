bin_PROGRAMS = bench
bench_SOURCES = bench.c
