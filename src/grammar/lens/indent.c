/* Encoding takes two passes. The first finds the lines, since only a closing bracket tells that
 * the line ends before it were joined. The second measures them. */
#include "grammar/lens/indent.h"

#include "base/bits.h"

#include <ctype.h>

enum {
    TAB_WIDTH = 8,
    ASCII = 128,
    JOINED = TOKEN_SPAN_MARK /* a line end that is none, between the passes */
};

void indent_coder_release(indent_coder *coder) {
    void *arrays[] = {coder->core.items,         coder->origins.items,   coder->lines.items,
                      coder->line_origins.items, coder->line_ends.items, coder->columns.items,
                      coder->brackets.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static inline bool is_blank(uint32_t letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\f';
}

/* The size of the sign if the text has it at `at`, and otherwise 0. */
static size_t sign_at(const char *sign, const uint32_t *text, size_t at, size_t count) {
    size_t size = 0;
    for (; sign[size]; size++)
        if (at + size == count || text[at + size] != (uint8_t)sign[size])
            return 0;
    return size;
}

typedef struct {
    educe_job *job;
    indent_coder *coder;
    const indentation *indent;
    const uint32_t *text;
    size_t count, at;
    size_t unclosed_until[MAX_SIGNS]; /* so that no stretch is searched twice for a quote */
} line_finder;

static inline void put(line_finder *finder, uint32_t token, size_t origin) {
    indent_coder *coder = finder->coder;
    if (coder->keeps_origins)
        coder->line_origins.items[coder->lines.count] = origin;
    coder->lines.items[coder->lines.count++] = token;
}

static bool is_word_start(const line_finder *finder) {
    return !finder->indent->spaced || !finder->at || finder->text[finder->at - 1] == '\n' ||
           is_blank(finder->text[finder->at - 1]);
}

static bool is_in_brackets(const line_finder *finder) {
    size_t depth = finder->coder->brackets.count;
    return depth && finder->coder->brackets.items[depth - 1].joins;
}

/* Of a quote or a bracket. In brackets no blank need part them from a comma or the like. */
static bool may_open(const line_finder *finder) {
    uint32_t before = finder->at ? finder->text[finder->at - 1] : ' ';
    return is_word_start(finder) ||
           (is_in_brackets(finder) && before < ASCII && ispunct((int)before));
}

/* Where signs also occur in bare text, what spans lines must end one, lest it pair by accident. */
static bool may_span_lines_to(const line_finder *finder, size_t end) {
    if (!finder->indent->spaced || is_in_brackets(finder))
        return true;
    while (end < finder->count && is_blank(finder->text[end]))
        end++;
    for (size_t i = 0; i < finder->indent->sign_count; i++)
        if (finder->indent->signs[i].role == SIGN_COMMENT &&
            sign_at(finder->indent->signs[i].text, finder->text, end, finder->count))
            return true;
    return end == finder->count || finder->text[end] == '\n';
}

/* Where the quoted text that begins here ends, or 0. */
static size_t quote_end(line_finder *finder, size_t number, size_t size) {
    const indent_sign *sign = &finder->indent->signs[number];
    const uint32_t *text = finder->text;
    if (finder->at < finder->unclosed_until[number])
        return 0;
    bool spans_lines = false;
    size_t at = finder->at + size;
    for (; at < finder->count; at++) {
        if (text[at] == '\\') {
            at += 1 + (sign_at("\r\n", text, at + 1, finder->count) > 0);
        } else if (text[at] == '\n') {
            if (sign->role == SIGN_QUOTE)
                break;
            spans_lines = true;
        } else if (sign_at(sign->text, text, at, finder->count)) {
            if (finder->indent->spaced && sign_at(sign->text, text, at + size, finder->count))
                at += 2 * size - 1;
            else if (!spans_lines || may_span_lines_to(finder, at + size))
                return at + size;
            else
                break;
        }
    }
    finder->unclosed_until[number] = at;
    return 0;
}

static educe_status follow_bracket(line_finder *finder, const char *pair) {
    indent_coder *coder = finder->coder;
    uint32_t letter = finder->text[finder->at];
    if (letter == (uint8_t)pair[0])
        return VEC_PUSH(finder->job, coder->brackets,
                        (open_bracket){(uint8_t)pair[1], coder->line_ends.count, may_open(finder)});
    if (letter != (uint8_t)pair[1] || !coder->brackets.count ||
        coder->brackets.items[coder->brackets.count - 1].closer != letter)
        return EDUCE_OK;
    open_bracket closed = coder->brackets.items[--coder->brackets.count];
    if (closed.joins && may_span_lines_to(finder, finder->at + 1))
        while (coder->line_ends.count > closed.line_ends)
            coder->lines.items[coder->line_ends.items[--coder->line_ends.count]] = JOINED;
    return EDUCE_OK;
}

/* Moves past a comment or a continued line end, if this sign begins one. */
static bool skip_sign(line_finder *finder, sign_role role, size_t size) {
    const uint32_t *text = finder->text;
    if (role == SIGN_COMMENT && is_word_start(finder)) {
        while (finder->at < finder->count && text[finder->at] != '\n')
            finder->at++;
        return true;
    }
    size_t end = finder->at + size;
    size_t line_end =
        sign_at("\n", text, end, finder->count) + sign_at("\r\n", text, end, finder->count);
    if (role != SIGN_CONTINUE || !line_end)
        return false;
    put(finder, JOINED, finder->at);
    finder->at = end + line_end;
    return true;
}

/* At a letter with which some sign begins. Of several quotes, the longest sign counts. */
static educe_status follow_signs(line_finder *finder) {
    size_t end = finder->at + 1, quote_size = 0;
    for (size_t i = 0; i < finder->indent->sign_count; i++) {
        const indent_sign *sign = &finder->indent->signs[i];
        size_t size = sign_at(sign->text, finder->text, finder->at, finder->count);
        if (sign->role == SIGN_JOIN) {
            TRY(follow_bracket(finder, sign->text));
        } else if (size && skip_sign(finder, sign->role, size)) {
            return EDUCE_OK;
        } else if ((sign->role == SIGN_QUOTE || sign->role == SIGN_LONG_QUOTE) &&
                   size > quote_size && may_open(finder)) {
            size_t found = quote_end(finder, i, size);
            end = found ? found : end;
            quote_size = found ? size : quote_size;
        }
    }
    for (; finder->at < end; finder->at++) {
        uint32_t letter = finder->text[finder->at];
        put(finder, letter == '\n' && finder->indent->spaced ? JOINED : letter, finder->at);
    }
    return EDUCE_OK;
}

static educe_status find_lines(line_finder *finder) {
    indent_coder *coder = finder->coder;
    uint64_t special[ASCII / 64] = {0};
    bits_set(special, '\n');
    for (size_t i = 0; i < finder->indent->sign_count; i++) {
        const indent_sign *sign = &finder->indent->signs[i];
        bits_set(special, (uint8_t)sign->text[0]);
        bits_set(special, (uint8_t)sign->text[sign->role == SIGN_JOIN]);
    }
    coder->lines.count = coder->line_ends.count = coder->brackets.count = 0;
    TRY(VEC_RESERVE(finder->job, coder->lines, finder->count + 1));
    if (coder->keeps_origins)
        TRY(VEC_RESERVE(finder->job, coder->line_origins, finder->count + 1));
    while (finder->at < finder->count) {
        uint32_t letter = finder->text[finder->at];
        if (letter >= ASCII || !bits_get(special, letter)) {
            put(finder, letter, finder->at++);
        } else if (letter != '\n') {
            TRY(follow_signs(finder));
        } else {
            if (coder->brackets.count)
                TRY(VEC_PUSH(finder->job, coder->line_ends, (uint32_t)coder->lines.count));
            put(finder, TOKEN_NEWLINE, finder->at++);
        }
    }
    put(finder, TOKEN_NEWLINE, finder->count);
    return EDUCE_OK;
}

/* `at` is a place in the lines. */
static inline educe_status emit(educe_job *job, indent_coder *coder, uint32_t token, size_t at) {
    if (coder->keeps_origins)
        TRY(VEC_PUSH(job, coder->origins, coder->line_origins.items[at]));
    return VEC_PUSH(job, coder->core, token);
}

static uint32_t innermost(const indent_coder *coder) {
    return coder->columns.count ? coder->columns.items[coder->columns.count - 1] : 0;
}

static educe_status move_to_column(educe_job *job, indent_coder *coder, uint32_t column,
                                   size_t at) {
    for (; column < innermost(coder); coder->columns.count--)
        TRY(emit(job, coder, TOKEN_DEDENT, at));
    if (column == innermost(coder))
        return EDUCE_OK;
    TRY(VEC_PUSH(job, coder->columns, column));
    return emit(job, coder, TOKEN_INDENT, at);
}

static size_t skip_blanks(const uint32_t *lines, size_t at, uint32_t *column) {
    for (; is_blank(lines[at]) || lines[at] == JOINED; at++)
        *column += lines[at] == '\t' ? TAB_WIDTH - *column % TAB_WIDTH : lines[at] == ' ';
    return at;
}

/* The size of the hanging sign at `at`, if a blank and more text follow it. */
static size_t hanging_sign_at(const indent_coder *coder, const indentation *indent, size_t at) {
    const uint32_t *lines = coder->lines.items;
    for (size_t i = 0; i < indent->sign_count; i++) {
        if (indent->signs[i].role != SIGN_HANG)
            continue;
        size_t size = sign_at(indent->signs[i].text, lines, at, coder->lines.count);
        if (size && is_blank(lines[at + size]) &&
            lines[skip_blanks(lines, at + size, &(uint32_t){0})] != TOKEN_NEWLINE)
            return size;
    }
    return 0;
}

static void drop_last_blanks(indent_coder *coder) {
    while (is_blank(coder->core.items[coder->core.count - 1]))
        coder->core.count--;
    coder->origins.count = MIN(coder->origins.count, coder->core.count);
}

/* From its first letter to its NEWLINE, at which `at` is left. */
static educe_status emit_line(educe_job *job, indent_coder *coder, size_t *at) {
    const uint32_t *lines = coder->lines.items;
    for (;;) {
        size_t from = *at;
        while (lines[*at] < TOKEN_MARK)
            ++*at;
        TRY(VEC_APPEND(job, coder->core, lines + from, *at - from));
        if (coder->keeps_origins)
            TRY(VEC_APPEND(job, coder->origins, coder->line_origins.items + from, *at - from));
        drop_last_blanks(coder);
        if (lines[*at] == TOKEN_NEWLINE)
            return emit(job, coder, TOKEN_NEWLINE, *at);
        TRY(emit(job, coder, ' ', *at));
        *at = skip_blanks(lines, *at, &(uint32_t){0});
    }
}

educe_status indent_encode(educe_job *job, indent_coder *coder, const indentation *indent,
                           const uint32_t *text, size_t count) {
    TRY(find_lines(&(line_finder){job, coder, indent, text, .count = count}));
    const uint32_t *lines = coder->lines.items;
    coder->core.count = coder->origins.count = coder->columns.count = 0;
    TRY(VEC_RESERVE(job, coder->core, 1));
    for (size_t at = 0; at < coder->lines.count; at++) {
        uint32_t column = 0;
        at = skip_blanks(lines, at, &column);
        if (lines[at] == TOKEN_NEWLINE)
            continue;
        TRY(move_to_column(job, coder, column, at));
        for (size_t size; (size = hanging_sign_at(coder, indent, at));) {
            for (column += size; size; size--, at++)
                TRY(emit(job, coder, lines[at], at));
            at = skip_blanks(lines, at, &column);
            TRY(move_to_column(job, coder, column, at));
        }
        TRY(emit_line(job, coder, &at));
    }
    return move_to_column(job, coder, 0, coder->lines.count - 1);
}

static educe_status add_spaces(educe_job *job, vec_u32 *text, size_t count) {
    TRY(VEC_RESERVE(job, *text, text->count + count));
    while (count--)
        text->items[text->count++] = ' ';
    return EDUCE_OK;
}

/* Writes what the marks suggest, without asking whether they make sense. */
static educe_status lay_out(educe_job *job, indent_coder *coder, const uint32_t *core, size_t count,
                            uint32_t step, vec_u32 *text) {
    size_t line_start = 0;
    uint32_t closed = 0; /* the column of the block that this line has closed */
    bool is_hanging = false;
    coder->columns.count = text->count = 0;
    for (size_t at = 0; at < count; at++) {
        size_t width = text->count - line_start;
        if (core[at] == TOKEN_NEWLINE) {
            TRY(VEC_PUSH(job, *text, '\n'));
            line_start = text->count;
            closed = 0;
        } else if (core[at] == TOKEN_DEDENT) {
            closed = innermost(coder);
            coder->columns.count -= coder->columns.count > 0;
        } else if (core[at] == TOKEN_INDENT) {
            is_hanging = width;
            TRY(add_spaces(job, text, is_hanging));
            uint32_t column = width ? width + 1 : closed ? closed - 1 : innermost(coder) + step;
            TRY(VEC_PUSH(job, coder->columns, column));
        } else if (!is_blank(core[at]) || (width && !is_hanging)) {
            size_t from = at;
            while (at + 1 < count && core[at + 1] < TOKEN_MARK)
                at++;
            TRY(add_spaces(job, text, width ? 0 : innermost(coder)));
            TRY(VEC_APPEND(job, *text, core + from, at + 1 - from));
            is_hanging = false;
        }
    }
    return EDUCE_OK;
}

static bool equal_but_for_blanks(const uint32_t *a, const uint32_t *a_end, const uint32_t *b,
                                 const uint32_t *b_end) {
    while (a < a_end || b < b_end) {
        if (a < a_end && b < b_end && *a == *b) {
            a++;
            b++;
        } else if (a < a_end && is_blank(*a)) {
            a++;
        } else if (b < b_end && is_blank(*b)) {
            b++;
        } else {
            return false;
        }
    }
    return true;
}

educe_status indent_decode(educe_job *job, indent_coder *coder, const indentation *indent,
                           const uint32_t *core, size_t count, uint32_t step, vec_u32 *text,
                           bool *fits) {
    TRY(VEC_RESERVE(job, *text, 1));
    TRY(lay_out(job, coder, core, count, step, text));
    TRY(indent_encode(job, coder, indent, text->items, text->count));
    const uint32_t *again = coder->core.items;
    *fits = count ? equal_but_for_blanks(core, core + count, again, again + coder->core.count)
                  : !coder->core.count;
    return EDUCE_OK;
}
