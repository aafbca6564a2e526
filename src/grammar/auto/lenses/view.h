/* One guess at the lenses of a language: how its inputs look as cores, and back.
 *
 * A core is text for the methods, in which a letter of Unicode's private use is a stand-in: for a
 * mark, a run of free text, or a whole record with its length and checksum. Each stand-in has a
 * pattern, which replaces it in the learned grammar, and an example, which replaces it in queries.
 *
 * A draft is an input on its way to a core: a string of letters, marks and stand-ins. Since
 * lens_render fills in its fields, any edit of a draft keeps lengths and checksums right. */
#ifndef GRAMMAR_AUTO_LENSES_VIEW_H
#define GRAMMAR_AUTO_LENSES_VIEW_H

#include "grammar/auto/survey/prober.h"
#include "grammar/lens/render.h"

enum {
    FIRST_STAND_IN = 0xf0001,
    MOST_STAND_INS = 1000,
    DRAFT_CUT = FIRST_STAND_IN - 1, /* in a draft, nothing: one stand-in ends here */
    NO_STAND_IN = 0
};

typedef struct {
    const uint32_t *at;
    size_t size;
} token_run;

typedef struct {
    grammar_item pattern; /* in the view's parts */
    token_run example;    /* letters and marks */
    bool is_numbered;     /* each use gets other letters after the example, as names may need */
} stand_in;

typedef struct {
    prober *p;
    educe_grammar *parts; /* the marks, and the rules of the patterns */
    VEC(stand_in) stand_ins;
    /* Cores have only stand-ins. Otherwise the methods see the other letters as they are. */
    bool is_closed;
    string_list cores;
    size_t novelties;  /* grows whenever a sample needs a new stand-in */
    map64 literals;    /* stand-ins by the hashes of their letters */
    bool trusts_lines; /* a draft is asked about even if its lines would be read otherwise */
    /* Working memory: */
    vec_u32 spelled, edited;
    lens_renderer renderer;
    text_buffer text;
} view;

void view_begin(view *v, prober *p);
void view_release(view *v);

static inline bool is_stand_in(uint32_t token) {
    return token - FIRST_STAND_IN < MOST_STAND_INS;
}

/* Whether it is a letter of the input. */
static inline bool is_raw(uint32_t token) {
    return token < DRAFT_CUT;
}

static inline stand_in *stand_in_of(const view *v, uint32_t token) {
    return &v->stand_ins.items[token - FIRST_STAND_IN];
}

static inline mark_table *view_marks(const view *v) {
    return &v->parts->letters.lenses;
}

static inline token_run run_of(const vec_u32 *tokens) {
    return (token_run){tokens->items, tokens->count};
}

static inline token_run run_part(token_run whole, size_t from, size_t to) {
    return (token_run){whole.at + from, to - from};
}

#define RUN(...)                                                                                   \
    ((token_run){(const uint32_t[]){__VA_ARGS__},                                                  \
                 sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)})
#define NO_RUN ((token_run){0})

/* A copy that lasts as long as the prober. */
token_run view_keep(view *v, token_run tokens);
/* Replaces [from, to). `with` must not lie in the draft. */
void draft_splice(view *v, vec_u32 *draft, size_t from, size_t to, token_run with);
/* Replaces the draft by a sample. False if that has letters which would pass for stand-ins. */
bool draft_from_sample(view *v, educe_string sample, vec_u32 *draft);

/* The mark, under the label of that name. */
uint32_t view_mark(view *v, const char *label, span_mark mark);

/* Patterns. A failure is left with the prober. */
grammar_item view_letters(view *v, byteset letters);
grammar_item view_new_token(view *v, const char *name);
void view_add_rule(view *v, grammar_item token, const grammar_item *items, size_t count);
#define VIEW_RULE(v, token, ...)                                                                   \
    view_add_rule(v, token, (const grammar_item[]){__VA_ARGS__},                                   \
                  sizeof((grammar_item[]){__VA_ARGS__}) / sizeof(grammar_item))

static inline grammar_item repeated(grammar_item item, grammar_repeat repeat) {
    item.repeat = repeat;
    return item;
}

/* These give NO_STAND_IN if there is no room. The example is copied. */
uint32_t view_add_stand_in(view *v, stand_in added);
/* For exactly these letters and marks. */
uint32_t view_literal(view *v, token_run tokens);

/* Leaves the draft's text in `text`, unless it has none. */
bool view_spell(view *v, token_run draft);
bool view_ask(view *v, token_run draft);
/* The same with [from, to) replaced. */
bool view_ask_with(view *v, const vec_u32 *draft, size_t from, size_t to, token_run with);

/* Keeps a finished draft as a core, if it is valid. */
bool view_add_core(view *v, token_run draft);

/* From a grammar of cores to one of inputs, in lift.c. NULL if the result is no sound grammar. */
MUST_USE educe_status view_lift(educe_job *job, const view *v, const educe_grammar *of_cores,
                                educe_grammar **out);

#endif
