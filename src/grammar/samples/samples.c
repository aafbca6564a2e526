/* A list of samples. Text is checked once, here, so that no learner meets broken UTF-8. */
#include "grammar/samples/samples.h"

#include <utf8proc.h>

enum {
    MAX_FAULTS_NAMED = 20
};

educe_status educe_samples_new(educe_job *job, educe_encoding encoding, educe_samples **out) {
    TRY(ALLOCATE(job, *out, 1));
    (*out)->encoding = encoding;
    return EDUCE_OK;
}

void educe_samples_free(educe_samples *samples) {
    if (!samples)
        return;
    free(samples->entries.items);
    free(samples->faults.items);
    arena_release(&samples->pool);
    free(samples);
}

static educe_status check_utf8(educe_job *job, educe_string text, educe_sample_origin origin) {
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    bool whole_file = origin.line == 0;
    uint64_t line = whole_file ? 1 : origin.line, column = 1;
    for (size_t at = 0; at < text.size; column++) {
        utf8proc_int32_t code = bytes[at];
        utf8proc_ssize_t length =
            code < 0x80 ? 1
                        : utf8proc_iterate(bytes + at, (utf8proc_ssize_t)(text.size - at), &code);
        if (length <= 0)
            return job_fail_at(job, EDUCE_BAD_INPUT, origin.file, line, column,
                               "the byte \\x%02x is not UTF-8; save the text as UTF-8, or read it "
                               "as bytes (--unit byte)",
                               bytes[at]);
        if (code == '\n' && whole_file) {
            line++;
            column = 0;
        }
        at += (size_t)length;
    }
    return EDUCE_OK;
}

educe_status samples_append(educe_job *job, educe_samples *samples, educe_string text,
                            educe_sample_origin origin) {
    if (samples->encoding == EDUCE_ENCODING_TEXT)
        TRY(check_utf8(job, text, origin));
    samples_entry entry = {.text.size = text.size, .origin = origin};
    TRY(ARENA_DUPLICATE(job, &samples->pool, entry.text.bytes, text.bytes, text.size));
    return VEC_PUSH(job, samples->entries, entry);
}

educe_status educe_samples_add(educe_job *job, educe_samples *samples, const char *bytes,
                               size_t size) {
    educe_sample_origin origin = {"sample", samples->entries.count + 1};
    return samples_append(job, samples, (educe_string){bytes, size}, origin);
}

void educe_samples_skip_unusable(educe_samples *samples) {
    samples->skips_unusable = true;
}

educe_status samples_skip_if_unusable(educe_job *job, educe_samples *samples, educe_status status) {
    if (!samples->skips_unusable ||
        (status != EDUCE_BAD_INPUT && status != EDUCE_IO_ERROR && status != EDUCE_LIMIT))
        return status;
    return samples->skipped++ < MAX_FAULTS_NAMED ? VEC_PUSH(job, samples->faults, job->error)
                                                 : EDUCE_OK;
}

educe_status samples_report_skipped(educe_job *job, const educe_samples *samples) {
    if (samples->skipped > samples->entries.count) {
        job->error = samples->faults.items[0];
        return job->error.status;
    }
    for (size_t i = 0; i < samples->faults.count; i++)
        job_notice(job, "%s; this sample is left out", samples->faults.items[i].message);
    if (samples->skipped > samples->faults.count)
        job_notice(job, "%zu more samples cannot be read, and are left out",
                   samples->skipped - samples->faults.count);
    return EDUCE_OK;
}

educe_status samples_select(educe_job *job, const educe_samples *samples, const bool *chosen,
                            educe_samples **out) {
    TRY(educe_samples_new(job, samples->encoding, out));
    for (size_t i = 0; i < samples->entries.count; i++)
        if (chosen[i])
            TRY(VEC_PUSH(job, (*out)->entries, samples->entries.items[i]));
    return EDUCE_OK;
}

size_t educe_samples_count(const educe_samples *samples) {
    return samples->entries.count;
}

educe_encoding educe_samples_encoding(const educe_samples *samples) {
    return samples->encoding;
}

educe_string educe_samples_get(const educe_samples *samples, size_t index) {
    return samples->entries.items[index].text;
}

educe_sample_origin educe_samples_origin(const educe_samples *samples, size_t index) {
    return samples->entries.items[index].origin;
}
