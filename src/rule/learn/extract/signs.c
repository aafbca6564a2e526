/* The signs by which people find a place in a line: what they are, where they hold, and how the
 * rule language says them. Their costs are a prior. The name just before a value and the number of
 * a field are cheap; text with digits in it is dear, since those vary. */
#include "rule/learn/extract/extract.h"

#include "base/bits.h"
#include "rule/learn/vocabulary/miner.h"
#include "rule/logic/print.h"

#include <math.h>

enum {
    MOST_TOKENS = 5,    /* of a text beside the place */
    NEARBY_TOKENS = 12, /* that may serve as landmarks, on each side */
    LONGEST_TEXT = 40,
    FURTHEST_TEXT = 12 /* at a fixed distance */
};

#define DIGITS_COST 6.0F

static const struct {
    const char *written, *ranges; /* pairs of the first and the last */
} CLASSES[] = {
    {"[0-9]", "09"},    {"[A-Za-z]", "AZaz"},         {"[A-Z]", "AZ"},
    {"[0-9.]", "09.."}, {"[0-9A-Za-z_]", "09AZaz__"}, {"[0-9A-Za-z_.\\-]", "09AZaz__..--"}};

static bool is_in_class(uint32_t code, uint32_t class) {
    for (const char *range = CLASSES[class].ranges; *range; range += 2)
        if (code >= (uint32_t)range[0] && code <= (uint32_t)range[1])
            return true;
    return false;
}

static bool is_digit(uint32_t code) {
    return code - '0' < 10;
}

bool extract_splits_word(code_text line, int32_t at) {
    return at > 0 && at < line.length && learn_is_word_character(line.codes[at - 1]) &&
           learn_is_word_character(line.codes[at]);
}

/* The next edge of a token in a direction. A token is a run of digits, one of other word
 * characters, or one other character. */
static int32_t token_edge(code_text line, int32_t at, int32_t step) {
    do
        at += step;
    while (extract_splits_word(line, at) &&
           is_digit(line.codes[at - 1]) == is_digit(line.codes[at]));
    return at;
}

static code_text part_of(code_text line, int32_t begin, int32_t end) {
    return (code_text){line.codes + begin, end - begin};
}

static bool is_counted(code_text line, int32_t at, uint32_t code) {
    if (code == SIGN_GAP)
        return line.codes[at] == ' ' && (at + 1 == line.length || line.codes[at + 1] != ' ');
    return code == SIGN_ANY || line.codes[at] == code;
}

static int32_t count_between(code_text line, int32_t begin, int32_t end, uint32_t code) {
    int32_t count = 0;
    for (int32_t at = begin; at < end; at++)
        count += is_counted(line, at, code);
    return count;
}

typedef struct {
    educe_job *job;
    code_text line;
    int32_t at;
    extract_signs *signs;
} sign_lister;

static educe_status add(const sign_lister *list, extract_sign sign) {
    bool has_digits = false;
    for (int32_t i = 0; i < sign.text.length; i++)
        has_digits |= is_digit(sign.text.codes[i]);
    sign.cost += has_digits ? DIGITS_COST : 0;
    return sign.text.length > LONGEST_TEXT ? EDUCE_OK : VEC_PUSH(list->job, *list->signs, sign);
}

bool extract_has_word(code_text text) {
    for (int32_t i = 0; i < text.length; i++)
        if (learn_is_word_character(text.codes[i]))
            return true;
    return false;
}

static educe_status add_texts_before(const sign_lister *list, float base) {
    code_text line = list->line;
    int32_t end = list->at, begin;
    while (end > 0 && line.codes[end - 1] == ' ')
        end--;
    if (list->at > 0 && end < list->at)
        TRY(add(list, (extract_sign){SIGN_TEXT, .number = -1,
                                     .text = part_of(line, list->at - 1, list->at), .cost = base}));
    begin = end;
    for (int tokens = 1; tokens <= MOST_TOKENS && begin > 0; tokens++) {
        begin = token_edge(line, begin, -1);
        code_text text = part_of(line, begin, end);
        /* A sign alone may well turn up earlier in another line, and a name seldom does. */
        float cost = base + 0.5F * (float)tokens + (extract_has_word(text) ? 0 : 2);
        TRY(add(list, end < list->at ? (extract_sign){SIGN_WORD, .text = text, .cost = cost}
                                     : (extract_sign){SIGN_TEXT, .number = -text.length,
                                                      .text = text, .cost = cost}));
    }
    return EDUCE_OK;
}

static educe_status add_texts_after(const sign_lister *list, float base, float for_a_word) {
    for (int32_t tokens = 1, end = list->at; tokens <= MOST_TOKENS && end < list->line.length;
         tokens++) {
        end = token_edge(list->line, end, 1);
        code_text text = part_of(list->line, list->at, end);
        float cost = base + (float)tokens + (extract_has_word(text) ? for_a_word : 0);
        TRY(add(list, (extract_sign){SIGN_TEXT, .text = text, .cost = cost}));
    }
    return EDUCE_OK;
}

