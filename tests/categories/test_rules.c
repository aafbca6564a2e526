/* What follows from the rules of the categories alone, against a slow parser on random grammars. */
#include "grammar/auto/categories/chart.h"
#include "grammar/auto/categories/derivation.h"
#include "grammar/auto/categories/recogniser.h"
#include "support/testing.h"

enum {
    GRAMMARS = 400,
    FORMS = 12, /* for each */
    CATEGORIES = 4,
    ALL_CATEGORIES = 2 * CATEGORIES, /* with those of flattening */
    LONGEST = 10,
    ENUMERATED = 4, /* tokens */
    MOST_FREE_CHOICES = 6
};

/* The first two share their bit in every quick test. */
static const symbol tokens[] = {40, 40 + 256, 41};

typedef struct {
    prober p;
    rng random;
    ruleset g;
    chart short_forms;
    recogniser long_forms;
    deriver trees;
} bench;

static symbol random_token(bench *b) {
    return tokens[rng_below(&b->random, COUNT_OF(tokens))];
}

static symbol random_category(bench *b) {
    return START + 1 + rng_below(&b->random, CATEGORIES - 1);
}

static void add_random_rule(bench *b, symbol head) {
    phrase body = {.size = rng_below(&b->random, 4)};
    for (size_t at = 0; at < body.size; at++)
        body.at[at] = rng_below(&b->random, 2) ? random_token(b) : random_category(b);
    /* Lists, and the prefixes and suffixes of their items. */
    if (head != START && body.size && !rng_below(&b->random, 4))
        body.at[0] = head;
    if (head != START && body.size && !rng_below(&b->random, 3))
        body.at[body.size - 1] = head;
    rules_add(&b->g, production_of(head, span_of(&body)));
}

/* One bench serves for all, as in the learner, so whatever it keeps too long shows. */
static void for_random_grammars(educe_job *job, size_t count, void (*check)(bench *)) {
    bench b = {.p.job = job, .random = {1}};
    b.g.p = &b.p;
    b.short_forms.g = b.long_forms.g = b.trees.g = &b.g;
    b.trees.random = &b.random;
    while (count--) {
        rules_restore(&b.g, &(vec_productions){0});
        for (size_t head = START; head < START + CATEGORIES; head++)
            for (size_t left = 1 + rng_below(&b.random, head == START ? 2 : 5); left--;)
                add_random_rule(&b, head);
        check(&b);
        assert_ok(job, b.p.status);
    }
    map_release(&b.trees.uses);
    recogniser_release(&b.long_forms);
    chart_free(&b.short_forms);
    rules_release(&b.g);
}

/* The slow parser applies every rule to every stretch until nothing is new. */
typedef struct {
    span form;
    bool derives[ALL_CATEGORIES][LONGEST + 2][LONGEST + 2];
} table;

static bool matches(const table *t, span body, size_t from, size_t to) {
    if (!body.size)
        return from == to;
    for (size_t middle = from; middle <= to; middle++) {
        bool is_itself = middle == from + 1 && t->form.at[from] == body.at[0];
        if ((is_itself ||
             (is_category(body.at[0]) && t->derives[body.at[0] - START][from][middle])) &&
            matches(t, span_from(body, 1), middle, to))
            return true;
    }
    return false;
}

static table parse(const vec_productions *rules, span form) {
    table t = {.form = form};
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t r = 0; r < rules->count; r++)
            for (size_t from = 0; from <= form.size && !rules->items[r].is_off; from++)
                for (size_t to = from; to <= form.size; to++) {
                    bool *known = &t.derives[rules->items[r].head - START][from][to];
                    if (!*known && matches(&t, body_of(&rules->items[r]), from, to))
                        *known = has_changed = true;
                }
    }
    return t;
}

static bool derives(const vec_productions *rules, symbol top, span form) {
    table t = parse(rules, form);
    return matches(&t, ONE(top), 0, form.size);
}

