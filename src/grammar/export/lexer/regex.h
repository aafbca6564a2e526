/* Regular expressions over numbered symbols, made from automata by eliminating states. Equal
 * expressions have equal numbers. */
#ifndef GRAMMAR_EXPORT_LEXER_REGEX_H
#define GRAMMAR_EXPORT_LEXER_REGEX_H

#include "base/intern.h"
#include "grammar/export/lexer/fsm.h"

#define REGEX_NONE UINT32_MAX
#define REGEX_ANY_NUMBER UINT32_MAX

typedef enum {
    REGEX_SET,      /* of symbols, ascending */
    REGEX_SEQUENCE, /* of none, or of two or more */
    REGEX_CHOICE,
    REGEX_REPEAT
} regex_type;

typedef struct {
    uint32_t type;
    uint32_t least, most; /* of a repeat */
    uint32_t size, depth; /* of its text: in sets, up to UINT32_MAX, and in brackets */
    uint32_t count;
    uint32_t parts[];
} regex;

/* {0} is empty. */
typedef interner regex_pool;

static inline const regex *regex_of(const regex_pool *pool, uint32_t number) {
    return pool->keys.items[number].bytes;
}

/* What leads from a state of a reduced machine to an accepting one. A call is one more symbol. It
 * is REGEX_NONE if there are thousands of states, or if it nests over 200 deep. */
MUST_USE educe_status regex_from_fsm(educe_job *job, regex_pool *pool, const fsm *automaton,
                                     uint32_t start, uint32_t *out);

#endif
