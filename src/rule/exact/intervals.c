/* Theorems 6 and 7 of Grohe, Löding and Ritzert for one instance variable, with least error.
 *
 * Without quantifiers, a formula knows only x's letter and how x compares with the parameters. The
 * parameters cut the word into cells, and each letter gets one verdict in each cell. A parameter is
 * a cell of its own, so it does best on a labelled position, whose label it then gets right.
 *
 * If no label need be overruled, cutting as late as possible takes the fewest cuts, in linear time.
 * Otherwise a dynamic program places them. An existential formula picks a few intervals of each
 * letter, so its labels are the first case, given enough parameters. */
#include "rule/automata/budget.h"
#include "rule/exact/sample.h"

#include <math.h>

/* The labels of one letter in one cell. */
typedef struct {
    double yes, no;
    uint64_t cell; /* which they were counted for */
} tally;

typedef struct {
    automaton_budget budget;
    const exact_sample *sample;
    tally *tallies; /* for each letter */
    uint64_t cell;
    size_t cuts[EDUCE_EXACT_MAX_PARAMETERS], cut_count; /* examples */
    double *errors;   /* for each number of cuts, and each example as the cell's end */
    uint32_t *begins; /* where that last cell begins */
} cutting;

static void cutting_release(cutting *work) {
    free(work->tallies);
    free(work->errors);
    free(work->begins);
}

/* Returns by how much the least error of the cell in hand grows. */
static double add_to_cell(cutting *work, size_t example) {
    tally *counted = &work->tallies[work->sample->letters.items[example]];
    if (counted->cell != work->cell)
        *counted = (tally){.cell = work->cell};
    double before = MIN(counted->yes, counted->no), weight = work->sample->weights.items[example];
    *(weight > 0 ? &counted->yes : &counted->no) += fabs(weight);
    return MIN(counted->yes, counted->no) - before;
}

static bool cut_greedily(cutting *work, unsigned most) {
    work->cell++;
    for (size_t example = 0; example < work->sample->count; example++) {
        if (add_to_cell(work, example) == 0)
            continue;
        if (work->cut_count == most)
            return false;
        work->cuts[work->cut_count++] = example;
        work->cell++;
    }
    return true;
}

/* Tries the cell that begins at `begin` as the last one of row `cuts`. */
static educe_status extend_from(cutting *work, size_t cuts, size_t begin) {
    size_t count = work->sample->count, end = begin;
    double *row = work->errors + cuts * (count + 1);
    const double *fewer = cuts ? row - (count + 1) : NULL;
    double error = fewer ? fewer[begin - 1] : 0;
    work->cell++;
    for (;; error += add_to_cell(work, end++)) {
        if (error < row[end]) {
            row[end] = error;
            work->begins[cuts * (count + 1) + end] = (uint32_t)begin;
        }
        /* Once a cut here is no worse, it stays so: cutting never adds to the error. */
        if (end == count || (fewer && error >= fewer[end]))
            return budget_spend(&work->budget, 2 * (end - begin + 1));
    }
}

static educe_status cut_optimally(cutting *work, unsigned most) {
    size_t count = work->sample->count, width = count + 1;
    TRY(BUDGET_ALLOCATE(&work->budget, work->errors, (most + 1) * width));
    TRY(BUDGET_ALLOCATE(&work->budget, work->begins, (most + 1) * width));
    for (size_t i = 0; i < (most + 1) * width; i++)
        work->errors[i] = INFINITY;
    TRY(extend_from(work, 0, 0));
    size_t best = 0;
    for (size_t cuts = 1; cuts <= most; cuts++) {
        for (size_t begin = cuts; begin <= count; begin++)
            TRY(extend_from(work, cuts, begin));
        if (work->errors[cuts * width + count] < work->errors[best * width + count] * (1 - 1e-12))
            best = cuts;
    }
    work->cut_count = best;
    for (size_t end = count; best; best--)
        end = work->cuts[best - 1] = work->begins[best * width + end] - 1;
    return EDUCE_OK;
}

/* Cell 2i lies before parameter i, and cell 2i + 1 is that parameter. */
enum {
    MOST_CELLS = 2 * EDUCE_EXACT_MAX_PARAMETERS + 1
};

typedef struct {
    int8_t cells[MOST_CELLS]; /* 1 for yes, -1 for no, and 0 without labels */
} verdicts;

static void judge_cell(cutting *work, size_t cell, verdicts *letters, exact_hypothesis *out) {
    const exact_sample *sample = work->sample;
    size_t next = cell / 2, end = next < work->cut_count ? work->cuts[next] : sample->count;
    size_t begin = cell % 2 ? end++ : next ? work->cuts[next - 1] + 1 : 0;
    work->cell++;
    for (size_t example = begin; example < end; example++)
        add_to_cell(work, example);
    for (size_t example = begin; example < end; example++) {
        uint32_t letter = sample->letters.items[example];
        bool yes = work->tallies[letter].yes > work->tallies[letter].no;
        letters[letter].cells[cell] = yes ? 1 : -1;
        if (yes != (sample->weights.items[example] > 0)) {
            out->errors++;
            out->error_weight += fabs(sample->weights.items[example]);
        }
    }
}

