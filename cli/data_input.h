/* The options that say how data is read, shared by the rule commands. */
#ifndef CLI_DATA_INPUT_H
#define CLI_DATA_INPUT_H

#include "command.h"

DEFINE_AUTO(educe_data)

extern struct poptOption data_input_options[];

/* An entry for a command's table of options. */
#define DATA_INPUT_OPTIONS                                                                         \
    { NULL, 0, POPT_ARG_INCLUDE_TABLE, data_input_options, 0, "Data:", NULL }

/* These return 0, or EXIT_TROUBLE after a message. A NULL name is EDUCE_UNIT_AUTO. */
int data_input_read_unit(const char *name, educe_unit *unit);
int data_input_read_options(educe_data_options *options);
int data_input_open(educe_job *job, arguments paths, educe_data **data);

#endif
