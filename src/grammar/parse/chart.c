/* Earley's algorithm, with one token of lookahead and Leo's shortcut for right recursion.
 *
 * Conjuncts are parsed side by side in one call, which ends where they all do. Tuples are in
 * results.c, and spans in debts.c. Nothing recurses on the input. */
#include "grammar/parse/chart.h"

#include "base/map.h"

#define MAX_CHART_BYTES (UINT64_C(2) << 30)
#define CONJUNCT_ENDED UINT32_MAX
/* Steps that no line has, for other keys of the table of seen items. */
#define CALL_BEGUN UINT32_MAX
#define CALL_ENDED (UINT32_MAX - 1)

enum {
    FEW_LINES = 3,
    LISTS_KEPT = 1 << 12, /* of debts, between inputs: short ones need the same few again */
    ITEMS_BETWEEN_CHECKS = 1 << 16,
    LAST_FIRST_TICK = 1 << 30
};

educe_status chart_init(educe_job *job, chart *work, const educe_grammar *grammar, bool for_trees) {
    TRY(parse_tables_compile(job, grammar, for_trees, &work->tables));
    work->has_details = for_trees || work->tables.has_results;
    TRY(ALLOCATE(job, work->step_marks, work->tables.steps.count));
    TRY(ALLOCATE(job, work->slot_marks, work->tables.slots.count));
    TRY(ALLOCATE(job, work->prediction_rows, work->tables.slots.count));
    return VEC_RESIZE(job, work->predictions, 1);
}

void chart_release(chart *work) {
    parse_tables_release(&work->tables);
    void *arrays[] = {work->arrived.items,       work->agenda.items,
                      work->shifted.items,       work->calls.items,
                      work->details.items,       work->waiters.items,
                      work->links.items,         work->step_marks,
                      work->slot_marks,          work->seen,
                      work->prediction_rows,     work->predictions.items,
                      work->results.items,       work->scratch.items,
                      work->delayed.items,       work->spare_calls.items,
                      work->spare_waiters.items, work->bytes.bytes,
                      work->byte_offsets.items,  work->empty_ends.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    interner_release(&work->arguments);
    *work = (chart){0};
}

static seen_item *probe(const chart *work, chart_item item) {
    uint64_t hash =
        hash_u64(map_pair(item.step ^ item.arguments << 12, item.call + item.arguments));
    for (;; hash++) {
        seen_item *slot = &work->seen[hash & (work->seen_capacity - 1)];
        if (slot->tick != work->tick ||
            (slot->item.call == item.call && slot->item.step == item.step &&
             slot->item.arguments == item.arguments))
            return slot;
    }
}

static educe_status grow_seen(educe_job *job, chart *work) {
    size_t old_capacity = work->seen_capacity, capacity = MAX(64, 2 * old_capacity);
    seen_item *old = work->seen;
    TRY(ALLOCATE(job, work->seen, capacity));
    work->seen_capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].tick == work->tick)
            *probe(work, old[i].item) = old[i];
    free(old);
    return EDUCE_OK;
}

static educe_status hash_item(educe_job *job, chart *work, chart_item item, bool *is_new) {
    if (2 * work->seen_count >= work->seen_capacity)
        TRY(grow_seen(job, work));
    seen_item *slot = probe(work, item);
    *is_new = slot->tick != work->tick;
    if (*is_new) {
        *slot = (seen_item){item, work->tick};
        work->seen_count++;
    }
    return EDUCE_OK;
}

/* Without ambiguity a step rarely has two items at one position, so the first needs no hashing. */
static inline educe_status note_item(educe_job *job, chart *work, chart_item item, bool *is_new) {
    chart_mark *mark = &work->step_marks[item.step];
    *is_new = mark->tick != work->tick;
    if (*is_new)
        *mark = (chart_mark){work->tick, item.call, item.arguments};
    else if (mark->call != item.call || mark->arguments != item.arguments)
        return hash_item(job, work, item, is_new);
    return EDUCE_OK;
}

static inline educe_status schedule(educe_job *job, chart *work, chart_item item) {
    if (!work->tables.steps.items[item.step].actions[work->bucket])
        return EDUCE_OK;
    return VEC_PUSH(job, work->agenda, item);
}

static educe_status add_link(educe_job *job, chart *work, chart_link link, uint32_t *history) {
    link.previous = *history;
    link.end = work->position;
    *history = work->links.count;
    return VEC_PUSH(job, work->links, link);
}

