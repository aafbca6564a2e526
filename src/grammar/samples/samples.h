/* What the readers of sample files use of a list. */
#ifndef SAMPLES_SAMPLES_H
#define SAMPLES_SAMPLES_H

#include "base/arena.h"

#include <educe/samples.h>

typedef struct {
    educe_string text;
    educe_sample_origin origin;
} samples_entry;

struct educe_samples {
    educe_encoding encoding;
    VEC(samples_entry) entries;
    bool skips_unusable;
    VEC(educe_error) faults; /* of the samples that were skipped, up to a limit */
    size_t skipped;
    arena pool; /* holds the texts and the names of files */
};

/* Checks the encoding and copies the bytes. The origin's name must last as long as the list. */
MUST_USE educe_status samples_append(educe_job *job, educe_samples *samples, educe_string text,
                                     educe_sample_origin origin);

/* Passes on the status of reading one sample, unless the list is to skip such a one. */
MUST_USE educe_status samples_skip_if_unusable(educe_job *job, educe_samples *samples,
                                               educe_status status);

/* Gives a notice for each skipped sample, or fails as the first did if they are most. */
MUST_USE educe_status samples_report_skipped(educe_job *job, const educe_samples *samples);

/* A list of the chosen samples, which borrows their texts. */
MUST_USE educe_status samples_select(educe_job *job, const educe_samples *samples,
                                     const bool *chosen, educe_samples **out);

/* Appends the samples in the content of one file. */
MUST_USE educe_status samples_parse(educe_job *job, educe_samples *samples, const char *name,
                                    educe_string content, educe_sample_format format);

#endif
