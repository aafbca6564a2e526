#include "support/testing.h"

#include "base/file.h"

#include <educe/labels.h>

static const char FASTA[] = ">one\nACGTACGT\n>a,b\nTTTT\n";
static const char CASES[] = "id,step\nb,x\nc d,x\nb,y\ne,x\n";

typedef struct {
    educe_data *data;
    educe_answers *answers;
} session;

static void session_release(session *s) {
    educe_answers_free(s->answers);
    educe_data_free(s->data);
}

static educe_status begin(educe_job *job, const char *data, const char *path, session *s) {
    educe_data_options options = {.unit = data == FASTA ? EDUCE_UNIT_BASE : EDUCE_UNIT_AUTO};
    if (data == CASES)
        options = (educe_data_options){.format = EDUCE_DATA_CSV, .group_by = "id"};
    data = data ? data : "a\nb\nc\nd\n";
    TRY(educe_data_from_bytes(job, data, strlen(data), &options, &s->data));
    return educe_answers_open(job, path, NULL, s->data, &s->answers);
}

static void expect_file(educe_job *job, const char *path, const char *start, const char *rest) {
    AUTO_FREE text_buffer text = {0}, expected = {0};
    assert_ok(job, file_read_all(job, path, 1000, &text));
    text_format(&expected, "%s%s", start, rest);
    assert_string_equal(text.bytes, expected.bytes);
}

static void test_an_answer_looks_like_the_other_rows(void **state) {
    static const struct {
        const char *data, *before, *position, *added;
    } cases[] = {
        {NULL, "", "3", "3\t1\n"},
        {NULL, "1 no", "3", "\n3 yes\n"},
        {NULL, "label,line\r\nFALSE,1\r\n", "3", "TRUE,3\r\n"},
        {NULL, "Title\n\"line\";\"note\";\"w\";\"label\"\n", "3", "\"3\";\"\";\"1\";\"1\"\n"},
        {NULL, "from|to|class\r1|2|-\r", "3", "3|3|+\r"},
        {FASTA, "one:1,0\n", "a,b:2", "\"a,b:2\",1\n"},
        {FASTA, "chrom\tpos\tlabel\none\t1\tno\n", "a,b:2", "\"a,b\"\t2\tyes\n"},
        {FASTA, "one\t0\t1\tno\t0\t+\n", "one:5", "one\t4\t5\tyes\t0\t.\n"},
        {CASES, "label id\n0 b\n", "3", "1 \"c d\"\n"},
    };
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(session_release) session s = {0};
        testing_write_file("labels", cases[i].before, strlen(cases[i].before));
        assert_ok(job, begin(job, cases[i].data, "labels", &s));
        assert_ok(job, educe_answers_add(job, s.answers, cases[i].position, "yes"));
        expect_file(job, "labels", cases[i].before, cases[i].added);
        assert_ok(job, educe_answers_undo(job, s.answers));
        expect_file(job, "labels", cases[i].before, "");
        assert_fails(job, educe_answers_undo(job, s.answers), EDUCE_BAD_INPUT, "no answer");
    }
}

static void test_nothing_is_lost(void **state) {
    educe_job *job = *state;
    AUTO(session_release) session first = {0}, second = {0}, genes = {0};
    assert_ok(job, begin(job, NULL, "shared.csv", &first));
    assert_ok(job, begin(job, NULL, "shared.csv", &second));
    assert_ok(job, educe_answers_add(job, first.answers, "1", "no"));
    assert_ok(job, educe_answers_add(job, second.answers, "2", "yes"));
    assert_fails(job, educe_answers_add(job, first.answers, "2", "no"), EDUCE_BAD_INPUT,
                 "contradicts");
    expect_file(job, "shared.csv", "1,0\n", "2,1\n");
    assert_ok(job, educe_answers_undo(job, first.answers));
    expect_file(job, "shared.csv", "", "2,1\n");
    testing_write_file("genes.bed", "one\t0\t2\n", 8);
    assert_fails(job, begin(job, FASTA, "genes.bed", &genes), EDUCE_BAD_INPUT, "cannot take");
}

static educe_status answer_in_memory(educe_job *job) {
    AUTO(session_release) session s = {0};
    TRY(begin(job, CASES, NULL, &s));
    TRY(educe_answers_add(job, s.answers, "2", "yes"));
    TRY(educe_answers_add(job, s.answers, "3", "no"));
    TRY(educe_answers_undo(job, s.answers));
    assert_int_equal(educe_answers_count(s.answers), 1);
    return EDUCE_OK;
}

static void test_answers_without_memory(void **state) {
    testing_fail_each_allocation(*state, answer_in_memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(test_an_answer_looks_like_the_other_rows),
        JOB_TEST(test_nothing_is_lost),
        JOB_TEST(test_answers_without_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
