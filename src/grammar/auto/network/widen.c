#include "grammar/auto/network/widen.h"

#include "grammar/auto/network/derive.h"
#include "grammar/auto/network/links.h"
#include "grammar/auto/network/parse.h"
#include "grammar/auto/network/scopes.h"
#include "grammar/auto/network/walk.h"

enum {
    RANDOM_PHRASES_SHARED = 60,
    SHARED_SIZE = 4,
    LEAST_SHARED_SEEDS = 3,
    MAX_FOREIGN_SIZE = 5,
    CANDIDATES_AT_ONCE = 16
};

static void take_if_valid(network *net, module *m, word phrase) {
    if (phrase.size && !network_parses(net, m, phrase, 0) && network_is_member(net, m, phrase) &&
        !network_ignores_rest(net, m->home, phrase)) {
        network_walk(net, m, network_join(net, phrase, word_of("")));
    }
}

static void try_phrase(network *net, module *m, word phrase) {
    if (auto_may_grow(net->learner))
        take_if_valid(net, m, phrase);
}

void network_recover_strays(network *net, module *m) {
    for (size_t i = 0; i < m->strays.count && auto_may_test(net->learner); i++)
        take_if_valid(net, m, m->strays.items[i]);
    m->strays.count = 0;
}

static void share(network *net, module *from, module *to) {
    size_t shared = 0;
    route derived;
    for (size_t i = 0; i < from->seeds.count && shared < LEAST_SHARED_SEEDS; i++)
        shared += network_parses(net, to, from->seeds.items[i], 0);
    if (shared < LEAST_SHARED_SEEDS)
        return;
    for (size_t i = 0; i < from->probes.count; i++)
        if (network_is_plausible(net, to->home, word_of(""), from->probes.items[i]))
            try_phrase(net, to, from->probes.items[i]);
    for (size_t i = 0;
         i < RANDOM_PHRASES_SHARED && network_derive(net, from, ROOT, 0, SHARED_SIZE, &derived);
         i++)
        if (network_is_plausible(net, to->home, word_of(""), room_word(&derived.phrase)))
            try_phrase(net, to, room_word(&derived.phrase));
}

/* Where one operand is a phrase, the others may be. */
static void share_operands(network *net, module *m) {
    bool has_operand = false;
    for (size_t type = 0; type < net->lex->type_count; type++)
        has_operand |= is_operand(&net->lex->types[type]) &&
                       network_parses(net, m, (word){&(uint8_t){type}, 1}, 0);
    for (size_t type = 0; type < net->lex->type_count && has_operand; type++)
        if (is_operand(&net->lex->types[type]))
            try_phrase(net, m, (word){&(uint8_t){type}, 1});
}

void network_share_phrases(network *net) {
    module *used[MAX_MODULES];
    size_t count = network_used_modules(net, used);
    for (size_t to = count; to--;) {
        for (size_t i = 0; i < used[to]->seeds.count; i++)
            try_phrase(net, used[to], used[to]->seeds.items[i]);
        share_operands(net, used[to]);
        for (size_t from = 0; from < count; from++)
            if (from != to)
                share(net, used[from], used[to]);
    }
}

void network_add_links(network *net) {
    module *used[MAX_MODULES];
    for (size_t i = network_used_modules(net, used); i--;) {
        node_set live = used[i]->live;
        NODES_EACH (n, &live, used[i])
            if (n > END)
                network_saturate(net, used[i], n);
    }
}

/* Each edge with the shortest way on from it, and with one that has a scoped token. */
static void list_sequels(network *net, module *m, size_t max_size, word_list *sequels) {
    network_complete(net, m);
    LIVE_EDGES_EACH (child, m) {
        word text = edge_text(m, child),
             sequel = network_join(net, text, m->nodes[child].completion);
        if (sequel.size <= max_size)
            network_list(net, sequels, sequel);
        for (size_t scope = 0; scope < net->scoped_count && max_size == SIZE_MAX; scope++) {
            word exposure = network_exposure(net, m, child, scope);
            if (exposure.size && (network_scoped_in(net, sequel) >> scope & 1))
                network_list(net, sequels, network_join(net, text, exposure));
        }
    }
}

/* A keyword that is not reserved is valid wherever a name is, which shows nothing. */
static bool passes_as_name(network *net, module *m, word access, word sequel, word ending) {
    const lexicon *lex = net->lex;
    const token_type *first = &lex->types[sequel.at[0]];
    if (!is_keyword(first) || first->is_reserved)
        return false;
    for (size_t type = 0; type < lex->type_count; type++)
        if (lex->types[type].count && lex->types[type].kind == TOKEN_NAME)
            return network_valid(net, m->home,
                                 network_join(net, access, (word){&(uint8_t){type}, 1}),
                                 network_join(net, word_from(sequel, 1), ending));
    return false;
}

