/* Connectives, atoms and counts become operations on planes. Anything else becomes an automaton,
 * whose letters are its own subformulas of one variable and are lowered in turn. */
#include "rule/stream/lower.h"

#include "rule/sequence/scan.h"
#include "rule/stream/choices.h"
#include "rule/stream/reach.h"
#include "rule/stream/walk.h"

enum {
    MOST_CHEAP_OFFSET = 2,
    MOST_SHORTCUTS = 200,       /* they are not shared, so `let` calls could multiply them */
    LEAST_DIFFERENT_LETTERS = 5 /* with fewer, the search meets too many candidates */
};

void lowering_release(lowering *lower) {
    map_release(&lower->known);
    free(lower->signals.items);
}

static bool is_variable(uint32_t base) {
    return base < FORMULA_VARIABLES;
}

static stream_signal at_term(stream_graph *graph, stream_signal signal, formula_term term) {
    stream_signal shifted = walk_shift(graph, signal, term.offset);
    return is_variable(term.base) ? shifted : walk_to_edge(graph, shifted, term.base == TERM_LAST);
}

static stream_signal defined(stream_graph *graph, formula_term term) {
    /* The same as first + n, which is known without waiting for the record's end. */
    if (term.base == TERM_LAST)
        term = term_at(TERM_FIRST, -term.offset);
    return at_term(graph, SIGNAL_TRUE, term);
}

/* Orders first, the variable and last. */
static int side_of(uint32_t base) {
    return base == TERM_FIRST ? -1 : base == TERM_LAST;
}

/* The test holds for the count of positions from `low` (left out) to `high`, which is no earlier.
 */
static stream_signal distance_between(stream_graph *graph, int high, int low, count_spec test) {
    test.direction = high > 0 ? COUNT_AHEAD : COUNT_BACK;
    test.step = 1;
    int32_t number = (int32_t)test.number;
    stream_signal here = test.modulus ? walk_count(graph, &test, SIGNAL_TRUE, SIGNAL_FALSE)
                                      : walk_defined(graph, high > 0 ? number : -number);
    return high - low == 2 ? walk_to_edge(graph, here, false) : here;
}

/* left - right >= number, for two sides. */
static stream_signal apart(stream_graph *graph, int left, int right, int32_t number) {
    if (left < right)
        return signal_not(apart(graph, right, left, 1 - number));
    if (left == right || number <= 0)
        return signal_constant(number <= 0);
    return distance_between(graph, left, right, (count_spec){.number = (uint32_t)number});
}

static stream_signal lower_order(stream_graph *graph, const formula *atom) {
    int left = side_of(atom->left.base), right = side_of(atom->right.base);
    int32_t level = atom->right.offset - atom->left.offset;
    stream_signal at_least = apart(graph, left, right, level);
    stream_signal greater = apart(graph, left, right, level + 1);
    stream_signal from_equal =
        graph_choose(graph, greater, signal_constant(relation_holds(atom->relation, 1, 0)),
                     signal_constant(relation_holds(atom->relation, 0, 0)));
    return graph_choose(graph, at_least, from_equal,
                        signal_constant(relation_holds(atom->relation, -1, 0)));
}

static stream_signal lower_modulo(stream_graph *graph, const formula *atom) {
    int left = side_of(atom->left.base), right = side_of(atom->right.base);
    int64_t modulus = atom->modulus;
    int64_t difference = (int64_t)atom->remainder - atom->left.offset + atom->right.offset;
    uint32_t residue = (uint32_t)floor_mod(left < right ? -difference : difference, modulus);
    if (atom->remainder >= modulus || left == right)
        return signal_constant(atom->remainder < modulus && !residue);
    count_spec test = {.modulus = atom->modulus, .number = residue};
    return distance_between(graph, MAX(left, right), MIN(left, right), test);
}

static stream_signal lower_comparison(stream_graph *graph, const formula *atom) {
    stream_signal left = defined(graph, atom->left), right = defined(graph, atom->right);
    stream_signal holds = (atom->kind == FORMULA_ORDER ? lower_order : lower_modulo)(graph, atom);
    return graph_and(graph, holds, graph_and(graph, left, right));
}

