#include "sample_input.h"

static const char **line_files, **jsonl_files;

struct poptOption sample_options[] = {
    {"lines", 0, POPT_ARG_ARGV, &line_files, 0, "read one sample a line", "FILE"},
    {"jsonl", 0, POPT_ARG_ARGV, &jsonl_files, 0, "read one JSON string a line", "FILE"},
    POPT_TABLEEND};

static educe_status read_each(educe_job *job, educe_samples *samples, const char *const *paths,
                              educe_sample_format format) {
    educe_status status = EDUCE_OK;
    for (; paths && *paths && status == EDUCE_OK; paths++)
        status = educe_samples_read(job, samples, *paths, format);
    return status;
}

bool sample_input_given(arguments paths) {
    return paths.count || line_files || jsonl_files;
}

int sample_input_add(educe_job *job, arguments paths, educe_samples *samples) {
    if (!sample_input_given(paths))
        return report_error("no samples: name files or folders, --lines FILE or --jsonl FILE");
    for (size_t i = 0; i < paths.count; i++)
        CHECK(job, educe_samples_read(job, samples, paths.items[i], EDUCE_SAMPLES_FILES));
    CHECK(job, read_each(job, samples, line_files, EDUCE_SAMPLES_LINES));
    CHECK(job, read_each(job, samples, jsonl_files, EDUCE_SAMPLES_JSONL));
    return 0;
}

int sample_input_read(educe_job *job, arguments paths, educe_encoding encoding,
                      educe_samples **out) {
    CHECK(job, educe_samples_new(job, encoding, out));
    return sample_input_add(job, paths, *out);
}
