/* Grammar text: what is written back, and what is said about mistakes. */
#include "naive_grammar.h"
#include "support/testing.h"

#define HEADER "%educe grammar 1\n"

static void assert_written(educe_job *job, const educe_grammar *grammar, const char *expected) {
    AUTO_FREE text_buffer text = {0};
    assert_ok(job, educe_grammar_write(job, grammar, text_writer(&text)));
    assert_string_equal(text.bytes, expected);
}

static void assert_rewritten(educe_job *job, const char *text, const char *expected) {
    AUTO(grammar_release) educe_grammar *grammar = grammar_from(job, text);
    assert_written(job, grammar, expected);
}

static void each_notation_comes_back_as_it_was(void **state) {
    static const char *const texts[] = {
        HEADER "%skip [\\n ] | \"#\" [^\\n]* \"\\n\"\n%apart [a-z] [a-z]\n%glue start\n\n"
               "call = NAME ~ \"(\" (call (\",\" call)*)? \")\" | \"if\"+ \"i\" \"f\"\n\n"
               "%token NAME = [a-z]{1,8} - (\"if\" | \"do\")\n",
        HEADER "\nS(x1 y1 x2 y2) <- A(x1, x2), B(y1, y2)\nA(\"a\" x, y y) <- A(x, y)\nA(\"\", "
               "[bc]*)\nB([], [])\n",
        HEADER
        "\nS = A \"c\"* & \"a\"* A | \"\"\nA = \"\\x00\\t\\\"\\\\é\\u{202e}\" [^\\-\\]\\^]\n",
        HEADER "%unit byte\n\nS = \"\\x89PNG\" [^\\x00\\xfe]\n",
        HEADER "%unit word\n\nS = \"the\" (\"old\" | \"New\" \"York\")* \"\\xff\"\n",
        HEADER "%unit penn\n\nS -> A(e, \"S\")\nS(\"f\"/2 x x) <- S(x)\nA(x1, x2) -> "
               "\"-NONE-\"(x1, x2) | A(g(x1), x2)\n",
        HEADER "%unit lambda\n\nS  : t = NP (\\x. NP (\\y. loves x y))\nNP : (e -> t) -> t = \\x. "
               "x \"S\" | \\x. all (\\y. x y)\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_rewritten(*state, texts[i], texts[i]);
}

static void files_may_be_saved_in_many_ways(void **state) {
    static const char *const texts[] = {
        "S = \"a\" S | T\nT = \"b\"",
        "\xef\xbb\xbf%educe grammar 1\r\n\r\nS = \"a\" S\r\n  | T\r\nT = \"b\"\r\n\r\n",
        "S = \"a\" S | T\rT = \"b\"\r",
        "# a title\n\t S ::= 'a' S # comment\n\t S -> T; T → 'b';\n",
        "    S =\n    | \"a\"\n    S\n    | T\n    T\xc2\xa0= \"b\"\n",
        "%start S\nT = \"b\"\nS = \"a\" S | T",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_rewritten(*state, texts[i], HEADER "\nS = \"a\" S | T\nT = \"b\"\n");
}

static void mistakes_have_a_place_and_a_cause(void **state) {
    static const char *const cases[][2] = {
        {"", "g: the grammar has no rules"},
        {"%educe grammar 3\nS = \"a\"", "g:1:16: the grammar has format 3"},
        {"\xff\xfeS", "UTF-16"},
        {"S = \"\xe9\"", "g:1:6: the grammar is not UTF-8"},
        {"value = \"é\" valeu", "g:1:13: valeu has no rule; did you mean value?"},
        {"S = \"a\"\r\nT = (\"b\"\r\nU = S", "g:2:9: expected \")\", but the statement ends"},
        {"S = \"a", "g:1:5: this literal is not closed"},
        {"S = \"a\\q\"", "g:1:7: unknown escape"},
        {"S = \"\\u{d800}\"", "takes a code point"},
        {"S = [z-a]", "g:1:6: this range runs backwards"},
        {"S = “a”", "curly quote"},
        {"S = \"a\" |", "\"\" for the empty string"},
        {"S = \"a\" T = \"b\"", "g:1:9: T has no rule"},
        {"S = \"a\"{1001}", "up to 1000"},
        {"%skip \" \"\n%unit word\nS = \"a\"", "for the units char and byte"},
        {"S = \"a\"\n%unit word", "g:2:1: %unit must come before"},
        {"%unit words\nS = \"a\"", "g:1:7: unknown unit"},
        {"%ignore \" \"\nS = \"a\"", "g:1:1: unknown directive"},
        {"%unit byte\nS = [é]", "g:2:6: in a class of bytes"},
        {"S = T\n%token T = S", "g:2:12: a token may use only tokens"},
        {"S = \"a\" - \"b\"", "g:1:9: \"-\" is for a %token"},
        {"%token S = \"(\" S? \")\" - \"()\"", "does not nest"},
        {"%skip \" \"\nS = \"a\" & \"a\"", "g:2:5: %skip and %apart are for context-free"},
        {"S(x) <- A(x, y)\nA(\"a\", \"b\")", "g:1:1: a variable of A is not used"},
        {"S(x) <- A(x)\nA(\"a\", \"b\")", "g:1:9: A has 2 components"},
        {"S = A\nA(\"a\", \"b\")", "g:1:5: A has 2 components"},
        {"S(x*) <- S(x)", "g:1:4: a variable cannot be repeated"},
        {"A(\"a\", \"b\")", "the start, A, must have one component"},
        {"%unit tree\nS -> A(a, b)\nA(x, y) -> f(y, x)", "g:3:14: each hole must be used once"},
        {"%unit xml\nS -> \"a b\"", "g:2:6: \"a b\" cannot be written"},
        {"%unit lambda\nS = \\x. f x x", "g:2:5: the term is not linear"},
        {"%unit lambda\nS : t = A A\nA : e = john", "g:2:9: this term does not have the type t"},
    };
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        educe_grammar *grammar = NULL;
        assert_fails(job, educe_grammar_read(job, "g", cases[i][0], strlen(cases[i][0]), &grammar),
                     EDUCE_BAD_INPUT, cases[i][1]);
        assert_null(grammar);
    }
}

static void deep_nesting_is_refused(void **state) {
    static const char *const openings[][2] = {{"S = ", "("},
                                              {"%unit tree\nS -> ", "f("},
                                              {"%unit lambda\nS = ", "\\x. "},
                                              {"%unit lambda\nS : ", "("}};
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        AUTO_FREE text_buffer text = {0};
        text_add_string(&text, openings[i][0]);
        for (int depth = 0; depth < 100000; depth++)
            text_add_string(&text, openings[i][1]);
        educe_grammar *grammar = NULL;
        assert_fails(job, educe_grammar_read(job, NULL, text.bytes, text.size, &grammar),
                     EDUCE_BAD_INPUT, "nest up to 200 deep");
    }
}

