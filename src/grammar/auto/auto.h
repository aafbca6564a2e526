/* The `auto` learner: a grammar for a real program, from samples and membership queries.
 * docs/learn-grammar.md tells how it works. The files, in the order in which to read them:
 *
 *   model, chart, derivation     the hypothesis, a table of slots by rules, and its parser
 *   learner, atoms, prior        the oracle, the evidence, and guesses that save queries
 *   layout, keywords             what is found out from the samples at the start
 *   shrink, place, explain       from a valid word that is missed to a new rule
 *   gaps, tokens, generalise     from a rule's literal text to white space, classes and slots
 *   table, neighbours            which rule fits which slot
 *   generate, repair             the self-test
 *   explore, revise, simplify    beyond the samples, second thoughts, and readability
 *   search                       the order of all these
 *   publish, names, finish       from the model to a grammar
 *   resume, choose               with a saved grammar, and without an oracle */
#ifndef GRAMMAR_AUTO_AUTO_H
#define GRAMMAR_AUTO_AUTO_H

#include "base/job.h"

#include <educe/grammar_learn.h>

/* Fills the result's grammar, coverage, precision and history. The oracle must accept the samples.
 * With EDUCE_LIMIT or EDUCE_CANCELLED the result may hold the best grammar so far. */
MUST_USE educe_status auto_learn(educe_job *job, const educe_samples *samples, educe_oracle *oracle,
                                 const educe_grammar_learn_options *options,
                                 educe_grammar_result *result);

#endif
