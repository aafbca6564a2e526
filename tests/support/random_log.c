#include "support/random_log.h"

#include "rule/sequence/values.h"
#include "support/testing.h"

#include <stdio.h>

#define PICK(random, ...)                                                                          \
    ((const char *[]){__VA_ARGS__})[rng_below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))]

static const char COLUMNS[] = "euvng";

static const char *cell(const void *context, size_t position, const char *field) {
    const random_log *log = context;
    field = strcmp(field, SEQUENCE_GROUP_FIELD) == 0 ? "g" : field;
    return log->cells[position][strchr(COLUMNS, *field) - COLUMNS];
}

static bool passes(const void *context, size_t position, const letter_test *test) {
    assert_int_equal(test->kind, LETTER_TEXT);
    return strcmp(cell(context, position, test->column), test->text) == 0;
}

static int64_t next_second(rng *random, int64_t second, bool disordered) {
    if (disordered && rng_below(random, 40) == 0)
        return (int64_t)rng_below(random, (uint64_t)second + 30);
    second += (int64_t)rng_below(random, disordered ? 6 : 3) - (disordered ? 2 : 0);
    return MAX(0, second);
}

void random_log_make(rng *random, random_log_shape shape, random_log *log) {
    log->text = (text_buffer){0};
    text_add_string(&log->text, "t,e,u,v,n,g\n");
    bool many_keys = rng_below(random, 2), starts_untimed = rng_below(random, 8) == 0;
    int64_t second = 0;
    for (size_t i = 0; i < shape.length; i++) {
        const char **row = log->cells[i];
        row[0] = PICK(random, "a", "a", "a", "b", "b", "c");
        row[1] = many_keys ? PICK(random, "ann", "bob", "cy", "di", "1", "1.0", "2", "")
                           : PICK(random, "ann", "ann", "ann", "ann", "ann", "bob", "");
        row[2] = PICK(random, "ann", "bob", "cy", "1", "");
        row[3] = i ? PICK(random, "1", "2", "2.0", "-3", "10", "none", "") : "0";
        row[4] = shape.grouped ? PICK(random, "p", "p", "q", "r") : "p";
        log->groups[i] = (uint32_t)*row[4];
        bool timed = starts_untimed && i < 2 ? i + 1 == shape.length : !i || rng_below(random, 12);
        second = timed ? next_second(random, second, shape.disordered) : second;
        log->times[i] = timed ? second * 1000000000 : i ? log->times[i - 1] : INT64_MIN;
        if (timed)
            text_format(&log->text, "2024-03-01T%02d:%02d:%02dZ", (int)(second / 3600),
                        (int)(second / 60 % 60), (int)(second % 60));
        for (size_t column = 0; column < RANDOM_LOG_COLUMNS; column++)
            text_format(&log->text, ",%s", row[column]);
        text_add_char(&log->text, '\n');
        log->row_ends[i] = log->text.size;
    }
    log->word = (naive_word){.length = shape.length,
                             .records = log->groups,
                             .passes = passes,
                             .context = log,
                             .cell = cell,
                             .times = log->times};
}

void random_log_release(random_log *log) {
    free(log->text.bytes);
}

typedef struct {
    rng *random;
    random_log_rule_shape shape;
    text_buffer text;
} author;

static bool one_in(author *pen, unsigned chances) {
    return rng_below(pen->random, chances) == 0;
}

static unsigned below(author *pen, unsigned bound) {
    return (unsigned)rng_below(pen->random, bound);
}

static void put(author *pen, const char *words) {
    text_add_string(&pen->text, words);
}

/* In parentheses, so that a field may follow. */
static void spell_term(author *pen, const char *base, char term[32]) {
    int offset = one_in(pen, 4) ? (int)below(pen, pen->shape.past_only ? 3 : 5) - 2 : 0;
    snprintf(term, 32, "(%s %c %d)", base, offset < 0 ? '-' : '+', abs(offset));
}

static void write_formula(author *pen, const char *variable, unsigned size, unsigned depth);

static void write_event(author *pen, const char *anchor, unsigned size, unsigned depth) {
    const char *own = depth ? "w" : "z";
    text_format(&pen->text, "%s(%s: (", one_in(pen, 8) ? "not " : "", own);
    if (one_in(pen, 6))
        put(pen, "true");
    else
        write_formula(pen, own, depth ? 0 : size, depth + 1);
    put(pen, ")");
    while (one_in(pen, 4)) {
        const char *field = PICK(pen->random, "u", "v"), *other = PICK(pen->random, "u", "u", "v");
        const char *relation = PICK(pen->random, "=", "!=");
        if (one_in(pen, 2))
            text_format(&pen->text, " and %s.%s %s %s.%s", own, field, relation, anchor, other);
        else
            text_format(&pen->text, " and %s.%s %s %s.%s", anchor, other, relation, own, field);
    }
    put(pen, ")");
}

