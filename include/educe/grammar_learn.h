/* Learning a grammar from samples, and perhaps from an oracle or a teacher. All learners but `auto`
 * and `nesting` are those of Yoshinaka's "General Perspective on Distributionally Learnable
 * Classes". */
#ifndef EDUCE_GRAMMAR_LEARN_H
#define EDUCE_GRAMMAR_LEARN_H

#include <educe/grammar.h>
#include <educe/oracle.h>
#include <educe/rule.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the pointers refer to must outlive the learner; the two names are copied. */
typedef struct educe_grammar_learn_options {
    /* auto (the default), nesting, substitutable, substitutable-dual, substitutable-merged, local,
     * primal, dual, combined, congruential, context-deterministic or combined-teacher. */
    const char *learner;
    /* regular, cfg (the default), cfg:binary, kl:K,L, mcfg:Q[,P], pmcfg:Q[,R], conjunctive,
     * tree:R, ptree:R[,C], acg[:N[,O]], a string formalism followed by /K,L, or A+B. */
    const char *formalism;
    /* By default the teacher's, or else characters, or for trees and terms the notation of the
     * longest sample (of the first, when they are added one at a time). */
    educe_grammar_unit unit;
    unsigned k, l; /* the sizes of kernels and of sets of contexts; 1 by default */

    /* At most one of these. A teacher also answers equivalence queries; a rule must have no
     * variables. The substitutable learners use any of them only to measure precision. */
    educe_oracle *oracle;
    const educe_grammar *teacher;
    const educe_rule *teacher_rule;

    /* For `auto` only. */
    const educe_grammar *start;     /* a grammar to continue from */
    const educe_samples *negatives; /* strings that the grammar must reject */

    /* Section 7: only substructures or contexts of at most so many tokens become nonterminals. */
    unsigned max_substructure, max_context;
    /* Take every nonterminal and test that the paper's algorithms do, however many. By default a
     * table that grows large is filled in instalments, and its hypothesis is verified. */
    bool exhaustive;
    /* Keep the rules that no test string needs, unless they are provably redundant. */
    bool all_rules;
    /* For primal, dual and combined: put the hypothesis's own strings to the oracle, and refute the
     * rules behind those that it rejects. */
    bool verify;
    /* Equivalence that cannot be decided is checked up to this many tokens; by default 2.5 times
     * the longest sample, and with a teacher at least 24. */
    unsigned check_length;
    /* The paper's learners measure precision on this many generated strings; by default none. */
    unsigned precision_trials;
    uint64_t seed;

    uint64_t max_queries; /* by default 250,000 for `auto` without max_seconds, and else no limit */
    double max_seconds;   /* no limit by default */
    uint64_t max_bytes;   /* of the learner's tables; 4 GiB by default */
    uint64_t reserved[16];
} educe_grammar_learn_options;

typedef enum educe_learning_end {
    EDUCE_LEARNING_FINISHED,
    EDUCE_LEARNING_OUT_OF_QUERIES,
    EDUCE_LEARNING_OUT_OF_TIME,
    EDUCE_LEARNING_OUT_OF_MEMORY, /* the budget, or another stated limit on size */
    EDUCE_LEARNING_INTERRUPTED,
    EDUCE_LEARNING_OUTSIDE_CLASS /* the learner can make no more progress on this language */
} educe_learning_end;

typedef enum educe_equivalence {
    EDUCE_EQUIVALENCE_UNCHECKED,
    EDUCE_EQUIVALENCE_SOUND,   /* the oracle accepts all the grammar's strings up to a length */
    EDUCE_EQUIVALENCE_BOUNDED, /* equal to the teacher up to a length */
    EDUCE_EQUIVALENCE_EXACT    /* equal to the teacher */
} educe_equivalence;

/* The state of learning at one moment. */
typedef struct educe_learning_step {
    uint64_t queries;
    double seconds;
    uint64_t samples_covered;
    uint64_t rules;
    double precision; /* negative where it was not measured */
} educe_learning_step;

