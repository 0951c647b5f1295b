#include "fetch/url.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"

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

/* Scheme, credentials and host. */
static const char *server_of(const char *url)
{
	const char *host = strstr(url, "://");

	return host ? text_copy(url, (size_t)(host + 3 - url) + strcspn(host + 3, "/?#")) : "";
}

const char *url_public(const char *url)
{
	const char *server = server_of(url), *sign = strrchr(server, '@');

	if (!sign)
		return url;
	return format("%.*s://%s", (int)strcspn(url, ":"), url, url + (sign + 1 - server));
}

const char *url_shown(const char *url)
{
	return url_public(text_copy(url, strcspn(url, "?#")));
}

const char *url_borrow(const char *url, const char *donor)
{
	const char *server = server_of(url);

	if (!donor || !equal(server, url_public(server_of(donor))))
		return url;
	return format("%s%s", server_of(donor), url + strlen(server));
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
	char *decoded = allocate(strlen(text) + 1), *end = decoded;

	for (; *text; text++) {
		if (*text == '%' && isxdigit((unsigned char)text[1]) &&
		    isxdigit((unsigned char)text[2])) {
			*end++ = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
			text += 2;
		} else {
			*end++ = *text;
		}
	}
	return decoded;
}

const char *url_file_name(const char *url)
{
	return path_base(url_decode(url_shown(url)));
}