educe_status lower_to_automaton(lowering *lower, const formula *compiled, uint32_t variable_count,
                                automaton *machine, signal_list *inputs) {
    educe_job *job = lower->graph->job;
    compile_options options = {.letters = LETTERS_STREAMED,
                               .records = RECORDS_ONE,
                               .unit = educe_data_get_unit(lower->data),
                               .variables = bits_low(variable_count),
                               .max_states = lower->max_states};
    AUTO(compiled_formula_release) compiled_formula result = {0};
    TRY(formula_compile(lower->store, compiled, &options, &result));
    for (size_t i = 0; i < result.letters.count; i++)
        TRY(VEC_PUSH(job, *inputs, lower_formula(lower, result.letters.items[i])));
    TRY(VEC_PUSH(job, *inputs, graph_continues(lower->graph)));
    TRY(lower->graph->status);
    *machine = result.machine;
    result.machine = (automaton){0};
    return EDUCE_OK;
}

static stream_signal lower_to_machine(lowering *lower, const formula *lowered) {
    automaton machine = {0};
    AUTO_FREE signal_list inputs = {0};
    if (graph_note(lower->graph, formula_check(lower->store)))
        graph_note(lower->graph, lower_to_automaton(lower, lowered, 1, &machine, &inputs));
    return graph_machine(lower->graph, &machine, inputs.items, inputs.count);
}

/* Makes false the atoms with a parameter, which here stands for a variable without a position. */
static const formula *undefine(formula_store *store, const formula *node, void *context) {
    (void)store, (void)context;
    unsigned terms = formula_term_count(node);
    bool undefined = (terms >= 1 && term_is_parameter(node->left)) ||
                     (terms == 2 && term_is_parameter(node->right));
    return undefined ? formula_constant(false) : node;
}

/* An offset can double an automaton with each position. So one that all terms share, as after the
 * call f(x - 40), becomes a shift. Where that leaves the record, all the terms are undefined. */
static stream_signal lower_by_automaton(lowering *lower, const formula *lowered) {
    stream_graph *graph = lower->graph;
    formula_store *store = lower->store;
    offset_range terms = {0, 0};
    lowered = formula_of_zero(store, lowered);
    if (lowered->positions && !graph_note(graph, reach_of_terms(graph->job, lowered, &terms)))
        return SIGNAL_FALSE;
    int32_t shared = (int32_t)(terms.low > 0 ? terms.low : MIN(terms.high, 0));
    if (abs(shared) <= MOST_CHEAP_OFFSET)
        return lower_to_machine(lower, lowered);
    const formula *centred = formula_replace(store, lowered, 0, term_at(0, -shared));
    const formula *outside = formula_rewrite(
        store, formula_replace(store, lowered, 0, term_at(FORMULA_PARAMETER, 0)), undefine, NULL);
    graph_note(graph, formula_check(store));
    stream_signal inside = signal_moved(lower_formula(lower, centred), shared);
    return graph_choose(graph, walk_defined(graph, shared), inside, lower_formula(lower, outside));
}

static stream_signal lower_count(lowering *lower, const formula *count) {
    if (!formula_counts_alone(count))
        return lower_by_automaton(lower, count);
    stream_signal event = lower_formula(lower, count->parts[0]);
    stream_signal stop = lower_formula(lower, count->parts[1]);
    return at_term(lower->graph, walk_count(lower->graph, &count->count, event, stop), count->left);
}

static stream_signal lower_equivalence(lowering *lower, const formula *whole) {
    stream_signal differ = SIGNAL_FALSE;
    for (uint32_t i = 0; i < whole->part_count; i++)
        differ = graph_xor(lower->graph, differ, lower_formula(lower, whole->parts[i]));
    return signal_not(differ);
}

