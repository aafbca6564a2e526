/* From a core, which is a derived string with its marks, to the text that it stands for. */
#ifndef GRAMMAR_LENS_RENDER_H
#define GRAMMAR_LENS_RENDER_H

#include "grammar/form/grammar.h"
#include "grammar/lens/indent.h"

/* One mark of the core. */
typedef struct {
    const span_mark *mark;
    uint32_t at;           /* in the core */
    uint32_t plain;        /* bytes of the letters before it */
    uint32_t start, width; /* in bytes of the text */
    uint32_t letter;       /* its place in the text */
    uint32_t open, close;  /* the marks of its span */
    uint32_t below;        /* on its label's stack */
    uint32_t amount;
} placed_mark;

/* {0} is ready. For one thread. */
typedef struct {
    vec_u32 letters; /* the result */
    vec_u32 filled;
    VEC(placed_mark) marks;
    text_buffer span;
    indent_coder coder;
} lens_renderer;

void lens_renderer_release(lens_renderer *renderer);

/* `fits` is false if the core has no text: its marks do not pair up, a number is too large for its
 * field, or its lines would be read otherwise. */
MUST_USE educe_status lens_render(educe_job *job, lens_renderer *renderer, const alphabet *letters,
                                  const uint32_t *core, size_t count, bool *fits);

/* If the grammar has lenses, EDUCE_BAD_INPUT with the reason: "WHAT cannot express ...". */
MUST_USE educe_status lens_refuse(educe_job *job, const educe_grammar *grammar, const char *what);

#endif
