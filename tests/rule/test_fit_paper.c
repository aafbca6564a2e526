/* The proof of Theorem 9, written as the paper has it: the monoid of the annotated language, a
 * factorization tree of the unlabelled string, Lemma 12 to put the labels in, and Algorithm 1. */
#include "rule/fit_cases.h"
#include "rule/index/index.h"
#include "support/testing.h"

enum {
    MAX_STATES = 12,
    BOTTOM = 0xff, /* some parameter is contained twice */
    UNLABELLED = 2
};

/* A run of the rule's automaton over a string, by the state before it. The label is UNLABELLED for
 * the run with no instance marked; otherwise one example is marked. */
typedef struct {
    uint8_t label, after[MAX_STATES];
} run;

/* An element of M-hat. Only `count` runs are stored: first the unmarked one, then the others. */
typedef struct {
    uint8_t parameters, count;
    run runs[2 * CASE_LABELS + 1];
} hat;

typedef struct tree {
    uint32_t label;  /* an element of the second monoid: a set of elements of M-hat */
    size_t from, to; /* the positions below it */
    size_t count;
    const struct tree **children;
} tree;

typedef struct {
    educe_job *job;
    const fit_case *c;
    formula_store store;
    compiled_formula rule;
    interner hats, sets;
    arena pool;
} paper;

static void paper_release(paper *p) {
    compiled_formula_release(&p->rule);
    formula_store_release(&p->store);
    interner_release(&p->hats);
    interner_release(&p->sets);
    arena_release(&p->pool);
}

static int by_bytes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(run));
}

static uint32_t name_hat(paper *p, hat *m) {
    qsort(m->runs + 1, m->count - 1, sizeof(run), by_bytes);
    uint32_t number;
    assert_ok(p->job, intern(p->job, &p->hats, m, 2 + m->count * sizeof(run), &number));
    return number;
}

static const hat *hat_of(const paper *p, uint32_t number) {
    return p->hats.keys.items[number].bytes;
}

static void add_run(hat *m, const run *first, const run *then) {
    run joined = {MIN(first->label, then->label), {0}};
    for (size_t state = 0; state < MAX_STATES; state++)
        joined.after[state] = then->after[first->after[state]];
    for (size_t i = 0; i < m->count; i++)
        if (by_bytes(&m->runs[i], &joined) == 0)
            return;
    m->runs[m->count++] = joined;
}

static uint32_t hat_times(paper *p, uint32_t left, uint32_t right) {
    const hat *a = hat_of(p, left), *b = hat_of(p, right);
    hat product = {.parameters = a->parameters | b->parameters};
    if (a->parameters & b->parameters || product.parameters == BOTTOM)
        return name_hat(p, &(hat){.parameters = BOTTOM, .count = 1});
    for (size_t i = 0; i < a->count; i++)
        add_run(&product, &a->runs[i], &b->runs[0]);
    for (size_t i = 1; i < b->count; i++)
        add_run(&product, &a->runs[0], &b->runs[i]);
    return name_hat(p, &product);
}

static bool hat_accepts(const paper *p, uint32_t number) {
    const hat *m = hat_of(p, number);
    bool accepts = m->parameters == bits_low(p->c->rule->parameter_count);
    for (size_t i = 1; i < m->count; i++)
        accepts &= p->rule.machine.accepting[m->runs[i].after[0]] == m->runs[i].label;
    return accepts;
}

