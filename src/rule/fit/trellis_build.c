/* The forward sweep of a fit, which finds the configurations that can occur. */
#include "rule/fit/sweep.h"

#define CLOSED UINT32_MAX

/* The step in hand. */
typedef struct {
    const fit_step *step;
    uint32_t family_after;
    bool weighted; /* otherwise the step's cost factor does the weighting */
} crossing_plan;

static void sweep_release(sweep *s) {
    free(s->open.items);
    free(s->outlooks.items);
    free(s->open_words.items);
    interner_release(&s->next_layer);
    free(s->configuration.items);
    map_release(&s->piece_elements);
}

static void enter_layer(sweep *s, uint32_t number) {
    interned key = s->t->layers.keys.items[number];
    s->current = (layer){key.bytes, key.size / (HEAD * sizeof(uint32_t)), number};
}

void sweep_pass(sweep *s, uint32_t crossing) {
    enter_layer(s, s->t->crossings.items[crossing].layer_after);
}

/* Makes the configurations found for the next layer the current ones. */
static educe_status advance_layer(educe_job *job, sweep *s, size_t open_count) {
    vec_u32 *words = &s->open_words;
    words->count = 0;
    for (size_t i = 0; i < s->next_layer.keys.count; i++)
        TRY(VEC_APPEND(job, *words, s->next_layer.keys.items[i].bytes, HEAD + open_count));
    s->current = (layer){words->items, s->next_layer.keys.count, INTERN_NONE};
    interner_release(&s->next_layer);
    if (!open_count) {
        uint32_t number;
        TRY(intern(job, &s->t->layers, words->items, words->count * sizeof(uint32_t), &number));
        enter_layer(s, number);
    }
    return EDUCE_OK;
}

static educe_status start_layer(educe_job *job, sweep *s) {
    const futures *f = &s->t->future;
    future_family whole = futures_placing(f, f->family_at.items[0], s->parameters);
    for (size_t i = 0; i < whole.count; i++) {
        uint32_t number, configuration[HEAD] = {[FUTURE] = whole.items[i].states};
        TRY(intern(job, &s->next_layer, configuration, sizeof configuration, &number));
    }
    return advance_layer(job, s, 0);
}

/* Moves the open examples of `from` into the new configuration, and charges for those that close
 * with the wrong verdict. They all close once the last parameter is placed. */
static educe_status move_examples(educe_job *job, sweep *s, const crossing_plan *plan,
                                  const uint32_t *from, int64_t *cost) {
    uint32_t *to = s->configuration.items;
    bool settled = !(s->parameters & ~(to[PLACED] | s->layout->fixed));
    size_t size = HEAD;
    for (size_t i = 0; i < s->open.count; i++) {
        const fit_example *example = s->open.items[i].example;
        bool closes = example->closes == plan->step->from;
        uint32_t state = i < s->carried ? from[HEAD + i] : from[STATE];
        if (state != CLOSED)
            state = s->open.items[i].map[state];
        if (state != CLOSED && (closes || settled)) {
            uint32_t states =
                closes ? to[FUTURE] : s->outlooks.items[example - s->problem->examples.items];
            bool wrong = futures_accept(&s->t->future, states, state) != example->yes;
            *cost += wrong ? example->weight : 0;
            if (wrong && plan->weighted && s->all_fixed)
                TRY(VEC_PUSH(job, s->t->overruled, wrong_example(example)));
            state = CLOSED;
        }
        if (!closes)
            to[size++] = state;
    }
    s->configuration.count = size;
    return EDUCE_OK;
}

static educe_status add_edges(educe_job *job, sweep *s, const crossing_plan *plan,
                              placement choice) {
    futures *f = &s->t->future;
    uint32_t *to = s->configuration.items;
    for (uint32_t node = 0; node < s->current.count; node++) {
        const uint32_t *from = s->current.words + node * (HEAD + s->carried);
        if (from[PLACED] & choice.placed)
            continue;
        to[PLACED] = from[PLACED] | choice.placed;
        to[STATE] = monoid_map(s->m, choice.map)[from[STATE]];
        future_family later = futures_placing(f, plan->family_after, s->parameters & ~to[PLACED]);
        for (size_t i = 0; i < later.count; i++) {
            uint32_t before;
            to[FUTURE] = later.items[i].states;
            TRY(futures_preimage(job, f, choice.map, to[FUTURE], &before));
            if (before != from[FUTURE])
                continue;
            trellis_edge edge = {.from = node, .choice = choice};
            TRY(move_examples(job, s, plan, from, &edge.cost));
            TRY(intern(job, &s->next_layer, to, s->configuration.count * sizeof *to, &edge.to));
            TRY(VEC_PUSH(job, s->t->edges, edge));
        }
    }
    if (s->t->edges.count * sizeof(trellis_edge) + interner_bytes(&s->next_layer) > FIT_MAX_BYTES)
        return fit_fail_budget(job);
    return job_check(job);
}

