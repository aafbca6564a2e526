/* Everything is a template: letters, commas between components, 1 and 2 for the components of a
 * first argument, and 3 and 4 for those of a second. A substructure has no arguments, a context has
 * one, and the sort of either is its number of components. */
#include "support/literal_learners.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ITEMS = 128,
    MAX_NONTERMINALS = 600,
    MAX_VALUES = 1200,
    MAX_SPLITS = 40000,
    MAX_TEXT = 80
};

typedef char text[MAX_TEXT];
typedef unsigned __int128 item_bits;

#define BIT(i) ((item_bits)1 << (i))
#define FOR_EACH(i, set)                                                                           \
    for (size_t i = 0; i < MAX_ITEMS && (set) >> i; i++)                                           \
        if ((set) >> i & 1)

typedef struct {
    text items[MAX_ITEMS];
    size_t count;
} item_set;

/* Sets of contexts and of substructures, one of which names it. */
typedef struct {
    item_bits head, body;
    bool initial, primal;
} nonterminal;

/* A value is a function of others. */
typedef struct {
    size_t value, function, arguments[2];
} split;

/* How a nonterminal derives a value. */
typedef struct {
    const split *by; /* or NULL */
    uint16_t children[2];
} derivation;

typedef struct {
    const literal_task *task;
    /* All there is, up to the size: */
    item_set functions;
    text values[MAX_VALUES];
    size_t value_count, split_count;
    split splits[MAX_SPLITS]; /* smaller values first */
    /* What the learner has seen, and those of them that it makes rules and nonterminals from: */
    item_set substructures, contexts;
    item_bits seen_functions, used_functions, naming_substructures, naming_contexts;
    size_t presented;
    nonterminal nonterminals[MAX_NONTERMINALS];
    size_t nonterminal_count;
    derivation derivations[MAX_VALUES][MAX_NONTERMINALS];
} literal_run;

static size_t add(item_set *set, const char *item) {
    size_t i = 0;
    while (i < set->count && strcmp(set->items[i], item) != 0)
        i++;
    assert(i < MAX_ITEMS);
    if (i == set->count)
        memcpy(set->items[set->count++], item, strlen(item) + 1);
    return i;
}

static size_t count_of(const char *item, const char *symbols) {
    size_t count = 0;
    for (; *item; item++)
        count += strchr(symbols, *item) != NULL;
    return count;
}

static size_t size_of(const char *item) {
    return count_of(item, "abfg");
}

static size_t sort_of(const char *value) {
    return 1 + count_of(value, ",");
}

/* 0 if the template has no such argument. */
static size_t argument_sort(const char *template, size_t argument) {
    return count_of(template, argument ? "34" : "12");
}

static void fill(const char *template, const char *first, const char *second, char *filled) {
    size_t size = 0;
    for (; *template; template ++) {
        bool variable = *template >= '1' && *template <= '4';
        const char *part = !variable ? template : *template <= '2' ? first : second;
        if (*template == '2' || *template == '4')
            part += strcspn(part, ",") + 1;
        size_t length = variable ? strcspn(part, ",") : 1;
        assert(size + length < MAX_TEXT);
        memcpy(filled + size, part, length);
        size += length;
    }
    filled[size] = '\0';
}

/* Signatures */

static bool is_of_trees(const literal_run *run) {
    return !strncmp(run->task->formalism, "tree", strlen("tree"));
}

/* Those of tuples are all that keep the order and leave a gap between an argument's components. */
static void list_functions(literal_run *run) {
    static const char *const lists[][2] = {
        {"regular", "a b a1 b1"},
        {"cfg:binary", "a b 13"},
        {"cfg", "a b 13 a1 b1 1a 1b a1a a1b b1a b1b"},
        {"mcfg:2", "a b 13 1,3 132 1,32 13,2 1,23 13,4 1324 1,324 13,24 132,4 13,42"},
        {"tree:0", "a g1 f13"},
        {"tree:1", "a g, f,1 f1, 132 13,42"}};
    size_t i = 0;
    while (strcmp(lists[i][0], run->task->formalism) != 0)
        i++;
    for (const char *next = lists[i][1]; *next; next += strspn(next, " ")) {
        text function = "";
        memcpy(function, next, strcspn(next, " "));
        next += strlen(function);
        add(&run->functions, function);
    }
}

