/* Removes boundaries by Bar-Hillel's product with a small automaton.
 *
 * Its state is the set of apart pairs whose left class has the last letter, and whether a boundary
 * has come since; if one has, the next letter must be in none of their right classes. A state at
 * once forgets each pair that cannot matter to what follows, which keeps the product small.
 *
 * The product is found as an Earley parser would find it, with states for positions. Each prefix of
 * a rule becomes a nonterminal, which tidying then writes back in place. */
#include "base/map.h"
#include "grammar/lower/lower.h"

enum {
    MAX_PAIRS = 64,
    MAX_RULES = 1000000
};

typedef struct {
    uint64_t pairs;
    uint64_t armed; /* 1 after a boundary, unless there are no pairs */
} border;

/* The pairs whose right class may have the next letter: at all, and after another boundary. */
typedef struct {
    uint64_t if_armed, otherwise;
} concern;

typedef struct {
    concern begins, followed; /* by its own letters, and by those after any call of it */
    uint64_t may_be_empty, may_be_boundary;
} border_facts;

/* Letters that are on the same sides of all pairs. */
typedef struct {
    grammar_range letters;
    uint64_t left, right;
} letter_cell;

/* A rule that is read up to `dot`, or a whole nonterminal if `rule` is GRAMMAR_NONE. The n-th of
 * these is nonterminal n + 1 of the product. */
typedef struct {
    border state;
    uint32_t entry, rule, dot, unused;
} prefix;

/* A nonterminal that is entered in some state. */
typedef struct {
    uint32_t nonterminal;
    vec_u32 exits, waiters; /* prefixes */
} entry;

typedef struct {
    educe_job *job;
    educe_grammar *source, *product;
    grammar_index index;
    VEC(letter_cell) cells;
    border_facts *facts;
    concern **concerns; /* by rule and dot */
    interner prefixes, entry_keys;
    VEC(entry) entries;
} product_builder;

static void builder_release(product_builder *work) {
    educe_grammar_free(work->source);
    educe_grammar_free(work->product);
    grammar_index_release(&work->index);
    free(work->cells.items);
    free(work->facts);
    interner_release(&work->prefixes);
    interner_release(&work->entry_keys);
    for (size_t i = 0; i < work->entries.count; i++) {
        free(work->entries.items[i].exits.items);
        free(work->entries.items[i].waiters.items);
    }
    free(work->entries.items);
}

static educe_status find_cells(product_builder *work) {
    const educe_grammar *source = work->source;
    AUTO_FREE vec_u32 cuts = {0};
    TRY(VEC_APPEND(work->job, cuts, ((uint32_t[]){0, INT32_MAX}), 2));
    for (size_t i = 0; i < 2 * source->layout.apart.count; i++) {
        grammar_apart pair = source->layout.apart.items[i / 2];
        grammar_class set = grammar_class_of(source, i % 2 ? pair.left : pair.right);
        for (size_t k = 0; k < set.count; k++)
            TRY(VEC_APPEND(work->job, cuts,
                           ((uint32_t[]){set.ranges[k].first, set.ranges[k].last + 1}), 2));
    }
    VEC_SORT(cuts, compare_u32);
    for (size_t i = 0; i + 1 < cuts.count; i++) {
        letter_cell cell = {.letters = {cuts.items[i], cuts.items[i + 1] - 1}};
        for (size_t k = 0; k < source->layout.apart.count; k++) {
            grammar_apart pair = source->layout.apart.items[k];
            cell.left |=
                (uint64_t)grammar_class_has(grammar_class_of(source, pair.left), cuts.items[i])
                << k;
            cell.right |=
                (uint64_t)grammar_class_has(grammar_class_of(source, pair.right), cuts.items[i])
                << k;
        }
        if (cuts.items[i] < cuts.items[i + 1])
            TRY(VEC_PUSH(work->job, work->cells, cell));
    }
    return EDUCE_OK;
}

static grammar_range overlap(grammar_range a, grammar_range b) {
    return (grammar_range){MAX(a.first, b.first), MIN(a.last, b.last)};
}

static border_facts facts_of(const product_builder *work, grammar_item item) {
    if (item.kind == ITEM_CALL)
        return work->facts[item.value];
    if (item.kind == ITEM_BOUNDARY)
        return (border_facts){.may_be_empty = true, .may_be_boundary = true};
    border_facts facts = {0};
    grammar_range token;
    grammar_class set = grammar_item_letters(work->source, item, &token);
    for (size_t i = 0; i < work->cells.count; i++) {
        for (size_t k = 0; k < set.count; k++) {
            grammar_range both = overlap(set.ranges[k], work->cells.items[i].letters);
            facts.begins.if_armed |= both.first <= both.last ? work->cells.items[i].right : 0;
        }
    }
    return facts;
}

