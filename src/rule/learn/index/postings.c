#include "rule/learn/index/postings.h"

#include "base/bits.h"

enum {
    LONGEST_LIST = POSTINGS_CHUNK / 16,
    /* A bitmap is stored in parts, each after the count before it. */
    PART_BITS = 2048,
    PARTS = POSTINGS_CHUNK / PART_BITS
};

typedef struct {
    uint16_t before[PARTS];
    uint64_t words[PARTS][PART_BITS / 64];
} bitmap;

typedef struct {
    posting_entry entry;
    uint64_t term;
} term_entry;

static educe_status get_entry(educe_job *job, const postings *all, const posting_list *list,
                              uint64_t number, const posting_entry **entry) {
    return region_get(job, &all->entries, (list->first_entry + number) * sizeof **entry,
                      sizeof **entry, entry);
}

/* The last entry whose chunk, or else whose count before it, is at most `key`; NULL for none. */
static educe_status find_entry(educe_job *job, const postings *all, const posting_list *list,
                               bool by_chunk, uint64_t key, const posting_entry **found) {
    *found = NULL;
    for (uint64_t low = 0, high = list->entry_count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        const posting_entry *entry;
        TRY(get_entry(job, all, list, middle, &entry));
        if ((by_chunk ? entry->chunk : entry->before) <= key) {
            *found = entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return EDUCE_OK;
}

static educe_status get_offset(educe_job *job, const postings *all, const posting_entry *entry,
                               uint32_t number, uint32_t *offset) {
    const uint16_t *stored;
    TRY(region_get(job, &all->offsets, entry->offset + number * sizeof *stored, sizeof *stored,
                   &stored));
    *offset = *stored;
    return EDUCE_OK;
}

/* How many of the first `count` 16-bit numbers of an entry are below a bound. */
static educe_status count_below(educe_job *job, const postings *all, const posting_entry *entry,
                                uint32_t count, uint32_t bound, uint32_t *below) {
    for (*below = 0; *below < count;) {
        uint32_t middle = (*below + count) / 2, value;
        TRY(get_offset(job, all, entry, middle, &value));
        if (value < bound)
            *below = middle + 1;
        else
            count = middle;
    }
    return EDUCE_OK;
}

static educe_status get_part(educe_job *job, const postings *all, const posting_entry *entry,
                             uint32_t part, uint32_t *before, const uint64_t **words) {
    TRY(get_offset(job, all, entry, part, before));
    return region_get(job, &all->offsets,
                      entry->offset + offsetof(bitmap, words) + (uint64_t)part * PART_BITS / 8,
                      PART_BITS / 8, words);
}

educe_status postings_rank(educe_job *job, const postings *all, const posting_list *list,
                           uint64_t ordinal, uint64_t *rank) {
    const posting_entry *entry;
    TRY(find_entry(job, all, list, true, ordinal / POSTINGS_CHUNK, &entry));
    *rank = entry ? entry->before + entry->count : 0;
    if (!entry || entry->chunk < ordinal / POSTINGS_CHUNK)
        return EDUCE_OK;
    uint32_t offset = ordinal % POSTINGS_CHUNK, below;
    if (entry->count <= LONGEST_LIST) {
        TRY(count_below(job, all, entry, entry->count, offset, &below));
    } else {
        const uint64_t *words;
        TRY(get_part(job, all, entry, offset / PART_BITS, &below, &words));
        for (offset %= PART_BITS; offset >= 64; offset -= 64)
            below += (uint32_t)__builtin_popcountll(*words++);
        below += (uint32_t)__builtin_popcountll(*words & bits_low(offset));
    }
    *rank = entry->before + below;
    return EDUCE_OK;
}

static educe_status select_in_bitmap(educe_job *job, const postings *all,
                                     const posting_entry *entry, uint32_t rank, uint32_t *offset) {
    uint32_t parts, before;
    const uint64_t *words;
    TRY(count_below(job, all, entry, PARTS, rank + 1, &parts));
    TRY(get_part(job, all, entry, parts - 1, &before, &words));
    for (uint32_t i = 0; i < PART_BITS / 64; i++) {
        uint64_t word = words[i];
        uint32_t count = (uint32_t)__builtin_popcountll(word);
        if (before + count > rank) {
            for (; before < rank; before++)
                word &= word - 1;
            *offset = (parts - 1) * PART_BITS + 64 * i + (uint32_t)__builtin_ctzll(word);
            return EDUCE_OK;
        }
        before += count;
    }
    return region_fail(job, &all->offsets);
}

educe_status postings_select(educe_job *job, const postings *all, const posting_list *list,
                             uint64_t rank, uint64_t *ordinal) {
    *ordinal = POSTINGS_NONE;
    if (rank >= list->count)
        return EDUCE_OK;
    const posting_entry *entry;
    TRY(find_entry(job, all, list, false, rank, &entry));
    if (!entry || rank - entry->before >= entry->count)
        return region_fail(job, &all->entries);
    uint32_t offset = 0, inner = (uint32_t)(rank - entry->before);
    TRY(entry->count <= LONGEST_LIST ? get_offset(job, all, entry, inner, &offset)
                                     : select_in_bitmap(job, all, entry, inner, &offset));
    *ordinal = (uint64_t)entry->chunk * POSTINGS_CHUNK + offset;
    return EDUCE_OK;
}

educe_status postings_ends(educe_job *job, const postings *all, const posting_list *list,
                           uint64_t begin, uint64_t end, uint64_t ends[2]) {
    uint64_t before, through;
    ends[0] = ends[1] = POSTINGS_NONE;
    TRY(postings_rank(job, all, list, begin, &before));
    TRY(postings_rank(job, all, list, end, &through));
    if (before >= through)
        return EDUCE_OK;
    TRY(postings_select(job, all, list, before, &ends[0]));
    TRY(postings_select(job, all, list, through - 1, &ends[1]));
    bool inside = begin <= ends[0] && ends[0] <= ends[1] && ends[1] < end;
    return inside ? EDUCE_OK : region_fail(job, &all->offsets);
}

static educe_status write_offsets(educe_job *job, spool *out, const uint16_t *offsets,
                                  uint32_t count) {
    static const uint64_t ZEROS = 0;
    if (count <= LONGEST_LIST)
        return spool_append(job, out, offsets, count * sizeof *offsets);
    bitmap bits = {0};
    for (uint32_t i = 0; i < count; i++)
        bits_set(bits.words[offsets[i] / PART_BITS], offsets[i] % PART_BITS);
    for (uint32_t part = 0, i = 0; part < PARTS; bits.before[part++] = (uint16_t)i)
        while (i < count && offsets[i] < part * PART_BITS)
            i++;
    TRY(spool_append(job, out, &ZEROS, -out->size % sizeof ZEROS));
    return spool_append(job, out, &bits, sizeof bits);
}

/* A counting sort by term. */
static educe_status flush_chunk(educe_job *job, postings_writer *w) {
    uint32_t slot = 0;
    for (size_t i = 0; i < w->touched.count; i++) {
        posting_tally *term = &w->terms.items[w->touched.items[i]];
        term->next_slot = slot;
        slot += term->in_chunk;
    }
    TRY(VEC_RESERVE(job, w->sorted, slot));
    for (size_t i = 0; i < w->pending.count; i++)
        w->sorted.items[w->terms.items[w->pending.items[i].term].next_slot++] =
            w->pending.items[i].offset;
    for (size_t i = 0; i < w->touched.count; i++) {
        posting_tally *term = &w->terms.items[w->touched.items[i]];
        uint32_t count = term->in_chunk;
        TRY(write_offsets(job, &w->offsets, w->sorted.items + term->next_slot - count, count));
        size_t size = count <= LONGEST_LIST ? count * sizeof(uint16_t) : sizeof(bitmap);
        term_entry made = {{term->list.count, w->offsets.size - size, (uint32_t)w->chunk, count},
                           w->touched.items[i]};
        TRY(spool_append(job, &w->by_chunk, &made, sizeof made));
        term->list.count += count;
        term->list.entry_count++;
        term->in_chunk = 0;
    }
    w->pending.count = w->touched.count = 0;
    return EDUCE_OK;
}

educe_status postings_add(educe_job *job, postings_writer *w, uint32_t term, uint64_t ordinal) {
    if (ordinal / POSTINGS_CHUNK != w->chunk) {
        TRY(flush_chunk(job, w));
        w->chunk = ordinal / POSTINGS_CHUNK;
    }
    if (term >= w->terms.count)
        TRY(VEC_RESIZE(job, w->terms, term + 1));
    posting_tally *tally = &w->terms.items[term];
    if (tally->last == ordinal + 1)
        return EDUCE_OK;
    tally->last = ordinal + 1;
    if (!tally->in_chunk++)
        TRY(VEC_PUSH(job, w->touched, term));
    return VEC_PUSH(job, w->pending, (posting){term, (uint16_t)ordinal});
}

educe_status postings_finish(educe_job *job, postings_writer *w, postings *out) {
    TRY(flush_chunk(job, w));
    uint64_t count = 0;
    for (size_t i = 0; i < w->terms.count; i++) {
        w->terms.items[i].list.first_entry = count;
        w->terms.items[i].next_slot = 0;
        count += w->terms.items[i].list.entry_count;
    }
    void *by_chunk, *entries, *offsets;
    TRY(spool_view(job, &w->by_chunk, &by_chunk));
    TRY(spool_zeroed(job, &w->entries, count * sizeof(posting_entry), &entries));
    for (uint64_t i = 0; i < count; i++) {
        const term_entry *each = (const term_entry *)by_chunk + i;
        posting_tally *term = &w->terms.items[each->term];
        ((posting_entry *)entries)[term->list.first_entry + term->next_slot++] = each->entry;
        if (i % POSTINGS_CHUNK == 0)
            TRY(job_check(job));
    }
    TRY(spool_view(job, &w->offsets, &offsets));
    *out = (postings){region_of(entries, w->entries.size), region_of(offsets, w->offsets.size)};
    return EDUCE_OK;
}

void postings_writer_release(postings_writer *w) {
    free(w->terms.items);
    free(w->pending.items);
    free(w->touched.items);
    free(w->sorted.items);
    spool_release(&w->by_chunk);
    spool_release(&w->entries);
    spool_release(&w->offsets);
}
