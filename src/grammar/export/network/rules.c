/* From a network back to rules. Each automaton becomes a regular expression, so that a parser that
 * recurs for each rule needs no deeper stack for a long input than for a short one. */
#include "base/map.h"
#include "grammar/export/lexer/regex.h"
#include "grammar/export/network/network.h"

typedef struct {
    educe_job *job;
    const export_network *network;
    educe_grammar *grammar; /* its first nonterminals are the states */
    regex_pool pool;
    map64 groups; /* by expression, or by state */
    vec_u32 pending;
    bool *is_needed;
    bool has_failed; /* to find an expression; trying again for each state would take too long */
} rule_writer;

static void writer_release(rule_writer *work) {
    educe_grammar_free(work->grammar);
    interner_release(&work->pool);
    map_release(&work->groups);
    free(work->pending.items);
    free(work->is_needed);
}

static educe_status need_state(rule_writer *work, uint32_t state, grammar_item *item) {
    *item = item_call(state, REPEAT_ONCE);
    if (work->is_needed[state])
        return EDUCE_OK;
    work->is_needed[state] = true;
    work->grammar->nonterminals.items[state].name = work->network->names[state];
    return VEC_PUSH(work->job, work->pending, state);
}

static educe_status symbol_item(rule_writer *work, uint32_t symbol, grammar_item *item) {
    *item = item_token(symbol);
    return symbol & FSM_CALL ? need_state(work, symbol - FSM_CALL, item) : EDUCE_OK;
}

static educe_status add_alternatives(rule_writer *work, uint32_t head, uint32_t expression);

static educe_status expression_item(rule_writer *work, uint32_t expression, grammar_item *item) {
    const regex *own = regex_of(&work->pool, expression);
    if (own->type == REGEX_SET && own->count == 1)
        return symbol_item(work, own->parts[0], item);
    *item = item_call(map_get(&work->groups, expression), REPEAT_ONCE);
    if (item->value != MAP_NONE)
        return EDUCE_OK;
    TRY(grammar_add_group(work->job, work->grammar, false, &item->value));
    TRY(map_put(work->job, &work->groups, expression, item->value));
    return add_alternatives(work, item->value, expression);
}

static educe_status append_part(rule_writer *work, uint32_t expression, grammar_items *items) {
    const regex *own = regex_of(&work->pool, expression);
    grammar_item item;
    TRY(expression_item(work, own->type == REGEX_REPEAT ? own->parts[0] : expression, &item));
    if (own->type != REGEX_REPEAT)
        return VEC_PUSH(work->job, *items, item);
    bool is_open = own->most == REGEX_ANY_NUMBER;
    for (size_t i = 0, copies = is_open ? MAX(own->least, 1) : own->most; i < copies; i++) {
        item.repeat = (i < own->least ? REPEAT_ONCE : REPEAT_OPTIONAL) |
                      (is_open && i + 1 == copies ? REPEAT_PLUS : REPEAT_ONCE);
        TRY(VEC_PUSH(work->job, *items, item));
    }
    return EDUCE_OK;
}

static educe_status add_alternatives(rule_writer *work, uint32_t head, uint32_t expression) {
    const regex *own = regex_of(&work->pool, expression);
    AUTO_FREE grammar_items items = {0};
    for (size_t i = 0; i < own->count; i++) {
        grammar_item item;
        if (own->type == REGEX_CHOICE) {
            TRY(add_alternatives(work, head, own->parts[i]));
        } else if (own->type == REGEX_SET) {
            TRY(symbol_item(work, own->parts[i], &item));
            TRY(grammar_add_sequence(work->job, work->grammar, head, &item, 1));
        } else {
            TRY(append_part(work, own->type == REGEX_REPEAT ? expression : own->parts[i], &items));
        }
    }
    if (own->type == REGEX_CHOICE || own->type == REGEX_SET)
        return EDUCE_OK;
    return grammar_add_sequence(work->job, work->grammar, head, items.items, items.count);
}

/* Where there is no expression, each state has rules of its own. */
static educe_status add_edges(rule_writer *work, uint32_t state) {
    const fsm *states = &work->network->states;
    FSM_EACH (states, state, edge) {
        grammar_item items[2];
        TRY(symbol_item(work, edge->symbol, &items[0]));
        TRY(need_state(work, edge->target, &items[1]));
        TRY(grammar_add_sequence(work->job, work->grammar, state, items, COUNT_OF(items)));
    }
    return fsm_label(states, state) ? grammar_add_sequence(work->job, work->grammar, state, NULL, 0)
                                    : EDUCE_OK;
}

static educe_status add_expression(rule_writer *work, uint32_t state) {
    uint32_t expression = REGEX_NONE;
    if (!work->has_failed)
        TRY(regex_from_fsm(work->job, &work->pool, &work->network->states, state, &expression));
    work->has_failed = expression == REGEX_NONE;
    return work->has_failed ? add_edges(work, state) : add_alternatives(work, state, expression);
}

/* The automaton gets a nonterminal for what leads to each of its states, but not for nothing. */
static educe_status add_left_rules(rule_writer *work, uint32_t start) {
    const fsm *states = &work->network->states;
    AUTO_FREE vec_u32 reached = {0};
    map_clear(&work->groups);
    TRY(VEC_PUSH(work->job, reached, start));
    for (size_t i = 0; i < reached.count; i++) {
        grammar_item items[] = {item_call(map_get(&work->groups, reached.items[i]), REPEAT_ONCE),
                                {0}};
        if (fsm_label(states, reached.items[i]))
            TRY(grammar_add_sequence(work->job, work->grammar, start, items, i > 0));
        FSM_EACH (states, reached.items[i], edge) {
            uint32_t head = map_get(&work->groups, edge->target);
            if (head == MAP_NONE) {
                TRY(grammar_add_group(work->job, work->grammar, false, &head));
                TRY(map_put(work->job, &work->groups, edge->target, head));
                TRY(VEC_PUSH(work->job, reached, edge->target));
            }
            TRY(symbol_item(work, edge->symbol, &items[1]));
            TRY(grammar_add_sequence(work->job, work->grammar, head, items + !i, 1 + (i > 0)));
        }
    }
    return job_check(work->job);
}

static educe_status write_rules(educe_job *job, const export_network *network,
                                educe_status (*add)(rule_writer *work, uint32_t state),
                                educe_grammar **out) {
    AUTO(writer_release) rule_writer work = {job, .network = network};
    TRY(grammar_new(job, &(alphabet){.unit = EDUCE_GRAMMAR_WORD}, &work.grammar));
    TRY(ALLOCATE(job, work.is_needed, network->states.states.count));
    for (size_t i = 0; i < network->states.states.count; i++)
        TRY(grammar_add_group(job, work.grammar, false, &(uint32_t){0}));
    TRY(need_state(&work, 0, &(grammar_item){0}));
    work.grammar->nonterminals.items[0].name = NULL;
    for (size_t i = 0; i < work.pending.count; i++)
        TRY(add(&work, work.pending.items[i]));
    *out = TAKE(work.grammar);
    return EDUCE_OK;
}

educe_status export_network_rules(educe_job *job, const export_network *network,
                                  educe_grammar **out) {
    return write_rules(job, network, add_expression, out);
}

educe_status export_network_left_rules(educe_job *job, const export_network *network,
                                       educe_grammar **out) {
    return write_rules(job, network, add_left_rules, out);
}
