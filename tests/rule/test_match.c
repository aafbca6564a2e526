/* The public calls against the definition of the logic: tuples, parameters and interleaved groups.
 */
#include "support/naive_logic.h"
#include "support/random_rule.h"
#include "support/testing.h"

#include <educe/match.h>
#include <stdio.h>

enum {
    LONGEST = 1000,
    MOST_ARITY = 3
};

/* One letter a line. If the lines are grouped, the letter at a position decides its group too. */
typedef struct {
    char letters[LONGEST];
    uint32_t groups[LONGEST];
    naive_word word;
    text_buffer text;
    educe_data *data;
} sample;

static void release_sample(sample *made) {
    educe_data_free(made->data);
    free(made->text.bytes);
}

static void make_sample(educe_job *job, rng *random, size_t length, const char *mix, bool grouped,
                        sample *made) {
    *made = (sample){0};
    for (size_t i = 0; i < length; i++) {
        made->letters[i] = mix[rng_below(random, strlen(mix))];
        made->groups[i] = grouped && made->letters[i] >= 'c';
        text_format(&made->text, "%c\n", made->letters[i]);
    }
    made->word = (naive_word){.length = length, .letters = made->letters, .records = made->groups};
    educe_data_options options = {.unit = EDUCE_UNIT_LINE,
                                  .group_by = grouped ? "/[cd]()()|()./" : NULL};
    assert_ok(job,
              educe_data_from_bytes(job, made->text.bytes, made->text.size, &options, &made->data));
}

typedef struct {
    educe_job *job;
    vec_u64 indices;
} collector;

