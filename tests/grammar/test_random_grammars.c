/* Everything that reads or rewrites a grammar, against parsing by decomposition on all short
 * strings of random grammars. EDUCE_TEST_ROUNDS sets how many grammars of each kind. */
#include "grammar/generate/generate.h"
#include "grammar/lower/lower.h"
#include "grammar/parse/parser.h"
#include "grammar/tidy/tidy.h"
#include "naive_grammar.h"
#include "support/testing.h"

enum {
    USUAL_ROUNDS = 60,
    LONGEST = 5,
    MOST_WORDS = 400
};

typedef struct {
    uint32_t tokens[LONGEST];
    size_t count;
    bool is_member;
} word;

/* A grammar, and all short words by length and then in the order of their letters. */
typedef struct {
    educe_job *job;
    random_grammar_kind kind;
    educe_grammar *grammar;
    word words[MOST_WORDS];
    size_t count, members;
} subject;

static char *text_of(educe_job *job, const educe_grammar *grammar) {
    text_buffer text = {0};
    assert_ok(job, educe_grammar_write(job, grammar, text_writer(&text)));
    return text.bytes;
}

static void fail_on(const subject *tested, const educe_grammar *derived, const char *problem,
                    token_string string) {
    text_buffer text = {0};
    alphabet_decode(&tested->grammar->letters, string.tokens, string.count, &text);
    fail_msg("%s: \"%s\"\n%s\n%s", problem, text.bytes ? text.bytes : "",
             text_of(tested->job, tested->grammar),
             derived && !grammar_validate(tested->job, derived) ? text_of(tested->job, derived)
                                                                : "");
}

static token_string string_of(const word *listed) {
    return (token_string){listed->tokens, listed->count};
}

static void list_words(subject *tested) {
    const char *letters = tested->kind >= RANDOM_LAYOUT ? " ab" : "ab";
    size_t longest = tested->kind >= RANDOM_LAYOUT ? LONGEST - 1 : LONGEST;
    tested->count = 1;
    for (size_t i = 0; i < tested->count; i++) {
        word *shorter = &tested->words[i];
        shorter->is_member =
            naive_grammar_accepts(tested->job, tested->grammar, shorter->tokens, shorter->count);
        tested->members += shorter->is_member;
        for (const char *letter = letters; *letter && shorter->count < longest; letter++) {
            word *longer = &tested->words[tested->count++];
            *longer = *shorter;
            longer->tokens[longer->count++] = (uint8_t)*letter;
        }
    }
}

static void assert_same_language(const subject *tested, const educe_grammar *derived,
                                 const char *what) {
    AUTO(grammar_parser_release) grammar_parser *parser = NULL;
    assert_ok(tested->job, grammar_parser_new(tested->job, derived, &parser));
    for (const word *next = tested->words; next < tested->words + tested->count; next++) {
        bool accepted = false;
        assert_ok(tested->job, grammar_parser_accepts(tested->job, parser, next->tokens,
                                                      next->count, &accepted));
        if (accepted != next->is_member)
            fail_on(tested, derived, what, string_of(next));
    }
}

/* Without tuples, conjunction and gaps, the literals of a tree spell its input. */
static void check_trees(const subject *tested) {
    educe_checker *checker = NULL;
    assert_ok(tested->job, educe_checker_new(tested->job, tested->grammar, &checker));
    for (const word *next = tested->words; next < tested->words + tested->count; next++) {
        char input[LONGEST + 1] = "", spelled[LONGEST + 1] = "";
        for (size_t i = 0; i < next->count; i++)
            input[i] = (char)next->tokens[i];
        educe_verdict verdict;
        AUTO_FREE char *tree = NULL;
        assert_ok(tested->job,
                  educe_checker_check(tested->job, checker, input, next->count, &verdict, &tree));
        assert_int_equal(verdict.accepted, next->is_member);
        assert_int_equal(tree != NULL, next->is_member);
        assert_true(verdict.accepted || (verdict.offset <= next->count && verdict.reason[0]));
        if (!tree || tested->kind > RANDOM_RIGHT_LINEAR)
            continue;
        for (size_t i = 0, size = 0, quotes = 0; tree[i]; i++)
            if (tree[i] == '"' ? !++quotes : quotes % 2 && size < LONGEST)
                spelled[size++] = tree[i];
        assert_string_equal(spelled, input);
    }
    educe_checker_free(checker);
}

