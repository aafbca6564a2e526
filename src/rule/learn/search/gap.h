/* A hole in a rule, ready for trying millions of fillings.
 *
 * A filling decides the rule only at some positions. A few hundred of those are the probes. Each
 * carries tickets that stand for yeses, for noes and for unlabelled data, packed in one word, so
 * that the sum over the probes where a filling holds gives its gain by look-up. One histogram of a
 * measure then scores every constant that it could be compared with. */
#ifndef RULE_LEARN_GAP_H
#define RULE_LEARN_GAP_H

#include "rule/learn/evidence/evidence.h"
#include "rule/learn/expression/measure.h"

enum {
    TICKET_BITS = 10,
    TICKET_VALUES = 1 << TICKET_BITS,
    LEARN_MAX_PROBES = 1024,
    LEARN_MAX_BOUNDS = 128,
    LEARN_LARGEST_BOUND = 10000,
    LEARN_SHORTLIST_ROOM = 12
};

/* The probes' picks of one class: the weight that the rule then gets wrong, and its error bits. */
typedef struct {
    float wrong, error_bits;
} learn_class_outcome;

typedef struct {
    float at_most, above, equal;
} learn_bound_costs;

typedef struct {
    learn_space *space;
    const learn_evidence *evidence;

    /* The constants that are tried, and for each number the first that is not below it. */
    int32_t bounds[LEARN_MAX_BOUNDS], bound_count;
    learn_bound_costs costs[2][LEARN_MAX_BOUNDS]; /* for counts and runs, and for distances */
    uint8_t bucket_of[LEARN_LARGEST_BOUND + 2];

    learn_places probes;
    int32_t probe_room[LEARN_MAX_PROBES];
    uint32_t tickets[LEARN_MAX_PROBES], all_tickets;
    uint32_t *tickets_at; /* by position */
    learn_class_outcome yes[TICKET_VALUES], no[TICKET_VALUES];
    learn_chances chances[TICKET_VALUES];
    float unearned; /* see learn_unearned_bits */
} learn_gap;

MUST_USE educe_status learn_gap_new(learn_space *space, const learn_evidence *evidence,
                                    learn_gap **out);
/* For AUTO. */
void learn_gap_release(learn_gap **gap);

/* The bit sets are what the rule picks with `false` in the hole, and with `true`. */
void learn_gap_open(learn_gap *gap, const uint64_t *without, const uint64_t *with);

static inline float learn_gap_gain(const learn_gap *gap, uint32_t tickets) {
    learn_class_outcome yes = gap->yes[tickets % TICKET_VALUES];
    learn_class_outcome no = gap->no[(tickets >> TICKET_BITS) % TICKET_VALUES];
    const learn_chances *chances = &gap->chances[tickets >> 2 * TICKET_BITS];
    const learn_outcome *all = &gap->evidence->focused;
    return learn_class_gain(chances->yes, yes.wrong, all->yes, yes.error_bits) +
           learn_class_gain(chances->no, no.wrong, all->no, no.error_bits) - gap->unearned;
}

/* A filling, whose score is its gain less the price of its own cost. */
typedef struct {
    learn_node atom;
    bool negated;
    float score;
} learn_candidate;

/* The best so far, best first. */
typedef struct {
    learn_candidate items[LEARN_SHORTLIST_ROOM];
    size_t count, room;
} learn_shortlist;

void learn_shortlist_add(learn_shortlist *list, const learn_candidate *candidate);

typedef enum {
    MODULI_NONE,
    MODULI_SMALL, /* 2, 3, 4 and 6 */
    MODULI_ALL    /* up to 12 */
} learn_moduli;

/* An atom that is true or false, or its negation, given the tickets where it holds. */
learn_candidate learn_judge(const learn_gap *gap, learn_node atom, uint32_t tickets);

/* The atom with the test that suits its values at the probes best. */
learn_candidate learn_best_test(const learn_gap *gap, learn_node atom, const int32_t *values,
                                learn_moduli moduli);

/* The same after measuring it into space->values. */
MUST_USE educe_status learn_try(learn_gap *gap, learn_node atom, learn_moduli moduli,
                                learn_candidate *out);

/* Lists the event at the best offsets nearby, but for 0. */
MUST_USE educe_status learn_try_offsets(learn_gap *gap, learn_id event, learn_shortlist *list);

learn_candidate learn_candidate_of(const learn_space *space, learn_id id);
MUST_USE educe_status learn_candidate_make(learn_space *space, const learn_candidate *candidate,
                                           learn_id *out);

#endif
