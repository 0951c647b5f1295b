#include "cache/keeper.h"

#include "base/packet.h"

static bool is_valid(const struct keeper_request *request)
{
	return !request->key[sizeof(request->key) - 1] && request->slot >= 0 &&
	       strspn(request->key, "0123456789abcdef") == sizeof(request->key) - 1;
}

/* A child for each request, so that none waits for another. */
void keeper_serve(const struct cache *cache, keeper_backend *backend, int socket)
{
	struct keeper_request request;
	int fds[PACKET_MOST_FDS];

	signals_block_all();
	signal(SIGCHLD, SIG_IGN);
	packet_send(socket, "", 1, NULL, 0);
	while (packet_receive(socket, &request, sizeof(request), fds)) {
		if (fork() == 0) {
			errno = EINVAL;

			int answer = is_valid(&request) ? backend(cache, &request, fds[1]) : -1;

			answer = answer < 0 ? -errno : answer;
			_exit(fd_write(fds[0], &answer, sizeof(answer)) < 0);
		}
		TABLE_EACH (fd, fds)
			fd_close(fd);
	}
	wait(NULL);
	_exit(0);
}
