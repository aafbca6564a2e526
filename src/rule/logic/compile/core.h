/* The compiler's stages, and the core language between them.
 *
 * A core formula speaks of the plain word that the automaton reads, and knows nothing of records,
 * `first` or `last`. It is built from NOT, AND, IFF, the two quantifiers and these atoms:
 * - TEST: letter number test->rank holds at `left`, which lies inside the word;
 * - MEMBER, likewise;
 * - ORDER and MODULO on plain numbers, whether or not the terms lie inside the word;
 * - COUNT at a bare variable, with conditions for its event and its stop. It alone heeds the letter
 *   that starts a record.
 * A condition is a Boolean combination of TEST and MEMBER at one bare variable.
 *
 * The automaton of a subformula reads the first 1 on a variable's track as its position and ignores
 * any others. Only the final automaton insists on exactly one. */
#ifndef LOGIC_CORE_H
#define LOGIC_CORE_H

#include "base/map.h"
#include "rule/automata/diagram.h"
#include "rule/automata/operations.h"
#include "rule/logic/compile.h"

/* The tracks while compiling. Position variables come first, under their own numbers. */
enum {
    TRACK_SETS = FORMULA_VARIABLES,
    TRACK_LETTERS = 2 * FORMULA_VARIABLES,
    CORE_MAX_LETTERS = 5000
};

typedef struct {
    formula_store store;
    const formula *root;
    formula_list letters;                  /* in the store of the original formula */
    const formula *record_start, *foreign; /* conditions; `false` where the mode has none */
    vec_u8 is_condition;                   /* by id; see core_is_condition */
    formula_memo quantified;               /* see core_exists */
    bool has_positions;                    /* the word cannot be empty, because it has a variable */
} core_program;

void core_program_release(core_program *core);

/* reshape.c. */
const formula *core_reshape(formula_store *store, const formula *prepared, letter_policy policy);

/* lower.c. `core` starts as {0}. */
MUST_USE educe_status core_lower(formula_store *store, const formula *prepared,
                                 const compile_options *options, core_program *core);

/* core.c: builders that keep to the core language, and push quantifiers inward. */
const formula *core_or(formula_store *store, const formula *left, const formula *right);
const formula *core_exists(core_program *core, uint32_t variable, const formula *body);
const formula *core_exists_set(formula_store *store, uint32_t set, const formula *body);
bool core_is_condition(core_program *core, const formula *node);

/* alphabet.c: conditions as decision diagrams, over the combinations of letters that can occur. */
typedef struct {
    diagram_store diagrams;
    uint32_t *track_of_letter;
    uint32_t *letter_links; /* what each letter reads while compiling */
    VEC(track_code) codes;  /* for automaton_decode, at the end */
    vec_u32 possible; /* for each group of letters that depend on each other, what can occur */
    map64 translated;
} core_alphabet;

/* `alphabet` starts as {0}, and is released even on failure. */
MUST_USE educe_status core_alphabet_build(automaton_budget *budget, const formula_list *letters,
                                          const compile_options *options, core_alphabet *alphabet);
void core_alphabet_release(core_alphabet *alphabet);
MUST_USE educe_status core_alphabet_condition(core_alphabet *alphabet, const formula *condition,
                                              uint32_t *link);

/* atoms.c: the automaton, not yet minimal, of an atom or a condition. */
MUST_USE educe_status core_atom_automaton(core_alphabet *alphabet, const core_program *core,
                                          const formula *atom, automaton *out);
/* Accepts once the variable is marked. */
MUST_USE educe_status core_marked_automaton(core_alphabet *alphabet, const core_program *core,
                                            uint32_t variable, automaton *out);

#endif
