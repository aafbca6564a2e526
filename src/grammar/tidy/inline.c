/* Writes nonterminals without names in the places where they are used. */
#include "grammar/form/lambda.h"
#include "grammar/text/plan.h"
#include "grammar/tidy/tidy.h"

#define CALL_MARK (UINT32_C(1) << 31)

/* A fixed text this short reads better than a name, however often it occurs. */
enum {
    SHORT_TEXT = 8
};

typedef struct {
    tidier *work;
    bool *is_inlined;
    grammar_items items, pending; /* the rule so far, and the rest of it in reverse */
    vec_u32 children;
    bool changed;
} inliner;

static void inliner_release(inliner *lining) {
    free(lining->is_inlined);
    free(lining->items.items);
    free(lining->pending.items);
    free(lining->children.items);
}

static bool is_fixed(const grammar_rule *rule, bool may_have_variables) {
    for (size_t i = 0; i < rule->item_count; i++) {
        grammar_item item = rule->items[i];
        if (item.repeat || (item.kind != ITEM_TOKEN && item.kind != ITEM_COMMA &&
                            !(may_have_variables && item.kind == ITEM_VARIABLE)))
            return false;
    }
    return true;
}

static bool is_anonymous(const tidier *work, uint32_t nonterminal) {
    const grammar_nonterminal *own = &work->grammar->nonterminals.items[nonterminal];
    return !own->name && own->except == GRAMMAR_NONE;
}

/* Nor is a name worth having for a pair of items that stay as they are. */
static bool is_small(const tidier *work, const grammar_rule *rule) {
    for (size_t i = 0; i < rule->item_count; i++)
        if (rule->items[i].kind > ITEM_CALL ||
            (rule->items[i].kind == ITEM_CALL && is_anonymous(work, rule->items[i].value)))
            return false;
    return rule->item_count &&
           plan_literal_size(work->grammar, rule, 0) + 2 >=
               rule->item_count + (rule->items->kind == ITEM_TOKEN) &&
           rule->item_count <= SHORT_TEXT;
}

static bool is_candidate(const tidier *work, uint32_t nonterminal) {
    if (!is_anonymous(work, nonterminal) || tidy_rule_count(work, nonterminal) != 1)
        return false;
    const grammar_rule *rule = tidy_rule(work, nonterminal, 0);
    if (grammar_rule_has(rule, ITEM_AND) ||
        (!rule->item_count && work->glues_rules && grammar_has_gaps(work->grammar, nonterminal)))
        return false;
    bool is_alias =
        rule->item_count == 1 && rule->items[0].kind >= ITEM_CALL && !rule->items[0].repeat;
    return work->uses[nonterminal] == 1 || (rule->item_count <= 1 && !is_alias) ||
           is_small(work, rule) || (rule->item_count <= SHORT_TEXT && is_fixed(rule, false));
}

/* A cycle of candidates is broken at those that are used more than once. */
static educe_status choose_inlined(inliner *lining) {
    const tidier *work = lining->work;
    AUTO(digraph_release) digraph calls = {0};
    AUTO(digraph_components_release) digraph_components cycles = {0};
    TRY(ALLOCATE(work->job, lining->is_inlined, work->count));
    for (uint32_t head = 0; head < work->count; head++) {
        lining->is_inlined[head] = is_candidate(work, head);
        const grammar_rule *rule = lining->is_inlined[head] ? tidy_rule(work, head, 0) : NULL;
        for (size_t i = 0; rule && i < rule->item_count; i++)
            if (item_callee(rule, rule->items[i]) != GRAMMAR_NONE)
                TRY(digraph_add(work->job, &calls, head, item_callee(rule, rule->items[i])));
    }
    TRY(digraph_finish(work->job, &calls, work->count));
    TRY(digraph_find_components(work->job, &calls, &cycles));
    for (size_t head = 0; head < work->count; head++)
        lining->is_inlined[head] &= work->uses[head] == 1 || !cycles.cyclic[cycles.of[head]];
    return EDUCE_OK;
}

