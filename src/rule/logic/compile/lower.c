/* From a prepared formula to the core language: chooses the letters, and spells out what records,
 * offsets, `first` and `last` mean on the plain word.
 *
 * With several records, every variable but a parameter lies in the home record, that of variable 0.
 * So a subformula can use any such variable of its own to say where home is. One that has none uses
 * FORMULA_SPARE, which becomes variable 0 at the end. */
#include "rule/logic/compile/core.h"

enum {
    NEAR_AN_END = 2 /* each position more can double the automaton */
};

typedef struct {
    formula_store *source, *store;
    const formula *root;
    letter_policy policy;
    record_mode records;
    core_program *core;
    formula_memo lowered;
    map64 letter_numbers;
} lowering;

static void lowering_release(lowering *work) {
    free(work->lowered.items);
    map_release(&work->letter_numbers);
}

static const formula *lower(lowering *work, const formula *node);

static formula_term bare(uint32_t variable) {
    return term_at(variable, 0);
}

static uint32_t only_variable(const formula *node) {
    return (uint32_t)__builtin_ctzll(node->positions);
}

static uint32_t home_of(const formula *node) {
    return node->positions & bits_low(FORMULA_PARAMETER) ? only_variable(node) : FORMULA_SPARE;
}

static const formula *both(lowering *work, const formula *left, const formula *right) {
    return formula_and(work->store, left, right);
}

static const formula *negation(lowering *work, const formula *node) {
    return formula_not(work->store, node);
}

static const formula *order(lowering *work, uint32_t left, formula_relation relation,
                            uint32_t right) {
    return formula_order(work->store, bare(left), relation, bare(right));
}

/* `letter` is a formula of variable 0 in the source's store. */
static const formula *read_letter(lowering *work, const formula *letter, formula_term term) {
    formula_store *store = work->store;
    formula_list *letters = &work->core->letters;
    uint32_t number = map_get(&work->letter_numbers, letter->id);
    if (number == MAP_NONE && formula_note(store, formula_check(work->source))) {
        number = (uint32_t)letters->count;
        if (number == CORE_MAX_LETTERS)
            return formula_fail(store, EDUCE_LIMIT,
                                "the rule has more than %d different letter tests",
                                CORE_MAX_LETTERS);
        formula_push_to(store, letters, letter);
        formula_note(store, map_put(store->job, &work->letter_numbers, letter->id, number));
    }
    return formula_test(store, term, &(letter_test){.kind = LETTER_RANK_EQUAL, .rank = number});
}

/* A formula of one variable as a letter. A letter and its negation share a track. */
static const formula *as_letter(lowering *work, const formula *node) {
    if (!node->positions)
        return formula_constant(node->kind == FORMULA_TRUE);
    if (node->kind == FORMULA_NOT)
        return negation(work, as_letter(work, node->parts[0]));
    uint32_t variable = only_variable(node);
    return read_letter(work, formula_replace(work->source, node, variable, bare(0)),
                       bare(variable));
}

static bool is_near_an_end(formula_term term) {
    return abs(term.offset) <= NEAR_AN_END;
}

static bool guards_an_end(const formula *node) {
    node = node->kind == FORMULA_NOT ? node->parts[0] : node;
    if (node->kind == FORMULA_DEFINED)
        return node->left.base < TERM_FIRST && is_near_an_end(node->left);
    return node->kind == FORMULA_ORDER &&
           (node->left.base >= TERM_FIRST || node->right.base >= TERM_FIRST) &&
           abs(node->left.offset) + abs(node->right.offset) <= NEAR_AN_END;
}

static bool may_be_letter(const lowering *work, const formula *node) {
    if (work->policy == LETTERS_TESTS || node->sets || __builtin_popcountll(node->positions) != 1)
        return false;
    if (work->policy == LETTERS_STREAMED && guards_an_end(node))
        return false;
    if (work->records != RECORDS_ONE && node->positions >> FORMULA_PARAMETER)
        return node->bounded && !node->counts; /* all else depends on where home is */
    return work->policy == LETTERS_WINDOWS ? node->bounded : node != work->root;
}

