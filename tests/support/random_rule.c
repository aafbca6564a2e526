#include "support/random_rule.h"

#include "support/testing.h"

enum {
    MAX_NAMES = 32
};

typedef struct {
    rng *random;
    random_rule_shape shape;
    text_buffer text;
    const char *names[MAX_NAMES]; /* the parameters, then the other positions in scope */
    unsigned name_count, parameter_count, nesting;
    bool has_set, has_definitions;
} writer;

static const char *const RELATIONS[] = {"<", "<=", "=", "!=", ">=", ">"};

static unsigned below(writer *out, size_t bound) {
    return (unsigned)rng_below(out->random, bound);
}

static bool one_in(writer *out, unsigned odds) {
    return below(out, odds) == 0;
}

static void put(writer *out, const char *string) {
    text_add_string(&out->text, string);
}

static void put_number(writer *out, unsigned least, unsigned most) {
    text_format(&out->text, "%u", least + below(out, most - least + 1));
}

static void put_relation(writer *out) {
    text_format(&out->text, " %s ", RELATIONS[below(out, COUNT_OF(RELATIONS))]);
}

static void put_letters(writer *out, unsigned count) {
    while (count--)
        text_add_char(&out->text, out->shape.alphabet[below(out, strlen(out->shape.alphabet))]);
}

/* The innermost variable is the likeliest, so that few quantifiers are idle. */
static void put_term(writer *out, bool prefer_inner) {
    unsigned index =
        prefer_inner && !one_in(out, 3) ? out->name_count - 1 : below(out, out->name_count);
    if (!out->name_count || one_in(out, 12)) {
        put(out, one_in(out, 2) ? "first" : "last");
    } else {
        put(out, out->names[index]);
        if (index < out->parameter_count && out->shape.no_parameter_offsets)
            return;
    }
    if (one_in(out, 4)) {
        put(out, one_in(out, 2) ? " + " : " - ");
        put_number(out, 1, out->shape.reach);
    }
}

static void put_literal(writer *out) {
    bool is_class = one_in(out, 4);
    put(out, !is_class ? "'" : one_in(out, 3) ? "[^" : "[");
    put_letters(out, is_class ? 2 : 1);
    put(out, is_class ? "]" : "'");
}

static void put_remainder(writer *out) {
    unsigned modulus = 2 + below(out, 2);
    text_format(&out->text, " mod %u %s ", modulus, one_in(out, 5) ? "!=" : "=");
    put_number(out, 0, modulus - 1);
}

static void put_atom(writer *out) {
    unsigned kind = below(out, 12);
    bool is_call = kind == 0 && out->has_definitions, is_modulo = kind == 1;
    put(out, is_call ? "pair(" : is_modulo ? "(" : "");
    put_term(out, true);
    if (is_call || is_modulo) {
        put(out, is_call ? ", " : " - ");
        put_term(out, false);
        put(out, ")");
        if (is_modulo)
            put_remainder(out);
    } else if (out->has_set && kind % 2) {
        put(out, " in S");
    } else if (kind == 2 && !out->shape.no_starts) {
        put(out, " starts \"");
        put_letters(out, 2 + below(out, 2));
        put(out, "\"");
    } else if (kind < 7) {
        put(out, one_in(out, 8) ? " is not " : " is ");
        put_literal(out);
    } else {
        do {
            put_relation(out);
            put_term(out, false);
        } while (one_in(out, 6));
    }
}

static void put_formula(writer *out, unsigned size);

static void put_binding(writer *out, const char *quantifier, unsigned size) {
    static const char *const BOUND[] = {"z", "w", "v", "u", "t", "s", "r", "q"};
    const char *name = BOUND[out->nesting++ % COUNT_OF(BOUND)];
    text_format(&out->text, "(%s%s: ", quantifier, name);
    out->names[out->name_count++] = name;
    put_formula(out, size);
    out->name_count--;
    out->nesting--;
    put(out, ")");
}

static void put_event(writer *out, unsigned size) {
    put(out, one_in(out, 5) ? "not " : "");
    if (out->nesting >= out->shape.nesting || (!size && !one_in(out, 5))) {
        if (out->has_definitions && one_in(out, 5))
            put(out, "single");
        else
            put_literal(out);
    } else if (one_in(out, 4)) {
        put_binding(out, "", size);
    } else {
        writer inner = *out; /* most events speak only of their own position */
        inner.name_count = inner.parameter_count = one_in(out, 3) ? out->parameter_count : 0;
        inner.has_set = false;
        put_binding(&inner, "", size);
        out->text = inner.text;
    }
}

