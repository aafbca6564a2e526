/* Prices the mined tests, and keeps the likely ones as letters. */
#include "rule/learn/vocabulary/miner.h"

#include <math.h>

enum {
    CHEAPEST_LETTERS = 2500,
    WANTED_LETTERS = 2000, /* more, that two yeses pass */
    RARE_WORDS = 1500,     /* more again, since a rare event is often the one that matters */
    BLOCKS = 64,
    GROUPS = MINED_KINDS + 8 /* strings of each length have a share of their own */
};

#define EDGE_COST 5.5F
#define DELIMITER_FACTOR 5.0F
#define LONG_GRAM_FACTOR 0.3F /* for each letter past three */
#define UNLIKELY_FACTOR 0.05F

static const float SHARES[MINED_KINDS] = {
    [MINED_VALUE] = 4,      [MINED_SHAPE] = 1.2F, [MINED_FOLDED] = 0.5F, [MINED_PREFIX] = 0.3F,
    [MINED_SUFFIX] = 0.3F,  [MINED_WORD] = 4,     [MINED_NAME] = 0.4F,   [MINED_NUMBER] = 0.3F,
    [MINED_SIGN] = 0.3F,    [MINED_PIECE] = 0.4F, [MINED_PAIR] = 0.8F,   [MINED_TRIPLE] = 0.5F,
    [MINED_HEAD] = 0.3F,    [MINED_TAIL] = 0.2F,  [MINED_FIELD] = 0.4F,  [MINED_GRAM] = 1.2F,
    [MINED_SPELLING] = 0.6F};

typedef VEC(test_census) census_list;

typedef struct learn_lexicon {
    learn_miner miner;
    census_list distinct; /* likeliest first */
    uint64_t choice;      /* a hash of those that are the letters now, or 0 */
} learn_lexicon;

static uint64_t signature_of(int32_t position) {
    return hash_u64((uint64_t)position + 1);
}

static void count_tests(const learn_miner *miner, test_census *census) {
    int32_t size = miner->excerpt->size;
    for (size_t i = 0; i < miner->tracks.count; i++) {
        const mined_track *track = &miner->tracks.items[i];
        for (int32_t at = 0; track->tests.count && at < size; at++) {
            uint64_t signature = signature_of(at);
            uint64_t block = UINT64_C(1) << (int64_t)at * BLOCKS / size;
            for (test_range tests = learn_tests_at(track, at); tests.next < tests.end;
                 tests.next++) {
                test_census *entry = &census[*tests.next];
                entry->count++;
                entry->signature += signature;
                entry->blocks |= block;
            }
        }
    }
}

static bool is_usable(const learn_miner *miner, const mined_test *test, uint32_t count) {
    bool may_be_single = test->kind == MINED_WORD ||
                         (test->kind == MINED_VALUE && learn_unit_is_letter(miner->excerpt->unit));
    return !test->is_key && test->in_times <= 0 && count > !may_be_single &&
           count < (uint32_t)miner->excerpt->size;
}

/* Text is structured by its punctuation and its spaces. */
static bool is_delimiter(const learn_miner *miner, const mined_test *test) {
    if (!learn_unit_is_letter(miner->excerpt->unit) && miner->excerpt->unit != EDUCE_UNIT_WORD)
        return false;
    for (size_t i = 0; i < test->size; i++)
        if ((uint8_t)test->text[i] >= 0x80 || learn_is_word_character((uint8_t)test->text[i]))
            return false;
    return true;
}

static bool is_about_line(const learn_miner *miner, const mined_test *test) {
    return miner->excerpt->unit == EDUCE_UNIT_LINE &&
           !miner->tracks.items[test->track].column->name;
}

/* Tomorrow such a line will differ in some detail, so one of its words is the better test. */
static bool is_whole_sentence(const learn_miner *miner, const mined_test *test) {
    return test->kind == MINED_VALUE && is_about_line(miner, test) &&
           memchr(test->text, ' ', test->size);
}

/* What occurs in one burst, like the name of a file, is less likely to be what a person means than
 * what keeps coming back. */
static float mass_of(const learn_miner *miner, const mined_test *test, const test_census *entry,
                     double rivals) {
    if (test->kind == MINED_SHAPE)
        return learn_shape_mass(test->detail);
    float count = (float)entry->count;
    float by_chance = BLOCKS * (1 - powf(1 - 1.0F / BLOCKS, count));
    float spread = MIN(1, (float)__builtin_popcountll(entry->blocks) / by_chance);
    /* Among a few words a person picks freely; among many, the common ones come to mind. */
    float bias =
        learn_unit_is_letter(miner->excerpt->unit) ? 1 : 0.7F * MIN(1, (float)log2(rivals) / 11);
    return powf(count, bias) * spread * (is_delimiter(miner, test) ? DELIMITER_FACTOR : 1);
}

