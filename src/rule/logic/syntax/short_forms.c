/* The short forms. Each lowers to a count (see count_spec), or to two of them for `!=`. */
#include "rule/logic/syntax/parser.h"

/* A count whose event and stop speak of FORMULA_SPARE. */
typedef struct {
    formula_place place;
    formula_term anchor;
    count_spec spec;
    bool is_distance;
    const formula *event, *stop;
    keyed_spec *keyed; /* not on the stack, since events nest */
} short_form;

static const formula *build(parser *reader, const short_form *form, formula_relation relation,
                            int64_t number) {
    if (number < 0 && relation != RELATION_AT_LEAST)
        return formula_constant(false);
    count_spec spec = form->spec;
    spec.relation = relation;
    spec.number = (uint32_t)MAX(number, 0);
    reader->store->place = form->place;
    return formula_keyed(reader->store, form->anchor, spec, form->keyed, FORMULA_SPARE, form->event,
                         form->stop);
}

/* After "(". */
static const formula *parse_event_formula(parser *reader) {
    static const scanned_word IT = {"it", 2};
    scanner *in = &reader->in, ahead = scanner_ahead(in);
    scanner_take(&ahead, scanner_peek_word(in).size);
    parser_variable variable = {.implicit = !scanner_sees(&ahead, ":")};
    if (variable.implicit) {
        const parser_variable *outer = parser_find_variable(reader, IT);
        if (!outer || outer->implicit)
            variable.name = IT;
    } else {
        if (word_is_capitalised(scanner_peek_word(in)))
            scanner_fail(in, "an event is about a position, whose name starts with a small letter");
        variable.name = parser_new_name(reader, "the name of a variable");
        scanner_expect(in, ":");
    }
    parser_open_scope(reader);
    parser_declare(reader, variable);
    const formula *body = parse_formula(reader);
    scanner_expect(in, ")");
    return parser_close_scope(reader, body);
}

__attribute__((noinline)) static const formula *parse_plain_event(parser *reader) {
    scanner *in = &reader->in;
    formula_term subject = term_at(FORMULA_SPARE, 0);
    scanned_word word = scanner_peek_word(in);
    const parser_definition *named = parser_find_definition(reader, word);
    letter_test test;
    if (scanner_literal(in, &reader->literal, &test))
        return formula_test(reader->store, subject, &test);
    if (named && (named->arity != 1 || named->set_arguments))
        scanner_fail(in, "to be an event, '%.*s' must take one position", (int)word.size,
                     word.bytes);
    if (named) {
        scanner_take(in, word.size);
        return formula_replace(reader->store, named->body, 0, subject);
    }
    if (scanner_accept(in, "starts"))
        return parse_starts(reader, subject);
    scanner_fail_expected(in, "an event: 'text', [class], /regex/, the name of a let, or a formula "
                              "about 'it' in parentheses");
    return formula_constant(false);
}

static const formula *parse_event(parser *reader) {
    bool negated = false;
    while (scanner_accept(&reader->in, "not"))
        negated = !negated;
    if (!parser_descend(reader))
        return formula_constant(false);
    const formula *event =
        scanner_accept(&reader->in, "(") ? parse_event_formula(reader) : parse_plain_event(reader);
    reader->depth--;
    return negated ? formula_not(reader->store, event) : event;
}

/* An event, or `distinct FIELD` and perhaps `of` an event. */
static void parse_counted(parser *reader, short_form *form) {
    scanner *in = &reader->in;
    if (!parser_find_definition(reader, scanner_peek_word(in)) && scanner_accept(in, "distinct")) {
        form->keyed->distinct = parse_field(reader);
        if (!scanner_accept(in, "of"))
            return;
    }
    form->event = parse_event(reader);
}

/* After "with". */
static void parse_same(parser *reader, keyed_spec *keyed) {
    scanner_expect(&reader->in, "same");
    size_t count = 0;
    do {
        if (count == KEYED_MAX_FIELDS)
            formula_fail(reader->store, EDUCE_LIMIT, "'with same' takes at most %d fields",
                         KEYED_MAX_FIELDS);
        else
            keyed->same[count++] = parse_field(reader);
    } while (scanner_accept(&reader->in, ","));
}

