#include "rule/fit/problem.h"

#include <math.h>

educe_status fit_fail_budget(educe_job *job) {
    return job_fail(job, EDUCE_LIMIT,
                    "the fit passed its budget of %d MiB; try fewer parameters or fewer labels",
                    FIT_MAX_BYTES >> 20);
}

static bool goes_by_rank(const educe_index *index) {
    return index->machine.shape.method != METHOD_FOREST;
}

static bool has_foreign_letter(const educe_index *index) {
    return index->machine.shape.method == METHOD_INTERLEAVED;
}

uint64_t fit_ordinal(const educe_index *index, uint64_t position) {
    return goes_by_rank(index) ? sequence_ordinal_at_rank(index->data, position) : position;
}

uint64_t fit_position(const educe_index *index, uint64_t ordinal) {
    return goes_by_rank(index) ? sequence_rank_of(index->data, ordinal) : ordinal;
}

static const uint64_t *ordinals_of(const fit_problem *problem, const fit_example *example) {
    return problem->labels.ordinals.items + example->label * problem->labels.arity;
}

fit_view fit_example_view(const fit_problem *problem, const fit_example *example,
                          const fit_step *step) {
    const educe_index *index = problem->index;
    fit_view view = {.letters = step->letters};
    uint64_t ordinal = fit_ordinal(index, step->from);
    for (size_t i = 0; i < problem->labels.arity; i++)
        view.marks |= (variable_set)(ordinals_of(problem, example)[i] == ordinal) << i;
    if (has_foreign_letter(index) && ordinal >= fit_ordinal(index, example->opens) &&
        ordinal <= fit_ordinal(index, example->closes))
        view.letters &= ~(uint64_t)INTERLEAVED_FOREIGN;
    view.plain = !view.marks && view.letters == step->letters;
    return view;
}

/* A power of ten, so that weights written in decimals add up exactly, even in a double. */
static double choose_weight_scale(const label_set *labels) {
    if (!labels->weights.count)
        return 1;
    double heaviest = 0;
    for (size_t i = 0; i < labels->count; i++)
        heaviest = MAX(heaviest, labels->weights.items[i]);
    return pow(10, MIN(300, floor(15 - log10(heaviest) - log10((double)labels->count))));
}

static int by_opening(const void *a, const void *b) {
    const fit_example *first = a, *second = b;
    int order = COMPARE(first->opens, second->opens);
    return order ? order : COMPARE(first->label, second->label);
}

/* Also collects the positions at which some example has its own view. */
static educe_status collect_examples(educe_job *job, fit_problem *problem, vec_u64 *cuts) {
    const educe_index *index = problem->index;
    const label_set *labels = &problem->labels;
    problem->weight_scale = choose_weight_scale(labels);
    TRY(VEC_RESIZE(job, problem->examples, labels->count));
    TRY(VEC_APPEND(job, *cuts, labels->ordinals.items, labels->count * labels->arity));
    uint64_t record_first = 0, record_end = 0;
    for (uint32_t i = 0; i < labels->count; i++) {
        fit_example *example = &problem->examples.items[i];
        *example = (fit_example){.opens = UINT64_MAX,
                                 .weight = llround(label_weight(labels, i) * problem->weight_scale),
                                 .label = i,
                                 .yes = labels->marks.items[i].category == LABEL_YES};
        example->weight = MAX(example->weight, 1);
        const uint64_t *ordinals = ordinals_of(problem, example);
        for (size_t k = 0; k < labels->arity; k++) {
            example->opens = MIN(example->opens, fit_position(index, ordinals[k]));
            example->closes = MAX(example->closes, fit_position(index, ordinals[k]));
        }
        if (!has_foreign_letter(index))
            continue;
        if (ordinals[0] >= record_end) {
            interleaved_record(&index->interleaved, ordinals[0], &record_first, &record_end);
            for (uint64_t ordinal = record_first; ordinal < record_end; ordinal++)
                TRY(VEC_PUSH(job, *cuts, ordinal));
        }
        example->opens = fit_position(index, record_first);
        example->closes = fit_position(index, record_end - 1);
    }
    if (labels->arity > 1 || goes_by_rank(index)) {
        for (size_t i = 0; i < cuts->count; i++)
            cuts->items[i] = fit_position(index, cuts->items[i]);
        VEC_SORT(*cuts, compare_u64);
        VEC_SORT(problem->examples, by_opening);
    }
    return EDUCE_OK;
}

