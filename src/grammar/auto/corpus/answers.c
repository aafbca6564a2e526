#include "grammar/auto/corpus/answers.h"

enum {
    INVALID_KEPT = 400,
    LEAK_TRIALS = 60,
    /* A string that passes only in company is caught later, when the grammar is tested. */
    LEAKS_ALLOWED = 6,
    GROUP_TRIALS = 18,
    TRIAL_SIZE = 6,
    GROWTH = 8,
    GROUP_SIZE = 32, /* strings in one query */
    /* Queries at once. It must not depend on the threads, or the grammar would. */
    MOST_AT_ONCE = 16
};

#define NEARLY_ALL 0.7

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

static bool fits_frame(const answers *v, span string) {
    span left = span_of(&v->frame.left), right = span_of(&v->frame.right);
    return string.size >= left.size + right.size && span_equal(span_to(string, left.size), left) &&
           span_equal(span_from(string, string.size - right.size), right);
}

static void write_group(const answers *v, const span *strings, size_t count) {
    query_writer to = {.lex = v->lex};
    if (count == 1) {
        write_kinds(&to, strings->at, strings->size);
        return;
    }
    write_kinds(&to, v->frame.left.at, v->frame.left.size);
    for (size_t i = 0; i < count; i++) {
        write_kinds(&to, v->wrapper.left.at, v->wrapper.left.size);
        write_kinds(&to, strings[i].at + v->frame.left.size,
                    strings[i].size - v->frame.left.size - v->frame.right.size);
        write_kinds(&to, v->wrapper.right.at, v->wrapper.right.size);
    }
    write_kinds(&to, v->frame.right.at, v->frame.right.size);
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

/* The likeliest to fail come first, so the batches start small. Each has at least two queries if it
 * can, since a parser's time goes by the length of a query as much as by their number. */
static bool ask_all(answers *v, const span *strings, size_t count, size_t largest_group) {
    for (size_t from = 0, size = 1; from < count; from += size,
                size = MIN((largest_group > 1 ? GROWTH : 2) * size, MOST_AT_ONCE * largest_group)) {
        size = MIN(size, count - from);
        size_t groups = MAX(2, (size + largest_group - 1) / largest_group);
        if (!ask_groups(v, strings + from, size, (size + groups - 1) / groups))
            return false;
    }
    return true;
}

size_t answers_first_invalid(answers *v, const span *strings, size_t count) {
    AUTO_FREE VEC(span) grouped = {0};
    AUTO_FREE VEC(span) single = {0};
    AUTO(map_release) map64 seen = {0};
    for (size_t i = 0; i < count; i++) {
        if (answer_is(v, strings[i], false) ||
            !lexicon_can_spell(v->lex, strings[i].at, strings[i].size))
            return i;
        if (answer_is(v, strings[i], true) || tally_up(v->lex->p, &seen, span_hash(strings[i])))
            continue;
        if (v->has_wrapper && fits_frame(v, strings[i]))
            PUSH(v->lex->p, grouped, strings[i]);
        else
            PUSH(v->lex->p, single, strings[i]);
    }
    if (ask_all(v, grouped.items, grouped.count, GROUP_SIZE))
        ask_all(v, single.items, single.count, 1);
    size_t first = 0;
    while (first < count && !answer_is(v, strings[first], false) && !prober_failed(v->lex->p))
        first++;
    return first;
}

/* Extends the frame on one side by a token that nearly all the strings have there, if any. */
static bool extend_frame(answers *v, const vec_phrases *valid, bool is_right) {
    AUTO(map_release) map64 counts = {0};
    context frame = v->frame;
    for (size_t i = 0; i < valid->count; i++) {
        span w = span_of(&valid->items[i]);
        if (!fits_frame(v, w) || w.size == (size_t)frame.left.size + frame.right.size)
            continue;
        symbol next = w.at[is_right ? w.size - 1 - frame.right.size : frame.left.size];
        if (tally_up(v->lex->p, &counts, next) >= NEARLY_ALL * (double)valid->count) {
            v->frame = context_of(JOIN(span_of(&frame.left), is_right ? NOTHING : ONE(next)),
                                  JOIN(is_right ? ONE(next) : NOTHING, span_of(&frame.right)));
            return true;
        }
    }
    return false;
}

typedef VEC(span) vec_spans;

static void list_framed(const answers *v, const vec_phrases *all, vec_spans *framed) {
    for (size_t i = 0; i < all->count; i++)
        if (fits_frame(v, span_of(&all->items[i])))
            PUSH(v->lex->p, *framed, span_of(&all->items[i]));
}

/* A few groups may fail by chance, which only costs queries. */
static bool keeps_valid(answers *v, const vec_spans *valid) {
    rng *random = &v->lex->p->asking->random;
    for (size_t i = 0, failed = 0; i < GROUP_TRIALS; i++) {
        span group[TRIAL_SIZE];
        for (size_t k = 0; k < TRIAL_SIZE; k++)
            group[k] = valid->items[rng_below(random, valid->count)];
        if (!ask_group(v, group, TRIAL_SIZE) && ++failed > GROUP_TRIALS / 3)
            return false;
    }
    return true;
}

static size_t count_leaks(answers *v, const vec_spans *valid, const vec_spans *invalid,
                          size_t limit) {
    rng *random = &v->lex->p->asking->random;
    size_t leaks = 0, step = 1 + invalid->count / LEAK_TRIALS;
    for (size_t i = 0; i < invalid->count && leaks < limit; i += step) {
        span group[] = {valid->items[rng_below(random, valid->count)], invalid->items[i],
                        valid->items[rng_below(random, valid->count)]};
        leaks += ask_group(v, group, COUNT_OF(group));
    }
    return leaks;
}

/* A token that ends its line would take the next input with it. */
static bool parts_lines(const answers *v) {
    for (size_t kind = 0; kind < v->lex->kinds.count; kind++)
        if (kind_of(v->lex, kind)->ends_line && kind_of(v->lex, kind)->uses)
            return span_at(span_of(&v->wrapper.right), 0) == LINE_END;
    return true;
}

static void choose_in_frame(answers *v, const vec_contexts *candidates,
                            const vec_phrases *witnesses) {
    AUTO_FREE vec_spans valid = {0};
    AUTO_FREE vec_spans invalid = {0};
    list_framed(v, witnesses, &valid);
    list_framed(v, &v->invalid, &invalid);
    size_t fewest = 1 + LEAKS_ALLOWED * MIN(invalid.count, LEAK_TRIALS) / LEAK_TRIALS;
    context best = {0};
    for (size_t i = 0; i < candidates->count && fewest && valid.count >= TRIAL_SIZE; i++) {
        v->wrapper = candidates->items[i];
        size_t leaks = parts_lines(v) && keeps_valid(v, &valid)
                           ? count_leaks(v, &valid, &invalid, fewest)
                           : fewest;
        if (leaks < fewest) {
            fewest = leaks;
            best = v->wrapper;
            v->has_wrapper = true;
        }
    }
    v->wrapper = best;
}

void answers_choose_wrapper(answers *v, const vec_contexts *candidates, const vec_phrases *valid) {
    do {
        if (!span_weight(v->lex, WITHIN(&v->frame, NOTHING)))
            choose_in_frame(v, candidates, valid);
    } while (!v->has_wrapper &&
             extend_frame(v, valid, span_weight(v->lex, WITHIN(&v->frame, NOTHING)) != 0));
}
