/* The forward sweep of a fit, which finds the configurations that can occur. */
#include "rule/fit/linked.h"
#include "rule/fit/trellis.h"

/* A configuration is an array that starts with these. The anchors of linked.h are there only if
 * the rule has links, and the states of the open examples come last. */
enum {
    PLACED,
    STATE,
    FUTURE,
    ANCHORS
};

#define CLOSED UINT32_MAX

typedef struct {
    const uint32_t *words;
    size_t count;
    uint32_t number; /* in `layers`, if no example is open */
} layer;

typedef struct {
    fit_problem *problem;
    const fit_layout *layout;
    trellis *t;
    monoid *m;
    variable_set parameters;
    bool all_fixed;
    size_t head; /* the words of a configuration before its examples */

    layer current;
    vec_u32 open;   /* the examples of the current layer, then those that the step opens */
    size_t carried; /* how many of them the current layer holds */
    size_t next_example;
    vec_u32 outlooks;   /* by example */
    vec_u32 open_words; /* the current layer, if examples are open */

    interner layers, crossing_keys;
    vec_u64 known_crossings; /* by key: the crossing, and the layer after it */

    interner next_layer;
    vec_u32 configuration;
    VEC(fit_view) views;
    VEC(const uint32_t *) maps; /* by open example, for one choice */
} sweep;

static void sweep_release(sweep *s) {
    free(s->open.items);
    free(s->outlooks.items);
    free(s->open_words.items);
    interner_release(&s->layers);
    interner_release(&s->crossing_keys);
    free(s->known_crossings.items);
    interner_release(&s->next_layer);
    free(s->configuration.items);
    free(s->views.items);
    free(s->maps.items);
}

static const fit_example *open_example(const sweep *s, size_t i) {
    return &s->problem->examples.items[s->open.items[i]];
}

static void enter_layer(sweep *s, uint32_t number) {
    interned key = s->layers.keys.items[number];
    s->current = (layer){key.bytes, key.size / (s->head * sizeof(uint32_t)), number};
}

/* Makes the configurations found for the next layer the current ones. */
static educe_status advance_layer(educe_job *job, sweep *s, size_t open_count) {
    vec_u32 *words = &s->open_words;
    words->count = 0;
    for (size_t i = 0; i < s->next_layer.keys.count; i++)
        TRY(VEC_APPEND(job, *words, s->next_layer.keys.items[i].bytes, s->head + open_count));
    s->current = (layer){words->items, s->next_layer.keys.count, INTERN_NONE};
    interner_release(&s->next_layer);
    if (!open_count) {
        uint32_t number;
        TRY(intern(job, &s->layers, words->items, words->count * sizeof(uint32_t), &number));
        enter_layer(s, number);
    }
    return EDUCE_OK;
}

static educe_status start_layer(educe_job *job, sweep *s) {
    const futures *f = &s->t->future;
    future_family whole = futures_placing(f, f->family_at.items[0], s->parameters);
    for (size_t i = 0; i < whole.count; i++) {
        uint32_t number,
            configuration[ANCHORS + MONOID_MAX_VARIABLES] = {[FUTURE] = whole.items[i].states};
        TRY(intern(job, &s->next_layer, configuration, s->head * sizeof(uint32_t), &number));
    }
    return advance_layer(job, s, 0);
}

/* Moves the open examples of `from` into the new configuration, and charges for those that close
 * with the wrong verdict. `weighted` is false if the step's cost factor does the weighting. */
static educe_status move_examples(educe_job *job, sweep *s, const fit_step *step,
                                  const uint32_t *from, bool weighted, int64_t *cost) {
    uint32_t *to = s->configuration.items;
    bool settled = !(s->parameters & ~(to[PLACED] | s->layout->fixed));
    size_t size = s->head;
    for (size_t i = 0; i < s->open.count; i++) {
        const fit_example *example = open_example(s, i);
        bool closes = example->closes == step->from;
        uint32_t state = i < s->carried ? from[s->head + i] : from[STATE];
        if (state != CLOSED)
            state = s->maps.items[i][state];
        if (state != CLOSED && (closes || settled)) {
            uint32_t states = closes ? to[FUTURE] : s->outlooks.items[s->open.items[i]];
            bool wrong = futures_accept(&s->t->future, states, state) != example->yes;
            *cost += !wrong ? 0 : weighted ? example->weight : 1;
            if (wrong && weighted && s->all_fixed)
                TRY(VEC_PUSH(job, s->t->overruled, s->open.items[i]));
            state = CLOSED;
        }
        if (!closes)
            to[size++] = state;
    }
    s->configuration.count = size;
    return EDUCE_OK;
}

