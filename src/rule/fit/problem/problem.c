#include "rule/fit/problem/problem.h"

#include <math.h>

educe_status fit_fail_budget(educe_job *job) {
    return job_fail(job, EDUCE_LIMIT,
                    "the fit passed its budget of %d MiB; try fewer parameters or fewer labels",
                    FIT_MAX_BYTES >> 20);
}

static bool goes_by_rank(const educe_index *index) {
    return machine_traits(&index->machine)->by_rank;
}

static bool has_foreign_letter(const educe_index *index) {
    return machine_traits(&index->machine)->foreign_letter;
}

uint64_t fit_ordinal(const educe_index *index, uint64_t position) {
    return goes_by_rank(index) ? sequence_ordinal_at_rank(index->data, position) : position;
}

uint64_t fit_position(const educe_index *index, uint64_t ordinal) {
    return goes_by_rank(index) ? sequence_rank_of(index->data, ordinal) : ordinal;
}

fit_view fit_example_view(const fit_problem *problem, const fit_example *example,
                          const fit_step *step) {
    const educe_index *index = problem->index;
    fit_view view = {.letters = step->letters};
    uint64_t ordinal = fit_ordinal(index, step->from);
    for (size_t i = 0; i < problem->labels.arity; i++)
        view.marks |= (variable_set)(fit_example_ordinals(problem, example)[i] == ordinal) << i;
    if (has_foreign_letter(index) && ordinal >= fit_ordinal(index, example->opens) &&
        ordinal <= fit_ordinal(index, example->closes))
        view.letters &= ~(uint64_t)LETTER_FOREIGN;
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
    return pow(10, MIN(300, floor(15 - log10(heaviest) - log10((double)labels->total))));
}

int64_t fit_label_weight(const fit_problem *problem, size_t label) {
    return MAX(llround(label_weight(&problem->labels, label) * problem->weight_scale), 1);
}

ordinal_span fit_gauge_span(const fit_problem *problem, const gauge *measure, uint64_t instance) {
    int64_t total = (int64_t)index_positions(problem->index), x = (int64_t)instance;
    int64_t offset = measure->parameter_offset;
    if (x + measure->instance_offset < 0 || x + measure->instance_offset >= total)
        return (ordinal_span){0, 0};
    return (ordinal_span){MAX(x - measure->high, MAX(-offset, 0)),
                          MIN(x - measure->low + 1, total - MAX(offset, 0))};
}

static int by_opening(const void *a, const void *b) {
    const fit_example *first = a, *second = b;
    int order = COMPARE(first->opens, second->opens);
    return order ? order : COMPARE(first->label, second->label);
}

/* Within a step, a distance is then on one side of its bounds throughout. */
static educe_status cut_at_gauges(educe_job *job, const fit_problem *problem,
                                  const uint64_t *ordinals, vec_u64 *cuts) {
    const gauge_list *gauges = &problem->index->machine.gauges;
    for (size_t i = 0; i < gauges->count && !has_foreign_letter(problem->index); i++) {
        const gauge *measure = &gauges->items[i];
        ordinal_span span = fit_gauge_span(problem, measure, ordinals[measure->instance]);
        if (span.first < span.end && span.first)
            TRY(VEC_PUSH(job, *cuts, (uint64_t)span.first));
        if (span.first < span.end && (uint64_t)span.end < index_positions(problem->index))
            TRY(VEC_PUSH(job, *cuts, (uint64_t)span.end - 1));
    }
    return EDUCE_OK;
}

/* An example sees all of its group. `record` is that of the example before. */
static educe_status span_record(educe_job *job, const fit_problem *problem, uint64_t ordinal,
                                ordinal_span *record, vec_u64 *cuts) {
    if (ordinal < (uint64_t)record->end)
        return EDUCE_OK;
    uint64_t end = bits_next(problem->record_starts, ordinal + 1, index_positions(problem->index));
    while (ordinal && !bits_get(problem->record_starts, ordinal))
        ordinal--;
    *record = (ordinal_span){(int64_t)ordinal, (int64_t)end};
    if (cuts->count + (end - ordinal) > FIT_MAX_BYTES / sizeof(fit_step))
        return fit_fail_budget(job);
    for (; ordinal < end; ordinal++)
        TRY(VEC_PUSH(job, *cuts, ordinal));
    return EDUCE_OK;
}

