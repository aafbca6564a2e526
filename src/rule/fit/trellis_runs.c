/* The crossing of a run is the (min, +) product of those of its positions: an edge for each pair of
 * configurations, with the fewest wrong labels between them. So a range of labels takes memory by
 * the run and not by the position. Pieces of a few positions recur, and are multiplied out once. */
#include "rule/fit/sweep.h"

enum {
    PIECE_BITS = 12, /* letters in a piece, so that there are few different ones */
    FEW_NODES = 16   /* in a layer: a whole run then takes milliseconds */
};

#define NO_WAY (INT64_MAX / 2)

/* The letters of a few positions, or of one, side by side. */
typedef struct {
    uint64_t letters;
    unsigned length;
    uint32_t family_after;
} piece;

/* The least costs from the layer before a stretch to the current one, by the node that they reach.
 */
typedef struct {
    layer start;
    VEC(int64_t) costs, next;
} cost_table;

static void cost_table_release(cost_table *table) {
    free(table->costs.items);
    free(table->next.items);
}

static educe_status start_table(educe_job *job, const sweep *s, cost_table *table) {
    size_t sources = s->current.count;
    table->start = s->current;
    if (sources * sources * sizeof(int64_t) > FIT_MAX_BYTES)
        return fit_fail_budget(job);
    TRY(VEC_RESERVE(job, table->costs, sources * sources));
    for (size_t i = 0; i < sources * sources; i++)
        table->costs.items[i] = i % (sources + 1) ? NO_WAY : 0;
    return EDUCE_OK;
}

static educe_status extend_table(educe_job *job, const sweep *s, uint32_t number,
                                 cost_table *table) {
    size_t sources = table->start.count;
    TRY(VEC_RESERVE(job, table->next, s->current.count * sources));
    int64_t *after = table->next.items;
    for (size_t i = 0; i < s->current.count * sources; i++)
        after[i] = NO_WAY;
    const trellis_crossing *crossing = &s->t->crossings.items[number];
    for (size_t e = 0; e < crossing->edge_count; e++) {
        trellis_edge edge = s->t->edges.items[crossing->first_edge + e];
        const int64_t *from = table->costs.items + edge.from * sources;
        int64_t *to = after + edge.to * sources;
        for (size_t i = 0; i < sources; i++)
            to[i] = MIN(to[i], from[i] + edge.cost);
    }
    __typeof__(table->costs) before = table->costs;
    table->costs = table->next;
    table->next = before;
    return EDUCE_OK;
}

static educe_status finish_table(educe_job *job, sweep *s, const cost_table *table,
                                 uint32_t *number) {
    trellis *t = s->t;
    trellis_crossing crossing = {t->edges.count, .layer_after = s->current.number};
    for (uint32_t to = 0; to < s->current.count; to++)
        for (uint32_t from = 0; from < table->start.count; from++) {
            trellis_edge edge = {from, to,
                                 .cost = table->costs.items[to * table->start.count + from]};
            edge.choice.placed =
                s->current.words[to * HEAD + PLACED] & ~table->start.words[from * HEAD + PLACED];
            if (edge.cost < NO_WAY)
                TRY(VEC_PUSH(job, t->edges, edge));
        }
    crossing.edge_count = (uint32_t)(t->edges.count - crossing.first_edge);
    *number = (uint32_t)t->crossings.count;
    if (t->edges.count * sizeof(trellis_edge) > FIT_MAX_BYTES)
        return fit_fail_budget(job);
    TRY(job_check(job));
    return VEC_PUSH(job, t->crossings, crossing);
}

static unsigned letter_count(const sweep *s) {
    return s->problem->cursor.loaded.plane_count;
}

static uint64_t letters_at(const sweep *s, piece whole, unsigned i) {
    return whole.length == 1 ? whole.letters
                             : whole.letters >> i * letter_count(s) & bits_low(letter_count(s));
}

