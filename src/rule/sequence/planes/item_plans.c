/* Plans the tests of words, lines and rows for items.c: sorts them by column, and finds the
 * literals that spare most items a closer look. */
#include "rule/sequence/planes/tests.h"

enum {
    SHORTEST_TELLTALE = 3, /* a shorter one is in most lines */
    HITS_PER_MATCH = 4,    /* following up that many hits costs what a call of PCRE2 does */
    FEW_TESTS = 16,        /* a pass for each is cheaper than bisecting, or than a search */
    FEW_TEXTS = 4          /* comparing with each is cheaper than hashing */
};

static bool has_byte(sequence_text text, char byte) {
    return memchr(text.bytes, byte, text.size);
}

static bool asks_for_colours(const letter_test *test) {
    static const char *const SPELLINGS[] = {"\033",    "\\e",     "\\x1b", "\\x1B",
                                            "\\x{1b}", "\\x{1B}", "\\033"};
    for (size_t i = 0; i < (test->kind == LETTER_REGEX ? COUNT_OF(SPELLINGS) : 1) && test->size;
         i++)
        if (memmem(test->text, test->size, SPELLINGS[i], strlen(SPELLINGS[i])))
            return !test->column;
    return false;
}

static educe_status plan_for_column(educe_job *job, sequence_tests *tests, const letter_test *test,
                                    seq_column_plan **plan) {
    seq_column_plan wanted = {SEQUENCE_NO_COLUMN, .sees_colours = asks_for_colours(test)};
    if (test->column)
        TRY(sequence_find_column(job, tests->data, test->column, &wanted.column));
    uint64_t key = map_pair(wanted.sees_colours, (uint32_t)wanted.column);
    if (map_get(&tests->plan_of_column, key) == MAP_NONE) {
        TRY(VEC_PUSH(job, tests->columns, wanted));
        TRY(map_put(job, &tests->plan_of_column, key, (uint32_t)tests->columns.count - 1));
    }
    *plan = &tests->columns.items[map_get(&tests->plan_of_column, key)];
    return EDUCE_OK;
}

/* A literal such as a space is in every line, many times over. */
static void drop_common_literals(const seq_layout *layout, sequence_text sample,
                                 seq_literals *literals) {
    size_t hits = 0;
    for (size_t i = 0; i < literals->count && !literals->anchored && layout->shape >= SEQ_LINES;
         i++)
        if (literals->items[i].size <= 2)
            hits += seq_count_occurrences(sample, literals->items[i]);
    sequence_text newline = {(const char *)&layout->newline, 1};
    if (hits && hits > HITS_PER_MATCH * (seq_count_occurrences(sample, newline) + 1))
        *literals = (seq_literals){0};
}

static educe_status plan_regex(educe_job *job, sequence_tests *tests, seq_column_plan *plan,
                               uint32_t t) {
    const seq_regex *regex = &tests->checkers[t].regex;
    seq_literals *literals = &tests->literals[t];
    sequence_text sample;
    TRY(seq_sample_text(job, &tests->sample, &sample));
    TRY(seq_literals_find(job, &tests->pool, (sequence_text){regex->text, regex->size}, sample,
                          literals));
    if (literals->anchored && ++plan->anchored > FEW_TESTS)
        literals->anchored = literals->exact = false;
    drop_common_literals(&tests->data->files->layout, sample, literals);
    for (size_t i = 0; i < literals->count && !literals->anchored; i++)
        TRY(seq_needles_add(job, &plan->needles, literals->items[i], literals->caseless, t));
    return EDUCE_OK;
}

/* Only two letters outside ASCII have another case inside. The items that hold one are marked in
 * the plane after the tests'. */
static educe_status plan_lookalikes(educe_job *job, sequence_tests *tests, seq_column_plan *plan) {
    static const struct {
        char letter;
        const char *lookalike;
    } PAIRS[] = {{'k', "\u212a"}, {'s', "\u017f"}};
    for (size_t p = 0; p < COUNT_OF(PAIRS); p++) {
        bool used = false;
        for (size_t i = 0; i < plan->tests.count; i++) {
            const seq_literals *literals = &tests->literals[plan->tests.items[i]];
            for (size_t l = 0; l < literals->count && literals->caseless; l++)
                used |= has_byte(literals->items[l], PAIRS[p].letter);
        }
        if (used)
            TRY(seq_needles_add(job, &plan->lookalikes, seq_text_of(PAIRS[p].lookalike), false,
                                (uint32_t)tests->count));
    }
    return seq_needles_finish(job, &plan->lookalikes, &tests->sample);
}

static educe_status plan_text(educe_job *job, sequence_tests *tests, seq_column_plan *plan,
                              sequence_text text, uint32_t test) {
    uint32_t number;
    TRY(seq_pad_text(job, &tests->pool, &text));
    TRY(seq_dictionary_add(job, &plan->texts, text, &number));
    TRY(VEC_RESIZE(job, plan->last_uses, plan->texts.count));
    TRY(VEC_PUSH(job, plan->uses, (seq_text_use){test, plan->last_uses.items[number]}));
    plan->last_uses.items[number] = (uint32_t)plan->uses.count;
    return EDUCE_OK;
}

static educe_status plan_texts(educe_job *job, sequence_tests *tests, seq_column_plan *plan) {
    size_t count = 0;
    bool has_others = false;
    for (size_t i = 0; i < plan->tests.count; i++) {
        count += tests->checkers[plan->tests.items[i]].text_count;
        has_others |= tests->checkers[plan->tests.items[i]].text_count > 1;
    }
    for (size_t i = 0; i < plan->tests.count && (count > FEW_TEXTS || has_others); i++) {
        const seq_checker *checker = &tests->checkers[plan->tests.items[i]];
        for (size_t t = 0; t < checker->text_count; t++)
            TRY(plan_text(job, tests, plan, checker->texts[t], plan->tests.items[i]));
    }
    return EDUCE_OK;
}

