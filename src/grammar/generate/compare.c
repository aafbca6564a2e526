/* A shortest difference between two grammars.
 *
 * Plainly regular ones are compared exactly, by a search of their joint automaton. For the others
 * the question is undecidable: each side's strings are listed in step, shortest first, and parsed
 * by the other. Letters that neither grammar tells apart are listed only once. */
#include "grammar/form/kinds.h"
#include "grammar/generate/generate.h"
#include "grammar/lower/lower.h"
#include "grammar/lower/regular.h"
#include "grammar/parse/parser.h"

enum {
    USUAL_MAX_LENGTH = 64,
    USUAL_MAX_STRINGS = 100000,
    STORED_PER_STRING = 10,
    SAMPLES = 500,
    SAMPLE_LENGTH = 200
};

typedef struct {
    educe_job *job;
    educe_grammar *sides[2]; /* the second has the symbols of both, numbered as in the first */
    grammar_parser *parsers[2];
    grammar_enumerator *enumerators[2];
    educe_comparison result;
} comparison;

static void comparison_release(comparison *work) {
    for (size_t side = 0; side < 2; side++) {
        educe_grammar_free(work->sides[side]);
        grammar_parser_release(&work->parsers[side]);
        grammar_enumerator_release(&work->enumerators[side]);
    }
    free(work->result.difference);
}

static educe_status share_alphabet(educe_job *job, const alphabet *first, educe_grammar *second) {
    AUTO(alphabet_release) alphabet own = second->letters;
    second->letters = (alphabet){0};
    TRY(alphabet_copy(job, &second->letters, first));
    if (first->unit != own.unit)
        second->letters.unit = EDUCE_GRAMMAR_TREE;
    for (size_t i = 0; i < second->rules.count && !unit_is_text(own.unit); i++) {
        grammar_rule *rule = &second->rules.items[i];
        grammar_item *items = NULL;
        TRY(grammar_edit_items(job, second, rule, &items));
        for (size_t k = 0; k < rule->item_count; k++)
            if (items[k].kind == ITEM_TOKEN && items[k].value < TOKEN_UNKNOWN)
                TRY(alphabet_add(job, &second->letters, alphabet_symbol_of(&own, items[k].value),
                                 &items[k].value));
    }
    return EDUCE_OK;
}

static educe_status report(comparison *work, size_t side, token_string difference) {
    AUTO_FREE text_buffer text = {0};
    TRY(grammar_string_text(work->job, &work->sides[1]->letters, difference, &text));
    work->result.difference_size = text.size;
    work->result.difference = TAKE(text.bytes);
    work->result.in_first = side == 0;
    return EDUCE_OK;
}

static educe_status report_state(comparison *work, const regular_pair *pair, uint32_t state) {
    const regular_state *states = pair->states.items;
    size_t length = 0;
    for (uint32_t at = state; at; at = states[at].parent)
        length++;
    AUTO_FREE uint32_t *tokens = NULL;
    TRY(ALLOCATE(work->job, tokens, length + 1));
    for (size_t at = state, i = length; at; at = states[at].parent)
        tokens[--i] = states[at].letter;
    work->result.checked_below = length;
    return report(work, states[state].accepted == ACCEPTED_BY_SECOND,
                  (token_string){tokens, length});
}

static educe_status compare_regular(comparison *work) {
    AUTO(grammar_release) educe_grammar *first = NULL;
    AUTO(grammar_release) educe_grammar *second = NULL;
    AUTO(regular_pair_release) regular_pair pair = {0};
    bool is_regular = false;
    TRY(grammar_make_plain(work->job, work->sides[0], &first));
    TRY(grammar_make_plain(work->job, work->sides[1], &second));
    TRY(regular_pair_begin(work->job, &pair, (const educe_grammar *[]){first, second},
                           (uint32_t[]){first->start, second->start}, &is_regular));
    if (!is_regular)
        return EDUCE_OK;
    for (uint32_t state = 0; state < pair.states.count && !work->result.difference; state++) {
        uint8_t accepted = pair.states.items[state].accepted;
        TRY(accepted == ACCEPTED_BY_FIRST || accepted == ACCEPTED_BY_SECOND
                ? report_state(work, &pair, state)
                : regular_pair_expand(work->job, &pair, state));
    }
    work->result.exact = true;
    return EDUCE_OK;
}

