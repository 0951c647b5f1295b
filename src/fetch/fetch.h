/* URLs, and fetching them. This needs libcurl, so it is not for the runner. */
#pragma once

#include <curl/curl.h>

#include "base/base.h"
#include "base/progress.h"

/* As libcurl reads it when it connects; NULL if there is none. */
const char *url_part(const char *url, CURLUPart part);
bool url_is_local(const char *url);
/* Whether it is http or https, or else relative, and cannot climb out of a mirror. */
bool url_is_safe(const char *url);
/* Whether it cannot be read, and has a password that may be why: one with a '/' or '#'. */
bool url_has_bare_password(const char *url);
/* Without user and password: fit for a lock or a message. */
const char *url_public(const char *url);
/* Also without the query, which may hold a token. */
const char *url_shown(const char *url);
/* Any text, such as a client's messages, with no user or password in its URLs. */
const char *url_scrub(const char *text);
/* With the user and password of `donor`, if both are on one server. */
const char *url_borrow(const char *url, const char *donor);
/* Without slashes at its end. NULL for NULL or "". */
const char *url_trim(const char *url);
/* With each %XX as its byte. */
const char *url_decode(const char *text);
/* The last component, decoded. */
const char *url_file_name(const char *url);

/* One URL into one file, through libcurl: with retries, resumption and a limit on stalls. */
struct transfer {
	const char *url;
	const char *proxy;	       /* NULL leaves it to the environment */
	const char *more_certificates; /* a file to try if the host's do not know the server */
	int fd;	       /* open for appending; what it holds already is not fetched again */
	uint64_t most; /* bytes */
	struct progress *progress;

	bool is_gone;	  /* the failure is that the server has no such file */
	bool is_too_long; /* the server had more than `most`; this is no failure */
};

/* The file of certificates that the environment names, or NULL. */
const char *host_certificates(void);

/* `connections` begins as NULL, and keeps them open from one transfer to the next.
 * With `is_gone`, the remedy is left to the caller. */
int transfer_run(void **connections, struct transfer *transfer, struct error *err);
