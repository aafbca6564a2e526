/* Grammars, however they were made: reading and writing their text, checking inputs, generating,
 * comparing and exporting. docs/grammar-format.md describes the text. */
#ifndef EDUCE_GRAMMAR_H
#define EDUCE_GRAMMAR_H

#include <educe/oracle.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a grammar's inputs are, and so how they are read and written. Lengths count letters: code
 * points, bytes, words, the nodes of a tree, or the constants of a term. The three tree units read
 * all three notations, and write their own. */
typedef enum educe_grammar_unit {
    EDUCE_GRAMMAR_CHAR,  /* UTF-8 text */
    EDUCE_GRAMMAR_BYTE,  /* any bytes */
    EDUCE_GRAMMAR_WORD,  /* words between white space */
    EDUCE_GRAMMAR_TREE,  /* f(g(a),b) */
    EDUCE_GRAMMAR_PENN,  /* (f (g a) b) */
    EDUCE_GRAMMAR_XML,   /* <f><g><a/></g><b/></f>; text and attributes are ignored */
    EDUCE_GRAMMAR_LAMBDA /* linear lambda terms, such as every man (\x. walks x) */
} educe_grammar_unit;

/* Reads char, byte, word, tree, penn, xml or lambda. Any other name is EDUCE_BAD_INPUT. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_unit_named(educe_job *job, const char *name,
                                                               educe_grammar_unit *out);

/* Immutable, so any number of threads may share one. */
typedef struct educe_grammar educe_grammar;

/* Reads grammar text. `name` is for messages and may be NULL. A mistake is EDUCE_BAD_INPUT with
 * its line and column. Groups nest up to 200 deep. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_read(educe_job *job, const char *name,
                                                         const char *text, size_t size,
                                                         educe_grammar **out);
/* The same from a file, or from standard input for "-". */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_load(educe_job *job, const char *path,
                                                         educe_grammar **out);
EDUCE_API void educe_grammar_free(educe_grammar *grammar);

/* Writes text that educe_grammar_read turns into a grammar of the same language. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_write(educe_job *job,
                                                          const educe_grammar *grammar,
                                                          educe_writer writer);
/* The same to a file, which is replaced in one step. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_save(educe_job *job,
                                                         const educe_grammar *grammar,
                                                         const char *path);

EDUCE_API educe_grammar_unit educe_grammar_unit_of(const educe_grammar *grammar);
/* That of its inputs. */
EDUCE_API educe_encoding educe_grammar_encoding(const educe_grammar *grammar);

typedef struct educe_grammar_summary {
    size_t nonterminals; /* those that head a definition in the text */
    size_t rules;        /* their alternatives */
    size_t dimension;    /* the longest tuple */
    bool copying, conjunctive;
    uint64_t reserved[8];
} educe_grammar_summary;

/* Takes time linear in the grammar's size. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_summarise(educe_job *job,
                                                              const educe_grammar *grammar,
                                                              educe_grammar_summary *out);

/* A grammar of the same language that is easier to read: without useless, duplicate or redundant
 * rules, with repetition written as ? * +, and with short names where there were none. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_tidy(educe_job *job,
                                                         const educe_grammar *grammar,
                                                         educe_grammar **out);

/* Checking */

/* A grammar compiled for parsing, with working memory. One thread uses it at a time. The grammar
 * must outlive it. */
typedef struct educe_checker educe_checker;

typedef struct educe_verdict {
    bool accepted;
    /* For a rejected input, the first place from which it cannot be continued. For tuples,
     * conjunction and %apart, the furthest place that the parser reached. */
    size_t offset;         /* in bytes, from 0 */
    uint64_t line, column; /* from 1; the column counts characters, or bytes for that unit */
    char reason[256];      /* such as: expected "," or "]", found "}" */
} educe_verdict;

EDUCE_API EDUCE_MUST_USE educe_status educe_checker_new(educe_job *job,
                                                        const educe_grammar *grammar,
                                                        educe_checker **out);
EDUCE_API void educe_checker_free(educe_checker *checker);

/* Input that is not UTF-8, or not a tree or term where one is due, is rejected, and is no failure.
 * If `tree` is not NULL it receives one parse tree of an accepted input, as (name child...) on one
 * line, and otherwise NULL; release it with educe_free.
 *
 * Time is linear on deterministic grammars, at most cubic on context-free ones and polynomial on
 * the others. Nesting may have any depth. Needing over 2 GiB for one input is EDUCE_LIMIT. */
EDUCE_API EDUCE_MUST_USE educe_status educe_checker_check(educe_job *job, educe_checker *checker,
                                                          const char *bytes, size_t size,
                                                          educe_verdict *verdict, char **tree);

/* The same for many inputs, on the job's threads, each with working memory of its own. `verdicts`,
 * and `trees` unless it is NULL, have room for `count`. `done` gets the number of inputs from the
 * first on that have a verdict, also after a failure; only those have trees to release. */
EDUCE_API EDUCE_MUST_USE educe_status educe_checker_check_all(educe_job *job,
                                                              educe_checker *checker,
                                                              const educe_string *inputs,
                                                              size_t count, educe_verdict *verdicts,
                                                              char **trees, size_t *done);

/* Generating */

typedef enum educe_generate_mode {
    EDUCE_GENERATE_RANDOM, /* `count` varied strings, which may repeat */
    EDUCE_GENERATE_ALL,    /* each string up to `max_length` once, shortest first */
    EDUCE_GENERATE_COVER,  /* a few strings that use every rule, then random ones up to `count` */
    EDUCE_GENERATE_NEAR_MISSES, /* `count` strings, each one small edit outside the language */
    EDUCE_GENERATE_FUZZ         /* `count` members, splices and edits, to cover a parser */
} educe_generate_mode;

