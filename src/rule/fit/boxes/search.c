/* The depth-first search over boxes. One search finds the least error together with the hull of the
 * best fits: it drops a box that is worse, or no better and inside the hull so far. */
#include "rule/fit/boxes/box.h"

#include "rule/index/locate.h"

/* What a search is asked, and what it has found. All by variable. */
typedef struct {
    position_range allowed[MONOID_MAX_VARIABLES];
    variable_set wants_first, wants_last;
    int64_t least;
    position_range hull[MONOID_MAX_VARIABLES]; /* first > last while no fit has been found */
} query;

typedef VEC(box *) box_list;

typedef struct {
    box_space space;
    size_t variable_count;
    query q;
    box_list boxes; /* a stack, whose places above `height` are kept for their memory */
    size_t height;
    uint64_t visited;
} searcher;

static void searcher_release(searcher *s) {
    for (size_t i = 0; i < s->boxes.count; i++) {
        box *b = s->boxes.items[i];
        free(b->words.items);
        free(b->classes.items);
        free(b->unsettled.items);
        free(b);
    }
    free(s->boxes.items);
    box_space *space = &s->space;
    products_release(&space->products);
    spool_release(&space->links.store);
    free(space->own_steps.items);
    free(space->own_spans);
    interner_release(&space->views);
    free(space->view_elements.items);
    interner_release(&space->tables);
    map_release(&space->class_numbers);
    free(space->states.items);
    free(space->choices.items);
}

static variable_set variable_bit(const searcher *s, size_t variable) {
    return machine_parameter(s->space.machine, variable);
}

/* The next place of the stack, with the shape of `model`. */
static educe_status reserve_box(educe_job *job, searcher *s, const box *model, box **out) {
    if (s->height == s->boxes.count) {
        if (s->height * sizeof(box) > FIT_MAX_BYTES)
            return fit_fail_budget(job);
        TRY(VEC_RESERVE(job, s->boxes, s->height + 1));
        TRY(ALLOCATE(job, s->boxes.items[s->height], 1));
        s->boxes.count++;
    }
    box *b = *out = s->boxes.items[s->height];
    b->cell_count = model->cell_count;
    memcpy(b->cells, model->cells, model->cell_count * sizeof *b->cells);
    memcpy(b->dials, model->dials, sizeof b->dials);
    memcpy(b->anchors, model->anchors, sizeof b->anchors);
    return EDUCE_OK;
}

static const cell *dial_cell(const searcher *s, const box *b, size_t dial) {
    return box_cell_of(b, variable_bit(s, s->space.machine->gauges.items[dial].parameter));
}

static bool is_possible(searcher *s, box *b, variable_set moved) {
    for (size_t i = 0; i < s->variable_count; i++) {
        const cell *c = box_cell_of(b, variable_bit(s, i));
        if (c->from.position > s->q.allowed[i].last || c->to.position <= s->q.allowed[i].first)
            return false;
    }
    for (size_t i = 0; i < s->space.machine->gauges.count; i++) {
        const cell *c = dial_cell(s, b, i);
        uint64_t modulus = s->space.machine->gauges.items[i].modulus;
        uint64_t start = c->from.position % modulus;
        span32 dial = b->dials[s->space.dial_of[i]];
        bool starts_inside = start >= dial.first && start < dial.end;
        if (!starts_inside && (dial.first + modulus - start) % modulus >= cell_size(c))
            return false;
    }
    return box_links_narrow(&s->space, b, moved);
}

/* How far a variable's cell reaches past the hull, where that is asked for. */
static uint64_t overhang_of(const searcher *s, const box *b, size_t variable) {
    variable_set bit = variable_bit(s, variable);
    const cell *c = box_cell_of(b, bit);
    uint64_t most = 0, total = index_positions(s->space.problem->index);
    uint64_t first = MIN(s->q.hull[variable].first, total);
    uint64_t end = first == total ? 0 : s->q.hull[variable].last + 1;
    if (s->q.wants_first & bit && c->from.position < first)
        most = first - c->from.position;
    if (s->q.wants_last & bit && c->to.position > end)
        most = MAX(most, c->to.position - end);
    return most;
}

static uint64_t overhang(const searcher *s, const box *b) {
    uint64_t most = 0;
    for (size_t i = 0; i < s->variable_count; i++)
        most = MAX(most, overhang_of(s, b, i));
    return most;
}

static bool is_worth_a_visit(const searcher *s, const box *b) {
    return b->bound < s->q.least || (b->bound == s->q.least && overhang(s, b));
}

static void clear_hull(query *q) {
    for (size_t i = 0; i < COUNT_OF(q->hull); i++)
        q->hull[i] = (position_range){LOCATE_NOWHERE, 0};
}

