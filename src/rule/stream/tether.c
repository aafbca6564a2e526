/* On either side of the anchor x, the best z is the nearest one, so the quantifier is a walk that
 * looks for z and halts where a gap is violated.
 *
 * The two sides are mirror images. Offsets are therefore measured in the direction from z to x, and
 * a gap runs from z + a to x + b. It is cut into the part that the walk passes over, and two short
 * ends that are conditions on z alone and on x alone. */
#include "rule/stream/tether.h"

#include "rule/stream/program/kernels.h"

#define UNBOUNDED (INT64_MAX / 4)

enum {
    MOST_GAPS = 8,
    MOST_WALKS = 16,
    MOST_SINGLES = 32
};

/* The values from `low` to `high` that leave a remainder. */
typedef struct {
    int64_t low, high, modulus, residue;
} progression;

static const progression ANY = {-UNBOUNDED, UNBOUNDED, 1, 0};

/* No position with the property is at these offsets from both ends. */
typedef struct {
    progression from_z, from_x;
    uint32_t variable;
    const formula *property;
} gap;

typedef struct {
    formula_store *store;
    uint32_t z, x;
    int32_t sign;               /* 1 if z is before x, or else -1 */
    progression distance;       /* from z to x */
    const formula *at_z, *at_x; /* conditions on one of them */
    gap gaps[MOST_GAPS];
    size_t gap_count;
    int64_t step; /* a multiple of every modulus */
} tether;

static progression mirrored(progression values) {
    return (progression){-values.high, -values.low, values.modulus, -values.residue};
}

static int64_t least_of(progression values) {
    return values.low + floor_mod(values.residue - values.low, values.modulus);
}

