#include "rule/sequence/split/splitters.h"

void seq_piece_begin(seq_piece *piece, const seq_layout *layout, cpu_kernels kernels,
                     const uint8_t *bytes, size_t size, unsigned section) {
    piece->layout = layout;
    piece->kernels = seq_kernels_for(kernels);
    piece->bytes = bytes;
    piece->size = size;
    piece->section = section;
    piece->sieve = NULL;
    piece->sifted = false;
    piece->listed = true;
    piece->lookahead = piece->count = piece->lines = piece->fault_line = 0;
    piece->wide = piece->dense = piece->escapes = piece->quotes_marked = false;
    piece->headers.count = piece->wides.count = 0;
    piece->fields.begun = piece->colours_sought = false;
    piece->origin = NULL;
}

void seq_piece_release(seq_piece *piece) {
    seq_mask *masks[] = {&piece->newlines, &piece->keep, &piece->row_ends, &piece->cell_ends,
                         &piece->scratch};
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        free(masks[i]->bits.items);
        free(masks[i]->ranks.items);
    }
    free(piece->hits.items);
    free(piece->occupied.items);
    free(piece->starts.items);
    free(piece->headers.items);
    free(piece->wides.items);
    free(piece->begins.items);
    free(piece->ends.items);
    free(piece->rows.items);
    free(piece->separators.items);
    free(piece->openings.items);
    free(piece->plain_bytes.items);
    if (piece->twin)
        seq_piece_release(piece->twin);
    free(piece->twin);
    seq_members_release(&piece->fields.members);
    free(piece->fields.slot_of_column.items);
    free(piece->fields.read.items);
    free(piece->fields.rows.items);
    free(piece->fields.elements.items);
    seq_matcher_release(&piece->matcher);
    *piece = (seq_piece){0};
}

educe_status seq_mask_reserve(educe_job *job, const seq_piece *piece, seq_mask *mask) {
    TRY(VEC_RESERVE(job, mask->bits, seq_piece_words(piece) + 2));
    return VEC_RESERVE(job, mask->ranks, seq_piece_words(piece) + 2);
}

void seq_mask_trim(const seq_piece *piece, seq_mask *mask) {
    mask->bits.items[piece->size / 64] &= bits_low(piece->size % 64);
}

educe_status seq_mask_probe(educe_job *job, const seq_piece *piece, seq_probe probe,
                            seq_mask *mask) {
    TRY(seq_mask_reserve(job, piece, mask));
    piece->kernels->mark_probe(piece->bytes, seq_piece_words(piece), probe, mask->bits.items);
    seq_mask_trim(piece, mask);
    return EDUCE_OK;
}

static educe_status run_sweep(educe_job *job, seq_piece *piece, seq_sweep *sweep) {
    sweep->bytes = piece->bytes;
    sweep->words = seq_piece_words(piece);
    sweep->sieve = piece->sieve;
    if (piece->sieve) {
        /* A literal that starts in the piece may have its probes beyond. */
        if (piece->size)
            sweep->words = (piece->size + MIN(piece->lookahead, piece->sieve->lead)) / 64 + 1;
        TRY(VEC_RESIZE(job, piece->occupied, bits_words(sweep->words)));
        TRY(VEC_RESERVE(job, piece->hits, piece->occupied.count * 64));
    }
    sweep->starts = piece->hits.items;
    sweep->occupied = piece->occupied.items;
    piece->kernels->sweep(sweep);
    piece->sifted = piece->sieve;
    return EDUCE_OK;
}

educe_status seq_mark_lines(educe_job *job, seq_piece *piece) {
    seq_mask *newlines = &piece->newlines;
    TRY(seq_mask_reserve(job, piece, newlines));
    seq_sweep sweep = {.marked = piece->layout->newline,
                       .mask = newlines->bits.items,
                       .ranks = newlines->ranks.items};
    TRY(run_sweep(job, piece, &sweep));
    seq_mask_trim(piece, newlines);
    piece->wide = sweep.wide;
    return EDUCE_OK;
}

