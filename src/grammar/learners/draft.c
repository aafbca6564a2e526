#include "grammar/learners/draft.h"

educe_status draft_init(educe_job *job, signature *sig, draft *grammar) {
    *grammar = (draft){.sig = sig};
    TRY(VEC_RESERVE(job, grammar->children, 1));
    return VEC_PUSH(job, grammar->shapes, SIGNATURE_NONE);
}

void draft_release(draft *grammar) {
    free(grammar->shapes.items);
    free(grammar->rules.items);
    free(grammar->children.items);
    map_release(&grammar->last_rule);
    map_release(&grammar->last_twin);
    *grammar = (draft){0};
}

size_t draft_bytes(const draft *grammar) {
    return (grammar->shapes.capacity + grammar->children.capacity) * sizeof(uint32_t) +
           grammar->rules.capacity * sizeof(draft_rule) +
           (grammar->last_rule.capacity + grammar->last_twin.capacity) * sizeof(map_slot);
}

educe_status draft_add_nonterminal(educe_job *job, draft *grammar, uint32_t sort,
                                   uint32_t *nonterminal) {
    *nonterminal = (uint32_t)grammar->shapes.count;
    return VEC_PUSH(job, grammar->shapes, signature_shape_of(grammar->sig, sort));
}

educe_status draft_add_rule(educe_job *job, draft *grammar, uint32_t head, uint32_t function,
                            const uint32_t *children) {
    size_t arity = function == DRAFT_UNIT ? 1 : signature_function_of(grammar->sig, function).arity;
    uint64_t body = draft_body_key(function, children, arity);
    uint32_t twin = map_get(&grammar->last_twin, body);
    for (uint32_t other = twin; other != DRAFT_NONE; other = grammar->rules.items[other].twin)
        if (grammar->rules.items[other].head == head)
            return EDUCE_OK;
    if (grammar->children.count >= INT32_MAX)
        return job_fail(job, EDUCE_LIMIT, "the hypothesis has too many rules");
    uint32_t number = (uint32_t)grammar->rules.count, first = arity ? children[0] : DRAFT_NONE;
    draft_rule rule = {.head = head,
                       .function = function,
                       .children = (uint32_t)grammar->children.count,
                       .next = draft_last_rule(grammar, function, first),
                       .twin = twin,
                       .arity = (uint8_t)arity};
    rule.earlier = rule.next == DRAFT_NONE ? 0 : grammar->rules.items[rule.next].earlier + 1;
    TRY(VEC_APPEND(job, grammar->children, children, arity));
    TRY(VEC_PUSH(job, grammar->rules, rule));
    TRY(map_put(job, &grammar->last_twin, body, number));
    grammar->fingerprint = hash_u64((grammar->fingerprint ^ body) + head);
    return map_put(job, &grammar->last_rule, map_pair(function, first), number);
}

educe_status draft_add_unit(educe_job *job, draft *grammar, uint32_t head, uint32_t child) {
    return draft_add_rule(job, grammar, head, DRAFT_UNIT, &child);
}

educe_status draft_keep_chosen(educe_job *job, draft *grammar) {
    AUTO(draft_release) draft kept = {0};
    TRY(draft_init(job, grammar->sig, &kept));
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        const draft_rule *rule = &grammar->rules.items[i];
        if (!rule->chosen)
            continue;
        TRY(draft_add_rule(job, &kept, rule->head, rule->function, draft_children(grammar, i)));
        kept.rules.items[kept.rules.count - 1].chosen = true;
    }
    draft dropped = *grammar;
    *grammar = kept;
    grammar->shapes = dropped.shapes;
    dropped.shapes = kept.shapes;
    kept = dropped;
    return EDUCE_OK;
}

educe_status draft_find_users(educe_job *job, const draft *grammar, digraph *users) {
    for (uint32_t rule = 0; rule < grammar->rules.count; rule++) {
        const uint32_t *children = draft_children(grammar, rule);
        for (size_t i = 0; i < grammar->rules.items[rule].arity; i++) {
            size_t first = 0;
            while (children[first] != children[i])
                first++;
            if (first == i)
                TRY(digraph_add(job, users, children[i], rule));
        }
    }
    return digraph_finish(job, users, grammar->shapes.count);
}

static educe_status lower_nonterminal(educe_job *job, const draft *grammar, uint32_t nonterminal,
                                      map64 *numbers, educe_grammar *lowered, uint32_t *number) {
    *number = map_get(numbers, nonterminal);
    if (*number != MAP_NONE)
        return EDUCE_OK;
    TRY(signature_lower_nonterminal(job, grammar->sig, grammar->shapes.items[nonterminal], lowered,
                                    number));
    return map_put(job, numbers, nonterminal, *number);
}

educe_status draft_lower(educe_job *job, const draft *grammar, const alphabet *letters,
                         bool only_chosen, educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *lowered = NULL;
    AUTO(map_release) map64 numbers = {0};
    TRY(grammar_new(job, letters, &lowered));
    TRY(lower_nonterminal(job, grammar, DRAFT_START, &numbers, lowered, &lowered->start));
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        const draft_rule *rule = &grammar->rules.items[i];
        if (only_chosen && !rule->chosen)
            continue;
        uint32_t head, children[SIGNATURE_MAX_ARITY];
        TRY(lower_nonterminal(job, grammar, rule->head, &numbers, lowered, &head));
        for (size_t j = 0; j < rule->arity; j++)
            TRY(lower_nonterminal(job, grammar, draft_children(grammar, i)[j], &numbers, lowered,
                                  &children[j]));
        TRY(signature_lower_rule(job, grammar->sig, rule->function, head, children, lowered));
    }
    *out = TAKE(lowered);
    return EDUCE_OK;
}
