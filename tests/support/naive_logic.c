#include "support/naive_logic.h"

#include "support/testing.h"

#define UNDEFINED SIZE_MAX

typedef struct {
    const naive_word *word;
    size_t *members, member_count; /* the positions of the record that quantifiers range over */
    size_t *places;                /* for each position, its index in `members`, or UNDEFINED */
    size_t positions[FORMULA_VARIABLES];
    uint32_t sets[FORMULA_VARIABLES]; /* bit i: members[i] is in the set */
} world;

static bool same_record(const naive_word *word, size_t a, size_t b) {
    return !word->records || word->records[a] == word->records[b];
}

static size_t shifted(const naive_word *word, size_t position, int64_t offset) {
    int64_t at = (int64_t)position, direction = offset < 0 ? -1 : 1;
    while (offset) {
        at += direction;
        if (at < 0 || at >= (int64_t)word->length)
            return UNDEFINED;
        if (same_record(word, position, (size_t)at))
            offset -= direction;
    }
    return (size_t)at;
}

static size_t value_of(const world *now, formula_term term) {
    if (term.base < FORMULA_VARIABLES)
        return shifted(now->word, now->positions[term.base], term.offset);
    if (!now->member_count)
        return UNDEFINED;
    size_t edge = now->members[term.base == TERM_FIRST ? 0 : now->member_count - 1];
    return shifted(now->word, edge, term.offset);
}

static bool passes(const naive_word *word, size_t position, const letter_test *test) {
    if (test->kind == LETTER_RECORD_START)
        return shifted(word, position, -1) == UNDEFINED;
    if (test->kind == LETTER_RANK_BELOW || test->kind == LETTER_RANK_EQUAL)
        return test->kind == LETTER_RANK_BELOW ? position < test->rank : position == test->rank;
    if (word->passes)
        return word->passes(word->context, position, test);
    uint8_t letter = (uint8_t)word->letters[position];
    if (test->kind == LETTER_TEXT)
        return test->size == 1 && (uint8_t)test->text[0] == letter;
    assert_int_equal(test->kind, LETTER_CLASS);
    bool inside = false;
    for (size_t i = 0; i < test->range_count; i++)
        inside |= test->ranges[i].first <= letter && letter <= test->ranges[i].last;
    return inside != test->negated;
}

static bool starts(const naive_word *word, size_t position, const letter_test *text) {
    for (size_t i = 0; i < text->size; i++) {
        size_t at = shifted(word, position, (int64_t)i);
        letter_test letter = {.kind = LETTER_TEXT, .text = text->text + i, .size = 1};
        if (at == UNDEFINED || !passes(word, at, &letter))
            return false;
    }
    return true;
}

static bool holds(world *now, const formula *node);

static bool holds_at(world *now, const formula *node, uint32_t variable, size_t place) {
    size_t hidden = now->positions[variable];
    now->positions[variable] = now->members[place];
    bool result = holds(now, node);
    now->positions[variable] = hidden;
    return result;
}

/* Adds the events of one walk. Returns whether it halted at a stop. */
static bool walk(world *now, const formula *node, size_t anchor, int direction, uint64_t *counted) {
    const count_spec *count = &node->count;
    for (int64_t distance = count->step; !count->within || distance <= count->within;
         distance += count->step) {
        int64_t place = (int64_t)anchor + direction * distance;
        if (place < 0 || place >= (int64_t)now->member_count)
            break;
        if (holds_at(now, node->parts[1], node->variable, (size_t)place))
            return true;
        *counted += holds_at(now, node->parts[0], node->variable, (size_t)place);
    }
    return false;
}

static bool count_holds(world *now, const formula *node, size_t anchor) {
    const count_spec *count = &node->count;
    if (count->inclusive && holds_at(now, node->parts[1], node->variable, anchor))
        return count_accepts(count, 0);
    uint64_t counted = count->inclusive && holds_at(now, node->parts[0], node->variable, anchor);
    bool stopped = true;
    if (count->direction != COUNT_AHEAD)
        stopped &= walk(now, node, anchor, -1, &counted);
    if (count->direction != COUNT_BACK)
        stopped &= walk(now, node, anchor, 1, &counted);
    return (stopped || !count->stop_required) && count_accepts(count, counted);
}

