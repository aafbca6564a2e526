/* Tokens of one look form a family. A token that its family's stand-in cannot replace is a keyword,
 * and so is a word that cannot replace the names. */
#include "grammar/auto/lexer/classify.h"

#include "grammar/auto/lexer/join.h"
#include "grammar/auto/lexer/phrases.h"

enum {
    STAND_INS_TRIED = 40,
    MAX_WORDS_TRIED = 1000
};

typedef struct {
    lexicon *lex;
    map64 literals, families; /* types, by text and by look */
    bool is_full;
} classifier;

static void classifier_release(classifier *c) {
    map_release(&c->literals);
    map_release(&c->families);
}

static token_kind kind_of(const lexeme *token) {
    word text = token->text;
    size_t marks = 0;
    while (marks < text.size && !is_name_letter(text.at[marks]))
        marks++;
    if (token->open || marks == text.size)
        return token->open ? TOKEN_TEXT : TOKEN_LITERAL;
    if (is_digit(text.at[marks]) && (!marks || is_one_of(text.at[0], "+-.")))
        return TOKEN_NUMBER;
    return !marks && is_name_letter(text.at[text.size - 1]) ? TOKEN_NAME : TOKEN_OTHER;
}

static uint64_t look_of(const lexeme *token, token_kind kind) {
    word text = token->text;
    if (kind == TOKEN_TEXT)
        return word_hash(word_part(text, 0, token->open)) +
               hash_u64(word_hash(word_from(text, text.size - token->close)));
    if (kind == TOKEN_NAME)
        return is_upper(text.at[0]) ? 'A' : text.at[0] == '_' ? '_' : 'a';
    uint64_t look = kind;
    for (size_t i = 0; i < text.size; i++)
        if (!is_name_letter(text.at[i]) || !i || !is_name_letter(text.at[i - 1]))
            look = hash_u64(look) + (is_name_letter(text.at[i]) ? 'a' : text.at[i]);
    return look;
}

static uint8_t find_or_add(classifier *c, map64 *types, uint64_t key, token_kind kind, word text) {
    uint32_t type = map_get(types, key);
    if (type == MAP_NONE && (type = lexicon_add_type(c->lex, kind, text)) != MAX_TYPES)
        auto_check(c->lex->learner, map_put(c->lex->learner->job, types, key, type));
    c->is_full |= type == MAX_TYPES;
    return c->is_full ? 0 : type;
}

/* Zero and empty text are refused in more places than others. */
static bool is_better_example(const lexeme *token, word example) {
    size_t least = token->open + token->close;
    bool is_poor = token->text.size == least || token->text.at[0] == '0';
    bool was_poor = example.size == least || example.at[0] == '0';
    return is_poor != was_poor ? was_poor : auto_compare_words(&token->text, &example) < 0;
}

static void find_families(classifier *c) {
    for (size_t i = 0; i < c->lex->lexemes.count && !c->is_full; i++) {
        lexeme *token = &c->lex->lexemes.items[i];
        token_kind kind = kind_of(token);
        token->type = kind == TOKEN_LITERAL
                          ? find_or_add(c, &c->literals, word_hash(token->text), kind, token->text)
                          : find_or_add(c, &c->families, look_of(token, kind), kind, token->text);
        if (kind != TOKEN_LITERAL && is_better_example(token, c->lex->types[token->type].example))
            c->lex->types[token->type].example = token->text;
    }
}

static void try_fresh_names(lexicon *lex, uint8_t type) {
    AUTO(map_release) map64 tried = {0};
    lex->types[type].is_fresh = true;
    for (size_t first = 0; first < lex->lexemes.count;) {
        lexeme_span sample = lexer_sample_at(lex, first);
        first += sample.count;
        for (size_t i = 0; i < sample.count && tried.count < STAND_INS_TRIED; i++) {
            if (lex->types[sample.at[i].type].kind != TOKEN_NAME ||
                !auto_is_new(lex->learner, &tried, word_hash(sample.at[i].text)))
                continue;
            uint8_t own = sample.at[i].type;
            sample.at[i].type = type;
            bool is_valid = lexer_ask_stand_ins(lex, sample, i, i + 1);
            sample.at[i].type = own;
            if (is_valid)
                return;
        }
    }
    lex->types[type].is_fresh = false;
}

