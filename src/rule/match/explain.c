/* Descends the formula along the parts that decide it, reading their truth from stored planes.
 * A witness is a position that passes a letter test on the way, the nearest events and the stop of
 * a count, or a value for a quantifier. That something never happens has no witness. */
#include "rule/match/explain.h"

#include "rule/match/tuples.h"
#include "rule/stream/reach.h"

#define NOWHERE UINT64_MAX

enum {
    MOST_VISITS = 1000,
    LEVELS = 5
};

/* A plane under summaries with a bit for each word that is not zero, for finding distant bits. */
typedef struct {
    const uint64_t *levels[LEVELS];
    uint64_t sizes[LEVELS];
    vec_u64 summaries;
} plane_index;

typedef struct {
    size_t output;
    bool searched;
    plane_index index;
    tuple_lister values; /* of a quantifier */
    uint32_t keyed;      /* the number of a keyed count in the graph */
} part_plan;

struct match_explainer {
    stream_program *program;
    const formula *record_start;
    bool has_quantifiers;
    map64 plan_of;
    VEC(part_plan) plans;
    uint64_t count;

    uint64_t hit;
    vec_u64 *witnesses;
    size_t noted; /* how often a witness was found, counting repeats and the hit itself */
    int visits;
};

static part_plan *plan_of(const match_explainer *explainer, const formula *part) {
    return &explainer->plans.items[map_get(&explainer->plan_of, part->id)];
}

static bool has_unary_parts(const formula *node) {
    if (node->kind == FORMULA_COUNT)
        return formula_counts_alone(node);
    return node->kind != FORMULA_EXISTS && node->kind != FORMULA_EXISTS_SET;
}

/* Opens the leading quantifiers, so that their values are the rest of a tuple. */
static educe_status plan_values(educe_job *job, match_explainer *explainer, const formula *node,
                                tuple_lister *values) {
    formula_store *store = explainer->program->lower.store;
    node = formula_of_zero(store, node);
    uint32_t arity = 1;
    for (; node->kind == FORMULA_EXISTS && arity <= EXPLAIN_MOST_WITNESSES; arity++)
        node = formula_replace(store, node->parts[0], node->variable, term_at(arity, 0));
    TRY(formula_check(store));
    return tuples_plan(job, explainer->program, node, arity, values, &node);
}

static educe_status plan(educe_job *job, match_explainer *explainer, const formula *node) {
    if (map_get(&explainer->plan_of, node->id) != MAP_NONE)
        return EDUCE_OK;
    stream_program *program = explainer->program;
    TRY(map_put(job, &explainer->plan_of, node->id, (uint32_t)explainer->plans.count));
    TRY(VEC_PUSH(job, explainer->plans, (part_plan){.output = program->outputs.count}));
    TRY(stream_add(program, node));
    if (node->kind == FORMULA_KEYED) {
        const stream_graph *graph = &program->windows.graph;
        stream_signal own = lower_keyed_node(&program->lower, node);
        TRY(graph->status);
        plan_of(explainer, node)->keyed = graph_at(graph, own.node)->number;
        TRY(VEC_PUSH(job, program->outputs, own)); /* so that it runs, whatever its anchor */
    }
    /* A followed file has no end from which to look for values. */
    if (node->kind == FORMULA_EXISTS && !sequence_is_followed(program->data)) {
        explainer->has_quantifiers = true;
        return plan_values(job, explainer, node, &plan_of(explainer, node)->values);
    }
    for (uint32_t i = 0; i < node->part_count && has_unary_parts(node); i++) {
        TRY(plan(job, explainer, node->parts[i]));
        plan_of(explainer, node->parts[i])->searched |= node->kind == FORMULA_COUNT;
    }
    return EDUCE_OK;
}

educe_status explainer_new(educe_job *job, match_query *query, match_explainer **out) {
    TRY(ALLOCATE(job, *out, 1));
    match_explainer *explainer = *out;
    formula_store *store = &query->store;
    *explainer = (match_explainer){.program = &query->program};
    explainer->record_start = formula_not(store, formula_defined(store, term_at(0, -1)));
    TRY(formula_check(store));
    TRY(plan(job, explainer, explainer->record_start));
    plan_of(explainer, explainer->record_start)->searched = true;
    for (size_t i = 0; i < query->tracks.count; i++)
        TRY(plan(job, explainer, query->tracks.items[i].body));
    for (size_t i = 0; i < query->cases.count; i++)
        TRY(plan(job, explainer, query->cases.items[i].body));
    return EDUCE_OK;
}