/* Whether START derives the form with something after it. Every rule must be productive. */
static bool may_continue(const vec_productions *rules, span form) {
    table t = parse(rules, form);
    bool begins[CATEGORIES][LONGEST + 1] = {0};
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t r = 0; r < rules->count; r++)
            for (size_t from = 0; from <= form.size; from++) {
                span body = body_of(&rules->items[r]);
                bool *known = &begins[rules->items[r].head - START][from];
                for (size_t at = 0; at <= body.size && !*known; at++)
                    for (size_t to = from; to <= form.size && !*known; to++)
                        if (matches(&t, span_to(body, at), from, to) &&
                            (to == form.size ||
                             (is_category(span_at(body, at)) && begins[body.at[at] - START][to])))
                            *known = has_changed = true;
            }
    }
    return begins[0][0];
}

/* Strings of tokens in the order of span_compare, from the empty one. */
static void next_string(phrase *string) {
    for (size_t at = string->size; at--;) {
        symbol *token = &string->at[at];
        *token = *token == tokens[0] ? tokens[2] : *token == tokens[2] ? tokens[1] : tokens[0];
        if (*token != tokens[0])
            return;
    }
    string->at[string->size++] = tokens[0];
}

/* Rewrites START at random, and now and then spoils the result. */
static phrase random_form(bench *b, size_t longest, bool has_categories) {
    phrase form = phrase_of(ONE(START));
    for (size_t steps = 10 + rng_below(&b->random, 300); steps-- && b->g.rules.count;) {
        const production *rule = &b->g.rules.items[rng_below(&b->random, b->g.rules.count)];
        size_t at = rng_below(&b->random, form.size);
        span old = span_of(&form);
        if (span_at(old, at) == rule->head && old.size + rule->body.size <= longest + 1)
            form = phrase_of(JOIN(span_to(old, at), body_of(rule), span_from(old, at + 1)));
    }
    for (size_t at = 0; at < form.size; at++)
        if ((is_category(form.at[at]) && !has_categories) || !rng_below(&b->random, 12))
            form.at[at] = random_token(b);
    return form;
}

static void switch_rules_off(bench *b) {
    for (size_t r = 0; r < b->g.rules.count; r++)
        b->g.rules.items[r].is_off = !rng_below(&b->random, 8);
}

static size_t times_found(const vec_constituents *found, symbol name, size_t from, size_t to) {
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++)
        count += found->items[i].name == name && found->items[i].from == from &&
                 found->items[i].to == to;
    return count;
}

static void check_phrases(bench *b) {
    AUTO_FREE vec_constituents found = {0};
    for (size_t i = 0; i < FORMS; i++) {
        switch_rules_off(b);
        phrase form = random_form(b, LONGEST, i % 2);
        table t = parse(&b->g.rules, span_of(&form));
        size_t count = 0;
        chart_find_phrases(&b->short_forms, span_of(&form), &found);
        for (size_t name = START; name < START + CATEGORIES; name++) {
            assert_int_equal(chart_derives(&b->short_forms, name, span_of(&form)),
                             matches(&t, ONE(name), 0, form.size));
            for (size_t from = 0; from <= form.size; from++)
                for (size_t to = from; to <= form.size; to++) {
                    bool is_phrase = matches(&t, ONE(name), from, to);
                    assert_int_equal(times_found(&found, name, from, to), is_phrase);
                    count += is_phrase;
                }
        }
        assert_int_equal(found.count, count);
    }
}

static void chart_finds_all_phrases(void **state) {
    for_random_grammars(*state, GRAMMARS, check_phrases);
}

static void check_holes(bench *b) {
    AUTO_FREE vec_constituents found = {0};
    for (size_t i = 0; i < 2; i++) {
        switch_rules_off(b);
        phrase room = random_form(b, LONGEST / 2, i % 2);
        span form = span_of(&room);
        symbol top = rng_below(&b->random, 2) ? START : random_category(b);
        size_t count = 0;
        chart_find_holes(&b->short_forms, top, form, &found);
        for (size_t name = START; name < START + CATEGORIES; name++)
            for (size_t from = 0; from <= form.size; from++)
                for (size_t to = from; to <= form.size; to++) {
                    bool is_hole =
                        derives(&b->g.rules, top,
                                JOIN(span_to(form, from), ONE(name), span_from(form, to)));
                    assert_int_equal(times_found(&found, name, from, to), is_hole);
                    count += is_hole;
                }
        assert_int_equal(found.count, count);
    }
}

