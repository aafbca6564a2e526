/* A form is stored as its number of arguments, their nonterminals, and its symbols. Deriving is
 * matching from the top down, with the verdict on each nonterminal and its spans remembered. */
#include "grammar/learners/forms.h"

#define BINDER (UINT32_MAX - 1) /* as a nonterminal */
#define UNBOUND UINT32_MAX

enum {
    MAX_DEPTH = 1500,       /* of matching, which recurses once for each variable that it binds */
    MAX_COMPARED = 200,     /* nonterminals; with more, none is known to lie within another */
    MAX_VERDICTS = 1 << 17, /* then they are forgotten, to stay within the cache */
    STEPS_PER_VERDICT = 2
};

typedef struct {
    token_string arguments, symbols;
} form_view;

void form_grammar_release(form_grammar *grammar) {
    interner_release(&grammar->forms);
    map_release(&grammar->first_rules);
    map_release(&grammar->within);
    map_release(&grammar->verdicts);
    free(grammar->rules.items);
    free(grammar->bindings.items);
    free(grammar->pattern.items);
    free(grammar->arguments.items);
    free(grammar->offsets.items);
    free(grammar->renamed.items);
    free(grammar->symbols.items);
    free(grammar->built.items);
}

static form_view view_of(const form_grammar *grammar, uint32_t form) {
    token_string words = interned_tokens(&grammar->forms, form);
    size_t count = words.tokens[0];
    return (form_view){{words.tokens + 1, count},
                       {words.tokens + 1 + count, words.count - 1 - count}};
}

size_t form_size(const form_grammar *grammar, uint32_t form) {
    return view_of(grammar, form).symbols.count;
}

bool form_has_arguments(const form_grammar *grammar, uint32_t form) {
    return view_of(grammar, form).arguments.count;
}

static size_t dimension_of(const form_grammar *grammar, uint32_t nonterminal) {
    if (nonterminal == BINDER || nonterminal == DRAFT_START)
        return nonterminal == BINDER ? 2 : 1;
    return signature_dimension(grammar->source->sig, grammar->source->shapes.items[nonterminal]);
}

educe_status form_of_nonterminal(educe_job *job, form_grammar *grammar, uint32_t nonterminal,
                                 uint32_t *form) {
    uint32_t words[2 + 2 * SIGNATURE_MAX_DIMENSION] = {1, nonterminal};
    size_t count = 2;
    for (size_t j = 0; j < dimension_of(grammar, nonterminal); j++) {
        words[count++] = symbol_variable(0, j);
        words[count++] = SYMBOL_COMMA;
    }
    return intern_tokens(job, &grammar->forms, (token_string){words, count - 1}, form);
}

/* Appends one component of a form, whose arguments get new numbers as they first appear. */
static educe_status add_component(educe_job *job, form_grammar *grammar, uint32_t variable) {
    form_view child = view_of(grammar, grammar->arguments.items[symbol_argument(variable)]);
    uint32_t *renamed = grammar->renamed.items + grammar->offsets.items[symbol_argument(variable)];
    token_string part = symbols_component(child.symbols, symbol_component(variable));
    for (size_t i = 0; i < part.count; i++) {
        uint32_t symbol = part.tokens[i], argument = symbol_argument(symbol);
        if (symbol_is_variable(symbol) && !renamed[argument]) {
            renamed[argument] = (uint32_t)grammar->built.count;
            TRY(VEC_PUSH(job, grammar->built, child.arguments.tokens[argument]));
        }
        if (symbol_is_variable(symbol))
            symbol = symbol_variable(renamed[argument] - 1, symbol_component(symbol));
        TRY(VEC_PUSH(job, grammar->symbols, symbol));
    }
    return EDUCE_OK;
}

educe_status form_of_rule(educe_job *job, form_grammar *grammar, uint32_t number,
                          const uint32_t *children, uint32_t *form) {
    const draft_rule *rule = &grammar->source->rules.items[number];
    if (rule->function == DRAFT_UNIT) {
        *form = children[0];
        return EDUCE_OK;
    }
    size_t binders, total = 0;
    TRY(signature_pattern(job, grammar->source->sig, rule->function, &grammar->pattern, &binders));
    grammar->arguments.count = grammar->offsets.count = grammar->renamed.count = 0;
    grammar->symbols.count = grammar->built.count = 0;
    for (size_t i = 0; i < rule->arity + binders; i++) {
        uint32_t child = i < rule->arity ? children[i] : 0;
        if (i >= rule->arity)
            TRY(form_of_nonterminal(job, grammar, BINDER, &child));
        TRY(VEC_PUSH(job, grammar->arguments, child));
        TRY(VEC_PUSH(job, grammar->offsets, (uint32_t)total));
        total += view_of(grammar, child).arguments.count;
    }
    TRY(VEC_RESIZE(job, grammar->renamed, total + 1));
    TRY(VEC_PUSH(job, grammar->built, (uint32_t)total));
    for (size_t i = 0; i < grammar->pattern.count; i++) {
        uint32_t symbol = grammar->pattern.items[i];
        TRY(symbol_is_variable(symbol) ? add_component(job, grammar, symbol)
                                       : VEC_PUSH(job, grammar->symbols, symbol));
    }
    TRY(VEC_APPEND(job, grammar->built, grammar->symbols.items, grammar->symbols.count));
    return intern_tokens(job, &grammar->forms, tokens_of(&grammar->built), form);
}

