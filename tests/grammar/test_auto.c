/* The auto learner against teachers that run in the process, and its parser against the general
 * one. */
#include "grammar/auto/table/publish.h"
#include "grammar/auto/table/search.h"
#include "support/learning_fixtures.h"

enum {
    SAMPLES = 20,
    COMPARED_LENGTH = 7,
    COMPARED_STRINGS = 3000
};

static const char lists[] = "value = [0-9]+ | \"[\" (value (\",\" value)*)? \"]\"";

static const char blocks[] = "%skip [ \\n] | \"#\" [a-z ()]* \"\\n\"\n"
                             "%apart [a-z] [a-z]\n"
                             "step = NAME \"=\" term | \"begin\" step* \"end\"\n"
                             "term = NAME | STRING | \"(\" term \"+\" term \")\"\n"
                             "%token NAME = [a-z]+ - (\"begin\" | \"end\")\n"
                             "%token STRING = \"'\" [a-z()]* \"'\"\n";

static educe_samples *samples_of(educe_job *job, const educe_grammar *grammar, uint64_t seed) {
    return fixture_strings(job, grammar,
                           (educe_generate_options){.mode = EDUCE_GENERATE_COVER,
                                                    .count = SAMPLES,
                                                    .seed = seed,
                                                    .has_max_length = true,
                                                    .max_length = 80});
}

static educe_grammar_result *learn(educe_job *job, const educe_samples *samples,
                                   educe_grammar_learn_options options) {
    educe_grammar_result *result = NULL;
    assert_ok(job, educe_grammar_learn(job, samples, &options, &result));
    assert_int_equal(fixture_count_rejected(job, result->grammar, samples), 0);
    return result;
}

static void assert_same_language(educe_job *job, const educe_grammar *truth,
                                 const educe_grammar *learned) {
    educe_comparison outcome;
    educe_compare_options bounds = {.max_length = COMPARED_LENGTH, .max_strings = COMPARED_STRINGS};
    assert_ok(job, educe_grammar_compare(job, truth, learned, &bounds, &outcome));
    if (outcome.difference)
        fail_msg("only the %s grammar has \"%s\"", outcome.in_first ? "true" : "learned",
                 outcome.difference);
}

static void assert_learns(educe_job *job, const char *text) {
    educe_grammar *teacher = fixture_grammar(job, text);
    for (uint64_t seed = 0; seed < 2; seed++) {
        educe_samples *samples = samples_of(job, teacher, seed);
        educe_grammar_learn_options options = {.teacher = teacher, .seed = seed};
        if (educe_grammar_encoding(teacher) == EDUCE_ENCODING_BYTES)
            options.unit = EDUCE_GRAMMAR_BYTE;
        educe_grammar_result *result = learn(job, samples, options);
        assert_int_equal(result->end, EDUCE_LEARNING_FINISHED);
        assert_true(result->precision_trials > 0);
        assert_int_equal(result->precision_accepted, result->precision_trials);
        assert_same_language(job, teacher, result->grammar);
        educe_grammar_result_free(result);
        educe_samples_free(samples);
    }
    educe_grammar_free(teacher);
}

static void learns_nesting_by_brackets(void **state) {
    assert_learns(*state, lists);
}

static void learns_keywords_comments_and_brackets_in_strings(void **state) {
    assert_learns(*state, blocks);
}

static void learns_keywords_that_touch_names(void **state) {
    assert_learns(*state, "s = [a-z] \"=\" [0-9] | \"if\" [a-z] \"then\" s (\";\" s)* \"fi\"");
}

static void learns_nesting_without_brackets(void **state) {
    assert_learns(*state, "term = [0-9] | \"neg \" term | \"+ \" term \" \" term");
}

static void learns_an_operator_that_does_not_chain(void **state) {
    assert_learns(
        *state,
        "test = sum (\"<\" sum)?; sum = term (\"+\" term)*; term = [a-z] | \"(\" test \")\"");
}

static void learns_fixed_spaces_around_free_text(void **state) {
    assert_learns(*state,
                  "hunk = \"@ -\" [0-9] \" @\" (\" \" [a (]*)? \"\\n\" ([ +] [a (]* \"\\n\")+");
}

