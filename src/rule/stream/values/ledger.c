#include "rule/stream/values/ledger.h"

enum {
    CACHED_KEYS = 512, /* so few stay in the first cache */
    /* So few events, and so little memory, are not worth forgetting. */
    FEWEST_FORGOTTEN = 1 << 16,
    UNFORGOTTEN_WORDS = 1 << 19,
    LIVE_ATTIC_WORDS = 1 << 27 /* a gibibyte */
};

static educe_status plan_side(educe_job *job, ledger *book, int number, history_shape shape,
                              value_table *values) {
    const keyed_condition *condition = &book->spec->conditions[number];
    ledger_side *side = &book->sides[number];
    shape.negated = condition->negated;
    for (const field_match *match = condition->matches;
         match < condition->matches + condition->match_count; match++) {
        ledger_cells cells;
        TRY(value_table_add(job, values, match->own, true, &cells.own));
        TRY(value_table_add(job, values, match->anchors, true, &cells.anchors));
        if (match->relation == RELATION_EQUAL && !condition->negated) {
            side->equal[side->equal_count++] = cells;
        } else {
            side->compared[shape.match_count] = cells;
            shape.relations[shape.match_count++] = match->relation;
        }
    }
    side->list = book->keys.payload;
    book->keys.payload += side->used;
    history_init(&side->entries, &shape);
    side->attic.memory_words = FEWEST_FORGOTTEN;
    return EDUCE_OK;
}

static int64_t reach_of(const keyed_spec *spec) {
    bool bounds_gap = spec->measures && !relation_holds(spec->relation, 1, 0);
    if (spec->timed)
        return bounds_gap ? MIN(spec->window, spec->gap) : spec->window;
    return bounds_gap ? spec->gap : -1;
}

educe_status ledger_init(educe_job *job, ledger *book, const formula *keyed, bool ahead, bool live,
                         bool explains, value_table *values) {
    const count_spec *count = &keyed->count;
    const keyed_spec *spec = keyed->keyed;
    *book = (ledger){count,
                     spec,
                     ahead,
                     .live = live,
                     .reach = reach_of(spec),
                     .least = INT64_MAX,
                     .forgotten = INT64_MIN,
                     .lost = INT64_MIN};
    for (; book->same_count < KEYED_MAX_FIELDS && spec->same[book->same_count]; book->same_count++)
        TRY(value_table_add(job, values, spec->same[book->same_count], false,
                            &book->same[book->same_count]));
    if (spec->distinct)
        TRY(value_table_add(job, values, spec->distinct, false, &book->distinct));
    if (spec->timed || spec->measures)
        value_table_add_time(values);
    book->time = values->time_word;

    uint64_t ceiling =
        count->modulus ? HISTORY_UNLIMITED : count->number + (count->relation != RELATION_AT_LEAST);
    bool stops = keyed->parts[1]->kind != FORMULA_FALSE || spec->conditions[1].negated;
    book->sides[LEDGER_EVENTS].used = ceiling > 0;
    book->sides[LEDGER_STOPS].used = stops;
    history_shape shape = {.ceiling = ceiling,
                           .within = count->within,
                           .has_positions = stops || count->within,
                           .has_times = spec->timed || spec->measures,
                           .has_ordinals = explains,
                           .distinct = spec->distinct};
    TRY(plan_side(job, book, LEDGER_EVENTS, shape, values));
    shape.ceiling = 1;
    shape.distinct = false;
    TRY(plan_side(job, book, LEDGER_STOPS, shape, values));
    book->numbers_positions = book->same_count && (count->within || count->step > 1);
    book->keys.payload += book->numbers_positions;
    return EDUCE_OK;
}

void ledger_release(ledger *book) {
    history_release(&book->sides[LEDGER_EVENTS].entries);
    history_release(&book->sides[LEDGER_STOPS].entries);
    tape_release(&book->sides[LEDGER_EVENTS].attic);
    tape_release(&book->sides[LEDGER_STOPS].attic);
    key_table_release(&book->keys);
}

bool ledger_needs_every_position(const ledger *book) {
    return book->numbers_positions || book->spec->conditions[LEDGER_EVENTS].negated ||
           book->spec->conditions[LEDGER_STOPS].negated;
}

void ledger_clear(ledger *book) {
    history_clear(&book->sides[LEDGER_EVENTS].entries);
    history_clear(&book->sides[LEDGER_STOPS].entries);
    key_table_clear(&book->keys);
    book->sides[LEDGER_EVENTS].attic.end = book->sides[LEDGER_STOPS].attic.end = 0;
    book->forgotten = book->lost = INT64_MIN;
    book->recalled = 0;
}

/* False if a field is empty. */
static inline bool read_scope(const ledger *book, const uint64_t *row, stream_value *scope) {
    *scope = VALUE_EMPTY;
    for (size_t i = 0; i < book->same_count; i++) {
        stream_value value = value_read(row + book->same[i]);
        if (value_is_empty(value))
            return false;
        *scope = i ? value_pair(*scope, value) : value;
    }
    return true;
}

