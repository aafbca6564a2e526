#include "grammar/auto/finish.h"

#include "grammar/auto/names.h"

#include "grammar/parse/parser.h"

educe_status auto_add_other_start(educe_job *job, educe_grammar *grammar, uint32_t other) {
    grammar_item calls[] = {item_call(grammar->start, REPEAT_ONCE), item_call(other, REPEAT_ONCE)};
    TRY(grammar_add_nonterminal(job, grammar, "input", 1, &grammar->start));
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        TRY(grammar_add_sequence(job, grammar, grammar->start, &calls[i], 1));
    return EDUCE_OK;
}

educe_status auto_count_accepted(educe_job *job, educe_checker *checker,
                                 const educe_samples *inputs, size_t *count) {
    *count = 0;
    for (size_t i = 0; i < educe_samples_count(inputs); i++) {
        educe_string input = educe_samples_get(inputs, i);
        educe_verdict answer;
        TRY(educe_checker_check(job, checker, input.bytes, input.size, &answer, NULL));
        *count += answer.accepted;
    }
    return EDUCE_OK;
}

static educe_status add_list_of_samples(educe_job *job, educe_grammar *grammar, uint32_t *list) {
    TRY(grammar_add_nonterminal(job, grammar, "UNEXPLAINED", 1, list));
    grammar->nonterminals.items[*list].lexical = true;
    return auto_add_other_start(job, grammar, *list);
}

static educe_status add_missed_samples(educe_job *job, const educe_samples *samples,
                                       educe_grammar *grammar, uint64_t *covered) {
    AUTO(grammar_parser_release) grammar_parser *parser = NULL;
    AUTO(interner_release) interner added = {0};
    AUTO_FREE vec_u32 tokens = {0};
    AUTO_FREE grammar_items items = {0};
    uint32_t list = GRAMMAR_NONE;
    TRY(grammar_parser_new(job, grammar, &parser));
    *covered = 0;
    for (size_t i = 0; i < educe_samples_count(samples); i++) {
        educe_string sample = educe_samples_get(samples, i);
        bool accepted = false;
        tokens.count = items.count = 0;
        TRY(alphabet_encode(job, &grammar->letters, sample.bytes, sample.size, &tokens));
        TRY(grammar_parser_accepts(job, parser, tokens.items, tokens.count, &accepted));
        *covered += accepted;
        if (accepted || intern_find(&added, sample.bytes, sample.size) != INTERN_NONE)
            continue;
        TRY(intern(job, &added, sample.bytes, sample.size, &(uint32_t){0}));
        if (list == GRAMMAR_NONE)
            TRY(add_list_of_samples(job, grammar, &list));
        for (size_t k = 0; k < tokens.count; k++)
            TRY(VEC_PUSH(job, items, item_token(tokens.items[k])));
        TRY(grammar_add_sequence(job, grammar, list, items.items, items.count));
    }
    return EDUCE_OK;
}

educe_status auto_finish(educe_job *job, const educe_grammar *plain, const educe_samples *samples,
                         educe_grammar **out, uint64_t *covered) {
    AUTO(grammar_release) educe_grammar *tidy = NULL;
    AUTO(grammar_release) educe_grammar *shared = NULL;
    TRY(educe_grammar_tidy(job, plain, &shared));
    TRY(auto_unshare_groups(job, shared, &tidy));
    TRY(auto_name_rules(job, tidy));
    TRY(add_missed_samples(job, samples, tidy, covered));
    *out = TAKE(tidy);
    return EDUCE_OK;
}

educe_status auto_finish_saved(educe_job *job, const educe_grammar *saved,
                               const educe_samples *samples, educe_grammar **out,
                               uint64_t *covered) {
    AUTO(grammar_release) educe_grammar *copy = NULL;
    TRY(grammar_copy(job, saved, &copy));
    TRY(add_missed_samples(job, samples, copy, covered));
    *out = TAKE(copy);
    return EDUCE_OK;
}
