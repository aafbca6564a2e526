#include "grammar/auto/network/network.h"

#include "grammar/auto/network/brackets.h"
#include "grammar/auto/network/parse.h"

static void release_nodes(module *m) {
    for (size_t n = 0; n < m->node_count; n++)
        free(m->nodes[n].suffixes.items);
    m->node_count = 0;
}

void network_release(network *net) {
    for (size_t i = 0; i < net->module_count; i++) {
        release_nodes(net->modules[i]);
        free(net->modules[i]->seeds.items);
        free(net->modules[i]->probes.items);
        free(net->modules[i]->strays.items);
        free(net->modules[i]);
    }
    map_release(&net->verdicts);
    free(net->joined.bytes);
    network_parser_free(net->parser);
}

static size_t add_node(module *m, size_t parent, size_t label, word access) {
    m->nodes[m->node_count] = (node){.parent = parent,
                                     .label = label,
                                     .first_child = NO_NODE,
                                     .next_sibling = NO_NODE,
                                     .access = access};
    network_changed(m);
    return m->node_count++;
}

void network_clear_module(module *m) {
    release_nodes(m);
    m->has_strict = 0;
    m->strays.count = 0;
    memset(m->exposures, 0, sizeof m->exposures);
    add_node(m, NO_NODE, TYPE_EDGE, word_of(""));
    add_node(m, NO_NODE, TYPE_EDGE, word_of(""));
}

module *network_add_module(network *net, context home, word plain) {
    module *m = NULL;
    if (net->module_count == MAX_MODULES ||
        !auto_check(net->learner, ALLOCATE(net->learner->job, m, 1)))
        return NULL;
    m->number = net->module_count;
    m->home = home;
    m->plain = plain;
    m->is_callable = true;
    network_clear_module(m);
    return net->modules[net->module_count++] = m;
}

size_t network_used_modules(network *net, module *used[MAX_MODULES]) {
    size_t count = 1;
    uint64_t listed = 1;
    used[0] = net->modules[0];
    for (size_t i = 0; i < count; i++) {
        network_complete(net, used[i]);
        LIVE_EDGES_EACH (child, used[i]) {
            module *callee = callee_of(net, &used[i]->nodes[child]);
            if (callee && !bits_get(&listed, callee->number)) {
                bits_set(&listed, callee->number);
                used[count++] = callee;
            }
        }
    }
    return count;
}

size_t network_live_edge(module *m, size_t child) {
    network_update(m);
    for (; child < m->node_count; child++) {
        const node *edge = &m->nodes[child];
        if (edge->is_attached && edge->is_complete && nodes_have(&m->live, edge->parent))
            return child;
    }
    return NO_NODE;
}

/* Adds what a node reaches by links, and perhaps by edges. */
static void reach(const module *m, size_t from, bool by_edges, node_set *reached) {
    uint16_t todo[MAX_NODES] = {from};
    bits_set(reached->bits, from);
    for (size_t count = 1; count;) {
        size_t at = todo[--count];
        node_set next = m->nodes[at].links;
        if (by_edges)
            EDGES_EACH (child, m, at)
                bits_set(next.bits, child);
        NODES_EACH (n, &next, m)
            if (!nodes_have(reached, n)) {
                bits_set(reached->bits, n);
                todo[count++] = n;
            }
    }
}

void network_update(module *m) {
    if (m->updated_version == m->version)
        return;
    m->updated_version = m->version;
    for (size_t n = 0; n < m->node_count; n++) {
        m->nodes[n].closure = (node_set){0};
        reach(m, n, false, &m->nodes[n].closure);
    }
    m->live = (node_set){0};
    reach(m, ROOT, true, &m->live);
}

static bool shorten(network *net, node *shortened, word first, const node *next) {
    if (!next->is_complete || (shortened->is_complete &&
                               shortened->completion.size <= first.size + next->completion.size))
        return false;
    shortened->is_complete = true;
    shortened->completion = network_join(net, first, next->completion);
    return !auto_stopped(net->learner);
}

void network_complete(network *net, module *m) {
    network_update(m);
    if (m->completed_version == m->version)
        return;
    m->completed_version = m->version;
    for (size_t n = 0; n < m->node_count; n++) {
        m->nodes[n].is_complete = n == END;
        m->nodes[n].completion = word_of("");
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t n = m->node_count; n--;) {
            NODES_EACH (target, &m->nodes[n].links, m)
                changed |= shorten(net, &m->nodes[n], word_of(""), &m->nodes[target]);
            EDGES_EACH (child, m, n)
                changed |= shorten(net, &m->nodes[n], edge_text(m, child), &m->nodes[child]);
        }
    }
}