/* As a learner hands it over: without names. */
static void assert_tidied(educe_job *job, const char *text, const char *expected) {
    AUTO(grammar_release) educe_grammar *grammar = grammar_from(job, text);
    AUTO(grammar_release) educe_grammar *tidied = NULL;
    for (size_t i = 0; i < grammar->nonterminals.count; i++)
        grammar->nonterminals.items[i].name = NULL;
    assert_ok(job, educe_grammar_tidy(job, grammar, &tidied));
    assert_written(job, tidied, expected);
}

static void tidying_gives_what_a_person_would_write(void **state) {
    assert_tidied(*state, "S = A B | A T; T = S B; A = 'a'; B = 'b'; U = 'c'; S = V; V = 'a' V",
                  HEADER "\nS = \"a\" S? \"b\"\n");
    assert_tidied(*state, "S = D S | D; D = '0' | '1' | '2' | E; E = D", HEADER "\nS = [0-2]+\n");
    assert_tidied(
        *state,
        "S(x y) <- A(x, y); A(x1 y1, y2 x2) <- P(x1, x2), A(y1, y2); A('a', 'b'); P('c', 'd')",
        HEADER "\nS(x y) <- A(x, y)\nA(\"c\" x, y \"d\") <- A(x, y)\nA(\"a\", \"b\")\n");
    assert_tidied(*state, "%unit tree; S -> G(S) | G(G(S)) | e; G(x) -> g(x)",
                  HEADER "%unit tree\n\nS -> g(S) | e\n");
    assert_tidied(*state, "%unit lambda; S = Q (\\x. runs x); Q = \\p. all (\\y. p y)",
                  HEADER "%unit lambda\n\nS = all (\\x. runs x)\n");
}

/* Many nonterminals of one language, and every rule over them, as the paper constructs it. */
static void thousands_of_rules_for_dyck_become_two(void **state) {
    enum {
        CLASSES = 14
    };
    AUTO_FREE text_buffer text = {0};
    for (int head = 0; head < CLASSES; head++) {
        text_format(&text, "N%d = 'a' 'b' | N%d\n", head, (head + 1) % CLASSES);
        for (int pair = 0; pair < CLASSES * CLASSES; pair++)
            text_format(&text, "N%d = N%d N%d | 'a' N%d 'b' N%d\n", head, pair / CLASSES,
                        pair % CLASSES, pair / CLASSES, pair % CLASSES);
        text_format(&text, "N%d = 'a' N%d 'b' | 'aabb' | 'ab' N0\n", head, head);
    }
    assert_tidied(*state, text.bytes, HEADER "\nS = A+\nA = \"a\" A* \"b\"\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(each_notation_comes_back_as_it_was),
                                       JOB_TEST(files_may_be_saved_in_many_ways),
                                       JOB_TEST(mistakes_have_a_place_and_a_cause),
                                       JOB_TEST(deep_nesting_is_refused),
                                       JOB_TEST(tidying_gives_what_a_person_would_write),
                                       JOB_TEST(thousands_of_rules_for_dyck_become_two)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
