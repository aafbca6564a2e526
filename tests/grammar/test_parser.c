/* The parser on long inputs and on lambda terms. Its work is counted in items, not in time. */
#include "base/random.h"
#include "grammar/generate/generate.h"
#include "grammar/parse/chart.h"
#include "naive_grammar.h"
#include "support/testing.h"

/* Each piece is repeated `count` times. Returns the items per token. */
static double effort_on(educe_job *job, const char *text, const char *const pieces[3], size_t count,
                        size_t *waiters) {
    AUTO(grammar_release) educe_grammar *grammar = grammar_from(job, text);
    AUTO(chart_release) chart work = {0};
    AUTO_FREE vec_u32 tokens = {0};
    for (size_t i = 0; i < 3 * count; i++)
        for (const char *letter = pieces[i / count]; *letter; letter++)
            assert_ok(job, VEC_PUSH(job, tokens, (uint32_t)*letter));
    bool accepted = false;
    assert_ok(job, chart_init(job, &work, grammar, false));
    assert_ok(job, chart_run(job, &work, tokens.items, tokens.count, &accepted));
    assert_true(accepted);
    *waiters = work.waiters.count;
    double effort = (double)work.effort / (double)tokens.count;
    assert_ok(job, chart_run(job, &work, tokens.items, tokens.count - 1, &accepted));
    assert_false(accepted);
    return effort;
}