static bool collect(void *user, const educe_match_batch *batch) {
    collector *into = user;
    size_t count = batch->count * batch->arity;
    assert_int_equal(batch->runs[batch->run_count - 1].end, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(batch->numbers[i], batch->indices[i] + 1);
    return VEC_APPEND(into->job, into->indices, batch->indices, count) == EDUCE_OK;
}

static bool next_tuple(size_t *tuple, size_t arity, size_t length) {
    while (arity > 0 && ++tuple[arity - 1] == length)
        tuple[--arity] = 0;
    return arity > 0;
}

static bool discard(void *user, const char *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return true;
}

static void check_rule(educe_job *job, rng *random, const char *text, const sample *input) {
    AUTO(rule_release) educe_rule *rule = NULL;
    assert_ok(job, educe_rule_parse(job, text, strlen(text), NULL, &rule));
    size_t parameters[4], tuple[MOST_ARITY] = {0}, arity = rule->instance_count, seen = 0;
    for (size_t i = 0; i < rule->parameter_count; i++) {
        char value[24];
        parameters[i] = rng_below(random, input->word.length);
        snprintf(value, sizeof value, "%zu", parameters[i] + 1);
        assert_ok(job, educe_rule_set_parameter(job, rule, i, value));
    }
    collector found = {job, {0}};
    uint64_t count;
    assert_ok(job, educe_match_positions(job, rule, input->data, NULL, collect, &found));
    assert_ok(job, educe_match_count(job, rule, input->data, NULL, &count));
    if (count * arity != found.indices.count)
        fail_msg("%s\nis counted and listed differently", text);
    do {
        bool listed = seen < found.indices.count;
        for (size_t i = 0; i < arity && listed; i++)
            listed = found.indices.items[seen + i] == tuple[i];
        if (listed != naive_rule_holds(rule, &input->word, tuple, parameters))
            fail_msg("%s\ndiffers at %zu %zu %zu of %.*s", text, tuple[0], tuple[1], tuple[2],
                     (int)input->word.length, input->letters);
        seen += listed * arity;
    } while (next_tuple(tuple, arity, input->word.length));
    assert_int_equal(seen, found.indices.count);
    free(found.indices.items);
    if (arity == 1)
        assert_ok(job, educe_match_write(job, rule, input->data, NULL,
                                         &(educe_match_style){.explain = true},
                                         (educe_writer){discard, NULL}, NULL));
}

static void random_rules_with_parameters_and_groups(void **state) {
    rng random = {1};
    for (unsigned round = 0; round < 1200; round++) {
        random_rule_shape shape = {.instances = 1 + round % MOST_ARITY,
                                   .parameters = (unsigned)rng_below(&random, 3),
                                   .size = 1 + round % 7,
                                   .alphabet = "abcd",
                                   .reach = 2,
                                   .sets = round % 5 == 0,
                                   .no_starts = true};
        AUTO_FREE char *text = random_rule(&random, &shape);
        AUTO(release_sample) sample input;
        make_sample(*state, &random, 1 + rng_below(&random, shape.sets ? 6 : 12), "abcd",
                    rng_below(&random, 2), &input);
        check_rule(*state, &random, text, &input);
    }
}

static void tuples_whose_positions_lie_far_apart(void **state) {
    static const char MIX[] = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
                              "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaabbcd";
    static const char *const PAIRS[] = {
        "rule(x, y) = y is 'c'",
        "rule(x, y) = x - 9 <= y < x + 70 and y is [bc] and forall w: x < w < y -> w is 'a'",
        "rule(x, y) = x is 'b' and (x - y) mod 3 = 1",
        "rule(x, y) = y is [bc] and x is 'b' and x < y and not exists w: x < w < y and w is 'b'",
        "rule(x, y) = x is [bd] and y is [bc] and y < x and exists w: y < w < x and w is [bd]"};
    static const char *const TRIPLES[] = {
        "rule(x, y, z) = y - 3 < x < z <= y + 5 and x - 7 < y < x + 9 and x is 'a' and z is [bc]",
        "rule(x, y, z) = x is 'b' and y is [bc] and x < z < y and (z - x) mod 5 = 0",
        "rule(x, y, z) = x is [bd] and z is [bc] and y < z <= x and (z - y) mod 7 = 0"};
    rng random = {2};
    for (unsigned round = 0; round < 2 * COUNT_OF(PAIRS); round++) {
        AUTO(release_sample) sample input;
        make_sample(*state, &random, 400 + 24 * round, MIX, round % 2, &input);
        check_rule(*state, &random, PAIRS[round / 2], &input);
    }
    for (unsigned round = 0; round < COUNT_OF(TRIPLES); round++) {
        AUTO(release_sample) sample input;
        make_sample(*state, &random, 140, MIX + 64, false, &input);
        check_rule(*state, &random, TRIPLES[round], &input);
    }
}

/* Whole words in which letters change often are counted several positions at a time. */
static void random_tuples_in_long_records(void **state) {
    educe_job *job = *state;
    rng random = {5};
    for (unsigned round = 0; round < 60; round++) {
        random_rule_shape shape = {.instances = 2,
                                   .size = 2 + round % 5,
                                   .alphabet = "abcd",
                                   .reach = 2,
                                   .no_starts = true};
        AUTO_FREE char *text = random_rule(&random, &shape);
        AUTO(rule_release) educe_rule *rule = NULL;
        assert_ok(job, educe_rule_parse(job, text, strlen(text), NULL, &rule));
        AUTO(release_sample) sample input;
        make_sample(job, &random, 600, "abcd", round % 4 == 0, &input);
        collector found = {job, {0}};
        uint64_t count;
        assert_ok(job, educe_match_positions(job, rule, input.data, NULL, collect, &found));
        assert_ok(job, educe_match_count(job, rule, input.data, NULL, &count));
        if (2 * count != found.indices.count)
            fail_msg("%s\nis counted and listed differently", text);
        free(found.indices.items);
    }
}

static void counts_never_overflow_silently(void **state) {
    educe_job *job = *state;
    static const char LETTERS[100000];
    const char *const texts[] = {"rule(a, b, c, d) = true", "rule(a, b, c, d, e, f, g, h) = true"};
    educe_data *data;
    assert_ok(job, educe_data_from_bytes(job, LETTERS, sizeof LETTERS,
                                         &(educe_data_options){.unit = EDUCE_UNIT_BYTE}, &data));
    AUTO(rule_release) educe_rule *four = NULL;
    AUTO(rule_release) educe_rule *eight = NULL;
    assert_ok(job, educe_rule_parse(job, texts[0], strlen(texts[0]), NULL, &four));
    assert_ok(job, educe_rule_parse(job, texts[1], strlen(texts[1]), NULL, &eight));
    AUTO_FREE text_buffer out = {0};
    educe_match_style style = {.form = EDUCE_MATCH_COUNT};
    uint64_t count;
    assert_fails(job, educe_match_count(job, four, data, NULL, &count), EDUCE_LIMIT, "64 bits");
    assert_ok(job, educe_match_write(job, four, data, NULL, &style, text_writer(&out), NULL));
    assert_string_equal(out.bytes, "100000000000000000000\n");
    assert_fails(job, educe_match_write(job, eight, data, NULL, &style, text_writer(&out), NULL),
                 EDUCE_LIMIT, "2^128");
    educe_data_free(data);
}

static bool ignore_batch(void *user, const educe_match_batch *batch) {
    (void)user, (void)batch;
    return true;
}

static struct {
    const educe_rule *rule;
    educe_unit unit;
    educe_match_style style;
} failing;

static void release_data(educe_data **data) {
    educe_data_free(*data);
}

static educe_status match_in_every_way(educe_job *job) {
    static const char TEXT[] = "a\nb\na\nc\na\n";
    AUTO(release_data) educe_data *data = NULL;
    TRY(educe_data_from_bytes(job, TEXT, strlen(TEXT), &(educe_data_options){.unit = failing.unit},
                              &data));
    if (failing.style.form != EDUCE_MATCH_COUNT)
        return educe_match_write(job, failing.rule, data, NULL, &failing.style,
                                 (educe_writer){discard, NULL}, NULL);
    TRY(educe_match_count(job, failing.rule, data, NULL, &(uint64_t){0}));
    return educe_match_positions(job, failing.rule, data, NULL, ignore_batch, NULL);
}

static void allocations_may_fail(void **state) {
    static const char WORD[] = "rule(x) = x starts 'abcde' or exists u, v: x - 4 < u < v < x";
    static const char SINCE[] = "rule(x; y = 3) = y - 2 is 'a' and exists z: z < x and z is 'b'";
    static const char AROUND[] = "rule(x) = exists u, v: u < x < v and u + 3 < v and v is 'a'";
    static const char PAIR[] = "rule(x, y) = x < y and y is 'a'";
    static const struct {
        const char *rule;
        educe_unit unit;
        educe_match_style style;
    } JOBS[] = {{SINCE, EDUCE_UNIT_LINE, {.form = EDUCE_MATCH_COUNT}},
                {SINCE, EDUCE_UNIT_LINE, {.explain = true, .before = 1}},
                {SINCE, EDUCE_UNIT_BYTE, {.after = 1}},
                {SINCE, EDUCE_UNIT_WORD, {.form = EDUCE_MATCH_TABLE}},
                {AROUND, EDUCE_UNIT_LINE, {.form = EDUCE_MATCH_JSON_LINES, .explain = true}},
                {WORD, EDUCE_UNIT_BYTE, {.form = EDUCE_MATCH_BED}},
                {"rule(x, y) = x < y < x + 3", EDUCE_UNIT_BYTE, {.form = EDUCE_MATCH_COUNT}},
                {PAIR, EDUCE_UNIT_LINE, {.form = EDUCE_MATCH_COUNT}},
                {PAIR, EDUCE_UNIT_BYTE, {.form = EDUCE_MATCH_POSITIONS}}};
    educe_job *job = *state;
    job->threads = 1;
    for (size_t i = 0; i < COUNT_OF(JOBS); i++) {
        AUTO(rule_release) educe_rule *rule = NULL;
        assert_ok(job, educe_rule_parse(job, JOBS[i].rule, strlen(JOBS[i].rule), NULL, &rule));
        failing.rule = rule;
        failing.unit = JOBS[i].unit;
        failing.style = JOBS[i].style;
        testing_fail_each_allocation(job, match_in_every_way);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(random_rules_with_parameters_and_groups),
        JOB_TEST(tuples_whose_positions_lie_far_apart), JOB_TEST(random_tuples_in_long_records),
        JOB_TEST(counts_never_overflow_silently), JOB_TEST(allocations_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
