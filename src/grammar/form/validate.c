/* Checks the demands of grammar.h. The text reader adds a place to these messages. */
#include "grammar/form/grammar.h"

#include <utf8proc.h>

#define REQUIRE(job, condition, ...)                                                               \
    TRY((condition) ? EDUCE_OK : job_fail(job, EDUCE_BAD_INPUT, __VA_ARGS__))

static const char *name_of(const educe_grammar *grammar, uint32_t nonterminal) {
    const char *name = grammar->nonterminals.items[nonterminal].name;
    return name ? name : "a group";
}

static bool is_token(const alphabet *letters, uint32_t token) {
    if (token_is_span_mark(token))
        return token - TOKEN_SPAN_MARK < letters->lenses.marks.keys.count;
    if (token_is_mark(token))
        return letters->lenses.indent.is_on;
    if (letters->unit == EDUCE_GRAMMAR_CHAR)
        return utf8proc_codepoint_valid((int32_t)token);
    if (letters->unit == EDUCE_GRAMMAR_BYTE)
        return token <= UINT8_MAX;
    return token < letters->symbols.keys.count ||
           (letters->unit == EDUCE_GRAMMAR_LAMBDA && token > TOKEN_UNKNOWN && token <= INT32_MAX);
}

static educe_status validate_callee(educe_job *job, const educe_grammar *grammar,
                                    const grammar_rule *rule, uint32_t callee) {
    const grammar_nonterminal *all = grammar->nonterminals.items;
    REQUIRE(job, callee < grammar->nonterminals.count, "a rule uses an unknown nonterminal");
    REQUIRE(job, all[callee].lexical || !all[rule->head].lexical,
            "a token may use only tokens, and %s is not one", name_of(grammar, callee));
    return EDUCE_OK;
}

static educe_status validate_item(educe_job *job, const educe_grammar *grammar,
                                  const grammar_rule *rule, grammar_item item) {
    const grammar_nonterminal *all = grammar->nonterminals.items;
    REQUIRE(job, item.repeat <= (item.kind <= ITEM_CALL ? REPEAT_STAR : REPEAT_ONCE),
            "a variable cannot be repeated or optional");
    switch (item.kind) {
    case ITEM_TOKEN:
        REQUIRE(job, is_token(&grammar->letters, item.value), "a rule has an unknown letter");
        return EDUCE_OK;
    case ITEM_CLASS:
        REQUIRE(job,
                unit_is_text(grammar->letters.unit) && item.value < grammar->classes.keys.count,
                "classes are for the units char and byte");
        return EDUCE_OK;
    case ITEM_CALL:
        TRY(validate_callee(job, grammar, rule, item.value));
        REQUIRE(job, all[item.value].dimension == 1,
                "%s has %u components, so it needs a variable for each",
                name_of(grammar, item.value), all[item.value].dimension);
        return EDUCE_OK;
    case ITEM_VARIABLE:
        REQUIRE(job,
                item.value < rule->child_count &&
                    item.component < all[rule->children[item.value]].dimension,
                "a rule has an unknown variable");
        return EDUCE_OK;
    case ITEM_AND:
        REQUIRE(job, !rule->child_count && all[rule->head].dimension == 1,
                "a conjunction cannot have variables or several components");
        return EDUCE_OK;
    default:
        REQUIRE(job, item.kind == ITEM_COMMA, "a rule has an unknown item");
        return EDUCE_OK;
    }
}

static educe_status validate_variables(educe_job *job, const educe_grammar *grammar,
                                       const grammar_rule *rule) {
    for (size_t child = 0; child < rule->child_count; child++) {
        uint32_t used = 0, nonterminal = rule->children[child];
        for (size_t i = 0; i < rule->item_count; i++)
            if (rule->items[i].kind == ITEM_VARIABLE && rule->items[i].value == child)
                used |= UINT32_C(1) << rule->items[i].component;
        REQUIRE(job,
                (uint32_t)__builtin_popcount(used) ==
                    grammar->nonterminals.items[nonterminal].dimension,
                "a variable of %s is not used", name_of(grammar, nonterminal));
    }
    return EDUCE_OK;
}

educe_status grammar_rule_term(educe_job *job, const grammar_rule *rule, lambda_node **nodes) {
    AUTO_FREE uint32_t *term = NULL;
    TRY(ALLOCATE(job, term, rule->item_count + 1));
    TRY(ALLOCATE(job, *nodes, rule->item_count + 1));
    for (size_t i = 0; i < rule->item_count; i++) {
        grammar_item item = rule->items[i];
        REQUIRE(job, !item.repeat && (item.kind == ITEM_TOKEN || item.kind == ITEM_CALL),
                "a lambda rule holds only a term and nonterminals");
        term[i] = item.kind == ITEM_TOKEN ? item.value : TOKEN_UNKNOWN;
    }
    return lambda_link(job, term, rule->item_count, *nodes);
}

educe_status grammar_validate_rule(educe_job *job, const educe_grammar *grammar,
                                   const grammar_rule *rule) {
    REQUIRE(job, rule->head < grammar->nonterminals.count, "a rule has an unknown head");
    for (size_t i = 0; i < rule->child_count; i++)
        TRY(validate_callee(job, grammar, rule, rule->children[i]));
    uint32_t components = 1, dimension = grammar->nonterminals.items[rule->head].dimension;
    for (size_t i = 0; i < rule->item_count; i++) {
        TRY(validate_item(job, grammar, rule, rule->items[i]));
        components += rule->items[i].kind == ITEM_COMMA;
    }
    REQUIRE(job, components == dimension, "%s has %u components elsewhere, but %u here",
            name_of(grammar, rule->head), dimension, components);
    TRY(validate_variables(job, grammar, rule));
    if (grammar_has_layout(grammar))
        REQUIRE(job,
                dimension == 1 && !grammar_rule_copies(grammar, rule) &&
                    !grammar_rule_has(rule, ITEM_AND),
                "%%skip and %%apart are for context-free grammars only");
    AUTO_FREE lambda_node *term = NULL;
    return grammar->letters.unit == EDUCE_GRAMMAR_LAMBDA ? grammar_rule_term(job, rule, &term)
                                                         : EDUCE_OK;
}

