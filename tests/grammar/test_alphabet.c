/* Words, trees and lambda terms, to tokens and back. */
#include "grammar/form/alphabet.h"
#include "support/testing.h"

static void assert_recoded(educe_job *job, educe_grammar_unit unit, const char *input,
                           const char *expected) {
    AUTO(alphabet_release) alphabet letters = {.unit = unit};
    AUTO_FREE vec_u32 tokens = {0};
    AUTO_FREE vec_u32 again = {0};
    AUTO_FREE text_buffer text = {0};
    assert_ok(job, alphabet_encode(job, &letters, input, strlen(input), &tokens));
    alphabet_decode(&letters, tokens.items, tokens.count, &text);
    assert_string_equal(text.bytes, expected);
    assert_ok(job, alphabet_look_up(job, &letters, text.bytes, text.size, &again, NULL));
    assert_int_equal(again.count, tokens.count);
    assert_memory_equal(again.items, tokens.items, tokens.count * sizeof *tokens.items);
}

static void trees_are_read_in_any_notation(void **state) {
    static const char *const notations[] = {"f(g(a),b)", "(f (g a) b)", "<f><g><a/></g><b/></f>"};
    for (size_t from = 0; from < 3; from++)
        for (size_t to = 0; to < 3; to++)
            assert_recoded(*state, EDUCE_GRAMMAR_TREE + to, notations[from], notations[to]);
    assert_recoded(*state, EDUCE_GRAMMAR_TREE, " f ( \"a, \\\"b\" ,c() )\r\n", "f(\"a, \\\"b\",c)");
    assert_recoded(*state, EDUCE_GRAMMAR_PENN, "( (S (, ,)\n (\" \")))", "( (S (, ,) (\" \")))");
    assert_recoded(*state, EDUCE_GRAMMAR_PENN, "a", "(a)");
    assert_recoded(*state, EDUCE_GRAMMAR_XML,
                   "<?xml version='1.0'?><!DOCTYPE a [<!ELEMENT a ANY><!-- it's -->]><!-- <x> -->"
                   "<a t=\"/>\">text<![CDATA[<y>]]><n:b></n:b ></a>\n",
                   "<a><n:b/></a>");
}

static void words_and_terms_get_one_spelling(void **state) {
    assert_recoded(*state, EDUCE_GRAMMAR_WORD, "\tthe  old\r\ncat ", "the old cat");
    assert_recoded(*state, EDUCE_GRAMMAR_LAMBDA, "all (λa. some \\b. (r b) a)",
                   "all (\\x. some (\\y. r y x))");
    assert_recoded(*state, EDUCE_GRAMMAR_LAMBDA, "(\\p q. q (\\v. p v)) (\\w. f w c) g",
                   "g (\\x. f x c)");
    assert_recoded(*state, EDUCE_GRAMMAR_LAMBDA, "\\a. f (\\a. a) a x",
                   "\\x0_1. f (\\y. y) x0_1 x");
}

static void malformed_input_is_explained(void **state) {
    static const struct {
        educe_grammar_unit unit;
        const char *input, *message;
    } cases[] = {{EDUCE_GRAMMAR_CHAR, "ab\xc3", "invalid UTF-8 at byte 3"},
                 {EDUCE_GRAMMAR_TREE, "", "expected a label at the end"},
                 {EDUCE_GRAMMAR_TREE, "f(a b)", "expected \",\" or \")\" at byte 5"},
                 {EDUCE_GRAMMAR_TREE, "(a) (b)", "text after the tree"},
                 {EDUCE_GRAMMAR_TREE, "<a><b></a>", "an end tag that does not match at byte 9"},
                 {EDUCE_GRAMMAR_TREE, "<a/><a/>", "a second root"},
                 {EDUCE_GRAMMAR_LAMBDA, "f (a", "expected \")\""},
                 {EDUCE_GRAMMAR_LAMBDA, "f a)", "closes nothing"},
                 {EDUCE_GRAMMAR_LAMBDA, "\\x. f", "not used"}};
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(alphabet_release) alphabet letters = {.unit = cases[i].unit};
        AUTO_FREE vec_u32 tokens = {0};
        assert_fails(
            job, alphabet_encode(job, &letters, cases[i].input, strlen(cases[i].input), &tokens),
            EDUCE_BAD_INPUT, cases[i].message);
    }
}

static void any_depth_is_fine(void **state) {
    static const struct {
        educe_grammar_unit unit;
        const char *opening, *middle, *closing;
    } cases[] = {{EDUCE_GRAMMAR_TREE, "f(", "a", ")"},
                 {EDUCE_GRAMMAR_PENN, "(f ", "a", ")"},
                 {EDUCE_GRAMMAR_XML, "<f>", "<a/>", "</f>"},
                 {EDUCE_GRAMMAR_LAMBDA, "f (", "f a", ")"}};
    enum {
        DEPTH = 200000
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE text_buffer text = {0};
        for (int at = -DEPTH; at <= DEPTH; at++)
            text_add_string(&text, at < 0 ? cases[i].opening
                                   : at   ? cases[i].closing
                                          : cases[i].middle);
        assert_recoded(*state, cases[i].unit, text.bytes, text.bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(trees_are_read_in_any_notation), JOB_TEST(words_and_terms_get_one_spelling),
        JOB_TEST(malformed_input_is_explained), JOB_TEST(any_depth_is_fine)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
