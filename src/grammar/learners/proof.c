/* Proves that the chosen rules of a draft derive all that the draft does, or chooses more.
 *
 * The chosen rules are written over their branching nonterminals alone. Each nonterminal of the
 * draft then gets bounds: forms over those, which together stand for all that it derives. Every
 * rule is applied to its children's bounds, smallest results first, and a result that no bound of
 * the head derives is a new bound. If that ends and the start symbol needed none, the proof is an
 * induction on the draft's derivations.
 *
 * Otherwise the rules behind a new bound of the start symbol are chosen, or those of a nonterminal
 * whose bounds keep coming, and the proof begins again. When its effort is spent, all rules stay.
 */
#include "grammar/learners/forms.h"
#include "grammar/learners/hypothesis.h"

#define NONE UINT32_MAX
#define UNDER_WAY (UINT32_MAX - 1)

enum {
    MAX_BOUNDS = 64,   /* of a nonterminal; enough for five optional parts, as in nested brackets */
    MAX_PUMPS = 6,     /* bounds inside bounds of one nonterminal; a pair has only four sides */
    MAX_SIZE = 4000,   /* of a form, and the depth of flattening */
    EFFORT = 10000000, /* about a second */
    EFFORT_PER_RULE = 64, /* as long as making the rule took, a few times over */
    STEPS_PER_RESULT = 8  /* what making and storing one costs, in steps of matching */
};

typedef struct {
    uint32_t form, owner;
    uint32_t rule;     /* that made it, or NONE for a branching nonterminal as a whole */
    uint32_t children; /* where its children's bounds begin in `origins` */
    uint32_t earlier;  /* the owner's bound before it */
    uint32_t cost;     /* the rules behind it that are not chosen */
    uint8_t pumps;     /* how deep the owner's bounds nest in it */
    bool retired;      /* a later one derives it */
    bool telling;      /* it is the first by its rule, or the first that pumps */
} bound;

typedef struct {
    uint32_t last, count; /* of its bounds, not counting the retired */
    uint32_t variety;     /* its bounds that pump or that come by another rule */
    uint32_t chosen_count, chosen_rule;
    uint32_t flat; /* what it is written as in the chosen rules */
    bool changed;
} owner_state;

typedef struct {
    hypothesis *guess;
    const draft *source;
    form_grammar chosen;
    digraph users; /* from a nonterminal to the rules that have it as a child */
    VEC(owner_state) owners;
    VEC(bound) bounds;
    vec_u32 origins; /* results: a rule, and a bound for each of its children */
    vec_u64 heap;    /* of results that wait: size, cost, and place in `origins` */
    map64 met;       /* owners with forms; and NONE with the rules that have made a bound */
    vec_u32 changed, stack;
    size_t repairs_left; /* in this round */
    bool failed, hopeless;
} proof;

static void proof_release(proof *work) {
    form_grammar_release(&work->chosen);
    digraph_release(&work->users);
    map_release(&work->met);
    free(work->owners.items);
    free(work->bounds.items);
    free(work->origins.items);
    free(work->heap.items);
    free(work->changed.items);
    free(work->stack.items);
}

static bool is_spent(const proof *work) {
    return work->hopeless || work->chosen.effort > work->chosen.max_effort;
}

/* The chosen rules as forms */

static bool branches(const proof *work, uint32_t nonterminal) {
    return nonterminal == DRAFT_START || work->owners.items[nonterminal].chosen_count > 1;
}

/* `form` is NONE if the rule derives nothing. It recurses along nonterminals with one rule. */
static educe_status flatten(educe_job *job, proof *work, uint32_t rule, size_t depth,
                            uint32_t *form) {
    uint32_t children[SIGNATURE_MAX_ARITY];
    *form = NONE;
    work->hopeless |= depth > MAX_SIZE;
    for (size_t i = 0; i < work->source->rules.items[rule].arity; i++) {
        owner_state *child = &work->owners.items[draft_children(work->source, rule)[i]];
        if (child->flat == NONE && child->chosen_count && !work->hopeless) {
            uint32_t flat;
            child->flat = UNDER_WAY;
            TRY(flatten(job, work, child->chosen_rule, depth + 1, &flat));
            child->flat = MIN(flat, UNDER_WAY);
        }
        children[i] = child->flat;
        if (children[i] >= UNDER_WAY)
            return EDUCE_OK;
    }
    TRY(form_of_rule(job, &work->chosen, rule, children, form));
    work->hopeless |= form_size(&work->chosen, *form) > MAX_SIZE;
    return EDUCE_OK;
}

