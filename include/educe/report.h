/* Pictures. A report is one HTML page that loads nothing and runs no script, and in which users'
 * text stays text. Its file is replaced in one step. */
#ifndef EDUCE_REPORT_H
#define EDUCE_REPORT_H

#include <educe/fit.h>
#include <educe/grammar_learn.h>
#include <educe/learn.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Draws an automaton without the state that rejects everything. More than 40 states or 400 edges
 * is EDUCE_LIMIT, and then nothing is written: educe_automaton_write_dot serves larger ones. */
EDUCE_API EDUCE_MUST_USE educe_status educe_automaton_write_svg(educe_job *job,
                                                                const educe_automaton *automaton,
                                                                educe_writer writer);

/* Shows the sequence as a track with the matches, the labels, those that were overruled and each
 * parameter's range, and the automaton. `fit` came from this data and these labels, and has been
 * applied to `rule`. It costs a pass over the data. The matches of tuples are not drawn. */
EDUCE_API EDUCE_MUST_USE educe_status
educe_fit_save_report(educe_job *job, const educe_fit_result *fit, const educe_rule *rule,
                      educe_data *data, const educe_labels *labels, const char *path);

/* The same for rules that were learned from this data and these labels, with their scores and some
 * of their picks. `labels` is NULL if they were learned from examples or from normal data. It shows
 * the first 20 classes, and costs two passes for each. */
EDUCE_API EDUCE_MUST_USE educe_status educe_learned_save_report(educe_job *job,
                                                                const educe_learned *learned,
                                                                educe_data *data,
                                                                const educe_labels *labels,
                                                                const char *path);

/* Shows the grammar as railroad diagrams and as text, the parses of a few short samples, and
 * quality against queries. `samples` may be NULL. It asks no oracle. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_save_report(educe_job *job,
                                                                const educe_grammar_result *result,
                                                                const educe_samples *samples,
                                                                const char *path);

#ifdef __cplusplus
}
#endif

#endif