typedef struct {
    placement_list cells[MONOID_MAX_VARIABLES];
} best_placements;

static void best_placements_release(best_placements *best) {
    for (size_t i = 0; i < COUNT_OF(best->cells); i++)
        free(best->cells[i].items);
}

static educe_status find_end(educe_job *job, searcher *s, const location_query *where, bool first,
                             uint64_t *position) {
    index_cursor *cursor = &s->space.problem->cursor;
    *position = where->from;
    if (where->to - where->from > 1)
        TRY(first ? locate_first(job, cursor, where, where->from, position)
                  : locate_last(job, cursor, where, where->to, position));
    return *position == LOCATE_NOWHERE ? index_fail_disagreement(job) : EDUCE_OK;
}

/* For a box whose bound is the error of some fit in it. */
static educe_status accept_box(educe_job *job, searcher *s, box *b) {
    query *q = &s->q;
    if (b->bound < q->least)
        clear_hull(q);
    q->least = b->bound;
    AUTO(best_placements_release) best_placements best = {0};
    TRY(box_bound(job, &s->space, b, best.cells));
    for (size_t i = 0; i < s->variable_count; i++) {
        const cell *c = box_cell_of(b, variable_bit(s, i));
        location_query where = {c->from.position, c->to.position, variable_bit(s, i),
                                best.cells[c - b->cells]};
        position_range *hull = &q->hull[i];
        bool is_new = hull->first == LOCATE_NOWHERE;
        uint64_t position;
        for (int first = 0; first < 2; first++) {
            bool reaches = first ? where.from < hull->first : is_new || where.to - 1 > hull->last;
            if (!reaches || !((first ? q->wants_first : q->wants_last) & where.variable))
                continue;
            TRY(find_end(job, s, &where, first, &position));
            *hull = (position_range){MIN(hull->first, position), MAX(hull->last, position)};
        }
    }
    return EDUCE_OK;
}

/* A cell and where it is cut, or else a dial. */
typedef struct {
    size_t cell, dial;
    layout_cut cut;
} split_plan;

#define NONE SIZE_MAX

static layout_cut cut_at(const searcher *s, uint64_t position) {
    return (layout_cut){position, (uint32_t)fit_step_at(&s->space.problem->layout, position)};
}

/* A cell is first cut to what its variables are allowed. */
static bool plan_trimming(const searcher *s, const box *b, split_plan *plan) {
    for (size_t i = 0; i < s->variable_count; i++) {
        const cell *c = box_cell_of(b, variable_bit(s, i));
        position_range allowed = s->q.allowed[i];
        uint64_t edge = allowed.first > c->from.position ? allowed.first : allowed.last + 1;
        if (edge < c->to.position) {
            *plan = (split_plan){(size_t)(c - b->cells), NONE, cut_at(s, edge)};
            return true;
        }
    }
    return false;
}

static split_plan plan_halving(const searcher *s, const box *b, size_t number) {
    const cell *c = &b->cells[number];
    const fit_layout *layout = &s->space.problem->layout;
    uint32_t last = c->to.step - (layout->steps.items[c->to.step].from == c->to.position);
    layout_cut cut = last > c->from.step ? layout_cut_at_step(layout, (c->from.step + last + 1) / 2)
                                         : (layout_cut){c->from.position + cell_size(c) / 2, last};
    return (split_plan){number, NONE, cut};
}

/* The placements of a cell know nothing of links and dials, so a parameter that has those must come
 * down to a position. This is its family then, and otherwise empty. */
static variable_set tied_family(const searcher *s, const box *b, size_t parameter) {
    const index_machine *machine = s->space.machine;
    variable_set tied = 0;
    for (size_t i = 0; i < machine->links.count; i++)
        if (machine->links.items[i].parameter == parameter)
            tied |= machine_link(machine, i) | variable_bit(s, parameter);
    for (size_t i = 0; i < machine->gauges.count; i++)
        if (machine->gauges.items[i].parameter == parameter &&
            b->dials[i].end - b->dials[i].first < machine->gauges.items[i].modulus)
            tied |= variable_bit(s, parameter);
    return tied;
}

/* One family at a time, or each would be refuted again for every cell of the others. The one that
 * keeps the box alive goes first. */
static bool plan_untying(const searcher *s, const box *b, split_plan *plan) {
    for (int any = 0; any < 2; any++)
        for (size_t parameter = 0; parameter < s->space.machine->shape.parameter_count;
             parameter++) {
            variable_set tied =
                any || overhang_of(s, b, parameter) ? tied_family(s, b, parameter) : 0;
            uint64_t largest = 1;
            for (size_t i = 0; i < b->cell_count; i++)
                if (b->cells[i].variables & tied && cell_size(&b->cells[i]) > largest) {
                    largest = cell_size(&b->cells[i]);
                    *plan = plan_halving(s, b, i);
                }
            if (largest > 1)
                return true;
        }
    return false;
}