static const formula *starts_record(lowering *work, uint32_t variable) {
    letter_test start = {.kind = LETTER_RECORD_START};
    const formula *letter = formula_test(work->source, bare(0), &start);
    work->core->record_start = read_letter(work, letter, bare(0));
    return read_letter(work, letter, bare(variable));
}

static const formula *exists(lowering *work, uint32_t variable, const formula *body) {
    return core_exists(work->core, variable, body);
}

/* `variable` lies in the record of `home`. */
static const formula *together(lowering *work, uint32_t home, uint32_t variable) {
    if (work->records == RECORDS_INTERLEAVED)
        return negation(work, read_letter(work, formula_constant(false), bare(variable)));
    if (work->records == RECORDS_ONE || home == variable)
        return formula_constant(true);
    uint32_t start = formula_fresh(work->store, formula_bit(home) | formula_bit(variable));
    const formula *same_side = formula_iff(work->store, order(work, home, RELATION_LESS, start),
                                           order(work, variable, RELATION_LESS, start));
    const formula *parts_them = both(work, starts_record(work, start), negation(work, same_side));
    return negation(work, exists(work, start, parts_them));
}

static const formula *exists_at_home(lowering *work, uint32_t home, uint32_t variable,
                                     const formula *body) {
    return exists(work, variable, both(work, together(work, home, variable), body));
}

static const formula *at_home(lowering *work, uint32_t home, formula_term term) {
    return term_is_parameter(term) ? together(work, home, term.base) : formula_constant(true);
}

static const formula *defined(lowering *work, formula_term term) {
    if (!term.offset)
        return formula_constant(true);
    if (work->records == RECORDS_MANY && term.offset == -1)
        return negation(work, starts_record(work, term.base));
    if (work->policy != LETTERS_TESTS &&
        !(work->policy == LETTERS_STREAMED && is_near_an_end(term)))
        return as_letter(work, formula_defined(work->source, term));
    if (work->records == RECORDS_MANY)
        starts_record(work, 0);
    count_spec neighbours = {.direction = term.offset < 0 ? COUNT_BACK : COUNT_AHEAD,
                             .relation = RELATION_AT_LEAST,
                             .number = (uint32_t)abs(term.offset)};
    return formula_count(work->store, bare(term.base), neighbours, 0, formula_constant(true),
                         formula_constant(false));
}

/* For a core atom, which by itself notices only the ends of the word. */
static const formula *within_record(lowering *work, formula_term term, const formula *atom) {
    return work->records == RECORDS_MANY ? both(work, defined(work, term), atom) : atom;
}

static const formula *lower_test(lowering *work, const formula *atom) {
    if (work->policy != LETTERS_TESTS)
        return as_letter(work, atom);
    const formula *letter = formula_test(work->source, bare(0), atom->test);
    return within_record(work, atom->left, read_letter(work, letter, atom->left));
}

/* Between two positions of one record, a term that is squeezed in needs no check of its own. */
static const formula *defined_in_order(lowering *work, formula_term term, formula_relation relation,
                                       formula_term other) {
    bool one_record =
        work->records == RECORDS_ONE || !(term_is_parameter(term) || term_is_parameter(other));
    bool squeezed = !relation_holds(relation, term.offset, 0) && !other.offset;
    return one_record && squeezed ? formula_constant(true) : defined(work, term);
}

static const formula *lower_order(lowering *work, const formula *atom, uint32_t home) {
    formula_term left = atom->left, right = atom->right;
    const formula *result = formula_order(work->store, left, atom->relation, right);
    result = both(work, result, defined_in_order(work, left, atom->relation, right));
    result =
        both(work, result, defined_in_order(work, right, relation_mirror(atom->relation), left));
    if (atom->relation == RELATION_EQUAL && (term_is_parameter(left) || term_is_parameter(right)))
        result = both(work, result, at_home(work, home, term_is_parameter(left) ? left : right));
    return result;
}