static educe_status take_details(educe_job *job, chart *work, uint32_t call, chart_item *item) {
    const call_detail *detail = &work->details.items[call];
    bool is_whole = true;
    if (work->tables.steps.items[item->step].kind == STEP_VARIABLE) {
        is_whole = work->results.items[detail->result].matched ==
                   work->tables.slots.items[detail->slot].dimension;
        TRY(chart_take_result(job, work, call, item));
    }
    if (!work->tables.for_trees)
        return EDUCE_OK;
    chart_link link = {.child = is_whole ? detail->history : 0, .start = detail->start};
    return add_link(job, work, link, &item->history);
}

/* Moves an item past the call that it waited for. */
static inline educe_status resume(educe_job *job, chart *work, uint32_t call, chart_item item) {
    const parse_step *step = &work->tables.steps.items[item.step];
    if (!step[!step->loops].actions[work->bucket])
        return EDUCE_OK;
    if (work->has_details)
        TRY(take_details(job, work, call, &item));
    item.step += !step->loops;
    return VEC_PUSH(job, work->agenda, item);
}

educe_status chart_new_call(educe_job *job, chart *work, uint32_t slot, uint32_t *call) {
    *call = work->calls.count;
    if (work->has_details)
        TRY(VEC_PUSH(job, work->details, (call_detail){.slot = slot, .start = work->position}));
    return VEC_PUSH(job, work->calls, (chart_call){0});
}

/* With spans a call may end in several ways at one position, one for each list of debts. */
static educe_status resume_owing(educe_job *job, chart *work, chart_item end, chart_item item) {
    item.arguments = end.arguments;
    if (work->has_details)
        work->details.items[end.call].history = end.history;
    return resume(job, work, end.call, item);
}

educe_status chart_wait(educe_job *job, chart *work, uint32_t call, chart_item item) {
    TRY(chart_list(job, work, &work->calls.items[call].waiters, item));
    if (work->calls.items[call].ended != work->tick)
        return EDUCE_OK;
    if (!work->tables.has_spans)
        return resume(job, work, call, item);
    for (size_t i = 0; i < work->empty_ends.count; i++)
        if (work->empty_ends.items[i].call == call)
            TRY(resume_owing(job, work, work->empty_ends.items[i], item));
    return EDUCE_OK;
}

/* The first steps of the slot's lines that suit this bucket, up to a 0. */
static educe_status find_predictions(educe_job *job, chart *work, uint32_t slot, uint32_t *list) {
    const parse_tables *tables = &work->tables;
    if (!work->prediction_rows[slot]) {
        uint32_t row = work->predictions.count;
        TRY(VEC_RESIZE(job, work->predictions, row + BUCKET_COUNT));
        work->prediction_rows[slot] = row;
    }
    size_t cell = work->prediction_rows[slot] + work->bucket;
    if (!work->predictions.items[cell]) {
        uint32_t start = work->predictions.count;
        DIGRAPH_EACH (&tables->lines_of, slot, line) {
            uint32_t step = tables->lines.items[line].first_step;
            if (tables->steps.items[step].actions[work->bucket])
                TRY(VEC_PUSH(job, work->predictions, step));
        }
        TRY(VEC_PUSH(job, work->predictions, 0));
        work->predictions.items[cell] = start;
    }
    *list = work->predictions.items[cell];
    return EDUCE_OK;
}

static educe_status predict(educe_job *job, chart *work, uint32_t slot, uint32_t call,
                            uint32_t debts) {
    const digraph *lines_of = &work->tables.lines_of;
    if (lines_of->first[slot + 1] - lines_of->first[slot] <= FEW_LINES) {
        DIGRAPH_EACH (lines_of, slot, line)
            TRY(schedule(
                job, work,
                (chart_item){work->tables.lines.items[line].first_step, call, .arguments = debts}));
        return EDUCE_OK;
    }
    uint32_t list = 0;
    TRY(find_predictions(job, work, slot, &list));
    for (const uint32_t *step = work->predictions.items + list; *step; step++)
        TRY(VEC_PUSH(job, work->agenda, (chart_item){*step, call, .arguments = debts}));
    return EDUCE_OK;
}

