/* The first byte chooses the format and the encoding; the rest is a file of samples. */
#include "grammar/samples/samples.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    educe_job *job = educe_job_new();
    educe_samples *samples = NULL;
    educe_string content = {(const char *)data + 1, size - 1};
    educe_status status = educe_samples_new(job, data[0] % 2, &samples);
    if (status == EDUCE_OK)
        status = samples_parse(job, samples, "input", content, data[0] / 2 % 3);
    if (status != EDUCE_OK && status != EDUCE_BAD_INPUT)
        abort();
    educe_samples_free(samples);
    educe_job_free(job);
    return 0;
}
