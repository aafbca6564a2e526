/* How the examples look from a box. One whose verdict is the same throughout is dropped, one that
 * leaves each cell only the data's own choices joins a class, and the others stay unsettled. */
#include "rule/fit/boxes/box.h"

enum {
    MOST_STATES = 16, /* that are followed at once to see whether a verdict is certain */
    MOST_CHOICES = 16 /* in a table */
};

static educe_status add_own_step(educe_job *job, box_space *space, uint64_t ordinal) {
    const fit_problem *problem = space->problem;
    size_t step = fit_step_at(&problem->layout, fit_position(problem->index, ordinal));
    return VEC_PUSH(job, space->own_steps, (uint32_t)step);
}

/* The examples of a group open together, and share its steps. */
educe_status box_list_own_steps(educe_job *job, box_space *space) {
    const fit_problem *problem = space->problem;
    const fit_example *examples = problem->examples.items;
    bool whole_groups = machine_traits(space->machine)->foreign_letter;
    vec_u32 *steps = &space->own_steps;
    TRY(ALLOCATE(job, space->own_spans, problem->examples.count));
    for (size_t i = 0; i < problem->examples.count; i++) {
        if (whole_groups && i && examples[i].opens == examples[i - 1].opens) {
            space->own_spans[i] = space->own_spans[i - 1];
            continue;
        }
        size_t first = steps->count, end = first;
        uint64_t last = fit_ordinal(problem->index, examples[i].closes);
        for (uint64_t at = fit_ordinal(problem->index, examples[i].opens);
             whole_groups && at <= last; at++)
            TRY(add_own_step(job, space, at));
        for (size_t k = 0; !whole_groups && k < problem->labels.arity; k++)
            TRY(add_own_step(job, space, fit_example_ordinals(problem, &examples[i])[k]));
        qsort(steps->items + first, steps->count - first, sizeof *steps->items, compare_u32);
        for (size_t k = first; k < steps->count; k++)
            if (end == first || steps->items[k] != steps->items[end - 1])
                steps->items[end++] = steps->items[k];
        steps->count = end;
        space->own_spans[i] = (span32){(uint32_t)first, (uint32_t)end};
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

/* One example in one box. */
typedef struct {
    box_space *space;
    const fit_example *example;
    variable_set gauges;        /* that hold */
    const uint32_t *next, *end; /* its own steps that are still ahead */
} viewer;

static bool has_own_step_in(const viewer *v, const cell *c) {
    const fit_step *steps = v->space->problem->layout.steps.items;
    const uint32_t *low = v->next, *high = v->end;
    while (low < high) {
        const uint32_t *middle = low + (high - low) / 2;
        if (steps[*middle].from < c->from.position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < v->end && steps[*low].from < c->to.position;
}

typedef enum {
    GAUGE_FAILS,
    GAUGE_HOLDS,
    GAUGE_NEEDS_CELL,
    GAUGE_NEEDS_DIAL
} gauge_reading;

static gauge_reading read_gauge(const viewer *v, const box *b, size_t number, const cell *c) {
    const fit_problem *problem = v->space->problem;
    const gauge *measure = &v->space->machine->gauges.items[number];
    int64_t first = (int64_t)c->from.position, end = (int64_t)c->to.position;
    /* The rule asks only within the example's own group, which is met position by position. */
    if (machine_traits(v->space->machine)->foreign_letter) {
        if (!has_own_step_in(v, c))
            return GAUGE_FAILS;
        if (end - first > 1)
            return GAUGE_NEEDS_CELL;
        first = (int64_t)fit_ordinal(problem->index, c->from.position);
        end = first + 1;
    }
    uint64_t instance = fit_example_ordinals(problem, v->example)[measure->instance];
    ordinal_span span = fit_gauge_span(problem, measure, instance);
    int64_t modulus = measure->modulus, from = MAX(first, span.first);
    int64_t wanted = ((int64_t)instance + modulus - measure->remainder) % modulus;
    span32 dial = b->dials[v->space->dial_of[number]];
    if (from + (wanted + modulus - from % modulus) % modulus >= MIN(end, span.end) ||
        wanted < dial.first || wanted >= dial.end)
        return GAUGE_FAILS;
    if (end - first > 1 && dial.end - dial.first > 1)
        return GAUGE_NEEDS_DIAL;
    return span.first <= first && end <= span.end ? GAUGE_HOLDS : GAUGE_NEEDS_CELL;
}

/* Returns whether all are known, and otherwise lays the blame. */
static bool read_gauges(viewer *v, box *b) {
    const index_machine *machine = v->space->machine;
    bool known = true;
    for (size_t i = 0; i < machine->gauges.count; i++) {
        const cell *c =
            box_cell_of(b, machine_parameter(machine, machine->gauges.items[i].parameter));
        gauge_reading reading = read_gauge(v, b, i, c);
        v->gauges |= reading == GAUGE_HOLDS ? machine_gauge(machine, i) : 0;
        b->cell_blame[c - b->cells] += reading == GAUGE_NEEDS_CELL;
        b->dial_blame[v->space->dial_of[i]] += reading == GAUGE_NEEDS_DIAL;
        known &= reading <= GAUGE_HOLDS;
    }
    return known;
}

/* The element of the example's next own step. */
static educe_status view_element(educe_job *job, const viewer *v, uint32_t *element) {
    box_space *space = v->space;
    const index_machine *machine = space->machine;
    fit_view view =
        fit_example_view(space->problem, v->example, &space->problem->layout.steps.items[*v->next]);
    for (size_t i = 0; i < machine->gauges.count; i++)
        if (view.marks >> machine->gauges.items[i].instance & 1)
            view.marks |= v->gauges & machine_gauge(machine, i);
    uint32_t number;
    TRY(intern(job, &space->views, (uint64_t[]){view.letters, view.marks}, 2 * sizeof(uint64_t),
               &number));
    if (number == space->view_elements.count) {
        variable_set all = machine_parameters(machine), placed = 0;
        do {
            uint32_t map;
            TRY(monoid_marked_map(job, space->m, view.letters, view.marks | placed, &map));
            TRY(monoid_add_placement(job, space->m, placed, monoid_map(space->m, map)));
            placed = (placed - 1) & all;
        } while (placed);
        TRY(monoid_finish_element(job, space->m, element));
        TRY(VEC_PUSH(job, space->view_elements, *element));
    }
    *element = space->view_elements.items[number];
    return EDUCE_OK;
}

static bool next_is_before(const viewer *v, layout_cut cut) {
    return v->next < v->end && v->space->problem->layout.steps.items[*v->next].from < cut.position;
}

static uint32_t quiet_map(const monoid *m, uint32_t element) {
    return monoid_placements(m, element).items[0].map;
}

static inline educe_status extend(educe_job *job, box_space *space, bool quiet, uint32_t factor,
                                  uint32_t *product) {
    return quiet ? products_join(job, &space->products, *product, quiet_map(space->m, factor),
                                 product)
                 : products_multiply(job, &space->products, *product, factor, product);
}

/* A stretch as the example sees it: its element, or if `quiet` only its map without parameters. */
static educe_status view_stretch(educe_job *job, viewer *v, layout_cut from, layout_cut to,
                                 bool quiet, uint32_t *product) {
    box_space *space = v->space;
    const fit_layout *layout = &space->problem->layout;
    uint32_t factor;
    *product = MONOID_IDENTITY;
    for (; next_is_before(v, to); v->next++) {
        TRY(products_between(job, &space->products, from, layout_cut_at_step(layout, *v->next),
                             &factor));
        TRY(extend(job, space, quiet, factor, product));
        TRY(view_element(job, v, &factor));
        TRY(extend(job, space, quiet, factor, product));
        from = layout_cut_at_step(layout, *v->next + 1);
    }
    TRY(products_between(job, &space->products, from, to, &factor));
    return extend(job, space, quiet, factor, product);
}

/* The words of a class, and the example's own placements in each cell. */
typedef struct {
    uint32_t words[MOST_WORDS];
    placements choices[MONOID_MAX_VARIABLES];
    const uint32_t *own_steps[MONOID_MAX_VARIABLES]; /* the first from each cell on */
} outline;

static educe_status view_box(educe_job *job, viewer *v, const box *b, outline *seen) {
    box_space *space = v->space;
    const fit_layout *layout = &space->problem->layout;
    layout_cut at = layout_cut_at_step(layout, 0);
    for (size_t i = 0; i < b->cell_count; i++) {
        const cell *c = &b->cells[i];
        TRY(view_stretch(job, v, at, c->from, true, &seen->words[2 * i]));
        uint32_t element = c->element;
        bool plain = !next_is_before(v, c->to);
        seen->own_steps[i] = v->next;
        if (!plain)
            TRY(view_stretch(job, v, c->from, c->to, false, &element));
        seen->choices[i] = placements_of(space->m, element, c->variables);
        if (!seen->choices[i].count)
            return index_fail_disagreement(job);
        seen->words[2 * i + 1] = plain ? PLAIN : seen->choices[i].items[0].map;
        at = c->to;
    }
    uint32_t *last = &seen->words[2 * b->cell_count];
    TRY(view_stretch(job, v, at, layout_cut_at_step(layout, (uint32_t)fit_step_count(layout)), true,
                     last));
    seen->words[0] = monoid_map(space->m, seen->words[0])[0];
    return futures_preimage(job, space->future, *last, space->accepting, last);
}

/* Follows all the placements at once. Returns false if the verdict may differ between them. */
static bool find_verdict(const box_space *space, const box *b, const outline *seen, bool *picked) {
    uint32_t sets[2][MOST_STATES] = {{seen->words[0]}};
    size_t count = 1;
    unsigned verdicts = 0;
    for (size_t i = 0; i < b->cell_count; i++) {
        const uint32_t *before = sets[i % 2];
        uint32_t *after = sets[(i + 1) % 2], next = seen->words[2 * i + 2];
        size_t found = 0;
        for (size_t choice = 0; choice < seen->choices[i].count; choice++)
            for (size_t k = 0; k < count; k++) {
                uint32_t state =
                    monoid_map(space->m, seen->choices[i].items[choice].map)[before[k]];
                if (i + 1 == b->cell_count) {
                    verdicts |= 1U << futures_accept(space->future, next, state);
                    continue;
                }
                state = monoid_map(space->m, next)[state];
                size_t known = 0;
                while (known < found && after[known] != state)
                    known++;
                if (known == MOST_STATES)
                    return false;
                after[known] = state;
                found += known == found;
            }
        count = found;
    }
    *picked = verdicts == 2;
    return verdicts != 3;
}

/* Two classes whose words only share a hash stay apart. */
static educe_status add_class(educe_job *job, box_space *space, box *b, const uint32_t *words,
                              class_weights weights) {
    size_t size = box_width(b) * sizeof *words;
    uint64_t hash = hash_bytes(words, size);
    uint32_t number = map_get(&space->class_numbers, hash);
    if (number != MAP_NONE && memcmp(b->words.items + number * box_width(b), words, size) == 0) {
        b->classes.items[number].yes += weights.yes;
        b->classes.items[number].no += weights.no;
        return EDUCE_OK;
    }
    TRY(map_put(job, &space->class_numbers, hash, (uint32_t)b->classes.count));
    TRY(VEC_APPEND(job, b->words, words, box_width(b)));
    return VEC_PUSH(job, b->classes, weights);
}

/* The map or the element of a stretch as the data has it, and as the example does. */
typedef struct {
    uint32_t plain, own;
} two_views;

/* The start of a cell with one variable: without that, and in each way of placing it. */
typedef struct {
    two_views quiet, placed[MOST_CHOICES];
    size_t count;
    bool fails; /* the data's map does not tell the example's */
} correspondence;

static educe_status join_views(educe_job *job, box_space *space, two_views first, two_views then,
                               two_views *joined) {
    TRY(products_join(job, &space->products, first.plain, then.plain, &joined->plain));
    return products_join(job, &space->products, first.own, then.own, &joined->own);
}

static void correspond(correspondence *c, two_views pair) {
    size_t i = 0;
    while (i < c->count && c->placed[i].plain != pair.plain)
        i++;
    c->fails |= i == MOST_CHOICES || (i < c->count && c->placed[i].own != pair.own);
    if (i == c->count && !c->fails)
        c->placed[c->count++] = pair;
}

/* The two elements are equal, or else those of one position, so their placements pair off. */
static educe_status extend_correspondence(educe_job *job, box_space *space, variable_set variable,
                                          two_views elements, correspondence *c) {
    const monoid *m = space->m;
    two_views quiet = {quiet_map(m, elements.plain), quiet_map(m, elements.own)}, pair;
    placements plain = placements_of(m, elements.plain, variable);
    placements own = placements_of(m, elements.own, variable);
    size_t earlier = c->count;
    c->count = 0;
    for (size_t i = 0; i < earlier; i++) {
        TRY(join_views(job, space, c->placed[i], quiet, &pair));
        correspond(c, pair);
    }
    for (size_t i = 0; i < MIN(plain.count, own.count); i++) {
        TRY(join_views(job, space, c->quiet, (two_views){plain.items[i].map, own.items[i].map},
                       &pair));
        correspond(c, pair);
    }
    return join_views(job, space, c->quiet, quiet, &c->quiet);
}

static size_t choice_with_map(placements choices, uint32_t map) {
    size_t choice = 0;
    while (choice + 1 < choices.count && choices.items[choice].map != map)
        choice++;
    return choice;
}

static educe_status intern_table(educe_job *job, box_space *space, const uint32_t *maps,
                                 size_t count, uint32_t *word) {
    TRY(intern(job, &space->tables, maps, count * sizeof *maps, word));
    *word |= TABLE;
    return EDUCE_OK;
}

/* Makes `word` a table if the data's placement in the cell tells the example's own. `v` stands at
 * its first step in the cell, where it has `own_count` placements. */
static educe_status tabulate(educe_job *job, viewer v, const cell *in, size_t own_count,
                             uint32_t *word) {
    box_space *space = v.space;
    const fit_layout *layout = &space->problem->layout;
    placements choices = placements_of(space->m, in->element, in->variables);
    if (in->variables & (in->variables - 1) || own_count > choices.count)
        return EDUCE_OK;
    correspondence c = {.quiet = {MONOID_IDENTITY, MONOID_IDENTITY}};
    for (layout_cut from = in->from; !c.fails; from = layout_cut_at_step(layout, *v.next++ + 1)) {
        bool more = next_is_before(&v, in->to);
        uint32_t gap, own;
        TRY(products_between(job, &space->products, from,
                             more ? layout_cut_at_step(layout, *v.next) : in->to, &gap));
        TRY(extend_correspondence(job, space, in->variables, (two_views){gap, gap}, &c));
        if (!more)
            break;
        TRY(view_element(job, &v, &own));
        TRY(extend_correspondence(job, space, in->variables,
                                  (two_views){layout->steps.items[*v.next].element, own}, &c));
    }
    if (c.fails || c.count != choices.count)
        return EDUCE_OK;
    uint32_t maps[MOST_CHOICES] = {0};
    for (size_t i = 0; i < c.count; i++)
        maps[choice_with_map(choices, c.placed[i].plain)] = c.placed[i].own;
    return intern_table(job, space, maps, c.count, word);
}

static educe_status leave_unsettled(educe_job *job, box *b, uint32_t number, variable_set open) {
    for (size_t i = 0; i < b->cell_count; i++)
        b->cell_blame[i] += (b->cells[i].variables & open) != 0;
    return VEC_PUSH(job, b->unsettled, (unsettled_example){number, open});
}

static educe_status add_example(educe_job *job, box_space *space, box *b, uint32_t number) {
    const fit_example *example = &space->problem->examples.items[number];
    const uint32_t *own = space->own_steps.items;
    viewer v = {space, example, 0, own + space->own_spans[number].first,
                own + space->own_spans[number].end};
    if (!read_gauges(&v, b))
        return VEC_PUSH(job, b->unsettled, (unsettled_example){number, UINT32_MAX});
    outline seen;
    bool picked;
    TRY(view_box(job, &v, b, &seen));
    if (find_verdict(space, b, &seen, &picked)) {
        b->certain += picked == example->yes ? 0 : example->weight;
        return picked == example->yes || !space->overruled
                   ? EDUCE_OK
                   : VEC_PUSH(job, *space->overruled, wrong_example(example));
    }
    variable_set open = 0;
    for (size_t i = 0; i < b->cell_count; i++) {
        uint32_t *word = &seen.words[2 * i + 1];
        if (*word == PLAIN || seen.choices[i].count == 1)
            continue;
        v.next = seen.own_steps[i];
        TRY(tabulate(job, v, &b->cells[i], seen.choices[i].count, word));
        open |= *word & TABLE ? 0 : b->cells[i].variables;
    }
    class_weights weights = {example->yes ? example->weight : 0,
                             example->yes ? 0 : example->weight};
    return open ? leave_unsettled(job, b, number, open)
                : add_class(job, space, b, seen.words, weights);
}

/* What became of a cell that was split: two cells, or one and a half without parameters. */
typedef struct {
    size_t cell;
    bool both;
    uint32_t quiet_before, quiet_after; /* maps */
    size_t choice_count;                /* of the half, in space->choices */
} cell_split;

static educe_status describe_split(educe_job *job, box_space *space, const box *parent,
                                   const box *child, cell_split *split) {
    const cell *whole = &parent->cells[split->cell], *part = &child->cells[split->cell];
    split->both = child->cell_count > parent->cell_count;
    if (split->both)
        return EDUCE_OK;
    uint32_t before, after;
    TRY(products_between(job, &space->products, whole->from, part->from, &before));
    TRY(products_between(job, &space->products, part->to, whole->to, &after));
    split->quiet_before = quiet_map(space->m, before);
    split->quiet_after = quiet_map(space->m, after);
    if (!space->tables.keys.count)
        return EDUCE_OK;
    placements of_whole = placements_of(space->m, whole->element, whole->variables);
    placements of_part = placements_of(space->m, part->element, part->variables);
    split->choice_count = of_part.count;
    TRY(VEC_RESERVE(job, space->choices, of_part.count));
    for (size_t i = 0; i < of_part.count; i++) {
        uint32_t map;
        TRY(products_join(job, &space->products, split->quiet_before, of_part.items[i].map, &map));
        TRY(products_join(job, &space->products, map, split->quiet_after, &map));
        space->choices.items[i] = (uint32_t)choice_with_map(of_whole, map);
    }
    return EDUCE_OK;
}

/* A class's own map covers the whole of the cell that was split, and stays with its first part. */
static educe_status split_words(educe_job *job, box_space *space, const cell_split *split,
                                size_t width, uint32_t *words) {
    uint32_t *own = words + 2 * split->cell + 1;
    if (split->both) {
        memmove(own + 3, own + 1, (width - 2 * split->cell - 2) * sizeof *words);
        own[1] = MONOID_IDENTITY;
        own[2] = *own == PLAIN ? PLAIN : MONOID_IDENTITY;
    }
    if (*own != PLAIN && *own & TABLE) {
        TRY(VEC_RESERVE(job, space->states, split->choice_count));
        for (size_t i = 0; i < split->choice_count; i++)
            space->states.items[i] = box_own_map(space, *own, space->choices.items[i]);
        return intern_table(job, space, space->states.items, split->choice_count, own);
    }
    if (split->both || *own != PLAIN)
        return EDUCE_OK;
    if (split->cell)
        TRY(products_join(job, &space->products, own[-1], split->quiet_before, &own[-1]));
    else
        own[-1] = monoid_map(space->m, split->quiet_before)[own[-1]];
    return own + 2 == words + width
               ? futures_preimage(job, space->future, split->quiet_after, own[1], &own[1])
               : products_join(job, &space->products, split->quiet_after, own[1], &own[1]);
}

static educe_status inherit_classes(educe_job *job, box_space *space, const box *parent,
                                    cell_split split, box *child) {
    bool was_split = split.cell < parent->cell_count;
    size_t width = box_width(parent);
    if (was_split && parent->classes.count)
        TRY(describe_split(job, space, parent, child, &split));
    for (size_t i = 0; i < parent->classes.count; i++) {
        uint32_t words[MOST_WORDS];
        memcpy(words, parent->words.items + i * width, width * sizeof *words);
        if (was_split)
            TRY(split_words(job, space, &split, width, words));
        TRY(add_class(job, space, child, words, parent->classes.items[i]));
    }
    return EDUCE_OK;
}

educe_status box_fill(educe_job *job, box_space *space, const box *parent, size_t split,
                      box *child) {
    child->certain = parent ? parent->certain : 0;
    child->words.count = child->classes.count = child->unsettled.count = 0;
    memset(child->cell_blame, 0, sizeof child->cell_blame);
    memset(child->dial_blame, 0, sizeof child->dial_blame);
    map_clear(&space->class_numbers);
    if (parent)
        TRY(inherit_classes(job, space, parent, (cell_split){.cell = split}, child));
    variable_set moved = parent && split < parent->cell_count ? parent->cells[split].variables : 0;
    size_t count = parent ? parent->unsettled.count : space->problem->examples.count;
    for (uint32_t i = 0; i < count; i++) {
        unsettled_example next =
            parent ? parent->unsettled.items[i] : (unsettled_example){i, UINT32_MAX};
        /* One that other cells keep open is spared a look. */
        TRY(next.open == UINT32_MAX || next.open & moved
                ? add_example(job, space, child, next.example)
                : leave_unsettled(job, child, next.example, next.open));
        TRY(job_check(job));
    }
    return EDUCE_OK;
}
