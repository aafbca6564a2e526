/* The index of a command: the files of --index, or one built in memory. */
#ifndef CLI_INDEX_INPUT_H
#define CLI_INDEX_INPUT_H

#include "command.h"

DEFINE_AUTO(educe_index)
DEFINE_AUTO(educe_learn_index)

/* How an index is built. */
extern struct poptOption index_build_options[];
/* Those, and --index. */
extern struct poptOption index_input_options[];

#define INDEX_INPUT_OPTIONS                                                                        \
    { NULL, 0, POPT_ARG_INCLUDE_TABLE, index_input_options, 0, "Index:", NULL }

/* Both return 0, or EXIT_TROUBLE after a message. */
int index_input_read_options(bool for_asking, educe_index_options *options);
int index_input_open(educe_job *job, const educe_rule *rule, educe_data *data, bool for_asking,
                     educe_index **index);

/* --index, for the commands that take the index of `rule index --for-learn`. */
extern struct poptOption learn_index_options[];
bool learn_index_is_given(void);
/* Leaves `*index` NULL if none is given. Returns 0, or EXIT_TROUBLE after a message. */
int learn_index_input_open(educe_job *job, educe_data *data, educe_learn_index **index);

#endif
