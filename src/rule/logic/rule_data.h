/* Where a rule meets data. */
#ifndef LOGIC_RULE_DATA_H
#define LOGIC_RULE_DATA_H

#include "rule/logic/rule.h"

/* For AUTO. */
void rule_data_release(educe_data **reopened);

/* Points `data` at data that is read as the rule says. If that is not the caller's own, it is also
 * in `reopened`, which starts as NULL and is released before the caller's data is used again.
 * `fallback` is a setting for when neither has one of that name, or NULL. */
MUST_USE educe_status rule_reopen_data(educe_job *job, const educe_rule *rule,
                                       const sequence_setting *fallback, educe_data **data,
                                       educe_data **reopened);

/* For a call that needs the caller's own data to be read as the rule says, when it is not. */
educe_status rule_fail_unread_options(educe_job *job, const educe_rule *rule);

/* Fails, naming the cause, if the data is not read as the rule says, or if one of the rule's tests
 * can never hold on it. */
MUST_USE educe_status rule_check_data(educe_job *job, const educe_rule *rule, educe_data *data);

/* Gives a notice if the parameters were fitted on other data. They must all exist in this. */
MUST_USE educe_status rule_notice_other_data(educe_job *job, const educe_rule *rule,
                                             educe_data *data);

#endif
