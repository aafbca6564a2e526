/* The section of a report that shows a rule's automaton. */
#ifndef REPORT_AUTOMATON_H
#define REPORT_AUTOMATON_H

#include "report/page.h"

#include <educe/rule.h>

/* If the minimal automaton is too large to draw, it tries the one that reads each bounded window as
 * a letter, which is what an index runs. If that is too large too, the section says so. */
MUST_USE educe_status report_add_automaton(educe_job *job, text_buffer *page,
                                           const educe_rule *rule, educe_unit unit);

#endif