static void chart_finds_all_holes(void **state) {
    for_random_grammars(*state, GRAMMARS, check_holes);
}

static void check_longest_forms(bench *b) {
    symbol list = START + 1;
    rules_restore(&b->g, &(vec_productions){0});
    rules_add(&b->g, production_of(START, ONE(list)));
    rules_add(&b->g, production_of(list, JOIN(ONE(list), ONE(list))));
    rules_add(&b->g, production_of(list, ONE(tokens[0])));
    for (phrase form = {0}; form.size < PHRASE_ROOM - 1;) {
        phrase_add(&form, ONE(tokens[0]));
        assert_int_equal(chart_derives(&b->short_forms, START, span_of(&form)),
                         form.size <= SHORT_PHRASE);
        assert_int_equal(recogniser_error(&b->long_forms, span_of(&form)), PARSED);
        assert_int_equal(recogniser_error(&b->long_forms, JOIN(span_of(&form), ONE(tokens[1]))),
                         form.size);
    }
}

static void chart_stops_at_short_forms_and_the_recogniser_does_not(void **state) {
    for_random_grammars(*state, 1, check_longest_forms);
}

static void check_errors(bench *b) {
    for (size_t i = 0; i < FORMS; i++) {
        phrase room = random_form(b, LONGEST, false);
        span string = span_of(&room);
        bool is_valid = derives(&b->g.rules, START, string);
        assert_int_equal(recogniser_error(&b->long_forms, string) == PARSED, is_valid);
        /* A rule that derives nothing puts the error off. */
        rules_trim(&b->g);
        size_t place = 0;
        while (!is_valid && place < string.size &&
               may_continue(&b->g.rules, span_to(string, place + 1)))
            place++;
        assert_int_equal(recogniser_error(&b->long_forms, string), is_valid ? PARSED : place);
    }
}

static void recogniser_finds_the_first_error(void **state) {
    for_random_grammars(*state, GRAMMARS, check_errors);
}

static void check_flattening(bench *b) {
    AUTO_FREE vec_productions flat = {0};
    rules_flatten(&b->g, START + CATEGORIES, &flat);
    for (size_t r = 0; r < flat.count; r++) {
        span body = body_of(&flat.items[r]);
        symbol head = flat.items[r].head;
        assert_false(body.size > 1 && body.at[0] == head && span_last(body) == head);
    }
    /* The tables of the longest strings have all the shorter ones. */
    for (phrase string = {0}; string.size <= ENUMERATED; next_string(&string)) {
        if (string.size < ENUMERATED)
            continue;
        table before = parse(&b->g.rules, span_of(&string)), after = parse(&flat, span_of(&string));
        assert_memory_equal(before.derives, after.derives, CATEGORIES * sizeof *before.derives);
    }
}

static void flattening_keeps_the_language_of_each_category(void **state) {
    for_random_grammars(*state, GRAMMARS / 2, check_flattening);
}

static void assert_is_first(bench *b, symbol name, span claimed, size_t least_size) {
    assert_true(claimed.size > LONGEST || derives(&b->g.rules, name, claimed));
    for (phrase string = {0};
         string.size <= ENUMERATED && span_compare(span_of(&string), claimed) < 0;
         next_string(&string))
        assert_true(string.size < least_size || !derives(&b->g.rules, name, span_of(&string)));
}

static void check_shortest(bench *b) {
    for (size_t name = START; name < START + CATEGORIES; name++) {
        const category *own = rules_category(&b->g, name);
        if (own->is_productive) {
            const production *ending = &b->g.rules.items[own->ending];
            assert_is_first(b, name, span_of(&own->shortest), 0);
            assert_int_equal(ending->head, name);
            assert_true(span_equal(SHORTEST(&b->g, body_of(ending)), span_of(&own->shortest)));
        }
        if (own->fullest.size) {
            assert_is_first(b, name, span_of(&own->fullest), 1);
            continue;
        }
        for (phrase string = {0}; string.size < ENUMERATED; next_string(&string))
            assert_int_equal(derives(&b->g.rules, name, span_of(&string)),
                             own->is_productive && !string.size);
    }
}

