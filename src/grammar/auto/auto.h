/* The `auto` learner: a grammar for a real program, from samples and membership queries.
 * docs/learn-grammar.md tells how its two methods work. The files, in the order in which to read
 * them:
 *
 *   auto                         from the options to a contest
 *   core/                        what a method is and gets: the oracle, budgets and the reserve
 *   choose                       without an oracle
 *
 * contest/, which lenses/ wraps:
 *   contest, turn, entry         which method runs, how it is measured, and which grammar wins
 *   excerpts                     small samples in place of huge ones
 *   missed, finish, account      what the winner lacks, and from the winner to the result
 *   saved                        continuing from a large grammar
 *
 * tidy/present.h names the rules, whichever method made them.
 *
 * table/, which works on letters:
 *   method, learner              its lessons, its state and its evidence
 *   layout, atoms, prior         white space and comments, and guesses that save queries
 *   model, chart, derivation     the hypothesis, a table of slots by rules, and its parser
 *   keywords                     what is found out from the samples at the start
 *   shrink, place, explain       from a valid word that is missed to a new rule
 *   gaps, tokens, generalise     from a rule's literal text to white space, classes and slots
 *   table                        which rule fits which slot
 *   generate, repair             the self-test
 *   explore, mutate              beyond the samples
 *   simplify                     readability
 *   search, resume, publish      the order of all these, a saved grammar, and the result
 *
 * categories/, which works on tokens, has its guide in learner.h. It builds on survey/ and corpus/.
 */
#ifndef GRAMMAR_AUTO_AUTO_H
#define GRAMMAR_AUTO_AUTO_H

#include "base/job.h"

#include <educe/grammar_learn.h>

/* Of the budgets, before learning began. */
typedef struct {
    uint64_t queries;
    double seconds;
} auto_spent;

/* Fills the result's grammar, figures and history. The oracle must accept the samples. Without one,
 * the `nesting` learner runs. With EDUCE_LIMIT or EDUCE_CANCELLED the result may hold the best
 * grammar so far. */
MUST_USE educe_status auto_learn(educe_job *job, const educe_samples *samples, educe_oracle *oracle,
                                 const educe_grammar_learn_options *options, auto_spent spent,
                                 educe_grammar_result *result);

#endif