bool explainer_is_incremental(const match_explainer *explainer) {
    return !explainer->has_quantifiers;
}

void explainer_free(match_explainer *explainer) {
    if (!explainer)
        return;
    for (size_t i = 0; i < explainer->plans.count; i++) {
        free(explainer->plans.items[i].index.summaries.items);
        tuples_release(&explainer->plans.items[i].values);
    }
    free(explainer->plans.items);
    map_release(&explainer->plan_of);
    free(explainer);
}

static educe_status summarise(educe_job *job, plane_index *index) {
    index->summaries.count = 0;
    TRY(VEC_RESIZE(job, index->summaries, bits_words(index->sizes[0]) / 63 + 2 * LEVELS));
    uint64_t *summary = index->summaries.items;
    for (size_t level = 1; level < LEVELS; level++) {
        index->levels[level] = summary;
        index->sizes[level] = bits_words(index->sizes[level - 1]);
        for (size_t word = 0; word < index->sizes[level]; word++)
            if (index->levels[level - 1][word])
                bits_set(summary, word);
        summary += bits_words(index->sizes[level]);
    }
    return EDUCE_OK;
}

educe_status explainer_attach(educe_job *job, match_explainer *explainer,
                              const stored_planes *planes) {
    explainer->count = planes->count;
    for (size_t i = 0; i < explainer->plans.count; i++) {
        part_plan *each = &explainer->plans.items[i];
        each->index.levels[0] = stored_plane(planes, each->output);
        each->index.sizes[0] = planes->count;
        if (each->searched)
            TRY(summarise(job, &each->index));
        TRY(tuples_attach(job, &each->values, planes));
    }
    return EDUCE_OK;
}

/* The nearest set bit from `from` on in the direction `sign`, or NOWHERE. */
static uint64_t nearest_bit(const plane_index *index, size_t level, uint64_t from, int sign) {
    while (from < index->sizes[level]) {
        uint64_t word = from / 64, bits = index->levels[level][word];
        bits &= sign > 0 ? ~bits_low(from % 64) : bits_low(from % 64 + 1);
        if (bits)
            return 64 * word +
                   (uint64_t)(sign > 0 ? __builtin_ctzll(bits) : 63 - __builtin_clzll(bits));
        word += (uint64_t)sign;
        word = level + 1 < LEVELS ? nearest_bit(index, level + 1, word, sign) : word;
        if (word == NOWHERE)
            break;
        from = 64 * word + (sign > 0 ? 0 : MIN((uint64_t)63, index->sizes[level] - 1 - 64 * word));
    }
    return NOWHERE;
}

static bool holds(const match_explainer *explainer, const formula *part, uint64_t at) {
    return bits_get(plan_of(explainer, part)->index.levels[0], at);
}

static uint64_t record_edge(const match_explainer *explainer, uint64_t at, int sign) {
    const plane_index *starts = &plan_of(explainer, explainer->record_start)->index;
    return sign < 0 ? nearest_bit(starts, 0, at, -1)
                    : MIN(nearest_bit(starts, 0, at + 1, 1), explainer->count) - 1;
}

static uint64_t locate(const match_explainer *explainer, formula_term term, uint64_t at) {
    if (term.base >= TERM_FIRST)
        at = record_edge(explainer, at, term.base == TERM_FIRST ? -1 : 1);
    int sign = term.offset < 0 ? -1 : 1;
    int64_t room = sign * (int64_t)(record_edge(explainer, at, sign) - at);
    return abs(term.offset) <= room ? at + (uint64_t)(int64_t)term.offset : NOWHERE;
}

static educe_status note(educe_job *job, match_explainer *explainer, uint64_t at) {
    vec_u64 *witnesses = explainer->witnesses;
    bool known = at == explainer->hit || witnesses->count == EXPLAIN_MOST_WITNESSES;
    for (size_t i = 0; i < witnesses->count; i++)
        known |= witnesses->items[i] == at;
    explainer->noted++;
    return known ? EDUCE_OK : VEC_PUSH(job, *witnesses, at);
}

