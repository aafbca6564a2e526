/* One reading of the corpus: each file as a string of kinds of token.
 *
 * A kind is a mark, a keyword, or a family of tokens of one shape, such as names. Each has a
 * stand-in, so that any string of kinds can be put to the oracle. Kinds that replace each other are
 * peers, and the commonest of them speaks for all until the rules are known.
 *
 *   atoms.c, regions.c   words, marks, quoted text and comments
 *   tokens.c             what no space may part, and whether line ends count
 *   kinds.c, keywords.c  families, stand-ins, and the words that no name replaces
 *   peers.c              kinds that replace each other
 *   line_ends.c          the line ends that are needed
 *   brackets.c           kinds that nest
 *   forms.c, quoted.c    how the tokens of a kind may be spelled; assume.c guesses that */
#ifndef GRAMMAR_AUTO_SURVEY_LEXICON_H
#define GRAMMAR_AUTO_SURVEY_LEXICON_H

#include "grammar/auto/survey/atoms.h"

/* A kind of token, or from FIRST_CATEGORY on a category of phrases. */
typedef uint16_t symbol;
typedef VEC(symbol) vec_symbols;

enum {
    NO_SYMBOL = 0, /* also what lies beyond the ends of an input */
    LINE_END = 1,
    FIRST_LOCAL = 2, /* the words that a file declares for itself, numbered within each file */
    FIRST_KIND = FIRST_LOCAL + 30,
    MOST_KINDS_READ = 1500,
    FIRST_CATEGORY = 2048
};

typedef enum {
    READING_SPACED, /* blanks and comments may stand between any two tokens */
    READING_TIGHT   /* they are tokens themselves */
} reading;

typedef enum {
    SORT_MARK,
    SORT_KEYWORD,
    SORT_NAME,
    SORT_NUMBER,
    SORT_TEXT,
    SORT_BLANK
} token_sort;

/* A distinct token. */
typedef struct {
    word text;
    const atom *pieces; /* with places in `text` */
    uint32_t piece_count;
    uint32_t uses, files, last_file;
    symbol family;
    bool is_member;  /* it stands for its family somewhere */
    uint32_t folded; /* the spelling in small letters */
    symbol keyword;  /* of just this spelling */
    symbol caseless; /* on the folded spelling: the keyword of all its spellings */
} spelling;

typedef struct {
    token_sort sort;
    uint32_t example; /* a spelling */
    symbol speaker;   /* the peer that speaks for it, or itself */
    size_t uses, files;
    bool is_soft;     /* a keyword that is also a name */
    bool is_caseless; /* a keyword */
    /* Of quoted text: the kind that stands in with junk between the quotes, or NO_SYMBOL. The
     * places that refuse that one take only some text, as the path of an import does. */
    symbol wild_twin;
    bool is_wild;
    bool is_verbatim; /* its stand-in is its example as it is, with no fresh names */
    bool is_scoped;   /* of a speaker: it is valid only inside certain phrases */
    bool ends_line;   /* only a line end can follow it */
    bool needs_blank; /* after it, whatever follows */
    /* Four bits for each kind of bracket: the weights of a phrase add up to zero. */
    uint64_t weight;
    int nesting; /* 1 if it opens a plain pair of brackets, and -1 if it closes one */
} token_kind;

typedef struct {
    bool is_read;
    vec_u32 spellings;
    vec_u32 places; /* in the file's text */
    vec_symbols kinds;
    vec_symbols lined; /* the same with all its line ends, if `kinds` lacks some */
} document;

typedef struct {
    prober *p;
    scanner *scanned;
    reading how;
    bool has_lines;       /* line ends are tokens */
    bool takes_line_ends; /* they are blanks */
    bool keeps_empty_lines;
    VEC(document) documents; /* one for each sample */
    interner texts;
    VEC(spelling) spellings; /* by the numbers of `texts` */
    VEC(token_kind) kinds;
    map64 families;     /* by shape */
    byteset name_marks; /* that stand within names, as the hyphen does in CSS */
    /* The kind of reserved words that stand where any word will do, or NO_SYMBOL; and the commonest
     * reserved words, by which such places are known. */
    symbol any_word, rivals[3];
    size_t rival_count;
    /* By the looks of two tokens that touch: */
    map64 glued, parted, votes;
    map64 touching; /* pairs of letters on both sides of a gap that is empty in some file */
    /* The share of files that were read and have no kind of token to themselves. This is how Good
     * and Turing would estimate the best recall that the reading allows. */
    double promise;
} lexicon;

