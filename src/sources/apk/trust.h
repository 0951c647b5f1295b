/* apk's chain of trust: a key signs the index, which has the checksum of each package's control
 * segment, which has the checksum of its data. */
#pragma once

#include "sources/apk/segments.h"

/* `keyring` is an RSA public key in PEM, or a folder of them. */
int apk_check_index(const struct segments *index, const char *keyring, struct error *err);
/* `checksum` is the package's C: field. */
int apk_check_package(const struct segments *package, const char *checksum, struct error *err);
