/* The functions of multiple and parallel multiple context-free grammars.
 *
 * A template is grown one symbol at a time, with arguments and components numbered as they first
 * appear, which makes it non-permuting. Letters enter only as constants of their own. At rank 1
 * that would give nothing, so there a letter stands in for the second argument. */
#include "grammar/signatures/formalism.h"

enum {
    MAX_RANK = 8,
    MAX_SYMBOLS = (MAX_RANK * SIGNATURE_MAX_COPIES + 1) * SIGNATURE_MAX_DIMENSION
};

typedef struct {
    signature *sig;
    const signature_part *part;
    const vec_u32 *letters;
    size_t longest_copying; /* a template of more symbols cannot occur in the object */
    uint32_t symbols[MAX_SYMBOLS];
    size_t count, commas, arity, copies;
    uint8_t dimensions[MAX_RANK], uses[MAX_RANK][SIGNATURE_MAX_DIMENSION];
} growth;

static educe_status offer(educe_job *job, const growth *grown, const uint32_t *symbols,
                          const uint8_t *dimensions, size_t arity) {
    uint32_t shapes[MAX_RANK];
    signature_function type = {.arity = arity, .argument_shapes = shapes};
    TRY(signature_plain_shape(job, grown->sig, grown->part, grown->commas + 1, &type.shape));
    for (size_t i = 0; i < arity; i++)
        TRY(signature_plain_shape(job, grown->sig, grown->part, dimensions[i], &shapes[i]));
    return signature_offer(job, grown->sig, type, (token_string){symbols, grown->count},
                           grown->copies ? OFFER_IF_SEEN : OFFER_ALWAYS);
}

static educe_status offer_with_letters(educe_job *job, const growth *grown, size_t replaced) {
    uint32_t symbols[MAX_SYMBOLS];
    for (size_t letter = 0; letter < grown->letters->count; letter++) {
        for (size_t i = 0; i < grown->count; i++) {
            uint32_t symbol = grown->symbols[i];
            symbols[i] = symbol == SYMBOL_COMMA ? symbol
                         : symbol_argument(symbol) == replaced
                             ? grown->letters->items[letter]
                             : symbol_variable(0, symbol_component(symbol));
        }
        TRY(offer(job, grown, symbols, &grown->dimensions[!replaced], 1));
    }
    return EDUCE_OK;
}

static educe_status offer_grown(educe_job *job, const growth *grown) {
    if (grown->arity == 1 && !grown->copies)
        return EDUCE_OK; /* the identity */
    if (grown->arity <= grown->part->rank)
        return offer(job, grown, grown->symbols, grown->dimensions, grown->arity);
    for (size_t i = 0; i < grown->arity; i++)
        if (grown->dimensions[i] == 1)
            TRY(offer_with_letters(job, grown, i));
    return EDUCE_OK;
}

static educe_status grow(educe_job *job, growth *grown);

static educe_status grow_by_variable(educe_job *job, growth *grown, size_t argument,
                                     size_t component) {
    bool copy = grown->uses[argument][component] > 0, new_argument = argument == grown->arity;
    uint32_t last = grown->count ? grown->symbols[grown->count - 1] : SYMBOL_COMMA;
    bool closes_gap = last != SYMBOL_COMMA && symbol_argument(last) == argument &&
                      symbol_component(last) != component;
    if (closes_gap || grown->uses[argument][component] == grown->part->copies ||
        ((copy || grown->copies) && grown->count >= grown->longest_copying))
        return EDUCE_OK;
    grown->symbols[grown->count++] = symbol_variable(argument, component);
    grown->uses[argument][component]++;
    grown->copies += copy;
    grown->dimensions[argument] += !copy;
    grown->arity += new_argument;
    TRY(offer_grown(job, grown));
    TRY(grow(job, grown));
    grown->arity -= new_argument;
    grown->dimensions[argument] -= !copy;
    grown->copies -= copy;
    grown->uses[argument][component]--;
    grown->count--;
    return EDUCE_OK;
}

/* It recurses once for each symbol. */
static educe_status grow(educe_job *job, growth *grown) {
    const signature_part *part = grown->part;
    for (size_t argument = 0; argument <= grown->arity && argument < MAX(part->rank, 2); argument++)
        for (size_t j = 0; j <= grown->dimensions[argument] && j < part->dimension; j++)
            TRY(grow_by_variable(job, grown, argument, j));
    if (!grown->count || grown->symbols[grown->count - 1] == SYMBOL_COMMA ||
        grown->commas + 1 == part->dimension)
        return signature_count_work(job, grown->sig, grown->count);
    grown->symbols[grown->count++] = SYMBOL_COMMA;
    grown->commas++;
    TRY(grow(job, grown));
    grown->commas--;
    grown->count--;
    return EDUCE_OK;
}

educe_status tuple_list_functions(educe_job *job, signature *sig, signature_part *part,
                                  token_string object) {
    AUTO_FREE vec_u32 letters = {0};
    TRY(strings_offer_letters(job, sig, part, object, &letters));
    if (part->rank > 1 && object.count <= part->listed_length)
        return EDUCE_OK;
    growth grown = {.sig = sig, .part = part, .letters = &letters, .longest_copying = object.count};
    return grow(job, &grown);
}
