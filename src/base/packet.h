/* Messages with descriptors, on a SOCK_SEQPACKET socket. These fail like system calls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { PACKET_MOST_FDS = 4 };

/* A socket that listens at `name` in `folder`, or else is connected to it. */
int packet_open(const char *folder, const char *name, bool listens);
int packet_send(int socket, const void *data, size_t size, const int *fds, size_t count);
/* Returns the size of a message of up to `size` bytes. `sender` is for a socket with
 * SO_PASSCRED, and else NULL. */
ssize_t packet_take(int socket, void *data, size_t size, int fds[PACKET_MOST_FDS], pid_t *sender);
/* True for a message of exactly `size` bytes. Fills `fds`, with -1 for those that did not come. */
bool packet_receive(int socket, void *data, size_t size, int fds[PACKET_MOST_FDS]);
