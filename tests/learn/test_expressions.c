/* The search evaluates rules in its own way, on its own lists of letters. Whatever it builds must
 * pick just what `match` picks when it runs the rule's text on the data. */
#include "support/testing.h"

#include "base/bits.h"
#include "base/random.h"
#include "rule/learn/expression/measure.h"
#include "rule/learn/expression/wording.h"
#include "rule/learn/temporal/temporal.h"
#include "rule/logic/rule.h"
#include "rule/match/hits.h"

typedef struct {
    educe_job *job;
    rng random;
    text_buffer text;
    educe_data *data;
    educe_labels *labels;
    label_set set;
    learn_excerpt excerpt;
    learn_vocabulary vocabulary;
    learn_space space;
    int timed_depth; /* inside a timed atom there may be no parameter */
} workbench;

static void release_bench(workbench *all) {
    learn_space_release(&all->space);
    learn_vocabulary_release(&all->vocabulary);
    learn_excerpt_release(&all->excerpt);
    label_set_release(&all->set);
    educe_labels_free(all->labels);
    educe_data_free(all->data);
    free(all->text.bytes);
}

static int32_t below(workbench *all, size_t bound) {
    return (int32_t)rng_below(&all->random, bound);
}

static void add_one_of(workbench *all, const char *const *choices, size_t count) {
    text_add_string(&all->text, choices[below(all, count)]);
}

/* With all that a regex, a literal or a terminal could take amiss. */
static void add_words(workbench *all, int most) {
    static const char *const words[] = {
        "get",          "getter",       "Get", "put_2", "x9y",  "caf\xc3\xa9", "caf", "\xe9t\xe9",
        "\xe2\x80\x9c", "a.b",          "a*b", "(",     "/",    "\\",          "'",   "$",
        "\x1b[0m",      "\xe2\x80\xae", "#",   "7",     "12345"};
    static const char *const gaps[] = {" ", " ", " ", "", "  ", "-"};
    for (int i = below(all, (size_t)most); i >= 0; i--) {
        add_one_of(all, words, COUNT_OF(words));
        add_one_of(all, gaps, COUNT_OF(gaps));
    }
}

/* With ties, and never stepping back. */
static void add_time(workbench *all, int *seconds) {
    *seconds += below(all, 3) * below(all, 9);
    text_format(&all->text, "2024-03-01T%02d:%02d:%02d", *seconds / 3600, *seconds / 60 % 60,
                *seconds % 60);
}

static void write_lines(workbench *all) {
    for (int line = 0, seconds = 0; line < 300; line++) {
        add_time(all, &seconds);
        text_format(&all->text, " id=%d ", below(all, 9));
        add_words(all, 5);
        if (below(all, 2))
            text_format(&all->text, " took %d, %dms", below(all, 3000), below(all, 120));
        text_add_char(&all->text, '\n');
    }
}

static void write_rows(workbench *all) {
    text_add_string(&all->text, "key\tthe word\tamount\tflag\twhen\tnote\n");
    for (int row = 0, seconds = 0; row < 300; row++) {
        text_format(&all->text, "%d\tw", below(all, 20));
        add_one_of(
            all,
            (const char *[]){"alk", "ALK", "alked", "\xc3\xa9", "ent", "in", "on", "ar", "e", "ay"},
            10);
        text_format(&all->text, below(all, 9) ? "\t%g" : "\t", (below(all, 4000) - 500) / 8.0);
        text_format(&all->text, "\t%d\t", below(all, 2));
        add_time(all, &seconds);
        text_add_char(&all->text, '\t');
        add_words(all, 3);
        text_add_char(&all->text, '\n');
    }
}

static void write_prose(workbench *all) {
    for (int line = 0; line < 60; line++) {
        add_words(all, 6);
        text_add_char(&all->text, '\n');
    }
}

static void write_bases(workbench *all) {
    for (int record = 0; record < 8; record++) {
        text_format(&all->text, ">r%d\n", record);
        for (int base = below(all, 150); base >= 0; base--)
            text_add_char(&all->text, "ACGTacgt"[below(all, 8)]);
        text_add_char(&all->text, '\n');
    }
}

