/* The first byte chooses a learner, the first line is the formalism, and the others are samples.
 * The oracle accepts them and every third other string. */
#include "base/hash.h"
#include "base/memory.h"

#include <educe/grammar_learn.h>

static educe_status answer(void *samples, const char *bytes, size_t size, bool *accepted) {
    *accepted = hash_bytes(bytes, size) % 3 == 0;
    for (size_t i = 0; i < educe_samples_count(samples); i++) {
        educe_string sample = educe_samples_get(samples, i);
        *accepted |= sample.size == size && memcmp(sample.bytes, bytes, size) == 0;
    }
    return EDUCE_OK;
}

static educe_status learn(educe_job *job, const char *learner, char *lines,
                          educe_samples *samples) {
    educe_grammar_learn_options options = {
        .learner = learner, .formalism = strsep(&lines, "\n"), .max_seconds = 0.05};
    while (lines) {
        const char *line = strsep(&lines, "\n");
        TRY(educe_samples_add(job, samples, line, strlen(line)));
    }
    educe_oracle_options source = {.query = answer, .user = samples};
    TRY(educe_oracle_new(job, &source, &options.oracle));
    educe_grammar_result *result = NULL;
    educe_status status = educe_grammar_learn(job, samples, &options, &result);
    educe_grammar_result_free(result);
    educe_oracle_free(options.oracle);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const learners[] = {"substitutable", "substitutable-merged", "primal",
                                           "dual", "combined-teacher"};
    if (!size || size > 64)
        return 0;
    educe_job *job = educe_job_new();
    educe_samples *samples = NULL;
    AUTO_FREE char *lines = NULL;
    educe_status status = DUPLICATE(job, lines, (const char *)data + 1, size - 1);
    if (status == EDUCE_OK)
        status = educe_samples_new(job, EDUCE_ENCODING_TEXT, &samples);
    if (status == EDUCE_OK)
        status = learn(job, learners[data[0] % COUNT_OF(learners)], lines, samples);
    if (status != EDUCE_OK && status != EDUCE_BAD_INPUT && status != EDUCE_BAD_ORACLE)
        abort();
    educe_samples_free(samples);
    educe_job_free(job);
    return 0;
}
