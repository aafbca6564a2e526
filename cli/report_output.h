/* The --report option of the commands that fit or learn. */
#ifndef CLI_REPORT_OUTPUT_H
#define CLI_REPORT_OUTPUT_H

#include "command.h"

/* NULL if no report is wanted. */
extern char *report_path;
extern struct poptOption report_options[];

/* Returns 0, or EXIT_TROUBLE after a message if the report would replace one of the inputs, the
 * command's other `output` (which may be NULL), or any file that is not named like a web page. */
int report_output_check(const char *output, arguments inputs);

#endif
