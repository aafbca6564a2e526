/* Turns derivations into members of the language, and keeps them varied.
 *
 * A derivation is mended where letters touch that must not, and is parsed if the grammar has a
 * conjunction. If many in a row fail, a short member is taken from the enumerator. Strings that
 * keep repeating raise the slack, so even a^n b^n gives hundreds of different ones. */
#include "grammar/form/lambda.h"
#include "grammar/generate/derive.h"
#include "grammar/generate/generate.h"
#include "grammar/lens/render.h"
#include "grammar/parse/parser.h"

enum {
    LEAST_SCALE = 48,
    MOST_SCALE = 2000,
    USUAL_MAX_LENGTH = 10000, /* over several times the shortest string's */
    LONGEST = 1 << 26,
    ATTEMPTS = 200,
    SKIP_ATTEMPTS = 32,
    DRAWS = 3,
    REMEMBERED = 1 << 14,
    RESERVE_COUNT = 1000,
    RESERVE_STORED = 100000,
    RESERVE_LENGTH = 256 /* over the least that a string can have */
};

struct grammar_sampler {
    derivation work;
    educe_grammar *source;
    grammar_parser *parser; /* only for conjunction */
    vec_u32 string;
    lens_renderer renderer;
    size_t longest, usual_longest; /* for covering, and for random strings */
    uint32_t scale;
    uint32_t remembered[REMEMBERED]; /* hashes of recent strings */
    interner reserve;                /* the shortest strings */
    size_t listed_below;
    bool has_reserve, has_failed;
    /* For covering: */
    derive_turn *ways_in; /* by nonterminal: where it is first called, going down from the start */
    VEC(derive_turn) goals;
    bool *covered; /* by rule */
    size_t missed;
};

void grammar_sampler_release(grammar_sampler **sampler) {
    grammar_sampler *own = *sampler;
    if (!own)
        return;
    derivation_release(&own->work);
    educe_grammar_free(own->source);
    grammar_parser_release(&own->parser);
    free(own->string.items);
    lens_renderer_release(&own->renderer);
    interner_release(&own->reserve);
    free(own->ways_in);
    free(own->goals.items);
    free(own->covered);
    free(TAKE(*sampler));
}

void grammar_sampler_restart(grammar_sampler *sampler, uint64_t seed) {
    sampler->work.random.state = hash_u64(seed);
    sampler->scale = LEAST_SCALE;
    sampler->has_failed = false;
    memset(sampler->remembered, 0, sizeof sampler->remembered);
}

educe_status grammar_sampler_new(educe_job *job, const educe_grammar *grammar, uint64_t seed,
                                 size_t max_length, grammar_sampler **out) {
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    TRY(ALLOCATE(job, sampler, 1));
    derivation *work = &sampler->work;
    TRY(sampler_menu_make(job, grammar, &work->menu));
    size_t least = work->menu.least_length;
    if (least == COST_NEVER)
        return job_fail(job, EDUCE_BAD_INPUT, "the grammar's language is empty");
    if (least > max_length)
        return job_fail(job, EDUCE_BAD_INPUT, "the grammar's strings have %zu letters or more",
                        least);
    if (least > LONGEST)
        return job_fail(job, EDUCE_LIMIT, "the grammar's strings have over %d letters", LONGEST);
    sampler->longest = MIN(max_length, LONGEST);
    sampler->usual_longest = MIN(sampler->longest, USUAL_MAX_LENGTH + 8 * least);
    grammar_sampler_restart(sampler, seed);
    TRY(grammar_copy(job, grammar, &sampler->source));
    TRY(VEC_RESERVE(job, work->tokens, 1));
    TRY(VEC_RESERVE(job, sampler->string, 1));
    if (grammar_features_of(work->menu.grammar).conjunctive)
        TRY(grammar_parser_new(job, grammar, &sampler->parser));
    *out = TAKE(sampler);
    return EDUCE_OK;
}

