/* Kinds of line: the lines that one statement of a program printed, whatever it filled in.
 *
 * A line's skeleton is its tokens with the variable ones masked: those with a digit, paths, and the
 * names of months and days. Words that vary, such as a user's name, show only in the whole: where
 * several skeletons differ in one token alone, it is masked too. */
#ifndef RULE_LEARN_KINDS_H
#define RULE_LEARN_KINDS_H

#include "base/intern.h"
#include "rule/sequence/sequence.h"

enum {
    LEARN_MOST_SKELETONS = 1 << 17
};

/* {0} is empty. */
typedef struct {
    interner skeletons; /* as they were added, and then those that settling made */
    vec_u32 kind_of;    /* by skeleton: the skeleton that is its kind */
    vec_u8 is_padded;   /* by skeleton: somewhere its words were not one space apart */
    text_buffer scratch;
} learn_kinds;

/* `*skeleton` is INTERN_NONE if there are too many. */
MUST_USE educe_status learn_kinds_add(educe_job *job, learn_kinds *kinds, sequence_text line,
                                      uint32_t *skeleton);
/* Sets `kind_of`, after the last line. */
MUST_USE educe_status learn_kinds_settle(educe_job *job, learn_kinds *kinds);
void learn_kinds_release(learn_kinds *kinds);

/* Appends a regex that every line of the kind matches. */
void learn_kind_write_regex(const learn_kinds *kinds, uint32_t kind, text_buffer *regex);

#endif
