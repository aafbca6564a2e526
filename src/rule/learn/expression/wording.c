/* Every event is a formula of variable 0, which each short form binds anew. Negations are moved
 * into the short forms, so that the rule says "no" and "never" rather than "not some". */
#include "rule/learn/expression/wording.h"

#include "rule/learn/expression/measure.h"
#include "rule/learn/vocabulary/miner.h"
#include "rule/logic/rule.h"
#include "rule/sequence/letters/characters.h"
#include "rule/sequence/letters/checker.h"

#include <inttypes.h>

enum {
    SHORTEST_BARE_WORD = 4
};

typedef struct {
    learn_space *space;
    formula_store store;
    learn_wording *wording;
    text_buffer regex;
    seq_checker checkers[2];
    seq_matcher matcher;
} writer;

static void release_writer(writer *out) {
    formula_store_release(&out->store);
    free(out->regex.bytes);
    seq_checker_release(&out->checkers[0]);
    seq_checker_release(&out->checkers[1]);
    seq_matcher_release(&out->matcher);
}

static educe_status word(writer *out, learn_id id, formula_term at, const formula **made);

static educe_status word_event(writer *out, learn_id id, const formula **made) {
    return word(out, id, term_at(0, 0), made);
}

/* Replaces a regex by a plainer one, if the data cannot tell them apart. */
static educe_status prefer(writer *out, const learn_column *column, sequence_text plainer,
                           letter_test *test) {
    educe_job *job = out->space->job;
    letter_test tests[2] = {*test, *test};
    tests[1].text = plainer.bytes;
    tests[1].size = plainer.size;
    for (int i = 0; i < 2; i++) {
        seq_checker_release(&out->checkers[i]);
        TRY(seq_checker_init(job, &out->store.pool, &tests[i], out->space->excerpt->unit,
                             &out->checkers[i]));
    }
    for (size_t value = 0; value < column->values.keys.count; value++) {
        bool holds[2];
        for (int i = 0; i < 2; i++)
            TRY(seq_check(job, &out->checkers[i], &out->matcher, learn_value(column, value), false,
                          &holds[i]));
        if (holds[0] != holds[1])
            return EDUCE_OK;
    }
    *test = tests[1];
    return EDUCE_OK;
}

static educe_status simplify_regex(writer *out, const learn_letter *letter, letter_test *test) {
    if (letter->core.size < SHORTEST_BARE_WORD)
        return EDUCE_OK;
    out->regex.size = 0;
    learn_escape(&out->regex, letter->core);
    TRY(text_finish(out->space->job, &out->regex));
    return prefer(out, letter->column, (sequence_text){out->regex.bytes, out->regex.size}, test);
}

static educe_status word_letter(writer *out, const learn_letter *letter, formula_term at,
                                const formula **made) {
    letter_test test = letter->test;
    if (letter->form == LEARN_STARTS) {
        *made = formula_starts(&out->store, term_at(at.base, at.offset - letter->shift), &test);
    } else if (letter->form != LEARN_PASSES) {
        formula_term edge = term_at(letter->form == LEARN_FIRST ? TERM_FIRST : TERM_LAST, 0);
        *made = formula_order(&out->store, at, RELATION_EQUAL, edge);
    } else {
        TRY(simplify_regex(out, letter, &test));
        *made = formula_test(&out->store, at, &test);
    }
    return EDUCE_OK;
}

/* A digit from `lowest` on, unless that is negative, and then `more` of any kind. */
static void write_digits(text_buffer *regex, int lowest, int more) {
    if (lowest == 9)
        text_add_char(regex, '9');
    else if (lowest >= 0)
        text_format(regex, "[%d-9]", lowest);
    if (more > 2)
        text_format(regex, "\\d{%d}", more);
    for (int i = 0; i < more && more <= 2; i++)
        text_add_string(regex, "\\d");
}

/* A whole number of at least `least`, of whose digits only the first two are not zero. */
static void write_at_least(text_buffer *regex, uint64_t least) {
    int length = 1;
    for (; least >= 100; least /= 10)
        length++;
    int first = (int)(least >= 10 ? least / 10 : least),
        second = least >= 10 ? (int)(least % 10) : 0;
    length += least >= 10;
    if (length > 1 && first == 1 && !second) {
        write_digits(regex, -1, length);
        return;
    }
    text_add_char(regex, '(');
    if (second) {
        text_format(regex, "%d", first++);
        write_digits(regex, second, length - 2);
        text_add_char(regex, '|');
    }
    if (first <= 9) {
        write_digits(regex, first, length - 1);
        text_add_char(regex, '|');
    }
    write_digits(regex, -1, length + 1);
    text_add_char(regex, ')');
}

