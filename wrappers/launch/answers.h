/* What only a foreign program can say about itself, such as how it was built. Each of a rule's
 * `questions` is put to the program and to its twin once, when the box is pulled. Where the two
 * agree the twin may be asked from then on, and where they differ the program's answer is kept. */
#pragma once

#include "wrappers/job/rule.h"

enum { MOST_ANSWER_BYTES = 1 << 20 };

struct list rule_questions(const struct rule *rule);
/* The command line that asks one of them. */
struct list question_command(const struct job *job, const char *question);
/* `question` is one of the rule's. */
bool answer_is_agreed(const struct job *job, const char *question);
/* If the job asks just one of its rule's questions: whether the twin's side can answer it. */
bool answer_is_known(const struct job *job);
/* What such a job prints in place of its twin's answer, or NULL. */
const char *answer_recorded(const struct job *job);
