/* The rules of the construction, without listing them.
 *
 * What a nonterminal derives depends on its head alone, and where it fits on its body alone. So a
 * candidate is a function with a body for each argument, and its outcome is the set of heads that
 * accept all its products. That set starts as every head of the sort, and each product narrows it;
 * the step from a set and a product to the next set is remembered. A head is tested one context at
 * a time, so that most fall to a single query. Candidates wait side by side for their answers,
 * which makes large batches.
 *
 * The draft gets one rule for each candidate with an outcome, and unit rules from each body to the
 * outcomes that hold a head of its nonterminals. */
#include "grammar/learners/construction.h"

enum {
    WAITING_CANDIDATES = 1 << 14
};

#define NO_HEADS 0 /* the first set of heads */
#define UNDECIDED UINT32_MAX

static const double MAX_CANDIDATES = 1e9;

typedef struct {
    uint32_t function;
    uint32_t heads;   /* that are left, or UNDECIDED before the first product */
    uint64_t bodies;  /* the number of its choice of bodies */
    uint64_t product; /* the number of the next choice of values from those */
} candidate;

typedef struct {
    construction *built;
    signature *sig;
    draft *grammar;
    vec_u32 all_heads; /* by sort: a set */
    vec_u64 by_shape;  /* bodies in ascending order of their shapes */
    vec_u32 shape_starts;
    vec_u32 body_symbols;
    vec_u64 head_symbols; /* each head with the symbol of a body that it has, ascending */
    map64 set_symbols, steps;
    VEC(candidate) waiting;
    vec_u32 list;
} rule_search;

static void rule_search_release(rule_search *search) {
    free(search->all_heads.items);
    free(search->by_shape.items);
    free(search->shape_starts.items);
    free(search->body_symbols.items);
    free(search->head_symbols.items);
    free(search->waiting.items);
    free(search->list.items);
    map_release(&search->set_symbols);
    map_release(&search->steps);
}

static uint32_t sort_of(const interner *lists, uint32_t number) {
    return interned_tokens(lists, number).tokens[0];
}

/* Moves the low halves of the next pairs with one high half into `list`, each once. */
static educe_status take_group(educe_job *job, const vec_u64 *pairs, size_t *at, vec_u32 *list) {
    uint64_t key = pairs->items[*at] >> 32;
    for (list->count = 0; *at < pairs->count && pairs->items[*at] >> 32 == key; ++*at)
        if (!list->count || list->items[list->count - 1] != (uint32_t)pairs->items[*at])
            TRY(VEC_PUSH(job, *list, (uint32_t)pairs->items[*at]));
    return EDUCE_OK;
}

static educe_status gather_heads(educe_job *job, rule_search *search) {
    construction *built = search->built;
    AUTO_FREE vec_u64 pairs = {0};
    for (size_t i = 0; i < built->nonterminals.count; i++) {
        uint32_t head = built->nonterminals.items[i].head;
        TRY(VEC_PUSH(job, pairs, map_pair(sort_of(&built->heads, head), head)));
    }
    VEC_SORT(pairs, compare_u64);
    TRY(intern_tokens(job, &built->head_sets, (token_string){0}, &(uint32_t){0}));
    TRY(VEC_RESIZE(job, search->all_heads, built->table->sorts.count));
    for (size_t at = 0; at < pairs.count;) {
        uint32_t *all = &search->all_heads.items[pairs.items[at] >> 32];
        TRY(take_group(job, &pairs, &at, &search->list));
        TRY(intern_tokens(job, &built->head_sets, tokens_of(&search->list), all));
    }
    return EDUCE_OK;
}

/* Bodies that have the same heads derive the same, and share a symbol. */
static educe_status gather_bodies(educe_job *job, rule_search *search) {
    construction *built = search->built;
    AUTO_FREE vec_u64 pairs = {0};
    AUTO(interner_release) interner owners = {0};
    for (size_t i = 0; i < built->nonterminals.count; i++)
        TRY(VEC_PUSH(
            job, pairs,
            map_pair(built->nonterminals.items[i].body, built->nonterminals.items[i].head)));
    VEC_SORT(pairs, compare_u64);
    TRY(VEC_RESIZE(job, search->body_symbols, built->bodies.keys.count));
    for (size_t at = 0; at < pairs.count;) {
        uint32_t body = (uint32_t)(pairs.items[at] >> 32), sort = sort_of(&built->bodies, body);
        uint32_t *symbol = &search->body_symbols.items[body];
        TRY(take_group(job, &pairs, &at, &search->list));
        TRY(VEC_PUSH(job, search->by_shape, map_pair(signature_shape_of(search->sig, sort), body)));
        TRY(intern_tokens(job, &owners, tokens_of(&search->list), symbol));
        if (++*symbol < search->grammar->shapes.count) /* they follow the start symbol */
            continue;
        TRY(draft_add_nonterminal(job, search->grammar, sort, symbol));
        for (size_t i = 0; i < search->list.count; i++)
            TRY(VEC_PUSH(job, search->head_symbols, map_pair(search->list.items[i], *symbol)));
    }
    VEC_SORT(search->by_shape, compare_u64);
    VEC_SORT(search->head_symbols, compare_u64);
    TRY(VEC_RESIZE(job, search->shape_starts, built->table->sorts.count + 1));
    for (size_t shape = 0, at = 0; shape < search->shape_starts.count; shape++) {
        while (at < search->by_shape.count && search->by_shape.items[at] >> 32 < shape)
            at++;
        search->shape_starts.items[shape] = (uint32_t)at;
    }
    return EDUCE_OK;
}