/* Appends a skip that parts the string's last letter from `next`, if one can be found. */
static educe_status add_skip(educe_job *job, grammar_sampler *sampler, uint32_t next, bool *added) {
    derivation *work = &sampler->work;
    const educe_grammar *grammar = work->menu.grammar;
    uint32_t skip = grammar->layout.skip, last = sampler->string.items[sampler->string.count - 1];
    size_t base = work->tokens.count;
    *added = false;
    if (skip == GRAMMAR_NONE || !work->menu.choices[skip][RULES_ALL].count)
        return EDUCE_OK;
    for (uint32_t attempt = 0; attempt < SKIP_ATTEMPTS && !*added; attempt++) {
        size_t rules_used = work->rules_used.count;
        TRY(derive(job, work, skip, attempt / 4, added));
        const uint32_t *tokens = work->tokens.items + base;
        size_t count = work->tokens.count - base;
        *added = *added && count && !grammar_letters_touch(grammar, last, tokens[0]) &&
                 !grammar_letters_touch(grammar, tokens[count - 1], next);
        if (*added)
            TRY(VEC_APPEND(job, sampler->string, tokens, count));
        work->rules_used.count = rules_used;
        work->tokens.count = base;
    }
    return EDUCE_OK;
}

static educe_status part_letters(educe_job *job, grammar_sampler *sampler, bool *parted) {
    derivation *work = &sampler->work;
    size_t copied = 0;
    for (size_t i = 0;
         i < work->boundaries.count && *parted && work->menu.grammar->layout.apart.count; i++) {
        size_t at = work->boundaries.items[i];
        const uint32_t *tokens = work->tokens.items;
        if (at == copied || at == work->tokens.count ||
            !grammar_letters_touch(work->menu.grammar, tokens[at - 1], tokens[at]))
            continue;
        TRY(VEC_APPEND(job, sampler->string, tokens + copied, at - copied));
        copied = at;
        TRY(add_skip(job, sampler, tokens[at], parted));
    }
    return VEC_APPEND(job, sampler->string, work->tokens.items + copied,
                      work->tokens.count - copied);
}

static educe_status render(educe_job *job, grammar_sampler *sampler, bool *fits) {
    vec_u32 core = sampler->string;
    TRY(lens_render(job, &sampler->renderer, &sampler->source->letters, core.items, core.count,
                    fits));
    sampler->string = sampler->renderer.letters;
    sampler->renderer.letters = core;
    return VEC_RESERVE(job, sampler->string, 1);
}

static educe_status attempt(educe_job *job, grammar_sampler *sampler, uint32_t slack, bool *valid) {
    derivation *work = &sampler->work;
    work->tokens.count = work->boundaries.count = work->rules_used.count = sampler->string.count =
        0;
    TRY(derive(job, work, work->menu.grammar->start, slack, valid));
    work->route.count = 0;
    if (!*valid)
        return EDUCE_OK;
    size_t length = 0;
    if (work->menu.grammar->letters.unit == EDUCE_GRAMMAR_LAMBDA) {
        TRY(lambda_normalise(job, work->tokens.items, work->tokens.count, &sampler->string));
        length = token_string_length((token_string){sampler->string.items, sampler->string.count});
    } else {
        TRY(part_letters(job, sampler, valid));
        if (*valid && grammar_has_lenses(work->menu.grammar))
            TRY(render(job, sampler, valid));
        length = sampler->string.count;
    }
    *valid &= length <= work->max_length;
    if (!*valid || !sampler->parser)
        return EDUCE_OK;
    return grammar_parser_accepts(job, sampler->parser, sampler->string.items, length, valid);
}

