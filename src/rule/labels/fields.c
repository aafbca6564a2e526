#include "rule/labels/fields.h"

#include "rule/sequence/letter_test.h"

#include <math.h>
#include <strings.h>

label_lines label_lines_of(const text_buffer *text) {
    label_lines lines = {text->bytes, text->bytes + text->size, '\n', 0};
    if (text->size >= 3 && memcmp(text->bytes, "\xef\xbb\xbf", 3) == 0)
        lines.next += 3;
    if (!memchr(text->bytes, '\n', text->size))
        lines.line_end = '\r';
    return lines;
}

/* A spreadsheet's error in the first cell is no comment. */
static bool starts_with_failed_formula(sequence_text line) {
    static const char *const errors[] = {"#REF!", "#N/A", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!"};
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (seq_text_starts(line, errors[i]))
            return true;
    return false;
}

bool label_next_raw_line(label_lines *lines, sequence_text *line) {
    if (lines->next >= lines->end)
        return false;
    const char *start = lines->next;
    const char *stop = memchr(start, lines->line_end, (size_t)(lines->end - start));
    lines->next = stop ? stop + 1 : lines->end;
    lines->number++;
    *line = (sequence_text){start, (size_t)((stop ? stop : lines->end) - start)};
    return true;
}

bool label_is_skipped(sequence_text line) {
    line = seq_trim(line);
    return !line.size || (*line.bytes == '#' && !starts_with_failed_formula(line));
}

bool label_next_line(label_lines *lines, sequence_text *line) {
    while (label_next_raw_line(lines, line))
        if (!label_is_skipped(*line))
            return true;
    return false;
}

bool label_is_among(sequence_text field, const char *words) {
    while (*words) {
        size_t size = strcspn(words, " ");
        if (size == field.size && strncasecmp(words, field.bytes, size) == 0)
            return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

/* R writes 1e+05 and NumPy 1.700000000000000000e+01, but a spreadsheet's 1.23457E+06 has lost
 * digits. */
static bool parse_scientific(sequence_text field, uint64_t *number) {
    const char *plus = memchr(field.bytes, '+', field.size);
    double value;
    if (!plus || !letter_parse_number(field.bytes, field.size, false, &value) || value > 0x1p53 ||
        value != floor(value))
        return false;
    *number = (uint64_t)value;
    double digits = (double)(plus - field.bytes) - 2; /* less the point and the e */
    return digits <= 3 || pow(10, digits) > value;
}

bool label_parse_whole(sequence_text field, uint64_t *number) {
    size_t at = 0;
    uint64_t value = 0;
    for (; at < field.size && field.bytes[at] >= '0' && field.bytes[at] <= '9'; at++) {
        if (value > (UINT64_MAX - 9) / 10)
            return false;
        value = value * 10 + (uint64_t)(field.bytes[at] - '0');
    }
    if (!at)
        return false;
    if (at + 1 < field.size && field.bytes[at] == '.')
        for (at++; at < field.size && field.bytes[at] == '0';)
            at++;
    *number = value;
    return at == field.size || parse_scientific(field, number);
}

bool label_parse_span(sequence_text field, label_span *span) {
    *span = (label_span){.prefix = {field.bytes, 0}};
    if (label_parse_whole(field, &span->low))
        return true;
    const char *colon = memrchr(field.bytes, ':', field.size);
    if (colon) {
        span->prefix.size = (size_t)(colon - field.bytes);
        field = (sequence_text){colon + 1, field.size - span->prefix.size - 1};
    }
    static const char *const dashes[] = {"-", "..", "\xe2\x80\x93"};
    for (size_t i = 0; i < COUNT_OF(dashes); i++) {
        const char *dash = memmem(field.bytes, field.size, dashes[i], strlen(dashes[i]));
        if (!dash)
            continue;
        size_t before = (size_t)(dash - field.bytes), skipped = before + strlen(dashes[i]);
        sequence_text high = {field.bytes + skipped, field.size - skipped};
        span->is_range = true;
        return label_parse_whole(seq_trim((sequence_text){field.bytes, before}), &span->low) &&
               label_parse_whole(seq_trim(high), &span->high);
    }
    return label_parse_whole(field, &span->low);
}

label_answer label_answer_of(sequence_text word) {
    if (label_is_among(word, "+1 + yes y true t positive pos"))
        return ANSWER_YES;
    if (label_is_among(word, "-1 - \xe2\x88\x92 no n false f negative neg"))
        return ANSWER_NO;
    uint64_t number;
    if (label_parse_whole(word, &number) && number <= 1)
        return number ? ANSWER_YES : ANSWER_NO;
    return ANSWER_OTHER;
}
