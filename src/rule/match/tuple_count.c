/* For each state of the automaton, counts the ways to mark the positions so far that lead to it.
 *
 * Few states are live at a time. What a letter does to a list of live states is worked out once, as
 * a list of additions. Where letters change often, those of several positions are joined, so that
 * they cost one look-up and about as many additions. */
#include "rule/match/tuple_count.h"

#include "rule/stream/marked.h"

#define TOO_MANY (~(match_total)0)

enum {
    CACHE_BYTES = 32 << 20,
    SYMBOL_BITS = 16, /* of the letters that are looked up together */
    MOST_WIDTH = 8,
    RETRY_WORDS = 256,
    FEW_CHANGES = 12,      /* in a word, which is then quicker letter by letter if steps are idle */
    MOST_JOINED = 1 << 18, /* additions; more would not stay in the cache */
    MOST_JOINED_ARITY = 8, /* the ways then fit in 32 bits */
    LONGEST_JOINED = 24    /* list of live states */
};

typedef struct {
    uint32_t from, to; /* places in the lists of live states */
    uint32_t times;
} addition;

typedef struct {
    uint32_t list, size; /* the next list of live states */
    size_t first, count; /* of its additions */
    bool idle;           /* it changes nothing */
} transfer;

typedef VEC(match_total) total_list;

typedef struct {
    automaton machine;
    marked_automaton marked;
    VEC(plane_view) views;

    interner lists; /* the state of the run without marks, perhaps `no`, then the others */
    map64 transfer_of, joined_of; /* by a list, and a letter or a symbol */
    VEC(transfer) transfers;
    VEC(addition) additions;
    vec_u32 targets, states;
    map64 place_of;

    unsigned width; /* positions in a symbol */
    bool was_idle;  /* some step of the last word that was taken letter by letter */
    uint32_t list;
    total_list totals, spare;
} tuple_counter;

static void forget_transfers(tuple_counter *counter) {
    interner_release(&counter->lists);
    counter->lists = (interner){0};
    map_clear(&counter->transfer_of);
    map_clear(&counter->joined_of);
    counter->transfers.count = counter->additions.count = 0;
}