typedef struct educe_grammar_result {
    educe_grammar *grammar;    /* the best so far if learning did not finish */
    char *learner, *formalism; /* `formalism` is NULL for `auto` */
    educe_learning_end end;
    char reason[1024]; /* why learning did not finish, and what to try; else empty */

    uint64_t samples, samples_covered; /* that were used, and that the rules derive */
    uint64_t queries;                  /* distinct membership queries of the learner itself */
    uint64_t probe_queries;            /* besides those: the start-up check of the oracle */
    uint64_t check_queries; /* besides those: equivalence checks and measuring precision */
    double seconds, oracle_seconds;

    educe_equivalence equivalence;
    uint64_t checked_length; /* in tokens, for SOUND and BOUNDED */
    uint64_t equivalence_queries;

    /* The oracle accepted so many of so many strings that the grammar generated. */
    uint64_t precision_accepted, precision_trials;

    educe_learning_step *history;
    size_t history_count;

    /* For `auto`: the grammar accepted so many of so many samples before it learned from them. */
    uint64_t recall_accepted, recall_trials;
    /* The grammar is wrong more often than right. `end` is then not FINISHED. */
    bool failed;

    uint64_t unexplained; /* samples that the rules miss */
    /* For `auto`: where those are, as FILE or FILE:LINE; and the smallest input found that is valid
     * and that the rules miss, or NULL. */
    char **unexplained_places;
    char *missed;
    size_t missed_size;

    uint64_t samples_left_out;  /* as unusable, each with a notice */
    uint64_t crashes, timeouts; /* of the oracle, which were taken for rejections */
} educe_grammar_result;

/* Learns from the samples in their order. Those that the oracle rejects are left out, unless most
 * are. A spent budget, cancellation and a language outside the learner's class are not failures:
 * the result's `end` tells of them. A pairing of learner and formalism that the paper does not
 * support is EDUCE_BAD_INPUT, with the reason. With a teacher, `samples` may be NULL. */
EDUCE_API EDUCE_MUST_USE educe_status
educe_grammar_learn(educe_job *job, const educe_samples *samples,
                    const educe_grammar_learn_options *options, educe_grammar_result **out);

/* Frees the grammar too, unless the caller has taken it and left NULL. */
EDUCE_API void educe_grammar_result_free(educe_grammar_result *result);

/* The result in a few lines for a person, or as one JSON object. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_result_describe(
    educe_job *job, const educe_grammar_result *result, educe_writer writer);
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_result_json(educe_job *job,
                                                                const educe_grammar_result *result,
                                                                educe_writer writer);

/* A learner that takes one sample at a time. One thread uses it at a time. */
typedef struct educe_grammar_learner educe_grammar_learner;

EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_learner_new(
    educe_job *job, const educe_grammar_learn_options *options, educe_grammar_learner **out);
EDUCE_API void educe_grammar_learner_free(educe_grammar_learner *learner);

/* Presents the next sample. One that is malformed or that the oracle rejects is refused, and
 * changes nothing. After any other failure the learner can only be freed. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_learner_add(educe_job *job,
                                                                educe_grammar_learner *learner,
                                                                const char *bytes, size_t size);

/* The hypothesis for the samples so far. The work on them is done here, and is not repeated. */
EDUCE_API EDUCE_MUST_USE educe_status educe_grammar_learner_result(educe_job *job,
                                                                   educe_grammar_learner *learner,
                                                                   educe_grammar_result **out);

/* Writes the concept lattices (section 3 of the paper) of the samples' substructures and contexts
 * as DOT, one for each sort. The language is that of the options' oracle or teacher, or else the
 * samples themselves. More than 2,000 concepts is EDUCE_LIMIT. */
EDUCE_API EDUCE_MUST_USE educe_status
educe_grammar_lattice(educe_job *job, const educe_samples *samples,
                      const educe_grammar_learn_options *options, educe_writer writer);

#ifdef __cplusplus
}
#endif

#endif