/* A slot leads to a key's words, and those to its lists. Each step guesses that the first slot is
 * the right one, as it mostly is. */
void ledger_prefetch(const ledger *book, const uint64_t *const *rows, size_t count) {
    const key_table *keys = &book->keys;
    const uint32_t *slots[LEDGER_BATCH];
    if (keys->count <= CACHED_KEYS || !book->same_count)
        return;
    for (size_t i = 0; i < count; i++) {
        stream_value scope;
        read_scope(book, rows[i], &scope);
        slots[i] = &keys->slots[key_table_home(keys, scope)];
        __builtin_prefetch(slots[i]);
    }
    const uint64_t *words[LEDGER_BATCH];
    for (size_t i = 0; i < count; i++) {
        words[i] = key_table_at(keys, MAX(*slots[i], 1) - 1);
        __builtin_prefetch(words[i] - VALUE_WORDS);
    }
    for (const ledger_side *side = book->sides; side < book->sides + COUNT_OF(book->sides); side++)
        for (size_t i = 0; i < count && side->used; i++)
            history_prefetch(&side->entries, words[i][side->list]);
}

educe_status ledger_visit(educe_job *job, ledger *book, const uint64_t *row, uint64_t ordinal,
                          uint64_t number) {
    book->row = row;
    book->in_scope = false;
    stream_value scope;
    if (!read_scope(book, row, &scope))
        return EDUCE_OK;
    if (book->numbers_positions) {
        uint64_t *words;
        TRY(key_table_get(job, &book->keys, scope, &words));
        number = ++words[book->keys.payload - 1];
    }
    uint32_t step = book->count->step;
    book->scope = step > 1 ? value_pair(scope, (stream_value){number % step, 0}) : scope;
    book->here.position = number;
    book->here.ordinal = ordinal;
    if (book->spec->timed || book->spec->measures) {
        int64_t time = (int64_t)row[book->time];
        if (time == SEQUENCE_NO_TIME)
            return EDUCE_OK;
        book->here.time = book->ahead ? -time : time;
        book->least = MIN(book->least, book->here.time);
    }
    book->in_scope = true;
    return EDUCE_OK;
}

/* Reads the cells that the position at hand compares: as the anchor, or else as an event. Returns
 * false if an empty one makes the condition fail whatever the other position has. */
static inline bool read_cells(const ledger *book, const ledger_side *side, bool as_anchor,
                              stream_value *key, stream_value *compared) {
    bool filled = true;
    *key = book->scope;
    for (size_t i = 0; i < side->equal_count; i++) {
        stream_value value =
            value_read(book->row + (as_anchor ? side->equal[i].anchors : side->equal[i].own));
        filled &= !value_is_empty(value);
        *key = value_pair(*key, value);
    }
    for (size_t i = 0; i < side->entries.shape.match_count; i++) {
        compared[i] =
            value_read(book->row + (as_anchor ? side->compared[i].anchors : side->compared[i].own));
        filled &= !value_is_empty(compared[i]);
    }
    return filled || side->entries.shape.negated;
}

static inline educe_status enter_side(educe_job *job, ledger *book, ledger_side *side, bool holds) {
    const history_shape *shape = &side->entries.shape;
    history_event *event = &book->here;
    if (!side->used || !(holds || shape->negated) ||
        !read_cells(book, side, false, &event->key, event->compared))
        return EDUCE_OK;
    /* Where the formula fails, so does the comparison of an empty cell. */
    for (size_t i = 0; i < shape->match_count && !holds; i++)
        event->compared[i] = VALUE_EMPTY;
    if (shape->distinct) {
        event->counted = value_read(book->row + book->distinct);
        if (value_is_empty(event->counted))
            return EDUCE_OK;
    }
    uint64_t *words;
    TRY(key_table_get(job, &book->keys, event->key, &words));
    book->added++;
    return history_add(job, &side->entries, &words[side->list], event);
}

educe_status ledger_enter(educe_job *job, ledger *book, bool event, bool stop) {
    if (!book->in_scope)
        return EDUCE_OK;
    TRY(enter_side(job, book, &book->sides[LEDGER_EVENTS], event));
    return enter_side(job, book, &book->sides[LEDGER_STOPS], stop);
}

/* `complete` is cleared if the side can have entries for this anchor at all. */
static inline educe_status ask_side(educe_job *job, ledger *book, ledger_side *side,
                                    history_query *query, uint64_t *count, bool *complete) {
    stream_value key;
    if (!side->used || !read_cells(book, side, true, &key, query->compared))
        return EDUCE_OK;
    *complete = false;
    const uint64_t *words = key_table_find(&book->keys, key);
    return words ? history_count(job, &side->entries, words[side->list], query, count) : EDUCE_OK;
}