/* Finds tokens, keywords and the promise, which is enough to choose between readings. */
void lexicon_read(lexicon *lex, scanner *scanned, reading how);
/* Finds line ends, peers and brackets. */
void lexicon_finish(lexicon *lex);
void lexicon_release(lexicon *lex);
/* The kinds of a text that is no sample, without asking. Says no if it has a token of no kind. */
bool lexicon_read_text(lexicon *lex, word text, vec_symbols *kinds);

static inline token_kind *kind_of(const lexicon *lex, symbol kind) {
    return &lex->kinds.items[kind];
}

static inline word kind_text(const lexicon *lex, symbol kind) {
    return lex->spellings.items[kind_of(lex, kind)->example].text;
}

static inline bool kind_is_local(symbol kind) {
    return kind >= FIRST_LOCAL && kind < FIRST_KIND;
}

/* Whether its tokens are spelled in many ways. */
static inline bool kind_is_family(const token_kind *kind) {
    return kind->sort >= SORT_NAME;
}

static inline symbol symbol_at(const vec_symbols *string, size_t at) {
    return at < string->count ? string->items[at] : NO_SYMBOL;
}

/* Whether a piece of a token is a word, or a mark that counts as a letter of names. */
bool lexicon_is_in_name(const lexicon *lex, const spelling *token, size_t piece);
void lexicon_find_name_marks(lexicon *lex);

/* A new kind that speaks for itself, or NO_SYMBOL if there is no room. */
symbol lexicon_add_kind(lexicon *lex, token_sort sort, uint32_t example);
/* The number of a token, which is made of those atoms of the text. */
uint32_t lexicon_spelling(lexicon *lex, word text, const atom *pieces, size_t count);
/* The same for a token without regions. */
uint32_t lexicon_plain_spelling(lexicon *lex, word text);
/* The family or mark that a spelling belongs to, which may be new. */
symbol lexicon_family(lexicon *lex, uint32_t spelled);
/* The spellings leave their family for another, in all documents. */
void lexicon_move_members(lexicon *lex, const vec_u32 *members, symbol family);
void lexicon_count_kinds(lexicon *lex);

/* Writes tokens into the prober's query. {lex} is the start of an input. */
typedef struct {
    const lexicon *lex;
    size_t names;  /* each stand-in differs, since one name may not do twice */
    bool is_apart; /* the next token needs a space before it */
} query_writer;

void write_text(query_writer *to, word text);
void write_kind(query_writer *to, symbol kind);
void write_kinds(query_writer *to, const symbol *kinds, size_t count);

/* Whether a scanner could give this string. Only then does its text stand for it. */
bool lexicon_can_spell(const lexicon *lex, const symbol *kinds, size_t count);
bool lexicon_ask(const lexicon *lex, const symbol *kinds, size_t count);
/* The same with another token in one place. */
bool lexicon_ask_with(const lexicon *lex, const vec_symbols *kinds, size_t at, word text);
/* Given a valid and an invalid string of one size, a place whose change spoils the valid one. */
size_t lexicon_blame(const lexicon *lex, const vec_symbols *valid, const symbol *invalid);

/* Files that show no new three kinds in a row are taken for valid without a query. */
bool string_is_familiar(const map64 *triples, const symbol *kinds, size_t count);
void string_make_familiar(prober *p, map64 *triples, const symbol *kinds, size_t count);

/* The steps. */
void tokens_read_all(lexicon *lex);
void tokens_read_again(lexicon *lex, size_t file);
void tokens_read_text(lexicon *lex, const scanned_file *file, document *doc);
void keywords_find(lexicon *lex);
void line_ends_drop(lexicon *lex);
void peers_find(lexicon *lex);
void brackets_find(lexicon *lex);

/* A few small files that have the kind in many roles. */
enum {
    MOST_HOSTS = 6
};

typedef struct {
    uint32_t files[MOST_HOSTS];
    size_t count;
} host_files;

typedef VEC(host_files) vec_host_files;

/* For each kind. */
void lexicon_find_hosts(lexicon *lex, vec_host_files *hosts);

#endif