/* Returns the direction: 0 back, 1 ahead, 2 around. */
static unsigned put_scope(writer *out, bool one_way) {
    static const char *const DIRECTIONS[] = {"before ", "after ", "around "};
    unsigned direction = !one_way && one_in(out, 5) ? 2 : below(out, 2);
    if (one_in(out, 3)) {
        put(out, " within ");
        put_number(out, 1, out->shape.reach);
    }
    put(out, direction < 2 && one_in(out, 3) ? " at or " : " ");
    put(out, DIRECTIONS[direction]);
    put_term(out, true);
    if (one_in(out, 5)) {
        put(out, " in steps of ");
        put_number(out, 2, 3);
    }
    return direction;
}

static void put_comparison(writer *out) {
    if (one_in(out, 3)) {
        put_remainder(out);
    } else {
        put_relation(out);
        put_number(out, 0, out->shape.reach);
    }
}

static void put_short_form(writer *out, unsigned size) {
    static const char *const OPENINGS[] = {"distance to ", "run of ",  "run without ", "count of ",
                                           "at least ",    "at most ", "exactly ",     "some ",
                                           "ever ",        "no ",      "never ",       "only "};
    static const char *const STOPS[][2] = {
        {" since ", " or start"}, {" until ", " or end"}, {" between ", " or ends"}};
    unsigned kind = below(out, COUNT_OF(OPENINGS)), event_size = below(out, size + 1);
    put(out, OPENINGS[kind]);
    if (kind >= 4 && kind <= 6) {
        put_number(out, 0, out->shape.reach);
        put(out, " ");
    }
    put_event(out, event_size);
    unsigned direction = put_scope(out, kind == 0);
    if (kind >= 3 && one_in(out, 2)) {
        put(out, STOPS[direction][0]);
        put_event(out, size - event_size);
        put(out, one_in(out, 3) ? STOPS[direction][1] : "");
    }
    if (kind <= 3)
        put_comparison(out);
}

static void put_formula(writer *out, unsigned size) {
    static const char *const CONNECTIVES[] = {" and ", " and ", " and ", " or ",
                                              " or ",  " -> ",  " <-> "};
    unsigned kind = below(out, 12);
    if (!size--) {
        put_atom(out);
    } else if (kind == 0) {
        put(out, "not ");
        put_formula(out, size);
    } else if (kind <= 3 && out->nesting < out->shape.nesting) {
        put_binding(out, one_in(out, 2) ? "exists " : "forall ", size);
    } else if (kind <= 5 && out->shape.sets && !out->has_set && size > 1) {
        put(out, one_in(out, 2) ? "(exists S: " : "(forall S: ");
        out->has_set = true;
        put_formula(out, size);
        out->has_set = false;
        put(out, ")");
    } else if (kind >= 9 && !out->shape.no_short_forms) {
        put_short_form(out, size);
    } else {
        unsigned left = below(out, size + 1);
        bool enclosed = !one_in(out, 4);
        put(out, enclosed ? "(" : "");
        put_formula(out, left);
        put(out, CONNECTIVES[below(out, COUNT_OF(CONNECTIVES))]);
        put_formula(out, size - left);
        put(out, enclosed ? ")" : "");
    }
}

static void put_definitions(writer *out) {
    writer inner = *out;
    inner.shape.sets = false;
    inner.shape.nesting = 1;
    inner.names[inner.name_count++] = "p";
    put(&inner, "let single(p) = ");
    put_formula(&inner, below(out, 2));
    inner.names[inner.name_count++] = "o";
    put(&inner, "\nlet pair(p, o) = ");
    put_formula(&inner, below(out, 3));
    put(&inner, "\n");
    out->text = inner.text;
    out->has_definitions = true;
}

char *random_rule(rng *random, const random_rule_shape *shape) {
    static const char *const INSTANCES[] = {"x", "x2", "x3", "x4"};
    static const char *const PARAMETERS[] = {"y1", "y2", "y3", "y4"};
    assert_true(shape->instances <= 4 && shape->parameters <= 4 && shape->nesting <= 16);
    writer out = {.random = random, .shape = *shape};
    out.shape.nesting = shape->nesting ? shape->nesting : 2;
    out.shape.reach = shape->reach ? shape->reach : 3;
    out.shape.alphabet = shape->alphabet ? shape->alphabet : "abc";
    /* A call could give a parameter an offset. */
    if (!shape->no_parameter_offsets && one_in(&out, 4))
        put_definitions(&out);
    put(&out, "rule(");
    for (unsigned i = 0; i < shape->instances; i++)
        text_format(&out.text, "%s%s", i ? ", " : "", INSTANCES[i]);
    for (unsigned i = 0; i < shape->parameters; i++) {
        text_format(&out.text, "%s%s", i ? ", " : "; ", PARAMETERS[i]);
        out.names[out.name_count++] = PARAMETERS[i];
    }
    out.parameter_count = out.name_count;
    for (unsigned i = shape->instances; i-- > 0;)
        out.names[out.name_count++] = INSTANCES[i];
    put(&out, ") = ");
    put_formula(&out, shape->size);
    assert_false(out.text.failed);
    return out.text.bytes;
}