static void add_candidate(network *net, module *m, word phrase, word_list *candidates) {
    if (!network_known_invalid(net, m->home, phrase, word_of("")) &&
        !network_parses(net, m, phrase, 0))
        auto_check(net->learner, VEC_PUSH(net->learner->job, *candidates, phrase));
}

/* Nearly all are invalid, so asking several at once wastes little. */
static void try_candidates(network *net, module *m, word_list *candidates) {
    for (size_t i = 0; i < candidates->count && auto_may_grow(net->learner); i++) {
        if (!(i % CANDIDATES_AT_ONCE))
            network_ask_ahead(net, m->home, word_of(""), candidates->items + i,
                              MIN(CANDIDATES_AT_ONCE, candidates->count - i));
        take_if_valid(net, m, candidates->items[i]);
    }
    candidates->count = 0;
}

static void add_sequel(network *net, module *m, size_t number, word sequel, word ending,
                       bool is_bold, word_list *candidates) {
    word access = m->nodes[number].access;
    if ((is_bold || network_is_plausible(net, m->home, access, sequel)) &&
        !network_continues_call(net, m, number, sequel.at[0]) &&
        !passes_as_name(net, m, access, sequel, ending))
        add_candidate(net, m, network_join3(net, access, sequel, ending), candidates);
}

/* What has followed one operand may follow another: `$1 = 2` is like `x = 2`. */
static bool may_follow(const network *net, uint8_t last, uint8_t next) {
    const lexicon *lex = net->lex;
    for (size_t type = 0; type < lex->type_count && is_operand(&lex->types[last]); type++)
        if (is_operand(&lex->types[type]) && byteset_has(&net->follows[type], next))
            return true;
    return byteset_has(&net->follows[last], next);
}

/* A link into the middle of a construct may lead on to less than its source allows: after `f {}`
 * more may follow than after `{}`. */
static void look_past_link(network *net, module *m, size_t from, size_t to,
                           const word_list *sequels) {
    AUTO_FREE word_list steps = {0};
    AUTO_FREE word_list candidates = {0};
    network_complete(net, m);
    if (m->nodes[to].completion.size)
        network_list(net, &steps, m->nodes[to].completion);
    EDGES_EACH (child, m, to) {
        network_list(net, &steps, edge_text(m, child));
        network_list(net, &steps,
                     network_join(net, edge_text(m, child), m->nodes[child].completion));
    }
    for (size_t s = 0; s < steps.count && auto_may_grow(net->learner); s++) {
        word way = network_join(net, m->nodes[from].access, steps.items[s]);
        for (size_t i = 0; i < sequels->count; i++)
            if (may_follow(net, way.at[way.size - 1], sequels->items[i].at[0]))
                add_candidate(net, m, network_join(net, way, sequels->items[i]), &candidates);
        try_candidates(net, m, &candidates);
    }
}

static void look_past_links(network *net, module *m) {
    AUTO_FREE word_list sequels = {0};
    list_sequels(net, m, SIZE_MAX, &sequels);
    node_set live = m->live;
    NODES_EACH (from, &live, m)
        NODES_EACH (to, &m->nodes[from].links, m)
            if (to > END)
                look_past_link(net, m, from, to, &sequels);
}

/* What comes from another module has an ending of that one, so the node's own is tried too. */
static void transplant_into(network *net, module *m, const word_list *sequels,
                            transplant_kind kind) {
    AUTO_FREE word_list candidates = {0};
    network_update(m);
    node_set live = m->live;
    NODES_EACH (n, &live, m) {
        if (n == END || (kind != TRANSPLANT_OWN && !has_edges(m, n)) ||
            !auto_may_grow(net->learner))
            continue;
        network_complete(net, m);
        for (size_t i = 0; i < sequels->count; i++) {
            word sequel = sequels->items[i];
            if (kind == TRANSPLANT_FOREIGN && network_node_reads(net, m, n, sequel.at[0]))
                continue;
            add_sequel(net, m, n, sequel, word_of(""), kind == TRANSPLANT_BOLDLY, &candidates);
            if (kind == TRANSPLANT_FOREIGN)
                add_sequel(net, m, n, sequel, m->nodes[n].completion, false, &candidates);
        }
        try_candidates(net, m, &candidates);
    }
}

void network_transplant(network *net, transplant_kind kind) {
    module *used[MAX_MODULES];
    AUTO_FREE word_list sequels = {0};
    size_t count = network_used_modules(net, used);
    for (size_t i = 0; i < count && kind == TRANSPLANT_FOREIGN; i++)
        list_sequels(net, used[i], MAX_FOREIGN_SIZE, &sequels);
    for (size_t i = count; i--;) {
        if (kind != TRANSPLANT_FOREIGN) {
            sequels.count = 0;
            list_sequels(net, used[i], SIZE_MAX, &sequels);
        }
        transplant_into(net, used[i], &sequels, kind);
    }
}

void network_look_past_links(network *net) {
    module *used[MAX_MODULES];
    for (size_t i = network_used_modules(net, used); i--;)
        look_past_links(net, used[i]);
}