static size_t group_of(const learn_miner *miner, const mined_test *test) {
    size_t column =
        (size_t)(miner->tracks.items[test->track].column - miner->excerpt->columns.items);
    return column * GROUPS + (test->kind == MINED_GRAM ? MINED_KINDS + test->detail : test->kind);
}

/* A person names one of a column's few values in full, not by a part, and a line by its words, not
 * by its shape. */
static float share_of(const learn_miner *miner, const mined_test *test) {
    if (test->kind == MINED_GRAM)
        return SHARES[MINED_GRAM] / (float)(test->detail - 1) *
               powf(LONG_GRAM_FACTOR, (float)MAX(test->detail - 3, 0));
    size_t values = miner->tracks.items[test->track].column->values.keys.count;
    bool is_category = values * 20 < (size_t)miner->excerpt->size && values < 200;
    bool is_part = test->kind > MINED_SHAPE && test->kind < MINED_GRAM;
    bool is_shape_of_line = test->kind == MINED_SHAPE && is_about_line(miner, test);
    return SHARES[test->kind] *
           ((is_category && is_part) || is_shape_of_line ? UNLIKELY_FACTOR : 1);
}

/* Each column has an equal part of the prior, and splits it among the kinds that it has. */
static educe_status assign_priors(const learn_miner *miner, test_census *census) {
    size_t columns = miner->excerpt->columns.count;
    AUTO_FREE double *sizes = NULL, *masses = NULL, *shares = NULL;
    TRY(ALLOCATE(miner->job, masses, columns * GROUPS));
    TRY(ALLOCATE(miner->job, shares, columns));
    TRY(ALLOCATE(miner->job, sizes, columns * GROUPS));
    for (size_t i = 0; i < miner->tests.count; i++)
        sizes[group_of(miner, &miner->tests.items[i])]++;
    for (size_t i = 0; i < miner->tests.count; i++) {
        const mined_test *test = &miner->tests.items[i];
        if (!is_usable(miner, test, census[i].count))
            continue;
        size_t group = group_of(miner, test);
        shares[group / GROUPS] += masses[group] == 0 ? share_of(miner, test) : 0;
        masses[group] += census[i].prior = mass_of(miner, test, &census[i], sizes[group]);
    }
    for (size_t i = 0; i < miner->tests.count; i++) {
        const mined_test *test = &miner->tests.items[i];
        size_t group = group_of(miner, test);
        if (census[i].prior > 0)
            census[i].prior *= (float)(share_of(miner, test) / masses[group] /
                                       shares[group / GROUPS] / (double)columns);
        if (is_whole_sentence(miner, test))
            census[i].prior *= UNLIKELY_FACTOR;
    }
    return EDUCE_OK;
}

/* The kind says more than the prior about which spelling a person would choose. Of two words, the
 * longer is less likely to turn up elsewhere tomorrow. */
static float appeal(const learn_miner *miner, const mined_test *test, float prior) {
    bool is_plain =
        (test->kind == MINED_VALUE && !is_whole_sentence(miner, test)) || test->kind == MINED_WORD;
    if (test->kind == MINED_SHAPE)
        return prior * (1 - test->detail * 1e-3F);
    return is_plain ? prior * 1000 * (float)MIN(test->size + 1, 12) : prior;
}

/* Tests with the same positions are one letter, and pool their priors. */
static educe_status merge_equals(const learn_miner *miner, const test_census *census,
                                 census_list *distinct) {
    AUTO(map_release) map64 by_signature = {0};
    for (uint32_t i = 0; i < miner->tests.count; i++) {
        if (census[i].prior == 0)
            continue;
        uint32_t number = map_get(&by_signature, census[i].signature);
        if (number == MAP_NONE) {
            number = (uint32_t)distinct->count;
            TRY(map_put(miner->job, &by_signature, census[i].signature, number));
            TRY(VEC_PUSH(miner->job, *distinct, census[i]));
        }
        test_census *merged = &distinct->items[number];
        merged->prior += merged->best_prior > 0 ? census[i].prior : 0;
        float own = appeal(miner, &miner->tests.items[i], census[i].prior);
        if (own > merged->best_prior) {
            merged->best_prior = own;
            merged->test = i;
        }
    }
    return EDUCE_OK;
}

static int likeliest_first(const void *a, const void *b) {
    const test_census *first = a, *second = b;
    return first->prior != second->prior ? COMPARE(second->prior, first->prior)
                                         : COMPARE(first->test, second->test);
}