static educe_status call_with_other_debts(educe_job *job, chart *work, uint32_t slot,
                                          chart_item item) {
    chart_item key = {CALL_BEGUN, slot, item.arguments, .history = work->calls.count};
    bool is_new = false;
    TRY(hash_item(job, work, key, &is_new));
    uint32_t call = probe(work, key)->item.history;
    if (is_new) {
        TRY(chart_new_call(job, work, slot, &call));
        TRY(predict(job, work, slot, call, item.arguments));
    }
    return chart_wait(job, work, call, item);
}

educe_status chart_call_slot(educe_job *job, chart *work, uint32_t slot, chart_item item) {
    chart_mark *mark = &work->slot_marks[slot];
    uint32_t debts = work->tables.has_spans ? item.arguments : 0;
    if (mark->tick != work->tick) {
        *mark = (chart_mark){work->tick, .arguments = debts};
        TRY(chart_new_call(job, work, slot, &mark->call));
        TRY(predict(job, work, slot, mark->call, debts));
    } else if (mark->arguments != debts) {
        return call_with_other_debts(job, work, slot, item);
    }
    return chart_wait(job, work, mark->call, item);
}

/* The caller that does nothing but end when this call does, or 0. */
static inline uint32_t tail_caller(const chart *work, uint32_t call) {
    if (work->calls.items[call].top)
        return work->calls.items[call].top;
    const chart_waiter *only = &work->waiters.items[work->calls.items[call].waiters];
    return !only->next && work->tables.steps.items[only->item.step].is_tail ? only->item.call : 0;
}

/* Leo's shortcut. Calls begun at this position are left alone: they may get more waiters. */
static inline uint32_t skip_tail_calls(chart *work, uint32_t call) {
    if (call >= work->first_call_here)
        return call;
    uint32_t top = call;
    for (uint32_t above; top != ROOT_CALL && (above = tail_caller(work, top));)
        top = above;
    while (call != top) {
        uint32_t above = tail_caller(work, call);
        work->calls.items[call].top = top;
        call = above;
    }
    return top;
}

static educe_status note_end(educe_job *job, chart *work, chart_item item, bool is_new) {
    call_detail *detail = &work->details.items[item.call];
    if (is_new)
        detail->history = item.history;
    if (!work->tables.slots.items[detail->slot].has_result)
        return EDUCE_OK;
    return chart_add_way(job, work, item, is_new);
}

static educe_status end_owing(educe_job *job, chart *work, chart_item item) {
    bool is_new = item.call != ROOT_CALL || !item.arguments;
    item.step = CALL_ENDED;
    if (is_new)
        TRY(hash_item(job, work, item, &is_new));
    if (!is_new)
        return EDUCE_OK;
    work->calls.items[item.call].ended = work->tick;
    if (work->has_details)
        work->details.items[item.call].history = item.history;
    if (item.call >= work->first_call_here)
        TRY(VEC_PUSH(job, work->empty_ends, item));
    for (uint32_t at = work->calls.items[item.call].waiters; at; at = work->waiters.items[at].next)
        TRY(resume_owing(job, work, item, work->waiters.items[at].item));
    return EDUCE_OK;
}

static inline educe_status end_call(educe_job *job, chart *work, chart_item item) {
    item.call = skip_tail_calls(work, item.call);
    if (work->tables.has_spans)
        return end_owing(job, work, item);
    bool is_new = work->calls.items[item.call].ended != work->tick;
    if (work->has_details)
        TRY(note_end(job, work, item, is_new));
    if (!is_new)
        return EDUCE_OK;
    work->calls.items[item.call].ended = work->tick;
    for (uint32_t at = work->calls.items[item.call].waiters; at; at = work->waiters.items[at].next)
        TRY(resume(job, work, item.call, work->waiters.items[at].item));
    return EDUCE_OK;
}

static educe_status end_conjunct(educe_job *job, chart *work, chart_item item) {
    const parse_line *lines = &work->tables.lines.items[work->tables.steps.items[item.step].value];
    chart_item key = {item.step, item.call, CONJUNCT_ENDED, item.history};
    TRY(hash_item(job, work, key, &(bool){false}));
    item.history = 0;
    for (size_t i = 0; i < lines->rule_lines; i++) {
        key.step = lines[i].end_step;
        const seen_item *ended = probe(work, key);
        if (ended->tick != work->tick)
            return EDUCE_OK;
        if (work->tables.for_trees)
            TRY(add_link(job, work,
                         (chart_link){.child = ended->item.history, .kind = LINK_CONJUNCT},
                         &item.history));
    }
    return end_call(job, work, item);
}