static size_t find_value(const literal_run *run, const char *value) {
    size_t i = 0;
    while (i < run->value_count && strcmp(run->values[i], value) != 0)
        i++;
    return i;
}

static void add_splits(literal_run *run, size_t function, size_t size, size_t smaller) {
    const char *template = run->functions.items[function];
    size_t sorts[] = {argument_sort(template, 0), argument_sort(template, 1)};
    for (size_t i = 0; i < (sorts[0] ? smaller : 1); i++) {
        size_t first_size = size_of(template) + (sorts[0] ? size_of(run->values[i]) : 0);
        for (size_t j = 0; j < (sorts[1] ? smaller : 1); j++) {
            size_t total = first_size + (sorts[1] ? size_of(run->values[j]) : 0);
            if (total > size || (sorts[0] && sort_of(run->values[i]) != sorts[0]))
                break;
            if (total < size || (sorts[1] && sort_of(run->values[j]) != sorts[1]))
                continue;
            assert(run->value_count < MAX_VALUES && run->split_count < MAX_SPLITS);
            fill(template, run->values[i], run->values[j], run->values[run->value_count]);
            size_t value = find_value(run, run->values[run->value_count]);
            run->value_count += value == run->value_count;
            run->splits[run->split_count++] = (split){value, function, {i, j}};
        }
    }
}

static literal_run *begin(const literal_task *task) {
    literal_run *run = calloc(1, sizeof *run);
    assert(run);
    run->task = task;
    list_functions(run);
    for (size_t size = 1; size <= task->max_size; size++)
        for (size_t f = 0, smaller = run->value_count; f < run->functions.count; f++)
            add_splits(run, f, size, smaller);
    return run;
}

/* SUB(d), CON(d) and FUN(d) */

static bool is_value(const literal_run *run, const char *start, size_t length) {
    text value = "";
    memcpy(value, start, length);
    return find_value(run, value) < run->value_count;
}

typedef struct {
    item_bits substructures, contexts, functions;
    bool values[MAX_VALUES];
} decompositions;

/* The substructure runs from cut 0 to cut 1, and if `pair` also from cut 2 to cut 3. */
static void cut(literal_run *run, const char *object, const size_t *cuts, bool pair,
                decompositions *found) {
    text value = "", context = "";
    size_t last = pair ? 3 : 1, length = strlen(object);
    strncat(context, object, cuts[0]);
    for (size_t i = 0; i < last; i += 2) {
        strncat(value, ",", i);
        strncat(value, object + cuts[i], cuts[i + 1] - cuts[i]);
        strncat(context, i ? "2" : "1", 2);
        strncat(context, object + cuts[i + 1], (i + 1 < last ? cuts[2] : length) - cuts[i + 1]);
    }
    if (find_value(run, value) == run->value_count ||
        (pair && !is_value(run, object + cuts[1], cuts[2] - cuts[1])) ||
        (!strcmp(run->task->formalism, "regular") && cuts[1] < length))
        return;
    found->values[find_value(run, value)] = true;
    found->substructures |= BIT(add(&run->substructures, value));
    found->contexts |= BIT(add(&run->contexts, context));
}

/* As in the library, the functions for strings are a superset: all that have the object's letters.
 */
