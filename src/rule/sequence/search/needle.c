#include "rule/sequence/search/needle.h"

enum {
    SAMPLE_WORDS = 256,
    SAMPLE_BYTES = 64 * SAMPLE_WORDS,
    REACH = 64 /* of a sieve */
};

static seq_probe probe_at(const seq_needle *needle, size_t at) {
    uint8_t byte = (uint8_t)needle->text.bytes[at];
    return (seq_probe){byte, needle->caseless && byte >= 'a' && byte <= 'z' ? SEQ_CASE_BIT : 0};
}

seq_needle seq_needle_of(sequence_text text, bool caseless, uint32_t test) {
    seq_needle needle = {.text = text, .caseless = caseless, .test = test};
    uint8_t ignored[8] = {0};
    for (size_t i = 0; i < MIN(text.size, sizeof ignored); i++)
        ignored[i] = probe_at(&needle, i).ignored;
    needle.head = seq_load_some(text.bytes, text.size);
    needle.fold = seq_load_eight(ignored);
    needle.mask = seq_first_bytes(text.size);
    return needle;
}

static educe_status read_sample(educe_job *job, seq_sample *sample) {
    if (sample->bytes)
        return EDUCE_OK;
    TRY(ALLOCATE(job, sample->bytes, SAMPLE_BYTES + SEQ_SLACK));
    return seq_source_peek(job, sample->source, 0, sample->bytes, SAMPLE_BYTES, &sample->size,
                           &(bool){false});
}

educe_status seq_sample_text(educe_job *job, seq_sample *sample, sequence_text *text) {
    TRY(read_sample(job, sample));
    *text = (sequence_text){(const char *)sample->bytes, sample->size};
    return EDUCE_OK;
}

void seq_sample_release(seq_sample *sample) {
    free(TAKE(sample->bytes));
}

/* The starts in the sample that have passed the probes so far. */
typedef struct {
    const seq_kernels *kernels;
    const uint8_t *bytes;
    size_t words;
    uint64_t passed[SAMPLE_WORDS];
} sieve_trial;

static size_t count_bits(const sieve_trial *trial, const uint64_t *mask) {
    uint32_t ranks[SAMPLE_WORDS + 1];
    trial->kernels->rank(mask, trial->words, ranks);
    return ranks[trial->words];
}

/* How many starts would still pass with a probe at this offset. Ties go to the rarer byte. */
static size_t try_probe(const sieve_trial *trial, const seq_needle *needle, size_t at,
                        uint64_t passed[SAMPLE_WORDS]) {
    trial->kernels->mark_probe(trial->bytes + at, trial->words, probe_at(needle, at), passed);
    size_t alone = count_bits(trial, passed);
    for (size_t w = 0; w < trial->words; w++)
        passed[w] &= trial->passed[w];
    return count_bits(trial, passed) * (SAMPLE_BYTES + 1) + alone;
}

static size_t best_offset(const sieve_trial *trial, const seq_needle *needle, uint64_t taken) {
    size_t best = 0, lowest = SIZE_MAX;
    uint64_t passed[SAMPLE_WORDS];
    for (size_t at = MIN(needle->text.size, REACH); at-- > 0;) {
        size_t cost = taken >> at & 1 ? SIZE_MAX : try_probe(trial, needle, at, passed);
        best = cost < lowest ? at : best;
        lowest = MIN(lowest, cost);
    }
    return best;
}

/* For the offsets in `taken`. A single one is probed twice. */
static seq_sieve sieve_of(const seq_needle *needle, uint64_t taken) {
    seq_sieve sieve = {.lead = (uint8_t)__builtin_ctzll(taken)};
    for (; taken || sieve.count < 2; taken &= taken - 1) {
        size_t at = taken ? (size_t)__builtin_ctzll(taken) : sieve.lead;
        seq_probe probe = probe_at(needle, at);
        sieve.ignored |= probe.ignored;
        sieve.values[sieve.count] = probe.value;
        sieve.offsets[sieve.count++] = (uint8_t)(at - sieve.lead);
    }
    return sieve;
}

educe_status seq_needle_tune(educe_job *job, seq_needle *needle, seq_sample *sample) {
    TRY(read_sample(job, sample));
    sieve_trial trial = {
        seq_kernels_for(job->kernels), sample->bytes, bits_words(sample->size), {0}};
    memset(trial.passed, 0xff, sizeof trial.passed);
    uint64_t taken = 0, passed[SAMPLE_WORDS];
    for (int count = 0; count < SEQ_PROBES; count++) {
        size_t at = best_offset(&trial, needle, taken);
        try_probe(&trial, needle, at, passed);
        if (count >= 2 && count_bits(&trial, passed) == count_bits(&trial, trial.passed))
            break;
        memcpy(trial.passed, passed, trial.words * sizeof *passed);
        taken |= UINT64_C(1) << at;
    }
    needle->sieve = sieve_of(needle, taken);
    return EDUCE_OK;
}
