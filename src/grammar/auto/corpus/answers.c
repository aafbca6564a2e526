#include "grammar/auto/corpus/answers.h"

enum {
    INVALID_KEPT = 400,
    LEAK_TRIALS = 60,
    /* A string that passes only in company is caught later, when the grammar is tested. */
    LEAKS_ALLOWED = 6,
    GROUP_SIZE = 48, /* strings in one query */
    /* Queries at once. It must not depend on the threads, or the grammar would. */
    MOST_AT_ONCE = 16
};

void answers_release(answers *v) {
    map_release(&v->known);
    free(v->invalid.items);
}

static bool note(answers *v, span string, bool is_valid) {
    prober *p = v->lex->p;
    prober_note(p, map_put(p->job, &v->known, span_hash(string), is_valid));
    return is_valid;
}

bool answers_ask_alone(answers *v, span string) {
    return note(v, string, lexicon_ask(v->lex, string.at, string.size));
}

bool answers_ask(answers *v, span string) {
    uint32_t known = map_get(&v->known, span_hash(string));
    if (known != MAP_NONE)
        return known;
    bool is_valid = answers_ask_alone(v, string);
    if (!is_valid && string.size < SHORT_PHRASE && v->invalid.count < INVALID_KEPT &&
        lexicon_can_spell(v->lex, string.at, string.size))
        PUSH(v->lex->p, v->invalid, phrase_of(string));
    return is_valid;
}

static void write_group(const answers *v, const span *strings, size_t count) {
    query_writer to = {.lex = v->lex};
    for (size_t i = 0; i < count; i++) {
        write_kinds(&to, v->wrapper.left.at, count > 1 ? v->wrapper.left.size : 0);
        write_kinds(&to, strings[i].at, strings[i].size);
        write_kinds(&to, v->wrapper.right.at, count > 1 ? v->wrapper.right.size : 0);
    }
}

static bool ask_group(answers *v, const span *strings, size_t count) {
    write_group(v, strings, count);
    return prober_ask_query(v->lex->p);
}

static void note_group(answers *v, const span *strings, size_t count) {
    for (size_t i = 0; i < count; i++)
        note(v, strings[i], true);
}

/* Halves a group that is invalid, and says whether that was only by chance. */
static bool sift_group(answers *v, const span *strings, size_t count) {
    if (count <= 2)
        return answers_ask(v, strings[0]) && answers_ask(v, strings[count - 1]);
    size_t half = count / 2;
    if (!ask_group(v, strings, half))
        return sift_group(v, strings, half) && sift_group(v, strings + half, count - half);
    note_group(v, strings, half);
    return sift_group(v, strings + half, count - half);
}

/* Asks so many groups at once. Says whether all their strings are valid. */
static bool ask_groups(answers *v, const span *strings, size_t count, size_t group_size) {
    prober *p = v->lex->p;
    AUTO(oracle_batch_release) oracle_batch batch = {0};
    for (size_t from = 0; from < count; from += group_size) {
        write_group(v, strings + from, MIN(group_size, count - from));
        if (prober_note(p, text_finish(p->job, &p->query)))
            prober_note(p, oracle_batch_add(p->job, &batch, p->query.bytes, p->query.size));
        p->query.size = 0;
    }
    bool are_valid = !prober_failed(p) && prober_note(p, inquiry_ask_batch(p->asking, &batch));
    for (size_t from = 0; from < count && !prober_failed(p); from += group_size) {
        size_t size = MIN(group_size, count - from);
        if (batch.accepted.items[from / group_size])
            note_group(v, strings + from, size);
        else if (size == 1)
            are_valid = note(v, strings[from], false);
        else
            are_valid = are_valid && sift_group(v, strings + from, size);
    }
    return are_valid;
}

size_t answers_first_invalid(answers *v, const span *strings, size_t count) {
    AUTO_FREE VEC(span) open = {0};
    AUTO(map_release) map64 seen = {0};
    for (size_t i = 0; i < count; i++) {
        if (answer_is(v, strings[i], false) ||
            !lexicon_can_spell(v->lex, strings[i].at, strings[i].size))
            return i;
        if (!answer_is(v, strings[i], true) && !tally_up(v->lex->p, &seen, span_hash(strings[i])))
            PUSH(v->lex->p, open, strings[i]);
    }
    /* The likeliest to fail come first, so the batches start small. */
    size_t group_size = v->has_wrapper ? GROUP_SIZE : 1, at_once = 1;
    for (size_t from = 0, size = 1; from < open.count; from += size, size = at_once * group_size) {
        size = MIN(size, open.count - from);
        if (!ask_groups(v, open.items + from, size, group_size))
            break;
        at_once = MIN(at_once + (from > 0) * (at_once + 1) / 2, MOST_AT_ONCE);
    }
    size_t first = 0;
    while (first < count && !answer_is(v, strings[first], false) && !prober_failed(v->lex->p))
        first++;
    return first;
}

static size_t count_leaks(answers *v, const vec_phrases *valid, size_t limit) {
    rng *random = &v->lex->p->asking->random;
    size_t leaks = 0, step = 1 + v->invalid.count / LEAK_TRIALS;
    for (size_t i = 0; i < v->invalid.count && leaks < limit; i += step) {
        span group[] = {span_of(&valid->items[rng_below(random, valid->count)]),
                        span_of(&v->invalid.items[i]),
                        span_of(&valid->items[rng_below(random, valid->count)])};
        leaks += ask_group(v, group, COUNT_OF(group));
    }
    return leaks;
}

void answers_choose_wrapper(answers *v, const vec_contexts *candidates, const vec_phrases *valid) {
    AUTO_FREE VEC(span) all = {0};
    for (size_t i = 0; i < 2 * valid->count; i++)
        PUSH(v->lex->p, all,
             span_of(&valid->items[i < valid->count ? i : 2 * valid->count - 1 - i]));
    size_t fewest = 1 + LEAKS_ALLOWED * MIN(v->invalid.count, LEAK_TRIALS) / LEAK_TRIALS;
    context best = {0};
    for (size_t i = 0; i < candidates->count && fewest && all.count > 2; i++) {
        v->wrapper = candidates->items[i];
        bool parts_lines = span_at(span_of(&v->wrapper.right), 0) == LINE_END;
        for (size_t k = 0; k < v->lex->kinds.count && !parts_lines; k++)
            if (kind_of(v->lex, k)->ends_line && kind_of(v->lex, k)->uses)
                v->wrapper.left.size = PHRASE_ROOM;
        size_t leaks = v->wrapper.left.size < PHRASE_ROOM && ask_group(v, all.items, all.count)
                           ? count_leaks(v, valid, fewest)
                           : fewest;
        if (leaks < fewest) {
            fewest = leaks;
            best = v->wrapper;
            v->has_wrapper = true;
        }
    }
    v->wrapper = best;
}
