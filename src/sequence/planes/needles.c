#include "sequence/planes/needles.h"

enum {
    CASE_BIT = 0x20,
    FILTER_BITS = 15,
    SLOT_BITS = 12,
    LONGEST_STEP = 4,
    SIFTS_PER_HASHING = 20 /* how many sifts cost what hashing every offset does */
};

/* Needles are hashed in classes by length, since the shortest sets the width of the fragments. */
static const size_t SHORTEST_IN_TABLE[SEQ_FRAGMENT_TABLES] = {8, 4, 1};

static uint64_t load_eight(const void *bytes) {
    uint64_t eight;
    memcpy(&eight, bytes, sizeof eight);
    return eight;
}

/* What load_eight would give with the rest as zeros. */
static uint64_t load_some(const void *bytes, size_t size) {
    uint64_t eight = 0;
    memcpy(&eight, bytes, MIN(size, sizeof eight));
    return eight;
}

static uint64_t first_bytes(size_t count) {
    return load_some("\xff\xff\xff\xff\xff\xff\xff\xff", count);
}

static uint8_t ignored_bits(uint8_t byte, bool caseless) {
    return caseless && byte >= 'a' && byte <= 'z' ? CASE_BIT : 0;
}

static bool starts_with(const uint8_t *bytes, sequence_text text, bool caseless) {
    if (!caseless)
        return memcmp(bytes, text.bytes, text.size) == 0;
    for (size_t i = 0; i < text.size; i++)
        if (seq_lower(bytes[i]) != (uint8_t)text.bytes[i])
            return false;
    return true;
}

/* A guess at how often a byte occurs in logs and prose. */
static size_t commonness(uint8_t byte) {
    static const char RARE_FIRST[] =
        "QZJXzqjKYVWxHBGUFkPMDLCwvybONSRIATE_\"=/gfhm,:-p9876543uld.c2srnio10ate ";
    const char *found = byte ? strchr(RARE_FIRST, byte) : NULL;
    if (byte >= 0xc0) /* a script has few lead bytes */
        return sizeof RARE_FIRST;
    return found ? (size_t)(found - RARE_FIRST) + 1 : sizeof RARE_FIRST / 4;
}

static seq_sieve choose_sieve(sequence_text text, bool caseless) {
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    seq_sieve sieve;
    for (int i = 0; i < SEQ_PROBES; i++) {
        size_t best = 0, lowest = SIZE_MAX;
        for (size_t at = 0; at < MIN(text.size, 64); at++) {
            /* Neighbours and equal bytes tend to occur together. */
            size_t cost = commonness(bytes[at]);
            for (int j = 0; j < i; j++) {
                size_t taken = sieve.offsets[j];
                cost += at == taken ? 1000 : bytes[at] == bytes[taken] ? 12 : 0;
                cost += at + 1 == taken || at == taken + 1 ? 6 : 0;
            }
            if (cost < lowest) {
                lowest = cost;
                best = at;
            }
        }
        sieve.offsets[i] = (uint8_t)best;
        sieve.probes[i] = (seq_probe){bytes[best], ignored_bits(bytes[best], caseless)};
    }
    return sieve;
}

educe_status seq_needles_add(educe_job *job, seq_needles *needles, sequence_text text,
                             bool caseless, uint32_t test) {
    return VEC_PUSH(job, needles->all,
                    (seq_needle){text, caseless, test, choose_sieve(text, caseless)});
}

static uint64_t fold_fragment(uint64_t eight, uint64_t width_mask) {
    return (eight | CASE_BIT * UINT64_C(0x0101010101010101)) & width_mask;
}

static size_t filter_index(uint64_t fragment) {
    return (fragment * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - FILTER_BITS);
}

static uint32_t *slot_of(const seq_fragment_table *table, uint64_t fragment) {
    return &table->slots[filter_index(fragment) >> (FILTER_BITS - SLOT_BITS)];
}

