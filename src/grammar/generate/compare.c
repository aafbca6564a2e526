/* A shortest difference between two grammars.
 *
 * Plainly regular ones are compared exactly, by a search of their joint automaton. For the others
 * the question is undecidable: each side's strings are listed in step, shortest first, and parsed
 * by the other. Letters that neither grammar tells apart are listed only once. Longer strings
 * follow: random ones, and one through every rule and every variation of one, however long. */
#include "grammar/generate/compare.h"

#include "grammar/generate/generate.h"
#include "grammar/generate/variations.h"
#include "grammar/lower/lower.h"
#include "grammar/lower/regular.h"
#include "grammar/parse/parser.h"

enum {
    USUAL_MAX_LENGTH = 64,
    USUAL_MAX_STRINGS = 100000,
    STORED_PER_STRING = 10,
    FIRST_STATES = 10000, /* a fraction of a second */
    SAMPLES = 500,
    SAMPLE_LENGTH = 200,
    MAX_VARIATIONS = 200000 /* a few seconds of parsing */
};

typedef struct {
    educe_job *job;
    educe_grammar *sides[2]; /* the second has the symbols of both, numbered as in the first */
    grammar_parser *parsers[2];
    grammar_enumerator *enumerators[2];
    letter_kinds kinds;
    bool is_irregular;
    educe_comparison result;
    size_t difference_length; /* in tokens */
} comparison;

static void comparison_release(comparison *work) {
    for (size_t side = 0; side < 2; side++) {
        educe_grammar_free(work->sides[side]);
        grammar_parser_release(&work->parsers[side]);
        grammar_enumerator_release(&work->enumerators[side]);
    }
    letter_kinds_release(&work->kinds);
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
    free(work->result.difference);
    work->difference_length = difference.count;
    work->result.difference_size = text.size;
    work->result.difference = TAKE(text.bytes);
    work->result.in_first = side == 0;
    return EDUCE_OK;
}

static educe_status report_state(comparison *work, const regular_pair *pair, uint32_t state,
                                 bool backwards) {
    const regular_state *states = pair->states.items;
    size_t length = 0;
    for (uint32_t at = state; at; at = states[at].parent)
        length++;
    AUTO_FREE uint32_t *tokens = NULL;
    TRY(ALLOCATE(work->job, tokens, length + 1));
    for (size_t at = state, i = 0; at; at = states[at].parent, i++)
        tokens[backwards ? i : length - 1 - i] = states[at].letter;
    work->result.checked_below = length;
    return report(work, states[state].accepted == ACCEPTED_BY_SECOND,
                  (token_string){tokens, length});
}

static educe_status reverse_rules(educe_job *job, educe_grammar *grammar) {
    for (size_t i = 0; i < grammar->rules.count; i++) {
        grammar_rule *rule = &grammar->rules.items[i];
        const grammar_item *forwards = rule->items;
        grammar_item *items = NULL;
        TRY(grammar_edit_items(job, grammar, rule, &items));
        for (size_t k = 0; k < rule->item_count; k++)
            items[k] = forwards[rule->item_count - 1 - k];
    }
    return EDUCE_OK;
}

/* The result keeps the last difference. */
static educe_status search_automaton(comparison *work, const difference_search *search) {
    AUTO(grammar_release) educe_grammar *first = NULL;
    AUTO(grammar_release) educe_grammar *second = NULL;
    AUTO(regular_pair_release) regular_pair pair = {0};
    bool is_regular = false;
    TRY(grammar_make_plain(work->job, work->sides[0], &first));
    TRY(grammar_make_plain(work->job, work->sides[1], &second));
    for (size_t side = 0; search->backwards && side < 2; side++)
        TRY(reverse_rules(work->job, side ? second : first));
    TRY(regular_pair_begin(work->job, &pair, (const educe_grammar *[]){first, second},
                           (uint32_t[]){first->start, second->start}, &is_regular));
    for (uint32_t state = 0, found = 0; is_regular && state < pair.states.count; state++) {
        uint8_t accepted = pair.states.items[state].accepted;
        if (search->max_states && state == search->max_states)
            return EDUCE_OK;
        if (state % 1024 == 1023)
            TRY(job_progress(work->job, "comparing", state, 0));
        if (accepted != ACCEPTED_BY_FIRST && accepted != ACCEPTED_BY_SECOND) {
            TRY(regular_pair_expand(work->job, &pair, state));
            continue;
        }
        TRY(report_state(work, &pair, state, search->backwards));
        educe_string text = {work->result.difference, work->result.difference_size};
        if (search->visit)
            TRY(search->visit(work->job, search->user, text, work->result.in_first));
        if (++found == search->most)
            break;
    }
    work->result.exact = is_regular;
    work->is_irregular = !is_regular;
    return EDUCE_OK;
}

