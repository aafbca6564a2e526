/* Formulas of monadic second-order logic on strings, as a shared graph.
 *
 * A store holds each formula once, so equal formulas are equal pointers. `let` calls are expanded,
 * which makes a formula's tree exponentially larger than its graph: walk it with a memo by `id`.
 *
 * Variables are numbers. Position variables and set variables are numbered separately. A rule's
 * instance variables are 0, 1... and its parameters FORMULA_PARAMETER, FORMULA_PARAMETER + 1...
 * A binder always takes the lowest number that its parts do not need otherwise, so formulas that
 * differ only in the names of bound variables are equal too. It may hide an outer variable.
 *
 * The builders cannot fail visibly: after a failure they return `false`, and formula_check reports
 * it. docs/rule-language.md has the syntax and the meaning. */
#ifndef LOGIC_FORMULA_H
#define LOGIC_FORMULA_H

#include "base/bits.h"
#include "base/intern.h"
#include "base/text.h"
#include "rule/sequence/letter_test.h"

enum {
    FORMULA_MAX_DEPTH = 4000,
    FORMULA_MAX_OFFSET = 1000000, /* also of windows, steps and moduli */
    FORMULA_MAX_NUMBER = 1000000000,
    FORMULA_MAX_LOCALS = 31, /* instance and bound position variables in use at once */
    FORMULA_SPARE = 31,      /* no binder takes it, so it can be free in any formula for a while */
    FORMULA_PARAMETER = 32,
    FORMULA_MAX_PARAMETERS = 32,
    FORMULA_VARIABLES = 64, /* of each sort */
    TERM_FIRST = FORMULA_VARIABLES,
    TERM_LAST,
    KEYED_MAX_FIELDS = 8 /* after `with same`, and compared in one event */
};

/* Undefined if the offset leaves the record of the base. */
typedef struct {
    uint32_t base; /* a position variable, TERM_FIRST or TERM_LAST */
    int32_t offset;
} formula_term;

typedef enum {
    RELATION_LESS,
    RELATION_AT_MOST,
    RELATION_EQUAL,
    RELATION_UNEQUAL,
    RELATION_AT_LEAST,
    RELATION_GREATER
} formula_relation;

typedef enum {
    COUNT_BACK,
    COUNT_AHEAD,
    COUNT_AROUND /* both directions added; always inclusive */
} count_direction;

/* What every short form lowers to. Walk away from the anchor inside its record, visiting the
 * distances step, 2 step... (and first 0, if `inclusive`), none beyond `within`. Halt at the first
 * visited position where `stop` holds, which is not counted. Count the others where `event` holds.
 * With `stop_required`, a walk that does not halt at a stop makes the formula false.
 *
 * Around, the two walks share the anchor: it counts once, and if it is a stop it halts both.
 * An undefined anchor, or a parameter's in another record, makes the formula false. */
typedef struct {
    count_direction direction;
    bool inclusive, stop_required;
    uint32_t step;             /* at least 1 */
    uint32_t within;           /* 0 for no bound */
    formula_relation relation; /* at most, equal or at least */
    uint32_t modulus;          /* if not 0, the test is count mod modulus = number */
    uint32_t number;
} count_spec;

/* `it.own = term.anchors`, or the same with `!=`. */
typedef struct {
    const char *own, *anchors;
    formula_relation relation;
} field_match;

/* What an event or a stop asks beyond its own position: its formula holds and so do all the
 * matches, or else, if `negated`, not all of that is so. */
typedef struct {
    field_match matches[KEYED_MAX_FIELDS];
    uint32_t match_count;
    bool negated;
} keyed_condition;

/* What a short form asks of values. Its count_spec applies to the positions that have the anchor's
 * values in the fields `same`, as if there were no others. {0} asks nothing. */
