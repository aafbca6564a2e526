/* The token strings of a grammar: random ones, all short ones, and one that another lacks. */
#ifndef GRAMMAR_GENERATE_GENERATE_H
#define GRAMMAR_GENERATE_GENERATE_H

#include "grammar/form/grammar.h"

typedef struct {
    const uint32_t *tokens;
    size_t count;
} token_string;

/* In a lambda term only constants count. */
size_t token_string_length(token_string string);

/* Replaces the text by the string's. Tokens that should be a tree and are not are EDUCE_BAD_INPUT.
 */
MUST_USE educe_status grammar_string_text(educe_job *job, const alphabet *letters,
                                          token_string string, text_buffer *text);

/* Both objects are for one thread, and keep no pointer to the grammar. A string that they give
 * lasts until their next call. The release functions are for AUTO. */
typedef struct grammar_sampler grammar_sampler;

/* `max_length` may be SIZE_MAX. A language without so short a string is EDUCE_BAD_INPUT. */
MUST_USE educe_status grammar_sampler_new(educe_job *job, const educe_grammar *grammar,
                                          uint64_t seed, size_t max_length, grammar_sampler **out);
MUST_USE educe_status grammar_sampler_next(educe_job *job, grammar_sampler *sampler,
                                           token_string *string);
/* Goes on as a new sampler with this seed would. */
void grammar_sampler_restart(grammar_sampler *sampler, uint64_t seed);
/* A string that uses a rule which no earlier one of these did, until `found` is false. */
MUST_USE educe_status grammar_sampler_cover(educe_job *job, grammar_sampler *sampler,
                                            token_string *string, bool *found);
/* For how many rules and optional parts covering has found no string. */
size_t grammar_sampler_missed(const grammar_sampler *sampler);
void grammar_sampler_release(grammar_sampler **sampler);

typedef struct grammar_enumerator grammar_enumerator;

/* Gives each string of up to `max_length` tokens once, shortest first. A length is worked out when
 * its first string is asked for. Storing more than `max_stored` strings, over all nonterminals, is
 * EDUCE_LIMIT; 0 stands for as many as fit in about 1 GiB. */
MUST_USE educe_status grammar_enumerator_new(educe_job *job, const educe_grammar *grammar,
                                             size_t max_length, size_t max_stored,
                                             grammar_enumerator **out);
MUST_USE educe_status grammar_enumerator_next(educe_job *job, grammar_enumerator *enumerator,
                                              token_string *string, bool *found);
/* Every string shorter than this has been given. */
size_t grammar_enumerator_done_below(const grammar_enumerator *enumerator);
void grammar_enumerator_release(grammar_enumerator **enumerator);

/* A teacher needs only educe_grammar_compare, whose difference alphabet_encode turns to tokens. */

#endif