educe_status seq_piece_sift(educe_job *job, seq_piece *piece, const seq_sieve *sieve) {
    if (piece->sifted && piece->sieve == sieve)
        return EDUCE_OK;
    piece->sieve = sieve;
    return run_sweep(job, piece, &(seq_sweep){0});
}

educe_status seq_mask_set(educe_job *job, const seq_piece *piece, const seq_byte_set *set,
                          seq_mask *mask) {
    TRY(seq_mask_reserve(job, piece, mask));
    piece->kernels->mark_set(piece->bytes, seq_piece_words(piece), set, mask->bits.items);
    seq_mask_trim(piece, mask);
    return EDUCE_OK;
}

size_t seq_mask_count(const seq_piece *piece, seq_mask *mask) {
    piece->kernels->rank(mask->bits.items, seq_piece_words(piece), mask->ranks.items);
    return mask->ranks.items[seq_piece_words(piece)];
}

educe_status seq_mask_list(educe_job *job, const seq_piece *piece, const seq_mask *mask,
                           vec_u32 *offsets) {
    size_t words = seq_piece_words(piece), count = mask->ranks.items[words];
    TRY(VEC_RESERVE(job, *offsets, count + SEQ_LIST_SLACK));
    piece->kernels->list(mask->bits.items, mask->ranks.items, words, offsets->items);
    offsets->count = count;
    return EDUCE_OK;
}

educe_status seq_piece_set_count(educe_job *job, seq_piece *piece, size_t count) {
    piece->count = count;
    piece->starts.count = 0;
    return VEC_RESIZE(job, piece->starts, count / 64 + 2);
}

size_t seq_line_start(const seq_piece *piece, size_t end) {
    const uint8_t *newline = memrchr(piece->bytes, piece->layout->newline, end);
    return newline ? (size_t)(newline - piece->bytes) + 1 : 0;
}

sequence_text seq_take_line(const seq_piece *piece, size_t *at) {
    size_t begin = *at;
    const uint8_t *newline =
        memchr(piece->bytes + begin, piece->layout->newline, piece->size - begin);
    size_t end = newline ? (size_t)(newline - piece->bytes) : piece->size;
    *at = end + 1;
    return seq_piece_text(piece, begin, end - (end > begin && piece->bytes[end - 1] == '\r'));
}

educe_status seq_piece_cut(educe_job *job, seq_piece *piece, unsigned *next_section) {
    size_t size = piece->size;
    switch (piece->layout->shape) {
    case SEQ_BYTES:
        break;
    case SEQ_CHARS:
        size = seq_cut_chars(piece);
        break;
    case SEQ_FASTA:
        size = seq_cut_fasta(piece);
        break;
    case SEQ_FASTQ:
        size = seq_cut_fastq(piece);
        break;
    case SEQ_WORDS:
        size = seq_cut_words(piece);
        break;
    case SEQ_TABLE:
        TRY(seq_cut_table(job, piece, &size));
        break;
    case SEQ_TRACE:
        size = seq_cut_trace(piece, next_section);
        break;
    case SEQ_TOKENS:
    case SEQ_LINES:
    case SEQ_CONLL:
        size = seq_line_start(piece, size);
        if (piece->layout->join)
            TRY(seq_cut_events(job, piece, &size));
    }
    piece->size = size;
    return EDUCE_OK;
}

educe_status seq_piece_check_rest(educe_job *job, seq_piece *piece, size_t left) {
    if (left <= SEQ_MAX_ITEM_BYTES)
        return EDUCE_OK;
    job_fail(job, EDUCE_LIMIT, "a line, row, word or read is longer than the limit of %d MiB%s",
             SEQ_MAX_ITEM_BYTES >> 20, piece->quotes_marked ? "; is a quote not closed?" : "");
    return seq_piece_blame(job, piece, piece->size);
}

static educe_status split_positions(educe_job *job, seq_piece *piece) {
    switch (piece->layout->shape) {
    case SEQ_CHARS:
        return seq_split_chars(job, piece);
    case SEQ_FASTA:
        return seq_split_fasta(job, piece);
    case SEQ_FASTQ:
        return seq_split_fastq(job, piece);
    case SEQ_WORDS:
        return seq_split_words(job, piece);
    case SEQ_TABLE:
        return seq_split_table(job, piece);
    case SEQ_CONLL:
        return seq_split_conll(job, piece);
    case SEQ_TRACE:
        return seq_split_trace(job, piece);
    default:
        return seq_split_lines(job, piece);
    }
}

