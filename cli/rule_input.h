/* The rule of a command: a RULE file, or -e TEXT. */
#ifndef CLI_RULE_INPUT_H
#define CLI_RULE_INPUT_H

#include "command.h"

DEFINE_AUTO(educe_rule)

/* For POPT_ARG_INCLUDE_TABLE. */
extern struct poptOption rule_input_options[];

/* Parses the text of -e, or else takes the first argument off `given` and reads that file. Returns
 * EXIT_FOUND, or prints a message and returns EXIT_TROUBLE. */
int rule_input_read(educe_job *job, arguments *given, educe_rule **out);

/* As data_input_open, with the rule's own options where the command line gives none. */
int rule_input_open_data(educe_job *job, const educe_rule *rule, arguments paths,
                         educe_data **data);

#endif