static stream_signal lower_disjunction(lowering *lower, const formula *disjunction) {
    stream_graph *graph = lower->graph;
    AUTO_FREE merged_tests merged = {0};
    AUTO_FREE formula_list rest = {0};
    stream_signal result = SIGNAL_FALSE;
    if (!graph_note(graph, choices_merge(graph->job, &graph->pool, lower->data, disjunction,
                                         &merged, &rest)))
        return result;
    for (const merged_test *each = merged.items; each < merged.items + merged.count; each++)
        result = graph_or(graph, result, at_term(graph, graph_test(graph, each->test), each->term));
    for (size_t i = 0; i < rest.count; i++)
        result = graph_or(graph, result, lower_formula(lower, rest.items[i]));
    return result;
}

/* Conjuncts from `*next` on that spell a word, as one test if the scan can search for it. Otherwise
 * just that conjunct. */
static const formula *take_word(lowering *lower, const formula *conjunction, uint32_t *next) {
    formula_term start = conjunction->parts[*next]->left;
    char word[SEQUENCE_LONGEST_START];
    size_t size = choices_spell(conjunction, *next, word, sizeof word), different = 0;
    for (size_t i = 0; i < size; i++)
        different += !memchr(word, word[i], i);
    if (different < LEAST_DIFFERENT_LETTERS || !lower->data ||
        !sequence_finds_starts(lower->data, word, size))
        return conjunction->parts[(*next)++];
    *next += (uint32_t)size;
    formula_store *store = lower->store;
    letter_test starts = {.kind = LETTER_STARTS, .text = word, .size = size};
    const formula *test = formula_test(store, start, &starts);
    graph_note(lower->graph, formula_check(store));
    return test;
}

static stream_signal lower_conjunction(lowering *lower, const formula *conjunction) {
    stream_signal result = SIGNAL_TRUE;
    for (uint32_t next = 0; next < conjunction->part_count;)
        result = graph_and(lower->graph, result,
                           lower_formula(lower, take_word(lower, conjunction, &next)));
    return result;
}

/* The later cell is the node's own. */
static stream_signal lower_cells(lowering *lower, const formula *atom) {
    stream_graph *graph = lower->graph;
    bool swaps = atom->left.offset > atom->right.offset;
    formula_term later = swaps ? atom->left : atom->right;
    int32_t back = -abs(atom->left.offset - atom->right.offset);
    const formula *centred =
        formula_compare(lower->store, term_at(0, back), atom->fields[swaps],
                        swaps ? relation_mirror(atom->relation) : atom->relation, term_at(0, 0),
                        atom->fields[!swaps]);
    if (!graph_note(graph, formula_check(lower->store)))
        return SIGNAL_FALSE;
    if (centred != atom)
        return at_term(graph, lower_formula(lower, centred), later);
    return graph_and(graph, graph_valued(graph, atom, NULL), walk_defined(graph, back));
}

static stream_signal lower_keyed(lowering *lower, const formula *keyed, stream_signal cared) {
    const count_spec *count = &keyed->count;
    bool counts = count->modulus || count->number || count->relation != RELATION_AT_LEAST;
    stream_signal inputs[KEYED_INPUTS] = {[KEYED_CARED] = cared};
    inputs[KEYED_EVENT] = counts ? lower_formula(lower, keyed->parts[0]) : SIGNAL_FALSE;
    inputs[KEYED_STOP] = lower_formula(lower, keyed->parts[1]);
    inputs[KEYED_CONTINUES] = graph_continues(lower->graph);
    return graph_valued(lower->graph, keyed, inputs);
}

stream_signal lower_keyed_node(lowering *lower, const formula *keyed) {
    const formula *centred = formula_at_terms(lower->store, keyed, term_at(0, 0), keyed->right);
    graph_note(lower->graph, formula_check(lower->store));
    return lower_formula(lower, centred);
}

static stream_signal lower_where(lowering *lower, const formula *lowered, stream_signal cared);

/* The parts that read no values come first. The others then matter only where those leave the
 * verdict open, and most lines need never have their fields and times read. */
