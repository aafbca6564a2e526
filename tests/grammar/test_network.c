/* The network method of the auto learner against teachers, and its parser and its export against
 * each other on random networks. */
#include "grammar/auto/finish.h"
#include "grammar/auto/network/export.h"
#include "grammar/auto/network/grow.h"
#include "grammar/auto/network/links.h"
#include "grammar/auto/network/parse.h"
#include "grammar/auto/turn.h"
#include "support/learning_fixtures.h"

#include <strings.h>

enum {
    UNSEEN = 300,
    CHAIN_LETTERS = 61, /* but for spaces */
    RANDOM_NETWORKS = 60,
    LONGEST_COMPARED = 5
};

/* Nesting by keywords, a token that only loops may hold, comments and escapes. */
static const char blocks[] =
    "%skip [ \\n] | \"--\" [ -~]* \"\\n\"\n"
    "%apart [a-z0-9] [a-z0-9]\n"
    "%apart [\\-] [\\-]\n"
    "block = (simple | \"if\" sum \"then\" block \"end\")*\n"
    "body = (simple | \"break\" | \"if\" sum \"then\" body \"end\")*\n"
    "simple = NAME \"=\" sum | \"while\" sum \"do\" body \"end\"\n"
    "sum = term ([+*/<] term)*\n"
    "term = NUMBER | STRING | NAME | \"(\" sum \")\" | \"[\" (sum (\",\" sum)*)? \"]\"\n"
    "%token NUMBER = [0-9]+\n"
    "%token STRING = \"'\" ([ -&(-\\[\\]-~] | \"\\\\\" ['\\\\n])* \"'\"\n"
    "%token NAME = [a-z]+ - (\"if\" | \"then\" | \"end\" | \"while\" | \"do\" | \"break\")\n";

static const char block_samples[] =
    "x = 1;y = (a + 2) * b  z = 'it\\'s';-- counts\nwhile n < 10 do n = n / 2 end;"
    "if done then list = [1, [], (x * [y] + 'z')] end;"
    "while 1 do x = 2 if x then if y then break end end end";

/* Line ends that matter, a dangling `else`, and keywords in any case. */
static const char lines[] = "%skip \" \"\n"
                            "%apart [A-Za-z0-9] [A-Za-z0-9]\n"
                            "program = statement+\n"
                            "statement = PUT sum \"\\n\" | \"{\" program? \"}\" | IF \"(\" sum "
                            "\")\" statement (ELSE statement)?\n"
                            "sum = term ([+\\-*%] term)*\n"
                            "term = NUMBER | \"(\" sum \")\"\n"
                            "%token NUMBER = [0-9]+\n"
                            "%token PUT = [Pp] [Uu] [Tt]\n"
                            "%token IF = [Ii] [Ff]\n"
                            "%token ELSE = [Ee] [Ll] [Ss] [Ee]\n";

static const char line_samples[] =
    "put 1\n;PUT 2 + (3 * 4)\nput 5 % 6 - 7\n;if (1 - (2)) put 3\nelse put 4\n;"
    "{ if (1) { put 2\nput 3\n} };If (1) {} else if (2) put 3\n";

/* Long quotes, and a comment that the end of the input closes. */
static const char texts[] =
    "%skip [ \\n] | COMMENT \"\\n\"\n"
    "%apart [a-z0-9] [a-z0-9]\n"
    "file = (NAME \"=\" sum)* COMMENT?\n"
    "sum = term ([+*] term)*\n"
    "term = NUMBER | NAME | TEXT | \"(\" sum \")\"\n"
    "%token COMMENT = \"#\" [ -~]*\n"
    "%token NUMBER = (\"0\" | [1-9] [0-9]*) (\".\" [0-9]+)?\n"
    "%token TEXT = \"\\\"\\\"\\\"\" [ !#-~]* \"\\\"\\\"\\\"\" | \"[[\" [\\n -Z^-~]* \"]]\"\n"
    "%token NAME = [a-z]+\n";

#define TEN_LINES "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n"

static const char text_samples[] =
    "x = 1 + y;# first\ny = (a + 2) * b  z = \"\"\"a, b!\"\"\";a = (1.5 * (c)) # last;"
    "b = (d) c = [[" TEN_LINES TEN_LINES TEN_LINES TEN_LINES TEN_LINES "]]";

