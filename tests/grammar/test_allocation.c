/* Every public call on grammars, with each of its allocations failing in turn. */
#include "grammar/form/grammar.h"
#include "support/testing.h"

typedef struct {
    const char *text, *member, *other;
} example;

static const example examples[] = {
    {"%skip ' '; %apart [a-z] [a-z]; S = S '+' N | N 'a'?; %token N = [a-c]+ - 'a'", "b + c",
     "b +"},
    {"S(x y x) <- A(x, y); A('a' x, y 'b') <- A(x, y); A('', B); B = 'c'* & 'cc'*", "accba", "a"},
    {"%unit word; S = 'a' S? | 'b'", "a b", "b c"},
    {"%unit xml; S -> A(e); A(x) -> f(x) | A(g(x))", "<f><e/></f>", "f("},
    {"%unit lambda; S : t = N (\\x. r x); N : (e -> t) -> t = \\p. p c | \\p. q (\\x. p x)",
     "q (\\y. r y)", "q"},
};

static const example *current;
static educe_grammar *grammar, *similar;

static bool discard(void *user, const char *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return true;
}

static const educe_writer nowhere = {discard, NULL};

static educe_status read_and_write(educe_job *job) {
    AUTO(grammar_release) educe_grammar *read = NULL;
    AUTO(grammar_release) educe_grammar *loaded = NULL;
    TRY(educe_grammar_read(job, NULL, current->text, strlen(current->text), &read));
    TRY(educe_grammar_write(job, read, nowhere));
    TRY(educe_grammar_summarise(job, read, &(educe_grammar_summary){0}));
    TRY(educe_grammar_save(job, read, "saved"));
    return educe_grammar_load(job, "saved", &loaded);
}

static educe_status tidy(educe_job *job) {
    AUTO(grammar_release) educe_grammar *tidied = NULL;
    return educe_grammar_tidy(job, grammar, &tidied);
}

static void checker_release(educe_checker **checker) {
    educe_checker_free(*checker);
}

static educe_status check(educe_job *job) {
    AUTO(checker_release) educe_checker *checker = NULL;
    AUTO_FREE char *tree = NULL;
    educe_verdict verdict;
    TRY(educe_checker_new(job, grammar, &checker));
    TRY(educe_checker_check(job, checker, current->member, strlen(current->member), &verdict,
                            &tree));
    assert_true(verdict.accepted);
    TRY(educe_checker_check(job, checker, current->other, strlen(current->other), &verdict, NULL));
    assert_false(verdict.accepted);
    educe_string input = {current->member, strlen(current->member)};
    AUTO_FREE char *again = NULL;
    TRY(educe_checker_check_all(job, checker, &input, 1, &verdict, &again, &(size_t){0}));
    assert_string_equal(again, tree);
    return EDUCE_OK;
}

static educe_status generate(educe_job *job) {
    TRY(educe_grammar_generate(
        job, grammar,
        &(educe_generate_options){
            .mode = EDUCE_GENERATE_COVER, .count = 5, .has_max_length = true, .max_length = 9},
        nowhere));
    return educe_grammar_generate(job, grammar,
                                  &(educe_generate_options){.mode = EDUCE_GENERATE_ALL,
                                                            .has_max_length = true,
                                                            .max_length = 3},
                                  nowhere);
}

static educe_status compare(educe_job *job) {
    educe_comparison result;
    educe_compare_options few = {.max_length = 2, .random_strings = 3, .random_length = 8};
    TRY(educe_grammar_compare(job, grammar, similar, &few, &result));
    educe_free(result.difference);
    return EDUCE_OK;
}

static const char *format;

static educe_status export(educe_job *job) {
    return educe_grammar_export(job, grammar, format, NULL, nowhere);
}

static void every_failure_is_reported(void **state) {
    static const char *const formats[] = {"lark", "gbnf", "antlr", "fuzzer-json", "ebnf", "svg"};
    static educe_status (*const calls[])(educe_job *) = {read_and_write, tidy, check, generate,
                                                         compare};
    educe_job *job = *state;
    for (current = examples; current < examples + COUNT_OF(examples); current++) {
        assert_ok(job,
                  educe_grammar_read(job, NULL, current->text, strlen(current->text), &grammar));
        assert_ok(job, grammar_copy(job, grammar, &similar));
        similar->rules.count--;
        for (size_t i = 0; i < COUNT_OF(calls); i++)
            testing_fail_each_allocation(job, calls[i]);
        /* The first example is slow to export, and its preparation is the same for all formats. */
        size_t exports = current == examples                           ? 1
                         : grammar->letters.unit == EDUCE_GRAMMAR_WORD ? COUNT_OF(formats)
                                                                       : 0;
        for (size_t i = 0; i < exports; i++) {
            format = formats[i];
            testing_fail_each_allocation(job, export);
        }
        educe_grammar_free(grammar);
        educe_grammar_free(similar);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(every_failure_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
