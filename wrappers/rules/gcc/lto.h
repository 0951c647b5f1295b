/* With -flto, gcc ends the names of its sections in a random number, which keeps the units apart
 * when `ld -r` joins them. -frandom-seed would fix it, but no seed that is known in advance tells
 * two units apart as surely. So the number is replaced afterwards, by a hash of the whole unit. */
#pragma once

/* `assembly` with another number, or NULL if it has none. `salt` tells equal units apart. */
const char *lto_renumber(const char *assembly, const char *salt);
