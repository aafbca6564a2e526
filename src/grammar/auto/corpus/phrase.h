/* Strings of symbols. Nearly all that the categories are made from is short, so those are values.
 */
#ifndef GRAMMAR_AUTO_CORPUS_PHRASE_H
#define GRAMMAR_AUTO_CORPUS_PHRASE_H

#include "grammar/auto/survey/lexicon.h"

enum {
    SHORT_PHRASE = 62, /* the places of such a phrase are the bits of a word */
    PHRASE_ROOM = 127  /* a phrase of this size has been cut off, and must not be used */
};

/* Borrowed symbols. */
typedef struct {
    const symbol *at;
    size_t size;
} span;

typedef struct {
    uint16_t size;
    symbol at[PHRASE_ROOM];
} phrase;

typedef VEC(phrase) vec_phrases;

/* What stands on both sides of a phrase. */
typedef struct {
    phrase left, right;
} context;

typedef VEC(context) vec_contexts;

#define NOTHING ((span){NULL, 0})
/* These last to the end of the enclosing block. */
#define ONE(s) ((span){&(symbol){s}, 1})
#define SPAN_ARRAY(...) (const span[]){__VA_ARGS__}, sizeof((span[]){__VA_ARGS__}) / sizeof(span)
#define JOIN(...) phrase_join(&(phrase){0}, SPAN_ARRAY(__VA_ARGS__))
#define WITHIN(around, ...) JOIN(span_of(&(around)->left), __VA_ARGS__, span_of(&(around)->right))

static inline bool is_category(symbol s) {
    return s >= FIRST_CATEGORY;
}

static inline span span_of(const phrase *whole) {
    return (span){whole->at, whole->size};
}

static inline span span_of_vec(const vec_symbols *whole) {
    return (span){whole->items, whole->count};
}

static inline span span_part(span whole, size_t from, size_t to) {
    return (span){whole.at + from, to - from};
}

static inline span span_to(span whole, size_t to) {
    return (span){whole.at, to};
}

static inline span span_from(span whole, size_t from) {
    return span_part(whole, from, whole.size);
}

/* NO_SYMBOL beyond either end. */
static inline symbol span_at(span whole, size_t at) {
    return at < whole.size ? whole.at[at] : NO_SYMBOL;
}

static inline symbol span_last(span whole) {
    return span_at(whole, whole.size - 1);
}

static inline bool span_equal(span a, span b) {
    return a.size == b.size && (!a.size || !memcmp(a.at, b.at, a.size * sizeof *a.at));
}

static inline bool span_has(span whole, symbol s) {
    for (size_t i = 0; i < whole.size; i++)
        if (whole.at[i] == s)
            return true;
    return false;
}

/* Shortest first, then by their symbols. */
static inline int span_compare(span a, span b) {
    for (size_t i = 0; a.size == b.size && i < a.size; i++)
        if (a.at[i] != b.at[i])
            return COMPARE(a.at[i], b.at[i]);
    return COMPARE(a.size, b.size);
}

static inline uint64_t span_hash(span whole) {
    return whole.size ? hash_bytes(whole.at, whole.size * sizeof *whole.at) : 0;
}

/* One bit for each token, by its number: a quick test of which rules cannot apply. */
static inline uint64_t span_tokens(span whole) {
    uint64_t tokens = 0;
    for (size_t i = 0; i < whole.size; i++)
        tokens |= is_category(whole.at[i]) ? 0 : UINT64_C(1) << whole.at[i] % 64;
    return tokens;
}

static inline void phrase_add(phrase *to, span added) {
    size_t size = MIN(added.size, (size_t)PHRASE_ROOM - to->size);
    if (size)
        memcpy(to->at + to->size, added.at, size * sizeof *added.at);
    to->size += size;
}

static inline span phrase_join(phrase *to, const span *parts, size_t count) {
    to->size = 0;
    for (size_t i = 0; i < count; i++)
        phrase_add(to, parts[i]);
    return span_of(to);
}

static inline phrase phrase_of(span whole) {
    phrase copy = {0};
    phrase_add(&copy, whole);
    return copy;
}

static inline context context_of(span left, span right) {
    return (context){phrase_of(left), phrase_of(right)};
}

static inline uint64_t context_hash(const context *around) {
    return hash_pair(span_hash(span_of(&around->left)), span_hash(span_of(&around->right)));
}

/* The sum of the weights of its tokens, which is zero if all its brackets have partners. */
static inline uint64_t span_weight(const lexicon *lex, span whole) {
    uint64_t weight = 0;
    for (size_t i = 0; i < whole.size; i++)
        weight += is_category(whole.at[i]) ? 0 : kind_of(lex, whole.at[i])->weight;
    return weight;
}

/* Whether a short phrase of this weight has closed a bracket that it did not open. */
static inline bool weight_is_negative(uint64_t weight) {
    return (weight & UINT64_C(0x8888888888888888)) != 0;
}

static inline bool span_is_well_nested(const lexicon *lex, span whole) {
    uint64_t weight = 0;
    for (size_t i = 0; i < whole.size && !weight_is_negative(weight); i++)
        weight += is_category(whole.at[i]) ? 0 : kind_of(lex, whole.at[i])->weight;
    return !weight;
}

/* For qsort. */
static inline int compare_phrases(const void *a, const void *b) {
    return span_compare(span_of(a), span_of(b));
}

#endif