static void parse_scope(parser *reader, short_form *form) {
    scanner *in = &reader->in;
    count_spec *spec = &form->spec;
    if (scanner_accept(in, "with"))
        parse_same(reader, form->keyed);
    if (scanner_accept(in, "within")) {
        form->keyed->timed = scanner_duration(in, &form->keyed->window);
        if (!form->keyed->timed)
            spec->within = (uint32_t)scanner_integer(in, 1, FORMULA_MAX_OFFSET);
    }
    if (!form->keyed->same[0] && scanner_accept(in, "with"))
        parse_same(reader, form->keyed);
    spec->inclusive = scanner_accept(in, "at");
    if (spec->inclusive)
        scanner_expect(in, "or");
    if (scanner_accept(in, "before"))
        spec->direction = COUNT_BACK;
    else if (scanner_accept(in, "after"))
        spec->direction = COUNT_AHEAD;
    else if (!spec->inclusive && scanner_accept(in, "around"))
        spec->direction = COUNT_AROUND;
    else
        scanner_fail_expected(in, "'before', 'after', 'at or before', 'at or after' or 'around'");
    form->anchor = parse_term(reader);
    if (scanner_accept(in, "in")) {
        scanner_expect(in, "steps");
        scanner_expect(in, "of");
        spec->step = (uint32_t)scanner_integer(in, 1, FORMULA_MAX_OFFSET);
    }
    if (scanner_sees(in, "with") || scanner_sees(in, "within"))
        scanner_fail(
            in,
            "this goes directly after the event, as in: some /a/ with same ip within 60s before x");
}

/* Takes "or start", unless that is a disjunction with the user's own `start`. Before a comparison
 * it cannot be. */
__attribute__((noinline)) static bool accept_edge(parser *reader, const char *edge,
                                                  bool comparison_follows) {
    scanner start = reader->in;
    reader->in.tokens = NULL;
    bool seen = scanner_accept(&reader->in, "or") && scanner_sees(&reader->in, edge) &&
                (comparison_follows || !parser_sees_own_name(reader));
    reader->in = start;
    return seen && scanner_accept(&reader->in, "or") && scanner_accept(&reader->in, edge);
}

static void parse_stop(parser *reader, short_form *form, bool comparison_follows) {
    static const char *const WORDS[][3] = {[COUNT_BACK] = {"since", "start", "before"},
                                           [COUNT_AHEAD] = {"until", "end", "after"},
                                           [COUNT_AROUND] = {"between", "ends", "around"}};
    count_direction direction = form->spec.direction;
    for (size_t other = 0; other < COUNT_OF(WORDS); other++)
        if (other != direction && scanner_sees(&reader->in, WORDS[other][0]))
            scanner_fail(&reader->in, "'%s' goes with '%s'; with '%s', write '%s'", WORDS[other][0],
                         WORDS[other][2], WORDS[direction][2], WORDS[direction][0]);
    if (scanner_accept(&reader->in, WORDS[direction][0])) {
        form->stop = parse_event(reader);
        form->spec.stop_required = !accept_edge(reader, WORDS[direction][1], comparison_follows);
    }
}

/* The quantity that is compared is the count plus `excess`. */
static const formula *parse_comparison(parser *reader, short_form *form, int excess) {
    scanner *in = &reader->in;
    formula_store *store = reader->store;
    uint32_t modulus = 0;
    if (scanner_accept(in, "mod"))
        modulus = (uint32_t)scanner_integer(in, 1, FORMULA_MAX_OFFSET);
    formula_relation relation = RELATION_EQUAL;
    if (modulus && !scanner_sees(in, "=") && !scanner_sees(in, "!="))
        scanner_fail_expected(in, "'=' or '!='");
    if (!scanner_relation(in, &relation))
        scanner_fail_expected(in, "a comparison, such as >= 3 or mod 2 = 1");
    scanner start = *in;
    if (scanner_duration(in, &form->keyed->gap)) {
        if (!form->is_distance || modulus)
            scanner_fail(&start, "only a distance is compared with a duration");
        form->keyed->measures = true;
        form->keyed->relation = relation;
        return build(reader, form, RELATION_AT_LEAST, 0);
    }
    int64_t number = (int64_t)scanner_integer(in, 0, FORMULA_MAX_NUMBER) - excess;
    if (modulus && number + excess >= modulus)
        number = -1;
    else if (modulus)
        number = (number + modulus) % modulus;
    const formula *counted = NULL;
    if (relation == RELATION_UNEQUAL)
        counted = build(reader, form, RELATION_AT_LEAST, 0);
    form->spec.modulus = modulus;
    if (counted)
        return formula_and(store, counted,
                           formula_not(store, build(reader, form, RELATION_EQUAL, number)));
    if (relation == RELATION_LESS)
        return build(reader, form, RELATION_AT_MOST, number - 1);
    if (relation == RELATION_GREATER)
        return build(reader, form, RELATION_AT_LEAST, number + 1);
    return build(reader, form, relation, number);
}

