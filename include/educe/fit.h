/* Fitting: the values of a rule's parameters that explain the labels best. */
#ifndef EDUCE_FIT_H
#define EDUCE_FIT_H

#include <educe/index.h>
#include <educe/labels.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Among equally good fits, each parameter in turn takes the feasible position nearest to this point
 * of what the earlier ones leave it. */
typedef enum educe_tie_break {
    EDUCE_TIES_MIDDLE = 0,
    EDUCE_TIES_START,
    EDUCE_TIES_END
} educe_tie_break;

/* Positions are written as educe_position_parse reads them. */
typedef struct educe_fitted_parameter {
    const char *name;
    const char *value;
    const char *first, *last; /* that it takes in any equally good fit */
} educe_fitted_parameter;

typedef struct educe_shown_position {
    const char *position;
    const char *text; /* the line, row, word or letter; cut after 1,000 bytes */
    size_t size;
} educe_shown_position;

/* A label that the fitted rule contradicts. */
typedef struct educe_overruled_label {
    const educe_shown_position *positions; /* one for each instance variable */
    bool yes;                              /* what the label says */
    double weight;
    const char *source; /* the name of its file */
    uint64_t line;
} educe_overruled_label;

/* The label lasts for the call. Returning false ends the list, and not the fit. */
typedef bool (*educe_overruled_fn)(void *user, const educe_overruled_label *label, size_t arity);

typedef struct educe_fit_options {
    educe_tie_break ties;
    /* Ranges of labels can make millions of errors, which these three keep out of memory. */
    size_t most_overruled;           /* that the result lists; 0 for all */
    educe_overruled_fn on_overruled; /* if not NULL, it gets each of them, whatever that limit */
    void *user;
    uint64_t reserved[16];
} educe_fit_options;

/* Everything that it points to belongs to it. */
typedef struct educe_fit_result {
    size_t label_count, arity;
    size_t errors;
    double weighted_errors; /* the least that any values of the parameters give */
    size_t parameter_count;
    const educe_fitted_parameter *parameters;
    const educe_overruled_label *overruled; /* in order of position */
    size_t overruled_count;                 /* `errors`, unless the options limit it */
} educe_fit_result;

/* Finds the parameters with the least weight of wrong labels, exactly. With one instance variable
 * the time is linear in the labels; for tuples, interleaved groups and large distances it grows at
 * worst with their number to the power of the parameters. Empty data and faulty labels are
 * EDUCE_BAD_INPUT. */
EDUCE_API EDUCE_MUST_USE educe_status educe_fit(educe_job *job, educe_index *index,
                                                const educe_labels *labels,
                                                const educe_fit_options *options,
                                                educe_fit_result **out);
EDUCE_API void educe_fit_result_free(educe_fit_result *result);

/* Sets the parameters of the rule that was fitted, and makes it remember the data as
 * educe_rule_remember does. The result is one that educe_fit made. */
EDUCE_API EDUCE_MUST_USE educe_status educe_fit_apply(educe_job *job,
                                                      const educe_fit_result *result,
                                                      educe_rule *rule);

/* Fits each candidate's index, all of the same data. `results` gets a fit for each, which the
 * caller frees even after a failure. `order` gets the candidates' numbers, the best first: by
 * weighted errors, then by fewer parameters, then by the shorter rule. */
EDUCE_API EDUCE_MUST_USE educe_status educe_choose(educe_job *job, educe_index *const *indexes,
                                                   size_t count, const educe_labels *labels,
                                                   const educe_fit_options *options,
                                                   educe_fit_result **results, size_t *order);

typedef struct educe_sample_size {
    uint64_t labels;       /* enough on this data */
    uint64_t labels_ever;  /* enough on data of any size */
    uint64_t vc_dimension; /* an upper bound, on any data */
    uint64_t reserved[8];
} educe_sample_size;

/* How many labels, drawn at random, are enough for a fit without errors to be wrong on at most the
 * share `error` of further draws, with probability `confidence`. Both lie strictly between 0 and 1.
 * Takes constant time. */
EDUCE_API EDUCE_MUST_USE educe_status educe_labels_needed(educe_job *job, const educe_index *index,
                                                          double error, double confidence,
                                                          educe_sample_size *out);

/* Everything that it points to belongs to it. */
typedef struct educe_question {
    educe_shown_position about;
    unsigned yes_votes, votes; /* among a spread of the best fits */
} educe_question;

/* The unlabelled position on which the best fits disagree most evenly, or NULL if those that were
 * tried agree everywhere. `labels` may be NULL. The index was made `for_asking`, for a rule with
 * one instance variable. The time does not depend on the data's size, unless groups interleave. */
EDUCE_API EDUCE_MUST_USE educe_status educe_ask(educe_job *job, educe_index *index,
                                                const educe_labels *labels, educe_question **out);
EDUCE_API void educe_question_free(educe_question *question);

#ifdef __cplusplus
}
#endif

#endif
