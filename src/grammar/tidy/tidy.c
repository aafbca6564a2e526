/* The order of the passes, and the removal of what is useless. */
#include "grammar/tidy/tidy.h"

#include "grammar/lower/lower.h"

enum {
    MAX_ROUNDS = 60
};

static void forget_index(tidier *work) {
    grammar_index_release(&work->index);
    free(TAKE(work->uses));
    free(TAKE(work->only_called));
}

static void tidier_release(tidier *work) {
    forget_index(work);
    educe_grammar_free(work->grammar);
}

educe_status tidy_replace(tidier *work, size_t i, grammar_rule with) {
    TRY(grammar_add_rule(work->job, work->grammar, with));
    *tidy_rule(work, with.head, i) = work->grammar->rules.items[--work->grammar->rules.count];
    work->changed = true;
    return EDUCE_OK;
}

uint32_t tidy_unit_callee(const educe_grammar *grammar, const grammar_rule *rule) {
    const grammar_nonterminal *all = grammar->nonterminals.items;
    if (rule->item_count != 2 * all[rule->head].dimension - 1 || rule->items[0].repeat)
        return GRAMMAR_NONE;
    for (size_t i = 0; i < rule->item_count && rule->item_count > 1; i += 2)
        if (rule->child_count != 1 || rule->items[i].kind != ITEM_VARIABLE ||
            rule->items[i].component != i / 2 || (i && rule->items[i - 1].kind != ITEM_COMMA))
            return GRAMMAR_NONE;
    uint32_t callee = item_callee(rule, rule->items[0]);
    return callee != GRAMMAR_NONE && all[callee].lexical == all[rule->head].lexical &&
                   all[rule->head].except == GRAMMAR_NONE
               ? callee
               : GRAMMAR_NONE;
}

bool tidy_may_rearrange(const tidier *work, uint32_t head) {
    const educe_grammar *grammar = work->grammar;
    const grammar_nonterminal *own = &grammar->nonterminals.items[head];
    if (grammar->letters.unit > EDUCE_GRAMMAR_WORD || own->dimension > 1 ||
        own->except != GRAMMAR_NONE || (work->glues_rules && !own->lexical) ||
        (work->keeps_start && head == grammar->start))
        return false;
    for (size_t i = 0; i < tidy_rule_count(work, head); i++)
        if (tidy_rule(work, head, i)->child_count ||
            grammar_rule_has(tidy_rule(work, head, i), ITEM_AND))
            return false;
    return true;
}

static void pin(tidier *work, uint32_t nonterminal, uint32_t uses) {
    if (nonterminal == GRAMMAR_NONE)
        return;
    work->uses[nonterminal] += uses;
    work->only_called[nonterminal] = false;
}

static void count_uses(tidier *work) {
    const educe_grammar *grammar = work->grammar;
    memset(work->only_called, true, work->count);
    pin(work, grammar->start, 2);
    pin(work, grammar->layout.skip, 2);
    for (size_t i = 0; i < work->count; i++)
        pin(work, grammar->nonterminals.items[i].except, 2);
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        for (size_t k = 0; k < rule->child_count; k++)
            pin(work, rule->children[k], 1);
        for (size_t k = 0; k < rule->item_count; k++)
            if (rule->items[k].kind == ITEM_CALL)
                work->uses[rule->items[k].value]++;
    }
}

static educe_status find_reachable(educe_job *job, const educe_grammar *grammar, vec_u32 *found,
                                   uint32_t **numbers) {
    AUTO(digraph_release) digraph calls = {0};
    TRY(grammar_call_graph(job, grammar, &calls));
    TRY(ALLOCATE(job, *numbers, grammar->nonterminals.count));
    memset(*numbers, 0xff, grammar->nonterminals.count * sizeof **numbers);
    AUTO_FREE vec_u32 queue = {0};
    TRY(VEC_APPEND(job, queue, ((uint32_t[]){grammar->start, grammar->layout.skip}), 2));
    for (size_t i = 0; i < queue.count; i++) {
        uint32_t next = queue.items[i];
        if (next == GRAMMAR_NONE || (*numbers)[next] != GRAMMAR_NONE)
            continue;
        (*numbers)[next] = found->count;
        TRY(VEC_PUSH(job, *found, next));
        DIGRAPH_EACH (&calls, next, callee)
            TRY(VEC_PUSH(job, queue, callee));
    }
    return EDUCE_OK;
}