typedef struct {
    educe_grammar *teacher;
    educe_samples *samples;
    fixture_judge judge;
    educe_oracle *oracle;
    contest_entry result;
} lesson;

static void lesson_release(lesson *given) {
    contest_entry_release(&given->result);
    educe_oracle_free(given->oracle);
    educe_checker_free(given->judge.checker);
    educe_samples_free(given->samples);
    educe_grammar_free(given->teacher);
}

static void prepare(educe_job *job, const char *teacher, const char *samples, lesson *given) {
    given->teacher = fixture_grammar(job, teacher);
    assert_ok(job, fixture_samples(job, samples, &given->samples));
    assert_ok(job, educe_checker_new(job, given->teacher, &given->judge.checker));
    assert_ok(job,
              educe_oracle_new(
                  job, &(educe_oracle_options){.query = fixture_ask_judge, .user = &given->judge},
                  &given->oracle));
}

static educe_status learn(educe_job *job, lesson *given, educe_grammar_learn_options options) {
    AUTO_FREE string_list samples = {0}, negatives = {0};
    TRY(strings_add_samples(job, &samples, given->samples));
    TRY(strings_add_samples(job, &negatives, options.negatives));
    strings_sort_distinct(&samples);
    contest_task task = {.samples = samples,
                         .oracle = given->oracle,
                         .negatives = negatives,
                         .start = options.start};
    AUTO(contest_outcome_release) contest_outcome outcome = {0};
    turn_plan plan = {.method = &network_method,
                      .task = &task,
                      .probes = samples,
                      .budget = {options.max_queries ? options.max_queries : 100000}};
    educe_status status = turn_take(job, &plan, &outcome);
    given->result = outcome.best;
    outcome.best = (contest_entry){0};
    if (given->result.grammar)
        TRY(auto_list_unexplained(job, given->result.grammar, &given->result.unexplained));
    return status;
}

static size_t count_outside(educe_job *job, const educe_grammar *source,
                            const educe_grammar *judge) {
    AUTO(fixture_release_samples)
    educe_samples *strings =
        fixture_strings(job, source, (educe_generate_options){.count = UNSEEN, .seed = 7});
    return fixture_count_rejected(job, judge, strings);
}

static void assert_learns(educe_job *job, const char *teacher, const char *samples) {
    AUTO(lesson_release) lesson given = {0};
    prepare(job, teacher, samples, &given);
    assert_ok(job, learn(job, &given, (educe_grammar_learn_options){0}));
    assert_non_null(given.result.grammar);
    assert_int_equal(given.result.unexplained.count, 0);
    assert_int_equal(count_outside(job, given.teacher, given.result.grammar), 0);
    assert_int_equal(count_outside(job, given.result.grammar, given.teacher), 0);
}

static void learns_blocks_and_where_break_may_stand(void **state) {
    assert_learns(*state, blocks, block_samples);
}

static void learns_line_ends_and_a_dangling_else(void **state) {
    assert_learns(*state, lines, line_samples);
}

/* No sample has a string or a fraction in a sum, or a comment that is both last and empty. */
static void learns_long_texts_and_a_last_comment(void **state) {
    educe_job *job = *state;
    AUTO(lesson_release) lesson given = {0};
    prepare(job, texts, text_samples, &given);
    assert_ok(job, learn(job, &given, (educe_grammar_learn_options){0}));
    assert_int_equal(given.result.unexplained.count, 0);
    assert_true(
        fixture_accepts(job, given.result.grammar, "x = (\"\"\"new\"\"\" + 0.5) * [[b]] #"));
    assert_false(fixture_accepts(job, given.result.grammar, "x = 1 + # y"));
    assert_int_equal(count_outside(job, given.result.grammar, given.teacher), 0);
}

static void declines_a_language_without_gaps(void **state) {
    AUTO(lesson_release) lesson given = {0};
    prepare(*state, "s = \"(\" s* \")\"", "();(()())", &given);
    assert_ok((educe_job *)*state, learn(*state, &given, (educe_grammar_learn_options){0}));
    assert_null(given.result.grammar);
}

/* The new sample shows neither lists nor strings. */
static void keeps_the_language_of_a_saved_grammar(void **state) {
    educe_job *job = *state;
    AUTO(lesson_release) lesson given = {0};
    prepare(job, blocks, "while a do b = c end", &given);
    assert_ok(job, learn(job, &given, (educe_grammar_learn_options){.start = given.teacher}));
    assert_true(fixture_accepts(job, given.result.grammar, "if [1, 'a'] then x = (2 + y) end"));
    assert_false(fixture_accepts(job, given.result.grammar, "x = [1,]"));
}