/* Text with marks in it may pass for other tokens, as `/a+b/` does. A line of plain text may
 * do so too, as `#q` does, so that gets junk. */
static bool try_plain_text(lexicon *lex, lexeme_span sample, size_t at) {
    const lexeme *token = &sample.at[at];
    token_type *type = &lex->types[token->type];
    word_room room;
    word before = type->example;
    type->example =
        auto_keep(lex->learner,
                  room_splice(&room, token->text, token->open, token->text.size - token->close,
                              word_of(token->text.at[token->text.size - 1] == '\n' ? JUNK : "q")));
    if (lexer_ask_stand_ins(lex, sample, at, at + 1))
        return true;
    type->example = before;
    return false;
}

static void choose_stand_ins(lexicon *lex) {
    AUTO(map_release) map64 tried = {0};
    byteset done = {0};
    for (size_t type = 0; type < lex->type_count; type++)
        if (lex->types[type].kind == TOKEN_NAME)
            try_fresh_names(lex, type);
    for (size_t first = 0; first < lex->lexemes.count;) {
        lexeme_span sample = lexer_sample_at(lex, first);
        first += sample.count;
        for (size_t i = 0; i < sample.count; i++)
            if (sample.at[i].open && !byteset_has(&done, sample.at[i].type) &&
                tried.count < STAND_INS_TRIED &&
                auto_is_new(lex->learner, &tried, word_hash(sample.at[i].text)) &&
                try_plain_text(lex, sample, i))
                byteset_add(&done, sample.at[i].type);
    }
}

static void retype(classifier *c, word text, uint8_t type) {
    for (size_t i = 0; i < c->lex->lexemes.count; i++)
        if (word_equal(c->lex->lexemes.items[i].text, text))
            c->lex->lexemes.items[i].type = type;
}

static void make_keyword(classifier *c, word text) {
    retype(c, text, find_or_add(c, &c->literals, word_hash(text), TOKEN_LITERAL, text));
}

/* A number begins a family of its own, as one of two digits may have to. */
static void set_token_apart(classifier *c, const lexeme *token) {
    if (kind_of(token) == TOKEN_NUMBER && c->lex->type_count < MAX_TYPES / 2)
        retype(c, token->text,
               find_or_add(c, &c->families, word_hash(token->text), TOKEN_NUMBER, token->text));
    else
        make_keyword(c, token->text);
}

/* The first token that its stand-in cannot replace is found by halving, again and again. */
static void find_keywords_in(classifier *c, lexeme_span sample) {
    size_t valid = 0;
    while (valid < sample.count && !c->is_full &&
           !lexer_ask_stand_ins(c->lex, sample, 0, sample.count)) {
        size_t invalid = sample.count;
        while (invalid - valid > 1) {
            size_t middle = (valid + invalid) / 2;
            *(lexer_ask_stand_ins(c->lex, sample, 0, middle) ? &valid : &invalid) = middle;
        }
        set_token_apart(c, &sample.at[valid++]);
    }
}

static void find_keywords(classifier *c) {
    for (size_t first = 0; first < c->lex->lexemes.count;
         first += lexer_sample_at(c->lex, first).count)
        find_keywords_in(c, lexer_sample_at(c->lex, first));
}

/* A keyword that stands in for its family can replace itself, which shows nothing. */
static void find_lone_keywords(classifier *c) {
    lexicon *lex = c->lex;
    byteset varied = {0};
    for (size_t i = 0; i < lex->lexemes.count; i++)
        if (!word_equal(lex->lexemes.items[i].text, lex->types[lex->lexemes.items[i].type].example))
            byteset_add(&varied, lex->lexemes.items[i].type);
    for (size_t type = 0; type < lex->type_count; type++)
        if (lex->types[type].kind == TOKEN_NAME && !lex->types[type].is_fresh &&
            !byteset_has(&varied, type))
            make_keyword(c, lex->types[type].example);
}

static bool is_name(lexicon *lex, uint8_t type, word text) {
    return !lex->types[type].host_count || lexicon_type_takes(lex, type, text, MAX_HOSTS);
}

