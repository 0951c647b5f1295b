/* Twins for the programs that no layer of packages brought: those of an image, of a venv, or of a
 * package that the build installs.
 *
 * The root's databases say which package such a file is from. That is a claim, and only a hint. The
 * helper pulls the claimed package from the user's own mirror, as a box of its own, which pairs and
 * probes it like any other. That box's TOOLS_FOLDER is then kept in the store's folder of pairs,
 * which every run has read-only. A file gets a twin from there if it equals the repository's. */
#pragma once

#include "base/base.h"
#include "wrappers/protocol/tools.h"

/* In the folder of pairs, beside a folder for each pulled box by its view's name: */
#define PAIRS_FILES "files" /* pairs_file_name, and in that an empty file for each such box */
/* By claim_name, why the package has no twins, or else empty. Its time says until when that holds.
 */
#define PAIRS_CLAIMS "claims"

/* A claim of this database names a shipped box with one Python. Its PYTHONS_FOLDER is then kept
 * here under that name, or the answer is PYTHON_UNKNOWN. */
#define PYTHON_DATABASE "python"
#define PAIRS_PYTHONS "pythons"
#define PYTHONS_FOLDER "/opt/python"
#define PYTHON_UNKNOWN "unknown"

/* A claim of this database names a wheel of NVIDIA's, and its origin is a glue_key_name. Under that
 * name is then a link to the pulled box. `dispatch LIBRARY_OPTION FILE NAME` asks for it, and
 * prints why it may lack. */
#define LIBRARY_DATABASE "library"
#define PAIRS_LIBRARIES "libraries"
#define LIBRARY_OPTION "--library"

/* In the run folder, if the run may download. The dispatcher sends one byte with a file of
 * claim_line, and gets one back when PAIRS_CLAIMS has an answer to each. */
#define RUN_PAIRING "pairing"
/* `dispatch SURVEY_OPTION FOLDER...` does that for all tools below the folders. It ends with
 * STATUS_CHECK_FAILED if an answer does not last. */
#define SURVEY_OPTION "--survey"
/* `dispatch CLAIMS_OPTION FOLDER` prints those lines instead. */
#define CLAIMS_OPTION "--claims"
/* A line for each start of an emulated tool: its process id, the process's name, its own name and
 * why, with tabs between them. Init empties it as it reads. */
#define RUN_EMULATED "emulated"

enum { MOST_CLAIMS = 200, MOST_CLAIM_BYTES = 1 << 20 };

struct claim {
	const char *database; /* dpkg, apk, rpm, conda, wheel; or stamp for a program's own word */
	const char *package, *version;
	const char *origin; /* the distribution, as in debian/bookworm; or conda's prefix */
};

const char *claim_line(const struct claim *claim);
/* False if the line is none. */
bool claim_parse(const char *line, struct claim *claim);
const char *claim_name(const struct claim *claim);
/* NULL if there is none. `lasts` says whether it still holds. */
const char *claim_answer(const char *pairs, const struct claim *claim, bool *lasts);

const char *pairs_file_name(uint64_t size, uint64_t head_hash);
