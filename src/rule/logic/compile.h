/* From a formula to its minimal automaton (the theorem of Büchi, Elgot and Trakhtenbrot). */
#ifndef LOGIC_COMPILE_H
#define LOGIC_COMPILE_H

#include "rule/automata/automaton.h"
#include "rule/logic/formula.h"

/* What the automaton reads at a position, rather than works out for itself. */
typedef enum {
    LETTERS_TESTS,   /* one-position tests */
    LETTERS_WINDOWS, /* the largest `bounded` subformulas of one variable, which may be the root */
    LETTERS_UNARY,   /* the largest subformulas below the root with one free variable, a position */
    /* The same but for guards such as `z < last` and `z != first`. An automaton that read those as
     * letters would allow for any of them to fail later, and could settle no verdict before the
     * end. */
    LETTERS_STREAMED
} letter_policy;

typedef enum {
    RECORDS_ONE, /* the word is one record, with every free variable in it */
    /* The word is the whole input, and a record-start test is among the letters. Quantifiers range
     * over the record of variable 0, and parameters lie anywhere. */
    RECORDS_MANY,
    /* The word is the whole input in file order. Letter 0, whose formula is `false`, is supplied by
     * the caller: it holds at the positions outside the record of variable 0. Without a mark those
     * change no state. Needs LETTERS_WINDOWS, and refuses to compare a parameter with an offset. */
    RECORDS_INTERLEAVED
} record_mode;

typedef struct {
    letter_policy letters;
    record_mode records;
    educe_unit unit;     /* decides which tests exclude each other */
    uint64_t variables;  /* one bit for each variable to get a track, besides the free ones */
    uint64_t max_states; /* 0 for EDUCE_DEFAULT_MAX_STATES */
    /* So many of the last variables need not be marked. They stand only in `x = y`, which is then
     * false, and so let the caller supply a truth value at x. */
    uint32_t optional;
} compile_options;

/* The automaton's tracks are the variables in ascending order, and then the letters. It rejects
 * unless each variable is marked exactly once. A combination of letters that cannot occur behaves
 * like some combination that can. */
typedef struct {
    automaton machine;
    uint32_t variable_count;
    formula_list letters; /* formulas of variable 0, in the caller's store */
} compiled_formula;

/* The bits of all the variables of a rule. */
uint64_t compile_variables(size_t instance_count, size_t parameter_count);

/* `prepared` belongs to the store and has no free sets. Past the budget the result is EDUCE_LIMIT,
 * and the message names the subformula to blame. */
MUST_USE educe_status formula_compile(formula_store *store, const formula *prepared,
                                      const compile_options *options, compiled_formula *out);
void compiled_formula_release(compiled_formula *compiled);

#endif
