/* NVIDIA's driver on the host. It is found by its files, and nothing of it is loaded here. */
#pragma once

#include "plan/plan.h"

int gpu_find_driver(struct gpu_driver *driver, struct error *err);
/* `root` is an assembled box's, as the host sees it. */
int gpu_check_box(const struct gpu_driver *driver, const char *root, struct error *err);
