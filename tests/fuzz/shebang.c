/* The input is what follows "#!". */
#include "input.h"

#include "base/program.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = input_file("#!", 2, data, size);
	struct program program;

	REQUIRE(program_read(fd, &program) == 0);
	REQUIRE((program.kind == PROGRAM_SCRIPT) == (program.interpreter[0] != '\0'));
	REQUIRE(!strpbrk(program.interpreter, " \t\n") && !strchr(program.argument, '\n'));
	REQUIRE(strlen(program.interpreter) + strlen(program.argument) < SHEBANG_SIZE - 2);
	REQUIRE(!size || memmem(data, size, program.interpreter, strlen(program.interpreter)));
	memory_release();
	return 0;
}
