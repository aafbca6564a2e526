/* Enumerates temporal formulas: all small ones by size, and then long chains such as "a, then b,
 * then c", by adding one more step to the most informative so far. */
#include "rule/learn/temporal/temporal.h"

#include "base/bits.h"

#include <math.h>

enum {
    LARGEST_ENUMERATED = 12,
    CHAIN_STEPS = 10,
    CHAIN_BEAM = 24,
    SIZE_OF_UNTIL = 2
};

static uint64_t *truth_of(const temporal_library *library, size_t formula) {
    return library->truths.items + formula * library->words;
}

static int32_t length_from(const temporal_library *library, int32_t first) {
    return library->space->excerpt->record_last[first] - first + 1;
}

static educe_status lay_out(temporal_library *library) {
    uint32_t bits = 0;
    for (int yes = 0; yes < 2; yes++)
        for (size_t i = 0; i < library->counts[yes]; i++) {
            bits += (uint32_t)length_from(library, library->firsts[yes][i]);
            library->first_bits[yes][i] = bits - 1;
        }
    library->words = bits_words(bits);
    TRY(ALLOCATE(library->space->job, library->exists, library->words));
    TRY(ALLOCATE(library->space->job, library->has_next, library->words));
    for (uint32_t bit = 0; bit < bits; bit++) {
        bits_set(library->exists, bit);
        bits_set(library->has_next, bit);
    }
    for (int yes = 0; yes < 2; yes++)
        for (size_t i = 0; i < library->counts[yes]; i++)
            bits_clear(library->has_next,
                       library->first_bits[yes][i] + 1 -
                           (uint32_t)length_from(library, library->firsts[yes][i]));
    return EDUCE_OK;
}

static educe_status read_event(temporal_library *library, learn_id event, uint64_t *truth) {
    learn_places places;
    TRY(learn_places_of(library->space, event, &places));
    memset(truth, 0, library->words * sizeof *truth);
    for (int yes = 0; yes < 2; yes++)
        for (size_t i = 0; i < library->counts[yes]; i++) {
            int32_t first = library->firsts[yes][i], before[2];
            learn_rank(library->space, places, (learn_places){&first, 1}, 0, before);
            for (const int32_t *at = places.at + before[0];
                 *at < first + length_from(library, first); at++)
                bits_set(truth, library->first_bits[yes][i] - (uint32_t)(*at - first));
        }
    return EDUCE_OK;
}

/* `flip` is all ones to negate `goal` and the result, and otherwise zero. */
static void until(const temporal_library *library, const uint64_t *meanwhile, const uint64_t *goal,
                  uint64_t flip, uint64_t *out) {
    unsigned __int128 sum = 0;
    for (size_t i = 0; i < library->words; i++) {
        uint64_t reached = (goal[i] ^ flip) & library->exists[i];
        uint64_t open = meanwhile[i] & library->has_next[i];
        sum = (sum >> 64) + (open | reached) + reached;
        uint64_t carried = (uint64_t)sum ^ (open | reached) ^ reached;
        out[i] = ((reached | (open & carried)) ^ flip) & library->exists[i];
    }
}

static educe_status evaluate(temporal_library *library, const temporal_formula *formula,
                             uint64_t *restrict out) {
    if (formula->operation == TEMPORAL_EVENT)
        return read_event(library, formula->left, out);
    const uint64_t *left = truth_of(library, formula->left);
    const uint64_t *right = truth_of(library, formula->right);
    size_t words = library->words;
    switch (formula->operation) {
    case TEMPORAL_NOT:
        for (size_t i = 0; i < words; i++)
            out[i] = left[i] ^ library->exists[i];
        break;
    case TEMPORAL_NEXT:
        for (size_t i = 0; i < words; i++)
            out[i] = (left[i] << 1 | (i ? left[i - 1] >> 63 : 0)) & library->has_next[i];
        break;
    case TEMPORAL_AND:
        for (size_t i = 0; i < words; i++)
            out[i] = left[i] & right[i];
        break;
    case TEMPORAL_OR:
        for (size_t i = 0; i < words; i++)
            out[i] = left[i] | right[i];
        break;
    case TEMPORAL_UNTIL:
        until(library, left, right, 0, out);
        break;
    default:
        until(library, library->exists, left,
              formula->operation == TEMPORAL_ALWAYS ? UINT64_MAX : 0, out);
    }
    return EDUCE_OK;
}

