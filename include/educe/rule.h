/* Rules: formulas that pick positions of a sequence. docs/rule-language.md has the language. */
#ifndef EDUCE_RULE_H
#define EDUCE_RULE_H

#include <educe/core.h>
#include <educe/data.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    EDUCE_DEFAULT_MAX_STATES = 1000000
};

/* A rule does not depend on the unit of any data. */
typedef struct educe_rule educe_rule;

/* Parses UTF-8 text. `name` stands for it in messages and may be NULL. A syntax or scope error is
 * EDUCE_BAD_INPUT, with its line and column. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_parse(educe_job *job, const char *text,
                                                       size_t size, const char *name,
                                                       educe_rule **out);

/* Parses a file, or standard input for "-". */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_read(educe_job *job, const char *path,
                                                      educe_rule **out);
EDUCE_API void educe_rule_free(educe_rule *rule);

/* The text as it was parsed, comments included, with the parameters' current values and the
 * current `data` line. Release it with educe_free. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_text(educe_job *job, const educe_rule *rule,
                                                      char **out);

/* Writes that text to a file in one step, with a last comment that gives the format's version. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_save(educe_job *job, const educe_rule *rule,
                                                      const char *path);

/* The names belong to the rule. An index out of range gives NULL. */
EDUCE_API size_t educe_rule_instance_count(const educe_rule *rule);
EDUCE_API const char *educe_rule_instance_name(const educe_rule *rule, size_t index);
EDUCE_API size_t educe_rule_parameter_count(const educe_rule *rule);
EDUCE_API const char *educe_rule_parameter_name(const educe_rule *rule, size_t index);

/* A position as users write it, such as "17" or "chr1:17", or NULL if the parameter is unset. It
 * lasts until that parameter is next set. */
EDUCE_API const char *educe_rule_parameter_value(const educe_rule *rule, size_t index);

/* Copies the value; NULL unsets it. It is checked only when the rule meets data. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_set_parameter(educe_job *job, educe_rule *rule,
                                                               size_t index, const char *value);

/* Makes the rule carry the options that the data was opened with, and a mark of the data if its
 * parameters have values. Matching then reads other data with those options, unless that has its
 * own, and gives a notice if the positions belong elsewhere. Learning and fitting do this. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_remember(educe_job *job, educe_rule *rule,
                                                          educe_data *data);

/* Replaces `*data` by the same input, read also with those options of the rule for which it has
 * none of its own. Only the new one is freed. Matching needs no such call, but an index does. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_open_data(educe_job *job, const educe_rule *rule,
                                                           educe_data **data);

/* The minimal complete automaton of a rule. It reads one record from left to right, over the
 * combinations of letter tests that can occur and one track for each variable, and rejects unless
 * each variable is marked exactly once. */
typedef struct educe_automaton educe_automaton;

typedef struct educe_compile_options {
    educe_unit unit;     /* by default rows if the rule names a column, and otherwise characters
                            if it has only one-character literals or `starts`, or else lines */
    uint64_t max_states; /* 0 for EDUCE_DEFAULT_MAX_STATES; time and memory are bounded with it */
    uint64_t reserved[16];
} educe_compile_options;

/* A rule that outgrows the budget is EDUCE_LIMIT, and the message names the subformula to blame.
 * The automaton does not refer to the rule. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_compile(educe_job *job, const educe_rule *rule,
                                                         const educe_compile_options *options,
                                                         educe_automaton **out);
EDUCE_API void educe_automaton_free(educe_automaton *automaton);

typedef struct educe_automaton_size {
    uint64_t states, accepting_states;
    uint64_t letter_tests, variables;
    uint64_t decision_nodes; /* of the shared diagram that holds the transitions */
    uint64_t reserved[8];
} educe_automaton_size;

EDUCE_API educe_automaton_size educe_automaton_measure(const educe_automaton *automaton);

/* Draws it for Graphviz, without the state that rejects everything. An automaton too large to draw
 * (over 100,000 transitions) is EDUCE_LIMIT, and then nothing is written. */
EDUCE_API EDUCE_MUST_USE educe_status educe_automaton_write_dot(educe_job *job,
                                                                const educe_automaton *automaton,
                                                                educe_writer writer);

#ifdef __cplusplus
}
#endif

#endif
