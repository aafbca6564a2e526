/* Short strings of nonterminals, in the plainest letters. They are made up, so that nothing of the
 * samples gets into a grammar's comments. */
#ifndef GRAMMAR_TIDY_EXAMPLES_H
#define GRAMMAR_TIDY_EXAMPLES_H

#include "grammar/form/grammar.h"

enum {
    MAX_EXAMPLE_SIZE = 72 /* in letters */
};

typedef struct {
    uint32_t letters[MAX_EXAMPLE_SIZE];
    size_t size;
} example;

typedef struct {
    const educe_grammar *grammar;
    grammar_index index;
    uint32_t *lengths, *heights; /* the least of each nonterminal */
    bool skips_spaces;
} example_source;

MUST_USE educe_status example_source_make(educe_job *job, const educe_grammar *grammar,
                                          example_source *source);
void example_source_release(example_source *source);

/* One that shows much of the nonterminal's own rules. False if none is short enough. */
bool example_of(const example_source *source, uint32_t nonterminal, example *out);

/* Gives each nonterminal that has a name an example as its comment. */
MUST_USE educe_status grammar_add_examples(educe_job *job, educe_grammar *grammar);

#endif
