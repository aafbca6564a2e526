/* Writes a formula as a person would: with `forall`, `->` and the short forms, and with few
 * parentheses. */
#include "rule/logic/print.h"

#include "base/utf8.h"
#include "rule/logic/syntax/durations.h"

#include <stdio.h>

/* How tightly the context binds. */
typedef enum {
    LEVEL_IFF,
    LEVEL_IMPLIES,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT
} level;

typedef struct {
    char text[8];
} bound_name;

typedef struct {
    text_buffer *text;
    size_t limit;
    const char *names[2][FORMULA_VARIABLES]; /* of positions and of sets */
    const char *outermost[FORMULA_VARIABLES];
} printer;

/* `last` is set if nothing follows but a closing parenthesis, so a quantifier needs none. */
static void print(printer *out, const formula *node, level context, bool last);

static void put(printer *out, const char *string) {
    text_add_string(out->text, string);
}

void print_default_name(text_buffer *text, size_t variable) {
    if (variable >= FORMULA_PARAMETER)
        text_format(text, "y%zu", variable - FORMULA_PARAMETER + 1);
    else if (variable)
        text_format(text, "x%zu", variable + 1);
    else
        text_add_char(text, 'x');
}

static void print_term(printer *out, formula_term term) {
    if (term.base >= TERM_FIRST)
        put(out, term.base == TERM_FIRST ? "first" : "last");
    else if (out->names[0][term.base])
        put(out, out->names[0][term.base]);
    else
        print_default_name(out->text, term.base);
    if (term.offset)
        text_format(out->text, " %c %d", term.offset < 0 ? '-' : '+', abs(term.offset));
}

/* A term that a field follows. */
static void print_owner(printer *out, formula_term term) {
    put(out, term.offset ? "(" : "");
    print_term(out, term);
    put(out, term.offset ? ")" : "");
}

static void print_cell(printer *out, formula_term term, const char *field) {
    print_owner(out, term);
    put(out, ".");
    print_field(out->text, field);
}

static void print_starts(printer *out, const formula *atom) {
    put(out, atom->kind == FORMULA_LIKE ? "starts like " : "starts ");
    print_quoted(out->text, atom->test->text, atom->test->size, '"');
    if (atom->mismatches)
        text_format(out->text, " with at most %u mismatch%s", atom->mismatches,
                    atom->mismatches == 1 ? "" : "es");
}

static void print_set(printer *out, uint32_t set) {
    if (out->names[1][set])
        put(out, out->names[1][set]);
    else
        text_format(out->text, "X%u", set + 1);
}

static bool is_among(const char *const *names, uint64_t variables, const char *name) {
    FOR_EACH_VARIABLE (variable, variables)
        if (names[variable] && strcmp(names[variable], name) == 0)
            return true;
    return false;
}

static bool is_taken(const printer *out, bool is_set, const char *name) {
    return is_among(out->names[is_set], UINT64_MAX, name) ||
           is_among(out->outermost, UINT64_MAX, name);
}

static bound_name choose_name(const printer *out, bool is_set) {
    const char *letters = is_set ? "STUV" : "zwvu";
    for (unsigned attempt = 0;; attempt++) {
        bound_name name = {{letters[attempt % 4]}};
        if (attempt >= 4)
            snprintf(name.text + 1, sizeof name.text - 1, "%u", (uint8_t)(attempt / 4 + 1));
        if (!is_taken(out, is_set, name.text))
            return name;
    }
}

static void print_quantifier(printer *out, const formula *node, bool universal, bool last) {
    bool is_set = node->kind == FORMULA_EXISTS_SET;
    bound_name name = choose_name(out, is_set);
    const char **slot = &out->names[is_set][node->variable], *hidden = *slot;
    *slot = name.text;
    text_format(out->text, "%s%s %s: ", last ? "" : "(", universal ? "forall" : "exists", *slot);
    print(out, universal ? node->parts[0]->parts[0] : node->parts[0], LEVEL_IFF, true);
    put(out, last ? "" : ")");
    *slot = hidden;
}

static bool is_bare(const formula *atom, formula_kind kind, uint32_t variable) {
    return atom->kind == kind && atom->left.base == variable && !atom->left.offset;
}

static const keyed_spec *values_of(const formula *walk) {
    static const keyed_spec NONE = {0};
    return walk->keyed ? walk->keyed : &NONE;
}

/* Whether the event (0) or the stop (1) of a count compares fields with the anchor. */
static bool compares(const formula *walk, int side) {
    return values_of(walk)->conditions[side].match_count;
}

static bool is_negation(const formula *walk, int side) {
    return compares(walk, side) ? values_of(walk)->conditions[side].negated
                                : walk->parts[side]->kind == FORMULA_NOT;
}

static bool is_constant(const formula *walk, int side, bool value) {
    return !compares(walk, side) && walk->parts[side] == formula_constant(value);
}

