/* URLs, as text. */
#include "fetch/fetch.h"

#define TOKEN_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-"
enum { SHORTEST_TOKEN = 16 };

static const char *take_from_curl(char *text)
{
	const char *copy = text ? format("%s", text) : NULL;

	curl_free(text);
	return copy;
}

bool url_is_local(const char *url)
{
	return after_prefix(url, "file:") != NULL;
}

bool url_is_safe(const char *url)
{
	for (const char *at = url; *at; at++)
		if ((unsigned char)*at <= ' ')
			return false;
	if (strstr(url, "%00") || strstr(format("/%s/", url_decode(url)), "/../"))
		return false;
	return text_matches(url, "http://?*|https://?*") ||
	       (*url && *url != '/' && url[strcspn(url, ":/")] != ':');
}

const char *url_part(const char *url, CURLUPart part)
{
	CURLU *parsed = curl_url();
	char *text = NULL;

	if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK)
		curl_url_get(parsed, part, &text, CURLU_DEFAULT_PORT);
	curl_url_cleanup(parsed);
	return take_from_curl(text);
}

/* Cut from the text, since curl gives a URL back only in its own spelling, which would change locks
 * and the ids made from them. */
static const char *without_user(const char *url)
{
	const char *server = strstr(url, "://");
	const char *sign = server ? memrchr(server, '@', 3 + strcspn(server + 3, "/?#")) : NULL;

	return sign ? format("%.*s://%s", (int)strcspn(url, ":"), url, sign + 1) : url;
}

bool url_has_bare_password(const char *url)
{
	return text_matches(url, "http*://*@*") && !url_part(without_user(url), CURLUPART_HOST);
}

/* A conda server takes its token in the path, as /t/TOKEN. */
static char *without_tokens(char *text)
{
	for (char *at = text; (at = strstr(at, "/t/")); at++) {
		const char *token = at + strlen("/t/"),
			   *rest = token + strspn(token, TOKEN_LETTERS);

		if (rest - token >= SHORTEST_TOKEN)
			memmove(at, rest, strlen(rest) + 1);
		if (!*at)
			break;
	}
	return text;
}

/* A URL that curl refuses must lose its password too. */
const char *url_public(const char *url)
{
	return url_has_bare_password(url) ? url_scrub(url) : without_user(url);
}

const char *url_shown(const char *url)
{
	return without_tokens(text_before(url_public(url), "?#"));
}

/* Up to the word's last '@', since a password may have been written with a bare '/' or '#'. */
const char *url_scrub(const char *text)
{
	char *scrubbed = allocate(strlen(text) + 1), *end = scrubbed;

	for (const char *server; (server = strstr(text, "://"));) {
		server += strlen("://");
		end = mempcpy(end, text, (size_t)(server - text));

		const char *sign = memrchr(server, '@', strcspn(server, " \t\n"));

		text = sign ? sign + 1 : server;
	}
	memcpy(end, text, strlen(text) + 1);
	return without_tokens(scrubbed);
}

const char *url_borrow(const char *url, const char *donor)
{
	static const CURLUPart server[] = {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT};
	const char *user = donor ? url_part(donor, CURLUPART_USER) : NULL;

	if (!user || url_part(url, CURLUPART_USER))
		return url;
	TABLE_EACH (part, server)
		if (!equal(url_part(url, *part), url_part(donor, *part)))
			return url;

	const char *password = url_part(donor, CURLUPART_PASSWORD);

	return format("%s://%s%s%s@%s", url_part(url, CURLUPART_SCHEME), user, password ? ":" : "",
		      password ? password : "", url + strcspn(url, ":") + strlen("://"));
}

const char *url_trim(const char *url)
{
	size_t length = url ? strlen(url) : 0;

	while (length && url[length - 1] == '/')
		length--;
	return length ? text_copy(url, length) : NULL;
}

const char *url_decode(const char *text)
{
	return take_from_curl(curl_easy_unescape(NULL, text, 0, NULL));
}

const char *url_file_name(const char *url)
{
	return path_base(url_decode(url_shown(url)));
}