/* An event at `at`, in the scope of a one-way count. */
static const formula *found_in_scope(lowering *work, const formula *count, const formula *event,
                                     uint32_t at) {
    formula_store *store = work->store;
    const count_spec *spec = &count->count;
    bool back = spec->direction == COUNT_BACK;
    uint32_t early = back ? at : count->left.base, late = back ? count->left.base : at;
    const formula *result =
        order(work, early, spec->inclusive ? RELATION_AT_MOST : RELATION_LESS, late);
    if (spec->within)
        result = both(work, result,
                      formula_order(store, term_at(early, (int32_t)spec->within), RELATION_AT_LEAST,
                                    bare(late)));
    if (spec->step > 1)
        result = both(work, result, formula_modulo(store, bare(early), bare(late), spec->step, 0));
    return both(work, result, formula_replace(store, event, count->variable, bare(at)));
}

/* "Some" and "no" need only position quantifiers, whatever the events are. */
static const formula *count_by_positions(lowering *work, const formula *count, const formula *event,
                                         const formula *stop) {
    formula_store *store = work->store;
    const count_spec *spec = &count->count;
    uint32_t anchor = count->left.base;
    uint32_t hit = formula_fresh(store, count->positions);
    uint32_t halt = formula_fresh(store, count->positions | formula_bit(hit));
    const formula *is_hit = found_in_scope(work, count, event, hit);
    const formula *is_halt = found_in_scope(work, count, stop, halt);
    const formula *hit_is_nearer =
        order(work, hit, spec->direction == COUNT_BACK ? RELATION_GREATER : RELATION_LESS, halt);
    bool none = spec->relation == RELATION_AT_MOST;
    if (none && spec->stop_required) {
        const formula *spoilt =
            exists_at_home(work, anchor, hit, both(work, is_hit, hit_is_nearer));
        return exists_at_home(work, anchor, halt, both(work, is_halt, negation(work, spoilt)));
    }
    const formula *hidden =
        exists_at_home(work, anchor, halt, both(work, is_halt, negation(work, hit_is_nearer)));
    const formula *some =
        exists_at_home(work, anchor, hit, both(work, is_hit, negation(work, hidden)));
    if (spec->stop_required)
        return both(work, some, exists_at_home(work, anchor, halt, is_halt));
    return none ? negation(work, some) : some;
}

/* Each event that is no condition becomes the set of its positions. */
static const formula *count_by_sets(lowering *work, const formula *count, const formula *events[2],
                                    const bool is_condition[2]) {
    formula_store *store = work->store;
    uint64_t added = 0;
    const formula *result = formula_constant(true);
    for (int i = 0; i < 2; i++) {
        if (is_condition[i])
            continue;
        uint32_t set = (uint32_t)__builtin_ctzll(~(count->sets | added));
        added |= formula_bit(set);
        const formula *member = formula_member(store, bare(count->variable), set);
        const formula *differs = negation(work, formula_iff(store, member, events[i]));
        result = both(work, result, negation(work, exists(work, count->variable, differs)));
        events[i] = member;
    }
    if (work->records == RECORDS_MANY)
        starts_record(work, 0);
    result = both(work, result, formula_rebuild(store, count, events));
    FOR_EACH_VARIABLE (set, added)
        result = formula_exists_set(store, (uint32_t)set, result);
    return result;
}

/* Anchored at a bare variable in the home record. */
static const formula *lower_count(lowering *work, const formula *count) {
    if (work->policy == LETTERS_WINDOWS && count->bounded && !count->sets)
        return as_letter(work, count);
    const formula *events[2];
    bool is_condition[2];
    for (int i = 0; i < 2; i++) {
        events[i] = lower(work, count->parts[i]);
        is_condition[i] = !(events[i]->positions & ~formula_bit(count->variable)) &&
                          core_is_condition(work->core, events[i]);
    }
    const count_spec *spec = &count->count;
    bool some_or_none = !spec->modulus && spec->relation != RELATION_EQUAL &&
                        spec->number == (spec->relation == RELATION_AT_LEAST);
    if (some_or_none && spec->direction != COUNT_AROUND && !(is_condition[0] && is_condition[1]))
        return count_by_positions(work, count, events[0], events[1]);
    return count_by_sets(work, count, events, is_condition);
}

