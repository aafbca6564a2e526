#include "grammar/learners/teacher.h"

#include "base/map.h"
#include "grammar/lower/lower.h"
#include "grammar/lower/regular.h"
#include "rule/logic/compile.h"
#include "rule/logic/rule.h"

enum {
    MAX_NAMED_CLASS = 128 /* a rule names the letters of a class up to this size */
};

struct teacher {
    educe_job *job;
    educe_oracle *oracle;
    const educe_grammar *grammar;
    educe_checker *checker;
    bool regular;

    formula_store store;
    compiled_formula rule;
    educe_unit rule_unit;
    alphabet letters;
    vec_u32 tokens;         /* those that the rule has met */
    map64 token_places;     /* in `tokens` */
    vec_u64 tracks;         /* for each of them, the tests that it passes */
    educe_grammar *lowered; /* the automaton, over the first `lowered_tokens` of them */
    size_t lowered_tokens;
    vec_u32 input;
};

static size_t track_words(const teacher *tutor) {
    return bits_words(tutor->rule.letters.count) + 1;
}

static educe_status meet_token(educe_job *job, teacher *tutor, uint32_t token, uint32_t *place) {
    *place = map_get(&tutor->token_places, token);
    if (*place != MAP_NONE)
        return EDUCE_OK;
    *place = (uint32_t)tutor->tokens.count;
    AUTO_FREE text_buffer text = {0};
    alphabet_decode(&tutor->letters, &token, 1, &text);
    TRY(text_finish(job, &text));
    TRY(VEC_RESIZE(job, tutor->tracks, (*place + 1) * track_words(tutor)));
    for (size_t i = 0; i < tutor->rule.letters.count; i++) {
        bool holds;
        TRY(letter_test_holds(job, tutor->rule.letters.items[i]->test, tutor->rule_unit, text.bytes,
                              text.size, &holds));
        if (holds)
            bits_set(tutor->tracks.items + *place * track_words(tutor), i);
    }
    TRY(VEC_PUSH(job, tutor->tokens, token));
    return map_put(job, &tutor->token_places, token, *place);
}

static uint32_t step(const teacher *tutor, uint32_t state, size_t place) {
    return automaton_step(&tutor->rule.machine, state,
                          tutor->tracks.items + place * track_words(tutor));
}

static educe_status run_rule(educe_job *job, teacher *tutor, const char *bytes, size_t size,
                             bool *accepted) {
    tutor->input.count = 0;
    educe_status status = alphabet_encode(job, &tutor->letters, bytes, size, &tutor->input);
    *accepted = false;
    if (status != EDUCE_OK)
        return status == EDUCE_BAD_INPUT ? EDUCE_OK : status;
    uint32_t state = 0, place;
    for (size_t i = 0; i < tutor->input.count; i++) {
        TRY(meet_token(job, tutor, tutor->input.items[i], &place));
        state = step(tutor, state, place);
    }
    *accepted = tutor->rule.machine.accepting[state];
    return EDUCE_OK;
}

static educe_status answer(void *user, const educe_string *queries, size_t count, bool *accepted) {
    teacher *tutor = user;
    educe_job *job = tutor->job;
    for (size_t i = 0; i < count; i++) {
        educe_verdict verdict;
        TRY(tutor->checker
                ? educe_checker_check(job, tutor->checker, queries[i].bytes, queries[i].size,
                                      &verdict, NULL)
                : run_rule(job, tutor, queries[i].bytes, queries[i].size, &verdict.accepted));
        accepted[i] = verdict.accepted;
        if (i % 256 == 255)
            TRY(job_progress(job, "asking the teacher", i, count));
    }
    return EDUCE_OK;
}

static educe_status meet_named_letters(educe_job *job, teacher *tutor, const letter_test *test) {
    if (test->kind == LETTER_TEXT)
        TRY(run_rule(job, tutor, test->text, test->size, &(bool){false}));
    for (size_t i = 0; i < test->range_count && unit_is_text(tutor->letters.unit); i++) {
        letter_range range = test->ranges[i];
        for (uint32_t token = range.first;
             range.last - range.first < MAX_NAMED_CLASS && token <= range.last; token++)
            TRY(meet_token(job, tutor, token, &(uint32_t){0}));
    }
    return EDUCE_OK;
}

