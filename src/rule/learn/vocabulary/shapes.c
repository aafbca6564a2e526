/* Tests that do not come from the data: classes of characters, and the shapes of words. */
#include "rule/learn/vocabulary/miner.h"

#include "rule/sequence/letters/checker.h"

enum {
    FOR_BYTES = 1,
    FOR_CHARS = 2,
    FOR_BASES = 4,
    FOR_TEXTS = 8,
    FOR_ASCII = FOR_BYTES | FOR_CHARS
};

typedef struct {
    unsigned units;
    const char *regex;
    letter_range ranges[4];
    bool is_unusual;
} shape;

/* Of two shapes that pick the same positions, the earlier is used. */
static const shape SHAPES[] = {
    {FOR_ASCII, .ranges = {{'0', '9'}}},
    {FOR_ASCII, .ranges = {{'a', 'z'}}},
    {FOR_ASCII, .ranges = {{'A', 'Z'}}},
    {FOR_ASCII, .ranges = {{'A', 'Z'}, {'a', 'z'}}},
    {FOR_ASCII, .ranges = {{'0', '9'}, {'A', 'Z'}, {'a', 'z'}}},
    {FOR_ASCII, .ranges = {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}},
    {FOR_ASCII, .ranges = {{' ', ' '}, {'\t', '\n'}, {'\r', '\r'}}},
    {FOR_ASCII, .ranges = {{'!', '/'}, {':', '@'}, {'[', '`'}, {'{', '~'}}, .is_unusual = true},
    {FOR_ASCII | FOR_TEXTS, .ranges = {{'.', '.'}, {'!', '!'}, {'?', '?'}}},
    {FOR_ASCII | FOR_TEXTS, .ranges = {{'(', '('}, {'[', '['}, {'{', '{'}}, .is_unusual = true},
    {FOR_ASCII | FOR_TEXTS, .ranges = {{')', ')'}, {']', ']'}, {'}', '}'}}, .is_unusual = true},
    {FOR_CHARS | FOR_TEXTS, .ranges = {{'"', '"'}, {0x201c, 0x201e}, {0xab, 0xab}, {0xbb, 0xbb}}},
    {FOR_CHARS | FOR_TEXTS, .ranges = {{'\'', '\''}, {0x2018, 0x2019}}},
    {FOR_CHARS | FOR_TEXTS, .ranges = {{0x2018, 0x2018}, {0x201c, 0x201c}, {0xab, 0xab}}},
    {FOR_CHARS | FOR_TEXTS, .ranges = {{0x2019, 0x2019}, {0x201d, 0x201d}, {0xbb, 0xbb}}},
    {FOR_CHARS, .regex = "\\p{L}"},
    {FOR_CHARS, .regex = "\\p{Lu}"},
    {FOR_CHARS, .regex = "\\p{Ll}"},
    {FOR_BASES, .ranges = {{'C', 'C'}, {'G', 'G'}}},
    {FOR_BASES, .ranges = {{'A', 'A'}, {'T', 'T'}}},
    {FOR_BASES, .ranges = {{'A', 'A'}, {'G', 'G'}}},
    {FOR_BASES, .ranges = {{'C', 'C'}, {'T', 'T'}}},
    {FOR_BASES, .ranges = {{'A', 'A'}, {'C', 'C'}}, .is_unusual = true},
    {FOR_BASES, .ranges = {{'G', 'G'}, {'T', 'T'}}, .is_unusual = true},
    {FOR_TEXTS, .regex = "^[A-Z]"},
    {FOR_TEXTS, .regex = "^[a-z]"},
    {FOR_TEXTS, .regex = "^\\p{Lu}"},
    {FOR_TEXTS, .regex = "^\\p{Ll}"},
    {FOR_TEXTS, .regex = "^[A-Z]+$"},
    {FOR_TEXTS, .regex = "^\\d"},
    {FOR_TEXTS, .regex = "^\\d+$"},
    {FOR_TEXTS, .regex = "\\d"},
    {FOR_TEXTS, .regex = "^\\s"},
    {FOR_TEXTS, .regex = "^\\p{P}+$"},
    {FOR_TEXTS, .regex = "\\p{P}$"},
    {FOR_TEXTS, .regex = "[.!?]$"},
};

float learn_shape_mass(unsigned number) {
    return SHAPES[number].is_unusual ? 0.2F : 1;
}

letter_test learn_shape_test(unsigned number) {
    const shape *chosen = &SHAPES[number];
    if (chosen->regex)
        return (letter_test){LETTER_REGEX, .text = chosen->regex, .size = strlen(chosen->regex)};
    letter_test test = {LETTER_CLASS, .ranges = chosen->ranges};
    while (test.range_count < COUNT_OF(chosen->ranges) && chosen->ranges[test.range_count].last)
        test.range_count++;
    return test;
}

typedef struct {
    seq_checker checkers[COUNT_OF(SHAPES)];
    seq_matcher matcher;
} shape_judge;

static void release_judge(shape_judge *judge) {
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
        seq_checker_release(&judge->checkers[i]);
    seq_matcher_release(&judge->matcher);
}

educe_status learn_mine_shapes(learn_miner *miner, const learn_column *column) {
    educe_unit unit = miner->excerpt->unit;
    unsigned wanted = unit == EDUCE_UNIT_BYTE   ? FOR_BYTES
                      : unit == EDUCE_UNIT_CHAR ? FOR_CHARS
                      : unit == EDUCE_UNIT_BASE ? FOR_BASES
                                                : FOR_TEXTS;
    AUTO(release_judge) shape_judge judge = {0};
    for (unsigned i = 0; i < COUNT_OF(SHAPES); i++) {
        letter_test test = learn_shape_test(i);
        if (SHAPES[i].units & wanted)
            TRY(seq_checker_init(miner->job, &miner->pool, &test, unit, &judge.checkers[i]));
    }
    TRY(learn_begin_track(miner, column, column->value_at));
    for (size_t value = 0; value < column->values.keys.count; value++) {
        for (unsigned i = 0; i < COUNT_OF(SHAPES); i++) {
            bool holds = false;
            if (SHAPES[i].units & wanted)
                TRY(seq_check(miner->job, &judge.checkers[i], &judge.matcher,
                              learn_value(column, value), false, &holds));
            if (holds)
                TRY(learn_note(miner, MINED_SHAPE, i, (sequence_text){"", 0}, NULL));
        }
        TRY(learn_end_item(miner));
    }
    return EDUCE_OK;
}
