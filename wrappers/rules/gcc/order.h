/* C++ leaves open in which order a call's arguments are evaluated. On x86 it is from the right, and
 * on Arm from the left. Where gcc's source has two arguments that each make a numbered thing, the
 * twin numbers them the other way round, and then lays out or schedules them otherwise. */
#pragma once

#include "wrappers/rules/family.h"

/* Makes a compiler proper trap at those places, so that its run is taken back. */
bool gcc_trap_argument_order(struct adaptation *work);
