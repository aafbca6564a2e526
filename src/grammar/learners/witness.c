/* WITNESSP and WITNESSD as one search down a derivation of a rejected object.
 *
 * At each node there is a context that rejects the node's yield, and that is in the head of its
 * nonterminal or accepts its kernel. If the yield of a dual child fails one of that child's own
 * contexts, the search moves there. Otherwise the primal children are replaced by their kernels. If
 * the context rejects that too, the node's rule is incorrect, and the context and the dual
 * children's yields show it. Otherwise the yields are put back from right to left, and the search
 * moves to the child at which the answer flips. */
#include "grammar/learners/construction.h"

typedef struct {
    derivation_item item; /* its rule has a function */
    table_nonterminal nonterminal;
    uint32_t yield;
    bool by_kernel; /* the kernel stands in for the yield */
} witness_child;

typedef struct {
    const construction *built;
    const hypothesis *guess;
    derivation_item item;
    uint32_t context, function;
    size_t arity;
    witness_child children[SIGNATURE_MAX_ARITY];
    uint32_t arguments[SIGNATURE_MAX_ARITY];
} witness_search;

/* A nonterminal of the construction that has this body and derives what the symbol does. */
static table_nonterminal nonterminal_between(const construction *built, uint32_t body,
                                             uint32_t symbol) {
    token_string heads = interned_tokens(&built->head_sets, map_get(&built->set_of_symbol, symbol));
    const table_nonterminal *found = built->nonterminals.items;
    while (found->body != body ||
           !bsearch(&found->head, heads.tokens, heads.count, sizeof *heads.tokens, compare_u32))
        found++;
    return *found;
}

static void read_node(witness_search *search) {
    const deriver *derivation = search->guess->derivations;
    const draft_rule *rule =
        &search->guess->grammar.rules.items[derivation_rule(derivation, search->item)];
    search->function = rule->function;
    search->arity = rule->arity;
    for (size_t i = 0; i < rule->arity; i++) {
        witness_child *child = &search->children[i];
        uint32_t body = search->built->rule_bodies.items[rule->children + i];
        child->item =
            derivation_child(derivation, derivation_child(derivation, search->item, i), 0);
        child->nonterminal = nonterminal_between(search->built, body, child->item.nonterminal);
        child->yield = derivation_value(derivation, child->item);
        child->by_kernel = child->nonterminal.side == BY_KERNELS;
    }
}

static educe_status enter_failing_dual_child(educe_job *job, witness_search *search, bool *moved) {
    const construction *built = search->built;
    *moved = false;
    for (size_t i = 0; i < search->arity && !*moved; i++) {
        const witness_child *child = &search->children[i];
        uint32_t head = child->nonterminal.head;
        token_string columns = construction_places(&built->heads, head);
        for (size_t j = 0; !child->by_kernel && j < columns.count && !*moved; j++) {
            uint32_t context = construction_sort(built, &built->heads, head)
                                   ->contexts.items.items[columns.tokens[j]];
            bool accepted;
            TRY(observations_accepts(job, built->table, context, child->yield, &accepted));
            *moved = !accepted;
            search->item = *moved ? child->item : search->item;
            search->context = *moved ? context : search->context;
        }
    }
    return EDUCE_OK;
}

/* False once the choices have run out. */
static bool choose_arguments(witness_search *search, uint64_t choice) {
    for (size_t i = 0; i < search->arity; i++) {
        const witness_child *child = &search->children[i];
        search->arguments[i] = child->yield;
        if (!child->by_kernel)
            continue;
        size_t count = construction_places(&search->built->bodies, child->nonterminal.body).count;
        search->arguments[i] =
            construction_body_value(search->built, child->nonterminal.body, choice % count);
        choice /= count;
    }
    return choice == 0;
}

/* Leaves the arguments that are rejected, if there are any. */
static educe_status find_rejected(educe_job *job, witness_search *search, bool *rejected) {
    observations *table = search->built->table;
    bool accepted = true;
    for (uint64_t choice = 0; accepted && choose_arguments(search, choice); choice++) {
        uint32_t value;
        TRY(signature_apply(job, table->run->sig, search->function, search->arguments, &value));
        TRY(observations_accepts(job, table, search->context, value, &accepted));
    }
    *rejected = !accepted;
    return EDUCE_OK;
}

static educe_status enter_flipping_child(educe_job *job, witness_search *search, bool *moved) {
    *moved = false;
    for (size_t i = search->arity; i-- && !*moved;) {
        if (!search->children[i].by_kernel)
            continue;
        search->children[i].by_kernel = false;
        TRY(find_rejected(job, search, moved));
        if (*moved) {
            search->item = search->children[i].item;
            TRY(signature_extend(job, search->built->table->run->sig, search->context,
                                 search->function, search->arguments, i, &search->context));
        }
    }
    return EDUCE_OK;
}

static educe_status add_witnesses(educe_job *job, const witness_search *search) {
    observations *table = search->built->table;
    for (size_t i = 0; i < search->arity; i++)
        if (search->children[i].nonterminal.side == BY_CONTEXTS)
            TRY(observations_add_value(job, table, search->children[i].yield, false));
    return observations_add_context(job, table, search->context, false);
}

educe_status construction_refute(educe_job *job, const construction *built, const hypothesis *guess,
                                 derivation_item root) {
    signature *sig = built->table->run->sig;
    witness_search search = {
        .built = built, .guess = guess, .item = derivation_child(guess->derivations, root, 0)};
    uint32_t sort = signature_value_sort(sig, derivation_value(guess->derivations, root));
    TRY(signature_identity(job, sig, sort, &search.context));
    for (bool moved = true; moved;) {
        read_node(&search);
        TRY(enter_failing_dual_child(job, &search, &moved));
        if (moved)
            continue;
        bool incorrect;
        TRY(find_rejected(job, &search, &incorrect));
        if (incorrect)
            return add_witnesses(job, &search);
        TRY(enter_flipping_child(job, &search, &moved));
    }
    return EDUCE_OK;
}
