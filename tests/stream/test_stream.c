/* Streams against the definition of the logic, with tiny spans and at each level of kernels. */
#include "rule/stream/stored.h"
#include "rule/stream/unquantify.h"
#include "support/naive_logic.h"
#include "support/random_rule.h"
#include "support/testing.h"

/* Random bases, in records of random lengths, as FASTA. */
typedef struct {
    text_buffer fasta;
    vec_u8 letters;
    vec_u64 starts; /* and the end */
} genome;

static void release_genome(genome *made) {
    free(made->fasta.bytes);
    free(made->letters.items);
    free(made->starts.items);
}

static genome make_genome(educe_job *job, rng *random, size_t length, size_t longest_record) {
    static const char *const MIXES[] = {
        "ACG", "AAAAAACCG", "AAAAAAAAAAAAAAAAAAAACCCCCCCCCCCCCCCCCCCG",
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACG"};
    const char *mix = MIXES[rng_below(random, COUNT_OF(MIXES))];
    /* Long runs leave an automaton's inputs steady for whole blocks. */
    uint64_t run = length > 10000 && !rng_below(random, 3) ? 30000 : 1;
    char letter = 'C';
    genome made = {0};
    while (made.letters.count < length) {
        assert_ok(job, VEC_PUSH(job, made.starts, made.letters.count));
        text_format(&made.fasta, ">r%zu\n", made.starts.count);
        size_t size = 1 + rng_below(random, longest_record);
        for (size = MIN(size, length - made.letters.count); size > 0; size--) {
            if (run == 1 || !rng_below(random, run))
                letter = mix[rng_below(random, strlen(mix))];
            text_add_char(&made.fasta, letter);
            assert_ok(job, VEC_PUSH(job, made.letters, (uint8_t)letter));
        }
        text_add_char(&made.fasta, '\n');
    }
    assert_ok(job, VEC_PUSH(job, made.starts, length));
    return made;
}

typedef struct {
    bool unquantified; /* or else every quantifier runs as an automaton */
    size_t span_size;
} route;

static void evaluate(educe_job *job, const educe_rule *rule, const genome *bases, route way,
                     stored_planes *planes) {
    educe_data *data;
    assert_ok(job, educe_data_from_bytes(job, bases->fasta.bytes, bases->fasta.size,
                                         &(educe_data_options){.unit = EDUCE_UNIT_BASE}, &data));
    AUTO(formula_store_release) formula_store store = {.job = job};
    const formula *body;
    assert_ok(job, rule_prepare(rule, EDUCE_UNIT_BASE, &store, &body));
    if (way.unquantified)
        assert_ok(job, formula_unquantify(&store, body, &body));
    AUTO(stream_program_release) stream_program program;
    stream_program_init(&program, &store, data, 0);
    assert_ok(job, stream_add(&program, body));
    assert_ok(job,
              stored_evaluate(job, &program, (stream_request){.span_size = way.span_size}, planes));
    assert_int_equal(planes->count, bases->letters.count);
    educe_data_free(data);
}

static void vary_job(educe_job *job, rng *random) {
    job->kernels = (cpu_kernels)rng_below(random, cpu_best_kernels() + 1);
    job->threads = rng_below(random, 8) ? 1 : 3;
}

static void check_by_definition(educe_job *job, rng *random, const char *text,
                                const genome *bases) {
    AUTO(rule_release) educe_rule *rule = NULL;
    assert_ok(job, educe_rule_parse(job, text, strlen(text), NULL, &rule));
    vary_job(job, random);
    AUTO(stored_release) stored_planes planes = {0};
    evaluate(job, rule, bases, (route){rng_below(random, 2), 64 << rng_below(random, 3)}, &planes);
    for (size_t record = 0; record + 1 < bases->starts.count; record++) {
        size_t start = bases->starts.items[record];
        naive_word word = {.length = bases->starts.items[record + 1] - start,
                           .letters = (const char *)bases->letters.items + start};
        for (size_t x = 0; x < word.length; x++)
            if (bits_get(stored_plane(&planes, 0), start + x) !=
                naive_rule_holds(rule, &word, &x, NULL))
                fail_msg("%s\ndiffers at %zu (ordinal %zu) of %.*s", text, x, start + x,
                         (int)word.length, word.letters);
    }
}

static void random_rules_on_many_records(void **state) {
    rng random = {1};
    for (unsigned round = 0; round < 1500; round++) {
        random_rule_shape shape = {
            .instances = 1, .size = 1 + round % 8, .alphabet = "ACG", .sets = round % 4 == 0};
        AUTO_FREE char *text = random_rule(&random, &shape);
        AUTO(release_genome)
        genome bases =
            make_genome(*state, &random, 1 + rng_below(&random, 300), shape.sets ? 6 : 14);
        check_by_definition(*state, &random, text, &bases);
    }
}

static void add_count(rng *random, text_buffer *text) {
    static const char *const DIRECTIONS[] = {"before", "after", "around"};
    static const char *const STOPS[][2] = {
        {"since", "or start"}, {"until", "or end"}, {"between", "or ends"}};
    static const char *const EVENTS[] = {"'A'", "'C'", "(at least 2 'C' after it until 'G')"};
    uint64_t direction = rng_below(random, 3), scale = rng_below(random, 2) ? 9 : 150;
    int step = rng_below(random, 2) ? 1 : 2 + (int)rng_below(random, 3 << 3 * rng_below(random, 3));
    text_format(text, "count of %s", EVENTS[rng_below(random, 9) / 4]);
    if (rng_below(random, 2))
        text_format(text, " within %d", 1 + (int)rng_below(random, step > 4 ? 600 : 2 * scale));
    text_format(text, " %s%s x", direction < 2 && rng_below(random, 2) ? "at or " : "",
                DIRECTIONS[direction]);
    if (!rng_below(random, 4))
        text_format(text, " %c %d", "+-"[rng_below(random, 2)], (int)rng_below(random, scale));
    if (step > 1)
        text_format(text, " in steps of %d", step);
    if (rng_below(random, 2))
        text_format(text, " %s 'G' %s", STOPS[direction][0],
                    rng_below(random, 2) ? STOPS[direction][1] : "");
    int number = (int)rng_below(random, step > 4 ? 11 : scale / 2);
    if (rng_below(random, 3))
        text_format(text, " %s %d", (const char *[]){"<=", "=", ">="}[rng_below(random, 3)],
                    number);
    else
        text_format(text, " mod %d = %d", number + 1, (int)rng_below(random, (uint64_t)number + 1));
}

static void counts_that_cross_words_and_spans(void **state) {
    rng random = {2};
    for (unsigned round = 0; round < 1800; round++) {
        AUTO_FREE text_buffer text = {0};
        text_add_string(&text, "rule(x) = ");
        add_count(&random, &text);
        AUTO(release_genome) genome bases = make_genome(*state, &random, 640 - round % 3, 600);
        check_by_definition(*state, &random, text.bytes, &bases);
    }
}

static void check_equivalent(educe_job *job, rng *random, const char *const texts[2]) {
    AUTO(release_genome)
    genome bases = make_genome(job, random, 150000, rng_below(random, 2) ? 400 : 400000);
    stored_planes planes[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        AUTO(rule_release) educe_rule *rule = NULL;
        assert_ok(job, educe_rule_parse(job, texts[i], strlen(texts[i]), NULL, &rule));
        vary_job(job, random);
        /* With threads, automata run ahead from guessed states. */
        job->threads = !i && rng_below(random, 2) ? 3 : job->threads;
        size_t span_size = (size_t)1024 << 3 * rng_below(random, 3);
        evaluate(job, rule, &bases, (route){i, span_size}, &planes[i]);
    }
    if (memcmp(stored_plane(&planes[0], 0), stored_plane(&planes[1], 0),
               8 * bits_words(bases.letters.count)) != 0)
        fail_msg("%s\ndiffers from\n%s", texts[0], texts[1]);
    stored_release(&planes[0]);
    stored_release(&planes[1]);
}

/* Data this long is beyond the definition, but it is what fills the automata's lanes. */
static void automata_agree_with_counts_on_long_data(void **state) {
    static const char *const PAIRS[][2] = {
        {"rule(x) = exists S: x in S and forall z: z in S <-> not (z is 'C' <-> z - 1 in S)",
         "rule(x) = count of 'C' at or before x mod 2 = 1"},
        {"rule(x) = exists S: x in S and forall z: z in S <-> not (z is 'C' <-> z + 1 in S)",
         "rule(x) = count of 'C' at or after x mod 2 = 1"},
        {"let odd(x) = exists S: x in S and forall z: z in S <-> not (z is 'C' <-> z - 1 in S)\n"
         "rule(x) = odd(x - 40) and not odd(x + 70)",
         "rule(x) = count of 'C' at or before x - 40 mod 2 = 1 and "
         "not count of 'C' at or before x + 70 mod 2 = 1"},
        {"rule(x) = exists S: x in S and forall z: z in S <-> not (z is 'C' <-> z + 5 in S)",
         "rule(x) = count of 'C' at or after x in steps of 5 mod 2 = 1"},
        {"rule(x) = exists S: x in S and forall z: z in S <-> z is 'C' or z is 'A' and z + 7 in S",
         "rule(x) = some 'C' at or after x in steps of 7 until 'G' or end"},
        {"rule(x) = exists z: z + 13 <= x and x - 14 <= z and z is 'C'",
         "rule(x) = x - 14 is 'C' or x - 14 < x and x - 13 is 'C'"},
        {"rule(x) = exists z: x + 13 <= z <= x + 14 and z is 'C'",
         "rule(x) = x + 14 is 'C' or x + 14 > x and x + 13 is 'C'"},
        {"rule(x) = exists s, e: s <= x <= e and s + 39 <= e and forall w: s <= w <= e -> w is "
         "[AC]",
         "rule(x) = run of [AC] around x >= 40"}};
    rng random = {3};
    for (unsigned round = 0; round < 4 * COUNT_OF(PAIRS); round++)
        check_equivalent(*state, &random, PAIRS[round % COUNT_OF(PAIRS)]);
    for (unsigned round = 0; round < 150; round++) {
        random_rule_shape shape = {
            .instances = 1, .size = 4 + round % 8, .alphabet = "ACG", .no_short_forms = true};
        AUTO_FREE char *text = random_rule(&random, &shape);
        check_equivalent(*state, &random, (const char *[]){text, text});
    }
}

static void automata_with_many_letters(void **state) {
    rng random = {4};
    for (int letters = 6; letters <= 42; letters += 9) {
        AUTO_FREE text_buffer text = {0};
        text_add_string(&text, "rule(x) = exists z: z is 'A' and (false");
        for (int i = 1; i <= letters; i++)
            text_format(&text, " or z = x + %d and z - %d is 'G'", i, 2 * i);
        text_add_string(&text, ") and forall w: x < w < z -> w is [AC] or (w - x) mod 17 = 3");
        for (int round = 0; round < 4; round++) {
            AUTO(release_genome) genome bases = make_genome(*state, &random, 300, 100);
            check_by_definition(*state, &random, text.bytes, &bases);
        }
    }
}

static void tapes_keep_their_words_in_a_file(void **state) {
    educe_job *job = *state;
    AUTO(tape_release) tape queue = {.memory_words = 100};
    for (uint64_t word = 0; word < 5000; word++) {
        assert_ok(job, tape_append(job, &queue, &word, 1));
        int64_t oldest = word < 3000 ? (int64_t)word / 4 : (int64_t)word - 20;
        tape_drop(&queue, oldest);
        assert_int_equal(*tape_at(&queue, oldest), oldest);
        assert_int_equal(*tape_at(&queue, (int64_t)word), word);
    }
    assert_true(queue.file.in_use);
    assert_true(queue.end - queue.begin < 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(random_rules_on_many_records), JOB_TEST(counts_that_cross_words_and_spans),
        JOB_TEST(automata_agree_with_counts_on_long_data), JOB_TEST(automata_with_many_letters),
        JOB_TEST(tapes_keep_their_words_in_a_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
