/* The compiler against the brute-force evaluator, under every letter policy and record mode. */
#include "rule/logic/compile.h"
#include "support/naive_logic.h"
#include "support/random_rule.h"
#include "support/testing.h"

enum {
    LONGEST_WORD = 15,
    LONGEST_WITH_SETS = 8,
    WORDS_PER_RULE = 30
};

/* `marks` has the instances and then the parameters. */
static bool accepts(const compiled_formula *compiled, const naive_word *word, const size_t *marks,
                    record_mode mode) {
    uint32_t state = 0;
    for (size_t position = 0; position < word->length; position++) {
        uint64_t bits[4] = {0};
        for (uint32_t track = 0; track < compiled->variable_count; track++)
            if (marks[track] == position)
                bits_set(bits, track);
        for (size_t i = 0; i < compiled->letters.count; i++)
            if (naive_holds(compiled->letters.items[i], word, &position, 1, NULL))
                bits_set(bits, compiled->variable_count + i);
        bool foreign =
            mode == RECORDS_INTERLEAVED && word->records[position] != word->records[marks[0]];
        bool unmarked = !(bits[0] & bits_low(compiled->variable_count));
        if (foreign)
            bits_set(bits, compiled->variable_count);
        uint32_t next = automaton_step(&compiled->machine, state, bits);
        if (foreign && unmarked)
            assert_int_equal(next, state);
        state = next;
    }
    return compiled->machine.accepting[state];
}

static void check_on_random_word(rng *random, const educe_rule *rule,
                                 const compiled_formula *compiled, record_mode mode) {
    char letters[LONGEST_WORD + 1] = "";
    uint32_t records[LONGEST_WORD];
    size_t marks[8];
    size_t shortest = rule->variables.count > 0;
    size_t longest = strchr(rule->text, 'S') ? LONGEST_WITH_SETS : LONGEST_WORD;
    size_t length = shortest + rng_below(random, longest + 1 - shortest);
    for (size_t i = 0; i < length; i++) {
        letters[i] = "aaabbbccdefghi"[rng_below(random, 14)];
        uint32_t change = rng_below(random, 4) == 0;
        records[i] = mode == RECORDS_MANY && i ? records[i - 1] + change : change;
    }
    for (size_t i = 0; i < rule->variables.count; i++)
        marks[i] = rng_below(random, length);
    naive_word word = {length, letters, .records = mode == RECORDS_ONE ? NULL : records};
    if (accepts(compiled, &word, marks, mode) !=
        naive_rule_holds(rule, &word, marks, marks + rule->instance_count))
        fail_msg("%s\non \"%s\" with x at %zu", rule->text, letters, marks[0]);
}

/* False if the automaton is too large. */
static bool check_rule(educe_job *job, rng *random, const char *text, letter_policy policy,
                       record_mode mode, int words) {
    AUTO(rule_release) educe_rule *rule = NULL;
    AUTO(formula_store_release) formula_store store = {.job = job};
    AUTO(compiled_formula_release) compiled_formula compiled = {0};
    const formula *prepared;
    assert_ok(job, educe_rule_parse(job, text, strlen(text), NULL, &rule));
    assert_ok(job, rule_prepare(rule, EDUCE_UNIT_BYTE, &store, &prepared));
    compile_options options = {policy, mode, EDUCE_UNIT_BYTE,
                               compile_variables(rule->instance_count, rule->parameter_count),
                               .max_states = 20000};
    educe_status status = formula_compile(&store, prepared, &options, &compiled);
    if (status == EDUCE_LIMIT)
        return false;
    assert_ok(job, status);
    assert_true(
        automaton_is_sound(&compiled.machine, compiled.variable_count + compiled.letters.count));
    while (words--)
        check_on_random_word(random, rule, &compiled, mode);
    return true;
}