static educe_status fill_reserve(educe_job *job, grammar_sampler *sampler) {
    AUTO(grammar_enumerator_release) grammar_enumerator *enumerator = NULL;
    size_t longest =
        MIN(sampler->work.max_length, sampler->work.menu.least_length + RESERVE_LENGTH);
    TRY(grammar_enumerator_new(job, sampler->source, longest, RESERVE_STORED, &enumerator));
    for (bool found = true; found && sampler->reserve.keys.count < RESERVE_COUNT;) {
        token_string next;
        educe_status status = grammar_enumerator_next(job, enumerator, &next, &found);
        if (status == EDUCE_LIMIT)
            break;
        TRY(status);
        if (found)
            TRY(intern(job, &sampler->reserve, next.tokens, next.count * sizeof *next.tokens,
                       &(uint32_t){0}));
    }
    sampler->has_reserve = true;
    sampler->listed_below = grammar_enumerator_done_below(enumerator);
    return EDUCE_OK;
}

/* Leaves the string as it is if the reserve is empty. */
static educe_status draw_from_reserve(educe_job *job, grammar_sampler *sampler,
                                      token_string *string) {
    if (!sampler->has_reserve)
        TRY(fill_reserve(job, sampler));
    if (!sampler->reserve.keys.count)
        return EDUCE_OK;
    interned key =
        sampler->reserve.keys.items[rng_below(&sampler->work.random, sampler->reserve.keys.count)];
    *string = (token_string){key.bytes, key.size / sizeof *string->tokens};
    return EDUCE_OK;
}

static educe_status draw(educe_job *job, grammar_sampler *sampler, uint32_t slack,
                         token_string *string) {
    derivation *work = &sampler->work;
    bool valid = false;
    /* Once all attempts have failed, many more are unlikely to do better. */
    size_t attempts = sampler->has_failed ? ATTEMPTS / 10 : ATTEMPTS;
    attempts *= grammar_has_lenses(sampler->source) ? 10 : 1; /* they have no reserve */
    work->effort = sampler->has_failed ? DERIVE_MAX_EFFORT - USUAL_MAX_LENGTH : 0;
    for (; attempts && !valid && work->effort < DERIVE_MAX_EFFORT; attempts--) {
        TRY(attempt(job, sampler, slack, &valid));
        if (!valid)
            slack = slack > 2 ? slack - slack / 16 - 1 : rng_below(&work->random, 8);
    }
    *string = (token_string){sampler->string.items, sampler->string.count};
    if (valid)
        return EDUCE_OK;
    if (grammar_has_lenses(sampler->source))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "found no string of the grammar whose spans and fields pair up, whose "
                        "numbers fit their fields and whose lines can be indented");
    sampler->has_failed = true;
    TRY(draw_from_reserve(job, sampler, string));
    if (sampler->reserve.keys.count)
        return EDUCE_OK;
    return job_fail(job, EDUCE_BAD_INPUT,
                    "found no string of the grammar: it has none shorter than %zu letters",
                    sampler->listed_below);
}

static bool remember(grammar_sampler *sampler, token_string string) {
    uint64_t hash = hash_bytes(string.tokens, string.count * sizeof *string.tokens);
    uint32_t *slot = &sampler->remembered[hash % REMEMBERED], check = hash >> 32 | 1;
    bool is_new = *slot != check;
    *slot = check;
    return is_new;
}

educe_status grammar_sampler_next(educe_job *job, grammar_sampler *sampler, token_string *string) {
    rng *random = &sampler->work.random;
    sampler->work.notes_rules = false;
    sampler->work.max_length = sampler->usual_longest;
    sampler->work.is_tight = rng_below(random, 2);
    TRY(job_check(job));
    for (size_t i = 0; i < DRAWS; i++) {
        uint32_t slack = rng_below(random, sampler->scale);
        TRY(draw(job, sampler, i ? slack : rng_below(random, slack + 1), string));
        if (remember(sampler, *string)) {
            sampler->scale -= !i && sampler->scale > LEAST_SCALE;
            return EDUCE_OK;
        }
    }
    /* A long derivation seldom satisfies the other conjuncts, so more slack would not help. */
    if (sampler->parser)
        return draw_from_reserve(job, sampler, string);
    sampler->scale = MIN(sampler->scale + sampler->scale / 8, MOST_SCALE);
    return EDUCE_OK;
}