typedef struct educe_generate_options {
    educe_generate_mode mode;
    uint64_t count;      /* for ALL, 0 is no bound */
    uint64_t seed;       /* the same seed gives the same strings on every machine */
    bool has_max_length; /* required for ALL */
    uint64_t max_length; /* in letters */
    uint64_t reserved[16];
} educe_generate_options;

/* Calls `each.write` once per string. An empty language is EDUCE_BAD_INPUT, except for ALL. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_generate(educe_job *job,
                                                             const educe_grammar *grammar,
                                                             const educe_generate_options *options,
                                                             educe_writer each);

/* The same from parts of the samples, put together anew; not for ALL and COVER. Samples that the
 * grammar rejects are left out with a notice, and if it rejects all that is EDUCE_BAD_INPUT. */
EDUCE_API EDUCE_MUST_USE educe_status
educe_grammar_generate_like(educe_job *job, const educe_grammar *grammar, const educe_samples *like,
                            const educe_generate_options *options, educe_writer each);

/* Mutating */

/* Changes a fuzzer's inputs along the grammar. It keeps the members that it sees, up to about four
 * million letters, and takes parts from them. One thread uses it at a time. The grammar must
 * outlive it. */
typedef struct educe_mutator educe_mutator;

EDUCE_API EDUCE_MUST_USE educe_status educe_mutator_new(educe_job *job,
                                                        const educe_grammar *grammar, uint64_t seed,
                                                        educe_mutator **out);
EDUCE_API void educe_mutator_free(educe_mutator *mutator);

/* Shows it an input to take parts from. Any bytes will do. */
EDUCE_API EDUCE_MUST_USE educe_status educe_mutator_add(educe_job *job, educe_mutator *mutator,
                                                        const char *bytes, size_t size);

/* The same, and gives a mutant of at most `max_size` bytes, which lasts until the next call. An
 * input is parsed only the first time. */
EDUCE_API EDUCE_MUST_USE educe_status educe_mutator_mutate(educe_job *job, educe_mutator *mutator,
                                                           const char *bytes, size_t size,
                                                           size_t max_size, educe_string *mutant);

/* Checking a program */

typedef struct educe_check_oracle_options {
    uint64_t count; /* of generated strings, half of them near misses; 0 for 2,000 */
    uint64_t seed;
    size_t shown;                 /* disagreements of each kind, at most; 0 for 5 */
    const educe_samples *samples; /* tried too, as are strings like them; may be NULL */
    uint64_t reserved[16];
} educe_check_oracle_options;

typedef struct educe_disagreement {
    char *bytes;
    size_t size;
    bool in_grammar; /* and the oracle rejects it; otherwise the other way round */
} educe_disagreement;

typedef struct educe_disagreements {
    uint64_t members, others;           /* how many strings were tried, by the grammar's verdict */
    uint64_t only_grammar, only_oracle; /* of the members, and of the others */
    educe_disagreement *smallest;       /* those in the grammar first, each kind shortest first */
    size_t count;
} educe_disagreements;

/* Puts members and near misses to the oracle, which must have the grammar's encoding, and cuts the
 * shortest disagreements down until no word or letter can go. `options` may be NULL. */
EDUCE_API EDUCE_MUST_USE educe_status
educe_grammar_check_oracle(educe_job *job, const educe_grammar *grammar, educe_oracle *oracle,
                           const educe_check_oracle_options *options, educe_disagreements **out);
EDUCE_API void educe_disagreements_free(educe_disagreements *found);

/* Comparing */

typedef struct educe_compare_options {
    uint64_t max_length;                    /* 0 for 64 letters */
    uint64_t max_strings;                   /* of each grammar; 0 for 100,000 */
    uint64_t random_strings, random_length; /* tried after those; 0 for 500 of up to 200 letters */
    uint64_t reserved[16];
} educe_compare_options;

typedef struct educe_comparison {
    char *difference; /* a string of just one language, or NULL; release it with educe_free */
    size_t difference_size;
    bool in_first; /* which language has it */
    /* With a difference: none is shorter. Without: the languages are proved to be equal. */
    bool exact;
    uint64_t checked_below; /* the languages agree on every string shorter than this */
    uint64_t sampled;       /* and on this many random strings besides */
    uint64_t reserved[8];
} educe_comparison;

/* Exact if both grammars are plainly regular (no nonterminal embeds itself). Otherwise all strings
 * are compared, shortest first, as far as the options allow, and then random longer ones. Grammars
 * of different kinds of input are EDUCE_BAD_INPUT. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_compare(educe_job *job,
                                                            const educe_grammar *first,
                                                            const educe_grammar *second,
                                                            const educe_compare_options *options,
                                                            educe_comparison *out);

/* Exporting */

/* `format` is lark, gbnf, antlr, antlr-tokens, fuzzer-json, ebnf or svg (railroad diagrams). A
 * grammar that the format cannot express exactly is EDUCE_BAD_INPUT with the reason, and nothing is
 * written. Two formats may leave strings out, with a notice: fuzzer-json has only those of ASCII,
 * and antlr-tokens only those that longest matches split rightly. `name` names an ANTLR grammar and
 * may be NULL. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_export(educe_job *job,
                                                           const educe_grammar *grammar,
                                                           const char *format, const char *name,
                                                           educe_writer writer);

#ifdef __cplusplus
}
#endif

#endif