/* A pattern on its way along the spans of a text. */
typedef struct {
    form_grammar *grammar;
    uint32_t text_number;
    form_view text, pattern;
    const form_span *spans;
    size_t bindings; /* where its own begin, SIGNATURE_MAX_DIMENSION for each argument */
} matching;

static educe_status nonterminal_derives(educe_job *job, const matching *outer, uint32_t nonterminal,
                                        const form_span *spans, bool *derives);
static educe_status match_from(educe_job *job, const matching *match, size_t at, size_t component,
                               uint32_t read, bool *derives);

static form_span *binding_of(const matching *match, uint32_t variable) {
    return &match->grammar->bindings
                .items[match->bindings + SIGNATURE_MAX_DIMENSION * symbol_argument(variable) +
                       symbol_component(variable)];
}

/* Passes an argument that still lacks a component. */
static educe_status check_argument(educe_job *job, const matching *match, uint32_t argument,
                                   bool *passes) {
    uint32_t nonterminal = match->pattern.arguments.tokens[argument];
    form_span spans[SIGNATURE_MAX_DIMENSION] = {{0}};
    *passes = true;
    for (size_t j = dimension_of(match->grammar, nonterminal); j--;) {
        spans[j] = *binding_of(match, symbol_variable(argument, j));
        if (spans[j].from == UNBOUND)
            return EDUCE_OK;
    }
    return nonterminal_derives(job, match, nonterminal, spans, passes);
}

static educe_status bind(educe_job *job, const matching *match, size_t at, size_t component,
                         uint32_t read, bool *derives) {
    form_grammar *grammar = match->grammar;
    token_string pattern = match->pattern.symbols;
    uint32_t variable = pattern.tokens[at], limit = match->spans[component].to, needed = 0;
    size_t next = at + 1;
    bool rest_is_fixed = true;
    for (; next < pattern.count && pattern.tokens[next] != SYMBOL_COMMA; next++) {
        rest_is_fixed &= symbol_is_token(pattern.tokens[next]);
        needed += !grammar->has_empty || symbol_is_token(pattern.tokens[next]);
    }
    uint32_t end = read + !grammar->has_empty;
    if (rest_is_fixed && end + needed < limit)
        end = limit - needed;
    uint32_t follower = at + 1 < next ? pattern.tokens[at + 1] : SYMBOL_COMMA;
    grammar->depth++;
    for (; end + needed <= limit && !*derives && grammar->depth < MAX_DEPTH; end++) {
        if (symbol_is_token(follower) && match->text.symbols.tokens[end] != follower)
            continue;
        *binding_of(match, variable) = (form_span){read, end};
        bool passes;
        TRY(check_argument(job, match, symbol_argument(variable), &passes));
        if (passes)
            TRY(match_from(job, match, at + 1, component, end, derives));
    }
    grammar->depth--;
    binding_of(match, variable)->from = UNBOUND;
    return EDUCE_OK;
}

static educe_status match_from(educe_job *job, const matching *match, size_t at, size_t component,
                               uint32_t read, bool *derives) {
    const uint32_t *text = match->text.symbols.tokens;
    *derives = false;
    if (++match->grammar->effort > match->grammar->max_effort)
        return EDUCE_OK;
    if (++match->grammar->matches % (1 << 14) == 0)
        TRY(job_progress(job, "proving rules redundant", match->grammar->effort, 0));
    for (; at < match->pattern.symbols.count; at++) {
        uint32_t symbol = match->pattern.symbols.tokens[at];
        uint32_t left = match->spans[component].to - read;
        if (symbol == SYMBOL_COMMA) {
            if (left)
                return EDUCE_OK;
            read = match->spans[++component].from;
        } else if (symbol_is_token(symbol)) {
            if (!left || text[read++] != symbol)
                return EDUCE_OK;
        } else {
            form_span copy = *binding_of(match, symbol);
            if (copy.from == UNBOUND)
                return bind(job, match, at, component, read, derives);
            uint32_t size = copy.to - copy.from;
            if (size > left || memcmp(text + copy.from, text + read, size * sizeof *text) != 0)
                return EDUCE_OK;
            read += size;
        }
    }
    *derives = read == match->spans[component].to;
    return EDUCE_OK;
}

