#include "rule/sequence/values/keys.h"

#include "rule/sequence/data/survey.h"

educe_status seq_key_plan_init(educe_job *job, educe_data *data, const seq_key *key, char joiner,
                               seq_key_plan *plan) {
    *plan = (seq_key_plan){key, joiner, NULL};
    TRY(ALLOCATE(job, plan->parts, key->parts.count));
    AUTO(seq_sample_release) seq_sample sample = {.source = &data->files->source};
    for (size_t i = 0; i < key->parts.count; i++) {
        seq_part_plan *part = &plan->parts[i];
        seq_straight *straight = &part->straight;
        part->part = &key->parts.items[i];
        if (part->part->regex.code)
            TRY(seq_straight_compile(job, &part->part->regex, straight));
        part->prefix =
            seq_needle_of((sequence_text){straight->prefix, straight->prefix_size}, false, 0);
        if (straight->usable && !straight->anchored)
            TRY(seq_needle_tune(job, &part->prefix, &sample));
    }
    return EDUCE_OK;
}

void seq_key_plan_release(seq_key_plan *plan) {
    free(TAKE(plan->parts));
}

/* The way that is always right. Captures that take no part are left out, so that /a=(.)|b=(.)/
 * gives one key. The bytes are NULL if a regex finds none. */
static educe_status find_part(educe_job *job, const seq_key_part *part, char joiner,
                              seq_piece *piece, size_t item, seq_keys *keys, sequence_text *text) {
    const seq_regex *regex = &part->regex;
    sequence_text subject;
    TRY(seq_cell_value(job, piece, item, part->column, &keys->texts.value, &subject));
    if (piece->wide)
        TRY(seq_mend(job, &subject, &keys->matcher.mended));
    *text = subject;
    if (!regex->code)
        return EDUCE_OK;
    bool matched;
    keys->matcher.ascii = !piece->wide;
    if (seq_regex_match(job, regex, &keys->matcher, subject, &matched) != EDUCE_OK)
        return seq_piece_blame_item(job, piece, item);
    *text = matched ? seq_regex_capture(regex, &keys->matcher, subject) : (sequence_text){0};
    if (!text->bytes || regex->captures <= 1)
        return job_check(job);
    text_buffer *joined = &keys->joined;
    joined->size = 0;
    for (uint32_t group = 1; group <= regex->captures; group++) {
        sequence_text capture = seq_regex_group(&keys->matcher, group, subject);
        text_add(joined, capture.bytes, capture.size);
        text_add(joined, &joiner, capture.bytes != NULL);
    }
    TRY(text_finish(job, joined));
    *text = (sequence_text){joined->bytes, joined->size - 1};
    return job_check(job);
}

static void try_straight(const seq_part_plan *plan, const seq_piece *piece, size_t item,
                         size_t start, sequence_text *text) {
    size_t after = start + plan->prefix.text.size, end = piece->ends.items[item];
    if (after <= end)
        seq_straight_capture(&plan->straight, piece->bytes + after, piece->bytes + end, text);
}

static educe_status take_captures(educe_job *job, const seq_part_plan *plan, seq_piece *piece,
                                  sequence_text *texts) {
    const uint32_t *begins = piece->begins.items, *ends = piece->ends.items;
    if (plan->straight.anchored) {
        for (size_t item = 0; item < piece->count; item++)
            if (ends[item] - begins[item] >= plan->prefix.text.size &&
                seq_needle_at(&plan->prefix, piece->bytes + begins[item]))
                try_straight(plan, piece, item, begins[item], &texts[item]);
        return EDUCE_OK;
    }
    TRY(seq_piece_sift(job, piece, &plan->prefix.sieve));
    size_t item = 0, start;
    for (seq_hit_walk hits = seq_walk_hits(piece);
         item < piece->count && seq_next_hit(&hits, &start);) {
        while (item + 1 < piece->count && start >= ends[item])
            item++;
        if (start >= begins[item] && start < ends[item] &&
            seq_needle_at(&plan->prefix, piece->bytes + start)) {
            try_straight(plan, piece, item, start, &texts[item]);
            item++;
        }
    }
    return EDUCE_OK;
}

