# A build that runs what it has just built, which a cross build cannot.
check: program
	./program

program: main.cu generated.h
	nvcc -arch=sm_90 main.cu -o $@

generated.h: generate
	./generate >$@

generate: generate.c

.PHONY: check
.DELETE_ON_ERROR:
