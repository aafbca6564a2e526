#include "rule/fit_cases.h"

#include "support/testing.h"

#include <stdio.h>

/* Three interleaved groups, by letter: a and b, c and d, and e. */
static const char GROUP_BY[] = "/^(?|()[ab]|(e)|()[cd]())/";

const char *fit_case_alphabet(case_kind kind) {
    return kind == CASE_FASTA ? "ACG" : kind == CASE_GROUPED ? "abcde" : "abc";
}

static void draw_letters(rng *random, size_t length, fit_case *c) {
    const char *alphabet = fit_case_alphabet(c->kind);
    uint64_t run = 1 + rng_below(random, 6);
    for (size_t i = 0; i < length; i++) {
        c->letters[i] = i && rng_below(random, run) ? c->letters[i - 1]
                                                    : alphabet[rng_below(random, strlen(alphabet))];
        if (c->kind == CASE_GROUPED)
            c->records[i] = (uint32_t)(c->letters[i] - 'a') / 2;
        else if (c->kind == CASE_FASTA && i)
            c->records[i] = c->records[i - 1] + !rng_below(random, 1 + length / 3);
    }
    c->word = (naive_word){.length = length, .letters = c->letters, .records = c->records};
}

static void write_data(educe_job *job, rng *random, fit_case *c) {
    static const char *const paths[CASE_FILES] = {"one", "two", "three"};
    text_buffer files[CASE_FILES] = {0};
    size_t file = 0, number = 0, file_count = c->kind == CASE_LINES ? CASE_FILES : 1;
    for (size_t i = 0; i < c->word.length; i++) {
        while (file + 1 < file_count && !rng_below(random, 2 + c->word.length / 2))
            file++, number = 0;
        if (c->kind == CASE_FASTA && (!i || c->records[i] != c->records[i - 1])) {
            text_format(&files[file], ">r%u\n", c->records[i]);
            number = 0;
        }
        text_format(&files[file], c->kind == CASE_BYTES ? "%c" : "%c\n", c->letters[i]);
        if (c->kind == CASE_FASTA)
            sprintf(c->names[i], "r%u:%zu", c->records[i], ++number);
        else if (c->kind == CASE_LINES)
            sprintf(c->names[i], "%s:%zu", paths[file], ++number);
        else
            sprintf(c->names[i], "%zu", ++number);
    }
    for (size_t i = 0; i < file_count; i++) {
        testing_write_file(paths[i], files[i].bytes, files[i].size);
        free(files[i].bytes);
    }
    educe_data_options options = {.unit = c->kind == CASE_BYTES   ? EDUCE_UNIT_BYTE
                                          : c->kind == CASE_FASTA ? EDUCE_UNIT_BASE
                                                                  : EDUCE_UNIT_LINE,
                                  .group_by = c->kind == CASE_GROUPED ? GROUP_BY : NULL};
    assert_ok(job, educe_data_open(job, paths, file_count, &options, &c->data));
}

static bool is_labelled(const fit_case *c, const case_label *label) {
    for (size_t i = 0; i < c->example_count; i++)
        if (memcmp(c->examples[i].positions, label->positions, sizeof label->positions) == 0)
            return true;
    return false;
}

static void draw_labels(educe_job *job, rng *random, unsigned noise, fit_case *c) {
    size_t truth[CASE_PARAMETERS], arity = c->rule->instance_count;
    for (size_t i = 0; i < c->rule->parameter_count; i++)
        truth[i] = rng_below(random, c->word.length);
    bool weighted = rng_below(random, 2);
    assert_ok(job, educe_labels_new(job, &c->labels));
    for (size_t left = 1 + rng_below(random, CASE_LABELS); left; left--) {
        case_label label = {.weight = weighted ? 1 + (unsigned)rng_below(random, 3) : 1};
        const char *names[CASE_ARITY];
        for (size_t k = 0; k < arity; k++) {
            label.positions[k] = rng_below(random, c->word.length);
            names[k] = c->names[label.positions[k]];
        }
        if (is_labelled(c, &label))
            continue;
        label.yes = naive_rule_holds(c->rule, &c->word, label.positions, truth) !=
                    (noise && !rng_below(random, noise));
        c->examples[c->example_count++] = label;
        assert_ok(job, educe_labels_add(job, c->labels, names, arity, label.yes ? "yes" : "no",
                                        label.weight));
    }
}

void fit_case_draw(educe_job *job, rng *random, case_kind kind, size_t length, char *text,
                   unsigned noise, fit_case *made) {
    *made = (fit_case){.kind = kind, .text = text};
    assert_ok(job, educe_rule_parse(job, text, strlen(text), NULL, &made->rule));
    draw_letters(random, length, made);
    write_data(job, random, made);
    draw_labels(job, random, noise, made);
}

void fit_case_release(fit_case *c) {
    educe_labels_free(c->labels);
    educe_data_free(c->data);
    educe_rule_free(c->rule);
    free(c->text);
}

size_t fit_case_position(const fit_case *c, const char *name) {
    size_t i = 0;
    while (i < c->word.length && strcmp(c->names[i], name) != 0)
        i++;
    if (i == c->word.length)
        fail_msg("no position is called %s", name);
    return i;
}

unsigned fit_case_cost(const fit_case *c, const size_t *parameters) {
    unsigned cost = 0;
    for (const case_label *label = c->examples; label < c->examples + c->example_count; label++)
        if (naive_rule_holds(c->rule, &c->word, label->positions, parameters) != label->yes)
            cost += label->weight;
    return cost;
}

typedef struct {
    size_t at[CASE_PARAMETERS];
} tuple;

typedef VEC(tuple) tuple_list;

static unsigned list_best(const fit_case *c, tuple_list *best) {
    educe_job job = {0};
    unsigned least = UINT32_MAX;
    for (tuple each = {{0}};;) {
        unsigned cost = fit_case_cost(c, each.at);
        best->count = cost < least ? 0 : best->count;
        least = MIN(least, cost);
        if (cost == least)
            assert_ok(&job, VEC_PUSH(&job, *best, each));
        size_t i = 0;
        while (i < c->rule->parameter_count && ++each.at[i] == c->word.length)
            each.at[i++] = 0;
        if (i == c->rule->parameter_count)
            return least;
    }
}

static size_t nearest(const tuple_list *tuples, size_t parameter, size_t target) {
    size_t found = tuples->items[0].at[parameter];
    for (size_t i = 0; i < tuples->count; i++) {
        size_t at = tuples->items[i].at[parameter];
        long closer = labs((long)found - (long)target) - labs((long)at - (long)target);
        if (closer > 0 || (!closer && at < found))
            found = at;
    }
    return found;
}

naive_fit fit_case_solve(const fit_case *c, educe_tie_break ties) {
    AUTO_FREE tuple_list best = {0};
    naive_fit fit = {.cost = list_best(c, &best)};
    for (size_t i = 0; i < c->rule->parameter_count; i++) {
        fit.first[i] = nearest(&best, i, 0);
        fit.last[i] = nearest(&best, i, CASE_LENGTH);
    }
    for (size_t i = 0; i < c->rule->parameter_count; i++) {
        size_t first = nearest(&best, i, 0), last = nearest(&best, i, CASE_LENGTH), kept = 0;
        fit.chosen[i] = ties == EDUCE_TIES_START ? first
                        : ties == EDUCE_TIES_END ? last
                                                 : nearest(&best, i, (first + last) / 2);
        for (size_t j = 0; j < best.count; j++)
            if (best.items[j].at[i] == fit.chosen[i])
                best.items[kept++] = best.items[j];
        best.count = kept;
    }
    return fit;
}
