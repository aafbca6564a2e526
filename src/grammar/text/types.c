#include "grammar/text/types.h"

#include "base/map.h"
#include "grammar/form/lambda.h"

#define ARROW " -> "

enum {
    MAX_INFERRED_SIZE = 150 /* of a type's text; that of a cyclic one has no end */
};

/* Unknown, an atom, or a function. A term has a node for each token. */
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

/* It needs no occurs check to end, and linear terms never need one at all. */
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

/* `first` is the node of the whole term, and those of its other tokens follow. */
static educe_status add_term(inference *work, const grammar_rule *rule, uint32_t *first) {
    AUTO_FREE lambda_node *term = NULL;
    TRY(grammar_rule_term(work->job, rule, &term));
    uint32_t base = *first = work->nodes.count;
    for (size_t i = 0; i < rule->item_count; i++)
        TRY(add_node(work, (type_node){0}, &(uint32_t){0}));
    for (uint32_t i = 0; i < rule->item_count; i++) {
        uint32_t own = base + i, linked = base + term[i].link;
        if (rule->items[i].kind == ITEM_CALL)
            continue;
        if (term[i].token == TOKEN_APPLY)
            TRY(equate_function(work, own + 1, linked, own));
        else if (token_is_bound(term[i].token))
            TRY(equate_function(work, linked, own, linked + 1));
    }
    return EDUCE_OK;
}

educe_status types_check_rule(educe_job *job, const educe_grammar *grammar,
                              const grammar_rule *rule) {
    const grammar_nonterminal *all = grammar->nonterminals.items;
    AUTO(inference_release) inference work = {.job = job};
    uint32_t first = 0;
    TRY(add_term(&work, rule, &first));
    TRY(equate_stated(&work, first, &all[rule->head]));
    for (uint32_t i = 0; i < rule->item_count; i++)
        if (rule->items[i].kind == ITEM_CALL)
            TRY(equate_stated(&work, first + i, &all[rule->items[i].value]));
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

/* Nonterminals have the first nodes, and constants the next. */
static educe_status equate_rules(inference *work, const educe_grammar *grammar) {
    uint32_t constants = grammar->nonterminals.count, first = 0;
    for (size_t i = 0; i < constants + grammar->letters.symbols.keys.count; i++)
        TRY(add_node(work, (type_node){0}, &first));
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        TRY(add_term(work, rule, &first));
        TRY(equate(work, first, rule->head));
        for (uint32_t k = 0; k < rule->item_count; k++) {
            grammar_item item = rule->items[k];
            if (item.kind == ITEM_CALL || item.value < TOKEN_UNKNOWN)
                TRY(equate(work, first + k, item.value + (item.kind == ITEM_CALL ? 0 : constants)));
        }
        TRY(unify(work, &(bool){true}));
        TRY(job_check(work->job));
    }
    return EDUCE_OK;
}

/* Names the atoms as it meets them. It recurses once for each bracket. */
static void write_type(inference *work, uint32_t node, uint32_t *atoms, bool single,
                       text_buffer *text) {
    type_node *type = &work->nodes.items[find(work, node)];
    for (; type->is_function; type = &work->nodes.items[find(work, type->to)]) {
        if (text->size > MAX_INFERRED_SIZE || text->failed)
            return;
        bool nested = work->nodes.items[find(work, type->from)].is_function;
        text_add_string(text, nested ? "(" : "");
        write_type(work, type->from, atoms, single, text);
        text_add_string(text, nested ? ")" ARROW : ARROW);
    }
    type->atom = type->atom ? type->atom : ++*atoms;
    if (type->atom > 2)
        text_format(text, "e%u", type->atom - 1);
    else
        text_add_char(text, single ? 'o' : type->atom == 1 ? 't' : 'e');
}

educe_status types_infer(educe_job *job, educe_grammar *grammar) {
    AUTO(inference_release) inference work = {.job = job};
    AUTO_FREE text_buffer text = {0};
    TRY(equate_rules(&work, grammar));
    uint32_t atoms = 1, result = find(&work, grammar->start);
    for (size_t i = 0; i < MAX_INFERRED_SIZE && work.nodes.items[result].is_function; i++)
        result = find(&work, work.nodes.items[result].to);
    work.nodes.items[result].atom = atoms;
    /* The first writing only counts the atoms. */
    for (uint32_t i = 0; i < grammar->nonterminals.count; i++) {
        text.size = 0;
        write_type(&work, i, &atoms, false, &text);
        if (text.size > MAX_INFERRED_SIZE)
            return EDUCE_OK;
    }
    for (uint32_t i = 0; i < grammar->nonterminals.count; i++) {
        text.size = 0;
        write_type(&work, i, &atoms, atoms == 1, &text);
        TRY(text_finish(job, &text));
        if (strcmp(text.bytes, "o") != 0)
            TRY(grammar_set_text(job, grammar, &grammar->nonterminals.items[i].type, text.bytes));
    }
    return EDUCE_OK;
}
