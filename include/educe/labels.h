/* Labels: positions that a person has marked. docs/labels.md has the forms that they come in.
 *
 * Labels are gathered from any number of sources, and do not depend on data. They are understood
 * when they meet it, in a fit or in learning. That call fails with EDUCE_BAD_INPUT, naming the
 * source and the line, if a label is malformed or out of range, if two contradict each other, or if
 * there is none. A repeated label counts once, and positions without one are unknown. */
#ifndef EDUCE_LABELS_H
#define EDUCE_LABELS_H

#include <educe/data.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    EDUCE_MAX_LABELS = 50000000, /* where a range counts as one */
    EDUCE_MAX_CLASSES = 1000
};

typedef enum educe_label_format {
    EDUCE_LABELS_AUTO = 0, /* by the ending of the name and the first lines */
    EDUCE_LABELS_TABLE,    /* a position, range, tuple or key on each line, then its class */
    EDUCE_LABELS_LIST,     /* those alone, the output of grep -n, or lines of the data */
    EDUCE_LABELS_BED,      /* intervals from 0, without their end */
    EDUCE_LABELS_GFF       /* intervals from 1, with their end; also GTF */
} educe_label_format;

/* How to read one source. The strings are copied. */
typedef struct educe_label_options {
    educe_label_format format;
    /* The class of every example, such as "yes" or "no". A list needs one. For intervals it
     * defaults to "yes", unless the fourth column of a BED file says yes or no. */
    const char *class_name;
    const char *feature; /* the type of GFF feature to take; needed if there are several */
    bool weighted;       /* a table without a header ends in a column of weights */
    bool ignore_strand;  /* also take intervals on the strand that is not read */
    uint64_t reserved[16];
} educe_label_options;

typedef struct educe_labels educe_labels;

/* Starts with no labels. */
EDUCE_API EDUCE_MUST_USE educe_status educe_labels_new(educe_job *job, educe_labels **out);
EDUCE_API void educe_labels_free(educe_labels *labels);

/* Adds a file, or standard input for "-". It is read now. */
EDUCE_API EDUCE_MUST_USE educe_status educe_labels_add_file(educe_job *job, educe_labels *labels,
                                                            const char *path,
                                                            const educe_label_options *options);

/* Adds a copy of such a file's text. `name` stands for it in messages and may be NULL. */
EDUCE_API EDUCE_MUST_USE educe_status educe_labels_add_text(educe_job *job, educe_labels *labels,
                                                            const char *text, size_t size,
                                                            const char *name,
                                                            const educe_label_options *options);

/* Adds one example: a position such as "17" or "chr1:17", a range such as "10-20", or a tuple of
 * `arity` positions. On grouped data, other text is the key of a group. The class is "yes", "no" or
 * a name. The usual weight is 1. Messages count these examples from 1, as if they were lines. */
EDUCE_API EDUCE_MUST_USE educe_status educe_labels_add(educe_job *job, educe_labels *labels,
                                                       const char *const *positions, size_t arity,
                                                       const char *class_name, double weight);

/* Takes each row's class from a column of the data, which learning then does not see. An empty
 * cell is no label. NULL stands for the labels that a .trace file holds. */
EDUCE_API EDUCE_MUST_USE educe_status educe_labels_add_column(educe_job *job, educe_labels *labels,
                                                              const char *column);

/* Makes every position without another label a no. */
EDUCE_API void educe_labels_set_rest_no(educe_labels *labels, bool rest_no);

/* A file of labels that grows by one answer at a time. Each is saved at once, as a row like those
 * that the file has: with its separator, columns, line ends and words for yes and no. The file is
 * read again for each, so that what others add meanwhile is kept. It borrows its data. */
typedef struct educe_answers educe_answers;

/* The file need not exist, and with a NULL path the answers stay in memory. A file that cannot take
 * both a yes and a no, such as GFF, is EDUCE_BAD_INPUT. */
EDUCE_API EDUCE_MUST_USE educe_status educe_answers_open(educe_job *job, const char *path,
                                                         const educe_label_options *options,
                                                         educe_data *data, educe_answers **out);
EDUCE_API void educe_answers_free(educe_answers *answers);

/* The class is "yes", "no" or a name. After a failure, such as a contradiction, the file is as it
 * was. */
EDUCE_API EDUCE_MUST_USE educe_status educe_answers_add(educe_job *job, educe_answers *answers,
                                                        const char *position,
                                                        const char *class_name);

/* Takes the last answer out of the file again. Having none is EDUCE_BAD_INPUT. */
EDUCE_API EDUCE_MUST_USE educe_status educe_answers_undo(educe_job *job, educe_answers *answers);

/* How many answers were added and not undone. */
EDUCE_API size_t educe_answers_count(const educe_answers *answers);

/* Whether the file labels groups by their keys. An answer is then about its position's group. */
EDUCE_API bool educe_answers_are_keyed(const educe_answers *answers);

/* Adds all that the file holds to `labels`. Returns through `any`, which may be NULL, whether that
 * was anything. */
EDUCE_API EDUCE_MUST_USE educe_status educe_answers_labels(educe_job *job,
                                                           const educe_answers *answers,
                                                           educe_labels *labels, bool *any);

#ifdef __cplusplus
}
#endif

#endif
