#include "support/testing.h"

#include "base/random.h"
#include "rule/labels/labels.h"

#include <inttypes.h>

static const char LINES[] = "a\nb\nc\nd\ne\nf\ng\nh\n";
static const char FASTA[] = ">one first\nACGTAC\nGT\n>two\nTTTT\n";
static const char TABLE[] = "case,step,late\n1,a,yes\n2,b,\n1,c,no\n";

typedef struct {
    const char *data, *labels, *name;
    educe_data_options data_options;
    educe_label_options options;
    size_t arity;
    const char *column;
    bool rest_no, named_classes;
} label_case;

typedef struct {
    educe_data *data;
    educe_labels *labels;
    label_set set;
} resolved;

static void release_resolved(resolved *all) {
    label_set_release(&all->set);
    educe_labels_free(all->labels);
    educe_data_free(all->data);
}

static educe_status resolve(educe_job *job, label_case given, resolved *all) {
    const char *data = given.data ? given.data : LINES;
    if (data == FASTA)
        given.data_options.unit = EDUCE_UNIT_BASE;
    if (data == TABLE)
        given.data_options.format = EDUCE_DATA_CSV;
    TRY(educe_data_from_bytes(job, data, strlen(data), &given.data_options, &all->data));
    TRY(educe_labels_new(job, &all->labels));
    educe_labels_set_rest_no(all->labels, given.rest_no);
    TRY(given.labels ? educe_labels_add_text(job, all->labels, given.labels, strlen(given.labels),
                                             given.name, &given.options)
                     : educe_labels_add_column(job, all->labels, given.column));
    label_request request = {MAX(given.arity, 1), .named_classes = given.named_classes};
    return labels_resolve(job, all->labels, all->data, request, &all->set);
}

/* As in "0+ 2,3-*1.5 4=name": ordinals, the class, and any weight. */
static void describe(const label_set *set, text_buffer *text) {
    for (size_t i = 0; i < set->count; i++) {
        for (size_t part = 0; part < set->arity; part++)
            text_format(text, "%s%" PRIu64,
                        part ? ","
                        : i  ? " "
                             : "",
                        set->ordinals.items[i * set->arity + part]);
        uint16_t category = set->marks.items[i].category;
        if (set->class_names.keys.count)
            text_format(text, "=%s", (const char *)set->class_names.keys.items[category].bytes);
        else
            text_add_char(text, category == LABEL_YES ? '+' : '-');
        if (label_weight(set, i) != 1)
            text_format(text, "*%g", label_weight(set, i));
    }
}

static void expect(educe_job *job, label_case given, const char *expected) {
    AUTO(release_resolved) resolved all = {0};
    AUTO_FREE text_buffer text = {0};
    assert_ok(job, resolve(job, given, &all));
    describe(&all.set, &text);
    assert_string_equal(text.bytes, expected);
}

static void expect_error(educe_job *job, label_case given, const char *part) {
    AUTO(release_resolved) resolved all = {0};
    assert_fails(job, resolve(job, given, &all), EDUCE_BAD_INPUT, part);
}

static void keep_notice(void *user, const char *message) {
    text_add_string(user, message);
}

static void expect_with_notice(educe_job *job, label_case given, const char *expected,
                               const char *part) {
    AUTO_FREE text_buffer notices = {0};
    educe_job_set_notice(job, keep_notice, &notices);
    expect(job, given, expected);
    educe_job_set_notice(job, NULL, NULL);
    assert_ok(job, text_finish(job, &notices));
    assert_non_null(strstr(notices.bytes, part));
}

