/* A cache on a Redis server. A key's entries are a list, the newest first, so a damaged one drops
 * off its end. The server's own policy keeps it small. */
#include <curl/curl.h>
#include <hiredis/hiredis.h>

#include "cache/keeper.h"

#define KEY "crossbox:" CACHE_STEPS ":%s"
#define PASSWORD_VARIABLE "REDISCLI_AUTH"
#define USUAL_PORT "6379"
enum { MOST_SECONDS = 10 };

/* Shared by the keeper's children: a server that has gone silent costs one wait, not one a step. */
static bool *is_lost;

static const char *part_of(const char *address, CURLUPart part, const char *otherwise)
{
	CURLU *url = curl_url();
	char *text = NULL;

	curl_url_set(url, CURLUPART_URL, address, CURLU_NON_SUPPORT_SCHEME);
	curl_url_get(url, part, &text, CURLU_URLDECODE);
	curl_url_cleanup(url);
	return text && *text && !equal(text, "/") ? text : otherwise;
}

/* Passes on a reply that is no error. */
static const redisReply *checked(redisContext *server, const redisReply *reply, struct error *err)
{
	if (reply && reply->type != REDIS_REPLY_ERROR)
		return reply;
	error_set(err, 0, "%s", reply ? reply->str : server->errstr);
	*is_lost |= !reply;
	errno = EIO;
	return NULL;
}

#define COMMAND(server, err, ...) checked(server, redisCommand(server, __VA_ARGS__), err)

static redisContext *log_in(const char *address, struct error *err)
{
	const struct timeval patience = {.tv_sec = MOST_SECONDS};
	const char *host =
		text_replace(text_replace(part_of(address, CURLUPART_HOST, ""), "[", ""), "]", "");
	const char *user = part_of(address, CURLUPART_USER, NULL),
		   *password = getenv(PASSWORD_VARIABLE);
	long port = strtol(part_of(address, CURLUPART_PORT, USUAL_PORT), NULL, 10);
	redisContext *server = redisConnectWithTimeout(host, (int)port, patience);

	redisSetTimeout(server, patience);
	if (password && *password &&
	    !(user ? COMMAND(server, err, "AUTH %s %s", user, password)
		   : COMMAND(server, err, "AUTH %s", password)))
		return NULL;
	return COMMAND(server, err, "SELECT %s", part_of(address, CURLUPART_PATH, "/0") + 1)
		       ? server
		       : NULL;
}

static int redis_backend(const struct cache *cache, const struct keeper_request *request, int entry)
{
	size_t size;

	if (request->verb == KEEPER_USED || request->verb == KEEPER_DROP)
		return 0;

	redisContext *server = *is_lost ? NULL : log_in(cache->address, IGNORED);

	if (server && request->verb == KEEPER_GET) {
		const redisReply *reply =
			COMMAND(server, IGNORED, "LINDEX " KEY " %d", request->key, request->slot);

		return reply && reply->str && fd_write(entry, reply->str, reply->len) == 0
			       ? request->slot
			       : -1;
	}

	const char *data = server ? fd_read_back(entry, INT_MAX, &size) : NULL;

	return data && COMMAND(server, IGNORED, "LPUSH " KEY " %b", request->key, data, size) &&
			       COMMAND(server, IGNORED, "LTRIM " KEY " 0 %d", request->key,
				       CACHE_SLOTS - 1)
		       ? 0
		       : -1;
}

int redis_serve(const char *address, struct error *err)
{
	const struct cache cache = {.address = address};
	struct error cause;

	is_lost = mmap(NULL, sizeof(*is_lost), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	if (is_lost == MAP_FAILED)
		return fail_errno(err, "--cache: cannot start its keeper");
	if (!part_of(address, CURLUPART_HOST, NULL))
		return fail(err,
			    "--cache: %s is no address\nwrite redis://HOST or redis://HOST:PORT",
			    address);
	if (!log_in(address, &cause))
		return fail(err,
			    "--cache: cannot use %s: %s\n"
			    "check the address, and the password in " PASSWORD_VARIABLE
			    "; or leave --cache out",
			    address, cause.text);
	keeper_serve(&cache, redis_backend, STDIN_FILENO);
}