static void learns_a_comment_that_needs_a_space_before_it(void **state) {
    assert_learns(*state, "%skip [ \\n] | \" #\" [a-z ]* \"\\n\"\n"
                          "item = [a-z] (\";\" | \"{\" item* \"}\")");
}

static void learns_classes_of_single_letters(void **state) {
    assert_learns(*state, "move = [KQRBN]? \"x\"? [a-h] [1-8] \"+\"?");
}

static void learns_text_beyond_ascii(void **state) {
    assert_learns(*state, "term = [a-z] | \"λ\" [a-z] \"→\" term | \"«\" term term \"»\"");
}

static void learns_raw_bytes(void **state) {
    assert_learns(
        *state,
        "%unit byte\nrecord = \"\\x00\" | \"\\x01\" [\\x00-\\xff] | \"\\xfe\" record+ \"\\xff\"");
}

static void learns_long_samples(void **state) {
    educe_job *job = *state;
    educe_grammar *teacher = fixture_grammar(job, blocks);
    educe_samples *pieces = samples_of(job, teacher, 3), *samples = NULL;
    AUTO_FREE text_buffer text = {0};
    text_add_string(&text, "begin\n");
    for (size_t i = 0; text.size < 4000; i++)
        text_format(&text, "%s\n", educe_samples_get(pieces, i % SAMPLES).bytes);
    text_add_string(&text, "end\n");
    assert_ok(job, educe_samples_new(job, EDUCE_ENCODING_TEXT, &samples));
    assert_ok(job, educe_samples_add(job, samples, text.bytes, text.size));
    educe_grammar_result *result =
        learn(job, samples, (educe_grammar_learn_options){.teacher = teacher});
    assert_same_language(job, teacher, result->grammar);
    educe_grammar_result_free(result);
    educe_samples_free(samples);
    educe_samples_free(pieces);
    educe_grammar_free(teacher);
}

/* Every budget is kept, and leaves a grammar that accepts the samples. */
static void keeps_to_its_budget(void **state) {
    educe_job *job = *state;
    educe_grammar *teacher = fixture_grammar(job, blocks);
    educe_samples *samples = samples_of(job, teacher, 0), *unseen = samples_of(job, teacher, 9);
    size_t first_misses = 0, misses = 0;
    for (uint64_t budget = 30; budget < 4000; budget *= 2) {
        educe_grammar_result *result = learn(
            job, samples, (educe_grammar_learn_options){.teacher = teacher, .max_queries = budget});
        assert_true(result->queries + result->probe_queries + result->check_queries <= budget);
        assert_true(budget > 200 || result->end == EDUCE_LEARNING_OUT_OF_QUERIES);
        misses = fixture_count_rejected(job, result->grammar, unseen);
        first_misses = first_misses ? first_misses : misses;
        educe_grammar_result_free(result);
    }
    assert_true(first_misses > 0 && misses == 0);
    educe_samples_free(unseen);
    educe_samples_free(samples);
    educe_grammar_free(teacher);
}

static void leaves_a_grammar_when_interrupted(void **state) {
    educe_job *job = *state;
    educe_grammar *teacher = fixture_grammar(job, blocks);
    educe_samples *samples = samples_of(job, teacher, 0);
    for (size_t queries = 25; queries < 600; queries += 37) {
        fixture_judge asked = {educe_job_new(), NULL, queries};
        educe_grammar_learn_options options = {0};
        educe_grammar_result *result = NULL;
        assert_ok(job, educe_checker_new(job, teacher, &asked.checker));
        assert_ok(job, educe_oracle_new(
                           job, &(educe_oracle_options){.query = fixture_ask_judge, .user = &asked},
                           &options.oracle));
        assert_ok(asked.job, educe_grammar_learn(asked.job, samples, &options, &result));
        assert_int_equal(result->end, EDUCE_LEARNING_INTERRUPTED);
        assert_int_equal(fixture_count_rejected(job, result->grammar, samples), 0);
        educe_grammar_result_free(result);
        educe_oracle_free(options.oracle);
        educe_checker_free(asked.checker);
        educe_job_free(asked.job);
    }
    educe_samples_free(samples);
    educe_grammar_free(teacher);
}