/* Keeps what the start and the skip reach, numbered in the order of first use. */
static educe_status drop_unreachable(tidier *work) {
    const educe_grammar *old = work->grammar;
    AUTO_FREE vec_u32 found = {0};
    AUTO_FREE uint32_t *numbers = NULL;
    AUTO(grammar_release) educe_grammar *fresh = NULL;
    TRY(find_reachable(work->job, old, &found, &numbers));
    TRY(grammar_new_like(work->job, old, &fresh));
    for (size_t i = 0; i < found.count; i++) {
        TRY(grammar_add_like(work->job, fresh, old->nonterminals.items[found.items[i]],
                             &(uint32_t){0}));
    }
    for (size_t i = 0; i < old->rules.count; i++)
        if (numbers[old->rules.items[i].head] != GRAMMAR_NONE)
            TRY(grammar_add_rule(work->job, fresh, old->rules.items[i]));
    fresh->start = old->start;
    fresh->layout.skip = old->layout.skip;
    TRY(grammar_renumber(work->job, fresh, numbers));
    educe_grammar_free(work->grammar);
    work->grammar = TAKE(fresh);
    return EDUCE_OK;
}

static void drop_removed(educe_grammar *grammar) {
    size_t kept = 0;
    for (size_t i = 0; i < grammar->rules.count; i++)
        if (grammar->rules.items[i].head != GRAMMAR_NONE)
            grammar->rules.items[kept++] = grammar->rules.items[i];
    grammar->rules.count = kept;
}

static educe_status run_pass(tidier *work, tidy_pass pass, bool *changed) {
    if (!work->uses) {
        work->count = work->grammar->nonterminals.count;
        TRY(grammar_index_rules(work->job, work->grammar, &work->index));
        TRY(ALLOCATE(work->job, work->only_called, work->count));
        TRY(ALLOCATE(work->job, work->uses, work->count));
        count_uses(work);
    }
    work->changed = false;
    TRY(pass(work));
    TRY(job_progress(work->job, "tidying", 0, 0));
    if (!work->changed)
        return EDUCE_OK;
    *changed = true;
    forget_index(work);
    drop_removed(work->grammar);
    return drop_unreachable(work);
}

static educe_status run_rounds(tidier *work, const tidy_pass *passes, size_t count) {
    bool changed = true;
    for (size_t round = 0; changed && round < MAX_ROUNDS; round++) {
        changed = false;
        for (size_t i = 0; i < count; i++)
            TRY(run_pass(work, passes[i], &changed));
    }
    return EDUCE_OK;
}

/* Drops optional calls that lead to nothing, and glue that means nothing. */
static educe_status clean_items(tidier *work) {
    AUTO_FREE grammar_items items = {0};
    for (uint32_t head = 0; head < work->count; head++) {
        bool has_gaps = grammar_has_gaps(work->grammar, head);
        for (size_t i = 0; i < tidy_rule_count(work, head); i++) {
            grammar_rule rule = *tidy_rule(work, head, i);
            items.count = 0;
            for (size_t k = 0; k < rule.item_count; k++) {
                grammar_item item = rule.items[k];
                item.glued &= has_gaps && k;
                bool is_void = item.kind == ITEM_CLASS
                                   ? !grammar_class_of(work->grammar, item.value).count
                                   : item.kind == ITEM_CALL && !tidy_rule_count(work, item.value);
                if (!is_void || (has_gaps && work->glues_rules))
                    TRY(VEC_PUSH(work->job, items, item));
            }
            rule.items = items.items;
            rule.item_count = items.count;
            TRY(tidy_replace(work, i, rule));
        }
    }
    work->changed = true;
    return EDUCE_OK;
}