static void prepare(workbench *all, educe_data_options options, const char *labels) {
    educe_job *job = all->job;
    AUTO_FREE vec_u32 examples = {0};
    int32_t labelled[8];
    assert_ok(job,
              educe_data_from_bytes(job, all->text.bytes, all->text.size, &options, &all->data));
    assert_ok(job, educe_labels_new(job, &all->labels));
    assert_ok(job, educe_labels_add_text(job, all->labels, labels, strlen(labels), NULL, NULL));
    assert_ok(job,
              labels_resolve(job, all->labels, all->data, (label_request){.arity = 1}, &all->set));
    for (uint32_t i = 0; i < all->set.count; i++) {
        labelled[i] = (int32_t)all->set.ordinals.items[i];
        assert_ok(job, VEC_PUSH(job, examples, i));
    }
    assert_ok(job, learn_excerpt_load(job, all->data, &all->set, &examples, &all->excerpt));
    learn_places places = {labelled, (int32_t)all->set.count};
    assert_ok(job, learn_vocabulary_mine(job, &all->excerpt, &all->vocabulary));
    assert_ok(job, learn_vocabulary_choose(job, places, places, &all->vocabulary));
    assert_ok(job, learn_space_init(job, &all->excerpt, &all->vocabulary, &all->space));
}

static learn_id random_expression(workbench *all, int depth);

static void choose_test(workbench *all, learn_node *atom) {
    bool may_have_remainder = atom->measure != MEASURE_RUN && !atom->size;
    bool may_be_equal = atom->measure != MEASURE_RUN || atom->size == 1;
    atom->test = (uint8_t)below(all, may_have_remainder ? 4 : may_be_equal ? 3 : 2);
    atom->bound = 1 + below(all, 6);
    if (atom->test == TEST_REMAINDER) {
        atom->modulus = 2 + below(all, 4);
        atom->bound %= atom->modulus;
    } else if (atom->measure == MEASURE_DISTANCE && atom->test == TEST_AT_MOST && below(all, 2)) {
        atom->bound = LEARN_ANYWHERE;
    }
}

static learn_node random_grade(workbench *all) {
    learn_node atom = learn_atom(MEASURE_GRADE, 0,
                                 below(all, all->vocabulary.scales.count - (all->timed_depth > 0)),
                                 LEARN_FALSE, LEARN_FALSE);
    atom.test = below(all, 2) ? TEST_AT_LEAST : TEST_AT_MOST;
    atom.bound = below(all, all->vocabulary.scales.items[atom.size].cuts.count) +
                 (atom.test == TEST_AT_LEAST);
    return atom;
}

static learn_node random_votes(workbench *all, int depth) {
    learn_node atom = learn_atom(MEASURE_VOTES, 0, 0, LEARN_FALSE, LEARN_FALSE);
    for (int voter = 0; voter < 3; voter++)
        assert_ok(all->job, learn_join(&all->space, EXPRESSION_OR, atom.left,
                                       random_expression(all, depth), &atom.left));
    atom.bound = 2;
    return atom;
}

static learn_node random_timed(workbench *all, int depth, learn_measure measure) {
    all->timed_depth++;
    learn_id event = below(all, 6) ? random_expression(all, depth) : LEARN_TRUE;
    all->timed_depth--;
    int32_t duration = 12 + below(all, 24); /* seconds and minutes */
    size_t view = (size_t)below(all, all->vocabulary.view_count);
    learn_node atom =
        learn_keyed(event, (unsigned)below(all, 4), view, view && below(all, 2) ? 0 : duration);
    atom.bound = 1 + below(all, 3);
    if (measure == MEASURE_ELAPSED) {
        atom = learn_atom(measure, (unsigned)below(all, 2), 0, event, LEARN_FALSE);
        atom.bound = duration;
    }
    atom.test = (uint8_t)below(all, measure == MEASURE_ELAPSED ? 2 : 3);
    return atom;
}

