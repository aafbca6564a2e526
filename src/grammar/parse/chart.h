/* An Earley parser's working memory.
 *
 * An item is a step within a call. A call is one slot begun at one position, and lists the items
 * that wait for it, so nothing else of past positions is kept. Number 0 of each array means none.
 */
#ifndef GRAMMAR_PARSE_CHART_H
#define GRAMMAR_PARSE_CHART_H

#include "grammar/parse/tables.h"

typedef struct {
    uint32_t step, call;
    uint32_t arguments; /* what the rule's children have matched (results.c), or debts (debts.c) */
    uint32_t history;   /* a link, when a tree is wanted */
} chart_item;

typedef struct {
    chart_item item;
    uint32_t next;
} chart_waiter;

typedef struct {
    uint32_t waiters;
    uint32_t ended; /* the tick at which it last did */
    uint32_t top;   /* the call that ends when it does, up a chain of tail calls */
} chart_call;

/* More about a call, kept only for tuples and trees. */
typedef struct {
    uint32_t slot, start;
    uint32_t resumed;         /* the result that it continues with another component */
    uint32_t sibling;         /* another call that continues that result here */
    uint32_t result, history; /* of its last end */
} call_detail;

/* A nonterminal of which some components have matched. */
typedef struct {
    uint32_t earlier;    /* the result of the other components */
    uint32_t start, end; /* of the last one */
    uint8_t component, matched;
    uint32_t ways;  /* waiters, each with a rule's first line as its step */
    uint32_t calls; /* those that continue it at `tick` */
    uint32_t tick;
} chart_result;

typedef enum {
    LINK_CHILD,    /* `child` is the history of what matched, or 0 if that comes later */
    LINK_LINE_END, /* `child` is the slot */
    LINK_CONJUNCT, /* `child` is the history of one conjunct */
    LINK_MARK      /* `child` is the mark of a span or a field, which stands for that stretch */
} link_kind;

typedef struct {
    uint32_t previous, child, start, end;
    link_kind kind;
} chart_link;

typedef struct {
    uint32_t tick, call, arguments;
} chart_mark;

typedef struct {
    chart_item item;
    uint32_t tick;
} seen_item;

typedef VEC(chart_item) chart_items;
typedef VEC(chart_call) chart_calls;
typedef VEC(chart_waiter) chart_waiters;

typedef struct {
    parse_tables tables;
    bool has_details;
    const uint32_t *tokens;
    uint32_t count, position, bucket;
    uint32_t tick; /* new for each position of each input, so that marks need no clearing */
    uint32_t first_call_here;
    uint64_t effort; /* items, over all runs */
    chart_items arrived, agenda, shifted;
    chart_calls calls, spare_calls;
    VEC(call_detail) details;
    chart_waiters waiters, spare_waiters;
    size_t collect_at; /* so many waiters */
    VEC(chart_link) links;
    chart_mark *step_marks; /* the first item at each step, and the call of each slot */
    chart_mark *slot_marks;
    seen_item *seen; /* a hash table of the other items at this tick */
    size_t seen_count, seen_capacity;
    uint32_t *prediction_rows; /* by slot, and from there by bucket, into `predictions` */
    vec_u32 predictions;
    /* For tuples: */
    VEC(chart_result) results;
    interner arguments;
    vec_u32 scratch;
    vec_u32 delayed; /* by position: waiters that a copy has moved there */
    size_t delayed_count;
    /* For spans: */
    text_buffer bytes;      /* the input */
    vec_u32 byte_offsets;   /* by position; none if each letter is one byte */
    chart_items empty_ends; /* the calls that began and ended here, with their debts */
    size_t earlier_debts;   /* how many lists there were before this position */
    vec_u32 *expected;      /* while looking for what could come next: the steps that read it */
} chart;

MUST_USE educe_status chart_init(educe_job *job, chart *work, const educe_grammar *grammar,
                                 bool for_trees);
void chart_release(chart *work);

/* `position` is then how far it got. The tokens must last until the next run. */
MUST_USE educe_status chart_run(educe_job *job, chart *work, const uint32_t *tokens, size_t count,
                                bool *accepted);

/* After a rejection: the tokens, classes, boundaries and calls of named tokens that could have come
 * next, and the end step of line 0 if the input could have ended. */
MUST_USE educe_status chart_expected(educe_job *job, chart *work, vec_u32 *steps);

/* After an acceptance by a chart for trees. */
MUST_USE educe_status chart_write_tree(educe_job *job, const chart *work, text_buffer *text);

/* Between the parts of the parser. */

enum {
    ROOT_CALL = 1,
    CHART_FIRST_COLLECTION = 1 << 12
};

/* Between two positions, in a chart without details. */
MUST_USE educe_status chart_collect(educe_job *job, chart *work);

MUST_USE educe_status chart_new_call(educe_job *job, chart *work, uint32_t slot, uint32_t *call);
MUST_USE educe_status chart_wait(educe_job *job, chart *work, uint32_t call, chart_item item);
MUST_USE educe_status chart_call_slot(educe_job *job, chart *work, uint32_t slot, chart_item item);

/* Puts the item at the head of a list of waiters. */
static inline educe_status chart_list(educe_job *job, chart *work, uint32_t *list,
                                      chart_item item) {
    TRY(VEC_PUSH(job, work->waiters, (chart_waiter){item, *list}));
    *list = work->waiters.count - 1;
    return EDUCE_OK;
}

/* Makes the item arrive at a later position. */
static inline educe_status chart_delay(educe_job *job, chart *work, chart_item item,
                                       uint32_t position) {
    TRY(VEC_RESIZE(job, work->delayed, work->count + 1));
    work->delayed_count++;
    return chart_list(job, work, &work->delayed.items[position], item);
}

/* In debts.c. */
MUST_USE educe_status chart_spell_input(educe_job *job, chart *work);
MUST_USE educe_status chart_perform_mark(educe_job *job, chart *work, chart_item item);
/* The position that a length forbids the item to pass. */
uint32_t chart_limit(const chart *work, chart_item item);
void chart_drop_overruns(chart *work);
/* Moves a lone item through a run of a class that fills a measured span. */
void chart_run_payload(chart *work);

/* In results.c. */
MUST_USE educe_status chart_perform_variable(educe_job *job, chart *work, chart_item item);
/* Notes that a call with results ends here in one more way. `is_new` if it is the first. */
MUST_USE educe_status chart_add_way(educe_job *job, chart *work, chart_item item, bool is_new);
/* Moves the result of the call into the arguments of an item that waited for it. */
MUST_USE educe_status chart_take_result(educe_job *job, chart *work, uint32_t call,
                                        chart_item *item);

#endif