static float entropy(float share) {
    return share <= 0 || share >= 1 ? 0 : -share * log2f(share) - (1 - share) * log2f(1 - share);
}

/* The two classes count equally, however few records one has. */
static void judge(temporal_library *library, temporal_formula *formula, const uint64_t *truth) {
    float shares[2];
    for (int yes = 0; yes < 2; yes++) {
        size_t picked = 0;
        for (size_t i = 0; i < library->counts[yes]; i++) {
            uint64_t holds = bits_get(truth, library->first_bits[yes][i]);
            formula->verdicts.words[yes][i / 64] |= holds << i % 64;
            picked += holds;
        }
        shares[yes] = (float)picked / (float)library->counts[yes];
    }
    formula->information =
        entropy((shares[0] + shares[1]) / 2) - (entropy(shares[0]) + entropy(shares[1])) / 2;
    library->separates |= fabsf(shares[0] - shares[1]) == 1;
}

/* `number` gets this formula, or an earlier one that is true in the same places. It may be NULL. */
static educe_status add(temporal_library *library, temporal_operator operation, uint32_t left,
                        uint32_t right, uint32_t *number) {
    educe_job *job = library->space->job;
    uint32_t count = (uint32_t)library->formulas.count;
    temporal_formula formula = {operation, operation == TEMPORAL_UNTIL ? SIZE_OF_UNTIL : 1, left,
                                right, .information = 0};
    TRY(VEC_RESERVE(job, library->truths, (count + 1) * library->words));
    uint64_t *truth = truth_of(library, count);
    TRY(evaluate(library, &formula, truth));
    library->space->work += 4 * library->words;
    uint64_t key = hash_bytes(truth, library->words * sizeof *truth);
    uint32_t known = map_get(&library->known, key);
    if (number)
        *number = known == MAP_NONE ? count : known;
    if (known != MAP_NONE)
        return EDUCE_OK;
    const temporal_formula *parts = library->formulas.items;
    if (operation != TEMPORAL_EVENT) {
        /* The opposite of an event is as simple as the event. */
        bool is_free = operation == TEMPORAL_NOT && parts[left].operation == TEMPORAL_EVENT;
        formula.size +=
            parts[left].size + (operation >= TEMPORAL_AND ? parts[right].size : 0) - is_free;
    }
    judge(library, &formula, truth);
    TRY(map_put(job, &library->known, key, count));
    return VEC_PUSH(job, library->formulas, formula);
}

/* The formulas of size s are those from starts[s] to starts[s + 1]. */
typedef struct {
    uint32_t starts[LARGEST_ENUMERATED + 2];
    size_t budget;
} size_index;

static bool has_room(const temporal_library *library, const size_index *index) {
    return library->formulas.count < index->budget && !library->separates;
}

static educe_status add_pairs(temporal_library *library, const size_index *index,
                              temporal_operator operation, size_t sizes) {
    const uint32_t *starts = index->starts;
    for (size_t size = 1; size < sizes && (operation == TEMPORAL_UNTIL || 2 * size <= sizes);
         size++)
        for (uint32_t left = starts[size]; left < starts[size + 1]; left++) {
            uint32_t right = starts[sizes - size];
            if (operation != TEMPORAL_UNTIL)
                right = MAX(right, left + 1);
            for (; right < starts[sizes - size + 1] && has_room(library, index); right++)
                TRY(add(library, operation, left, right, NULL));
        }
    return EDUCE_OK;
}

static educe_status add_size(temporal_library *library, size_index *index, size_t size) {
    for (uint32_t part = index->starts[size - 1]; part < index->starts[size]; part++)
        for (temporal_operator operation = TEMPORAL_NOT; operation <= TEMPORAL_ALWAYS; operation++)
            if (operation != TEMPORAL_NOT ||
                library->formulas.items[part].operation == TEMPORAL_NEXT)
                TRY(add(library, operation, part, 0, NULL));
    TRY(add_pairs(library, index, TEMPORAL_AND, size - 1));
    TRY(add_pairs(library, index, TEMPORAL_OR, size - 1));
    if (size > SIZE_OF_UNTIL)
        TRY(add_pairs(library, index, TEMPORAL_UNTIL, size - SIZE_OF_UNTIL));
    index->starts[size + 1] = (uint32_t)library->formulas.count;
    return job_check(library->space->job);
}