static stream_signal lower_lazily(lowering *lower, const formula *junction, stream_signal cared) {
    stream_graph *graph = lower->graph;
    formula_store *store = lower->store;
    bool any = junction->kind == FORMULA_OR;
    size_t height = store->stack.count;
    for (uint32_t i = 0; i < junction->part_count; i++)
        if (!junction->parts[i]->valued)
            formula_push(store, junction->parts[i]);
    stream_signal open = lower_formula(lower, formula_join_pushed(store, junction->kind, height));
    graph_note(graph, formula_check(store));
    open = any ? signal_not(open) : open;
    for (uint32_t i = 0; i < junction->part_count; i++) {
        if (!junction->parts[i]->valued)
            continue;
        stream_signal part = lower_where(lower, junction->parts[i], graph_and(graph, cared, open));
        open = graph_and(graph, open, any ? signal_not(part) : part);
    }
    return any ? signal_not(open) : open;
}

/* The result is right only where `cared` holds. */
static stream_signal lower_where(lowering *lower, const formula *lowered, stream_signal cared) {
    if (!lowered->valued || lower->explains || signal_equal(cared, SIGNAL_TRUE) ||
        lower->shortcuts++ >= MOST_SHORTCUTS)
        return lower_formula(lower, lowered);
    if (lowered->kind == FORMULA_NOT)
        return signal_not(lower_where(lower, lowered->parts[0], cared));
    if (lowered->kind == FORMULA_AND || lowered->kind == FORMULA_OR)
        return lower_lazily(lower, lowered, cared);
    if (lowered->kind == FORMULA_KEYED && is_variable(lowered->left.base) && !lowered->left.offset)
        return lower_keyed(lower, lowered, cared);
    return lower_formula(lower, lowered);
}

static stream_signal lower_new(lowering *lower, const formula *lowered) {
    stream_graph *graph = lower->graph;
    if (lowered->valued && (lowered->kind == FORMULA_AND || lowered->kind == FORMULA_OR))
        return lower_lazily(lower, lowered, SIGNAL_TRUE);
    switch (lowered->kind) {
    case FORMULA_FALSE:
    case FORMULA_TRUE:
        return signal_constant(lowered->kind == FORMULA_TRUE);
    case FORMULA_TEST:
        return at_term(graph, graph_test(graph, lowered->test), lowered->left);
    case FORMULA_DEFINED:
        return defined(graph, lowered->left);
    case FORMULA_ORDER:
    case FORMULA_MODULO:
        return lower_comparison(graph, lowered);
    case FORMULA_NOT:
        return signal_not(lower_formula(lower, lowered->parts[0]));
    case FORMULA_AND:
        return lower_conjunction(lower, lowered);
    case FORMULA_OR:
        return lower_disjunction(lower, lowered);
    case FORMULA_IFF:
        return lower_equivalence(lower, lowered);
    case FORMULA_COUNT:
        return lower_count(lower, lowered);
    case FORMULA_COMPARE:
        return lower_cells(lower, lowered);
    case FORMULA_KEYED:
        return term_equal(lowered->left, term_at(0, 0))
                   ? lower_keyed(lower, lowered, SIGNAL_TRUE)
                   : at_term(graph, lower_keyed_node(lower, lowered), lowered->left);
    default:
        return lower_by_automaton(lower, lowered);
    }
}

stream_signal lower_formula(lowering *lower, const formula *lowered) {
    stream_graph *graph = lower->graph;
    if (graph->status != EDUCE_OK)
        return SIGNAL_FALSE;
    uint32_t place = map_get(&lower->known, (uintptr_t)lowered);
    if (place != MAP_NONE)
        return lower->signals.items[place];
    stream_signal result = lower_new(lower, lowered);
    place = (uint32_t)lower->signals.count;
    if (graph->status == EDUCE_OK &&
        graph_note(graph, VEC_PUSH(graph->job, lower->signals, result)))
        graph_note(graph, map_put(graph->job, &lower->known, (uintptr_t)lowered, place));
    return result;
}