static void check_random_rules(educe_job *job, letter_policy policy, record_mode mode,
                               unsigned rounds) {
    rng random = {policy * 3 + mode};
    unsigned refused = 0;
    for (unsigned round = 0; round < rounds; round++) {
        random_rule_shape shape = {.instances = mode == RECORDS_ONE ? round % 3 : 1 + round % 2,
                                   .parameters = round / 3 % 3,
                                   .size = round % 7,
                                   .alphabet = round % 4 ? "abc" : "aabbcdefgh",
                                   .sets = round % 5 == 0,
                                   .no_parameter_offsets = mode == RECORDS_INTERLEAVED};
        AUTO_FREE char *text = random_rule(&random, &shape);
        refused += !check_rule(job, &random, text, policy, mode, WORDS_PER_RULE);
    }
    assert_true(refused <= rounds / 50);
}

static void every_policy_and_mode_agrees_with_the_evaluator(void **state) {
    const char *asked = getenv("EDUCE_TEST_ROUNDS");
    unsigned rounds = asked ? (unsigned)atoi(asked) : 500;
    for (letter_policy policy = LETTERS_TESTS; policy <= LETTERS_UNARY; policy++)
        for (record_mode mode = RECORDS_ONE; mode <= RECORDS_MANY; mode++)
            check_random_rules(*state, policy, mode, rounds);
    check_random_rules(*state, LETTERS_WINDOWS, RECORDS_INTERLEAVED, rounds);
}

static educe_status compile_text(educe_job *job, const char *text, compile_options options,
                                 uint32_t *states, size_t *letters) {
    AUTO(rule_release) educe_rule *rule = NULL;
    AUTO(formula_store_release) formula_store store = {.job = job};
    AUTO(compiled_formula_release) compiled_formula compiled = {0};
    const formula *prepared;
    TRY(educe_rule_parse(job, text, strlen(text), "r", &rule));
    TRY(rule_prepare(rule, options.unit, &store, &prepared));
    options.variables = compile_variables(rule->instance_count, rule->parameter_count);
    TRY(formula_compile(&store, prepared, &options, &compiled));
    *states = compiled.machine.state_count;
    *letters = compiled.letters.count;
    return EDUCE_OK;
}

static void assert_size(educe_job *job, letter_policy policy, const char *text, uint32_t states,
                        size_t letters) {
    uint32_t found_states = 0;
    size_t found_letters = 0;
    assert_ok(job, compile_text(job, text, (compile_options){policy, .unit = EDUCE_UNIT_BYTE},
                                &found_states, &found_letters));
    if (found_states != states || found_letters != letters)
        fail_msg("%s has %u states and %zu letters", text, found_states, found_letters);
}

static void sizes_are_the_known_ones(void **state) {
    educe_job *job = *state;
    assert_size(job, LETTERS_TESTS, "rule() = true", 1, 0);
    assert_size(job, LETTERS_TESTS, "rule() = exists z: true", 2, 0);
    assert_size(job, LETTERS_TESTS, "rule(x; y) = true", 5, 0);
    assert_size(job, LETTERS_TESTS, "rule(x) = x is 'a' and x is 'b'", 1, 2);
    assert_size(job, LETTERS_TESTS, "rule(x) = x is 'a' and not x is [a-c]", 1, 2);
    assert_size(job, LETTERS_TESTS, "rule(x) = x - 10 is 'a'", 1024 + 2, 1);
    assert_size(job, LETTERS_TESTS, "rule(x) = (x - first) mod 100 = 7", 100 + 2, 0);
    assert_size(job, LETTERS_TESTS, "rule(x) = x + 50000 is 'a'", 50000 + 3, 1);
    assert_size(job, LETTERS_TESTS, "rule(x) = x - 30 starts 'abbbbbbbbbbbbbbbbbbbbbbbbbbbbb'", 33,
                2);
    assert_size(job, LETTERS_TESTS, "rule(x) = some 'a' within 300 before x", 301 + 2, 1);
}

