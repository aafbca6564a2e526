/* Indentation for Lark, whose PythonIndenter makes the same marks from a token for line ends.
 *
 * The export runs on a plain grammar in which three private letters stand for the marks, and they
 * are renamed in its text. */
#ifndef GRAMMAR_LENS_LARK_H
#define GRAMMAR_LENS_LARK_H

#include "grammar/form/grammar.h"

/* Takes the indentation out of the grammar, or says why Lark cannot have it. */
MUST_USE educe_status lens_before_lark(educe_job *job, educe_grammar *grammar);

/* Puts it into the exported text. */
MUST_USE educe_status lens_after_lark(educe_job *job, const indentation *indent, text_buffer *text);

#endif
