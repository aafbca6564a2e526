/* PCRE2, with its JIT and with limits on backtracking. */
#ifndef SEQUENCE_LETTERS_REGEX_H
#define SEQUENCE_LETTERS_REGEX_H

#include "rule/sequence/sequence.h"

#include <pcre2.h>

enum {
    SEQ_MOST_CAPTURES = 100 /* that can be read after a match */
};

/* {0} may be released. */
typedef struct {
    pcre2_code *code;
    pcre2_code *narrow; /* or NULL: the same for subjects in ASCII, with faster classes */
    char *text;         /* as it was compiled, and for messages */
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
    bool ascii;           /* the caller may set this while its subjects are */
    vec_u8 mended;
} seq_matcher;

/* In the units `byte` and `base` a regex reads bytes, and otherwise UTF-8. `fault`, which may be
 * NULL, gets the offset of a syntax error. */
MUST_USE educe_status seq_regex_compile(educe_job *job, sequence_text text, educe_unit unit,
                                        seq_regex *regex, size_t *fault);
void seq_regex_release(seq_regex *regex);

/* Fails if it has more captures than can be read. */
MUST_USE educe_status seq_regex_check_captures(educe_job *job, const seq_regex *regex);
/* The name of a capture, which belongs to the regex, or NULL. */
const char *seq_regex_name(const seq_regex *regex, uint32_t number);

/* A UTF-8 regex needs a subject without stray bytes. */
MUST_USE educe_status seq_regex_match(educe_job *job, const seq_regex *regex, seq_matcher *matcher,
                                      sequence_text subject, bool *matched);

/* After a match: a capture, whose bytes are NULL if it took no part. */
sequence_text seq_regex_group(const seq_matcher *matcher, uint32_t number, sequence_text subject);

/* After a match: the first capture that took part, or the whole match if the regex has none. Its
 * bytes are NULL if no capture took part. */
sequence_text seq_regex_capture(const seq_regex *regex, const seq_matcher *matcher,
                                sequence_text subject);

void seq_matcher_release(seq_matcher *matcher);

#endif
