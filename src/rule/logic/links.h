/* Where records interleave, the position y + 3 may be any distance from y in the file, so an
 * automaton that reads in file order cannot compare it with others. Such a term becomes a parameter
 * of its own, which is linked to y: whoever places them must keep them that far apart. */
#ifndef LOGIC_LINKS_H
#define LOGIC_LINKS_H

#include "rule/logic/formula.h"

typedef struct {
    uint32_t parameter;
    int32_t offset;
} parameter_link;

typedef VEC(parameter_link) link_list;

/* Link i is the parameter `parameter_count` + i of the result. Where its term is undefined, its
 * position does not matter. */
MUST_USE educe_status formula_link_offsets(formula_store *store, const formula *prepared,
                                           size_t parameter_count, link_list *links,
                                           const formula **out);

#endif
