/* What names this build. scripts/build-id writes these, apart from the code that they name. */
#pragma once

extern const char build_version[];
/* A hash of the programs that are copied into boxes. */
extern const char build_tools_id[];
/* A hash of those, and of the machine code that assembles a view. */
extern const char build_assembly_id[];