static educe_status add_edges(educe_job *job, sweep *s, size_t step_number, placement choice,
                              bool weighted) {
    const fit_step *step = &s->layout->steps.items[step_number];
    futures *f = &s->t->future;
    uint32_t *to = s->configuration.items;
    for (uint32_t node = 0; node < s->current.count; node++) {
        const uint32_t *from = s->current.words + node * (s->head + s->carried);
        if (from[PLACED] & choice.placed)
            continue;
        memcpy(to + ANCHORS, from + ANCHORS, (s->head - ANCHORS) * sizeof *to);
        if (s->head > ANCHORS && !linked_may_place(s->problem->index, step->from, from[PLACED],
                                                   choice.placed, to + ANCHORS))
            continue;
        to[PLACED] = from[PLACED] | choice.placed;
        to[STATE] = monoid_map(s->m, choice.map)[from[STATE]];
        future_family later =
            futures_placing(f, f->family_at.items[step_number + 1], s->parameters & ~to[PLACED]);
        for (size_t i = 0; i < later.count; i++) {
            uint32_t before;
            to[FUTURE] = later.items[i].states;
            TRY(futures_preimage(job, f, choice.map, to[FUTURE], &before));
            if (before != from[FUTURE])
                continue;
            trellis_edge edge = {.from = node, .choice = choice};
            TRY(move_examples(job, s, step, from, weighted, &edge.cost));
            TRY(intern(job, &s->next_layer, to, s->configuration.count * sizeof *to, &edge.to));
            TRY(VEC_PUSH(job, s->t->edges, edge));
        }
    }
    if (s->t->edges.count * sizeof(trellis_edge) + interner_bytes(&s->next_layer) > FIT_MAX_BYTES)
        return fit_fail_budget(job);
    return job_check(job);
}

static educe_status make_crossing(educe_job *job, sweep *s, size_t step_number, bool weighted) {
    const fit_step *step = &s->layout->steps.items[step_number];
    TRY(VEC_RESERVE(job, s->configuration, s->head + s->open.count));
    TRY(VEC_RESERVE(job, s->views, s->open.count));
    TRY(VEC_RESERVE(job, s->maps, s->open.count));
    size_t staying = 0;
    for (size_t i = 0; i < s->open.count; i++) {
        s->views.items[i] = fit_example_view(s->problem, open_example(s, i), step);
        staying += open_example(s, i)->closes != step->from;
    }
    trellis_crossing crossing = {.first_edge = s->t->edges.count};
    placements choices = monoid_placements(s->m, step->element);
    for (const placement *p = choices.items; p < choices.items + choices.count; p++) {
        if (!fit_step_allows(s->layout, step, *p))
            continue;
        for (size_t i = 0; i < s->open.count; i++) {
            uint32_t map;
            TRY(fit_view_map(job, s->m, &s->views.items[i], *p, &map));
            s->maps.items[i] = monoid_map(s->m, map);
        }
        TRY(add_edges(job, s, step_number, *p, weighted));
    }
    crossing.edge_count = (uint32_t)(s->t->edges.count - crossing.first_edge);
    crossing.to_count = (uint32_t)s->next_layer.keys.count;
    TRY(VEC_PUSH(job, s->t->crossings, crossing));
    return advance_layer(job, s, staying);
}

