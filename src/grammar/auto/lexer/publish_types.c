#include "grammar/auto/lexer/publish_types.h"

typedef struct {
    publisher *out;
    const lexicon *lex;
    grammar_items items;
} type_writer;

static void type_writer_release(type_writer *w) {
    free(w->items.items);
}

static educe_status add_run(type_writer *w, const piece_run *run) {
    for (size_t i = 0; i < run->count; i++)
        TRY(auto_publish_letters(w->out, run->at[i].letters, run->at[i].repeat, &w->items));
    return EDUCE_OK;
}

static educe_status add_blank(type_writer *w, bool is_glued) {
    TRY(auto_publish_letters(w->out, auto_blanks_of(w->lex->learner->model->layout.common),
                             REPEAT_ONCE, &w->items));
    w->items.items[w->items.count - 1].glued = is_glued;
    return EDUCE_OK;
}

static educe_status add_form(type_writer *w, const token_form *form, uint32_t token) {
    uint32_t units = GRAMMAR_NONE;
    if (form->unit_count)
        TRY(auto_publish_nonterminal(w->out, NULL, true, &units));
    for (size_t u = 0; u < form->unit_count; u++) {
        TRY(add_run(w, &form->units[u]));
        TRY(auto_publish_sequence(w->out, units, &w->items));
    }
    TRY(add_run(w, &form->head));
    if (form->unit_count)
        TRY(VEC_PUSH(w->out->job, w->items, item_call(units, form->repeat)));
    TRY(add_run(w, &form->tail));
    if (w->lex->types[form->type].needs_blank)
        TRY(add_blank(w, false));
    return auto_publish_sequence(w->out, token, &w->items);
}

static educe_status add_literal(type_writer *w, word text, bool caseless, uint32_t head) {
    TRY(auto_publish_literal(w->out, text, caseless, &w->items));
    return auto_publish_sequence(w->out, head, &w->items);
}

/* Another spelling of a keyword that may have any case. */
static bool is_respelling(const lexicon *lex, size_t type) {
    for (size_t other = 0; other < lex->type_count; other++)
        if (other != type && lex->types[other].is_caseless && !lex->types[type].is_caseless &&
            lex->types[other].joins == lex->types[type].joins &&
            word_equal_in_any_case(lex->types[other].example, lex->types[type].example))
            return true;
    return false;
}

static educe_status except_keywords(type_writer *w, uint32_t token) {
    uint32_t except = GRAMMAR_NONE;
    for (size_t type = 0; type < w->lex->type_count; type++) {
        const token_type *literal = &w->lex->types[type];
        if (!literal->is_reserved || is_respelling(w->lex, type))
            continue;
        if (except == GRAMMAR_NONE)
            TRY(auto_publish_exceptions(w->out, token, &except));
        TRY(add_literal(w, literal->example, literal->is_caseless, except));
    }
    return EDUCE_OK;
}

typedef enum {
    NAMED_NAME,
    NAMED_NUMBER,
    NAMED_STRING,
    NAMED_PATTERN,
    NAMED_COMMENT,
    NAMED_OTHER,
    TOKEN_NAMES
} token_name;

static token_name name_of(const token_type *family) {
    word text = family->example;
    if (family->kind == TOKEN_TEXT)
        return text.at[text.size - 1] == '\n' ? NAMED_COMMENT
               : text.at[0] == '/'            ? NAMED_PATTERN
                                              : NAMED_STRING;
    return family->kind == TOKEN_NAME     ? NAMED_NAME
           : family->kind == TOKEN_NUMBER ? NAMED_NUMBER
                                          : NAMED_OTHER;
}

/* As an alternative of `head`. */
static educe_status add_token(type_writer *w, token_name name, uint32_t head, uint32_t *token) {
    static const char *const names[TOKEN_NAMES] = {"NAME",    "NUMBER",  "STRING",
                                                   "PATTERN", "COMMENT", "TOKEN"};
    TRY(auto_publish_nonterminal(w->out, names[name], true, token));
    if (name == NAMED_NAME)
        TRY(except_keywords(w, *token));
    TRY(VEC_PUSH(w->out->job, w->items, item_call(*token, REPEAT_ONCE)));
    return auto_publish_sequence(w->out, head, &w->items);
}

static educe_status add_type(type_writer *w, size_t type, uint32_t head) {
    const lexicon *lex = w->lex;
    uint32_t tokens[TOKEN_NAMES];
    memset(tokens, 0xff, sizeof tokens);
    for (size_t f = 0; f < lex->forms.count; f++) {
        const token_type *family = &lex->types[lex->forms.items[f].type];
        token_name name = name_of(family);
        if (family->joins != type)
            continue;
        if (tokens[name] == GRAMMAR_NONE)
            TRY(add_token(w, name, head, &tokens[name]));
        TRY(add_form(w, &lex->forms.items[f], tokens[name]));
    }
    for (size_t i = 0; i < lex->lexemes.count; i++) {
        const lexeme *token = &lex->lexemes.items[i];
        if (token->is_odd && lex->types[token->type].joins == type)
            TRY(add_literal(w, token->text, false, head));
    }
    for (size_t other = 0; other < lex->type_count; other++) {
        const token_type *literal = &lex->types[other];
        if (literal->joins != type || literal->kind != TOKEN_LITERAL || is_respelling(lex, other))
            continue;
        TRY(auto_publish_literal(w->out, literal->example, literal->is_caseless, &w->items));
        if (lex->types[type].needs_blank)
            TRY(add_blank(w, true));
        TRY(auto_publish_sequence(w->out, head, &w->items));
    }
    return EDUCE_OK;
}

educe_status lexicon_publish(publisher *out, const lexicon *lex, uint32_t nonterminals[MAX_TYPES]) {
    AUTO(type_writer_release) type_writer w = {.out = out, .lex = lex};
    for (size_t type = 0; type < lex->type_count; type++)
        if (lex->types[type].count || ((lex->types[type].is_peer || lex->types[type].is_narrowed) &&
                                       lex->types[type].joins == type)) {
            TRY(auto_publish_nonterminal(out, NULL, false, &nonterminals[type]));
            TRY(add_type(&w, type, nonterminals[type]));
        }
    return EDUCE_OK;
}
