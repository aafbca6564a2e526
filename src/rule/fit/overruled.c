#include "rule/fit/overruled.h"

#include "rule/fit/describe.h"

typedef struct {
    overruled_request request;
    educe_overruled_label *listed;
    size_t count, room;
    bool streaming;
} lister;

static bool wants_more(const lister *l) {
    return l->count < l->room || l->streaming;
}

static educe_status add(educe_job *job, lister *l, uint32_t label, const uint64_t *ordinals) {
    const label_set *set = &l->request.problem->labels;
    AUTO(arena_release) arena passing = {0};
    arena *pool = l->count < l->room ? l->request.pool : &passing;
    educe_shown_position *positions;
    TRY(ARENA_ALLOCATE(job, pool, positions, set->arity));
    for (size_t k = 0; k < set->arity; k++)
        TRY(describe_position(job, l->request.problem, ordinals[k], pool, &positions[k]));
    label_mark mark = set->marks.items[label];
    const char *source = labels_source_name(l->request.labels, mark.source);
    /* A column of the data has no name of its own. */
    source = source ? source : educe_data_file_name(l->request.problem->index->data, 0);
    educe_overruled_label shown = {positions, mark.category == LABEL_YES, label_weight(set, label),
                                   source, mark.line};
    const educe_fit_options *options = l->request.options;
    l->streaming = l->streaming && options->on_overruled(options->user, &shown, set->arity);
    if (l->count == l->room)
        return job_check(job);
    if (l->count && strcmp(source, l->listed[l->count - 1].source) == 0)
        shown.source = l->listed[l->count - 1].source;
    else
        TRY(ARENA_DUPLICATE(job, pool, shown.source, source, strlen(source)));
    l->listed[l->count++] = shown;
    return job_check(job);
}

typedef struct {
    uint64_t letters;
    uint32_t future; /* after the position */
} run_position;

/* A run of several positions holds no parameter, since fixing one cuts it there. */
static educe_status add_run(educe_job *job, lister *l, const wrong_label *run) {
    fit_problem *problem = l->request.problem;
    monoid *m = &problem->cursor.m;
    size_t length = run->to - run->from;
    AUTO_FREE run_position *at = NULL;
    TRY(ALLOCATE(job, at, length));
    for (size_t i = 0; i < length; i++)
        TRY(cursor_letters(job, &problem->cursor, run->from + i, &at[i].letters));
    uint32_t plain, marked, states = run->future, state = run->state;
    for (size_t i = length; i-- > 0;) {
        at[i].future = states;
        TRY(monoid_marked_map(job, m, at[i].letters, 0, &plain));
        TRY(futures_preimage(job, l->request.future, plain, states, &states));
    }
    bool yes = problem->labels.marks.items[run->label].category == LABEL_YES;
    for (uint64_t i = 0; i < length && wants_more(l); i++) {
        TRY(monoid_marked_map(job, m, at[i].letters, 0, &plain));
        TRY(monoid_marked_map(job, m, at[i].letters, 1, &marked));
        if (futures_accept(l->request.future, at[i].future, monoid_map(m, marked)[state]) != yes)
            TRY(add(job, l, run->label, &(uint64_t){run->from + i}));
        state = monoid_map(m, plain)[state];
    }
    return EDUCE_OK;
}

static int by_position(const void *a, const void *b) {
    const wrong_label *first = a, *second = b;
    int order = COMPARE(first->label, second->label);
    return order ? order : COMPARE(first->from, second->from);
}

educe_status overruled_list(educe_job *job, overruled_request request, wrong_labels *wrong,
                            educe_fit_result *result) {
    const label_set *set = &request.problem->labels;
    VEC_SORT(*wrong, by_position);
    for (size_t i = 0; i < wrong->count; i++)
        result->errors += wrong->items[i].count;
    size_t most = request.options->most_overruled;
    lister l = {request, .room = most ? MIN(most, result->errors) : result->errors,
                .streaming = request.options->on_overruled != NULL};
    TRY(ARENA_ALLOCATE(job, request.pool, l.listed, l.room));
    for (size_t i = 0; i < wrong->count && wants_more(&l); i++) {
        const wrong_label *each = &wrong->items[i];
        const uint64_t *ordinals = set->ordinals.items + each->label * set->arity;
        TRY(each->to - each->from > 1
                ? add_run(job, &l, each)
                : add(job, &l, each->label, each->to ? &each->from : ordinals));
    }
    result->overruled = l.listed;
    result->overruled_count = l.count;
    return l.count == l.room ? EDUCE_OK : index_fail_disagreement(job);
}
