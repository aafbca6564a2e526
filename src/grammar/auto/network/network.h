/* The hypothesis for a language of tokens: a recursive transition network.
 *
 * A *module* stands for the phrases that are valid in one context, its home. It is an automaton
 * whose labelled edges form a tree. An edge reads a token, or calls a module for a phrase that is
 * not empty. So each node has one *access* phrase, and stands for all that may validly follow that.
 * All generalisation is in the calls, and in the *links*, which read nothing: a link from r to q
 * claims that whatever may follow q may follow r. One query can refute either.
 *
 * A *scoped* token, such as `break`, is valid only inside of some constructs and not inside of
 * others. An edge may ban it, or lift a ban, for itself and all that it calls. */
#ifndef GRAMMAR_AUTO_NETWORK_NETWORK_H
#define GRAMMAR_AUTO_NETWORK_NETWORK_H

#include "grammar/auto/lexer/lexicon.h"

enum {
    MAX_MODULES = 32,
    MAX_NODES = 1024,
    MAX_SCOPED = 6,
    MAX_WITNESSES = 2,
    MAX_KILLERS = 3,
    MAX_FALLS = 3, /* of a call, after which it is not made again */

    MAX_NESTING = 500,
    ROOT = 0, /* it has no links, so that no module derives the empty phrase */
    END = 1,  /* the nodes that link to it accept */
    NO_NODE = UINT16_MAX,
    FIRST_CALL = BYTESET_SIZE /* labels below it are tokens */
};

typedef struct {
    uint64_t bits[MAX_NODES / 64];
} node_set;

/* One bit for each scoped token. */
typedef uint8_t scope_mask;

/* A phrase is valid in a context if it is so between `left` and `right`, and in `also`. */
typedef struct context {
    word left, right;
    const struct context *also; /* or NULL */
    const byteset *barred; /* NULL, or tokens that the phrase must not have outside of brackets */
} context;

/* A node, and the edge into it. */
typedef struct {
    uint16_t parent, label, first_child, next_sibling;
    bool is_attached;   /* the edge is in use */
    bool is_narrowed;   /* see narrow.h */
    uint8_t spelled_as; /* if so */
    bool is_doubted;    /* the edge is a call none of whose failures are tolerated */
    uint8_t generation; /* 0 if a sample needed the edge; see add_edge in walk.c */
    uint8_t falls;      /* how often the edge was a call that failed its tests */
    scope_mask bans, lifts;
    uint16_t faults; /* invalid phrases that the call was blamed for */
    word access;
    /* More accesses, after a call whose plainest phrase may be followed by more than others may. */
    word witnesses[MAX_WITNESSES];
    size_t witness_count;
    word killers[MAX_KILLERS]; /* the suffixes that last refuted a link to here */
    node_set links, refuted_links;

    /* What follows from the above; see network_update. */
    node_set closure; /* of the links */
    bool is_complete;
    word completion; /* the shortest way to the end */
    word_list suffixes;
    uint32_t suffixes_version;
} node;

typedef struct {
    uint16_t number;
    context home;
    context strict[MAX_SCOPED]; /* where that token is banned */
    scope_mask has_strict;
    word exposures[MAX_SCOPED]; /* a phrase with that token in it; see scopes.c */
    size_t trims;               /* see trim_for_site in calls.c */
    word plain;                 /* stands for the module's phrases wherever one is needed */
    word_list seeds;            /* valid phrases that it must derive */
    word_list strays;           /* what a refuted link derived, much of which is valid */
    word_list probes;           /* valid phrases that test a call */
    size_t breadth;             /* larger for a module that includes another */
    bool is_callable;
    bool is_expression;
    bool is_part; /* see network_seed_part */
    bool is_rich; /* worth calling outside of brackets too */

    size_t node_count;
    uint32_t version, updated_version, completed_version;
    node_set live; /* what the root reaches */
    node nodes[MAX_NODES];
} module;

typedef struct {
    uint8_t token;
    /* Where it was first found to be banned. */
    module *callee;
    context spot;
} scoped_token;

typedef struct {
    learner *learner;
    lexicon *lex;
    module *modules[MAX_MODULES]; /* the first is the whole language */
    size_t module_count;
    bool is_full;
    bool walks_samples; /* what is walked becomes a seed */
    bool trusts_edges;  /* enough to make probes of them */
    bool seeks_parts;   /* walks may add modules */

    uint8_t closers[BYTESET_SIZE]; /* for each token in `openers` */
    byteset openers, closing;
    bool takes_trailing_junk;
    byteset swallowers;            /* see network_find_swallowers */
    byteset follows[BYTESET_SIZE]; /* the pairs of neighbours in all valid phrases so far */
    scoped_token scoped[MAX_SCOPED];
    size_t scoped_count;
    scope_mask scope_bits[BYTESET_SIZE];

    map64 verdicts;
    text_buffer joined;
    struct parser *parser;
} network;

#define NODES_EACH(number, set, owner)                                                             \
    for (size_t number = bits_next((set)->bits, 0, (owner)->node_count);                           \
         number < (owner)->node_count;                                                             \
         number = bits_next((set)->bits, number + 1, (owner)->node_count))

