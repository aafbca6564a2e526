/* Characters, words, lines, and events of several lines. */
#include "rule/sequence/letters/utf8.h"
#include "rule/sequence/split/splitters.h"

static const char WHITE_SPACE[] = " \t\n\v\f\r";

size_t seq_cut_chars(const seq_piece *piece) {
    for (size_t back = 1; back <= MIN(3, piece->size); back++)
        if (piece->bytes[piece->size - back] >= 0xc0)
            return piece->size - back;
    return piece->size;
}

/* Without stray bytes, each byte tells by itself whether it begins a character. */
static educe_status split_utf8(educe_job *job, seq_piece *piece) {
    TRY(seq_mask_probe(job, piece, (seq_probe){0xff, 0x3f}, &piece->scratch));
    seq_mask_count(piece, &piece->scratch);
    TRY(seq_mask_list(job, piece, &piece->scratch, &piece->wides));
    TRY(seq_mask_probe(job, piece, (seq_probe){0xbf, 0x3f}, &piece->keep));
    uint64_t *keep = piece->keep.bits.items;
    for (size_t w = 0, words = seq_piece_words(piece); w < words; w++)
        keep[w] = ~keep[w];
    seq_mask_trim(piece, &piece->keep);
    return seq_piece_set_count(job, piece, seq_mask_count(piece, &piece->keep));
}

educe_status seq_split_chars(educe_job *job, seq_piece *piece) {
    piece->dense = !piece->wide;
    if (piece->dense)
        return seq_piece_set_count(job, piece, piece->size);
    if (seq_is_utf8(job->kernels, seq_piece_text(piece, 0, piece->size)))
        return split_utf8(job, piece);
    TRY(seq_mask_probe(job, piece, (seq_probe){0xff, 0x7f}, &piece->scratch));
    TRY(VEC_RESERVE(job, piece->wides, seq_mask_count(piece, &piece->scratch)));
    TRY(seq_mask_reserve(job, piece, &piece->keep));
    const uint64_t *high = piece->scratch.bits.items;
    uint64_t *keep = piece->keep.bits.items;
    for (size_t w = 0; w < seq_piece_words(piece); w++)
        keep[w] = ~high[w];
    for (size_t at = 0; (at = bits_next(high, at, piece->size)) < piece->size;) {
        uint32_t code;
        bits_set(keep, at);
        piece->wides.items[piece->wides.count++] = (uint32_t)at;
        at += seq_decode(piece->bytes + at, piece->size - at, &code);
    }
    seq_mask_trim(piece, &piece->keep);
    return seq_piece_set_count(job, piece, seq_mask_count(piece, &piece->keep));
}

size_t seq_cut_words(const seq_piece *piece) {
    size_t size = piece->size;
    while (size && piece->bytes[size - 1] != ' ' &&
           (piece->bytes[size - 1] < '\t' || piece->bytes[size - 1] > '\r'))
        size--;
    return size;
}

educe_status seq_split_words(educe_job *job, seq_piece *piece) {
    seq_byte_set white = {0};
    for (const char *each = WHITE_SPACE; *each; each++)
        seq_byte_set_add(&white, (uint8_t)*each);
    seq_mask *begins = &piece->scratch, *ends = &piece->row_ends;
    TRY(seq_mask_set(job, piece, &white, begins));
    TRY(seq_mask_reserve(job, piece, ends));
    bits_set(begins->bits.items, piece->size);
    uint64_t carry = 1;
    for (size_t w = 0; w < seq_piece_words(piece); w++) {
        uint64_t blank = begins->bits.items[w], after_blank = blank << 1 | carry;
        carry = blank >> 63;
        begins->bits.items[w] = ~blank & after_blank;
        ends->bits.items[w] = blank & ~after_blank;
    }
    seq_mask_trim(piece, begins);
    seq_mask_count(piece, ends);
    TRY(seq_piece_set_count(job, piece, seq_mask_count(piece, begins)));
    TRY(seq_mask_list(job, piece, begins, &piece->begins));
    return seq_mask_list(job, piece, ends, &piece->ends);
}

static educe_status list_items(educe_job *job, seq_piece *piece, const seq_mask *mask) {
    TRY(seq_mask_list(job, piece, mask, &piece->ends));
    size_t count = piece->ends.count;
    uint32_t *ends = piece->ends.items;
    if (piece->size > (count ? ends[count - 1] + 1 : 0))
        ends[count++] = (uint32_t)piece->size;
    TRY(VEC_RESERVE(job, piece->begins, count + 1));
    uint32_t *begins = piece->begins.items;
    begins[0] = 0;
    for (size_t i = 0; i < count; i++)
        begins[i + 1] = ends[i] + 1;
    const uint8_t *bytes = piece->bytes;
    /* Before an empty line stands a line end, which matters only if that is CR. */
    if (piece->layout->newline == '\n')
        for (size_t i = count && !ends[0]; i < count; i++)
            ends[i] -= bytes[ends[i] - 1] == '\r';
    piece->count = count;
    piece->listed = true;
    return EDUCE_OK;
}

