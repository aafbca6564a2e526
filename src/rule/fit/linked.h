/* Keeps linked parameters (logic/links.h) at their distances. A parameter and its links form a
 * family, whose places all follow from its anchor: the position of the parameter itself. A link
 * whose offset leaves the record stands with its parameter. */
#ifndef RULE_FIT_LINKED_H
#define RULE_FIT_LINKED_H

#include "index/index.h"

/* The position of a link, for the position of its parameter. */
uint64_t linked_position(const educe_index *index, parameter_link link, uint64_t position);

/* Whether the variables `here` may go to a position after those in `placed`. `anchors` has a word
 * for each parameter, which is 0 unless its family is partly placed; it is brought up to date. */
bool linked_may_place(const educe_index *index, uint64_t position, variable_set placed,
                      variable_set here, uint32_t *anchors);

#endif
