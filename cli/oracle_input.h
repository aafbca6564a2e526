/* The ORACLE of a grammar command: --oracle or --oracle-server, and their settings. */
#ifndef CLI_ORACLE_INPUT_H
#define CLI_ORACLE_INPUT_H

#include "command.h"

DEFINE_AUTO(educe_oracle)

/* To be included in a command's options. */
extern struct poptOption oracle_options[];

/* Leaves `out` NULL if no oracle was named. The file behind {} gets the ending that most
 * samples' files have. Returns 0, or EXIT_TROUBLE after printing why. */
int oracle_input_open(educe_job *job, const educe_samples *samples, educe_oracle **out);

#endif
