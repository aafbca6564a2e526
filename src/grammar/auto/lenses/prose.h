/* Text formats, after any indentation has become marks. A sample is read from left to right:
 *
 *   echoes.c   pairs each name that must be repeated with its repetition
 *   runs.c     measures what a run of free text may hold
 *   prose.c    picks the run, blank or literal at each place
 *
 * In an open view only the echoes and the marks of indentation become stand-ins. */
#ifndef GRAMMAR_AUTO_LENSES_PROSE_H
#define GRAMMAR_AUTO_LENSES_PROSE_H

#include "grammar/auto/lenses/view.h"

enum {
    WIDE = 0x80, /* in a set of letters, all that are beyond ASCII */
    LONGEST_LOOK = 8,
    MOST_BANNED = 24,
    MOST_RUN_KINDS = 24
};

/* What stands just before a name. */
typedef struct {
    uint32_t tokens[LONGEST_LOOK];
    size_t size;
} look;

typedef struct {
    bool is_on;
    look before_first, before_again;
    byteset first, rest;           /* the letters of a name */
    uint32_t opener, closer, lone; /* stand-ins: the name, its echo, and one without an echo */
} echo_kind;

/* Two or three letters. */
typedef struct {
    char text[4];
} gram;

/* A letter each of `first` and `last` with any of `inner` between, and nowhere a banned gram. Only
 * a first letter that is also in `alone` may be the whole run, or have a blank after it. */
typedef struct {
    byteset alone, first, inner, last;
    gram banned[MOST_BANNED];
    size_t banned_count;
    uint32_t stand_in;
    size_t rule_of_alone; /* in the view's parts, plus one, if it has a rule of its own */
    size_t narrowings;
} run_kind;

/* A name that may yet be echoed. */
typedef struct {
    size_t at, end; /* in the host */
    size_t placed;  /* in the draft */
} open_name;

typedef struct {
    view *v;
    prober *p;
    echo_kind echo;
    run_kind kinds[MOST_RUN_KINDS];
    size_t kind_count;
    VEC(gram) grams;         /* that might end a run */
    map64 trials, successes; /* by what was tried, and where */
    map64 blanks;            /* stand-ins, by their letters and by their contexts */
    map64 fixed_words, glued;
    indent_coder coder;
    /* Of the sample at hand: */
    vec_u32 host; /* with its indentation as marks */
    vec_u32 draft, probe;
    VEC(open_name) open_names;
    const run_kind *last_kind;   /* of the last run, if any */
    size_t last_end, escape_end; /* of that run, and of the last escape */
    bool is_wary;                /* no answer is taken on trust */
} prose_reader;

void prose_release(prose_reader *r);
/* Makes the sample the host. */
bool prose_load(prose_reader *r, educe_string sample);
/* Whether so few words are keywords that the language is mostly free text. */
bool prose_is_mostly_text(prose_reader *r);
/* Looks at the corpus, before a closed view is made. */
void prose_study(prose_reader *r);
/* Leaves the sample's core in `draft`. */
bool prose_read(prose_reader *r, educe_string sample);
/* Whether reading its text could give this core of a closed view again. If free text might also be
 * spelled with other stand-ins, the methods would learn all that it holds once more. `pairs` has
 * the neighbours in the samples' cores, where 0 is an end. */
bool prose_is_canonical(prose_reader *r, token_run core, const map64 *pairs);

static inline bool set_has_token(const byteset *set, uint32_t token) {
    return is_raw(token) && byteset_has(set, MIN(token, WIDE));
}

static inline bool is_word_letter(uint32_t token) {
    return is_wordy(token) || (token >= WIDE && is_raw(token));
}

/* The oracle alone decides: a quote in a probe may pair with one of the host, in the lens's eyes.
 */
static inline bool host_takes(prose_reader *r, size_t from, size_t to, token_run with) {
    r->v->trusts_lines = true;
    bool is_valid = view_ask_with(r->v, &r->host, from, to, with);
    r->v->trusts_lines = false;
    return is_valid;
}

/* As the indentation has it. */
bool begins_comment(const prose_reader *r, char letter);
/* A set of letters with WIDE as a pattern. */
grammar_item prose_letters(prose_reader *r, byteset letters);

/* Sets `echo`, if the oracle confirms one in many samples. */
void echoes_find(prose_reader *r);
/* The end of the name that begins here after that look, or 0. */
size_t echoes_name_end(const prose_reader *r, const look *before, size_t at);
/* The open name that the one here repeats, or NULL. */
const open_name *echoes_partner(prose_reader *r, size_t at, size_t end);

/* Adds the kind of the run that may stand for [from, to), unless it is known or there is none. */
void runs_measure(prose_reader *r, size_t from, size_t to);
/* Keeps only those letters that may also stand alone in place of [from, to). */
void runs_narrow(prose_reader *r, run_kind *kind, size_t from, size_t to);
/* Whether [from, to) also takes letters that the kind lacks. */
bool runs_may_be_wider(prose_reader *r, const run_kind *kind, size_t from, size_t to);
/* Whether a run of the kind that ends at `from` would go on if a plain letter stood at `at`. */
bool run_would_reach(const prose_reader *r, const run_kind *kind, size_t from, size_t at);
/* The end of the longest run of the kind that begins here, which is `at` if there is none. */
size_t run_end(const prose_reader *r, const run_kind *kind, size_t at);

#endif
