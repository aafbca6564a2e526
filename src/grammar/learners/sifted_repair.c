/* From a counterexample to a split.
 *
 * Follow the hypothesis along a derivation, and after each step put the name of the class in the
 * place of what has been read. The first of these objects is the counterexample, and on the last
 * the oracle agrees with the hypothesis. So a binary search finds a step at which the answer flips.
 * What surrounds that step is a test that tells the item which was sifted there from its class's
 * name. */
#include "grammar/learners/sifter.h"

/* Parents come before their children, and a node's children are neighbours. */
typedef struct {
    uint32_t function, value, parent, children;
    uint32_t item; /* that the hypothesis sifts here, or SIFT_NONE past a dead one */
    uint32_t name; /* of its class, or SIFT_NONE */
    uint32_t yield;
} step;

typedef struct {
    sifter *sieve;
    signature *sig;
    VEC(step) steps;
    VEC(derivation_item) items;
    vec_u32 values;
    size_t splitting;
} trail;

static void trail_release(trail *path) {
    free(path->steps.items);
    free(path->items.items);
    free(path->values.items);
}

static size_t arity_at(const trail *path, size_t at) {
    return signature_function_of(path->sig, path->steps.items[at].function).arity;
}

static educe_status name_of(educe_job *job, sifter *sieve, uint32_t item, uint32_t *name) {
    uint32_t class = SIFT_NONE;
    if (item != SIFT_NONE)
        TRY(sifter_class_of(job, sieve, item, &class));
    *name = class == SIFT_NONE ? SIFT_NONE : sieve->names.items[class];
    return EDUCE_OK;
}

/* Classes of values: the steps are read from the last to the first. */

/* The children's names if they come from `read` on, and otherwise their yields. */
static void gather_arguments(const trail *path, size_t at, size_t read, uint32_t *arguments) {
    for (size_t i = 0, child = path->steps.items[at].children; i < arity_at(path, at); i++, child++)
        arguments[i] =
            child < read ? path->steps.items[child].yield : path->steps.items[child].name;
}

/* The context of a step when all the later ones have been read, and have classes. */
static educe_status context_at(educe_job *job, trail *path, size_t at, uint32_t *context) {
    step *steps = path->steps.items;
    uint32_t arguments[SIGNATURE_MAX_ARITY];
    steps[at].yield = steps[at].item;
    for (size_t i = at; i--;) {
        gather_arguments(path, i, at + 1, arguments);
        TRY(signature_apply(job, path->sig, steps[i].function, arguments, &steps[i].yield));
    }
    path->values.count = 0;
    for (size_t i = at; i; i = steps[i].parent)
        TRY(VEC_PUSH(job, path->values, (uint32_t)i));
    TRY(signature_identity(job, path->sig, signature_value_sort(path->sig, steps[0].yield),
                           context));
    while (path->values.count) {
        uint32_t child = path->values.items[--path->values.count];
        const step *parent = &steps[steps[child].parent];
        gather_arguments(path, steps[child].parent, at + 1, arguments);
        TRY(signature_extend(job, path->sig, *context, parent->function, arguments,
                             child - parent->children, context));
    }
    return EDUCE_OK;
}

/* `read` is how many steps were taken, the last of them perhaps to a dead item. */
static educe_status read_upwards(educe_job *job, trail *path, size_t *read) {
    bool alive = true;
    for (*read = 0; *read < path->steps.count && alive; ++*read) {
        size_t at = path->steps.count - 1 - *read;
        step *next = &path->steps.items[at];
        uint32_t arguments[SIGNATURE_MAX_ARITY];
        gather_arguments(path, at, 0, arguments);
        TRY(signature_apply(job, path->sig, next->function, arguments, &next->item));
        TRY(name_of(job, path->sieve, next->item, &next->name));
        alive = next->name != SIFT_NONE;
    }
    return EDUCE_OK;
}

/* Classes of contexts: the steps are a chain, and are read from the first to the last. */

static educe_status read_downwards(educe_job *job, trail *path, size_t *read) {
    step *steps = path->steps.items;
    bool alive = true;
    for (*read = 0; *read < path->steps.count && alive; ++*read) {
        step *next = &steps[*read];
        TRY(*read ? signature_extend(job, path->sig, next[-1].name, next[-1].function, &next->value,
                                     0, &next->item)
                  : signature_identity(job, path->sig, signature_value_sort(path->sig, next->value),
                                       &next->item));
        TRY(name_of(job, path->sieve, next->item, &next->name));
        alive = next->name != SIFT_NONE;
    }
    return EDUCE_OK;
}