static int64_t earlier_by(int64_t time, int64_t duration) {
    return time < INT64_MIN + duration ? INT64_MIN : time - duration;
}

static educe_status forget_before(educe_job *job, ledger *book, int64_t horizon) {
    for (ledger_side *side = book->sides; side < book->sides + COUNT_OF(book->sides); side++) {
        for (size_t number = 0; number < book->keys.count && side->used; number++) {
            uint64_t *words = key_table_at(&book->keys, number);
            TRY(history_forget(job, &side->entries, &words[side->list], horizon,
                               value_read(words - VALUE_WORDS), &side->attic));
        }
        tape_rest(&side->attic);
    }
    key_table_sweep(&book->keys);
    book->forgotten = MAX(book->forgotten, horizon);
    return EDUCE_OK;
}

static bool reaches_before(const ledger *book, int64_t time) {
    return book->in_scope && book->reach >= 0 && earlier_by(book->here.time, book->reach) < time;
}

static void limit_attics(ledger *book) {
    tape *events = &book->sides[LEDGER_EVENTS].attic, *stops = &book->sides[LEDGER_STOPS].attic;
    if (events->end + stops->end <= LIVE_ATTIC_WORDS)
        return;
    events->end = stops->end = 0;
    book->lost = MAX(book->lost, book->forgotten);
    book->forgotten = INT64_MIN;
}

/* The present entries go to the attic too, which then has each key's in their order. */
static educe_status recall(educe_job *job, ledger *book) {
    TRY(forget_before(job, book, INT64_MAX));
    book->recalled = book->added = 0;
    for (ledger_side *side = book->sides; side < book->sides + COUNT_OF(book->sides); side++) {
        int64_t width = VALUE_WORDS + (int64_t)side->entries.width;
        for (int64_t at = 0; at < side->attic.end; at += width) {
            const uint64_t *kept = tape_at(&side->attic, at);
            uint64_t *words;
            TRY(key_table_get(job, &book->keys, value_read(kept), &words));
            TRY(history_restore(job, &side->entries, &words[side->list], value_read(kept),
                                kept + VALUE_WORDS));
            TRY(job_check(job));
            if (at / width % FEWEST_FORGOTTEN == 0)
                tape_rest(&side->attic);
        }
        book->recalled += (size_t)(side->attic.end / width);
        side->attic.end = 0;
        tape_rest(&side->attic);
    }
    book->forgotten = INT64_MIN;
    return EDUCE_OK;
}

educe_status ledger_ask(educe_job *job, ledger *book, size_t listed, ledger_answer *answer) {
    const keyed_spec *spec = book->spec;
    const history_event *here = &book->here;
    history *stops = &book->sides[LEDGER_STOPS].entries;
    *answer = (ledger_answer){.complete = true};
    book->sides[LEDGER_EVENTS].entries.found.count = 0;
    if (!book->in_scope)
        return EDUCE_OK;
    if (reaches_before(book, book->forgotten))
        TRY(recall(job, book));
    uint32_t within = book->count->within;
    bool window_is_whole = within && here->position > within;
    history_query query;
    query.after = window_is_whole ? here->position - within - 1 : 0;
    query.earliest = spec->timed ? earlier_by(here->time, spec->window) : INT64_MIN;
    query.listed = 1;
    uint64_t stop_count = 0;
    TRY(ask_side(job, book, &book->sides[LEDGER_STOPS], &query, &stop_count, &answer->complete));
    if (stop_count) {
        answer->stop = stops->found.items[0];
        query.after = answer->stop[0];
        answer->stops_here = query.after == here->position;
        answer->gap_fits =
            spec->measures && relation_holds(spec->relation, earlier_by(here->time, spec->gap),
                                             (int64_t)answer->stop[stops->time]);
    }
    query.listed = listed;
    TRY(ask_side(job, book, &book->sides[LEDGER_EVENTS], &query, &answer->count,
                 &answer->complete));
    answer->complete |= stop_count || window_is_whole;
    return EDUCE_OK;
}

educe_status ledger_forget(educe_job *job, ledger *book) {
    /* Waiting for as many events as were recalled keeps the cost of recalling linear. */
    if (book->reach < 0 || book->added < book->recalled ||
        book->added < MAX((size_t)FEWEST_FORGOTTEN,
                          (book->keys.count + book->sides[LEDGER_EVENTS].entries.places.count) / 2))
        return EDUCE_OK;
    size_t words = book->keys.records.count + book->sides[LEDGER_EVENTS].entries.pool.count +
                   book->sides[LEDGER_STOPS].entries.pool.count;
    if (book->live)
        limit_attics(book);
    if (words > UNFORGOTTEN_WORDS)
        TRY(forget_before(job, book, earlier_by(book->least, book->reach)));
    book->added = 0;
    book->least = INT64_MAX;
    return EDUCE_OK;
}

bool ledger_misses_events(const ledger *book) {
    return reaches_before(book, book->lost);
}
