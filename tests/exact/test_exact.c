/* The exact learners against twins that follow the definitions, on small random words. Each rule
 * that comes back is also evaluated on the labels. */
#include "base/random.h"
#include "support/naive_logic.h"
#include "support/testing.h"

#include <educe/exact.h>
#include <math.h>
#include <stdio.h>

enum {
    LONGEST = 20,
    MOST_EXAMPLES = 40,
    MOST_MARKS = 8
};

typedef struct {
    size_t length, arity, count;
    char letters[LONGEST + 1];
    uint32_t records[LONGEST];
    size_t examples[MOST_EXAMPLES][2];
    bool yes[MOST_EXAMPLES];
    double weights[MOST_EXAMPLES];
} task;

/* A word with positions and sets marked on it. The first mark says which record is seen. */
typedef struct {
    const task *on;
    size_t marks[MOST_MARKS], mark_count;
    uint32_t sets[MOST_MARKS], set_count;
    bool knows_records;
} structure;

static uint64_t atomic_type(const structure *now) {
    uint64_t hash = 0;
    for (size_t i = 0; i < now->mark_count; i++) {
        size_t at = now->marks[i];
        bool home = now->on->records[at] == now->on->records[now->marks[0]];
        hash = hash_u64(hash + 2 * now->on->letters[at] + (home && now->knows_records));
        for (size_t j = 0; j < i; j++)
            hash = hash_u64(hash + 2 + COMPARE(at, now->marks[j]));
        for (uint32_t set = 0; set < now->set_count; set++)
            hash = hash_u64(hash + 1 + (home && now->sets[set] >> at & 1));
    }
    return hash;
}

static uint64_t hash_of_set(uint64_t *members, size_t count) {
    uint64_t hash = 1;
    qsort(members, count, sizeof *members, compare_u64);
    for (size_t i = 0; i < count; i++)
        if (!i || members[i] != members[i - 1])
            hash = hash_u64(hash + members[i]);
    return hash;
}

/* A hash of the Hintikka formula: the atoms, and the types of all the ways to mark one more. */
static uint64_t full_type(structure *now, unsigned rank, bool sets) {
    uint64_t hash = atomic_type(now), members[1 << 10];
    if (!rank)
        return hash;
    size_t count = 0;
    for (size_t at = 0; at < now->on->length; at++) {
        if (now->on->records[at] != now->on->records[now->marks[0]])
            continue;
        now->marks[now->mark_count++] = at;
        members[count++] = full_type(now, rank - 1, sets);
        now->mark_count--;
    }
    hash = hash_u64(hash + hash_of_set(members, count));
    if (!sets || rank == 1) /* a last set is known only on the marks, where it is free */
        return hash;
    size_t subsets = (size_t)1 << count;
    for (count = 0; count < subsets; count++) {
        now->sets[now->set_count++] = (uint32_t)count << now->on->records[now->marks[0]];
        members[count] = full_type(now, rank - 1, sets);
        now->set_count--;
    }
    return hash_u64(hash + hash_of_set(members, count));
}

static double error_with(const task *given, const educe_exact_options *options,
                         const size_t *parameters) {
    uint64_t types[MOST_EXAMPLES];
    double error = 0, tallies[MOST_EXAMPLES][2] = {{0}};
    for (size_t i = 0; i < given->count; i++) {
        structure now = {.on = given, .knows_records = options->logic <= EDUCE_LOGIC_MSO};
        for (size_t j = 0; j < given->arity + options->parameters; j++)
            now.marks[now.mark_count++] =
                j < given->arity ? given->examples[i][j] : parameters[j - given->arity];
        bool spans = given->records[now.marks[0]] != given->records[now.marks[given->arity - 1]];
        types[i] = spans ? 0 : full_type(&now, options->rank, options->logic == EDUCE_LOGIC_MSO);
        size_t first = 0;
        while (types[first] != types[i])
            first++;
        tallies[first][given->yes[i]] += given->weights[i];
        tallies[first][0] += spans ? INFINITY : 0;
    }
    for (size_t i = 0; i < given->count; i++)
        error += MIN(tallies[i][0], tallies[i][1]);
    return error;
}

static double least_error(const task *given, const educe_exact_options *options, size_t *parameters,
                          size_t placed) {
    if (placed == options->parameters)
        return error_with(given, options, parameters);
    double least = INFINITY;
    for (size_t at = placed ? parameters[placed - 1] : 0; at < given->length && least > 0; at++) {
        parameters[placed] = at;
        least = fmin(least, least_error(given, options, parameters, placed + 1));
    }
    return least;
}

static void release_data(educe_data **data) {
    educe_data_free(*data);
}

static void release_labels(educe_labels **labels) {
    educe_labels_free(*labels);
}

/* The word is a FASTA file whose records are named after their first positions. */
static void write_position(const task *given, size_t at, char text[static 16]) {
    snprintf(text, 16, "%u:%u", (uint8_t)given->records[at],
             (uint8_t)(at - given->records[at] + 1));
}

static educe_status learn(educe_job *job, const task *given, const educe_exact_options *options,
                          educe_exact_result *result) {
    char fasta[10 * LONGEST], *end = fasta;
    for (size_t at = 0; at < given->length; at++) {
        if (given->records[at] == at)
            end += sprintf(end, "%s>%zu\n", at ? "\n" : "", at);
        *end++ = given->letters[at];
    }
    AUTO(release_data) educe_data *data = NULL;
    AUTO(release_labels) educe_labels *labels = NULL;
    TRY(educe_data_from_bytes(job, fasta, (size_t)(end - fasta),
                              &(educe_data_options){.unit = EDUCE_UNIT_BASE}, &data));
    TRY(educe_labels_new(job, &labels));
    for (size_t i = 0; i < given->count; i++) {
        char positions[2][16];
        for (size_t j = 0; j < given->arity; j++)
            write_position(given, given->examples[i][j], positions[j]);
        TRY(educe_labels_add(job, labels, (const char *[]){positions[0], positions[1]},
                             given->arity, given->yes[i] ? "yes" : "no", given->weights[i]));
    }
    return educe_rule_exact(job, data, labels, options, result);
}

/* Also checks that the formula keeps to the signature. */
static unsigned rank_of(const formula *node, bool sets) {
    assert_true(node->kind != FORMULA_COUNT && node->kind != FORMULA_MODULO);
    assert_true(!node->left.offset && !node->right.offset && node->left.base < TERM_FIRST &&
                node->right.base < TERM_FIRST && (sets || node->kind != FORMULA_EXISTS_SET));
    unsigned rank = 0;
    for (uint32_t i = 0; i < node->part_count; i++) {
        unsigned inner = rank_of(node->parts[i], sets);
        rank = MAX(rank, inner);
    }
    return rank + (node->kind == FORMULA_EXISTS || node->kind == FORMULA_EXISTS_SET);
}

static double error_of(const task *given, const educe_rule *rule) {
    size_t parameters[EDUCE_EXACT_MAX_PARAMETERS];
    for (size_t i = 0; i < rule->parameter_count; i++) {
        const char *value = educe_rule_parameter_value(rule, i), *colon = strchr(value, ':');
        parameters[i] = colon ? atoi(value) + atoi(colon + 1) - 1 : atoi(value) - 1;
    }
    naive_word word = {given->length, given->letters, .records = given->records};
    double error = 0;
    for (size_t i = 0; i < given->count; i++)
        if (naive_rule_holds(rule, &word, given->examples[i], parameters) != given->yes[i])
            error += given->weights[i];
    return error;
}

static task random_task(rng *random, size_t length, size_t arity, size_t letters, bool records) {
    task made = {.length = length, .arity = arity};
    for (uint32_t at = 0; at < length; at++) {
        made.letters[at] = "ACG"[rng_below(random, letters)];
        made.records[at] = at && (!records || rng_below(random, 4)) ? made.records[at - 1] : at;
    }
    uint64_t rarity = 1 + rng_below(random, arity == 1 ? 2 : 8);
    for (size_t i = 0; i < (arity == 1 ? length : length * length) && made.count < MOST_EXAMPLES;
         i++) {
        size_t first = i % length, second = i / length;
        bool spans = arity == 2 && made.records[first] != made.records[second];
        if (i && rng_below(random, rarity))
            continue;
        made.examples[made.count][0] = first;
        made.examples[made.count][1] = second;
        made.weights[made.count] = 1 + (double)rng_below(random, 3);
        made.yes[made.count++] = rng_below(random, spans ? 30 : 2) == 0;
    }
    return made;
}

/* Returns whether a rule fits every label. */
static bool check(educe_job *job, const task *given, educe_exact_options options) {
    options.arity = (unsigned)given->arity;
    educe_exact_result result = {0};
    assert_ok(job, learn(job, given, &options, &result));
    double least = least_error(given, &options, (size_t[MOST_MARKS]){0}, 0);
    if (!result.rule != (least > 0 && options.logic <= EDUCE_LOGIC_MSO))
        fail_msg("on %s, rank %u, %u parameters: the least error is %g", given->letters,
                 options.rank, options.parameters, least);
    if (result.rule) {
        assert_true(result.error_weight == least && error_of(given, result.rule) == least);
        assert_true(rank_of(result.rule->body, options.logic == EDUCE_LOGIC_MSO) <= options.rank);
        assert_true(result.rule->parameter_count <= options.parameters);
    }
    educe_rule_free(result.rule);
    return least == 0;
}

static void first_order_search_finds_a_formula_exactly_if_there_is_one(void **state) {
    rng random = {1};
    unsigned found = 0, rounds = 1500;
    for (unsigned round = 0; round < rounds; round++) {
        educe_exact_options options = {.rank = round % 3,
                                       .parameters = round / 3 % (4 - round % 3)};
        task given = random_task(&random, 6 + rng_below(&random, 7), 1 + rng_below(&random, 2),
                                 1 + rng_below(&random, 3), rng_below(&random, 2));
        found += check(*state, &given, options);
    }
    assert_in_range(found, rounds / 5, rounds * 4 / 5);
}

static void mso_search_does_too(void **state) {
    rng random = {2};
    for (unsigned round = 0; round < 30; round++) {
        task given = random_task(&random, round % 3 ? 8 : 5, 1, 1 + round % 2, round % 4 == 0);
        check(*state, &given,
              (educe_exact_options){.logic = EDUCE_LOGIC_MSO, .rank = round % 3 ? 2 : 3});
    }
}

/* After x come n letters in one record and n + 1 in the other. Rank 3 counts a little further with
 * sets than without. */
static void sets_add_power(void **state) {
    for (uint32_t n = 6; n <= 8; n++) {
        task given = {2 * n + 3,        1, 2, .examples = {{0}, {n + 1}}, .yes = {true},
                      .weights = {1, 1}};
        for (size_t at = 0; at < given.length; at++) {
            given.letters[at] = 'A';
            given.records[at] = at <= n ? 0 : n + 1;
        }
        assert_int_equal(check(*state, &given, (educe_exact_options){.rank = 3}), n <= 6);
        assert_int_equal(check(*state, &given, (educe_exact_options){EDUCE_LOGIC_MSO, .rank = 3}),
                         n <= 7);
    }
}

static void local_learners_make_the_least_error(void **state) {
    rng random = {3};
    for (unsigned round = 0; round < 1500; round++) {
        size_t arity = 1 + round % 2;
        educe_exact_options options = {.logic = round % 4 ? EDUCE_LOGIC_QUANTIFIER_FREE
                                                          : EDUCE_LOGIC_EXISTENTIAL,
                                       .parameters = round / 4 % 4};
        task given = random_task(&random, 3 + rng_below(&random, 10), arity,
                                 1 + rng_below(&random, 3), rng_below(&random, 2));
        check(*state, &given, options);
    }
}

static void existential_labels_need_few_parameters(void **state) {
    static const char TEXT[] = "rule(x) = x is 'A' and exists z, w: z < w < x and z is 'C' and "
                               "w is 'G' or x < z and z is 'C'";
    educe_job *job = *state;
    AUTO(rule_release) educe_rule *target = NULL;
    assert_ok(job, educe_rule_parse(job, TEXT, strlen(TEXT), NULL, &target));
    rng random = {4};
    for (unsigned round = 0; round < 200; round++) {
        task given = random_task(&random, 12, 1, 3, false);
        naive_word word = {.length = given.length, .letters = given.letters};
        for (size_t i = 0; i < given.count; i++)
            given.yes[i] = naive_rule_holds(target, &word, given.examples[i], NULL);
        assert_true(check(
            job, &given, (educe_exact_options){.logic = EDUCE_LOGIC_EXISTENTIAL, .parameters = 2}));
    }
}

static educe_status learn_in_each_logic(educe_job *job) {
    static const task SINGLES = {
        7, 1, 4, "AACAACA", {0}, {{0}, {1}, {3}, {4}}, {0, 1, 0, 1}, {1, 1, 1, 1}};
    static const task PAIRS = {4,         2,        3, "AAAA", {0}, {{0, 1}, {1, 2}, {2, 3}},
                               {0, 1, 0}, {1, 1, 1}};
    static const educe_exact_options OPTIONS[] = {
        {.rank = 1, .parameters = 2},
        {.rank = 2},
        {.logic = EDUCE_LOGIC_EXISTENTIAL, .parameters = 1},
        {.logic = EDUCE_LOGIC_QUANTIFIER_FREE, .parameters = 1, .arity = 2}};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        educe_exact_result result;
        TRY(learn(job, OPTIONS[i].arity ? &PAIRS : &SINGLES, &OPTIONS[i], &result));
        educe_rule_free(result.rule);
    }
    return EDUCE_OK;
}

static void allocations_may_fail(void **state) {
    testing_fail_each_allocation(*state, learn_in_each_logic);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(first_order_search_finds_a_formula_exactly_if_there_is_one),
        JOB_TEST(mso_search_does_too),
        JOB_TEST(sets_add_power),
        JOB_TEST(local_learners_make_the_least_error),
        JOB_TEST(existential_labels_need_few_parameters),
        JOB_TEST(allocations_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
