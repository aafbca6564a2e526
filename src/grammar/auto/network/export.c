/* Each pattern becomes a nonterminal, once for each set of bans that makes a difference to it. The
 * copies share a name, and say how they differ from the first. */
#include "grammar/auto/network/export.h"

#include "grammar/auto/lexer/publish_types.h"
#include "grammar/auto/network/naming.h"

typedef struct {
    pattern body;
    scope_mask banned;
    uint32_t head;
} instance;

typedef struct {
    publisher out;
    outline plan;
    uint32_t tokens[MAX_TYPES];
    uint32_t nothing;
    VEC(instance) instances;
    map64 heads;       /* by pattern and bans */
    map64 first_heads; /* by pattern: the number of its first instance */
    map64 name_counts;
    grammar_items items;
} exporter;

static void exporter_release(exporter *e) {
    auto_publisher_release(&e->out);
    network_outline_release(&e->plan);
    free(e->instances.items);
    map_release(&e->heads);
    map_release(&e->first_heads);
    map_release(&e->name_counts);
    free(e->items.items);
}

static educe_status name_first_instance(exporter *e, pattern body, text_buffer *name) {
    network_name_pattern(&e->plan, body, name);
    TRY(text_finish(e->out.job, name));
    uint64_t key = word_hash(word_of(name->bytes));
    uint32_t count = auto_count(&e->name_counts, key) + 1;
    if (count > 1)
        text_format(name, "%u", count);
    TRY(map_put(e->out.job, &e->first_heads, body, e->instances.count));
    return map_put(e->out.job, &e->name_counts, key, count);
}

static void name_copy(exporter *e, instance first, scope_mask banned, text_buffer *name) {
    const network *net = e->plan.pool.net;
    text_add_string(name, e->out.grammar->nonterminals.items[first.head].name);
    for (size_t scope = 0; scope < net->scoped_count; scope++)
        if ((first.banned ^ banned) >> scope & 1) {
            text_add_string(name, banned >> scope & 1 ? "_without_" : "_with_");
            network_name_token(net->lex, net->scoped[scope].token, name);
        }
}

static educe_status add_instance(exporter *e, instance *added) {
    AUTO_FREE text_buffer name = {0};
    uint32_t first = map_get(&e->first_heads, added->body);
    if (first != MAP_NONE)
        name_copy(e, e->instances.items[first], added->banned, &name);
    else if (e->plan.roles.items[added->body].is_named)
        TRY(name_first_instance(e, added->body, &name));
    TRY(text_finish(e->out.job, &name));
    TRY(auto_publish_nonterminal(&e->out, name.size ? name.bytes : NULL, false, &added->head));
    TRY(map_put(e->out.job, &e->heads, map_pair(added->body, added->banned), added->head));
    return VEC_PUSH(e->out.job, e->instances, *added);
}

static educe_status find_head(exporter *e, pattern p, scope_mask banned, uint32_t *head) {
    const pattern_node *whole = pattern_at(&e->plan.pool, p);
    banned = (banned | whole->bans) & ~whole->lifts;
    if (whole->kind == PATTERN_CALL || whole->kind == PATTERN_NAMED)
        return find_head(e,
                         whole->count ? whole->parts[0] : e->plan.definitions.items[whole->value],
                         banned, head);
    instance found = {p, banned & e->plan.roles.items[p].sensitive, 0};
    if (whole->kind == PATTERN_TOKEN)
        found.head = found.banned ? e->nothing : e->tokens[whole->value];
    else if ((found.head = map_get(&e->heads, map_pair(p, found.banned))) == MAP_NONE)
        TRY(add_instance(e, &found));
    *head = found.head;
    return EDUCE_OK;
}

static educe_status add_rules(exporter *e, instance added) {
    const pattern_node *whole = pattern_at(&e->plan.pool, added.body);
    for (size_t i = 0; i < whole->count; i++) {
        grammar_item call = item_call(0, whole->repeat);
        TRY(find_head(e, whole->parts[i], added.banned, &call.value));
        TRY(VEC_PUSH(e->out.job, e->items, call));
        if (whole->kind == PATTERN_CHOICE)
            TRY(auto_publish_sequence(&e->out, added.head, &e->items));
    }
    return whole->kind == PATTERN_CHOICE ? EDUCE_OK
                                         : auto_publish_sequence(&e->out, added.head, &e->items);
}

static educe_status name_classes(exporter *e, const lexicon *lex) {
    for (size_t type = 0; type < lex->type_count; type++) {
        AUTO_FREE text_buffer name = {0};
        if (!lex->types[type].count || lexicon_count_peers(lex, type) < MANY_PEERS)
            continue;
        if (is_alpha(lex->types[type].example.at[0]))
            network_name_token(lex, type, &name);
        text_add_string(&name, name.size ? "_or_like" : "operator");
        TRY(text_finish(e->out.job, &name));
        TRY(grammar_set_text(e->out.job, e->out.grammar,
                             &e->out.grammar->nonterminals.items[e->tokens[type]].name,
                             name.bytes));
    }
    return EDUCE_OK;
}

educe_status network_export(educe_job *job, network *net, bool is_thorough, educe_grammar **out) {
    AUTO(exporter_release) exporter e = {0};
    TRY(network_outline(job, net, is_thorough, &e.plan));
    TRY(auto_publisher_start(job, net->learner, true, &e.out));
    e.out.grammar->layout.glued_start = net->lex->is_glued_at_start;
    e.out.grammar->layout.glued_end = net->lex->is_glued_at_end;
    TRY(lexicon_publish(&e.out, net->lex, e.tokens));
    TRY(name_classes(&e, net->lex));
    TRY(auto_publish_nonterminal(&e.out, NULL, false, &e.nothing));
    grammar_item root =
        item_call(0, net->learner->model->has_empty_word ? REPEAT_OPTIONAL : REPEAT_ONCE);
    TRY(auto_publish_nonterminal(&e.out, NULL, false, &e.out.grammar->start));
    TRY(find_head(&e, e.plan.definitions.items[0], 0, &root.value));
    TRY(grammar_add_sequence(job, e.out.grammar, e.out.grammar->start, &root, 1));
    for (size_t i = 0; i < e.instances.count; i++)
        TRY(add_rules(&e, e.instances.items[i]));
    if (net->lex->last_comment.open.size)
        TRY(auto_publish_last_comment(&e.out, &net->lex->last_comment));
    TRY(grammar_validate(job, e.out.grammar));
    *out = TAKE(e.out.grammar);
    return EDUCE_OK;
}
