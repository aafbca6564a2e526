/* One search covers the samples, shortest first, then explores and tests in rounds. Its choices are
 * greedy, and a wrong one early on shows later as churn: rules that are made and lost again, and
 * repairs without end. Such a search is set aside and another begun in a different style, with the
 * answers so far for free. If all churn, the best one is carried on. */
#include "grammar/auto/table/search.h"

#include "grammar/auto/table/explain.h"
#include "grammar/auto/table/explore.h"
#include "grammar/auto/table/keywords.h"
#include "grammar/auto/table/layout.h"
#include "grammar/auto/table/mutate.h"
#include "grammar/auto/table/prior.h"
#include "grammar/auto/table/repair.h"
#include "grammar/auto/table/simplify.h"
#include "grammar/auto/table/table.h"

enum {
    MAX_ROUNDS = 5,
    MAX_REPAIR_ROUNDS = 500,
    MIN_CURIOSITY = 1000, /* in queries */
    MAX_CURIOSITY = 5000,
    LEAST_STREAK = 20, /* of valid words, which ends a self-test */
    MOST_STREAK = 700,
    CELLS_PER_TEST = 5,
    SMALL_TEST = 3, /* in rules with slots */
    LARGE_TEST = 18,
    EXPLANATIONS_UNTESTED = 3,
    LEAST_FAILURES = 15, /* in a row, which end a random exploration */
    MOST_FAILURES = 200,
    MAX_RESTART_QUERIES = 7000,
    SAMPLE_ATTEMPTS = 2,
    BLIND_QUERIES = 2000,
    BLIND_FAILURES = 600,
    LARGE_VOCABULARY = 36 /* in keywords and marks */
};

typedef enum {
    STYLE_CAUTIOUS,
    STYLE_BARE, /* white space is learned as any other letters are */
    STYLE_LINEAR,
    STYLES
} search_style;

static bool is_blank_word(word w) {
    return byteset_within(byteset_of_word(w), byteset_where(is_blank));
}

static void test_and_repair(learner *l, size_t streak, size_t size) {
    for (size_t round = 0;
         round < MAX_REPAIR_ROUNDS && !auto_is_churning(l) && !auto_self_test(l, streak, size);
         round++) {
        auto_settle(l);
        if (!l->cautious)
            auto_recover(l);
    }
}

static bool cover_sample(learner *l, word sample) {
    size_t explanations = l->explanations;
    if (auto_count(&l->failed_samples, word_hash(sample)) >= SAMPLE_ATTEMPTS)
        return false;
    bool covered = auto_cover(l, sample);
    auto_count_up(l, &l->failed_samples, word_hash(sample), !covered);
    if (l->explanations > explanations + EXPLANATIONS_UNTESTED)
        test_and_repair(l, LEAST_STREAK / 2, SMALL_TEST);
    return covered;
}

/* Samples of white space alone come last, when the gaps may have explained them. */
static void cover_samples(learner *l) {
    size_t covered = 0;
    uint64_t curiosity_ends = l->curiosity_ends;
    l->curiosity_ends = 0;
    for (int blank = 0; blank < 2; blank++)
        for (size_t i = 0; i < l->samples.count && auto_may_grow(l); i++) {
            if (is_blank_word(l->samples.items[i]) == blank)
                covered += cover_sample(l, l->samples.items[i]);
            l->samples_covered = MAX(l->samples_covered, covered);
        }
    l->curiosity_ends = curiosity_ends;
}

void auto_study_samples(learner *l) {
    auto_find_layout(l);
    auto_find_keywords(l);
    auto_find_fusion(l);
}

void auto_stabilise(learner *l) {
    size_t cells = 0;
    auto_repair_all(l, &l->negatives);
    for (size_t s = 0; s < l->model->slot_count; s++)
        cells += l->model->slots[s].alive ? rules_count(l->model->slots[s].allowed) : 0;
    test_and_repair(
        l, LEAST_STREAK + MIN(3 * l->repairs + cells / CELLS_PER_TEST, (size_t)MOST_STREAK),
        LARGE_TEST);
    cover_samples(l);
}

void auto_reject(learner *l, word w) {
    for (size_t i = 0; i < MAX_ROUNDS && auto_repair(l, auto_shorten_invalid(l, w)); i++)
        auto_settle(l);
    auto_recover(l);
}

static void learn_samples(learner *l) {
    uint64_t before = l->inquiry->queries;
    l->curiosity_ends = 0;
    cover_samples(l);
    /* A real language has no end of features that the samples do not show. */
    l->curiosity_ends = l->inquiry->queries +
                        MIN(2 * (l->inquiry->queries - before), (uint64_t)MAX_CURIOSITY) +
                        MIN_CURIOSITY;
    test_and_repair(l, LEAST_STREAK, SMALL_TEST + 1);
    cover_samples(l);
    l->cautious = false;
    auto_recover(l);
    auto_settle(l);
}