static uint64_t fragment_at(const seq_fragment_table *table, const seq_needle *needle, size_t at) {
    return fold_fragment(load_some(needle->text.bytes + at, table->width),
                         first_bytes(table->width));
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

educe_status seq_needles_finish(educe_job *job, seq_needles *needles) {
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
    return EDUCE_OK;
}

/* The first item from `item` on that ends after the offset, or the count. */
static size_t item_at(const seq_view *view, size_t item, size_t offset) {
    size_t count = view->piece->count;
    while (item + 16 < count && view->ends[item + 16] <= offset)
        item += 16;
    while (item < count && view->ends[item] <= offset)
        item++;
    return item;
}

static bool lies_in(const seq_view *view, size_t item, const seq_needle *needle, size_t start) {
    return start >= view->begins[item] && start + needle->text.size <= view->ends[item] &&
           starts_with(view->piece->bytes + start, needle->text, needle->caseless);
}

static void sift_for(const seq_needle *needle, const seq_view *view, uint64_t *plane) {
    const seq_piece *piece = view->piece;
    size_t item = 0, end = view->ends[piece->count - 1];
    uint64_t starts = 0;
    for (size_t at = 0;
         (at = piece->kernels->sift(piece->bytes, at, end, &needle->sieve, &starts)) < end;) {
        size_t done = at + 64;
        for (; starts; starts &= starts - 1) {
            size_t start = at + (size_t)__builtin_ctzll(starts);
            item = item_at(view, item, start);
            if (item == piece->count)
                return;
            if (lies_in(view, item, needle, start)) {
                bits_set(plane, item);
                done = MAX(done, view->ends[item]);
            }
        }
        at = done;
    }
}

static void search_table(const seq_needles *needles, const seq_fragment_table *table,
                         const seq_view *view, const seq_buffer *planes) {
    const uint8_t *bytes = view->piece->bytes, *filter = table->filter;
    uint64_t width_mask = first_bytes(table->width);
    size_t item = 0, step = table->step, end = view->ends[view->piece->count - 1];
    for (size_t at = 0; at < end; at += step) {
        uint64_t seen = fold_fragment(load_eight(bytes + at), width_mask);
        if (__builtin_expect(!filter[filter_index(seen)], 1))
            continue;
        for (uint32_t next = *slot_of(table, seen); next;) {
            const seq_fragment *fragment = &table->fragments.items[next - 1];
            next = fragment->next;
            if (fragment->bytes != seen || fragment->offset > at)
                continue;
            const seq_needle *needle = &needles->all.items[fragment->needle];
            item = item_at(view, item, at);
            if (lies_in(view, item, needle, at - fragment->offset))
                bits_set(seq_buffer_plane(planes, needle->test), item);
        }
    }
}

void seq_needles_search(const seq_needles *needles, const seq_view *view,
                        const seq_buffer *planes) {
    for (size_t i = 0; i < needles->sifted.count; i++) {
        const seq_needle *needle = &needles->all.items[needles->sifted.items[i]];
        sift_for(needle, view, seq_buffer_plane(planes, needle->test));
    }
    for (size_t t = 0; t < SEQ_FRAGMENT_TABLES; t++)
        if (needles->tables[t].slots)
            search_table(needles, &needles->tables[t], view, planes);
}

void seq_mark_prefix(const seq_view *view, sequence_text text, bool caseless, bool whole,
                     uint64_t *plane) {
    uint8_t ignored[8] = {0};
    for (size_t i = 0; i < MIN(text.size, sizeof ignored); i++)
        ignored[i] = ignored_bits((uint8_t)text.bytes[i], caseless);
    uint64_t head = load_some(text.bytes, text.size), fold = load_eight(ignored);
    uint64_t mask = first_bytes(text.size);
    size_t spare = whole ? 0 : UINT32_MAX, count = view->piece->count;
    const uint8_t *bytes = view->piece->bytes;
    for (size_t base = 0; base < count; base += 64) {
        uint64_t bits = 0;
        for (size_t i = MIN(count, base + 64); i-- > base;) {
            size_t begin = view->begins[i];
            bits = bits * 2 + ((view->ends[i] - begin - text.size <= spare) &
                               (((load_eight(bytes + begin) | fold) & mask) == head));
        }
        for (uint64_t rest = text.size > sizeof head ? bits : 0; rest; rest &= rest - 1) {
            int bit = __builtin_ctzll(rest);
            bits ^= (uint64_t)!starts_with(bytes + view->begins[base + bit], text, caseless) << bit;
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
