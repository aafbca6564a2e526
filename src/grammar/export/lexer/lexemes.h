/* A grammar for tools whose lexer takes the longest match, whatever the parser expects.
 *
 * Such a lexer gives each word one type, while terminals may overlap. So its types, the lexemes,
 * are the sets of words that belong to just the same terminals. If no terminal had to be cut, the
 * lexer drops the skips. Otherwise the layout is spelled out in the phrases.
 *
 * For a lexer that tries each terminal by itself, the lexemes are just the terminals. */
#ifndef GRAMMAR_EXPORT_LEXER_LEXEMES_H
#define GRAMMAR_EXPORT_LEXER_LEXEMES_H

#include "grammar/export/lexer/overruns.h"
#include "grammar/export/lexer/pattern.h"
#include "grammar/form/graph.h"

/* Some words of a lexeme, and what must not come next: it would make a longer word, or touch. */
typedef struct {
    uint32_t lexeme;
    uint32_t words, not_before; /* patterns; the second may be REGEX_NONE */
} lexeme_ending;

typedef struct {
    const char *name; /* in capitals, and distinct */
    uint32_t pattern; /* of its words and its keywords */
    vec_u32 keywords; /* lexemes that the pattern has too, since that makes it simple */
    vec_u32 literal;  /* its letters, if it is one word */
    bool is_keyword;  /* one word, or one sequence of classes */
    bool is_skip, is_last;
    bool is_absorbed; /* its letters belong to another now */
    bool may_run;     /* several in a row may be read as one */
} lexeme;

typedef struct {
    token_form form;
    pattern_printer patterns;
    lexer_type type;
    bool never_cuts; /* set by the caller, who then loses the members that the lexer misreads */
    bool drops_skips;
    text_buffer reason; /* if a terminal is cut: a quoted text that a lexer would misread */
    VEC(lexeme) lexemes;
    digraph lexemes_of; /* by terminal */
    VEC(lexeme_ending) endings;
    uint32_t touching; /* the pattern of a word and a letter that touches it, or REGEX_NONE */
    interner names;
} lexed_grammar;

/* The type must not be LEXER_GREEDY. `reserved` lists names that no lexeme may have, up to a NULL.
 */
MUST_USE educe_status lexed_make(educe_job *job, const educe_grammar *grammar, lexer_type type,
                                 const pattern_dialect *dialect, const char *const *reserved,
                                 lexed_grammar *words);
void lexed_release(lexed_grammar *words);

/* The phrases with lexemes for tokens, if the lexer drops the skips. */
MUST_USE educe_status lexed_phrases(educe_job *job, const lexed_grammar *words,
                                    educe_grammar **out);

/* Makes one lexeme of single letters that a network over the lexemes treats alike. The skips must
 * be spelled out. */
MUST_USE educe_status lexed_join_letters(educe_job *job, lexed_grammar *words, fsm *network);

/* Adds a comment that says why the skips are not dropped, if they are not. */
void lexed_explain(const lexed_grammar *words, text_buffer *text);

/* Between its parts. */

/* Adds the endings of the words that `all` reads, each labelled with its lexeme plus one. `fits`
 * becomes false if there is no pattern for something. */
MUST_USE educe_status lexed_find_endings(educe_job *job, lexed_grammar *words, const fsm *all,
                                         bool *fits);
/* The same for a lexeme whose terminal is inner. */
MUST_USE educe_status lexed_find_inner_ending(educe_job *job, lexed_grammar *words, uint32_t number,
                                              bool *fits);
/* `given` may be NULL. */
MUST_USE educe_status lexed_name(educe_job *job, lexed_grammar *words, lexeme *named,
                                 const fsm *own, const char *given);

#endif