typedef struct {
    const char *same[KEYED_MAX_FIELDS]; /* the unused ones are NULL */
    const char *distinct;               /* counts the different values of this field; or NULL */
    bool timed;                         /* passes over positions more than `window` away in time */
    bool measures; /* the stop must lie at a time from the anchor that has `relation` to `gap` */
    formula_relation relation;
    int64_t window, gap;           /* in nanoseconds */
    keyed_condition conditions[2]; /* of the event and of the stop; formula_keyed sets them */
} keyed_spec;

/* Every atom with an undefined term is false. */
typedef enum {
    FORMULA_FALSE,
    FORMULA_TRUE,
    FORMULA_TEST,       /* `left` passes `test` */
    FORMULA_STARTS,     /* `left` starts test->text; formula_prepare removes it */
    FORMULA_LIKE,       /* the same for IUPAC codes, with at most `mismatches` */
    FORMULA_COMPARE,    /* left.fields[0] `relation` right.fields[1]; once prepared, of one base */
    FORMULA_DEFINED,    /* `left` is defined */
    FORMULA_ORDER,      /* left `relation` right */
    FORMULA_MODULO,     /* (left - right) mod `modulus` = `remainder` */
    FORMULA_MEMBER,     /* `left` is in the set `variable` */
    FORMULA_NOT,        /* parts[0] */
    FORMULA_AND,        /* two or more parts */
    FORMULA_OR,         /* two or more parts */
    FORMULA_IFF,        /* two parts */
    FORMULA_EXISTS,     /* binds the position `variable` in parts[0]; forall is not-exists-not */
    FORMULA_EXISTS_SET, /* binds the set `variable` in parts[0] */
    FORMULA_COUNT,      /* anchored at `left`; binds `variable` in the event parts[0] and the stop
                           parts[1] (`false` for none). Those may have other free variables too. */
    FORMULA_KEYED       /* a count with `keyed`, whose parts have no other free variable */
} formula_kind;

typedef struct {
    uint32_t line, column; /* 0 if unknown */
    uint32_t start, end;   /* in bytes of the text */
} formula_place;

typedef struct formula formula;
struct formula {
    formula_kind kind;
    uint32_t id;              /* below formula_total(store), and above the ids of its parts */
    uint64_t positions, sets; /* the free variables, one bit each */
    uint32_t depth;
    formula_place place; /* where it was first written */
    formula_term left, right;
    uint32_t variable;
    formula_relation relation;
    uint32_t modulus, remainder;
    const letter_test *test; /* equal tests of one store are equal pointers */
    uint32_t mismatches;
    const char *fields[2]; /* equal names of one store are equal pointers, also in `keyed` */
    count_spec count;
    const keyed_spec *keyed;
    /* It looks no further than a fixed distance from each of its variables: a Boolean combination
     * of TEST and DEFINED at variables, and of COUNT at a variable with `within` and with parts
     * that are bounded and have no other free variable. COMPARE and KEYED at a variable count as
     * tests here, because automata read them as letters. */
    bool bounded;
    bool counts; /* it is or contains a COUNT or a KEYED */
    bool valued; /* it is or contains a COMPARE or a KEYED, which only a stream can evaluate */
    uint32_t part_count;
    const formula *parts[];
};

typedef VEC(const formula *) formula_list;

/* Start with {.job = job}. One thread builds at a time; finished formulas may be read by any. */
typedef struct {
    educe_job *job;
    educe_status status; /* the first failure */
    const char *source;  /* the name of the text, for messages; may be NULL */
    const char *text;    /* the text itself; may be NULL */
    formula_place place; /* given to the formulas built next */
    uint32_t read_bytes; /* of the text so far: the end of a place that has none */
    arena pool;
    formula_list nodes;
    interner node_keys, test_keys, substitution_keys, field_names, keyed_specs;
    VEC(const letter_test *) tests;
    formula_list substituted;
    formula_list stack; /* for formula_push */
    vec_u32 marks;      /* by id: the last join that took the formula as a part */
    uint32_t joins;
    text_buffer key; /* of the node at hand */
} formula_store;

void formula_store_release(formula_store *store);