static const formula *lower_atom(lowering *work, const formula *atom, uint32_t home);

/* Lowers the atom with a new variable in place of one side: of its base if that is `first` or
 * `last`, and otherwise of the whole term. */
static const formula *with_stand_in(lowering *work, const formula *atom, uint32_t home, int side) {
    formula_term terms[] = {atom->left, atom->right}, term = terms[side];
    uint32_t stand_in = formula_fresh(work->store, atom->positions | formula_bit(home));
    const formula *is_it;
    if (term.base >= TERM_FIRST) {
        is_it = negation(work, defined(work, term_at(stand_in, term.base == TERM_FIRST ? -1 : 1)));
        terms[side].base = stand_in;
    } else {
        is_it = lower_order(work, formula_order(work->source, bare(stand_in), RELATION_EQUAL, term),
                            stand_in);
        terms[side] = bare(stand_in);
    }
    const formula *moved = formula_at_terms(work->source, atom, terms[0], terms[1]);
    return exists_at_home(work, home, stand_in,
                          both(work, is_it, lower_atom(work, moved, stand_in)));
}

/* Cells at offsets from `first` or `last`, which both sides share. */
static const formula *compare_at_edge(lowering *work, const formula *atom, uint32_t home) {
    uint32_t edge = formula_fresh(work->store, formula_bit(home));
    const formula *inside = defined(work, term_at(edge, atom->left.base == TERM_FIRST ? -1 : 1));
    const formula *moved = formula_at_terms(work->source, atom, term_at(edge, atom->left.offset),
                                            term_at(edge, atom->right.offset));
    return exists_at_home(work, home, edge,
                          both(work, negation(work, inside), as_letter(work, moved)));
}

static const formula *lower_atom(lowering *work, const formula *atom, uint32_t home) {
    if (atom->kind == FORMULA_COMPARE)
        return atom->positions ? as_letter(work, atom) : compare_at_edge(work, atom, home);
    formula_term terms[] = {atom->left, atom->right};
    bool across_records = work->records == RECORDS_INTERLEAVED && atom->kind == FORMULA_ORDER &&
                          atom->relation != RELATION_EQUAL &&
                          (term_is_parameter(terms[0]) || term_is_parameter(terms[1]));
    for (unsigned side = 0; side < formula_term_count(atom); side++) {
        if (across_records && terms[side].offset && term_is_parameter(terms[side]))
            return formula_fail(work->store, EDUCE_BAD_INPUT,
                                "when records are interleaved, a parameter that is compared by "
                                "order cannot have an offset; put it on the other side");
        if (terms[side].base >= TERM_FIRST ||
            (terms[side].offset && (across_records || atom->kind == FORMULA_COUNT)))
            return with_stand_in(work, atom, home, (int)side);
    }
    const formula *result;
    switch (atom->kind) {
    case FORMULA_TEST:
        return lower_test(work, atom);
    case FORMULA_DEFINED:
        return defined(work, atom->left);
    case FORMULA_ORDER:
        return lower_order(work, atom, home);
    case FORMULA_MODULO:
        result = formula_rebuild(work->store, atom, NULL);
        result = both(work, result, defined(work, atom->left));
        result = both(work, result, defined(work, atom->right));
        result = both(work, result, at_home(work, home, atom->right));
        break;
    case FORMULA_MEMBER:
        result = within_record(work, atom->left, formula_rebuild(work->store, atom, NULL));
        break;
    case FORMULA_COUNT:
        result = lower_count(work, atom);
        break;
    case FORMULA_KEYED:
        result = as_letter(work, atom);
        break;
    default:
        return formula_constant(atom->kind == FORMULA_TRUE);
    }
    return both(work, result, at_home(work, home, atom->left));
}

