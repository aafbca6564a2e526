/* Builds the automaton of a core formula from the atoms up, minimising after every step.
 *
 * Subformulas that differ only in the numbers of their free variables, in the same order, are built
 * once and relabelled. A first pass counts their uses, so that each is released after its last. */
#include "rule/logic/compile/core.h"

#include "base/utf8.h"

#include <educe/rule.h>
#include <inttypes.h>

typedef struct {
    uint32_t uses;
    automaton machine; /* while it is built and has uses left */
} shared_result;

typedef VEC(automaton) automaton_list;

typedef struct {
    automaton_budget budget;
    core_program core;
    core_alphabet alphabet;
    formula_memo patterns;
    VEC(shared_result) shared; /* by the pattern's id */
    automaton_list stack;      /* the operands of the steps under way */
    const formula *culprit;    /* whose step was the last to begin */
} compiler;

static void compiler_release(compiler *work) {
    for (size_t i = 0; i < work->shared.count; i++)
        automaton_release(&work->shared.items[i].machine);
    for (size_t i = 0; i < work->stack.count; i++)
        automaton_release(&work->stack.items[i]);
    free(work->shared.items);
    free(work->stack.items);
    free(work->patterns.items);
    core_alphabet_release(&work->alphabet);
    core_program_release(&work->core);
}

/* The formula with its free variables renumbered 0, 1, 2... */
__attribute__((noinline)) static const formula *pattern_of(compiler *work, const formula *node) {
    const formula *known = formula_memo_get(&work->patterns, node);
    if (known)
        return known;
    formula_mapping mapping;
    formula_mapping_identity(&mapping);
    uint32_t positions = 0, sets = 0;
    bool has_room = __builtin_popcountll(node->positions) < FORMULA_MAX_LOCALS / 2;
    FOR_EACH_VARIABLE (variable, has_room ? node->positions : 0)
        mapping.positions[variable].base = positions++;
    FOR_EACH_VARIABLE (set, node->sets)
        mapping.sets[set] = (uint8_t)sets++;
    formula_store *store = &work->core.store;
    return formula_memo_put(store, &work->patterns, node,
                            formula_substitute(store, node, &mapping));
}

static void relabel(automaton *machine, const uint32_t *tracks, uint32_t letter_shift) {
    for (automaton_node *node = machine->nodes; node != machine->nodes + machine->node_count;
         node++)
        node->track =
            node->track < TRACK_LETTERS ? tracks[node->track] : node->track - letter_shift;
}

/* Pairs the variables of two sets of bits in ascending order. */
static void pair_tracks(uint32_t *tracks, uint32_t base, uint64_t from, uint64_t to) {
    FOR_EACH_VARIABLE (variable, from) {
        tracks[base + variable] = base + (uint32_t)__builtin_ctzll(to);
        to &= to - 1;
    }
}

__attribute__((noinline)) static void adapt_pattern(automaton *machine, const formula *pattern,
                                                    const formula *node) {
    uint32_t tracks[TRACK_LETTERS];
    pair_tracks(tracks, 0, pattern->positions, node->positions);
    pair_tracks(tracks, TRACK_SETS, pattern->sets, node->sets);
    relabel(machine, tracks, 0);
}

static bool is_leaf(compiler *work, const formula *node) {
    return formula_term_count(node) || core_is_condition(&work->core, node);
}

/* What a quantifier, with any set quantifiers right inside a set quantifier, ranges over. Their
 * tracks are added to `hidden`, which has a word for the positions and one for the sets. */
static const formula *scope_of(const formula *quantifier, uint64_t hidden[2]) {
    bool over_sets = quantifier->kind == FORMULA_EXISTS_SET;
    do {
        hidden[over_sets] |= formula_bit(quantifier->variable);
        quantifier = quantifier->parts[0];
    } while (over_sets && quantifier->kind == FORMULA_EXISTS_SET);
    return quantifier;
}

/* The formulas whose automata a step combines. A quantifier takes over the conjunction inside it.
 */
static const formula *const *operands_of(const formula *node, const formula **single,
                                         uint32_t *count) {
    if (node->kind == FORMULA_EXISTS || node->kind == FORMULA_EXISTS_SET) {
        *single = node = scope_of(node, (uint64_t[2]){0});
        *count = 1;
        if (node->kind != FORMULA_AND)
            return single;
    }
    *count = node->part_count;
    return node->parts;
}

static educe_status count_uses(compiler *work, const formula *node) {
    node = pattern_of(work, node->kind == FORMULA_NOT ? node->parts[0] : node);
    bool leaf = is_leaf(work, node);
    TRY(formula_check(&work->core.store));
    TRY(VEC_RESIZE(work->budget.job, work->shared, formula_total(&work->core.store)));
    if (work->shared.items[node->id].uses++ || leaf)
        return EDUCE_OK;
    const formula *single;
    uint32_t count;
    const formula *const *operands = operands_of(node, &single, &count);
    for (uint32_t i = 0; i < count; i++)
        TRY(count_uses(work, operands[i]));
    return EDUCE_OK;
}