size_t network_child(const module *m, size_t parent, size_t label) {
    size_t child = m->nodes[parent].first_child;
    while (child != NO_NODE && m->nodes[child].label != label)
        child = m->nodes[child].next_sibling;
    return child;
}

size_t network_add_edge(network *net, module *m, size_t parent, size_t label) {
    size_t child = network_child(m, parent, label);
    if (child == NO_NODE) {
        if (m->node_count == MAX_NODES) {
            net->is_full = true;
            return NO_NODE;
        }
        word text =
            is_call(label) ? net->modules[label - FIRST_CALL]->plain : (word){&(uint8_t){label}, 1};
        child = add_node(m, parent, label, network_join(net, m->nodes[parent].access, text));
        uint16_t *last = &m->nodes[parent].first_child;
        while (*last != NO_NODE)
            last = &m->nodes[*last].next_sibling;
        *last = child;
    }
    if (!m->nodes[child].is_attached)
        network_attach(m, child, true);
    return auto_stopped(net->learner) ? NO_NODE : child;
}

/* No module begins with a call to itself, however indirectly. */
bool network_label_reads(const network *net, size_t label, uint8_t token) {
    if (!is_call(label))
        return label == token;
    const module *callee = net->modules[label - FIRST_CALL];
    EDGES_EACH (child, callee, ROOT)
        if (network_label_reads(net, callee->nodes[child].label, token))
            return true;
    return false;
}

bool network_node_reads(network *net, module *m, size_t number, uint8_t token) {
    network_update(m);
    NODES_EACH (n, &m->nodes[number].closure, m)
        EDGES_EACH (child, m, n)
            if (network_label_reads(net, m->nodes[child].label, token))
                return true;
    return false;
}

/* It lasts until the next call. */
static word concatenate(network *net, const word *parts, size_t count) {
    net->joined.size = 0;
    for (size_t i = 0; i < count; i++)
        text_add(&net->joined, parts[i].at, parts[i].size);
    return auto_buffer_word(net->learner, &net->joined);
}

word network_join3(network *net, word a, word b, word c) {
    word kept = auto_keep(net->learner, concatenate(net, (word[]){a, b, c}, 3));
    return auto_stopped(net->learner) ? word_of("") : kept;
}

word network_join(network *net, word a, word b) {
    return network_join3(net, a, b, word_of(""));
}

context network_conjoin(network *net, context added, context others) {
    word kept = auto_keep(net->learner, (word){(const uint8_t *)&others, sizeof others});
    added.also = auto_stopped(net->learner) ? NULL : (const void *)kept.at;
    return added;
}

context network_narrow(network *net, context outer, word left, word right) {
    context inner = {network_join(net, outer.left, left), network_join(net, right, outer.right),
                     NULL, NULL};
    return outer.also ? network_conjoin(net, inner, network_narrow(net, *outer.also, left, right))
                      : inner;
}

context network_site_of(network *net, context outer, const module *m, size_t child) {
    return network_narrow(net, outer, m->nodes[m->nodes[child].parent].access,
                          m->nodes[child].completion);
}

void network_list(network *net, word_list *list, word phrase) {
    for (size_t i = 0; i < list->count; i++)
        if (word_equal(list->items[i], phrase))
            return;
    auto_check(net->learner, VEC_PUSH(net->learner->job, *list, phrase));
}

scope_mask network_scoped_in(const network *net, word phrase) {
    scope_mask found = 0;
    for (size_t i = 0; i < phrase.size && net->scoped_count; i++)
        found |= net->scope_bits[phrase.at[i]];
    return found;
}

static bool takes_junk_after(network *net, word first, word second, word after) {
    word parts[] = {first, second, after};
    for (size_t p = 0, place = 0; p < COUNT_OF(parts); p++) {
        if (p == 2)
            lexicon_spell_text(net->lex, word_of(JUNK));
        for (size_t i = 0; i < parts[p].size; i++)
            lexicon_spell(net->lex, parts[p].at[i], place++);
    }
    return lexicon_ask_spelled(net->lex);
}

bool network_ignores_rest(network *net, context where, word phrase) {
    return !net->takes_trailing_junk && takes_junk_after(net, where.left, phrase, where.right);
}

