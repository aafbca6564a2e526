#include "categories/dialect.h"

#include <educe/samples.h>

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* A mark is its own token. */
enum {
    BAD = 256,
    END,
    NAME,
    LITERAL,
    PRINT,
    WHILE,
    IF,
    ELSE,
    BREAK,
    TYPE
};

typedef struct {
    const dialect *speech;
    const char *at, *end;
    int token;
    educe_string text, type;
} parser;

static bool skip(parser *p, const char *text) {
    size_t size = text ? strlen(text) : 0;
    bool is_there = size && size <= (size_t)(p->end - p->at) && !memcmp(p->at, text, size);
    p->at += is_there ? size : 0;
    return is_there;
}

static bool skip_block_comment(parser *p) {
    for (size_t depth = 1; depth;) {
        if (p->at == p->end)
            return false;
        if (skip(p, p->speech->closer))
            depth--;
        else if (p->speech->nests_comments && skip(p, p->speech->opener))
            depth++;
        else
            p->at++;
    }
    return true;
}

static bool skip_gap(parser *p) {
    for (;;) {
        if (skip(p, p->speech->opener)) {
            if (!skip_block_comment(p))
                return false;
        } else if (skip(p, p->speech->line_comment)) {
            while (p->at < p->end && *p->at != '\n')
                p->at++;
        } else if (!skip(p, " ") && (p->speech->has_lines || !skip(p, "\n"))) {
            return true;
        }
    }
}

static int read_text(parser *p) {
    while (p->at < p->end && *p->at != '\n') {
        if (p->speech->doubles_quotes && skip(p, "''"))
            continue;
        if (skip(p, "'"))
            return LITERAL;
        if (!p->speech->has_escapes || !skip(p, "\\"))
            p->at++;
        else if (!skip(p, "'") && !skip(p, "\\") && !skip(p, "n"))
            break;
    }
    return BAD;
}

static int read_word(parser *p) {
    const dialect *speech = p->speech;
    const char *keywords[] = {"print",
                              "while",
                              "if",
                              "else",
                              speech->has_break ? "break" : "",
                              speech->has_types ? "type" : ""};
    const char *from = p->at;
    while (p->at < p->end && (isalnum((uint8_t)*p->at) || (speech->has_hyphens && *p->at == '-')))
        p->at++;
    size_t size = p->at - from;
    p->text = (educe_string){from, size};
    for (int i = 0; i < (int)COUNT_OF(keywords); i++)
        if (strlen(keywords[i]) == size &&
            !(speech->is_caseless ? strncasecmp : strncmp)(from, keywords[i], size))
            return PRINT + i;
    return NAME;
}

static int read_token(parser *p) {
    if (!skip_gap(p))
        return BAD;
    if (p->at == p->end)
        return END;
    if (skip(p, "'"))
        return read_text(p);
    if (isalpha((uint8_t)*p->at))
        return read_word(p);
    if (!isdigit((uint8_t)*p->at))
        return (uint8_t)*p->at++;
    while (p->at < p->end && isdigit((uint8_t)*p->at))
        p->at++;
    return LITERAL;
}

static bool take(parser *p, int token) {
    if (p->token != token)
        return false;
    p->token = read_token(p);
    return true;
}

static bool parse_sum(parser *p) {
    do {
        if (!take(p, NAME) && !take(p, LITERAL) && !(take(p, '(') && parse_sum(p) && take(p, ')')))
            return false;
    } while (take(p, '+') || take(p, '*'));
    return true;
}

static bool parse_until(parser *p, int last, bool is_in_loop);

static bool parse_block(parser *p, bool is_in_loop) {
    return take(p, '{') && parse_until(p, '}', is_in_loop);
}

static bool parse_statement(parser *p, bool is_in_loop) {
    int end = p->speech->has_lines ? '\n' : ';';
    if (take(p, '\n'))
        return true;
    if (take(p, PRINT))
        return parse_sum(p) && take(p, end);
    if (take(p, WHILE))
        return parse_sum(p) && parse_block(p, true);
    if (take(p, IF))
        return parse_sum(p) && parse_block(p, is_in_loop) &&
               (!take(p, ELSE) || parse_block(p, is_in_loop));
    if (take(p, BREAK))
        return is_in_loop && take(p, end);
    if (take(p, TYPE)) {
        p->type = p->text;
        return take(p, NAME) && take(p, end);
    }
    bool is_type = p->type.size && p->type.size == p->text.size &&
                   !memcmp(p->type.bytes, p->text.bytes, p->text.size);
    return take(p, NAME) && (is_type ? take(p, NAME) : take(p, '=') && parse_sum(p)) &&
           take(p, end);
}

static bool parse_until(parser *p, int last, bool is_in_loop) {
    while (!take(p, last))
        if (!parse_statement(p, is_in_loop))
            return false;
    return true;
}

