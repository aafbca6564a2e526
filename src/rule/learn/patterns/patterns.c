#include "rule/learn/patterns/patterns.h"

#include "base/bits.h"

#include <math.h>

enum {
    MOST_RECORDS = 2000,
    MOST_POSITIONS = 1 << 17,
    FEWEST_RECORDS = 8,
    MOST_TESTS = 8, /* in the tree */
    NO_LETTER = UINT8_MAX
};

/* In bits of score. Below it a split is chance. */
#define LEAST_SCORE 6.0F

typedef struct {
    learn_search *search;
    learn_id letters[PATTERN_LETTERS];
    size_t letter_count;
    uint8_t *letter_at; /* by position */
    size_t tests_left;
    uint64_t work_left;
    bool has_tightened;
} pattern_search;

static void release_search(pattern_search *finder) {
    free(finder->letter_at);
}

static void release_text(pattern_text *text) {
    free(text->places);
    free(text->record_at);
    free(text->yes.items);
    free(text->entropy_terms);
}

static bool is_value(const learn_letter *letter) {
    return letter && letter->form == LEARN_PASSES && letter->test.kind == LETTER_TEXT;
}

/* The letters are the values of the column that shows most promise, since those exclude each other.
 */
static educe_status choose_letters(pattern_search *finder) {
    learn_space *space = &finder->search->space;
    const learn_proposal *proposal;
    const learn_column *column = NULL;
    TRY(learn_propose_whole(finder->search, &proposal));
    for (size_t i = 0; i < proposal->promising.count && !column; i++) {
        const learn_letter *letter = learn_letter_of(space, proposal->promising.items[i]);
        column = is_value(letter) ? letter->column : NULL;
    }
    TRY(ALLOCATE(space->job, finder->letter_at, (size_t)space->excerpt->size));
    memset(finder->letter_at, NO_LETTER, (size_t)space->excerpt->size);
    for (size_t i = 0;
         i < space->vocabulary->letters.count && finder->letter_count < PATTERN_LETTERS; i++) {
        const learn_letter *letter = &space->vocabulary->letters.items[i];
        if (!is_value(letter) || letter->column != column)
            continue;
        for (int32_t each = 0; each < letter->places.count; each++)
            finder->letter_at[letter->places.at[each]] = (uint8_t)finder->letter_count;
        finder->letters[finder->letter_count++] = (learn_id)(LEARN_FIRST_LETTER + i);
    }
    return EDUCE_OK;
}

static const learn_label *label_of(const pattern_search *finder, uint32_t record) {
    return &finder->search->evidence.labels.items[record];
}

static size_t length_of(const pattern_search *finder, uint32_t record) {
    int32_t first = label_of(finder, record)->position;
    return (size_t)(finder->search->space.excerpt->record_last[first] - first) + 1;
}

static educe_status lay_out(const pattern_search *finder, const vec_u32 *records,
                            pattern_text *text) {
    educe_job *job = finder->search->space.job;
    size_t bits = 0;
    for (size_t i = 0; i < records->count; i++)
        bits += length_of(finder, records->items[i]) + 2;
    *text = (pattern_text){finder->letter_count, bits_words(bits), .records = records->count};
    TRY(ALLOCATE(job, text->places, (PATTERN_SYMBOLS + 2) * text->words));
    TRY(ALLOCATE(job, text->record_at, bits));
    TRY(ALLOCATE(job, text->entropy_terms, records->count + 1));
    text->tier = text->places + PATTERN_SYMBOLS * text->words;
    text->starts = text->tier + text->words;
    memset(text->tier, 0xff, text->words * sizeof *text->tier);
    for (size_t i = 0, bit = 0; i < records->count; i++) {
        const learn_label *label = label_of(finder, records->items[i]);
        size_t length = length_of(finder, records->items[i]);
        for (size_t back = 0; back < length + 2; back++, bit++) {
            size_t symbol = !back ? PATTERN_END
                            : back > length
                                ? PATTERN_START
                                : finder->letter_at[(size_t)label->position + length - back];
            text->record_at[bit] = (uint16_t)i;
            if (symbol != NO_LETTER)
                bits_set(text->places + symbol * text->words, bit);
            if (symbol < PATTERN_LETTERS)
                text->occurrences[symbol][label->yes]++;
        }
        text->lengths[label->yes] += (uint32_t)length;
        TRY(VEC_PUSH(job, text->yes, label->yes));
        text->totals[label->yes]++;
        text->entropy_terms[i + 1] = (float)(i + 1) * log2f((float)(i + 1));
    }
    return EDUCE_OK;
}

/* By the letters that it has or by those that it lacks, whichever are fewer. */
static educe_status express_tier(const pattern_search *finder, uint64_t skipped, learn_id *tier) {
    learn_space *space = &finder->search->space;
    bool lists_skipped = 2 * (size_t)__builtin_popcountll(skipped) <= finder->letter_count;
    *tier = LEARN_FALSE;
    for (size_t letter = 0; letter < finder->letter_count; letter++)
        if ((skipped >> letter & 1) == lists_skipped)
            TRY(learn_join(space, EXPRESSION_OR, *tier, finder->letters[letter], tier));
    return lists_skipped ? learn_negate(space, *tier, tier) : EDUCE_OK;
}

/* The next position on the tier, perhaps this one, is `next`; or for LEARN_HOLE there is none. */
static educe_status express_next(learn_space *space, learn_id tier, bool here, learn_id next,
                                 learn_id *out) {
    unsigned look = LOOK_AHEAD | (here ? LOOK_HERE | LOOK_RIGHT_HERE : 0);
    if (next == LEARN_HOLE) {
        TRY(learn_make(space, learn_within(tier, LOOK_AHEAD, LEARN_ANYWHERE), out));
        return learn_negate(space, *out, out);
    }
    return learn_make(space,
                      tier == LEARN_TRUE ? learn_atom(MEASURE_OFFSET, 0, !here, next, LEARN_FALSE)
                                         : learn_atom(MEASURE_SINCE, look, 0, next, tier),
                      out);
}

