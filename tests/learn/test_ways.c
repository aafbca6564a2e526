/* Extraction against `match`, which is its slow twin, and every way of learning without memory. */
#include "support/testing.h"

#include "base/bits.h"
#include "base/random.h"
#include "rule/learn/extract/extract.h"
#include "rule/logic/rule.h"
#include "rule/match/hits.h"

typedef struct {
    educe_data *data;
    educe_labels *labels;
    educe_learned *learned;
    educe_dialogue *dialogue;
    educe_score *score;
    text_buffer text;
} session;

static void release_session(session *all) {
    educe_score_free(all->score);
    educe_dialogue_free(all->dialogue);
    educe_learned_free(all->learned);
    educe_labels_free(all->labels);
    educe_data_free(all->data);
    free(all->text.bytes);
}

static educe_status open_text(educe_job *job, session *all, const char *text,
                              educe_data_options options) {
    return educe_data_from_bytes(job, text, strlen(text), &options, &all->data);
}

static void compare_sign(educe_job *job, const extract_sign *sign, code_text line,
                         educe_data *data) {
    AUTO_FREE text_buffer text = {0};
    AUTO(rule_release) educe_rule *rule = NULL;
    AUTO(stored_release) stored_planes matches = {0};
    text_add_string(&text, "let gap(x) = x is ' ' and not x + 1 is ' '\nrule(x) = ");
    extract_write_sign(sign, &text);
    assert_ok(job, educe_rule_parse(job, text.bytes, text.size, NULL, &rule));
    assert_ok(job, match_plane(job, rule, data, &matches));
    uint64_t places = UINT64_MAX;
    extract_apply_sign(sign, line, &places);
    if ((places ^ *stored_plane(&matches, 0)) & bits_low((size_t)line.length))
        fail_msg("they differ on %s", text.bytes);
}

static void test_signs_say_what_they_do(void **state) {
    static const uint32_t letters[] = {'a', 'b', 'Z', '7', ' ', ' ', ' ', '=', '\'', '\\', 0xe9};
    educe_job *job = *state;
    rng random = {1};
    for (int round = 0; round < 40; round++) {
        AUTO(release_session) session all = {0};
        AUTO_FREE extract_signs signs = {0};
        uint32_t codes[30];
        code_text line = {codes, COUNT_OF(codes)};
        for (size_t i = 0; i < COUNT_OF(codes); i++)
            codes[i] = letters[rng_below(&random, COUNT_OF(letters))];
        extract_add_codes(&all.text, line);
        text_add_string(&all.text, round % 2 ? "\r\n" : "\n");
        assert_ok(job, open_text(job, &all, all.text.bytes,
                                 (educe_data_options){.unit = EDUCE_UNIT_CHAR}));
        assert_ok(job, extract_list_signs(job, line, (int32_t)rng_below(&random, 30),
                                          round % 3 == 0, &signs));
        for (size_t i = 0; i < signs.count; i++) {
            signs.items[i].negated ^= rng_below(&random, 4) == 0;
            compare_sign(job, &signs.items[i], line, all.data);
        }
    }
}

static educe_status extract(educe_job *job) {
    AUTO(release_session) session all = {0};
    TRY(open_text(job, &all, "a=1\nb=22\nc=3\nd 22\n",
                  (educe_data_options){.unit = EDUCE_UNIT_CHAR}));
    return educe_rule_learn_extraction(job, all.data, "1\t1\n2\t22\n", 9, NULL, NULL, &all.learned);
}

static educe_status find_habits_of_cases(educe_job *job) {
    AUTO(release_session) session all = {0};
    TRY(open_text(job, &all, "k,s,t\n1,a,x\n1,b,x\n2,a,x\n2,b,x\n3,a,x\n3,b,x\n4,a,x\n4,b,x\n",
                  (educe_data_options){.format = EDUCE_DATA_CSV, .group_by = "k"}));
    return educe_rule_learn_normal(job, all.data, NULL, &all.learned);
}

static educe_status find_habits_of_lines(educe_job *job) {
    AUTO(release_session) session all = {0};
    TRY(open_text(job, &all, "hi to a\nhi to b\nhi to c\nhi to d\nbye 1\n",
                  (educe_data_options){0}));
    return educe_rule_learn_normal(job, all.data, NULL, &all.learned);
}

static educe_status converse(educe_job *job) {
    AUTO(release_session) session all = {0};
    TRY(open_text(job, &all, "a\nb\na\n", (educe_data_options){0}));
    TRY(educe_dialogue_new(job, all.data, NULL, NULL, &all.dialogue));
    TRY(educe_dialogue_search(job, all.dialogue, "a"));
    TRY(educe_dialogue_reply(job, all.dialogue, EDUCE_REPLY_YES));
    return educe_dialogue_reply(job, all.dialogue, EDUCE_REPLY_UNDO);
}

static educe_status score(educe_job *job) {
    AUTO(release_session) session all = {0};
    AUTO(rule_release) educe_rule *rule = NULL;
    TRY(open_text(job, &all, "a\nb\n", (educe_data_options){0}));
    TRY(educe_rule_parse(job, "rule(x) = true", 14, NULL, &rule));
    TRY(educe_labels_new(job, &all.labels));
    TRY(educe_labels_add_text(job, all.labels, "1 1\n2 0\n", 8, NULL, NULL));
    return educe_rule_score(job, rule, all.data, all.labels, &all.score);
}

static void test_without_memory(void **state) {
    educe_status (*const ways[])(educe_job *) = {extract, find_habits_of_cases,
                                                 find_habits_of_lines, converse, score};
    educe_job_set_threads(*state, 1);
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        testing_fail_each_allocation(*state, ways[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(test_signs_say_what_they_do),
        JOB_TEST(test_without_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
