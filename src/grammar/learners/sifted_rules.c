/* The rules between classes. A function of the names of classes of values is sifted to find the
 * left side. The name of a class of contexts, around a function, is sifted to find the right side.
 */
#include "grammar/learners/sifter.h"

enum {
    SIFTED_AT_ONCE = 8192
};

static const double MAX_CANDIDATES = 2e7; /* each is kept, in about 100 bytes */

typedef struct {
    sifter *sieve;
    signature *sig;
    draft *grammar;  /* NULL while the candidates are only sifted */
    digraph classes; /* from a shape to those of its classes that take part */
    vec_u32 waiting;
} rule_search;

static void rule_search_release(rule_search *search) {
    digraph_release(&search->classes);
    free(search->waiting.items);
}

static uint32_t sort_of_class(const sifter *sieve, size_t class) {
    uint32_t name = sieve->names.items[class];
    return sieve->side == BY_KERNELS ? signature_value_sort(sieve->run->sig, name)
                                     : signature_context_sort(sieve->run->sig, name);
}

static size_t classes_of_shape(const rule_search *search, uint32_t shape) {
    const digraph *classes = &search->classes;
    return shape < classes->count ? classes->first[shape + 1] - classes->first[shape] : 0;
}

static double choices_of_classes(const rule_search *search, signature_function function) {
    double choices = 1;
    for (size_t i = 0; i < function.arity; i++)
        choices *= (double)classes_of_shape(search, function.argument_shapes[i]);
    return choices;
}

static educe_status group_classes(educe_job *job, rule_search *search) {
    size_t shapes = 0;
    digraph_release(&search->classes);
    search->classes = (digraph){0};
    for (uint32_t class = 0; class < search->sieve->names.count; class ++) {
        uint32_t shape = signature_shape_of(search->sig, sort_of_class(search->sieve, class));
        shapes = MAX(shapes, (size_t)shape + 1);
        TRY(digraph_add(job, &search->classes, shape, class));
    }
    return digraph_finish(job, &search->classes, shapes);
}

static double count_candidates(const rule_search *search) {
    double candidates = 0;
    for (uint32_t function = 0; function < signature_function_count(search->sig); function++)
        candidates += choices_of_classes(search, signature_function_of(search->sig, function));
    return candidates;
}

educe_status sifter_count_candidates(educe_job *job, sifter *sieve, double *candidates) {
    AUTO(rule_search_release) rule_search search = {sieve, sieve->run->sig, .grammar = NULL};
    TRY(group_classes(job, &search));
    *candidates = count_candidates(&search);
    return EDUCE_OK;
}

/* `symbol` is DRAFT_NONE if the item has no class, or only waits to be sifted. */
static educe_status symbol_of(educe_job *job, rule_search *search, uint32_t item,
                              uint32_t *symbol) {
    *symbol = DRAFT_NONE;
    if (!search->grammar) {
        TRY(VEC_PUSH(job, search->waiting, item));
        return search->waiting.count < SIFTED_AT_ONCE
                   ? EDUCE_OK
                   : sifter_sift_all(job, search->sieve, &search->waiting);
    }
    uint32_t class;
    TRY(sifter_class_of(job, search->sieve, item, &class));
    *symbol = class == SIFT_NONE ? DRAFT_NONE : class + 1;
    return EDUCE_OK;
}

static educe_status try_product(educe_job *job, rule_search *search, uint32_t number,
                                uint64_t choice) {
    signature_function function = signature_function_of(search->sig, number);
    uint32_t children[SIGNATURE_MAX_ARITY], names[SIGNATURE_MAX_ARITY], product, head;
    for (size_t i = 0; i < function.arity; i++) {
        uint32_t shape = function.argument_shapes[i];
        size_t count = classes_of_shape(search, shape);
        uint32_t class = search->classes.target[search->classes.first[shape] + choice % count];
        choice /= count;
        children[i] = class + 1;
        names[i] = search->sieve->names.items[class];
    }
    TRY(signature_apply(job, search->sig, number, names, &product));
    TRY(symbol_of(job, search, product, &head));
    return head == DRAFT_NONE ? EDUCE_OK
                              : draft_add_rule(job, search->grammar, head, number, children);
}