/* Also collects the positions that must be steps of their own. */
static educe_status collect_examples(educe_job *job, fit_problem *problem, vec_u64 *cuts) {
    const educe_index *index = problem->index;
    const label_set *labels = &problem->labels;
    ordinal_span record = {0};
    for (uint32_t i = 0; i < labels->count; i++) {
        if (label_length(labels, i) > 1)
            continue;
        fit_example example = {.opens = UINT64_MAX,
                               .weight = fit_label_weight(problem, i),
                               .label = i,
                               .yes = labels->marks.items[i].category == LABEL_YES};
        const uint64_t *ordinals = fit_example_ordinals(problem, &example);
        TRY(VEC_APPEND(job, *cuts, ordinals, labels->arity));
        TRY(cut_at_gauges(job, problem, ordinals, cuts));
        TRY(job_check(job));
        for (size_t k = 0; k < labels->arity; k++) {
            example.opens = MIN(example.opens, fit_position(index, ordinals[k]));
            example.closes = MAX(example.closes, fit_position(index, ordinals[k]));
        }
        if (has_foreign_letter(index)) {
            TRY(span_record(job, problem, ordinals[0], &record, cuts));
            example.opens = fit_position(index, (uint64_t)record.first);
            example.closes = fit_position(index, (uint64_t)record.end - 1);
        }
        TRY(VEC_PUSH(job, problem->examples, example));
    }
    if (labels->arity > 1 || goes_by_rank(index) || index->machine.gauges.count) {
        for (size_t i = 0; i < cuts->count; i++)
            cuts->items[i] = fit_position(index, cuts->items[i]);
        VEC_SORT(*cuts, compare_u64);
        TRY(job_check(job));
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
                             uint64_t from, uint64_t to, uint32_t run) {
    if (from >= to)
        return EDUCE_OK;
    if (layout->steps.count > FIT_MAX_BYTES / sizeof(fit_step))
        return fit_fail_budget(job);
    if (layout->steps.count % 1024 == 0)
        TRY(job_progress(job, "reading the labelled positions", from,
                         index_positions(problem->index)));
    fit_step step;
    TRY(make_step(job, &problem->cursor, from, to, &step));
    step.run = run;
    return VEC_PUSH(job, layout->steps, step);
}

/* From `*done` through the ranges that start before `end`, from label `*next` on, and up to `end`.
 * Runs end where blocks of the index do. */
static educe_status add_gaps_and_runs(educe_job *job, fit_problem *problem, uint64_t end,
                                      uint32_t *next, uint64_t *done) {
    const label_set *labels = &problem->labels;
    uint64_t longest = problem->index->run_length;
    for (; *next < labels->lengths.count && labels->ordinals.items[*next] < end; ++*next) {
        uint64_t first = labels->ordinals.items[*next], stop = first + label_length(labels, *next);
        if (stop - first == 1)
            continue;
        TRY(add_step(job, problem, &problem->layout, *done, first, 0));
        for (*done = first; *done < stop; first = *done) {
            *done = MIN(first - first % longest + longest, stop);
            TRY(add_step(job, problem, &problem->layout, first, *done, *next + 1));
        }
    }
    return add_step(job, problem, &problem->layout, *done, end, 0);
}

static educe_status lay_out(educe_job *job, fit_problem *problem, const vec_u64 *cuts) {
    uint64_t done = 0, total = index_positions(problem->index);
    uint32_t next = 0;
    for (size_t i = 0; i < cuts->count; i++) {
        uint64_t cut = cuts->items[i];
        TRY(add_gaps_and_runs(job, problem, cut, &next, &done));
        TRY(add_step(job, problem, &problem->layout, MAX(done, cut), cut + 1, 0));
        done = cut + 1;
    }
    TRY(add_gaps_and_runs(job, problem, total, &next, &done));
    return VEC_PUSH(job, problem->layout.steps, (fit_step){.from = total});
}

/* The trellis carries each example through every step from its first position to its last, and for
 * several parameters its layers grow with the examples that it carries at once. The boxes look at
 * an example only where it has a view of its own, but give no such guarantee for short ones. */
static bool suits_boxes(const fit_problem *problem) {
    const index_machine *machine = &problem->index->machine;
    if (machine->links.count || machine->gauges.count)
        return true;
    uint64_t carried = 0, allowed = 0;
    for (size_t i = 0; i < problem->examples.count; i++) {
        const fit_example *example = &problem->examples.items[i];
        if (example->closes > example->opens)
            carried += fit_step_at(&problem->layout, example->closes) -
                       fit_step_at(&problem->layout, example->opens);
        allowed++;
        if (has_foreign_letter(problem->index) && machine->shape.parameter_count == 1)
            allowed += fit_ordinal(problem->index, example->closes) -
                       fit_ordinal(problem->index, example->opens);
    }
    return carried > allowed * problem->index->short_span;
}

/* Runs cost the trellis more for each position than examples do, so few are taken one by one. */
static educe_status resolve_labels(educe_job *job, const educe_labels *labels,
                                   fit_problem *problem) {
    enum {
        FEWEST_RUNS = 32
    };
    const educe_index *index = problem->index;
    label_request request = {
        .arity = index->machine.shape.instance_count, .ranges = true, .may_be_empty = true};
    TRY(labels_resolve(job, labels, index->data, request, &problem->labels));
    bool has_runs = !goes_by_rank(index) && !index->machine.gauges.count &&
                    problem->labels.total > FEWEST_RUNS * index->run_length;
    if (!has_runs && problem->labels.total > FIT_MAX_BYTES / sizeof(fit_example))
        return fit_fail_budget(job);
    return has_runs ? EDUCE_OK : label_set_expand(job, &problem->labels);
}

educe_status fit_problem_init(educe_job *job, const educe_index *index, const educe_labels *labels,
                              fit_problem *made) {
    *made = (fit_problem){.index = index, .layout.fixed = machine_instances(&index->machine)};
    if (!index_positions(index))
        return job_fail(job, EDUCE_BAD_INPUT, "the data is empty, so there is nothing to fit");
    if (labels)
        TRY(resolve_labels(job, labels, made));
    made->weight_scale = choose_weight_scale(&made->labels);
    TRY(cursor_init(job, index, &made->cursor));
    if (has_foreign_letter(index))
        TRY(planes_record_starts(job, &index->planes, &made->record_starts));
    AUTO_FREE vec_u64 cuts = {0};
    TRY(collect_examples(job, made, &cuts));
    if (!machine_traits(&index->machine)->has_monoid)
        return EDUCE_OK;
    TRY(lay_out(job, made, &cuts));
    made->by_boxes = suits_boxes(made);
    return EDUCE_OK;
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

static educe_status replace_step(educe_job *job, fit_layout *layout, size_t at,
                                 const fit_layout *parts) {
    size_t later = layout->steps.count - at - 1;
    TRY(VEC_RESIZE(job, layout->steps, at + parts->steps.count + later));
    fit_step *steps = layout->steps.items + at;
    memmove(steps + parts->steps.count, steps + 1, later * sizeof *steps);
    memcpy(steps, parts->steps.items, parts->steps.count * sizeof *steps);
    return EDUCE_OK;
}

educe_status fit_layout_fix(educe_job *job, fit_problem *problem, fit_layout *layout,
                            uint64_t position, variable_set parameters) {
    size_t at = fit_step_at(layout, position);
    fit_step whole = layout->steps.items[at];
    uint64_t to = layout->steps.items[at + 1].from;
    if (to - whole.from > 1) {
        AUTO(fit_layout_release) fit_layout parts = {0};
        TRY(add_step(job, problem, &parts, whole.from, position, whole.run));
        TRY(add_step(job, problem, &parts, position, position + 1, whole.run));
        TRY(add_step(job, problem, &parts, position + 1, to, whole.run));
        TRY(replace_step(job, layout, at, &parts));
        at += position > whole.from;
    }
    layout->steps.items[at].required |= parameters;
    layout->fixed |= parameters;
    return EDUCE_OK;
}

educe_status fit_layout_unroll(educe_job *job, fit_problem *problem, fit_layout *layout,
                               size_t step) {
    const fit_step *whole = &layout->steps.items[step];
    AUTO(fit_layout_release) fit_layout parts = {0};
    for (uint64_t position = whole->from; position < whole[1].from; position++)
        TRY(add_step(job, problem, &parts, position, position + 1, whole->run));
    return replace_step(job, layout, step, &parts);
}
