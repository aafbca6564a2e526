/* Recursive descent for the formulas of the core language. */
#include "rule/logic/syntax/parser.h"

bool parser_descend(parser *reader) {
    reader->store->place = reader->in.place;
    if (reader->depth == FORMULA_MAX_DEPTH)
        formula_fail(reader->store, EDUCE_LIMIT, "the rule is nested more than %d deep",
                     FORMULA_MAX_DEPTH);
    reader->depth += parser_ok(reader);
    return parser_ok(reader);
}

static scanner after_word(const scanner *in) {
    scanner ahead = scanner_ahead(in);
    scanner_take(&ahead, scanner_peek_word(in).size);
    return ahead;
}

static bool sees_call(const parser *reader, const scanner *in) {
    scanned_word word = scanner_peek_word(in);
    const parser_definition *called = parser_find_definition(reader, word);
    if (!called)
        return false;
    scanner ahead = after_word(in);
    return scanner_sees(&ahead, "(") || (!called->arity && !parser_find_variable(reader, word));
}

static bool continues_term(const scanner *in) {
    char c = scanner_peek(in);
    return (c && strchr(".+=!>", c)) || scanner_sees(in, "-") || scanner_sees(in, "<") ||
           scanner_sees(in, "is") || scanner_sees(in, "starts") || scanner_sees(in, "in");
}

bool parser_sees_own_name(const parser *reader) {
    scanner ahead = after_word(&reader->in);
    return sees_call(reader, &reader->in) ||
           (parser_find_variable(reader, scanner_peek_word(&reader->in)) && continues_term(&ahead));
}

static formula_term parse_offset(parser *reader, formula_term term) {
    scanner ahead = scanner_ahead(&reader->in);
    bool forward = scanner_accept(&ahead, "+");
    if (!forward &&
        (!scanner_accept(&ahead, "-") || scanner_peek(&ahead) < '0' || scanner_peek(&ahead) > '9'))
        return term;
    scanner_take(&reader->in, 1);
    int32_t distance = (int32_t)scanner_integer(&reader->in, 0, FORMULA_MAX_OFFSET);
    term.offset += forward ? distance : -distance;
    if (abs(term.offset) > FORMULA_MAX_OFFSET)
        formula_fail(reader->store, EDUCE_LIMIT, "an offset is above %d", FORMULA_MAX_OFFSET);
    return parser_ok(reader) ? term : term_at(term.base, 0);
}

static formula_term parse_base(parser *reader) {
    scanner *in = &reader->in;
    scanned_word word = scanner_peek_word(in);
    const parser_variable *variable = parser_find_variable(reader, word);
    formula_term term = {0};
    if (variable && variable->is_set) {
        scanner_fail(in, "'%.*s' is a set, because it starts with a capital; a position goes here",
                     (int)word.size, word.bytes);
    } else if (variable) {
        term.base = parser_number(reader, variable);
        scanner_take(in, word.size);
    } else if (scanner_accept(in, "first") || scanner_accept(in, "last")) {
        term.base = word_is(word, "first") ? TERM_FIRST : TERM_LAST;
    } else if (scanner_accept(in, "previous") || scanner_accept(in, "next")) {
        term = parse_term(reader);
        term.offset += word_is(word, "next") ? 1 : -1;
    } else if (scanner_accept(in, "(")) {
        term = parse_term(reader);
        scanner_expect(in, ")");
    } else if (word.size && !parser_is_reserved(word)) {
        parser_fail_unknown(reader);
    } else if (scanner_peek(in) == '\'' || scanner_peek(in) == '"') {
        scanner_fail(in, "a position goes here; a letter is tested with 'is', as in x is 'a'");
    } else {
        scanner_fail_expected(in, "a position, such as x, first or last");
    }
    return term;
}

formula_term parse_term(parser *reader) {
    formula_place outer = reader->store->place;
    if (!parser_descend(reader))
        return term_at(0, 0);
    formula_term term = parse_offset(reader, parse_base(reader));
    reader->store->place = outer;
    reader->depth--;
    return term;
}

static uint32_t parse_set(parser *reader) {
    scanned_word word = scanner_peek_word(&reader->in);
    const parser_variable *variable = parser_find_variable(reader, word);
    if (!word_is_capitalised(word))
        scanner_fail_expected(&reader->in, "a set, whose name starts with a capital");
    else if (!variable)
        parser_fail_unknown(reader);
    scanner_take(&reader->in, word.size);
    return variable ? parser_number(reader, variable) : 0;
}