static educe_status explain(educe_job *job, match_explainer *explainer, const formula *node,
                            uint64_t at);

/* An event is its own witness unless its tests name better ones. */
static educe_status explain_event(educe_job *job, match_explainer *explainer, const formula *event,
                                  uint64_t at) {
    size_t noted = explainer->noted;
    TRY(explain(job, explainer, event, at));
    return explainer->noted == noted ? note(job, explainer, at) : EDUCE_OK;
}

/* The positions that a count visits on one side of its anchor. */
typedef struct {
    uint64_t anchor;
    int sign;
    int64_t step, from, to; /* distances */
} walk;

/* The first distance of the walk at which the part holds, or else one past its end. */
static int64_t first_visit(const match_explainer *explainer, const formula *part, walk route) {
    const plane_index *index = &plan_of(explainer, part)->index;
    while (route.from <= route.to) {
        uint64_t found =
            nearest_bit(index, 0, route.anchor + (uint64_t)(route.sign * route.from), route.sign);
        int64_t distance = route.sign * (int64_t)(found - route.anchor);
        if (found == NOWHERE || distance > route.to)
            break;
        if (distance % route.step == 0)
            return distance;
        route.from = (distance / route.step + 1) * route.step;
    }
    return route.to + 1;
}

static educe_status explain_side(educe_job *job, match_explainer *explainer, const formula *node,
                                 walk route, bool held, uint64_t *events) {
    const count_spec *count = &node->count;
    route.to =
        route.sign * (int64_t)(record_edge(explainer, route.anchor, route.sign) - route.anchor);
    route.to = count->within ? MIN(route.to, (int64_t)count->within) : route.to;
    int64_t stop = first_visit(explainer, node->parts[1], route);
    if (held && count->stop_required && stop <= route.to)
        TRY(explain_event(job, explainer, node->parts[1],
                          route.anchor + (uint64_t)(route.sign * stop)));
    route.to = stop - 1;
    for (; *events && (route.from = first_visit(explainer, node->parts[0], route)) <= route.to;
         route.from += route.step, --*events)
        TRY(explain_event(job, explainer, node->parts[0],
                          route.anchor + (uint64_t)(route.sign * route.from)));
    return EDUCE_OK;
}

/* How many events show that a count holds, or that it fails. */
static uint64_t telling_events(const formula *node, bool held) {
    const count_spec *count = &node->count;
    const keyed_spec *keyed = node->keyed;
    bool has_values =
        keyed && (keyed->same[0] || keyed->distinct || keyed->conditions[0].match_count);
    if ((node->parts[0]->kind == FORMULA_TRUE &&
         (!has_values || node->parts[1]->kind != FORMULA_FALSE)) ||
        (count->relation == RELATION_AT_MOST) == held)
        return 0;
    if (held)
        return count->number;
    return count->stop_required ? 0 : count->number + 1;
}

static educe_status explain_count(educe_job *job, match_explainer *explainer, const formula *node,
                                  uint64_t at) {
    const count_spec *count = &node->count;
    bool held = holds(explainer, node, at);
    uint64_t events = MIN(telling_events(node, held), (uint64_t)EXPLAIN_MOST_WITNESSES);
    walk route = {locate(explainer, node->left, at), count->direction == COUNT_AHEAD ? 1 : -1,
                  count->step, count->inclusive ? 0 : count->step, 0};
    if (route.anchor == NOWHERE)
        return EDUCE_OK;
    TRY(explain_side(job, explainer, node, route, held, &events));
    if (count->direction != COUNT_AROUND || holds(explainer, node->parts[1], route.anchor))
        return EDUCE_OK;
    route.sign = 1;
    route.from = count->step;
    return explain_side(job, explainer, node, route, held, &events);
}

/* It is the values of such an event that matter, so it is always its own witness. */
static educe_status explain_keyed_event(educe_job *job, match_explainer *explainer,
                                        const formula *event, uint64_t at) {
    TRY(note(job, explainer, at));
    return holds(explainer, event, at) ? explain(job, explainer, event, at) : EDUCE_OK;
}

