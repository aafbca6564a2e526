/* PCRE2, with its JIT and with limits on backtracking. */
#ifndef SEQUENCE_LETTERS_REGEX_H
#define SEQUENCE_LETTERS_REGEX_H

#include "sequence/sequence.h"

#include <pcre2.h>

/* {0} may be released. */
typedef struct {
    pcre2_code *code;
    char *text; /* as it was compiled, and for messages */
    size_t size;
    uint32_t captures;
    bool jit;
} seq_regex;

/* What one thread needs for matching. {0} is ready. */
typedef struct {
    pcre2_match_data *found;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    const size_t *bounds; /* of the captures in `found` */
    int set;              /* one more than the highest capture of the last match */
    vec_u8 mended;
} seq_matcher;

/* In the units `byte` and `base` a regex reads bytes, and otherwise UTF-8. `fault`, which may be
 * NULL, gets the offset of a syntax error. */
MUST_USE educe_status seq_regex_compile(educe_job *job, sequence_text text, educe_unit unit,
                                        seq_regex *regex, size_t *fault);
void seq_regex_release(seq_regex *regex);

/* A UTF-8 regex needs a subject without stray bytes. */
MUST_USE educe_status seq_regex_match(educe_job *job, const seq_regex *regex, seq_matcher *matcher,
                                      sequence_text subject, bool *matched);

/* After a match: the first capture that took part, or the whole match if the regex has none. Its
 * bytes are NULL if no capture took part. */
sequence_text seq_regex_capture(const seq_regex *regex, const seq_matcher *matcher,
                                sequence_text subject);

void seq_matcher_release(seq_matcher *matcher);

#endif