static const formula *in_cells(formula_store *store, size_t first, size_t last, size_t cell_count) {
    formula_term x = term_at(0, 0);
    if (first == last && first % 2)
        return formula_order(store, x, RELATION_EQUAL, term_at(FORMULA_PARAMETER + first / 2, 0));
    const formula *from = formula_constant(true), *to = from;
    if (first)
        from = formula_order(store, term_at(FORMULA_PARAMETER + (first - 1) / 2, 0),
                             first % 2 ? RELATION_AT_MOST : RELATION_LESS, x);
    if (last + 1 < cell_count)
        to = formula_order(store, x, last % 2 ? RELATION_AT_MOST : RELATION_LESS,
                           term_at(FORMULA_PARAMETER + last / 2, 0));
    return formula_and(store, from, to);
}

/* An interval reaches over the cells without labels, up to the next no. */
static const formula *intervals_of(formula_store *store, const verdicts *letter,
                                   size_t cell_count) {
    size_t height = store->stack.count, first = 0;
    bool wanted = false;
    for (size_t cell = 0; cell <= cell_count; cell++) {
        if (cell < cell_count && letter->cells[cell] >= 0) {
            wanted |= letter->cells[cell];
            continue;
        }
        if (wanted)
            formula_push(store, in_cells(store, first, cell - 1, cell_count));
        wanted = false;
        first = cell + 1;
    }
    return formula_join_pushed(store, FORMULA_OR, height);
}

/* Letters with the same intervals share a clause. If all do, letters need no mention. */
static const formula *describe(formula_store *store, const exact_sample *sample,
                               const verdicts *letters, size_t cell_count) {
    size_t letter_count = sample->alphabet.keys.count;
    AUTO_FREE formula_list shapes = {0};
    AUTO_FREE vec_u64 clauses = {0}; /* a shape's id and a letter */
    verdicts merged = {{0}};
    bool letters_matter = false;
    for (uint32_t letter = 0; letter < letter_count; letter++) {
        for (size_t cell = 0; cell < cell_count; cell++) {
            letters_matter |= merged.cells[cell] * letters[letter].cells[cell] < 0;
            merged.cells[cell] |= letters[letter].cells[cell];
        }
        const formula *shape = intervals_of(store, &letters[letter], cell_count);
        formula_push_to(store, &shapes, shape);
        if (shape->kind != FORMULA_FALSE && store->status == EDUCE_OK)
            formula_note(store, VEC_PUSH(store->job, clauses, (uint64_t)shape->id << 32 | letter));
    }
    if (!letters_matter || store->status != EDUCE_OK)
        return intervals_of(store, &merged, cell_count);
    VEC_SORT(clauses, compare_u64);
    size_t outer = store->stack.count;
    for (size_t i = 0; i < clauses.count;) {
        const formula *shape = shapes.items[(uint32_t)clauses.items[i]];
        size_t inner = store->stack.count;
        for (; i < clauses.count && clauses.items[i] >> 32 == shape->id; i++)
            formula_push(store, exact_letter_test(store, sample, 0, (uint32_t)clauses.items[i]));
        formula_push(store,
                     formula_and(store, formula_join_pushed(store, FORMULA_OR, inner), shape));
    }
    return formula_join_pushed(store, FORMULA_OR, outer);
}

educe_status exact_learn_intervals(formula_store *store, const exact_sample *sample,
                                   unsigned parameters, exact_hypothesis *out) {
    educe_job *job = store->job;
    AUTO(cutting_release)
    cutting work = {.budget = budget_for(job, EDUCE_DEFAULT_MAX_STATES), .sample = sample};
    AUTO_FREE verdicts *letters = NULL;
    TRY(ALLOCATE(job, work.tallies, sample->alphabet.keys.count));
    TRY(ALLOCATE(job, letters, sample->alphabet.keys.count));
    educe_status status =
        cut_greedily(&work, parameters) ? EDUCE_OK : cut_optimally(&work, parameters);
    if (work.budget.exceeded)
        return job_fail(job, EDUCE_LIMIT,
                        "no rule with %u parameters fits all %zu labels, and finding the least "
                        "error takes too much %s; use fewer labels or parameters",
                        parameters, sample->count, work.budget.exceeded);
    TRY(status);
    out->parameter_count = (unsigned)work.cut_count;
    for (size_t i = 0; i < work.cut_count; i++)
        out->parameters[i] = sample->positions.items[work.cuts[i]];
    for (size_t cell = 0; cell <= 2 * work.cut_count; cell++)
        judge_cell(&work, cell, letters, out);
    out->body = describe(store, sample, letters, 2 * work.cut_count + 1);
    return EDUCE_OK;
}