static decompositions decompose(literal_run *run, const char *object) {
    decompositions found = {0};
    size_t length = strlen(object), cuts[4];
    for (cuts[0] = 0; cuts[0] < length; cuts[0]++) {
        for (cuts[1] = cuts[0] + 1; cuts[1] <= length; cuts[1]++) {
            cut(run, object, cuts, false, &found);
            for (cuts[2] = cuts[1] + 1; cuts[2] <= length; cuts[2]++)
                for (cuts[3] = cuts[2]; cuts[3] <= length; cuts[3]++)
                    cut(run, object, cuts, true, &found);
        }
    }
    for (size_t f = 0; f < run->functions.count && !is_of_trees(run); f++)
        if (count_of(run->functions.items[f], object) == size_of(run->functions.items[f]))
            found.functions |= BIT(f);
    for (const split *by = run->splits; by < run->splits + run->split_count; by++)
        found.functions |= found.values[by->value] ? BIT(by->function) : 0;
    return found;
}

/* The constructions */

static bool is_learner(const literal_run *run, const char *part) {
    return strstr(run->task->learner, part) != NULL;
}

/* Whether the context and the value make a member: for Algorithm 1, a sample. */
static bool accepts(const literal_run *run, const char *context, const char *value) {
    if (argument_sort(context, 0) != sort_of(value))
        return false;
    text whole;
    fill(context, value, "", whole);
    if (!is_learner(run, "substitutable"))
        return run->task->member(run->task->language, whole);
    for (size_t i = 0; i < run->presented; i++)
        if (!strcmp(whole, run->task->samples[i]))
            return true;
    return false;
}

static item_bits contexts_of(const literal_run *run, const char *value) {
    item_bits head = 0;
    for (size_t c = 0; c < run->contexts.count; c++)
        head |= accepts(run, run->contexts.items[c], value) ? BIT(c) : 0;
    return head;
}

static item_bits contexts_accepting(const literal_run *run, item_bits substructures) {
    item_bits head = ~(item_bits)0;
    FOR_EACH(s, substructures)
    head &= contexts_of(run, run->substructures.items[s]);
    return head;
}

static item_bits substructures_accepted(const literal_run *run, item_bits contexts) {
    item_bits body = 0;
    for (size_t s = 0; s < run->substructures.count; s++)
        body |= contexts & ~contexts_accepting(run, BIT(s)) ? 0 : BIT(s);
    return body;
}

/* As in the library, a nonterminal needs something in its head and in its body. */
static void add_nonterminal(literal_run *run, item_bits head, item_bits body, bool primal) {
    assert(run->nonterminal_count < MAX_NONTERMINALS);
    item_bits identity = BIT(add(&run->contexts, "1"));
    bool initial = primal ? (head & identity) != 0 : head == identity;
    if (head && body)
        run->nonterminals[run->nonterminal_count++] = (nonterminal){head, body, initial, primal};
}

static void add_merged_classes(literal_run *run) {
    item_bits placed = 0;
    for (size_t first = 0; first < run->substructures.count; first++) {
        item_bits head = 0, body = ~placed & BIT(first);
        for (item_bits before = 0; body != before;) {
            before = body;
            FOR_EACH(s, body)
            head |= contexts_accepting(run, BIT(s));
            FOR_EACH(c, head)
            body |= substructures_accepted(run, BIT(c));
        }
        placed |= body;
        add_nonterminal(run, head, body, true);
    }
}

static void list_nonterminals(literal_run *run) {
    bool dual = is_learner(run, "dual") || is_learner(run, "context");
    run->nonterminal_count = 0;
    if (is_learner(run, "merged")) {
        add_merged_classes(run);
        return;
    }
    for (size_t i = 0; i < MAX_ITEMS; i++) {
        for (size_t j = run->task->k > 1 ? 0 : i; j <= i; j++) {
            item_bits set = BIT(i) | BIT(j);
            if (!dual && !(set & ~run->naming_substructures))
                add_nonterminal(run, contexts_accepting(run, set), set, true);
            if ((dual || is_learner(run, "combined")) && !(set & ~run->naming_contexts))
                add_nonterminal(run, set, substructures_accepted(run, set), false);
        }
    }
}

