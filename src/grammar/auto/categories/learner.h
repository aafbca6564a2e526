/* The method for large languages, which finds their categories of phrases.
 *
 * The corpus is cut down to a few hundred witnesses, each of which is at first a rule of its own.
 * The rules are then compressed by categories that the oracle confirms. This is the dual
 * distributional learner, with a category for each block of phrases and places that pays.
 *
 *   cover.c    witnesses: for each pair of neighbours, then for whatever does not parse
 *   trial.c    whether a rule holds
 *   settle.c   moves a rule to the category where it is smallest, and widens its parts
 *   invent.c   new categories; lists.c for those that repeat
 *   simplify.c takes out parts, and rebuilds what they explained from the rest
 *   repair.c   tests random strings, and takes back what an invalid one rests on
 *   scopes.c   tokens such as `break`, which are valid only inside certain phrases
 *   refine.c   from speakers to all their peers, and the line ends that may stand between tokens
 *   gaps.c     where tokens must not touch
 *   publish.c  writes the grammar
 *   method.c   the order of all this, for each reading of the corpus */
#ifndef GRAMMAR_AUTO_CATEGORIES_LEARNER_H
#define GRAMMAR_AUTO_CATEGORIES_LEARNER_H

#include "grammar/auto/categories/chart.h"
#include "grammar/auto/categories/derivation.h"
#include "grammar/auto/categories/recogniser.h"
#include "grammar/auto/corpus/shrink.h"
#include "grammar/auto/survey/forms.h"

enum {
    MOST_SCOPED = 4 /* each may double the categories */
};

typedef struct {
    byteset left, right;
} letter_pair;

/* A place that has refused a spelling of the kind. */
typedef struct {
    symbol kind;
    context around;
} strict_place;

typedef struct {
    prober *p;
    lexicon lex;
    spellings spelled;
    answers oracle;
    shrinker cutter;
    ruleset g;
    chart short_forms;
    recogniser long_forms;
    deriver trees;
    symbol fresh; /* the next category */

    vec_u32 lessons; /* the documents that rules may come from */
    bool is_refined; /* tokens are kinds, and no longer their speakers */

    /* The evidence. */
    vec_phrases witnesses, negatives;
    map64 explained; /* by witness: how often it has needed a rule */
    size_t next_revision;
    bool is_revising;
    bool shuns_ambiguity; /* only while simplifying, since a narrower rule need not exist */
    /* Tokens that often begin a phrase. A category that one of them always follows may be the first
     * part of a larger one. */
    uint64_t starters[FIRST_CATEGORY / 64];

    /* What has refuted rules, and is tried first. */
    map64 kills;
    vec_phrases hard_fillers;
    vec_contexts hard_contexts;

    /* What has been tried in vain: for good, and since the last repair. */
    map64 banned, refuted;
    map64 habits;                               /* see trial_is_hopeless */
    map64 cells, barren_seeds, rejected_blocks; /* see invent.c */

    symbol scoped[MOST_SCOPED];
    bool needs_enclosing[MOST_SCOPED]; /* it is invalid at the top, unlike Lua's `...` */
    size_t scoped_count;
    vec_phrases deferred; /* witnesses with those */
    symbol breaks;        /* the category of line ends that are gaps, or NO_SYMBOL */
    bool skips_line_ends; /* nearly all gaps may have one */

    /* How tokens and gaps are spelled. */
    VEC(strict_place) strict;
    VEC(letter_pair) apart;
    bool glues_start, glues_end, may_end_in_comment;

    double precision;
} category_learner;

static inline bool learner_ask(category_learner *l, span string) {
    return string.size == PHRASE_ROOM || answers_ask(&l->oracle, string);
}

static inline bool learner_derives(category_learner *l, symbol head, span string) {
    return chart_derives(&l->short_forms, head, string);
}

bool learner_parses(category_learner *l, span string);
/* Whether the other rules derive this one. */
bool learner_is_implied(category_learner *l, size_t rule);
symbol learner_new_category(category_learner *l);
/* A document in the tokens that the rules have at present. */
span learner_document(category_learner *l, size_t number, vec_symbols *room);

