/* glibc knows ASCII and UTF-8 by itself, and loads a module for any other character set. A twin's
 * modules lie in its layer, where glibc looks only if GCONV_PATH says so at the one time that it
 * reads its list of them: when a locale other than C, or a conversion, is first asked for. Reading
 * that list takes as long as a twin's start, so it is left out where it cannot be of use. */
#include <iconv.h>
#include <langinfo.h>
#include <locale.h>

#include "wrappers/shim/shim.h"

static enum { LIST_UNREAD, LIST_READ, LIST_MISSED } list;

static void read_list(void)
{
	char variable[PATH_MAX], **own = environ;
	int own_errno = errno;

	if (getenv("GCONV_PATH"))
		shim_stop("load character sets from", "GCONV_PATH");
	snprintf(variable, sizeof(variable), "GCONV_PATH=%s/gconv", shim_message()->libraries);
	environ = (char *[]){variable, NULL};

	iconv_t conversion = NEXT(iconv_open)("UTF-8", "ASCII");

	environ = own;
	if (conversion != (iconv_t)-1)
		iconv_close(conversion);
	errno = own_errno;
	list = LIST_READ;
}

iconv_t iconv_open(const char *to, const char *from)
{
	if (list == LIST_UNREAD)
		read_list();
	return NEXT(iconv_open)(to, from);
}

enum charset { CHARSET_ASCII, CHARSET_UTF8, CHARSET_ANY };

static enum charset charset_of(const char *locale)
{
	const char *suffix = strchr(locale, '.');

	if (!*locale || strcmp(locale, "C") == 0 || strcmp(locale, "POSIX") == 0)
		return CHARSET_ASCII;
	return suffix && (strcasecmp(suffix, ".UTF-8") == 0 || strcasecmp(suffix, ".utf8") == 0)
		       ? CHARSET_UTF8
		       : CHARSET_ANY;
}

/* The most that any category asks for. */
static enum charset charset_of_environment(void)
{
	enum charset most = CHARSET_ASCII;

	for (char **variable = environ; variable && *variable; variable++) {
		if (**variable != 'L' || (strstr(*variable, "LC_") != *variable &&
					  strstr(*variable, "LANG=") != *variable))
			continue;

		const char *value = strchr(*variable, '=');

		if (value && charset_of(value + 1) > most)
			most = charset_of(value + 1);
	}
	return most;
}

static void check_built_in(const char *charset)
{
	if (strcmp(charset, "UTF-8") != 0 && strcmp(charset, "ANSI_X3.4-1968") != 0 &&
	    strcmp(charset, "ASCII") != 0)
		shim_stop("change from UTF-8 to the character set", charset);
}

char *setlocale(int category, const char *locale)
{
	if (locale && list == LIST_UNREAD) {
		enum charset wanted = *locale ? charset_of(locale) : charset_of_environment();

		if (wanted == CHARSET_UTF8 && !shim_message()->may_change_charset)
			list = LIST_MISSED;
		else if (wanted != CHARSET_ASCII)
			read_list();
	}

	char *result = NEXT(setlocale)(category, locale);

	if (locale && list == LIST_MISSED)
		check_built_in(nl_langinfo(CODESET));
	return result;
}