static const char *cell_at(const world *now, size_t position, const char *field) {
    return now->word->cell(now->word->context, position, field);
}

static bool cells_compare(const char *left, formula_relation relation, const char *right) {
    char *left_end, *right_end;
    double left_number = strtod(left, &left_end), right_number = strtod(right, &right_end);
    if (!*left || !*right)
        return false;
    if (!*left_end && !*right_end)
        return relation_holds(relation, COMPARE(left_number, right_number), 0);
    return relation == (strcmp(left, right) == 0 ? RELATION_EQUAL : RELATION_UNEQUAL);
}

/* The event (0) or the stop (1) of a keyed count. */
static bool meets(world *now, const formula *node, int side, size_t anchor, size_t place) {
    const keyed_condition *condition = &node->keyed->conditions[side];
    bool all = holds_at(now, node->parts[side], node->variable, place);
    for (uint32_t i = 0; i < condition->match_count; i++) {
        field_match match = condition->matches[i];
        all &= cells_compare(cell_at(now, now->members[place], match.own), match.relation,
                             cell_at(now, now->members[anchor], match.anchors));
    }
    return all != condition->negated;
}

static bool shares_key(const world *now, const keyed_spec *keyed, size_t anchor, size_t place) {
    for (size_t i = 0; i < KEYED_MAX_FIELDS && keyed->same[i]; i++) {
        const char *value = cell_at(now, now->members[anchor], keyed->same[i]);
        if (!*value || strcmp(value, cell_at(now, now->members[place], keyed->same[i])) != 0)
            return false;
    }
    return true;
}

typedef struct {
    uint64_t count;
    const char *values[NAIVE_MAX_DISTINCT];
    bool stops_at_anchor, gap_fits;
} keyed_tally;

static void add_event(const world *now, const keyed_spec *keyed, size_t place, keyed_tally *tally) {
    const char *value = keyed->distinct ? cell_at(now, now->members[place], keyed->distinct) : NULL;
    for (size_t i = 0; value && i < tally->count; i++)
        if (strcmp(tally->values[i], value) == 0)
            return;
    if (value && *value) {
        assert_true(tally->count < NAIVE_MAX_DISTINCT);
        tally->values[tally->count] = value;
    }
    tally->count += !value || *value;
}

/* Adds the events of one walk. Returns whether it halted at a stop. */
static bool keyed_walk(world *now, const formula *node, size_t anchor, int direction,
                       bool inclusive, keyed_tally *tally) {
    const keyed_spec *keyed = node->keyed;
    const int64_t *times = now->word->times;
    int64_t distance = -1;
    for (size_t place = anchor; place < now->member_count; place += (size_t)direction) {
        if (!shares_key(now, keyed, anchor, place))
            continue;
        if (++distance > node->count.within && node->count.within)
            break;
        if (distance % node->count.step || (!distance && !inclusive))
            continue;
        int64_t gap = 0;
        if (keyed->timed || keyed->measures) {
            int64_t here = times[now->members[anchor]], there = times[now->members[place]];
            if (here == INT64_MIN || there == INT64_MIN)
                continue;
            gap = direction * (there - here);
        }
        if (keyed->timed && gap > keyed->window)
            continue;
        if (meets(now, node, 1, anchor, place)) {
            tally->stops_at_anchor |= !distance;
            tally->gap_fits = relation_holds(keyed->relation, gap, keyed->gap);
            return true;
        }
        if (meets(now, node, 0, anchor, place))
            add_event(now, keyed, place, tally);
    }
    return false;
}

static bool keyed_holds(world *now, const formula *node, size_t anchor) {
    const count_spec *count = &node->count;
    keyed_tally tally = {0};
    int direction = count->direction == COUNT_AHEAD ? 1 : -1;
    bool stopped = keyed_walk(now, node, anchor, direction, count->inclusive, &tally);
    if (count->direction == COUNT_AROUND && !tally.stops_at_anchor)
        stopped &= keyed_walk(now, node, anchor, 1, false, &tally);
    return (stopped || !count->stop_required) && (tally.gap_fits || !node->keyed->measures) &&
           count_accepts(count, tally.count);
}