static educe_status step_of(educe_job *job, sweep *s, piece whole, fit_step *step) {
    *step = (fit_step){.letters = whole.letters};
    if (whole.length == 1)
        return monoid_generator(job, s->m, whole.letters, &step->element);
    uint64_t key = whole.letters << 8 | whole.length;
    step->element = map_get(&s->piece_elements, key);
    if (step->element != MAP_NONE)
        return EDUCE_OK;
    step->element = MONOID_IDENTITY;
    for (unsigned i = 0; i < whole.length; i++) {
        uint32_t generator;
        TRY(monoid_generator(job, s->m, letters_at(s, whole, i), &generator));
        TRY(monoid_multiply(job, s->m, step->element, generator, &step->element));
    }
    return map_put(job, &s->piece_elements, key, step->element);
}

static educe_status cross_piece(educe_job *job, sweep *s, piece whole, bool yes, uint32_t *number);

static educe_status multiply(educe_job *job, sweep *s, piece *pieces, size_t count,
                             uint32_t family_after, bool yes, uint32_t *number) {
    for (size_t i = count; i-- > 0;) {
        fit_step step;
        pieces[i].family_after = family_after;
        TRY(step_of(job, s, pieces[i], &step));
        TRY(futures_before(job, &s->t->future, s->layout, &step, family_after, &family_after));
    }
    AUTO(cost_table_release) cost_table table = {0};
    TRY(start_table(job, s, &table));
    for (size_t i = 0; i < count; i++) {
        TRY(cross_piece(job, s, pieces[i], yes, number));
        TRY(extend_table(job, s, *number, &table));
        if (table.start.count > FEW_NODES)
            TRY(job_check(job));
    }
    return finish_table(job, s, &table, number);
}

static educe_status cross_piece(educe_job *job, sweep *s, piece whole, bool yes, uint32_t *number) {
    if (whole.length == 1) {
        fit_step step;
        TRY(step_of(job, s, whole, &step));
        return sweep_cross_labelled(job, s, &step, whole.family_after, yes, number);
    }
    uint32_t place;
    crossing_key key = {OVER_PIECE, whole.family_after, yes, {whole.letters, whole.length}};
    TRY(sweep_look_up(job, s, key, &place));
    *number = s->t->known_crossings.items[place];
    if (*number == MAP_NONE) {
        piece positions[PIECE_BITS];
        for (unsigned i = 0; i < whole.length; i++)
            positions[i] = (piece){letters_at(s, whole, i), .length = 1};
        TRY(multiply(job, s, positions, whole.length, whole.family_after, yes, number));
        s->t->known_crossings.items[place] = *number;
    }
    sweep_pass(s, *number);
    return EDUCE_OK;
}

static educe_status read_piece(educe_job *job, sweep *s, uint64_t from, piece *read) {
    for (unsigned i = 0; i < read->length; i++) {
        uint64_t letters;
        TRY(cursor_letters(job, &s->problem->cursor, from + i, &letters));
        read->letters |= letters << i * letter_count(s);
    }
    return EDUCE_OK;
}

educe_status sweep_cross_run(educe_job *job, sweep *s, const fit_step *step, uint32_t family_after,
                             bool yes, uint32_t *crossing) {
    uint64_t from = step->from, to = step[1].from;
    uint32_t place;
    TRY(sweep_look_up(job, s, (crossing_key){OVER_RUN, family_after, yes, {from, to}}, &place));
    *crossing = s->t->known_crossings.items[place];
    if (*crossing == MAP_NONE) {
        unsigned length = MAX(PIECE_BITS / MAX(letter_count(s), 1), 1);
        size_t count = (to - from + length - 1) / length;
        AUTO_FREE piece *pieces = NULL;
        TRY(ALLOCATE(job, pieces, count));
        for (size_t i = 0; i < count; i++, from += length) {
            pieces[i].length = (unsigned)MIN(length, to - from);
            TRY(read_piece(job, s, from, &pieces[i]));
        }
        TRY(multiply(job, s, pieces, count, family_after, yes, crossing));
        s->t->known_crossings.items[place] = *crossing;
    }
    sweep_pass(s, *crossing);
    return EDUCE_OK;
}