#define FOR_MEMBERS(p, m, set)                                                                     \
    for (const uint64_t *m = (p)->sets.keys.items[set].bytes,                                      \
                        *m##_end = m + (p)->sets.keys.items[set].size / 8;                         \
         m < m##_end; m++)

static uint32_t name_set(paper *p, vec_u64 *members) {
    vec_u64_sort_unique(members);
    uint32_t number;
    assert_ok(p->job, intern(p->job, &p->sets, members->items, members->count * 8, &number));
    return number;
}

static uint32_t set_times(paper *p, uint32_t left, uint32_t right) {
    AUTO_FREE vec_u64 members = {0};
    FOR_MEMBERS (p, a, left) {
        FOR_MEMBERS (p, b, right) {
            assert_ok(p->job, VEC_PUSH(p->job, members, hat_times(p, *a, *b)));
        }
    }
    return name_set(p, &members);
}

static run letter_run(const paper *p, size_t position, uint64_t marks, uint8_t label) {
    uint64_t tracks = marks;
    for (size_t i = 0; i < p->rule.letters.count; i++)
        if (naive_holds(p->rule.letters.items[i], &p->c->word, &position, 1, NULL))
            bits_set(&tracks, p->rule.variable_count + i);
    run made = {label, {0}};
    for (uint32_t state = 0; state < p->rule.machine.state_count; state++)
        made.after[state] = (uint8_t)automaton_step(&p->rule.machine, state, &tracks);
    return made;
}

static const tree *new_tree(paper *p, tree shape) {
    tree *made;
    assert_ok(p->job, ARENA_DUPLICATE(p->job, &p->pool, made, &shape, 1));
    return made;
}

static const tree *leaf(paper *p, size_t position, uint8_t label) {
    AUTO_FREE vec_u64 members = {0};
    for (unsigned here = 0; here < 1U << p->c->rule->parameter_count; here++) {
        hat m = {(uint8_t)here,
                 label == UNLABELLED ? 1 : 2,
                 {letter_run(p, position, here << 1, UNLABELLED),
                  letter_run(p, position, here << 1 | 1, label)}};
        assert_ok(p->job, VEC_PUSH(p->job, members, name_hat(p, &m)));
    }
    return new_tree(p, (tree){name_set(p, &members), position, position + 1, 0, NULL});
}

static const tree *node(paper *p, const tree *const *children, size_t count) {
    if (count == 1)
        return children[0];
    tree made = {set_times(p, children[0]->label, children[1]->label), children[0]->from,
                 children[count - 1]->to, count, NULL};
    assert_ok(p->job, ARENA_DUPLICATE(p->job, &p->pool, made.children, children, count));
    return new_tree(p, made);
}

/* Theorem 10, without the bound on the height: merge idempotent runs, or else pairs. */
static const tree *factorize(paper *p, const tree **trees, size_t count) {
    while (count > 1) {
        size_t kept = 0;
        for (size_t from = 0, to; from < count; from = to) {
            uint32_t label = trees[from]->label;
            to = MIN(from + 2, count);
            while (to < count && trees[to - 1]->label == label && trees[to]->label == label &&
                   set_times(p, label, label) == label)
                to++;
            trees[kept++] = node(p, trees + from, to - from);
        }
        count = kept;
    }
    return trees[0];
}

/* The tree of a substring, traced along its two edges. */
static const tree *cut(paper *p, const tree *whole, size_t from, size_t to) {
    if (from <= whole->from && whole->to <= to)
        return whole;
    const tree *parts[3], *inside[CASE_LENGTH];
    size_t part_count = 0, inside_count = 0;
    for (size_t i = 0; i <= whole->count; i++) {
        const tree *child = i < whole->count ? whole->children[i] : NULL;
        if (child && from <= child->from && child->to <= to) {
            inside[inside_count++] = child;
            continue;
        }
        if (inside_count)
            parts[part_count++] = node(p, inside, inside_count);
        inside_count = 0;
        if (child && child->from < to && from < child->to)
            parts[part_count++] = cut(p, child, from, to);
    }
    return factorize(p, parts, part_count);
}

static const tree *lemma_12(paper *p, const tree *unlabelled) {
    const tree *factors[2 * CASE_LABELS + 1];
    size_t count = 0, done = 0;
    for (size_t position = 0; position < p->c->word.length; position++)
        for (size_t i = 0; i < p->c->example_count; i++) {
            if (p->c->examples[i].positions[0] != position)
                continue;
            if (done < position)
                factors[count++] = cut(p, unlabelled, done, position);
            factors[count++] = leaf(p, position, p->c->examples[i].yes);
            done = position + 1;
        }
    if (done < p->c->word.length)
        factors[count++] = cut(p, unlabelled, done, p->c->word.length);
    return factorize(p, factors, count);
}

/* Algorithm 1 from line 5 on, with the call stack for its stack. */
static void algorithm_1(paper *p, uint32_t m, const tree *v, size_t *parameters) {
    for (size_t i = 0; i < CASE_PARAMETERS && !v->count; i++)
        parameters[i] = hat_of(p, m)->parameters >> i & 1 ? v->from : parameters[i];
    if (!v->count || !hat_of(p, m)->parameters)
        return;
    const tree *first = v->children[0], *last = v->children[v->count - 1];
    uint32_t e = 0;
    FOR_MEMBERS (p, member, v->label) {
        e = hat_of(p, *member)->parameters ? e : (uint32_t)*member;
    }
    FOR_MEMBERS (p, m1, first->label) {
        FOR_MEMBERS (p, m2, last->label) {
            if (hat_times(p, v->count > 2 ? hat_times(p, *m1, e) : *m1, *m2) != m)
                continue;
            algorithm_1(p, *m1, first, parameters);
            algorithm_1(p, *m2, last, parameters);
            return;
        }
    }
    fail_msg("the claim in the proof of Lemma 11 does not hold");
}

static bool learn_parameters(paper *p, size_t *parameters) {
    const tree *leaves[CASE_LENGTH] = {0};
    for (size_t position = 0; position < p->c->word.length; position++)
        leaves[position] = leaf(p, position, UNLABELLED);
    const tree *root = lemma_12(p, factorize(p, leaves, p->c->word.length));
    FOR_MEMBERS (p, m, root->label) {
        if (hat_accepts(p, *m)) {
            algorithm_1(p, *m, root, parameters);
            return true;
        }
    }
    return false;
}

static bool compile_if_tiny(paper *p) {
    const educe_rule *rule = p->c->rule;
    const formula *prepared;
    compile_options options = {LETTERS_TESTS, RECORDS_ONE, EDUCE_UNIT_BYTE,
                               .variables = compile_variables(1, rule->parameter_count)};
    assert_ok(p->job, rule_prepare(rule, EDUCE_UNIT_BYTE, &p->store, &prepared));
    assert_ok(p->job, formula_compile(&p->store, prepared, &options, &p->rule));
    return p->rule.machine.state_count <= MAX_STATES;
}

static void the_papers_route_finds_a_fit_exactly_when_educe_does(void **state) {
    educe_job *job = *state;
    rng random = {7};
    int outcomes[2] = {0};
    for (int trial = 0; trial < 400; trial++) {
        random_rule_shape shape = {
            .instances = 1, .parameters = 1 + (trial % 4 == 0), .size = 1 + trial % 3, .reach = 1};
        AUTO(fit_case_release) fit_case c;
        fit_case_draw(job, &random, CASE_BYTES, 1 + rng_below(&random, 80),
                      random_rule(&random, &shape), 10, &c);
        AUTO(paper_release) paper p = {.job = job, .c = &c, .store = {.job = job}};
        if (!compile_if_tiny(&p))
            continue;
        size_t parameters[CASE_PARAMETERS] = {0};
        bool consistent = learn_parameters(&p, parameters);
        outcomes[consistent]++;

        AUTO(index_release) educe_index *index = NULL;
        educe_fit_result *fit;
        assert_ok(job, educe_index_build(job, c.rule, c.data,
                                         &(educe_index_options){.block_size = 1}, &index));
        assert_ok(job, educe_fit(job, index, c.labels, NULL, &fit));
        assert_int_equal(consistent, fit->errors == 0);
        for (size_t i = 0; i < fit->parameter_count && consistent; i++)
            assert_in_range(parameters[i], fit_case_position(&c, fit->parameters[i].first),
                            fit_case_position(&c, fit->parameters[i].last));
        assert_true(!consistent || fit_case_cost(&c, parameters) == 0);
        educe_fit_result_free(fit);
    }
    assert_true(outcomes[false] > 30 && outcomes[true] > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(the_papers_route_finds_a_fit_exactly_when_educe_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