/* The saved grammar lacks minus signs and wrongly allows a final comma. */
static void continues_from_a_saved_grammar(void **state) {
    educe_job *job = *state;
    educe_grammar *saved = fixture_grammar(job, "v = [0-9]+ | \"[\" (v (\",\" v)* \",\"?)? \"]\"");
    educe_grammar *teacher =
        fixture_grammar(job, "v = \"-\"? [0-9]+ | \"[\" (v (\",\" v)*)? \"]\"");
    educe_samples *samples = NULL, *negatives = NULL;
    assert_ok(job, educe_samples_new(job, EDUCE_ENCODING_TEXT, &samples));
    assert_ok(job, educe_samples_new(job, EDUCE_ENCODING_TEXT, &negatives));
    assert_ok(job, educe_samples_add(job, samples, "-4", 2));
    assert_ok(job, educe_samples_add(job, negatives, "[1,2,]", 6));
    educe_grammar_result *result = learn(
        job, samples,
        (educe_grammar_learn_options){.teacher = teacher, .start = saved, .negatives = negatives});
    assert_same_language(job, teacher, result->grammar);
    educe_grammar_result_free(result);
    educe_samples_free(negatives);
    educe_samples_free(samples);
    educe_grammar_free(teacher);
    educe_grammar_free(saved);
}

static educe_status has_checksum(void *user, const char *bytes, size_t size, bool *accepted) {
    (void)user;
    *accepted = size > 0 && hash_bytes(bytes, size) % 7 == 0;
    return EDUCE_OK;
}

/* No grammar fits this oracle. The learner must still end, and accept the samples. */
static void survives_a_language_without_structure(void **state) {
    educe_job *job = *state;
    educe_samples *samples = NULL;
    educe_grammar_learn_options options = {.unit = EDUCE_GRAMMAR_BYTE, .max_queries = 3000};
    assert_ok(job, educe_samples_new(job, EDUCE_ENCODING_BYTES, &samples));
    for (rng random = {1}; educe_samples_count(samples) < 6;) {
        char bytes[1500];
        size_t size = 1 + rng_below(&random, 1 + rng_below(&random, sizeof bytes));
        for (size_t i = 0; i < size; i++)
            bytes[i] = (char)rng_next(&random);
        if (hash_bytes(bytes, size) % 7 == 0)
            assert_ok(job, educe_samples_add(job, samples, bytes, size));
    }
    educe_oracle_options oracle = {.query = has_checksum, .encoding = EDUCE_ENCODING_BYTES};
    assert_ok(job, educe_oracle_new(job, &oracle, &options.oracle));
    educe_grammar_result_free(learn(job, samples, options));
    educe_oracle_free(options.oracle);
    educe_samples_free(samples);
}

static void assert_chart_agrees(learner *l, educe_checker *checker, word w) {
    educe_verdict answer;
    assert_ok(l->job,
              educe_checker_check(l->job, checker, (const char *)w.at, w.size, &answer, NULL));
    if (auto_parses(l, w) != answer.accepted)
        fail_msg("the parsers differ on \"%.*s\"", (int)w.size, (const char *)w.at);
}

/* Both halves of the chart agree with the general parser on the published grammar, on valid words
 * of all sizes and on each with one letter changed. */
static void chart_agrees_with_the_general_parser(void **state) {
    educe_job *job = *state;
    educe_grammar *teacher = fixture_grammar(job, blocks), *published = NULL;
    educe_samples *inputs = fixture_strings(job, teacher, (educe_generate_options){.count = 400});
    fixture_judge asked = {0};
    educe_checker *checker = NULL;
    AUTO(inquiry_release)
    inquiry asking = {.job = job, .growth.queries = 9000, .testing.queries = 9000};
    AUTO(auto_learner_release) learner l = {0};
    assert_ok(job, educe_checker_new(job, teacher, &asked.checker));
    assert_ok(job, educe_oracle_new(
                       job, &(educe_oracle_options){.query = fixture_ask_judge, .user = &asked},
                       &asking.oracle));
    assert_ok(job, auto_learner_start(&l, &asking));
    for (size_t i = 0; i < SAMPLES; i++)
        assert_ok(job, VEC_PUSH(job, l.samples, auto_encode(&l, educe_samples_get(inputs, i))));
    auto_study_samples(&l);
    auto_search(&l);
    assert_ok(job, auto_publish(job, &l, &published));
    assert_ok(job, educe_checker_new(job, published, &checker));
    size_t long_words = 0;
    for (size_t i = 0; i < educe_samples_count(inputs); i++) {
        word w = auto_encode(&l, educe_samples_get(inputs, i));
        word_room room;
        size_t at = rng_below(&l.random, w.size), source = rng_below(&l.random, w.size);
        assert_chart_agrees(&l, checker, w);
        assert_chart_agrees(
            &l, checker, room_splice(&room, w, at, at + 1, word_part(w, source, source + i % 2)));
        long_words += w.size > 64;
    }
    assert_in_range(long_words, 10, 390);
    educe_oracle_free(asking.oracle);
    educe_checker_free(checker);
    educe_checker_free(asked.checker);
    educe_samples_free(inputs);
    educe_grammar_free(published);
    educe_grammar_free(teacher);
}

