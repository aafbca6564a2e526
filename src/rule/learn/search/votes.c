/* "At least k of these", which ands and ors would take far too many steps to reach. The voters are
 * added greedily, also through the first few, with which it is still a plain and or or. */
#include "rule/learn/search/propose.h"

#include <math.h>

enum {
    MOST_APPLICANTS = 80,
    MOST_VOTERS = 6
};

typedef struct {
    learn_gap *gap;
    vec_u32 applicants;
    vec_u8 holds;   /* by applicant and probe */
    int32_t *votes; /* by probe */
} election;

static void release_election(election *vote) {
    free(vote->applicants.items);
    free(vote->holds.items);
    free(vote->votes);
}

static educe_status add_applicant(election *vote, learn_id id) {
    learn_space *space = vote->gap->space;
    learn_places probes = vote->gap->probes;
    size_t begin = vote->holds.count;
    TRY(learn_truth_at(space, id, probes));
    TRY(VEC_RESIZE(space->job, vote->holds, begin + (size_t)probes.count));
    for (int32_t i = 0; i < probes.count; i++)
        vote->holds.items[begin + (size_t)i] = (uint8_t)space->values[i];
    return VEC_PUSH(space->job, vote->applicants, id);
}

/* Of a record one also asks which events it has anywhere. */
static educe_status list_applicants(election *vote, const vec_u32 *events) {
    for (size_t i = 0; i < events->count && vote->applicants.count < MOST_APPLICANTS; i++) {
        learn_id ever;
        TRY(add_applicant(vote, events->items[i]));
        if (!vote->gap->evidence->whole_records)
            continue;
        TRY(learn_make(vote->gap->space,
                       learn_within(events->items[i], LOOK_AHEAD | LOOK_HERE, LEARN_ANYWHERE),
                       &ever));
        TRY(add_applicant(vote, ever));
    }
    return EDUCE_OK;
}

static void add_votes(const election *vote, size_t applicant, int32_t *sums) {
    size_t count = (size_t)vote->gap->probes.count;
    for (size_t i = 0; i < count; i++)
        sums[i] = vote->votes[i] + vote->holds.items[applicant * count + i];
}

educe_status learn_propose_votes(learn_gap *gap, const vec_u32 *events, learn_candidate *best) {
    learn_space *space = gap->space;
    AUTO(release_election) election vote = {.gap = gap};
    *best = (learn_candidate){.score = -INFINITY};
    /* One letter is no two others. */
    if (learn_unit_is_letter(space->excerpt->unit) && !gap->evidence->whole_records)
        return EDUCE_OK;
    TRY(list_applicants(&vote, events));
    TRY(ALLOCATE(space->job, vote.votes, (size_t)gap->probes.count));
    learn_id chain = LEARN_FALSE;
    for (int32_t voters = 1; voters <= MOST_VOTERS; voters++) {
        learn_candidate leader = {.score = -INFINITY};
        size_t elected = 0;
        for (size_t i = 0; i < vote.applicants.count; i++) {
            learn_node atom = learn_atom(MEASURE_VOTES, 0, 0, LEARN_FALSE, LEARN_FALSE);
            if (!vote.applicants.items[i])
                continue;
            TRY(learn_join(space, EXPRESSION_OR, chain, vote.applicants.items[i], &atom.left));
            add_votes(&vote, i, space->values);
            learn_candidate found = learn_best_test(gap, atom, space->values, MODULI_NONE);
            elected = found.score > leader.score ? i : elected;
            leader = found.score > leader.score ? found : leader;
        }
        if (!leader.atom.left)
            break;
        chain = leader.atom.left;
        vote.applicants.items[elected] = LEARN_FALSE;
        add_votes(&vote, elected, vote.votes);
        if (leader.atom.bound > 1 && leader.atom.bound < voters && leader.score > best->score)
            *best = leader;
    }
    return EDUCE_OK;
}
