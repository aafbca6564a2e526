/* Tuples and copying, after Angelov's incremental parser for parallel MCFGs.
 *
 * Components are parsed one at a time, as the input reaches them. When one has matched, it leaves a
 * result: the ways in which it did, each a rule with the results of that rule's children. The next
 * component of the same child continues only those ways. A component that is needed again is
 * compared with the text that it matched.
 *
 * An item's arguments are an interned list with a result for each child: 0 before it has begun, and
 * FINISHED once it is of no more use, so that items which differ only there merge. */
#include "grammar/parse/chart.h"

#define FINISHED UINT32_MAX

static const uint32_t *arguments_of(const chart *work, chart_item item) {
    return item.arguments ? work->arguments.keys.items[item.arguments - 1].bytes : NULL;
}

educe_status chart_take_result(educe_job *job, chart *work, uint32_t call, chart_item *item) {
    const parse_step *step = &work->tables.steps.items[item->step];
    uint32_t result = work->details.items[call].result;
    bool is_whole =
        work->results.items[result].matched == work->tables.slots.items[step->value].dimension;
    work->scratch.count = 0;
    TRY(item->arguments ? VEC_APPEND(job, work->scratch, arguments_of(work, *item), step->arity)
                        : VEC_RESIZE(job, work->scratch, step->arity));
    work->scratch.items[step->child] = is_whole && !step->copied ? FINISHED : result;
    TRY(intern(job, &work->arguments, work->scratch.items, step->arity * sizeof result,
               &item->arguments));
    item->arguments++;
    return EDUCE_OK;
}

static educe_status continue_way(educe_job *job, chart *work, chart_item way, uint32_t call) {
    uint32_t component = work->tables.slots.items[work->details.items[call].slot].component;
    way.step = work->tables.lines.items[way.step + component].first_step;
    way.call = call;
    return VEC_PUSH(job, work->agenda, way);
}

educe_status chart_add_way(educe_job *job, chart *work, chart_item item, bool is_new) {
    call_detail *detail = &work->details.items[item.call];
    parse_slot slot = work->tables.slots.items[detail->slot];
    if (is_new) {
        detail->result = work->results.count;
        TRY(VEC_PUSH(job, work->results,
                     (chart_result){.earlier = detail->resumed,
                                    .start = detail->start,
                                    .end = work->position,
                                    .component = slot.component,
                                    .matched = work->results.items[detail->resumed].matched + 1}));
    }
    chart_result *result = &work->results.items[detail->result];
    if (result->matched == slot.dimension)
        return EDUCE_OK;
    item.step = work->tables.steps.items[item.step].value;
    TRY(chart_list(job, work, &result->ways, item));
    for (uint32_t call = result->calls; call; call = work->details.items[call].sibling)
        TRY(continue_way(job, work, item, call));
    return EDUCE_OK;
}

static educe_status continue_result(educe_job *job, chart *work, uint32_t resumed,
                                    chart_item item) {
    uint32_t slot = work->tables.steps.items[item.step].value;
    chart_result *result = &work->results.items[resumed];
    if (result->tick != work->tick)
        result->calls = 0;
    result->tick = work->tick;
    uint32_t call = result->calls;
    while (call && work->details.items[call].slot != slot)
        call = work->details.items[call].sibling;
    if (!call) {
        TRY(chart_new_call(job, work, slot, &call));
        work->details.items[call].resumed = resumed;
        work->details.items[call].sibling = result->calls;
        result->calls = call;
        for (uint32_t way = result->ways; way; way = work->waiters.items[way].next)
            TRY(continue_way(job, work, work->waiters.items[way].item, call));
    }
    return chart_wait(job, work, call, item);
}

static educe_status match_copy(educe_job *job, chart *work, const chart_result *original,
                               chart_item item) {
    size_t size = original->end - original->start;
    item.step++;
    if (!size)
        return VEC_PUSH(job, work->agenda, item);
    if (work->expected || size > work->count - work->position ||
        memcmp(work->tokens + original->start, work->tokens + work->position,
               size * sizeof *work->tokens) != 0)
        return EDUCE_OK;
    return chart_delay(job, work, item, work->position + size);
}

educe_status chart_perform_variable(educe_job *job, chart *work, chart_item item) {
    const parse_step *step = &work->tables.steps.items[item.step];
    uint32_t result = item.arguments ? arguments_of(work, item)[step->child] : 0;
    if (!result)
        return chart_call_slot(job, work, step->value, item);
    uint32_t component = work->tables.slots.items[step->value].component;
    for (uint32_t at = result; at; at = work->results.items[at].earlier)
        if (work->results.items[at].component == component)
            return match_copy(job, work, &work->results.items[at], item);
    return continue_result(job, work, result, item);
}
