#include "grammar/text/types.h"

#include "grammar/form/lambda.h"

#define ARROW " -> "

/* Unknown, an atom, or a function. Node n stands for the type of the term's n-th token. */
typedef struct {
    uint32_t same; /* union-find */
    uint32_t atom; /* from 1 */
    uint32_t from, to;
    bool is_function;
} type_node;

typedef struct {
    educe_job *job;
    VEC(type_node) nodes;
    interner atoms;
    vec_u32 pending; /* pairs that must be equal */
} inference;

static void inference_release(inference *work) {
    free(work->nodes.items);
    interner_release(&work->atoms);
    free(work->pending.items);
}

static educe_status add_node(inference *work, type_node node, uint32_t *number) {
    *number = node.same = work->nodes.count;
    return VEC_PUSH(work->job, work->nodes, node);
}

static educe_status equate(inference *work, uint32_t a, uint32_t b) {
    return VEC_APPEND(work->job, work->pending, ((uint32_t[]){a, b}), 2);
}

static educe_status equate_function(inference *work, uint32_t whole, uint32_t from, uint32_t to) {
    uint32_t function = 0;
    TRY(add_node(work, (type_node){.from = from, .to = to, .is_function = true}, &function));
    return equate(work, whole, function);
}

/* Recurs only into brackets, whose depth the reader has bounded. */
static educe_status equate_text(inference *work, uint32_t whole, const char **text) {
    for (;;) {
        type_node first = {0};
        uint32_t part = 0, rest = 0;
        size_t size = strcspn(*text, " ()");
        if (size) {
            TRY(intern(work->job, &work->atoms, *text, size, &first.atom));
            first.atom++;
        }
        TRY(add_node(work, first, &part));
        *text += MAX(size, 1);
        if (!size) {
            TRY(equate_text(work, part, text));
            ++*text;
        }
        if (**text != *ARROW)
            return equate(work, whole, part);
        *text += strlen(ARROW);
        TRY(add_node(work, (type_node){0}, &rest));
        TRY(equate_function(work, whole, part, rest));
        whole = rest;
    }
}

static uint32_t find(inference *work, uint32_t node) {
    type_node *nodes = work->nodes.items;
    while (nodes[node].same != node)
        node = nodes[node].same = nodes[nodes[node].same].same;
    return node;
}

/* Linear terms never need an occurs check. */
static educe_status unify(inference *work, bool *agrees) {
    while (work->pending.count && *agrees) {
        type_node *a = &work->nodes.items[find(work, work->pending.items[--work->pending.count])];
        type_node *b = &work->nodes.items[find(work, work->pending.items[--work->pending.count])];
        if (!a->atom && !a->is_function) {
            a->same = b->same;
        } else if (a != b) {
            *agrees = (!b->atom && !b->is_function) || a->atom == b->atom;
            b->same = a->same;
            if (b->is_function) {
                TRY(equate(work, a->from, b->from));
                TRY(equate(work, a->to, b->to));
            }
        }
    }
    return EDUCE_OK;
}

static educe_status equate_stated(inference *work, uint32_t node,
                                  const grammar_nonterminal *stated) {
    const char *text = stated->type;
    return text ? equate_text(work, node, &text) : EDUCE_OK;
}

educe_status types_check_rule(educe_job *job, const educe_grammar *grammar,
                              const grammar_rule *rule) {
    const grammar_nonterminal *all = grammar->nonterminals.items;
    AUTO(inference_release) inference work = {.job = job};
    AUTO_FREE lambda_node *term = NULL;
    TRY(grammar_rule_term(job, rule, &term));
    for (size_t i = 0; i < rule->item_count; i++)
        TRY(add_node(&work, (type_node){0}, &(uint32_t){0}));
    TRY(equate_stated(&work, 0, &all[rule->head]));
    for (uint32_t i = 0; i < rule->item_count; i++) {
        if (rule->items[i].kind == ITEM_CALL)
            TRY(equate_stated(&work, i, &all[rule->items[i].value]));
        else if (term[i].token == TOKEN_APPLY)
            TRY(equate_function(&work, i + 1, term[i].link, i));
        else if (token_is_bound(term[i].token))
            TRY(equate_function(&work, term[i].link, i, term[i].link + 1));
    }
    bool agrees = true;
    TRY(unify(&work, &agrees));
    if (agrees)
        return EDUCE_OK;
    return all[rule->head].type
               ? job_fail(job, EDUCE_BAD_INPUT, "this term does not have the type %s",
                          all[rule->head].type)
               : job_fail(job, EDUCE_BAD_INPUT,
                          "this term does not suit the types of its nonterminals");
}
