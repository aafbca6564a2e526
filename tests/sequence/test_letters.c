/* Letter tests: numbers and times, the literals of regexes, and which outcomes go together. */
#include "support/testing.h"

#include "base/random.h"
#include "rule/sequence/letter_test.h"
#include "rule/sequence/letters/characters.h"
#include "rule/sequence/letters/literals.h"
#include "rule/sequence/letters/number.h"
#include "rule/sequence/letters/regex.h"
#include "rule/sequence/letters/straight.h"
#include "rule/sequence/letters/utf8.h"

#include <math.h>
#include <stdio.h>

static void test_numbers(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double usual, with_decimal_comma;
    } CASES[] = {{"17", 17, 17},
                 {" -4.50 ", -4.5, -4.5},
                 {"+.5e1", 5, 5},
                 {"1E-2", .01, .01},
                 {"3.", 3, 3},
                 {"1,5", 1.5, 1.5},
                 {"1,234", 1234, 1.234},
                 {"0,125", .125, .125},
                 {"1,234.5", 1234.5, 1234.5},
                 {"1.234,5", 1234.5, 1234.5},
                 {"1,234,567", 1234567, 1234567},
                 {"1.234", 1.234, 1234},
                 {"12 345,5", 12345.5, 12345.5},
                 {"1\u00a0000\u00a0000", 1e6, 1e6},
                 {"1234 567", NAN, NAN},
                 {"1 23", NAN, NAN},
                 {"1.234.567", 1234567, 1234567},
                 {"12345678901234567890", 12345678901234567890., 12345678901234567890.},
                 {"", NAN, NAN},
                 {"-", NAN, NAN},
                 {".", NAN, NAN},
                 {"1e", NAN, NAN},
                 {"10.0.0.1", NAN, NAN},
                 {"1,2,3", NAN, NAN},
                 {"0x10", NAN, NAN},
                 {"nan", NAN, NAN},
                 {"5 ms", NAN, NAN}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        for (int comma = 0; comma <= 1; comma++) {
            double number, expected = comma ? CASES[i].with_decimal_comma : CASES[i].usual;
            bool parsed = letter_parse_number(CASES[i].text, strlen(CASES[i].text), comma, &number);
            if (parsed ? number != expected : !isnan(expected))
                fail_msg("'%s' is misread", CASES[i].text);
        }
    rng random = {1};
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double number;
        int size = snprintf(text, sizeof text, "%.*f", i % 14, (rng_unit(&random) - 0.5) * 1e4);
        assert_true(letter_parse_number(text, (size_t)size, false, &number));
        assert_true(number == strtod(text, NULL));
    }
}

static void draw_text(rng *random, const char *const *parts, size_t count, size_t most,
                      text_buffer *text) {
    text->size = 0;
    text_add_string(text, "");
    for (uint64_t i = rng_below(random, most + 1); i > 0; i--)
        text_add_string(text, parts[rng_below(random, count)]);
}

static bool has_literal(const seq_literals *literals, text_buffer *subject) {
    for (size_t i = 0; i < subject->size && literals->caseless; i++)
        subject->bytes[i] = (char)seq_lower((uint8_t)subject->bytes[i]);
    for (size_t i = 0; i < literals->count; i++) {
        const char *found = memmem(subject->bytes, subject->size, literals->items[i].bytes,
                                   literals->items[i].size);
        if (found && (!literals->anchored || found == subject->bytes))
            return true;
    }
    return false;
}