static educe_status compile_rule(educe_job *job, teacher *tutor, const educe_rule *rule) {
    educe_grammar_unit unit = tutor->letters.unit;
    if (rule->variables.count)
        return job_fail_at(job, EDUCE_BAD_INPUT, rule->source, 0, 0,
                           "a rule that teaches has no variables: write rule() = ...");
    if (!unit_is_text(unit) && unit != EDUCE_GRAMMAR_WORD)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "a rule can teach strings, but not the unit %s; give a grammar instead",
                        unit_name(unit));
    tutor->rule_unit = unit == EDUCE_GRAMMAR_CHAR   ? EDUCE_UNIT_CHAR
                       : unit == EDUCE_GRAMMAR_BYTE ? EDUCE_UNIT_BYTE
                                                    : EDUCE_UNIT_WORD;
    tutor->store.job = job;
    const formula *prepared;
    TRY(rule_prepare(rule, tutor->rule_unit, &tutor->store, &prepared));
    compile_options options = {
        .letters = LETTERS_TESTS, .records = RECORDS_ONE, .unit = tutor->rule_unit};
    TRY(formula_compile(&tutor->store, prepared, &options, &tutor->rule));
    for (size_t i = 0; i < tutor->rule.letters.count; i++)
        TRY(meet_named_letters(job, tutor, tutor->rule.letters.items[i]->test));
    return EDUCE_OK;
}

static educe_status adopt_grammar(educe_job *job, teacher *tutor) {
    AUTO(grammar_release) educe_grammar *lowered = NULL;
    AUTO(regular_pair_release) regular_pair pair = {0};
    TRY(grammar_lower(job, tutor->grammar, &lowered, &(uint32_t){0}));
    if (!grammar_has_layout(tutor->grammar) && lowered->letters.unit != EDUCE_GRAMMAR_LAMBDA)
        TRY(regular_pair_begin(job, &pair, (const educe_grammar *[]){lowered, lowered},
                               (uint32_t[]){lowered->start, lowered->start}, &tutor->regular));
    return educe_checker_new(job, tutor->grammar, &tutor->checker);
}

educe_status teacher_new(educe_job *job, const educe_grammar *grammar, const educe_rule *rule,
                         educe_grammar_unit unit, teacher **out) {
    AUTO(teacher_release) teacher *tutor = NULL;
    TRY(ALLOCATE(job, tutor, 1));
    tutor->grammar = grammar;
    tutor->letters.unit = unit;
    tutor->regular = !grammar;
    TRY(grammar ? adopt_grammar(job, tutor) : compile_rule(job, tutor, rule));
    educe_oracle_options options = {
        .batch = answer, .user = tutor, .encoding = teacher_encoding(unit)};
    TRY(educe_oracle_new(job, &options, &tutor->oracle));
    *out = TAKE(tutor);
    return EDUCE_OK;
}

void teacher_release(teacher **slot) {
    teacher *tutor = TAKE(*slot);
    if (!tutor)
        return;
    educe_oracle_free(tutor->oracle);
    educe_checker_free(tutor->checker);
    compiled_formula_release(&tutor->rule);
    formula_store_release(&tutor->store);
    alphabet_release(&tutor->letters);
    map_release(&tutor->token_places);
    educe_grammar_free(tutor->lowered);
    free(tutor->tokens.items);
    free(tutor->tracks.items);
    free(tutor->input.items);
    free(tutor);
}

educe_oracle *teacher_oracle(teacher *tutor, educe_job *job) {
    tutor->job = job;
    return tutor->oracle;
}

static educe_status lower_automaton(educe_job *job, teacher *tutor) {
    const automaton *machine = &tutor->rule.machine;
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    TRY(grammar_new(job, &tutor->letters, &grammar));
    for (uint32_t state = 0; state < machine->state_count; state++)
        TRY(grammar_add_nonterminal(job, grammar, NULL, 1, &(uint32_t){0}));
    for (uint32_t state = 0; state < machine->state_count; state++) {
        if (machine->accepting[state])
            TRY(grammar_add_sequence(job, grammar, state, NULL, 0));
        for (size_t place = 0; place < tutor->tokens.count; place++) {
            grammar_item items[] = {item_token(tutor->tokens.items[place]),
                                    item_call(step(tutor, state, place), REPEAT_ONCE)};
            TRY(grammar_add_sequence(job, grammar, state, items, COUNT_OF(items)));
        }
    }
    educe_grammar_free(tutor->lowered);
    tutor->lowered = TAKE(grammar);
    tutor->lowered_tokens = tutor->tokens.count;
    return EDUCE_OK;
}

educe_status teacher_grammar(educe_job *job, teacher *tutor, const educe_grammar **out) {
    if (!tutor->grammar && (!tutor->lowered || tutor->lowered_tokens < tutor->tokens.count))
        TRY(lower_automaton(job, tutor));
    *out = tutor->grammar ? tutor->grammar : tutor->lowered;
    return EDUCE_OK;
}

bool teacher_is_regular(const teacher *tutor) {
    return tutor->regular;
}

bool teacher_has_finite_state(const teacher *tutor) {
    if (!tutor->grammar || !unit_is_tree(tutor->grammar->letters.unit))
        return tutor->regular;
    return grammar_features_of(tutor->grammar).context_free;
}

size_t teacher_size(const teacher *tutor) {
    return tutor->grammar ? tutor->grammar->rules.count : tutor->rule.machine.state_count;
}