static educe_status add_classes(const sign_lister *list) {
    for (int32_t offset = -1; offset <= 0; offset++)
        for (uint32_t class = 0; class < COUNT_OF(CLASSES); class ++) {
            int32_t at = list->at + offset;
            bool holds =
                at >= 0 && at < list->line.length && is_in_class(list->line.codes[at], class);
            TRY(add(list, (extract_sign){SIGN_CLASS, !holds, offset, class,
                                         .cost = 4 - 0.1F * (float)class}));
        }
    return EDUCE_OK;
}

/* The count of the separator just passed says both which field this is and where it starts. */
static educe_status add_counts(const sign_lister *list, bool closes) {
    code_text line = list->line;
    int32_t at = list->at, beside = closes ? at : at - 1;
    uint32_t separator = beside >= 0 && beside < line.length ? line.codes[beside] : ' ';
    uint32_t codes[] = {SIGN_ANY, SIGN_GAP, separator};
    size_t count = separator == ' ' || learn_is_word_character(separator) ? 2 : 3;
    for (size_t i = 0; i < count; i++) {
        int32_t behind = count_between(line, 0, at, codes[i]);
        int32_t ahead = count_between(line, at, line.length, codes[i]);
        float base = codes[i] == SIGN_ANY ? 7 : 3;
        TRY(add(list, (extract_sign){SIGN_BEHIND, .number = behind, .code = codes[i],
                                     .cost = at ? base + log2f(1 + (float)behind) : 1}));
        TRY(add(list, (extract_sign){SIGN_AHEAD, .number = ahead, .code = codes[i],
                                     .cost = base + 1 + 2 * log2f(1 + (float)ahead)}));
    }
    return EDUCE_OK;
}

static educe_status add_landmarks_before(const sign_lister *list) {
    code_text line = list->line;
    for (int32_t tokens = 1, end = list->at, begin; end > 0 && tokens <= 2 * NEARBY_TOKENS;
         tokens++, end = begin) {
        begin = token_edge(line, end, -1);
        code_text text = part_of(line, begin, end);
        if (extract_is_blank(*text.codes) || is_digit(*text.codes))
            continue;
        TRY(add(list, (extract_sign){SIGN_EARLIER, .text = text, .cost = 8}));
        int32_t gaps = count_between(line, begin + 1, list->at, SIGN_GAP);
        TRY(add(list, (extract_sign){SIGN_BEHIND, .number = gaps, .code = SIGN_GAP, .text = text,
                                     .cost = 7 + log2f(1 + (float)gaps)}));
        if (tokens > 1 && list->at - begin <= FURTHEST_TEXT)
            TRY(add(list, (extract_sign){SIGN_TEXT, .number = begin - list->at, .text = text,
                                         .cost = 9}));
    }
    return EDUCE_OK;
}

static educe_status add_landmarks_after(const sign_lister *list) {
    code_text line = list->line;
    for (int32_t tokens = 1, begin = list->at, end; begin < line.length && tokens <= NEARBY_TOKENS;
         tokens++, begin = end) {
        end = token_edge(line, begin, 1);
        if (tokens == 1 || is_digit(line.codes[begin]))
            continue;
        if (!extract_is_blank(line.codes[begin]))
            TRY(add(list,
                    (extract_sign){SIGN_LATER, .text = part_of(line, begin, end), .cost = 8.5F}));
        if (count_between(line, list->at, begin, line.codes[begin]))
            continue;
        int32_t further = end < line.length ? token_edge(line, end, 1) : end;
        TRY(add(list, (extract_sign){SIGN_NEXT, .text = part_of(line, begin, further), .cost = 6}));
    }
    return EDUCE_OK;
}

educe_status extract_list_signs(educe_job *job, code_text line, int32_t at, bool closes,
                                extract_signs *signs) {
    sign_lister list = {job, line, at, signs};
    TRY(add_texts_before(&list, closes ? 6 : 2));
    /* The words of a piece are what varies. */
    TRY(add_texts_after(&list, closes ? 0 : 5, closes ? 0 : 5));
    TRY(add_classes(&list));
    TRY(add_counts(&list, closes));
    TRY(add_landmarks_before(&list));
    return add_landmarks_after(&list);
}

static void settle(const extract_sign *sign, uint64_t *places, int32_t at, bool holds) {
    if (holds == sign->negated)
        bits_clear(places, (size_t)at);
}

static void apply_from_the_right(const extract_sign *sign, code_text line, uint64_t *places) {
    int32_t count = 0;
    bool found = false;
    for (int32_t at = line.length; at >= 0; at--) {
        bool starts = extract_spells(line, at, sign->text);
        if (sign->kind == SIGN_AHEAD)
            found = (count += at < line.length && is_counted(line, at, sign->code)) == sign->number;
        else if (sign->kind == SIGN_NEXT && at < line.length && line.codes[at] == *sign->text.codes)
            found = starts;
        settle(sign, places, at, found);
        found |= sign->kind == SIGN_LATER && starts;
    }
}

