/* An exact fit by branch and bound, for examples that reach far: tuples (Theorem 13), groups that
 * interleave, and large distances.
 *
 * A box confines each parameter to a stretch of the data, its cell. Seen from a box, an example
 * that has no position in any cell is just a row of state maps, one for each stretch between the
 * cells. Examples with equal rows form a class, and there are few classes, so the least error on
 * them is found by trying the cells' placements. That bounds the box from below. Halving a cell
 * settles half of the examples that lay in it, so with s steps and l parameters there are O(s^l)
 * boxes and O(s^l + s log s) looks at an example, and far fewer once a good fit prunes the rest.
 *
 * A linked parameter (logic/links.h) has its own cell, and a box is empty unless some position puts
 * each member of the family into its cell. A remainder has a dial, which a box confines likewise.
 */
#ifndef RULE_FIT_BOXES_BOXES_H
#define RULE_FIT_BOXES_BOXES_H

#include "rule/fit/problem/futures.h"
#include "rule/fit/problem/outcome.h"

/* For fit_settle. */
MUST_USE educe_status fit_by_boxes(educe_job *job, fit_problem *problem, futures *f,
                                   const double *fractions, fit_outcome *outcome);

#endif