static educe_status compare_texts(comparison *work) {
    AUTO_FREE text_buffer first = {0};
    AUTO_FREE text_buffer second = {0};
    work->sides[0]->comment = work->sides[1]->comment = NULL;
    TRY(educe_grammar_write(work->job, work->sides[0], text_writer(&first)));
    TRY(educe_grammar_write(work->job, work->sides[1], text_writer(&second)));
    TRY(text_finish(work->job, &first));
    TRY(text_finish(work->job, &second));
    work->result.exact = !strcmp(first.bytes, second.bytes);
    return EDUCE_OK;
}

/* Replaces each class by one letter of each of its kinds. Copying could tell more letters apart. */
static educe_status thin_classes(comparison *work, size_t side, const letter_kinds *kinds,
                                 educe_grammar **out) {
    TRY(grammar_copy(work->job, work->sides[side], out));
    educe_grammar *grammar = *out;
    if (grammar_features_of(work->sides[0]).copying || grammar_features_of(work->sides[1]).copying)
        return EDUCE_OK;
    AUTO_FREE uint32_t *thinned = NULL;
    AUTO_FREE VEC(grammar_range) examples = {0};
    size_t class_count = grammar->classes.keys.count;
    TRY(ALLOCATE(work->job, thinned, class_count + 1));
    for (uint32_t class = 0; class < class_count; class ++) {
        examples.count = 0;
        for (size_t kind = 0; kind < kinds->examples.count; kind++) {
            uint32_t example = kinds->examples.items[kind];
            if (grammar_class_has(grammar_class_of(grammar, class), example))
                TRY(VEC_PUSH(work->job, examples, (grammar_range){example, example}));
        }
        TRY(grammar_add_class(work->job, grammar, examples.items, examples.count, false,
                              &thinned[class]));
    }
    for (size_t i = 0; i < grammar->rules.count; i++) {
        grammar_item *items = NULL;
        TRY(grammar_edit_items(work->job, grammar, &grammar->rules.items[i], &items));
        for (size_t k = 0; k < grammar->rules.items[i].item_count; k++)
            if (items[k].kind == ITEM_CLASS)
                items[k].value = thinned[items[k].value];
    }
    return EDUCE_OK;
}

static educe_status try_string(comparison *work, size_t side, token_string string) {
    bool accepted = false;
    TRY(grammar_parser_accepts(work->job, work->parsers[!side], string.tokens, string.count,
                               &accepted));
    return accepted ? EDUCE_OK : report(work, side, string);
}

/* The side that is behind goes on, so the first difference is a shortest one. */
static educe_status compare_listed(comparison *work, const educe_compare_options *options) {
    token_string next[2];
    bool waiting[2] = {false, false};
    size_t counts[2] = {0, 0}, reached[2] = {0, 0};
    while (!work->result.difference) {
        size_t side = reached[1] < reached[0];
        work->result.checked_below = reached[side];
        if (reached[side] > options->max_length || counts[side] > options->max_strings)
            return EDUCE_OK;
        if (waiting[side])
            TRY(try_string(work, side, next[side]));
        if (work->result.difference)
            break;
        educe_status status = grammar_enumerator_next(work->job, work->enumerators[side],
                                                      &next[side], &waiting[side]);
        counts[side] = status == EDUCE_LIMIT ? SIZE_MAX : counts[side] + waiting[side];
        TRY(status == EDUCE_LIMIT ? EDUCE_OK : status);
        reached[side] = grammar_enumerator_done_below(work->enumerators[side]);
        if (status == EDUCE_OK && waiting[side])
            reached[side] = token_string_length(next[side]);
    }
    work->result.exact = true;
    return EDUCE_OK;
}

