/* `crossbox doctor`: what this machine grants, and the cause and remedy of what it refuses. */
#pragma once

#include <stdbool.h>

/* Tries every feature, and prints what works. Changes nothing on the machine. */
void doctor_report(bool as_json);