static void finds_the_shortest_strings(void **state) {
    for_random_grammars(*state, GRAMMARS, check_shortest);
}

static void check_homes(bench *b) {
    for (size_t name = START; name < START + CATEGORIES; name++) {
        const category *own = rules_category(&b->g, name);
        span housed = WITHIN(&own->home, ONE(name));
        assert_true(!own->has_home || housed.size > LONGEST || derives(&b->g.rules, START, housed));
        size_t size = own->has_home ? MIN(housed.size - 1, ENUMERATED) : ENUMERATED - 1;
        for (phrase string = {0}; string.size < size; next_string(&string)) {
            span around = span_of(&string);
            for (size_t at = 0; at <= around.size; at++)
                assert_false(derives(&b->g.rules, START,
                                     JOIN(span_to(around, at), ONE(name), span_from(around, at))));
        }
    }
}

static void finds_the_shortest_contexts(void **state) {
    for_random_grammars(*state, GRAMMARS, check_homes);
}

/* Rewrites the leftmost category by each rule of the tree in turn. */
static void assert_is_derivation(const ruleset *g, const tree *t) {
    AUTO_FREE vec_symbols pending = {0};
    phrase string = {0};
    size_t node = 0;
    PUSH(g->p, pending, START);
    while (pending.count) {
        symbol next = pending.items[--pending.count];
        if (!is_category(next)) {
            phrase_add(&string, ONE(next));
            continue;
        }
        assert_true(node < t->count && t->rules[node] < g->rules.count);
        const production *rule = &g->rules.items[t->rules[node]];
        assert_int_equal(rule->head, next);
        assert_int_equal(tree_context(g, t, node).left.size, string.size);
        for (size_t at = rule->body.size; at--;)
            PUSH(g->p, pending, rule->body.at[at]);
        node++;
    }
    assert_int_equal(node, t->count);
    for (node = 0; node < t->count; node++) {
        context around = tree_context(g, t, node);
        assert_true(span_equal(WITHIN(&around, YIELD(g, t, node)), span_of(&string)));
    }
}

static bool has_token(void *token, span string) {
    return span_has(string, *(symbol *)token);
}

static size_t wanted_trees, derived_trees, shrunk_trees;

static void check_derivations(bench *b) {
    rules_trim(&b->g);
    for (size_t rule = 0; rule < b->g.rules.count; rule++) {
        tree t = derive_through(&b->trees, rule, rng_below(&b->random, MOST_FREE_CHOICES));
        wanted_trees++;
        if (!t.count)
            continue;
        derived_trees++;
        assert_is_derivation(&b->g, &t);
        assert_true(span_has((span){t.rules, t.count}, rule));
        span before = YIELD(&b->g, &t, 0);
        symbol kept = span_last(before);
        tree_shrink(&b->g, &t, has_token, &kept);
        assert_is_derivation(&b->g, &t);
        span after = YIELD(&b->g, &t, 0);
        assert_true(span_compare(after, before) <= 0);
        assert_true(!before.size || span_has(after, kept));
        shrunk_trees += after.size < before.size;
    }
}

static void derivations_use_their_rule_and_shrink_to_derivations(void **state) {
    for_random_grammars(*state, GRAMMARS, check_derivations);
    assert_true(derived_trees > wanted_trees * 9 / 10);
    assert_true(shrunk_trees > derived_trees / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(chart_finds_all_phrases),
        JOB_TEST(chart_finds_all_holes),
        JOB_TEST(chart_stops_at_short_forms_and_the_recogniser_does_not),
        JOB_TEST(recogniser_finds_the_first_error),
        JOB_TEST(flattening_keeps_the_language_of_each_category),
        JOB_TEST(finds_the_shortest_strings),
        JOB_TEST(finds_the_shortest_contexts),
        JOB_TEST(derivations_use_their_rule_and_shrink_to_derivations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
