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
    arena pool; /* holds the texts and the names of files */
};

/* Checks the encoding and copies the bytes. The origin's name must last as long as the list. */
MUST_USE educe_status samples_append(educe_job *job, educe_samples *samples, educe_string text,
                                     educe_sample_origin origin);

/* Appends the samples in the content of one file. */
MUST_USE educe_status samples_parse(educe_job *job, educe_samples *samples, const char *name,
                                    educe_string content, educe_sample_format format);

#endif
