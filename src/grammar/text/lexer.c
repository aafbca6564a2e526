#include "grammar/text/lexer.h"

#include "base/utf8.h"

#include <utf8proc.h>

enum {
    MAX_TEXT_SIZE = 1 << 30
};

typedef struct {
    educe_job *job;
    const char *name, *at, *end;
    uint32_t line, column;
} scanner;

static const struct {
    const char *text;
    char kind;
} long_signs[] = {{"->", LEXEME_DEFINES},
                  {"::=", LEXEME_DEFINES},
                  {"→", LEXEME_DEFINES},
                  {"<-", LEXEME_IF},
                  {":-", LEXEME_IF},
                  {"←", LEXEME_IF},
                  {"λ", '\\'}};

static educe_status fail_here(const scanner *scan, const char *problem) {
    return job_fail_at(scan->job, EDUCE_BAD_INPUT, scan->name, scan->line, scan->column, "%s",
                       problem);
}

static bool looks_at(const scanner *scan, const char *text) {
    size_t size = strlen(text);
    return (size_t)(scan->end - scan->at) >= size && !memcmp(scan->at, text, size);
}

static bool at_line_end(const scanner *scan) {
    return scan->at == scan->end || *scan->at == '\n' || *scan->at == '\r';
}

static educe_status advance(scanner *scan) {
    int32_t letter = 0;
    ssize_t width = utf8proc_iterate((const uint8_t *)scan->at, scan->end - scan->at, &letter);
    if (width < 0)
        return fail_here(scan, "the grammar is not UTF-8");
    scan->at += width;
    bool ends_line = letter == '\n' || (letter == '\r' && !looks_at(scan, "\n"));
    scan->line += ends_line;
    scan->column = ends_line ? 1 : scan->column + 1;
    return EDUCE_OK;
}

static educe_status skip_blanks(scanner *scan) {
    while (scan->at < scan->end) {
        if (*scan->at == '#') {
            while (!at_line_end(scan))
                scan->at++;
        } else if (*scan->at == ' ' || (*scan->at >= '\t' && *scan->at <= '\r') ||
                   looks_at(scan, "\u00a0") || looks_at(scan, "\ufeff")) {
            TRY(advance(scan));
        } else {
            break;
        }
    }
    return EDUCE_OK;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_name_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
}

static educe_status scan_while(scanner *scan, bool (*belongs)(char)) {
    do
        TRY(advance(scan));
    while (scan->at < scan->end && belongs(*scan->at));
    return EDUCE_OK;
}

static educe_status scan_quoted(scanner *scan, char closing) {
    scanner opening = *scan;
    TRY(advance(scan));
    for (bool escaped = false; !at_line_end(scan);) {
        char c = *scan->at;
        TRY(advance(scan));
        if (c == closing && !escaped)
            return EDUCE_OK;
        escaped = c == '\\' && !escaped;
    }
    return fail_here(&opening, closing == ']' ? "this class is not closed on its line"
                                              : "this literal is not closed on its line");
}

static educe_status scan_sign(scanner *scan, char *kind) {
    for (size_t i = 0; i < COUNT_OF(long_signs); i++) {
        if (looks_at(scan, long_signs[i].text)) {
            *kind = long_signs[i].kind;
            for (const char *end = scan->at + strlen(long_signs[i].text); scan->at < end;)
                TRY(advance(scan));
            return EDUCE_OK;
        }
    }
    if (looks_at(scan, "“") || looks_at(scan, "‘"))
        return fail_here(scan, "a curly quote: literals take straight ones");
    scanner sign = *scan;
    TRY(advance(scan));
    if (*kind && strchr("=()|&?*+{},;:.~-/\\", *kind))
        return EDUCE_OK;
    if (!*kind)
        return fail_here(&sign, "a zero byte: the grammar must be UTF-8 text");
    return job_fail_at(scan->job, EDUCE_BAD_INPUT, scan->name, sign.line, sign.column,
                       "unexpected \"%.*s\": letters of the input go in quotes",
                       (int)(scan->at - sign.at), sign.at);
}