static uint32_t parse_mismatches(parser *reader) {
    scanner *in = &reader->in, ahead = after_word(in);
    if (!scanner_sees(in, "with") || scanner_sees(&ahead, "same"))
        return 0;
    scanner_expect(in, "with");
    scanner_expect(in, "at");
    scanner_expect(in, "most");
    uint32_t mismatches = (uint32_t)scanner_integer(in, 0, FORMULA_MAX_OFFSET);
    if (!scanner_accept(in, "mismatch"))
        scanner_expect(in, "mismatches");
    return mismatches;
}

const formula *parse_starts(parser *reader, formula_term term) {
    scanner *in = &reader->in;
    text_buffer *text = &reader->literal.text;
    bool like = scanner_accept(in, "like");
    scanner_string(in, text);
    letter_test spelled = {.kind = LETTER_TEXT, .text = text->bytes, .size = text->size};
    if (like)
        return formula_like(reader->store, term, &spelled, parse_mismatches(reader));
    scanner start = *in;
    if (parse_mismatches(reader))
        scanner_fail(&start, "mismatches go with 'starts like'");
    return formula_starts(reader->store, term, &spelled);
}

const char *parse_field(parser *reader) {
    scanner_column(&reader->in, &reader->literal.column);
    return formula_field(reader->store, parser_ok(reader) ? reader->literal.column.bytes : "");
}

static bool names_position(const parser *reader, scanned_word word) {
    return parser_find_variable(reader, word) || word_is(word, "first") || word_is(word, "last") ||
           word_is(word, "previous") || word_is(word, "next");
}

/* After a field. NULL if it is not compared with another cell. */
static const formula *parse_cell_comparison(parser *reader, formula_term left, const char *field) {
    scanner *in = &reader->in, ahead = scanner_ahead(in);
    formula_relation relation;
    if (!scanner_relation(&ahead, &relation) ||
        !(scanner_sees(&ahead, "(") || names_position(reader, scanner_peek_word(&ahead))))
        return NULL;
    scanner_relation(in, &relation);
    formula_term right = parse_term(reader);
    if (!scanner_accept(in, "."))
        scanner_fail_expected(in, "a field, as in x.a > x.b");
    const char *other = parse_field(reader);
    return formula_compare(reader->store, left, field, relation, right, other);
}

static bool parse_number_test(parser *reader, letter_test *test) {
    formula_relation relation;
    if (!scanner_relation(&reader->in, &relation))
        return false;
    *test = (letter_test){.kind = LETTER_NUMBER};
    scanner_number(&reader->in, test);
    test->comparison = (relation_holds(relation, 0, 1) ? LETTER_LESS : 0) |
                       (relation_holds(relation, 0, 0) ? LETTER_EQUAL : 0) |
                       (relation_holds(relation, 1, 0) ? LETTER_GREATER : 0);
    return true;
}

static bool parse_internal_test(parser *reader, letter_test *test) {
    scanner *in = &reader->in;
    if (!reader->internal_tests || !scanner_accept(in, "@"))
        return false;
    *test = (letter_test){.kind = LETTER_RECORD_START};
    if (!scanner_accept(in, "start")) {
        test->kind = scanner_accept(in, "below") ? LETTER_RANK_BELOW : LETTER_RANK_EQUAL;
        test->rank = scanner_integer(in, 0, UINT64_MAX);
    }
    return true;
}

/* After a term, before "." or "is". */
static const formula *parse_letter_test(parser *reader, formula_term term) {
    scanner *in = &reader->in;
    formula_store *store = reader->store;
    bool has_column = scanner_accept(in, "."), negated = false;
    const char *column = has_column ? parse_field(reader) : NULL;
    const formula *compared = has_column ? parse_cell_comparison(reader, term, column) : NULL;
    if (compared)
        return compared;
    letter_test test = {0};
    if (!has_column || !parse_number_test(reader, &test)) {
        scanner_expect(in, "is");
        negated = scanner_accept(in, "not");
        if (!has_column && scanner_accept(in, "defined"))
            return negated ? formula_not(store, formula_defined(store, term))
                           : formula_defined(store, term);
        if (!scanner_literal(in, &reader->literal, &test) && !parse_number_test(reader, &test) &&
            !parse_internal_test(reader, &test))
            scanner_fail_expected(in, "a 'text', a [class], a /regex/ or a comparison like > 5");
    }
    test.column = column;
    const formula *passes = formula_test(store, term, &test);
    return negated ? formula_and(store, formula_defined(store, term), formula_not(store, passes))
                   : passes;
}

