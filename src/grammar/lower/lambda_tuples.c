/* From a second-order ACG to tuples of strings, so that the one parser serves it too.
 *
 * Some variables of a normal term are its interface: those bound at its top, or at the top of an
 * argument of such a variable. Later reductions can replace only them. The rest of the term falls
 * into fragments, which never change: trees with a hole wherever an interface variable is the head.
 * A fragment with k holes is k + 1 strings in Polish notation. The term's shape has, in its place,
 *
 *     FRAGMENT(k) string0 hole1 string1 ... holek stringk
 *
 * A type has finitely many shapes. Each nonterminal is split by shape, and each rule is normalised
 * once for every choice of its children's shapes; reading off the result gives the head's shape and
 * the template. A binder that ends up inside a fragment is tied to its variable by copying a name.
 */
#include "grammar/form/lambda.h"
#include "grammar/lower/lower.h"

/* Constants of shapes: a fragment with its number of holes, or a child's component. */
#define FRAGMENT UINT32_C(0xc0000000)
#define COMPONENT UINT32_C(0x80000000)

/* The size of a term bounds the recursion over it. */
enum {
    MAX_TERM_SIZE = 4000,
    MAX_COMBINATIONS = 1000000
};

typedef struct {
    educe_job *job;
    const educe_grammar *source;
    educe_grammar *grammar;
    uint32_t name;   /* the nonterminal of all names; the split ones follow the start after it */
    interner shapes; /* a nonterminal of the source, and then a term */
    vec_u32 *splits; /* by nonterminal of the source: its shapes */
    size_t combinations;
    /* Of the rule being read off: */
    vec_u32 term, normal, shape, children;
    grammar_items items;
    vec_u32 binders; /* the child that names each, or GRAMMAR_NONE for the interface */
    size_t at;
    uint32_t components;
} lambda_lowering;

static void lowering_release(lambda_lowering *work) {
    educe_grammar_free(work->grammar);
    interner_release(&work->shapes);
    for (size_t i = 0; work->splits && i < work->source->nonterminals.count; i++)
        free(work->splits[i].items);
    free(work->splits);
    free(work->term.items);
    free(work->normal.items);
    free(work->shape.items);
    free(work->children.items);
    free(work->items.items);
    free(work->binders.items);
}

static educe_status fail_size(educe_job *job) {
    return job_fail(job, EDUCE_LIMIT,
                    "the terms of a nonterminal take too many forms: is the grammar well typed?");
}

static uint32_t split_of(const lambda_lowering *work, uint32_t shape) {
    return work->grammar->start + 1 + shape;
}

static educe_status emit(lambda_lowering *work, grammar_item item) {
    return VEC_PUSH(work->job, work->items, item);
}

static uint32_t head_of(const lambda_lowering *work, size_t *arguments) {
    for (*arguments = 0; work->normal.items[work->at + *arguments] == TOKEN_APPLY;)
        ++*arguments;
    return work->normal.items[work->at + *arguments];
}

static uint32_t *binder_of(const lambda_lowering *work, uint32_t variable) {
    return &work->binders.items[work->binders.count - 1 - (variable - TOKEN_BOUND)];
}

static bool is_interface(const lambda_lowering *work, uint32_t token) {
    return token_is_bound(token) && *binder_of(work, token) == GRAMMAR_NONE;
}

static educe_status begin_component(lambda_lowering *work) {
    if (work->components == GRAMMAR_MAX_DIMENSION)
        return fail_size(work->job);
    if (work->components)
        TRY(emit(work, item_mark(ITEM_COMMA)));
    return VEC_PUSH(work->job, work->shape, COMPONENT + work->components++);
}

static educe_status read_interface(lambda_lowering *work);

/* Reads a term into the fragment that has `*holes` so far. */
static educe_status read_inside(lambda_lowering *work, uint32_t *holes) {
    size_t arguments = 0;
    uint32_t head = head_of(work, &arguments);
    if (is_interface(work, head)) {
        ++*holes;
        TRY(read_interface(work));
        return begin_component(work);
    }
    work->at += arguments + 1;
    size_t own_arguments = head >= FRAGMENT ? 2 * (head - FRAGMENT) + 1 : 0;
    for (size_t i = own_arguments; i < arguments; i++)
        TRY(emit(work, item_token(TOKEN_APPLY)));
    if (head == TOKEN_LAMBDA) {
        TRY(emit(work, item_token(TOKEN_LAMBDA)));
        TRY(emit(work, item_variable(work->children.count, 0)));
        TRY(VEC_PUSH(work->job, work->binders, (uint32_t)work->children.count));
        TRY(VEC_PUSH(work->job, work->children, work->name));
        TRY(read_inside(work, holes));
        work->binders.count--;
    } else if (token_is_bound(head)) {
        TRY(emit(work, item_variable(*binder_of(work, head), 0)));
    } else if (head < COMPONENT) {
        TRY(emit(work, item_token(head)));
    } else if (head < FRAGMENT) {
        uint32_t number = head - COMPONENT;
        TRY(emit(work,
                 item_variable(number / GRAMMAR_MAX_DIMENSION, number % GRAMMAR_MAX_DIMENSION)));
    }
    while (arguments--)
        TRY(read_inside(work, holes));
    return EDUCE_OK;
}