/* The parts of a conjunction or disjunction that can form one letter of the variable. */
static const formula *gather_letter(lowering *work, const formula *node, uint64_t variable) {
    size_t height = work->source->stack.count;
    for (uint32_t i = 0; i < node->part_count; i++)
        if (node->parts[i]->positions == variable && may_be_letter(work, node->parts[i]))
            formula_push(work->source, node->parts[i]);
    return formula_join_pushed(work->source, node->kind, height);
}

static const formula *lower_junction(lowering *work, const formula *node) {
    formula_store *store = work->store;
    size_t height = store->stack.count;
    uint64_t gathered = 0;
    bool gathers = work->policy == LETTERS_WINDOWS || node != work->root ||
                   __builtin_popcountll(node->positions) > 1;
    for (uint32_t i = 0; i < node->part_count; i++) {
        const formula *part = node->parts[i];
        if (gathers && may_be_letter(work, part)) {
            if (gathered & part->positions)
                continue;
            gathered |= part->positions;
            part = gather_letter(work, node, part->positions);
        }
        part = lower(work, part);
        formula_push(store, node->kind == FORMULA_OR ? negation(work, part) : part);
    }
    const formula *all = formula_join_pushed(store, FORMULA_AND, height);
    return node->kind == FORMULA_OR ? negation(work, all) : all;
}

static const formula *lower_afresh(lowering *work, const formula *node) {
    if (may_be_letter(work, node))
        return as_letter(work, node);
    const formula *first = NULL;
    switch (node->kind) {
    case FORMULA_AND:
    case FORMULA_OR:
        return lower_junction(work, node);
    case FORMULA_NOT:
        return negation(work, lower(work, node->parts[0]));
    case FORMULA_IFF:
        first = lower(work, node->parts[0]);
        return formula_iff(work->store, first, lower(work, node->parts[1]));
    case FORMULA_EXISTS:
        return exists_at_home(work, home_of(node), node->variable, lower(work, node->parts[0]));
    case FORMULA_EXISTS_SET:
        return core_exists_set(work->store, node->variable, lower(work, node->parts[0]));
    default:
        return lower_atom(work, node, home_of(node));
    }
}

static const formula *lower(lowering *work, const formula *node) {
    formula_store *store = work->store;
    if (!formula_note(store, formula_check(work->source)))
        return formula_constant(false);
    const formula *result = formula_memo_get(&work->lowered, node);
    if (result)
        return result;
    formula_place outer = formula_enter(store, node);
    work->source->place = store->place;
    result = lower_afresh(work, node);
    work->source->place = store->place = outer;
    return formula_memo_put(store, &work->lowered, node, result);
}

educe_status core_lower(formula_store *store, const formula *prepared,
                        const compile_options *options, core_program *core) {
    prepared = core_reshape(store, prepared, options->letters);
    core->store = (formula_store){.job = store->job, .source = store->source, .text = store->text};
    core->record_start = core->foreign = formula_constant(false);
    core->has_positions = options->variables | prepared->positions;
    uint64_t instances = (options->variables | prepared->positions) & bits_low(FORMULA_PARAMETER);
    AUTO(lowering_release)
    lowering work = {.source = store,
                     .store = &core->store,
                     .root = prepared,
                     .policy = options->letters,
                     .records = instances & 1 ? options->records : RECORDS_ONE,
                     .core = core};
    formula_enter(work.store, prepared);
    if (options->records == RECORDS_INTERLEAVED)
        core->foreign = read_letter(&work, formula_constant(false), bare(0));
    core->root = formula_replace(work.store, lower(&work, prepared), FORMULA_SPARE, bare(0));
    FOR_EACH_VARIABLE (instance, instances)
        core->root = both(&work, core->root, together(&work, 0, (uint32_t)instance));
    TRY(formula_check(store));
    return formula_check(work.store);
}