/* Whatever unsettles the most examples. False if the bound of the box is exact. */
static bool plan_split(const searcher *s, const box *b, split_plan *plan) {
    uint64_t most = 0;
    for (size_t i = 0; i < b->cell_count; i++)
        if (b->cell_blame[i] > most) {
            most = b->cell_blame[i];
            *plan = plan_halving(s, b, i);
        }
    for (size_t i = 0; i < s->space.machine->gauges.count; i++)
        if (b->dial_blame[i] > most) {
            most = b->dial_blame[i];
            *plan = (split_plan){NONE, .dial = i};
        }
    return most || plan_untying(s, b, plan);
}

/* `left` is the set of the cell's variables that go before the cut; for a dial, 0 or 1. */
static void shape_child(box *b, const split_plan *plan, variable_set left) {
    if (plan->cell == NONE) {
        span32 *dial = &b->dials[plan->dial];
        *(left ? &dial->end : &dial->first) = dial->first + (dial->end - dial->first) / 2;
        return;
    }
    cell *c = &b->cells[plan->cell];
    cell after = {plan->cut, c->to, c->variables & ~left, MAP_NONE};
    if (left)
        *c = (cell){c->from, plan->cut, left, MAP_NONE};
    if (left && after.variables) {
        c++;
        memmove(c + 1, c, (size_t)(b->cells + b->cell_count++ - c) * sizeof *c);
    }
    if (after.variables)
        *c = after;
}

static educe_status assess(educe_job *job, searcher *s, const box *parent, size_t split, box *b) {
    for (size_t i = 0; i < b->cell_count; i++)
        if (b->cells[i].element == MAP_NONE)
            TRY(products_between(job, &s->space.products, b->cells[i].from, b->cells[i].to,
                                 &b->cells[i].element));
    TRY(box_fill(job, &s->space, parent, split, b));
    return box_bound(job, &s->space, b, NULL);
}

static variable_set moved_by(const box *parent, const split_plan *plan) {
    return plan->cell == NONE ? 0 : parent->cells[plan->cell].variables;
}

/* Pushes the parts of a box that are not empty. */
static educe_status push_children(educe_job *job, searcher *s, const box *parent,
                                  const split_plan *plan) {
    variable_set all = plan->cell == NONE ? 1 : parent->cells[plan->cell].variables, left = 0;
    do {
        box *child;
        TRY(reserve_box(job, s, parent, &child));
        shape_child(child, plan, left);
        s->height += is_possible(s, child, moved_by(parent, plan));
        left = (left - 1) & all;
    } while (left);
    return EDUCE_OK;
}

/* Siblings share their parent's anchors, and each has put them in its own order. */
static void restore_anchors(searcher *s, const box *parent, const split_plan *plan, box *child) {
    memcpy(child->anchors, parent->anchors, sizeof child->anchors);
    box_links_narrow(&s->space, child, moved_by(parent, plan));
}

static bool is_more_promising(const searcher *s, const box *a, const box *b) {
    return a->bound != b->bound ? a->bound < b->bound : overhang(s, a) > overhang(s, b);
}

static educe_status visit(educe_job *job, searcher *s, box *b) {
    if (++s->visited % 256 == 0)
        TRY(job_progress(job, "fitting", s->visited, 0));
    split_plan plan;
    if (!plan_split(s, b, &plan))
        return accept_box(job, s, b);
    size_t base = s->height;
    TRY(push_children(job, s, b, &plan));
    size_t end = s->height;
    for (size_t i = base; i < end; i++)
        TRY(assess(job, s, b, plan.cell, s->boxes.items[i]));
    for (size_t next = base; next < end; next++) {
        box **children = s->boxes.items;
        for (size_t i = next + 1; i < end; i++)
            if (is_more_promising(s, children[i], children[next])) {
                box *other = children[next];
                children[next] = children[i];
                children[i] = other;
            }
        if (!is_worth_a_visit(s, children[next]))
            break;
        restore_anchors(s, b, &plan, children[next]);
        TRY(visit(job, s, children[next]));
    }
    s->height = base;
    return EDUCE_OK;
}

/* Examples are looked at only once every cell lies within what is allowed. */
static educe_status trim(educe_job *job, searcher *s, box *b) {
    split_plan plan;
    if (!plan_trimming(s, b, &plan)) {
        TRY(assess(job, s, NULL, NONE, b));
        return is_worth_a_visit(s, b) ? visit(job, s, b) : EDUCE_OK;
    }
    size_t base = s->height;
    TRY(push_children(job, s, b, &plan));
    for (size_t i = base, end = s->height; i < end; i++) {
        restore_anchors(s, b, &plan, s->boxes.items[i]);
        TRY(trim(job, s, s->boxes.items[i]));
    }
    s->height = base;
    return EDUCE_OK;
}