educe_status seq_piece_split(educe_job *job, seq_piece *piece) {
    const seq_layout *layout = piece->layout;
    if (layout->shape == SEQ_BYTES) {
        piece->dense = true;
        return seq_piece_set_count(job, piece, piece->size);
    }
    if (layout->shape == SEQ_FASTA)
        piece->sieve = &SEQ_FASTA_OPENERS;
    if (!piece->quotes_marked)
        TRY(seq_mark_lines(job, piece));
    seq_mask_trim(piece, &piece->newlines);
    piece->lines = seq_mask_rank(&piece->newlines, piece->size);
    piece->newlines.ranks.items[seq_piece_words(piece)] = (uint32_t)piece->lines;
    /* Such a piece ends within a line only where the file does. */
    if (layout->shape >= SEQ_LINES && piece->size)
        piece->lines += piece->bytes[piece->size - 1] != layout->newline;
    TRY(split_positions(job, piece));
    for (size_t i = 0; i < piece->headers.count; i++)
        bits_set(piece->starts.items, piece->headers.items[i].first);
    return EDUCE_OK;
}

educe_status seq_piece_blame(educe_job *job, seq_piece *piece, size_t offset) {
    if (job->error.status == EDUCE_BAD_INPUT || job->error.status == EDUCE_LIMIT) {
        piece->fault_line = 1;
        for (size_t i = 0; i < offset; i++)
            piece->fault_line += piece->bytes[i] == piece->layout->newline;
    }
    return job->error.status;
}

educe_status seq_piece_blame_item(educe_job *job, seq_piece *piece, size_t item) {
    seq_piece *original = piece->origin ? piece->origin : piece;
    return seq_piece_blame(job, original, seq_piece_offset_of(original, item));
}

educe_status seq_piece_locate(educe_job *job, const seq_piece *piece, const char *file,
                              uint64_t first_line) {
    if (!piece->fault_line)
        return job->error.status;
    return job_fail_at(job, job->error.status, file, first_line + piece->fault_line - 1, 0, "%s",
                       job->error.message);
}

/* How many of `count` ascending numbers, `stride` bytes apart, are below `bound`. */
static size_t count_below(const void *numbers, size_t stride, size_t count, size_t bound) {
    size_t low = 0;
    while (count > 1) {
        size_t half = count / 2;
        low += *(const uint32_t *)((const char *)numbers + (low + half - 1) * stride) < bound ? half
                                                                                              : 0;
        count -= half;
    }
    return low + (count && *(const uint32_t *)((const char *)numbers + low * stride) < bound);
}

size_t seq_piece_headers_before(const seq_piece *piece, size_t position) {
    if (!piece->headers.count)
        return 0;
    return count_below(&piece->headers.items->first, sizeof(seq_header), piece->headers.count,
                       position + 1);
}

static size_t headers_below_offset(const seq_piece *piece, size_t offset) {
    if (!piece->headers.count)
        return 0;
    return count_below(&piece->headers.items->begin, sizeof(seq_header), piece->headers.count,
                       offset);
}

/* The place in a word of the bit that has `rank` others before it. */
static size_t select_in_word(uint64_t bits, size_t rank) {
    const uint64_t each = 0x0101010101010101U;
    uint64_t sums = bits - (bits >> 1 & 0x55 * each);
    sums = (sums & 0x33 * each) + (sums >> 2 & 0x33 * each);
    sums = ((sums + (sums >> 4)) & 0x0f * each) * each; /* of each byte and those before it */
    size_t skipped = (size_t)__builtin_ctzll((sums + (0x7f - rank) * each) & 0x80 * each) - 7;
    bits >>= skipped;
    for (rank -= sums << 8 >> skipped & 0xff; rank; rank--)
        bits &= bits - 1;
    return skipped + (size_t)__builtin_ctzll(bits);
}

