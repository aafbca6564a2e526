#include "sequence/planes/needles.h"

enum {

    FILTER_BITS = 15,
    SLOT_BITS = 12,
    LONGEST_STEP = 4,
    SIFTS_PER_HASHING = 20 /* how many sifts cost what hashing every offset does */
};

/* Needles are hashed in classes by length, since the shortest sets the width of the fragments. */
static const size_t SHORTEST_IN_TABLE[SEQ_FRAGMENT_TABLES] = {8, 4, 1};

educe_status seq_needles_add(educe_job *job, seq_needles *needles, sequence_text text,
                             bool caseless, uint32_t test) {
    return VEC_PUSH(job, needles->all, seq_needle_of(text, caseless, test));
}

static uint64_t fold_fragment(uint64_t eight, uint64_t width_mask) {
    return (eight | SEQ_CASE_BIT * UINT64_C(0x0101010101010101)) & width_mask;
}

static size_t filter_index(uint64_t fragment) {
    return (fragment * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - FILTER_BITS);
}

static uint32_t *slot_of(const seq_fragment_table *table, uint64_t fragment) {
    return &table->slots[filter_index(fragment) >> (FILTER_BITS - SLOT_BITS)];
}

static uint64_t fragment_at(const seq_fragment_table *table, const seq_needle *needle, size_t at) {
    return fold_fragment(seq_load_some(needle->text.bytes + at, table->width),
                         seq_first_bytes(table->width));
}

/* Needles often share a stem, so each takes the fragments that fewest others have taken. */
static size_t choose_fragments(const seq_fragment_table *table, const seq_needle *needle) {
    size_t best = 0, lowest = SIZE_MAX;
    for (size_t at = 0; at + table->width + table->step - 1 <= MIN(needle->text.size, 256); at++) {
        size_t cost = 0;
        for (size_t i = at; i < at + table->step; i++)
            cost += table->filter[filter_index(fragment_at(table, needle, i))];
        if (cost <= lowest) {
            lowest = cost;
            best = at;
        }
    }
    return best;
}

static educe_status add_fragments(educe_job *job, seq_fragment_table *table,
                                  const seq_needles *needles, uint32_t index) {
    const seq_needle *needle = &needles->all.items[index];
    size_t first = choose_fragments(table, needle);
    for (size_t at = first; at < first + table->step; at++) {
        uint64_t bytes = fragment_at(table, needle, at);
        uint32_t *slot = slot_of(table, bytes);
        TRY(VEC_PUSH(job, table->fragments, (seq_fragment){bytes, index, (uint32_t)at, *slot}));
        *slot = (uint32_t)table->fragments.count;
        uint8_t *load = &table->filter[filter_index(bytes)];
        *load += *load < UINT8_MAX;
    }
    return EDUCE_OK;
}

educe_status seq_needles_finish(educe_job *job, seq_needles *needles, seq_sample *sample) {
    AUTO_FREE vec_u32 members = {0};
    for (size_t t = 0; t < SEQ_FRAGMENT_TABLES; t++) {
        size_t shortest = SIZE_MAX;
        members.count = 0;
        for (uint32_t i = 0; i < needles->all.count; i++) {
            size_t size = needles->all.items[i].text.size;
            if (size >= SHORTEST_IN_TABLE[t] && (t == 0 || size < SHORTEST_IN_TABLE[t - 1])) {
                TRY(VEC_PUSH(job, members, i));
                shortest = MIN(shortest, size);
            }
        }
        seq_fragment_table *table = &needles->tables[t];
        table->width = MIN(shortest, sizeof(uint64_t));
        table->step = MIN(shortest - table->width + 1, LONGEST_STEP);
        if (members.count * table->step <= SIFTS_PER_HASHING) {
            TRY(VEC_APPEND(job, needles->sifted, members.items, members.count));
            continue;
        }
        TRY(ALLOCATE(job, table->slots, 1 << SLOT_BITS));
        TRY(ALLOCATE(job, table->filter, 1 << FILTER_BITS));
        for (size_t i = 0; i < members.count; i++)
            TRY(add_fragments(job, table, needles, members.items[i]));
    }
    for (size_t i = 0; i < needles->sifted.count; i++)
        TRY(seq_needle_tune(job, &needles->all.items[needles->sifted.items[i]], sample));
    return EDUCE_OK;
}

/* Marks the item in which the needle stands at `start`, if it does. `item` is at most that item,
 * and moves on to the first that ends after the offset `inside`. */
