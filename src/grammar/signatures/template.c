/* Templates in both directions: filling in their variables, which applies a function or plugs a
 * context, and matching them against a value, which splits it. */
#include "grammar/signatures/terms.h"

token_string symbols_component(token_string tuple, uint32_t component) {
    const uint32_t *from = tuple.tokens, *end = tuple.tokens + tuple.count;
    for (; component; from++)
        component -= *from == SYMBOL_COMMA;
    const uint32_t *to = from;
    while (to < end && *to != SYMBOL_COMMA)
        to++;
    return (token_string){from, (size_t)(to - from)};
}

/* Replaces `filled` with `first_word` and the body, in which tuples stand for the variables. */
static educe_status fill(educe_job *job, signature *sig, uint32_t first_word, token_string body,
                         const token_string *tuples, vec_u32 *filled) {
    filled->count = 0;
    TRY(VEC_PUSH(job, *filled, first_word));
    for (const uint32_t *symbol = body.tokens; symbol < body.tokens + body.count; symbol++) {
        if (!symbol_is_variable(*symbol)) {
            TRY(VEC_PUSH(job, *filled, *symbol));
            continue;
        }
        uint32_t argument = symbol_argument(*symbol);
        token_string part = symbols_component(tuples[argument], symbol_component(*symbol));
        TRY(VEC_APPEND(job, *filled, part.tokens, part.count));
        for (size_t i = filled->count - part.count; sig->with_binders && i < filled->count; i++)
            if (term_is_numbered(filled->items[i]))
                filled->items[i] += (argument + 1) << TERM_NUMBER_BITS;
    }
    TRY(signature_count_work(job, sig, filled->count));
    bool closed;
    return sig->with_binders ? term_renumber(job, sig, filled, &closed) : EDUCE_OK;
}

static void look_up_tuples(const signature *sig, const uint32_t *values, size_t count,
                           token_string *tuples) {
    for (size_t i = 0; i < count; i++)
        tuples[i] = symbols_of(&sig->values, values[i]);
}

static bool occurs_at(const signature *sig, token_string part, const uint32_t *place) {
    for (size_t i = 0; i < part.count; i++)
        if (part.tokens[i] != place[i] &&
            (!sig->with_binders ||
             signature_letter(sig, part.tokens[i]) != signature_letter(sig, place[i])))
            return false;
    return true;
}

static bool occurs_in(const signature *sig, token_string tuple, size_t dimension,
                      token_string object) {
    for (size_t j = 0, at = 0; j < dimension; j++) {
        token_string part = symbols_component(tuple, (uint32_t)j);
        while (at + part.count <= object.count && !occurs_at(sig, part, object.tokens + at))
            at++;
        at += part.count;
        if (at > object.count)
            return false;
    }
    return true;
}

/* `object` may be NULL. */
static educe_status apply(educe_job *job, signature *sig, const function_template *pattern,
                          const uint32_t *arguments, const token_string *object, uint32_t *value) {
    *value = SIGNATURE_NONE;
    if (pattern->intersection) {
        *value = arguments[0] == arguments[1] ? arguments[0] : SIGNATURE_NONE;
        return EDUCE_OK;
    }
    token_string tuples[SIGNATURE_MAX_ARITY];
    look_up_tuples(sig, arguments, pattern->type.arity, tuples);
    TRY(fill(job, sig, pattern->type.shape, pattern->body, tuples, &sig->composed));
    token_string filled = {sig->composed.items + 1, sig->composed.count - 1};
    if (object && !occurs_in(sig, filled, signature_dimension(sig, pattern->type.shape), *object))
        return EDUCE_OK;
    TRY(signature_refine(job, sig, &sig->composed));
    return signature_add_value(job, sig, tokens_of(&sig->composed), value);
}

educe_status signature_apply(educe_job *job, signature *sig, uint32_t function,
                             const uint32_t *arguments, uint32_t *value) {
    return apply(job, sig, &sig->functions.items[function], arguments, NULL, value);
}

educe_status signature_apply_within(educe_job *job, signature *sig, uint32_t function,
                                    const uint32_t *arguments, token_string object,
                                    uint32_t *value) {
    return apply(job, sig, &sig->functions.items[function], arguments, &object, value);
}

educe_status signature_plug(educe_job *job, signature *sig, uint32_t context, uint32_t value,
                            token_string *object) {
    token_string tuple = symbols_of(&sig->values, value);
    TRY(fill(job, sig, 0, symbols_of(&sig->contexts, context), &tuple, &sig->composed));
    *object = (token_string){sig->composed.items + 1, sig->composed.count - 1};
    return EDUCE_OK;
}

educe_status signature_extend(educe_job *job, signature *sig, uint32_t context, uint32_t function,
                              const uint32_t *arguments, size_t hole, uint32_t *extended) {
    const function_template *pattern = &sig->functions.items[function];
    uint32_t sort = signature_value_sort(sig, arguments[hole]);
    uint32_t variables[2 * SIGNATURE_MAX_DIMENSION];
    size_t dimension = sig->sorts.items[sort].form.dimension;
    for (size_t j = 0; j < dimension; j++) {
        variables[2 * j] = symbol_variable(0, j);
        variables[2 * j + 1] = SYMBOL_COMMA;
    }
    token_string tuples[SIGNATURE_MAX_ARITY];
    look_up_tuples(sig, arguments, pattern->type.arity, tuples);
    tuples[hole] = (token_string){variables, 2 * dimension - 1};
    TRY(fill(job, sig, 0, pattern->body, tuples, &sig->inner));
    token_string inner = {sig->inner.items + 1, sig->inner.count - 1};
    TRY(fill(job, sig, sort, symbols_of(&sig->contexts, context), &inner, &sig->composed));
    return signature_add_context(job, sig, tokens_of(&sig->composed), extended);
}

