/* A corpus vouches for a family of twins, and probes vouch for one build. When a box is pulled,
 * each probe of a program's rule runs as it would in a build, and then under qemu. The two have to
 * print, write and end alike, or the twin is dropped. A probe that the twin passes on to qemu has
 * shown that its guard works. */
#pragma once

/* `dispatch PROBE_OPTION PROGRAM FILE ...` probes each program, and writes the verdict to FILE. */
#define PROBE_OPTION "--probe"
/* How a verdict begins. The traits follow, a space and the fact; or why the twin is dropped. */
enum { PROBES_PASSED = '=', PROBES_FAILED = '!' };

/* `dispatch QUESTIONS_OPTION PROGRAM NUMBER FILE ...` asks questions (see
 * wrappers/launch/answers.h), and writes each FILE. */
#define QUESTIONS_OPTION "--questions"
/* `dispatch TOOL_OPTION PROGRAM ARGUMENT...` runs a program of the box, wherever the box lies. */
#define TOOL_OPTION "--tool"
/* `dispatch WHICH_FIELDS_OPTION PROGRAM` prints what `which` does, with a NUL after each name and
 * each value. */
#define WHICH_FIELDS_OPTION "--which-fields"
/* Below TOOLS_ANSWERS, by the places of the program in the table and of the question in its rule.
 */
#define ANSWER_NAME "%zu-%zu"

/* How such a file begins. */
enum { ANSWER_AGREED = '=', ANSWER_KEPT = '>', ANSWER_UNUSABLE = '?' };
