#include "rule/sequence/planes/needles.h"

enum {
    FILTER_BITS = 18,
    SLOT_BITS = 12,
    LONGEST_STEP = 4,
    NARROW = 4,            /* a shorter fragment is in most text */
    CROWDED = 8,           /* needles that share one fragment */
    SIFTS_PER_HASHING = 40 /* how many sifts cost what hashing every offset does */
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

static size_t count_sharing(const seq_fragment_table *table, uint64_t bytes) {
    uint32_t next = *slot_of(table, bytes);
    while (next && table->fragments.items[next - 1].bytes != bytes)
        next = table->fragments.items[next - 1].next;
    return next ? table->fragments.items[next - 1].sharing : 0;
}

/* Needles often share a stem, so each takes the fragments that fewest others have taken. */
static size_t choose_fragments(const seq_fragment_table *table, const seq_needle *needle) {
    size_t best = 0, lowest = SIZE_MAX;
    for (size_t at = 0; at + table->width + table->step - 1 <= MIN(needle->text.size, 256); at++) {
        size_t cost = 0;
        for (size_t i = at; i < at + table->step; i++)
            cost += count_sharing(table, fragment_at(table, needle, i));
        if (cost <= lowest) {
            lowest = cost;
            best = at;
        }
    }
    return best;
}

static educe_status fill_table(educe_job *job, seq_fragment_table *table,
                               const seq_needles *needles, const vec_u32 *members, bool *crowded) {
    memset(table->slots, 0, sizeof *table->slots << SLOT_BITS);
    table->fragments.count = 0;
    *crowded = false;
    for (size_t i = 0; i < members->count; i++) {
        const seq_needle *needle = &needles->all.items[members->items[i]];
        size_t first = choose_fragments(table, needle);
        for (size_t at = first; at < first + table->step; at++) {
            uint64_t bytes = fragment_at(table, needle, at);
            uint32_t *slot = slot_of(table, bytes),
                     sharing = (uint32_t)count_sharing(table, bytes) + 1;
            TRY(VEC_PUSH(job, table->fragments,
                         (seq_fragment){bytes, members->items[i], (uint32_t)at, *slot, sharing}));
            *slot = (uint32_t)table->fragments.count;
            *crowded |= sharing > CROWDED;
        }
    }
    return EDUCE_OK;
}

static size_t longest_step(size_t shortest) {
    return shortest > NARROW ? MIN(shortest - NARROW + 1, LONGEST_STEP) : 1;
}

/* A longer step is faster, but leaves narrower fragments, which tell the needles apart less well.
 */
static educe_status build_table(educe_job *job, seq_fragment_table *table,
                                const seq_needles *needles, const vec_u32 *members,
                                size_t shortest) {
    TRY(ALLOCATE(job, table->slots, 1 << SLOT_BITS));
    TRY(ALLOCATE(job, table->filter, bits_words(1 << FILTER_BITS)));
    bool crowded = true;
    for (size_t step = longest_step(shortest); step && crowded; step--) {
        table->step = step;
        table->width = MIN(shortest - step + 1, sizeof(uint64_t));
        TRY(fill_table(job, table, needles, members, &crowded));
    }
    for (size_t i = 0; i < table->fragments.count; i++)
        bits_set(table->filter, filter_index(table->fragments.items[i].bytes));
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
        if (members.count * longest_step(shortest) > SIFTS_PER_HASHING)
            TRY(build_table(job, &needles->tables[t], needles, &members, shortest));
        else
            TRY(VEC_APPEND(job, needles->sifted, members.items, members.count));
    }
    for (size_t i = 0; i < needles->sifted.count; i++)
        TRY(seq_needle_tune(job, &needles->all.items[needles->sifted.items[i]], sample));
    return EDUCE_OK;
}

const seq_sieve *seq_needles_first_sieve(const seq_needles *needles) {
    return needles->sifted.count ? &needles->all.items[needles->sifted.items[0]].sieve : NULL;
}

/* A literal may start at a piece's last letter, but never leaves an item. */
static size_t searched_size(const seq_piece *piece) {
    return piece->size +
           (seq_has_items(piece->layout) ? 0 : MIN(piece->lookahead, SEQUENCE_LONGEST_START));
}

/* Marks the item in which the needle stands at `start`, if it does. `item` is at most that item,
 * and moves on to the first that ends after the offset `inside`. */
static inline void mark_item(const seq_view *view, const seq_needle *needle, size_t start,
                             size_t inside, size_t *item, uint64_t *plane) {
    const seq_piece *piece = view->piece;
    size_t end = start + needle->text.size;
    if (start >= piece->size || end > searched_size(piece) ||
        !seq_needle_at(needle, piece->bytes + start))
        return;
    if (!seq_has_items(piece->layout)) {
        bits_set(plane, piece->dense ? start : seq_mask_rank(&piece->keep, start));
        return;
    }
    if (seq_has_plain_lines(piece->layout) && !view->cells) { /* and a needle has no line end */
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

/* The first offset from `at` on whose fragment passes the filter, or one past the end. */
__attribute__((noinline)) static size_t
next_candidate(const seq_fragment_table *table, const uint8_t *bytes, size_t at, size_t end) {
    uint64_t width_mask = seq_first_bytes(table->width);
    while (at < end && !bits_get(table->filter, filter_index(fold_fragment(
                                                    seq_load_eight(bytes + at), width_mask))))
        at += table->step;
    return at;
}

static void search_table(const seq_needles *needles, const seq_fragment_table *table,
                         const seq_view *view, const seq_buffer *planes) {
    const uint8_t *bytes = view->piece->bytes;
    size_t item = 0, end = searched_size(view->piece);
    for (size_t at = 0; (at = next_candidate(table, bytes, at, end)) < end; at += table->step) {
        uint64_t seen = fold_fragment(seq_load_eight(bytes + at), seq_first_bytes(table->width));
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