/* The rule that may stand for a use of the callee in this one, or NULL. */
static const grammar_rule *body_for(const inliner *lining, const grammar_rule *rule,
                                    uint32_t callee) {
    const grammar_nonterminal *all = lining->work->grammar->nonterminals.items;
    bool would_get_gaps =
        all[callee].lexical && grammar_has_gaps(lining->work->grammar, rule->head);
    if (!lining->is_inlined[callee] || would_get_gaps)
        return NULL;
    const grammar_rule *body = tidy_rule(lining->work, callee, 0);
    return body->child_count && grammar_rule_has(rule, ITEM_AND) ? NULL : body;
}

/* Queues one component of the body for `use`. The body's children begin at `first_child`. */
static educe_status push_body(inliner *lining, const grammar_rule *body, grammar_item use,
                              size_t first_child) {
    size_t before = lining->pending.count;
    uint32_t component = lining->work->grammar->nonterminals.items[body->head].dimension - 1;
    for (size_t i = body->item_count; i--;) {
        grammar_item item = body->items[i];
        component -= item.kind == ITEM_COMMA;
        item.value += item.kind == ITEM_VARIABLE ? first_child : 0;
        item.repeat |= use.repeat;
        if (component == use.component && item.kind != ITEM_COMMA)
            TRY(VEC_PUSH(lining->work->job, lining->pending, item));
    }
    if (lining->pending.count > before)
        lining->pending.items[lining->pending.count - 1].glued = use.glued;
    return EDUCE_OK;
}

static educe_status inline_calls(inliner *lining, const grammar_rule *rule) {
    educe_job *job = lining->work->job;
    for (size_t i = 0; i < rule->item_count; i++) {
        TRY(VEC_PUSH(job, lining->pending, rule->items[i]));
        while (lining->pending.count) {
            grammar_item item = lining->pending.items[--lining->pending.count];
            const grammar_rule *body =
                item.kind == ITEM_CALL ? body_for(lining, rule, item.value) : NULL;
            bool stacks_repeats =
                body && item.repeat && body->item_count == 1 && body->items[0].repeat;
            if (!body || (item.repeat && body->item_count > 1) ||
                (stacks_repeats && lining->work->glues_rules)) {
                TRY(VEC_PUSH(job, lining->items, item));
                continue;
            }
            TRY(push_body(lining, body, item, lining->children.count));
            TRY(VEC_APPEND(job, lining->children, body->children, body->child_count));
            lining->changed = true;
        }
    }
    return EDUCE_OK;
}

static educe_status inline_child(inliner *lining, uint32_t child, const grammar_rule *body) {
    educe_job *job = lining->work->job;
    for (size_t i = lining->items.count; i--;) {
        grammar_item item = lining->items.items[i];
        if (item.kind == ITEM_VARIABLE && item.value == child)
            TRY(push_body(lining, body, item, lining->children.count));
        else
            TRY(VEC_PUSH(job, lining->pending, item));
    }
    TRY(VEC_APPEND(job, lining->children, body->children, body->child_count));
    uint32_t *gone = lining->children.items + child;
    memmove(gone, gone + 1, (--lining->children.count - child) * sizeof *gone);
    for (lining->items.count = 0; lining->pending.count;) {
        grammar_item item = lining->pending.items[--lining->pending.count];
        item.value -= item.kind == ITEM_VARIABLE && item.value > child;
        TRY(VEC_PUSH(job, lining->items, item));
    }
    lining->changed = true;
    return EDUCE_OK;
}

/* A child that is copied must not be replaced by items that would each choose anew. */
static educe_status inline_children(inliner *lining, const grammar_rule *rule) {
    const grammar_nonterminal *all = lining->work->grammar->nonterminals.items;
    for (uint32_t child = 0; child < lining->children.count;) {
        uint32_t callee = lining->children.items[child], uses = 0;
        const grammar_rule *body = body_for(lining, rule, callee);
        for (size_t i = 0; body && i < lining->items.count; i++)
            uses += lining->items.items[i].kind == ITEM_VARIABLE &&
                    lining->items.items[i].value == child;
        if (body && (uses == all[callee].dimension ||
                     is_fixed(body, !grammar_rule_copies(lining->work->grammar, body))))
            TRY(inline_child(lining, child, body));
        else
            child++;
    }
    return EDUCE_OK;
}

