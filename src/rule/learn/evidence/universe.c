/* Chooses the positions on which rules are scored: the labels, and a sample of the rest. */
#include "rule/learn/evidence/evidence.h"

#include "base/bits.h"
#include "base/random.h"

typedef enum {
    ROLE_NONE,
    ROLE_HELD_OUT,
    ROLE_LABEL,
    ROLE_SEEN,
    ROLE_ELSEWHERE
} position_role;

static position_role role_if_sampled(const learn_excerpt *excerpt, bool whole_records, int32_t at) {
    if ((excerpt->reach && !bits_get(excerpt->sampled.items, (size_t)at)) ||
        (whole_records && excerpt->record_first[at] != at))
        return ROLE_NONE;
    return learn_region_holds(&excerpt->seen, learn_rank_at(excerpt, at)) ? ROLE_SEEN
                                                                          : ROLE_ELSEWHERE;
}

/* Keeps `wanted` of the `present` positions in a role, one at random from each equal part. */
static size_t thin_out(uint8_t *roles, int32_t size, position_role role, size_t present,
                       size_t wanted) {
    if (present <= wanted)
        return present;
    rng random = {role};
    size_t part = 0, passed = 0, next = rng_below(&random, present / wanted);
    for (int32_t at = 0; at < size; at++) {
        if (roles[at] != role)
            continue;
        if (passed++ != next) {
            roles[at] = ROLE_NONE;
            continue;
        }
        size_t begin = ++part * present / wanted, end = (part + 1) * present / wanted;
        next = begin + rng_below(&random, end - begin);
    }
    return wanted;
}

static educe_status list_universe(educe_job *job, const uint8_t *roles, int32_t size, size_t count,
                                  learn_evidence *evidence) {
    evidence->words = bits_words(count);
    TRY(ALLOCATE(job, evidence->labelled.at, evidence->labels.count));
    TRY(ALLOCATE(job, evidence->universe.at, count));
    TRY(ALLOCATE(job, evidence->inside, evidence->words));
    TRY(ALLOCATE(job, evidence->elsewhere, evidence->words));
    learn_label *label = evidence->labels.items;
    for (int32_t at = 0; at < size; at++) {
        if (roles[at] < ROLE_LABEL)
            continue;
        uint32_t slot = (uint32_t)evidence->universe.count++;
        evidence->universe.at[slot] = at;
        if (roles[at] == ROLE_LABEL) {
            evidence->labelled.at[evidence->labelled.count++] = at;
            label++->slot = slot;
        } else {
            bits_set(roles[at] == ROLE_SEEN ? evidence->inside : evidence->elsewhere, slot);
        }
    }
    return EDUCE_OK;
}

/* The last position of a label's cell. Where dense labels meet sparse ones, the change is near the
 * dense. */
static int32_t cell_end(const learn_labels *labels, size_t i) {
    const learn_label *label = &labels->items[i];
    int64_t gap = label[1].position - label[0].position;
    int64_t before = i > 0 ? label[0].position - label[-1].position : gap;
    int64_t after = i + 2 < labels->count ? label[2].position - label[1].position : gap;
    return label->position + (int32_t)(gap * before / (before + after));
}

static educe_status divide_into_cells(educe_job *job, learn_evidence *evidence) {
    const learn_label *labels = evidence->labels.items;
    TRY(ALLOCATE(job, evidence->cells, evidence->labels.count));
    if (!evidence->labels.count)
        return EDUCE_OK;
    size_t near = 0;
    for (uint32_t slot = 0; slot < (uint32_t)evidence->universe.count; slot++) {
        int32_t at = evidence->universe.at[slot];
        while (near + 1 < evidence->labels.count && at > cell_end(&evidence->labels, near))
            near++;
        evidence->cells[near].end = slot + 1;
    }
    AUTO_FREE uint64_t *everything = NULL;
    TRY(ALLOCATE(job, everything, evidence->words));
    memset(everything, 0xff, evidence->words * sizeof *everything);
    learn_tally all = learn_tally_of(evidence, everything);
    evidence->whole = all.whole;
    evidence->focused = all.focused;
    for (size_t i = 0; i < evidence->labels.count; i++) {
        evidence->cells[i].mass = evidence->cells[i].picked_mass;
        evidence->has_runs |= labels[i].focus < 1;
        evidence->mass_near_yeses += labels[i].yes ? evidence->cells[i].mass : 0;
    }
    return EDUCE_OK;
}

educe_status learn_evidence_prepare(educe_job *job, const learn_excerpt *excerpt,
                                    learn_evidence *evidence) {
    AUTO_FREE uint8_t *roles = NULL;
    TRY(ALLOCATE(job, roles, (size_t)excerpt->size));
    if (!evidence->whole_records && evidence->sampling != LABELS_GUESSED)
        TRY(learn_find_runs(job, excerpt, &evidence->labels));
    for (size_t i = 0; i < evidence->labels.count; i++)
        roles[evidence->labels.items[i].position] = ROLE_LABEL;
    for (size_t i = 0; i < evidence->held_out.count; i++)
        roles[evidence->held_out.items[i]] = ROLE_HELD_OUT;
    size_t counts[ROLE_ELSEWHERE + 1] = {0};
    for (int32_t at = 0; at < excerpt->size; at++) {
        if (roles[at] == ROLE_NONE)
            roles[at] = role_if_sampled(excerpt, evidence->whole_records, at);
        counts[roles[at]]++;
    }
    size_t seen =
        thin_out(roles, excerpt->size, ROLE_SEEN, counts[ROLE_SEEN], evidence->sample_size);
    size_t elsewhere = thin_out(roles, excerpt->size, ROLE_ELSEWHERE, counts[ROLE_ELSEWHERE],
                                evidence->sample_size * 3 / 8);
    uint64_t unlabelled = excerpt->reach && !evidence->whole_records
                              ? excerpt->seen.size - counts[ROLE_LABEL]
                              : counts[ROLE_SEEN];
    evidence->unseen_share = 1 - (float)excerpt->seen.size / (float)sequence_count(excerpt->data);
    evidence->elsewhere_count = (float)elsewhere;
    TRY(list_universe(job, roles, excerpt->size, counts[ROLE_LABEL] + seen + elsewhere, evidence));
    evidence->label_mass = seen ? (float)seen / (float)unlabelled : 1;
    return divide_into_cells(job, evidence);
}

void learn_evidence_release(learn_evidence *evidence) {
    free(evidence->labels.items);
    free(evidence->held_out.items);
    free(evidence->labelled.at);
    free(evidence->universe.at);
    free(evidence->inside);
    free(evidence->cells);
    free(evidence->elsewhere);
}