static educe_status word_parameter(writer *out, uint64_t rank, bool above, formula_term at,
                                   const formula **made) {
    vec_u64 *ranks = &out->wording->parameters;
    uint32_t number = 0;
    while (number < ranks->count && ranks->items[number] != rank)
        number++;
    if (number == ranks->count)
        TRY(VEC_PUSH(out->space->job, *ranks, rank));
    *made = formula_order(&out->store, at, above ? RELATION_AT_LEAST : RELATION_LESS,
                          term_at(FORMULA_PARAMETER + number, 0));
    return EDUCE_OK;
}

static educe_status word_grade(writer *out, const learn_node *atom, formula_term at,
                               const formula **made) {
    const learn_scale *scale = &out->space->vocabulary->scales.items[atom->size];
    bool above = atom->test == TEST_AT_LEAST;
    learn_cut cut = scale->cuts.items[atom->bound - above];
    if (scale->kind == SCALE_RANK)
        return word_parameter(out, (uint64_t)cut.number, above, at, made);
    letter_test test = {LETTER_NUMBER, scale->column->name, .number = cut.number};
    if (scale->kind == SCALE_NUMBER) {
        test.comparison = above ? (cut.strict ? LETTER_GREATER : LETTER_AT_LEAST)
                                : (cut.strict ? LETTER_AT_MOST : LETTER_LESS);
        *made = formula_test(&out->store, at, &test);
        return EDUCE_OK;
    }
    out->regex.size = 0;
    if (scale->kind == SCALE_LENGTH) {
        text_format(&out->regex, "^.{%" PRIu64 "}", (uint64_t)cut.number);
    } else {
        learn_escape(&out->regex, scale->context_follows ? (sequence_text){0} : scale->context);
        write_at_least(&out->regex, (uint64_t)cut.number);
        learn_escape(&out->regex, scale->context_follows ? scale->context : (sequence_text){0});
    }
    TRY(text_finish(out->space->job, &out->regex));
    test =
        (letter_test){LETTER_REGEX, scale->column->name, out->regex.bytes, .size = out->regex.size};
    *made = formula_test(&out->store, at, &test);
    *made = above ? *made : formula_not(&out->store, *made);
    return EDUCE_OK;
}

static count_spec spec_of(const learn_node *atom) {
    static const formula_relation relations[] = {[TEST_AT_LEAST] = RELATION_AT_LEAST,
                                                 [TEST_AT_MOST] = RELATION_AT_MOST,
                                                 [TEST_EQUAL] = RELATION_EQUAL,
                                                 [TEST_REMAINDER] = RELATION_EQUAL};
    bool around = atom->measure == MEASURE_AROUND || atom->measure == MEASURE_RUN;
    return (count_spec){.direction = around                    ? COUNT_AROUND
                                     : atom->look & LOOK_AHEAD ? COUNT_AHEAD
                                                               : COUNT_BACK,
                        .inclusive = around || atom->look & LOOK_HERE,
                        .step = 1,
                        .relation = relations[atom->test],
                        .modulus = (uint32_t)atom->modulus,
                        .number = (uint32_t)atom->bound};
}

static count_spec some_or_none(count_spec spec, bool some) {
    spec.relation = some ? RELATION_AT_LEAST : RELATION_AT_MOST;
    spec.number = some;
    return spec;
}

static educe_status overlap(writer *out, learn_id first, learn_id second, bool *found) {
    learn_id both;
    learn_places places;
    TRY(learn_join(out->space, EXPRESSION_AND, first, second, &both));
    TRY(learn_places_of(out->space, both, &places));
    *found = places.count > 0;
    return EDUCE_OK;
}

