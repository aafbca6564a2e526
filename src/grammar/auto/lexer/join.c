#include "grammar/auto/lexer/join.h"

#include "grammar/auto/lexer/phrases.h"

enum {
    MAX_PHRASES_TRIED = 30,
    OPERAND_ROLES_TRIED = 5
};

/* Whether the type may replace the other all over the first few phrases that have that one, and
 * over those that have it in a new role. */
static bool may_replace(lexicon *lex, uint8_t type, uint8_t replaced) {
    byteset roles[BYTESET_SIZE] = {0};
    for (size_t p = 0, tried = 0; p < lex->phrases.count && tried < MAX_PHRASES_TRIED; p++) {
        word phrase = lex->phrases.items[p];
        if (!memchr(phrase.at, replaced, phrase.size) ||
            (!lexicon_count_new_roles(phrase, replaced, roles, true) &&
             tried >= MAX_PHRASES_TRIED / 2))
            continue;
        tried++;
        for (size_t i = 0; i < phrase.size; i++)
            lexicon_spell(lex, phrase.at[i] == replaced ? type : phrase.at[i], i);
        if (!lexicon_ask_spelled(lex))
            return false;
    }
    return true;
}

static bool ask_changed(lexicon *lex, word phrase, size_t at, uint8_t type, size_t beside,
                        uint8_t neighbour) {
    for (size_t i = 0; i < phrase.size; i++)
        lexicon_spell(lex, i == at ? type : i == beside ? neighbour : phrase.at[i], i);
    return lexicon_ask_spelled(lex);
}

/* Whether both get the same verdicts at that place when an operand beside it is of another type. */
static bool agree_at(lexicon *lex, word phrase, size_t at, uint8_t other) {
    for (size_t beside = at ? at - 1 : 1; beside <= at + 1 && beside < phrase.size; beside += 2)
        for (size_t type = 0; type < lex->type_count && is_operand(&lex->types[phrase.at[beside]]);
             type++)
            if (is_operand(&lex->types[type]) && type != phrase.at[beside] &&
                ask_changed(lex, phrase, at, phrase.at[at], beside, type) !=
                    ask_changed(lex, phrase, at, other, beside, type))
                return false;
    return true;
}

/* Asks with `a < b` made `a < b < b`, for the type at that place. */
static bool ask_chained(lexicon *lex, word phrase, size_t at, uint8_t type) {
    for (size_t i = 0; i < phrase.size + 2; i++)
        lexicon_spell(lex, i == at || i == at + 2 ? type : phrase.at[i <= at + 1 ? i : i - 2], i);
    return lexicon_ask_spelled(lex);
}

static bool chain_alike(lexicon *lex, word phrase, size_t at, uint8_t other) {
    return at + 1 == phrase.size || !is_operand(&lex->types[phrase.at[at + 1]]) ||
           ask_chained(lex, phrase, at, phrase.at[at]) == ask_chained(lex, phrase, at, other);
}

/* In the samples, `<` may always follow a variable, as `=` must. */
static bool agree_on_operands(lexicon *lex, uint8_t a, uint8_t b) {
    AUTO(map_release) map64 tried = {0};
    for (size_t p = 0; p < lex->phrases.count; p++) {
        word phrase = lex->phrases.items[p];
        for (size_t at = 0; at < phrase.size && tried.count < OPERAND_ROLES_TRIED; at++) {
            if ((phrase.at[at] != a && phrase.at[at] != b) ||
                !auto_is_new(lex->learner, &tried, phrase_role(phrase, at)))
                continue;
            if (!agree_at(lex, phrase, at, a + b - phrase.at[at]) ||
                !chain_alike(lex, phrase, at, a + b - phrase.at[at]))
                return false;
        }
    }
    return true;
}

/* Where lines matter, a comment that ends its line does the same as a line end. */
static bool may_join(const token_type *a, const token_type *b) {
    if (a->kind == TOKEN_LITERAL && b->kind == TOKEN_LITERAL)
        return word_equal_in_any_case(a->example, b->example);
    return (a->kind != TOKEN_LITERAL && b->kind != TOKEN_LITERAL) ||
           (a->example.at[a->example.size - 1] == '\n' &&
            b->example.at[b->example.size - 1] == '\n');
}

static bool are_alike(const token_type *a, const token_type *b) {
    return a->kind == b->kind && may_join(a, b);
}

static bool are_peers(const token_type *a, const token_type *b) {
    return a->kind == TOKEN_LITERAL && b->kind == TOKEN_LITERAL &&
           a->is_reserved == b->is_reserved &&
           is_alpha(a->example.at[0]) == is_alpha(b->example.at[0]);
}

/* The more frequent one stands in for both. */
static void join(lexicon *lex, size_t a, size_t b, bool as_peers) {
    size_t kept = as_peers && lex->types[b].count > lex->types[a].count ? b : a,
           gone = a + b - kept;
    size_t invalid = lexer_make_phrases(lex);
    byteset moved = {0};
    for (size_t type = 0; type < lex->type_count; type++)
        if (lex->types[type].joins == gone) {
            lex->types[type].joins = kept;
            byteset_add(&moved, type);
        }
    lex->types[gone].is_peer = as_peers || lex->types[gone].kind != TOKEN_LITERAL;
    if (lexer_make_phrases(lex) <= invalid)
        return;
    BYTESET_EACH (type, &moved)
        lex->types[type].joins = gone;
    lexer_make_phrases(lex);
}

static void join_types(lexicon *lex, bool (*is_pair)(const token_type *, const token_type *)) {
    for (size_t b = 0; b < lex->type_count; b++)
        for (size_t a = 0; a < b && lex->types[b].count; a++) {
            /* Numbers differ in few places, as where one must be whole, and those are found later.
             */
            bool are_numbers =
                lex->types[a].kind == TOKEN_NUMBER && lex->types[b].kind == TOKEN_NUMBER;
            if (lex->types[a].count && is_pair(&lex->types[a], &lex->types[b]) &&
                may_replace(lex, a, b) && (are_numbers || may_replace(lex, b, a)) &&
                (is_pair != are_peers || agree_on_operands(lex, a, b)))
                join(lex, a, b, is_pair == are_peers);
        }
}

void lexer_join_families(lexicon *lex) {
    join_types(lex, are_alike);
    join_types(lex, may_join);
}

void lexer_join_peers(lexicon *lex) {
    join_types(lex, are_peers);
}

void lexer_set_apart(lexicon *lex, uint8_t peer) {
    for (size_t type = 0; type < lex->type_count; type++)
        if (word_equal_in_any_case(lex->types[type].example, lex->types[peer].example) &&
            lex->types[type].joins == lex->types[peer].joins && type != peer)
            lex->types[type].joins = peer;
    lex->types[peer].joins = peer;
    lexer_make_phrases(lex);
}