static bool atom_holds(world *now, const formula *atom) {
    size_t left = value_of(now, atom->left);
    size_t right = formula_term_count(atom) == 2 ? value_of(now, atom->right) : left;
    if (left == UNDEFINED || right == UNDEFINED)
        return false;
    size_t left_place = now->places[left], right_place = now->places[right];
    bool at_home = left_place != UNDEFINED && right_place != UNDEFINED;
    switch (atom->kind) {
    case FORMULA_TEST:
        return passes(now->word, left, atom->test);
    case FORMULA_STARTS:
        return starts(now->word, left, atom->test);
    case FORMULA_ORDER:
        return (at_home || atom->relation != RELATION_EQUAL) &&
               relation_holds(atom->relation, (int64_t)left, (int64_t)right);
    case FORMULA_MODULO:
        return at_home &&
               ((int64_t)left_place - (int64_t)right_place - atom->remainder) % atom->modulus == 0;
    case FORMULA_MEMBER:
        return at_home && (now->sets[atom->variable] >> left_place & 1);
    case FORMULA_COUNT:
        return at_home && count_holds(now, atom, left_place);
    case FORMULA_KEYED:
        return at_home && keyed_holds(now, atom, left_place);
    case FORMULA_COMPARE:
        return cells_compare(cell_at(now, left, atom->fields[0]), atom->relation,
                             cell_at(now, right, atom->fields[1]));
    default:
        return true;
    }
}

static bool some_set(world *now, const formula *node) {
    assert_true(now->member_count <= NAIVE_MAX_SET_RECORD);
    uint32_t hidden = now->sets[node->variable];
    bool found = false;
    for (uint32_t set = 0; !found && set < UINT32_C(1) << now->member_count; set++) {
        now->sets[node->variable] = set;
        found = holds(now, node->parts[0]);
    }
    now->sets[node->variable] = hidden;
    return found;
}

static bool holds(world *now, const formula *node) {
    switch (node->kind) {
    case FORMULA_FALSE:
    case FORMULA_TRUE:
        return node->kind == FORMULA_TRUE;
    case FORMULA_NOT:
        return !holds(now, node->parts[0]);
    case FORMULA_AND:
    case FORMULA_OR:
        for (uint32_t i = 0; i < node->part_count; i++)
            if (holds(now, node->parts[i]) == (node->kind == FORMULA_OR))
                return node->kind == FORMULA_OR;
        return node->kind == FORMULA_AND;
    case FORMULA_IFF:
        return holds(now, node->parts[0]) == holds(now, node->parts[1]);
    case FORMULA_EXISTS:
        for (size_t place = 0; place < now->member_count; place++)
            if (holds_at(now, node->parts[0], node->variable, place))
                return true;
        return false;
    case FORMULA_EXISTS_SET:
        return some_set(now, node);
    default:
        return atom_holds(now, node);
    }
}

bool naive_holds(const formula *checked, const naive_word *word, const size_t *instances,
                 size_t instance_count, const size_t *parameters) {
    world now = {.word = word};
    for (size_t i = 0; i < instance_count; i++) {
        if (!same_record(word, instances[0], instances[i]))
            return false;
        now.positions[i] = instances[i];
    }
    FOR_EACH_VARIABLE (variable, checked->positions >> FORMULA_PARAMETER)
        now.positions[FORMULA_PARAMETER + variable] = parameters[variable];
    now.members = test_malloc(2 * word->length * sizeof(size_t));
    now.places = now.members + word->length;
    for (size_t position = 0; position < word->length; position++) {
        bool member = !instance_count || same_record(word, instances[0], position);
        now.places[position] = member ? now.member_count : UNDEFINED;
        if (member)
            now.members[now.member_count++] = position;
    }
    bool result = holds(&now, checked);
    test_free(now.members);
    return result;
}

bool naive_rule_holds(const educe_rule *rule, const naive_word *word, const size_t *instances,
                      const size_t *parameters) {
    return naive_holds(rule->body, word, instances, rule->instance_count, parameters);
}
