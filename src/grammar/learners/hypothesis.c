#include "grammar/learners/hypothesis.h"

/* In splits. Parsing by decomposition takes about a second at the limit. */
static const double MAX_DERIVING_COST = 3e6;

enum {
    RULES_PER_MISS = 100 /* compiling this many rules costs about as much as one slow parse */
};

educe_status hypothesis_new(educe_job *job, signature *sig, const alphabet *letters,
                            hypothesis **out) {
    AUTO(hypothesis_release) hypothesis *guess = NULL;
    TRY(ALLOCATE(job, guess, 1));
    guess->letters = letters;
    TRY(draft_init(job, sig, &guess->grammar));
    TRY(deriver_new(job, &guess->derivations));
    *out = TAKE(guess);
    return EDUCE_OK;
}

void hypothesis_release(hypothesis **slot) {
    hypothesis *guess = TAKE(*slot);
    if (!guess)
        return;
    draft_release(&guess->grammar);
    deriver_release(&guess->derivations);
    grammar_parser_release(&guess->parser);
    interner_release(&guess->tests);
    free(guess->input.items);
    free(guess);
}

size_t hypothesis_bytes(const hypothesis *guess) {
    return draft_bytes(&guess->grammar) + deriver_bytes(guess->derivations) +
           interner_bytes(&guess->tests);
}

static void drop_parser(hypothesis *guess) {
    grammar_parser_release(&guess->parser);
    guess->parser = NULL;
}

void hypothesis_choose(hypothesis *guess, uint32_t rule, bool chosen) {
    bool *mark = &guess->grammar.rules.items[rule].chosen;
    if (*mark == chosen)
        return;
    *mark = chosen;
    guess->chosen_count += chosen ? 1 : SIZE_MAX;
    drop_parser(guess);
}

void hypothesis_choose_all(hypothesis *guess, bool chosen) {
    for (uint32_t rule = 0; rule < guess->grammar.rules.count; rule++)
        hypothesis_choose(guess, rule, chosen);
}

educe_status hypothesis_recognises(educe_job *job, hypothesis *guess, token_string object,
                                   bool *accepted) {
    bool lags = guess->parser_rules < guess->chosen_count;
    if (!guess->parser || (lags && guess->parser_misses * RULES_PER_MISS >= guess->chosen_count)) {
        AUTO(grammar_release) educe_grammar *lowered = NULL;
        drop_parser(guess);
        TRY(draft_lower(job, &guess->grammar, guess->letters, true, &lowered));
        TRY(grammar_parser_new(job, lowered, &guess->parser));
        guess->parser_rules = guess->chosen_count;
        guess->parser_misses = 0;
    }
    TRY(signature_export(job, guess->grammar.sig, object, &guess->input));
    TRY(grammar_parser_accepts(job, guess->parser, guess->input.items, guess->input.count,
                               accepted));
    guess->parser_misses += !*accepted;
    return EDUCE_OK;
}

bool hypothesis_can_derive(const hypothesis *guess, size_t length) {
    return length <= HYPOTHESIS_MAX_LENGTH &&
           signature_split_cost(guess->grammar.sig, length) <= MAX_DERIVING_COST;
}

static educe_status choose_derivation(educe_job *job, hypothesis *guess, derivation_item root) {
    AUTO_FREE VEC(derivation_item) waiting = {0};
    AUTO(map_release) map64 seen = {0};
    TRY(VEC_PUSH(job, waiting, root));
    while (waiting.count) {
        derivation_item item = waiting.items[--waiting.count];
        if (map_get(&seen, map_pair(item.node, item.nonterminal)) != MAP_NONE)
            continue;
        TRY(map_put(job, &seen, map_pair(item.node, item.nonterminal), 0));
        draft_rule *rule = &guess->grammar.rules.items[derivation_rule(guess->derivations, item)];
        guess->chosen_count += !rule->chosen;
        rule->chosen = true;
        for (size_t i = 0; i < rule->arity; i++)
            TRY(VEC_PUSH(job, waiting, derivation_child(guess->derivations, item, i)));
    }
    return EDUCE_OK;
}

educe_status hypothesis_derive(educe_job *job, hypothesis *guess, token_string object,
                               bool *derived) {
    derivation_item root;
    TRY(deriver_find(job, guess->derivations, &guess->grammar, ANY_FUNCTION, object, &root,
                     derived));
    return *derived ? choose_derivation(job, guess, root) : EDUCE_OK;
}

/* Pruning chooses by short strings the rules that long ones need too. */
static educe_status cover_long(educe_job *job, hypothesis *guess, token_string object,
                               bool *covered) {
    TRY(hypothesis_prune(job, guess, NULL));
    drop_parser(guess);
    return hypothesis_recognises(job, guess, object, covered);
}

educe_status hypothesis_covers(educe_job *job, hypothesis *guess, token_string object,
                               bool *covered) {
    TRY(hypothesis_recognises(job, guess, object, covered));
    if (!*covered)
        TRY(hypothesis_can_derive(guess, object.count)
                ? hypothesis_derive(job, guess, object, covered)
                : cover_long(job, guess, object, covered));
    return *covered ? intern_tokens(job, &guess->tests, object, &(uint32_t){0}) : EDUCE_OK;
}

educe_status hypothesis_order_by_length(educe_job *job, const interner *objects, size_t from,
                                        size_t to, vec_u64 *order) {
    for (size_t i = from; i < to; i++)
        TRY(VEC_PUSH(job, *order,
                     map_pair((uint32_t)interned_tokens(objects, i).count, (uint32_t)i)));
    VEC_SORT(*order, compare_u64);
    return EDUCE_OK;
}