/* The open examples have their views. */
static educe_status make_crossing(educe_job *job, sweep *s, crossing_plan plan, uint32_t *number) {
    TRY(VEC_RESERVE(job, s->configuration, HEAD + s->open.count));
    size_t staying = 0;
    for (size_t i = 0; i < s->open.count; i++)
        staying += s->open.items[i].example->closes != plan.step->from;
    trellis_crossing crossing = {.first_edge = s->t->edges.count};
    placements choices = monoid_placements(s->m, plan.step->element);
    for (const placement *p = choices.items; p < choices.items + choices.count; p++) {
        if (!fit_step_allows(s->layout, plan.step, *p))
            continue;
        for (size_t i = 0; i < s->open.count; i++) {
            uint32_t map;
            TRY(fit_view_map(job, s->m, &s->open.items[i].view, *p, &map));
            s->open.items[i].map = monoid_map(s->m, map);
        }
        TRY(add_edges(job, s, &plan, *p));
    }
    crossing.edge_count = (uint32_t)(s->t->edges.count - crossing.first_edge);
    TRY(advance_layer(job, s, staying));
    crossing.layer_after = s->current.number;
    *number = (uint32_t)s->t->crossings.count;
    return VEC_PUSH(job, s->t->crossings, crossing);
}

educe_status sweep_look_up(educe_job *job, sweep *s, crossing_key key, uint32_t *place) {
    trellis *t = s->t;
    const uint64_t words[] = {map_pair(s->current.number, key.family_after),
                              map_pair(s->layout->fixed, 2 * key.kind + key.yes), key.content[0],
                              key.content[1]};
    TRY(intern(job, &t->crossing_keys, words, sizeof words, place));
    return *place == t->known_crossings.count ? VEC_PUSH(job, t->known_crossings, MAP_NONE)
                                              : EDUCE_OK;
}

/* A gap, or a position whose only example opens and closes there, looks like many others. */
static educe_status reuse_crossing(educe_job *job, sweep *s, const fit_step *step, crossing_key key,
                                   uint32_t *crossing) {
    uint32_t place;
    key.content[0] = map_pair(step->element, step->required);
    TRY(sweep_look_up(job, s, key, &place));
    *crossing = s->t->known_crossings.items[place];
    if (*crossing != MAP_NONE) {
        sweep_pass(s, *crossing);
        return EDUCE_OK;
    }
    fit_example example = {step->from, step->from, .weight = 1, .yes = key.yes};
    /* It is in its own group. */
    uint64_t foreign = machine_traits(&s->problem->index->machine)->foreign_letter * LETTER_FOREIGN;
    if (key.kind == OVER_POSITION)
        TRY(VEC_PUSH(job, s->open,
                     (open_example){&example, {false, step->letters & ~foreign, 1}, NULL}));
    TRY(make_crossing(job, s, (crossing_plan){step, key.family_after, false}, crossing));
    s->open.count = 0;
    s->t->known_crossings.items[place] = *crossing;
    return EDUCE_OK;
}

educe_status sweep_cross_labelled(educe_job *job, sweep *s, const fit_step *step,
                                  uint32_t family_after, bool yes, uint32_t *crossing) {
    crossing_key key = {OVER_POSITION, family_after, yes, {0, step->letters}};
    return reuse_crossing(job, s, step, key, crossing);
}

/* A step on which one label stands alone. */
static educe_status cross_label(educe_job *job, sweep *s, const fit_step *step,
                                uint32_t family_after, uint32_t label, trellis_step *made) {
    bool yes = s->problem->labels.marks.items[label].category == LABEL_YES;
    bool single = step[1].from - step->from == 1;
    uint32_t state = s->current.count ? s->current.words[STATE] : 0;
    made->cost_factor = fit_label_weight(s->problem, label);
    TRY((single ? sweep_cross_labelled : sweep_cross_run)(job, s, step, family_after, yes,
                                                          &made->crossing));
    const trellis_crossing *crossing = &s->t->crossings.items[made->crossing];
    int64_t wrong = crossing->edge_count ? s->t->edges.items[crossing->first_edge].cost : 0;
    if (!s->all_fixed || !wrong)
        return EDUCE_OK;
    return VEC_PUSH(job, s->t->overruled,
                    (wrong_label){label, (uint32_t)wrong, step->run ? step->from : 0,
                                  step->run ? step[1].from : 0, state, s->current.words[FUTURE]});
}

