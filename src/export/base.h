#pragma once

/* `HELPER export BASE_FORM FILE --box NAME` writes the box as an image to build on, for its own
 * architecture and with nothing of crossbox. With "" for FILE, it only keeps its twins among the
 * pairs. */
#define BASE_FORM "--as-base"