static educe_status keep_likely(const learn_lexicon *lexicon, learn_places wanted,
                                census_list *chosen) {
    const learn_miner *miner = &lexicon->miner;
    AUTO_FREE uint32_t *passed = NULL;
    TRY(ALLOCATE(miner->job, passed, miner->tests.count));
    for (const mined_track *track = miner->tracks.items;
         track < miner->tracks.items + miner->tracks.count; track++)
        for (int32_t i = 0; track->tests.count && i < wanted.count; i++)
            for (test_range tests = learn_tests_at(track, wanted.at[i]); tests.next < tests.end;)
                passed[*tests.next++]++;
    for (size_t i = 0, by_yeses = 0, words = 0; i < lexicon->distinct.count; i++) {
        const test_census *entry = &lexicon->distinct.items[i];
        uint8_t kind = miner->tests.items[entry->test].kind;
        bool is_word = kind == MINED_WORD || kind == MINED_VALUE || kind == MINED_GRAM;
        if (i < CHEAPEST_LETTERS || (passed[entry->test] >= 2 && by_yeses++ < WANTED_LETTERS) ||
            (is_word && words++ < RARE_WORDS))
            TRY(VEC_PUSH(miner->job, *chosen, *entry));
    }
    return EDUCE_OK;
}

educe_status learn_places_new(educe_job *job, arena *pool, int32_t count, learn_places *places) {
    int32_t *room = NULL;
    size_t size = (size_t)count + 2;
    TRY(pool ? ARENA_ALLOCATE(job, pool, room, size) : RESIZE(job, room, size));
    room[0] = -LEARN_FAR;
    room[count + 1] = LEARN_FAR;
    *places = (learn_places){room + 1, count};
    return EDUCE_OK;
}

static educe_status make_letters(const learn_miner *miner, const census_list *chosen,
                                 learn_vocabulary *vocabulary) {
    educe_job *job = miner->job;
    AUTO_FREE int32_t **cursors = NULL;
    TRY(ALLOCATE(job, cursors, miner->tests.count));
    for (size_t i = 0; i < chosen->count; i++) {
        const test_census *entry = &chosen->items[i];
        learn_letter letter = {.cost = -log2f(entry->prior), .signature = entry->signature};
        TRY(learn_spell(miner, &miner->tests.items[entry->test], &vocabulary->letter_pool,
                        &letter));
        TRY(learn_places_new(job, &vocabulary->letter_pool, (int32_t)entry->count, &letter.places));
        TRY(VEC_PUSH(job, vocabulary->letters, letter));
        cursors[entry->test] = letter.places.at;
    }
    for (size_t i = 0; i < miner->tracks.count; i++) {
        const mined_track *track = &miner->tracks.items[i];
        for (int32_t at = 0; track->tests.count && at < miner->excerpt->size; at++)
            for (test_range tests = learn_tests_at(track, at); tests.next < tests.end; tests.next++)
                if (cursors[*tests.next])
                    *cursors[*tests.next]++ = at;
    }
    return EDUCE_OK;
}

/* A string marks what follows it as much as what precedes it, so each is also seen from its end. */
static educe_status add_endings(const learn_miner *miner, const census_list *chosen,
                                learn_vocabulary *vocabulary) {
    for (size_t i = 0; i < MIN(chosen->count, CHEAPEST_LETTERS); i++) {
        learn_letter ending = vocabulary->letters.items[i];
        if (ending.form != LEARN_STARTS)
            continue;
        learn_places starts = ending.places;
        ending.shift = miner->tests.items[chosen->items[i].test].detail - 1;
        ending.cost += 0.25F;
        TRY(learn_places_new(miner->job, &vocabulary->letter_pool, starts.count, &ending.places));
        for (int32_t each = 0; each < starts.count; each++)
            ending.places.at[each] = starts.at[each] + ending.shift;
        TRY(VEC_PUSH(miner->job, vocabulary->letters, ending));
    }
    return EDUCE_OK;
}

static educe_status add_edge(educe_job *job, const learn_excerpt *excerpt, learn_letter_form form,
                             learn_vocabulary *vocabulary) {
    const int32_t *edges = form == LEARN_FIRST ? excerpt->record_first : excerpt->record_last;
    learn_letter edge = {.form = form, .cost = EDGE_COST};
    int32_t count = 0;
    for (int32_t at = 0; at < excerpt->size; at++)
        count += edges[at] == at;
    TRY(learn_places_new(job, &vocabulary->letter_pool, count, &edge.places));
    for (int32_t at = 0, *next = edge.places.at; at < excerpt->size; at++)
        if (edges[at] == at)
            *next++ = at;
    return VEC_PUSH(job, vocabulary->letters, edge);
}