static automaton *top(compiler *work) {
    return &work->stack.items[work->stack.count - 1];
}

/* The budget's bytes are those of the automata on the stack or shared, and of the alphabet. */
static educe_status push(compiler *work, automaton *machine) {
    TRY(VEC_PUSH(work->budget.job, work->stack, *machine));
    *machine = (automaton){0};
    return budget_charge(&work->budget, automaton_bytes(top(work)));
}

static void drop(compiler *work) {
    work->budget.bytes -= automaton_bytes(top(work));
    automaton_release(top(work));
    work->stack.count--;
}

/* Replaces the top operands by what was made of them, when `bytes` were charged before that. */
static educe_status replace(compiler *work, size_t operands, uint64_t bytes, automaton *made) {
    work->budget.bytes = bytes;
    while (operands--)
        drop(work);
    return push(work, made);
}

static educe_status minimise_top(compiler *work) {
    AUTO(automaton_release) automaton minimal = {0};
    uint64_t bytes = work->budget.bytes;
    TRY(automaton_minimise(&work->budget, top(work), &minimal));
    return replace(work, 1, bytes, &minimal);
}

/* `variable` is for a NULL atom, which says that it is marked. */
static educe_status push_atom(compiler *work, const formula *atom, uint32_t variable) {
    AUTO(automaton_release) automaton made = {0};
    uint64_t bytes = work->budget.bytes - diagram_store_bytes(&work->alphabet.diagrams);
    TRY(atom ? core_atom_automaton(&work->alphabet, &work->core, atom, &made)
             : core_marked_automaton(&work->alphabet, &work->core, variable, &made));
    TRY(replace(work, 0, bytes + diagram_store_bytes(&work->alphabet.diagrams), &made));
    return minimise_top(work);
}

static educe_status push_constant(compiler *work, bool value) {
    AUTO(automaton_release) automaton made = {0};
    automaton sink = {1, 0, (uint32_t[]){AUTOMATON_LEAF}, (uint8_t[]){value}, NULL};
    TRY(automaton_copy(work->budget.job, &sink, &made));
    return push(work, &made);
}

static int larger_first(const void *a, const void *b) {
    return COMPARE(automaton_bytes(b), automaton_bytes(a));
}

/* Small operands go first: they are cheap, and may cut down what the large ones can reach. */
static educe_status multiply(compiler *work, size_t height, product_kind kind) {
    qsort(work->stack.items + height, work->stack.count - height, sizeof(automaton), larger_first);
    while (work->stack.count > height + 1) {
        AUTO(automaton_release) automaton made = {0};
        uint64_t bytes = work->budget.bytes;
        TRY(automaton_product(&work->budget, top(work) - 1, top(work), kind, &made));
        TRY(replace(work, 2, bytes, &made));
        TRY(minimise_top(work));
    }
    return EDUCE_OK;
}

static educe_status project_top(compiler *work, const formula *quantifier) {
    AUTO(automaton_release) automaton made = {0};
    uint64_t bytes = work->budget.bytes, hidden[2] = {0};
    scope_of(quantifier, hidden);
    TRY(automaton_project(&work->budget, top(work), hidden, TRACK_LETTERS, &made));
    TRY(replace(work, 1, bytes, &made));
    return minimise_top(work);
}

static educe_status decode_top(compiler *work) {
    AUTO(automaton_release) automaton made = {0};
    uint64_t bytes = work->budget.bytes;
    TRY(automaton_decode(&work->budget, top(work), work->alphabet.codes.items,
                         work->alphabet.codes.count, &made));
    TRY(replace(work, 1, bytes, &made));
    return minimise_top(work);
}

static educe_status push_formula(compiler *work, const formula *node);

static educe_status build(compiler *work, const formula *node) {
    work->culprit = node;
    if (node->kind == FORMULA_FALSE || node->kind == FORMULA_TRUE)
        return push_constant(work, node->kind == FORMULA_TRUE);
    if (is_leaf(work, node))
        return push_atom(work, node, 0);
    size_t height = work->stack.count;
    const formula *single;
    uint32_t count;
    const formula *const *operands = operands_of(node, &single, &count);
    for (uint32_t i = 0; i < count; i++)
        TRY(push_formula(work, operands[i]));
    work->culprit = node;
    /* Later marks are ignored, so any bits on the track will do if they are not all zero. */
    if (node->kind == FORMULA_EXISTS)
        TRY(push_atom(work, NULL, node->variable));
    TRY(multiply(work, height, node->kind == FORMULA_IFF ? PRODUCT_IFF : PRODUCT_AND));
    bool quantifies = node->kind == FORMULA_EXISTS || node->kind == FORMULA_EXISTS_SET;
    return quantifies ? project_top(work, node) : EDUCE_OK;
}

static educe_status push_shared(compiler *work, shared_result *result) {
    AUTO(automaton_release) automaton copy = {0};
    if (--result->uses) {
        TRY(automaton_copy(work->budget.job, &result->machine, &copy));
    } else {
        copy = automaton_take(&result->machine);
        work->budget.bytes -= automaton_bytes(&copy);
    }
    return push(work, &copy);
}