static size_t bodies_of_shape(const rule_search *search, uint32_t shape) {
    const uint32_t *starts = search->shape_starts.items;
    return shape + 1 < search->shape_starts.count ? starts[shape + 1] - starts[shape] : 0;
}

static double choices_of_bodies(const rule_search *search, signature_function function) {
    double choices = 1;
    for (size_t i = 0; i < function.arity; i++)
        choices *= (double)bodies_of_shape(search, function.argument_shapes[i]);
    return choices;
}

static void choose_bodies(const rule_search *search, signature_function function, uint64_t choice,
                          uint32_t *bodies) {
    for (size_t i = 0; i < function.arity; i++) {
        uint32_t shape = function.argument_shapes[i];
        size_t count = bodies_of_shape(search, shape);
        bodies[i] =
            (uint32_t)search->by_shape.items[search->shape_starts.items[shape] + choice % count];
        choice /= count;
    }
}

/* False once the choices have run out. */
static bool choose_values(const construction *built, const uint32_t *bodies, size_t arity,
                          uint64_t choice, uint32_t *values) {
    for (size_t i = 0; i < arity; i++) {
        size_t count = construction_places(&built->bodies, bodies[i]).count;
        values[i] = construction_body_value(built, bodies[i], choice % count);
        choice /= count;
    }
    return choice == 0;
}

/* A head that has accepted the value many times is asked about in larger steps. */
static educe_status test_head(educe_job *job, construction *built, uint32_t head, uint32_t value,
                              oracle_verdict *verdict) {
    token_string columns = construction_places(&built->heads, head);
    size_t unknown = 0;
    for (size_t i = 0; i < columns.count && (!unknown || unknown < (i - unknown) / 4); i++) {
        TRY(observations_ask(job, built->table, value, columns.tokens[i], verdict));
        if (*verdict == ORACLE_REJECTED)
            return EDUCE_OK;
        unknown += *verdict == ORACLE_UNKNOWN;
    }
    *verdict = unknown ? ORACLE_UNKNOWN : ORACLE_ACCEPTED;
    return EDUCE_OK;
}

/* `narrowed` is UNDECIDED while answers are missing. */
static educe_status narrow(educe_job *job, rule_search *search, uint32_t set, uint32_t value,
                           uint32_t *narrowed) {
    *narrowed = set == NO_HEADS ? NO_HEADS : map_get(&search->steps, map_pair(set, value));
    if (*narrowed != MAP_NONE)
        return EDUCE_OK;
    token_string heads = interned_tokens(&search->built->head_sets, set);
    bool decided = true;
    search->list.count = 0;
    for (size_t i = 0; i < heads.count; i++) {
        oracle_verdict verdict;
        TRY(test_head(job, search->built, heads.tokens[i], value, &verdict));
        decided &= verdict != ORACLE_UNKNOWN;
        if (verdict == ORACLE_ACCEPTED)
            TRY(VEC_PUSH(job, search->list, heads.tokens[i]));
    }
    if (!decided)
        return EDUCE_OK;
    TRY(intern_tokens(job, &search->built->head_sets, tokens_of(&search->list), narrowed));
    return map_put(job, &search->steps, map_pair(set, value), *narrowed);
}

static educe_status link_set(educe_job *job, rule_search *search, token_string heads,
                             uint32_t symbol) {
    const vec_u64 *owners = &search->head_symbols;
    for (size_t i = 0, at = 0; i < heads.count; i++) {
        if (construction_is_initial(search->built, heads.tokens[i]))
            TRY(draft_add_unit(job, search->grammar, DRAFT_START, symbol));
        for (; at < owners->count && owners->items[at] >> 32 <= heads.tokens[i]; at++)
            if (owners->items[at] >> 32 == heads.tokens[i])
                TRY(draft_add_unit(job, search->grammar, (uint32_t)owners->items[at], symbol));
    }
    return EDUCE_OK;
}

