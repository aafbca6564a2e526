#include "rule/stream/choices.h"

#include "rule/logic/print.h"
#include "rule/sequence/scan.h"

#include <ctype.h>

enum {
    SHORTEST_SEARCHED = 4, /* a shorter literal is in too much of the text */
    MANY_WORDS = 48,       /* fewer are found faster letter by letter */
    MANY_ITEMS = 8,
    LONGEST_PATTERN = 8 << 10 /* well within what PCRE2 compiles */
};

typedef struct {
    const formula *part;
    formula_term term;
    letter_test test; /* of one literal */
} choice;

static bool is_letter_at(const formula *part, formula_term term) {
    return part->kind == FORMULA_TEST && part->test->kind == LETTER_TEXT && part->test->size == 1 &&
           part->left.base == term.base && part->left.offset == term.offset;
}

size_t choices_spell(const formula *conjunction, uint32_t first, char *word, size_t room) {
    const formula *const *parts = conjunction->parts + first;
    formula_term start = parts[0]->left;
    size_t size = 0;
    for (; size < MIN(conjunction->part_count - first, room) &&
           is_letter_at(parts[size], term_at(start.base, start.offset + (int32_t)size));
         size++)
        word[size] = parts[size]->test->text[0];
    return size;
}

static bool is_plain_pattern(const letter_test *test) {
    for (size_t i = 0; i < test->size; i++)
        if (!isprint((unsigned char)test->text[i]) || strchr("\\^$.[]|()?*+{}", test->text[i]))
            return false;
    return test->size >= SHORTEST_SEARCHED && test->size < LONGEST_PATTERN;
}

/* A list holds its numbers as texts. */
static educe_status spell_number(educe_job *job, arena *pool, letter_test *test) {
    AUTO_FREE text_buffer digits = {0};
    print_number(&digits, test);
    TRY(text_finish(job, &digits));
    test->size = digits.size;
    return ARENA_DUPLICATE(job, pool, test->text, digits.bytes, digits.size);
}

/* Leaves `found->part` NULL unless the part is one literal. */
static educe_status find_choice(educe_job *job, arena *pool, const educe_data *data,
                                const formula *part, choice *found) {
    educe_unit unit = educe_data_get_unit(data);
    bool items = unit == EDUCE_UNIT_WORD || unit == EDUCE_UNIT_LINE || unit == EDUCE_UNIT_ROW;
    if (items && part->kind == FORMULA_TEST &&
        (part->test->kind == LETTER_TEXT ||
         (part->test->kind == LETTER_REGEX && is_plain_pattern(part->test))))
        *found = (choice){part, part->left, *part->test};
    if (items && part->kind == FORMULA_TEST && part->test->kind == LETTER_NUMBER &&
        part->test->comparison == LETTER_EQUAL) {
        *found = (choice){part, part->left, *part->test};
        return spell_number(job, pool, &found->test);
    }
    char word[SEQUENCE_LONGEST_START];
    size_t size = part->kind == FORMULA_AND ? choices_spell(part, 0, word, sizeof word) : 0;
    if (size < SHORTEST_SEARCHED || size < part->part_count ||
        !sequence_finds_starts(data, word, size))
        return EDUCE_OK;
    *found = (choice){part, part->parts[0]->left, {.kind = LETTER_STARTS, .size = size}};
    return ARENA_DUPLICATE(job, pool, found->test.text, word, size);
}

/* Equal for choices that can merge. */
static int compare_kinds(const void *left, const void *right) {
    const choice *a = left, *b = right;
    int64_t differences[] = {
        (int64_t)a->term.base - b->term.base, (int64_t)a->term.offset - b->term.offset,
        (int64_t)a->test.kind - b->test.kind, !a->test.column - !b->test.column};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return a->test.column ? strcmp(a->test.column, b->test.column) : 0;
}

static educe_status list_texts(educe_job *job, arena *pool, const choice *choices, size_t count,
                               letter_test *test) {
    sequence_text *others;
    TRY(ARENA_ALLOCATE(job, pool, others, count - 1));
    for (size_t i = 1; i < count; i++)
        others[i - 1] = (sequence_text){choices[i].test.text, choices[i].test.size};
    test->others = others;
    test->other_count = count - 1;
    return EDUCE_OK;
}

/* Reduces `count` to those that fit in one pattern. */
static educe_status join_patterns(educe_job *job, arena *pool, const choice *choices, size_t *count,
                                  letter_test *test) {
    AUTO_FREE text_buffer pattern = {0};
    size_t taken = 0;
    for (; taken < *count && pattern.size < LONGEST_PATTERN; taken++) {
        text_add(&pattern, "|", taken > 0);
        text_add(&pattern, choices[taken].test.text, choices[taken].test.size);
    }
    TRY(text_finish(job, &pattern));
    *count = taken;
    test->size = pattern.size;
    return ARENA_DUPLICATE(job, pool, test->text, pattern.bytes, pattern.size);
}

static educe_status merge_alike(educe_job *job, arena *pool, const choice *choices, size_t count,
                                merged_tests *merged) {
    for (size_t done = 0, taken; done < count; done += taken) {
        letter_test *test;
        TRY(ARENA_DUPLICATE(job, pool, test, &choices[done].test, 1));
        taken = count - done;
        TRY(test->kind == LETTER_REGEX ? join_patterns(job, pool, choices + done, &taken, test)
                                       : list_texts(job, pool, choices + done, taken, test));
        TRY(VEC_PUSH(job, *merged, (merged_test){test, choices->term}));
    }
    return EDUCE_OK;
}

educe_status choices_merge(educe_job *job, arena *pool, const educe_data *data,
                           const formula *disjunction, merged_tests *merged, formula_list *rest) {
    AUTO_FREE VEC(choice) all = {0};
    for (uint32_t i = 0; i < disjunction->part_count; i++) {
        choice found = {0};
        if (data && disjunction->part_count >= MANY_ITEMS)
            TRY(find_choice(job, pool, data, disjunction->parts[i], &found));
        TRY(found.part ? VEC_PUSH(job, all, found) : VEC_PUSH(job, *rest, disjunction->parts[i]));
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_kinds);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && compare_kinds(&all.items[first], &all.items[end]) == 0)
            end++;
        bool many =
            end - first >= (all.items[first].test.kind == LETTER_STARTS ? MANY_WORDS : MANY_ITEMS);
        if (many)
            TRY(merge_alike(job, pool, all.items + first, end - first, merged));
        for (size_t i = first; i < end && !many; i++)
            TRY(VEC_PUSH(job, *rest, all.items[i].part));
    }
    return EDUCE_OK;
}
