/* Learns to extract a piece of each line from a few examples.
 *
 * A piece opens at the first character of its line that some cue marks, and closes at the next
 * that another marks, or with the line. A cue is a conjunction of a few signs (signs.c), such as
 * the words just before or the number of the field. Cues for both ends are found by the same greedy
 * cover (cues.c). The lines without an example speak against a cue that is too wide. */
#ifndef RULE_LEARN_EXTRACT_H
#define RULE_LEARN_EXTRACT_H

#include "rule/learn/result/learned.h"

/* Characters, without the line's end. A line's places are 0 to `length`, the last being that end.
 */
typedef struct {
    const uint32_t *codes;
    int32_t length;
} code_text;

typedef struct {
    code_text text;
    uint64_t number;  /* from 1 */
    code_text wanted; /* only of an example */
} extract_line;

typedef VEC(extract_line) extract_lines;

/* {0} is empty. */
typedef struct {
    extract_lines examples, others; /* in file order; the others are a sample */
    arena pool;
} extract_corpus;

/* examples.c */
MUST_USE educe_status extract_corpus_read(educe_job *job, educe_data *data, sequence_text examples,
                                          const char *name, extract_corpus *corpus);
void extract_corpus_release(extract_corpus *corpus);
void extract_add_codes(text_buffer *text, code_text codes);

static inline bool extract_spells(code_text line, int32_t at, code_text text) {
    return at >= 0 && at + text.length <= line.length &&
           (!text.length ||
            (line.codes[at] == *text.codes &&
             !memcmp(line.codes + at, text.codes, (size_t)text.length * sizeof *text.codes)));
}

/* signs.c */

typedef enum {
    SIGN_TEXT,    /* `text` starts `number` places on */
    SIGN_WORD,    /* `text` and then one or more spaces come just before */
    SIGN_CLASS,   /* the character `number` places on is in the class `code` */
    SIGN_BEHIND,  /* `number` times `code` since `text` last started, or else in the line */
    SIGN_AHEAD,   /* `number` times `code` from here to the line's end */
    SIGN_NEXT,    /* the next of `text`'s first character starts it */
    SIGN_EARLIER, /* `text` starts earlier in the line */
    SIGN_LATER
} sign_kind;

/* In place of a character to count: any, and the last of a run of spaces. */
#define SIGN_ANY UINT32_MAX
#define SIGN_GAP (UINT32_MAX - 1)

typedef struct {
    sign_kind kind;
    bool negated;
    int32_t number;
    uint32_t code;
    code_text text;
    float cost; /* in bits */
} extract_sign;

typedef VEC(extract_sign) extract_signs;

/* Appends the signs that hold at a place. `closes` says which end of a piece they would mark. */
MUST_USE educe_status extract_list_signs(educe_job *job, code_text line, int32_t at, bool closes,
                                         extract_signs *signs);
/* Clears the bits of the places where the sign fails. */
void extract_apply_sign(const extract_sign *sign, code_text line, uint64_t *places);
/* Appends the sign as a formula of x. */
void extract_write_sign(const extract_sign *sign, text_buffer *text);
bool extract_has_word(code_text text);
bool extract_splits_word(code_text line, int32_t at);

static inline bool extract_is_blank(uint32_t code) {
    return code == ' ' || code == '\t';
}

/* cues.c */

enum {
    CUE_SIGNS = 3,
    MOST_CUES = 8, /* for one end */
    EXTRACT_LONGEST_LINE = (1 << 14) - 1
};

typedef struct {
    extract_sign signs[CUE_SIGNS];
    size_t count;
} extract_cue;

typedef struct {
    extract_cue items[MOST_CUES];
    size_t count;
} extract_cues;

typedef struct {
    extract_cues opens, closes;
} extract_program;

MUST_USE educe_status extract_learn(educe_job *job, const extract_lines *examples,
                                    const extract_lines *others, extract_program *program);
/* The piece is empty if there is none. */
code_text extract_run(const extract_program *program, code_text line);
code_text extract_piece_from(const extract_program *program, code_text line, int32_t begin);

/* guesses.c. Adds examples that the other lines suggest, given what was learned from these. */
MUST_USE educe_status extract_guess(educe_job *job, const extract_program *program,
                                    const extract_lines *others, extract_lines *examples);

#endif
