/* The project around the working folder, which a box can read, and with --top write. */
#pragma once

#include "plan/request.h"

int project_find(struct project *project, struct error *err);