static void apply_from_the_left(const extract_sign *sign, code_text line, uint64_t *places) {
    int32_t count = 0, word_end = 0;
    bool seen = !sign->text.length;
    for (int32_t at = 0; at <= line.length; at++) {
        settle(sign, places, at,
               sign->kind == SIGN_WORD
                   ? word_end < at && extract_spells(line, word_end - sign->text.length, sign->text)
                   : seen && (sign->kind == SIGN_EARLIER || count == sign->number));
        if (at == line.length)
            break;
        bool starts = sign->text.length && extract_spells(line, at, sign->text);
        count = starts ? 0 : count + is_counted(line, at, sign->code);
        seen |= starts;
        word_end = line.codes[at] == ' ' ? word_end : at + 1;
    }
}

void extract_apply_sign(const extract_sign *sign, code_text line, uint64_t *places) {
    if (sign->kind == SIGN_AHEAD || sign->kind == SIGN_NEXT || sign->kind == SIGN_LATER) {
        apply_from_the_right(sign, line, places);
    } else if (sign->kind != SIGN_TEXT && sign->kind != SIGN_CLASS) {
        apply_from_the_left(sign, line, places);
    } else {
        for (int32_t at = 0, there = sign->number; at <= line.length; at++, there++)
            settle(sign, places, at,
                   sign->kind == SIGN_TEXT ? extract_spells(line, there, sign->text)
                                           : there >= 0 && there < line.length &&
                                                 is_in_class(line.codes[there], sign->code));
    }
}

static void write_quoted(text_buffer *text, code_text codes) {
    AUTO_FREE text_buffer plain = {0};
    extract_add_codes(&plain, codes);
    print_quoted(text, plain.bytes, plain.size,
                 plain.size && memchr(plain.bytes, '\'', plain.size) ? '"' : '\'');
    text->failed |= plain.failed;
}

static void write_term(text_buffer *text, const char *variable, int32_t offset) {
    text_add_string(text, variable);
    if (offset)
        text_format(text, " - %d", -offset);
}

static void write_start(text_buffer *text, const char *variable, int32_t offset, code_text codes) {
    write_term(text, variable, offset);
    text_add_string(text, codes.length == 1 ? " is " : " starts ");
    write_quoted(text, codes);
}

/* Writes `format`, with T for the text as an event, F for its first character and C for its count.
 */
static void fill_in(const extract_sign *sign, const char *format, text_buffer *text) {
    for (; *format; format++)
        if (*format == 'T') {
            text_add_string(text, sign->text.length == 1 ? "" : "starts ");
            write_quoted(text, sign->text);
        } else if (*format == 'F') {
            write_quoted(text, (code_text){sign->text.codes, 1});
        } else if (*format == 'C') {
            text_format(text, "exactly %d ", sign->number);
            if (sign->code >= SIGN_GAP)
                text_add_string(text, sign->code == SIGN_GAP ? "gap" : "[^\\r\\n]");
            else
                write_quoted(text, (code_text){&sign->code, 1});
        } else {
            text_add_char(text, *format);
        }
}

static void write_positive(const extract_sign *sign, text_buffer *text) {
    switch (sign->kind) {
    case SIGN_TEXT:
        write_start(text, "x", sign->number, sign->text);
        break;
    case SIGN_WORD:
        text_add_string(text, "only ' ' before x since (");
        write_start(text, "it", -sign->text.length,
                    (code_text){sign->text.codes, sign->text.length + 1});
        text_add_char(text, ')');
        break;
    case SIGN_CLASS:
        write_term(text, "x", sign->number);
        text_format(text, " is %s", CLASSES[sign->code].written);
        break;
    case SIGN_BEHIND:
        fill_in(sign,
                sign->text.length ? "C before x since T and no '\\n' before x since T"
                                  : "C before x since '\\n' or start",
                text);
        break;
    case SIGN_AHEAD:
        fill_in(sign, "C at or after x until '\\n' or end", text);
        break;
    case SIGN_NEXT:
        fill_in(sign, "no (it is F or it is '\\n') at or after x until T", text);
        break;
    case SIGN_EARLIER:
        fill_in(sign, "no '\\n' before x since T", text);
        break;
    case SIGN_LATER:
        fill_in(sign, "no '\\n' after x until T", text);
        break;
    }
}

void extract_write_sign(const extract_sign *sign, text_buffer *text) {
    bool is_compound = sign->kind != SIGN_TEXT && sign->kind != SIGN_CLASS;
    text_add_string(text, !sign->negated ? "" : is_compound ? "not (" : "not ");
    write_positive(sign, text);
    text_add_string(text, sign->negated && is_compound ? ")" : "");
}