static educe_status match_form(educe_job *job, matching match, uint32_t pattern,
                               const form_span *spans, bool *derives) {
    form_grammar *grammar = match.grammar;
    match.pattern = view_of(grammar, pattern);
    match.spans = spans;
    match.bindings = grammar->bindings.count;
    size_t added = SIGNATURE_MAX_DIMENSION * match.pattern.arguments.count;
    TRY(VEC_RESERVE(job, grammar->bindings, match.bindings + added + 1));
    memset(grammar->bindings.items + match.bindings, 0xff, added * sizeof(form_span));
    grammar->bindings.count += added;
    TRY(match_from(job, &match, 0, 0, spans[0].from, derives));
    grammar->bindings.count = match.bindings;
    return EDUCE_OK;
}

/* Whether the spans are the components of one argument that lies within the nonterminal. */
static bool is_argument(const matching *match, uint32_t nonterminal, const form_span *spans) {
    const uint32_t *text = match->text.symbols.tokens;
    size_t dimension = dimension_of(match->grammar, nonterminal);
    for (size_t j = 0; j < dimension; j++)
        if (spans[j].to != spans[j].from + 1 || !symbol_is_variable(text[spans[j].from]) ||
            text[spans[j].from] != symbol_variable(symbol_argument(text[spans[0].from]), j))
            return false;
    uint32_t found = match->text.arguments.tokens[symbol_argument(text[spans[0].from])];
    return found == nonterminal ||
           map_get(&match->grammar->within, map_pair(found, nonterminal)) == 1;
}

static educe_status nonterminal_derives(educe_job *job, const matching *outer, uint32_t nonterminal,
                                        const form_span *spans, bool *derives) {
    form_grammar *grammar = outer->grammar;
    *derives = is_argument(outer, nonterminal, spans);
    size_t rule = map_get(&grammar->first_rules, nonterminal);
    if (*derives || rule == MAP_NONE)
        return EDUCE_OK;
    uint64_t key = hash_u64(hash_u64(grammar->epoch) + map_pair(outer->text_number, nonterminal));
    for (size_t j = 0; j < dimension_of(grammar, nonterminal); j++)
        key = hash_u64(key + map_pair(spans[j].from, spans[j].to));
    uint32_t verdict = map_get(&grammar->verdicts, key);
    *derives = verdict == true;
    if (verdict != MAP_NONE)
        return EDUCE_OK;
    /* Empty components may lead back here. A shortest derivation never does. */
    TRY(map_put(job, &grammar->verdicts, key, false));
    grammar->effort += STEPS_PER_VERDICT;
    const vec_u64 *rules = &grammar->rules;
    for (; !*derives && rule < rules->count && rules->items[rule] >> 32 == nonterminal; rule++)
        TRY(match_form(job, *outer, (uint32_t)rules->items[rule], spans, derives));
    return *derives ? map_put(job, &grammar->verdicts, key, true) : EDUCE_OK;
}

static matching begin_matching(form_grammar *grammar, uint32_t text, form_span *spans) {
    if (grammar->verdicts.count > MAX_VERDICTS)
        map_clear(&grammar->verdicts);
    matching match = {grammar, text, view_of(grammar, text), .spans = spans};
    token_string symbols = match.text.symbols;
    for (uint32_t from = 0, to = 0; to <= symbols.count; to++) {
        if (to == symbols.count || symbols.tokens[to] == SYMBOL_COMMA) {
            *spans++ = (form_span){from, to};
            from = to + 1;
        }
    }
    return match;
}

educe_status form_derives(educe_job *job, form_grammar *grammar, uint32_t general, uint32_t special,
                          bool *derives) {
    *derives = general == special;
    if (*derives || !form_has_arguments(grammar, general))
        return EDUCE_OK;
    form_span spans[SIGNATURE_MAX_DIMENSION] = {{0}};
    return match_form(job, begin_matching(grammar, special, spans), general, spans, derives);
}

/* Whether the second derives every rule of the first, as far as `within` may be trusted. */
static educe_status simulates(educe_job *job, form_grammar *grammar, uint64_t pair, bool *holds) {
    uint32_t inner = (uint32_t)(pair >> 32);
    const vec_u64 *rules = &grammar->rules;
    *holds = true;
    for (size_t rule = map_get(&grammar->first_rules, inner);
         *holds && rule < rules->count && rules->items[rule] >> 32 == inner; rule++) {
        form_span spans[SIGNATURE_MAX_DIMENSION] = {{0}};
        matching match = begin_matching(grammar, (uint32_t)rules->items[rule], spans);
        TRY(nonterminal_derives(job, &match, (uint32_t)pair, spans, holds));
    }
    return EDUCE_OK;
}