/* The pass has kept the witnesses, since finding them takes the values of the past. */
static educe_status explain_keyed(educe_job *job, match_explainer *explainer, const formula *node,
                                  uint64_t at) {
    const stream_values *values = &explainer->program->values;
    const keyed_runner *runner = values->nodes.items[plan_of(explainer, node)->keyed].keyed;
    bool held = holds(explainer, node, at);
    uint64_t events = telling_events(node, held), anchor = locate(explainer, node->left, at);
    for (int ahead = 0; ahead < 2 && anchor != NOWHERE; ahead++) {
        keyed_witnesses found = keyed_find_witnesses(runner, anchor, ahead);
        if (held && node->count.stop_required && found.stopped)
            TRY(explain_keyed_event(job, explainer, node->parts[1], found.stop));
        for (size_t i = 0; i < found.event_count && events; i++, events--)
            TRY(explain_keyed_event(job, explainer, node->parts[0], found.events[i]));
        if (found.stopped && found.stop == anchor)
            break;
    }
    return EDUCE_OK;
}

typedef struct {
    match_explainer *explainer;
    uint32_t arity;
} value_receiver;

static educe_status note_values(educe_job *job, void *context, const uint64_t *tuple, bool *stop) {
    value_receiver *receiver = context;
    *stop = true;
    for (uint32_t i = 1; i < receiver->arity; i++)
        TRY(note(job, receiver->explainer, tuple[i]));
    return EDUCE_OK;
}

/* One part decides a true disjunction or a false conjunction. Otherwise all of them do. */
static educe_status explain_parts(educe_job *job, match_explainer *explainer, const formula *node,
                                  uint64_t at) {
    bool held = holds(explainer, node, at);
    bool one_decides = node->kind == (held ? FORMULA_OR : FORMULA_AND);
    for (uint32_t i = 0; i < node->part_count; i++) {
        if (!one_decides)
            TRY(explain(job, explainer, node->parts[i], at));
        else if (holds(explainer, node->parts[i], at) == held)
            return explain(job, explainer, node->parts[i], at);
    }
    return EDUCE_OK;
}

static educe_status explain(educe_job *job, match_explainer *explainer, const formula *node,
                            uint64_t at) {
    if (explainer->visits++ >= MOST_VISITS)
        return EDUCE_OK;
    if (node->kind == FORMULA_EXISTS && explainer->has_quantifiers && holds(explainer, node, at)) {
        tuple_lister *values = &plan_of(explainer, node)->values;
        return tuples_list(job, values, at, note_values,
                           &(value_receiver){explainer, values->arity});
    }
    if (node->kind == FORMULA_TEST && node->test->kind <= LETTER_NUMBER &&
        holds(explainer, node, at))
        return note(job, explainer, locate(explainer, node->left, at));
    if (node->kind == FORMULA_COMPARE && holds(explainer, node, at)) {
        TRY(note(job, explainer, locate(explainer, node->left, at)));
        return note(job, explainer, locate(explainer, node->right, at));
    }
    if (node->kind == FORMULA_KEYED)
        return explain_keyed(job, explainer, node, at);
    if (!has_unary_parts(node))
        return EDUCE_OK;
    return (node->kind == FORMULA_COUNT ? explain_count : explain_parts)(job, explainer, node, at);
}

educe_status explain_match(educe_job *job, match_explainer *explainer, const match_track *track,
                           uint64_t place, vec_u64 *witnesses) {
    const educe_data *data = explainer->program->data;
    explainer->hit = sequence_ordinal_at_place(data, place);
    explainer->witnesses = witnesses;
    explainer->visits = 0;
    witnesses->count = 0;
    TRY(explain(job, explainer, track->body, explainer->hit));
    for (size_t i = 0; i < witnesses->count; i++)
        witnesses->items[i] = sequence_place_of(data, witnesses->items[i]);
    VEC_SORT(*witnesses, compare_u64);
    return EDUCE_OK;
}

bool explain_case_holds(const match_explainer *explainer, const rule_case *asked, uint64_t place) {
    return holds(explainer, asked->body,
                 sequence_ordinal_at_place(explainer->program->data, place));
}