static educe_status find_parts(educe_job *job, seq_part_plan *plan, char joiner, seq_piece *piece,
                               const uint64_t *wanted, seq_keys *keys, seq_texts *texts) {
    if (!plan->part->regex.code)
        return seq_texts_find(job, piece, plan->part->column, wanted, texts);
    arena_release(&texts->copies);
    texts->all.count = 0;
    TRY(seq_piece_list(job, piece));
    TRY(VEC_RESIZE(job, texts->all, piece->count));
    if (plan->straight.usable && !piece->escapes)
        TRY(take_captures(job, plan, piece, texts->all.items));
    bool found = false;
    for (size_t item = 0; item < piece->count; item++) {
        sequence_text *text = &texts->all.items[item];
        if (!text->bytes && (!wanted || bits_get(wanted, item))) {
            TRY(find_part(job, plan->part, joiner, piece, item, keys, text));
            if (text->bytes)
                TRY(seq_texts_keep(job, piece, texts, text));
        }
        found |= text->bytes != NULL;
    }
    if (found && !atomic_load(&plan->found))
        atomic_store(&plan->found, true);
    return EDUCE_OK;
}

educe_status seq_keys_find(educe_job *job, const seq_key_plan *plan, seq_piece *piece,
                           const uint64_t *wanted, seq_keys *keys) {
    size_t count = plan->key->parts.count;
    if (count == 1)
        return find_parts(job, plan->parts, plan->joiner, piece, wanted, keys, &keys->texts);
    if (count > keys->parts.count)
        TRY(VEC_RESIZE(job, keys->parts, count));
    for (size_t p = 0; p < count; p++)
        TRY(find_parts(job, &plan->parts[p], plan->joiner, piece, wanted, keys,
                       &keys->parts.items[p]));
    TRY(VEC_RESIZE(job, keys->texts.all, piece->count));
    text_buffer *joined = &keys->joined;
    joined->size = 0;
    for (size_t item = 0; item < piece->count; item++) {
        size_t begin = joined->size;
        for (size_t p = 0; p < count; p++) {
            sequence_text part = keys->parts.items[p].all.items[item];
            text_add(joined, &plan->joiner, p > 0);
            text_add(joined, part.bytes, part.size);
        }
        keys->texts.all.items[item].size = joined->size - begin;
    }
    text_add(joined, (char[SEQ_SLACK]){0}, SEQ_SLACK);
    TRY(text_finish(job, joined));
    for (size_t item = 0, at = 0; item < piece->count; at += keys->texts.all.items[item++].size)
        keys->texts.all.items[item].bytes = joined->bytes + at;
    return EDUCE_OK;
}

void seq_keys_release(seq_keys *keys) {
    seq_texts_release(&keys->texts);
    for (size_t p = 0; p < keys->parts.count; p++)
        seq_texts_release(&keys->parts.items[p]);
    free(keys->parts.items);
    free(keys->joined.bytes);
    seq_matcher_release(&keys->matcher);
}

static const seq_key_part *first_unfound(const seq_key_plan *plan) {
    for (size_t p = 0; p < plan->key->parts.count; p++)
        if (plan->parts[p].part->regex.code && !atomic_load(&plan->parts[p].found))
            return plan->parts[p].part;
    return NULL;
}

educe_status seq_key_check_found(educe_job *job, const seq_key_plan *plan) {
    if (!first_unfound(plan))
        return EDUCE_OK;
    return job_fail(job, EDUCE_BAD_INPUT, "--group-by %.200s matches nowhere in the data",
                    first_unfound(plan)->text);
}

static educe_status look_for_key(educe_job *job, void *context, seq_piece *piece, bool *found) {
    const seq_key_plan *plan = ((const seq_expectation *)context)->data->live_group;
    AUTO(seq_keys_release) seq_keys keys = {0};
    TRY(seq_keys_find(job, plan, piece, NULL, &keys));
    *found = !first_unfound(plan);
    return EDUCE_OK;
}

static educe_status fail_no_key(educe_job *job, const seq_expectation *expectation) {
    return seq_key_check_found(job, expectation->data->live_group);
}

educe_status seq_key_ungroup(educe_job *job, educe_data *data) {
    data->ungrouped = data->group;
    data->group = (seq_key){0};
    TRY(ALLOCATE(job, data->live_group, 1));
    TRY(seq_key_plan_init(job, data, &data->ungrouped, SEQ_KEY_JOINER, data->live_group));
    return seq_expect(
        job, (seq_expectation){look_for_key, fail_no_key, data, SEQUENCE_NO_COLUMN, false});
}

educe_status seq_key_write(educe_job *job, const seq_key *key, char joiner, seq_piece *piece,
                           size_t item, seq_keys *keys, text_buffer *text) {
    for (size_t p = 0; p < key->parts.count; p++) {
        sequence_text part;
        TRY(find_part(job, &key->parts.items[p], joiner, piece, item, keys, &part));
        text_add(text, &joiner, p > 0);
        text_add(text, part.bytes, part.size);
    }
    return text_finish(job, text);
}
