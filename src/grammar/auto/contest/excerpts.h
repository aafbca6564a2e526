/* Stands small valid excerpts in for huge samples, since each query about one of those would be as
 * large as it is. */
#ifndef GRAMMAR_AUTO_CONTEST_EXCERPTS_H
#define GRAMMAR_AUTO_CONTEST_EXCERPTS_H

#include "grammar/auto/core/inquiry.h"

/* Appends each of the inquiry's corpus, or its excerpts if it is huge and has any. The pool holds
 * those. */
MUST_USE educe_status auto_take_excerpts(inquiry *asking, arena *pool, string_list *lessons);

#endif