/* The one constant is the empty string, which is also the first test. */
static educe_status try_extension(educe_job *job, rule_search *search, uint32_t function,
                                  uint32_t class) {
    sifter *sieve = search->sieve;
    uint32_t name = sieve->names.items[class], empty = sieve->nodes.items[0].test, child = 0;
    bool stands;
    if (signature_function_of(search->sig, function).arity) {
        uint32_t extended;
        TRY(signature_extend(job, search->sig, name, function, &empty, 0, &extended));
        TRY(symbol_of(job, search, extended, &child));
        stands = child != DRAFT_NONE;
    } else {
        TRY(sifter_ask(job, sieve, name, empty, &stands));
    }
    return stands && search->grammar
               ? draft_add_rule(job, search->grammar, class + 1, function, &child)
               : EDUCE_OK;
}

static educe_status try_candidates(educe_job *job, rule_search *search) {
    bool kernel = search->sieve->side == BY_KERNELS;
    for (uint32_t number = 0; number < signature_function_count(search->sig); number++) {
        signature_function function = signature_function_of(search->sig, number);
        uint64_t choices = kernel ? (uint64_t)choices_of_classes(search, function)
                                  : classes_of_shape(search, function.shape);
        for (uint64_t choice = 0; choice < choices; choice++) {
            TRY(kernel ? try_product(job, search, number, choice)
                       : try_extension(job, search, number, (uint32_t)choice));
            if (choice % 1024 == 0)
                TRY(job_progress(job, "queries", learning_queries(search->sieve->run), 0));
        }
    }
    return sifter_sift_all(job, search->sieve, &search->waiting);
}

static educe_status add_symbols(educe_job *job, sifter *sieve, draft *grammar) {
    signature *sig = sieve->run->sig;
    for (size_t class = 0; class < sieve->names.count; class ++) {
        uint32_t sort = sort_of_class(sieve, class), symbol, identity, first;
        TRY(draft_add_nonterminal(job, grammar, sort, &symbol));
        if (signature_dimension(sig, sort) > 1)
            continue;
        bool initial;
        TRY(signature_identity(job, sig, sort, &identity));
        if (sieve->side == BY_KERNELS) {
            TRY(sifter_ask(job, sieve, sieve->names.items[class], identity, &initial));
        } else {
            TRY(sifter_class_of(job, sieve, identity, &first));
            initial = first == class;
        }
        if (initial)
            TRY(draft_add_unit(job, grammar, DRAFT_START, symbol));
    }
    return EDUCE_OK;
}

educe_status sifter_find_rules(educe_job *job, sifter *sieve, draft *grammar) {
    AUTO(rule_search_release) rule_search search = {sieve, sieve->run->sig, .grammar = NULL};
    TRY(sifter_seat_admitted(job, sieve));
    /* An eager sifter may meet new classes on the way, which bring new candidates. */
    for (size_t classes = SIZE_MAX; classes != sieve->names.count;) {
        classes = sieve->names.count;
        TRY(group_classes(job, &search));
        if (count_candidates(&search) > MAX_CANDIDATES)
            return job_fail(job, EDUCE_LIMIT, "there are %.2g rules to sift, and the limit is %.0g",
                            count_candidates(&search), MAX_CANDIDATES);
        search.grammar = NULL;
        TRY(try_candidates(job, &search));
        draft_release(grammar);
        TRY(draft_init(job, search.sig, grammar));
        search.grammar = grammar;
        TRY(add_symbols(job, sieve, grammar));
        TRY(try_candidates(job, &search));
    }
    return EDUCE_OK;
}