/* The size of the <label> or </label> that stands here, or 0. */
static size_t tag_size(const scanner *scan) {
    const char *name = scan->at + (looks_at(scan, "</") ? 2 : 1), *end = name;
    while (*scan->at == '<' && end < scan->end && is_name_letter(*end))
        end++;
    return end > name && end < scan->end && *end == '>' && !is_digit(*name) ? end + 1 - scan->at
                                                                            : 0;
}

static educe_status scan_lexeme(scanner *scan, char *kind) {
    char first = *kind = *scan->at;
    size_t tag = tag_size(scan);
    if (tag) {
        *kind = LEXEME_TAG;
        scan->at += tag;
        scan->column += tag;
        return EDUCE_OK;
    }
    if (first == '"' || first == '\'') {
        *kind = LEXEME_LITERAL;
        return scan_quoted(scan, first);
    }
    if (first == '[')
        return scan_quoted(scan, ']');
    if (is_name_letter(first))
        *kind = is_digit(first) ? LEXEME_NUMBER : LEXEME_NAME;
    else if (first != '%')
        return scan_sign(scan, kind);
    return scan_while(scan, is_digit(first) ? is_digit : is_name_letter);
}

const lexeme *lexeme_after_brackets(const lexeme *opening) {
    size_t depth = 0;
    do {
        depth += (opening->kind == '(') - (opening->kind == ')');
        opening++;
    } while (depth && opening->kind != LEXEME_END);
    return opening;
}

/* A clause need not have an arrow, so it is told from a continued line by its indentation. */
static bool begins_statement(const lexeme *word, const lexeme *statement) {
    if (word->line == word[-1].line)
        return false;
    if (word->kind != LEXEME_NAME)
        return word->kind == LEXEME_DIRECTIVE;
    if (word[1].kind == LEXEME_DEFINES || word[1].kind == ':')
        return true;
    return lexeme_is_applied(word) && word->column <= statement->column &&
           !strchr("=<|&(,", word[-1].kind);
}

/* `flat` ends in a LEXEME_END. */
static educe_status group_statements(educe_job *job, const lexeme *flat, lexeme_list *lexemes) {
    const lexeme *statement = NULL;
    for (const lexeme *word = flat;; word++) {
        bool is_end = word->kind == LEXEME_END || word->kind == ';';
        if (statement && (is_end || begins_statement(word, statement))) {
            const lexeme *last = word - 1;
            lexeme end = {LEXEME_END, 0, last->line, last->column, last->text + last->size};
            end.column += utf8_count(last->text, last->size);
            TRY(VEC_PUSH(job, *lexemes, end));
            statement = NULL;
        }
        if (word->kind == LEXEME_END)
            return EDUCE_OK;
        if (!is_end) {
            statement = statement ? statement : word;
            TRY(VEC_PUSH(job, *lexemes, *word));
        }
    }
}

educe_status lexer_split(educe_job *job, const char *name, const char *text, size_t size,
                         lexeme_list *lexemes) {
    if (size > MAX_TEXT_SIZE)
        return job_fail_at(job, EDUCE_LIMIT, name, 0, 0, "a grammar may have up to 1 GiB");
    text = size ? text : "";
    scanner scan = {job, name, text, text + size, 1, 1};
    if (looks_at(&scan, "\xff\xfe") || looks_at(&scan, "\xfe\xff"))
        return fail_here(&scan, "the grammar is UTF-16: save it as UTF-8");
    if (looks_at(&scan, "\ufeff"))
        scan.at += strlen("\ufeff");
    AUTO_FREE lexeme_list flat = {0};
    for (;;) {
        TRY(skip_blanks(&scan));
        lexeme word = {LEXEME_END, 0, scan.line, scan.column, scan.at};
        if (scan.at < scan.end)
            TRY(scan_lexeme(&scan, &word.kind));
        word.size = scan.at - word.text;
        TRY(VEC_PUSH(job, flat, word));
        if (word.kind == LEXEME_END)
            return group_statements(job, flat.items, lexemes);
    }
}
