/* Grammar text, and after a zero byte an input for it. A grammar that is read must be written so
 * that it reads again, and it, that copy and its tidied form must all accept what it generates. */
#include "grammar/form/grammar.h"

enum {
    FORMS = 3,
    LONGEST_INPUT = 40,
    MOST_ITEMS = 200
};

typedef struct {
    educe_job *job;
    educe_checker *checkers[FORMS];
} judges;

/* Limits are fine anywhere; bad input only where the caller says. */
static bool succeeds(educe_status status, bool may_refuse) {
    if (status != EDUCE_OK && status != EDUCE_LIMIT && !(may_refuse && status == EDUCE_BAD_INPUT))
        abort();
    return status == EDUCE_OK;
}

static bool check_member(void *user, const char *bytes, size_t size) {
    judges *all = user;
    for (size_t i = 0; i < FORMS; i++) {
        educe_verdict verdict;
        if (all->checkers[i] &&
            succeeds(educe_checker_check(all->job, all->checkers[i], bytes, size, &verdict, NULL),
                     false) &&
            !verdict.accepted)
            abort();
    }
    return true;
}

static size_t size_of(const educe_grammar *grammar) {
    size_t items = 0;
    for (size_t i = 0; i < grammar->rules.count; i++)
        items += grammar->rules.items[i].item_count + 1;
    return items;
}

static void exercise(educe_job *job, educe_grammar *forms[FORMS], const char *input, size_t size) {
    static const char *const formats[] = {"lark", "gbnf", "antlr", "fuzzer-json", "ebnf", "svg"};
    judges all = {.job = job};
    succeeds(educe_grammar_tidy(job, forms[0], &forms[2]), false);
    for (size_t i = 0; i < FORMS; i++)
        if (forms[i])
            succeeds(educe_checker_new(job, forms[i], &all.checkers[i]), false);
    AUTO_FREE char *tree = NULL;
    if (all.checkers[0])
        succeeds(educe_checker_check(job, all.checkers[0], input, size, &(educe_verdict){0}, &tree),
                 false);
    educe_generate_options few = {.count = 3, .has_max_length = true, .max_length = 8};
    if (!grammar_features_of(forms[0]).conjunctive && !forms[0]->layout.apart.count)
        succeeds(educe_grammar_generate(job, forms[0], &few, (educe_writer){check_member, &all}),
                 true);
    AUTO_FREE text_buffer exported = {0};
    succeeds(educe_grammar_export(job, forms[0], formats[size_of(forms[0]) % COUNT_OF(formats)],
                                  NULL, text_writer(&exported)),
             true);
    for (size_t i = 0; i < FORMS; i++)
        educe_checker_free(all.checkers[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data;
    size_t text_size = strnlen(text, size), input_at = MIN(text_size + 1, size);
    educe_job *job = educe_job_new();
    educe_grammar *forms[FORMS] = {0};
    AUTO_FREE text_buffer written = {0};
    if (succeeds(educe_grammar_read(job, NULL, text, text_size, &forms[0]), true) &&
        succeeds(educe_grammar_write(job, forms[0], text_writer(&written)), false) &&
        succeeds(educe_grammar_read(job, NULL, written.bytes, written.size, &forms[1]), false) &&
        size_of(forms[0]) <= MOST_ITEMS)
        exercise(job, forms, text + input_at, MIN(size - input_at, LONGEST_INPUT));
    for (size_t i = 0; i < FORMS; i++)
        educe_grammar_free(forms[i]);
    educe_job_free(job);
    return 0;
}