static educe_status is_nested_pair(void *user, const char *bytes, size_t size, bool *accepted) {
    (void)user;
    *accepted = size > 0 && size % 2 == 0;
    for (size_t i = 0; i < size; i++)
        *accepted &= bytes[i] == (i < size / 2 ? '(' : ')');
    return EDUCE_OK;
}

static educe_status learn_nested_pairs(educe_job *job) {
    educe_samples *samples = NULL;
    educe_grammar_result *result = NULL;
    educe_grammar_learn_options options = {.max_queries = 60};
    educe_status status = educe_samples_new(job, EDUCE_ENCODING_TEXT, &samples);
    if (status == EDUCE_OK)
        status = educe_samples_add(job, samples, "((()))", 6);
    if (status == EDUCE_OK)
        status = educe_oracle_new(job, &(educe_oracle_options){.query = is_nested_pair},
                                  &options.oracle);
    if (status == EDUCE_OK)
        status = educe_grammar_learn(job, samples, &options, &result);
    educe_grammar_result_free(result);
    educe_oracle_free(options.oracle);
    educe_samples_free(samples);
    return status;
}

static void survives_failing_allocations(void **state) {
    testing_fail_each_allocation(*state, learn_nested_pairs);
}

static educe_status learn_without_oracle(educe_job *job) {
    static const char *const files[] = {"a = [1, 'x'] # to be read\n",
                                        "# not to be read\nb = [[2]]\n", "c = 3\n", "d = []\n",
                                        "e = 'y'\nf = 4\n"};
    AUTO(fixture_release_samples) educe_samples *samples = NULL;
    educe_grammar_result *result = NULL;
    TRY(educe_samples_new(job, EDUCE_ENCODING_TEXT, &samples));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        TRY(educe_samples_add(job, samples, files[i], strlen(files[i])));
    educe_status status = educe_grammar_learn(
        job, samples, &(educe_grammar_learn_options){.learner = "nesting"}, &result);
    educe_grammar_result_free(result);
    return status;
}

static void survives_failing_allocations_without_an_oracle(void **state) {
    testing_fail_each_allocation(*state, learn_without_oracle);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(learns_nesting_by_brackets),
        JOB_TEST(learns_keywords_comments_and_brackets_in_strings),
        JOB_TEST(learns_keywords_that_touch_names),
        JOB_TEST(learns_nesting_without_brackets),
        JOB_TEST(learns_an_operator_that_does_not_chain),
        JOB_TEST(learns_fixed_spaces_around_free_text),
        JOB_TEST(learns_a_comment_that_needs_a_space_before_it),
        JOB_TEST(learns_classes_of_single_letters),
        JOB_TEST(learns_text_beyond_ascii),
        JOB_TEST(learns_raw_bytes),
        JOB_TEST(learns_long_samples),
        JOB_TEST(keeps_to_its_budget),
        JOB_TEST(leaves_a_grammar_when_interrupted),
        JOB_TEST(continues_from_a_saved_grammar),
        JOB_TEST(survives_a_language_without_structure),
        JOB_TEST(chart_agrees_with_the_general_parser),
        JOB_TEST(survives_failing_allocations),
        JOB_TEST(survives_failing_allocations_without_an_oracle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