static void ordinary_grammars_take_linear_work(void **state) {
    static const struct {
        const char *grammar, *pieces[3];
        bool is_flat; /* so its memory is bounded too */
    } cases[] = {
        {"S = S 'ab' | ''", {"ab", "", ""}, true},
        {"S = 'ab' S | ''", {"ab", "", ""}, false},
        /* Lookahead cannot tell where this right recursion ends, so it needs Leo's shortcut. */
        {"S = R 'ab'; R = 'ab' R | 'ab'", {"ab", "", ""}, true},
        {"S = R 'ab'; R = 'ab' T?; T = R", {"ab", "", ""}, true},
        {"S = '[' S* ']'", {"[[]", "", "]"}, false},
        {"%skip ' '; %apart [a-z] [a-z]; S = (E ';')*; E = E '+' T | T; T = N | '(' E ')'; %token "
         "N = [a-z]+",
         {"ab + (c+de) ;", "", ""},
         true},
        {"S(x y z) <- A(x, y, z); A('a' x, 'b' y, 'c' z) <- A(x, y, z); A('', '', '')",
         {"a", "b", "c"},
         false},
        {"S = A 'c'* & 'a'* B; A = ('a' A 'b')?; B = ('b' B 'c')?", {"a", "b", "c"}, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t waiters = 0;
        assert_true(effort_on(*state, cases[i].grammar, cases[i].pieces, 100000, &waiters) < 8);
        assert_true(!cases[i].is_flat || waiters < 2 * CHART_FIRST_COLLECTION);
    }
}

static void copies_are_compared_and_not_parsed(void **state) {
    size_t waiters = 0;
    assert_true(effort_on(*state, "S(x x) <- S(x); S = 'a'", (const char *[]){"a", "", ""}, 1 << 14,
                          &waiters) < 8);
}

static educe_verdict check(educe_job *job, const char *text, const char *input, char **tree) {
    AUTO(grammar_release) educe_grammar *grammar = grammar_from(job, text);
    educe_checker *checker = NULL;
    educe_verdict verdict;
    assert_ok(job, educe_checker_new(job, grammar, &checker));
    assert_ok(job, educe_checker_check(job, checker, input, strlen(input), &verdict, tree));
    educe_checker_free(checker);
    return verdict;
}

static void a_tree_may_have_any_depth(void **state) {
    enum {
        DEPTH = 100000
    };
    AUTO_FREE text_buffer input = {0};
    AUTO_FREE char *tree = NULL;
    for (int i = 0; i < 2 * DEPTH; i++)
        text_add_char(&input, i < DEPTH ? '[' : ']');
    assert_true(check(*state, "S = '[' S? ']'", input.bytes, &tree).accepted);
    assert_int_equal(strlen(tree), (DEPTH - 1) * strlen("(S \"[\"  \"]\")") + strlen("(S \"[]\")"));
}

static void a_rejection_says_where_and_what(void **state) {
    static const char program[] =
        "%skip [ \\n]; %apart [a-z] [a-z]; S = 'let' N ('=' N)? ';'; %token N = [a-zé]+ - 'let'";
    static const struct {
        const char *grammar, *input;
        uint64_t line, column;
        const char *reason;
    } cases[] = {
        {program, "let\n é é;", 2, 4, "expected \"=\" or \";\", found \"é\""},
        {program, "letx;", 1, 4, "expected a gap, found \"x\""},
        {program, "let x = ", 1, 9, "expected N, found the end"},
        {program, "let x; \x1b", 1, 8, "expected the end, found \"\\x1b\""},
        {program, "let \xff", 1, 5, "invalid UTF-8 at byte 5"},
        {"%unit word; S = 'a' 'cat'", "a  dog", 1, 4,
         "expected \"cat\", found a word that the grammar lacks"},
        {"%unit tree; S -> f(S, a) | b", "f(b,\nb)", 2, 1, "expected \"a\", found \"b\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        educe_verdict verdict = check(*state, cases[i].grammar, cases[i].input, NULL);
        assert_false(verdict.accepted);
        assert_string_equal(verdict.reason, cases[i].reason);
        assert_int_equal(verdict.line, cases[i].line);
        assert_int_equal(verdict.column, cases[i].column);
    }
}

static void list_terms(educe_job *job, const educe_grammar *grammar, size_t longest,
                       interner *terms) {
    AUTO(grammar_enumerator_release) grammar_enumerator *enumerator = NULL;
    AUTO_FREE text_buffer text = {0};
    assert_ok(job, grammar_enumerator_new(job, grammar, longest, 0, &enumerator));
    for (bool found = true;;) {
        token_string term;
        assert_ok(job, grammar_enumerator_next(job, enumerator, &term, &found));
        if (!found)
            return;
        assert_ok(job, grammar_string_text(job, &grammar->letters, term, &text));
        assert_ok(job, intern(job, terms, text.bytes, text.size, &(uint32_t){0}));
    }
}

/* The enumerator reduces terms, and the parser reads tuples, so each is the other's twin. Every
 * grammar's terms are tried on every grammar; they differ in little but the order of variables. */
static void lambda_terms_are_parsed_as_they_are_derived(void **state) {
#define ACG(rules) "%unit lambda\n" rules
    static const char *const texts[] = {
        ACG("S = N (\\x. N (\\y. r x y)) | N (\\x. r x S)\nN = \\p. p c | \\p. q (\\x. p x)"),
        ACG("S = N (\\x. N (\\y. r y x))\nN = \\p. p c | \\p. q (\\x. p x)"),
        ACG("S = q (\\x. q (\\y. V x y))\nV = \\x y. r x y | \\x y. V y (r c x)"),
        ACG("S = N (r c) | N (\\x. N (r x))\nN = \\p. p c | q"),
        ACG("S = T (\\f g. f (g c))\nT = \\k. k (\\x. x) (\\x. x) | \\k. T (\\f g. k (\\x. r c (g "
            "x)) (\\x. f (r x c)))"),
        ACG("S = A (\\x. x) | \\x. A (r x)\nA = \\p. q (\\x. p x) | \\p. A (\\x. q (\\y. p (r x "
            "y)))"),
    };
    enum {
        COUNT = COUNT_OF(texts),
        LONGEST = 11
    };
    educe_job *job = *state;
    educe_grammar *grammars[COUNT];
    interner terms[COUNT] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        list_terms(job, grammars[i] = grammar_from(job, texts[i]), LONGEST, &terms[i]);
        assert_true(terms[i].keys.count >= 3);
    }
    for (size_t i = 0; i < COUNT; i++) {
        educe_checker *checker = NULL;
        assert_ok(job, educe_checker_new(job, grammars[i], &checker));
        for (const interner *tried = terms; tried < terms + COUNT; tried++) {
            for (const interned *term = tried->keys.items;
                 term < tried->keys.items + tried->keys.count; term++) {
                educe_verdict verdict;
                assert_ok(job, educe_checker_check(job, checker, term->bytes, term->size, &verdict,
                                                   NULL));
                if (verdict.accepted !=
                    (intern_find(&terms[i], term->bytes, term->size) != INTERN_NONE))
                    fail_msg("%s is wrong about %s", texts[i], (const char *)term->bytes);
            }
        }
        educe_checker_free(checker);
    }
    for (size_t i = 0; i < COUNT; i++) {
        educe_grammar_free(grammars[i]);
        interner_release(&terms[i]);
    }
}

static void threads_give_the_verdicts_of_one(void **state) {
    enum {
        COUNT = 400,
        LONGEST = 60
    };
    static char letters[COUNT][LONGEST], *trees[COUNT];
    static educe_string inputs[COUNT];
    static educe_verdict verdicts[COUNT];
    educe_job *job = *state;
    rng random = {1};
    for (size_t i = 0; i < COUNT; i++) {
        inputs[i] = (educe_string){letters[i], rng_below(&random, LONGEST)};
        for (size_t at = 0; at < LONGEST; at++)
            letters[i][at] = (char)(rng_below(&random, 30) ? 'a' : "()"[rng_below(&random, 2)]);
    }
    AUTO(grammar_release) educe_grammar *grammar = grammar_from(job, "S = ('a' | '(' S ')')*");
    educe_checker *checker;
    size_t done;
    job->threads = 3;
    assert_ok(job, educe_checker_new(job, grammar, &checker));
    assert_ok(job, educe_checker_check_all(job, checker, inputs, COUNT, verdicts, trees, &done));
    assert_int_equal(done, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        educe_verdict verdict;
        AUTO_FREE char *tree = NULL;
        assert_ok(job, educe_checker_check(job, checker, inputs[i].bytes, inputs[i].size, &verdict,
                                           &tree));
        assert_true(verdicts[i].accepted == verdict.accepted &&
                    verdicts[i].offset == verdict.offset);
        assert_string_equal(verdicts[i].reason, verdict.reason);
        assert_string_equal(trees[i] ? trees[i] : "", tree ? tree : "");
        free(trees[i]);
    }
    educe_job_cancel(job);
    assert_int_equal(educe_checker_check_all(job, checker, inputs, COUNT, verdicts, trees, &done),
                     EDUCE_CANCELLED);
    assert_int_equal(done, 0);
    educe_checker_free(checker);
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(ordinary_grammars_take_linear_work),
                                       JOB_TEST(copies_are_compared_and_not_parsed),
                                       JOB_TEST(a_tree_may_have_any_depth),
                                       JOB_TEST(threads_give_the_verdicts_of_one),
                                       JOB_TEST(a_rejection_says_where_and_what),
                                       JOB_TEST(lambda_terms_are_parsed_as_they_are_derived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