static concern unite(concern a, concern b) {
    return (concern){a.if_armed | b.if_armed, a.otherwise | b.otherwise};
}

static concern concern_before(border_facts facts, concern after) {
    after.otherwise |= facts.may_be_boundary ? after.if_armed : 0;
    return facts.may_be_empty ? unite(facts.begins, after) : facts.begins;
}

/* Returns whether any facts changed. */
static bool update_facts(product_builder *work, size_t number) {
    const grammar_rule *rule = &work->source->rules.items[number];
    border_facts *head = &work->facts[rule->head], whole = {.may_be_empty = true};
    concern *concerns = work->concerns[number];
    bool changed = false;
    concerns[rule->item_count] = head->followed;
    for (size_t i = rule->item_count; i--;) {
        border_facts facts = facts_of(work, rule->items[i]);
        if (rule->items[i].kind == ITEM_CALL) {
            concern *followed = &work->facts[rule->items[i].value].followed;
            *followed = unite(*followed, concerns[i + 1]);
            changed |= memcmp(followed, &facts.followed, sizeof *followed) != 0;
        }
        concerns[i] = concern_before(facts, concerns[i + 1]);
        whole.begins = concern_before(facts, whole.begins);
        whole.may_be_empty &= facts.may_be_empty;
        whole.may_be_boundary |= facts.may_be_boundary;
    }
    border_facts before = *head;
    head->begins = unite(head->begins, whole.begins);
    head->may_be_empty |= whole.may_be_empty;
    head->may_be_boundary |= whole.may_be_empty & whole.may_be_boundary;
    return changed || memcmp(head, &before, sizeof before) != 0;
}

static educe_status find_facts(product_builder *work) {
    educe_grammar *source = work->source;
    size_t count = source->rules.count;
    TRY(ALLOCATE(work->job, work->facts, source->nonterminals.count));
    TRY(ARENA_ALLOCATE(work->job, &source->pool, work->concerns, count));
    for (size_t i = 0; i < count; i++)
        TRY(ARENA_ALLOCATE(work->job, &source->pool, work->concerns[i],
                           source->rules.items[i].item_count + 1));
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < 2 * count; i++)
            changed |= update_facts(work, i < count ? i : 2 * count - 1 - i);
        TRY(job_check(work->job));
    }
    return EDUCE_OK;
}

static border forget(border state, concern next) {
    state.pairs &= state.armed ? next.if_armed : next.otherwise;
    state.armed &= state.pairs != 0;
    return state;
}

static prefix prefix_of(const product_builder *work, uint32_t number) {
    return *(const prefix *)work->prefixes.keys.items[number].bytes;
}

static grammar_item call_of(uint32_t number) {
    return item_call(number + 1, REPEAT_ONCE);
}

static educe_status derive_prefix(product_builder *work, prefix found, const grammar_item *items,
                                  size_t count) {
    uint32_t number = 0, known = work->prefixes.keys.count;
    grammar_nonterminal model =
        work->source->nonterminals.items[work->entries.items[found.entry].nonterminal];
    if (found.rule != GRAMMAR_NONE) {
        model.name = NULL;
        found.state = forget(found.state, work->concerns[found.rule][found.dot]);
    }
    TRY(intern(work->job, &work->prefixes, &found, sizeof found, &number));
    if (number == known)
        TRY(grammar_add_like(work->job, work->product, model, &known));
    if (work->product->rules.count > MAX_RULES)
        return job_fail(work->job, EDUCE_LIMIT, "spelling out the gaps takes over %d rules",
                        MAX_RULES);
    return grammar_add_sequence(work->job, work->product, number + 1, items, count);
}

/* `item` is NULL for a boundary. */
static educe_status extend(product_builder *work, uint32_t number, const grammar_item *item,
                           border state) {
    prefix longer = prefix_of(work, number);
    longer.dot++;
    longer.state = state;
    grammar_item items[] = {call_of(number), item ? *item : call_of(number)};
    return derive_prefix(work, longer, items, item ? 2 : 1);
}

static educe_status extend_by_exit(product_builder *work, uint32_t waiter, uint32_t exit) {
    grammar_item call = call_of(exit);
    return extend(work, waiter, &call, prefix_of(work, exit).state);
}