static educe_status read_fragment(lambda_lowering *work) {
    size_t from = work->shape.count;
    uint32_t holes = 0;
    TRY(begin_component(work));
    TRY(read_inside(work, &holes));
    size_t moved = work->shape.count - from, applications = 2 * holes + 1;
    TRY(VEC_RESIZE(work->job, work->shape, work->shape.count + applications + 1));
    uint32_t *fragment = work->shape.items + from;
    memmove(fragment + applications + 1, fragment, moved * sizeof *fragment);
    for (size_t i = 0; i <= applications; i++)
        fragment[i] = i < applications ? TOKEN_APPLY : FRAGMENT + holes;
    return EDUCE_OK;
}

static educe_status read_interface(lambda_lowering *work) {
    size_t arguments = 0;
    uint32_t head = head_of(work, &arguments);
    if (head == TOKEN_LAMBDA) {
        work->at++;
        TRY(VEC_PUSH(work->job, work->shape, head));
        TRY(VEC_PUSH(work->job, work->binders, GRAMMAR_NONE));
        TRY(read_interface(work));
        work->binders.count--;
        return EDUCE_OK;
    }
    if (!is_interface(work, head))
        return read_fragment(work);
    uint32_t variable = TOKEN_BOUND;
    for (uint32_t inner = TOKEN_BOUND; inner < head; inner++)
        variable += is_interface(work, inner);
    TRY(VEC_APPEND(work->job, work->shape, work->normal.items + work->at, arguments));
    TRY(VEC_PUSH(work->job, work->shape, variable));
    work->at += arguments + 1;
    while (arguments--)
        TRY(read_interface(work));
    return EDUCE_OK;
}

/* Appends a child's shape to the term. One without strings has a single, empty component, which is
 * put at the front of the template. */
static educe_status substitute(lambda_lowering *work, uint32_t shape) {
    interned key = work->shapes.keys.items[shape];
    uint32_t child = work->children.count;
    bool has_strings = false;
    for (size_t i = 1; i < key.size / sizeof(uint32_t); i++) {
        uint32_t token = ((const uint32_t *)key.bytes)[i];
        bool is_string = token >= COMPONENT && token < FRAGMENT;
        TRY(VEC_PUSH(work->job, work->term,
                     token + (is_string ? child * GRAMMAR_MAX_DIMENSION : 0)));
        has_strings |= is_string;
    }
    TRY(VEC_PUSH(work->job, work->children, split_of(work, shape)));
    return has_strings ? EDUCE_OK : emit(work, item_variable(child, 0));
}

/* `chosen` has a shape for each call. A rule whose head is GRAMMAR_NONE is for the new start. */
static educe_status add_instance(lambda_lowering *work, const grammar_rule *rule,
                                 const uint32_t *chosen) {
    educe_job *job = work->job;
    work->term.count = work->normal.count = work->shape.count = work->children.count = 0;
    work->items.count = work->at = work->components = 0;
    for (size_t i = 0; i < rule->item_count; i++)
        TRY(rule->items[i].kind == ITEM_CALL ? substitute(work, *chosen++)
                                             : VEC_PUSH(job, work->term, rule->items[i].value));
    if (work->term.count > MAX_TERM_SIZE || ++work->combinations > MAX_COMBINATIONS)
        return fail_size(job);
    TRY(lambda_normalise(job, work->term.items, work->term.count, &work->normal));
    uint32_t head = work->grammar->start, shape = 0, known = work->shapes.keys.count;
    if (rule->head == GRAMMAR_NONE) {
        TRY(read_fragment(work));
    } else {
        TRY(VEC_PUSH(job, work->shape, rule->head));
        TRY(read_interface(work));
        TRY(intern(job, &work->shapes, work->shape.items, work->shape.count * sizeof shape,
                   &shape));
        head = split_of(work, shape);
    }
    if (work->shapes.keys.count > known) {
        TRY(grammar_add_nonterminal(job, work->grammar,
                                    work->source->nonterminals.items[rule->head].name,
                                    MAX(work->components, 1), &head));
        TRY(VEC_PUSH(job, work->splits[rule->head], shape));
    }
    return grammar_add_rule(job, work->grammar,
                            (grammar_rule){head, work->items.count, work->children.count,
                                           work->items.items, work->children.items});
}

