/* Indentation: between text and a core in which lines end in NEWLINE, and blocks stand between
 * INDENT and DEDENT.
 *
 * The core lacks comments, blank lines and the blanks at the ends of lines. A line end that is
 * joined becomes one space. A line that is less deep than the last, but at no column of an open
 * block, closes blocks and opens one. A quote or a bracket that is never closed is a plain letter.
 */
#ifndef GRAMMAR_LENS_INDENT_H
#define GRAMMAR_LENS_INDENT_H

#include "grammar/form/marks.h"

typedef struct {
    uint32_t closer, line_ends; /* how many there were before it */
    bool joins;
} open_bracket;

/* {0} is ready. One may be used many times. */
typedef struct {
    bool keeps_origins;
    vec_u32 core;
    vec_u32 origins; /* if asked for: where in the text each token of the core stands */
    /* Working memory: */
    vec_u32 lines, line_origins, line_ends, columns;
    VEC(open_bracket) brackets;
} indent_coder;

void indent_coder_release(indent_coder *coder);

/* Replaces the coder's core by that of the text. */
MUST_USE educe_status indent_encode(educe_job *job, indent_coder *coder, const indentation *indent,
                                    const uint32_t *text, size_t count);

/* Replaces `text` by one that has this core, up to blanks, with blocks `step` columns deep. `fits`
 * is false if there is none. The coder's core is overwritten. */
MUST_USE educe_status indent_decode(educe_job *job, indent_coder *coder, const indentation *indent,
                                    const uint32_t *core, size_t count, uint32_t step,
                                    vec_u32 *text, bool *fits);

#endif
