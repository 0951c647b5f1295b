/* Telling the user under which terms a layer comes. */
#pragma once

#include "sources/source.h"

/* Names the layer's `licence` and where its text lies, unless that has been done before. */
void licence_name_once(const struct task *task);
