/* Learns balanced brackets from one sample and a function that recognises them.
 * Build: cc learn_grammar.c $(pkg-config --cflags --libs educe) */
#include <educe/educe.h>
#include <stdio.h>
#include <string.h>

static const char SAMPLE[] = "()";
static const char UNSEEN[] = "(()(()))()";

static educe_status is_balanced(void *user, const char *bytes, size_t size, bool *accepted) {
    (void)user;
    long depth = 0;
    for (size_t i = 0; i < size && depth >= 0; i++)
        depth = bytes[i] == '(' ? depth + 1 : bytes[i] == ')' ? depth - 1 : -1;
    *accepted = depth == 0;
    return EDUCE_OK;
}

static bool print(void *stream, const char *bytes, size_t size) {
    return fwrite(bytes, 1, size, stream) == size;
}

int main(void) {
    educe_job *job = educe_job_new();
    if (!job)
        return 1;
    educe_samples *samples = NULL;
    educe_grammar_learn_options options = {.learner = "primal", .formalism = "cfg:binary"};
    educe_grammar_result *result = NULL;
    educe_checker *checker = NULL;
    educe_verdict verdict = {0};

    /* EDUCE_OK is 0, so the first failure ends the chain. */
    bool failed =
        educe_samples_new(job, EDUCE_ENCODING_TEXT, &samples) ||
        educe_samples_add(job, samples, SAMPLE, strlen(SAMPLE)) ||
        educe_oracle_new(job, &(educe_oracle_options){.query = is_balanced}, &options.oracle) ||
        educe_grammar_learn(job, samples, &options, &result) ||
        educe_grammar_write(job, result->grammar, (educe_writer){print, stdout}) ||
        educe_checker_new(job, result->grammar, &checker) ||
        educe_checker_check(job, checker, UNSEEN, strlen(UNSEEN), &verdict, NULL);
    if (failed)
        fprintf(stderr, "%s\n", educe_job_error(job)->message);
    else
        printf("%s is %s\n", UNSEEN, verdict.accepted ? "accepted" : "rejected");

    educe_checker_free(checker);
    educe_grammar_result_free(result);
    educe_oracle_free(options.oracle);
    educe_samples_free(samples);
    educe_job_free(job);
    return failed;
}
