/* Puts the stand-ins' patterns into a grammar of cores. */

#include "grammar/auto/lenses/view.h"
#include "grammar/lower/lower.h"
#include "grammar/tidy/present.h"

typedef struct {
    educe_job *job;
    const view *seen;
    const educe_grammar *source;
    educe_grammar *lifted;
    uint32_t first_own; /* the number that the source's first nonterminal gets */
} lifter;

static educe_status copy_class(lifter *l, uint32_t class, uint32_t *copy) {
    grammar_class set = grammar_class_of(l->source, class);
    return grammar_add_class(l->job, l->lifted, set.ranges, set.count, false, copy);
}

/* The letters of the class that stand for themselves. */
static educe_status add_raw_letters(lifter *l, grammar_class set, uint32_t group) {
    AUTO_FREE VEC(grammar_range) raw = {0};
    for (size_t i = 0; i < set.count && !l->seen->is_closed; i++)
        if (is_raw(set.ranges[i].first))
            TRY(VEC_PUSH(l->job, raw,
                         (grammar_range){set.ranges[i].first,
                                         MIN(set.ranges[i].last, (uint32_t)DRAFT_CUT - 1)}));
    if (!raw.count)
        return EDUCE_OK;
    grammar_item letters;
    TRY(grammar_add_letters(l->job, l->lifted, raw.items, raw.count, &letters));
    return grammar_add_sequence(l->job, l->lifted, group, &letters, 1);
}

/* A class such as [^"] has the stand-ins only by accident, along with those that are not in use. */
static educe_status lift_letters(lifter *l, grammar_item item, bool is_lexical, grammar_item *out) {
    const view *seen = l->seen;
    grammar_range room;
    grammar_class set = grammar_item_letters(l->source, item, &room);
    size_t members = 0, only = 0;
    for (size_t i = 0; i < seen->stand_ins.count; i++)
        if (grammar_class_has(set, FIRST_STAND_IN + i))
            only = members++ ? only : i;
    *out = item;
    if (!seen->is_closed && (!members || grammar_class_has(set, FIRST_STAND_IN + MOST_STAND_INS)))
        return item.kind == ITEM_CLASS ? copy_class(l, item.value, &out->value) : EDUCE_OK;
    if (item.kind == ITEM_TOKEN && members) {
        *out = seen->stand_ins.items[only].pattern;
        return EDUCE_OK;
    }
    out->kind = ITEM_CALL;
    TRY(grammar_add_group(l->job, l->lifted, is_lexical, &out->value));
    for (size_t i = 0; i < seen->stand_ins.count; i++)
        if (grammar_class_has(set, FIRST_STAND_IN + i))
            TRY(grammar_add_sequence(l->job, l->lifted, out->value,
                                     &seen->stand_ins.items[i].pattern, 1));
    return add_raw_letters(l, set, out->value);
}

static educe_status lift_rule(lifter *l, const grammar_rule *rule) {
    AUTO_FREE grammar_items items = {0};
    uint32_t head = l->first_own + rule->head;
    for (size_t i = 0; i < rule->item_count; i++) {
        grammar_item given = rule->items[i], item = item_call(l->first_own + given.value, 0);
        if (given.kind != ITEM_CALL)
            TRY(lift_letters(l, given, l->lifted->nonterminals.items[head].lexical, &item));
        item.repeat = given.repeat;
        item.glued = given.glued && !l->seen->is_closed;
        TRY(VEC_PUSH(l->job, items, item));
    }
    return grammar_add_sequence(l->job, l->lifted, head, items.items, items.count);
}

