/* Which combinations of letters can occur, and conditions as decision diagrams over them.
 *
 * Letters that test one position and one column depend on each other: 'a' excludes 'b'. Treated as
 * free bits, n of them could multiply the states by 2^n. So every condition is constrained (see
 * DIAGRAM_CONSTRAIN) to the possible combinations, and minimising then needs no care of its own.
 * Any other letter, such as a window, counts as independent.
 *
 * Telling n such letters apart takes a chain of n decisions. So while compiling, a large group is
 * read as the number of its combination instead, in binary. */
#include "rule/logic/compile/core.h"

enum {
    NO_GROUP = INT32_MAX - 1,
    MIXED_GROUPS,
    FEWEST_CODED_LETTERS = 6,
    /* Only a count of states needs the dependencies of more tests, whose cost is quadratic. */
    MOST_OPTIONAL_TESTS = 1000
};

typedef struct {
    educe_job *job;
    const formula_list *letters;
    core_alphabet *alphabet;
    formula_list nodes; /* of the letters that test one position, parts first */
    map64 node_numbers; /* by id: the place in `nodes`, or NO_GROUP */
    VEC(letter_test) tests;
    vec_u32 test_of_node, group_of_node;
    letter_cases cases;
    vec_u32 members;  /* the letters of the group in hand */
    vec_u8 outcomes;  /* for each of its cases, a row with an outcome for each member */
    vec_u32 selected; /* a stack of lists of its cases */
} analysis;

static void analysis_release(analysis *work) {
    free(work->nodes.items);
    map_release(&work->node_numbers);
    free(work->tests.items);
    free(work->test_of_node.items);
    free(work->group_of_node.items);
    letter_cases_release(&work->cases);
    free(work->members.items);
    free(work->outcomes.items);
    free(work->selected.items);
}

void core_alphabet_release(core_alphabet *alphabet) {
    diagram_store_release(&alphabet->diagrams);
    free(alphabet->track_of_letter);
    free(alphabet->letter_links);
    for (size_t i = 0; i < alphabet->codes.count; i++)
        free(alphabet->codes.items[i].nodes);
    free(alphabet->codes.items);
    free(alphabet->possible.items);
    map_release(&alphabet->translated);
}

static uint32_t number_of(const analysis *work, const formula *node) {
    return map_get(&work->node_numbers, node->id);
}

static educe_status collect(analysis *work, const formula *node) {
    if (number_of(work, node) != MAP_NONE)
        return EDUCE_OK;
    bool is_test = node->kind == FORMULA_TEST && node->left.base == 0 && !node->left.offset;
    bool one_position = is_test || (node->bounded && !node->counts && node->part_count);
    for (uint32_t i = 0; one_position && i < node->part_count; i++) {
        TRY(collect(work, node->parts[i]));
        one_position = number_of(work, node->parts[i]) != NO_GROUP;
    }
    if (!one_position)
        return map_put(work->job, &work->node_numbers, node->id, NO_GROUP);
    TRY(VEC_PUSH(work->job, work->test_of_node, (uint32_t)work->tests.count));
    if (is_test)
        TRY(VEC_PUSH(work->job, work->tests, *node->test));
    TRY(map_put(work->job, &work->node_numbers, node->id, (uint32_t)work->nodes.count));
    return VEC_PUSH(work->job, work->nodes, node);
}

static educe_status find_groups(analysis *work) {
    for (size_t i = 0; i < work->nodes.count; i++) {
        const formula *node = work->nodes.items[i];
        uint32_t group = node->part_count
                             ? NO_GROUP
                             : work->cases.group_of_test.items[work->test_of_node.items[i]];
        for (uint32_t p = 0; p < node->part_count; p++) {
            uint32_t own = work->group_of_node.items[number_of(work, node->parts[p])];
            group = p == 0 || own == group ? own : MIXED_GROUPS;
        }
        TRY(VEC_PUSH(work->job, work->group_of_node, group));
    }
    return EDUCE_OK;
}

static uint32_t group_of_letter(const analysis *work, size_t letter) {
    uint32_t number = number_of(work, work->letters->items[letter]);
    return number < work->group_of_node.count ? work->group_of_node.items[number] : NO_GROUP;
}

/* In three-valued logic, which can only admit too many combinations. */
static letter_outcome combine(const analysis *work, const formula *node, const uint8_t *values) {
    size_t tally[3] = {0};
    for (uint32_t i = 0; i < node->part_count; i++)
        tally[values[number_of(work, node->parts[i])]]++;
    if (node->kind == FORMULA_AND && tally[LETTER_FAILS])
        return LETTER_FAILS;
    if (node->kind == FORMULA_OR && tally[LETTER_HOLDS])
        return LETTER_HOLDS;
    if (tally[LETTER_EITHER])
        return LETTER_EITHER;
    bool holds = node->kind == FORMULA_IFF   ? tally[LETTER_HOLDS] != 1
                 : node->kind == FORMULA_NOT ? tally[LETTER_FAILS]
                                             : node->kind == FORMULA_AND;
    return holds ? LETTER_HOLDS : LETTER_FAILS;
}

