/* A nonterminal gets a definition if it is called twice or is long. Others are written in place. */
#include "grammar/tidy/present.h"

#include "grammar/tidy/examples.h"
#include "grammar/tidy/names.h"
#include "grammar/tidy/sketch.h"
#include "grammar/tidy/tidy.h"

/* In terms. */
enum {
    TINY_GROUP = 3, /* is written in place however often it is called */
    LONG_GROUP = 10,
    LONG_TOKEN_GROUP = 40
};

typedef struct {
    const educe_grammar *grammar;
    size_t count; /* of the nonterminals at the time */
    grammar_index index;
    uint32_t *uses;
    bool *defined;
} outline;

static void outline_release(outline *o) {
    grammar_index_release(&o->index);
    free(o->uses);
    free(o->defined);
}

static size_t rule_count(const outline *o, uint32_t head) {
    return o->index.first[head + 1] - o->index.first[head];
}

static const grammar_rule *rule_of(const outline *o, uint32_t head, size_t i) {
    return &o->grammar->rules.items[o->index.rules[o->index.first[head] + i]];
}

/* A token in a rule with gaps always has a definition. */
static educe_status outline_make(educe_job *job, const educe_grammar *grammar, outline *o) {
    const grammar_nonterminal *all = grammar->nonterminals.items;
    size_t count = grammar->nonterminals.count;
    o->grammar = grammar;
    o->count = count;
    TRY(grammar_index_rules(job, grammar, &o->index));
    TRY(ALLOCATE(job, o->uses, count));
    TRY(ALLOCATE(job, o->defined, count));
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        for (size_t k = 0; k < rule->item_count; k++) {
            uint32_t callee = rule->items[k].value;
            if (rule->items[k].kind == ITEM_CALL)
                o->uses[callee] +=
                    1 + (all[callee].lexical && grammar_has_gaps(grammar, rule->head));
        }
    }
    for (uint32_t head = 0; head < count; head++)
        if (all[head].except != GRAMMAR_NONE)
            o->uses[all[head].except]++;
    for (uint32_t head = 0; head < count; head++)
        o->defined[head] = all[head].name || all[head].except != GRAMMAR_NONE ||
                           head == grammar->start || o->uses[head] > 1;
    return EDUCE_OK;
}

/* With the groups in it counted as `weights` has them. */
static size_t weight_of(const outline *o, uint32_t head, const uint32_t *weights) {
    size_t weight = 0;
    for (size_t i = 0; i < rule_count(o, head); i++) {
        const grammar_rule *rule = rule_of(o, head, i);
        for (size_t at = 0; at < rule->item_count; at += sketch_term_size(o->grammar, rule, at)) {
            uint32_t callee = rule->items[at].value;
            bool is_group = rule->items[at].kind == ITEM_CALL && !o->defined[callee];
            weight += !is_group ? 1 : weights ? weights[callee] : LONG_GROUP;
        }
    }
    return weight;
}

/* A list is worth its name, however short. */
static bool is_shared_tiny_group(const outline *o, grammar_item call) {
    const grammar_nonterminal *all = o->grammar->nonterminals.items;
    if (call.kind != ITEM_CALL || o->uses[call.value] < 2 || call.value == o->grammar->start ||
        all[call.value].name || all[call.value].lexical)
        return false;
    for (size_t i = 0; i < rule_count(o, call.value); i++)
        for (size_t k = 0; k < rule_of(o, call.value, i)->item_count; k++) {
            grammar_item part = rule_of(o, call.value, i)->items[k];
            if (part.kind == ITEM_CALL &&
                (part.value >= o->count || part.value == call.value || part.repeat & REPEAT_PLUS))
                return false;
        }
    return weight_of(o, call.value, NULL) <= TINY_GROUP;
}

/* A group is written in place only if it is called once, so each call of a tiny one gets a copy. */
static educe_status copy_tiny_groups(educe_job *job, educe_grammar *grammar) {
    AUTO(outline_release) outline o = {0};
    TRY(outline_make(job, grammar, &o));
    for (size_t i = 0, count = grammar->rules.count; i < count; i++)
        for (size_t k = 0; k < grammar->rules.items[i].item_count; k++) {
            grammar_item call = grammar->rules.items[i].items[k], *items = NULL;
            if (!is_shared_tiny_group(&o, call))
                continue;
            TRY(grammar_edit_items(job, grammar, &grammar->rules.items[i], &items));
            TRY(grammar_add_group(job, grammar, false, &items[k].value));
            for (size_t r = 0; r < rule_count(&o, call.value); r++) {
                grammar_rule copied = *rule_of(&o, call.value, r);
                TRY(grammar_add_sequence(job, grammar, items[k].value, copied.items,
                                         copied.item_count));
            }
        }
    return EDUCE_OK;
}

/* A group has a higher number than its caller, so its weight is known by the caller's turn. */
static educe_status name_definitions(educe_job *job, educe_grammar *grammar) {
    AUTO(outline_release) outline o = {0};
    AUTO_FREE uint32_t *weights = NULL;
    TRY(outline_make(job, grammar, &o));
    TRY(ALLOCATE(job, weights, grammar->nonterminals.count));
    for (uint32_t head = grammar->nonterminals.count; head--;) {
        bool is_lexical = grammar->nonterminals.items[head].lexical;
        weights[head] = MAX(weight_of(&o, head, weights), 1);
        o.defined[head] |=
            o.uses[head] && weights[head] >= (is_lexical ? LONG_TOKEN_GROUP : LONG_GROUP);
    }
    return grammar_name_rules(job, grammar, o.defined);
}

educe_status grammar_present(educe_job *job, const educe_grammar *plain, educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *shared = NULL;
    AUTO(grammar_release) educe_grammar *spliced = NULL;
    TRY(grammar_tidy_and_share(job, plain, &shared));
    TRY(copy_tiny_groups(job, shared));
    TRY(grammar_splice_groups(job, shared, &spliced));
    TRY(name_definitions(job, spliced));
    TRY(grammar_add_examples(job, spliced));
    *out = TAKE(spliced);
    return EDUCE_OK;
}