/* The same in a mask. Its bits are usually spread so evenly that the word can be guessed. */
static size_t select_bit(const seq_piece *piece, const seq_mask *mask, size_t rank) {
    const uint32_t *ranks = mask->ranks.items;
    size_t words = seq_piece_words(piece), guess = rank * (words - 1) / ranks[words];
    size_t low = guess - MIN(guess, 1), high = MIN(guess + 3, words);
    if (ranks[low] > rank || ranks[high] <= rank) {
        low = 0;
        high = words;
    }
    size_t word = low + count_below(ranks + low, sizeof *ranks, high - low, rank + 1) - 1;
    return word * 64 + select_in_word(mask->bits.items[word], rank - ranks[word]);
}

size_t seq_piece_offset_of(const seq_piece *piece, size_t position) {
    if (!piece->listed)
        return position ? select_bit(piece, &piece->newlines, position - 1) + 1 : 0;
    if (seq_has_items(piece->layout))
        return piece->begins.items[position];
    return piece->dense ? position : select_bit(piece, &piece->keep, position);
}

sequence_text seq_piece_find_line(const seq_piece *piece, size_t line) {
    size_t at = seq_piece_offset_of(piece, line);
    return seq_take_line(piece, &at);
}

bool seq_piece_next_mark(const seq_piece *piece, size_t offset, seq_mark *mark) {
    seq_shape shape = piece->layout->shape;
    size_t position;
    if (offset >= piece->size)
        return false;
    if (shape == SEQ_FASTQ || shape == SEQ_TRACE) {
        size_t header = headers_below_offset(piece, offset);
        if (header == piece->headers.count)
            return false;
        offset = piece->headers.items[header].begin;
        position = piece->headers.items[header].first;
    } else if (!piece->listed) {
        offset =
            MIN(bits_next(piece->newlines.bits.items, offset - 1, piece->size) + 1, piece->size);
        position = seq_mask_rank(&piece->newlines, offset);
    } else if (seq_has_items(piece->layout)) {
        position = count_below(piece->begins.items, sizeof(uint32_t), piece->count, offset);
        offset = position < piece->count ? piece->begins.items[position] : piece->size;
    } else {
        offset = piece->dense ? offset : bits_next(piece->keep.bits.items, offset, piece->size);
        position = piece->dense ? offset : seq_mask_rank(&piece->keep, offset);
    }
    *mark = (seq_mark){.offset = offset,
                       .place = position,
                       .line = seq_mask_rank(&piece->newlines, offset),
                       .headers = headers_below_offset(piece, offset),
                       .section = shape == SEQ_TRACE && position >= piece->first_negative,
                       .starts_record = bits_get(piece->starts.items, position)};
    return offset < piece->size;
}

educe_status seq_piece_unquote(educe_job *job, const seq_piece *piece, size_t item, size_t column,
                               vec_u8 *scratch, sequence_text *value) {
    if (piece->layout->shape == SEQ_TRACE && column == piece->layout->width) {
        *value = (sequence_text){item < piece->first_negative ? "1" : "0",
                                 bits_get(piece->starts.items, item)};
        return EDUCE_OK;
    }
    bool quoted = false;
    sequence_text raw = column == SEQUENCE_NO_COLUMN ? seq_piece_item(piece, item)
                                                     : seq_piece_cell(piece, item, column, &quoted);
    *value = raw;
    if (!piece->escapes || (column != SEQUENCE_NO_COLUMN && !quoted))
        return EDUCE_OK;
    TRY(VEC_RESERVE(job, *scratch, raw.size + SEQ_SLACK));
    size_t size = 0;
    for (size_t i = 0; i < raw.size; i++) {
        bool more = i + 1 < raw.size;
        i += more && quoted && raw.bytes[i] == '"' && raw.bytes[i + 1] == '"';
        i += more && raw.bytes[i] == '\r' && raw.bytes[i + 1] == '\n';
        scratch->items[size++] = raw.bytes[i] == (char)piece->layout->newline ? '\n' : raw.bytes[i];
    }
    *value = (sequence_text){(const char *)scratch->items, size};
    return EDUCE_OK;
}
