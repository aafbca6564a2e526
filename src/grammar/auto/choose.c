/* Each candidate learns from three quarters of the samples. It gains for each of the others that it
 * accepts, and for each garbled sample that it rejects, which stands in for an invalid input. */
#include "grammar/auto/choose.h"

#include "base/random.h"
#include "base/text.h"
#include "grammar/auto/entry.h"
#include "grammar/parse/parser.h"

enum {
    HELD_BACK_EVERY = 4,
    MAX_TRIAL_SAMPLES = 200,
    MAX_TRIAL_BYTES = 6000,
    TRIAL_MEMORY = 48 << 20,
    TRIAL_SECONDS = 10
};

#define TRIAL_SHARE 0.04 /* of a budget of time, for each candidate */

/* The first wins a tie: it copes with the largest samples, and generalises little. */
static const struct {
    const char *learner, *formalism;
} candidates[] = {{"substitutable-merged", "kl:1,1"}, {"substitutable-merged", "kl:2,2"},
                  {"substitutable-merged", "cfg"},    {"substitutable-merged", "regular"},
                  {"substitutable", "kl:1,1"},        {"substitutable", "cfg"}};

typedef struct {
    educe_samples *taught, *held_back, *garbled;
} split;

static void split_release(split *parts) {
    educe_samples_free(parts->taught);
    educe_samples_free(parts->held_back);
    educe_samples_free(parts->garbled);
}

static void result_release(educe_grammar_result **result) {
    educe_grammar_result_free(*result);
}

bool auto_must_choose(const educe_grammar_learn_options *options) {
    return ((!options->learner || strcmp(options->learner, "auto") == 0) && !options->oracle &&
            !options->teacher && !options->teacher_rule && !options->start && !options->negatives);
}

/* Moves the beginning of the sample, up to a random character, to its end. */
static educe_status add_garbled(educe_job *job, educe_string sample, rng *random,
                                educe_samples *garbled) {
    AUTO_FREE text_buffer text = {0};
    size_t cut = 1 + rng_below(random, sample.size);
    while (cut < sample.size && (sample.bytes[cut] & 0xc0) == 0x80)
        cut++;
    if (cut >= sample.size)
        return EDUCE_OK;
    text_add(&text, sample.bytes + cut, sample.size - cut);
    text_add(&text, sample.bytes, cut);
    TRY(text_finish(job, &text));
    return educe_samples_add(job, garbled, text.bytes, text.size);
}

static educe_status split_samples(educe_job *job, const educe_samples *samples, split *parts) {
    educe_encoding encoding = educe_samples_encoding(samples);
    TRY(educe_samples_new(job, encoding, &parts->taught));
    TRY(educe_samples_new(job, encoding, &parts->held_back));
    TRY(educe_samples_new(job, encoding, &parts->garbled));
    rng random = {0};
    for (size_t i = 0, used = 0, bytes = 0;
         i < educe_samples_count(samples) && used < MAX_TRIAL_SAMPLES; i++) {
        educe_string sample = educe_samples_get(samples, i);
        if (bytes + sample.size > MAX_TRIAL_BYTES)
            continue;
        bytes += sample.size;
        TRY(educe_samples_add(job, ++used % HELD_BACK_EVERY ? parts->taught : parts->held_back,
                              sample.bytes, sample.size));
        TRY(add_garbled(job, sample, &random, parts->garbled));
    }
    return EDUCE_OK;
}

static educe_status share_accepted(educe_job *job, const educe_grammar *grammar,
                                   const educe_samples *inputs, double *share) {
    AUTO_FREE string_list strings = {0};
    tally counted;
    TRY(strings_add_samples(job, &strings, inputs));
    TRY(tally_accepted(job, grammar, &strings, &counted, NULL));
    *share = tally_share(counted, 0);
    return EDUCE_OK;
}

/* The score is negative for a candidate that does not suit the options or does not finish. */
static educe_status score_candidate(educe_job *job, const split *parts,
                                    educe_grammar_learn_options options, double *score) {
    AUTO(result_release) educe_grammar_result *result = NULL;
    options.max_bytes = TRIAL_MEMORY;
    options.max_seconds =
        options.max_seconds > 0 ? options.max_seconds * TRIAL_SHARE : TRIAL_SECONDS;
    *score = -1;
    educe_status status = educe_grammar_learn(job, parts->taught, &options, &result);
    if (status != EDUCE_OK || result->end != EDUCE_LEARNING_FINISHED)
        return status == EDUCE_BAD_INPUT ? EDUCE_OK : status;
    double recall, laxity;
    TRY(share_accepted(job, result->grammar, parts->held_back, &recall));
    TRY(share_accepted(job, result->grammar, parts->garbled, &laxity));
    *score = 1 + recall - laxity;
    return EDUCE_OK;
}

educe_status auto_choose(educe_job *job, const educe_samples *samples,
                         educe_grammar_learn_options *options) {
    AUTO(split_release) split parts = {0};
    if (samples)
        TRY(split_samples(job, samples, &parts));
    educe_grammar_learn_options given = *options;
    bool is_of_strings = given.unit <= EDUCE_GRAMMAR_WORD,
         can_compare = samples && educe_samples_count(parts.held_back);
    double best = -2;
    for (size_t i = 0; i < (can_compare ? COUNT_OF(candidates) : 1); i++) {
        educe_grammar_learn_options tried = given;
        tried.learner = candidates[i].learner;
        tried.formalism =
            given.formalism || !is_of_strings ? given.formalism : candidates[i].formalism;
        double score = -1;
        if (can_compare)
            TRY(score_candidate(job, &parts, tried, &score));
        if (score > best) {
            best = score;
            *options = tried;
        }
    }
    job_notice(job, "without an oracle, auto chose the %s learner%s%s, %s", options->learner,
               options->formalism ? " as " : "", options->formalism ? options->formalism : "",
               best < 0 ? "as the samples are too few or too long to compare learners"
                        : "which did best on samples that were held back");
    return EDUCE_OK;
}