static learn_node random_atom(workbench *all, int depth) {
    learn_measure measure = (learn_measure)below(all, MEASURE_VOTES + 1);
    if (measure > MEASURE_GRADE)
        return measure == MEASURE_VOTES || !all->excerpt.times ? random_votes(all, depth)
                                                               : random_timed(all, depth, measure);
    if (measure == MEASURE_GRADE)
        return random_grade(all);
    learn_node atom = learn_atom(measure, 0, 0, random_expression(all, depth), LEARN_FALSE);
    if (measure == MEASURE_SINCE || (measure == MEASURE_COUNT && below(all, 2)))
        atom.right = random_expression(all, depth);
    if (measure == MEASURE_SINCE || measure == MEASURE_DISTANCE || measure == MEASURE_COUNT)
        atom.look = (uint8_t)below(all, atom.right ? 8 : 4);
    if (measure == MEASURE_OFFSET)
        atom.size = below(all, 9) - 4;
    if ((measure == MEASURE_COUNT && !atom.right) || measure == MEASURE_AROUND)
        atom.size = below(all, 12);
    if (measure == MEASURE_RUN) {
        atom.size = 1 + below(all, 3);
        atom.look = atom.size > 1 && below(all, 2) ? LOOK_ANY_FRAME : 0;
    }
    if (!learn_is_yes_or_no(&atom))
        choose_test(all, &atom);
    return atom;
}

static learn_id random_expression(workbench *all, int depth) {
    int32_t choice = depth ? below(all, 8) : 0;
    if (choice == 0)
        return LEARN_FIRST_LETTER + (learn_id)below(all, MIN(all->vocabulary.letters.count, 40));
    learn_node node = {.kind = choice == 1   ? EXPRESSION_NOT
                               : choice == 2 ? EXPRESSION_AND
                                             : EXPRESSION_OR};
    if (choice > 3)
        node = random_atom(all, depth - 1);
    else
        node.left = random_expression(all, depth - 1);
    if (choice == 2 || choice == 3)
        node.right = random_expression(all, depth - 1);
    learn_id made;
    assert_ok(all->job, learn_make(&all->space, node, &made));
    return made;
}

static void set_parameters(workbench *all, const learn_wording *wording, educe_rule *rule) {
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    assert_ok(all->job, sequence_reader_new(all->job, all->data, NULL, &reader));
    for (size_t i = 0; i < wording->parameters.count; i++) {
        AUTO_FREE text_buffer value = {0};
        uint64_t ordinal = sequence_ordinal_at_rank(all->data, wording->parameters.items[i]);
        assert_ok(all->job, sequence_format_position(all->job, reader, ordinal, &value));
        assert_ok(all->job, educe_rule_set_parameter(all->job, rule, i, value.bytes));
    }
}

/* Many probes and few are ranked in different ways, so both are tried. */
static void compare_with_match(workbench *all, learn_id id) {
    educe_job *job = all->job;
    AUTO(learn_wording_release) learn_wording wording = {0};
    AUTO(rule_release) educe_rule *rule = NULL;
    AUTO(stored_release) stored_planes matches = {0};
    assert_ok(job, learn_word(&all->space, id, false, &wording));
    assert_null(strchr(wording.text.bytes, '\x1b'));
    assert_null(strstr(wording.text.bytes, "\xe2\x80\xae"));
    assert_ok(job, educe_rule_parse(job, wording.text.bytes, wording.text.size, NULL, &rule));
    set_parameters(all, &wording, rule);
    assert_ok(job, match_plane(job, rule, all->data, &matches));
    int32_t few[] = {0, below(all, (size_t)all->excerpt.size), all->excerpt.size - 1};
    learn_places choices[] = {all->space.everywhere, {few, COUNT_OF(few)}};
    for (const learn_places *probes = choices; probes < choices + 2; probes++) {
        assert_ok(job, learn_truth_at(&all->space, id, *probes));
        for (int32_t i = 0; i < probes->count; i++)
            if (all->space.values[i] != bits_get(stored_plane(&matches, 0), (size_t)probes->at[i]))
                fail_msg("at ordinal %d of %s", probes->at[i], wording.text.bytes);
    }
}