static educe_status tabulate(analysis *work, uint32_t group) {
    AUTO_FREE uint8_t *values = NULL;
    AUTO_FREE uint32_t *numbers = NULL;
    TRY(ALLOCATE(work->job, values, work->nodes.count));
    TRY(ALLOCATE(work->job, numbers, work->members.count));
    for (size_t i = 0; i < work->members.count; i++)
        numbers[i] = number_of(work, work->letters->items[work->members.items[i]]);
    work->outcomes.count = work->selected.count = 0;
    for (size_t c = 0; c < work->cases.group_of_case.count; c++) {
        if (work->cases.group_of_case.items[c] != group)
            continue;
        const uint8_t *row = work->cases.outcomes.items + c * work->tests.count;
        for (size_t i = 0; i < work->nodes.count; i++)
            values[i] = work->nodes.items[i]->part_count
                            ? combine(work, work->nodes.items[i], values)
                            : row[work->test_of_node.items[i]];
        for (size_t i = 0; i < work->members.count; i++)
            TRY(VEC_PUSH(work->job, work->outcomes, values[numbers[i]]));
        TRY(VEC_PUSH(work->job, work->selected, (uint32_t)work->selected.count));
    }
    return EDUCE_OK;
}

/* What the members from `member` on can be, in the cases that are selected from `start` on. */
static educe_status possible_from(analysis *work, size_t member, size_t start, uint32_t *link) {
    size_t end = work->selected.count;
    *link = start == end ? DIAGRAM_FALSE : DIAGRAM_TRUE;
    if (start == end || member == work->members.count)
        return EDUCE_OK;
    TRY(budget_spend(work->alphabet->diagrams.budget, 2 * (end - start)));
    uint32_t children[2];
    bool matters = false;
    for (int bit = 0; bit < 2; bit++) {
        for (size_t i = start; i < end; i++) {
            uint32_t row = work->selected.items[i];
            letter_outcome outcome = work->outcomes.items[row * work->members.count + member];
            matters |= outcome != LETTER_EITHER;
            if (outcome != (bit ? LETTER_FAILS : LETTER_HOLDS))
                TRY(VEC_PUSH(work->job, work->selected, row));
        }
        if (bit && !matters)
            children[1] = children[0];
        else
            TRY(possible_from(work, member + 1, end, &children[bit]));
        work->selected.count = end;
    }
    uint32_t track = work->alphabet->track_of_letter[work->members.items[member]];
    return diagram_node(&work->alphabet->diagrams, track, children[0], children[1], link);
}

static const uint8_t *row_at(const analysis *work, size_t place) {
    return work->outcomes.items + work->selected.items[place] * work->members.count;
}

static int compare_rows(const void *a, const void *b, void *context) {
    const analysis *work = context;
    size_t width = work->members.count;
    return memcmp(work->outcomes.items + *(const uint32_t *)a * width,
                  work->outcomes.items + *(const uint32_t *)b * width, width);
}

/* Leaves the different rows selected, in ascending order. Their places are their numbers. */
static void number_rows(analysis *work) {
    vec_u32 *rows = &work->selected;
    qsort_r(rows->items, rows->count, sizeof *rows->items, compare_rows, work);
    size_t kept = 1;
    for (size_t i = 1; i < rows->count; i++)
        if (compare_rows(&rows->items[i], &rows->items[kept - 1], work))
            rows->items[kept++] = rows->items[i];
    rows->count = kept;
}

/* A member's outcome from the digits after `digit`, when those before spell `prefix`. Numbers past
 * the last row repeat it. */
static educe_status encode(analysis *work, const track_code *code, size_t member, uint32_t digit,
                           size_t prefix, uint32_t *link) {
    if (digit == code->digits) {
        size_t place = MIN(prefix, work->selected.count - 1);
        *link = row_at(work, place)[member] == LETTER_HOLDS ? DIAGRAM_TRUE : DIAGRAM_FALSE;
        return EDUCE_OK;
    }
    uint32_t children[2];
    for (int bit = 0; bit < 2; bit++)
        TRY(encode(work, code, member, digit + 1, 2 * prefix + bit, &children[bit]));
    return diagram_node(&work->alphabet->diagrams, code->first_track + digit, children[0],
                        children[1], link);
}

/* The tree that tells apart the rows from `first` to `last`, which agree before `member`. */
static uint32_t add_decoder(const analysis *work, track_code *code, size_t member, size_t first,
                            size_t last) {
    if (first == last)
        return AUTOMATON_LEAF + (uint32_t)first;
    while (row_at(work, first)[member] == row_at(work, last)[member])
        member++;
    size_t holding = last;
    while (row_at(work, holding - 1)[member] == LETTER_HOLDS)
        holding--;
    automaton_node node = {.track = code->first_track + (uint32_t)member};
    node.low = add_decoder(work, code, member + 1, first, holding - 1);
    node.high = add_decoder(work, code, member + 1, holding, last);
    code->nodes[code->node_count] = node;
    return code->node_count++;
}