static void release_counter(tuple_counter *counter) {
    automaton_release(&counter->machine);
    marked_release(&counter->marked);
    interner_release(&counter->lists);
    map_release(&counter->transfer_of);
    map_release(&counter->joined_of);
    map_release(&counter->place_of);
    void *arrays[] = {counter->views.items,   counter->transfers.items, counter->additions.items,
                      counter->targets.items, counter->states.items,    counter->totals.items,
                      counter->spare.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static const uint32_t *live_states(const tuple_counter *counter) {
    return counter->lists.keys.items[counter->list].bytes;
}

static educe_status intern_states(educe_job *job, tuple_counter *counter, uint32_t *list) {
    size_t count = counter->states.count;
    TRY(VEC_RESERVE(job, counter->totals, count));
    TRY(VEC_RESERVE(job, counter->spare, count));
    return intern(job, &counter->lists, counter->states.items, count * sizeof(uint32_t), list);
}

/* Leaves the next live states in counter->states, and additions whose `to` is still a state. */
static educe_status branch_all(educe_job *job, tuple_counter *counter, uint32_t letter) {
    const marked_automaton *marked = &counter->marked;
    const uint32_t *live = live_states(counter);
    map_clear(&counter->place_of);
    counter->states.count = 0;
    TRY(VEC_PUSH(job, counter->states, marked_begin(marked, live[0], letter, 0)));
    TRY(map_put(job, &counter->place_of, counter->states.items[0], 0));
    for (uint32_t from = 0; from < counter->totals.count; from++) {
        counter->targets.count = 0;
        TRY(marked_branch(job, marked, from == 0, live[from], letter, &counter->targets));
        for (size_t i = 0; i < counter->targets.count; i++) {
            uint32_t target = counter->targets.items[i];
            if (map_get(&counter->place_of, target) == MAP_NONE) {
                TRY(map_put(job, &counter->place_of, target, 0));
                TRY(VEC_PUSH(job, counter->states, target));
            }
            if (target != counter->states.items[0])
                TRY(VEC_PUSH(job, counter->additions, (addition){from, target, 1}));
        }
    }
    return EDUCE_OK;
}

static educe_status add_transfer(educe_job *job, tuple_counter *counter, uint32_t letter) {
    transfer made = {.first = counter->additions.count};
    TRY(job_check(job));
    TRY(branch_all(job, counter, letter));
    vec_u32 *states = &counter->states;
    qsort(states->items + 1, states->count - 1, sizeof *states->items, compare_u32);
    for (uint32_t place = 0; place < states->count; place++)
        TRY(map_put(job, &counter->place_of, states->items[place], place));
    TRY(intern_states(job, counter, &made.list));
    made.size = (uint32_t)states->count;
    made.count = counter->additions.count - made.first;
    made.idle = made.list == counter->list;
    for (size_t i = made.first; i < counter->additions.count; i++) {
        addition *each = &counter->additions.items[i];
        each->to = map_get(&counter->place_of, each->to);
        made.idle &= each->from == each->to;
    }
    TRY(map_put(job, &counter->transfer_of, map_pair(counter->list, letter),
                (uint32_t)counter->transfers.count));
    return VEC_PUSH(job, counter->transfers, made);
}

static match_total saturating_sum(match_total a, match_total b) {
    return __builtin_add_overflow(a, b, &a) ? TOO_MANY : a;
}

static match_total saturating_product(match_total a, uint32_t b) {
    return __builtin_mul_overflow(a, b, &a) ? TOO_MANY : a;
}

static void apply(tuple_counter *counter, const transfer *step) {
    total_list before = counter->totals, after = counter->spare;
    after.count = step->size;
    after.items[0] = 1;
    for (size_t place = 1; place < after.count; place++)
        after.items[place] = 0;
    const addition *additions = counter->additions.items;
    for (size_t i = step->first; i < step->first + step->count; i++) {
        addition each = additions[i];
        after.items[each.to] = saturating_sum(
            after.items[each.to], saturating_product(before.items[each.from], each.times));
    }
    counter->totals = after;
    counter->spare = before;
    counter->list = step->list;
}

static educe_status limit_memory(educe_job *job, tuple_counter *counter) {
    size_t bytes = interner_bytes(&counter->lists) + counter->additions.count * sizeof(addition) +
                   counter->transfers.count * (sizeof(transfer) + 2 * sizeof(map_slot));
    if (bytes < CACHE_BYTES)
        return EDUCE_OK;
    counter->states.count = 0;
    TRY(VEC_APPEND(job, counter->states, live_states(counter), counter->totals.count));
    forget_transfers(counter);
    return intern_states(job, counter, &counter->list);
}

static educe_status take_letter(educe_job *job, tuple_counter *counter, uint32_t letter,
                                const transfer **step) {
    uint32_t known = map_get(&counter->transfer_of, map_pair(counter->list, letter));
    if (known == MAP_NONE) {
        known = (uint32_t)counter->transfers.count;
        TRY(add_transfer(job, counter, letter));
    }
    *step = &counter->transfers.items[known];
    if (!(*step)->idle)
        apply(counter, *step);
    return EDUCE_OK;
}

/* The ways from each place of an earlier list to each of a later one. */
typedef struct {
    uint32_t ways[LONGEST_JOINED][LONGEST_JOINED]; /* by the later place */
} way_matrix;

static void extend_ways(const tuple_counter *counter, const transfer *step, way_matrix *matrix) {
    way_matrix later = {{{1}}};
    for (size_t i = step->first; i < step->first + step->count; i++) {
        addition each = counter->additions.items[i];
        for (size_t from = 0; from < LONGEST_JOINED; from++)
            later.ways[each.to][from] += matrix->ways[each.from][from];
    }
    *matrix = later;
}

/* Takes the letters of a symbol, and remembers what they do together if there is room. */
static educe_status join_letters(educe_job *job, tuple_counter *counter, const uint32_t *letters,
                                 uint64_t key) {
    way_matrix matrix = {0};
    for (size_t place = 0; place < LONGEST_JOINED; place++)
        matrix.ways[place][place] = 1;
    bool fits = counter->additions.count < MOST_JOINED;
    for (size_t i = 0; i < counter->width; i++) {
        const transfer *step;
        fits &= counter->totals.count <= LONGEST_JOINED;
        TRY(take_letter(job, counter, letters[i], &step));
        fits &= step->size <= LONGEST_JOINED;
        if (fits)
            extend_ways(counter, step, &matrix);
    }
    if (!fits)
        return EDUCE_OK;
    transfer made = {counter->list, (uint32_t)counter->totals.count,
                     .first = counter->additions.count};
    for (uint32_t to = 1; to < made.size; to++)
        for (uint32_t from = 0; from < LONGEST_JOINED; from++)
            if (matrix.ways[to][from])
                TRY(VEC_PUSH(job, counter->additions, (addition){from, to, matrix.ways[to][from]}));
    made.count = counter->additions.count - made.first;
    TRY(map_put(job, &counter->joined_of, key, (uint32_t)counter->transfers.count));
    return VEC_PUSH(job, counter->transfers, made);
}

/* For a word in which no record starts. */
static educe_status count_symbols(educe_job *job, tuple_counter *counter, size_t word) {
    uint32_t letters[64];
    bool has_letters = false;
    for (unsigned at = 0, width = counter->width; at < 64; at += width) {
        uint32_t symbol = 0;
        for (size_t input = 0; input + 1 < counter->views.count; input++)
            symbol =
                symbol << width | (counter->views.items[input].words[word] >> at & bits_low(width));
        uint64_t key = map_pair(counter->list, symbol);
        uint32_t known = map_get(&counter->joined_of, key);
        if (known != MAP_NONE) {
            apply(counter, &counter->transfers.items[known]);
            continue;
        }
        if (!has_letters)
            TRY(marked_read(job, &counter->marked, counter->views.items, word, letters));
        has_letters = true;
        TRY(join_letters(job, counter, letters + at, key));
    }
    return EDUCE_OK;
}

static educe_status count_word(educe_job *job, tuple_counter *counter, size_t word, size_t size) {
    TRY(limit_memory(job, counter));
    const plane_view *views = counter->views.items;
    uint64_t changes = marked_changes(&counter->marked, views, word);
    bool quiet = (counter->was_idle || word % RETRY_WORDS == 0) &&
                 __builtin_popcountll(changes) <= FEW_CHANGES;
    if (counter->width > 1 && size == 64 && !quiet && counter->totals.count <= LONGEST_JOINED &&
        views[counter->views.count - 1].words[word] == UINT64_MAX)
        return count_symbols(job, counter, word);
    uint32_t letters[64];
    TRY(marked_read(job, &counter->marked, views, word, letters));
    counter->was_idle = false;
    for (size_t i = 0; i < size;) {
        const transfer *step;
        TRY(take_letter(job, counter, letters[i], &step));
        counter->was_idle |= step->idle;
        i = step->idle ? bits_next(&changes, i + 1, 64) : i + 1;
    }
    return EDUCE_OK;
}

static educe_status take(educe_job *job, void *context, uint64_t first, size_t count,
                         const uint64_t *const *planes) {
    (void)first;
    tuple_counter *counter = context;
    for (size_t i = 0; i < counter->views.count; i++)
        counter->views.items[i] = (plane_view){.words = planes[i]};
    for (size_t word = 0; 64 * word < count; word++)
        TRY(count_word(job, counter, word, MIN(count - 64 * word, (size_t)64)));
    return EDUCE_OK;
}

educe_status match_count_tuples(educe_job *job, match_query *query, match_total *total) {
    stream_program *program = &query->program;
    AUTO(release_counter) tuple_counter counter = {0};
    TRY(lower_to_automaton(&program->lower, query->body, query->arity, &counter.machine,
                           &program->outputs));
    TRY(marked_init(job, &counter.marked, &counter.machine, query->arity,
                    (uint32_t)program->outputs.count));
    TRY(VEC_RESIZE(job, counter.views, program->outputs.count));
    counter.width = query->arity <= MOST_JOINED_ARITY ? MOST_WIDTH : 1;
    /* The last input, that a position continues its record, is nearly constant. */
    while (counter.width * (counter.views.count - 1) > SYMBOL_BITS)
        counter.width /= 2;
    TRY(VEC_PUSH(job, counter.states, counter.marked.no));
    TRY(intern_states(job, &counter, &counter.list));
    TRY(VEC_PUSH(job, counter.totals, 1));
    TRY(stream_run(job, program, &(stream_request){.sink = {.take = take, .context = &counter}}));
    *total = 0;
    for (size_t place = 1; place < counter.totals.count; place++) {
        uint32_t state = live_states(&counter)[place];
        if (state == counter.marked.yes || counter.machine.accepting[state])
            *total = saturating_sum(*total, counter.totals.items[place]);
    }
    return *total == TOO_MANY ? job_fail(job, EDUCE_LIMIT, "there are more than 2^128 - 2 matches")
                              : EDUCE_OK;
}