static void check_enumerator(const subject *tested) {
    AUTO(grammar_enumerator_release) grammar_enumerator *enumerator = NULL;
    educe_job *job = tested->job;
    assert_ok(job, grammar_enumerator_new(job, tested->grammar,
                                          tested->words[tested->count - 1].count, 0, &enumerator));
    token_string string;
    bool found = false;
    for (const word *next = tested->words; next < tested->words + tested->count; next++) {
        if (!next->is_member)
            continue;
        assert_ok(job, grammar_enumerator_next(job, enumerator, &string, &found));
        if (!found || string.count != next->count ||
            memcmp(string.tokens, next->tokens, next->count * sizeof *next->tokens) != 0)
            fail_on(tested, NULL, "not listed in its place", string_of(next));
    }
    assert_ok(job, grammar_enumerator_next(job, enumerator, &string, &found));
    if (found)
        fail_on(tested, NULL, "listed wrongly", string);
}

static void check_sampler(const subject *tested, size_t max_length) {
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    AUTO(grammar_parser_release) grammar_parser *parser = NULL;
    educe_job *job = tested->job;
    assert_ok(job, grammar_sampler_new(job, tested->grammar, 1, max_length, &sampler));
    assert_ok(job, grammar_parser_new(job, tested->grammar, &parser));
    bool covering = true, accepted = false;
    for (int left = 5; left; left -= !covering) {
        token_string string;
        assert_ok(job, grammar_sampler_cover(job, sampler, &string, &covering));
        if (!covering)
            assert_ok(job, grammar_sampler_next(job, sampler, &string));
        assert_ok(job, grammar_parser_accepts(job, parser, string.tokens, string.count, &accepted));
        if (!accepted || string.count > max_length)
            fail_on(tested, NULL, "generated wrongly", string);
    }
}

static void check_text(const subject *tested, const educe_grammar *grammar) {
    AUTO_FREE char *text = text_of(tested->job, grammar);
    AUTO(grammar_release) educe_grammar *read = NULL;
    if (educe_grammar_read(tested->job, NULL, text, strlen(text), &read) != EDUCE_OK)
        fail_msg("%s\n%s", tested->job->error.message, text);
    assert_same_language(tested, read, "changed by writing and reading");
}

static void check_tidy(const subject *tested) {
    AUTO(grammar_release) educe_grammar *tidied = NULL;
    assert_ok(tested->job, educe_grammar_tidy(tested->job, tested->grammar, &tidied));
    assert_ok(tested->job, grammar_validate(tested->job, tidied));
    assert_same_language(tested, tidied, "changed by tidying");
    check_text(tested, tidied);
}

/* A top-down parser must neither recur nor loop without reading a letter. */
static void assert_descends(const educe_grammar *grammar, const uint32_t *lengths, uint32_t head,
                            size_t depth) {
    assert_true(depth <= grammar->nonterminals.count);
    for (const grammar_rule *rule = grammar->rules.items;
         rule < grammar->rules.items + grammar->rules.count; rule++) {
        bool is_first = true;
        for (size_t i = 0; rule->head == head && i < rule->item_count; i++) {
            grammar_item item = rule->items[i];
            bool is_empty = item.kind == ITEM_CALL && !lengths[item.value];
            assert_false(is_empty && item.repeat & REPEAT_PLUS);
            if (is_first && item.kind == ITEM_CALL)
                assert_descends(grammar, lengths, item.value, depth + 1);
            is_first &= is_empty || item.repeat & REPEAT_OPTIONAL;
        }
    }
}

