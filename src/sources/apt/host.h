/* What the host's own apt and debootstrap know. None of it needs them to be installed. */
#pragma once

#include "sources/source.h"

/* The lines of apt's configuration that match `patterns`, as text for a configuration file. */
const char *host_apt_settings(const char *patterns);
/* The host's Debian mirror, or NULL. */
const char *host_debian_mirror(void);
/* The proxy that apt would use for the URL, or NULL to leave it to the environment. */
const char *host_apt_proxy(struct task *task, const char *url);