static educe_status add_rule(educe_job *job, rule_search *search, const candidate *passed,
                             const uint32_t *bodies, size_t arity) {
    construction *built = search->built;
    draft *grammar = search->grammar;
    uint32_t symbol = map_get(&search->set_symbols, passed->heads), children[SIGNATURE_MAX_ARITY];
    if (symbol == MAP_NONE) {
        token_string heads = interned_tokens(&built->head_sets, passed->heads);
        TRY(draft_add_nonterminal(job, grammar, sort_of(&built->heads, heads.tokens[0]), &symbol));
        TRY(map_put(job, &search->set_symbols, passed->heads, symbol));
        TRY(map_put(job, &built->set_of_symbol, symbol, passed->heads));
        TRY(link_set(job, search, heads, symbol));
    }
    for (size_t i = 0; i < arity; i++)
        children[i] = search->body_symbols.items[bodies[i]];
    TRY(VEC_RESIZE(job, built->rule_bodies, grammar->children.count));
    TRY(draft_add_rule(job, grammar, symbol, passed->function, children));
    return VEC_APPEND(job, built->rule_bodies, bodies,
                      grammar->children.count - built->rule_bodies.count);
}

/* Goes through the products until the candidate is decided or has to wait. */
static educe_status pursue(educe_job *job, rule_search *search, candidate *next, bool *waits) {
    signature_function function = signature_function_of(search->sig, next->function);
    uint32_t bodies[SIGNATURE_MAX_ARITY], values[SIGNATURE_MAX_ARITY];
    choose_bodies(search, function, next->bodies, bodies);
    *waits = false;
    for (; choose_values(search->built, bodies, function.arity, next->product, values);
         next->product++) {
        uint32_t value, narrowed;
        TRY(signature_apply(job, search->sig, next->function, values, &value));
        if (next->product % 4096 == 4095)
            TRY(job_progress(job, "queries", learning_queries(search->built->table->run), 0));
        if (value == SIGNATURE_NONE)
            continue;
        if (observations_rule_out(search->built->table, value))
            return EDUCE_OK;
        uint32_t sort = signature_value_sort(search->sig, value);
        if (next->heads == UNDECIDED)
            next->heads = sort < search->all_heads.count ? search->all_heads.items[sort] : NO_HEADS;
        TRY(narrow(job, search, next->heads, value, &narrowed));
        *waits = narrowed == UNDECIDED;
        if (*waits || narrowed == NO_HEADS)
            return EDUCE_OK;
        next->heads = narrowed;
    }
    return next->heads == UNDECIDED ? EDUCE_OK
                                    : add_rule(job, search, next, bodies, function.arity);
}

static educe_status serve_waiting(educe_job *job, rule_search *search) {
    TRY(observations_fetch(job, search->built->table));
    size_t kept = 0;
    for (size_t i = 0; i < search->waiting.count; i++) {
        bool waits;
        TRY(pursue(job, search, &search->waiting.items[i], &waits));
        if (waits)
            search->waiting.items[kept++] = search->waiting.items[i];
    }
    search->waiting.count = kept;
    return EDUCE_OK;
}

static educe_status try_function(educe_job *job, rule_search *search, uint32_t function) {
    double choices = choices_of_bodies(search, signature_function_of(search->sig, function));
    for (uint64_t choice = 0; choice < (uint64_t)choices; choice++) {
        candidate next = {function, UNDECIDED, choice, 0};
        bool waits;
        TRY(pursue(job, search, &next, &waits));
        if (waits)
            TRY(VEC_PUSH(job, search->waiting, next));
        while (search->waiting.count >= WAITING_CANDIDATES)
            TRY(serve_waiting(job, search));
        if (choice % 1024 == 0)
            TRY(job_progress(job, "queries", learning_queries(search->built->table->run), 0));
    }
    return EDUCE_OK;
}

educe_status construction_find_rules(educe_job *job, construction *built, draft *grammar) {
    AUTO(rule_search_release)
    rule_search search = {.built = built, .sig = grammar->sig, .grammar = grammar};
    TRY(gather_heads(job, &search));
    TRY(gather_bodies(job, &search));
    size_t functions = signature_function_count(search.sig);
    double candidates = 0;
    for (uint32_t function = 0; function < functions; function++)
        candidates += choices_of_bodies(&search, signature_function_of(search.sig, function));
    if (candidates > MAX_CANDIDATES)
        return job_fail(job, EDUCE_LIMIT,
                        "there are %.2g rules to test, and the limit is %.0g; try shorter samples, "
                        "or bounds on substructures and contexts",
                        candidates, MAX_CANDIDATES);
    for (uint32_t function = 0; function < functions; function++)
        TRY(try_function(job, &search, function));
    while (search.waiting.count)
        TRY(serve_waiting(job, &search));
    return EDUCE_OK;
}
