/* Decides the cells of the table, and keeps the table small. */
#ifndef GRAMMAR_AUTO_TABLE_H
#define GRAMMAR_AUTO_TABLE_H

#include "grammar/auto/table/learner.h"

/* Decides one cell by asking, whatever its state was, and says whether it is allowed. */
bool auto_try_cell(learner *l, size_t slot_number, size_t rule_number);

/* Whether the queries of a cell are parsed, and none is known to be invalid. */
bool auto_is_parsed_anyway(learner *l, size_t s, size_t r);

/* Decides the undecided cells that are worth a query, of one slot or of all. */
void auto_fill_slot(learner *l, size_t slot_number, unsigned patience);
void auto_fill(learner *l, unsigned patience);

/* Decides afresh the dormant cells whose queries are no longer parsed, now that the rule has been
 * taken out of some slots. */
void auto_wake(learner *l, size_t banned);

/* Deletes what derives nothing or cannot be reached. */
void auto_clean(learner *l);

/* Deletes the rules that no evidence needs. */
void auto_prune(learner *l);

/* Whether the model parses none of the words that it was repaired for. */
bool auto_avoids_faults(learner *l);

/* How long a description the model needs, in rough units of one symbol. */
double auto_model_size(const learner *l);

/* Whether a rule with a lower number than this has the literal. */
bool auto_is_literal_before(const model *grammar, size_t r, word literal);

/* What it costs to write a literal in one more rule. */
double auto_reuse_cost(word literal);

#endif