static educe_status cross_open(educe_job *job, sweep *s, const fit_step *step,
                               uint32_t family_after, trellis_step *made) {
    for (size_t i = 0; i < s->open.count; i++)
        s->open.items[i].view = fit_example_view(s->problem, s->open.items[i].example, step);
    TRY(make_crossing(job, s, (crossing_plan){step, family_after, true}, &made->crossing));
    s->t->has_unkeyed = true;
    s->carried = 0;
    for (size_t i = 0; i < s->open.count; i++)
        if (s->open.items[i].example->closes != step->from)
            s->open.items[s->carried++] = s->open.items[i];
    s->open.count = s->carried;
    return EDUCE_OK;
}

static educe_status cross_step(educe_job *job, sweep *s, size_t step_number) {
    trellis *t = s->t;
    const fit_step *step = &s->layout->steps.items[step_number];
    const fit_example *examples = s->problem->examples.items;
    while (s->next_example < s->problem->examples.count &&
           examples[s->next_example].opens == step->from)
        TRY(VEC_PUSH(job, s->open, (open_example){.example = &examples[s->next_example++]}));
    futures *f = &t->future;
    while (f->changes.count && f->changes.items[f->changes.count - 1].step == step_number) {
        outlook_change change = f->changes.items[--f->changes.count];
        s->outlooks.items[change.example] = change.states;
    }

    trellis_step *made = &t->steps.items[step_number];
    *made = (trellis_step){.cost_factor = 1, .first_node = t->node_count};
    t->node_count += s->current.count;
    uint32_t family = f->family_at.items[step_number + 1];
    if (step->run)
        return cross_label(job, s, step, family, step->run - 1, made);
    if (!s->open.count)
        return reuse_crossing(job, s, step, (crossing_key){OVER_GAP, .family_after = family},
                              &made->crossing);
    const fit_example *first = s->open.items[0].example;
    if (s->carried || s->open.count > 1 || s->problem->labels.arity > 1 ||
        first->closes != step->from)
        return cross_open(job, s, step, family, made);
    s->open.count = 0;
    return cross_label(job, s, step, family, first->label, made);
}

educe_status trellis_build(educe_job *job, trellis *t, fit_problem *problem,
                           const fit_layout *layout) {
    AUTO(sweep_release)
    sweep s = {.problem = problem,
               .layout = layout,
               .t = t,
               .m = &problem->cursor.m,
               .parameters = machine_parameters(&problem->index->machine)};
    s.all_fixed = !(s.parameters & ~layout->fixed);
    size_t count = fit_step_count(layout);
    t->overruled.count = t->node_count = 0;
    if (t->has_unkeyed || t->edges.count * sizeof(trellis_edge) > FIT_MAX_BYTES / 8) {
        t->has_unkeyed = false;
        t->edges.count = t->crossings.count = t->known_crossings.count = 0;
        interner_release(&t->layers);
        interner_release(&t->crossing_keys);
    }
    TRY(VEC_RESIZE(job, t->steps, count + 1));
    TRY(futures_sweep(job, &t->future, problem, layout));
    if (t->future.changes.count)
        TRY(VEC_RESIZE(job, s.outlooks, problem->examples.count));

    TRY(start_layer(job, &s));
    for (size_t step = 0; step < count; step++) {
        if (s.carried || step % 4096 == 0 || (layout->steps.items[step].run && step % 16 == 0))
            TRY(job_progress(job, "fitting", step, count));
        TRY(cross_step(job, &s, step));
        if (t->node_count * sizeof(int64_t) > FIT_MAX_BYTES)
            return fit_fail_budget(job);
    }
    t->steps.items[count].first_node = t->node_count;
    t->node_count += s.current.count;
    return EDUCE_OK;
}

void trellis_release(trellis *t) {
    futures_release(&t->future);
    free(t->edges.items);
    free(t->crossings.items);
    free(t->steps.items);
    free(t->overruled.items);
    interner_release(&t->layers);
    interner_release(&t->crossing_keys);
    free(t->known_crossings.items);
    free(t->costs.items);
    free(t->on_best_path.items);
}
