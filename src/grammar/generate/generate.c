/* Strings for users: the three modes, as text. */
#include "grammar/generate/generate.h"

#include "grammar/form/analysis.h"

enum {
    STRINGS_BETWEEN_REPORTS = 1024
};

typedef struct {
    educe_job *job;
    const alphabet *letters;
    educe_writer each;
    uint64_t written, wanted;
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

static educe_status write_string(string_writer *writer, token_string string) {
    TRY(grammar_string_text(writer->job, writer->letters, string, &writer->text));
    if (++writer->written % STRINGS_BETWEEN_REPORTS == 0)
        TRY(job_progress(writer->job, "generating", writer->written, writer->wanted));
    if (writer->each.write(writer->each.user, writer->text.bytes, writer->text.size))
        return EDUCE_OK;
    return job_fail(writer->job, EDUCE_CANCELLED, "the output was stopped");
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

educe_status educe_grammar_generate(educe_job *job, const educe_grammar *grammar,
                                    const educe_generate_options *options, educe_writer each) {
    static const educe_generate_options defaults;
    options = options ? options : &defaults;
    AUTO(writer_release)
    string_writer writer = {job, &grammar->letters, each, .wanted = options->count};
    size_t max_length = options->has_max_length ? options->max_length : SIZE_MAX;
    if (options->mode == EDUCE_GENERATE_ALL && !options->has_max_length)
        return job_fail(job, EDUCE_BAD_INPUT, "listing all strings needs a greatest length");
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
    while (writer.written < writer.wanted) {
        TRY(grammar_sampler_next(job, sampler, &string));
        TRY(write_string(&writer, string));
    }
    return EDUCE_OK;
}