/* Returns the direction: 0 back, 1 ahead, 2 around. */
static unsigned write_scope(author *pen, const char *anchor, bool may_be_around) {
    static const char *const DIRECTIONS[] = {"before", "after", "around"};
    if (one_in(pen, 2))
        put(pen, PICK(pen->random, " with same u", " with same u", " with same v, u"));
    if (one_in(pen, 2))
        text_format(&pen->text, " within %us", below(pen, one_in(pen, 2) ? 6 : 60));
    else if (one_in(pen, 3))
        text_format(&pen->text, " within %u", 1 + below(pen, 9));
    unsigned direction = pen->shape.past_only ? 0 : below(pen, 5) / 2;
    direction = direction == 2 && !may_be_around ? 0 : direction;
    text_format(&pen->text, " %s%s %s", direction < 2 && one_in(pen, 3) ? "at or " : "",
                DIRECTIONS[direction], anchor);
    if (one_in(pen, 8))
        text_format(&pen->text, " in steps of %u", 2 + below(pen, 2));
    return direction;
}

static void write_comparison(author *pen, bool may_be_duration) {
    const char *relation = PICK(pen->random, "<", "<=", "=", "!=", ">=", ">");
    if (may_be_duration && !one_in(pen, 3))
        text_format(&pen->text, " %s %us", relation, below(pen, 8));
    else if (one_in(pen, 5))
        text_format(&pen->text, " mod %u = 1", 2 + below(pen, 2));
    else
        text_format(&pen->text, " %s %u", relation, below(pen, 7));
}

static void write_short_form(author *pen, const char *anchor, unsigned size, unsigned depth) {
    static const char *const STOPS[][2] = {
        {" since ", " or start"}, {" until ", " or end"}, {" between ", " or ends"}};
    enum {
        DISTANCE,
        RUN,
        ONLY,
        COUNT
    };
    unsigned form = below(pen, 10);
    if (form <= COUNT)
        put(pen, (const char *[]){"distance to ", "run of ", "only ", "count of "}[form]);
    else if (one_in(pen, 2))
        put(pen, PICK(pen->random, "some ", "no "));
    else
        text_format(&pen->text, "%s %u ", PICK(pen->random, "at least", "at most", "exactly"),
                    below(pen, one_in(pen, 4) ? 20 : 5));
    if (form >= COUNT && one_in(pen, 4))
        put(pen, PICK(pen->random, "distinct u of ", "distinct v of ", "distinct n of "));
    write_event(pen, anchor, size, depth);
    unsigned direction = write_scope(pen, anchor, form != DISTANCE);
    if (form >= ONLY && one_in(pen, 3)) {
        put(pen, STOPS[direction][0]);
        write_event(pen, anchor, 0, depth);
        put(pen, one_in(pen, 2) ? STOPS[direction][1] : "");
    }
    if (form != ONLY && form <= COUNT)
        write_comparison(pen, form == DISTANCE);
}

static void write_atom(author *pen, const char *base) {
    char term[32], other[32];
    spell_term(pen, base, term);
    spell_term(pen, base, other);
    if (one_in(pen, 8))
        text_format(&pen->text, "%s.n %s %s.n", term, PICK(pen->random, "<", ">=", "=", "!="),
                    other);
    else if (one_in(pen, 8))
        text_format(&pen->text, "%s.u %s %s.v", term, PICK(pen->random, "=", "!="), other);
    else
        text_format(&pen->text, "%s.e is '%c'", term, 'a' + below(pen, 3));
}

static void write_formula(author *pen, const char *variable, unsigned size, unsigned depth) {
    bool may_be_parameter = !depth && pen->shape.parameter;
    const char *base = may_be_parameter && one_in(pen, 5) ? "y"
                       : one_in(pen, 20)
                           ? PICK(pen->random, "first", pen->shape.past_only ? "first" : "last")
                           : variable;
    if (size > 1 && !one_in(pen, 4)) {
        unsigned left = below(pen, size);
        put(pen, one_in(pen, 4) ? "not (" : "(");
        write_formula(pen, variable, left, depth);
        put(pen, PICK(pen->random, " and ", " and ", " or ", " -> ", " <-> "));
        write_formula(pen, variable, size - 1 - left, depth);
        put(pen, ")");
    } else if (size && !depth && !pen->shape.past_only && one_in(pen, 12)) {
        /* Three positions that are all tied take an automaton. */
        put(pen, "(exists p, q: x < p < q and (q - x) mod 2 = 0 and q.e is 'c' and (p - x) mod 3 = "
                 "0 and ");
        write_formula(pen, "p", 0, 1);
        put(pen, ")");
    } else if (size) {
        char anchor[32];
        spell_term(pen, base, anchor);
        write_short_form(pen, anchor, size - 1, depth);
    } else if (may_be_parameter && one_in(pen, 2)) {
        put(pen, PICK(pen->random, "x > y", "x <= y"));
    } else {
        write_atom(pen, base);
    }
}

char *random_log_rule(rng *random, random_log_rule_shape shape) {
    author pen = {random, shape, {0}};
    put(&pen, shape.parameter ? "rule(x; y) = " : "rule(x) = ");
    write_formula(&pen, "x", shape.size, 0);
    assert_false(pen.text.failed);
    return pen.text.bytes;
}
