/* A saved rule ends with comments: one that names the data of its parameters, if they were fitted,
 * and one that gives its format. */
#ifndef LOGIC_SAVED_H
#define LOGIC_SAVED_H

#include "rule/logic/rule.h"

/* In a rule's origin, this stands between the name of the data and its mark. */
#define RULE_MARK ", mark "

/* Refuses a later format, and sets the rule's origin. */
MUST_USE educe_status rule_read_closing_comments(educe_job *job, educe_rule *rule);

#endif
