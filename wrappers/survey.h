/* What only a foreign program can say about itself, such as how it was built. Each of a rule's
 * `questions` is put to the program and to its twin once, when the box is pulled. Where the two
 * agree the twin may be asked from then on, and where they differ the program's answer is kept. */
#pragma once

#include "wrappers/job.h"

/* `dispatch SURVEY_OPTION PROGRAM NUMBER FILE ...` asks those questions, and writes each FILE. */
#define SURVEY_OPTION "--survey"
/* `dispatch TOOL_OPTION PROGRAM ARGUMENT...` runs a program of the box, wherever the box lies. */
#define TOOL_OPTION "--tool"
/* Below TOOLS_ANSWERS, by the places of the program in the table and of the question in its rule.
 */
#define ANSWER_NAME "%zu-%zu"

/* How such a file begins. */
enum { ANSWER_AGREED = '=', ANSWER_KEPT = '>', ANSWER_UNUSABLE = '?' };

/* The command line of a program of the box, with the box's place before each path of ours. */
struct list survey_command(const struct job *job, const struct list *arguments);
/* Points a job of the box at one of its programs that has a twin. */
int survey_find_pair(struct job *job, const char *program, struct error *err);
int survey_ask(const struct job *box, char **orders, struct error *err);
/* `question` is one of the rule's. */
bool survey_agrees(const struct job *job, const char *question);
/* If the job asks just one of its rule's questions: whether the twin's side can answer it. */
bool survey_serves(const struct job *job);
/* What such a job prints in place of its twin's answer, or NULL. */
const char *survey_answer(const struct job *job);

struct reply {
	int status;
	const char *output, *errors; /* NULL if too long */
};

/* Runs the job that way through `start`, with no input and for a limited time. */
struct reply survey_run(struct job job, enum how how, int (*start)(struct job *, struct error *));
