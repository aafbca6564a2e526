/* The tokens of a language that allows white space between them.
 *
 * Each keyword and operator is a type of its own, and so is each family of interchangeable tokens,
 * such as names or strings. A *phrase* is a word whose letters are types. It is put to the oracle
 * as one stand-in for each type, with spaces between. */
#ifndef GRAMMAR_AUTO_LEXER_LEXICON_H
#define GRAMMAR_AUTO_LEXER_LEXICON_H

#include "grammar/auto/table/learner.h"

enum {
    MAX_TYPES = BYTESET_SIZE - 1,
    TYPE_EDGE = MAX_TYPES, /* stands for either end of a phrase */
    MAX_PIECES = 16,
    MAX_UNITS = 12,
    MAX_HOSTS = 3,
    MANY_PEERS = 4,
    FOREIGN_SYMBOL = 0x2603 /* beyond ASCII, and no letter */
};

/* Harmless in strings, patterns and comments, and hardly valid anywhere else. */
#define JUNK "q ,@; q"

typedef struct {
    byteset letters;
    grammar_repeat repeat;
} piece;

typedef struct {
    piece at[MAX_PIECES];
    size_t count;
} piece_run;

/* The head, the units, and the tail. Only quoted text has the last two. */
typedef struct {
    uint8_t type;

    grammar_repeat repeat; /* of the units */
    piece_run head, tail;
    piece_run units[MAX_UNITS];
    size_t unit_count;
} token_form;

typedef enum {
    TOKEN_LITERAL,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_TEXT,
    TOKEN_OTHER
} token_kind;

typedef struct {
    token_kind kind;
    word example;
    bool is_fresh;    /* each stand-in is a name that the phrase has nowhere else */
    bool is_reserved; /* a keyword that is no name */
    bool is_caseless;
    bool is_narrowed; /* see lexer_narrow_type */
    bool needs_blank; /* after it */
    bool is_peer;     /* that it joins another type is a guess, which each use must confirm */
    uint8_t joins;    /* the type that it is interchangeable with, or itself */
    uint32_t count;
    word hosts[MAX_HOSTS]; /* valid phrases that have it in many roles */
    size_t host_count;
} token_type;

/* A token of a sample. */
typedef struct {
    word text;
    uint32_t sample;
    uint32_t open, close; /* the sizes of the delimiters, if it is quoted text */
    uint8_t type;
    bool is_odd; /* no form of its type has it, so it is listed as it is */
} lexeme;

typedef VEC(lexeme) lexeme_list;

typedef struct {
    learner *learner;
    token_type types[MAX_TYPES];
    size_t type_count;
    VEC(token_form) forms;
    lexeme_list lexemes;
    word_list phrases; /* of the samples: distinct, valid, shortest first */
    /* The oracle takes any text that does not begin as the samples do, as for a template. Such an
     * input is taken for invalid. */
    bool has_free_text;
    bool is_glued_at_start, is_glued_at_end;
    comment
        last_comment; /* a kind that the end of the input closes too, if its `open` is not empty */
    text_buffer spelled;
} lexicon;

/* False if the samples do not fall into tokens, or into too many types. It also finds the learner's
 * layout. */
bool lexicon_learn(lexicon *lex);
void lexicon_release(lexicon *lex);

/* A new type, or MAX_TYPES if there is no room. */
size_t lexicon_add_type(lexicon *lex, token_kind kind, word example);

/* The end of the white space and comments from that place on. */
size_t lexicon_skip_gap(const lexicon *lex, word input, size_t at);

/* Appends a space if need be, and the stand-in for the type at that place of a phrase. */
void lexicon_spell(lexicon *lex, uint8_t type, size_t place);
void lexicon_spell_text(lexicon *lex, word text);
/* Asks about what has been spelled, and forgets it. */
bool lexicon_ask_spelled(lexicon *lex);

bool lexicon_ask_replaced(lexicon *lex, word sample, size_t from, size_t to, word inserted);
bool lexicon_ask_inserted(lexicon *lex, word sample, size_t at, const char *inserted);
bool lexicon_ask(lexicon *lex, word phrase);
/* Whether the text may replace the type all over its first few hosts. */
bool lexicon_type_takes(lexicon *lex, uint8_t type, word text, size_t hosts);
/* The keywords or operators that the type stands in for, itself included. */
size_t lexicon_count_peers(const lexicon *lex, size_t type);

/* Counts the roles of the type in the phrase that are not yet covered, and may cover them. */
size_t lexicon_count_new_roles(word phrase, uint8_t type, byteset covered[BYTESET_SIZE],
                               bool cover);
/* Sets the hosts of a type from the phrases. */
void lexicon_find_hosts(lexicon *lex, uint8_t type);

/* The types on both sides of a place, as one key. */
static inline uint64_t phrase_role(word phrase, size_t at) {
    return map_pair(at ? phrase.at[at - 1] : TYPE_EDGE,
                    at + 1 < phrase.size ? phrase.at[at + 1] : TYPE_EDGE);
}

/* A name, a number, a string or the like, of which the phrases have some. */
static inline bool is_operand(const token_type *type) {
    return type->count && type->kind != TOKEN_LITERAL &&
           type->example.at[type->example.size - 1] != '\n';
}

static inline bool is_keyword(const token_type *type) {
    return type->kind == TOKEN_LITERAL && is_alpha(type->example.at[0]);
}

static inline bool is_name_letter(size_t letter) {
    return is_wordy(letter) || letter >= LETTER_FOREIGN;
}

#endif