typedef struct {
    signature *sig;
    const function_template *pattern;
    uint32_t number, value;
    token_string text;
    split_visit visit;
    void *user;
    bool trees, empty_allowed;
    token_string bound[SIGNATURE_MAX_ARITY][SIGNATURE_MAX_DIMENSION]; /* NULL until bound */
} matcher;

static const value_shape *argument_form(const matcher *match, size_t argument) {
    return &match->sig->sorts.items[match->pattern->type.argument_shapes[argument]].form;
}

/* `value` is SIGNATURE_NONE if what was matched is no value of the argument's shape. */
static educe_status gather_argument(educe_job *job, const matcher *match, size_t argument,
                                    uint32_t *value) {
    signature *sig = match->sig;
    const value_shape *form = argument_form(match, argument);
    vec_u32 *string = &sig->inner;
    string->count = 0;
    for (size_t j = 0; j < form->dimension; j++) {
        token_string part = match->bound[argument][j];
        TRY(VEC_PUSH(job, *string,
                     j ? SYMBOL_COMMA : match->pattern->type.argument_shapes[argument]));
        TRY(VEC_APPEND(job, *string, part.tokens, part.count));
    }
    *value = SIGNATURE_NONE;
    bool fits = !match->trees ||
                tree_fits_shape(sig, (token_string){string->items + 1, string->count - 1}, form);
    if (fits && sig->with_binders)
        TRY(term_renumber(job, sig, string, &fits));
    if (!fits)
        return EDUCE_OK;
    TRY(signature_refine(job, sig, string));
    return signature_add_value(job, sig, tokens_of(string), value);
}

static educe_status report_match(educe_job *job, const matcher *match) {
    uint32_t arguments[SIGNATURE_MAX_ARITY];
    TRY(signature_count_work(job, match->sig, match->text.count));
    for (size_t i = 0; i < match->pattern->type.arity; i++) {
        TRY(gather_argument(job, match, i, &arguments[i]));
        if (arguments[i] == SIGNATURE_NONE)
            return EDUCE_OK;
    }
    /* The body's binders matched any binders, so which variable each has is still to be checked. */
    uint32_t rebuilt = match->value;
    if (match->sig->with_binders && match->pattern->type.constants)
        TRY(apply(job, match->sig, match->pattern, arguments, NULL, &rebuilt));
    return rebuilt == match->value ? match->visit(job, match->user, match->number, arguments)
                                   : EDUCE_OK;
}

static bool constant_matches(const matcher *match, uint32_t wanted, uint32_t found) {
    if (match->sig->with_binders && term_is_numbered(wanted) && term_is_numbered(found))
        return (wanted & TERM_KIND_BITS) == (found & TERM_KIND_BITS);
    return wanted == found;
}

static educe_status match_from(educe_job *job, matcher *match, size_t at, size_t read);

/* Tries every stretch from `read` on for the variable at `at`. */
static educe_status bind_variable(educe_job *job, matcher *match, size_t at, size_t read) {
    token_string body = match->pattern->body, text = match->text;
    uint32_t argument = symbol_argument(body.tokens[at]);
    uint32_t component = symbol_component(body.tokens[at]);
    size_t latest = read;
    while (latest < text.count && text.tokens[latest] != SYMBOL_COMMA)
        latest++;
    size_t earliest = read + !(match->trees ? component > 0 : match->empty_allowed);
    if (match->trees && argument_form(match, argument)->dimension == 1) {
        earliest = tree_end(match->sig, text, read);
        latest = MIN(latest, earliest);
    } else if (at + 1 == body.count || body.tokens[at + 1] == SYMBOL_COMMA) {
        earliest = MAX(earliest, latest);
    }
    token_string *bound = &match->bound[argument][component];
    for (size_t end = earliest; end <= latest; end++) {
        *bound = (token_string){text.tokens + read, end - read};
        TRY(match_from(job, match, at + 1, end));
    }
    bound->tokens = NULL;
    return EDUCE_OK;
}

/* It recurses once for each variable of the template. */
static educe_status match_from(educe_job *job, matcher *match, size_t at, size_t read) {
    token_string body = match->pattern->body, text = match->text;
    for (; at < body.count; at++) {
        uint32_t symbol = body.tokens[at];
        if (!symbol_is_variable(symbol)) {
            if (read == text.count || !constant_matches(match, symbol, text.tokens[read++]))
                return EDUCE_OK;
            continue;
        }
        token_string copy = match->bound[symbol_argument(symbol)][symbol_component(symbol)];
        if (!copy.tokens)
            return bind_variable(job, match, at, read);
        if (copy.count > text.count - read ||
            memcmp(copy.tokens, text.tokens + read, copy.count * sizeof(uint32_t)) != 0)
            return EDUCE_OK;
        read += copy.count;
    }
    return read == text.count ? report_match(job, match) : EDUCE_OK;
}

educe_status template_match(educe_job *job, signature *sig, const function_template *pattern,
                            uint32_t number, uint32_t value, split_visit visit, void *user) {
    if (pattern->intersection)
        return visit(job, user, number, (uint32_t[]){value, value});
    const signature_part *part = &sig->parts[sig->sorts.items[pattern->type.shape].form.part];
    matcher match; /* not zeroed, since most of `bound` goes unused */
    match.sig = sig;
    match.pattern = pattern;
    match.number = number;
    match.value = value;
    match.text = symbols_of(&sig->values, value);
    match.visit = visit;
    match.user = user;
    match.trees = part->kind->trees;
    match.empty_allowed = signature_has_empty(sig, part);
    memset(match.bound, 0, pattern->type.arity * sizeof match.bound[0]);
    return match_from(job, &match, 0, 0);
}
