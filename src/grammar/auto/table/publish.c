/* Slots that allow the same rules become one nonterminal. One that is its own operand becomes
 * operands with operators between them. Rules that have no gaps, all the way down, become tokens.
 */
#include "grammar/auto/table/publish.h"

#include "grammar/auto/table/publisher.h"

typedef struct {
    publisher out;
    const model *source;
    rule_set lexical; /* the rules without gaps at any depth */
    uint32_t of_rule[MAX_RULES], of_slot[MAX_SLOTS];
    grammar_items items;
} translation;

static void translation_release(translation *state) {
    auto_publisher_release(&state->out);
    free(state->items.items);
}

static bool is_lexical_item(const translation *state, item part) {
    return !item_is_slot(part) ||
           rules_within(&state->source->slots[part.slot].allowed, &state->lexical);
}

static void find_lexical_rules(translation *state) {
    const model *source = state->source;
    for (size_t r = 0; r < source->rule_count; r++)
        if (source->rules[r].alive)
            bits_set(state->lexical.bits, r);
    for (bool shrank = true; shrank;) {
        shrank = false;
        RULES_EACH (r, &state->lexical)
            for (size_t k = 0; k < source->rules[r].item_count; k++)
                if (source->rules[r].items[k].before.allowed ||
                    !is_lexical_item(state, source->rules[r].items[k])) {
                    bits_clear(state->lexical.bits, r);
                    shrank = true;
                }
    }
}

/* Gaps are left implicit if that saves more than the glue that it makes necessary, or if letters
 * must be kept apart, which only implicit gaps can say. */
static bool should_skip(const translation *state) {
    const model *source = state->source;
    size_t common = 0, glued = 0;
    for (size_t r = 0; r < source->rule_count; r++)
        for (size_t k = 1; k < source->rules[r].item_count && source->rules[r].alive; k++) {
            const item *parts = &source->rules[r].items[k - 1];
            bool is_common =
                parts[1].before.allowed &&
                (parts[1].before.allowed & source->layout.common) == source->layout.common;
            common += is_common;
            glued += !is_common && (parts[1].before.allowed || !is_lexical_item(state, parts[0]) ||
                                    !is_lexical_item(state, parts[1]));
        }
    for (size_t letter = 0; letter < BYTESET_SIZE; letter++)
        if (!byteset_is_empty(source->layout.fuses[letter]))
            return common > 0;
    return common > 0 && glued == 0;
}

static bool has_slots(const rule *owner) {
    for (size_t k = 0; k < owner->item_count; k++)
        if (item_is_slot(owner->items[k]))
            return true;
    return false;
}

static bool is_lexical_slot(const translation *state, size_t s) {
    return state->out.skips && rules_within(&state->source->slots[s].allowed, &state->lexical);
}

static educe_status add_item(translation *state, const rule *owner, size_t index,
                             grammar_items *items) {
    item part = owner->items[index];
    if (item_is_slot(part))
        return VEC_PUSH(state->out.job, *items, item_call(state->of_slot[part.slot], REPEAT_ONCE));
    return auto_publish_literal(&state->out, item_text(owner, index), part.caseless, items);
}

static void glue_from(grammar_items *items, size_t first) {
    for (size_t i = first; i < items->count; i++)
        items->items[i].glued = true;
}

/* The end of the run of items from `first` on that have no gaps in or between them. */
static size_t end_of_tight_run(const translation *state, const rule *owner, size_t first,
                               size_t end) {
    size_t k = first + 1;
    while (k < end && !owner->items[k].before.allowed &&
           is_lexical_item(state, owner->items[k - 1]) && is_lexical_item(state, owner->items[k]))
        k++;
    return k;
}

/* Appends the run as one literal, or else as a token of its own. */
static educe_status add_tight_run(translation *state, const rule *owner, size_t first, size_t end) {
    AUTO_FREE grammar_items run = {0};
    bool is_literal = true;
    for (size_t k = first; k < end; k++) {
        TRY(add_item(state, owner, k, &run));
        is_literal &= run.items[run.count - 1].kind == ITEM_TOKEN;
    }
    if (is_literal || end == first + 1) {
        glue_from(&run, 1);
        return VEC_APPEND(state->out.job, state->items, run.items, run.count);
    }
    uint32_t token;
    TRY(auto_publish_nonterminal(&state->out, NULL, true, &token));
    TRY(grammar_add_sequence(state->out.job, state->out.grammar, token, run.items, run.count));
    return VEC_PUSH(state->out.job, state->items, item_call(token, REPEAT_ONCE));
}

