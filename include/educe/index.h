/* Indexes: one pass over the data, after which a fit costs the same whatever the data's size.
 * An index belongs to one rule, less its comments and parameter values, and to the data as it was
 * read. docs/fit.md has the details. */
#ifndef EDUCE_INDEX_H
#define EDUCE_INDEX_H

#include <educe/data.h>
#include <educe/rule.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It borrows its data, which must outlive it, and not its rule. Calls on an index use the data, so
 * they must not overlap with other calls on that data. */
typedef struct educe_index educe_index;

typedef struct educe_index_options {
    uint64_t max_states; /* of the rule's automaton; 0 for EDUCE_DEFAULT_MAX_STATES */
    uint32_t block_size; /* positions in a leaf of the forest, a power of two; 0 for about 8 KB */
    bool for_asking;     /* also serves educe_ask, with a larger monoid */
    uint64_t reserved[16];
} educe_index_options;

typedef struct educe_index_summary {
    uint64_t positions;
    uint64_t scanned;  /* the positions that had to be read; the others were indexed already */
    uint64_t states;   /* of the automaton */
    uint64_t elements; /* of the monoid, as far as the forest holds them */
    uint64_t blocks, height;
    uint64_t bytes; /* of the index files */
    uint64_t reserved[8];
} educe_index_summary;

/* Indexes in memory and temporary files, in one pass. A rule whose automaton or monoid outgrows its
 * budget is EDUCE_LIMIT. */
EDUCE_API EDUCE_MUST_USE educe_status educe_index_build(educe_job *job, const educe_rule *rule,
                                                        educe_data *data,
                                                        const educe_index_options *options,
                                                        educe_index **out);

/* Indexes into a file, which is replaced in one step. If it holds an index for this rule already,
 * only new data is scanned. A file that holds no index is never replaced. `summary` may be NULL. */
EDUCE_API EDUCE_MUST_USE educe_status educe_index_write(educe_job *job, const educe_rule *rule,
                                                        educe_data *data,
                                                        const educe_index_options *options,
                                                        const char *path,
                                                        educe_index_summary *summary);

/* Maps index files, given in any order, and pairs them with the data's files by content. That takes
 * constant time, or a pass over each file that was moved, copied or touched since. What was
 * appended to a file, and a file for which no index is left, is indexed in memory with a notice.
 * An index of another rule or of other data is EDUCE_STALE, and so is damage whenever a later call
 * meets it. A NULL rule stands for the one in the index. */
EDUCE_API EDUCE_MUST_USE educe_status educe_index_open(educe_job *job, const educe_rule *rule,
                                                       educe_data *data, const char *const *paths,
                                                       size_t count, educe_index **out);
EDUCE_API void educe_index_free(educe_index *index);

/* The rule without comments or values. It belongs to the index. */
EDUCE_API const educe_rule *educe_index_rule(const educe_index *index);
EDUCE_API educe_index_summary educe_index_measure(const educe_index *index);

#ifdef __cplusplus
}
#endif

#endif