/* The chain with `ending` added to its innermost step. */
static educe_status append(temporal_library *library, uint32_t chain, uint32_t ending,
                           uint32_t *out) {
    temporal_formula outer = library->formulas.items[chain];
    if (outer.operation != TEMPORAL_AND && outer.operation != TEMPORAL_NEXT &&
        outer.operation != TEMPORAL_EVENTUALLY)
        return add(library, TEMPORAL_AND, chain, ending, out);
    uint32_t *inner = outer.operation == TEMPORAL_AND ? &outer.right : &outer.left;
    TRY(append(library, *inner, ending, inner));
    return add(library, outer.operation, outer.left, outer.right, out);
}

static educe_status add_around(temporal_library *library, temporal_operator outer,
                               temporal_operator joint, uint32_t event, uint32_t rest,
                               vec_u32 *grown) {
    uint32_t made;
    TRY(add(library, joint, event, rest, &made));
    TRY(add(library, outer, made, 0, &made));
    return VEC_PUSH(library->space->job, *grown, made);
}

/* Lists the chain with the event at its end, and in front: "eventually it and then the rest". If
 * `any_step`, also "always it or else the rest" and "it until the rest". */
static educe_status extend(temporal_library *library, uint32_t chain, uint32_t event, bool any_step,
                           vec_u32 *grown) {
    temporal_formula formula = library->formulas.items[chain];
    bool is_open = formula.operation == TEMPORAL_EVENTUALLY || formula.operation == TEMPORAL_ALWAYS;
    uint32_t rests[3] = {chain}, endings[2], made;
    TRY(add(library, TEMPORAL_NEXT, chain, 0, &rests[1]));
    TRY(add(library, TEMPORAL_NEXT, is_open ? formula.left : chain, 0, &rests[2]));
    for (size_t i = 0; i < COUNT_OF(rests); i++) {
        TRY(add_around(library, TEMPORAL_EVENTUALLY, TEMPORAL_AND, event, rests[i], grown));
        if (any_step)
            TRY(add_around(library, TEMPORAL_ALWAYS, TEMPORAL_OR, event, rests[i], grown));
    }
    TRY(add(library, TEMPORAL_NEXT, event, 0, &endings[0]));
    TRY(add(library, TEMPORAL_EVENTUALLY, endings[0], 0, &endings[1]));
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        TRY(append(library, chain, endings[i], &made));
        TRY(VEC_PUSH(library->space->job, *grown, made));
    }
    if (!any_step)
        return EDUCE_OK;
    TRY(add(library, TEMPORAL_UNTIL, event, chain, &made));
    return VEC_PUSH(library->space->job, *grown, made);
}

/* `beam` holds the first chains. */
static educe_status grow_chains(temporal_library *library, uint32_t events, bool any_step,
                                vec_u32 *beam) {
    AUTO_FREE vec_u32 grown = {0};
    float record = -1;
    for (size_t step = 0; step < CHAIN_STEPS && beam->count && !library->separates; step++) {
        grown.count = 0;
        for (size_t i = 0; i < beam->count && !library->separates; i++)
            for (uint32_t event = 0; event < events; event++)
                TRY(extend(library, beam->items[i], event, any_step, &grown));
        TRY(temporal_best(library, &grown, CHAIN_BEAM, beam));
        if (library->formulas.items[beam->items[0]].information <= record)
            break;
        record = library->formulas.items[beam->items[0]].information;
    }
    return EDUCE_OK;
}

/* Plain sequences of events go first, since more informative formulas would crowd them out. */
static educe_status add_chains(temporal_library *library, uint32_t events) {
    AUTO_FREE vec_u32 beam = {0};
    TRY(VEC_RESIZE(library->space->job, beam, events));
    for (uint32_t event = 0; event < events; event++)
        TRY(add(library, TEMPORAL_EVENTUALLY, event, 0, &beam.items[event]));
    TRY(grow_chains(library, events, false, &beam));
    TRY(temporal_best(library, NULL, CHAIN_BEAM, &beam));
    return grow_chains(library, events, true, &beam);
}

