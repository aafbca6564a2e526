/* A grammar with what has been measured of it, and how two of them compare. */
#ifndef GRAMMAR_AUTO_CONTEST_ENTRY_H
#define GRAMMAR_AUTO_CONTEST_ENTRY_H

#include "grammar/auto/core/inquiry.h"

/* So many of so many. */
typedef struct {
    uint64_t accepted, trials;
} tally;

typedef struct {
    educe_grammar *grammar;  /* tidy and named, and without the unexplained samples */
    tally coverage;          /* of the distinct samples that there was time to parse */
    string_list unexplained; /* those of them that it rejects, shortest first */
    tally recall;            /* of samples, before they were learned from */
    tally precision;         /* of generated strings, which no repair has seen */
    oracle_batch generated;  /* those strings */
    uint64_t check_queries;  /* what they cost */
    educe_learning_end end;
} contest_entry;

static inline double tally_share(tally counted, double if_unmeasured) {
    return counted.trials ? (double)counted.accepted / (double)counted.trials : if_unmeasured;
}

void contest_entry_release(contest_entry *entry);

/* Counts the strings that the grammar accepts, and appends the others to `missed` unless that is
 * NULL. After a failure both stand for as many strings as were parsed. */
MUST_USE educe_status tally_accepted(educe_job *job, const educe_grammar *grammar,
                                     const string_list *strings, tally *counted,
                                     string_list *missed);

/* Sets the coverage and the unexplained samples. */
MUST_USE educe_status entry_check_samples(educe_job *job, contest_entry *entry,
                                          const string_list *samples);

/* Sets the precision, on up to `wanted` distinct strings as `generate` would give them. */
MUST_USE educe_status entry_measure(inquiry *asking, contest_entry *entry, size_t wanted);

/* Appends those of the generated strings that were valid, or those that were not. */
MUST_USE educe_status entry_list_generated(educe_job *job, const contest_entry *entry, bool valid,
                                           string_list *strings);

/* Whether both precision times coverage and, if the reserve can tell, recall are so high. */
bool entry_reaches(const contest_entry *entry, double quality);

/* Whether it is wrong more often than right, in recall, precision or coverage. */
bool entry_has_failed(const contest_entry *entry);

/* Whether the first has the higher F1, as far as can be told. */
MUST_USE educe_status entry_beats(educe_job *job, const contest_entry *first,
                                  const contest_entry *second, bool *beats);

#endif