static educe_status reduce_term(educe_job *job, grammar_items *items) {
    AUTO_FREE vec_u32 term = {0};
    AUTO_FREE vec_u32 normal = {0};
    for (size_t i = 0; i < items->count; i++)
        TRY(VEC_PUSH(job, term,
                     items->items[i].value | (items->items[i].kind == ITEM_CALL ? CALL_MARK : 0)));
    TRY(lambda_normalise(job, term.items, term.count, &normal));
    items->count = normal.count;
    for (size_t i = 0; i < normal.count; i++)
        items->items[i] = normal.items[i] & CALL_MARK
                              ? item_call(normal.items[i] & ~CALL_MARK, REPEAT_ONCE)
                              : item_token(normal.items[i]);
    return EDUCE_OK;
}

static educe_status inline_into(inliner *lining, uint32_t head, size_t i) {
    tidier *work = lining->work;
    grammar_rule rule = *tidy_rule(work, head, i);
    lining->items.count = lining->children.count = 0;
    lining->changed = false;
    TRY(VEC_APPEND(work->job, lining->children, rule.children, rule.child_count));
    TRY(inline_calls(lining, &rule));
    TRY(inline_children(lining, &rule));
    if (work->grammar->letters.unit == EDUCE_GRAMMAR_LAMBDA)
        TRY(reduce_term(work->job, &lining->items));
    if (!lining->changed && lining->items.count == rule.item_count)
        return EDUCE_OK;
    return tidy_replace(work, i,
                        (grammar_rule){head, lining->items.count, lining->children.count,
                                       lining->items.items, lining->children.items});
}

/* A nonterminal of one use gets its own turn only if it could not be inlined there after all, so a
 * long chain is copied once. */
educe_status tidy_inline(tidier *work) {
    AUTO(inliner_release) inliner lining = {.work = work};
    AUTO_FREE vec_u32 heads = {0};
    TRY(choose_inlined(&lining));
    for (uint32_t head = 0; head < work->count; head++)
        if (!lining.is_inlined[head] || work->uses[head] > 1)
            TRY(VEC_PUSH(work->job, heads, head));
    for (size_t next = 0; next < heads.count; next++) {
        for (size_t i = 0; i < tidy_rule_count(work, heads.items[next]); i++) {
            TRY(inline_into(&lining, heads.items[next], i));
            const grammar_rule *rule = tidy_rule(work, heads.items[next], i);
            for (size_t k = 0; k < rule->item_count; k++) {
                uint32_t callee = item_callee(rule, rule->items[k]);
                if (callee == GRAMMAR_NONE || !lining.is_inlined[callee] ||
                    work->uses[callee] > 1 ||
                    (rule->items[k].kind == ITEM_CALL && !rule->items[k].repeat &&
                     body_for(&lining, rule, callee)))
                    continue;
                lining.is_inlined[callee] = false;
                TRY(VEC_PUSH(work->job, heads, callee));
            }
        }
    }
    return EDUCE_OK;
}

/* A rule that only passes on a nonterminal used nowhere else gives way to that one's rules. The
 * nonterminals are numbered in the order of first use, so its head has been placed before. */
educe_status tidy_splice(tidier *work) {
    AUTO_FREE uint32_t *owners = NULL;
    TRY(ALLOCATE(work->job, owners, work->count));
    for (uint32_t head = 0; head < work->count; head++)
        owners[head] = head;
    for (uint32_t head = 0; head < work->count; head++) {
        for (size_t i = 0; i < tidy_rule_count(work, head); i++) {
            grammar_rule *rule = tidy_rule(work, head, i);
            uint32_t callee = tidy_unit_callee(work->grammar, rule);
            rule->head = owners[head];
            if (callee == GRAMMAR_NONE || work->uses[callee] != 1 || !is_anonymous(work, callee))
                continue;
            owners[callee] = owners[head];
            tidy_remove(work, rule);
        }
    }
    return EDUCE_OK;
}
