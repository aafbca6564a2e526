/* The GRAMMAR of a command, and the text that it makes of one. */
#ifndef CLI_GRAMMAR_FILE_H
#define CLI_GRAMMAR_FILE_H

#include "command.h"

DEFINE_AUTO(educe_grammar)

/* Takes the first argument and loads it. Returns 0, or EXIT_TROUBLE after printing why. */
int grammar_file_read(educe_job *job, arguments *given, educe_grammar **out);

/* The same for the last grammar of a command: no argument may be left. */
int grammar_file_read_last(educe_job *job, arguments *given, educe_grammar **out);

#endif
