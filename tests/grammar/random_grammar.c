#include "naive_grammar.h"
#include "support/testing.h"

enum {
    MOST_ITEMS = 32
};

typedef struct {
    educe_job *job;
    rng *random;
    random_grammar_kind kind;
    educe_grammar *grammar;
    uint32_t first_token; /* the lexical nonterminals come last */
    grammar_item items[MOST_ITEMS];
    uint32_t count;
} maker;

static uint32_t below(maker *make, uint32_t bound) {
    return rng_below(make->random, bound);
}

static uint32_t some_class(maker *make) {
    static const grammar_range sets[][2] = {{{'a', 'b'}, {'a', 'a'}},
                                            {{'a', 'a'}, {'a', 'a'}},
                                            {{'b', 'b'}, {'b', 'b'}},
                                            {{'b', 'b'}, {' ', ' '}}};
    uint32_t number = 0;
    const grammar_range *set = sets[below(make, make->kind >= RANDOM_LAYOUT ? 4 : 2)];
    assert_ok(make->job, grammar_add_class(make->job, make->grammar, set, 2, false, &number));
    return number;
}

/* A token calls only later tokens, so that it is regular. */
static grammar_item some_item(maker *make, uint32_t head) {
    const educe_grammar *grammar = make->grammar;
    uint32_t lowest = head < make->first_token ? 0 : head + 1;
    uint32_t callee = lowest + below(make, grammar->nonterminals.count - lowest);
    grammar_item item =
        below(make, 5) ? item_token('a' + below(make, 2)) : item_class(some_class(make));
    if (below(make, 5) < 2 && make->kind != RANDOM_RIGHT_LINEAR &&
        callee < grammar->nonterminals.count && grammar->nonterminals.items[callee].dimension == 1)
        item = item_call(callee, REPEAT_ONCE);
    item.repeat = below(make, 4) ? REPEAT_ONCE : 1 + below(make, 3);
    const grammar_item *last = make->count ? &make->items[make->count - 1] : NULL;
    bool continues_literal = last && last->kind == ITEM_TOKEN && item.kind == ITEM_TOKEN &&
                             !last->repeat && !item.repeat;
    item.glued = continues_literal ? below(make, 2) : make->kind == RANDOM_GLUE && !below(make, 3);
    return item;
}

static void insert(maker *make, grammar_item item) {
    uint32_t at = below(make, make->count + 1);
    memmove(make->items + at + 1, make->items + at, (make->count++ - at) * sizeof item);
    make->items[at] = item;
}

static void add_rule(maker *make, uint32_t head) {
    const grammar_nonterminal *all = make->grammar->nonterminals.items;
    uint32_t total = make->grammar->nonterminals.count, children[2], child_count = 0;
    bool has_tuples = make->kind == RANDOM_TUPLES || make->kind == RANDOM_COPYING;
    make->count = 0;
    for (uint32_t left = below(make, has_tuples ? 3 : 4); left; left--) {
        grammar_item item = some_item(make, head);
        make->items[make->count++] = item;
    }
    if (make->kind == RANDOM_RIGHT_LINEAR && below(make, 3))
        make->items[make->count++] = item_call(below(make, total), below(make, 4) == 0);
    for (uint32_t left = has_tuples ? below(make, 3) : 0; left; left--, child_count++) {
        children[child_count] = below(make, total);
        for (uint32_t i = 0; i < all[children[child_count]].dimension; i++)
            for (int copies = make->kind == RANDOM_COPYING && !below(make, 3); copies >= 0;
                 copies--)
                insert(make, item_variable(child_count, i));
    }
    for (uint32_t i = 1; i < all[head].dimension; i++)
        insert(make, item_mark(ITEM_COMMA));
    for (int i = 0; i < 2 && make->kind == RANDOM_CONJUNCTIVE && !below(make, 3); i++) {
        make->items[make->count++] = item_mark(ITEM_AND);
        for (uint32_t left = 1 + below(make, 2); left; left--) {
            grammar_item item = some_item(make, head);
            make->items[make->count++] = item;
        }
    }
    assert_ok(make->job, grammar_add_rule(make->job, make->grammar,
                                          (grammar_rule){head, make->count, child_count,
                                                         make->items, children}));
}

static void add_layout(maker *make) {
    educe_job *job = make->job;
    educe_grammar *grammar = make->grammar;
    grammar_item skips[] = {item_token(' '), item_token('b'), item_token(' ')};
    if (below(make, 5)) {
        assert_ok(job, grammar_add_group(job, grammar, true, &grammar->layout.skip));
        assert_ok(job, grammar_add_sequence(job, grammar, grammar->layout.skip, skips, 1));
        if (!below(make, 3))
            assert_ok(job, grammar_add_sequence(job, grammar, grammar->layout.skip,
                                                skips + below(make, 2), 2));
    }
    for (uint32_t left = below(make, 3); left; left--) {
        uint32_t first = some_class(make);
        assert_ok(job,
                  VEC_PUSH(job, grammar->layout.apart, (grammar_apart){first, some_class(make)}));
    }
    if (below(make, 2))
        grammar->nonterminals.items[make->first_token].except = make->first_token + 1;
    grammar->layout.glued_start = make->kind == RANDOM_GLUE && !below(make, 3);
    grammar->layout.glued_end = make->kind == RANDOM_GLUE && !below(make, 3);
}

educe_grammar *random_grammar(educe_job *job, rng *random, random_grammar_kind kind) {
    maker make = {job, random, .kind = kind};
    assert_ok(job, grammar_new(job, &(alphabet){.unit = EDUCE_GRAMMAR_CHAR}, &make.grammar));
    make.first_token = 1 + below(&make, 4);
    uint32_t count = make.first_token + (kind >= RANDOM_LAYOUT ? 2 : 0);
    for (uint32_t i = 0, number = 0; i < count; i++) {
        bool is_tuple = i && (kind == RANDOM_TUPLES || kind == RANDOM_COPYING);
        const char *name = below(&make, 4) ? NULL : "x";
        assert_ok(job, grammar_add_nonterminal(job, make.grammar, name,
                                               is_tuple ? 1 + below(&make, 3) : 1, &number));
        make.grammar->nonterminals.items[i].lexical = i >= make.first_token;
    }
    for (uint32_t head = 0; head < count; head++)
        for (uint32_t left = 1 + below(&make, 3) + !below(&make, 4); left; left--)
            add_rule(&make, head);
    if (kind >= RANDOM_LAYOUT)
        add_layout(&make);
    assert_ok(job, grammar_validate(job, make.grammar));
    return make.grammar;
}
