/* FASTA and FASTQ. A base is any visible byte of a sequence line. */
#include "rule/sequence/split/splitters.h"

static educe_status mark_visible(educe_job *job, seq_piece *piece) {
    seq_byte_set visible;
    memset(&visible, 0xff, sizeof visible);
    for (size_t i = 0; i < 16; i++)
        visible.rows[0][i] = i ? 0xfc : 0xf8; /* all but the controls, and in row 0 the space */
    return seq_mask_set(job, piece, &visible, &piece->keep);
}

static educe_status add_header(educe_job *job, seq_piece *piece, size_t begin, size_t end) {
    size_t name = begin + 1;
    while (name < end && piece->bytes[name] <= ' ')
        name++;
    size_t name_end = name;
    while (name_end < end && piece->bytes[name_end] > ' ')
        name_end++;
    return VEC_PUSH(job, piece->headers,
                    (seq_header){(uint32_t)begin, (uint32_t)name, (uint32_t)(name_end - name), 0});
}

static educe_status count_bases(educe_job *job, seq_piece *piece) {
    size_t count = seq_mask_count(piece, &piece->keep);
    for (size_t i = 0; i < piece->headers.count; i++) {
        seq_header *header = &piece->headers.items[i];
        header->first = (uint32_t)seq_mask_rank(&piece->keep, header->begin);
    }
    return seq_piece_set_count(job, piece, count);
}

/* '>' and ';' are never bases, so wherever they stand they open a header or a comment. A piece may
 * therefore start and end within a line of bases, and files that were joined without a final line
 * end read rightly. */
size_t seq_cut_fasta(const seq_piece *piece) {
    size_t line = seq_line_start(piece, piece->size);
    bool open = memchr(piece->bytes + line, '>', piece->size - line) ||
                memchr(piece->bytes + line, ';', piece->size - line);
    return open ? line : piece->size;
}

const seq_sieve SEQ_FASTA_OPENERS = {.values = {'>', '>'}, .ignored = '>' ^ ';', .count = 2};

educe_status seq_split_fasta(educe_job *job, seq_piece *piece) {
    TRY(mark_visible(job, piece));
    TRY(seq_piece_sift(job, piece, &SEQ_FASTA_OPENERS));
    size_t at, end = 0;
    for (seq_hit_walk hits = seq_walk_hits(piece); seq_next_hit(&hits, &at);) {
        if (at < end || at >= piece->size || (piece->bytes[at] != '>' && piece->bytes[at] != ';'))
            continue;
        end = bits_next(piece->newlines.bits.items, at, piece->size);
        const uint8_t *other_end =
            memchr(piece->bytes + at, piece->layout->newline == '\n' ? '\r' : '\n', end - at);
        end = other_end ? (size_t)(other_end - piece->bytes) : end;
        if (piece->bytes[at] == '>')
            TRY(add_header(job, piece, at, end));
        seq_bits_fill(piece->keep.bits.items, at, end, false);
    }
    return count_bases(job, piece);
}

typedef struct {
    size_t begin, bases, plus, end; /* where its header, bases and '+' line start */
    const char *fault;
    bool ran_out; /* so more content might mend it */
} fastq_record;

/* Qualities may start with '@' or '+', so only their length tells where they end. */
static fastq_record read_fastq_record(const seq_piece *piece, size_t at) {
    while (at < piece->size && piece->bytes[at] <= ' ')
        at++;
    fastq_record record = {.begin = at, .ran_out = at == piece->size};
    if (record.ran_out)
        return record;
    if (piece->bytes[at] != '@') {
        record.fault = "a FASTQ record should start here, with '@'";
        return record;
    }
    seq_take_line(piece, &at);
    record.bases = at;
    size_t bases = 0, qualities = 0;
    while (at < piece->size && piece->bytes[at] != '+')
        bases += seq_trim(seq_take_line(piece, &at)).size;
    record.plus = at;
    bool has_plus = at < piece->size;
    if (has_plus)
        seq_take_line(piece, &at);
    while (at < piece->size && qualities < bases)
        qualities += seq_trim(seq_take_line(piece, &at)).size;
    record.end = MIN(at, piece->size);
    record.ran_out = at > piece->size || !has_plus || qualities < bases;
    if (!has_plus)
        record.fault = "this FASTQ record has no '+' line: the file is truncated";
    else if (qualities != bases)
        record.fault = "this FASTQ record does not have one quality for each base";
    return record;
}

size_t seq_cut_fastq(const seq_piece *piece) {
    for (size_t at = 0;;) {
        fastq_record record = read_fastq_record(piece, at);
        if (record.ran_out)
            return record.begin;
        if (record.fault)
            return piece->size; /* for the splitter to report */
        at = record.end;
    }
}

educe_status seq_split_fastq(educe_job *job, seq_piece *piece) {
    TRY(mark_visible(job, piece));
    uint64_t *keep = piece->keep.bits.items;
    for (size_t at = 0;;) {
        fastq_record record = read_fastq_record(piece, at);
        if (record.begin == piece->size)
            return count_bases(job, piece);
        if (record.fault) {
            job_fail(job, EDUCE_BAD_INPUT, "%s", record.fault);
            return seq_piece_blame(job, piece, record.begin);
        }
        TRY(add_header(job, piece, record.begin, record.bases));
        seq_bits_fill(keep, record.begin, record.bases, false);
        seq_bits_fill(keep, record.plus, record.end, false);
        at = record.end;
    }
}
