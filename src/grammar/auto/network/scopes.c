/* To *expose* a token is to derive a phrase that has it, by edges that neither ban it nor lift its
 * ban. A call bans the token if that makes a phrase invalid at home. An edge lifts the ban if the
 * phrase is valid in a strict context, which is one that bans the token. */
#include "grammar/auto/network/scopes.h"

#include "grammar/auto/network/brackets.h"

enum {
    MAX_SUSPECTS = 4,
    MAX_WRAPPINGS = 30,
    NEAR_EXPOSURE = 4, /* in tokens before it */
    SETTLING_PASSES = 3
};

static word replace_token(network *net, word phrase, uint8_t token, word filler) {
    word_room room = {.size = 0};
    for (size_t i = 0; i < phrase.size; i++)
        room_add(&room, phrase.at[i] == token ? filler : word_part(phrase, i, i + 1));
    return network_join(net, room_word(&room), word_of(""));
}

/* The phrase with nothing, a name, a number or the like for the token, such that it is valid in the
 * context. Empty if there is none. */
static word without_token(network *net, context where, word phrase, uint8_t token) {
    for (size_t type = net->lex->type_count + 1; type--;) {
        bool is_filler = type < net->lex->type_count;
        if (is_filler && !is_operand(&net->lex->types[type]))
            continue;
        word changed = replace_token(net, phrase, token, (word){&(uint8_t){type}, is_filler});
        if (changed.size && network_valid(net, where, changed, word_of("")))
            return changed;
    }
    return word_of("");
}

word network_without_scoped(network *net, const module *m, word phrase) {
    for (size_t i = 0; i < phrase.size; i++)
        if (net->scope_bits[phrase.at[i]])
            return phrase.size > SHORT_WORD
                       ? word_of("")
                       : network_without_scoped(net, m,
                                                without_token(net, m->home, phrase, phrase.at[i]));
    return phrase;
}

static bool is_cause(network *net, const module *callee, context spot, word phrase, uint8_t token) {
    return phrase.size == 1 ||
           without_token(net, network_conjoin(net, spot, callee->home), phrase, token).size;
}

/* Puts the phrase into the groups of other phrases of the module. */
static bool stays_invalid_deeper(network *net, module *callee, context spot, word phrase) {
    size_t tried = 0;
    for (size_t p = 0; p < callee->probes.count; p++) {
        word probe = callee->probes.items[p];
        for (size_t from = 0, to; (to = network_step_over(net, probe, from)); from = to) {
            if (to == from + 1 || network_scoped_in(net, probe))
                continue;
            if (tried++ == MAX_WRAPPINGS)
                return false;
            word left = word_part(probe, 0, from + 1), right = word_from(probe, to - 1);
            context inner = network_narrow(net, spot, left, right);
            if (network_valid(net, network_narrow(net, callee->home, left, right), phrase,
                              word_of("")) &&
                !network_valid(net, inner, phrase, word_of("")) &&
                network_valid(net, inner, callee->plain, word_of("")))
                return true;
        }
    }
    return false;
}

static size_t rarest_token(const network *net, const byteset *tokens) {
    size_t rarest = BYTESET_SIZE;
    BYTESET_EACH (token, tokens)
        if (rarest == BYTESET_SIZE || net->lex->types[token].count < net->lex->types[rarest].count)
            rarest = token;
    return rarest;
}

static bool try_scoped(network *net, module *callee, context spot, word phrase, uint8_t token) {
    byteset outer = network_outer_tokens(net, phrase);
    if (!is_cause(net, callee, spot, phrase, token) ||
        (byteset_has(&outer, token) && !stays_invalid_deeper(net, callee, spot, phrase)))
        return false;
    net->scope_bits[token] = 1 << net->scoped_count;
    net->scoped[net->scoped_count++] = (scoped_token){token, callee, spot};
    return true;
}

/* If two tokens are to blame, as `break` and `continue` may be, one is taken out first. */
bool network_find_scoped(network *net, module *callee, context spot, word phrase) {
    uint8_t suspects[MAX_SUSPECTS];
    size_t count = 0;
    phrase = network_without_scoped(net, callee, phrase);
    if (net->scoped_count == MAX_SCOPED || !phrase.size || phrase.size > SHORT_WORD ||
        network_valid(net, spot, phrase, word_of("")))
        return false;
    byteset tokens = byteset_minus(byteset_of_word(phrase), byteset_or(net->openers, net->closing));
    for (size_t token; count < MAX_SUSPECTS && (token = rarest_token(net, &tokens)) < BYTESET_SIZE;
         byteset_remove(&tokens, token))
        if (net->lex->types[token].kind == TOKEN_LITERAL)
            suspects[count++] = token;
    for (size_t i = 0; i < count; i++)
        if (try_scoped(net, callee, spot, phrase, suspects[i]))
            return true;
    word lesser = count > 1 ? without_token(net, callee->home, phrase, suspects[1]) : word_of("");
    return lesser.size && !network_valid(net, spot, lesser, word_of("")) &&
           try_scoped(net, callee, spot, lesser, suspects[0]);
}

typedef struct {
    network *net;
    size_t scope;
    scope_mask bit;
    module *used[MAX_MODULES];
    size_t used_count;
    word exposures[MAX_MODULES]; /* from the root; empty for none */
} settling;

static void keep_shorter(word *kept, word other) {
    if (other.size && (!kept->size || other.size < kept->size))
        *kept = other;
}

/* What the edge reads in order to expose the token, or nothing. */
static word exposing_text(const settling *s, const module *m, size_t child) {
    const node *edge = &m->nodes[child];
    if (is_call(edge->label))
        return s->exposures[edge->label - FIRST_CALL];
    return edge->label == s->net->scoped[s->scope].token ? edge_text(m, child) : word_of("");
}

