/* One match a line. Neighbouring positions differ only in their last digits, so all that comes
 * before those is spelled once and copied. */
#include "rule/match/printer.h"

enum {
    TAIL_DIGITS = 4,
    TAIL_VALUES = 10000,
    HEAD_BYTES = 32,
    CHUNK_ENTRIES = 512
};

typedef struct {
    char bytes[HEAD_BYTES];
    size_t size;
    uint64_t least; /* the number whose tail is all zeros */
    uint64_t span;  /* of the numbers that have this head: TAIL_VALUES, or 0 */
} head;

/* The four digits of each tail, the first in the lowest byte. */
static educe_status spell_tails(educe_job *job, match_printer *printer) {
    TRY(ALLOCATE(job, printer->tails, TAIL_VALUES));
    for (uint32_t tail = 0; tail < TAIL_VALUES; tail++)
        printer->tails[tail] = 0x30303030 + (tail / 1000 | tail / 100 % 10 << 8 |
                                             tail / 10 % 10 << 16 | tail % 10 << 24);
    return EDUCE_OK;
}

static void add_and_remember(match_printer *printer, const educe_position *position, head *known) {
    size_t start = printer->out.size;
    printer_add_position(printer, position);
    known->size = printer->out.size - start - TAIL_DIGITS;
    known->least = position->number - position->number % TAIL_VALUES;
    known->span = known->least && known->size <= HEAD_BYTES ? TAIL_VALUES : 0;
    if (known->span)
        memcpy(known->bytes, printer->out.bytes + start, known->size);
}

/* Prints the entries from `at` on while their heads are known, and returns where it stopped. Each
 * head is copied as `copied` bytes. It is inlined so that this and the arity can be constants. */
static inline __attribute__((always_inline)) size_t add_quickly(match_printer *printer,
                                                                const uint64_t *numbers, size_t at,
                                                                size_t end, const head *heads,
                                                                size_t arity, size_t copied) {
    char chunk[CHUNK_ENTRIES * (HEAD_BYTES + TAIL_DIGITS + 1) + sizeof(uint64_t)], *next = chunk;
    const uint32_t *tails = printer->tails;
    head only = heads[0];
    end = MIN(end, at + CHUNK_ENTRIES);
    for (size_t column = at % arity; at < end; at++) {
        const head *known = arity == 1 ? &only : &heads[column];
        uint64_t tail = numbers[at] - known->least;
        if (tail >= known->span)
            break;
        column = column + 1 < arity ? column + 1 : 0;
        uint64_t ending = tails[tail] | (uint64_t)(column ? '\t' : '\n') << 32;
        memcpy(next, known->bytes, copied);
        memcpy(next + known->size, &ending, sizeof ending);
        next += known->size + TAIL_DIGITS + 1;
    }
    text_add(&printer->out, chunk, (size_t)(next - chunk));
    return at;
}

educe_status match_print_positions(educe_job *job, match_printer *printer,
                                   const match_batch *batch) {
    educe_match_batch numbered;
    TRY(match_number(job, &printer->numbering, batch, &numbered));
    if (!printer->tails)
        TRY(spell_tails(job, printer));
    head heads[FORMULA_MAX_LOCALS];
    size_t at = 0;
    for (size_t i = 0; i < numbered.run_count; i++) {
        const educe_match_run *run = &numbered.runs[i];
        memset(heads, 0, batch->arity * sizeof *heads);
        while (at < run->end) {
            educe_position position = {run->file, run->record, numbered.numbers[at]};
            add_and_remember(printer, &position, &heads[at % batch->arity]);
            text_add_char(&printer->out, ++at % batch->arity ? '\t' : '\n');
            at =
                batch->arity == 1 && heads[0].size <= HEAD_BYTES / 2
                    ? add_quickly(printer, numbered.numbers, at, run->end, heads, 1, HEAD_BYTES / 2)
                    : add_quickly(printer, numbered.numbers, at, run->end, heads, batch->arity,
                                  HEAD_BYTES);
        }
    }
    return EDUCE_OK;
}