static educe_status enter(product_builder *work, uint32_t nonterminal, border state,
                          uint32_t *number) {
    state =
        forget(state, concern_before(work->facts[nonterminal], work->facts[nonterminal].followed));
    uint64_t key[] = {nonterminal, state.pairs, state.armed};
    TRY(intern(work->job, &work->entry_keys, key, sizeof key, number));
    if (*number < work->entries.count)
        return EDUCE_OK;
    TRY(VEC_PUSH(work->job, work->entries, (entry){.nonterminal = nonterminal}));
    for (size_t i = work->index.first[nonterminal]; i < work->index.first[nonterminal + 1]; i++)
        TRY(derive_prefix(work, (prefix){state, *number, .rule = work->index.rules[i]}, NULL, 0));
    return EDUCE_OK;
}

/* Splits the item's letters by the state that they leave. */
static educe_status read_letters(product_builder *work, uint32_t number, grammar_item item) {
    prefix before = prefix_of(work, number);
    uint64_t matter = work->concerns[before.rule][before.dot + 1].otherwise;
    uint64_t forbidden = before.state.armed ? before.state.pairs : 0;
    const letter_cell *cells = work->cells.items;
    AUTO_FREE VEC(grammar_range) ranges = {0};
    grammar_range token;
    for (size_t first = 0; first < work->cells.count; first++) {
        uint64_t pairs = cells[first].left & matter;
        grammar_class set = grammar_item_letters(work->source, item, &token);
        ranges.count = 0;
        for (size_t i = 0; i < work->cells.count; i++) {
            if ((cells[i].left & matter) != pairs || cells[i].right & forbidden)
                continue;
            if (i < first || cells[first].right & forbidden)
                break;
            for (size_t k = 0; k < set.count; k++) {
                grammar_range both = overlap(set.ranges[k], cells[i].letters);
                if (both.first <= both.last)
                    TRY(VEC_PUSH(work->job, ranges, both));
            }
        }
        if (!ranges.count)
            continue;
        grammar_item part;
        TRY(grammar_add_letters(work->job, work->product, ranges.items, ranges.count, &part));
        TRY(extend(work, number, &part, (border){pairs, 0}));
    }
    return EDUCE_OK;
}

static educe_status follow_prefix(product_builder *work, uint32_t number) {
    prefix found = prefix_of(work, number);
    grammar_item whole = call_of(number);
    if (found.rule == GRAMMAR_NONE) {
        entry *own = &work->entries.items[found.entry];
        for (size_t i = 0; i < own->waiters.count; i++)
            TRY(extend_by_exit(work, own->waiters.items[i], number));
        if (found.entry == 0)
            TRY(grammar_add_sequence(work->job, work->product, 0, &whole, 1));
        return VEC_PUSH(work->job, own->exits, number);
    }
    const grammar_rule *rule = &work->source->rules.items[found.rule];
    if (found.dot == rule->item_count)
        return derive_prefix(work, (prefix){found.state, found.entry, .rule = GRAMMAR_NONE}, &whole,
                             1);
    grammar_item item = rule->items[found.dot];
    if (item.kind == ITEM_BOUNDARY)
        return extend(work, number, NULL, (border){found.state.pairs, 1});
    if (item.kind != ITEM_CALL)
        return read_letters(work, number, item);
    uint32_t entered = 0;
    TRY(enter(work, item.value, found.state, &entered));
    entry *callee = &work->entries.items[entered];
    for (size_t i = 0; i < callee->exits.count; i++)
        TRY(extend_by_exit(work, number, callee->exits.items[i]));
    return VEC_PUSH(work->job, callee->waiters, number);
}

educe_status grammar_remove_boundaries(educe_job *job, const educe_grammar *grammar,
                                       educe_grammar **out) {
    if (grammar->layout.apart.count > MAX_PAIRS)
        return job_fail(job, EDUCE_LIMIT, "only up to %d %%apart lines can be spelled out",
                        MAX_PAIRS);
    AUTO(builder_release) product_builder work = {.job = job};
    TRY(grammar_copy(job, grammar, &work.source));
    TRY(grammar_remove_repeats(job, work.source));
    TRY(grammar_index_rules(job, work.source, &work.index));
    TRY(find_cells(&work));
    TRY(find_facts(&work));
    TRY(grammar_new(job, &grammar->letters, &work.product));
    TRY(grammar_add_group(job, work.product, false, &work.product->start));
    TRY(enter(&work, grammar->start, (border){0}, &(uint32_t){0}));
    for (uint32_t next = 0; next < work.prefixes.keys.count; next++) {
        TRY(follow_prefix(&work, next));
        TRY(job_check(job));
    }
    *out = TAKE(work.product);
    return EDUCE_OK;
}