static int cheapest_first(const void *a, const void *b) {
    const learn_letter *first = a, *second = b;
    if (first->cost != second->cost)
        return COMPARE(first->cost, second->cost);
    if (first->places.count != second->places.count)
        return COMPARE(second->places.count, first->places.count);
    for (int32_t i = 0; i < first->places.count; i++)
        if (first->places.at[i] != second->places.at[i])
            return COMPARE(first->places.at[i], second->places.at[i]);
    return COMPARE(first->form, second->form);
}

static educe_status pair_opposites(educe_job *job, int32_t size, learn_vocabulary *vocabulary) {
    AUTO(map_release) map64 numbers = {0};
    learn_letter *letters = vocabulary->letters.items;
    uint64_t everything = 0;
    for (int32_t at = 0; at < size; at++)
        everything += signature_of(at);
    for (uint32_t i = 0; i < vocabulary->letters.count; i++)
        if (letters[i].form == LEARN_PASSES)
            TRY(map_put(job, &numbers, letters[i].signature, i));
    for (size_t i = 0; i < vocabulary->letters.count; i++)
        letters[i].opposite = letters[i].form == LEARN_PASSES
                                  ? map_get(&numbers, everything - letters[i].signature)
                                  : MAP_NONE;
    return EDUCE_OK;
}

educe_status learn_vocabulary_mine(educe_job *job, const learn_excerpt *excerpt,
                                   learn_vocabulary *vocabulary) {
    TRY(ALLOCATE(job, vocabulary->lexicon, 1));
    learn_miner *miner = &vocabulary->lexicon->miner;
    *miner = (learn_miner){.job = job, .excerpt = excerpt};
    for (size_t i = 0; i < excerpt->columns.count; i++)
        TRY(learn_unit_is_letter(excerpt->unit)
                ? learn_mine_letters(miner, &excerpt->columns.items[i])
                : learn_mine_tokens(miner, &excerpt->columns.items[i]));
    AUTO_FREE test_census *census = NULL;
    TRY(ALLOCATE(job, census, miner->tests.count));
    count_tests(miner, census);
    TRY(assign_priors(miner, census));
    for (size_t i = 0; i < miner->tracks.count; i++)
        if (miner->tracks.items[i].is_prose)
            TRY(learn_favour_kinds(miner, &miner->tracks.items[i], census));
    TRY(merge_equals(miner, census, &vocabulary->lexicon->distinct));
    VEC_SORT(vocabulary->lexicon->distinct, likeliest_first);
    TRY(learn_mine_views(job, excerpt, vocabulary));
    return learn_mine_scales(job, excerpt, vocabulary);
}

static educe_status replace_letters(const learn_miner *miner, const census_list *chosen,
                                    learn_vocabulary *vocabulary) {
    educe_job *job = miner->job;
    const learn_excerpt *excerpt = miner->excerpt;
    vocabulary->letters.count = 0;
    arena_release(&vocabulary->letter_pool);
    TRY(make_letters(miner, chosen, vocabulary));
    if (excerpt->unit != EDUCE_UNIT_BASE)
        TRY(add_endings(miner, chosen, vocabulary));
    TRY(add_edge(job, excerpt, LEARN_FIRST, vocabulary));
    TRY(add_edge(job, excerpt, LEARN_LAST, vocabulary));
    VEC_SORT(vocabulary->letters, cheapest_first);
    return pair_opposites(job, excerpt->size, vocabulary);
}

educe_status learn_vocabulary_choose(educe_job *job, learn_places labelled, learn_places wanted,
                                     learn_vocabulary *vocabulary) {
    learn_lexicon *lexicon = vocabulary->lexicon;
    AUTO_FREE census_list chosen = {0};
    lexicon->miner.job = job;
    TRY(keep_likely(lexicon, wanted, &chosen));
    uint64_t choice = 1;
    for (size_t i = 0; i < chosen.count; i++)
        choice = hash_u64(choice + chosen.items[i].test);
    if (choice != lexicon->choice) { /* most answers in a dialogue change nothing */
        lexicon->choice = 0;
        TRY(replace_letters(&lexicon->miner, &chosen, vocabulary));
        lexicon->choice = choice;
    }
    return learn_mine_ranks(job, lexicon->miner.excerpt, labelled, vocabulary);
}

void learn_vocabulary_release(learn_vocabulary *vocabulary) {
    for (size_t i = 0; i < vocabulary->scales.count; i++)
        free(vocabulary->scales.items[i].cuts.items);
    free(vocabulary->scales.items);
    free(vocabulary->letters.items);
    arena_release(&vocabulary->letter_pool);
    arena_release(&vocabulary->scale_pool);
    if (vocabulary->lexicon) {
        learn_miner_release(&vocabulary->lexicon->miner);
        free(vocabulary->lexicon->distinct.items);
    }
    free(vocabulary->lexicon);
}
