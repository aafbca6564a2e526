/* Strings for users: all the modes, as text. */
#include "grammar/generate/generate.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "grammar/form/analysis.h"
#include "grammar/generate/mixer.h"

/* In bytes. One sampler writes the first stretch, and so keeps it varied. After that each block has
 * a seed of its own, so that any number of threads give the same strings. */
enum {
    FIRST_STRETCH = 1 << 22,
    BLOCK_SIZE = 1 << 20,
    MOST_BLOCKS = 16
};

enum {
    STRINGS_BETWEEN_REPORTS = 1024
};

typedef struct {
    educe_job *job;
    const alphabet *letters;
    educe_writer each;
    uint64_t written, wanted, bytes;
    text_buffer text;
} string_writer;

static void writer_release(string_writer *writer) {
    free(writer->text.bytes);
}

size_t token_string_length(token_string string) {
    size_t length = 0;
    for (size_t i = 0; i < string.count; i++)
        length += token_length(string.tokens[i]);
    return length;
}

educe_status grammar_string_text(educe_job *job, const alphabet *letters, token_string string,
                                 text_buffer *text) {
    text->size = 0;
    if (unit_is_tree(letters->unit) &&
        alphabet_subtree_end(letters, string.tokens, string.count, 0) != string.count) {
        alphabet_describe(letters, string.tokens, string.count, text);
        TRY(text_finish(job, text));
        return job_fail(job, EDUCE_BAD_INPUT, "the grammar derives \"%.200s\", which is not a tree",
                        text->bytes);
    }
    alphabet_decode(letters, string.tokens, string.count, text);
    return text_finish(job, text);
}

static educe_status write_text(string_writer *writer, const char *bytes, size_t size) {
    writer->bytes += size + 1;
    if (++writer->written % STRINGS_BETWEEN_REPORTS == 0)
        TRY(job_progress(writer->job, "generating", writer->written, writer->wanted));
    if (writer->each.write(writer->each.user, bytes, size))
        return EDUCE_OK;
    return job_fail(writer->job, EDUCE_CANCELLED, "the output was stopped");
}

static educe_status write_string(string_writer *writer, token_string string) {
    TRY(grammar_string_text(writer->job, writer->letters, string, &writer->text));
    return write_text(writer, writer->text.bytes, writer->text.size);
}

typedef struct {
    grammar_sampler *sampler;
    text_buffer strings, one;
    vec_u32 sizes;
} block;

typedef struct {
    const educe_grammar *grammar;
    size_t max_length;
    uint64_t first_seed, wanted;
    block blocks[MOST_BLOCKS];
} block_round;

static void round_release(block_round *round) {
    for (block *own = round->blocks; own < round->blocks + MOST_BLOCKS; own++) {
        grammar_sampler_release(&own->sampler);
        free(own->strings.bytes);
        free(own->one.bytes);
        free(own->sizes.items);
    }
}

static educe_status draw_block(educe_job *job, const block_round *round, uint64_t seed,
                               block *own) {
    grammar_sampler_restart(own->sampler, seed);
    own->strings.size = own->sizes.count = 0;
    while (own->sizes.count < round->wanted && own->strings.size + own->sizes.count < BLOCK_SIZE) {
        token_string string;
        TRY(grammar_sampler_next(job, own->sampler, &string));
        TRY(grammar_string_text(job, &round->grammar->letters, string, &own->one));
        TRY(VEC_PUSH(job, own->sizes, (uint32_t)own->one.size));
        text_add(&own->strings, own->one.bytes, own->one.size);
    }
    return text_finish(job, &own->strings);
}

static educe_status fill_block(educe_job *job, void *context, unsigned worker, size_t task) {
    (void)worker;
    block_round *round = context;
    block own = round->blocks[task]; /* a copy, so that threads share no cache line */
    educe_status status =
        own.sampler ? EDUCE_OK
                    : grammar_sampler_new(job, round->grammar, 0, round->max_length, &own.sampler);
    if (status == EDUCE_OK)
        status = draw_block(job, round, round->first_seed + task, &own);
    round->blocks[task] = own;
    return status;
}