/* The goals are each rule, and each optional letter, in breadth-first order. */
static educe_status find_goals(educe_job *job, grammar_sampler *sampler) {
    const sampler_menu *menu = &sampler->work.menu;
    const educe_grammar *grammar = menu->grammar;
    AUTO_FREE vec_u32 queue = {0};
    TRY(ALLOCATE(job, sampler->covered, grammar->rules.count));
    TRY(ALLOCATE(job, sampler->ways_in, grammar->nonterminals.count));
    memset(sampler->ways_in, 0xff, grammar->nonterminals.count * sizeof *sampler->ways_in);
    TRY(VEC_PUSH(job, queue, grammar->start));
    for (size_t next = 0; next < queue.count; next++) {
        menu_choice rules = menu->choices[queue.items[next]][RULES_ALL];
        for (size_t i = 0; i < rules.count; i++) {
            const grammar_rule *rule = &grammar->rules.items[rules.numbers[i]];
            TRY(VEC_PUSH(job, sampler->goals, (derive_turn){rules.numbers[i], GRAMMAR_NONE}));
            for (uint32_t k = 0; k < rule->item_count; k++) {
                uint32_t callee = item_callee(rule, rule->items[k]);
                derive_turn here = {rules.numbers[i], k};
                if (callee == GRAMMAR_NONE && rule->items[k].repeat & REPEAT_OPTIONAL)
                    TRY(VEC_PUSH(job, sampler->goals, here));
                if (callee == GRAMMAR_NONE || callee == grammar->start ||
                    sampler->ways_in[callee].rule != GRAMMAR_NONE)
                    continue;
                sampler->ways_in[callee] = here;
                TRY(VEC_PUSH(job, queue, callee));
            }
        }
    }
    return EDUCE_OK;
}

static educe_status set_route(educe_job *job, grammar_sampler *sampler, derive_turn goal) {
    derivation *work = &sampler->work;
    const grammar_rule *rules = work->menu.grammar->rules.items;
    for (derive_turn turn = goal; turn.rule != GRAMMAR_NONE;
         turn = sampler->ways_in[rules[turn.rule].head])
        TRY(VEC_PUSH(job, work->route, turn));
    for (size_t low = 0, high = work->route.count - 1; low < high; low++, high--) {
        derive_turn swapped = work->route.items[low];
        work->route.items[low] = work->route.items[high];
        work->route.items[high] = swapped;
    }
    return EDUCE_OK;
}

static educe_status reach_goal(educe_job *job, grammar_sampler *sampler, derive_turn goal,
                               bool *found) {
    derivation *work = &sampler->work;
    work->effort = 0;
    for (uint32_t i = 0; i < ATTEMPTS && !*found && work->effort < DERIVE_MAX_EFFORT; i++) {
        TRY(set_route(job, sampler, goal));
        TRY(attempt(job, sampler, i % 8, found));
    }
    for (size_t i = 0; *found && i < work->rules_used.count; i++)
        sampler->covered[work->rules_used.items[i]] = true;
    sampler->missed += !*found || !sampler->covered[goal.rule];
    return job_check(job);
}

/* The deepest goals go first, since they take others with them. */
educe_status grammar_sampler_cover(educe_job *job, grammar_sampler *sampler, token_string *string,
                                   bool *found) {
    if (!sampler->covered)
        TRY(find_goals(job, sampler));
    sampler->work.notes_rules = true;
    sampler->work.max_length = sampler->longest;
    sampler->work.is_tight = false;
    *found = false;
    while (sampler->goals.count && !*found) {
        derive_turn goal = sampler->goals.items[--sampler->goals.count];
        if (goal.item != GRAMMAR_NONE || !sampler->covered[goal.rule])
            TRY(reach_goal(job, sampler, goal, found));
        *string = (token_string){sampler->string.items, sampler->string.count};
        *found = *found && remember(sampler, *string);
    }
    return EDUCE_OK;
}

size_t grammar_sampler_missed(const grammar_sampler *sampler) {
    return sampler->missed;
}