static void print_matches(printer *out, const formula *walk, int side, const char *name) {
    const keyed_condition *condition = &values_of(walk)->conditions[side];
    for (uint32_t i = 0; i < condition->match_count; i++) {
        const field_match *match = &condition->matches[i];
        bool alone = !i && walk->parts[side]->kind == FORMULA_TRUE;
        text_format(out->text, "%s%s.", alone ? "" : " and ", name);
        print_field(out->text, match->own);
        text_format(out->text, " %s ", print_relation(match->relation));
        print_cell(out, walk->left, match->anchors);
    }
}

/* The event or the stop, less the `not` before it. */
static void print_bare_event(printer *out, const formula *walk, int side) {
    uint32_t variable = walk->variable;
    bool plain = !compares(walk, side);
    const formula *event = walk->parts[side];
    event = plain && event->kind == FORMULA_NOT ? event->parts[0] : event;
    if (plain && is_bare(event, FORMULA_TEST, variable) && print_literal(out->text, event->test))
        return;
    if (plain &&
        (is_bare(event, FORMULA_STARTS, variable) || is_bare(event, FORMULA_LIKE, variable))) {
        print_starts(out, event);
        return;
    }
    uint64_t others = plain ? event->positions & ~formula_bit(variable) : walk->positions;
    bool named =
        is_among(out->outermost, UINT64_MAX, "it") || is_among(out->names[0], others, "it");
    bound_name name = named ? choose_name(out, false) : (bound_name){"it"};
    const char *hidden = out->names[0][variable];
    out->names[0][variable] = name.text;
    text_format(out->text, named ? "(%s: " : "(", name.text);
    if (plain || event->kind != FORMULA_TRUE)
        print(out, event, plain ? LEVEL_IFF : LEVEL_AND, plain);
    out->names[0][variable] = hidden;
    print_matches(out, walk, side, name.text);
    put(out, ")");
}

static void print_event(printer *out, const formula *walk, int side) {
    put(out, is_negation(walk, side) ? "not " : "");
    print_bare_event(out, walk, side);
}

static void print_scope(printer *out, const formula *node) {
    static const char *const DIRECTIONS[] = {"before ", "after ", "around "};
    const count_spec *count = &node->count;
    const keyed_spec *keyed = values_of(node);
    for (size_t i = 0; i < KEYED_MAX_FIELDS && keyed->same[i]; i++) {
        put(out, i ? ", " : " with same ");
        print_field(out->text, keyed->same[i]);
    }
    if (keyed->timed) {
        put(out, " within ");
        duration_print(out->text, keyed->window);
    }
    if (count->within)
        text_format(out->text, " within %u", count->within);
    put(out, count->inclusive && count->direction != COUNT_AROUND ? " at or " : " ");
    put(out, DIRECTIONS[count->direction]);
    print_term(out, node->left);
    if (count->step > 1)
        text_format(out->text, " in steps of %u", count->step);
}

static void print_comparison(printer *out, const count_spec *count, uint32_t excess) {
    uint32_t number = count->number + excess;
    if (count->modulus)
        text_format(out->text, " mod %u = %u", count->modulus, number % count->modulus);
    else
        text_format(out->text, " %s %u", print_relation(count->relation), number);
}

/* A count of every position up to the stop. */
static void print_stretch(printer *out, const formula *node) {
    bool distance = node->count.stop_required, of = !distance && is_negation(node, 1);
    put(out, distance ? "distance to " : of ? "run of " : "run without ");
    (of ? print_bare_event : print_event)(out, node, 1);
    print_scope(out, node);
    if (values_of(node)->measures) {
        text_format(out->text, " %s ", print_relation(node->keyed->relation));
        duration_print(out->text, node->keyed->gap);
    } else {
        print_comparison(out, &node->count, distance && !node->count.inclusive);
    }
}

static void print_count(printer *out, const formula *node) {
    static const char *const STOPS[][2] = {
        {" since ", " or start"}, {" until ", " or end"}, {" between ", " or ends"}};
    const count_spec *count = &node->count;
    const char *distinct = values_of(node)->distinct;
    bool has_stop = !is_constant(node, 1, false);
    bool endless = !has_stop && !count->within && !values_of(node)->timed;
    bool none = count->relation == RELATION_AT_MOST && count->number == 0;
    bool only = none && !count->modulus && !distinct && is_negation(node, 0);
    if (is_constant(node, 0, true) && has_stop && !distinct &&
        (!count->stop_required || count->direction != COUNT_AROUND)) {
        print_stretch(out, node);
        return;
    }
    if (count->modulus) {
        put(out, "count of ");
    } else if (only) {
        put(out, "only ");
    } else if (none) {
        put(out, endless ? "never " : "no ");
    } else if (count->relation == RELATION_AT_LEAST && count->number == 1) {
        put(out, endless ? "ever " : "some ");
    } else {
        put(out, count->relation == RELATION_EQUAL      ? "exactly"
                 : count->relation == RELATION_AT_LEAST ? "at least"
                                                        : "at most");
        text_format(out->text, " %u ", count->number);
    }
    if (distinct) {
        put(out, "distinct ");
        print_field(out->text, distinct);
        put(out, " of ");
    }
    (only ? print_bare_event : print_event)(out, node, 0);
    print_scope(out, node);
    if (has_stop) {
        put(out, STOPS[count->direction][0]);
        print_event(out, node, 1);
        put(out, count->stop_required ? "" : STOPS[count->direction][1]);
    }
    if (count->modulus)
        print_comparison(out, count, 0);
}