static const formula *parse_atom_of(parser *reader, formula_term term) {
    scanner *in = &reader->in;
    formula_store *store = reader->store;
    if (scanner_sees(in, ".") || scanner_sees(in, "is"))
        return parse_letter_test(reader, term);
    if (scanner_accept(in, "starts"))
        return parse_starts(reader, term);
    if (scanner_accept(in, "in"))
        return formula_member(store, term, parse_set(reader));
    size_t height = store->stack.count;
    for (formula_relation relation; scanner_relation(in, &relation);) {
        formula_term next = parse_term(reader);
        formula_push(store, formula_order(store, term, relation, next));
        term = next;
    }
    if (store->stack.count == height)
        scanner_fail_expected(in, "'is', 'starts', 'in' or a comparison");
    return formula_join_pushed(store, FORMULA_AND, height);
}

/* After "(t -". */
static const formula *parse_modulo(parser *reader, formula_term left) {
    scanner *in = &reader->in;
    formula_store *store = reader->store;
    formula_term right = parse_term(reader);
    scanner_expect(in, ")");
    scanner_expect(in, "mod");
    uint32_t modulus = (uint32_t)scanner_integer(in, 1, FORMULA_MAX_OFFSET);
    bool negated = scanner_accept(in, "!=");
    if (!negated)
        scanner_expect(in, "=");
    uint32_t remainder = (uint32_t)scanner_integer(in, 0, FORMULA_MAX_NUMBER);
    const formula *equal = formula_modulo(store, left, right, modulus, remainder);
    if (!negated)
        return equal;
    const formula *comparable = formula_modulo(store, left, right, 1, 0);
    return formula_and(store, comparable, formula_not(store, equal));
}

/* Whether the parentheses that come next hold only terms, rather than a formula. */
static bool parentheses_hold_terms(const parser *reader) {
    scanner ahead = scanner_ahead(&reader->in);
    for (unsigned open = 0; open <= FORMULA_MAX_DEPTH;) {
        scanned_word word = scanner_peek_word(&ahead);
        char c = scanner_peek(&ahead);
        if (word.size ? !names_position(reader, word) || sees_call(reader, &ahead)
                      : !c || !strchr("()+-0123456789", c))
            return false;
        open += (c == '(') - (c == ')');
        if (!open)
            return true;
        scanner_take(&ahead, MAX(word.size, 1));
    }
    return false;
}

/* The functions marked noinline have large frames, which must not be part of the recursion. */
__attribute__((noinline)) static const formula *parse_term_atom(parser *reader) {
    if (!scanner_accept(&reader->in, "("))
        return parse_atom_of(reader, parse_term(reader));
    formula_term term = parse_term(reader);
    if (scanner_accept(&reader->in, "-"))
        return parse_modulo(reader, term);
    scanner_expect(&reader->in, ")");
    return parse_atom_of(reader, parse_offset(reader, term));
}

__attribute__((noinline)) static const formula *parse_call(parser *reader) {
    scanner *in = &reader->in, start = *in;
    scanned_word name = scanner_peek_word(in);
    const parser_definition *called = parser_find_definition(reader, name);
    scanner_take(in, name.size);
    if (!scanner_accept(in, "("))
        return called->body;
    formula_mapping mapping;
    formula_mapping_identity(&mapping);
    uint32_t given = 0, positions = 0, sets = 0;
    for (; given < called->arity && !scanner_sees(in, ")"); given++) {
        if (given)
            scanner_expect(in, ",");
        if (called->set_arguments >> given & 1)
            mapping.sets[sets++] = (uint8_t)parse_set(reader);
        else
            mapping.positions[positions++] = parse_term(reader);
    }
    if (given < called->arity || scanner_sees(in, ",") || (!given && !scanner_sees(in, ")")))
        scanner_fail(&start, "'%.*s' takes %u argument%s", (int)name.size, name.bytes,
                     called->arity, called->arity == 1 ? "" : "s");
    scanner_expect(in, ")");
    return formula_substitute(reader->store, called->body, &mapping);
}