/* The largest relation that bears itself out. It is true by induction on the height of the inner
 * nonterminal's derivations. */
static educe_status find_inclusions(educe_job *job, form_grammar *grammar, const vec_u32 *heads) {
    AUTO_FREE vec_u64 pairs = {0};
    for (size_t i = 0; heads->count <= MAX_COMPARED && i < heads->count * heads->count; i++) {
        uint32_t inner = heads->items[i / heads->count], outer = heads->items[i % heads->count];
        if (map_get(&grammar->within, map_pair(inner, outer)) == 1 ||
            dimension_of(grammar, inner) != dimension_of(grammar, outer))
            continue;
        TRY(VEC_PUSH(job, pairs, map_pair(inner, outer)));
        TRY(map_put(job, &grammar->within, map_pair(inner, outer), 1));
    }
    for (size_t before = SIZE_MAX; pairs.count < before;) {
        before = pairs.count;
        pairs.count = 0;
        grammar->epoch++;
        for (size_t i = 0; i < before; i++) {
            bool holds;
            TRY(simulates(job, grammar, pairs.items[i], &holds));
            if (holds)
                pairs.items[pairs.count++] = pairs.items[i];
            else
                TRY(map_put(job, &grammar->within, pairs.items[i], 0));
        }
    }
    return EDUCE_OK;
}

static bool has_empty_component(token_string symbols) {
    for (size_t i = 0; i <= symbols.count; i++)
        if ((i == symbols.count || symbols.tokens[i] == SYMBOL_COMMA) &&
            (!i || symbols.tokens[i - 1] == SYMBOL_COMMA))
            return true;
    return false;
}

static educe_status index_rules(educe_job *job, form_grammar *grammar, vec_u32 *heads) {
    vec_u64_sort_unique(&grammar->rules);
    map_clear(&grammar->first_rules);
    heads->count = 0;
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        uint32_t head = (uint32_t)(grammar->rules.items[i] >> 32);
        if (heads->count && heads->items[heads->count - 1] == head)
            continue;
        TRY(VEC_PUSH(job, *heads, head));
        TRY(map_put(job, &grammar->first_rules, head, i));
    }
    return EDUCE_OK;
}

static bool is_unit(const form_grammar *grammar, form_view form) {
    if (form.arguments.count != 1)
        return false;
    size_t dimension = dimension_of(grammar, form.arguments.tokens[0]);
    bool plain = form.symbols.count == 2 * dimension - 1;
    for (size_t i = 0; plain && i < form.symbols.count; i++)
        plain = form.symbols.tokens[i] == (i % 2 ? SYMBOL_COMMA : symbol_variable(0, i / 2));
    return plain;
}

/* Gives the head the other rules of all that it reaches by unit rules, which lie within it. */
static educe_status add_reached_rules(educe_job *job, form_grammar *grammar, uint32_t head,
                                      vec_u64 *added) {
    const vec_u64 *rules = &grammar->rules;
    AUTO_FREE vec_u32 reached = {0};
    TRY(VEC_PUSH(job, reached, head));
    TRY(map_put(job, &grammar->within, map_pair(head, head), 1));
    for (size_t i = 0; i < reached.count && grammar->effort <= grammar->max_effort; i++) {
        for (size_t rule = map_get(&grammar->first_rules, reached.items[i]);
             rule < rules->count && rules->items[rule] >> 32 == reached.items[i]; rule++) {
            form_view form = view_of(grammar, (uint32_t)rules->items[rule]);
            grammar->effort += STEPS_PER_VERDICT;
            grammar->has_empty |= has_empty_component(form.symbols);
            if (!is_unit(grammar, form)) {
                TRY(VEC_PUSH(job, *added, map_pair(head, (uint32_t)rules->items[rule])));
            } else if (map_get(&grammar->within, map_pair(*form.arguments.tokens, head)) != 1) {
                TRY(map_put(job, &grammar->within, map_pair(*form.arguments.tokens, head), 1));
                TRY(VEC_PUSH(job, reached, *form.arguments.tokens));
            }
        }
    }
    return job_check(job);
}

educe_status form_grammar_settle(educe_job *job, form_grammar *grammar) {
    AUTO_FREE vec_u32 heads = {0};
    AUTO_FREE vec_u64 direct = {0};
    map_clear(&grammar->within);
    TRY(index_rules(job, grammar, &heads));
    for (size_t i = 0; i < heads.count; i++)
        TRY(add_reached_rules(job, grammar, heads.items[i], &direct));
    grammar->rules.count = 0;
    TRY(VEC_APPEND(job, grammar->rules, direct.items, direct.count));
    TRY(index_rules(job, grammar, &heads));
    grammar->epoch++;
    return find_inclusions(job, grammar, &heads);
}