/* The contexts that accept some of the products for Algorithm 1, and all of them otherwise. */
static item_bits contexts_for(const literal_run *run, const char *function,
                              const uint16_t *children) {
    item_bits some = 0, all = ~(item_bits)0, bodies[2];
    for (size_t i = 0; i < 2; i++)
        bodies[i] = argument_sort(function, i) ? run->nonterminals[children[i]].body : 1;
    FOR_EACH(first, bodies[0]) {
        FOR_EACH(second, bodies[1]) {
            text product;
            fill(function, run->substructures.items[first], run->substructures.items[second],
                 product);
            item_bits accepting = contexts_of(run, product);
            some |= accepting;
            all &= accepting;
        }
    }
    return is_learner(run, "substitutable") ? some : all;
}

/* The nonterminals that derive an argument of the split, or just one if there is no such argument.
 */
static size_t list_children(const literal_run *run, const split *by, size_t argument,
                            uint16_t *children) {
    size_t count = 0;
    children[0] = 0;
    if (!argument_sort(run->functions.items[by->function], argument))
        return 1;
    for (size_t i = 0; i < run->nonterminal_count; i++)
        if (run->derivations[by->arguments[argument]][i].by)
            children[count++] = (uint16_t)i;
    return count;
}

static void apply_rules(literal_run *run, derivation way, item_bits contexts) {
    for (size_t i = 0; contexts && i < run->nonterminal_count; i++) {
        item_bits head = run->nonterminals[i].head;
        bool stands =
            is_learner(run, "substitutable") ? (head & contexts) != 0 : !(head & ~contexts);
        if (stands && !run->derivations[way.by->value][i].by)
            run->derivations[way.by->value][i] = way;
    }
}

static void construct(literal_run *run) {
    list_nonterminals(run);
    size_t count = run->nonterminal_count + 1;
    struct {
        item_bits contexts;
        size_t applied_to; /* the last value, plus 1; 0 until the contexts are known */
    } *rules = calloc(run->functions.count * count * count, sizeof *rules), *rule;
    assert(rules);
    memset(run->derivations, 0, run->value_count * sizeof run->derivations[0]);
    for (const split *by = run->splits; by < run->splits + run->split_count; by++) {
        uint16_t firsts[MAX_NONTERMINALS], seconds[MAX_NONTERMINALS];
        size_t first_count = list_children(run, by, 0, firsts);
        size_t pairs = first_count * list_children(run, by, 1, seconds);
        for (size_t i = 0; run->used_functions & BIT(by->function) && i < pairs; i++) {
            derivation way = {by, {firsts[i % first_count], seconds[i / first_count]}};
            rule = &rules[(by->function * count + way.children[0]) * count + way.children[1]];
            if (!rule->applied_to)
                rule->contexts =
                    contexts_for(run, run->functions.items[by->function], way.children);
            if (rule->applied_to != by->value + 1)
                apply_rules(run, way, rule->contexts);
            rule->applied_to = by->value + 1;
        }
    }
    free(rules);
}

/* An initial nonterminal that derives the value, or else their number. */
static size_t start_for(const literal_run *run, size_t value) {
    size_t i = 0;
    while (i < run->nonterminal_count &&
           !(run->nonterminals[i].initial && run->derivations[value][i].by))
        i++;
    return i;
}

static bool derives(const literal_run *run, size_t value) {
    return start_for(run, value) < run->nonterminal_count;
}

/* Algorithms 1, 2 and 4 */

