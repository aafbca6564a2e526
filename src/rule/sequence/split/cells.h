/* The values of a column in a piece, whether it is a table's, a member or a capture. The piece is
 * a plain one (see seq_piece_plain), and SEQUENCE_NO_COLUMN stands for whole items. `wanted` has a
 * bit for each item or is NULL; the others may seem empty. */
#ifndef SEQUENCE_SPLIT_CELLS_H
#define SEQUENCE_SPLIT_CELLS_H

#include "rule/sequence/split/piece.h"

/* Where each item's cell lies, in ascending order. {0} is ready. */
typedef struct {
    vec_u32 begins, ends;
    vec_u64 irregular; /* its value is not those bytes, for another reason than stray bytes */
    vec_u64 several;   /* of these, the ones that have elements */
} seq_cells;

/* Not for whole items. */
MUST_USE educe_status seq_cells_find(educe_job *job, seq_piece *piece, size_t column,
                                     const uint64_t *wanted, seq_cells *cells);
void seq_cells_release(seq_cells *cells);

/* One value, in `scratch` if need be. It may have stray bytes. An array is its JSON text, and the
 * members of the objects in an array are joined by commas. */
MUST_USE educe_status seq_cell_value(educe_job *job, seq_piece *piece, size_t item, size_t column,
                                     vec_u8 *scratch, sequence_text *value);

/* Takes a cell that has elements apart. They last until the next call. */
MUST_USE educe_status seq_cell_elements(educe_job *job, seq_piece *piece, size_t item,
                                        size_t column, const seq_spans **elements);
MUST_USE educe_status seq_span_value(educe_job *job, const seq_piece *piece, seq_span span,
                                     vec_u8 *scratch, sequence_text *value);

/* All the values, in valid UTF-8 and with 16 readable bytes from the start of each. {0} is ready.
 */
typedef struct {
    VEC(sequence_text) all;
    seq_cells cells;
    vec_u8 value, mended;
    arena copies;
} seq_texts;

MUST_USE educe_status seq_texts_find(educe_job *job, seq_piece *piece, size_t column,
                                     const uint64_t *wanted, seq_texts *texts);
/* Makes a text that lies outside the piece last as long as the others. */
MUST_USE educe_status seq_texts_keep(educe_job *job, const seq_piece *piece, seq_texts *texts,
                                     sequence_text *text);
void seq_texts_release(seq_texts *texts);

/* Reads every item, so that piece->fields.members tells which members they have. */
MUST_USE educe_status seq_discover_members(educe_job *job, seq_piece *piece);

/* Whether some item has a capture, even an empty one. */
MUST_USE educe_status seq_has_capture(educe_job *job, seq_piece *piece, size_t column, bool *found);

#endif
