/* Cut c lies before example c, and the last cut after all examples. A threshold is "in cut c" if
 * example c is the first to have passed it. Costs are whole numbers, kept in doubles because every
 * processor takes their minima in vectors. */
#include "rule/fit/by_thresholds.h"

#include "rule/index/locate.h"

#include <math.h>

typedef struct {
    fit_problem *problem;
    const threshold_circuit *circuit;
    const fit_example *examples;
    size_t cuts;
    vec_u8 windows; /* by example and window */

    /* The parameters below `fixed` have their positions; bit i of a subset is parameter fixed + i.
     */
    size_t fixed, free;
    const uint64_t *positions;
    vec_u64 tables; /* each gate's truth on 64 subsets */

    VEC(double) layers;
    vec_u32 feasible; /* by cut: the free parameters that a best fit has there */
    double least_cost;
} chain_search;

static void chain_search_release(chain_search *s) {
    free(s->windows.items);
    free(s->tables.items);
    free(s->layers.items);
    free(s->feasible.items);
}

static educe_status look_up_windows(educe_job *job, chain_search *s) {
    for (size_t example = 0; example + 1 < s->cuts; example++)
        for (size_t window = 0; window < s->circuit->windows.count; window++) {
            bool holds;
            TRY(planes_test(job, &s->problem->index->planes, window, s->examples[example].opens,
                            &holds));
            TRY(VEC_PUSH(job, s->windows, holds));
        }
    return EDUCE_OK;
}

static educe_status read_windows(educe_job *job, chain_search *s) {
    const educe_index *index = s->problem->index;
    if (index_keeps_planes(index))
        return look_up_windows(job, s);
    AUTO(letters_release) letter_program letters = {0};
    AUTO(window_scratch_release) window_scratch scratch = {0};
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    size_t count = s->circuit->windows.count;
    TRY(letters_compile(job, &s->circuit->windows, index->data, &letters));
    TRY(sequence_reader_new(job, index->data, letters.tests, &reader));
    for (size_t example = 0; example + 1 < s->cuts && count; example++) {
        sequence_span span;
        TRY(job_check(job));
        TRY(sequence_read_planes(job, reader, fit_ordinal(index, s->examples[example].opens), 1,
                                 letters.windows.before, letters.windows.after, &span));
        TRY(window_run(job, &letters.windows, &span, &scratch));
        for (size_t window = 0; window < count; window++)
            TRY(VEC_PUSH(job, s->windows, (uint8_t)bits_get(scratch.planes.items[window], 0)));
    }
    return EDUCE_OK;
}

/* The positions that put a parameter in a cut; false if there are none. */
static bool cut_range(const chain_search *s, size_t parameter, size_t cut, position_range *range) {
    uint64_t own = s->circuit->passed_at >> parameter & 1;
    uint64_t end =
        cut + 1 < s->cuts ? s->examples[cut].opens + own : index_positions(s->problem->index);
    *range = (position_range){cut ? s->examples[cut - 1].opens + own : 0, end - 1};
    return range->first < end;
}

static uint64_t passed_word(const chain_search *s, size_t example, size_t parameter, size_t word) {
    static const uint64_t HAS_BIT[] = {0xaaaaaaaaaaaaaaaaU, 0xccccccccccccccccU,
                                       0xf0f0f0f0f0f0f0f0U, 0xff00ff00ff00ff00U,
                                       0xffff0000ffff0000U, 0xffffffff00000000U};
    if (parameter < s->fixed) {
        uint64_t own = s->circuit->passed_at >> parameter & 1;
        return -(uint64_t)(s->examples[example].opens + own > s->positions[parameter]);
    }
    size_t bit = parameter - s->fixed;
    return bit < COUNT_OF(HAS_BIT) ? HAS_BIT[bit] : -(uint64_t)(word >> (bit - 6) & 1);
}

/* Which of 64 subsets give the example the wrong verdict. */
static uint64_t wrong_word(chain_search *s, size_t example, size_t word) {
    uint64_t *truth = s->tables.items;
    size_t count = s->circuit->gates.count;
    for (size_t i = 0; i < count; i++) {
        threshold_gate gate = s->circuit->gates.items[i];
        if (gate.kind == GATE_WINDOW)
            truth[i] =
                -(uint64_t)s->windows.items[example * s->circuit->windows.count + gate.input];
        else if (gate.kind == GATE_PASSED)
            truth[i] = passed_word(s, example, gate.input, word);
        else if (gate.kind == GATE_NOT)
            truth[i] = ~truth[gate.input];
        else if (gate.kind == GATE_AND)
            truth[i] = truth[gate.input] & truth[gate.other];
        else if (gate.kind == GATE_OR)
            truth[i] = truth[gate.input] | truth[gate.other];
        else
            truth[i] = ~(truth[gate.input] ^ truth[gate.other]);
    }
    return s->examples[example].yes ? ~truth[count - 1] : truth[count - 1];
}

static size_t subset_count(const chain_search *s) {
    return (size_t)1 << s->free;
}

static void charge(chain_search *s, size_t example, double *costs) {
    size_t count = subset_count(s);
    for (size_t word = 0; word < bits_words(count); word++)
        for (uint64_t wrong = wrong_word(s, example, word) & bits_low(count); wrong;
             wrong &= wrong - 1)
            costs[word * 64 + (size_t)__builtin_ctzll(wrong)] +=
                (double)s->examples[example].weight;
}

static void take_minima(double *restrict into, const double *restrict from, size_t count) {
    for (size_t i = 0; i < count; i++)
        into[i] = from[i] < into[i] ? from[i] : into[i];
}