static educe_status search(educe_job *job, searcher *s, variable_set first, variable_set last) {
    const index_machine *machine = s->space.machine;
    const fit_layout *layout = &s->space.problem->layout;
    layout_cut end = layout_cut_at_step(layout, (uint32_t)fit_step_count(layout));
    box whole = {.cells = {{layout_cut_at_step(layout, 0), end, machine_parameters(machine),
                            MAP_NONE}},
                 .cell_count = 1},
        *root;
    for (size_t i = 0; i < machine->gauges.count; i++)
        whole.dials[i].end = machine->gauges.items[i].modulus;
    for (size_t i = 0; i < machine->links.count; i++)
        whole.anchors[machine->links.items[i].parameter].end = (uint32_t)end.position;
    s->q.wants_first = first;
    s->q.wants_last = last;
    clear_hull(&s->q);
    s->height = 0;
    TRY(reserve_box(job, s, &whole, &root));
    s->height++;
    return trim(job, s, root);
}

static educe_status searcher_init(educe_job *job, fit_problem *problem, futures *f, searcher *s) {
    const index_machine *machine = &problem->index->machine;
    box_space *space = &s->space;
    *space = (box_space){problem, machine, &problem->cursor.m, .future = f};
    s->variable_count = machine->shape.parameter_count + machine->links.count;
    s->q.least = INT64_MAX;
    for (size_t i = 0; i < s->variable_count; i++)
        s->q.allowed[i].last = index_positions(problem->index) - 1;
    const gauge *gauges = machine->gauges.items;
    for (size_t i = 0; i < machine->gauges.count; i++)
        while (gauges[space->dial_of[i]].parameter != gauges[i].parameter ||
               gauges[space->dial_of[i]].modulus != gauges[i].modulus)
            space->dial_of[i]++;
    TRY(futures_accepting(job, f, &space->accepting));
    TRY(products_init(job, problem, &space->products));
    TRY(box_links_init(job, space));
    return box_list_own_steps(job, space);
}

static educe_status choose_position(educe_job *job, searcher *s, size_t parameter, double fraction,
                                    uint64_t *position) {
    variable_set bit = variable_bit(s, parameter);
    position_range *allowed = &s->q.allowed[parameter], left = *allowed;
    const position_range *found = &s->q.hull[parameter];
    if (parameter && left.first != left.last) {
        TRY(search(job, s, bit, bit));
        left = *found;
    }
    if (left.first == LOCATE_NOWHERE)
        return index_fail_disagreement(job);
    uint64_t target = *position = position_range_aim(left, fraction);
    if (target != left.first && target != left.last) {
        *allowed = (position_range){target, left.last};
        TRY(search(job, s, bit, 0));
        *position = found->first;
    }
    if (*position != target) {
        *allowed = (position_range){left.first, target - 1};
        TRY(search(job, s, 0, bit));
        *position = locate_nearer(target, found->last, *position);
    }
    return *position == LOCATE_NOWHERE ? index_fail_disagreement(job) : EDUCE_OK;
}

static void fix_parameter(searcher *s, size_t parameter, uint64_t position) {
    const index_machine *machine = s->space.machine;
    s->q.allowed[parameter] = (position_range){position, position};
    for (size_t i = 0; i < machine->links.count; i++) {
        uint64_t place = s->space.links.places[i][position];
        if (machine->links.items[i].parameter == parameter)
            s->q.allowed[machine->shape.parameter_count + i] = (position_range){place, place};
    }
}

educe_status fit_by_boxes(educe_job *job, fit_problem *problem, futures *f, const double *fractions,
                          fit_outcome *outcome) {
    AUTO(searcher_release) searcher s = {0};
    TRY(searcher_init(job, problem, f, &s));
    size_t count = s.space.machine->shape.parameter_count;
    variable_set parameters = (variable_set)(bits_low(count) * variable_bit(&s, 0));
    TRY(search(job, &s, parameters, parameters));
    outcome->cost = s.q.least;
    memcpy(outcome->ranges, s.q.hull, count * sizeof *s.q.hull);
    memcpy(s.q.allowed, s.q.hull, count * sizeof *s.q.hull);
    for (size_t i = 0; i < count; i++) {
        TRY(choose_position(job, &s, i, fractions[i], &outcome->positions[i]));
        fix_parameter(&s, i, outcome->positions[i]);
    }
    s.space.overruled = &outcome->overruled;
    s.q.least = INT64_MAX;
    TRY(search(job, &s, 0, 0));
    return s.q.least == outcome->cost ? EDUCE_OK : index_fail_disagreement(job);
}
