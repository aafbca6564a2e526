#include "grammar/auto/lenses/records.h"

enum {
    MOST_SKIPPED = 16, /* bytes of a file's magic number, which its checksum may leave out */
    LONGEST_TAIL = 8,
    FILES_TRIED = 12,
    /* One byte matches by chance once in 256 times, and some thousand guesses are made. */
    FEWEST_DIFFERENT = 4
};

bool checksum_next(size_t *number, bool is_binary, span_mark *field) {
    static const numeral binary[] = {{NUMERAL_BIG_ENDIAN, 4},
                                     {NUMERAL_LITTLE_ENDIAN, 4},
                                     {NUMERAL_BIG_ENDIAN, 2},
                                     {NUMERAL_LITTLE_ENDIAN, 2},
                                     {NUMERAL_BIG_ENDIAN, 1}};
    static const numeral text[] = {{NUMERAL_HEX, 8},
                                   {NUMERAL_UPPER_HEX, 8},
                                   {NUMERAL_HEX, 2},
                                   {NUMERAL_UPPER_HEX, 2},
                                   {NUMERAL_DECIMAL, 3}};
    for (; *number < COUNT_OF(binary) * CHECKSUM_KINDS; ++*number) {
        size_t way = *number / CHECKSUM_KINDS;
        checksum_kind kind = *number % CHECKSUM_KINDS;
        bool is_full = way < 2, is_byte = is_binary ? way == 4 : !is_full;
        if (kind <= CHECKSUM_ADLER32 ? !is_full : kind == CHECKSUM_XOR && !is_byte)
            continue;
        *field = (span_mark){MARK_CHECKSUM, kind, .written = is_binary ? binary[way] : text[way]};
        ++*number;
        return true;
    }
    return false;
}

bool checksum_holds(const span_mark *field, word text, size_t start, size_t end) {
    uint8_t bytes[NUMERAL_ROOM];
    return start < end && end + field->written.width <= text.size &&
           word_has_at(
               text, end,
               (word){bytes, field_write_checksum(field, text.at + start, end - start, bytes)});
}

static word sample_at(const record_reader *r, size_t number) {
    educe_string sample = r->p->asking->corpus.items[number];
    return (word){(const uint8_t *)sample.bytes, sample.size};
}

/* `gap` bytes stand between what it covers and the checksum. */
static bool ends_all_files(const record_reader *r, const span_mark *field, size_t skipped,
                           size_t gap, size_t tail) {
    size_t count = MIN(r->p->asking->corpus.count, (size_t)FILES_TRIED),
           width = field->written.width;
    word different[FEWEST_DIFFERENT];
    size_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        word text = sample_at(r, i);
        uint8_t bytes[NUMERAL_ROOM];
        if (text.size <= skipped + gap + width + tail)
            return false;
        size_t at = text.size - tail - width, known = 0;
        field_write_checksum(field, text.at + skipped, at - gap - skipped, bytes);
        if (!word_has_at(text, at, (word){bytes, width}))
            return false;
        while (known < seen && !word_has_at(text, at, different[known]))
            known++;
        if (known == seen && seen < FEWEST_DIFFERENT)
            different[seen++] = word_part(text, at, at + width);
    }
    return seen == FEWEST_DIFFERENT;
}

static bool is_checked(record_reader *r, size_t tail) {
    word text = sample_at(r, 0);
    size_t last = text.size - tail - 1;
    uint8_t other = text.at[last] == '0' ? '1' : '0';
    return !ASK(r->p, word_part(text, 0, last), {&other, 1}, word_from(text, last + 1));
}

void checksum_find_in_files(record_reader *r) {
    span_mark field;
    for (size_t number = 0; checksum_next(&number, r->is_binary, &field) && prober_may_grow(r->p);)
        for (size_t tail = 0; tail <= LONGEST_TAIL; tail++)
            for (size_t skipped = 0; skipped <= MOST_SKIPPED; skipped++)
                for (size_t gap = 0; gap <= !r->is_binary; gap++)
                    if (ends_all_files(r, &field, skipped, gap, tail) && is_checked(r, tail)) {
                        r->file_checksum = (checksum_place){field, (int)skipped};
                        r->file_gap = gap;
                        r->file_tail = tail;
                        return;
                    }
}