static inline void mark_item(const seq_view *view, const seq_needle *needle, size_t start,
                             size_t inside, size_t *item, uint64_t *plane) {
    const seq_piece *piece = view->piece;
    size_t end = start + needle->text.size;
    if (end > piece->size || !seq_needle_at(needle, piece->bytes + start))
        return;
    if (seq_has_plain_lines(piece->layout)) { /* and a needle has no line end */
        bits_set(plane, seq_mask_rank(&piece->newlines, start));
        return;
    }
    while (*item + 16 < piece->count && view->ends[*item + 16] <= inside)
        *item += 16;
    while (*item + 1 < piece->count && view->ends[*item] <= inside)
        ++*item;
    if (start >= view->begins[*item] && end <= view->ends[*item])
        bits_set(plane, *item);
}

static educe_status sift_for(educe_job *job, const seq_needle *needle, const seq_view *view,
                             uint64_t *plane) {
    seq_piece *piece = view->piece;
    size_t item = 0;
    TRY(seq_piece_sift(job, piece, &needle->sieve));
    size_t start;
    for (seq_hit_walk hits = seq_walk_hits(piece); seq_next_hit(&hits, &start);)
        mark_item(view, needle, start, start, &item, plane);
    return EDUCE_OK;
}

educe_status seq_mark_starts(educe_job *job, const seq_needle *needle, seq_piece *piece,
                             uint64_t *plane) {
    memset(plane, 0, bits_words(piece->count) * sizeof *plane);
    TRY(seq_piece_sift(job, piece, &needle->sieve));
    size_t start;
    for (seq_hit_walk hits = seq_walk_hits(piece); seq_next_hit(&hits, &start);)
        if (start < piece->size && start + needle->text.size <= piece->size + piece->lookahead &&
            seq_needle_at(needle, piece->bytes + start))
            bits_set(plane, piece->dense ? start : seq_mask_rank(&piece->keep, start));
    return EDUCE_OK;
}

static void search_table(const seq_needles *needles, const seq_fragment_table *table,
                         const seq_view *view, const seq_buffer *planes) {
    const uint8_t *bytes = view->piece->bytes, *filter = table->filter;
    uint64_t width_mask = seq_first_bytes(table->width);
    size_t item = 0, step = table->step, end = view->piece->size;
    for (size_t at = 0; at < end; at += step) {
        uint64_t seen = fold_fragment(seq_load_eight(bytes + at), width_mask);
        if (__builtin_expect(!filter[filter_index(seen)], 1))
            continue;
        for (uint32_t next = *slot_of(table, seen); next;) {
            const seq_fragment *fragment = &table->fragments.items[next - 1];
            const seq_needle *needle = &needles->all.items[fragment->needle];
            next = fragment->next;
            if (fragment->bytes == seen && fragment->offset <= at)
                mark_item(view, needle, at - fragment->offset, at, &item,
                          seq_buffer_plane(planes, needle->test));
        }
    }
}

educe_status seq_needles_search(educe_job *job, const seq_needles *needles, const seq_view *view,
                                const seq_buffer *planes) {
    for (size_t i = 0; i < needles->sifted.count; i++) {
        const seq_needle *needle = &needles->all.items[needles->sifted.items[i]];
        TRY(sift_for(job, needle, view, seq_buffer_plane(planes, needle->test)));
    }
    for (size_t t = 0; t < SEQ_FRAGMENT_TABLES; t++)
        if (needles->tables[t].slots)
            search_table(needles, &needles->tables[t], view, planes);
    return EDUCE_OK;
}

void seq_mark_prefix(const seq_view *view, sequence_text text, bool caseless, bool whole,
                     uint64_t *plane) {
    seq_needle needle = seq_needle_of(text, caseless, 0);
    size_t spare = whole ? 0 : UINT32_MAX, count = view->piece->count;
    const uint8_t *bytes = view->piece->bytes;
    for (size_t base = 0; base < count; base += 64) {
        uint64_t bits = 0;
        for (size_t i = MIN(count, base + 64); i-- > base;) {
            size_t begin = view->begins[i];
            bool fits = view->ends[i] - begin - text.size <= spare;
            bits = bits * 2 + (fits & seq_needle_head_at(&needle, bytes + begin));
        }
        for (uint64_t rest = text.size > 8 ? bits : 0; rest; rest &= rest - 1) {
            int bit = __builtin_ctzll(rest);
            bits ^= (uint64_t)!seq_needle_at(&needle, bytes + view->begins[base + bit]) << bit;
        }
        plane[base / 64] = bits;
    }
}

void seq_needles_release(seq_needles *needles) {
    free(needles->all.items);
    free(needles->sifted.items);
    for (size_t t = 0; t < SEQ_FRAGMENT_TABLES; t++) {
        free(needles->tables[t].slots);
        free(needles->tables[t].filter);
        free(needles->tables[t].fragments.items);
    }
}
