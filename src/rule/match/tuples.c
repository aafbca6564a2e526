/* Each variable is searched for with the later ones quantified away. So every position that a
 * search finds leads to a tuple, and no time goes into dead ends (Theorem 13). */
#include "rule/match/tuples.h"

#include "rule/stream/unquantify.h"

typedef struct {
    tuple_lister *lister;
    tuple_fn receive;
    void *context;
    uint64_t tuple[FORMULA_MAX_LOCALS];
    uint32_t known;
    bool stopped;
} listing;

educe_status tuples_plan(educe_job *job, stream_program *program, const formula *listed,
                         uint32_t arity, tuple_lister *lister, const formula **firsts) {
    formula_store *store = program->lower.store;
    *lister = (tuple_lister){.data = program->data, .arity = arity};
    for (uint32_t variable = arity - 1; variable > 0; variable--) {
        TRY(tuple_search_new(job, program, listed, variable + 1, &lister->searches[variable]));
        listed = formula_exists(store, variable, listed);
        TRY(formula_check(store));
    }
    return formula_unquantify(store, listed, firsts);
}

educe_status tuples_attach(educe_job *job, tuple_lister *lister, const stored_planes *planes) {
    for (uint32_t variable = 1; variable < lister->arity; variable++)
        TRY(tuple_search_attach(job, lister->searches[variable], planes));
    return EDUCE_OK;
}

void tuples_release(tuple_lister *lister) {
    for (uint32_t variable = 1; variable < lister->arity; variable++)
        tuple_search_free(lister->searches[variable]);
}

static educe_status collect(educe_job *job, void *ordinals, uint64_t ordinal) {
    return VEC_PUSH(job, *(vec_u64 *)ordinals, ordinal);
}

static educe_status extend(educe_job *job, void *context, uint64_t ordinal);

/* A search goes by ordinals, which a sort or a reverse strand puts out of file order. */
static educe_status search_in_file_order(educe_job *job, listing *list, tuple_search *search) {
    const educe_data *data = list->lister->data;
    AUTO_FREE vec_u64 found = {0};
    TRY(tuple_search_run(job, search, list->tuple,
                         (tuple_visitor){collect, &found, &list->stopped}));
    for (size_t i = 0; i < found.count; i++)
        found.items[i] = sequence_place_of(data, found.items[i]);
    VEC_SORT(found, compare_u64);
    for (size_t i = 0; i < found.count && !list->stopped; i++)
        TRY(extend(job, list, sequence_ordinal_at_place(data, found.items[i])));
    return EDUCE_OK;
}

static educe_status extend(educe_job *job, void *context, uint64_t ordinal) {
    listing *list = context;
    const tuple_lister *lister = list->lister;
    list->tuple[list->known] = ordinal;
    if (list->known + 1 == lister->arity)
        return list->receive(job, list->context, list->tuple, &list->stopped);
    tuple_search *search = lister->searches[++list->known];
    TRY(lister->in_file_order ? search_in_file_order(job, list, search)
                              : tuple_search_run(job, search, list->tuple,
                                                 (tuple_visitor){extend, list, &list->stopped}));
    list->known--;
    return EDUCE_OK;
}

educe_status tuples_list(educe_job *job, tuple_lister *lister, uint64_t first, tuple_fn receive,
                         void *context) {
    listing list = {.lister = lister, .receive = receive, .context = context};
    return extend(job, &list, first);
}
