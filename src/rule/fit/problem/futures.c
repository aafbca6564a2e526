#include "rule/fit/problem/futures.h"

void futures_release(futures *f) {
    interner_release(&f->sets);
    interner_release(&f->families);
    map_release(&f->preimages);
    map_release(&f->earlier);
    free(f->scratch.items);
    free(f->family_at.items);
    free(f->changes.items);
}

static educe_status clear_scratch(educe_job *job, futures *f) {
    f->scratch.count = 0;
    return VEC_RESIZE(job, f->scratch, bits_words(f->m->machine->state_count));
}

static educe_status intern_scratch(educe_job *job, futures *f, uint32_t *states) {
    if (interner_bytes(&f->sets) + interner_bytes(&f->families) > FIT_MAX_BYTES)
        return fit_fail_budget(job);
    return intern(job, &f->sets, f->scratch.items, f->scratch.count * sizeof(uint64_t), states);
}

educe_status futures_accepting(educe_job *job, futures *f, uint32_t *states) {
    TRY(clear_scratch(job, f));
    for (uint32_t state = 0; state < f->m->machine->state_count; state++)
        if (f->m->machine->accepting[state])
            bits_set(f->scratch.items, state);
    return intern_scratch(job, f, states);
}

educe_status futures_preimage(educe_job *job, futures *f, uint32_t map, uint32_t states,
                              uint32_t *before) {
    *before = map == MONOID_IDENTITY ? states : map_get(&f->preimages, map_pair(map, states));
    if (*before != MAP_NONE)
        return EDUCE_OK;
    TRY(clear_scratch(job, f));
    const uint32_t *after = monoid_map(f->m, map);
    for (uint32_t state = 0; state < f->m->machine->state_count; state++)
        if (futures_accept(f, states, after[state]))
            bits_set(f->scratch.items, state);
    TRY(intern_scratch(job, f, before));
    return map_put(job, &f->preimages, map_pair(map, states), *before);
}

static future_family family_of(const futures *f, uint32_t family) {
    interned key = f->families.keys.items[family];
    return (future_family){key.bytes, key.size / sizeof(future)};
}

/* Families are sorted by the parameters that their members place. */
future_family futures_placing(const futures *f, uint32_t family, variable_set later) {
    future_family all = family_of(f, family);
    size_t low = 0, high = all.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (all.items[middle].later < later)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < all.count && all.items[high].later == later)
        high++;
    return (future_family){all.items + low, high - low};
}

static educe_status family_before(educe_job *job, futures *f, const fit_layout *layout,
                                  const fit_step *step, uint32_t after, uint32_t *before) {
    AUTO_FREE vec_u64 members = {0};
    placements choices = monoid_placements(f->m, step->element);
    future_family later = family_of(f, after);
    for (const placement *p = choices.items; p < choices.items + choices.count; p++)
        for (size_t i = 0; i < later.count && fit_step_allows(layout, step, *p); i++) {
            if (p->placed & later.items[i].later)
                continue;
            uint32_t states;
            TRY(futures_preimage(job, f, p->map, later.items[i].states, &states));
            TRY(VEC_PUSH(job, members, map_pair(p->placed | later.items[i].later, states)));
        }
    vec_u64_sort_unique(&members);
    TRY(job_check(job));
    return intern(job, &f->families, members.items, members.count * sizeof(future), before);
}

educe_status futures_before(educe_job *job, futures *f, const fit_layout *layout,
                            const fit_step *step, uint32_t after, uint32_t *before) {
    uint64_t key = map_pair(step->element, after);
    *before = step->required ? MAP_NONE : map_get(&f->earlier, key);
    if (*before != MAP_NONE)
        return EDUCE_OK;
    TRY(family_before(job, f, layout, step, after, before));
    return step->required ? EDUCE_OK : map_put(job, &f->earlier, key, *before);
}

static educe_status sweep_families(educe_job *job, futures *f, const fit_layout *layout) {
    size_t count = fit_step_count(layout);
    TRY(VEC_RESIZE(job, f->family_at, count + 1));
    uint32_t *family = f->family_at.items;
    future end = {0};
    TRY(futures_accepting(job, f, &end.states));
    TRY(intern(job, &f->families, &end, sizeof end, &family[count]));

    map_clear(&f->earlier);
    for (size_t i = count; i-- > 0;)
        TRY(futures_before(job, f, layout, &layout->steps.items[i], family[i + 1], &family[i]));
    return EDUCE_OK;
}

typedef VEC(outlook_change) outlook_list;

/* Takes the outlooks of the open examples back over one step, and notes those that it changes. */
static educe_status step_outlooks(educe_job *job, futures *f, const fit_problem *problem,
                                  const fit_step *step, uint32_t number, outlook_list *open) {
    placement quiet = monoid_placing(f->m, step->element, step->required);
    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++) {
        outlook_change after = open->items[i], before = after;
        const fit_example *example = &problem->examples.items[after.example];
        fit_view view = fit_example_view(problem, example, step);
        uint32_t map;
        TRY(fit_view_map(job, f->m, &view, quiet, &map));
        TRY(futures_preimage(job, f, map, after.states, &before.states));
        after.step = number;
        if (before.states != after.states || example->opens == step->from)
            TRY(VEC_PUSH(job, f->changes, after));
        if (example->opens < step->from)
            open->items[kept++] = before;
    }
    open->count = kept;
    return job_check(job);
}

static educe_status sweep_outlooks(educe_job *job, futures *f, const fit_problem *problem,
                                   const fit_layout *layout) {
    AUTO_FREE vec_u64 closings = {0};
    for (uint32_t i = 0; i < problem->examples.count; i++) {
        const fit_example *example = &problem->examples.items[i];
        if (example->closes > example->opens)
            TRY(VEC_PUSH(job, closings,
                         map_pair((uint32_t)fit_step_at(layout, example->closes), i)));
    }
    VEC_SORT(closings, compare_u64);
    f->changes.count = 0;

    AUTO_FREE outlook_list open = {0};
    uint32_t states;
    TRY(futures_accepting(job, f, &states));
    for (uint32_t i = (uint32_t)fit_step_count(layout);
         (closings.count || open.count) && i-- > 0;) {
        while (closings.count && closings.items[closings.count - 1] >> 32 == i)
            TRY(VEC_PUSH(job, open,
                         (outlook_change){i, (uint32_t)closings.items[--closings.count], states}));
        const fit_step *step = &layout->steps.items[i];
        TRY(step_outlooks(job, f, problem, step, i, &open));
        TRY(futures_preimage(job, f, monoid_placing(f->m, step->element, step->required).map,
                             states, &states));
    }
    return EDUCE_OK;
}

educe_status futures_sweep(educe_job *job, futures *f, const fit_problem *problem,
                           const fit_layout *layout) {
    TRY(sweep_families(job, f, layout));
    return sweep_outlooks(job, f, problem, layout);
}