/* Both sides */

/* The step that is read after so many others, and the rest of the object then, as a test. */
static educe_status test_after(educe_job *job, trail *path, size_t read, const step **found,
                               uint32_t *test) {
    bool kernel = path->sieve->side == BY_KERNELS;
    size_t at = kernel ? path->steps.count - 1 - read : read;
    *found = &path->steps.items[at];
    *test = (*found)->value;
    return kernel ? context_at(job, path, at, test) : EDUCE_OK;
}

static educe_status verdict_after(educe_job *job, trail *path, size_t read, bool *accepted) {
    const step *last;
    uint32_t test;
    TRY(test_after(job, path, read - 1, &last, &test));
    *accepted = false;
    return last->name == SIFT_NONE ? EDUCE_OK
                                   : sifter_ask(job, path->sieve, last->name, test, accepted);
}

/* Splits one class if the hypothesis is wrong along these steps. */
static educe_status repair(educe_job *job, trail *path, bool member, bool *split) {
    size_t right = 0, wrong;
    bool verdict;
    TRY(path->sieve->side == BY_KERNELS ? read_upwards(job, path, &wrong)
                                        : read_downwards(job, path, &wrong));
    TRY(verdict_after(job, path, wrong, &verdict));
    *split = verdict != member;
    if (!*split)
        return EDUCE_OK;
    while (right + 1 < wrong) {
        size_t middle = (right + wrong) / 2;
        TRY(verdict_after(job, path, middle, &verdict));
        *(verdict == member ? &right : &wrong) = middle;
    }
    const step *flipping;
    uint32_t test;
    TRY(test_after(job, path, right, &flipping, &test));
    TRY(sifter_ask(job, path->sieve, flipping->item, test, &verdict));
    if (verdict != member)
        return job_fail(job, EDUCE_BAD_ORACLE,
                        "the teacher's answers contradict its own counterexample");
    return sifter_split(job, path->sieve, flipping->item, test);
}

static educe_status add_children(educe_job *job, void *user, uint32_t function,
                                 const uint32_t *arguments) {
    trail *path = user;
    step *parent = &path->steps.items[path->splitting];
    parent->function = function;
    parent->children = (uint32_t)path->steps.count;
    for (size_t i = 0; i < arity_at(path, path->splitting); i++)
        TRY(VEC_PUSH(job, path->steps,
                     (step){.value = arguments[i], .parent = (uint32_t)path->splitting}));
    return EDUCE_OK;
}

educe_status sifter_agree(educe_job *job, sifter *sieve, token_string object, bool member) {
    AUTO(trail_release) trail path = {sieve, sieve->run->sig, .splitting = 0};
    TRY(learning_check_length(job, sieve->run, object));
    TRY(signature_add_functions(job, path.sig, object));
    TRY(signature_whole_values(job, path.sig, object, &path.values));
    TRY(VEC_PUSH(job, path.steps, (step){.value = path.values.items[0]}));
    for (; path.splitting < path.steps.count; path.splitting++)
        TRY(signature_split(job, path.sig, path.steps.items[path.splitting].value, NULL,
                            add_children, &path));
    for (bool split = true; split;)
        TRY(repair(job, &path, member, &split));
    return EDUCE_OK;
}

educe_status sifter_refute(educe_job *job, sifter *sieve, const hypothesis *guess,
                           derivation_item root) {
    AUTO(trail_release) trail path = {sieve, sieve->run->sig, .splitting = 0};
    TRY(VEC_PUSH(job, path.items, derivation_child(guess->derivations, root, 0)));
    TRY(VEC_PUSH(job, path.steps, (step){0}));
    for (; path.splitting < path.steps.count; path.splitting++) {
        derivation_item item = path.items.items[path.splitting];
        const draft_rule *rule =
            &guess->grammar.rules.items[derivation_rule(guess->derivations, item)];
        uint32_t arguments[SIGNATURE_MAX_ARITY] = {0};
        for (size_t i = 0; i < rule->arity; i++)
            TRY(VEC_PUSH(job, path.items, derivation_child(guess->derivations, item, i)));
        TRY(add_children(job, &path, rule->function, arguments));
    }
    for (bool split = true; split;)
        TRY(repair(job, &path, false, &split));
    return EDUCE_OK;
}