static educe_status express(const pattern_search *finder, const pattern *found, learn_id *out) {
    learn_space *space = &finder->search->space;
    learn_id tier, rest = LEARN_HOLE, joint;
    TRY(express_tier(finder, found->skipped, &tier));
    for (size_t i = found->length; i--;) {
        uint8_t symbol = found->symbols[i];
        if (symbol == PATTERN_END)
            continue;
        if (symbol == PATTERN_START)
            return express_next(space, tier, true, rest, out);
        joint = LEARN_TRUE;
        if (i + 1 < found->length)
            TRY(found->gaps >> i & 1
                    ? learn_make(space, learn_within(rest, LOOK_AHEAD, LEARN_ANYWHERE), &joint)
                    : express_next(space, tier, false, rest, &joint));
        TRY(learn_join(space, EXPRESSION_AND, finder->letters[symbol], joint, &rest));
    }
    learn_node count = learn_atom(MEASURE_COUNT, LOOK_AHEAD | LOOK_HERE, 0, rest, LEARN_FALSE);
    count.bound = found->threshold;
    return learn_make(
        space, found->threshold > 1 ? count : learn_within(rest, count.look, LEARN_ANYWHERE), out);
}

/* "If `test` then `with`, or else `without`". */
static educe_status branch(learn_space *space, learn_id test, learn_id with, learn_id without,
                           learn_id *out) {
    learn_id opposite;
    *out = with;
    if (with == without)
        return EDUCE_OK;
    TRY(learn_negate(space, test, &opposite));
    bool shortens = with == LEARN_TRUE || without == LEARN_TRUE;
    TRY(learn_join(space, EXPRESSION_AND, shortens && with != LEARN_TRUE ? LEARN_TRUE : test, with,
                   &with));
    TRY(learn_join(space, EXPRESSION_AND, shortens && without != LEARN_TRUE ? LEARN_TRUE : opposite,
                   without, &without));
    return learn_join(space, EXPRESSION_OR, with, without, out);
}

typedef struct {
    vec_u32 sides[2];
} split;

static void release_split(split *parts) {
    free(parts->sides[0].items);
    free(parts->sides[1].items);
}

static educe_status find_test(pattern_search *finder, const vec_u32 *records, learn_id *test,
                              bool *yes) {
    AUTO(release_text) pattern_text text = {0};
    pattern best;
    TRY(lay_out(finder, records, &text));
    *yes = text.totals[true] > text.totals[false];
    *test = LEARN_FALSE;
    if (!text.totals[true] || !text.totals[false] || !finder->tests_left || !finder->work_left)
        return EDUCE_OK;
    TRY(pattern_find(finder->search->space.job, &text, finder->work_left / 2, &best));
    finder->work_left -= MIN(finder->work_left, text.work);
    if (best.score < LEAST_SCORE)
        return EDUCE_OK;
    finder->tests_left--;
    finder->has_tightened |= pattern_tighten(&text, &best);
    return express(finder, &best, test);
}

static educe_status grow_tree(pattern_search *finder, const vec_u32 *records, learn_id *out) {
    learn_search *search = finder->search;
    AUTO(release_split) split parts = {0};
    learn_id test, sides[2];
    const uint64_t *picks;
    bool yes;
    TRY(find_test(finder, records, &test, &yes));
    TRY(learn_picks_of(search, test, &picks));
    for (size_t i = 0; i < records->count; i++) {
        vec_u32 *side = &parts.sides[bits_get(picks, label_of(finder, records->items[i])->slot)];
        TRY(VEC_PUSH(search->space.job, *side, records->items[i]));
    }
    *out = yes ? LEARN_TRUE : LEARN_FALSE;
    if (!parts.sides[0].count || !parts.sides[1].count)
        return EDUCE_OK;
    for (int side = 0; side < 2; side++)
        TRY(grow_tree(finder, &parts.sides[side], &sides[side]));
    return branch(&search->space, test, sides[true], sides[false], out);
}

educe_status learn_search_patterns(learn_search *search, uint64_t work, bool *separated) {
    AUTO(release_search)
    pattern_search finder = {search, .tests_left = MOST_TESTS, .work_left = work};
    AUTO_FREE vec_u32 records = {0};
    size_t count = search->evidence.labels.count, positions = 0;
    for (uint32_t i = 0; i < count; i++)
        positions += length_of(&finder, i);
    size_t stride = MAX(count / MOST_RECORDS, positions / MOST_POSITIONS) + 1;
    for (uint32_t i = 0; i < count && records.count < 2 * MOST_RECORDS; i++)
        if (hash_u64(i) % stride == 0 && length_of(&finder, i) <= MOST_POSITIONS / FEWEST_RECORDS)
            TRY(VEC_PUSH(search->space.job, records, i));
    if (records.count < FEWEST_RECORDS)
        return EDUCE_OK;
    TRY(choose_letters(&finder));
    if (finder.letter_count < 2)
        return EDUCE_OK;
    learn_scored found;
    TRY(grow_tree(&finder, &records, &found.rule));
    TRY(learn_offer(search, found.rule, &found));
    *separated |= !found.tally.errors;
    /* The score would take a shorter pattern, since it sees only which records a rule picks. */
    if (!found.tally.errors && finder.has_tightened && finder.tests_left == MOST_TESTS - 1)
        search->settled = found;
    return EDUCE_OK;
}
