/* The automata of the core language's atoms, each written as a little program.
 *
 * A state begins with its phase, and the start is the empty state. An atom gives its verdict as
 * early as it can, trusting that its other variable will be marked some time. That keeps it small,
 * and lets products end in a sink. */
#include "rule/logic/compile/core.h"

/* The bits of a program's input. */
enum {
    IN_MARK = 1,
    IN_EVENT = 2, /* the condition, or the mark of the right-hand variable */
    IN_STOP = 4,
    IN_START = 8, /* of a record */
    IN_FOREIGN = 16,
    INPUT_BITS = 5
};

enum {
    PHASE_BEFORE, /* no variable has been marked */
    PHASE_AFTER,  /* the left variable has */
    PHASE_RIGHT_FIRST,
    PHASE_FALSE,
    PHASE_TRUE
};

typedef struct atom_program {
    const formula *atom;
    void (*step)(const formula *atom, vec_u32 *state, uint32_t input);
    uint32_t marks; /* the inputs that are marks */
} atom_program;

static void set_words(vec_u32 *state, const uint32_t *words, size_t count) {
    memcpy(state->items, words, count * sizeof *words);
    state->count = count;
}

#define SET_STATE(state, ...)                                                                      \
    set_words(state, (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

static void decide(vec_u32 *state, bool verdict) {
    SET_STATE(state, verdict ? PHASE_TRUE : PHASE_FALSE);
}

static uint32_t phase_of(const vec_u32 *state) {
    return state->count ? state->items[0] : PHASE_BEFORE;
}

/* Before the mark, a state that remembers nothing is the start, and missing words are zero. */
static void trim(vec_u32 *state) {
    while (state->count && !state->items[state->count - 1])
        state->count--;
}

static uint32_t word_at(const vec_u32 *state, size_t index) {
    return index < state->count ? state->items[index] : 0;
}

static void widen(vec_u32 *state, size_t count) {
    while (state->count < count)
        state->items[state->count++] = 0;
}

/* A condition at or after the mark. After it, the state holds the distance that is left. */
static void step_ahead(const formula *atom, vec_u32 *state, uint32_t input) {
    if (phase_of(state) == PHASE_BEFORE && !(input & IN_MARK))
        return;
    uint32_t left = state->count ? state->items[1] : (uint32_t)atom->left.offset;
    if (left)
        SET_STATE(state, PHASE_AFTER, left - 1);
    else
        decide(state, input & IN_EVENT);
}

/* A condition before the mark. Bit i after the phase tells whether it held i + 1 positions ago. */
static void step_back(const formula *atom, vec_u32 *state, uint32_t input) {
    uint32_t oldest = (uint32_t)-atom->left.offset - 1, last_word = 1 + oldest / 32;
    bool held = word_at(state, last_word) >> oldest % 32 & 1;
    if (input & IN_MARK) {
        decide(state, held);
        return;
    }
    if (held)
        state->items[last_word] ^= UINT32_C(1) << oldest % 32;
    widen(state, MAX(state->count, 1) + 1);
    uint32_t carry = (input & IN_EVENT) != 0;
    for (size_t i = 1; i < state->count; i++) {
        uint32_t word = state->items[i];
        state->items[i] = word << 1 | carry;
        carry = word >> 31;
    }
    trim(state);
}

/* `gap` is the left variable minus the right one. */
static bool gap_fits(const formula *atom, int64_t gap) {
    gap += atom->left.offset - atom->right.offset;
    if (atom->kind == FORMULA_MODULO)
        return (gap - atom->remainder) % atom->modulus == 0;
    return relation_holds(atom->relation, gap, 0);
}

/* Order and remainders. Between the two marks, the state holds the distance that the second would
 * have if it came next. */
static void step_gap(const formula *atom, vec_u32 *state, uint32_t input) {
    uint32_t phase = phase_of(state), distance = word_at(state, 1);
    bool left = phase == PHASE_AFTER || (input & IN_MARK);
    bool right = phase == PHASE_RIGHT_FIRST || (input & IN_EVENT);
    if (phase == PHASE_BEFORE)
        phase = left ? PHASE_AFTER : PHASE_RIGHT_FIRST;
    int64_t sign = phase == PHASE_AFTER ? -1 : 1;
    if (left && right)
        decide(state, gap_fits(atom, sign * distance));
    else if (!left && !right)
        return;
    else if (atom->kind == FORMULA_MODULO)
        SET_STATE(state, phase, (distance + 1) % atom->modulus);
    else if (distance + 1 > sign * (atom->right.offset - atom->left.offset))
        decide(state, gap_fits(atom, sign * (distance + 1)));
    else
        SET_STATE(state, phase, distance + 1);
}

/* A walk's result so far: twice its count, plus 1 if it has met a stop. */
typedef uint32_t tally;

/* The count beyond which nothing changes. */
static uint32_t ceiling(const count_spec *count) {
    return count->number + (count->relation != RELATION_AT_LEAST);
}

static tally tally_add(const count_spec *count, tally before, bool event) {
    uint32_t counted = before / 2 + event;
    counted = count->modulus ? counted % count->modulus : MIN(counted, ceiling(count));
    return 2 * counted + before % 2;
}

/* The past of a count without a window: word i is the tally of a walk back that first visits the
 * position that lies i back, for i up to the count's step. */
static tally recall_all(const count_spec *count, const vec_u32 *state) {
    return word_at(state, count->step);
}

static void remember_all(const count_spec *count, vec_u32 *state, uint32_t input) {
    tally newest = input & IN_STOP ? count->stop_required
                                   : tally_add(count, recall_all(count, state), input & IN_EVENT);
    widen(state, 1);
    state->count = MIN(state->count, count->step);
    memmove(state->items + 2, state->items + 1, (state->count++ - 1) * sizeof *state->items);
    state->items[1] = newest;
}

/* The past of a count with a window: the events and stops that can still matter, newest first, each
 * as twice its age, plus 1 for a stop. */
static tally recall_window(const count_spec *count, const vec_u32 *state) {
    tally result = 0;
    for (size_t i = 1; i < state->count; i++)
        if (state->items[i] / 2 % count->step == 0)
            result = state->items[i] % 2 ? result | 1 : tally_add(count, result, true);
    return result;
}

static void remember_window(const count_spec *count, vec_u32 *state, uint32_t input) {
    bool stop = input & IN_STOP, noted = stop ? count->stop_required : (input & IN_EVENT) != 0;
    uint32_t events = noted;
    size_t kept = 1;
    widen(state, 1);
    for (size_t i = 1; i < state->count; i++) {
        uint32_t entry = state->items[i], age = entry / 2;
        bool in_step = age % count->step == 0;
        bool surplus = in_step && entry % 2 == 0 && !count->modulus && ++events > ceiling(count);
        if (age < count->within && !surplus && !(in_step && stop))
            state->items[kept++] = entry + 2;
    }
    state->count = kept + noted;
    memmove(state->items + 1 + noted, state->items + 1, (kept - 1) * sizeof *state->items);
    if (noted)
        state->items[1] = 2 + stop;
}

static bool count_verdict(const count_spec *count, tally total, bool stopped) {
    return (stopped || !count->stop_required) && count_accepts(count, total / 2);
}

static void meet_anchor(const count_spec *count, vec_u32 *state, uint32_t input) {
    if (count->inclusive && (input & IN_STOP)) {
        decide(state, count_accepts(count, 0));
        return;
    }
    tally total = count->within ? recall_window(count, state) : recall_all(count, state);
    total = tally_add(count, total, count->inclusive && (input & IN_EVENT));
    bool lacks_stop = count->direction == COUNT_AROUND && count->stop_required && total % 2 == 0;
    if (count->direction == COUNT_BACK || lacks_stop)
        decide(state, count_verdict(count, total, total % 2));
    else
        SET_STATE(state, PHASE_AFTER, total & ~1U, 0);
}

/* After the mark, the state holds the tally and the distance from the mark. */
static void walk_ahead(const count_spec *count, vec_u32 *state, uint32_t input) {
    tally total = state->items[1];
    uint32_t distance = state->items[2] + 1;
    bool visited = distance % count->step == 0;
    if ((input & IN_START) || (count->within && distance > count->within))
        decide(state, count_verdict(count, total, false));
    else if (visited && (input & IN_STOP))
        decide(state, count_verdict(count, total, true));
    else
        SET_STATE(state, PHASE_AFTER, tally_add(count, total, visited && (input & IN_EVENT)),
                  count->within ? distance : distance % count->step);
}

static void step_count(const formula *atom, vec_u32 *state, uint32_t input) {
    const count_spec *count = &atom->count;
    if (phase_of(state) == PHASE_AFTER) {
        walk_ahead(count, state, input);
        return;
    }
    if (input & IN_START)
        state->count = 0;
    if (input & IN_MARK) {
        meet_anchor(count, state, input);
    } else if (count->direction != COUNT_AHEAD) {
        (count->within ? remember_window : remember_all)(count, state, input);
        trim(state);
    }
}

static void step_atom(const void *context, vec_u32 *state, uint32_t input) {
    const atom_program *program = context;
    uint32_t phase = phase_of(state);
    uint32_t seen = phase == PHASE_AFTER ? IN_MARK : phase == PHASE_RIGHT_FIRST ? IN_EVENT : 0;
    if (phase < PHASE_FALSE && (!(input & IN_FOREIGN) || (input & program->marks & ~seen)))
        program->step(program->atom, state, input);
}

static bool atom_accepts(const void *context, const vec_u32 *state) {
    const formula *atom = ((const atom_program *)context)->atom;
    if (atom->kind == FORMULA_COUNT && phase_of(state) == PHASE_AFTER)
        return count_verdict(&atom->count, state->items[1], false);
    return phase_of(state) == PHASE_TRUE;
}

static educe_status read_mark(core_alphabet *alphabet, uint32_t variable, uint32_t *link) {
    return diagram_node(&alphabet->diagrams, variable, DIAGRAM_FALSE, DIAGRAM_TRUE, link);
}

/* `inputs` has a diagram for each bit but IN_FOREIGN. */
static educe_status run(core_alphabet *alphabet, const core_program *core, const atom_program *atom,
                        uint32_t inputs[INPUT_BITS], automaton *out) {
    diagram_store *diagrams = &alphabet->diagrams;
    TRY(core_alphabet_condition(alphabet, core->foreign, &inputs[INPUT_BITS - 1]));
    automaton_program program = {.root = DIAGRAM_FALSE, .context = atom};
    program.step = step_atom;
    program.accepts = atom_accepts;
    for (int bit = INPUT_BITS; bit-- > 0;)
        TRY(diagram_apply(diagrams, DIAGRAM_APPEND, program.root, inputs[bit], &program.root));
    program.nodes = diagrams->table.nodes.items;
    return automaton_explore(diagrams->budget, &program, out);
}

educe_status core_atom_automaton(core_alphabet *alphabet, const core_program *core,
                                 const formula *atom, automaton *out) {
    uint32_t inputs[INPUT_BITS] = {0, DIAGRAM_FALSE, DIAGRAM_FALSE, DIAGRAM_FALSE};
    atom_program program = {atom, atom->left.offset < 0 ? step_back : step_ahead, IN_MARK};
    uint32_t variable = atom->left.base;
    if (formula_term_count(atom) == 2) {
        program = (atom_program){atom, step_gap, IN_MARK | IN_EVENT};
        TRY(read_mark(alphabet, atom->right.base, &inputs[1]));
    } else if (atom->kind == FORMULA_COUNT) {
        program.step = step_count;
        TRY(core_alphabet_condition(alphabet, atom->parts[0], &inputs[1]));
        TRY(core_alphabet_condition(alphabet, atom->parts[1], &inputs[2]));
        TRY(core_alphabet_condition(alphabet, core->record_start, &inputs[3]));
    } else {
        variable = (uint32_t)__builtin_ctzll(atom->positions);
        TRY(core_alphabet_condition(alphabet, atom, &inputs[1]));
    }
    TRY(read_mark(alphabet, variable, &inputs[0]));
    return run(alphabet, core, &program, inputs, out);
}

educe_status core_marked_automaton(core_alphabet *alphabet, const core_program *core,
                                   uint32_t variable, automaton *out) {
    uint32_t inputs[INPUT_BITS] = {0, DIAGRAM_TRUE, DIAGRAM_FALSE, DIAGRAM_FALSE};
    TRY(read_mark(alphabet, variable, &inputs[0]));
    return run(alphabet, core, &(atom_program){formula_constant(true), step_ahead, IN_MARK}, inputs,
               out);
}