/* As when the input may end in a comment that is not closed: a gap stands before that token. */
static bool glues_only_last_token(const educe_grammar *grammar) {
    const grammar_rule *only = NULL;
    educe_grammar loose = *grammar;
    loose.layout.glued_end = false;
    for (size_t i = 0; i < grammar->rules.count; i++) {
        if (grammar->rules.items[i].head == grammar->start && only)
            return false;
        only = grammar->rules.items[i].head == grammar->start ? &grammar->rules.items[i] : only;
    }
    if (!grammar->layout.glued_end || !only || only->item_count < 2 || grammar_glues_rules(&loose))
        return false;
    grammar_item last = only->items[only->item_count - 1];
    bool has_rules = false;
    for (size_t i = 0; i < grammar->rules.count && last.kind == ITEM_CALL; i++)
        has_rules |= grammar->rules.items[i].head == last.value;
    return has_rules && grammar->nonterminals.items[last.value].lexical &&
           grammar->nonterminals.items[last.value].name;
}

static educe_status begin(educe_job *job, const educe_grammar *grammar, tidier *work) {
    *work = (tidier){.job = job};
    TRY(grammar_copy(job, grammar, &work->grammar));
    TRY(grammar_prefer_calls(job, work->grammar));
    TRY(grammar_drop_barren_rules(job, work->grammar));
    work->keeps_start = glues_only_last_token(work->grammar);
    work->glues_rules = !work->keeps_start && grammar_glues_rules(grammar);
    return run_pass(work, clean_items, &(bool){false});
}

static const tidy_pass shrinking[] = {tidy_inline, tidy_merge_unit_cycles, tidy_merge_alike,
                                      tidy_splice};

static educe_status run_alone(educe_job *job, const educe_grammar *grammar, const tidy_pass *passes,
                              size_t count, educe_grammar **out) {
    AUTO(tidier_release) tidier work = {0};
    TRY(begin(job, grammar, &work));
    TRY(run_rounds(&work, passes, count));
    *out = TAKE(work.grammar);
    return EDUCE_OK;
}

educe_status grammar_tidy_lightly(educe_job *job, const educe_grammar *grammar,
                                  educe_grammar **out) {
    return run_alone(job, grammar, shrinking, COUNT_OF(shrinking), out);
}

educe_status grammar_splice_groups(educe_job *job, const educe_grammar *grammar,
                                   educe_grammar **out) {
    return run_alone(job, grammar, (tidy_pass[]){tidy_inline, tidy_splice}, 2, out);
}

/* Redundant rules are sought while the rules are still plain, since ? * + would hide them. So
 * are shared alternatives. */
static educe_status tidy_fully(educe_job *job, const educe_grammar *grammar, bool shares,
                               educe_grammar **out) {
    static const tidy_pass shaping[] = {
        tidy_join_letters,    tidy_fold_recursion, tidy_lift_empty,        tidy_inline,
        tidy_splice,          tidy_join_repeats,   tidy_merge_unit_cycles, tidy_merge_alike,
        tidy_factor_prefixes, tidy_factor_suffixes};
    static const tidy_pass sharing[] = {tidy_share_alternatives, tidy_share_phrases,
                                        tidy_merge_unit_cycles, tidy_merge_alike};
    AUTO(tidier_release) tidier work = {0};
    TRY(begin(job, grammar, &work));
    work.keeps_keywords = shares;
    enum {
        PRUNINGS = 3
    };
    bool changed = true;
    for (size_t i = 0; i <= PRUNINGS && changed; i++) {
        changed = false;
        TRY(run_rounds(&work, shrinking, COUNT_OF(shrinking)));
        if (i < PRUNINGS)
            TRY(run_pass(&work, tidy_remove_derivable, &changed));
    }
    if (shares)
        TRY(run_rounds(&work, sharing, 1));
    TRY(run_rounds(&work, shaping, COUNT_OF(shaping)));
    if (shares)
        TRY(run_rounds(&work, sharing, COUNT_OF(sharing)));
    *out = TAKE(work.grammar);
    return EDUCE_OK;
}

educe_status educe_grammar_tidy(educe_job *job, const educe_grammar *grammar, educe_grammar **out) {
    return tidy_fully(job, grammar, false, out);
}

educe_status grammar_tidy_and_share(educe_job *job, const educe_grammar *grammar,
                                    educe_grammar **out) {
    return tidy_fully(job, grammar, true, out);
}