static int compare_rungs(const void *a, const void *b) {
    return letter_number_compare(((const seq_rung *)a)->bound, ((const seq_rung *)b)->bound);
}

static educe_status plan_ladder(educe_job *job, const sequence_tests *tests,
                                seq_column_plan *plan) {
    for (size_t i = 0; i < plan->tests.count; i++) {
        const seq_checker *checker = &tests->checkers[plan->tests.items[i]];
        if (checker->test.kind == LETTER_NUMBER && !checker->test.other_count)
            TRY(VEC_PUSH(job, plan->ladder, (seq_rung){*checker->numbers, plan->tests.items[i]}));
    }
    if (plan->ladder.count <= FEW_TESTS)
        plan->ladder.count = 0;
    VEC_SORT(plan->ladder, compare_rungs);
    return EDUCE_OK;
}

/* Such a test has the same outcome whatever the bytes outside ASCII stand for. */
static bool compares_ascii(const sequence_tests *tests, size_t t) {
    const seq_checker *checker = &tests->checkers[t];
    const seq_literals *literals = &tests->literals[t];
    return checker->test.kind == LETTER_TEXT
               ? seq_are_ascii(checker->texts, checker->text_count)
               : literals->exact && seq_are_ascii(literals->items, literals->count);
}

/* The texts of which a field must contain one to pass a test, if they are known and are spelled
 * the same in the line. */
static size_t find_telltales(const sequence_tests *tests, size_t t, const sequence_text **texts) {
    const seq_checker *checker = &tests->checkers[t];
    const seq_literals *literals = &tests->literals[t];
    *texts = checker->text_count ? checker->texts : literals->items;
    size_t count = checker->text_count  ? checker->text_count
                   : literals->caseless ? 0
                                        : literals->count;
    for (size_t i = 0; i < count; i++)
        if ((*texts)[i].size < SHORTEST_TELLTALE)
            return 0;
    return seq_are_ascii(*texts, count) ? count : 0;
}

/* A whole value that JSON can only have as a string is rarer with its quotes. */
static educe_status quote_string(educe_job *job, arena *pool, sequence_text *text) {
    static const char *const OTHERS[] = {"{", "-", "true", "false", "NaN", "Infinity"};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        if (seq_is_digit(*text->bytes) || seq_text_starts(*text, OTHERS[i]))
            return EDUCE_OK;
    char *quoted;
    TRY(ARENA_ALLOCATE(job, pool, quoted, text->size + 2));
    quoted[0] = quoted[text->size + 1] = '"';
    memcpy(quoted + 1, text->bytes, text->size);
    *text = (sequence_text){quoted, text->size + 2};
    return EDUCE_OK;
}

/* They mark the plane after the tests'. A backslash may hide any text. */
static educe_status plan_telltales(educe_job *job, sequence_tests *tests, seq_column_plan *plan) {
    if (plan->column == SEQUENCE_NO_COLUMN || !seq_has_plain_lines(&tests->data->files->layout))
        return EDUCE_OK;
    bool is_json = tests->data->files->layout.members == SEQ_JSON &&
                   tests->data->columns.all.items[plan->column].kind == SEQ_COLUMN_MEMBER;
    const sequence_text *texts;
    for (size_t i = 0; i < plan->tests.count; i++)
        if (!find_telltales(tests, plan->tests.items[i], &texts))
            return EDUCE_OK;
    for (size_t i = 0; i < plan->tests.count; i++)
        for (size_t t = find_telltales(tests, plan->tests.items[i], &texts); t-- > 0;) {
            sequence_text text = texts[t];
            if (is_json && tests->checkers[plan->tests.items[i]].text_count)
                TRY(quote_string(job, &tests->pool, &text));
            TRY(seq_needles_add(job, &plan->telltales, text, false, (uint32_t)tests->count));
        }
    return seq_needles_finish(job, &plan->telltales, &tests->sample);
}

educe_status seq_plan_items(educe_job *job, sequence_tests *tests, const letter_test *given) {
    TRY(ARENA_ALLOCATE(job, &tests->pool, tests->literals, tests->count));
    for (uint32_t t = 0; t < tests->count; t++) {
        if (!seq_test_reads_text(&given[t]))
            continue;
        seq_column_plan *plan;
        TRY(plan_for_column(job, tests, &given[t], &plan));
        TRY(VEC_PUSH(job, plan->tests, t));
        plan->has_numbers |= given[t].kind == LETTER_NUMBER;
        plan->has_classes |= given[t].kind == LETTER_CLASS;
        if (given[t].kind == LETTER_REGEX)
            TRY(plan_regex(job, tests, plan, t));
        tests->looks_past_ascii |= !compares_ascii(tests, t);
        plan->reads_every_item |= !tests->literals[t].count || tests->literals[t].anchored;
    }
    for (size_t i = 0; i < tests->columns.count; i++) {
        TRY(plan_texts(job, tests, &tests->columns.items[i]));
        TRY(plan_ladder(job, tests, &tests->columns.items[i]));
        seq_needles *needles = &tests->columns.items[i].needles;
        TRY(seq_needles_finish(job, needles, &tests->sample));
        TRY(plan_telltales(job, tests, &tests->columns.items[i]));
        if (!tests->first_sieve)
            tests->first_sieve = seq_needles_first_sieve(&tests->columns.items[i].telltales);
        if (!tests->first_sieve)
            tests->first_sieve = seq_needles_first_sieve(needles);
        TRY(plan_lookalikes(job, tests, &tests->columns.items[i]));
    }
    return EDUCE_OK;
}
