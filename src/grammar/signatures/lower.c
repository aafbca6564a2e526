/* From a signature's sorts and functions to the one rule form, and to text for people. */
#include "grammar/signatures/terms.h"

educe_status signature_lower_nonterminal(educe_job *job, const signature *sig, uint32_t shape,
                                         educe_grammar *grammar, uint32_t *number) {
    bool single = shape == SIGNATURE_NONE || sig->with_binders;
    return grammar_add_nonterminal(job, grammar, NULL,
                                   single ? 1 : (uint32_t)signature_dimension(sig, shape), number);
}

/* A context-free rule calls its children in place, and needs no variables. */
static bool is_context_free(const educe_grammar *grammar, const function_template *pattern,
                            uint32_t head, const uint32_t *children) {
    bool plain = !pattern->copying && grammar->nonterminals.items[head].dimension == 1;
    for (size_t i = 0; i < pattern->type.arity; i++)
        plain &= grammar->nonterminals.items[children[i]].dimension == 1;
    return plain;
}

static educe_status add_items(educe_job *job, token_string body, const uint32_t *called,
                              grammar_items *items) {
    for (const uint32_t *symbol = body.tokens; symbol < body.tokens + body.count; symbol++) {
        uint32_t argument = symbol_argument(*symbol);
        TRY(VEC_PUSH(job, *items,
                     symbol_is_token(*symbol)  ? item_token(*symbol)
                     : *symbol == SYMBOL_COMMA ? item_mark(ITEM_COMMA)
                     : called                  ? item_call(called[argument], REPEAT_ONCE)
                              : item_variable(argument, symbol_component(*symbol))));
    }
    return EDUCE_OK;
}

static function_template identity_on(uint32_t dimension, uint32_t *symbols) {
    for (uint32_t j = 0; j < dimension; j++) {
        symbols[2 * j] = symbol_variable(0, j);
        symbols[2 * j + 1] = SYMBOL_COMMA;
    }
    return (function_template){.type = {.arity = 1}, .body = {symbols, 2 * dimension - 1}};
}

educe_status signature_lower_rule(educe_job *job, const signature *sig, uint32_t function,
                                  uint32_t head, const uint32_t *children, educe_grammar *grammar) {
    uint32_t symbols[2 * SIGNATURE_MAX_DIMENSION];
    function_template pattern =
        function == SIGNATURE_NONE
            ? identity_on(grammar->nonterminals.items[head].dimension, symbols)
            : sig->functions.items[function];
    bool calls = is_context_free(grammar, &pattern, head, children);
    AUTO_FREE grammar_items items = {0};
    if (sig->with_binders && function != SIGNATURE_NONE)
        TRY(term_lower(job, sig, &pattern, children, &items));
    else
        TRY(add_items(job, pattern.body, calls ? children : NULL, &items));
    if (pattern.intersection) {
        TRY(VEC_PUSH(job, items, item_mark(ITEM_AND)));
        TRY(VEC_PUSH(job, items, item_call(children[1], REPEAT_ONCE)));
    }
    grammar_rule rule = {.head = head,
                         .item_count = (uint32_t)items.count,
                         .child_count = calls ? 0 : (uint32_t)pattern.type.arity,
                         .items = items.items,
                         .children = children};
    return grammar_add_rule(job, grammar, rule);
}

static void describe_token(const signature *sig, uint32_t token, text_buffer *text) {
    if (sig->with_binders && term_is_numbered(token)) {
        text_format(text, term_is_binder(token) ? "\\x%u." : "x%u", term_number(token) + 1);
    } else if (unit_is_text(sig->letters->unit)) {
        alphabet_decode(sig->letters, &token, 1, text);
    } else {
        alphabet_symbol symbol =
            alphabet_symbol_of(sig->letters, sig->with_binders ? token >> TERM_RANK_BITS : token);
        text_add(text, symbol.label, symbol.size);
    }
}

/* Trees and terms appear in Polish notation. */
static void describe(const signature *sig, token_string symbols, text_buffer *text) {
    const value_shape *form = &sig->sorts.items[symbols.tokens[-1]].form;
    bool trees = sig->parts[form->part].kind->trees;
    text_add_string(text, symbols.count ? "" : "ε");
    for (size_t i = 0; i < symbols.count; i++) {
        uint32_t symbol = symbols.tokens[i];
        text_add_string(text, i && !unit_is_text(sig->letters->unit) ? " " : "");
        if (symbol_is_token(symbol))
            describe_token(sig, symbol, text);
        else if (symbol == SYMBOL_COMMA)
            text_add_string(text, trees ? "□" : "…");
        else if (form->dimension == 1)
            text_add_string(text, "□");
        else
            text_format(text, "□%u", symbol_component(symbol) + 1);
    }
}

void signature_describe_value(const signature *sig, uint32_t value, text_buffer *text) {
    describe(sig, symbols_of(&sig->values, value), text);
}

void signature_describe_context(const signature *sig, uint32_t context, text_buffer *text) {
    describe(sig, symbols_of(&sig->contexts, context), text);
}