/* Appends the items from `first` on, each with the gap before it. */
static educe_status add_items(translation *state, const rule *owner, size_t first, bool lexical) {
    bool has_gaps = state->out.skips && !lexical;
    for (size_t k = first, end; k < owner->item_count; k = end) {
        gap kind = owner->items[k].before;
        size_t gap_start = state->items.count;
        TRY(auto_publish_gap(&state->out, kind, &state->items));
        size_t item_start = state->items.count;
        end = has_gaps ? end_of_tight_run(state, owner, k, owner->item_count) : k + 1;
        TRY(has_gaps ? add_tight_run(state, owner, k, end)
                     : add_item(state, owner, k, &state->items));
        for (size_t i = gap_start;
             i <= item_start && has_gaps && i && !auto_gap_is_implicit(&state->out, kind); i++)
            state->items.items[i].glued = true;
    }
    return EDUCE_OK;
}

static educe_status finish_sequence(translation *state, uint32_t head) {
    TRY(grammar_add_sequence(state->out.job, state->out.grammar, head, state->items.items,
                             state->items.count));
    state->items.count = 0;
    return EDUCE_OK;
}

static educe_status add_call(translation *state, uint32_t head, uint32_t callee) {
    grammar_item call = item_call(callee, REPEAT_ONCE);
    return grammar_add_sequence(state->out.job, state->out.grammar, head, &call, 1);
}

static bool is_lexical_head(const translation *state, uint32_t head) {
    return state->out.grammar->nonterminals.items[head].lexical;
}

/* A literal is written out in each place. */
static educe_status add_alternative(translation *state, uint32_t head, size_t r) {
    const rule *source = &state->source->rules[r];
    if (source->is_token || has_slots(source))
        return add_call(state, head, state->of_rule[r]);
    TRY(add_items(state, source, 0, is_lexical_head(state, head)));
    return finish_sequence(state, head);
}

static educe_status add_alternatives(translation *state, uint32_t head, rule_set rules) {
    RULES_EACH (r, &rules)
        TRY(add_alternative(state, head, r));
    return EDUCE_OK;
}

static bool is_operand(const translation *state, item part, size_t s) {
    return item_is_slot(part) && state->of_slot[part.slot] == state->of_slot[s];
}

/* The rules of the slot that begin with one of its own phrases, and that a loop can stand for. */
static rule_set find_continuations(const translation *state, size_t s) {
    rule_set found = {0};
    RULES_EACH (r, &state->source->slots[s].allowed) {
        const rule *source = &state->source->rules[r];
        if (source->item_count && is_operand(state, source->items[0], s) &&
            (!state->out.skips || is_lexical_slot(state, s) ||
             auto_gap_is_implicit(&state->out, source->items[1].before)))
            bits_set(found.bits, r);
    }
    return found;
}

/* X = X a X | X b | c becomes X = C (a C | b)* with C = c. */
static educe_status add_slot(translation *state, size_t s) {
    const rule_set *allowed = &state->source->slots[s].allowed;
    rule_set continuations = find_continuations(state, s);
    uint32_t head = state->of_slot[s], operand, tail;
    bool lexical = is_lexical_head(state, head);
    if (!rules_count(continuations))
        return add_alternatives(state, head, *allowed);
    TRY(auto_publish_nonterminal(&state->out, NULL, lexical, &operand));
    TRY(auto_publish_nonterminal(&state->out, NULL, lexical, &tail));
    TRY(add_alternatives(state, operand, rules_minus(*allowed, continuations)));
    RULES_EACH (r, &continuations) {
        TRY(add_items(state, &state->source->rules[r], 1, lexical));
        grammar_item *last = &state->items.items[state->items.count - 1];
        if (last->kind == ITEM_CALL && last->value == head)
            last->value = operand;
        TRY(finish_sequence(state, tail));
    }
    bool has_gaps = state->out.skips && !lexical;
    /* An absent loop would leave its gap behind, which matters where rules are glued. */
    grammar_item loop[] = {item_call(operand, REPEAT_ONCE),
                           item_call(tail, has_gaps ? REPEAT_PLUS : REPEAT_STAR)};
    if (has_gaps)
        TRY(add_call(state, head, operand));
    return grammar_add_sequence(state->out.job, state->out.grammar, head, loop, COUNT_OF(loop));
}

