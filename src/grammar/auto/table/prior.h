/* Guesses whether a word is valid before it is asked, so that few queries are wasted on nonsense.
 *
 * A word is doubtful for each feature that no valid word has shown: a pair of neighbouring atoms,
 * or counts of keywords and marks that break a linear law of all valid words, such as "as many
 * `end` as `if` and `do` together". The doubt grows each time that a word with the feature is
 * rejected. Nothing is ruled out: a caller that is patient enough asks anyway. */
#ifndef GRAMMAR_AUTO_PRIOR_H
#define GRAMMAR_AUTO_PRIOR_H

#include "grammar/auto/table/atoms.h"

/* How much doubt a caller accepts. */
enum {
    PATIENCE_NONE = 0,
    PATIENCE_LOW = 2, /* one feature that was never tried */
    PATIENCE_FAIR = 4,
    PATIENCE_HIGH = 8,
    PATIENCE_ENDLESS = 1 << 20
};

/* Residues are added modulo this prime. */
#define RESIDUE_MODULUS UINT64_C(2147483647)

MUST_USE educe_status auto_prior_new(educe_job *job, struct prior **out);
void auto_prior_free(struct prior *guesses);

/* Reads the samples and the trusted words afresh. Must follow new keywords, comments or gaps. */
void auto_prior_rebuild(learner *l);

/* Notes the features of a valid word. */
void auto_trust(learner *l, word w);

unsigned auto_doubt(learner *l, word w);

/* Asks, and learns from the answer. A word that is valid whatever follows it counts as invalid. */
bool auto_ask_and_note(learner *l, word w);

/* Whether the word is valid and not parsed. It is asked only if that may be so and the patience
 * suffices. */
bool auto_is_missed(learner *l, word w, unsigned patience);

bool auto_is_quote(const learner *l, uint8_t letter);

/* Two stretches of atoms can replace each other without breaking a law if their residues have the
 * same sum. */
uint64_t auto_atom_residue(const learner *l, atom part);
uint64_t auto_residue(learner *l, word w);

/* Whether the brackets that pair up in the samples do so in this word, and the quotes too. */
bool auto_brackets_pair_up(learner *l, word w);
bool auto_is_balanced(learner *l, word w);

#endif