static educe_status lift_layout(lifter *l) {
    const grammar_layout *given = &l->source->layout;
    grammar_layout *layout = &l->lifted->layout;
    layout->skip = given->skip == GRAMMAR_NONE ? GRAMMAR_NONE : l->first_own + given->skip;
    layout->glued_start = given->glued_start;
    layout->glued_end = given->glued_end;
    for (size_t i = 0; i < given->apart.count; i++) {
        grammar_apart pair;
        TRY(copy_class(l, given->apart.items[i].left, &pair.left));
        TRY(copy_class(l, given->apart.items[i].right, &pair.right));
        TRY(VEC_PUSH(l->job, layout->apart, pair));
    }
    return EDUCE_OK;
}

/* What a method took for the tokens of a closed view, and its names, mean nothing to a reader. */
static educe_status lift_nonterminals(lifter *l) {
    for (size_t i = 0; i < l->source->nonterminals.count; i++) {
        grammar_nonterminal own = l->source->nonterminals.items[i];
        own.except += own.except == GRAMMAR_NONE ? 0 : l->first_own;
        own.comment = NULL;
        own.name = l->seen->is_closed ? NULL : own.name;
        own.lexical &= !l->seen->is_closed;
        TRY(grammar_add_like(l->job, l->lifted, own, &(uint32_t){0}));
    }
    l->lifted->start = l->first_own + l->source->start;
    return EDUCE_OK;
}

/* Patterns of guesses that came to nothing must not be shown. */
static educe_status forget_unused_names(educe_job *job, educe_grammar *grammar) {
    AUTO(digraph_release) digraph calls = {0};
    AUTO_FREE bool *is_used = NULL;
    AUTO_FREE vec_u32 pending = {0};
    TRY(grammar_call_graph(job, grammar, &calls));
    TRY(ALLOCATE(job, is_used, grammar->nonterminals.count));
    TRY(VEC_PUSH(job, pending, grammar->start));
    if (grammar->layout.skip != GRAMMAR_NONE)
        TRY(VEC_PUSH(job, pending, grammar->layout.skip));
    while (pending.count) {
        uint32_t next = pending.items[--pending.count];
        if (!is_used[next])
            DIGRAPH_EACH (&calls, next, callee)
                TRY(VEC_PUSH(job, pending, callee));
        is_used[next] = true;
    }
    for (size_t i = 0; i < grammar->nonterminals.count; i++)
        if (!is_used[i])
            grammar->nonterminals.items[i].name = NULL;
    return EDUCE_OK;
}

/* Reading its text back leaves only the marks that it uses, and proves that the file will open. */
static educe_status reread(educe_job *job, const educe_grammar *grammar, educe_grammar **out) {
    AUTO_FREE text_buffer text = {0};
    educe_status status = educe_grammar_write(job, grammar, text_writer(&text));
    TRY(text_finish(job, &text));
    TRY(status);
    status = educe_grammar_read(job, NULL, text.bytes, text.size, out);
    return status == EDUCE_BAD_INPUT ? EDUCE_OK : status;
}

educe_status view_lift(educe_job *job, const view *v, const educe_grammar *of_cores,
                       educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *plain = NULL;
    AUTO(grammar_release) educe_grammar *lifted = NULL;
    AUTO(grammar_release) educe_grammar *sound = NULL;
    if (v->is_closed)
        TRY(grammar_make_plain(job, of_cores, &plain));
    TRY(grammar_copy(job, v->parts, &lifted));
    lifter l = {job, v, plain ? plain : of_cores, lifted, lifted->nonterminals.count};
    TRY(lift_nonterminals(&l));
    TRY(lift_layout(&l));
    for (size_t i = 0; i < l.source->rules.count; i++)
        TRY(lift_rule(&l, &l.source->rules.items[i]));
    TRY(forget_unused_names(job, lifted));
    TRY(reread(job, lifted, &sound));
    if (!sound)
        return EDUCE_OK;
    TRY(grammar_present(job, sound, out));
    /* An example would lack its fields, and so be wrong. */
    for (size_t i = 0; i < (*out)->nonterminals.count && marks_have_spans(&sound->letters.lenses);
         i++)
        (*out)->nonterminals.items[i].comment = NULL;
    return EDUCE_OK;
}