static void explore_and_test(learner *l) {
    size_t explanations = SIZE_MAX;
    bool is_tested = false;
    for (size_t round = 0;
         round < MAX_ROUNDS && l->explanations != explanations && auto_may_grow(l); round++) {
        explanations = l->explanations;
        auto_explore_examples(l);
        auto_recover(l);
        auto_simplify(l);
        size_t failure_limit =
            LEAST_FAILURES + MIN(l->explanations / 2 + l->repairs, (size_t)MOST_FAILURES);
        auto_explore_cells(l, failure_limit);
        cover_samples(l);
        is_tested = l->explanations == explanations || round + 2 >= MAX_ROUNDS;
        if (is_tested)
            auto_stabilise(l);
    }
    auto_clean(l);
    if (!is_tested && !auto_is_churning(l)) {
        cover_samples(l);
        auto_stabilise(l);
    }
}

static void search_blindly(learner *l) {
    size_t explanations = l->explanations;
    l->curiosity_ends = l->inquiry->queries + BLIND_QUERIES;
    if (l->curiosity_ends > l->inquiry->growth.queries)
        return;
    auto_explore_mutants(l, BLIND_FAILURES);
    if (l->explanations != explanations)
        explore_and_test(l);
}

static size_t count_covered(learner *l) {
    size_t covered = 0;
    for (size_t i = 0; i < l->samples.count; i++)
        covered += auto_parses(l, l->samples.items[i]);
    return covered;
}

static void begin_afresh(learner *l, size_t style) {
    uint8_t last_layout = l->model->layout.common;
    auto_restore(l, COPY_START);
    if (style == STYLE_BARE) {
        l->model->layout = (layout){0};
        auto_changed(l);
    }
    if (l->model->layout.common != last_layout)
        auto_prior_rebuild(l);
    auto_forget_evidence(l);
    auto_note_samples(l);
    l->linear = style == STYLE_LINEAR;
    l->cautious = true;
}

/* A large language costs too much to be begun again, and most of its churn is in the language. */
static bool may_begin_again(const learner *l) {
    return l->inquiry->end == EDUCE_LEARNING_FINISHED &&
           l->inquiry->queries <
               MIN(l->inquiry->growth.queries * 2 / 3, (uint64_t)MAX_RESTART_QUERIES);
}

void auto_carry_on(learner *l) {
    l->heeds_churn = l->linear = false;
    l->cautious = true;
    auto_note_samples(l);
    auto_prior_rebuild(l);
    learn_samples(l);
    explore_and_test(l);
}

static bool is_large_language(learner *l) {
    AUTO_FREE atom_list atoms = {0};
    byteset marks = {0};
    for (size_t i = 0; i < l->samples.count; i++) {
        auto_atoms(l, l->samples.items[i], &atoms);
        for (size_t a = 0; a < atoms.count; a++)
            if (atoms.items[a].kind == ATOM_MARK)
                byteset_add(&marks, l->samples.items[i].at[atoms.items[a].from]);
    }
    return byteset_count(marks) + l->keywords.count >= LARGE_VOCABULARY;
}

static void search_in_styles(learner *l) {
    size_t best_covered = 0, best_style = 0, last_style = 0;
    auto_save(l, COPY_START);
    auto_prior_rebuild(l);
    l->heeds_churn = true;
    for (size_t style = 0; style < STYLES && !auto_stopped(l) && (!style || may_begin_again(l));
         style++) {
        if (style == STYLE_BARE && !l->model->layout.common)
            continue;
        begin_afresh(l, style);
        learn_samples(l);
        explore_and_test(l);
        if (!auto_is_churning(l) && l->inquiry->end == EDUCE_LEARNING_FINISHED) {
            l->heeds_churn = false;
            search_blindly(l);
            return;
        }
        size_t covered = count_covered(l) + 1;
        if (covered > best_covered) {
            best_covered = covered;
            best_style = style;
            auto_save(l, COPY_BEST);
        }
        last_style = style;
    }
    if (best_style != last_style && !auto_stopped(l)) {
        auto_restore(l, COPY_BEST);
        auto_forget_evidence(l);
        auto_checkpoint(l);
    }
    auto_carry_on(l);
}

void auto_search(learner *l) {
    inquiry *asking = l->inquiry;
    asking->gave_up = asking->has_rival && l->model->layout.common && is_large_language(l);
    if (!asking->gave_up)
        search_in_styles(l);
}