static void learn_from_samples(literal_run *run) {
    const literal_task *task = run->task;
    for (size_t step = 0; step <= task->sample_count; step++) {
        if (step < task->sample_count)
            run->seen_functions |= decompose(run, task->samples[run->presented++]).functions;
        bool missed = is_learner(run, "merged");
        for (size_t i = 0; i < run->presented; i++)
            missed |= !derives(run, find_value(run, task->samples[i]));
        if (missed) {
            run->used_functions = run->seen_functions;
            run->naming_substructures = BIT(run->substructures.count) - 1;
            run->naming_contexts = BIT(run->contexts.count) - 1;
        }
        if (missed || (!is_learner(run, "substitutable") && step < task->sample_count))
            construct(run);
    }
}

/* Algorithms 3 and 5 */

static const char *only_item(const item_set *set, item_bits bits) {
    size_t i = 0;
    while (!(bits >> i & 1))
        i++;
    return set->items[i];
}

/* WITNESSP and WITNESSD, which agree on a nonterminal of the other's kind for section 6.6. The
 * context rejects what the nonterminal derives here. */
static void witness(literal_run *run, size_t value, size_t symbol, const char *context) {
    derivation way = run->derivations[value][symbol];
    const char *function = run->functions.items[way.by->function], *arguments[2] = {"", ""};
    size_t arity = !!argument_sort(function, 0) + !!argument_sort(function, 1);
    for (size_t i = 0; i < arity; i++) {
        const nonterminal *child = &run->nonterminals[way.children[i]];
        const char *yield = run->values[way.by->arguments[i]];
        arguments[i] = child->primal ? only_item(&run->substructures, child->body) : yield;
        const char *own = only_item(&run->contexts, child->head);
        if (!child->primal && !accepts(run, own, yield)) {
            witness(run, way.by->arguments[i], way.children[i], own);
            return;
        }
    }
    text product, inner;
    fill(function, arguments[0], arguments[1], product);
    for (size_t i = arity; accepts(run, context, product) && i--;) {
        arguments[i] = run->values[way.by->arguments[i]];
        fill(function, arguments[0], arguments[1], product);
        if (accepts(run, context, product))
            continue;
        arguments[i] = sort_of(arguments[i]) == 1 ? "1" : "1,2";
        fill(function, arguments[0], arguments[1], product);
        fill(context, product, "", inner);
        witness(run, way.by->arguments[i], way.children[i], inner);
        return;
    }
    add(&run->contexts, context);
    for (size_t i = 0; i < arity; i++)
        add(&run->substructures, arguments[i]);
}

/* The smallest object that the hypothesis is wrong about, or else the number of values. */
static size_t find_counterexample(const literal_run *run) {
    for (size_t value = 0; value < run->value_count; value++)
        if (size_of(run->values[value]) <= run->task->max_counterexample &&
            derives(run, value) != accepts(run, "1", run->values[value]))
            return value;
    return run->value_count;
}

static void learn_from_a_teacher(literal_run *run) {
    for (size_t value; (value = find_counterexample(run)) < run->value_count; construct(run)) {
        if (derives(run, value)) {
            size_t tests = run->contexts.count + run->substructures.count;
            witness(run, value, start_for(run, value), "1");
            assert(run->contexts.count + run->substructures.count > tests); /* Lemmas 7 and 12 */
            continue;
        }
        decompositions found = decompose(run, run->values[value]);
        run->used_functions |= found.functions;
        run->naming_substructures |= found.substructures;
        run->naming_contexts |= found.contexts;
    }
}

void literal_learn(const literal_task *task, literal_visit visit, void *user) {
    literal_run *run = begin(task);
    if (task->sample_count)
        learn_from_samples(run);
    else
        learn_from_a_teacher(run);
    for (size_t value = 0; value < run->value_count; value++)
        if (sort_of(run->values[value]) == 1)
            visit(user, run->values[value], derives(run, value));
    free(run);
}

void literal_list(const literal_task *task, literal_visit visit, void *user) {
    literal_run *run = begin(task);
    for (size_t value = 0; value < run->value_count; value++)
        if (sort_of(run->values[value]) == 1)
            visit(user, run->values[value], task->member(task->language, run->values[value]));
    free(run);
}
