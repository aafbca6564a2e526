/* Tries every combination of the cells' placements on the classes of a box. */
#include "rule/fit/boxes/box.h"

placements placements_of(const monoid *m, uint32_t element, variable_set variables) {
    placements all = monoid_placements(m, element);
    size_t first = 0, end;
    while (first < all.count && all.items[first].placed != variables)
        first++;
    for (end = first; end < all.count && all.items[end].placed == variables;)
        end++;
    return (placements){all.items + first, end - first};
}

typedef struct {
    educe_job *job;
    box_space *space;
    const box *b;
    placement_list *best;
    placement chosen[MONOID_MAX_VARIABLES];
    int64_t least;
} trial;

static educe_status note_best(trial *t) {
    for (size_t i = 0; i < t->b->cell_count; i++) {
        placement_list *list = &t->best[i];
        size_t known = 0;
        while (known < list->count && list->items[known].map != t->chosen[i].map)
            known++;
        if (known == list->count)
            TRY(VEC_PUSH(t->job, *list, t->chosen[i]));
    }
    return EDUCE_OK;
}

/* `states` has each class's state before the cell, and room after those for the later cells. */
static educe_status try_cell(trial *t, size_t number, uint32_t *states) {
    const box *b = t->b;
    const monoid *m = t->space->m;
    size_t count = b->classes.count, width = box_width(b);
    bool last = number + 1 == b->cell_count;
    placements choices = placements_of(m, b->cells[number].element, b->cells[number].variables);
    for (size_t choice = 0; choice < choices.count; choice++) {
        t->chosen[number] = choices.items[choice];
        const uint32_t *plain = monoid_map(m, choices.items[choice].map);
        int64_t cost = b->certain;
        for (size_t i = 0; i < count; i++) {
            const uint32_t *word = b->words.items + i * width + 2 * number + 1;
            uint32_t state =
                (word[0] == PLAIN
                     ? plain
                     : monoid_map(m, box_own_map(t->space, word[0], choice)))[states[i]];
            if (!last)
                states[count + i] = monoid_map(m, word[1])[state];
            else if (futures_accept(t->space->future, word[1], state))
                cost += b->classes.items[i].no;
            else
                cost += b->classes.items[i].yes;
        }
        if (!last)
            TRY(try_cell(t, number + 1, states + count));
        else if (t->best && cost == b->bound)
            TRY(note_best(t));
        t->least = last ? MIN(t->least, cost) : t->least;
    }
    return last ? EDUCE_OK : job_check(t->job);
}

educe_status box_bound(educe_job *job, box_space *space, box *b, placement_list *best) {
    TRY(VEC_RESERVE(job, space->states, b->classes.count * b->cell_count + 1));
    for (size_t i = 0; i < b->classes.count; i++)
        space->states.items[i] = b->words.items[i * box_width(b)];
    trial t = {job, space, b, best, .least = INT64_MAX};
    TRY(try_cell(&t, 0, space->states.items));
    b->bound = t.least;
    return EDUCE_OK;
}
