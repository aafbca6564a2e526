/* One match a line. */
#include "rule/match/printer.h"

enum {
    CHUNK_ENTRIES = 4096,
    STEP_BYTES = 16,
    LONGEST_REPEATED = 3 * STEP_BYTES
};

typedef uint32_t line_step __attribute__((vector_size(STEP_BYTES)));

/* The lines after `previous` whose numbers have its head. Counted from one tail to the next, each
 * is the same but for its first bytes, and usually one store. Moves `at` past them. */
static char *repeat_line(char *to, sequence_text previous, const speller *known,
                         const uint64_t *numbers, size_t *at, size_t end) {
    size_t size = previous.size, before_tail = size - SPELLER_TAIL_DIGITS - 1, i = *at;
    char rotated[LONGEST_REPEATED] = {[SPELLER_TAIL_DIGITS] = '\n'};
    memcpy(rotated + SPELLER_TAIL_DIGITS + 1, previous.bytes, before_tail);
    memcpy(to, previous.bytes, before_tail);
    line_step first;
    memcpy(&first, rotated, sizeof first);
    const uint32_t *tails = known->tails;
    uint64_t least = known->least;
#pragma GCC unroll 4
    for (; i < end; i++, to += size) {
        if (numbers[i] - least >= SPELLER_TAILS)
            break;
        line_step step = first | (line_step){tails[numbers[i] - least]};
        memcpy(to + before_tail, &step, sizeof step);
        if (size > STEP_BYTES)
            memcpy(to + before_tail + STEP_BYTES, rotated + STEP_BYTES,
                   LONGEST_REPEATED - STEP_BYTES);
    }
    *at = i;
    return to;
}

static char *write_entries(char *to, sequence_text prefix, const uint64_t *numbers, size_t at,
                           size_t end, speller *columns, size_t arity) {
    for (size_t column = at % arity; at < end;) {
        speller *known = &columns[column];
        column = column + 1 < arity ? column + 1 : 0;
        char *line = to;
        to = speller_write(known, printer_write_prefix(to, prefix), numbers[at++],
                           column ? '\t' : '\n');
        if (arity == 1 && known->least && to - line <= LONGEST_REPEATED)
            to = repeat_line(to, (sequence_text){line, (size_t)(to - line)}, known, numbers, &at,
                             end);
    }
    return to;
}

educe_status match_print_positions(educe_job *job, match_printer *printer,
                                   const match_batch *batch) {
    educe_match_batch numbered;
    TRY(match_number(job, &printer->numbering, batch, &numbered));
    speller columns[FORMULA_MAX_LOCALS];
    for (size_t i = 0; i < batch->arity; i++)
        columns[i] = printer->numbers;
    const uint64_t *numbers = numbered.numbers;
    for (size_t i = 0, at = 0; i < numbered.run_count; i++) {
        const educe_match_run *run = &numbered.runs[i];
        sequence_text prefix = printer_prefix(printer, run->file, run->record);
        for (size_t end; at < run->end; at = end) {
            end = MIN(run->end, at + CHUNK_ENTRIES);
            char *to = text_room(&printer->out,
                                 (end - at) * (prefix.size + SPELLER_ROOM) + 2 * LONGEST_REPEATED);
            if (!to)
                return job_no_memory(job);
            text_end_at(&printer->out,
                        write_entries(to, prefix, numbers, at, end, columns, batch->arity));
            TRY(printer_flush(job, printer, false));
        }
    }
    return EDUCE_OK;
}
