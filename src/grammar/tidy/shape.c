/* Turns plain rules into those that a person would write: with ? * +, classes and shared ends. */
#include "grammar/tidy/sketch.h"
#include "grammar/tidy/tidy.h"

enum {
    MOST_FOLDED_BASES = 3
};

typedef struct {
    const grammar_item *items;
    size_t count;
} sequence;

typedef VEC(sequence) sequence_list;

static sequence sequence_of(const grammar_rule *rule) {
    return (sequence){rule->items, rule->item_count};
}

static bool same_items(const grammar_item *a, const grammar_item *b, size_t count) {
    return !count || !memcmp(a, b, count * sizeof *a);
}

static bool is_plain_call(grammar_item item, uint32_t callee) {
    return item.kind == ITEM_CALL && item.value == callee && !item.repeat;
}

static size_t count_calls(sequence run, uint32_t callee) {
    size_t count = 0;
    for (size_t i = 0; i < run.count; i++)
        count += run.items[i].kind == ITEM_CALL && run.items[i].value == callee;
    return count;
}

/* Appends a call to a new group of these alternatives. Later passes take needless groups apart. */
static educe_status add_group(tidier *work, uint32_t head, const sequence_list *choices,
                              grammar_repeat repeat, grammar_items *items) {
    uint32_t group = 0;
    TRY(grammar_add_group(work->job, work->grammar, work->grammar->nonterminals.items[head].lexical,
                          &group));
    for (size_t i = 0; i < choices->count; i++)
        TRY(grammar_add_sequence(work->job, work->grammar, group, choices->items[i].items,
                                 choices->items[i].count));
    return VEC_PUSH(work->job, *items, item_call(group, repeat));
}

static educe_status replace_sequence(tidier *work, uint32_t head, size_t i,
                                     const grammar_items *items) {
    return tidy_replace(work, i, (grammar_rule){head, items->count, .items = items->items});
}

/* A = a A | A b | c becomes a* c b*, and A = A A | c becomes c+. */
static educe_status fold_recursion(tidier *work, uint32_t head) {
    AUTO_FREE sequence_list before = {0};
    AUTO_FREE sequence_list middle = {0};
    AUTO_FREE sequence_list after = {0};
    bool doubles = false;
    for (size_t i = 0; i < tidy_rule_count(work, head); i++) {
        sequence run = sequence_of(tidy_rule(work, head, i));
        size_t calls = count_calls(run, head);
        bool opens = calls && is_plain_call(run.items[0], head);
        bool closes = calls && is_plain_call(run.items[run.count - 1], head);
        if (opens && closes && run.count == 2)
            doubles = true;
        else if (calls == 1 && closes)
            TRY(VEC_PUSH(work->job, before, (sequence){run.items, run.count - 1}));
        else if (calls == 1 && opens)
            TRY(VEC_PUSH(work->job, after, (sequence){run.items + 1, run.count - 1}));
        else
            TRY(VEC_PUSH(work->job, middle, run));
    }
    /* Many bases read better as a list than as one long group. */
    size_t loops = before.count + after.count + doubles;
    size_t most_bases = work->grammar->nonterminals.items[head].name ? 1 : MOST_FOLDED_BASES;
    if (!loops || middle.count > most_bases || (doubles && loops > 1) ||
        (work->keeps_keywords && before.count > 2))
        return EDUCE_OK;
    AUTO_FREE grammar_items items = {0};
    if (before.count)
        TRY(add_group(work, head, &before, REPEAT_STAR, &items));
    TRY(add_group(work, head, &middle, doubles ? REPEAT_PLUS : REPEAT_ONCE, &items));
    if (after.count)
        TRY(add_group(work, head, &after, REPEAT_STAR, &items));
    for (size_t i = 1; i < tidy_rule_count(work, head); i++)
        tidy_remove(work, tidy_rule(work, head, i));
    return replace_sequence(work, head, 0, &items);
}

static educe_status for_each_rearranged(tidier *work, educe_status (*change)(tidier *, uint32_t)) {
    for (uint32_t head = 0; head < work->count; head++)
        if (tidy_may_rearrange(work, head))
            TRY(change(work, head));
    return EDUCE_OK;
}

educe_status tidy_fold_recursion(tidier *work) {
    return for_each_rearranged(work, fold_recursion);
}

/* A nonterminal without a name gives up its empty rule, and its calls become optional. */
educe_status tidy_lift_empty(tidier *work) {
    educe_grammar *grammar = work->grammar;
    AUTO_FREE bool *is_lifted = NULL;
    TRY(ALLOCATE(work->job, is_lifted, work->count));
    for (uint32_t head = 0; head < work->count; head++) {
        if (grammar->nonterminals.items[head].name || !work->only_called[head] ||
            work->glues_rules || !tidy_may_rearrange(work, head))
            continue;
        size_t others = 0;
        for (size_t i = 0; i < tidy_rule_count(work, head); i++)
            others += tidy_rule(work, head, i)->item_count > 0;
        is_lifted[head] = others && others < tidy_rule_count(work, head);
    }
    for (size_t i = 0; i < grammar->rules.count; i++) {
        grammar_rule *rule = &grammar->rules.items[i];
        grammar_item *items = NULL;
        for (size_t k = 0; k < rule->item_count; k++) {
            if (rule->items[k].kind != ITEM_CALL || !is_lifted[rule->items[k].value])
                continue;
            if (!items)
                TRY(grammar_edit_items(work->job, grammar, rule, &items));
            items[k].repeat |= REPEAT_OPTIONAL;
        }
        if (!rule->item_count && is_lifted[rule->head])
            tidy_remove(work, rule);
    }
    return EDUCE_OK;
}