static void print_right_side(printer *out, const formula *order) {
    text_format(out->text, " %s ", print_relation(order->relation));
    print_term(out, order->right);
}

/* As in y <= x < z. */
static bool continues_chain(const formula *before, const formula *next) {
    return before->kind == FORMULA_ORDER && next->kind == FORMULA_ORDER &&
           before->relation <= RELATION_AT_MOST && next->relation <= RELATION_AT_MOST &&
           before->right.base == next->left.base && before->right.offset == next->left.offset;
}

static void print_atom(printer *out, const formula *atom, bool negated) {
    put(out, atom->kind == FORMULA_MODULO ? "(" : "");
    (atom->kind == FORMULA_TEST && atom->test->column ? print_owner : print_term)(out, atom->left);
    switch (atom->kind) {
    case FORMULA_TEST:
        print_test(out->text, atom->test, negated);
        break;
    case FORMULA_STARTS:
    case FORMULA_LIKE:
        put(out, " ");
        print_starts(out, atom);
        break;
    case FORMULA_DEFINED:
        put(out, " is defined");
        break;
    case FORMULA_ORDER:
        print_right_side(out, atom);
        break;
    case FORMULA_MODULO:
        put(out, atom->right.offset ? " - (" : " - ");
        print_term(out, atom->right);
        text_format(out->text, "%s) mod %u = %u", atom->right.offset ? ")" : "", atom->modulus,
                    atom->remainder);
        break;
    default:
        put(out, " in ");
        print_set(out, atom->variable);
    }
}

static void print_negation(printer *out, const formula *negated, bool last) {
    bool quantified = negated->kind == FORMULA_EXISTS || negated->kind == FORMULA_EXISTS_SET;
    if (quantified && negated->parts[0]->kind == FORMULA_NOT) {
        print_quantifier(out, negated, true, last);
    } else if (negated->left.base < FORMULA_VARIABLES &&
               is_bare(negated, FORMULA_TEST, negated->left.base)) {
        print_atom(out, negated, true);
    } else {
        put(out, "not ");
        print(out, negated, LEVEL_NOT, last);
    }
}

static void print_connective(printer *out, const formula *node, level context, bool last) {
    level own = node->kind == FORMULA_AND  ? LEVEL_AND
                : node->kind == FORMULA_OR ? LEVEL_OR
                                           : LEVEL_IFF;
    const formula *first = node->parts[0];
    bool implies = own == LEVEL_OR && first->kind == FORMULA_NOT &&
                   (first->parts[0]->kind == FORMULA_AND || first->parts[0]->kind == FORMULA_ORDER);
    bool enclosed = context > (implies ? LEVEL_IMPLIES : own);
    put(out, enclosed ? "(" : "");
    print(out, implies ? first->parts[0] : first, own + 1, false);
    for (uint32_t i = 1; i < node->part_count; i++) {
        if (own == LEVEL_AND && continues_chain(node->parts[i - 1], node->parts[i])) {
            print_right_side(out, node->parts[i]);
            continue;
        }
        put(out, implies && i == 1  ? " -> "
                 : own == LEVEL_AND ? " and "
                 : own == LEVEL_OR  ? " or "
                                    : " <-> ");
        print(out, node->parts[i], own + 1, (last || enclosed) && i + 1 == node->part_count);
    }
    put(out, enclosed ? ")" : "");
}

static void print(printer *out, const formula *node, level context, bool last) {
    if (out->text->size > out->limit || out->text->failed)
        return;
    switch (node->kind) {
    case FORMULA_FALSE:
    case FORMULA_TRUE:
        put(out, node->kind == FORMULA_TRUE ? "true" : "false");
        break;
    case FORMULA_NOT:
        print_negation(out, node->parts[0], last);
        break;
    case FORMULA_AND:
    case FORMULA_OR:
    case FORMULA_IFF:
        print_connective(out, node, context, last);
        break;
    case FORMULA_EXISTS:
    case FORMULA_EXISTS_SET:
        print_quantifier(out, node, false, last);
        break;
    case FORMULA_COUNT:
    case FORMULA_KEYED:
        print_count(out, node);
        break;
    case FORMULA_COMPARE:
        print_cell(out, node->left, node->fields[0]);
        text_format(out->text, " %s ", print_relation(node->relation));
        print_cell(out, node->right, node->fields[1]);
        break;
    default:
        print_atom(out, node, false);
    }
}

bool formula_print(text_buffer *text, const formula *printed, const char *const *names,
                   size_t limit) {
    printer out = {.text = text, .limit = text->size + MIN(limit, SIZE_MAX / 2)};
    if (names)
        FOR_EACH_VARIABLE (variable, printed->positions)
            out.names[0][variable] = out.outermost[variable] = names[variable];
    print(&out, printed, LEVEL_IFF, true);
    if (text->size <= out.limit)
        return true;
    text->size = utf8_start(text->bytes, out.limit);
    text_add_string(text, "...");
    return false;
}
