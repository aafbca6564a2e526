/* Samples for learning temporal logic. Each line is a trace such as 0,1;1,1 whose steps are rows.
 * A line of dashes divides the positive traces from the negative ones, and those from the rest. */
#include "rule/sequence/split/splitters.h"

enum {
    TRACE_SECTIONS = 2
};

bool seq_is_trace_divider(sequence_text line) {
    return seq_text_starts(seq_trim(line), "---");
}

size_t seq_cut_trace(const seq_piece *piece, unsigned *next_section) {
    size_t size = seq_line_start(piece, piece->size);
    *next_section = piece->section;
    for (size_t at = 0; at < size && *next_section < TRACE_SECTIONS;)
        *next_section += seq_is_trace_divider(seq_take_line(piece, &at));
    return size;
}

static educe_status add_step(educe_job *job, seq_piece *piece, size_t begin, size_t end) {
    size_t first = piece->separators.count, values = 0;
    bool valid = true;
    for (size_t at = begin; at < end; at++) {
        char c = (char)piece->bytes[at];
        if (c == ',')
            TRY(VEC_PUSH(job, piece->separators, (uint32_t)at));
        else if (!seq_is_blank(c))
            valid &= (c == '0' || c == '1') && values++ == piece->separators.count - first;
    }
    size_t width = piece->layout->width;
    if (!valid || values != width || piece->separators.count - first != width - 1) {
        sequence_text step = seq_piece_text(piece, begin, end);
        if (memmem(step.bytes, step.size, "::", 2))
            job_fail(job, EDUCE_BAD_INPUT,
                     "'::' makes this trace infinite; only finite ones are read");
        else
            job_fail(job, EDUCE_BAD_INPUT, "the step '%.*s' is not %zu values of 0 or 1",
                     SEQ_EXCERPT(step), width);
        return seq_piece_blame(job, piece, begin);
    }
    TRY(VEC_PUSH(job, piece->begins, (uint32_t)begin));
    TRY(VEC_PUSH(job, piece->ends, (uint32_t)end));
    return VEC_PUSH(job, piece->rows, (seq_row){(uint32_t)first, (uint32_t)width - 1});
}

static educe_status add_trace(educe_job *job, seq_piece *piece, size_t begin, size_t end) {
    TRY(VEC_PUSH(job, piece->headers,
                 (seq_header){.begin = (uint32_t)begin, .first = (uint32_t)piece->rows.count}));
    while (begin < end) {
        const uint8_t *semicolon = memchr(piece->bytes + begin, ';', end - begin);
        size_t step_end = semicolon ? (size_t)(semicolon - piece->bytes) : end;
        TRY(add_step(job, piece, begin, step_end));
        begin = step_end + 1;
    }
    return EDUCE_OK;
}

educe_status seq_split_trace(educe_job *job, seq_piece *piece) {
    piece->begins.count = piece->ends.count = piece->rows.count = piece->separators.count = 0;
    piece->first_negative = 0;
    for (size_t at = 0; at < piece->size && piece->section < TRACE_SECTIONS;) {
        sequence_text line = seq_trim(seq_take_line(piece, &at));
        size_t begin = (size_t)((const uint8_t *)line.bytes - piece->bytes);
        if (seq_is_trace_divider(line))
            piece->section++;
        else if (line.size)
            TRY(add_trace(job, piece, begin, begin + line.size));
        if (piece->section == 0)
            piece->first_negative = piece->rows.count;
    }
    return seq_piece_set_count(job, piece, piece->rows.count);
}