/* What one repetition of the item is, spelled out if it is a group of one rule. */
static sequence body_of(const tidier *work, uint32_t head, const grammar_item *once) {
    const grammar_nonterminal *all = work->grammar->nonterminals.items;
    bool is_group = once->kind == ITEM_CALL && tidy_rule_count(work, once->value) == 1 &&
                    !all[once->value].name && all[once->value].lexical == all[head].lexical &&
                    once->value != head && tidy_may_rearrange(work, once->value);
    return is_group ? sequence_of(tidy_rule(work, once->value, 0)) : (sequence){once, 1};
}

/* Whether `second` went into `first`: x x*, x* x, x? x* and the like are one item. */
static bool join_neighbours(grammar_item *first, grammar_item second) {
    bool one_loops = (first->repeat | second.repeat) & REPEAT_PLUS;
    bool one_optional = (first->repeat | second.repeat) & REPEAT_OPTIONAL;
    if (first->kind != second.kind || first->value != second.value || first->glued || !one_loops ||
        !one_optional)
        return false;
    first->repeat = REPEAT_PLUS | (first->repeat & second.repeat);
    return true;
}

static educe_status join_repeats(tidier *work, uint32_t head) {
    AUTO_FREE grammar_items items = {0};
    for (size_t i = 0; i < tidy_rule_count(work, head); i++) {
        sequence run = sequence_of(tidy_rule(work, head, i));
        items.count = 0;
        for (size_t k = 0; k < run.count; k++) {
            grammar_item item = run.items[k], once = {.kind = item.kind, .value = item.value};
            bool is_whole = !item.glued && (k + 1 == run.count || !run.items[k + 1].glued);
            if (is_whole && items.count && join_neighbours(&items.items[items.count - 1], item))
                continue;
            sequence body = body_of(work, head, &once);
            if (item.repeat == REPEAT_STAR && body.count > 1) {
                size_t end = k + 1 + body.count;
                if (body.count <= items.count &&
                    same_items(items.items + items.count - body.count, body.items, body.count)) {
                    items.count -= body.count;
                    item.repeat = REPEAT_PLUS;
                } else if (end <= run.count && (end == run.count || !run.items[end].glued) &&
                           same_items(run.items + k + 1, body.items, body.count)) {
                    k += body.count;
                    item.repeat = REPEAT_PLUS;
                }
            }
            TRY(VEC_PUSH(work->job, items, item));
        }
        if (items.count < run.count)
            TRY(replace_sequence(work, head, i, &items));
    }
    return EDUCE_OK;
}

educe_status tidy_join_repeats(tidier *work) {
    return for_each_rearranged(work, join_repeats);
}

static educe_status join_letters(tidier *work, uint32_t head) {
    AUTO_FREE VEC(grammar_range) ranges = {0};
    size_t first = 0, joined = 0;
    for (size_t i = 0; i < tidy_rule_count(work, head); i++) {
        grammar_rule *rule = tidy_rule(work, head, i);
        if (rule->item_count != 1 || rule->items[0].kind > ITEM_CLASS || rule->items[0].repeat ||
            item_is_mark(rule->items[0]))
            continue;
        grammar_range token;
        grammar_class set = grammar_item_letters(work->grammar, rule->items[0], &token);
        TRY(VEC_APPEND(work->job, ranges, set.ranges, set.count));
        if (joined++)
            tidy_remove(work, rule);
        else
            first = i;
    }
    if (joined < 2)
        return EDUCE_OK;
    grammar_item letters;
    TRY(grammar_add_letters(work->job, work->grammar, ranges.items, ranges.count, &letters));
    return tidy_replace(work, first, (grammar_rule){head, 1, .items = &letters});
}

educe_status tidy_join_letters(tidier *work) {
    return unit_is_text(work->grammar->letters.unit) ? for_each_rearranged(work, join_letters)
                                                     : EDUCE_OK;
}

/* Whether to avoid a cut before item `at`: in all the runs it would be inside a literal. */
static bool is_bad_cut(const tidier *work, const sequence_list *runs, size_t at, bool from_end) {
    bool splits_all = unit_is_text(work->grammar->letters.unit);
    for (size_t i = 0; i < runs->count; i++) {
        sequence run = runs->items[i];
        size_t cut = from_end ? run.count - at : at;
        if (cut < run.count && run.items[cut].glued)
            return true;
        splits_all &= cut && cut < run.count && run.items[cut].kind == ITEM_TOKEN &&
                      run.items[cut - 1].kind == ITEM_TOKEN;
    }
    return splits_all;
}