static educe_status push_formula(compiler *work, const formula *node) {
    bool negated = node->kind == FORMULA_NOT;
    node = negated ? node->parts[0] : node;
    const formula *pattern = pattern_of(work, node);
    shared_result *result = &work->shared.items[pattern->id];
    if (!result->machine.state_count) {
        TRY(build(work, pattern));
        result->machine = work->stack.items[--work->stack.count];
    }
    TRY(push_shared(work, result));
    if (pattern != node)
        adapt_pattern(top(work), pattern, node);
    if (negated)
        automaton_complement(top(work));
    return EDUCE_OK;
}

static educe_status build_whole(compiler *work, uint64_t variables, uint32_t optional,
                                uint64_t max_states) {
    TRY(count_uses(work, work->core.root));
    TRY(push_formula(work, work->core.root));
    work->culprit = NULL;
    if (work->alphabet.codes.count)
        TRY(decode_top(work));
    uint32_t tracks[TRACK_LETTERS], count = (uint32_t)__builtin_popcountll(variables);
    pair_tracks(tracks, 0, variables, bits_low(count));
    relabel(top(work), tracks, TRACK_LETTERS - count);
    if (count) {
        AUTO(automaton_release) automaton made = {0};
        uint64_t bytes = work->budget.bytes;
        TRY(automaton_mark_once(&work->budget, top(work), count - optional, &made));
        TRY(replace(work, 1, bytes, &made));
        TRY(minimise_top(work));
    }
    return top(work)->state_count <= max_states ? EDUCE_OK : budget_fail(&work->budget, "states");
}

/* The user's own words if there are any, on one line. */
static void quote(text_buffer *text, const formula_store *store, const formula *node) {
    enum {
        LONGEST = 100
    };
    formula_place place = node->place;
    if (!store->text || !place.line) {
        formula_print(text, node, NULL, LONGEST);
        return;
    }
    for (const char *at = store->text + place.start; at < store->text + place.end; at++) {
        bool blank = (uint8_t)*at <= ' ';
        if (text->size >= LONGEST && !utf8_continues(*at)) {
            text_add_string(text, "...");
            break;
        }
        if (!blank || (uint8_t)at[1] > ' ')
            text_add_char(text, blank ? ' ' : *at);
    }
}

static educe_status blame(const compiler *work, const formula_store *store, const formula *whole,
                          uint64_t variables, uint64_t max_states) {
    const formula *culprit =
        work->culprit && work->culprit->place.line && store->text ? work->culprit : whole;
    AUTO_FREE text_buffer quoted = {0};
    text_add_char(&quoted, '`');
    quote(&quoted, store, culprit);
    text_add_char(&quoted, '`');
    if (!work->culprit && __builtin_popcountll(variables) > 2)
        text_format(&quoted, ", with %d variables,", __builtin_popcountll(variables));
    TRY(text_finish(store->job, &quoted));
    const char *exceeded = work->budget.exceeded;
    bool states = strcmp(exceeded, "states") == 0;
    return job_fail_at(store->job, EDUCE_LIMIT, store->source, culprit->place.line,
                       culprit->place.column,
                       "the automaton for %s needs more %s than the budget of %" PRIu64 " states%s",
                       quoted.bytes, exceeded, max_states, states ? "" : " allows");
}

uint64_t compile_variables(size_t instance_count, size_t parameter_count) {
    return bits_low(instance_count) | bits_low(parameter_count) << FORMULA_PARAMETER;
}

educe_status formula_compile(formula_store *store, const formula *prepared,
                             const compile_options *options, compiled_formula *out) {
    uint64_t max_states = options->max_states ? options->max_states : EDUCE_DEFAULT_MAX_STATES;
    uint64_t variables = options->variables | prepared->positions;
    AUTO(compiler_release) compiler work = {.budget = budget_for(store->job, max_states)};
    TRY(core_lower(store, prepared, options, &work.core));
    const formula_list *letters = &work.core.letters;
    educe_status status = core_alphabet_build(&work.budget, letters, options, &work.alphabet);
    if (status == EDUCE_OK)
        status = build_whole(&work, variables, options->optional, max_states);
    if (status != EDUCE_OK)
        return work.budget.exceeded ? blame(&work, store, prepared, variables, max_states) : status;

    formula_list ordered = {0};
    TRY(VEC_RESIZE(store->job, ordered, letters->count));
    for (size_t i = 0; i < letters->count; i++)
        ordered.items[work.alphabet.track_of_letter[i] - TRACK_LETTERS] = letters->items[i];
    *out = (compiled_formula){automaton_take(top(&work)), (uint32_t)__builtin_popcountll(variables),
                              ordered};
    return EDUCE_OK;
}

void compiled_formula_release(compiled_formula *compiled) {
    automaton_release(&compiled->machine);
    free(compiled->letters.items);
    *compiled = (compiled_formula){0};
}
