#include "rule/fit/committee.h"

#include "rule/fit/describe.h"

#include <educe/match.h>

static bool count_votes(void *votes, const educe_match_batch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        ((uint8_t *)votes)[batch->indices[i]]++;
    return true;
}

static educe_status poll_members(educe_job *job, fit_problem *problem, const committee *members,
                                 uint8_t *votes) {
    const educe_index *index = problem->index;
    const text_buffer *text = &index->machine.rule_text;
    AUTO(rule_release) educe_rule *rule = NULL;
    AUTO(arena_release) arena names = {0};
    TRY(educe_rule_parse(job, text->bytes, text->size, NULL, &rule));
    for (size_t member = 0; member < COMMITTEE_SIZE; member++) {
        for (size_t i = 0; i < rule->parameter_count; i++) {
            const char *value;
            TRY(describe_name(job, problem, fit_ordinal(index, members->positions[member][i]),
                              &names, &value));
            TRY(educe_rule_set_parameter(job, rule, i, value));
        }
        TRY(educe_match_positions(job, rule, index->data, NULL, count_votes, votes));
    }
    return EDUCE_OK;
}

educe_status committee_vote_by_matching(educe_job *job, fit_problem *problem,
                                        const committee *members, committee_verdict *verdict) {
    const educe_data *data = problem->index->data;
    uint64_t count = index_positions(problem->index);
    AUTO(spool_release) spool store = {0};
    void *room;
    TRY(spool_zeroed(job, &store, count, &room));
    uint8_t *votes = room; /* by place */
    TRY(poll_members(job, problem, members, votes));
    for (size_t i = 0; i < problem->labels.count; i++)
        votes[sequence_place_of(data, problem->labels.ordinals.items[i])] = 0;

    uint64_t by_split[COMMITTEE_SIZE / 2 + 1] = {0};
    for (uint64_t place = 0; place < count; place++)
        by_split[committee_split(votes[place])]++;
    unsigned best = COMMITTEE_SIZE / 2;
    while (best && !by_split[best])
        best--;
    /* The middle one of the most evenly split positions. */
    uint64_t left = by_split[best] / 2;
    for (uint64_t place = 0; best && place < count; place++)
        if (committee_split(votes[place]) == best && !left--)
            *verdict = (committee_verdict){sequence_ordinal_at_place(data, place), votes[place]};
    return EDUCE_OK;
}
