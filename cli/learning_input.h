/* What `grammar learn` and `grammar lattice` read: the formalism, the samples, and an oracle or a
 * teacher. */
#ifndef CLI_LEARNING_INPUT_H
#define CLI_LEARNING_INPUT_H

#include "command.h"

/* To be included in a command's options. */
extern struct poptOption learning_input_options[];

typedef struct {
    educe_grammar_learn_options options; /* it borrows the rest */
    educe_samples *samples;
    educe_grammar *teacher;
    educe_rule *teacher_rule;
} learning_input;

/* `input` starts as {0}. Returns 0, or EXIT_TROUBLE after printing why. */
int learning_input_read(educe_job *job, arguments given, learning_input *input);
void learning_input_release(learning_input *input);

#endif
