/* Completion for every shell, from the tables of options. The scripts in completions/ run
 * `crossbox VERB --complete WORD...`, whose last word is the one being typed. The answer is a
 * line for each candidate, with a tab before its description. No line means any file. */
#pragma once

#include "cli/options.h"

#define COMPLETE_OPTION "--complete"

void complete_offer(const char *typed, const char *candidate, const char *description);
void complete_arguments(const struct verb *verb, const struct option_group *groups, char **words);
