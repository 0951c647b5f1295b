#include "wrappers/protocol/pairs.h"

#include <time.h>

static const char *field(const char *text)
{
	return text && *text && !strpbrk(text, "\t\n") ? text : "?";
}

const char *claim_line(const struct claim *claim)
{
	return format("%s\t%s\t%s\t%s", claim->database, field(claim->package),
		      field(claim->version), field(claim->origin));
}

bool claim_parse(const char *line, struct claim *claim)
{
	struct list fields = text_split(line, "\t");

	if (fields.count == 4)
		*claim = (struct claim){fields.items[0], fields.items[1], fields.items[2],
					fields.items[3]};
	return fields.count == 4;
}

const char *claim_name(const struct claim *claim)
{
	const char *line = claim_line(claim);

	return format("%016llx", (unsigned long long)hash_of(line, strlen(line)));
}

const char *claim_answer(const char *pairs, const struct claim *claim, bool *lasts)
{
	const char *path = format("%s/" PAIRS_CLAIMS "/%s", pairs, claim_name(claim));
	struct stat status;

	*lasts = stat(path, &status) == 0 && status.st_mtime > time(NULL);
	return file_read_text(path, 1 << 16);
}

const char *pairs_file_name(uint64_t size, uint64_t head_hash)
{
	return format("%llx-%llx", (unsigned long long)size, (unsigned long long)head_hash);
}
