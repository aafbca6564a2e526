/* `rule learn --interactive`: questions on standard error, and one key for each answer. */
#ifndef CLI_LEARN_DIALOGUE_H
#define CLI_LEARN_DIALOGUE_H

#include "command.h"

/* `given` is DATA... [LABELS], and `search` may be NULL. Returns 0, or EXIT_TROUBLE after a
 * message. The caller frees the three results either way. `*learned` stays NULL if there is no
 * label. */
int learn_dialogue_run(educe_job *job, arguments given, const char *search,
                       const educe_learn_options *options, educe_data **data,
                       educe_learn_index **index, educe_labels **labels, educe_learned **learned);

#endif
