#include "rule/match/tracks.h"

#include "rule/logic/mirror.h"
#include "rule/sequence/letters/characters.h"

typedef struct {
    const formula *motif; /* in the rule's store */
    uint32_t length;      /* from the instance variable to the motif's end */
} motif_use;

typedef VEC(motif_use) motif_list;

static uint32_t count_letters(const letter_test *text, educe_unit unit) {
    uint32_t count = 0;
    for (size_t at = 0; at < text->size; count++)
        at += unit == EDUCE_UNIT_CHAR ? seq_decode(text->text + at, text->size - at, &(uint32_t){0})
                                      : 1;
    return count;
}

/* Those under `and` and `or` alone, which a match can be said to have. */
static educe_status find_motifs(educe_job *job, const formula *node, educe_unit unit,
                                uint64_t *seen, motif_list *motifs) {
    if (bits_get(seen, node->id))
        return EDUCE_OK;
    bits_set(seen, node->id);
    if ((node->kind == FORMULA_STARTS || node->kind == FORMULA_LIKE) && node->left.base == 0) {
        int64_t length = node->left.offset + (int64_t)count_letters(node->test, unit);
        return length > 1 ? VEC_PUSH(job, *motifs, (motif_use){node, (uint32_t)length}) : EDUCE_OK;
    }
    for (uint32_t i = 0; i < node->part_count; i++)
        if (node->kind == FORMULA_AND || node->kind == FORMULA_OR)
            TRY(find_motifs(job, node->parts[i], unit, seen, motifs));
    return EDUCE_OK;
}

static int longer_first(const void *a, const void *b) {
    return COMPARE(((const motif_use *)b)->length, ((const motif_use *)a)->length);
}

/* A match goes on the track of the longest motif that it has. */
static educe_status split_by_length(formula_store *store, const educe_rule *rule,
                                    const formula *body, educe_unit unit, track_list *tracks) {
    educe_job *job = store->job;
    AUTO_FREE uint64_t *seen = NULL;
    AUTO_FREE motif_list motifs = {0};
    TRY(ALLOCATE(job, seen, bits_words(formula_total(&rule->store))));
    TRY(find_motifs(job, rule->body, unit, seen, &motifs));
    if (!motifs.count)
        return job_fail_at(
            job, EDUCE_BAD_INPUT, rule->source, 0, 0,
            "a hit covers a motif, and the rule has none, as in: x starts \"GAATTC\"");
    VEC_SORT(motifs, longer_first);
    for (size_t next = 0; next < motifs.count;) {
        uint32_t length = motifs.items[next].length;
        AUTO_FREE formula_list alike = {0};
        for (; next < motifs.count && motifs.items[next].length == length; next++) {
            const formula *prepared;
            TRY(formula_prepare(store, motifs.items[next].motif, unit, &prepared));
            TRY(VEC_PUSH(job, alike, prepared));
        }
        const formula *any = formula_join(store, FORMULA_OR, alike.items, alike.count);
        TRY(VEC_PUSH(job, *tracks, (match_track){formula_and(store, body, any), length, false}));
        body = formula_and(store, body, formula_not(store, any));
    }
    return VEC_PUSH(job, *tracks, (match_track){body, 1, false});
}

static educe_status check_options(educe_job *job, const educe_rule *rule, educe_unit unit,
                                  const educe_match_options *options) {
    const char *fault = NULL;
    if ((options->both_strands || options->each_hit) && rule->instance_count > 1)
        fault = "strands and hits need a rule with one instance variable";
    else if (options->both_strands && unit != EDUCE_UNIT_BASE)
        fault = "only bases have two strands; is --data-format fasta missing?";
    else if (options->both_strands && rule->parameter_count)
        fault = "a parameter is a position of one strand, so this rule cannot be read on both";
    return fault ? job_fail(job, EDUCE_BAD_INPUT, "%s", fault) : EDUCE_OK;
}

/* On the reverse strand, the first place that a match covers is its motif's last letter. */
static const formula *anchored_at_end(formula_store *store, const match_track *track) {
    formula_term start = term_at(0, 1 - (int32_t)track->length);
    const formula *moved = formula_replace(store, track->body, 0, start);
    return formula_and(store, moved, formula_defined(store, start));
}

educe_status match_find_tracks(formula_store *store, const educe_rule *rule, const formula *body,
                               const educe_data *data, const educe_match_options *options,
                               track_list *tracks) {
    educe_job *job = store->job;
    educe_unit unit = educe_data_get_unit(data);
    TRY(check_options(job, rule, unit, options));
    AUTO_FREE track_list by_length = {0};
    TRY(options->each_hit ? split_by_length(store, rule, body, unit, &by_length)
                          : VEC_PUSH(job, by_length, (match_track){body, 1, false}));
    bool read_reversed = unit == EDUCE_UNIT_BASE && sequence_is_rearranged(data);
    for (int reversed = 0; reversed < 2; reversed++)
        for (size_t i = 0; i < by_length.count; i++) {
            match_track track = by_length.items[i];
            if (reversed != read_reversed && !options->both_strands)
                continue;
            track.reversed = reversed;
            track.body = reversed ? anchored_at_end(store, &track) : track.body;
            track.body = reversed != read_reversed ? formula_mirror(store, track.body) : track.body;
            TRY(VEC_PUSH(job, *tracks, track));
        }
    return formula_check(store);
}