static educe_status add_code(analysis *work) {
    core_alphabet *alphabet = work->alphabet;
    number_rows(work);
    TRY(VEC_PUSH(work->job, alphabet->codes,
                 (track_code){.first_track = alphabet->track_of_letter[work->members.items[0]]}));
    track_code *code = &alphabet->codes.items[alphabet->codes.count - 1];
    while ((work->selected.count - 1) >> code->digits)
        code->digits++;
    TRY(ALLOCATE(work->job, code->nodes, work->selected.count));
    code->root = add_decoder(work, code, 0, 0, work->selected.count - 1);
    for (size_t member = 0; member < work->members.count; member++)
        TRY(encode(work, code, member, 0, 0, &alphabet->letter_links[work->members.items[member]]));
    return EDUCE_OK;
}

static educe_status relate_members(analysis *work, uint32_t group) {
    TRY(tabulate(work, group));
    if (work->members.count >= FEWEST_CODED_LETTERS &&
        !memchr(work->outcomes.items, LETTER_EITHER, work->outcomes.count))
        return add_code(work);
    uint32_t possible;
    TRY(possible_from(work, 0, 0, &possible));
    return link_is_leaf(possible) ? EDUCE_OK
                                  : VEC_PUSH(work->job, work->alphabet->possible, possible);
}

/* Gives the letters of each group adjacent tracks, which keeps the diagrams narrow. */
static educe_status assign_tracks(analysis *work) {
    uint32_t *tracks = work->alphabet->track_of_letter, next = TRACK_LETTERS;
    for (size_t first = 0; first < work->letters->count; first++) {
        if (tracks[first])
            continue;
        uint32_t group = group_of_letter(work, first);
        work->members.count = 0;
        for (size_t letter = first; letter < (group < NO_GROUP ? work->letters->count : first + 1);
             letter++) {
            if (group_of_letter(work, letter) == group) {
                tracks[letter] = next++;
                TRY(diagram_node(&work->alphabet->diagrams, tracks[letter], DIAGRAM_FALSE,
                                 DIAGRAM_TRUE, &work->alphabet->letter_links[letter]));
                TRY(VEC_PUSH(work->job, work->members, (uint32_t)letter));
            }
        }
        if (group < NO_GROUP)
            TRY(relate_members(work, group));
    }
    return EDUCE_OK;
}

educe_status core_alphabet_build(automaton_budget *budget, const formula_list *letters,
                                 const compile_options *options, core_alphabet *alphabet) {
    educe_job *job = budget->job;
    AUTO(analysis_release) analysis work = {.job = job, .letters = letters, .alphabet = alphabet};
    alphabet->diagrams.budget = budget;
    TRY(ALLOCATE(job, alphabet->track_of_letter, letters->count + 1));
    TRY(ALLOCATE(job, alphabet->letter_links, letters->count + 1));
    size_t one_position_letters = 0;
    for (size_t i = 0; i < letters->count; i++) {
        TRY(collect(&work, letters->items[i]));
        one_position_letters += number_of(&work, letters->items[i]) != NO_GROUP;
    }
    bool worthwhile = one_position_letters > 1 && work.tests.count <= MOST_OPTIONAL_TESTS;
    if (work.tests.count && (options->letters == LETTERS_TESTS || worthwhile)) {
        TRY(letter_cases_find(job, work.tests.items, work.tests.count, options->unit, &work.cases));
        TRY(find_groups(&work));
    }
    return assign_tracks(&work);
}

static educe_status translate(core_alphabet *alphabet, const formula *node, uint32_t *link) {
    diagram_store *diagrams = &alphabet->diagrams;
    if (node->kind == FORMULA_MEMBER)
        return diagram_node(diagrams, TRACK_SETS + node->variable, DIAGRAM_FALSE, DIAGRAM_TRUE,
                            link);
    *link = node->test ? alphabet->letter_links[node->test->rank]
                       : map_get(&alphabet->translated, node->id);
    if (*link != MAP_NONE)
        return EDUCE_OK;
    /* Starting from true, NOT and IFF are both exclusive-ors. The last part usually has the last
     * track, so going backward adds to the top of the diagram. */
    *link = node->kind == FORMULA_FALSE ? DIAGRAM_FALSE : DIAGRAM_TRUE;
    for (uint32_t i = node->part_count; i-- > 0;) {
        uint32_t part;
        TRY(translate(alphabet, node->parts[i], &part));
        TRY(diagram_apply(diagrams, node->kind == FORMULA_AND ? DIAGRAM_AND : DIAGRAM_XOR, part,
                          *link, link));
    }
    return map_put(diagrams->budget->job, &alphabet->translated, node->id, *link);
}

educe_status core_alphabet_condition(core_alphabet *alphabet, const formula *condition,
                                     uint32_t *link) {
    TRY(translate(alphabet, condition, link));
    for (size_t i = 0; i < alphabet->possible.count; i++)
        TRY(diagram_apply(&alphabet->diagrams, DIAGRAM_CONSTRAIN, *link,
                          alphabet->possible.items[i], link));
    return EDUCE_OK;
}
