/* A teacher is a grammar, or a rule without variables. It answers membership queries as an oracle,
 * and lends a grammar for equivalence queries. */
#ifndef GRAMMAR_LEARNERS_TEACHER_H
#define GRAMMAR_LEARNERS_TEACHER_H

#include "grammar/form/grammar.h"

#include <educe/oracle.h>
#include <educe/rule.h>

typedef struct teacher teacher;

static inline educe_encoding teacher_encoding(educe_grammar_unit unit) {
    return unit == EDUCE_GRAMMAR_BYTE ? EDUCE_ENCODING_BYTES : EDUCE_ENCODING_TEXT;
}

/* One of `grammar` and `rule` is NULL. The grammar must outlive the teacher. */
MUST_USE educe_status teacher_new(educe_job *job, const educe_grammar *grammar,
                                  const educe_rule *rule, educe_grammar_unit unit, teacher **out);
/* For AUTO. */
void teacher_release(teacher **tutor);

/* It belongs to the teacher, and works under the job that was last given here. */
educe_oracle *teacher_oracle(teacher *tutor, educe_job *job);

/* A rule speaks of all letters at once, so its grammar is over those that it names and those that
 * it has been asked about. The grammar lasts until the next call. */
MUST_USE educe_status teacher_grammar(educe_job *job, teacher *tutor, const educe_grammar **out);

/* Whether equivalence with a regular hypothesis is decided exactly. */
bool teacher_is_regular(const teacher *tutor);

/* Whether it is regular, as a grammar of strings or of trees. */
bool teacher_has_finite_state(const teacher *tutor);

/* Its rules, or its states. */
size_t teacher_size(const teacher *tutor);

#endif
