/* Steps form small groups, and the groups a disjoint sparse table: level k cuts them into blocks of
 * 2^k, and holds the product from each group to the edge of its block that faces the block's twin.
 */
#include "rule/fit/boxes/products.h"

enum {
    GROUP = 4
};

static educe_status fill_level(educe_job *job, stretch_products *p, unsigned level) {
    monoid *m = &p->problem->cursor.m;
    size_t size = (size_t)1 << level;
    uint32_t *row = p->table + level * p->group_count;
    for (size_t middle = size; middle < p->group_count; middle += 2 * size) {
        uint32_t product = MONOID_IDENTITY;
        for (size_t i = middle; i-- > middle - size; row[i] = product)
            TRY(monoid_multiply(job, m, p->tails[i * GROUP], product, &product));
        product = MONOID_IDENTITY;
        for (size_t i = middle; i < MIN(middle + size, p->group_count); row[i++] = product)
            TRY(monoid_multiply(job, m, product, p->tails[i * GROUP], &product));
    }
    return job_check(job);
}

educe_status products_init(educe_job *job, fit_problem *problem, stretch_products *made) {
    monoid *m = &problem->cursor.m;
    const fit_step *steps = problem->layout.steps.items;
    size_t count = fit_step_count(&problem->layout);
    *made = (stretch_products){problem, .group_count = (count + GROUP - 1) / GROUP};
    unsigned levels = 64 - (unsigned)__builtin_clzll(made->group_count);
    TRY(ALLOCATE(job, made->times, TABULATED));
    TRY(ALLOCATE(job, made->joins, TABULATED));
    TRY(ALLOCATE(job, made->heads, count));
    TRY(ALLOCATE(job, made->tails, count));
    TRY(ALLOCATE(job, made->table, levels * made->group_count));
    for (size_t i = 0; i < count; i++)
        TRY(monoid_multiply(job, m, i % GROUP ? made->heads[i - 1] : MONOID_IDENTITY,
                            steps[i].element, &made->heads[i]));
    for (size_t i = count; i-- > 0;)
        TRY(monoid_multiply(job, m, steps[i].element,
                            (i + 1) % GROUP && i + 1 < count ? made->tails[i + 1] : MONOID_IDENTITY,
                            &made->tails[i]));
    for (unsigned level = 0; level < levels; level++)
        TRY(fill_level(job, made, level));
    return EDUCE_OK;
}

void products_release(stretch_products *p) {
    free(p->times);
    free(p->joins);
    free(p->heads);
    free(p->tails);
    free(p->table);
    interner_release(&p->parts);
    free(p->part_elements.items);
}

static inline educe_status append(educe_job *job, stretch_products *p, uint32_t factor,
                                  uint32_t *element) {
    return products_multiply(job, p, *element, factor, element);
}

static educe_status append_steps(educe_job *job, stretch_products *p, size_t first, size_t end,
                                 uint32_t *element) {
    if (first >= end)
        return EDUCE_OK;
    size_t low = first / GROUP, high = (end - 1) / GROUP;
    if (low == high) {
        for (; first < end; first++)
            TRY(append(job, p, p->problem->layout.steps.items[first].element, element));
        return EDUCE_OK;
    }
    TRY(append(job, p, p->tails[first], element));
    if (++low == --high) {
        TRY(append(job, p, p->tails[low * GROUP], element));
    } else if (low < high) {
        const uint32_t *row = p->table + (63 - __builtin_clzll(low ^ high)) * p->group_count;
        TRY(append(job, p, row[low], element));
        TRY(append(job, p, row[high], element));
    }
    return append(job, p, p->heads[end - 1], element);
}

static educe_status append_part(educe_job *job, stretch_products *p, uint64_t from, uint64_t to,
                                uint32_t *element) {
    if (from == to)
        return EDUCE_OK;
    if (interner_bytes(&p->parts) > FIT_MAX_BYTES / 8) {
        interner_release(&p->parts);
        p->part_elements.count = 0;
    }
    uint32_t number, product;
    TRY(intern(job, &p->parts, (uint64_t[]){from, to}, 2 * sizeof(uint64_t), &number));
    if (number == p->part_elements.count) {
        TRY(cursor_product(job, &p->problem->cursor, from, to, &product));
        TRY(VEC_PUSH(job, p->part_elements, product));
    }
    return append(job, p, p->part_elements.items[number], element);
}

educe_status products_between(educe_job *job, stretch_products *p, layout_cut from, layout_cut to,
                              uint32_t *element) {
    const fit_step *steps = p->problem->layout.steps.items;
    *element = MONOID_IDENTITY;
    if (from.step == to.step)
        return append_part(job, p, from.position, to.position, element);
    size_t first = from.step;
    if (from.position > steps[first].from)
        TRY(append_part(job, p, from.position, steps[++first].from, element));
    TRY(append_steps(job, p, first, to.step, element));
    return append_part(job, p, steps[to.step].from, to.position, element);
}