educe_status dialect_ask(void *user, const char *bytes, size_t size, bool *accepted) {
    parser p = {.speech = user, .at = size ? bytes : ""};
    p.end = p.at + size;
    p.token = read_token(&p);
    *accepted = parse_until(&p, END, false);
    return EDUCE_OK;
}

typedef struct {
    const dialect *speech;
    rng *random;
    text_buffer *out;
} writer;

static bool one_in(writer *w, size_t count) {
    return !rng_below(w->random, count);
}

static void put(writer *w, const char *text) {
    text_add_string(w->out, text);
}

static void write_name(writer *w) {
    static const char *const names[] = {"x",    "y",     "n",    "sum",  "left", "right",
                                        "size", "count", "item", "row2", "top",  "width"};
    put(w, names[rng_below(w->random, COUNT_OF(names))]);
    if (w->speech->has_hyphens && one_in(w, 3)) {
        put(w, "-");
        write_name(w);
    }
}

static void write_prose(writer *w) {
    static const char *const words[] = {"the", "end", "of",  "it,", "if",   "a",
                                        "new", "one", "is:", "42",  "here", "(or not)"};
    for (size_t left = 1 + rng_below(w->random, 4); left--;) {
        put(w, words[rng_below(w->random, COUNT_OF(words))]);
        put(w, left ? " " : "");
    }
}

static void write_block_comment(writer *w) {
    text_format(w->out, "%s ", w->speech->opener);
    write_prose(w);
    put(w, one_in(w, 2) ? "\n" : " ");
    if (w->speech->nests_comments && one_in(w, 3))
        write_block_comment(w);
    write_prose(w);
    text_format(w->out, " %s ", w->speech->closer);
}

static void write_comment(writer *w) {
    if (w->speech->opener && (!w->speech->line_comment || one_in(w, 2))) {
        write_block_comment(w);
    } else if (w->speech->line_comment) {
        text_format(w->out, "%s ", w->speech->line_comment);
        write_prose(w);
        put(w, "\n");
    }
}

static void write_quoted(writer *w) {
    static const char *const escapes[] = {"\\'", "\\\\", "\\n"};
    put(w, "'");
    write_prose(w);
    if ((w->speech->doubles_quotes || w->speech->has_escapes) && one_in(w, 3)) {
        put(w, w->speech->doubles_quotes ? "''" : escapes[rng_below(w->random, COUNT_OF(escapes))]);
        write_prose(w);
    }
    put(w, "'");
}

static void write_sum(writer *w, size_t depth) {
    if (depth && one_in(w, 5)) {
        put(w, "(");
        write_sum(w, depth - 1);
        put(w, ")");
    } else if (one_in(w, 4)) {
        write_quoted(w);
    } else if (one_in(w, 3)) {
        text_format(w->out, "%d", (int)rng_below(w->random, 120));
    } else {
        write_name(w);
    }
    if (one_in(w, 3)) {
        put(w, one_in(w, 2) ? " + " : "*");
        write_sum(w, depth);
    }
}

static void write_keyword(writer *w, const char *text) {
    bool is_upper = w->speech->is_caseless && one_in(w, 2);
    for (; *text; text++)
        text_add_char(w->out, (char)(is_upper ? toupper(*text) : *text));
}

static void write_statements(writer *w, size_t depth, bool is_in_loop);

static void write_block(writer *w, size_t depth, bool is_in_loop) {
    put(w, " {\n");
    write_statements(w, depth - 1, is_in_loop);
    put(w, "}");
}

static void write_statement(writer *w, size_t depth, bool is_in_loop) {
    if (depth && one_in(w, 3)) {
        bool is_loop = one_in(w, 2);
        write_keyword(w, is_loop ? "while " : "if ");
        write_sum(w, 1);
        write_block(w, depth, is_loop || is_in_loop);
        if (!is_loop && one_in(w, 2)) {
            write_keyword(w, " else");
            write_block(w, depth, is_in_loop);
        }
        put(w, "\n");
        return;
    }
    if (is_in_loop && w->speech->has_break && one_in(w, 3)) {
        write_keyword(w, "break");
    } else if (one_in(w, 3)) {
        write_keyword(w, "print ");
        write_sum(w, 2);
    } else {
        write_name(w);
        put(w, " = ");
        write_sum(w, 2);
    }
    put(w, w->speech->has_lines ? "\n" : ";\n");
}

static void write_statements(writer *w, size_t depth, bool is_in_loop) {
    for (size_t left = 1 + rng_below(w->random, 3); left--;) {
        if (!w->speech->comments_only_at_top && one_in(w, 4))
            write_comment(w);
        write_statement(w, depth, is_in_loop);
    }
}

void dialect_write(const dialect *speech, rng *random, text_buffer *out) {
    writer w = {speech, random, out};
    if (speech->comments_only_at_top)
        write_comment(&w);
    write_statements(&w, 2, false);
}