educe_status seq_split_at(educe_job *job, seq_piece *piece, const seq_mask *ends) {
    TRY(list_items(job, piece, ends));
    return seq_piece_set_count(job, piece, piece->count);
}

static educe_status starts_event(educe_job *job, seq_piece *piece, sequence_text line, bool mend,
                                 bool *starts) {
    size_t offset = (size_t)((const uint8_t *)line.bytes - piece->bytes);
    if (mend && memchr(line.bytes, SEQ_ESCAPE, line.size)) {
        TRY(VEC_RESERVE(job, piece->plain_bytes, line.size + SEQ_SLACK));
        line = (sequence_text){(const char *)piece->plain_bytes.items,
                               seq_strip_colours(line, piece->plain_bytes.items)};
    }
    if (mend)
        TRY(seq_mend(job, &line, &piece->matcher.mended));
    piece->matcher.ascii = !mend;
    if (seq_regex_match(job, piece->layout->join, &piece->matcher, line, starts) != EDUCE_OK)
        return seq_piece_blame(job, piece, offset);
    *starts = *starts == piece->layout->join_picks_starts;
    return EDUCE_OK;
}

educe_status seq_cut_events(educe_job *job, seq_piece *piece, size_t *size) {
    for (bool starts = false; *size && !starts;) {
        *size = seq_line_start(piece, *size - 1);
        size_t at = *size;
        TRY(starts_event(job, piece, seq_take_line(piece, &at), true, &starts));
    }
    return EDUCE_OK;
}

educe_status seq_piece_list(educe_job *job, seq_piece *piece) {
    return piece->listed ? EDUCE_OK : list_items(job, piece, &piece->newlines);
}

educe_status seq_split_lines(educe_job *job, seq_piece *piece) {
    piece->listed = false;
    if (seq_has_plain_lines(piece->layout) && !piece->layout->traced)
        return seq_piece_set_count(job, piece, piece->lines);
    TRY(seq_split_at(job, piece, &piece->newlines));
    for (size_t i = 0; i < piece->count && piece->layout->traced; i++)
        if (piece->bytes[piece->begins.items[i]] == ' ')
            bits_set(piece->starts.items, i);
    if (!piece->layout->join || !piece->count)
        return EDUCE_OK;
    size_t last = 0;
    for (size_t i = 1; i < piece->count; i++) {
        bool starts;
        TRY(starts_event(job, piece, seq_piece_item(piece, i), piece->wide, &starts));
        if (starts)
            piece->begins.items[++last] = piece->begins.items[i];
        piece->ends.items[last] = piece->ends.items[i];
    }
    piece->escapes = last + 1 < piece->count && memchr(piece->bytes, '\r', piece->size);
    piece->count = last + 1;
    return EDUCE_OK;
}

static educe_status make_twin(educe_job *job, seq_piece *piece) {
    if (!piece->twin)
        TRY(ALLOCATE(job, piece->twin, 1));
    seq_piece *twin = piece->twin;
    TRY(seq_piece_list(job, piece));
    TRY(VEC_RESERVE(job, piece->plain_bytes, piece->size + 1 + SEQ_SLACK));
    TRY(VEC_RESERVE(job, twin->begins, piece->count));
    TRY(VEC_RESERVE(job, twin->ends, piece->count));
    uint8_t *bytes = piece->plain_bytes.items;
    size_t size = 0;
    for (size_t item = 0; item < piece->count; item++) {
        twin->begins.items[item] = (uint32_t)size;
        size += seq_strip_colours(seq_piece_item(piece, item), bytes + size);
        twin->ends.items[item] = (uint32_t)size;
        bytes[size++] = piece->layout->newline;
    }
    memset(bytes + size, 0, SEQ_SLACK);
    seq_piece_begin(twin, piece->layout, job->kernels, bytes, size, 0);
    twin->escapes = piece->escapes;
    TRY(seq_mark_lines(job, twin));
    return seq_piece_set_count(job, twin, piece->count);
}

educe_status seq_piece_plain(educe_job *job, seq_piece *piece, seq_piece **plain) {
    seq_shape shape = piece->layout->shape;
    *plain = piece;
    if (!piece->wide || piece->origin || (shape != SEQ_LINES && shape != SEQ_WORDS))
        return EDUCE_OK;
    if (!piece->colours_sought) {
        piece->coloured = memchr(piece->bytes, SEQ_ESCAPE, piece->size);
        if (piece->coloured)
            TRY(make_twin(job, piece));
        piece->colours_sought = true;
    }
    if (piece->coloured) {
        piece->twin->origin = piece;
        *plain = piece->twin;
    }
    return EDUCE_OK;
}