/* The nodes that the edges of one lead to. */
#define EDGES_EACH(child, owner, parent)                                                           \
    for (size_t child = attached_from(owner, (owner)->nodes[parent].first_child);                  \
         child != NO_NODE; child = attached_from(owner, (owner)->nodes[child].next_sibling))

/* The same for all that the root reaches and that lead on to the end, as of network_complete. */
#define LIVE_EDGES_EACH(child, owner)                                                              \
    for (size_t child = network_live_edge(owner, END + 1); child != NO_NODE;                       \
         child = network_live_edge(owner, child + 1))

static inline size_t attached_from(const module *m, size_t child) {
    while (child != NO_NODE && !m->nodes[child].is_attached)
        child = m->nodes[child].next_sibling;
    return child;
}

size_t network_live_edge(module *m, size_t child);

static inline bool nodes_have(const node_set *set, size_t number) {
    return bits_get(set->bits, number);
}

static inline void nodes_add_all(node_set *set, const node_set *added) {
    for (size_t i = 0; i < COUNT_OF(set->bits); i++)
        set->bits[i] |= added->bits[i];
}

static inline bool has_edges(const module *m, size_t number) {
    return attached_from(m, m->nodes[number].first_child) != NO_NODE;
}

static inline bool is_call(size_t label) {
    return label >= FIRST_CALL;
}

/* The module that the edge into a node calls, or NULL. */
static inline module *callee_of(const network *net, const node *child) {
    return is_call(child->label) ? net->modules[child->label - FIRST_CALL] : NULL;
}

/* What the edge into a node adds to its access. */
static inline word edge_text(const module *m, size_t child) {
    return word_from(m->nodes[child].access, m->nodes[m->nodes[child].parent].access.size);
}

/* What is banned on an edge and below it. */
static inline scope_mask banned_within(const node *child, scope_mask banned) {
    return (banned | child->bans) & ~child->lifts;
}

static inline bool is_banned(const network *net, const node *child, scope_mask banned) {
    return !is_call(child->label) && banned_within(child, banned) & net->scope_bits[child->label];
}

void network_release(network *net);

/* NULL if there is no room. */
module *network_add_module(network *net, context home, word plain);
/* Leaves it a root and an end. */
void network_clear_module(module *m);
/* Lists the modules that the first reaches, callers first, and returns their count. */
size_t network_used_modules(network *net, module *used[MAX_MODULES]);

/* Must follow each change of a module's edges or links. */
static inline void network_changed(module *m) {
    m->version++;
}

static inline void network_attach(module *m, size_t child, bool is_attached) {
    m->nodes[child].is_attached = is_attached;
    network_changed(m);
}

/* Brings the closures and the live nodes up to date. */
void network_update(module *m);
/* The same, and the completions. */
void network_complete(network *net, module *m);

/* Whether it is attached or not; else NO_NODE. */
size_t network_child(const module *m, size_t parent, size_t label);
/* The node that the edge leads to, or NO_NODE if there is no room. */
size_t network_add_edge(network *net, module *m, size_t parent, size_t label);

/* Whether the tokens of a label, or of an edge of the node's closure, may begin with this one. */
bool network_label_reads(const network *net, size_t label, uint8_t token);
bool network_node_reads(network *net, module *m, size_t number, uint8_t token);

/* These last as long as the learner. */
word network_join(network *net, word a, word b);
word network_join3(network *net, word a, word b, word c);
context network_narrow(network *net, context outer, word left, word right);

/* The context of the edge into a node, between its access and its completion. */
context network_site_of(network *net, context outer, const module *m, size_t child);
/* The first of the contexts of `added`, and all of `others`. */
context network_conjoin(network *net, context added, context others);

/* Adds it unless it is there. */
void network_list(network *net, word_list *list, word phrase);

scope_mask network_scoped_in(const network *net, word phrase);

/* Finds the tokens that begin no sample, but after which anything may begin an input, as after the
 * `#` of a script's first line. Such inputs are taken for invalid, since they teach nothing. */
void network_find_swallowers(network *net);

/* Whether junk may follow the phrase, because the parser has stopped before it, although it does
 * not stop early on the samples. */
bool network_ignores_rest(network *net, context where, word phrase);

/* Asks the oracle about the parts, one after the other, in a context. */
bool network_valid(network *net, context where, word first, word second);
/* Asks about the first part with each of the others, so that the oracle may answer in parallel. */
void network_ask_ahead(network *net, context where, word first, const word *seconds, size_t count);
/* For a run of tests that ends at the first failure. The more have passed, the more are asked
 * ahead. */
static inline void network_ask_ahead_of(network *net, context where, word first,
                                        const word_list *tests, size_t next) {
    if (next >= 4 && !(next & (next - 1)))
        network_ask_ahead(net, where, first, tests->items + next, MIN(next, tests->count - next));
}
bool network_is_member(network *net, const module *m, word phrase);
/* Whether the suffix may follow each access of the node. */
bool network_holds(network *net, context where, const node *after, word suffix);
/* A number, string or name that is valid there, or an empty word. They are tried in that order,
 * since more may follow a name. */
word network_plain_token(network *net, context where);
/* Whether the oracle is already known to refuse that. */
bool network_known_invalid(network *net, context where, word first, word second);

/* Whether the tokens that would meet between the two parts have met in any valid phrase. */
bool network_is_plausible(const network *net, context where, word first, word second);

#endif