static const formula *parse_count_of(parser *reader, short_form *form) {
    scanner_expect(&reader->in, "of");
    parse_counted(reader, form);
    parse_scope(reader, form);
    parse_stop(reader, form, true);
    return parse_comparison(reader, form, 0);
}

static const formula *parse_distance(parser *reader, short_form *form) {
    scanner_expect(&reader->in, "to");
    form->stop = parse_event(reader);
    form->spec.stop_required = form->is_distance = true;
    parse_scope(reader, form);
    if (form->spec.direction == COUNT_AROUND) {
        reader->store->place = form->place;
        formula_fail(reader->store, EDUCE_BAD_INPUT,
                     "a distance goes one way; or write: some ... within N around ...");
    }
    return parse_comparison(reader, form, !form->spec.inclusive);
}

static const formula *parse_run(parser *reader, short_form *form) {
    bool of = scanner_accept(&reader->in, "of");
    if (!of && !scanner_accept(&reader->in, "without"))
        scanner_fail_expected(&reader->in, "'of' or 'without'");
    const formula *event = parse_event(reader);
    form->stop = of ? formula_not(reader->store, event) : event;
    parse_scope(reader, form);
    return parse_comparison(reader, form, 0);
}

static bool parse_amount(scanner *in, count_spec *spec) {
    if (scanner_accept(in, "some") || scanner_accept(in, "ever")) {
        spec->relation = RELATION_AT_LEAST;
        spec->number = 1;
        return true;
    }
    spec->relation = RELATION_AT_MOST;
    if (scanner_accept(in, "no") || scanner_accept(in, "never") || scanner_accept(in, "only"))
        return true;
    if (scanner_accept(in, "exactly"))
        spec->relation = RELATION_EQUAL;
    else if (!scanner_accept(in, "at"))
        return false;
    else if (scanner_accept(in, "least"))
        spec->relation = RELATION_AT_LEAST;
    else if (!scanner_accept(in, "most"))
        scanner_fail_expected(in, "'least' or 'most'");
    spec->number = (uint32_t)scanner_integer(in, 0, FORMULA_MAX_NUMBER);
    return true;
}

/* After "at least N of". */
static const formula *parse_vote(parser *reader, const count_spec *amount) {
    formula_store *store = reader->store;
    AUTO_FREE formula_list parts = {0};
    scanner_expect(&reader->in, "(");
    do
        formula_push_to(store, &parts, parse_formula(reader));
    while (scanner_accept(&reader->in, ","));
    scanner_expect(&reader->in, ")");
    const formula *enough = formula_constant(true), *too_many = formula_constant(false);
    if (amount->relation != RELATION_AT_MOST)
        enough = formula_at_least(store, amount->number, parts.items, parts.count);
    if (amount->relation != RELATION_AT_LEAST)
        too_many = formula_at_least(store, amount->number + 1, parts.items, parts.count);
    return formula_and(store, enough, formula_not(store, too_many));
}

const formula *parse_short_form(parser *reader) {
    scanner *in = &reader->in;
    AUTO_FREE keyed_spec *keyed = NULL;
    if (!parser_ok(reader) || !formula_note(reader->store, ALLOCATE(reader->store->job, keyed, 1)))
        return formula_constant(false);
    short_form form = {.place = in->place, .keyed = keyed};
    form.event = formula_constant(true);
    form.stop = formula_constant(false);
    if (scanner_accept(in, "count"))
        return parse_count_of(reader, &form);
    if (scanner_accept(in, "distance"))
        return parse_distance(reader, &form);
    if (scanner_accept(in, "run"))
        return parse_run(reader, &form);
    bool only = scanner_sees(in, "only");
    if (!parse_amount(in, &form.spec))
        return NULL;
    if (!only && !parser_find_definition(reader, scanner_peek_word(in)) && scanner_accept(in, "of"))
        return parse_vote(reader, &form.spec);
    if (only)
        form.event = formula_not(reader->store, parse_event(reader));
    else
        parse_counted(reader, &form);
    parse_scope(reader, &form);
    parse_stop(reader, &form, false);
    return build(reader, &form, form.spec.relation, form.spec.number);
}