/* A step with at most one example, which opens and closes there, looks like many others. */
static educe_status reuse_crossing(educe_job *job, sweep *s, size_t step_number,
                                   trellis_step *made) {
    const fit_step *step = &s->layout->steps.items[step_number];
    const fit_example *example = s->open.count ? open_example(s, 0) : NULL;
    const uint64_t key[] = {
        map_pair(s->current.number, s->t->future.family_at.items[step_number + 1]),
        map_pair(step->element, step->required), example ? step->letters : 0,
        example ? 1U + example->yes : 0};
    uint32_t number;
    TRY(intern(job, &s->crossing_keys, key, sizeof key, &number));
    if (number == s->known_crossings.count) {
        TRY(make_crossing(job, s, step_number, false));
        TRY(VEC_PUSH(job, s->known_crossings, map_pair(made->crossing, s->current.number)));
    }
    made->crossing = (uint32_t)(s->known_crossings.items[number] >> 32);
    enter_layer(s, (uint32_t)s->known_crossings.items[number]);
    if (!example)
        return EDUCE_OK;
    made->cost_factor = example->weight;
    const trellis_crossing *crossing = &s->t->crossings.items[made->crossing];
    if (s->all_fixed && crossing->edge_count && s->t->edges.items[crossing->first_edge].cost)
        TRY(VEC_PUSH(job, s->t->overruled, s->open.items[0]));
    return EDUCE_OK;
}

static educe_status cross_step(educe_job *job, sweep *s, size_t step_number) {
    trellis *t = s->t;
    const fit_step *step = &s->layout->steps.items[step_number];
    while (s->next_example < s->problem->examples.count &&
           s->problem->examples.items[s->next_example].opens == step->from)
        TRY(VEC_PUSH(job, s->open, (uint32_t)s->next_example++));
    futures *f = &t->future;
    while (f->changes.count && f->changes.items[f->changes.count - 1].step == step_number) {
        outlook_change change = f->changes.items[--f->changes.count];
        s->outlooks.items[change.example] = change.states;
    }

    trellis_step *made = &t->steps.items[step_number];
    *made = (trellis_step){(uint32_t)t->crossings.count, 0, 1, t->node_count};
    t->node_count += s->current.count;
    bool simple =
        !s->open.count || (!s->carried && s->open.count == 1 && s->problem->labels.arity == 1 &&
                           open_example(s, 0)->closes == step->from);
    TRY(simple && s->head == ANCHORS ? reuse_crossing(job, s, step_number, made)
                                     : make_crossing(job, s, step_number, true));

    s->carried = 0;
    for (size_t i = 0; i < s->open.count; i++)
        if (open_example(s, i)->closes != step->from)
            s->open.items[s->carried++] = s->open.items[i];
    s->open.count = s->carried;
    return EDUCE_OK;
}

educe_status trellis_build(educe_job *job, trellis *t, fit_problem *problem,
                           const fit_layout *layout) {
    AUTO(sweep_release)
    sweep s = {.problem = problem,
               .layout = layout,
               .t = t,
               .m = &problem->cursor.m,
               .parameters = machine_parameters(&problem->index->machine)};
    const index_machine *machine = &problem->index->machine;
    s.head = ANCHORS + (machine->links.count ? machine->shape.parameter_count : 0);
    s.all_fixed = !(s.parameters & ~layout->fixed);
    size_t count = fit_step_count(layout);
    t->future.m = s.m;
    t->edges.count = t->crossings.count = t->overruled.count = t->node_count = 0;
    TRY(VEC_RESIZE(job, t->steps, count + 1));
    TRY(futures_sweep(job, &t->future, problem, layout));
    if (t->future.changes.count)
        TRY(VEC_RESIZE(job, s.outlooks, problem->examples.count));

    TRY(start_layer(job, &s));
    for (size_t step = 0; step < count; step++) {
        if (s.carried || step % 4096 == 0)
            TRY(job_progress(job, "fitting", step, count));
        TRY(cross_step(job, &s, step));
    }
    t->steps.items[count].first_node = t->node_count;
    t->node_count += s.current.count;
    return t->node_count * sizeof(int64_t) > FIT_MAX_BYTES ? fit_fail_budget(job) : EDUCE_OK;
}

void trellis_release(trellis *t) {
    futures_release(&t->future);
    free(t->edges.items);
    free(t->crossings.items);
    free(t->steps.items);
    free(t->overruled.items);
    free(t->costs.items);
    free(t->on_best_path.items);
}
