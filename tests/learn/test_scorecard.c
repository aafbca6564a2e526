/* The scorecard's shortcuts against the model itself, from which whole scorecards are drawn. */
#include "support/testing.h"

#include "base/random.h"
#include "rule/learn/course.h"
#include "rule/learn/scorecard/scorecard.h"

#include <math.h>

enum {
    LINES = 60,
    DRAWS = 100000
};

static const char LABELS[] = "3\t1\n10\t0\n24\t0\n31\t1\n58\t0\n";

typedef struct {
    educe_labels *labels;
    label_set set;
    learn_course course;
    learn_search search;
    learn_scorecard card;
} workbench;

static void release_bench(workbench *all) {
    learn_scorecard_release(&all->card);
    learn_search_release(&all->search);
    learn_course_release(&all->course);
    label_set_release(&all->set);
    educe_labels_free(all->labels);
    educe_data_free(all->course.data);
}

static void prepare(educe_job *job, rng *random, workbench *all) {
    AUTO_FREE text_buffer text = {0};
    for (int line = 0; line < LINES; line++)
        text_format(&text, "%c %c\n", "abcd"[rng_below(random, 4)], "xyz"[rng_below(random, 3)]);
    learn_course *course = &all->course;
    assert_ok(job, educe_data_from_bytes(job, text.bytes, text.size, NULL, &course->data));
    assert_ok(job, educe_labels_new(job, &all->labels));
    assert_ok(job, educe_labels_add_text(job, all->labels, LABELS, strlen(LABELS), NULL, NULL));
    assert_ok(job, labels_resolve(job, all->labels, course->data, (label_request){.arity = 1},
                                  &all->set));
    assert_ok(job, learn_course_prepare(job, &all->set, course));
    assert_ok(job, learn_vocabulary_choose(job, (learn_places){0}, (learn_places){0},
                                           &course->vocabulary));
    all->search.evidence.sample_size = 10 * LINES;
    for (size_t i = 0; i < all->set.count; i++)
        assert_ok(job, VEC_PUSH(job, all->search.evidence.labels,
                                (learn_label){(int32_t)all->set.ordinals.items[i],
                                              all->set.marks.items[i].category == LABEL_YES,
                                              .weight = 1}));
    assert_ok(job, learn_search_init(job, &course->excerpt, &course->vocabulary, &all->search));
    assert_ok(job, learn_scorecard_fit(&all->search, &all->card));
    assert_int_equal(all->card.facts.slots, LINES);
}

static double draw_normal(rng *random, double variance) {
    double radius = sqrt(-2 * variance * log(1 - rng_unit(random)));
    return radius * cos(2 * M_PI * rng_unit(random));
}

/* Leaves the probability of a yes at each line, by a scorecard from the prior. */
static void draw_chances(const learn_facts *facts, rng *random, double *chances) {
    const uint32_t *starts = facts->by_fact.starts.items;
    double totals[LINES] = {0};
    double common = LEARN_PRIOR_MEAN + draw_normal(random, LEARN_COMMON_VARIANCE);
    for (size_t fact = 0; fact < facts->variances.count; fact++) {
        double points = draw_normal(random, LEARN_FACTS_VARIANCE * facts->variances.items[fact]);
        common -= points * (starts[fact + 1] - starts[fact]) / LINES;
        for (uint32_t i = starts[fact]; i < starts[fact + 1]; i++)
            totals[facts->by_fact.items.items[i]] += points;
    }
    for (int line = 0; line < LINES; line++)
        chances[line] = erfc(-(common + totals[line]) / M_SQRT2) / 2;
}

static void test_chances_are_those_of_the_model(void **state) {
    int compared = 0;
    for (uint64_t seed = 0; seed < 6; seed++) {
        AUTO(release_bench) workbench all = {0};
        rng random = {seed};
        prepare(*state, &random, &all);
        if (all.card.bits > 11) /* too few draws would fit the labels */
            continue;
        double sums[LINES] = {0}, total = 0, chances[LINES];
        for (int draw = 0; draw < DRAWS; draw++) {
            draw_chances(&all.card.facts, &random, chances);
            double likelihood = 1;
            for (size_t i = 0; i < all.card.heeded.count; i++) {
                learn_label label = all.card.heeded.items[i];
                likelihood *= label.yes ? chances[label.slot] : 1 - chances[label.slot];
            }
            total += likelihood;
            for (int line = 0; line < LINES; line++)
                sums[line] += likelihood * chances[line];
        }
        assert_float_equal(all.card.bits, -log2(total / DRAWS), 0.7);
        for (size_t line = 0; line < LINES; line++)
            assert_float_equal(learn_scorecard_chance(&all.card, line), sums[line] / total, 0.1);
        compared++;
    }
    assert_true(compared >= 2);
}

static void test_covariances_agree_with_each_other(void **state) {
    AUTO(release_bench) workbench all = {0};
    float rows[LINES][LINES];
    prepare(*state, &(rng){1}, &all);
    for (size_t line = 0; line < LINES; line++) {
        learn_scorecard_covary(&all.card, line, rows[line]);
        assert_float_equal(rows[line][line], all.card.variances[line], 0.01);
        for (size_t other = 0; other < line; other++)
            assert_float_equal(rows[line][other], rows[other][line], 0.01);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(test_chances_are_those_of_the_model),
        JOB_TEST(test_covariances_agree_with_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