/* Makes a rule of START from a witness for each pair of neighbours in the lessons. */
void cover_pairs(category_learner *l);
/* Makes the witnesses the only rules, and forgets what has been tried in vain. */
void cover_begin_again(category_learner *l);
/* Adds rules until the lessons parse, or the witnesses. */
void cover_lessons(category_learner *l);
void cover_witnesses(category_learner *l);
void cover_string(category_learner *l, span string);
/* The numbers of the witnesses that parse, and how many of them no longer do, up to a limit. Only
 * those are tried that have all these tokens. */
void cover_list_parsed(category_learner *l, vec_u32 *parsed);
size_t cover_count_lost(category_learner *l, const vec_u32 *parsed, uint64_t tokens, size_t limit);

/* A rule on trial. */
typedef struct {
    symbol head;
    span body;
    uint64_t new_places; /* those whose categories have not been tried there */
    bool is_new_here;    /* it has not been tried in the contexts of its head */
    bool is_brief;       /* a first impression will do */
} claim;

bool trial_holds(category_learner *l, claim rule);
/* Whether two lists in the rule can trade any number of items. A narrower rule says as much, and
 * parses in linear time instead of cubic. */
bool trial_is_ambiguous(category_learner *l, const production *rule);
/* Whether trials with this look have often failed and never passed. */
bool trial_is_hopeless(const category_learner *l, uint64_t look);
bool trial_note(category_learner *l, uint64_t look, bool has_passed);
uint64_t trial_slots(span body);
/* A few of each that show all the variety there is. */
const vec_phrases *trial_fillers(category_learner *l, symbol name);
const vec_contexts *trial_contexts(category_learner *l, symbol name);
/* Whether the category is somewhere followed by a token that begins no phrase. Otherwise it is only
 * the first part of one, such as an operator, and rules that it took in would be accidents. */
bool trial_is_complete(category_learner *l, symbol name);
/* Whether all its fillers are valid in the context. */
bool trial_fits(category_learner *l, symbol name, const context *around);

/* Returns the rule as it then is. */
production settle_rule(category_learner *l, production rule);
/* Puts categories, or just one, for parts of a rule. That rule itself must be off. */
phrase settle_widen(category_learner *l, symbol head, span body, symbol only);
void settle_all(category_learner *l, bool is_last);
/* Merges categories that include each other, and drops implied rules. */
void settle_prune(category_learner *l);
void settle_inline(category_learner *l);

/* A place for a new category: `head = before [] after`. */
typedef struct {
    symbol head;
    context around;
} opening_place;

/* Adds a category, and puts it into those of the places where it holds, and wherever else it does.
 * Changes nothing and says false if there is none. */
bool invent_adopt(category_learner *l, symbol name, const vec_phrases *bodies,
                  const opening_place *places, size_t count);
bool lists_find(category_learner *l, production rule, bool needs_two);
/* Invents categories for as long as they pay, and tests the result. */
void invent_revise(category_learner *l, bool is_last);

/* The size of the grammar, with something for each category and each ambiguous rule. */
size_t simplify_price(category_learner *l);
/* Says whether the grammar has become smaller. */
bool simplify(category_learner *l);
/* Drops each rule without which its own random strings and the witnesses still parse. */
void simplify_drop_redundant(category_learner *l);

/* Tests until about so many strings in a row are valid. Returns the number of faults. */
size_t repair_test(category_learner *l, size_t count);
/* The share of random strings that are invalid. Repairs nothing. */
double repair_share_of_faults(category_learner *l);
/* Returns whether the derivation's string is invalid and has been repaired for. */
bool repair_tree(category_learner *l, tree *t);
/* Forbids a string whatever that costs. */
void repair_forbid(category_learner *l, span string);

void scopes_find(category_learner *l);
/* Tries to explain a witness by a scoped rule. */
bool scopes_explain(category_learner *l, span witness);
/* Makes `finished` from the rules. */
void scopes_copy_categories(category_learner *l);

void refine_peers(category_learner *l);
void refine_line_ends(category_learner *l);
void refine_spellings(category_learner *l);
/* If the text has a form that only some places take, and not this one, the form becomes a kind. */
bool refine_split_family(category_learner *l, symbol kind, word text, const context *around);
/* Finds the forms of the kind again, with one more host. Says no if it has had enough. */
bool refine_strict_place(category_learner *l, symbol kind, const context *around);

/* Tests strings of `finished` with random spellings and gaps, and estimates the precision. */
void gaps_find(category_learner *l);

MUST_USE educe_status categories_publish(educe_job *job, category_learner *l, educe_grammar **out);

#endif