/* Keeps `status` if it is the first failure. Returns whether all is still well. */
static inline bool formula_note(formula_store *store, educe_status status) {
    if (store->status == EDUCE_OK)
        store->status = status;
    return store->status == EDUCE_OK;
}

/* Records a failure at the store's place, unless there was one before. Returns `false`. */
const formula *formula_fail(formula_store *store, educe_status status, const char *format, ...)
    PRINTF_LIKE(3);

static inline MUST_USE educe_status formula_check(const formula_store *store) {
    return store->status;
}

/* The size of an array that is indexed by id. */
static inline size_t formula_total(const formula_store *store) {
    return store->nodes.count + 2;
}

static inline uint64_t formula_bit(uint32_t base) {
    return base < FORMULA_VARIABLES ? UINT64_C(1) << base : 0;
}

/* Runs through the variables of a set of bits, in ascending order. */
#define FOR_EACH_VARIABLE(name, bits)                                                              \
    for (uint64_t name##_left = (bits), name;                                                      \
         name##_left && (name = __builtin_ctzll(name##_left), true);                               \
         name##_left &= name##_left - 1)

static inline formula_term term_at(uint32_t base, int32_t offset) {
    return (formula_term){base, offset};
}

static inline bool term_is_parameter(formula_term term) {
    return term.base >= FORMULA_PARAMETER && term.base < FORMULA_VARIABLES;
}

static inline bool term_equal(formula_term a, formula_term b) {
    return a.base == b.base && a.offset == b.offset;
}

/* Whether it has an anchor, an event and a stop. */
static inline bool formula_walks(const formula *node) {
    return node->kind == FORMULA_COUNT || node->kind == FORMULA_KEYED;
}

/* Any formula is a conjunction, if only of itself. */
static inline size_t conjunct_count(const formula *conjunction) {
    return conjunction->kind == FORMULA_AND ? conjunction->part_count : 1;
}

static inline const formula *conjunct_at(const formula *conjunction, size_t index) {
    return conjunction->kind == FORMULA_AND ? conjunction->parts[index] : conjunction;
}

/* 0, 1 (`left`) or 2. */
unsigned formula_term_count(const formula *node);

/* The relation with its sides exchanged. */
formula_relation relation_mirror(formula_relation relation);
bool relation_holds(formula_relation relation, int64_t left, int64_t right);
/* The verdict on a finished count. */
bool count_accepts(const count_spec *count, uint64_t counted);

/* The builders flatten, drop repeated parts and fold constants. The two constants belong to every
 * store. A test is copied. */
const formula *formula_constant(bool value);
const formula *formula_test(formula_store *store, formula_term term, const letter_test *test);
const formula *formula_starts(formula_store *store, formula_term term, const letter_test *text);
const formula *formula_like(formula_store *store, formula_term term, const letter_test *motif,
                            uint32_t mismatches);
const formula *formula_compare(formula_store *store, formula_term left, const char *left_field,
                               formula_relation relation, formula_term right,
                               const char *right_field);
const formula *formula_defined(formula_store *store, formula_term term);
const formula *formula_order(formula_store *store, formula_term left, formula_relation relation,
                             formula_term right);
const formula *formula_modulo(formula_store *store, formula_term left, formula_term right,
                              uint32_t modulus, uint32_t remainder);
const formula *formula_member(formula_store *store, formula_term term, uint32_t set);
const formula *formula_not(formula_store *store, const formula *part);
const formula *formula_and(formula_store *store, const formula *left, const formula *right);
const formula *formula_or(formula_store *store, const formula *left, const formula *right);
const formula *formula_iff(formula_store *store, const formula *left, const formula *right);
/* `kind` is FORMULA_AND or FORMULA_OR. */
const formula *formula_join(formula_store *store, formula_kind kind, const formula *const *parts,
                            size_t count);
const formula *formula_exists(formula_store *store, uint32_t variable, const formula *body);
const formula *formula_exists_set(formula_store *store, uint32_t variable, const formula *body);
/* `variable` may be the anchor's own: it is bound only in `event` and `stop`. */
const formula *formula_count(formula_store *store, formula_term anchor, count_spec count,
                             uint32_t variable, const formula *event, const formula *stop);

/* A short form. Conjuncts of the event and the stop that compare a field of `variable` with one of
 * the anchor become its conditions. It is a plain count if it then asks nothing of values. */
const formula *formula_keyed(formula_store *store, formula_term anchor, count_spec count,
                             const keyed_spec *keyed, uint32_t variable, const formula *event,
                             const formula *stop);
/* At least `number` of the parts hold. */
const formula *formula_at_least(formula_store *store, size_t number, const formula *const *parts,
                                size_t count);

/* A count, keyed or not, like `model` with another anchor and other parts. */
const formula *formula_walk_like(formula_store *store, const formula *model, formula_term anchor,
                                 uint32_t variable, const formula *const parts[2]);

/* The store's copy of a field's name. */
const char *formula_field(formula_store *store, const char *name);

/* A formula like `model`, which may belong to another store, with other parts. */
const formula *formula_rebuild(formula_store *store, const formula *model,
                               const formula *const *parts);

/* Gives the formulas built next the place of `model`, if it has one. Returns the place before. */
static inline formula_place formula_enter(formula_store *store, const formula *model) {
    formula_place before = store->place;
    if (model->place.line)
        store->place = model->place;
    return before;
}

/* A formula for each formula of one store, or NULL. {0} is empty. Putting returns the value. */
typedef formula_list formula_memo;
const formula *formula_memo_get(const formula_memo *memo, const formula *key);
const formula *formula_memo_put(formula_store *store, formula_memo *memo, const formula *key,
                                const formula *value);

void formula_push_to(formula_store *store, formula_list *list, const formula *item);

/* Builds from parts that were pushed since the stack had `height` items, and pops them. */
void formula_push(formula_store *store, const formula *part);
const formula *formula_join_pushed(formula_store *store, formula_kind kind, size_t height);
const formula *formula_rebuild_pushed(formula_store *store, const formula *model, size_t height);

/* An atom or a count like `model` at other terms. */
const formula *formula_at_terms(formula_store *store, const formula *model, formula_term left,
                                formula_term right);

/* Copies a formula of any store from the atoms up, passing each new node through `change` once. */
typedef const formula *(*formula_change)(formula_store *store, const formula *node, void *context);
const formula *formula_rewrite(formula_store *store, const formula *original, formula_change change,
                               void *context);

/* The lowest position variable outside `used`, a set of bits. */
uint32_t formula_fresh(formula_store *store, uint64_t used);

/* What takes the place of each free variable. Offsets add up. */
typedef struct {
    formula_term positions[FORMULA_VARIABLES];
    uint8_t sets[FORMULA_VARIABLES];
} formula_mapping;

void formula_mapping_identity(formula_mapping *mapping);
const formula *formula_substitute(formula_store *store, const formula *original,
                                  const formula_mapping *mapping);
/* These substitute for one variable. */
const formula *formula_replace_set(formula_store *store, const formula *original, uint32_t variable,
                                   uint32_t set);
const formula *formula_replace(formula_store *store, const formula *original, uint32_t variable,
                               formula_term term);

/* Copies a formula of any store into this one, ready for data of one unit: `starts` becomes tests
 * at offsets, and comparing a variable with itself, `first` or `last` becomes DEFINED where it can.
 * Tests that the unit cannot have are errors with their place. */
MUST_USE educe_status formula_prepare(formula_store *store, const formula *original,
                                      educe_unit unit, const formula **out);

/* Appends text that parses back to the same formula. `names` has an entry for each free position
 * variable, by number; NULL names them x, x2... and y1, y2... Text is cut short, ending in "...",
 * after about `limit` bytes, and then the result is false. */
bool formula_print(text_buffer *text, const formula *printed, const char *const *names,
                   size_t limit);

/* Reads a formula whose only free variable is x, number 0, as formula_print writes a letter. */
MUST_USE educe_status formula_parse_letter(formula_store *store, const char *text, size_t size,
                                           const formula **out);

#endif