void network_find_swallowers(network *net) {
    lexicon *lex = net->lex;
    net->takes_trailing_junk =
        takes_junk_after(net, lex->phrases.items[0], word_of(""), word_of("")) &&
        takes_junk_after(net, lex->phrases.items[lex->phrases.count - 1], word_of(""), word_of(""));
    byteset starts = {0};
    for (size_t i = 0; i < lex->phrases.count; i++)
        byteset_add(&starts, lex->phrases.items[i].at[0]);
    for (size_t type = 0; type < lex->type_count; type++) {
        if (lex->types[type].count && !byteset_has(&starts, type) &&
            is_punctuation(lex->types[type].example.at[0]) &&
            takes_junk_after(net, (word){&(uint8_t){type}, 1}, word_of(""), word_of("")))
            byteset_add(&net->swallowers, type);
    }
}

static word in_context(network *net, context where, word first, word second) {
    return concatenate(net, (word[]){where.left, first, second, where.right}, 4);
}

static bool is_valid(network *net, word phrase) {
    uint64_t key = word_hash(phrase);
    verdict known = auto_count(&net->verdicts, key);
    if (known != VERDICT_UNKNOWN || auto_stopped(net->learner))
        return known == VERDICT_ACCEPTED;
    bool valid = !(phrase.size && byteset_has(&net->swallowers, phrase.at[0])) &&
                 lexicon_ask(net->lex, phrase);
    auto_count_up(net->learner, &net->verdicts, key, valid ? VERDICT_ACCEPTED : VERDICT_REJECTED);
    for (size_t i = 0; valid && i <= phrase.size; i++)
        byteset_add(&net->follows[i ? phrase.at[i - 1] : TYPE_EDGE],
                    i < phrase.size ? phrase.at[i] : TYPE_EDGE);
    return valid;
}

bool network_known_invalid(network *net, context where, word first, word second) {
    for (const context *part = &where; part; part = part->also)
        if (auto_count(&net->verdicts, word_hash(in_context(net, *part, first, second))) ==
                VERDICT_REJECTED ||
            (part->barred &&
             !byteset_is_empty(byteset_and(
                 *part->barred,
                 network_outer_tokens(net, in_context(net, (context){0}, first, second))))))
            return true;
    return false;
}

bool network_valid(network *net, context where, word first, word second) {
    if ((where.also || where.barred) && network_known_invalid(net, where, first, second))
        return false;
    for (const context *part = &where; part; part = part->also)
        if (!is_valid(net, in_context(net, *part, first, second)))
            return false;
    return true;
}

void network_ask_ahead(network *net, context where, word first, const word *seconds, size_t count) {
    learner *l = net->learner;
    text_buffer *spelled = &net->lex->spelled;
    AUTO_FREE word_list queries = {0};
    AUTO_FREE vec_u32 ends = {0};
    AUTO_FREE text_buffer all = {0};
    for (size_t i = 0; i < count && auto_may_test(l); i++) {
        word phrase = in_context(net, where, first, seconds[i]);
        if (auto_count(&net->verdicts, word_hash(phrase)) != VERDICT_UNKNOWN)
            continue;
        for (size_t k = 0; k < phrase.size; k++)
            lexicon_spell(net->lex, phrase.at[k], k);
        text_add(&all, spelled->bytes, spelled->size);
        spelled->size = 0;
        auto_check(l, VEC_PUSH(l->job, ends, all.size));
    }
    word letters = auto_buffer_word(l, &all);
    for (size_t i = 0; i < ends.count && !auto_stopped(l); i++)
        auto_check(l, VEC_PUSH(l->job, queries,
                               word_part(letters, i ? ends.items[i - 1] : 0, ends.items[i])));
    auto_ask_ahead(l, &queries);
}

bool network_is_member(network *net, const module *m, word phrase) {
    return network_valid(net, m->home, phrase, word_of(""));
}

bool network_holds(network *net, context where, const node *after, word suffix) {
    for (size_t i = 0; i < after->witness_count; i++)
        if (!network_valid(net, where, after->witnesses[i], suffix))
            return false;
    return network_valid(net, where, after->access, suffix);
}

word network_plain_token(network *net, context where) {
    static const token_kind kinds[] = {TOKEN_NUMBER, TOKEN_TEXT, TOKEN_NAME};
    for (size_t k = 0; k < COUNT_OF(kinds); k++)
        for (size_t t = 0; t < net->lex->type_count; t++) {
            word token = {&(uint8_t){t}, 1};
            if (is_operand(&net->lex->types[t]) && net->lex->types[t].kind == kinds[k] &&
                network_valid(net, where, token, word_of("")))
                return network_join(net, token, word_of(""));
        }
    return word_of("");
}

bool network_is_plausible(const network *net, context where, word first, word second) {
    word left = first.size ? first : where.left, right = second.size ? second : where.right;
    return byteset_has(&net->follows[left.size ? left.at[left.size - 1] : TYPE_EDGE],
                       right.size ? right.at[0] : TYPE_EDGE);
}
