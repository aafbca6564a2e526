/* Asking about many strings at once, against asking about each. */
#include "categories/lesson.h"
#include "grammar/auto/corpus/answers.h"

enum {
    SAMPLES = 30,
    ROUNDS = 60,
    MOST_STRINGS = 120
};

static dialect speech;

static phrase kinds_of(lexicon *lex, const char *text) {
    AUTO_FREE vec_symbols kinds = {0};
    assert_true(lexicon_read_text(lex, word_of(text), &kinds));
    return phrase_of(span_of_vec(&kinds));
}

static void list_programs(lexicon *lex, rng *random, size_t count, vec_phrases *programs) {
    for (programs->count = 0; programs->count < count;) {
        AUTO_FREE text_buffer text = {0};
        dialect_write(&speech, random, &text);
        phrase program = kinds_of(lex, text.bytes);
        if (program.size < SHORT_PHRASE)
            PUSH(lex->p, *programs, program);
    }
}

/* Returns the share of the queries that asking about each would have taken. */
static double assert_agrees(answers *v, rng *random) {
    AUTO_FREE vec_phrases programs = {0};
    inquiry *asking = v->lex->p->asking;
    size_t together = 0, apart = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        span strings[MOST_STRINGS];
        size_t count = rng_below(random, MOST_STRINGS + 1), first = 0;
        list_programs(v->lex, random, count, &programs);
        for (size_t i = 0; i < count; i++) {
            strings[i] = span_of(&programs.items[i]);
            if (!rng_below(random, MOST_STRINGS / 2))
                strings[i] = span_from(strings[i], 1);
        }
        map_clear(&v->known);
        size_t before = asking->queries, found = answers_first_invalid(v, strings, count);
        together += asking->queries - before;
        while (first < count && lexicon_ask(v->lex, strings[first].at, strings[first].size))
            first++;
        apart += first;
        assert_int_equal(found, first);
        assert_int_equal(answers_first_invalid(v, strings, count), first);
        for (size_t i = 0; i < count; i++)
            assert_false(
                answer_is(v, strings[i], !lexicon_ask(v->lex, strings[i].at, strings[i].size)));
    }
    return (double)together / (double)apart;
}

static void finds_the_first_invalid_string_with_and_without_a_wrapper(void **state) {
    educe_job *job = *state;
    AUTO(fixture_release_samples)
    educe_samples *samples = lesson_programs(job, &speech, SAMPLES, 1);
    AUTO(lesson_end) inquiry asking = {0};
    AUTO(prober_release) prober p = {.asking = &asking, .job = job};
    AUTO(scanner_release) scanner scanned = {0};
    AUTO(lexicon_release) lexicon lex = {0};
    AUTO(answers_release) answers v = {.lex = &lex};
    AUTO_FREE vec_phrases valid = {0};
    rng random = {2};
    educe_job_set_threads(job, 1);
    assert_ok(job, lesson_begin(job, &(lesson){dialect_ask, &speech, samples, NULL}, &asking));
    scanner_run(&scanned, &p);
    lexicon_read(&lex, &scanned, READING_SPACED);
    lexicon_finish(&lex);
    assert_agrees(&v, &random);

    context wrappers[] = {{kinds_of(&lex, "print ("), kinds_of(&lex, ");")},
                          {kinds_of(&lex, "if x {"), kinds_of(&lex, "}")}};
    list_programs(&lex, &random, SAMPLES, &valid);
    answers_choose_wrapper(&v, &(vec_contexts){.items = wrappers, .count = COUNT_OF(wrappers)},
                           &valid);
    assert_true(v.has_wrapper);
    assert_int_equal(context_hash(&v.wrapper), context_hash(&wrappers[1]));
    assert_true(assert_agrees(&v, &random) < 0.5);
    assert_ok(job, p.status);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(finds_the_first_invalid_string_with_and_without_a_wrapper)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
