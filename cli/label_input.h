/* The labels of a command: a LABELS file, or the options that stand in for it. */
#ifndef CLI_LABEL_INPUT_H
#define CLI_LABEL_INPUT_H

#include "command.h"

DEFINE_AUTO(educe_labels)

extern struct poptOption label_input_options[];
/* Those of them that are about files. */
extern struct poptOption label_file_options[];

/* An entry for a command's table of options. */
#define LABEL_INPUT_OPTIONS                                                                        \
    { NULL, 0, POPT_ARG_INCLUDE_TABLE, label_input_options, 0, "Labels:", NULL }

/* `given` is DATA... [LABELS]; LABELS is taken off it. Returns EXIT_FOUND, or prints a message and
 * returns EXIT_TROUBLE. The caller frees `*labels` either way. */
int label_input_read(educe_job *job, arguments *given, educe_labels **labels);

/* The parts of that, for a command that reads LABELS itself: how to read it, and new labels that
 * hold --yes and --no. */
int label_input_read_options(educe_label_options *options);
int label_input_read_lists(educe_job *job, educe_labels **labels);

#endif
