/* A table of positions that a rule picks, spread over the data, each with its reasons. */
#ifndef REPORT_PICKS_H
#define REPORT_PICKS_H

#include "report/page.h"

#include <educe/rule.h>

/* The rule has one variable, and picks `total` positions. Costs a pass. */
MUST_USE educe_status report_add_picks(educe_job *job, text_buffer *page, const educe_rule *rule,
                                       educe_data *data, uint64_t total);

/* The rule extracts: shows its first pieces. */
MUST_USE educe_status report_add_pieces(educe_job *job, text_buffer *page, const educe_rule *rule,
                                        educe_data *data);

#endif
