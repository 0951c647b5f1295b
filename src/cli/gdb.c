#include "cli/verb.h"
#include "run/launch.h"

#ifndef BUILDING_HELPER
static int run(struct arguments *arguments, struct error *err)
{
	struct launch launch;

	if (launch_prepare(&arguments->request, &launch, err) < 0)
		return -1;
	return debugger_open_core(&launch, &arguments->operands, err);
}
#endif

VERB(.name = "gdb", .rank = 22, .run = IN_RUNNER(run), .options = {box_options, layer_options},
     .operands = "PROGRAM CORE [GDB-OPTION...]", .least = 2, .most = SIZE_MAX,
     .takes_command = true, .summary = "Open a core file in gdb, with the files of its box",
     .examples = "crossbox gdb ./saxpy qemu_saxpy_*.core\n"
		 "crossbox gdb python3 qemu_python3*.core -batch -ex bt");
