/* Where AppArmor restricts user namespaces, as on Ubuntu 24.04, it grants them by the path of a
 * program. data/crossbox.apparmor knows the usual paths; this is for whichever copy is running. */
#pragma once

/* Profiles for the programs of this copy that make namespaces. */
const char *apparmor_profile(void);
/* One line for a POSIX shell, which loads them and has them loaded at every boot. */
const char *apparmor_install_command(void);