static educe_status link_line_end(educe_job *job, chart *work, chart_item *item) {
    const call_detail *detail = &work->details.items[item->call];
    chart_link link = {.child = detail->slot, .start = detail->start, .kind = LINK_LINE_END};
    return add_link(job, work, link, &item->history);
}

static inline educe_status shift(educe_job *job, chart *work, const parse_step *step,
                                 chart_item item) {
    item.step += !step->loops;
    return VEC_PUSH(job, work->shifted, item);
}

static bool is_at_boundary(const chart *work) {
    return work->position == 0 || work->position == work->count ||
           !grammar_letters_touch(work->tables.grammar, work->tokens[work->position - 1],
                                  work->tokens[work->position]);
}

static inline educe_status perform(educe_job *job, chart *work, const parse_step *step,
                                   chart_item item) {
    if (step->kind == STEP_CALL)
        return chart_call_slot(job, work, step->value, item);
    if (step->kind >= STEP_END) {
        if (work->tables.for_trees)
            TRY(link_line_end(job, work, &item));
        return step->kind == STEP_END ? end_call(job, work, item) : end_conjunct(job, work, item);
    }
    if (step->kind == STEP_VARIABLE)
        return chart_perform_variable(job, work, item);
    if (step->kind == STEP_MARK)
        return chart_perform_mark(job, work, item);
    if (step->kind == STEP_BOUNDARY) {
        item.step++;
        return is_at_boundary(work) ? schedule(job, work, item) : EDUCE_OK;
    }
    uint32_t token = work->tokens[work->position];
    bool matches =
        step->kind == STEP_TOKEN
            ? token == step->value
            : grammar_class_has(grammar_class_of(work->tables.grammar, step->value), token);
    return matches ? shift(job, work, step, item) : EDUCE_OK;
}

/* Whether a step is reported as expected rather than carried out. */
static bool is_expectation(const chart *work, const parse_step *step) {
    if (step->kind == STEP_BOUNDARY)
        return !is_at_boundary(work);
    if (step->kind != STEP_CALL)
        return step->kind <= STEP_CLASS;
    const grammar_nonterminal *callee =
        &work->tables.grammar->nonterminals
             .items[work->tables.slots.items[step->value].nonterminal];
    return step->in_gap || (callee->lexical && callee->name);
}

static inline educe_status run_item(educe_job *job, chart *work, chart_item item) {
    for (const parse_step *step = &work->tables.steps.items[item.step];; step++, item.step++) {
        uint8_t actions = step->actions[work->bucket];
        bool is_new = true;
        if (step->merges)
            TRY(note_item(job, work, item, &is_new));
        if (!is_new)
            return EDUCE_OK;
        if (actions & ACTION_SHIFT)
            TRY(shift(job, work, step, item));
        if (actions & ACTION_PERFORM)
            TRY(work->expected && is_expectation(work, step)
                    ? VEC_PUSH(job, *work->expected, item.step)
                    : perform(job, work, step, item));
        if (!(actions & ACTION_PASS))
            return EDUCE_OK;
    }
}

static educe_status check_budget(educe_job *job, chart *work) {
    size_t bytes =
        work->calls.count * sizeof(chart_call) + work->details.count * sizeof(call_detail) +
        work->waiters.count * sizeof(chart_waiter) + work->links.count * sizeof(chart_link) +
        work->results.count * sizeof(chart_result) + work->agenda.count * sizeof(chart_item) +
        work->seen_capacity * sizeof(seen_item) + interner_bytes(&work->arguments);
    if (bytes > MAX_CHART_BYTES)
        return job_fail(job, EDUCE_LIMIT, "parsing needs over 2 GiB at letter %u of %u",
                        work->position + 1, work->count);
    return job_progress(job, "parsing", work->position, work->count);
}

/* Everything that follows at this position from the items that arrived at it. */
static inline educe_status close_position(educe_job *job, chart *work, uint32_t bucket) {
    work->bucket = bucket;
    work->tick++;
    work->seen_count = work->shifted.count = work->empty_ends.count = 0;
    work->earlier_debts = work->arguments.keys.count;
    work->first_call_here = work->calls.count;
    for (size_t next = 0; next < work->arrived.count || work->agenda.count;) {
        if (++work->effort % ITEMS_BETWEEN_CHECKS == 0)
            TRY(check_budget(job, work));
        TRY(run_item(job, work,
                     work->agenda.count ? work->agenda.items[--work->agenda.count]
                                        : work->arrived.items[next++]));
    }
    return EDUCE_OK;
}