/* "No B since A", whose opposite is "no A since B or the start" if a tie goes to A. */
static educe_status word_since(writer *out, const learn_node *atom, bool negated, formula_term at,
                               const formula **made) {
    formula_store *store = &out->store;
    const formula *opens, *closes, *here;
    bool opens_here = atom->look & LOOK_HERE, closes_here = atom->look & LOOK_RIGHT_HERE, ties;
    TRY(word_event(out, atom->left, &opens));
    TRY(word_event(out, atom->right, &closes));
    TRY(overlap(out, atom->left, atom->right, &ties));
    count_spec spec = some_or_none(spec_of(atom), false);
    spec.inclusive = opens_here && closes_here;
    spec.stop_required = !negated;
    if (negated && ties) {
        learn_id otherwise;
        TRY(learn_negate(out->space, atom->left, &otherwise));
        const formula *no_tie;
        TRY(word_event(out, otherwise, &no_tie));
        closes = formula_and(store, closes, no_tie);
    }
    *made = formula_count(store, at, spec, 0, negated ? opens : closes, negated ? closes : opens);
    if (opens_here == closes_here)
        return EDUCE_OK;
    TRY(word(out, opens_here ? atom->left : atom->right, at, &here));
    *made = opens_here != negated ? formula_or(store, here, *made)
                                  : formula_and(store, formula_not(store, here), *made);
    return EDUCE_OK;
}

static const formula *word_distance(formula_store *store, const learn_node *atom, bool negated,
                                    formula_term at, const formula *event) {
    count_spec spec = spec_of(atom);
    if (atom->test == TEST_AT_MOST) {
        spec.within = atom->bound == LEARN_ANYWHERE ? 0 : spec.number;
        return formula_count(store, at, some_or_none(spec, !negated), 0, event,
                             formula_constant(false));
    }
    /* The positions on the way are counted. */
    spec.stop_required = true;
    spec.number = spec.modulus ? (spec.number + spec.modulus - !spec.inclusive) % spec.modulus
                               : spec.number - !spec.inclusive;
    const formula *made = formula_count(store, at, spec, 0, formula_constant(true), event);
    return negated ? formula_not(store, made) : made;
}

static const formula *word_run(formula_store *store, const learn_node *atom, formula_term at,
                               const formula *event) {
    count_spec spec = spec_of(atom);
    spec.step = (uint32_t)atom->size;
    if (!(atom->look & LOOK_ANY_FRAME))
        return formula_count(store, at, spec, 0, formula_constant(true), event);
    bool is_long = atom->test == TEST_AT_LEAST;
    spec.relation = RELATION_AT_LEAST;
    spec.number += !is_long;
    const formula *long_run =
        formula_count(store, term_at(0, 0), spec, 0, formula_constant(true), event);
    count_spec frames = {COUNT_BACK, .inclusive = true, .step = 1, .within = spec.step - 1};
    return formula_count(store, at, some_or_none(frames, is_long), 0, long_run,
                         formula_constant(false));
}

static const formula *word_elapsed(writer *out, const learn_node *atom, formula_term at,
                                   const formula *event) {
    bool is_long = atom->test == TEST_AT_LEAST;
    count_spec spec = spec_of(atom);
    spec.stop_required = true;
    spec.relation = RELATION_AT_LEAST;
    spec.number = 0;
    keyed_spec keyed = {.measures = true,
                        .relation = is_long ? RELATION_AT_LEAST : RELATION_LESS,
                        .gap =
                            out->space->vocabulary->durations[atom->bound - is_long].nanoseconds};
    return formula_keyed(&out->store, at, spec, &keyed, 0, formula_constant(true), event);
}

static const formula *word_keyed(writer *out, const learn_node *atom, formula_term at,
                                 const formula *event) {
    const learn_vocabulary *vocabulary = out->space->vocabulary;
    keyed_spec keyed = {.same = {atom->view ? vocabulary->views[atom->view].column->name : NULL},
                        .timed = atom->size > 0,
                        .window =
                            atom->size ? vocabulary->durations[atom->size - 1].nanoseconds : 0};
    return formula_keyed(&out->store, at, spec_of(atom), &keyed, 0, event, formula_constant(false));
}

static educe_status word_votes(writer *out, const learn_node *atom, formula_term at,
                               const formula **made) {
    learn_id voters[LEARN_MOST_VOTERS];
    const formula *parts[LEARN_MOST_VOTERS];
    size_t count = learn_list_voters(out->space, atom->left, voters, 0);
    for (size_t i = 0; i < count; i++)
        TRY(word(out, voters[i], at, &parts[i]));
    *made = formula_at_least(&out->store, (uint32_t)atom->bound, parts, count);
    return EDUCE_OK;
}

/* Whether the expression's formula is false beyond the ends of a record. */
static bool needs_position(const learn_space *space, learn_id id) {
    learn_node node = learn_node_of(space, id);
    if (node.kind == EXPRESSION_AND || node.kind == EXPRESSION_OR) {
        int count = needs_position(space, node.left) + needs_position(space, node.right);
        return count > (node.kind == EXPRESSION_OR);
    }
    if (node.kind == EXPRESSION_ATOM && node.measure == MEASURE_GRADE)
        return node.test == TEST_AT_LEAST ||
               space->vocabulary->scales.items[node.size].kind == SCALE_NUMBER;
    return node.kind == EXPRESSION_LETTER ||
           (node.kind == EXPRESSION_ATOM && node.measure != MEASURE_OFFSET &&
            node.measure != MEASURE_VOTES);
}