static educe_status compare_random(comparison *work, size_t side,
                                   const educe_compare_options *options) {
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    educe_status status = grammar_sampler_new(
        work->job, work->sides[side], side,
        options->random_length ? options->random_length : SAMPLE_LENGTH, &sampler);
    AUTO_FREE vec_u32 shortest = {0};
    bool differs = false, covering = true;
    for (size_t i = 0;
         status == EDUCE_OK && i < (options->random_strings ? options->random_strings : SAMPLES);
         i++) {
        token_string string;
        bool accepted = true;
        if (covering)
            status = grammar_sampler_cover(work->job, sampler, &string, &covering);
        if (status == EDUCE_OK && !covering)
            status = grammar_sampler_next(work->job, sampler, &string);
        if (status != EDUCE_OK || (differs && string.count >= shortest.count))
            continue;
        TRY(grammar_parser_accepts(work->job, work->parsers[!side], string.tokens, string.count,
                                   &accepted));
        work->result.sampled += accepted;
        if (accepted)
            continue;
        differs = true;
        shortest.count = 0;
        TRY(VEC_APPEND(work->job, shortest, string.tokens, string.count));
    }
    /* A side without strings that short has nothing to offer. */
    TRY(status == EDUCE_BAD_INPUT ? EDUCE_OK : status);
    return differs ? report(work, side, (token_string){shortest.items, shortest.count}) : EDUCE_OK;
}

static educe_status compare_by_strings(comparison *work, const educe_compare_options *options) {
    AUTO(letter_kinds_release) letter_kinds kinds = {0};
    if (unit_is_text(work->sides[0]->letters.unit))
        TRY(letter_kinds_find(work->job, (const educe_grammar *[]){work->sides[0], work->sides[1]},
                              2, &kinds));
    for (size_t side = 0; side < 2; side++) {
        AUTO(grammar_release) educe_grammar *thinned = NULL;
        TRY(thin_classes(work, side, &kinds, &thinned));
        TRY(grammar_enumerator_new(work->job, thinned, options->max_length,
                                   options->max_strings * STORED_PER_STRING,
                                   &work->enumerators[side]));
        TRY(grammar_parser_new(work->job, work->sides[side], &work->parsers[side]));
    }
    TRY(compare_listed(work, options));
    for (size_t side = 0; side < 2 && !work->result.difference; side++)
        TRY(compare_random(work, side, options));
    return EDUCE_OK;
}

educe_status educe_grammar_compare(educe_job *job, const educe_grammar *first,
                                   const educe_grammar *second,
                                   const educe_compare_options *options, educe_comparison *out) {
    educe_grammar_unit unit = first->letters.unit, other_unit = second->letters.unit;
    if (unit != other_unit && !(unit_is_tree(unit) && unit_is_tree(other_unit)))
        return job_fail(job, EDUCE_BAD_INPUT, "the grammars have different units: %s and %s",
                        unit_name(unit), unit_name(other_unit));
    educe_compare_options bounds = options ? *options : (educe_compare_options){0};
    bounds.max_length =
        bounds.max_length ? MIN(bounds.max_length, INT32_MAX / 2) : USUAL_MAX_LENGTH;
    bounds.max_strings =
        bounds.max_strings ? MIN(bounds.max_strings, INT32_MAX) : USUAL_MAX_STRINGS;
    AUTO(comparison_release) comparison work = {.job = job};
    TRY(grammar_copy(job, first, &work.sides[0]));
    TRY(grammar_copy(job, second, &work.sides[1]));
    TRY(share_alphabet(job, &first->letters, work.sides[1]));
    TRY(compare_texts(&work));
    if (!work.result.exact && unit != EDUCE_GRAMMAR_LAMBDA) {
        educe_status status = compare_regular(&work);
        TRY(status == EDUCE_LIMIT ? EDUCE_OK : status);
    }
    if (!work.result.exact)
        TRY(compare_by_strings(&work, &bounds));
    *out = work.result;
    work.result.difference = NULL;
    return EDUCE_OK;
}
