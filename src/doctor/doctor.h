/* `crossbox doctor`: what this machine grants, and for what it refuses, the cause and the remedy.
 */
#pragma once

#include <stdbool.h>

/* Tries every feature, and prints what works. Changes nothing on the machine. */
void doctor_report(bool as_json);
