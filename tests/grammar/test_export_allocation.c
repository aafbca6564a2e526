/* Each way through the exports that have tokens, with each of its allocations failing in turn. */
#include "grammar/form/grammar.h"
#include "support/testing.h"

static const struct {
    const char *format, *text;
} examples[] = {{"antlr", "%skip ' '; %apart [a] [a]; S = S '+' S | 'a' | N; %token N = 'a'+"},
                {"antlr", "S = N N | 'bc'; %token N = [abc]+"},
                {"lark", "%skip '#;'; S = '1' S '1' | N N C?; %token N = '1'+; %token C = '#'"},
                {"gbnf", "S = ('aa' | 'ab' | 'ac' | 'ad' | 'ae' | 'af') S?"},
                {"fuzzer-json", "S = S [a\\xe9]* | 'b' S?"}};

static educe_grammar *grammar;
static const char *format;

static bool discard(void *user, const char *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return true;
}

static educe_status export(educe_job *job) {
    return educe_grammar_export(job, grammar, format, NULL, (educe_writer){discard, NULL});
}

static void every_failure_is_reported(void **state) {
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const char *text = examples[i].text;
        format = examples[i].format;
        assert_ok(job, educe_grammar_read(job, NULL, text, strlen(text), &grammar));
        testing_fail_each_allocation(job, export);
        educe_grammar_free(grammar);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(every_failure_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