educe_status temporal_enumerate(temporal_library *library, const vec_u32 *events, size_t budget) {
    TRY(lay_out(library));
    for (size_t i = 0; i < events->count; i++)
        TRY(add(library, TEMPORAL_EVENT, events->items[i], 0, NULL));
    for (uint32_t i = 0, count = (uint32_t)library->formulas.count; i < count; i++)
        TRY(add(library, TEMPORAL_NOT, i, 0, NULL));
    size_index index = {{[2] = (uint32_t)library->formulas.count}, budget};
    for (size_t size = 2; size <= LARGEST_ENUMERATED && has_room(library, &index); size++)
        TRY(add_size(library, &index, size));
    return add_chains(library, index.starts[2]);
}

void temporal_library_clear(temporal_library *library) {
    free(TAKE(library->exists));
    free(TAKE(library->has_next));
    free(TAKE(library->formulas.items));
    free(TAKE(library->truths.items));
    map_release(&library->known);
    library->formulas.count = library->formulas.capacity = library->truths.capacity = 0;
    library->known = (map64){0};
    library->separates = false;
}

static float merit_of(const temporal_formula *formula) {
    return formula->information - 0.004F * (float)formula->size;
}

educe_status temporal_best(const temporal_library *library, const vec_u32 *among, size_t count,
                           vec_u32 *best) {
    const temporal_formula *formulas = library->formulas.items;
    TRY(VEC_RESERVE(library->space->job, *best, count + 1));
    best->count = 0;
    for (uint32_t each = 0; each < (among ? among->count : library->formulas.count); each++) {
        uint32_t i = among ? among->items[each] : each;
        size_t place = best->count;
        while (place && merit_of(&formulas[best->items[place - 1]]) < merit_of(&formulas[i]))
            place--;
        bool is_new = place < count;
        for (size_t better = 0; better < place && is_new; better++)
            is_new = memcmp(&formulas[best->items[better]].verdicts, &formulas[i].verdicts,
                            sizeof(temporal_verdicts)) != 0;
        if (!is_new)
            continue;
        memmove(best->items + place + 1, best->items + place, (best->count - place) * sizeof i);
        best->items[place] = i;
        best->count = MIN(best->count + 1, count);
    }
    return EDUCE_OK;
}

educe_status temporal_express(temporal_library *library, uint32_t number, learn_id *out) {
    learn_space *space = library->space;
    temporal_formula formula = library->formulas.items[number];
    learn_id left = formula.left, right = LEARN_FALSE;
    if (formula.operation != TEMPORAL_EVENT)
        TRY(temporal_express(library, formula.left, &left));
    if (formula.operation >= TEMPORAL_AND)
        TRY(temporal_express(library, formula.right, &right));
    unsigned onward = LOOK_AHEAD | LOOK_HERE;
    switch (formula.operation) {
    case TEMPORAL_EVENT:
        *out = left;
        return EDUCE_OK;
    case TEMPORAL_NOT:
        return learn_negate(space, left, out);
    case TEMPORAL_NEXT:
        return learn_make(space, learn_atom(MEASURE_OFFSET, 0, 1, left, LEARN_FALSE), out);
    case TEMPORAL_EVENTUALLY:
        return learn_make(space, learn_within(left, onward, LEARN_ANYWHERE), out);
    case TEMPORAL_ALWAYS:
        TRY(learn_negate(space, left, &left));
        TRY(learn_make(space, learn_within(left, onward, LEARN_ANYWHERE), out));
        return learn_negate(space, *out, out);
    case TEMPORAL_UNTIL:
        TRY(learn_negate(space, left, &left));
        return learn_make(space,
                          learn_atom(MEASURE_SINCE, onward | LOOK_RIGHT_HERE, 0, right, left), out);
    default:
        return learn_join(space, formula.operation == TEMPORAL_AND ? EXPRESSION_AND : EXPRESSION_OR,
                          left, right, out);
    }
}