static void check_plain_forms(const subject *tested) {
    educe_job *job = tested->job;
    AUTO(grammar_release) educe_grammar *plain = NULL;
    AUTO(grammar_release) educe_grammar *tidied = NULL;
    AUTO(grammar_release) educe_grammar *descending = NULL;
    AUTO_FREE uint32_t *lengths = NULL;
    assert_ok(job, grammar_make_plain(job, tested->grammar, &plain));
    assert_same_language(tested, plain, "changed by spelling out");
    assert_ok(job, educe_grammar_tidy(job, plain, &tidied));
    assert_ok(job, grammar_remove_left_recursion(job, tidied));
    assert_ok(job, grammar_tidy_lightly(job, tidied, &descending));
    assert_same_language(tested, descending, "changed by removing left recursion");
    assert_ok(job, grammar_least_costs(job, descending, COST_LENGTH, &lengths));
    for (uint32_t head = 0;
         head < descending->nonterminals.count && descending->nonterminals.count < 30; head++)
        assert_descends(descending, lengths, head, 0);
}

static void check_compare(const subject *first, const subject *second) {
    size_t at = 0, longest = first->words[first->count - 1].count;
    while (at < first->count && first->words[at].is_member == second->words[at].is_member)
        at++;
    if (at == first->count && first->kind != RANDOM_RIGHT_LINEAR)
        return;
    educe_comparison result;
    assert_ok(first->job,
              educe_grammar_compare(first->job, first->grammar, second->grammar, NULL, &result));
    assert_true(result.exact);
    if (at == first->count) {
        assert_true(!result.difference || result.difference_size > longest);
    } else {
        uint32_t tokens[LONGEST];
        assert_int_equal(result.difference_size, first->words[at].count);
        for (size_t i = 0; i < result.difference_size; i++)
            tokens[i] = (uint8_t)result.difference[i];
        assert_int_equal(
            naive_grammar_accepts(first->job, first->grammar, tokens, result.difference_size),
            result.in_first);
        assert_int_equal(
            naive_grammar_accepts(first->job, second->grammar, tokens, result.difference_size),
            !result.in_first);
    }
    educe_free(result.difference);
}

static void check_kind(educe_job *job, random_grammar_kind kind) {
    const char *setting = getenv("EDUCE_TEST_ROUNDS");
    size_t rounds = setting ? strtoul(setting, NULL, 10) : USUAL_ROUNDS, varied = 0;
    subject previous = {0};
    for (size_t round = 0; round < rounds; round++) {
        subject tested = {job, kind,
                          .grammar = random_grammar(job, &(rng){hash_u64(round) + kind}, kind)};
        list_words(&tested);
        varied += tested.members > 2 && tested.members < tested.count;
        assert_same_language(&tested, tested.grammar, "parsed wrongly");
        check_trees(&tested);
        check_enumerator(&tested);
        if (tested.members)
            check_sampler(&tested, round % 2 ? LONGEST : 2 * LONGEST);
        check_text(&tested, tested.grammar);
        check_tidy(&tested);
        if (kind <= RANDOM_RIGHT_LINEAR || kind >= RANDOM_LAYOUT)
            check_plain_forms(&tested);
        if (round)
            check_compare(&previous, &tested);
        educe_grammar_free(previous.grammar);
        previous = tested;
    }
    educe_grammar_free(previous.grammar);
    assert_true(varied >= rounds / 6);
}

#define KIND_TEST(name, kind)                                                                      \
    static void name(void **state) {                                                               \
        check_kind(*state, kind);                                                                  \
    }

KIND_TEST(context_free, RANDOM_CONTEXT_FREE)
KIND_TEST(right_linear, RANDOM_RIGHT_LINEAR)
KIND_TEST(tuples, RANDOM_TUPLES)
KIND_TEST(copying, RANDOM_COPYING)
KIND_TEST(conjunctive, RANDOM_CONJUNCTIVE)
KIND_TEST(layout, RANDOM_LAYOUT)
KIND_TEST(glue, RANDOM_GLUE)

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(context_free), JOB_TEST(right_linear), JOB_TEST(tuples), JOB_TEST(copying),
        JOB_TEST(conjunctive),  JOB_TEST(layout),       JOB_TEST(glue)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