/* Patterns are strung together from bits of syntax, and those that compile are tried. */
static void test_every_match_has_a_literal(void **state) {
    static const char *const SYNTAX[] = {
        "a",     "a",   "b",   "b",   "ab",        "B",     "é",           "|",     "|",    "(",
        ")",     "(",   ")",   "(?:", "(?=",       "(?!",   "(?<!",        "(?<n>", "(?i)", "(?x)",
        " ",     "?",   "*",   "+",   "{2}",       "{0,1}", "{,1}",        "{",     "}",    "^",
        "$",     ".",   "[",   "]",   "[ab]",      "[^]a]", "[[:alpha:]]", "\\.",   "\\b",  "\\1",
        "\\x61", "\\Q", "\\E", "\\K", "(*ACCEPT)", "\\\\"};
    static const char *const LETTERS[] = {"a", "a", "b", "b", "A", "B",
                                          "é", ".", " ", "]", "{", "\\"};
    educe_job *job = *state;
    rng random = {2};
    AUTO_FREE text_buffer pattern = {0};
    AUTO_FREE text_buffer subject = {0};
    AUTO(seq_matcher_release) seq_matcher matcher = {0};
    size_t with_literals = 0;
    for (int round = 0; round < 60000; round++) {
        AUTO(arena_release) arena pool = {0};
        AUTO(seq_regex_release) seq_regex regex = {0};
        seq_literals literals;
        draw_text(&random, SYNTAX, COUNT_OF(SYNTAX), 7, &pattern);
        sequence_text sample = seq_text_of(round % 2 ? "" : "abababababababababababababab");
        assert_ok(job,
                  seq_literals_find(job, &pool, seq_text_of(pattern.bytes), sample, &literals));
        if (!literals.count ||
            seq_regex_compile(job, seq_text_of(pattern.bytes), EDUCE_UNIT_LINE, &regex, NULL))
            continue;
        with_literals++;
        for (int i = 0; i < 40; i++) {
            bool matched;
            draw_text(&random, LETTERS, COUNT_OF(LETTERS), 6, &subject);
            assert_ok(job,
                      seq_regex_match(job, &regex, &matcher, seq_text_of(subject.bytes), &matched));
            bool found = has_literal(&literals, &subject);
            if (matched ? !found : found && literals.exact)
                fail_msg("/%s/ on '%s'", pattern.bytes, subject.bytes);
        }
    }
    assert_true(with_literals > 5000);
}

static void test_straight_regexes_agree_with_pcre2(void **state) {
    static const char *const SYNTAX[] = {"a", "b",    "=",       "\\d", "\\S", "\\.",
                                         ".", "[^b]", "[]a\\d]", "+",   "+",   "*",
                                         "?", "|",    "$",       "{2}", "\\b"};
    static const char *const LETTERS[] = {"a", "a", "b", "=", "1", "2", "é", ".", " ", "\n"};
    educe_job *job = *state;
    rng random = {3};
    AUTO_FREE text_buffer text = {0};
    AUTO(seq_matcher_release) seq_matcher matcher = {0};
    size_t decided = 0;
    for (int round = 0; round < 1500; round++) {
        AUTO_FREE text_buffer pattern = {0};
        for (int part = 0; part < 3; part++) {
            draw_text(&random, SYNTAX, COUNT_OF(SYNTAX), 2, &text);
            text_format(&pattern, "%s%s", (const char *[]){round % 2 ? "^" : "a", "(", ")"}[part],
                        text.bytes);
        }
        AUTO(seq_regex_release) seq_regex regex = {0};
        seq_straight straight;
        if (seq_regex_compile(job, seq_text_of(pattern.bytes), EDUCE_UNIT_LINE, &regex, NULL))
            continue;
        assert_ok(job, seq_straight_compile(job, &regex, &straight));
        for (int i = 0; i < 100 && straight.usable; i++) {
            draw_text(&random, LETTERS, COUNT_OF(LETTERS), 14, &text);
            text_add_string(&text, "aaaaaaaa");
            text.size -= 8;
            sequence_text subject = {text.bytes, text.size}, ours;
            const uint8_t *bytes = (const uint8_t *)text.bytes;
            const uint8_t *prefix = memmem(bytes, text.size, straight.prefix, straight.prefix_size);
            if (!prefix || (straight.anchored && prefix != bytes) ||
                !seq_straight_capture(&straight, prefix + straight.prefix_size, bytes + text.size,
                                      &ours))
                continue;
            bool matched;
            assert_ok(job, seq_regex_match(job, &regex, &matcher, subject, &matched));
            sequence_text theirs = seq_regex_capture(&regex, &matcher, subject);
            if (!matched || ours.bytes != theirs.bytes || ours.size != theirs.size)
                fail_msg("/%s/ on '%s'", pattern.bytes, text.bytes);
            decided++;
        }
    }
    assert_true(decided > 2000);
}

#define TEXT_TEST(which, string)                                                                   \
    { .kind = (which), .text = (string), .size = sizeof(string) - 1 }

static size_t count_cases(educe_job *job, const letter_test *tests, size_t count, educe_unit unit) {
    AUTO(letter_cases_release) letter_cases cases = {0};
    assert_ok(job, letter_cases_find(job, tests, count, unit, &cases));
    assert_int_equal(cases.group_count, 1);
    return cases.group_of_case.count;
}

