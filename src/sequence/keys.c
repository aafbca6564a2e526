#include "sequence/keys.h"

#include "sequence/planes/dictionary.h"

educe_status seq_key_plan_init(educe_job *job, educe_data *data, const seq_key *key,
                               seq_key_plan *plan) {
    plan->key = key;
    seq_straight *straight = &plan->straight;
    if (key->regex.code)
        TRY(seq_straight_compile(job, &key->regex, straight));
    plan->prefix =
        seq_needle_of((sequence_text){straight->prefix, straight->prefix_size}, false, 0);
    AUTO(seq_sample_release) seq_sample sample = {.source = &data->files->source};
    return straight->usable && !straight->anchored ? seq_needle_tune(job, &plan->prefix, &sample)
                                                   : EDUCE_OK;
}

/* The way that is always right. */
static educe_status find_key(educe_job *job, const seq_key *key, size_t cell, seq_piece *piece,
                             size_t item, seq_keys *keys) {
    sequence_text *text = &keys->texts.items[item];
    TRY(seq_piece_value(job, piece, item, cell, &keys->value, text));
    if (piece->wide)
        TRY(seq_mend(job, text, &keys->matcher.mended));
    if (key->regex.code) {
        bool matched;
        if (seq_regex_match(job, &key->regex, &keys->matcher, *text, &matched) != EDUCE_OK)
            return seq_piece_blame(job, piece, piece->begins.items[item]);
        *text =
            matched ? seq_regex_capture(&key->regex, &keys->matcher, *text) : (sequence_text){0};
    }
    bool in_piece = (uintptr_t)text->bytes - (uintptr_t)piece->bytes <= piece->size;
    return text->bytes && !in_piece ? seq_pad_text(job, &keys->copies, text) : EDUCE_OK;
}

static void take_cells(const seq_piece *piece, size_t cell, sequence_text *restrict texts) {
    for (size_t item = 0; item < piece->count; item++) {
        bool quoted;
        texts[item] = seq_piece_cell(piece, item, cell, &quoted);
        if ((quoted && piece->escapes) || (piece->wide && seq_has_stray_bytes(texts[item])))
            texts[item].bytes = NULL;
    }
}

static void try_straight(const seq_key_plan *plan, const seq_piece *piece, size_t item,
                         size_t start, sequence_text *text) {
    size_t after = start + plan->prefix.text.size, end = piece->ends.items[item];
    if (after <= end)
        seq_straight_capture(&plan->straight, piece->bytes + after, piece->bytes + end, text);
}

static educe_status take_captures(educe_job *job, const seq_key_plan *plan, seq_piece *piece,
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

educe_status seq_keys_find(educe_job *job, const seq_key_plan *plan, const seq_file *file,
                           seq_piece *piece, seq_keys *keys) {
    arena_release(&keys->copies);
    keys->texts.count = 0;
    TRY(seq_piece_list(job, piece));
    TRY(VEC_RESIZE(job, keys->texts, piece->count));
    size_t cell = seq_cell_of(file, plan->key->column);
    if (cell < piece->layout->width)
        take_cells(piece, cell, keys->texts.items);
    else if (plan->straight.usable && !piece->escapes)
        TRY(take_captures(job, plan, piece, keys->texts.items));
    for (size_t item = 0; item < piece->count; item++)
        if (!keys->texts.items[item].bytes)
            TRY(find_key(job, plan->key, cell, piece, item, keys));
    return EDUCE_OK;
}

void seq_keys_release(seq_keys *keys) {
    free(keys->texts.items);
    free(keys->value.items);
    seq_matcher_release(&keys->matcher);
    arena_release(&keys->copies);
}