static bool is_lexical(const educe_grammar *grammar, uint32_t nonterminal) {
    return nonterminal < grammar->nonterminals.count &&
           grammar->nonterminals.items[nonterminal].lexical &&
           grammar->nonterminals.items[nonterminal].dimension == 1;
}

static educe_status validate_layout(educe_job *job, const educe_grammar *grammar) {
    const grammar_layout *layout = &grammar->layout;
    REQUIRE(job, !grammar_has_layout(grammar) || unit_is_text(grammar->letters.unit),
            "%%skip and %%apart are for the units char and byte");
    REQUIRE(job, layout->skip == GRAMMAR_NONE || is_lexical(grammar, layout->skip),
            "what is skipped must be a token");
    for (size_t i = 0; i < layout->apart.count; i++)
        REQUIRE(job,
                MAX(layout->apart.items[i].left, layout->apart.items[i].right) <
                    grammar->classes.keys.count,
                "%%apart has an unknown class");
    return EDUCE_OK;
}

/* A difference of tokens is worked out on letters. */
static educe_status validate_differences(educe_job *job, const educe_grammar *grammar) {
    AUTO(grammar_index_release) grammar_index index = {0};
    AUTO_FREE vec_u32 pending = {0};
    AUTO_FREE bool *seen = NULL;
    TRY(grammar_index_rules(job, grammar, &index));
    TRY(ALLOCATE(job, seen, grammar->nonterminals.count));
    for (uint32_t i = 0; i < grammar->nonterminals.count; i++) {
        uint32_t sides[] = {i, grammar->nonterminals.items[i].except};
        TRY(VEC_APPEND(job, pending, sides, sides[1] == GRAMMAR_NONE ? 0 : 2));
        while (pending.count) {
            uint32_t head = pending.items[--pending.count];
            for (size_t k = index.first[head]; k < index.first[head + 1] && !seen[head]; k++) {
                const grammar_rule *rule = &grammar->rules.items[index.rules[k]];
                for (size_t at = 0; at < rule->item_count; at++) {
                    REQUIRE(job, !item_is_mark(rule->items[at]),
                            "%s has a \"-\", so it cannot hold spans, fields or indentation",
                            name_of(grammar, i));
                    if (rule->items[at].kind == ITEM_CALL)
                        TRY(VEC_PUSH(job, pending, rule->items[at].value));
                }
            }
            seen[head] = true;
        }
    }
    return EDUCE_OK;
}

static educe_status validate_lenses(educe_job *job, const educe_grammar *grammar) {
    const mark_table *table = &grammar->letters.lenses;
    REQUIRE(job, unit_is_text(grammar->letters.unit) && grammar_features_of(grammar).context_free,
            "indentation, spans and fields are for context-free grammars of char or byte");
    uint64_t opened = 0, closed = 0;
    for (uint32_t i = 0; i < table->marks.keys.count; i++) {
        const span_mark *mark = mark_of(table, TOKEN_SPAN_MARK + i);
        opened |= (uint64_t)(mark->kind == MARK_OPEN) << mark->label;
        closed |= (uint64_t)(mark->kind == MARK_CLOSE) << mark->label;
        REQUIRE(job,
                !table->indent.is_on || mark->kind <= MARK_CLOSE || mark->kind == MARK_SAME ||
                    mark->kind == MARK_DROP || mark->written.style >= NUMERAL_DECIMAL,
                "%%indent does not go with binary numbers or padding");
    }
    for (uint32_t label = 0; label < table->labels.keys.count; label++) {
        const char *name = table->labels.keys.items[label].bytes;
        REQUIRE(job, label_is_in(opened & closed, label), "there is no span <%s> ... </%s>", name,
                name);
        REQUIRE(job, label_is_in(table->measured | table->counted | table->kept, label),
                "no field, such as same(%s), uses the span <%s>", name, name);
    }
    return grammar_has_exceptions(grammar) ? validate_differences(job, grammar) : EDUCE_OK;
}

educe_status grammar_validate(educe_job *job, const educe_grammar *grammar) {
    REQUIRE(job, grammar->start < grammar->nonterminals.count, "the grammar has no start");
    for (uint32_t i = 0; i < grammar->nonterminals.count; i++) {
        const grammar_nonterminal *checked = &grammar->nonterminals.items[i];
        REQUIRE(job, checked->dimension >= 1 && checked->dimension <= GRAMMAR_MAX_DIMENSION,
                "%s must have 1 to %d components", name_of(grammar, i), GRAMMAR_MAX_DIMENSION);
        REQUIRE(job,
                checked->except == GRAMMAR_NONE ||
                    (is_lexical(grammar, i) && is_lexical(grammar, checked->except)),
                "only tokens can be taken from tokens, unlike in %s", name_of(grammar, i));
    }
    REQUIRE(job, grammar->nonterminals.items[grammar->start].dimension == 1,
            "the start, %s, must have one component", name_of(grammar, grammar->start));
    TRY(validate_layout(job, grammar));
    for (size_t i = 0; i < grammar->rules.count; i++)
        TRY(grammar_validate_rule(job, grammar, &grammar->rules.items[i]));
    return grammar_has_lenses(grammar) ? validate_lenses(job, grammar) : EDUCE_OK;
}