/* Inside a literal or a run of a class, a lone item needs none of the machinery. */
static inline void run_lone_item(chart *work) {
    const parse_step *steps = work->tables.steps.items;
    const parse_step *step = &steps[work->arrived.items->step];
    uint32_t position = work->position, end = work->count;
    if (work->tables.has_spans)
        end = MIN(end, chart_limit(work, *work->arrived.items));
    for (; position < end; position++) {
        uint32_t token = work->tokens[position];
        if (token >= EXACT_BUCKETS || step->actions[token] != ACTION_SHIFT)
            break;
        if (!step->loops)
            step++;
    }
    work->arrived.items->step = step - steps;
    work->position = position;
    if (work->tables.has_spans)
        chart_run_payload(work);
}

static inline educe_status move_on(educe_job *job, chart *work) {
    chart_items spare = work->arrived;
    work->arrived = work->shifted;
    work->shifted = spare;
    work->position++;
    if (!work->delayed_count)
        return EDUCE_OK;
    while (!work->arrived.count && !work->delayed.items[work->position])
        work->position++;
    for (uint32_t at = work->delayed.items[work->position]; at; at = work->waiters.items[at].next) {
        TRY(VEC_PUSH(job, work->arrived, work->waiters.items[at].item));
        work->delayed_count--;
    }
    return EDUCE_OK;
}

static educe_status begin(educe_job *job, chart *work) {
    if (work->tick > LAST_FIRST_TICK) {
        memset(work->step_marks, 0, work->tables.steps.count * sizeof *work->step_marks);
        memset(work->slot_marks, 0, work->tables.slots.count * sizeof *work->slot_marks);
        free(TAKE(work->seen));
        work->tick = work->seen_capacity = 0;
    }
    work->position = 0;
    work->collect_at = work->has_details ? SIZE_MAX : CHART_FIRST_COLLECTION;
    work->arrived.count = work->agenda.count = work->calls.count = work->details.count = 0;
    work->waiters.count = work->links.count = work->results.count = 0;
    work->delayed.count = work->delayed_count = 0;
    if (!work->tables.has_spans || work->arguments.keys.count > LISTS_KEPT)
        interner_release(&work->arguments);
    TRY(VEC_RESIZE(job, work->calls, ROOT_CALL + 1));
    TRY(VEC_RESIZE(job, work->details, ROOT_CALL + 1));
    TRY(VEC_RESIZE(job, work->waiters, 1));
    TRY(VEC_RESIZE(job, work->links, 1));
    TRY(VEC_RESIZE(job, work->results, 1));
    return VEC_PUSH(job, work->arrived, (chart_item){.call = ROOT_CALL});
}

educe_status chart_run(educe_job *job, chart *work, const uint32_t *tokens, size_t count,
                       bool *accepted) {
    if (count > INT32_MAX)
        return job_fail(job, EDUCE_LIMIT, "an input has over 2^31 letters");
    work->tokens = tokens;
    work->count = count;
    TRY(begin(job, work));
    if (work->tables.has_spans)
        TRY(chart_spell_input(job, work));
    for (;;) {
        if (work->arrived.count == 1 && !work->delayed_count)
            run_lone_item(work);
        bool at_end = work->position == count;
        TRY(close_position(job, work, at_end ? BUCKET_END : bucket_of(tokens[work->position])));
        if (work->tables.has_spans)
            chart_drop_overruns(work);
        if (!work->shifted.count && !work->delayed_count) {
            *accepted = at_end && work->calls.items[ROOT_CALL].ended == work->tick;
            return EDUCE_OK;
        }
        TRY(move_on(job, work));
        if (work->waiters.count > work->collect_at && !work->delayed_count)
            TRY(chart_collect(job, work));
    }
}

educe_status chart_expected(educe_job *job, chart *work, vec_u32 *steps) {
    work->expected = steps;
    educe_status status = close_position(job, work, BUCKET_ANY);
    work->expected = NULL;
    TRY(status);
    if (work->calls.items[ROOT_CALL].ended != work->tick)
        return EDUCE_OK;
    return VEC_PUSH(job, *steps, work->tables.lines.items[0].end_step);
}