static educe_status word_offset(writer *out, const learn_node *atom, formula_term at,
                                const formula **made) {
    formula_term there = term_at(at.base, at.offset + atom->size);
    TRY(word(out, atom->left, there, made));
    if (!needs_position(out->space, atom->left))
        *made = formula_and(&out->store, formula_defined(&out->store, there), *made);
    return EDUCE_OK;
}

static educe_status word_atom(writer *out, const learn_node *atom, bool negated, formula_term at,
                              const formula **made) {
    formula_store *store = &out->store;
    const formula *event, *stop;
    if (atom->measure == MEASURE_SINCE)
        return word_since(out, atom, negated, at, made);
    if (atom->measure == MEASURE_OFFSET) {
        TRY(word_offset(out, atom, at, made));
    } else if (atom->measure == MEASURE_GRADE) {
        TRY(word_grade(out, atom, at, made));
    } else if (atom->measure == MEASURE_VOTES) {
        TRY(word_votes(out, atom, at, made));
    } else if (atom->measure == MEASURE_ELAPSED || atom->measure == MEASURE_KEYED) {
        TRY(word_event(out, atom->left, &event));
        *made = (atom->measure == MEASURE_KEYED ? word_keyed : word_elapsed)(out, atom, at, event);
    } else {
        TRY(word_event(out, atom->left, &event));
        TRY(word_event(out, atom->right, &stop));
        if (atom->measure == MEASURE_DISTANCE) {
            *made = word_distance(store, atom, negated, at, event);
            return EDUCE_OK;
        }
        count_spec spec = spec_of(atom);
        spec.within = (uint32_t)atom->size;
        spec.stop_required = atom->look & LOOK_NEEDS_STOP;
        *made = atom->measure == MEASURE_RUN ? word_run(store, atom, at, event)
                                             : formula_count(store, at, spec, 0, event, stop);
    }
    *made = negated ? formula_not(store, *made) : *made;
    return EDUCE_OK;
}

static educe_status word(writer *out, learn_id id, formula_term at, const formula **made) {
    learn_node node = learn_node_of(out->space, id);
    const formula *left, *right;
    switch ((learn_node_kind)node.kind) {
    case EXPRESSION_FIXED:
        *made = formula_constant(id == LEARN_TRUE);
        return EDUCE_OK;
    case EXPRESSION_LETTER:
        return word_letter(out, &out->space->vocabulary->letters.items[id - LEARN_FIRST_LETTER], at,
                           made);
    case EXPRESSION_ATOM:
        return word_atom(out, &node, false, at, made);
    case EXPRESSION_NOT: {
        learn_node inner = learn_node_of(out->space, node.left);
        if (inner.kind == EXPRESSION_ATOM)
            return word_atom(out, &inner, true, at, made);
        TRY(word(out, node.left, at, &left));
        *made = formula_not(&out->store, left);
        return EDUCE_OK;
    }
    default:
        TRY(word(out, node.left, at, &left));
        TRY(word(out, node.right, at, &right));
        *made = (node.kind == EXPRESSION_AND ? formula_and : formula_or)(&out->store, left, right);
        return EDUCE_OK;
    }
}

static bool shows_votes(const learn_space *space, learn_id id) {
    learn_node node = learn_node_of(space, id);
    if (node.kind == EXPRESSION_ATOM)
        return node.measure == MEASURE_VOTES;
    return node.kind >= EXPRESSION_NOT &&
           (shows_votes(space, node.left) || shows_votes(space, node.right));
}

/* A formula knows "at least k of these" only as the ands and ors that it stands for, so the
 * connectives above one are written here. `enclosed` says that an `or` needs parentheses. */
