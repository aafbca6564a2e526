/* A token form's phrases as automata that call each other, and that leave a reader as few guesses
 * as they can.
 *
 * A tool that follows every guess with a stack of its own pays twice as much for each level of
 * nesting at which two guesses stay open. So a phrase is called only where the next terminal
 * decides whether it begins and whether it ends. Elsewhere it is written in place, where the subset
 * construction joins it with its rivals. That need not end, so a network may keep some guesses. */
#ifndef GRAMMAR_EXPORT_NETWORK_NETWORK_H
#define GRAMMAR_EXPORT_NETWORK_NETWORK_H

#include "grammar/export/lexer/terminals.h"
#include "grammar/form/graph.h"

typedef enum {
    FEWEST_GUESSES, /* at the price of up to a megabyte of rules */
    NO_GUESSES,     /* if that takes few states, and otherwise the next */
    FEWEST_STATES
} network_goal;

typedef struct {
    fsm states;         /* reduced, and with no left recursion. Only state 0 may read nothing */
    const char **names; /* by state: that of a phrase that begins there, or NULL. They last as long
                           as the phrases */
    bool is_deterministic;
} export_network;

/* Each terminal is read as any of its symbols, of which there are `symbol_count`. Terminals whose
 * sides touch are never neighbours. It changes the form's phrases, but not their language. */
MUST_USE educe_status export_network_make(educe_job *job, token_form *form,
                                          const digraph *symbols_of, size_t symbol_count,
                                          network_goal goal, export_network *network);
void export_network_release(export_network *network);

/* The network as rules over its symbols, with loops where it has them. */
MUST_USE educe_status export_network_rules(educe_job *job, const export_network *network,
                                           educe_grammar **out);
/* The same with a left-recursive rule for each state. If the network is deterministic, they are
 * LALR(1). */
MUST_USE educe_status export_network_left_rules(educe_job *job, const export_network *network,
                                                educe_grammar **out);

#endif
