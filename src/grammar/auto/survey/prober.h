/* The oracle and memory, for searches in which nearly every line may ask or allocate.
 *
 * Failures are sticky: the first one is kept, every later question is answered with no, and loops
 * that could go on test prober_failed. What was found after a failure must not be used. */
#ifndef GRAMMAR_AUTO_SURVEY_PROBER_H
#define GRAMMAR_AUTO_SURVEY_PROBER_H

#include "base/text.h"
#include "grammar/auto/core/inquiry.h"
#include "grammar/auto/core/word.h"

typedef struct {
    inquiry *asking;
    educe_job *job;
    educe_status status;
    arena pool;
    text_buffer query; /* see prober_ask_query */
} prober;

typedef VEC(word) vec_words;

/* A valid input with a hole. */
typedef struct {
    word before, after;
} host;

void prober_release(prober *p);

static inline bool prober_failed(const prober *p) {
    return p->status != EDUCE_OK;
}

/* Keeps the first failure, and says whether this call succeeded. */
static inline bool prober_note(prober *p, educe_status status) {
    if (p->status == EDUCE_OK)
        p->status = status;
    return status == EDUCE_OK;
}

static inline bool prober_may_grow(prober *p) {
    return !prober_failed(p) && prober_note(p, job_check(p->job)) && inquiry_may_grow(p->asking);
}

static inline bool prober_may_test(prober *p) {
    return !prober_failed(p) && prober_note(p, job_check(p->job)) && inquiry_may_test(p->asking);
}

static inline bool prober_reads_bytes(const prober *p) {
    return p->asking->encoding == EDUCE_ENCODING_BYTES;
}

#define PUSH(p, vec, ...) prober_note(p, VEC_PUSH((p)->job, vec, __VA_ARGS__))
#define APPEND(p, vec, from, count) prober_note(p, VEC_APPEND((p)->job, vec, from, count))
#define SET_SIZE(p, vec, count) prober_note(p, VEC_RESIZE((p)->job, vec, count))

#define WORD_ARRAY(...) (const word[]){__VA_ARGS__}, sizeof((word[]){__VA_ARGS__}) / sizeof(word)

/* Asks about the words one after the other. */
#define ASK(p, ...) prober_ask(p, WORD_ARRAY(__VA_ARGS__))
bool prober_ask(prober *p, const word *parts, size_t count);

/* Asks about what has been added to `query`, and empties that. */
bool prober_ask_query(prober *p);

static inline void prober_add(prober *p, word part) {
    text_add(&p->query, part.at, part.size);
}

/* The words one after the other, for as long as the prober lasts. Empty after a failure. */
#define KEEP(p, ...) prober_keep(p, WORD_ARRAY(__VA_ARGS__))
word prober_keep(prober *p, const word *parts, size_t count);
/* The same for what has been added to `query`, which is emptied. */
word prober_keep_query(prober *p);

/* Counters in a map start at zero. */
static inline uint32_t tally_of(const map64 *counters, uint64_t key) {
    uint32_t count = map_get(counters, key);
    return count == MAP_NONE ? 0 : count;
}

/* Adds one, and returns the count before that. */
uint32_t tally_up(prober *p, map64 *counters, uint64_t key);

static inline uint64_t hash_pair(uint64_t first, uint64_t second) {
    return hash_u64(hash_u64(first + 1) + second);
}

/* Given that an input is valid after none of `count` changes and invalid after all, a change that
 * spoils it: it is valid after those before, and invalid with that one too. */
typedef bool (*changes_test)(void *context, size_t count);
size_t first_failure(size_t count, changes_test is_valid, void *context);

#endif
