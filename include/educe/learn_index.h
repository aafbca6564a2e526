/* An index of data that belongs to no rule. After its one pass, learning from new labels costs the
 * same whatever the data's size. docs/fit.md has the details. */
#ifndef EDUCE_LEARN_INDEX_H
#define EDUCE_LEARN_INDEX_H

#include <educe/data.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It borrows its data, which must outlive it. Give it to educe_rule_learn or educe_rule_exact, with
 * that data, in their options. */
typedef struct educe_learn_index educe_learn_index;

typedef struct educe_learn_index_summary {
    uint64_t positions;
    uint64_t terms; /* the words and values whose positions it holds */
    uint64_t bytes;
    uint64_t reserved[8];
} educe_learn_index_summary;

/* The file is replaced in one step, unless it holds something other than an index. `summary` may be
 * NULL. */
EDUCE_API EDUCE_MUST_USE educe_status educe_learn_index_write(educe_job *job, educe_data *data,
                                                              const char *path,
                                                              educe_learn_index_summary *summary);

/* Takes constant time, or a pass over each file that was moved, copied or touched since. Data that
 * was appended to is indexed in memory, with a notice. An index of other data or options is
 * EDUCE_STALE, and so is damage whenever a later call meets it. */
EDUCE_API EDUCE_MUST_USE educe_status educe_learn_index_open(educe_job *job, educe_data *data,
                                                             const char *path,
                                                             educe_learn_index **out);
EDUCE_API void educe_learn_index_free(educe_learn_index *index);

#ifdef __cplusplus
}
#endif

#endif