static educe_status make_step(educe_job *job, index_cursor *cursor, uint64_t from, uint64_t to,
                              fit_step *step) {
    *step = (fit_step){.from = from};
    if (to - from > 1)
        return cursor_product(job, cursor, from, to, &step->element);
    TRY(cursor_letters(job, cursor, from, &step->letters));
    return monoid_generator(job, &cursor->m, step->letters, &step->element);
}

static educe_status add_step(educe_job *job, fit_problem *problem, fit_layout *layout,
                             uint64_t from, uint64_t to) {
    if (from >= to)
        return EDUCE_OK;
    fit_step step;
    TRY(make_step(job, &problem->cursor, from, to, &step));
    return VEC_PUSH(job, layout->steps, step);
}

educe_status fit_problem_init(educe_job *job, const educe_index *index, const educe_labels *labels,
                              fit_problem *made) {
    *made = (fit_problem){.index = index, .layout.fixed = machine_instances(&index->machine)};
    uint64_t total = index_positions(index);
    if (!total)
        return job_fail(job, EDUCE_BAD_INPUT, "the data is empty, so there is nothing to fit");
    label_request request = {.arity = index->machine.shape.instance_count, .may_be_empty = true};
    if (labels)
        TRY(labels_resolve(job, labels, index->data, request, &made->labels));
    TRY(cursor_init(job, index, &made->cursor));
    AUTO_FREE vec_u64 cuts = {0};
    /* Links lead from any position to another, so no gap can be taken as a whole. */
    if (index->machine.links.count && total > FIT_MAX_BYTES / sizeof(fit_step))
        return fit_fail_budget(job);
    for (uint64_t ordinal = 0; ordinal < total && index->machine.links.count; ordinal++)
        TRY(VEC_PUSH(job, cuts, ordinal));
    TRY(collect_examples(job, made, &cuts));
    if (index->machine.shape.method == METHOD_THRESHOLDS)
        return EDUCE_OK;

    TRY(VEC_RESERVE(job, made->layout.steps, 2 * cuts.count + 2 * MONOID_MAX_VARIABLES + 2));
    uint64_t done = 0;
    for (size_t i = 0; i < cuts.count; i++) {
        if (i % 4096 == 0)
            TRY(job_progress(job, "reading the labelled positions", i, cuts.count));
        uint64_t cut = cuts.items[i];
        TRY(add_step(job, made, &made->layout, done, cut));
        TRY(add_step(job, made, &made->layout, MAX(done, cut), cut + 1));
        done = cut + 1;
    }
    TRY(add_step(job, made, &made->layout, done, total));
    return VEC_PUSH(job, made->layout.steps, (fit_step){.from = total});
}

void fit_problem_release(fit_problem *problem) {
    cursor_release(&problem->cursor);
    label_set_release(&problem->labels);
    free(problem->examples.items);
    fit_layout_release(&problem->layout);
}

size_t fit_step_at(const fit_layout *layout, uint64_t position) {
    size_t low = 0, high = fit_step_count(layout);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (layout->steps.items[middle].from <= position)
            low = middle;
        else
            high = middle;
    }
    return low;
}

educe_status fit_layout_copy(educe_job *job, const fit_layout *layout, fit_layout *copy) {
    copy->fixed = layout->fixed;
    copy->steps.count = 0;
    return VEC_APPEND(job, copy->steps, layout->steps.items, layout->steps.count);
}

void fit_layout_release(fit_layout *layout) {
    free(layout->steps.items);
}

educe_status fit_layout_fix(educe_job *job, fit_problem *problem, fit_layout *layout,
                            uint64_t position, variable_set parameters) {
    size_t at = fit_step_at(layout, position);
    uint64_t from = layout->steps.items[at].from, to = layout->steps.items[at + 1].from;
    if (to - from > 1) {
        AUTO(fit_layout_release) fit_layout parts = {0};
        TRY(add_step(job, problem, &parts, from, position));
        TRY(add_step(job, problem, &parts, position, position + 1));
        TRY(add_step(job, problem, &parts, position + 1, to));
        size_t later = layout->steps.count - at - 1;
        TRY(VEC_RESIZE(job, layout->steps, at + parts.steps.count + later));
        fit_step *steps = layout->steps.items + at;
        memmove(steps + parts.steps.count, steps + 1, later * sizeof *steps);
        memcpy(steps, parts.steps.items, parts.steps.count * sizeof *steps);
        at += position > from;
    }
    layout->steps.items[at].required |= parameters;
    layout->fixed |= parameters;
    return EDUCE_OK;
}