static void test_cases(void **state) {
    educe_job *job = *state;
    const letter_range lower = {'a', 'z'};
    const letter_test letters[] = {TEXT_TEST(LETTER_TEXT, "a"),
                                   TEXT_TEST(LETTER_TEXT, "A"),
                                   {.kind = LETTER_CLASS, .ranges = &lower, .range_count = 1},
                                   TEXT_TEST(LETTER_TEXT, "ab")};
    assert_int_equal(count_cases(job, letters, 4, EDUCE_UNIT_LINE), 5);
    assert_int_equal(count_cases(job, letters, 4, EDUCE_UNIT_CHAR), 4);
    assert_int_equal(count_cases(job, letters, 4, EDUCE_UNIT_BASE), 3);
    const letter_test numbers[] = {
        {.kind = LETTER_NUMBER, .comparison = LETTER_GREATER, .number = 500},
        {.kind = LETTER_NUMBER, .comparison = LETTER_AT_MOST, .number = 600}};
    assert_int_equal(count_cases(job, numbers, 2, EDUCE_UNIT_ROW), 4); /* one is no number */
    const letter_test ranks[] = {{.kind = LETTER_RANK_BELOW, .rank = 5},
                                 {.kind = LETTER_RANK_EQUAL, .rank = 5}};
    assert_int_equal(count_cases(job, ranks, 2, EDUCE_UNIT_LINE), 3);
}

static bool holds(educe_job *job, letter_test test, educe_unit unit, const char *text) {
    bool result;
    assert_ok(job, letter_test_holds(job, &test, unit, text, strlen(text), &result));
    return result;
}

static void test_what_tests_mean(void **state) {
    educe_job *job = *state;
    const letter_range a = {'a', 'a'};
    letter_test not_a = {.kind = LETTER_CLASS, .ranges = &a, .range_count = 1, .negated = true};
    assert_true(
        holds(job, (letter_test)TEXT_TEST(LETTER_TEXT, "café"), EDUCE_UNIT_LINE, "caf\xe9"));
    assert_true(
        holds(job, (letter_test)TEXT_TEST(LETTER_REGEX, "^c..é$"), EDUCE_UNIT_LINE, "c\xff日\xe9"));
    assert_true(holds(job, not_a, EDUCE_UNIT_WORD, "é"));
    assert_false(holds(job, not_a, EDUCE_UNIT_WORD, "bb"));
    assert_false(holds(job, not_a, EDUCE_UNIT_BASE, "A"));
    size_t offset;
    assert_fails(job,
                 letter_test_check(job, &(letter_test)TEXT_TEST(LETTER_REGEX, "ab(c"), &offset),
                 EDUCE_BAD_INPUT, "missing closing parenthesis");
    assert_int_equal(offset, 4);
}

static void test_utf8_agrees_with_decoding(void **state) {
    (void)state;
    static const uint8_t EDGES[] = {'a',  0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0,
                                    0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1,
                                    0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5, 0xff};
    rng random = {7};
    size_t valid = 0;
    for (int round = 0; round < 200000; round++) {
        uint8_t bytes[1100];
        size_t size = round % 4 ? rng_below(&random, 6)
                                : 505 + rng_below(&random, 2) * 512 + rng_below(&random, 20);
        size_t at = size < 6 ? 0 : size - 1 - rng_below(&random, round % 8 ? 20 : size);
        memset(bytes, 'a', sizeof bytes);
        for (size_t end = at + 1 + rng_below(&random, 4), first = at; at < end; at++)
            bytes[at] =
                EDGES[at > first && rng_below(&random, 4) ? 2 + rng_below(&random, 6)
                                                          : rng_below(&random, COUNT_OF(EDGES))];
        sequence_text text = {(const char *)bytes, size};
        valid += !seq_has_stray_bytes(text);
        for (cpu_kernels level = 0; level <= cpu_best_kernels(); level++)
            assert_int_equal(seq_is_utf8(level, text), !seq_has_stray_bytes(text));
    }
    assert_in_range(valid, 20000, 180000);
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(test_numbers),

                                       JOB_TEST(test_utf8_agrees_with_decoding),
                                       JOB_TEST(test_every_match_has_a_literal),
                                       JOB_TEST(test_straight_regexes_agree_with_pcre2),
                                       JOB_TEST(test_cases),
                                       JOB_TEST(test_what_tests_mean)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