/* Groups of many letters are read in binary while compiling. */
static void many_letters_exclude_each_other(void **state) {
    enum {
        LETTERS = 20
    };
    educe_job *job = *state;
    AUTO_FREE text_buffer text = {0};
    text_add_string(&text, "rule(x) = x is [b-e] and x + 1 is 'i'");
    for (int letter = 'a'; letter < 'a' + LETTERS; letter++)
        text_format(&text, " or x is '%c' and previous x is '%c'", letter, letter);
    assert_size(job, LETTERS_TESTS, text.bytes, LETTERS + 4, LETTERS + 1);
    rng random = {7};
    assert_true(check_rule(job, &random, text.bytes, LETTERS_TESTS, RECORDS_MANY, 3000));
}

static void far_words_are_found(void **state) {
    rng random = {8};
    assert_true(
        check_rule(*state, &random,
                   "rule(x) = x - 10 is [^c] and x - 7 is [ab] and x - 4 is [^a] and x + 1 is [^b]",
                   LETTERS_TESTS, RECORDS_ONE, 5000));
}

static void windows_cost_no_states(void **state) {
    educe_job *job = *state;
    assert_size(job, LETTERS_WINDOWS, "rule(x; y) = y is 'a' and y < x and x is 'b'", 4, 2);
    assert_size(job, LETTERS_WINDOWS, "rule(x; y) = y starts 'TATAAT' and y < x and x - 40 is 'a'",
                4, 2);
    assert_size(job, LETTERS_WINDOWS, "rule(x) = at least 9 'a' within 500 around x or x = last", 3,
                1);
    assert_size(job, LETTERS_WINDOWS, "rule(x) = run of 'a' around x in steps of 3 >= 100", 3, 1);
    assert_size(job, LETTERS_WINDOWS, "rule(x) = distance to 'a' before x > 500", 4, 2);
    assert_size(job, LETTERS_UNARY, "rule(x) = exists z: z < x and count of 'a' after z = 900", 4,
                1);
}

static void a_blow_up_names_its_cause(void **state) {
    educe_job *job = *state;
    compile_options options = {.unit = EDUCE_UNIT_BYTE, .max_states = 1000};
    uint32_t states;
    size_t letters;
    assert_fails(
        job,
        compile_text(job, "rule(x) = x is 'b' and\n  x - 40 is 'a'  or false", options, &states,
                     &letters),
        EDUCE_LIMIT,
        "r:2:3: the automaton for `x - 40 is 'a'` needs more states than the budget of 1000");
    assert_fails(job,
                 compile_text(job, "rule(x) = x is 'b' or (exists z:\n z + 30 = x and z is 'a')",
                              options, &states, &letters),
                 EDUCE_LIMIT,
                 "r:1:24: the automaton for `exists z: z + 30 = x and z is 'a'` needs");
    options.max_states = 1026;
    assert_ok(job, compile_text(job, "rule(x) = x - 10 is 'a'", options, &states, &letters));
    options.max_states--;
    assert_fails(job, compile_text(job, "rule(x) = x - 10 is 'a'", options, &states, &letters),
                 EDUCE_LIMIT, "budget of 1025");
}

static educe_status compile_and_draw(educe_job *job) {
    static const char TEXT[] = "rule(x; y) = y is [ab] and exists S: x in S and "
                               "count of (ever 'a' before it) after y mod 2 = 0";
    AUTO(rule_release) educe_rule *rule = NULL;
    AUTO_FREE text_buffer dot = {0};
    educe_automaton *compiled;
    TRY(educe_rule_parse(job, TEXT, strlen(TEXT), NULL, &rule));
    TRY(educe_rule_compile(job, rule, NULL, &compiled));
    educe_status status = educe_automaton_write_dot(job, compiled, text_writer(&dot));
    educe_automaton_free(compiled);
    return dot.failed ? text_finish(job, &dot) : status;
}

static void allocations_may_fail(void **state) {
    testing_fail_each_allocation(*state, compile_and_draw);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(sizes_are_the_known_ones),
        JOB_TEST(many_letters_exclude_each_other),
        JOB_TEST(far_words_are_found),
        JOB_TEST(windows_cost_no_states),
        JOB_TEST(a_blow_up_names_its_cause),
        JOB_TEST(every_policy_and_mode_agrees_with_the_evaluator),
        JOB_TEST(allocations_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
