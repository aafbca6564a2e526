/* The --report option of the commands that fit or learn. */
#ifndef CLI_REPORT_OUTPUT_H
#define CLI_REPORT_OUTPUT_H

#include "command.h"

/* NULL if no report is wanted. */
extern char *report_path;
extern struct poptOption report_options[];

#endif