/* How many items all the runs share at one end, leaving `reserved` at the other. */
static size_t shared_end(const tidier *work, const sequence_list *runs, size_t reserved,
                         bool from_end) {
    sequence first = runs->items[0];
    size_t shared = first.count - reserved;
    for (size_t i = 1; i < runs->count; i++) {
        sequence run = runs->items[i];
        size_t same = 0;
        while (same < MIN(shared, run.count - reserved) &&
               same_items(&first.items[from_end ? first.count - 1 - same : same],
                          &run.items[from_end ? run.count - 1 - same : same], 1))
            same++;
        shared = same;
    }
    while (shared && is_bad_cut(work, runs, shared, from_end))
        shared--;
    return shared;
}

/* Sharing pays if it saves repeating a nonterminal or a class, or if it comes to one optional part.
 */
static bool sharing_pays(const sequence_list *runs, size_t prefix, size_t suffix) {
    sequence first = runs->items[0];
    for (size_t i = 0; i < first.count; i++)
        if ((i < prefix || i >= first.count - suffix) &&
            (first.items[i].kind != ITEM_TOKEN || first.items[i].repeat))
            return true;
    if (runs->count != 2 || !(prefix + suffix) ||
        MIN(first.count, runs->items[1].count) != prefix + suffix)
        return false;
    sequence longer = runs->items[first.count == prefix + suffix];
    for (size_t i = prefix; i < longer.count - suffix; i++)
        if (longer.items[i].kind != ITEM_TOKEN)
            return true;
    return false;
}

/* Whether sharing the end would make a group of phrases that begin with different literals, as
 * `if (x)` and `while (x)` do before a statement. A manual gives each its own line. */
static bool joins_keywords(const tidier *work, uint32_t head, const sequence_list *runs,
                           size_t suffix) {
    size_t phrases = 0, literals = 0;
    for (size_t i = 0; i < runs->count; i++) {
        grammar_rule rest = {head, runs->items[i].count - suffix, .items = runs->items[i].items};
        if (!rest.item_count)
            continue;
        literals += rest.items->kind != ITEM_CALL;
        phrases += sketch_term_size(work->grammar, &rest, 0) < rest.item_count;
    }
    return phrases && literals > 1;
}

static educe_status factor_rules(tidier *work, uint32_t head, const uint32_t *rules, size_t count) {
    AUTO_FREE sequence_list runs = {0};
    for (size_t i = 0; i < count; i++)
        TRY(VEC_PUSH(work->job, runs, sequence_of(tidy_rule(work, head, rules[i]))));
    sequence first = runs.items[0];
    size_t prefix = shared_end(work, &runs, 0, false),
           suffix = shared_end(work, &runs, prefix, true);
    if (!sharing_pays(&runs, prefix, suffix) ||
        (work->keeps_keywords && !prefix && joins_keywords(work, head, &runs, suffix)))
        return EDUCE_OK;
    for (size_t i = 0; i < count; i++)
        runs.items[i] =
            (sequence){runs.items[i].items + prefix, runs.items[i].count - prefix - suffix};
    AUTO_FREE grammar_items items = {0};
    TRY(VEC_APPEND(work->job, items, first.items, prefix));
    TRY(add_group(work, head, &runs, REPEAT_ONCE, &items));
    TRY(VEC_APPEND(work->job, items, first.items + first.count - suffix, suffix));
    for (size_t i = 1; i < count; i++)
        tidy_remove(work, tidy_rule(work, head, rules[i]));
    return replace_sequence(work, head, rules[0], &items);
}

/* Rules are sorted into sets by the item at one end. */
static educe_status factor(tidier *work, uint32_t head, bool by_last) {
    if (tidy_rule_count(work, head) < 2)
        return EDUCE_OK;
    AUTO(interner_release) interner ends = {0};
    AUTO(digraph_release) digraph sets = {0};
    for (size_t i = 0; i < tidy_rule_count(work, head); i++) {
        sequence run = sequence_of(tidy_rule(work, head, i));
        uint32_t set = 0;
        if (!run.count)
            continue;
        TRY(intern(work->job, &ends, &run.items[by_last ? run.count - 1 : 0], sizeof *run.items,
                   &set));
        TRY(digraph_add(work->job, &sets, set, i));
    }
    TRY(digraph_finish(work->job, &sets, ends.keys.count));
    for (size_t set = 0; set < sets.count; set++)
        if (sets.first[set + 1] - sets.first[set] > 1)
            TRY(factor_rules(work, head, sets.target + sets.first[set],
                             sets.first[set + 1] - sets.first[set]));
    return EDUCE_OK;
}

static educe_status factor_by_first(tidier *work, uint32_t head) {
    return factor(work, head, false);
}

static educe_status factor_by_last(tidier *work, uint32_t head) {
    return factor(work, head, true);
}

educe_status tidy_factor_prefixes(tidier *work) {
    return for_each_rearranged(work, factor_by_first);
}

educe_status tidy_factor_suffixes(tidier *work) {
    return for_each_rearranged(work, factor_by_last);
}