/* So few queries cannot learn the saved language again. */
static void loses_nothing_of_a_saved_grammar(void **state) {
    educe_job *job = *state;
    size_t grammars = 0;
    for (uint64_t budget = 1000; budget < 4000; budget += 500) {
        AUTO(lesson_release) lesson given = {0};
        prepare(job, blocks, "while a do b = c end", &given);
        assert_ok(job, learn(job, &given,
                             (educe_grammar_learn_options){.start = given.teacher,
                                                           .max_queries = budget}));
        grammars += given.result.grammar != NULL;
        if (given.result.grammar)
            assert_in_range(count_outside(job, given.teacher, given.result.grammar), 0,
                            UNSEEN / 50);
    }
    assert_true(grammars);
}

#define CHAIN "if (1) put 1\nelse if (1) put 1\nelse if (1) put 1\nelse if (1) put 1\nelse put 1\n"

/* As if a parser's stack had overflowed, in a way that no test of the learner's own would find. */
static educe_status refuse_chain(void *user, const char *bytes, size_t size, bool *accepted) {
    size_t branches = 0, letters = 0;
    for (size_t i = 0; i < size; i++) {
        branches += !strncasecmp(bytes + i, "else", 4);
        letters += bytes[i] != ' ';
    }
    TRY(fixture_ask_judge(user, bytes, size, accepted));
    *accepted &= branches != 4 || letters != CHAIN_LETTERS;
    return EDUCE_OK;
}

static void repairs_for_a_negative_example(void **state) {
    educe_job *job = *state;
    AUTO(fixture_release_samples) educe_samples *negatives = NULL;
    assert_ok(job, fixture_samples(job, CHAIN, &negatives));
    for (int is_given = 0; is_given < 2; is_given++) {
        AUTO(lesson_release) lesson given = {0};
        prepare(job, lines, line_samples, &given);
        educe_oracle_free(given.oracle);
        assert_ok(job,
                  educe_oracle_new(
                      job, &(educe_oracle_options){.query = refuse_chain, .user = &given.judge},
                      &given.oracle));
        assert_ok(job,
                  learn(job, &given,
                        (educe_grammar_learn_options){.negatives = is_given ? negatives : NULL}));
        assert_int_equal(fixture_accepts(job, given.result.grammar, CHAIN), !is_given);
        assert_int_equal(fixture_count_rejected(job, given.result.grammar, given.samples), 0);
    }
}

static void stops_anywhere_with_a_grammar_or_none(void **state) {
    educe_job *job = *state;
    size_t grammars = 0;
    for (size_t queries = 20; queries < 4000; queries += queries / 3) {
        AUTO(lesson_release) lesson given = {0};
        prepare(job, blocks, block_samples, &given);
        given.judge = (fixture_judge){educe_job_new(), given.judge.checker, queries};
        educe_status status = learn(given.judge.job, &given, (educe_grammar_learn_options){0});
        assert_int_equal(status, given.judge.queries_left ? EDUCE_OK : EDUCE_CANCELLED);
        if (given.result.grammar && ++grammars)
            assert_int_equal(fixture_count_rejected(job, given.result.grammar, given.samples), 0);
        educe_job_free(given.judge.job);
    }
    assert_true(grammars > 0);
}

static educe_status is_spaced_pair(void *user, const char *bytes, size_t size, bool *accepted) {
    size_t opened = 0, closed = 0;
    (void)user;
    *accepted = true;
    for (size_t i = 0; i < size; i++) {
        *accepted &= bytes[i] == ' ' || bytes[i] == ')' || (bytes[i] == '(' && !closed);
        opened += bytes[i] == '(';
        closed += bytes[i] == ')';
    }
    *accepted &= opened && opened == closed;
    return EDUCE_OK;
}

static educe_status learn_spaced_pairs(educe_job *job) {
    AUTO(lesson_release) lesson given = {0};
    TRY(fixture_samples(job, "( ( ( ) ) )", &given.samples));
    TRY(educe_oracle_new(job, &(educe_oracle_options){.query = is_spaced_pair}, &given.oracle));
    TRY(learn(job, &given, (educe_grammar_learn_options){.max_queries = 60}));
    assert_non_null(given.result.grammar);
    return EDUCE_OK;
}