static void test_spellings_of_a_table(void **state) {
    static const char *const spellings[] = {
        "2\t1\n5\t0\n",
        "5\t0\n2\t1\n2\t1",
        "2 yes\n5   no\n",
        "2,TRUE\r\n5,FALSE\r\n",
        "2;+\r5;-\r",
        "2.0,1.0\n5.0,-1\n",
        "2e+00 1.000e+00\n5.000000e+00 0.000e+00\n",
        "\xef\xbb\xbf\"line\",\"label\"\n\"2\",\"y\"\n\"5\",\"n\"\n",
        "# mine\n\n  2 | 1\n5 | 0\n\n",
        "My labels\n,\nposition,label\n2,1\n,\n5,0,\n",
        "label\tline\n1\t2\n0\t5\n",
        ",where,verdict\n0,2,yes\n1,5,no\n",
        "x\ty\n2\t1\n5 0\n",
        "start,end,class\n2,2,1\n5,,0\n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        expect(*state, (label_case){.labels = spellings[i]}, "1+ 4-");
}

static void test_what_a_table_leaves_out_is_told(void **state) {
    expect_with_notice(*state, (label_case){.labels = "line,text,label\n2,\"b, c\",1\n"}, "1+",
                       "'text'");
    expect_with_notice(*state, (label_case){.labels = "line,label\n2,1\n3,\n"}, "1+",
                       "empty label");
}

static void test_ranges_tuples_weights_and_classes(void **state) {
    expect(*state, (label_case){.labels = "2-4\t1\n3..4\t1\n8\t0\n"}, "1+ 2+ 3+ 7-");
    expect(*state, (label_case){.labels = "3 1 0\n1 2 1\n", .arity = 2}, "0,1+ 2,0-");
    expect(*state, (label_case){.labels = "3 1 2\n1 0 1\n3 1 5\n", .options.weighted = true},
           "0- 2+*5");
    expect(*state, (label_case){.labels = "line;weight;label\n3;0,5;1\n1;;0\n"}, "0- 2+*0.5");
    expect(*state, (label_case){.labels = "1 cat\n2 dog\n3 cat\n", .named_classes = true},
           "0=cat 1=dog 2=cat");
    expect(*state, (label_case){.labels = "1 0\n2 1\n3 2\n", .named_classes = true}, "0=0 1=1 2=2");
    expect(*state, (label_case){.labels = "2 1\n7 1\n", .rest_no = true},
           "0- 1+ 2- 3- 4- 5- 6+ 7-");
    expect(*state, (label_case){FASTA, .labels = "two:2\t1\none:7-8\t0\n"}, "6- 7- 9+");
}

static void test_errors_name_their_line(void **state) {
    static const char *const cases[][2] = {
        {"", "labels: there are no labels"},
        {"line,label\n", "there are no labels"},
        {"1\t1\n9\t0\n", "labels:2: "},
        {"0\t1\n", "labels:1: "},
        {"#REF!\t1\n2\t0\n", "is not a position"},
        {"1.23457E+06\t1\n", "is not a position"},
        {"1\t1\n7-9\t0\n", "labels:2: "},
        {"4-2\t1\n", "labels:1: the range ends before"},
        {"2\t1\n\n1-3\t0\n", "labels:3: this label of 2 contradicts line 1"},
        {"1O\t1\n2\t0\n", "labels:1: '1O' is not a position"},
        {"1\t1\n2\n", "labels:2: expected 1 position"},
        {"1\t2\t1\n", "weights need a header or --weights"},
        {"1:a\n2:b\n", "--yes"},
        {"1\tyes\n2\tyse\n3\tno\n", "labels:2: 'yse' is not a label"},
        {"line,label,weight\n1,1,-2\n", "labels:2: a weight must be"},
        {"\xff\xfe"
         "1",
         "UTF-16"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_error(*state, (label_case){.labels = cases[i][0], .named_classes = true},
                     cases[i][1]);
    char many_lines[2001] = {0};
    memset(many_lines, '\n', 2000);
    expect_error(*state, (label_case){many_lines, .labels = "2.000;1\n"}, "thousands point");
    expect(*state, (label_case){many_lines, .labels = "3.000;1.000\n"}, "2+");
    expect_error(*state, (label_case){.labels = "1\t1\n2\t2\n"}, "labels:2: '2' is not a label");
    expect_error(*state, (label_case){.labels = "1-2 3 1\n", .arity = 2}, "cannot hold a range");
    expect_error(*state, (label_case){"", .labels = "1\t1\n"}, "the data is empty");
}

static void test_lists_and_grep_output(void **state) {
    educe_label_options yes = {.class_name = "yes"};
    expect(*state, (label_case){.labels = "2\n4-5\n", .options = yes}, "1+ 3+ 4+");
    expect(*state, (label_case){.labels = "1-a\n2:b\n--\n6-f\n7:\n", .options = yes}, "1+ 6+");
    expect_error(*state, (label_case){.labels = "2:b\nb\n", .options = yes},
                 "labels:2: expected a line of grep");
    expect_error(
        *state,
        (label_case){.labels = "2:b\n", .data_options.unit = EDUCE_UNIT_CHAR, .options = yes},
        "not lines");
}

static void test_quoted_lines_are_checked_against_the_data(void **state) {
    static const char LOG[] = "12:01:32 ERROR b\n2:x\nok\n# note\nok\n\x1b[31mred\x1b[0m\r\n";
    static const char *const cases[][2] = {
        {"1:12:01:32 ERROR b\n", "0+"},
        {"\x1b[32m\x1b[K3\x1b[m\x1b[K:\x1b[01;31mok\x1b[m\n", "2+"},
        {"1:ERROR\n3:20:ok\n6:red\n", "0+ 2+ 5+"},
        {"12:01:32 ERROR b\n", "0+"},
        {"2:x\n", "1+"},
        {"# mine\n ok\r\n# note\nred\n", "2+ 3+ 4+ 5+"},
    };
    label_case given = {LOG, .options.class_name = "yes"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        given.labels = cases[i][0];
        expect(*state, given, cases[i][1]);
    }
    given.labels = "3:ok\n4:ok\n";
    expect_error(*state, given, "labels:2: line 4 of the data is '# note'");
    given.labels = "ok\nnot ok\n";
    expect_error(*state, given, "labels:2: 'not ok' is not a position, nor a line");
}

static void test_quoting_follows_rfc_4180(void **state) {
    label_case given = {.labels = "1,\"say \"\"hi\"\"\"\n2,\"a,b\"\n", .named_classes = true};
    expect(*state, given, "0=say \"hi\" 1=a,b");
    given.labels = "line,note,label\r\n2,\"two\r\n\r\n# 3,lines\",1\r\n5, 5\" ,0\r\n";
    expect(*state, given, "1+ 4-");
    given.labels = "line\ttext\tlabel\n2\t\"\t1\n5\t\"\t0\n";
    expect(*state, given, "1+ 4-");
    given.labels = "line,note,label\n2,\"a\nb\",1\n9,,0\n";
    expect_error(*state, given, "labels:4: ");
}

static void test_groups_are_labelled_by_their_keys(void **state) {
    static const char CASES[] = "id,step\nb,x\n3,x\nb,y\n2,x\n";
    static const char *const cases[][2] = {
        {"id,label\nb,1\n2,0\n", "0+ 3-"}, {"label;ID\nno;3\n", "2-"},
        {"b\tyes\n3\tno\n", "0+ 2-"},      {"which,late\nb,yes\n", "0+"},
        {"key,label\n2,1\n", "3+"},        {"2\t1\n", "0+"},
        {"id,line,label\nb,4,1\n", "1+"},  {"b,fast\n3,slow\n", "0=fast 2=slow"},
    };
    label_case given = {CASES, .data_options = {.format = EDUCE_DATA_CSV, .group_by = "id"},
                        .named_classes = true};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        given.labels = cases[i][0];
        expect(*state, given, cases[i][1]);
    }
    given.labels = "id,label\nb,1\nc,0\n";
    expect_error(*state, given, "labels:3: no group has the key 'c'");
    given.labels = "which,label\n2,1\n3,0\n";
    expect_error(*state, given, "positions or the keys");
    given.labels = "b\n";
    given.options.class_name = "yes";
    expect(*state, given, "0+");
}

static void test_intervals_follow_their_specifications(void **state) {
    static const char GENOME[] = ">c\nACGTACGTAC\n>1\nACGT\n>a,b\nAC\n>track\nAC\n";
    static const char *const cases[][2] = {
        {"c\t0\t2\tp\t0\t+\t4\t9\t1\t7\t2\t1\n", "0+ 1+"},
        {"c\t0\t1\t\"a\t0\t+\nc\t4\t5\t5\"UTR\t0\t.\n", "0+ 4+"},
        {"c\t0\t1\ta\t0\t-\nc\t1\t2\ta\t0\town\n", "0+ 1+"},
        {"1\t0\t2\t.\t0\t.\t5.1\t3.2\t1.1\t1\n", "10+ 11+"},
        {"browser hide all\nc 0\t1\ntrack 0 1\nc 5 5\n", "0+ 16+"},
        {"a%2Cb\tmy tool\tCDS\t1\t2\t.\t+\t0\tID=x\n##FASTA\nACGT\n", "14+ 15+"},
        {"c\t.\tCDS\t10\t11\t.\t?\t0\t.\nc\t.\tCDS\t13\t13\t.\t+\t0\t.\n"
         "c\t.\tCDS\t1\t10\t.\t-\t.\tID=c;Is_circular=true\n",
         "0+ 2+ 9+"},
    };
    label_case given = {GENOME, .data_options.unit = EDUCE_UNIT_BASE};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        given.labels = cases[i][0];
        expect(*state, given, cases[i][1]);
    }
    given.labels = "c\t.\tCDS\t10\t11\t.\t+\t0\tID=x\n";
    expect_error(*state, given, "out of range");
    given.labels = "c\t0\t9\tg\t0\t+\t0\t9\t0\t3\t1,1\t0,8\n";
    expect_error(*state, given, "3 blocks");
}

/* The twin of the sweep over ranges is a table with an entry for every position. */
static void test_random_ranges_against_a_table(void **state) {
    enum {
        SIZE = 60,
        YESES = 30
    };
    educe_job *job = *state;
    char data[SIZE + 1] = {0};
    memset(data, 'a', SIZE);
    rng random = {1};
    for (int round = 0; round < 200; round++) {
        AUTO_FREE text_buffer labels = {0};
        unsigned weights[SIZE] = {0};
        for (uint64_t left = 1 + rng_below(&random, 12); left--;) {
            unsigned low = (unsigned)rng_below(&random, YESES), weight = 1 + rng_below(&random, 3);
            unsigned high = low + (unsigned)rng_below(&random, YESES - low);
            text_format(&labels, "%u-%u 1 %u\n", low + 1, high + 1, weight);
            for (unsigned at = low; at <= high; at++)
                weights[at] = MAX(weights[at], weight);
        }
        AUTO(release_resolved) resolved all = {0};
        label_case given = {data, labels.bytes, .data_options.unit = EDUCE_UNIT_BYTE,
                            .options.weighted = true, .rest_no = true};
        assert_ok(job, resolve(job, given, &all));
        assert_int_equal(all.set.count, SIZE);
        for (size_t at = 0; at < SIZE; at++) {
            assert_int_equal(all.set.ordinals.items[at], at);
            assert_int_equal(all.set.marks.items[at].category, weights[at] > 0);
            assert_true(label_weight(&all.set, at) == MAX(weights[at], 1));
        }
        AUTO(label_set_release) label_set ranges = {0}, sample = {0};
        assert_ok(job, labels_resolve(job, all.labels, all.data, (label_request){1, .ranges = true},
                                      &ranges));
        assert_true(ranges.total == SIZE && ranges.count < YESES + 2);
        assert_ok(job, label_set_sample(job, &ranges, 1, &sample));
        assert_int_equal(sample.count, 2);
        for (size_t i = 0; i < sample.count; i++)
            assert_int_equal(sample.marks.items[i].category, weights[sample.ordinals.items[i]] > 0);
    }
}

static void test_intervals(void **state) {
    static const char STRANDS[] = "track name=x\none\t0\t2\ta\t0\t+\ntwo\t1\t2\tb\t0\t-\n";
    static const char GFF[] = "##gff-version 3\none\t.\tgene\t1\t8\t.\t+\t.\tID=a\n"
                              "one\t.\tCDS\t2\t3\t.\t+\t0\tID=b c\n##FASTA\n>one\nACGT\n";
    expect(*state, (label_case){FASTA, .labels = "one 0 2\ntwo 3 4\n"}, "0+ 1+ 11+");
    expect(*state, (label_case){FASTA, "one\t0\t1\tyes\none\t1\t2\tno\n", .name = "a.bed"},
           "0+ 1-");
    expect(*state, (label_case){FASTA, .labels = "one\t1\t8\tg\t0\t+\t1\t8\t0\t2\t1,2,\t0,5,\n"},
           "1+ 6+ 7+");
    expect_with_notice(*state, (label_case){FASTA, .labels = STRANDS}, "0+ 1+", "left out");
    expect_with_notice(*state, (label_case){FASTA, STRANDS, .options.ignore_strand = true},
                       "0+ 1+ 9+", "strand is ignored");
    expect(*state, (label_case){FASTA, STRANDS, .data_options.reverse_strand = true}, "10+");
    expect(*state, (label_case){FASTA, GFF, .options.feature = "CDS"}, "1+ 2+");
    expect_error(*state, (label_case){FASTA, .labels = GFF},
                 "labels:3: there are features of several");
    expect_error(*state, (label_case){FASTA, GFF, .options.feature = "exon"}, "no feature");
    expect_error(*state, (label_case){FASTA, .labels = "one\t0\t2\nthree\t0\t2\n"}, "three");
    expect_error(*state, (label_case){FASTA, .labels = "two\t0\t5\n"}, "labels:1: ");
}

static void test_columns(void **state) {
    expect(*state, (label_case){TABLE, .column = "late"}, "0+ 2-");
    expect(*state, (label_case){TABLE, .data_options.group_by = "case", .column = "late"}, "0+ 1-");
    expect(*state,
           (label_case){"1,0;0,1\n---\n0,0\n1,1;1,1\n---\nF\n---\np,q\n",
                        .data_options.format = EDUCE_DATA_TRACE},
           "0+ 2- 3-");
    expect_error(*state, (label_case){TABLE, .column = "lat"}, "late");
    expect_error(*state, (label_case){.data = TABLE}, "LABELS is missing");
}

/* The twin of sorting and merging is a table with an entry for every pair. */
static void test_random_pairs_against_a_table(void **state) {
    enum {
        SIZE = 3000
    };
    educe_job *job = *state;
    AUTO_FREE text_buffer data = {0}, labels = {0};
    AUTO_FREE uint8_t *expected = NULL;
    assert_ok(job, ALLOCATE(job, expected, SIZE * SIZE));
    rng random = {1};
    size_t distinct = 0;
    for (int i = 0; i < SIZE; i++)
        text_add_string(&data, "x\n");
    for (int i = 0; i < 20000; i++) {
        uint64_t first = rng_below(&random, SIZE), second = rng_below(&random, i % 2 ? SIZE : 3);
        text_format(&labels, "%" PRIu64 "\t%" PRIu64 "\t%d\n", first + 1, second + 1,
                    first % 3 == 0);
        distinct += !expected[first * SIZE + second]++;
    }
    AUTO(release_resolved) resolved all = {0};
    assert_ok(job, resolve(job, (label_case){data.bytes, labels.bytes, .arity = 2}, &all));
    assert_int_equal(all.set.count, distinct);
    for (size_t i = 0, last = 0; i < distinct; i++) {
        const uint64_t *pair = &all.set.ordinals.items[2 * i];
        size_t entry = pair[0] * SIZE + pair[1];
        assert_true(expected[entry] && (!i || entry > last));
        assert_int_equal(all.set.marks.items[i].category, pair[0] % 3 == 0);
        last = entry;
    }
}

static educe_status use_every_source(educe_job *job) {
    static const char WEIGHTED[] = "\"line\",label,weight\n4,0,2\n2,1,1\n";
    AUTO(release_resolved) resolved all = {0};
    TRY(educe_data_from_bytes(job, TABLE, strlen(TABLE),
                              &(educe_data_options){.format = EDUCE_DATA_CSV}, &all.data));
    TRY(educe_labels_new(job, &all.labels));
    educe_labels_set_rest_no(all.labels, true);
    TRY(educe_labels_add_file(job, all.labels, "yes.txt",
                              &(educe_label_options){.class_name = "yes"}));
    TRY(educe_labels_add_text(job, all.labels, WEIGHTED, strlen(WEIGHTED), NULL, NULL));
    TRY(educe_labels_add(job, all.labels, (const char *[]){"2"}, 1, "yes", 3));
    TRY(educe_labels_add_column(job, all.labels, "late"));
    TRY(labels_resolve(job, all.labels, all.data, (label_request){.arity = 1}, &all.set));
    AUTO_FREE text_buffer text = {0};
    describe(&all.set, &text);
    TRY(text_finish(job, &text));
    assert_string_equal(text.bytes, "0+*3 1- 2-*2");
    return EDUCE_OK;
}

static void test_every_source_without_memory(void **state) {
    testing_write_file("yes.txt", "2:1,a,yes\n", 10);
    testing_fail_each_allocation(*state, use_every_source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(test_spellings_of_a_table),
        JOB_TEST(test_what_a_table_leaves_out_is_told),
        JOB_TEST(test_ranges_tuples_weights_and_classes),
        JOB_TEST(test_errors_name_their_line),
        JOB_TEST(test_lists_and_grep_output),
        JOB_TEST(test_quoted_lines_are_checked_against_the_data),
        JOB_TEST(test_quoting_follows_rfc_4180),
        JOB_TEST(test_groups_are_labelled_by_their_keys),
        JOB_TEST(test_intervals),
        JOB_TEST(test_intervals_follow_their_specifications),
        JOB_TEST(test_random_ranges_against_a_table),
        JOB_TEST(test_columns),
        JOB_TEST(test_random_pairs_against_a_table),
        JOB_TEST(test_every_source_without_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