static void find_exposures(settling *s) {
    memset(s->exposures, 0, sizeof s->exposures);
    for (size_t pass = 0; pass < s->used_count; pass++)
        for (size_t i = s->used_count; i--;) {
            module *m = s->used[i];
            LIVE_EDGES_EACH (child, m) {
                const node *edge = &m->nodes[child];
                word text = exposing_text(s, m, child), before = m->nodes[edge->parent].access;
                if (text.size && !((edge->bans | edge->lifts) & s->bit))
                    keep_shorter(&s->exposures[m->number],
                                 network_join3(s->net, before, text, edge->completion));
            }
        }
}

static void find_bans(settling *s, module *m) {
    LIVE_EDGES_EACH (child, m) {
        node *edge = &m->nodes[child];
        word text = exposing_text(s, m, child);
        context spot = network_site_of(s->net, m->home, m, child);
        if (is_call(edge->label) && text.size && !network_valid(s->net, spot, text, word_of("")) &&
            network_is_member(s->net, callee_of(s->net, edge), text) &&
            network_valid(s->net, spot, edge_text(m, child), word_of("")))
            edge->bans |= s->bit;
    }
}

/* The shallowest context of each module that lies below a ban and below no lift. */
static void find_strict_contexts(settling *s) {
    const scoped_token *found = &s->net->scoped[s->scope];
    struct {
        module *m;
        bool is_strict;
        context where;
    } queue[2 * MAX_MODULES] = {{s->used[0], false, s->used[0]->home},
                                {found->callee, true, found->spot}};
    uint64_t queued = 1;
    bits_set(&queued, 2 * found->callee->number + 1);
    for (size_t next = 0, count = 2; next < count; next++) {
        module *m = queue[next].m;
        network_complete(s->net, m);
        m->has_strict |= queue[next].is_strict ? s->bit : 0;
        if (queue[next].is_strict)
            m->strict[s->scope] = queue[next].where;
        LIVE_EDGES_EACH (child, m) {
            module *callee = callee_of(s->net, &m->nodes[child]);
            bool is_strict =
                banned_within(&m->nodes[child], queue[next].is_strict ? s->bit : 0) & s->bit;
            if (!callee || bits_get(&queued, 2 * callee->number + is_strict))
                continue;
            context spot = network_site_of(s->net, queue[next].where, m, child);
            if (!network_valid(s->net, spot, callee->plain, word_of("")))
                continue;
            bits_set(&queued, 2 * callee->number + is_strict);
            queue[count].m = callee;
            queue[count].is_strict = is_strict;
            queue[count++].where = spot;
        }
    }
}

static void find_lifts(settling *s, module *m, bool on_calls) {
    LIVE_EDGES_EACH (child, m) {
        node *edge = &m->nodes[child];
        word text = exposing_text(s, m, child);
        if (m->has_strict & s->bit && is_call(edge->label) == on_calls && text.size &&
            !(edge->bans & s->bit) &&
            network_valid(s->net, network_site_of(s->net, m->strict[s->scope], m, child), text,
                          word_of("")))
            edge->lifts |= s->bit;
    }
}

/* A ban or a lift explains the verdicts on all phrases through it, so the deepest are sought first.
 */
static void settle(settling *s) {
    for (size_t i = 0; i < s->used_count; i++) {
        s->used[i]->has_strict &= ~s->bit;
        for (size_t n = 0; n < s->used[i]->node_count; n++) {
            s->used[i]->nodes[n].bans &= ~s->bit;
            s->used[i]->nodes[n].lifts &= ~s->bit;
        }
    }
    for (size_t pass = 0; pass < SETTLING_PASSES; pass++) {
        find_strict_contexts(s);
        for (size_t i = s->used_count; i--;)
            find_lifts(s, s->used[i], false);
        for (size_t i = s->used_count; i--;) {
            find_exposures(s);
            find_bans(s, s->used[i]);
            find_lifts(s, s->used[i], true);
        }
    }
    find_exposures(s);
    for (size_t i = 0; i < s->used_count; i++) {
        s->used[i]->exposures[s->scope] = s->exposures[s->used[i]->number];
        network_changed(s->used[i]);
    }
}

void network_settle_scopes(network *net) {
    for (size_t scope = 0; scope < net->scoped_count; scope++) {
        settling s = {net, scope, 1 << scope, .used_count = 0};
        s.used_count = network_used_modules(net, s.used);
        settle(&s);
    }
}

word network_exposure(network *net, module *m, size_t number, size_t scope) {
    /* Nodes are met in the order of the number of edges that lead to them. */
    struct {
        uint16_t node;
        word path;
    } queue[MAX_NODES] = {{number, word_of("")}};
    node_set seen = {0};
    network_complete(net, m);
    for (size_t next = 0, count = 1; next < count && queue[next].path.size < NEAR_EXPOSURE; next++)
        NODES_EACH (n, &m->nodes[queue[next].node].closure, m) {
            if (nodes_have(&seen, n))
                continue;
            bits_set(seen.bits, n);
            EDGES_EACH (child, m, n) {
                const node *edge = &m->nodes[child];
                const module *callee = callee_of(net, edge);
                if (!edge->is_complete)
                    continue;
                if (callee && callee->exposures[scope].size && !(edge->bans & 1 << scope))
                    return network_join3(net, queue[next].path, callee->exposures[scope],
                                         edge->completion);
                queue[count].node = child;
                queue[count++].path = network_join(net, queue[next].path, edge_text(m, child));
            }
        }
    return word_of("");
}