/* Such as `nil`: a name may replace it, but not the other way round. */
static void find_reserved_words(classifier *c) {
    lexicon *lex = c->lex;
    AUTO(map_release) map64 tried = {0};
    for (size_t type = 0; type < lex->type_count; type++)
        if (lex->types[type].kind == TOKEN_NAME)
            lexicon_find_hosts(lex, type);
    for (size_t i = 0; i < lex->lexemes.count && tried.count < MAX_WORDS_TRIED; i++) {
        lexeme *token = &lex->lexemes.items[i];
        if (kind_of(token) != TOKEN_NAME ||
            !auto_is_new(lex->learner, &tried, word_hash(token->text)))
            continue;
        uint32_t family = map_get(&c->families, look_of(token, TOKEN_NAME));
        if (family == MAP_NONE || (lex->types[family].count && is_name(lex, family, token->text)))
            continue;
        if (lex->types[token->type].kind == TOKEN_NAME &&
            !byteset_within(byteset_of_word(token->text), byteset_where(is_name_letter))) {
            retype(c, token->text,
                   find_or_add(c, &c->families, look_of(token, TOKEN_OTHER), TOKEN_OTHER,
                               token->text));
            continue;
        }
        make_keyword(c, token->text);
        lex->types[token->type].is_reserved = true;
    }
}

static bool is_known_in_any_case(const lexicon *lex, word text) {
    for (size_t type = 0; type < lex->type_count; type++)
        if (lex->types[type].kind == TOKEN_LITERAL &&
            word_equal_in_any_case(lex->types[type].example, text))
            return true;
    return false;
}

/* Generated names tend to begin as keywords do, and so to hit those that no sample has, such as
 * `sub` beside `substr`. */
static void find_reserved_prefixes(classifier *c) {
    lexicon *lex = c->lex;
    for (size_t type = 0, count = lex->type_count; type < count; type++) {
        word text = lex->types[type].example;
        uint32_t family = map_get(&c->families, look_of(&(lexeme){.text = text}, TOKEN_NAME));
        for (size_t size = 2;
             size < text.size && lex->types[type].is_reserved && family != MAP_NONE; size++) {
            word prefix = word_part(text, 0, size);
            if (lex->type_count < MAX_TYPES && !is_known_in_any_case(lex, prefix) &&
                lex->types[family].host_count && !lexicon_type_takes(lex, family, prefix, 1)) {
                token_type *added = &lex->types[find_or_add(c, &c->literals, word_hash(prefix),
                                                            TOKEN_LITERAL, prefix)];
                added->is_reserved = true;
                added->is_caseless = lex->types[type].is_caseless;
            }
        }
    }
}

static void try_other_case(lexicon *lex, uint8_t type) {
    word_room flipped = {.size = 0};
    token_type *literal = &lex->types[type];
    for (size_t i = 0; i < literal->example.size; i++)
        room_add_letter(&flipped, other_case(literal->example.at[i]));
    if (word_equal(room_word(&flipped), literal->example))
        return;
    lexicon_find_hosts(lex, type);
    literal->is_caseless = lexicon_type_takes(lex, type, room_word(&flipped), MAX_HOSTS);
}

/* Any name may replace a few keywords, so most must take the other case before any is believed. */
static void find_caseless_keywords(lexicon *lex) {
    size_t keywords = 0, caseless = 0;
    for (size_t type = 0; type < lex->type_count; type++) {
        if (!is_keyword(&lex->types[type]) || !lex->types[type].count)
            continue;
        try_other_case(lex, type);
        keywords++;
        caseless += lex->types[type].is_caseless;
    }
    for (size_t type = 0; type < lex->type_count && 4 * caseless < 3 * keywords; type++)
        lex->types[type].is_caseless = false;
}

bool lexer_classify(lexicon *lex) {
    AUTO(classifier_release) classifier c = {.lex = lex};

    find_families(&c);
    if (c.is_full)
        return false;
    choose_stand_ins(lex);
    find_keywords(&c);
    find_lone_keywords(&c);
    if (c.is_full)
        return false;
    lexer_make_phrases(lex);
    find_reserved_words(&c);
    /* `KEY` passes for a name for as long as `PRIMARY` does. */
    find_keywords(&c);
    lexer_make_phrases(lex);
    for (size_t type = 0; type < lex->type_count; type++)
        if (lex->types[type].kind != TOKEN_LITERAL)
            lexicon_find_hosts(lex, type);
    lexer_join_families(lex);
    find_caseless_keywords(lex);
    find_reserved_prefixes(&c);
    lexer_join_peers(lex);
    return !c.is_full && lex->phrases.count;
}
