/* Presenting a grammar keeps its language, and gives names and examples that fit. */
#include "grammar/parse/parser.h"
#include "grammar/tidy/examples.h"
#include "grammar/tidy/present.h"
#include "naive_grammar.h"
#include "support/testing.h"

enum {
    ROUNDS = 150,
    LONGEST = 5
};

/* Flat rules, as a learner would give them, with a copy of some for `break`. */
static const char flat[] = "%skip [ \\n]\n%apart [a-z0-9] [a-z0-9]\n"
                           "a = b*\n"
                           "b = N \"=\" c \";\" | \"if\" c \"then\" a \"end\" | \"while\" c \"do\" "
                           "f \"end\" | \"call\" N e\n"
                           "f = g*\n"
                           "g = N \"=\" c \";\" | \"if\" c \"then\" f \"end\" | \"while\" c \"do\" "
                           "f \"end\" | \"call\" N e"
                           " | \"break\"\n"
                           "c = d ((\"+\" | \"*\" | \"<=\" | \"==\") d)*\n"
                           "d = N | D | Q | \"(\" c \")\" | N e | \"[\" c (\",\" c)* \"]\"\n"
                           "e = \"(\" (c (\",\" c)*)? \")\"\n"
                           "%token N = [a-z]+ - (\"if\" | \"then\" | \"end\" | \"while\" | \"do\" "
                           "| \"call\" | \"break\")\n"
                           "%token D = [0-9]+\n"
                           "%token Q = \"'\" [a-z ]* \"'\"\n";

static void forget_names(educe_grammar *grammar) {
    for (size_t i = 0; i < grammar->nonterminals.count; i++)
        grammar->nonterminals.items[i].name = NULL;
}

static bool accepts(educe_job *job, educe_checker *checker, const char *text, size_t size) {
    educe_verdict verdict;
    assert_ok(job, educe_checker_check(job, checker, text, size, &verdict, NULL));
    return verdict.accepted;
}

/* On all strings of up to LONGEST of these letters. */
static void assert_same_language(educe_job *job, const educe_grammar *first,
                                 const educe_grammar *second, const char *letters) {
    AUTO(grammar_checker_release) educe_checker *ours = NULL;
    AUTO(grammar_checker_release) educe_checker *theirs = NULL;
    size_t base = strlen(letters);
    assert_ok(job, educe_checker_new(job, first, &ours));
    assert_ok(job, educe_checker_new(job, second, &theirs));
    for (size_t size = 0, count = 1; size <= LONGEST; size++, count *= base)
        for (size_t number = 0; number < count; number++) {
            char text[LONGEST];
            for (size_t at = 0, rest = number; at < size; at++, rest /= base)
                text[at] = letters[rest % base];
            if (accepts(job, ours, text, size) != accepts(job, theirs, text, size))
                fail_msg("only one grammar has \"%.*s\"", (int)size, text);
        }
}

static void assert_examples_are_derived(educe_job *job, educe_grammar *grammar) {
    AUTO(example_source_release) example_source source = {0};
    assert_ok(job, example_source_make(job, grammar, &source));
    for (grammar->start = 0; grammar->start < grammar->nonterminals.count; grammar->start++) {
        AUTO(grammar_parser_release) grammar_parser *parser = NULL;
        example shown;
        bool accepted = false;
        assert_true(example_of(&source, grammar->start, &shown));
        assert_ok(job, grammar_parser_new(job, grammar, &parser));
        assert_ok(job, grammar_parser_accepts(job, parser, shown.letters, shown.size, &accepted));
        assert_true(accepted);
    }
}

static void keeps_the_language_of_random_grammars(void **state) {
    static const random_grammar_kind kinds[] = {RANDOM_CONTEXT_FREE, RANDOM_LAYOUT, RANDOM_GLUE};
    educe_job *job = *state;
    rng random = {1};
    for (size_t round = 0; round < ROUNDS * COUNT_OF(kinds); round++) {
        AUTO(grammar_release)
        educe_grammar *plain = random_grammar(job, &random, kinds[round / ROUNDS]);
        AUTO(grammar_release) educe_grammar *presented = NULL;
        /* So that there is something to share. */
        for (size_t i = 0, count = plain->rules.count; i < count && round % 2; i++) {
            grammar_rule copied = plain->rules.items[i];
            copied.head = plain->start;
            if (!plain->nonterminals.items[copied.head].lexical && !copied.child_count &&
                !plain->nonterminals.items[plain->rules.items[i].head].lexical)
                assert_ok(job, grammar_add_rule(job, plain, copied));
        }
        forget_names(plain);
        assert_ok(job, grammar_present(job, plain, &presented));
        assert_ok(job, grammar_validate(job, presented));
        assert_same_language(job, plain, presented, "ab ");
    }
}

static void names_rules_as_a_manual_does(void **state) {
    static const char *const wanted[] = {
        "\nstatement ",   "\nexpression ",           "\nexpression_list ",
        "\noperand ",     "\nstatement_with_break ", "%token NAME ",
        "%token NUMBER ", "%token STRING "};
    educe_job *job = *state;
    AUTO(grammar_release) educe_grammar *plain = grammar_from(job, flat);
    AUTO(grammar_release) educe_grammar *presented = NULL;
    AUTO_FREE text_buffer text = {0};
    forget_names(plain);
    assert_ok(job, grammar_present(job, plain, &presented));
    assert_ok(job, educe_grammar_write(job, presented, text_writer(&text)));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (!strstr(text.bytes, wanted[i]))
            fail_msg("no%s in\n%s", wanted[i], text.bytes);
    /* The copy for `break` shares this alternative with its original. */
    assert_null(strstr(strstr(text.bytes, "\"while\" expression") + 1, "\"while\" expression"));
    assert_same_language(job, plain, presented, "a=1;()");
    assert_examples_are_derived(job, presented);
}

static void tidies_before_a_last_comment(void **state) {
    educe_job *job = *state;
    AUTO(grammar_release)
    educe_grammar *plain = grammar_from(job, "%skip \" \"\n%glue end\nfile = list LAST?\nlist = "
                                             "\"\" | list \"a\"\n%token LAST = \"#\" \"a\"*");
    AUTO(grammar_release) educe_grammar *presented = NULL;
    AUTO_FREE text_buffer text = {0};
    assert_ok(job, grammar_present(job, plain, &presented));
    assert_ok(job, educe_grammar_write(job, presented, text_writer(&text)));
    assert_non_null(strstr(text.bytes, "list = \"a\"*"));
    assert_same_language(job, plain, presented, "a #");
}

static educe_grammar *unnamed;

static educe_status present_unnamed(educe_job *job) {
    AUTO(grammar_release) educe_grammar *presented = NULL;
    return grammar_present(job, unnamed, &presented);
}

static void survives_failing_allocations(void **state) {
    unnamed = grammar_from(*state, flat);
    forget_names(unnamed);
    testing_fail_each_allocation(*state, present_unnamed);
    educe_grammar_free(unnamed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(keeps_the_language_of_random_grammars),
        JOB_TEST(names_rules_as_a_manual_does),
        JOB_TEST(tidies_before_a_last_comment),
        JOB_TEST(survives_failing_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
