/* Parses words with the model, and keeps every phrase that it finds: for each place and slot, the
 * places at which a string of the slot can end. */
#ifndef GRAMMAR_AUTO_CHART_H
#define GRAMMAR_AUTO_CHART_H

#include "grammar/auto/table/model.h"

typedef struct chart chart;

/* The chart borrows the model and the keywords. */
MUST_USE educe_status auto_chart_new(educe_job *job, const model *grammar,
                                     const keyword_list *keywords, chart **out);
void auto_chart_free(chart *table);

/* Must follow each change of the model. With `awake`, dormant cells count as allowed. */
void auto_chart_reset(chart *table, bool awake);

/* Parses without this rule from now on. NO_RULE brings it back. */
void auto_chart_mute(chart *table, size_t rule_number);

/* The word must outlive the questions below. */
MUST_USE educe_status auto_chart_parse(educe_job *job, chart *table, word input, bool *accepted);

/* False only if no derivation of the word can use the rule. */
bool auto_chart_may_use(chart *table, size_t rule_number, word input);

/* The next two leave out slots of free text. */

/* The last of the ends, up to `limit`, of the phrases that begin at `from`, or `from`. */
size_t auto_chart_longest(const chart *table, size_t from, size_t limit);

/* The rules that every slot allows of which [from, to) is a phrase. */
rule_set auto_chart_substitutes(const chart *table, size_t from, size_t to);

bool auto_chart_is_phrase(const chart *table, size_t from, size_t to);

/* The rest is for short words. Sets hold places. */

byteset auto_chart_slot_ends(const chart *table, size_t slot_number, size_t from);
byteset auto_chart_rule_ends(const chart *table, size_t rule_number, size_t from);
byteset auto_chart_after_item(const chart *table, const rule *owner, size_t index, byteset starts);
byteset auto_chart_after_gap(const chart *table, gap kind, byteset starts);

#endif