static educe_status read_choice(educe_job *job, proof *work) {
    const draft *source = work->source;
    for (size_t i = 0; i < work->owners.count; i++)
        work->owners.items[i] = (owner_state){.last = NONE, .flat = NONE};
    for (uint32_t rule = 0; rule < source->rules.count; rule++) {
        owner_state *head = &work->owners.items[source->rules.items[rule].head];
        head->chosen_count += source->rules.items[rule].chosen;
        head->chosen_rule = source->rules.items[rule].chosen ? rule : head->chosen_rule;
    }
    for (uint32_t i = 0; i < work->owners.count; i++)
        if (branches(work, i))
            TRY(form_of_nonterminal(job, &work->chosen, i, &work->owners.items[i].flat));
    work->chosen.rules.count = 0;
    work->chosen.effort += source->rules.count;
    for (uint32_t rule = 0; rule < source->rules.count; rule++) {
        uint32_t head = source->rules.items[rule].head, form = NONE;
        if (source->rules.items[rule].chosen && branches(work, head))
            TRY(flatten(job, work, rule, 0, &form));
        if (form != NONE)
            TRY(VEC_PUSH(job, work->chosen.rules, map_pair(head, form)));
    }
    return form_grammar_settle(job, &work->chosen);
}

/* Results that wait */

static educe_status enqueue(educe_job *job, proof *work, uint32_t rule, const uint32_t *children) {
    const draft_rule *applied = &work->source->rules.items[rule];
    uint64_t size = 0, cost = !applied->chosen;
    if (applied->function != DRAFT_UNIT)
        size = signature_function_of(work->source->sig, applied->function).constants;
    for (size_t i = 0; i < applied->arity; i++) {
        size += form_size(&work->chosen, work->bounds.items[children[i]].form);
        cost += work->bounds.items[children[i]].cost;
    }
    work->chosen.effort += STEPS_PER_RESULT;
    work->hopeless |= size > MAX_SIZE || work->origins.count > INT32_MAX;
    uint64_t entry = size << 48 | MIN(cost, UINT16_MAX) << 32 | work->origins.count;
    TRY(VEC_PUSH(job, work->origins, rule));
    TRY(VEC_APPEND(job, work->origins, children, applied->arity));
    TRY(VEC_PUSH(job, work->heap, entry));
    uint64_t *heap = work->heap.items;
    for (size_t at = work->heap.count - 1; at && heap[(at - 1) / 2] > entry; at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
        heap[(at - 1) / 2] = entry;
    }
    return EDUCE_OK;
}

