#include "grammar/auto/lenses/records.h"

enum {
    SAMPLES_SNIFFED = 20,
    SAMPLES_SURVEYED = 8
};

static bool has_control_bytes(const string_list *corpus) {
    for (size_t i = 0; i < corpus->count; i += 1 + corpus->count / SAMPLES_SNIFFED)
        for (size_t at = 0; at < corpus->items[i].size; at++) {
            uint8_t byte = corpus->items[i].bytes[at];
            if (byte < '\t' || (byte > '\r' && byte < 0x1b) || byte == 0xc0 || byte > 0xf4 ||
                (byte >= 0x80 && byte < 0xc0 && (!at || !(corpus->items[i].bytes[at - 1] & 0x80))))
                return true;
        }
    return false;
}

void records_release(record_reader *r) {
    free(r->payloads.items);
    free(r->boxes.items);
    map_release(&r->failures);
    map_release(&r->successes);
    map_release(&r->count_fields);
    free(r->draft.items);
    free(r->junk.items);
}

/* Text has a letter of two bytes, so that it does not pass for a list of small numbers. */
token_run records_junk(record_reader *r, size_t size, bool is_text) {
    static const uint8_t bytes[] = {0xfe, 0xc1, 0x71, 0xff, 0x29, 0x00, 0x9d, 0x0a};
    static const uint8_t letters[] = {'q', 0xc3, 0xa9, ')', 'Q', ' ', '~', 'q'};
    if (!SET_SIZE(r->p, r->junk, size + 1))
        return NO_RUN;
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = (is_text || !r->is_binary ? letters : bytes)[i % COUNT_OF(bytes)];
        bool is_cut = is_text && byte == 0xc3 && i + 1 == size;
        r->junk.items[i] = is_cut || (!r->is_binary && byte >= 0x80) ? 'q' : byte;
    }
    return (token_run){r->junk.items, size};
}

/* Returns how many tokens now follow the bytes that it covers. */
static size_t mark_file_checksum(record_reader *r, size_t *from, size_t *to) {
    const span_mark *field = &r->file_checksum.field;
    size_t outside = r->file_gap + field->written.width + r->file_tail;
    uint8_t bytes[NUMERAL_ROOM];
    *from = r->file_checksum.from;
    if (r->sample.size < *from + outside)
        return 0;
    *to = r->sample.size - outside;
    size_t at = *to + r->file_gap, width = field->written.width;
    field_write_checksum(field, r->sample.at + *from, *to - *from, bytes);
    if (!word_has_at(r->sample, at, (word){bytes, width}))
        return 0;
    draft_splice(r->v, &r->draft, at, at + width, RUN(view_mark(r->v, "file", *field)));
    draft_splice(r->v, &r->draft, *to, *to,
                 RUN(DRAFT_CUT, view_mark(r->v, "file", (span_mark){.kind = MARK_CLOSE})));
    draft_splice(r->v, &r->draft, *from, *from,
                 RUN(view_mark(r->v, "file", (span_mark){.kind = MARK_OPEN}), DRAFT_CUT));
    r->fields++;
    return r->file_gap + r->file_tail + 3;
}

/* A new kind of record may explain what was passed over, so the sample is then read again. */
static bool mark_lengths(record_reader *r, educe_string sample) {
    r->sample = (word){(const uint8_t *)sample.bytes, sample.size};
    for (;;) {
        size_t from = 0, to = sample.size, after = 0;
        r->fields = 0;
        if (!draft_from_sample(r->v, sample, &r->draft) || r->draft.count != sample.size)
            return false;
        if (r->file_checksum.field.kind == MARK_CHECKSUM &&
            !(after = mark_file_checksum(r, &from, &to)))
            return false;
        size_t novelties = r->v->novelties;
        bool is_read = lengths_mark(r, from, to, after);
        if (novelties == r->v->novelties || prober_failed(r->p))
            return is_read && !prober_failed(r->p);
    }
}

void records_begin(record_reader *r, view *v) {
    r->v = v;
    r->p = v->p;
    r->is_binary = prober_reads_bytes(r->p) && has_control_bytes(&r->p->asking->corpus);
    v->is_closed = true;
    checksum_find_in_files(r);
    /* So that the first cores are made with the kinds of record that later samples show. */
    const string_list *corpus = &r->p->asking->corpus;
    for (size_t i = 0; i < corpus->count && r->is_binary && prober_may_grow(r->p);
         i += 1 + corpus->count / SAMPLES_SURVEYED)
        mark_lengths(r, corpus->items[i]);
}

bool records_mark(record_reader *r, educe_string sample) {
    if (!mark_lengths(r, sample))
        return false;
    if (!r->is_binary && !r->fields)
        return false;
    payloads_mark(r);
    counts_mark(r);
    return r->fields && !prober_failed(r->p);
}