static educe_status compare_regular(comparison *work, const difference_search *search) {
    if (work->sides[0]->letters.unit == EDUCE_GRAMMAR_LAMBDA)
        return EDUCE_OK;
    educe_status status = search_automaton(work, search);
    return status == EDUCE_LIMIT ? EDUCE_OK : status;
}

/* The joint automaton may be exponentially smaller from one end, so both get a short try first. */
static educe_status compare_from_either_end(comparison *work) {
    static const difference_search tries[] = {
        {.most = 1, .max_states = FIRST_STATES},
        {.most = 1, .max_states = FIRST_STATES, .backwards = true},
        {.most = 1}};
    for (size_t i = 0; i < COUNT_OF(tries) && !work->result.exact && !work->is_irregular; i++)
        TRY(compare_regular(work, &tries[i]));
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
static educe_status thin_classes(comparison *work, size_t side, educe_grammar **out) {
    const letter_kinds *kinds = &work->kinds;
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
    for (size_t side = 0; side < 2; side++) {
        AUTO(grammar_release) educe_grammar *thinned = NULL;
        TRY(thin_classes(work, side, &thinned));
        TRY(grammar_enumerator_new(work->job, thinned, options->max_length,
                                   options->max_strings * STORED_PER_STRING,
                                   &work->enumerators[side]));
    }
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

/* Keeps the shortest difference. */
static educe_status try_sample(comparison *work, token_string string) {
    if (work->result.difference && string.count >= work->difference_length)
        return EDUCE_OK;
    bool accepted[2] = {false, false};
    for (size_t side = 0; side < 2; side++)
        TRY(grammar_parser_accepts(work->job, work->parsers[side], string.tokens, string.count,
                                   &accepted[side]));
    TRY(job_progress(work->job, "comparing", work->result.sampled, 0));
    return accepted[0] == accepted[1] ? EDUCE_OK : report(work, accepted[1], string);
}

/* A side without strings that short has nothing to offer. */
static educe_status unless_barren(educe_status status) {
    return status == EDUCE_BAD_INPUT ? EDUCE_OK : status;
}

static educe_status compare_random(comparison *work, size_t side,
                                   const educe_compare_options *options) {
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    TRY(grammar_sampler_new(work->job, work->sides[side], side, options->random_length, &sampler));
    bool covering = true;
    for (size_t i = 0; i < options->random_strings; i++) {
        token_string string;
        if (covering)
            TRY(grammar_sampler_cover(work->job, sampler, &string, &covering));
        if (!covering)
            TRY(grammar_sampler_next(work->job, sampler, &string));
        TRY(try_sample(work, string));
        work->result.sampled += !work->result.difference;
    }
    return EDUCE_OK;
}

static educe_status compare_each_rule(comparison *work, size_t side, bool with_exceptions) {
    AUTO(grammar_release) educe_grammar *varied = NULL;
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    TRY(grammar_spell_out_variations(work->job, work->sides[side], &work->kinds, with_exceptions,
                                     work->sides[side]->rules.count + MAX_VARIATIONS, &varied));
    TRY(grammar_sampler_new(work->job, varied, side, SIZE_MAX, &sampler));
    for (bool found = true; found;) {
        token_string string;
        TRY(grammar_sampler_cover(work->job, sampler, &string, &found));
        if (found)
            TRY(try_sample(work, string));
    }
    return EDUCE_OK;
}

static educe_status compare_by_strings(comparison *work, const educe_compare_options *options,
                                       unsigned stages) {
    if (unit_is_text(work->sides[0]->letters.unit))
        TRY(letter_kinds_find(work->job, (const educe_grammar *[]){work->sides[0], work->sides[1]},
                              2, &work->kinds));
    for (size_t side = 0; side < 2; side++)
        TRY(grammar_parser_new(work->job, work->sides[side], &work->parsers[side]));
    if (stages & COMPARE_SHORTEST)
        TRY(compare_listed(work, options));
    for (size_t side = 0; stages & COMPARE_RANDOM && side < 2 && !work->result.difference; side++)
        TRY(unless_barren(compare_random(work, side, options)));
    if (!(stages & COMPARE_EACH_RULE) || work->result.exact)
        return EDUCE_OK;
    for (size_t side = 0; side < 2; side++) {
        TRY(unless_barren(compare_each_rule(work, side, false)));
        if (grammar_has_exceptions(work->sides[side]))
            TRY(unless_barren(compare_each_rule(work, side, true)));
    }
    return EDUCE_OK;
}

static educe_status take_sides(comparison *work, const educe_grammar *first,
                               const educe_grammar *second) {
    educe_grammar_unit unit = first->letters.unit, other_unit = second->letters.unit;
    if (unit != other_unit && !(unit_is_tree(unit) && unit_is_tree(other_unit)))
        return job_fail(work->job, EDUCE_BAD_INPUT, "the grammars have different units: %s and %s",
                        unit_name(unit), unit_name(other_unit));
    TRY(grammar_copy(work->job, first, &work->sides[0]));
    TRY(grammar_copy(work->job, second, &work->sides[1]));
    return share_alphabet(work->job, &first->letters, work->sides[1]);
}

educe_status grammar_find_differences(educe_job *job, const educe_grammar *first,
                                      const educe_grammar *second, const difference_search *search,
                                      bool *decided) {
    AUTO(comparison_release) comparison work = {.job = job};
    TRY(take_sides(&work, first, second));
    if (!grammar_has_lenses(first) && !grammar_has_lenses(second))
        TRY(compare_regular(&work, search));
    *decided = work.result.exact || work.result.difference;
    return EDUCE_OK;
}

educe_status grammar_compare(educe_job *job, const educe_grammar *first,
                             const educe_grammar *second, educe_compare_options bounds,
                             unsigned stages, educe_comparison *out) {
    bounds.max_length =
        bounds.max_length ? MIN(bounds.max_length, INT32_MAX / 2) : USUAL_MAX_LENGTH;
    bounds.max_strings =
        bounds.max_strings ? MIN(bounds.max_strings, INT32_MAX) : USUAL_MAX_STRINGS;
    bounds.random_strings = bounds.random_strings ? bounds.random_strings : SAMPLES;
    bounds.random_length = bounds.random_length ? bounds.random_length : SAMPLE_LENGTH;
    AUTO(comparison_release) comparison work = {.job = job};
    TRY(take_sides(&work, first, second));
    if (stages & COMPARE_SHORTEST)
        TRY(compare_texts(&work));
    /* Strings with lenses cannot be listed by their length. */
    if (grammar_has_lenses(first) || grammar_has_lenses(second))
        stages &= ~(unsigned)COMPARE_SHORTEST;
    if (stages & COMPARE_SHORTEST)
        TRY(compare_from_either_end(&work));
    if (!work.result.exact)
        TRY(compare_by_strings(&work, &bounds, stages));
    *out = work.result;
    work.result.difference = NULL;
    return EDUCE_OK;
}

educe_status educe_grammar_compare(educe_job *job, const educe_grammar *first,
                                   const educe_grammar *second,
                                   const educe_compare_options *options, educe_comparison *out) {
    return grammar_compare(job, first, second, options ? *options : (educe_compare_options){0},
                           COMPARE_SHORTEST | COMPARE_RANDOM | COMPARE_EACH_RULE, out);
}
