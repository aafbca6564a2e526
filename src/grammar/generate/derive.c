#include "grammar/generate/derive.h"

/* One letter of a class in this many is any member, and not one of ASCII text. */
enum {
    RARE_LETTER = 64,
    SMALL_SLACK = 12,
    RARE_LONG_GAP = 16
};

void derivation_release(derivation *work) {
    educe_grammar_free(work->menu.grammar);
    void *arrays[] = {work->route.items,  work->tokens.items, work->boundaries.items,
                      work->frames.items, work->tuples.items, work->rules_used.items,
                      work->spans.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static inline uint32_t below(derivation *work, uint32_t bound) {
    return rng_below(&work->random, bound);
}

static inline uint32_t pick(derivation *work, menu_choice choice) {
    return choice.numbers[choice.count > 1 ? below(work, choice.count) : 0];
}

static inline uint32_t pick_letter(derivation *work, uint32_t class) {
    menu_choice usual = work->menu.usual[class];
    uint64_t bits = rng_next(&work->random);
    if (usual.count && bits % RARE_LETTER)
        return usual.numbers[(bits >> 32) * usual.count >> 32];
    grammar_class set = grammar_class_of(work->menu.grammar, class);
    grammar_range range = set.ranges[below(work, set.count)];
    return range.first + below(work, range.last - range.first + 1);
}

/* The more slack there is, the less likely a rule that cannot use it. */
static inline uint32_t pick_rule(derivation *work, uint32_t nonterminal, uint32_t *slack,
                                 uint32_t turn) {
    const menu_choice *choices = work->menu.choices[nonterminal];
    uint32_t rule = choices[RULES_ALL].numbers[0];
    if (turn) {
        rule = work->route.items[turn - 1].rule;
    } else if (choices[RULES_ALL].count > 1) {
        rule_list list = !*slack                   ? RULES_ENDING
                         : below(work, *slack + 1) ? RULES_GROWING
                                                   : RULES_ALL;
        rule = pick(work, choices[list]);
        if (work->menu.rules[rule].extra_length > work->room)
            rule = pick(work, choices[RULES_SHORTEST]);
        *slack -= *slack > 0;
    }
    work->room -= work->menu.rules[rule].extra_length;
    return rule;
}

static inline uint32_t take_slack(derivation *work, derive_frame *frame, const menu_item *item) {
    if (item->slack == SLACK_NONE)
        return 0;
    if (item->slack != SLACK_SHARE) {
        bool has_none = item->slack == SLACK_GAP && below(work, RARE_LONG_GAP);
        return has_none ? 0 : below(work, SMALL_SLACK);
    }
    uint32_t share = frame->slack;
    if (frame->sharers > 1 && share)
        share = below(work, 2 * share / frame->sharers + 1);
    frame->sharers -= frame->sharers > 0;
    frame->slack -= share;
    return share;
}

static inline uint32_t pick_repetitions(derivation *work, const menu_item *item, uint32_t *slack,
                                        bool is_forced) {
    uint32_t least = item->repeat == REPEAT_PLUS, more = 0;
    if (!*slack) {
        more = !item->recurs && below(work, 2);
    } else if (item->repeat == REPEAT_OPTIONAL) {
        more = below(work, *slack + 2) > 0;
    } else {
        uint32_t digits = 32 - __builtin_clz(*slack);
        more = below(work, item->can_grow ? digits + 2 : *slack + 2);
    }
    more = MAX(more, is_forced && !least);
    if ((int64_t)more * item->least_length > work->room)
        more = work->room > 0 ? work->room / item->least_length : 0;
    if (item->least_length == COST_NEVER)
        more = 0;
    work->room -= (int64_t)more * item->least_length;
    *slack -= MIN(*slack, more);
    return least + more;
}

/* The turn that is forced on what the item stands for, plus one for the item itself; or 0. */
static inline uint32_t turn_at(const derivation *work, uint32_t turn, const menu_item *item) {
    if (!turn)
        return 0;
    derive_turn forced = work->route.items[turn - 1];
    return item - work->menu.rules[forced.rule].items == forced.item ? turn + 1 : 0;
}

static inline uint32_t within_route(const derivation *work, uint32_t turn) {
    return turn <= work->route.count ? turn : 0;
}

static educe_status add_tuple(educe_job *job, derivation *work, uint32_t nonterminal) {
    TRY(VEC_PUSH(job, work->tuples,
                 (derive_tuple){nonterminal, GRAMMAR_NONE, .first_span = work->spans.count}));
    for (size_t i = 0; i < work->menu.grammar->nonterminals.items[nonterminal].dimension; i++)
        TRY(VEC_PUSH(job, work->spans, (derive_span){GRAMMAR_NONE, GRAMMAR_NONE}));
    return EDUCE_OK;
}

/* Gives the tuple its rule, and the rule's children their slack. */
static educe_status begin_tuple(educe_job *job, derivation *work, uint32_t tuple, uint32_t number) {
    const grammar_rule *rule = &work->menu.grammar->rules.items[number];
    const menu_rule *described = &work->menu.rules[number];
    uint32_t first_child = work->tuples.count, turn = work->tuples.items[tuple].turn;
    for (size_t i = 0; i < rule->child_count; i++)
        TRY(add_tuple(job, work, rule->children[i]));
    derive_frame sharing = {.slack = work->tuples.items[tuple].slack,
                            .sharers = described->sharers};
    for (const menu_item *item = described->items; item < described->items + rule->item_count;
         item++) {
        if (item->kind != ITEM_VARIABLE)
            continue;
        derive_tuple *child = &work->tuples.items[first_child + item->value];
        child->slack += take_slack(work, &sharing, item);
        child->turn += within_route(work, turn_at(work, turn, item));
    }
    derive_tuple *own = &work->tuples.items[tuple];
    own->rule = number;
    own->first_child = first_child;
    own->slack = sharing.slack;
    return EDUCE_OK;
}

static bool ends_line(const menu_item *item) {
    return item->kind == ITEM_COMMA || item->kind == ITEM_AND;
}

/* The conjunct on the route, or any. */
static uint32_t pick_conjunct(derivation *work, const menu_rule *rule, uint32_t turn) {
    uint32_t count = 1;
    for (size_t i = 0; i < rule->item_count; i++) {
        if (turn_at(work, turn, &rule->items[i]))
            return count - 1;
        count += rule->items[i].kind == ITEM_AND;
    }
    return below(work, count);
}

static educe_status push_line(educe_job *job, derivation *work, uint32_t tuple,
                              uint32_t component) {
    derive_tuple *own = &work->tuples.items[tuple];
    const menu_rule *rule = &work->menu.rules[own->rule];
    derive_frame frame = {.at = rule->items,
                          .slack = below(work, own->slack + 1),
                          .turn = own->turn,
                          .span = own->first_span + component,
                          .tuple = tuple};
    if (work->menu.grammar->nonterminals.items[own->nonterminal].dimension == 1) {
        component = pick_conjunct(work, rule, own->turn);
        frame.slack = own->slack;
    }
    own->slack -= frame.slack;
    while (component)
        component -= ends_line(frame.at++);
    for (frame.end = frame.at; frame.end < rule->items + rule->item_count && !ends_line(frame.end);
         frame.end++)
        frame.sharers += frame.end->slack == SLACK_SHARE && frame.end->kind != ITEM_VARIABLE;
    work->spans.items[frame.span].start = work->tokens.count;
    return VEC_PUSH(job, work->frames, frame);
}

static inline educe_status note_rule(educe_job *job, derivation *work, uint32_t rule) {
    work->effort++;
    return work->notes_rules ? VEC_PUSH(job, work->rules_used, rule) : EDUCE_OK;
}

static educe_status write_variable(educe_job *job, derivation *work, uint32_t tuple,
                                   uint32_t component) {
    derive_tuple *own = &work->tuples.items[tuple];
    derive_span span = work->spans.items[own->first_span + component];
    if (span.end != GRAMMAR_NONE) {
        TRY(VEC_RESERVE(job, work->tokens, work->tokens.count + span.end - span.start));
        for (size_t i = span.start; i < span.end; i++)
            work->tokens.items[work->tokens.count++] = work->tokens.items[i];
        return EDUCE_OK;
    }
    if (own->rule == GRAMMAR_NONE) {
        uint32_t rule = pick_rule(work, own->nonterminal, &own->slack, own->turn);
        TRY(note_rule(job, work, rule));
        TRY(begin_tuple(job, work, tuple, rule));
    }
    return push_line(job, work, tuple, component);
}

static educe_status call_as_tuple(educe_job *job, derivation *work, uint32_t rule, uint32_t slack,
                                  uint32_t turn) {
    uint32_t tuple = work->tuples.count;
    TRY(add_tuple(job, work, work->menu.grammar->rules.items[rule].head));
    work->tuples.items[tuple].slack = slack;
    work->tuples.items[tuple].turn = turn;
    TRY(begin_tuple(job, work, tuple, rule));
    return push_line(job, work, tuple, 0);
}

static inline educe_status write_letters(educe_job *job, derivation *work, const menu_item *item,
                                         uint32_t count) {
    TRY(VEC_RESERVE(job, work->tokens, work->tokens.count + count));
    while (count--)
        work->tokens.items[work->tokens.count++] =
            item->kind == ITEM_TOKEN ? item->value : pick_letter(work, item->value);
    return EDUCE_OK;
}

static inline __attribute__((always_inline)) educe_status
call(educe_job *job, derivation *work, uint32_t nonterminal, uint32_t slack, uint32_t turn) {
    uint32_t number = pick_rule(work, nonterminal, &slack, turn);
    const menu_rule *rule = &work->menu.rules[number];
    TRY(note_rule(job, work, number));
    if (!rule->is_plain)
        return call_as_tuple(job, work, number, slack, turn);
    if (rule->is_text) {
        for (size_t i = 0; i < rule->item_count; i++)
            TRY(write_letters(job, work, &rule->items[i], 1));
        return EDUCE_OK;
    }
    TRY(VEC_RESERVE(job, work->frames, work->frames.count + 1));
    work->frames.items[work->frames.count++] = (derive_frame){
        rule->items,         rule->items + rule->item_count, slack, rule->sharers, .turn = turn,
        .span = GRAMMAR_NONE};
    return EDUCE_OK;
}

static inline educe_status repeat_call(educe_job *job, derivation *work, derive_frame *frame) {
    const menu_item *item = frame->at;
    bool is_last = !--frame->repetitions;
    frame->at += is_last;
    uint32_t turn = is_last ? within_route(work, turn_at(work, frame->turn, item)) : 0;
    uint32_t slack = frame->slack_each;
    /* A frame with nothing left to do need not be returned to. */
    work->frames.count -= (frame->at == frame->end) & (frame->span == GRAMMAR_NONE);
    return call(job, work, item->value, slack, turn);
}

/* Goes on with the top frame until it ends or pushes another. */
static inline educe_status run_frame(educe_job *job, derivation *work) {
    derive_frame *frame = &work->frames.items[work->frames.count - 1];
    for (; !frame->repetitions; frame->at++) {
        const menu_item *item = frame->at;
        if (item == frame->end) {
            if (frame->span != GRAMMAR_NONE)
                work->spans.items[frame->span].end = work->tokens.count;
            work->frames.count--;
            return EDUCE_OK;
        }
        if (item->kind == ITEM_TOKEN && !item->repeat) {
            TRY(VEC_PUSH(job, work->tokens, item->value));
        } else if (item->kind == ITEM_BOUNDARY || (item->slack == SLACK_GAP && work->is_tight)) {
            TRY(VEC_PUSH(job, work->boundaries, (uint32_t)work->tokens.count));
        } else if (item->kind == ITEM_VARIABLE) {
            frame->at++;
            return write_variable(job, work,
                                  work->tuples.items[frame->tuple].first_child + item->value,
                                  item->component);
        } else {
            uint32_t slack = take_slack(work, frame, item), count = 1;
            if (item->repeat)
                count = pick_repetitions(work, item, &slack, turn_at(work, frame->turn, item));
            if (item->kind == ITEM_CALL && count) {
                frame->repetitions = count;
                frame->slack_each = count > 1 ? slack / count : slack;
                break;
            }
            TRY(write_letters(job, work, item, count));
        }
    }
    return repeat_call(job, work, frame);
}

educe_status derive(educe_job *job, derivation *work, uint32_t nonterminal, uint32_t slack,
                    bool *finished) {
    /* A lambda term's length is judged later, by its constants. */
    bool counts_tokens = work->menu.grammar->letters.unit != EDUCE_GRAMMAR_LAMBDA;
    size_t most_tokens = counts_tokens ? work->max_length : DERIVE_MAX_EFFORT;
    work->frames.count = work->tuples.count = work->spans.count = 0;
    work->room = (int64_t)work->max_length - work->menu.least_length;
    TRY(call(job, work, nonterminal, slack, within_route(work, 1)));
    while (work->frames.count && work->tokens.count <= most_tokens &&
           work->effort < DERIVE_MAX_EFFORT)
        TRY(run_frame(job, work));
    *finished = !work->frames.count && work->tokens.count <= most_tokens;
    return EDUCE_OK;
}
