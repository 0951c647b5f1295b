# Builds a Windows generator, runs it, and builds a Windows program from its output.
# crossbox run --box mingw -- make
check: program.exe
	./program.exe

program.exe: main.c generated.h
	$(CC) main.c -o $@

generated.h: generate.exe
	./generate.exe >$@

generate.exe: generate.c
	$(CC) generate.c -o $@

.PHONY: check
.DELETE_ON_ERROR:
