/* The parser and the printer, and the meaning of each construct on words chosen by hand. */
#include "rule/logic/bind.h"
#include "support/naive_logic.h"
#include "support/random_rule.h"
#include "support/testing.h"

#include <stdio.h>

static educe_rule *parse(educe_job *job, const char *text) {
    educe_rule *rule;
    if (educe_rule_parse(job, text, strlen(text), "r", &rule) != EDUCE_OK)
        fail_msg("%s\n%s", text, job->error.message);
    return rule;
}

static void constructs_pick_the_expected_positions(void **state) {
    static const char *const CASES[][3] = {
        {"x is 'a'", "abca", "^..^"},
        {"x is [^ab]", "abcd", "..^^"},
        {"x is [a-c\\]-]", "b]-d", "^^^."},
        {"x is '\\x61' or x is \"\\u{62}\" or x is '\\''", "ab'c", "^^^."},
        {"previous x is 'a' and next x is 'c'", "abcab", ".^..."},
        {"x + 1 is not 'a'", "bab", ".^."},
        {"not x + 1 is 'a'", "bab", ".^^"},
        {"x + 2 != first", "aaaa", "^^.."},
        {"x - 1 is not defined", "aaa", "^.."},
        {"x starts 'ab'", "aabab", ".^.^."},
        {"first + 1 <= x < last", "aaaa", ".^^."},
        {"(first - x) mod 3 = 1", "aaaaaa", "..^..^"},
        {"(x - first + 1) mod 2 != 0", "aaaa", "^.^."},
        {"x is 'a' or x is 'b' and false", "ab", "^."},
        {"false -> false -> false", "a", "^"},
        {"x is 'a' -> false <-> x is 'b'", "abc", "^^."},
        {"not exists z: z < x and z is 'b' or false", "abc", "^^."},
        {"exists z, w: z < x < w", "abc", ".^."},
        {"exists x: x is 'b'", "ab", "^^"},
        {"exists S: first in S and x in S and forall z: z < last -> (z in S <-> not z + 1 in S)",
         "aaaaa", "^.^.^"},
        {"ever 'b' before x", "abab", "..^^"},
        {"never 'b' at or after x", "abaa", "..^^"},
        {"some 'b' within 2 before x", "baaa", ".^^."},
        {"at least 2 'a' before x since 'b'", "aaabaaab", "......^^"},
        {"no ')' before x since '('", "a(a)a", "..^^."},
        {"no ')' before x since '(' or start", "a(a)a", "^^^^."},
        {"only 'a' at or after x until 'b'", "aabcaa", "^^^..."},
        {"only 'a' after x until 'b' or end", "aabcaa", "^^.^^^"},
        {"exactly 2 'a' within 1 around x", "aabaa", "^^^^^"},
        {"only 'a' around x between 'b'", "abaabcab", ".^^^^..^"},
        {"count of '\"' before x mod 2 = 1", "a\"a\"a", "..^^."},
        {"count of 'a' after x != 1", "aaa", "^.^"},
        {"distance to 'b' before x = 2", "baaab", "..^.."},
        {"distance to 'b' after x > 1", "aaba", "^..."},
        {"distance to 'b' at or before x mod 2 = 0", "abaaa", ".^.^."},
        {"run of 'a' around x >= 3", "aabaaab", "...^^^."},
        {"run without 'b' around x in steps of 2 = 2", "aaaabb", "^^^^.."},
        {"some (it is 'a' and some (it is 'b') after it) before x", "bacbac", "..^^^^"},
        {"some (z: z is 'a' and z + 2 = x) before x", "abbb", "..^."},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char text[200], picked[16] = "";
        snprintf(text, sizeof text, "rule(x) = %s", CASES[i][0]);
        educe_rule *rule = parse(*state, text);
        naive_word word = {.length = strlen(CASES[i][1]), .letters = CASES[i][1]};
        for (size_t x = 0; x < word.length; x++)
            picked[x] = naive_rule_holds(rule, &word, &x, NULL) ? '^' : '.';
        if (strcmp(picked, CASES[i][2]) != 0)
            fail_msg("%s on %s picks %s", text, word.letters, picked);
        educe_rule_free(rule);
    }
}

static void assert_prints(educe_job *job, const char *text, const char *expected) {
    educe_rule *rule = parse(job, text);
    AUTO_FREE text_buffer printed = {0};
    assert_ok(job,
              rule_print(job, &printed, rule->body, rule->instance_count, rule->parameter_count));
    assert_string_equal(printed.bytes, expected);
    educe_rule_free(rule);
}

static void printing_keeps_the_readable_forms(void **state) {
    static const char *const RULES[] = {
        "rule(x; y1) = x is /a\\/b\\\\/ and x > y1",
        "rule(x) = x.\"org:group\" is \"it's\" or (x - 1).latency > 0.5 or x is <= -3",
        "rule(x) = x is '\\x1b\\xff\\u{202e}é' or x is not [^\\^a-z\\]]",
        "rule(x) = forall z: z < x -> z is 'a'",
        "rule(x) = no /END/ before x since (it.a is '1') or start",
        "rule(x) = run without starts \"TAA\" around x in steps of 3 >= 100",
        "rule(x, x2) = (exists z: z < x) and distance to 'a' before x2 <= 3",
    };
    for (size_t i = 0; i < COUNT_OF(RULES); i++)
        assert_prints(*state, RULES[i], RULES[i]);
}

static void own_names_win_over_short_forms(void **state) {
    educe_job *job = *state;
    assert_prints(job, "let ever(z) = z is 'a' rule(count; next) = ever(count) and count < next",
                  "rule(x; y1) = x is 'a' and x < y1");
    assert_prints(job, "rule(no; start) = no 'a' before no since 'b' or start < no",
                  "rule(x; y1) = no 'a' before x since 'b' or y1 < x");
    assert_prints(job, "rule(it) = some (it is 'a') before it",
                  "rule(x) = ever (x is 'a') before x");
    assert_prints(job, "rule(is, mod) = is is 'a' and (is - mod) mod 2 = 0 and is.is is 'b'",
                  "rule(x, x2) = x is 'a' and (x - x2) mod 2 = 0 and x.is is 'b'");
    assert_prints(job, "let f(S, z) = z + 1 in S rule(x) = exists T: f(T, x - 3)",
                  "rule(x) = exists S: x - 2 in S");
}

static void errors_point_at_their_cause(void **state) {
    static const char *const CASES[][2] = {
        {"", "r:1:1: expected 'let', or a rule"},
        {"rule(x) = x is 'a' and\r\n  y is 'b'", "r:2:3: 'y' is not defined here"},
        {"\xef\xbb\xbfrule(x) = x is 'é' && true", "r:1:20: expected 'and', 'or' or the end"},
        {"let f(z) = z < x\nrule(x) = f(x)", "r:1:16: 'x' is not defined here"},
        {"let f(z) = f(z)\nrule(x) = f(x)", "r:1:12: 'f' is not defined here"},
        {"let block(z) = true\nrule(x) = blokc(x)", "did you mean 'block'?"},
        {"let f(z) = true\nrule(x) = f(x, x)", "r:2:11: 'f' takes 1 argument"},
        {"let f(S) = true\nrule(x) = f(x)", "r:2:13: expected a set"},
        {"rule(x) = exists S: S < x", "r:1:21: 'S' is a set"},
        {"rule(x) = (exists z: z < x) and z < x", "r:1:33: 'z' is not defined here"},
        {"rule(x, x) = true", "r:1:9: 'x' is declared twice"},
        {"rule(X) = true", "r:1:6: a rule's variables are positions"},
        {"rule(x = 3) = true", "r:1:8: only a parameter has a value"},
        {"rule(x) = x = 'a'", "r:1:15: a position goes here; a letter is tested with 'is'"},
        {"rule(x) = x is “a”", "use straight quotes"},
        {"rule(x) = x is 'a", "r:1:16: the closing ' is missing"},
        {"rule(x) = x is 'a\\q'", "r:1:18: unknown escape"},
        {"rule(x) = x is '\\u{d800}'", "r:1:17: \\u needs a code point"},
        {"rule(x) = x is [z-a]", "r:1:17: this range runs backward"},
        {"rule(x) = x is /a(/", "r:1:19: "},
        {"rule(x) = x + 99999999999999999999 is 'a'", "r:1:15: this number must be from 0 to"},
        {"rule(x) = (x - first) mod 0 = 0", "r:1:27: this number must be from 1 to"},
        {"rule(x) = no 'a' after x since 'b'", "r:1:26: 'since' goes with 'before'"},
        {"rule(x) = x is @start", "r:1:16: expected a 'text'"},
        {"rule(x) = true\nlet f(z) = true", "r:2:1: a file has one rule"},
        {"\xff\xfer", "UTF-16"},
    };
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        educe_rule *rule = NULL;
        assert_fails(job, educe_rule_parse(job, CASES[i][0], strlen(CASES[i][0]), "r", &rule),
                     EDUCE_BAD_INPUT, CASES[i][1]);
        assert_null(rule);
    }
}

static void nesting_has_a_limit(void **state) {
    static const char *const OPENINGS[] = {"(", "not ", "exists z: z < x and ", "some (", "next "};
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++) {
        AUTO_FREE text_buffer text = {0};
        text_add_string(&text, "rule(x) = ");
        for (int depth = 0; depth <= FORMULA_MAX_DEPTH; depth++)
            text_add_string(&text, OPENINGS[i]);
        text_add_string(&text, "x is 'a'");
        educe_rule *rule;
        assert_fails(job, educe_rule_parse(job, text.bytes, text.size, NULL, &rule), EDUCE_LIMIT,
                     "nested more than");
    }
}

static void definitions_do_not_blow_up(void **state) {
    AUTO_FREE text_buffer text = {0};
    text_add_string(&text, "let f0(x) = x is 'a'\n");
    for (int i = 1; i <= 200; i++)
        text_format(&text, "let f%d(x) = exists y: f%d(y) and forall z: x < z < y -> f%d(z)\n", i,
                    i - 1, i - 1);
    text_add_string(&text, "rule(x) = f200(x)");
    educe_rule *rule = parse(*state, text.bytes);
    assert_true(formula_total(&rule->store) < 20000);
    educe_rule_free(rule);
}

static void values_change_and_the_rest_stays(void **state) {
    educe_job *job = *state;
    educe_rule *rule = parse(job, "# mine\r\nrule(x; a  =  5, b # why\r\n, c='n:1') = a<x # end");
    assert_string_equal(educe_rule_parameter_value(rule, 0), "5");
    assert_null(educe_rule_parameter_value(rule, 1));
    assert_string_equal(educe_rule_parameter_value(rule, 2), "n:1");
    assert_string_equal(rule->canonical, "rule ( x ; a , b , c ) = a < x");
    assert_ok(job, educe_rule_set_parameter(job, rule, 0, "17"));
    assert_ok(job, educe_rule_set_parameter(job, rule, 1, "a\"b\n:3"));
    assert_ok(job, educe_rule_set_parameter(job, rule, 2, NULL));
    assert_ok(job, educe_rule_save(job, rule, "saved"));
    educe_rule *again;
    assert_ok(job, educe_rule_read(job, "saved", &again));
    assert_string_equal(again->text,
                        "# mine\r\nrule(x; a = 17, b = \"a\\\"b\\n:3\" # why\r\n, c) = a<x # end\n"
                        "# educe rule format 1\n");
    assert_string_equal(educe_rule_parameter_value(again, 1), "a\"b\n:3");
    assert_string_equal(again->canonical, rule->canonical);
    educe_rule_free(again);
    educe_rule_free(rule);
}

static const formula *unchanged(formula_store *store, const formula *node, void *context) {
    (void)store, (void)context;
    return node;
}

static void assert_same_formula(educe_job *job, educe_rule *rule, const char *text) {
    educe_rule *other = parse(job, text);
    rule->store.job = job;
    if (formula_rewrite(&rule->store, other->body, unchanged, NULL) != rule->body)
        fail_msg("%s\nis not\n%s", text, rule->text);
    educe_rule_free(other);
}

static void printed_and_canonical_text_parse_back(void **state) {
    educe_job *job = *state;
    rng random = {1};
    for (unsigned round = 0; round < 3000; round++) {
        random_rule_shape shape = {round % 3, round / 3 % 3, round % 9, .nesting = 4, .sets = true};
        AUTO_FREE char *text = random_rule(&random, &shape);
        educe_rule *rule = parse(job, text);
        AUTO_FREE text_buffer printed = {0};
        assert_ok(job, rule_print(job, &printed, rule->body, shape.instances, shape.parameters));
        assert_same_formula(job, rule, printed.bytes);
        assert_same_formula(job, rule, rule->canonical);
        educe_rule_free(rule);
    }
}

static void internal_letters_parse_back(void **state) {
    static const char LETTER[] = "x is @start and x + 1 is @below 7 or x is not @9";
    educe_job *job = *state;
    AUTO(formula_store_release) formula_store store = {.job = job};
    AUTO_FREE text_buffer printed = {0};
    const formula *letter;
    assert_ok(job, formula_parse_letter(&store, LETTER, strlen(LETTER), &letter));
    assert_true(formula_print(&printed, letter, NULL, 100));
    assert_string_equal(printed.bytes, LETTER);
}

typedef struct {
    const naive_word *word;
    const size_t *parameters;
} placed;

static educe_status find_neighbour(educe_job *job, void *context, uint32_t parameter,
                                   int32_t offset, bool *defined, uint64_t *rank) {
    const placed *known = context;
    AUTO(formula_store_release) formula_store store = {.job = job};
    const formula *equal = formula_order(&store, term_at(0, 0), RELATION_EQUAL,
                                         term_at(FORMULA_PARAMETER + parameter, offset));
    *defined = false;
    for (size_t x = 0; x < known->word->length && !*defined; *rank = x++)
        *defined = naive_holds(equal, known->word, &x, 1, known->parameters);
    return formula_check(&store);
}

static educe_status test_neighbour(educe_job *job, void *context, uint32_t parameter,
                                   int32_t offset, const letter_test *test, bool *passed) {
    const placed *known = context;
    AUTO(formula_store_release) formula_store store = {.job = job};
    *passed = naive_holds(formula_test(&store, term_at(0, offset), test), known->word,
                          &known->parameters[parameter], 1, NULL);
    return formula_check(&store);
}

static void preparing_and_binding_keep_the_meaning(void **state) {
    enum {
        LENGTH = 7
    };
    educe_job *job = *state;
    rng random = {2};
    for (unsigned round = 0; round < 4000; round++) {
        AUTO_FREE char *text =
            random_rule(&random, &(random_rule_shape){1, 2, round % 6, .sets = true});
        AUTO(rule_release) educe_rule *rule = parse(job, text);
        char letters[LENGTH];
        uint32_t records[LENGTH];
        for (size_t i = 0; i < LENGTH; i++) {
            letters[i] = "abc"[rng_below(&random, 3)];
            records[i] = (uint32_t)rng_below(&random, 2);
        }
        size_t parameters[] = {rng_below(&random, LENGTH), rng_below(&random, LENGTH)};
        naive_word word = {LENGTH, letters, .records = round % 5 ? records : NULL};
        parameter_values values = {.ranks = (uint64_t[]){parameters[0], parameters[1]},
                                   .context = &(placed){&word, parameters}};
        values.neighbour = word.records ? find_neighbour : NULL;
        values.passes = word.records ? test_neighbour : NULL;

        AUTO(formula_store_release) formula_store store = {.job = job};
        const formula *prepared, *bound;
        assert_ok(job, rule_prepare(rule, EDUCE_UNIT_BYTE, &store, &prepared));
        assert_ok(job, formula_bind(&store, prepared, &values, &bound));
        assert_true(bound->positions <= 1);
        for (size_t x = 0; x < LENGTH; x++)
            if (naive_holds(bound, &word, &x, 1, NULL) !=
                naive_rule_holds(rule, &word, &x, parameters))
                fail_msg("round %u: %s", round, text);
    }
}

static educe_status use_a_rule(educe_job *job) {
    static const char TEXT[] =
        "let f(S, z) = z in S rule(x; y = 'n:1') = x.c is [a-c] and some (it is /a/ and it < y) "
        "before x or exists S: f(S, x + 1) and x.d > 2";
    AUTO(rule_release) educe_rule *rule = NULL;
    AUTO(formula_store_release) formula_store store = {.job = job};
    AUTO_FREE char *text = NULL;
    const formula *body;
    TRY(educe_rule_parse(job, TEXT, strlen(TEXT), NULL, &rule));
    TRY(educe_rule_set_parameter(job, rule, 0, "7"));
    TRY(educe_rule_text(job, rule, &text));
    TRY(rule_prepare(rule, EDUCE_UNIT_ROW, &store, &body));
    return formula_bind(&store, body, &(parameter_values){.ranks = (uint64_t[]){6}}, &body);
}

static void allocations_may_fail(void **state) {
    testing_fail_each_allocation(*state, use_a_rule);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(constructs_pick_the_expected_positions),
        JOB_TEST(printing_keeps_the_readable_forms),
        JOB_TEST(own_names_win_over_short_forms),
        JOB_TEST(errors_point_at_their_cause),
        JOB_TEST(nesting_has_a_limit),
        JOB_TEST(definitions_do_not_blow_up),
        JOB_TEST(values_change_and_the_rest_stays),
        JOB_TEST(printed_and_canonical_text_parse_back),
        JOB_TEST(internal_letters_parse_back),
        JOB_TEST(preparing_and_binding_keep_the_meaning),
        JOB_TEST(allocations_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