/* Every choice of shapes up to `newest` that includes it, so that each choice comes once. */
static educe_status choose_shapes(lambda_lowering *work, const grammar_rule *rule, size_t from,
                                  uint32_t newest, bool has_newest, vec_u32 *chosen) {
    while (from < rule->item_count && rule->items[from].kind != ITEM_CALL)
        from++;
    if (from == rule->item_count && (has_newest || !chosen->count))
        return add_instance(work, rule, chosen->items);
    if (from == rule->item_count)
        return ++work->combinations > MAX_COMBINATIONS ? fail_size(work->job) : EDUCE_OK;
    const vec_u32 *splits = &work->splits[rule->items[from].value];
    for (size_t i = 0; i < splits->count && splits->items[i] <= newest; i++) {
        TRY(VEC_PUSH(work->job, *chosen, splits->items[i]));
        TRY(choose_shapes(work, rule, from + 1, newest, has_newest || splits->items[i] == newest,
                          chosen));
        chosen->count--;
    }
    return job_check(work->job);
}

static educe_status split_rules(lambda_lowering *work) {
    const educe_grammar *source = work->source;
    AUTO_FREE vec_u32 chosen = {0};
    AUTO(digraph_release) digraph users = {0};
    AUTO_FREE uint32_t *last_user = NULL;
    TRY(ALLOCATE(work->job, last_user, source->nonterminals.count));
    for (uint32_t i = 0; i < source->rules.count; i++) {
        const grammar_rule *rule = &source->rules.items[i];
        if (rule->item_count > MAX_TERM_SIZE)
            return fail_size(work->job);
        if (!grammar_rule_has(rule, ITEM_CALL))
            TRY(add_instance(work, rule, NULL));
        for (size_t k = 0; k < rule->item_count; k++) {
            if (rule->items[k].kind == ITEM_CALL && last_user[rule->items[k].value] != i + 1) {
                last_user[rule->items[k].value] = i + 1;
                TRY(digraph_add(work->job, &users, rule->items[k].value, i));
            }
        }
    }
    TRY(digraph_finish(work->job, &users, source->nonterminals.count));
    grammar_item whole = item_call(source->start, REPEAT_ONCE);
    for (uint32_t shape = 0; shape < work->shapes.keys.count; shape++) {
        uint32_t nonterminal = *(const uint32_t *)work->shapes.keys.items[shape].bytes;
        DIGRAPH_EACH (&users, nonterminal, user)
            TRY(choose_shapes(work, &source->rules.items[user], 0, shape, false, &chosen));
        if (nonterminal == source->start)
            TRY(add_instance(work, &(grammar_rule){GRAMMAR_NONE, 1, .items = &whole}, &shape));
    }
    return EDUCE_OK;
}

educe_status grammar_lower_lambda(educe_job *job, const educe_grammar *grammar,
                                  educe_grammar **out) {
    AUTO(lowering_release) lambda_lowering work = {.job = job, .source = grammar};
    TRY(ALLOCATE(job, work.splits, grammar->nonterminals.count));
    TRY(grammar_new(job, &grammar->letters, &work.grammar));
    grammar_item any_name = item_class(0);
    grammar_range names = {TOKEN_BOUND, INT32_MAX};
    TRY(intern(job, &work.grammar->classes, &names, sizeof names, &any_name.value));
    TRY(grammar_add_group(job, work.grammar, false, &work.name));
    TRY(grammar_add_sequence(job, work.grammar, work.name, &any_name, 1));
    TRY(grammar_add_group(job, work.grammar, false, &work.grammar->start));
    TRY(split_rules(&work));
    TRY(grammar_prefer_calls(job, work.grammar));
    *out = TAKE(work.grammar);
    return EDUCE_OK;
}

educe_status lambda_name_variables(educe_job *job, const uint32_t *term, size_t count,
                                   vec_u32 *named) {
    AUTO_FREE lambda_node *nodes = NULL;
    TRY(ALLOCATE(job, nodes, count + 1));
    TRY(lambda_link(job, term, count, nodes));
    for (uint32_t i = 0; i < count; i++) {
        TRY(VEC_PUSH(job, *named, token_is_bound(term[i]) ? TOKEN_BOUND + nodes[i].link : term[i]));
        if (term[i] == TOKEN_LAMBDA)
            TRY(VEC_PUSH(job, *named, TOKEN_BOUND + i));
    }
    return EDUCE_OK;
}
