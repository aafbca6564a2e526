#include "grammar/learners/ascent.h"

/* A nonterminal derives a value. */
typedef struct {
    uint32_t nonterminal, value, size;
    uint32_t earlier; /* the nonterminal's fact before it, plus 1, once it is its turn */
} fact;

typedef struct {
    const draft *grammar;
    token_string object;
    digraph users;
    VEC(fact) facts;
    uint32_t *latest; /* by nonterminal: its last fact that has had its turn, plus 1 */
    map64 known, products;
    vec_u32 *splits;
    uint64_t steps, max_steps;
    uint32_t arguments[SIGNATURE_MAX_ARITY];
} ascent;

static void ascent_release(ascent *work) {
    digraph_release(&work->users);
    map_release(&work->known);
    map_release(&work->products);
    free(work->facts.items);
    free(work->latest);
}

static educe_status find_product(educe_job *job, ascent *work, const draft_rule *rule,
                                 uint32_t *value) {
    uint64_t key = draft_body_key(rule->function, work->arguments, rule->arity);
    *value = rule->function == DRAFT_UNIT ? work->arguments[0] : map_get(&work->products, key);
    if (*value != MAP_NONE)
        return EDUCE_OK;
    TRY(signature_apply_within(job, work->grammar->sig, rule->function, work->arguments,
                               work->object, value));
    if (*value == SIGNATURE_NONE)
        return EDUCE_OK;
    TRY(VEC_APPEND(job, *work->splits, ((uint32_t[]){*value, rule->function}), 2));
    TRY(VEC_APPEND(job, *work->splits, work->arguments, rule->arity));
    return map_put(job, &work->products, key, *value);
}

static educe_status apply_rule(educe_job *job, ascent *work, const draft_rule *rule) {
    uint32_t value;
    TRY(find_product(job, work, rule, &value));
    if (value == SIGNATURE_NONE || map_get(&work->known, map_pair(rule->head, value)) != MAP_NONE)
        return EDUCE_OK;
    TRY(map_put(job, &work->known, map_pair(rule->head, value), 0));
    uint32_t size = (uint32_t)signature_value_size(work->grammar->sig, value);
    return VEC_PUSH(job, work->facts, (fact){rule->head, value, size, 0});
}

/* The newest fact stands for the child at `fixed`, and any facts for the children from `at` on, as
 * far as there is `room` in the object. It recurses once for each child. */
static educe_status combine(educe_job *job, ascent *work, uint32_t number, size_t fixed, size_t at,
                            size_t room) {
    const draft_rule *rule = &work->grammar->rules.items[number];
    if (at == rule->arity)
        return apply_rule(job, work, rule);
    uint32_t next = work->latest[draft_children(work->grammar, number)[at]];
    while (next && work->steps <= work->max_steps) {
        fact child = work->facts.items[next - 1];
        work->arguments[at] = child.value;
        if (++work->steps % (1 << 14) == 0)
            TRY(job_progress(job, "parsing", work->facts.count, 0));
        if (child.size <= room)
            TRY(combine(job, work, number, fixed, at + 1, room - child.size));
        next = at == fixed ? 0 : child.earlier;
    }
    return EDUCE_OK;
}

educe_status ascent_find_splits(educe_job *job, const draft *grammar, const uint8_t *usable,
                                token_string object, double max_steps, vec_u32 *splits,
                                bool *finished) {
    AUTO(ascent_release)
    ascent work = {grammar, object, .splits = splits, .max_steps = (uint64_t)MIN(max_steps, 1e18)};
    TRY(draft_find_users(job, grammar, &work.users));
    TRY(ALLOCATE(job, work.latest, grammar->shapes.count));
    for (size_t i = 0; i < grammar->rules.count; i++)
        if (!grammar->rules.items[i].arity && usable[grammar->rules.items[i].function])
            TRY(apply_rule(job, &work, &grammar->rules.items[i]));
    for (uint32_t turn = 0; turn < work.facts.count && work.steps <= work.max_steps; turn++) {
        uint32_t nonterminal = work.facts.items[turn].nonterminal;
        work.facts.items[turn].earlier = work.latest[nonterminal];
        work.latest[nonterminal] = turn + 1;
        DIGRAPH_EACH (&work.users, nonterminal, number) {
            const draft_rule *rule = &grammar->rules.items[number];
            if (rule->function != DRAFT_UNIT && !usable[rule->function])
                continue;
            for (size_t i = 0; i < rule->arity; i++)
                if (draft_children(grammar, number)[i] == nonterminal)
                    TRY(combine(job, &work, number, i, 0, object.count));
        }
    }
    *finished = work.steps <= work.max_steps;
    return EDUCE_OK;
}
