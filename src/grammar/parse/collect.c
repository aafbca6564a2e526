/* Frees the calls that nothing can end any more, by copying the others (Cheney's collector). So a
 * chart grows with the nesting of its input rather than with the length, and stays in the cache. */
#include "grammar/parse/chart.h"

#define MOVED UINT32_MAX

/* Room for all was reserved. A call that has moved keeps its new number as its top. */
static uint32_t move_call(chart *work, uint32_t number) {
    chart_call *old = &work->spare_calls.items[number];
    if (old->ended != MOVED) {
        work->calls.items[work->calls.count] = *old;
        *old = (chart_call){.ended = MOVED, .top = work->calls.count++};
    }
    return old->top;
}

/* A call with a top never looks at its waiters again. */
static void move_callers(chart *work, chart_call *call) {
    uint32_t at = call->top ? 0 : call->waiters;
    call->top = call->top ? move_call(work, call->top) : 0;
    for (call->waiters = 0; at; at = work->spare_waiters.items[at].next) {
        chart_item item = work->spare_waiters.items[at].item;
        item.call = move_call(work, item.call);
        work->waiters.items[work->waiters.count] = (chart_waiter){item, call->waiters};
        call->waiters = work->waiters.count++;
    }
}

educe_status chart_collect(educe_job *job, chart *work) {
    TRY(VEC_RESERVE(job, work->spare_calls, work->calls.count));
    TRY(VEC_RESERVE(job, work->spare_waiters, work->waiters.count));
    chart_calls calls = work->spare_calls;
    chart_waiters waiters = work->spare_waiters;
    work->spare_calls = work->calls;
    work->spare_waiters = work->waiters;
    work->calls = calls;
    work->waiters = waiters;
    work->calls.count = work->waiters.count = 1;
    move_call(work, ROOT_CALL);
    for (size_t i = 0; i < work->arrived.count; i++)
        work->arrived.items[i].call = move_call(work, work->arrived.items[i].call);
    for (size_t call = ROOT_CALL; call < work->calls.count; call++)
        move_callers(work, &work->calls.items[call]);
    work->collect_at = CHART_FIRST_COLLECTION + 3 * work->waiters.count;
    return EDUCE_OK;
}
