#include "grammar/learn/finish.h"

#include "base/grace.h"
#include "grammar/parse/parser.h"
#include "grammar/text/types.h"

/* For each of pruning and parsing, and half as long for tidying: Ctrl-C is obeyed within a second.
 */
static const double GRACE_SECONDS = 0.3;

enum {
    MAX_RULES_IN_HASTE = 100000 /* a larger draft keeps the rules that its samples have chosen */
};

/* The start symbol may be recursive, so other members go beside it, under a new one. */
static educe_status add_new_start(educe_job *job, educe_grammar *grammar) {
    grammar_item old = item_call(grammar->start, REPEAT_ONCE);
    bool empty = !grammar->rules.count;
    const char **name = &grammar->nonterminals.items[grammar->start].name;
    if (!empty && !*name)
        TRY(grammar_set_text(job, grammar, name, "S"));
    TRY(grammar_add_nonterminal(job, grammar, "Start", 1, &grammar->start));
    return empty ? EDUCE_OK : grammar_add_sequence(job, grammar, grammar->start, &old, 1);
}

static educe_status add_verbatim(educe_job *job, educe_string member, educe_grammar *grammar) {
    AUTO_FREE vec_u32 tokens = {0};
    AUTO_FREE grammar_items items = {0};
    TRY(alphabet_encode(job, &grammar->letters, member.bytes, member.size, &tokens));
    for (size_t i = 0; i < tokens.count; i++) {
        TRY(VEC_PUSH(job, items, item_token(tokens.items[i])));
        items.items[i].glued = i && unit_is_text(grammar->letters.unit);
    }
    return grammar_add_sequence(job, grammar, grammar->start, items.items, items.count);
}

educe_status finish_grammar(educe_job *job, learning *run, educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *lowered = NULL;
    AUTO(grammar_release) educe_grammar *tidied = NULL;
    TRY(learning_lower(job, run, NULL, &lowered));
    TRY(educe_grammar_tidy(job, lowered, &tidied));
    if (run->letters.unit == EDUCE_GRAMMAR_LAMBDA && !run->verbatim.count)
        TRY(types_infer(job, tidied));
    if (run->verbatim.count)
        TRY(add_new_start(job, tidied));
    for (size_t i = 0; i < run->verbatim.count; i++) {
        educe_string text;
        TRY(learning_write(job, run, learning_object(run, run->verbatim.items[i]), &text));
        TRY(add_verbatim(job, text, tidied));
    }
    *out = TAKE(tidied);
    return EDUCE_OK;
}

static educe_status lower_in_haste(educe_job *job, learning *run, educe_grammar **out) {
    if (!run->guess) {
        TRY(grammar_new(job, &run->letters, out));
        return grammar_add_nonterminal(job, *out, NULL, 1, &(*out)->start);
    }
    grace_period grace;
    grace_begin(&grace, job, GRACE_SECONDS);
    if (!run->pruned && run->guess->grammar.rules.count <= MAX_RULES_IN_HASTE)
        TRY(grace_outcome(job, hypothesis_prune(&grace.job, run->guess, NULL)));
    AUTO(grammar_release) educe_grammar *lowered = NULL;
    TRY(draft_lower(job, &run->guess->grammar, &run->letters, true, &lowered));
    grace_begin(&grace, job, GRACE_SECONDS / 2);
    TRY(grace_outcome(job, educe_grammar_tidy(&grace.job, lowered, out)));
    if (!*out)
        *out = TAKE(lowered);
    return EDUCE_OK;
}

educe_status finish_early(educe_job *job, learning *run, const educe_samples *samples,
                          educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    AUTO(grammar_checker_release) educe_checker *checker = NULL;
    AUTO_FREE vec_u32 missed = {0};
    TRY(lower_in_haste(job, run, &grammar));
    grace_period grace;
    grace_begin(&grace, job, GRACE_SECONDS);
    TRY(grace_outcome(job, educe_checker_new(&grace.job, grammar, &checker)));
    for (uint32_t i = 0; i < educe_samples_count(samples); i++) {
        educe_string sample = educe_samples_get(samples, i);
        educe_verdict verdict = {0};
        if (checker && job_progress(&grace.job, "saving", i, 0) == EDUCE_OK)
            TRY(grace_outcome(job, educe_checker_check(&grace.job, checker, sample.bytes,
                                                       sample.size, &verdict, NULL)));
        if (!verdict.accepted)
            TRY(VEC_PUSH(job, missed, i));
    }
    if (missed.count)
        TRY(add_new_start(job, grammar));
    for (size_t i = 0; i < missed.count; i++)
        TRY(add_verbatim(job, educe_samples_get(samples, missed.items[i]), grammar));
    run->covered = educe_samples_count(samples) - missed.count;
    *out = TAKE(grammar);
    return EDUCE_OK;
}