static educe_status write_in_parallel(string_writer *writer, const educe_grammar *grammar,
                                      uint64_t seed, size_t max_length) {
    AUTO(round_release) block_round round = {grammar, max_length, .first_seed = hash_u64(seed + 1)};
    size_t count = MIN(MAX(writer->job->threads, 1) * 2, MOST_BLOCKS);
    for (; writer->written < writer->wanted; round.first_seed += count) {
        round.wanted = writer->wanted - writer->written;
        TRY(parallel_for(writer->job, count, fill_block, &round));
        for (const block *own = round.blocks; own < round.blocks + count; own++) {
            const char *bytes = own->strings.bytes;
            for (size_t i = 0; i < own->sizes.count && writer->written < writer->wanted;
                 bytes += own->sizes.items[i++])
                TRY(write_text(writer, bytes, own->sizes.items[i]));
        }
    }
    return EDUCE_OK;
}

static educe_status write_all(string_writer *writer, const educe_grammar *grammar,
                              size_t max_length) {
    AUTO(grammar_enumerator_release) grammar_enumerator *enumerator = NULL;
    TRY(grammar_enumerator_new(writer->job, grammar, max_length, 0, &enumerator));
    for (bool found = true; found && (!writer->wanted || writer->written < writer->wanted);) {
        token_string string;
        TRY(grammar_enumerator_next(writer->job, enumerator, &string, &found));
        if (found)
            TRY(write_string(writer, string));
    }
    return EDUCE_OK;
}

static educe_status write_mixed(string_writer *writer, const educe_grammar *grammar,
                                const educe_samples *like, const educe_generate_options *options,
                                size_t max_length) {
    mixer_fn next = options->mode == EDUCE_GENERATE_FUZZ          ? mixer_fuzz
                    : options->mode == EDUCE_GENERATE_NEAR_MISSES ? mixer_near_miss
                                                                  : mixer_member;
    AUTO(mixer_release) mixer *source = NULL;
    TRY(mixer_new(writer->job, grammar, like, options->seed, max_length, &source));
    while (writer->written < writer->wanted) {
        educe_string text;
        TRY(job_progress(writer->job, "generating", writer->written, writer->wanted));
        TRY(next(writer->job, source, &text));
        TRY(write_text(writer, text.bytes, text.size));
    }
    return EDUCE_OK;
}

educe_status educe_grammar_generate(educe_job *job, const educe_grammar *grammar,
                                    const educe_generate_options *options, educe_writer each) {
    return educe_grammar_generate_like(job, grammar, NULL, options, each);
}

educe_status educe_grammar_generate_like(educe_job *job, const educe_grammar *grammar,
                                         const educe_samples *like,
                                         const educe_generate_options *options, educe_writer each) {
    static const educe_generate_options defaults;
    options = options ? options : &defaults;
    AUTO(writer_release)
    string_writer writer = {job, &grammar->letters, each, .wanted = options->count};
    size_t max_length = options->has_max_length ? options->max_length : SIZE_MAX;
    if (options->mode == EDUCE_GENERATE_ALL && !options->has_max_length)
        return job_fail(job, EDUCE_BAD_INPUT, "listing all strings needs a greatest length");
    if (like && (options->mode == EDUCE_GENERATE_ALL || options->mode == EDUCE_GENERATE_COVER))
        return job_fail(job, EDUCE_BAD_INPUT, "strings like samples cannot also be all or a cover");
    if (like || options->mode >= EDUCE_GENERATE_NEAR_MISSES)
        return write_mixed(&writer, grammar, like, options, max_length);
    if (options->mode == EDUCE_GENERATE_ALL)
        return write_all(&writer, grammar, max_length);
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    TRY(grammar_sampler_new(job, grammar, options->seed, max_length, &sampler));
    token_string string;
    for (bool found = options->mode == EDUCE_GENERATE_COVER; found;) {
        TRY(grammar_sampler_cover(job, sampler, &string, &found));
        if (found)
            TRY(write_string(&writer, string));
    }
    if (grammar_sampler_missed(sampler))
        job_notice(job, "found no string%s for %zu of the rules and optional parts",
                   options->has_max_length ? " that short" : "", grammar_sampler_missed(sampler));
    uint64_t bytes_before = writer.bytes;
    while (writer.written < writer.wanted && writer.bytes - bytes_before < FIRST_STRETCH) {
        TRY(grammar_sampler_next(job, sampler, &string));
        TRY(write_string(&writer, string));
    }
    return write_in_parallel(&writer, grammar, options->seed, max_length);
}
