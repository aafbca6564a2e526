/* Makes one of nonterminals that plainly have the same language, and of equal rules. */
#include "base/map.h"
#include "grammar/tidy/tidy.h"

/* In items. A chain of n nonterminals takes n rounds to tell apart, and then merging is given up.
 */
enum {
    MAX_REFINING_EFFORT = 30000000
};

static unsigned rank_of(const educe_grammar *grammar, uint32_t nonterminal) {
    return 2 * (nonterminal == grammar->start) +
           (grammar->nonterminals.items[nonterminal].name != NULL);
}

/* Replaces each nonterminal by one member of its block, which gets the rules of all. */
static educe_status merge_blocks(tidier *work, const uint32_t *block_of) {
    educe_grammar *grammar = work->grammar;
    AUTO_FREE uint32_t *chosen = NULL;
    AUTO_FREE uint32_t *numbers = NULL;
    TRY(ALLOCATE(work->job, chosen, work->count));
    TRY(ALLOCATE(work->job, numbers, work->count));
    memset(chosen, 0xff, work->count * sizeof *chosen);
    bool merges = false;
    for (uint32_t i = 0; i < work->count; i++) {
        uint32_t *best = &chosen[block_of[i]];
        merges |= *best != GRAMMAR_NONE;
        if (*best == GRAMMAR_NONE || rank_of(grammar, i) > rank_of(grammar, *best))
            *best = i;
    }
    for (size_t i = 0; i < work->count; i++) {
        grammar_nonterminal *kept = &grammar->nonterminals.items[numbers[i] = chosen[block_of[i]]];
        kept->name = kept->name ? kept->name : grammar->nonterminals.items[i].name;
    }
    work->changed |= merges;
    return merges ? grammar_renumber(work->job, grammar, numbers) : EDUCE_OK;
}

/* The rule as numbers, with the block of each nonterminal in its place unless that is NULL. */
static educe_status spell_rule(educe_job *job, const grammar_rule *rule, const uint32_t *block_of,
                               vec_u64 *key) {
    key->count = 0;
    TRY(VEC_PUSH(job, *key,
                 map_pair(block_of ? block_of[rule->head] : rule->head, rule->child_count)));
    for (size_t i = 0; i < rule->child_count; i++)
        TRY(VEC_PUSH(job, *key, block_of ? block_of[rule->children[i]] : rule->children[i]));
    for (size_t i = 0; i < rule->item_count; i++) {
        grammar_item item = rule->items[i];
        uint64_t word = 0;
        item.value = item.kind == ITEM_CALL && block_of ? block_of[item.value] : item.value;
        memcpy(&word, &item, sizeof word);
        TRY(VEC_PUSH(job, *key, word));
    }
    return EDUCE_OK;
}

static educe_status remove_duplicates(tidier *work) {
    AUTO(interner_release) interner seen = {0};
    AUTO_FREE vec_u64 key = {0};
    for (size_t i = 0; i < work->grammar->rules.count; i++) {
        grammar_rule *rule = &work->grammar->rules.items[i];
        uint32_t number = 0, known = seen.keys.count;
        TRY(spell_rule(work->job, rule, NULL, &key));
        TRY(intern(work->job, &seen, key.items, key.count * sizeof *key.items, &number));
        if (number < known || tidy_unit_callee(work->grammar, rule) == rule->head)
            tidy_remove(work, rule);
    }
    return EDUCE_OK;
}

/* A nonterminal whose only rule passes on another's tuples is on a cycle with it, in effect. */
educe_status tidy_merge_unit_cycles(tidier *work) {
    const educe_grammar *grammar = work->grammar;
    const grammar_nonterminal *all = grammar->nonterminals.items;
    AUTO(digraph_release) digraph units = {0};
    AUTO(digraph_components_release) digraph_components cycles = {0};
    AUTO_FREE bool *is_claimed = NULL;
    TRY(ALLOCATE(work->job, is_claimed, work->count));
    for (size_t i = 0; i < grammar->rules.count; i++) {
        uint32_t head = grammar->rules.items[i].head;
        uint32_t callee = tidy_unit_callee(grammar, &grammar->rules.items[i]);
        if (callee == GRAMMAR_NONE || all[callee].except != GRAMMAR_NONE)
            continue;
        TRY(digraph_add(work->job, &units, head, callee));
        if (tidy_rule_count(work, head) > 1 ||
            (all[head].name && (all[callee].name || is_claimed[callee])))
            continue;
        is_claimed[callee] |= all[head].name != NULL;
        TRY(digraph_add(work->job, &units, callee, head));
    }
    TRY(digraph_finish(work->job, &units, work->count));
    TRY(digraph_find_components(work->job, &units, &cycles));
    TRY(merge_blocks(work, cycles.of));
    return remove_duplicates(work);
}

static educe_status first_blocks(const tidier *work, uint32_t *block_of, size_t *count) {
    AUTO(interner_release) interner kinds = {0};
    AUTO_FREE text_buffer key = {0};
    for (size_t i = 0; i < work->count; i++) {
        const grammar_nonterminal *own = &work->grammar->nonterminals.items[i];
        uint32_t fields[] = {own->dimension, own->lexical,
                             own->except == GRAMMAR_NONE ? own->except : i};
        key.size = 0;
        text_add(&key, fields, sizeof fields);
        text_add_string(&key, own->name ? own->name : "");
        text_add_char(&key, ':');
        text_add_string(&key, own->type ? own->type : "");
        TRY(text_finish(work->job, &key));
        TRY(intern(work->job, &kinds, key.bytes, key.size, &block_of[i]));
    }
    *count = kinds.keys.count;
    return EDUCE_OK;
}

/* Splits the blocks by their members' sets of rules. */
static educe_status refine(const tidier *work, uint32_t *block_of, size_t *count, size_t *effort) {
    AUTO(interner_release) interner rules = {0};
    AUTO(interner_release) interner sets = {0};
    AUTO_FREE vec_u64 key = {0};
    AUTO_FREE vec_u32 set = {0};
    AUTO_FREE uint32_t *before = NULL;
    TRY(DUPLICATE(work->job, before, block_of, work->count));
    for (uint32_t head = 0; head < work->count; head++) {
        TRY(VEC_RESIZE(work->job, set, tidy_rule_count(work, head)));
        for (size_t i = 0; i < set.count; i++) {
            TRY(spell_rule(work->job, tidy_rule(work, head, i), before, &key));
            TRY(intern(work->job, &rules, key.items, key.count * sizeof *key.items, &set.items[i]));
            *effort += key.count;
        }
        VEC_SORT(set, compare_u32);
        size_t kept = 0;
        for (size_t i = 0; i < set.count; i++)
            if (!kept || set.items[kept - 1] != set.items[i])
                set.items[kept++] = set.items[i];
        set.count = kept;
        TRY(VEC_PUSH(work->job, set, before[head]));
        TRY(intern(work->job, &sets, set.items, set.count * sizeof *set.items, &block_of[head]));
    }
    *count = sets.keys.count;
    return job_check(work->job);
}

/* The coarsest partition in which members of a block have the same rules, as for automata. */
educe_status tidy_merge_alike(tidier *work) {
    AUTO_FREE uint32_t *block_of = NULL;
    size_t count = 0, before = 0, effort = 0;
    TRY(ALLOCATE(work->job, block_of, work->count));
    TRY(first_blocks(work, block_of, &count));
    while (count != before && count < work->count && effort < MAX_REFINING_EFFORT) {
        before = count;
        TRY(refine(work, block_of, &count, &effort));
    }
    if (count == before)
        TRY(merge_blocks(work, block_of));
    return remove_duplicates(work);
}