static bool is_lone_token(const model *source, size_t s) {
    const rule_set *allowed = &source->slots[s].allowed;
    return rules_count(*allowed) == 1 &&
           source->rules[auto_shortest_rule(source, allowed)].is_token;
}

static educe_status number_nonterminals(translation *state) {
    const model *source = state->source;
    for (size_t r = 0; r < source->rule_count; r++) {
        const rule *numbered = &source->rules[r];
        if (numbered->alive && numbered->is_token)
            TRY(auto_publish_token(&state->out, numbered, &state->of_rule[r]));
        else if (numbered->alive)
            TRY(auto_publish_nonterminal(&state->out, NULL,
                                         state->out.skips && rules_have(&state->lexical, r),
                                         &state->of_rule[r]));
    }
    for (size_t s = 0; s < source->slot_count; s++) {
        if (!auto_is_first_of_its_row(source, s))
            continue;
        if (is_lone_token(source, s))
            state->of_slot[s] =
                state->of_rule[auto_shortest_rule(source, &source->slots[s].allowed)];
        else
            TRY(auto_publish_nonterminal(&state->out, NULL, is_lexical_slot(state, s),
                                         &state->of_slot[s]));
        for (size_t other = s; other < source->slot_count; other++)
            if (source->slots[other].alive &&
                rules_equal(&source->slots[other].allowed, &source->slots[s].allowed))
                state->of_slot[other] = state->of_slot[s];
    }
    return EDUCE_OK;
}

static educe_status add_start(translation *state) {
    const model *source = state->source;
    publisher *out = &state->out;
    grammar_layout *ends = &out->grammar->layout;
    ends->glued_start = out->skips && !auto_gap_is_implicit(out, source->lead);
    ends->glued_end = out->skips && !auto_gap_is_implicit(out, source->trail);
    TRY(auto_publish_nonterminal(out, NULL, false, &out->grammar->start));
    if (source->has_empty_word) {
        TRY(auto_publish_gap(out, source->lead, &state->items));
        TRY(finish_sequence(state, out->grammar->start));
    }
    TRY(auto_publish_gap(out, source->lead, &state->items));
    grammar_item root = item_call(state->of_slot[ROOT_SLOT], REPEAT_ONCE);
    root.glued = ends->glued_start && state->items.count;
    TRY(VEC_PUSH(out->job, state->items, root));
    size_t count = state->items.count;
    TRY(auto_publish_gap(out, source->trail, &state->items));
    if (ends->glued_end)
        glue_from(&state->items, count);
    return finish_sequence(state, out->grammar->start);
}

educe_status auto_publish(educe_job *job, const learner *l, educe_grammar **out) {
    AUTO(translation_release)
    translation state = {.out = {.job = job, .learner = l}, .source = l->model};
    find_lexical_rules(&state);
    TRY(auto_publisher_start(job, l, should_skip(&state), &state.out));
    TRY(number_nonterminals(&state));
    TRY(add_start(&state));
    for (size_t s = 0; s < l->model->slot_count; s++)
        if (auto_is_first_of_its_row(l->model, s) && !is_lone_token(l->model, s))
            TRY(add_slot(&state, s));
    for (size_t r = 0; r < l->model->rule_count; r++) {
        const rule *source = &l->model->rules[r];
        if (!source->alive || source->is_token)
            continue;
        TRY(add_items(&state, source, 0, is_lexical_head(&state, state.of_rule[r])));
        TRY(finish_sequence(&state, state.of_rule[r]));
    }
    TRY(grammar_validate(job, state.out.grammar));
    *out = TAKE(state.out.grammar);
    return EDUCE_OK;
}