/* After "exists", "forall" or a comma between their variables. */
static const formula *parse_quantified(parser *reader, bool universal) {
    formula_store *store = reader->store;
    formula_place place = store->place;
    if (!parser_descend(reader))
        return formula_constant(false);
    parser_variable variable = {.name = parser_new_name(reader, "the name of a variable")};
    variable.is_set = word_is_capitalised(variable.name);
    parser_open_scope(reader);
    parser_declare(reader, variable);
    const formula *body;
    if (scanner_accept(&reader->in, ",")) {
        body = parse_quantified(reader, universal);
    } else {
        scanner_expect(&reader->in, ":");
        body = parse_formula(reader);
    }
    store->place = place;
    reader->depth--;
    body = universal ? formula_not(store, body) : body;
    body = variable.is_set ? formula_exists_set(store, 0, body) : formula_exists(store, 0, body);
    return parser_close_scope(reader, universal ? formula_not(store, body) : body);
}

static const formula *parse_unary(parser *reader);

static const formula *parse_primary(parser *reader) {
    scanner *in = &reader->in;
    scanned_word word = scanner_peek_word(in);
    if (scanner_accept(in, "not"))
        return formula_not(reader->store, parse_unary(reader));
    if (scanner_accept(in, "true") || scanner_accept(in, "false"))
        return formula_constant(word_is(word, "true"));
    if (scanner_accept(in, "exists") || scanner_accept(in, "forall")) {
        reader->depth--; /* each of the variables counts instead */
        const formula *quantified = parse_quantified(reader, word_is(word, "forall"));
        reader->depth++;
        return quantified;
    }
    if (sees_call(reader, in)) {
        parser_call call = {word, parse_call(reader)};
        if (reader->depth == 1 && parser_ok(reader))
            formula_note(reader->store, VEC_PUSH(reader->store->job, reader->outer_calls, call));
        return call.result;
    }
    if (scanner_sees(in, "(") && !parentheses_hold_terms(reader)) {
        scanner_take(in, 1);
        const formula *inner = parse_formula(reader);
        scanner_expect(in, ")");
        return inner;
    }
    if (!word.size && !scanner_sees(in, "("))
        scanner_fail_expected(in, "a formula");
    const formula *short_form = parser_sees_own_name(reader) ? NULL : parse_short_form(reader);
    return short_form ? short_form : parse_term_atom(reader);
}

static const formula *parse_unary(parser *reader) {
    formula_place outer = reader->store->place;
    if (!parser_descend(reader))
        return formula_constant(false);
    const formula *result = parse_primary(reader);
    reader->store->place = outer;
    reader->depth--;
    return result;
}

static const formula *parse_disjunction(parser *reader) {
    formula_store *store = reader->store;
    size_t alternatives = store->stack.count;
    formula_place start = reader->in.place;
    do {
        size_t conjuncts = store->stack.count;
        store->place = reader->in.place;
        do
            formula_push(store, parse_unary(reader));
        while (scanner_accept(&reader->in, "and"));
        formula_push(store, formula_join_pushed(store, FORMULA_AND, conjuncts));
    } while (scanner_accept(&reader->in, "or"));
    store->place = start;
    return formula_join_pushed(store, FORMULA_OR, alternatives);
}

/* a -> b -> c is (not a) or (not b) or c. */
static const formula *parse_implication(parser *reader) {
    formula_store *store = reader->store;
    size_t height = store->stack.count;
    formula_place start = reader->in.place;
    const formula *last = parse_disjunction(reader);
    for (; scanner_accept(&reader->in, "->"); last = parse_disjunction(reader))
        formula_push(store, formula_not(store, last));
    formula_push(store, last);
    store->place = start;
    return formula_join_pushed(store, FORMULA_OR, height);
}

const formula *parse_formula(parser *reader) {
    formula_place start = reader->in.place;
    const formula *result = parse_implication(reader);
    while (scanner_accept(&reader->in, "<->")) {
        const formula *right = parse_implication(reader);
        reader->store->place = start;
        result = formula_iff(reader->store, result, right);
    }
    return result;
}