static void survives_failing_allocations(void **state) {
    testing_fail_each_allocation(*state, learn_spaced_pairs);
}

#define TOKENS "ab()"

/* A module calls only later ones from its root, so that none begins with itself. */
static void grow_at_random(network *net, module *m, rng *random) {
    for (size_t step = 0; step < 12; step++) {
        size_t from = rng_below(random, m->node_count),
               callee = rng_below(random, net->module_count);
        bool calls = !rng_below(random, 3) && (from != ROOT || callee > m->number);
        if (from == END)
            continue;
        size_t child = network_add_edge(
            net, m, from, calls ? FIRST_CALL + callee : rng_below(random, strlen(TOKENS)));
        m->nodes[child].bans = calls && !rng_below(random, 3);
        m->nodes[child].lifts = !rng_below(random, 6);
        for (size_t links = rng_below(random, 3); links--;)
            network_add_link(m, child,
                             rng_below(random, 2) ? rng_below(random, 2)
                                                  : rng_below(random, m->node_count));
    }
}

static size_t compare_all(educe_job *job, network *net, educe_checker *checker, word_room *phrase) {
    char text[LONGEST_COMPARED];
    educe_verdict answer;
    for (size_t i = 0; i < phrase->size; i++)
        text[i] = TOKENS[phrase->at[i]];
    assert_ok(job, educe_checker_check(job, checker, text, phrase->size, &answer, NULL));
    assert_int_equal(answer.accepted, network_parses(net, net->modules[0], room_word(phrase), 0));
    size_t accepted = answer.accepted;
    for (size_t token = 0; token < strlen(TOKENS) && phrase->size < LONGEST_COMPARED; token++) {
        room_add_letter(phrase, token);
        accepted += compare_all(job, net, checker, phrase);
        phrase->size--;
    }
    return accepted;
}

static size_t check_random_network(educe_job *job, uint64_t seed) {
    inquiry asking = {.job = job, .seed = seed};
    AUTO(auto_learner_release) learner l = {0};
    AUTO(lexicon_release) lexicon lex = {.learner = &l};
    AUTO(network_release)
    network net = {.learner = &l, .lex = &lex, .scoped_count = 1, .scope_bits = {1}};
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    assert_ok(job, auto_learner_start(&l, &asking));
    assert_ok(job, network_parser_new(job, &net.parser));
    l.model->layout.common = GAP_SPACE;
    for (size_t token = 0; token < strlen(TOKENS); token++)
        lex.types[lexicon_add_type(&lex, TOKEN_LITERAL,
                                   word_part(word_of(TOKENS), token, token + 1))]
            .count = 1;
    net.openers = byteset_of(2);
    net.closing = byteset_of(net.closers[2] = 3);
    for (size_t i = 0; i < 3; i++)
        network_add_module(&net, (context){0}, word_of("\1"));
    for (size_t i = 0; i < net.module_count; i++)
        grow_at_random(&net, net.modules[i], &l.random);
    assert_ok(job, network_export(job, &net, seed % 2, &grammar));
    educe_checker *checker = NULL;
    assert_ok(job, educe_checker_new(job, grammar, &checker));
    size_t accepted = compare_all(job, &net, checker, &(word_room){.size = 0});
    educe_checker_free(checker);
    assert_ok(job, l.status);
    return accepted;
}

static void export_agrees_with_the_parser(void **state) {
    size_t accepted = 0;
    for (uint64_t seed = 0; seed < RANDOM_NETWORKS; seed++)
        accepted += check_random_network(*state, seed);
    assert_true(accepted > 10 * RANDOM_NETWORKS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(learns_blocks_and_where_break_may_stand),
        JOB_TEST(learns_line_ends_and_a_dangling_else),
        JOB_TEST(learns_long_texts_and_a_last_comment),
        JOB_TEST(declines_a_language_without_gaps),
        JOB_TEST(keeps_the_language_of_a_saved_grammar),
        JOB_TEST(loses_nothing_of_a_saved_grammar),
        JOB_TEST(repairs_for_a_negative_example),
        JOB_TEST(stops_anywhere_with_a_grammar_or_none),
        JOB_TEST(survives_failing_allocations),
        JOB_TEST(export_agrees_with_the_parser),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
