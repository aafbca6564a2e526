#include "grammar/auto/lexer/operators.h"

#include "grammar/auto/lexer/phrases.h"
#include "grammar/auto/table/layout.h"

enum {
    TOUCHES_TRIED = 2
};

typedef enum {
    SHAPE_SINGLE,
    SHAPE_DOUBLE,      /* as `&&` */
    SHAPE_WITH_EQUALS, /* as `+=` */
    SHAPE_OTHER
} operator_shape;

#define OPERATOR_MARKS "!%&*+-/<=>^|~"

static operator_shape shape_of(word text) {
    return text.size == 1             ? SHAPE_SINGLE
           : text.size > 2            ? SHAPE_OTHER
           : text.at[1] == '='        ? SHAPE_WITH_EQUALS
           : text.at[0] == text.at[1] ? SHAPE_DOUBLE
                                      : SHAPE_OTHER;
}

static bool stands_for_operators(const lexicon *lex, size_t type) {
    for (size_t other = 0; other < lex->type_count; other++)
        if (lex->types[other].joins == type && lex->types[other].kind == TOKEN_LITERAL &&
            is_one_of(lex->types[other].example.at[0], OPERATOR_MARKS))
            return true;
    return false;
}

/* Its type, or MAX_TYPES. */
static size_t find_literal(const lexicon *lex, word text) {
    for (size_t type = 0; type < lex->type_count; type++)
        if (word_equal(lex->types[type].example, text))
            return type;
    return MAX_TYPES;
}

/* It must be one token, and must not merely turn what follows into a comment. */
static void try_operator(lexicon *lex, uint8_t peer, word text) {
    word_room room;
    if (find_literal(lex, text) != MAX_TYPES || !lexicon_type_takes(lex, peer, text, MAX_HOSTS) ||
        lexicon_type_takes(lex, peer, room_splice(&room, word_of(" " JUNK), 0, 0, text), 1) ||
        (text.size > 1 &&
         lexicon_type_takes(lex, peer, room_splice(&room, text, 1, 1, word_of(" ")), MAX_HOSTS)))
        return;
    size_t added = lexicon_add_type(lex, TOKEN_LITERAL, text);
    if (added == MAX_TYPES)
        return;
    lex->types[added].joins = peer;
    lex->types[added].is_peer = true;
}

/* Those of the shapes that the type and its peers have, and of all if they are many. */
static void find_peers_of(lexicon *lex, uint8_t type) {
    size_t peers = lexicon_count_peers(lex, type), shapes[SHAPE_OTHER + 1] = {0};
    for (size_t other = 0; other < lex->type_count; other++)
        if (lex->types[other].joins == type)
            shapes[shape_of(lex->types[other].example)]++;
    lexicon_find_hosts(lex, type);
    for (const char *mark = OPERATOR_MARKS; *mark; mark++) {
        uint8_t doubled[] = {*mark, *mark}, with_equals[] = {*mark, '='};
        if (peers >= MANY_PEERS)
            try_operator(lex, type, (word){doubled, 1});
        if (peers >= MANY_PEERS || shapes[SHAPE_DOUBLE])
            try_operator(lex, type, (word){doubled, 2});
        if (peers >= MANY_PEERS || shapes[SHAPE_WITH_EQUALS])
            try_operator(lex, type, (word){with_equals, 2});
    }
}

/* `--a` has been read as `- -a` if no sample has `a--`. */
static void join_lexemes(lexicon *lex, size_t first_added) {
    size_t kept = 0;
    for (size_t i = 0; i < lex->lexemes.count; i++) {
        lexeme *last = &lex->lexemes.items[kept - (kept > 0)], next = lex->lexemes.items[i];
        word both = {last->text.at, last->text.size + next.text.size};
        size_t type = kept && last->text.at + last->text.size == next.text.at
                          ? find_literal(lex, both)
                          : MAX_TYPES;
        if (type == MAX_TYPES || type < first_added)
            lex->lexemes.items[kept++] = next;
        else
            *last = (lexeme){.text = both, .sample = next.sample, .type = type};
    }
    lex->lexemes.count = kept;
    lexer_make_phrases(lex);
}