static uint64_t dequeue(proof *work) {
    uint64_t *heap = work->heap.items, least = heap[0], last = heap[--work->heap.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < work->heap.count; at = child) {
        child += child + 1 < work->heap.count && heap[child + 1] < heap[child];
        if (last <= heap[child])
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return least;
}

/* Every choice of bounds that has `newest` in it. It recurses once for each child. */
static educe_status combine(educe_job *job, proof *work, uint32_t rule, uint32_t newest, size_t at,
                            uint32_t *children) {
    size_t arity = work->source->rules.items[rule].arity;
    const uint32_t *owners = draft_children(work->source, rule);
    if (at == arity)
        return enqueue(job, work, rule, children);
    bool forced = owners[at] == work->bounds.items[newest].owner;
    for (size_t i = 0; i < arity; i++)
        forced &= i < at ? children[i] != newest : i == at || owners[i] != owners[at];
    for (uint32_t next = work->owners.items[owners[at]].last; next != NONE && !is_spent(work);
         next = forced ? NONE : work->bounds.items[next].earlier) {
        children[at] = next;
        if (!work->bounds.items[next].retired)
            TRY(combine(job, work, rule, newest, at + 1, children));
    }
    return EDUCE_OK;
}

/* Bounds */

static educe_status is_bounded(educe_job *job, proof *work, uint32_t owner, uint32_t form,
                               bool *bounded) {
    *bounded = map_get(&work->met, map_pair(owner, form)) != MAP_NONE;
    for (uint32_t next = work->owners.items[owner].last; next != NONE && !*bounded;
         next = work->bounds.items[next].earlier)
        if (!work->bounds.items[next].retired)
            TRY(form_derives(job, &work->chosen, work->bounds.items[next].form, form, bounded));
    return EDUCE_OK;
}

static size_t child_count(const proof *work, const bound *made) {
    return made->rule == NONE ? 0 : work->source->rules.items[made->rule].arity;
}

static educe_status count_pumps(educe_job *job, proof *work, bound *added) {
    work->stack.count = 0;
    TRY(VEC_APPEND(job, work->stack, work->origins.items + added->children,
                   child_count(work, added)));
    while (work->stack.count) {
        const bound *inner = &work->bounds.items[work->stack.items[--work->stack.count]];
        if (inner->owner == added->owner)
            added->pumps = MAX(added->pumps, inner->pumps + 1);
        else
            TRY(VEC_APPEND(job, work->stack, work->origins.items + inner->children,
                           child_count(work, inner)));
    }
    return EDUCE_OK;
}

static educe_status add_bound(educe_job *job, proof *work, bound added) {
    owner_state *owner = &work->owners.items[added.owner];
    TRY(count_pumps(job, work, &added));
    bool new_rule =
        added.rule != NONE && map_get(&work->met, map_pair(NONE, added.rule)) == MAP_NONE;
    bool first_pump = added.pumps;
    for (uint32_t next = owner->last; next != NONE; next = work->bounds.items[next].earlier) {
        bound *other = &work->bounds.items[next];
        first_pump &= !other->pumps;
        if (other->retired)
            continue;
        TRY(form_derives(job, &work->chosen, added.form, other->form, &other->retired));
        owner->count -= other->retired;
    }
    added.telling = new_rule || first_pump;
    added.earlier = owner->last;
    owner->last = (uint32_t)work->bounds.count;
    owner->count++;
    owner->variety += new_rule || added.pumps;
    TRY(VEC_PUSH(job, work->bounds, added));
    TRY(map_put(job, &work->met, map_pair(NONE, added.rule), 0));
    TRY(map_put(job, &work->met, map_pair(added.owner, added.form), 0));
    if (!owner->changed)
        TRY(VEC_PUSH(job, work->changed, added.owner));
    owner->changed = true;
    uint32_t children[SIGNATURE_MAX_ARITY];
    DIGRAPH_EACH (&work->users, added.owner, rule)
        TRY(combine(job, work, rule, owner->last, 0, children));
    return EDUCE_OK;
}

/* Choosing more */

/* Of the bounds on the stack. One that sums up earlier bounds has the rules of those. */
static educe_status choose_origins(educe_job *job, proof *work) {
    AUTO(map_release) map64 seen = {0};
    work->failed = true;
    while (work->stack.count) {
        uint32_t number = work->stack.items[--work->stack.count];
        if (map_get(&seen, number) != MAP_NONE)
            continue;
        TRY(map_put(job, &seen, number, 0));
        const bound *made = &work->bounds.items[number];
        if (made->rule != NONE)
            hypothesis_choose(work->guess, made->rule, true);
        TRY(VEC_APPEND(job, work->stack, work->origins.items + made->children,
                       child_count(work, made)));
        for (uint32_t next = made->earlier; made->rule == NONE && next != NONE;
             next = work->bounds.items[next].earlier)
            TRY(VEC_PUSH(job, work->stack, next));
    }
    return EDUCE_OK;
}

/* Too many bounds are mostly products of those of another nonterminal, which is the one to blame.
 */
static educe_status choose_most_varied(educe_job *job, proof *work) {
    const owner_state *blamed = NULL;
    for (size_t i = 0; i < work->owners.count; i++) {
        const owner_state *owner = &work->owners.items[i];
        if (i != DRAFT_START && owner->count > 1 && (!blamed || owner->variety > blamed->variety))
            blamed = owner;
    }
    work->stack.count = work->repairs_left = 0;
    for (uint32_t next = blamed ? blamed->last : NONE; next != NONE;
         next = work->bounds.items[next].earlier)
        if (work->bounds.items[next].telling)
            TRY(VEC_PUSH(job, work->stack, next));
    return choose_origins(job, work);
}

/* The proof */

static educe_status take_result(educe_job *job, proof *work, uint64_t entry) {
    uint32_t place = (uint32_t)entry, rule = work->origins.items[place], forms[SIGNATURE_MAX_ARITY];
    bound added = {.owner = work->source->rules.items[rule].head,
                   .rule = rule,
                   .children = place + 1,
                   .cost = entry >> 32 & UINT16_MAX};
    for (size_t i = 0; i < child_count(work, &added); i++) {
        const bound *child = &work->bounds.items[work->origins.items[added.children + i]];
        if (child->retired)
            return EDUCE_OK;
        forms[i] = child->form;
    }
    bool bounded;
    TRY(form_of_rule(job, &work->chosen, rule, forms, &added.form));
    TRY(is_bounded(job, work, added.owner, added.form, &bounded));
    if (bounded)
        return map_put(job, &work->met, map_pair(added.owner, added.form), 0);
    TRY(add_bound(job, work, added));
    if (added.owner != DRAFT_START)
        return EDUCE_OK;
    work->repairs_left--;
    work->stack.count = 0;
    TRY(VEC_PUSH(job, work->stack, work->owners.items[DRAFT_START].last));
    return choose_origins(job, work);
}

/* Bounds that derive every rule of a branching nonterminal are summed up by that. */
static educe_status sum_up(educe_job *job, proof *work, uint32_t owner) {
    const vec_u64 *rules = &work->chosen.rules;
    const uint32_t *shapes = work->source->shapes.items;
    for (size_t from = 0, to = 0; from < rules->count && work->owners.items[owner].count > 1;
         from = to) {
        uint32_t head = (uint32_t)(rules->items[from] >> 32), whole = work->owners.items[head].flat;
        bool all = shapes[head] == shapes[owner], known = false;
        for (; to < rules->count && rules->items[to] >> 32 == head; to++)
            if (all)
                TRY(is_bounded(job, work, owner, (uint32_t)rules->items[to], &all));
        if (all)
            TRY(is_bounded(job, work, owner, whole, &known));
        if (all && !known)
            TRY(add_bound(job, work, (bound){whole, owner, NONE, .cost = 1}));
    }
    return EDUCE_OK;
}

/* After all the results of one size. */
static educe_status take_stock(educe_job *job, proof *work) {
    bool too_many = false;
    for (size_t i = 0; i < work->changed.count && !is_spent(work); i++) {
        owner_state *owner = &work->owners.items[work->changed.items[i]];
        TRY(sum_up(job, work, work->changed.items[i]));
        owner->changed = false;
        too_many |= owner->count > MAX_BOUNDS || work->bounds.items[owner->last].pumps > MAX_PUMPS;
        TRY(job_check(job));
    }
    work->changed.count = 0;
    return too_many ? choose_most_varied(job, work) : EDUCE_OK;
}

static educe_status try_proof(educe_job *job, proof *work) {
    TRY(read_choice(job, work));
    work->bounds.count = work->origins.count = work->heap.count = work->changed.count = 0;
    map_clear(&work->met);
    work->failed = false;
    for (uint32_t i = 0; i < work->owners.count; i++)
        if (branches(work, i))
            TRY(add_bound(job, work, (bound){work->owners.items[i].flat, i, .rule = NONE}));
    for (uint32_t rule = 0; rule < work->source->rules.count; rule++)
        if (!work->source->rules.items[rule].arity)
            TRY(enqueue(job, work, rule, &rule));
    for (size_t taken = 0; work->heap.count && work->repairs_left && !is_spent(work); taken++) {
        uint64_t entry = dequeue(work);
        TRY(take_result(job, work, entry));
        if (work->repairs_left && (!work->heap.count || work->heap.items[0] >> 48 > entry >> 48))
            TRY(take_stock(job, work));
        if (taken % 256 == 0)
            TRY(job_progress(job, "proving rules redundant", work->chosen.effort, 0));
    }
    return EDUCE_OK;
}

educe_status hypothesis_prove_choice(educe_job *job, hypothesis *guess) {
    const draft *source = &guess->grammar;
    AUTO(proof_release) proof work = {.guess = guess, .source = source};
    work.chosen.source = source;
    work.chosen.max_effort = EFFORT + (uint64_t)EFFORT_PER_RULE * source->rules.count;
    work.hopeless = signature_traits_of(source->sig).partial; /* an intersection has no form */
    TRY(job_progress(job, "proving rules redundant", 0, 0));
    TRY(draft_find_users(job, source, &work.users));
    TRY(VEC_RESIZE(job, work.owners, source->shapes.count));
    TRY(VEC_RESERVE(job, work.origins, 1));
    /* One repair often makes others needless, so at first there is one in a round. */
    for (size_t round = 0; !is_spent(&work) && guess->chosen_count < source->rules.count; round++) {
        size_t before = guess->chosen_count;
        work.repairs_left = 1 + round * round / 64;
        TRY(try_proof(job, &work));
        if (!work.failed && !is_spent(&work))
            return EDUCE_OK;
        work.hopeless |= guess->chosen_count == before;
    }
    hypothesis_choose_all(guess, true);
    return EDUCE_OK;
}
