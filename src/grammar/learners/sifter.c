/* The trees of tests. An item remembers how far down it has come, so a split costs it one query. */
#include "grammar/learners/sifter.h"

void sifter_release(sifter *sieve) {
    free(sieve->nodes.items);
    free(sieve->reached.items);
    free(sieve->names.items);
    free(sieve->admitted.items);
    map_release(&sieve->roots);
    map_release(&sieve->admissions);
    oracle_batch_release(&sieve->batch);
    *sieve = (sifter){0};
}

size_t sifter_bytes(const sifter *sieve) {
    return sieve->nodes.capacity * sizeof(sift_node) + sieve->reached.capacity * sizeof(uint32_t);
}

static educe_status write_query(educe_job *job, sifter *sieve, uint32_t item, uint32_t test,
                                educe_string *text) {
    bool kernel = sieve->side == BY_KERNELS;
    token_string object;
    TRY(signature_plug(job, sieve->run->sig, kernel ? test : item, kernel ? item : test, &object));
    return learning_write(job, sieve->run, object, text);
}

educe_status sifter_ask(educe_job *job, sifter *sieve, uint32_t item, uint32_t test,
                        bool *accepted) {
    educe_string text;
    TRY(write_query(job, sieve, item, test, &text));
    TRY(oracle_ask_one(job, sieve->run->oracle, text.bytes, text.size, accepted));
    return job_progress(job, "queries", learning_queries(sieve->run), 0);
}

/* The leaf's class moves down to the side of `verdict`, and the other side is empty. */
static educe_status branch(educe_job *job, sifter *sieve, uint32_t leaf, uint32_t test,
                           bool verdict) {
    sift_node below[] = {{SIFT_NONE, 0, SIFT_NONE}, {SIFT_NONE, 0, SIFT_NONE}};
    below[verdict].class = sieve->nodes.items[leaf].class;
    TRY(VEC_APPEND(job, sieve->nodes, below, COUNT_OF(below)));
    sieve->nodes.items[leaf] = (sift_node){test, (uint32_t)sieve->nodes.count - 2, SIFT_NONE};
    return EDUCE_OK;
}

/* The first test is whether the item is a member by itself, which the rules need to know anyway. */
static educe_status root_of(educe_job *job, sifter *sieve, uint32_t item, uint32_t *root) {
    signature *sig = sieve->run->sig;
    bool kernel = sieve->side == BY_KERNELS;
    uint32_t sort = kernel ? signature_value_sort(sig, item) : signature_context_sort(sig, item);
    *root = map_get(&sieve->roots, sort);
    if (*root != MAP_NONE)
        return EDUCE_OK;
    *root = (uint32_t)sieve->nodes.count;
    TRY(VEC_PUSH(job, sieve->nodes, (sift_node){SIFT_NONE, 0, SIFT_DEAD}));
    TRY(map_put(job, &sieve->roots, sort, *root));
    if (signature_dimension(sig, sort) > 1)
        return EDUCE_OK;
    uint32_t test;
    TRY(kernel ? signature_identity(job, sig, sort, &test)
               : signature_add_value(job, sig, (token_string){&sort, 1}, &test));
    return branch(job, sieve, *root, test, false);
}

/* As far as the answers are known. If that is not a leaf, `text` is the query that is missing. */
static educe_status descend(educe_job *job, sifter *sieve, uint32_t item, uint32_t *at,
                            educe_string *text) {
    TRY(VEC_RESIZE(job, sieve->reached, MAX(sieve->reached.count, (size_t)item + 1)));
    *at = sieve->reached.items[item] - 1;
    if (*at == SIFT_NONE)
        TRY(root_of(job, sieve, item, at));
    for (sift_node node; (node = sieve->nodes.items[*at]).test != SIFT_NONE;) {
        TRY(write_query(job, sieve, item, node.test, text));
        oracle_verdict verdict = oracle_recall(sieve->run->oracle, text->bytes, text->size);
        if (verdict == ORACLE_UNKNOWN)
            break;
        *at = node.below + (verdict == ORACLE_ACCEPTED);
    }
    sieve->reached.items[item] = *at + 1;
    return EDUCE_OK;
}

educe_status sifter_sift_all(educe_job *job, sifter *sieve, vec_u32 *items) {
    while (items->count) {
        size_t waiting = 0;
        oracle_batch_release(&sieve->batch);
        for (size_t i = 0; i < items->count; i++) {
            uint32_t at;
            educe_string text = {0};
            TRY(descend(job, sieve, items->items[i], &at, &text));
            if (sieve->nodes.items[at].test == SIFT_NONE)
                continue;
            items->items[waiting++] = items->items[i];
            TRY(oracle_batch_add(job, &sieve->batch, text.bytes, text.size));
        }
        items->count = waiting;
        TRY(oracle_batch_ask(job, sieve->run->oracle, &sieve->batch));
        TRY(job_progress(job, "queries", learning_queries(sieve->run), 0));
    }
    return EDUCE_OK;
}

educe_status sifter_leaf_of(educe_job *job, sifter *sieve, uint32_t item, uint32_t *leaf) {
    for (;;) {
        educe_string text;
        TRY(descend(job, sieve, item, leaf, &text));
        if (sieve->nodes.items[*leaf].test == SIFT_NONE)
            return EDUCE_OK;
        TRY(sifter_ask(job, sieve, item, sieve->nodes.items[*leaf].test, &(bool){false}));
    }
}

educe_status sifter_class_of(educe_job *job, sifter *sieve, uint32_t item, uint32_t *class) {
    uint32_t leaf;
    TRY(sifter_leaf_of(job, sieve, item, &leaf));
    uint32_t *found = &sieve->nodes.items[leaf].class;
    if (*found == SIFT_NONE && (sieve->eager || map_get(&sieve->admissions, item) != MAP_NONE)) {
        TRY(VEC_PUSH(job, sieve->names, item));
        *found = (uint32_t)sieve->names.count - 1;
    }
    *class = *found == SIFT_DEAD ? SIFT_NONE : *found;
    return EDUCE_OK;
}

educe_status sifter_split(educe_job *job, sifter *sieve, uint32_t item, uint32_t test) {
    uint32_t leaf;
    bool accepted;
    TRY(sifter_leaf_of(job, sieve, item, &leaf));
    TRY(sifter_ask(job, sieve, item, test, &accepted));
    TRY(branch(job, sieve, leaf, test, !accepted));
    return sifter_class_of(job, sieve, item, &(uint32_t){0});
}

educe_status sifter_find_test(educe_job *job, sifter *sieve, uint32_t first, uint32_t second,
                              uint32_t *test) {
    uint32_t at;
    TRY(root_of(job, sieve, first, &at));
    for (bool verdicts[2] = {false, false}; verdicts[0] == verdicts[1];) {
        *test = sieve->nodes.items[at].test;
        TRY(sifter_ask(job, sieve, first, *test, &verdicts[0]));
        TRY(sifter_ask(job, sieve, second, *test, &verdicts[1]));
        at = sieve->nodes.items[at].below + verdicts[0];
    }
    return EDUCE_OK;
}