static void check_unit(educe_job *job, void (*write)(workbench *), educe_data_options options,
                       const char *labels) {
    AUTO(release_bench) workbench all = {job, .random = {options.unit}};
    educe_job_set_threads(job, 1);
    write(&all);
    prepare(&all, options, labels);
    size_t letters = all.vocabulary.letters.count;
    for (size_t i = 0; i < letters; i += 1 + letters / 400)
        compare_with_match(&all, LEARN_FIRST_LETTER + (learn_id)i);
    for (int i = 0; i < 400; i++)
        compare_with_match(&all, random_expression(&all, 1 + i % 3));
    for (int i = 0; i < 100; i++) {
        learn_id cut;
        assert_ok(job, learn_make(&all.space, random_grade(&all), &cut));
        compare_with_match(&all, cut);
    }
}

static const char SOME_LABELS[] = "3 1\n20 0\n50 1\n90 0\n";

static void test_lines(void **state) {
    check_unit(*state, write_lines, (educe_data_options){.unit = EDUCE_UNIT_LINE}, SOME_LABELS);
    check_unit(*state, write_lines, (educe_data_options){.group_by = "/id=(\\d+)/"}, SOME_LABELS);
}

static void test_rows(void **state) {
    check_unit(*state, write_rows,
               (educe_data_options){.format = EDUCE_DATA_TSV, .group_by = "key"}, SOME_LABELS);
}

static void test_words_characters_and_bytes(void **state) {
    for (educe_unit unit = EDUCE_UNIT_BYTE; unit <= EDUCE_UNIT_WORD; unit++)
        check_unit(*state, write_prose, (educe_data_options){.unit = unit}, SOME_LABELS);
}

static void test_bases(void **state) {
    for (int reverse = 0; reverse < 2; reverse++)
        check_unit(*state, write_bases,
                   (educe_data_options){EDUCE_UNIT_BASE, .reverse_strand = reverse},
                   "r0:1 1\nr3:1 0\nr6:1 1\n");
}

/* The enumeration has a third way of evaluating, on bit strings. */
static void test_temporal_formulas(void **state) {
    educe_job *job = *state;
    AUTO(release_bench) workbench all = {job, .random = {1}};
    write_bases(&all);
    prepare(&all, (educe_data_options){.unit = EDUCE_UNIT_BASE}, "r0:1 1\n");
    AUTO(temporal_library_clear) temporal_library library = {.space = &all.space};
    /* Each record is in both classes, so that no formula ends the enumeration early. */
    for (int32_t first = 0; first < all.excerpt.size; first = all.excerpt.record_last[first] + 1)
        for (int yes = 0; yes < 2; yes++)
            library.firsts[yes][library.counts[yes]++] = first;
    uint32_t events[] = {LEARN_FIRST_LETTER, LEARN_FIRST_LETTER + 1, LEARN_FIRST_LETTER + 20};
    assert_ok(job, temporal_enumerate(&library, &(vec_u32){events, COUNT_OF(events), 0}, 2000));
    assert_true(library.formulas.count > 2000);
    for (uint32_t number = 0; number < library.formulas.count; number++) {
        learn_id id;
        assert_ok(job, temporal_express(&library, number, &id));
        assert_ok(job,
                  learn_truth_at(&all.space, id,
                                 (learn_places){library.firsts[0], (int32_t)library.counts[0]}));
        for (size_t i = 0; i < library.counts[0]; i++)
            assert_int_equal(all.space.values[i],
                             bits_get(library.formulas.items[number].verdicts.words[1], i));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(test_lines),
        JOB_TEST(test_rows),
        JOB_TEST(test_words_characters_and_bytes),
        JOB_TEST(test_bases),
        JOB_TEST(test_temporal_formulas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