/* Lets any of the parameters join the subset in this cut. */
static void cross_cut(const chain_search *s, size_t cut, bool forward, double *costs) {
    for (size_t bit = 0; bit < s->free; bit++) {
        position_range range;
        size_t half = (size_t)1 << bit;
        if (cut_range(s, s->fixed + bit, cut, &range))
            for (double *without = costs; without < costs + subset_count(s); without += 2 * half)
                take_minima(forward ? without + half : without, forward ? without : without + half,
                            half);
    }
}

/* From the costs up to and across the cut before, to those up to and across this one. */
static void advance(chain_search *s, size_t cut, double *costs) {
    if (cut)
        charge(s, cut - 1, costs);
    cross_cut(s, cut, true, costs);
}

static uint32_t feasible_in_cut(const chain_search *s, size_t cut, const double *up_to,
                                const double *from_on) {
    uint32_t feasible = 0, all = (uint32_t)subset_count(s) - 1;
    for (uint32_t subset = 0; subset <= all; subset++) {
        /* A best chain that adds a parameter here passes through the subset without it. */
        if (up_to[subset] + from_on[subset] != s->least_cost)
            continue;
        for (uint32_t rest = all & ~subset & ~feasible; rest; rest &= rest - 1) {
            uint32_t bit = rest & -rest;
            position_range range;
            if (up_to[subset] + from_on[subset | bit] == s->least_cost &&
                cut_range(s, s->fixed + (size_t)__builtin_ctz(bit), cut, &range))
                feasible |= bit;
        }
    }
    return feasible;
}

/* The forward costs are kept at every so many cuts, and worked out again on the way back. */
static educe_status search_chains(educe_job *job, chain_search *s) {
    size_t count = subset_count(s), bytes = count * sizeof(double);
    size_t stride = (size_t)ceil(sqrt((double)s->cuts));
    if ((2 * stride + 1) * bytes > FIT_MAX_BYTES)
        return fit_fail_budget(job);
    TRY(VEC_RESERVE(job, s->layers, (2 * stride + 1) * count));
    double *costs = s->layers.items, *kept = costs + count, *recent = kept + stride * count;
    for (size_t subset = 0; subset < count; subset++)
        costs[subset] = subset ? INFINITY : 0;
    for (size_t cut = 0; cut < s->cuts; cut++) {
        TRY(job_check(job));
        advance(s, cut, costs);
        if (cut % stride == 0) {
            memcpy(kept + cut / stride * count, costs, bytes);
            TRY(job_progress(job, "fitting", cut, 2 * s->cuts));
        }
    }
    s->least_cost = costs[count - 1];

    for (size_t subset = 0; subset < count; subset++)
        costs[subset] = subset == count - 1 ? 0 : INFINITY;
    for (size_t end = s->cuts; end;) {
        size_t start = (end - 1) / stride * stride;
        memcpy(recent, kept + start / stride * count, bytes);
        for (size_t i = 1; start + i < end; i++)
            advance(s, start + i, memcpy(recent + i * count, recent + (i - 1) * count, bytes));
        for (; end > start; end--) {
            size_t cut = end - 1;
            TRY(job_check(job));
            cross_cut(s, cut, false, costs);
            s->feasible.items[cut] = feasible_in_cut(s, cut, recent + (cut - start) * count, costs);
            if (cut)
                charge(s, cut - 1, costs);
        }
        TRY(job_progress(job, "fitting", 2 * s->cuts - end, 2 * s->cuts));
    }
    return EDUCE_OK;
}

static uint64_t nearest_feasible(const chain_search *s, size_t parameter, uint64_t target) {
    uint64_t before = LOCATE_NOWHERE, after = LOCATE_NOWHERE;
    for (size_t cut = 0; cut < s->cuts && after == LOCATE_NOWHERE; cut++) {
        position_range range;
        if (!(s->feasible.items[cut] >> (parameter - s->fixed) & 1))
            continue;
        cut_range(s, parameter, cut, &range);
        if (range.last < target)
            before = range.last;
        else
            after = MAX(range.first, target);
    }
    return locate_nearer(target, before, after);
}

static position_range feasible_range(const chain_search *s, size_t parameter) {
    return (position_range){nearest_feasible(s, parameter, 0),
                            nearest_feasible(s, parameter, index_positions(s->problem->index))};
}

educe_status fit_by_thresholds(educe_job *job, fit_problem *problem, const double *fractions,
                               fit_outcome *outcome) {
    const index_machine *machine = &problem->index->machine;
    AUTO(chain_search_release)
    chain_search s = {.problem = problem,
                      .circuit = &machine->thresholds,
                      .examples = problem->examples.items,
                      .cuts = problem->examples.count + 1,
                      .free = machine->shape.parameter_count,
                      .positions = outcome->positions};
    TRY(read_windows(job, &s));
    TRY(VEC_RESIZE(job, s.tables, s.circuit->gates.count));
    TRY(VEC_RESIZE(job, s.feasible, s.cuts));
    for (; s.free; s.fixed++, s.free--) {
        TRY(search_chains(job, &s));
        for (size_t i = 0; i < s.free && !s.fixed; i++)
            outcome->ranges[i] = feasible_range(&s, i);
        uint64_t target = position_range_aim(feasible_range(&s, s.fixed), fractions[s.fixed]);
        outcome->positions[s.fixed] = nearest_feasible(&s, s.fixed, target);
    }
    outcome->cost = (int64_t)s.least_cost;
    for (uint32_t example = 0; example < problem->examples.count; example++)
        if (wrong_word(&s, example, 0) & 1)
            TRY(VEC_PUSH(job, outcome->overruled, wrong_example(&s.examples[example])));
    return EDUCE_OK;
}
