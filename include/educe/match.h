/* Applying a rule to data. docs/match.md has the output forms and the costs.
 *
 * Every parameter of the rule must have a value. A match is a position, or a tuple with a position
 * for each instance variable. A rule without one matches the first position of each record that it
 * accepts. Matches come in file order, and tuples in lexicographic order.
 *
 * The data is read with the options that the rule carries, where it has none of its own. On a pipe
 * or a followed file, each match is handed over as soon as it is decided.
 *
 * A rule of one variable takes one pass over the data, in constant memory but for its keys.
 * Whatever is pending while it looks far ahead goes to temporary files. Callbacks and writers are
 * never called twice at once, but may be called from a worker thread. */
#ifndef EDUCE_MATCH_H
#define EDUCE_MATCH_H

#include <educe/core.h>
#include <educe/data.h>
#include <educe/rule.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct educe_match_options {
    uint64_t max_states; /* of each automaton; 0 for EDUCE_DEFAULT_MAX_STATES */
    bool both_strands;   /* a position that matches on both comes twice, the forward strand first */
    /* A match covers the rule's motif, from the variable to the end of the longest `starts` that
     * holds there, and is never joined to its neighbours. Its position is the lowest it covers. */
    bool each_hit;
    uint64_t reserved[16];
} educe_match_options;

/* Counts tuples without listing them. A count that does not fit is EDUCE_LIMIT; the form
 * EDUCE_MATCH_COUNT goes up to 2^128. */
EDUCE_API EDUCE_MUST_USE educe_status educe_match_count(educe_job *job, const educe_rule *rule,
                                                        educe_data *data,
                                                        const educe_match_options *options,
                                                        uint64_t *count);

/* Consecutive entries of a batch that share their file and record, as in educe_position. */
typedef struct educe_match_run {
    size_t end; /* one past its last entry; it begins where the run before it ends */
    size_t file;
    const char *record;
} educe_match_run;

typedef struct educe_match_hit {
    uint32_t length; /* in positions; 1 without `each_hit` */
    bool reverse_strand;
} educe_match_hit;

/* Up to some thousands of matches. The arrays have `count * arity` entries, match after match. */
typedef struct educe_match_batch {
    size_t count, arity;
    const uint64_t *numbers; /* as in educe_position */
    const uint64_t *indices; /* from 0 in file order, as educe_data_position takes them */
    const educe_match_run *runs;
    size_t run_count;
    const educe_match_hit *hits; /* for each match with `both_strands` or `each_hit`, or NULL */
} educe_match_batch;

/* The batch lasts until the call returns. Returning false ends with EDUCE_CANCELLED. The callback
 * must not use the data. */
typedef bool (*educe_match_fn)(void *user, const educe_match_batch *batch);

EDUCE_API EDUCE_MUST_USE educe_status educe_match_positions(educe_job *job, const educe_rule *rule,
                                                            educe_data *data,
                                                            const educe_match_options *options,
                                                            educe_match_fn receive, void *user);

/* All the matches, laid out as in a batch. Everything that it points to belongs to it. */
typedef struct educe_matches {
    size_t count, arity;
    const uint64_t *numbers;
    const educe_match_run *runs;
    size_t run_count;
    const educe_match_hit *hits;
} educe_matches;

/* Takes 8 bytes for each position that it returns. */
EDUCE_API EDUCE_MUST_USE educe_status educe_match_collect(educe_job *job, const educe_rule *rule,
                                                          educe_data *data,
                                                          const educe_match_options *options,
                                                          educe_matches **out);
EDUCE_API void educe_matches_free(educe_matches *matches);

typedef enum educe_match_form {
    EDUCE_MATCH_TEXT = 0,  /* lines and rows as grep shows them, or intervals with their text */
    EDUCE_MATCH_POSITIONS, /* one match a line */
    EDUCE_MATCH_COUNT,
    EDUCE_MATCH_BED,        /* intervals, from 0 and half-open; not for tuples */
    EDUCE_MATCH_TABLE,      /* every position, with one more column of 1 or 0; not for tuples */
    EDUCE_MATCH_JSON_LINES, /* an object for each match, with its text */
    EDUCE_MATCH_JSON,       /* {"positions": [...], "count": N} */
    EDUCE_MATCH_JSON_COUNT, /* {"count": N} */
    /* A line's number, a tab and the text, for each run of matching characters in it. The unit is
     * `char` unless the data or the rule names another, which is an error. */
    EDUCE_MATCH_EXTRACT
} educe_match_form;

typedef struct educe_match_style {
    educe_match_form form;
    bool printable; /* for a terminal: control characters become \xHH, and long intervals are cut */
    /* Shows the positions that make each match true, in the forms TEXT and JSON_LINES. Not for
     * tuples. The matches then come after the pass, or when live input pauses. */
    bool explain;
    const char *column; /* the name that the form TABLE adds; NULL for "match" */

    /* For the form TEXT. */
    bool numbered;          /* lines and rows follow their numbers */
    bool header;            /* rows follow their table's header */
    bool colour;            /* by ANSI escapes */
    uint64_t before, after; /* positions of context; not for tuples */
    /* Names of fields, separated by commas. The form TEXT shows them in place of each line, with
     * tabs between, and JSON_LINES as its `cells`. */
    const char *fields;
    uint64_t reserved[16];
} educe_match_style;

/* `found` says whether anything matched, and may be NULL. A failure may come after some output. */
EDUCE_API EDUCE_MUST_USE educe_status educe_match_write(educe_job *job, const educe_rule *rule,
                                                        educe_data *data,
                                                        const educe_match_options *options,
                                                        const educe_match_style *style,
                                                        educe_writer writer, bool *found);

#ifdef __cplusplus
}
#endif

#endif