static educe_status print(writer *out, learn_id id, bool enclosed, text_buffer *text) {
    learn_node node = learn_node_of(out->space, id);
    const formula *made;
    TRY(word_event(out, id, &made));
    bool has_votes = shows_votes(out->space, id);
    enclosed &= has_votes ? node.kind == EXPRESSION_OR : made->kind == FORMULA_OR;
    text_add_string(text, enclosed ? "(" : "");
    if (!has_votes) {
        formula_print(text, made, NULL, SIZE_MAX);
    } else if (node.kind == EXPRESSION_ATOM) {
        learn_id voters[LEARN_MOST_VOTERS];
        size_t count = learn_list_voters(out->space, node.left, voters, 0);
        text_format(text, "at least %d of (", node.bound);
        for (size_t i = 0; i < count; i++) {
            TRY(print(out, voters[i], false, text));
            text_add_string(text, i + 1 < count ? ", " : ")");
        }
    } else if (node.kind == EXPRESSION_NOT) {
        text_add_string(text, "not (");
        TRY(print(out, node.left, false, text));
        text_add_char(text, ')');
    } else {
        TRY(print(out, node.left, node.kind == EXPRESSION_AND, text));
        text_add_string(text, node.kind == EXPRESSION_AND ? " and " : " or ");
        TRY(print(out, node.right, node.kind == EXPRESSION_AND, text));
    }
    text_add_string(text, enclosed ? ")" : "");
    return EDUCE_OK;
}

static educe_status list_tiers(writer *out, learn_id id, vec_u32 *tiers) {
    learn_node node = learn_node_of(out->space, id), stop = learn_node_of(out->space, node.right);
    if (node.kind < EXPRESSION_NOT)
        return EDUCE_OK;
    learn_id listed = stop.kind == EXPRESSION_NOT ? stop.left : node.right;
    if (node.measure == MEASURE_SINCE && learn_node_of(out->space, listed).kind == EXPRESSION_OR)
        TRY(VEC_PUSH(out->space->job, *tiers, listed));
    TRY(list_tiers(out, node.left, tiers));
    return list_tiers(out, node.right, tiers);
}

/* Gives an event a `let`, if the rule spells it out more than once. */
static educe_status name_event(writer *out, learn_id id, unsigned *names) {
    AUTO_FREE text_buffer spelled = {0}, shorter = {0};
    text_buffer *text = &out->wording->text;
    const formula *event;
    TRY(word_event(out, id, &event));
    text_add_char(&spelled, '(');
    formula_print(&spelled, event, (const char *[]){"it"}, SIZE_MAX);
    text_add_char(&spelled, ')');
    TRY(text_finish(out->space->job, &spelled));
    const char *rest = text->bytes;
    if (seq_count_occurrences((sequence_text){text->bytes, text->size},
                              (sequence_text){spelled.bytes, spelled.size}) < 2)
        return EDUCE_OK;
    text_format(&shorter, "let letters%u(x) = ", ++*names);
    formula_print(&shorter, event, NULL, SIZE_MAX);
    text_add_char(&shorter, '\n');
    for (const char *found; (found = strstr(rest, spelled.bytes)); rest = found + spelled.size)
        text_format(&shorter, "%.*s(letters%u(it))", (int)(found - rest), rest, *names);
    text_add_string(&shorter, rest);
    TRY(text_finish(out->space->job, &shorter));
    text->size = 0;
    text_add(text, shorter.bytes, shorter.size);
    return text_finish(out->space->job, text);
}

educe_status learn_word(learn_space *space, learn_id id, bool whole_records,
                        learn_wording *wording) {
    AUTO(release_writer) writer out = {space, .store.job = space->job, .wording = wording};
    const formula *body, *first = formula_constant(true);
    if (whole_records)
        first = formula_order(&out.store, term_at(0, 0), RELATION_EQUAL, term_at(TERM_FIRST, 0));
    TRY(word_event(&out, id, &body));
    body = formula_and(&out.store, first, body);
    TRY(formula_check(&out.store));
    if (shows_votes(space, id) && !wording->parameters.count) {
        text_format(&wording->text, "rule(x) = %s", whole_records ? "x = first and " : "");
        TRY(print(&out, id, whole_records, &wording->text));
        TRY(formula_check(&out.store));
    } else {
        TRY(rule_print(space->job, &wording->text, body, 1, wording->parameters.count));
    }
    text_add_char(&wording->text, '\n');
    TRY(text_finish(space->job, &wording->text));
    AUTO_FREE vec_u32 tiers = {0};
    if (!wording->parameters.count)
        TRY(list_tiers(&out, id, &tiers));
    for (unsigned i = 0, names = 0; i < tiers.count; i++)
        TRY(name_event(&out, tiers.items[i], &names));
    return EDUCE_OK;
}

void learn_wording_release(learn_wording *wording) {
    free(wording->text.bytes);
    free(wording->parameters.items);
}