static int64_t common_multiple(int64_t a, int64_t b) {
    int64_t divisor = a;
    for (int64_t rest = b; rest;) {
        int64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return MIN(a / divisor * b, FORMULA_MAX_OFFSET + 1);
}

/* Keeps the values that also leave this remainder. */
static void restrict_to(progression *values, int64_t modulus, int64_t residue) {
    int64_t both = common_multiple(values->modulus, modulus), tried = 0;
    for (; tried < both && floor_mod(values->residue - residue, modulus); tried += values->modulus)
        values->residue += values->modulus;
    values->modulus = both;
    if (tried >= both)
        values->high = values->low - 1;
}

static bool is_comparison(const formula *part) {
    return part->kind == FORMULA_MODULO ||
           (part->kind == FORMULA_ORDER && part->relation != RELATION_UNEQUAL);
}

static formula_term term_of(const formula *atom, uint32_t variable, bool own) {
    return (atom->left.base == variable) == own ? atom->left : atom->right;
}

/* Narrows the values of `variable` less the comparison's other variable. */
static void narrow(progression *values, const formula *atom, uint32_t variable) {
    bool on_left = atom->left.base == variable;
    int64_t level = term_of(atom, variable, false).offset - term_of(atom, variable, true).offset;
    if (atom->kind == FORMULA_MODULO) {
        int64_t remainder = atom->remainder;
        restrict_to(values, atom->modulus, level + (on_left ? remainder : -remainder));
        return;
    }
    formula_relation relation = on_left ? atom->relation : relation_mirror(atom->relation);
    int64_t strict = !relation_holds(relation, 0, 0);
    if (!relation_holds(relation, -1, 0))
        values->low = MAX(values->low, level + strict);
    if (!relation_holds(relation, 1, 0))
        values->high = MIN(values->high, level - strict);
}

static void require(formula_store *store, const formula **conjunction, const formula *condition) {
    *conjunction = formula_and(store, *conjunction, condition);
}

static void require_defined(tether *tie, formula_term term) {
    require(tie->store, term.base == tie->z ? &tie->at_z : &tie->at_x,
            formula_defined(tie->store, term));
}

static const formula *gap_quantifier(const formula *part) {
    bool is_gap = part->kind == FORMULA_NOT && part->parts[0]->kind == FORMULA_EXISTS;
    return is_gap && formula_relates(part) ? part->parts[0] : NULL;
}

const formula *tether_vacuous(formula_store *store, const formula *conjunct) {
    const formula *quantifier = gap_quantifier(conjunct), *defined = formula_constant(true);
    for (size_t i = 0; quantifier && i < conjunct_count(quantifier->parts[0]); i++) {
        const formula *part = conjunct_at(quantifier->parts[0], i);
        if (formula_relates(part))
            require(store, &defined,
                    formula_defined(store, term_of(part, quantifier->variable, false)));
    }
    return formula_not(store, defined);
}

static bool runs_from_z_to_x(const gap *between) {
    return between->from_z.low > -UNBOUNDED && between->from_z.high == UNBOUNDED &&
           between->from_x.low == -UNBOUNDED && between->from_x.high < UNBOUNDED;
}

static gap mirrored_gap(gap between) {
    between.from_z = mirrored(between.from_z);
    between.from_x = mirrored(between.from_x);
    return between;
}

static bool read_gap(tether *tie, const formula *quantifier) {
    formula_store *store = tie->store;
    uint32_t w = quantifier->variable;
    gap between = {ANY, ANY, w, formula_constant(true)};
    for (size_t i = 0; i < conjunct_count(quantifier->parts[0]); i++) {
        const formula *part = conjunct_at(quantifier->parts[0], i);
        if (part->positions == formula_bit(w)) {
            require(store, &between.property, part);
            continue;
        }
        if (!is_comparison(part) || !(part->positions & formula_bit(w)))
            return false;
        formula_term end = term_of(part, w, false);
        narrow(end.base == tie->z ? &between.from_z : &between.from_x, part, w);
        require_defined(tie, end);
        require(store, &between.property, formula_defined(store, term_of(part, w, true)));
    }
    gap turned = mirrored_gap(between);
    if (tie->gap_count == MOST_GAPS || !(runs_from_z_to_x(&between) || runs_from_z_to_x(&turned)))
        return false;
    tie->step = common_multiple(tie->step, between.from_z.modulus);
    tie->step = common_multiple(tie->step, between.from_x.modulus);
    tie->gaps[tie->gap_count++] = between;
    return true;
}

static bool read_conjunct(tether *tie, const formula *part) {
    if (!formula_relates(part)) {
        require(tie->store, &tie->at_z, part);
    } else if (is_comparison(part)) {
        narrow(&tie->distance, part, tie->x);
        require_defined(tie, part->left);
        require_defined(tie, part->right);
    } else {
        return gap_quantifier(part) && read_gap(tie, gap_quantifier(part));
    }
    return true;
}

/* Whether at most one position of a record satisfies the conjunction. */
static bool is_unique(const formula *conjunction) {
    for (size_t i = 0; i < conjunct_count(conjunction); i++) {
        const formula *part = conjunct_at(conjunction, i);
        if (part->kind == FORMULA_TEST && part->test->kind == LETTER_RANK_EQUAL &&
            part->left.base < FORMULA_VARIABLES)
            return true;
        const formula *negated = part->kind == FORMULA_NOT ? part->parts[0] : NULL;
        if (negated && negated->kind == FORMULA_DEFINED && abs(negated->left.offset) == 1 &&
            negated->left.base < FORMULA_VARIABLES)
            return true;
    }
    return false;
}

/* Going from `start` by the given distances, none negative, an event comes before any stop. */
static const formula *walk(formula_store *store, uint32_t start, int32_t sign,
                           progression distances, uint32_t variable, const formula *event,
                           const formula *stop) {
    int64_t least = least_of(distances);
    if (least > distances.high || event->kind == FORMULA_FALSE)
        return formula_constant(false);
    formula_term anchor = term_at(start, (int32_t)(sign * least));
    if (least + distances.modulus > distances.high) {
        const formula *defined = formula_defined(store, anchor);
        return formula_and(store, defined, formula_replace(store, event, variable, anchor));
    }
    bool bounded = distances.high < UNBOUNDED / 2;
    count_spec count = {.direction = sign > 0 ? COUNT_AHEAD : COUNT_BACK,
                        .inclusive = true,
                        .step = (uint32_t)distances.modulus,
                        .within = bounded ? (uint32_t)(distances.high - least) : 0,
                        .relation = RELATION_AT_LEAST,
                        .number = 1};
    if (count.step == 1 || bounded || stop->kind != FORMULA_FALSE || !is_unique(event))
        return formula_count(store, anchor, count, variable, event, stop);
    /* The distance to the only event is one count, whatever the step. */
    count_spec distance = {count.direction, true, true, 1, 0, RELATION_EQUAL, count.step, 0};
    return formula_count(store, anchor, distance, variable, formula_constant(true), event);
}

/* The gap's property holds at one of these offsets from a variable. */
static const formula *violated(const tether *tie, const gap *between, uint32_t variable,
                               progression offsets) {
    progression onward = offsets, backward = mirrored(offsets);
    onward.low = MAX(onward.low, 1);
    backward.low = MAX(backward.low, 0);
    const formula *never = formula_constant(false);
    const formula *ahead =
        walk(tie->store, variable, tie->sign, onward, between->variable, between->property, never);
    return formula_or(tie->store, ahead,
                      walk(tie->store, variable, -tie->sign, backward, between->variable,
                           between->property, never));
}

/* How far past z the walk ends: just before the gap that starts last. */
static int64_t lead_of(const tether *tie) {
    int64_t lead = 0;
    for (size_t i = 0; i < tie->gap_count; i++)
        if (runs_from_z_to_x(&tie->gaps[i]))
            lead = MAX(lead, tie->gaps[i].from_z.low - 1);
    return lead;
}

/* From this distance on, the walk lies inside each gap, and gaps that run the other way are empty.
 */
static int64_t least_walked(const tether *tie) {
    int64_t lead = lead_of(tie), least = lead;
    for (size_t i = 0; i < tie->gap_count; i++) {
        const gap *between = &tie->gaps[i];
        least =
            MAX(least, runs_from_z_to_x(between) ? lead - between->from_x.high
                                                 : between->from_z.high - between->from_x.low + 1);
    }
    return least;
}

/* The z at `distance`, and at multiples of the step beyond. In the event, z is the walk's end. */
static const formula *walk_from(const tether *tie, int64_t distance) {
    formula_store *store = tie->store;
    int64_t lead = lead_of(tie), start = distance - lead;
    formula_term true_z = term_at(tie->z, (int32_t)(-tie->sign * lead));
    const formula *event = formula_replace(store, tie->at_z, tie->z, true_z);
    const formula *result = tie->at_x, *blocked = formula_constant(false);
    require(store, &event, formula_defined(store, true_z));
    for (size_t i = 0; i < tie->gap_count; i++) {
        const gap *between = &tie->gaps[i];
        progression from_z = between->from_z;
        restrict_to(&from_z, between->from_x.modulus, between->from_x.residue + distance);
        if (!runs_from_z_to_x(between) || from_z.high < from_z.low)
            continue;
        int64_t modulus = from_z.modulus, residue = from_z.residue;
        progression z_end = {from_z.low - lead, 0, modulus, residue - lead};
        progression one_step = {1 - tie->step, 0, modulus, residue - lead};
        progression x_end = {1 - start, between->from_x.high, modulus, residue - distance};
        require(store, &event, formula_not(store, violated(tie, between, tie->z, z_end)));
        blocked = formula_or(store, blocked, violated(tie, between, tie->z, one_step));
        require(store, &result, formula_not(store, violated(tie, between, tie->x, x_end)));
    }
    const formula *stop = formula_and(store, blocked, formula_not(store, event));
    progression distances = {start, tie->distance.high - lead, tie->step, start};
    return formula_and(store, result,
                       walk(store, tie->x, -tie->sign, distances, tie->z, event, stop));
}

static const formula *one_side(const tether *tie) {
    progression far = tie->distance;
    far.low = MAX(far.low, least_walked(tie));
    const formula *result = formula_constant(false);
    for (int64_t least = least_of(far), distance = least;
         distance < least + tie->step && distance <= far.high; distance += far.modulus)
        result = formula_or(tie->store, result, walk_from(tie, distance));
    return result;
}

bool tether_cut(formula_store *store, uint32_t variable, uint32_t anchor, const formula *body,
                tether_result *result) {
    const formula *always = formula_constant(true);
    tether before = {store, variable, anchor, 1, ANY, always, always, .step = 1};
    for (size_t i = 0; i < conjunct_count(body); i++)
        if (!read_conjunct(&before, conjunct_at(body, i)))
            return false;
    before.step = common_multiple(before.step, before.distance.modulus);
    tether after = before;
    after.sign = -1;
    after.distance = mirrored(before.distance);
    for (size_t i = 0; i < before.gap_count; i++)
        after.gaps[i] = mirrored_gap(before.gaps[i]);

    int64_t nearest = MAX(1 - least_walked(&before), after.distance.low);
    int64_t farthest = MIN(least_walked(&after) - 1, after.distance.high);
    if (before.step > MIN(FORMULA_MAX_OFFSET, MOST_WALKS * before.distance.modulus) ||
        farthest - nearest >= MOST_SINGLES)
        return false;
    const formula *counts = one_side(&before);
    result->counts = formula_or(store, counts, one_side(&after));
    result->nearest = nearest <= farthest ? (int32_t)nearest : 1;
    result->farthest = nearest <= farthest ? (int32_t)farthest : 0;
    return true;
}
