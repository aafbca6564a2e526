/* The SAMPLES of a grammar command: files and folders, --lines and --jsonl. */
#ifndef CLI_SAMPLE_INPUT_H
#define CLI_SAMPLE_INPUT_H

#include "command.h"

DEFINE_AUTO(educe_samples)

/* To be included in a command's options. */
extern struct poptOption sample_options[];

/* Whether any samples were named. */
bool sample_input_given(arguments paths);

/* Reads the paths, then each --lines, then each --jsonl. Naming none of them is an error, though an
 * empty file of lines is not. Returns 0, or EXIT_TROUBLE after printing why. The caller frees `out`
 * in either case. */
int sample_input_read(educe_job *job, arguments paths, educe_encoding encoding,
                      educe_samples **out);

/* The same, into a list that exists. */
int sample_input_add(educe_job *job, arguments paths, educe_samples *samples);

#endif
