/* Eliminating quantifiers keeps a formula's meaning, and succeeds on the everyday patterns. */
#include "rule/stream/unquantify.h"
#include "support/naive_logic.h"
#include "support/random_rule.h"
#include "support/testing.h"

enum {
    LONGEST = 14
};

static bool has_quantifier(const formula *node) {
    bool found = node->kind == FORMULA_EXISTS;
    for (uint32_t i = 0; i < node->part_count && !found; i++)
        found = has_quantifier(node->parts[i]);
    return found;
}

/* Returns whether every quantifier went. */
static bool check_rule(educe_job *job, rng *random, const char *text, int words) {
    AUTO(rule_release) educe_rule *rule = NULL;
    AUTO(formula_store_release) formula_store store = {.job = job};
    const formula *prepared, *rewritten;
    assert_ok(job, educe_rule_parse(job, text, strlen(text), NULL, &rule));
    assert_ok(job, rule_prepare(rule, EDUCE_UNIT_BYTE, &store, &prepared));
    assert_ok(job, formula_unquantify(&store, prepared, &rewritten));
    while (words--) {
        char letters[LONGEST + 1] = {0};
        naive_word word = {.length = 1 + rng_below(random, LONGEST), .letters = letters};
        for (size_t i = 0; i < word.length; i++)
            letters[i] = "aaabbc"[rng_below(random, 6)];
        for (size_t x = 0; x < word.length; x++)
            if (naive_holds(prepared, &word, &x, 1, NULL) !=
                naive_holds(rewritten, &word, &x, 1, NULL))
                fail_msg("%s differs at %zu of %s", text, x, letters);
    }
    return !has_quantifier(rewritten);
}

static void everyday_patterns_become_counts(void **state) {
    static const char *const RULES[] = {
        "rule(x) = exists z: z < x and z is 'b'",
        "rule(x) = forall z: z > x -> z is 'a'",
        "rule(x) = exists z: z = x - 4 and z is 'b'",
        "rule(x) = exists z: x - 5 <= z <= x + 2 and z != x and z is 'c'",
        "rule(x) = exists z: z < x and z is 'b' and forall w: z < w < x -> not w is 'c'",
        "rule(x) = exists z: z >= x and z is 'b' and not exists w: x <= w and w < z and w is 'c'",
        ("rule(x) = exists z: z + 2 < x and z starts \"ab\" and forall w: z + 1 < w <= x -> w is "
         "'a'"),
        "rule(x) = exists u, v, w: u < v < w < x and u is 'a' and v is 'b' and w is 'c'",
        "rule(x) = exists u, v: u < x < v and u is 'b' and v is 'c'",
        "rule(x) = exists u, v, w: x - 6 <= u < v < w < x and u is 'a' and v is 'b' and w is 'a'",
        "rule(x) = exists z: z is 'c' and exists w: z < w < x and w is 'b'",
        "rule(x) = exists z: z is 'c' and (x - z) mod 3 = 1",
        "rule(x) = exists z: z = first and (x - z) mod 4 = 1",
        "rule(x) = exists z: z < x and (z is 'a' <-> x is 'b') and z + 1 is 'c'",
        "rule(x) = forall z: (z < x and z is 'b') -> exists w: z < w < x and w is 'c'",
        ("rule(x) = exists z: z <= x and z is 'b' and "
         "forall w: z < w <= x and (w - z) mod 3 = 0 -> not w is 'c'"),
        ("let block(z, x) = z < x and forall w: z < w < x -> w is 'a'\n"
         "rule(x) = x is 'a' and exists z: block(z, x) and (z is 'b' or z is 'c' and z > first + "
         "3)")};
    rng random = {1};
    for (size_t i = 0; i < COUNT_OF(RULES); i++)
        if (!check_rule(*state, &random, RULES[i], 60))
            fail_msg("a quantifier is left in %s", RULES[i]);
}

static void add_term(rng *random, text_buffer *text, const char *name) {
    int offset = rng_below(random, 3) ? 0 : (int)rng_below(random, 7) - 3;
    text_format(text, offset ? "%s %c %d" : "%s", name, offset < 0 ? '-' : '+', abs(offset));
}

static void add_comparison(rng *random, text_buffer *text, const char *left, const char *relation,
                           const char *right) {
    text_add_string(text, *relation == '-' ? " and (" : " and ");
    add_term(random, text, left);
    text_format(text, " %s ", relation);
    add_term(random, text, right);
    if (*relation == '-')
        text_format(text, ") mod %d = %d", 2 + (int)rng_below(random, 2),
                    (int)rng_below(random, 2));
}

/* Random rules seldom have gaps, so these are made of nothing else. */
static void gaps_with_any_offsets_keep_their_meaning(void **state) {
    static const char *const RELATIONS[] = {"<", "<=", ">", ">=", "!=", "-"};
    rng random = {2};
    int eliminated = 0, rounds = 1500;
    for (int round = 0; round < rounds; round++) {
        AUTO_FREE text_buffer text = {0};
        text_add_string(&text, "rule(x) = exists z: z is 'b'");
        for (uint64_t i = rng_below(&random, 3); i > 0; i--)
            add_comparison(&random, &text, "z", RELATIONS[rng_below(&random, 6)], "x");
        for (uint64_t i = rng_below(&random, 3); i > 0; i--) {
            uint64_t direction = 2 * rng_below(&random, 2);
            text_format(&text, " and not (exists w: w is '%c'", "bc"[rng_below(&random, 2)]);
            add_comparison(&random, &text, "z", RELATIONS[direction + rng_below(&random, 2)], "w");
            add_comparison(&random, &text, "w", RELATIONS[direction + rng_below(&random, 2)], "x");
            if (!rng_below(&random, 3))
                add_comparison(&random, &text, "w", "-", rng_below(&random, 2) ? "x" : "z");
            text_add_char(&text, ')');
        }
        eliminated += check_rule(*state, &random, text.bytes, 10);
    }
    assert_true(eliminated > rounds * 95 / 100);
}

static void random_rules_keep_their_meaning(void **state) {
    rng random = {3};
    for (unsigned round = 0; round < 3000; round++) {
        random_rule_shape shape = {
            .instances = 1, .size = 2 + round % 9, .nesting = 3, .no_short_forms = round % 4};
        AUTO_FREE char *text = random_rule(&random, &shape);
        check_rule(*state, &random, text, 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(everyday_patterns_become_counts),
                                       JOB_TEST(gaps_with_any_offsets_keep_their_meaning),
                                       JOB_TEST(random_rules_keep_their_meaning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