void lexer_find_operators(lexicon *lex) {
    size_t first_added = lex->type_count;
    for (size_t type = 0; type < lex->type_count; type++)
        if (lex->types[type].count && stands_for_operators(lex, type))
            find_peers_of(lex, type);
    join_lexemes(lex, first_added);
}

/* A longer token begins with a shorter one and the first letter of another. */
static void part_prefixes(lexicon *lex, word longer, const byteset touching[BYTESET_SIZE]) {
    for (size_t type = 0; type < lex->type_count; type++) {
        word prefix = lex->types[type].example;
        if (lex->types[type].kind != TOKEN_LITERAL || prefix.size >= longer.size ||
            !word_has_at(longer, 0, prefix))
            continue;
        uint8_t left = longer.at[prefix.size - 1], right = longer.at[prefix.size];
        if (is_punctuation(left) && is_punctuation(right) && !byteset_has(&touching[left], right))
            auto_add_fusion(&lex->learner->model->layout, byteset_of(left), byteset_of(right));
    }
}

static bool ask_touching(lexicon *lex, word phrase, size_t at) {
    for (size_t i = 0; i < phrase.size; i++) {
        size_t gap_place = lex->spelled.size;
        lexicon_spell(lex, phrase.at[i], i);
        if (i == at + 1 && lex->spelled.size > gap_place && lex->spelled.bytes[gap_place] == ' ')
            memmove(lex->spelled.bytes + gap_place, lex->spelled.bytes + gap_place + 1,
                    lex->spelled.size-- - gap_place);
    }
    return lexicon_ask_spelled(lex);
}

/* Whether the keyword cannot touch even a mark, as `<?php` cannot. */
static bool needs_blank(lexicon *lex, uint8_t type) {
    size_t refusals = 0;
    for (size_t p = 0; p < lex->phrases.count; p++) {
        word phrase = lex->phrases.items[p];
        for (size_t at = 0; at + 1 < phrase.size; at++) {
            if (phrase.at[at] != type ||
                !is_punctuation(lex->types[phrase.at[at + 1]].example.at[0]))
                continue;
            if (ask_touching(lex, phrase, at))
                return false;
            if (++refusals == TOUCHES_TRIED)
                return true;
        }
    }
    return refusals;
}

void lexer_keep_apart(lexicon *lex) {
    for (size_t type = 0; type < lex->type_count; type++) {
        word text = lex->types[type].example;
        lex->types[type].needs_blank = is_alpha(text.at[text.size - 1]) &&
                                       !lex->types[type].is_fresh && needs_blank(lex, type);
    }
    byteset touching[BYTESET_SIZE] = {0};
    bool words_touch = false;
    for (size_t i = 1; i < lex->lexemes.count; i++) {
        word left = lex->lexemes.items[i - 1].text, right = lex->lexemes.items[i].text;
        if (left.at + left.size == right.at)
            byteset_add(&touching[right.at[-1]], right.at[0]);
        words_touch |=
            left.at + left.size == right.at && is_wordy(right.at[-1]) && is_wordy(right.at[0]);
    }
    if (!words_touch)
        auto_add_fusion(&lex->learner->model->layout, byteset_where(is_wordy),
                        byteset_where(is_wordy));
    for (size_t type = 0; type < lex->type_count; type++)
        if (lex->types[type].kind == TOKEN_LITERAL)
            part_prefixes(lex, lex->types[type].example, touching);
    for (size_t i = 0; i < lex->lexemes.count; i++)
        if (lex->lexemes.items[i].open > 1)
            part_prefixes(lex, word_part(lex->lexemes.items[i].text, 0, lex->lexemes.items[i].open),
                          touching);
}
