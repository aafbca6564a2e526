/* Each formalism beyond the table of targets, and what holds for all signatures. */
#include "grammar/signatures/signature.h"
#include "support/learning_fixtures.h"

static const char ANBN[] = "S = \"a\" S? \"b\"";
static const char ANBNCN[] = "S(u v w) <- A(u, v, w)\n"
                             "A(\"a\" u, \"b\" v, \"c\" w) <- A(u, v, w)\n"
                             "A(\"a\", \"b\", \"c\")";
static const char TWIN_BRANCHES[] = "%unit tree\n"
                                    "S -> A(e, e)\n"
                                    "A(x1, x2) -> f(x1, x2) | A(g(x1), h(x2))";
static const char LOGICAL_FORMS[] =
    "%unit lambda\n"
    "S = NP (\\x. VP x)\n"
    "VP = \\x. walks x | \\x. NP (\\y. loves x y)\n"
    "NP = \\p. p john | \\p. every man (\\x. p x) | \\p. some man (\\x. p x)";

static void learns(educe_job *job, const char *language, const char *samples,
                   educe_grammar_learn_options options, size_t max_length) {
    AUTO(grammar_release) educe_grammar *target = fixture_grammar(job, language);
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    AUTO_FREE text_buffer text = {0};
    options.teacher = target;
    assert_ok(job, fixture_learn(job, samples, options, &result));
    assert_string_equal(result->reason, "");
    assert_int_equal(result->samples_covered, result->samples);
    assert_ok(job, educe_grammar_write(job, result->grammar, text_writer(&text)));
    AUTO(grammar_release) educe_grammar *reloaded = fixture_grammar(job, text.bytes);
    fixture_assert_same(job, target, reloaded, max_length);
}

#define WITH(learner_name, formalism_name, ...)                                                    \
    (educe_grammar_learn_options) {                                                                \
        .learner = learner_name, .formalism = formalism_name, __VA_ARGS__                          \
    }

static void tuples_of_any_dimension_and_rank(void **state) {
    learns(*state, ANBNCN, "abc;aabbcc", WITH("primal", "mcfg:2,1", .verify = true), 18);
    learns(*state, ANBN, "ab;aabb", WITH("primal", "mcfg:1,3", .verify = true), 16);
    learns(*state,
           "S(u \"-\" v \"+\" w) <- A(u, v, w)\nA(\"a\" u, \"b\" v, \"c\" w) <- A(u, v, w)\n"
           "A(\"x\", \"y\", \"z\")",
           "x-y+z;ax-by+cz", WITH("substitutable", "mcfg:3"), 17);
}

static void copying_in_strings(void **state) {
    const char *language = "S(w \"#\" w) <- W(w)\nW = \"c\" | \"a\" W \"b\"";
    learns(*state, language, "c#c;acb#acb", WITH("dual", "pmcfg:1", .verify = true), 20);
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    assert_ok((educe_job *)*state,
              fixture_learn(*state, "x#x;y#y;<x>", WITH("substitutable-dual", "pmcfg:1"), &result));
    assert_true(fixture_accepts(*state, result->grammar, "<y>"));
    assert_false(fixture_accepts(*state, result->grammar, "<z>"));
}

static void regular_trees_in_three_notations(void **state) {
    learns(*state, "%unit tree\nS -> e | f(S, g(S), e)", "e;f(e,g(e),e)", WITH("primal", "tree:0"),
           20);
    learns(*state, "%unit penn\nS -> s(N, v(runs))\nN -> n(dog) | n(big, N)",
           "(s (n dog) (v runs));(s (n big (n dog)) (v runs))", WITH("substitutable", "tree:0"),
           20);
    learns(*state, "%unit xml\nS -> item | list(S) | list(S, S)",
           "<item/>;<list><item/></list>;<list><item/><item/></list>", WITH("dual", "tree:0"), 9);
}

static void trees_with_copying(void **state) {
    const char *perfect = "%unit tree\nS -> e\nS(\"f\"/2 x x) <- S(x)";
    learns(*state, perfect, "e;f(e,e);f(f(e,e),f(e,e))", WITH("primal", "ptree:2"), 63);
    learns(*state, perfect, "e;f(e,e);f(f(e,e),f(e,e))", WITH("dual", "ptree:2"), 63);
}

static void lambda_terms_with_binders(void **state) {
    const char *samples = "walks john;every man (\\x. walks x);some man (\\x. loves x john);"
                          "every man (\\x. some man (\\y. loves x y));loves john john";
    learns(*state, LOGICAL_FORMS, samples, WITH("congruential", "acg:3"), 12);
    learns(*state, "%unit lambda\nS = p | not S | all (\\x. B x)\nB = \\x. q x | \\x. and S (B x)",
           "p;not p;all (\\x. q x);all (\\x. and p (q x))", WITH("primal", "acg:3", .verify = true),
           10);
}

static void bound_variables_take_arguments(void **state) {
    static const char *const languages[] = {
        "%unit lambda\nS = f (\\h. h (\\x. G x) S) | c\nG = \\x. g x | \\x. g (G x)",
        "%unit lambda\nS = \\p. A (p c)\nA = \\x. a x | \\x. a (A (b x))",
        ("%unit lambda\nS = VP N\nN = john | mary\n"
         "VP = \\x. walks x | \\x. seeks (\\p. p N) x | \\x. seeks (\\p. all (\\y. p y)) x")};
    static const char *const samples[] = {"c", "\\p. a (p c)", "walks john"};
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        learns(*state, languages[i], samples[i], WITH("congruential", "acg", .check_length = 8), 9);
}

static void atomic_types_are_as_many_as_the_terms_allow(void **state) {
    static const char *const cases[][2] = {
        {"walks john;all (\\x. walks x);all (\\x. not (walks x));not (walks john)", " : e -> t = "},
        {"f (g a);f (f (g (g a)));g (f (g (f a)));f (g (f (g a)))", "S = "},
        {"f a;f a a;f (f a) a", "S = "}};
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(fixture_release_result) educe_grammar_result *result = NULL;
        AUTO_FREE text_buffer text = {0};
        assert_ok(job, fixture_learn(job, cases[i][0], WITH("substitutable", "acg:3", ), &result));
        assert_ok(job, educe_grammar_write(job, result->grammar, text_writer(&text)));
        if (!strstr(text.bytes, cases[i][1]))
            fail_msg("%s", text.bytes);
        educe_grammar_free(fixture_grammar(job, text.bytes));
    }
}

static void acgs_of_strings_and_trees(void **state) {
    learns(*state, TWIN_BRANCHES, "f(e,e);f(g(e),h(e))", WITH("primal", "acg"), 21);
    learns(*state, ANBNCN, "aabbcc;aaabbbccc", WITH("primal", "acg"), 18);
    learns(*state, "%unit lambda\nS = \\z. A z\nA = \\z. c z | \\z. a (A (b z))",
           "\\z. c z;\\z. a (c (b z))", WITH("substitutable", "acg"), 15);
    learns(*state,
           "%unit lambda\nS = A (\\y. m y) e\n"
           "A = \\k z. x (k (w z)) | \\k z. a (A (\\y. b (k (c y))) (d z))",
           "x (m (w e));a (x (b (m (c (w (d e))))))", WITH("substitutable", "acg"), 16);
}

static void refined_tuples_keep_apart_what_plain_ones_merge(void **state) {
    educe_job *job = *state;
    learns(job, ANBN, "ab;aabb", WITH("substitutable", "mcfg:1/1,1"), 20);
    learns(job, ANBN, "ab;aabb", WITH("primal", "cfg/1,0", .verify = true), 20);
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    assert_ok(job, fixture_learn(job, "ab;aabb", WITH("substitutable", "mcfg:1"), &result));
    assert_true(fixture_accepts(job, result->grammar, "aababb"));
}

static void a_union_learns_what_either_member_does(void **state) {
    learns(*state, ANBN, "ab;aabb", WITH("context-deterministic", "regular+cfg"), 20);
    learns(*state, ANBN, "ab;aabb", WITH("substitutable", "kl:1,1+regular/2,2"), 20);
}

static void the_empty_string_is_a_value_only_if_it_is_a_sample(void **state) {
    learns(*state, "S = \"a\"+", "a;aa", WITH("substitutable", "cfg"), 9);
    learns(*state, "S = \"a\"*", "a;aa;", WITH("substitutable", "cfg"), 9);
    learns(*state, "S = (\"a\" S \"b\")*", "ab", WITH("congruential", "cfg"), 12);
    learns(*state, "S = (\"a\" S \"b\")?", ";ab;aabb",
           WITH("dual", "mcfg:1", .k = 2, .verify = true), 12);
}

static void bounds_keep_a_long_sample_tractable(void **state) {
    char sample[401] = {0};
    memset(sample, 'a', 200);
    sample[200] = 'c';
    memset(sample + 201, 'b', 199);
    learns(*state, "S = \"ac\" | \"a\" S \"b\"", sample, WITH("dual", "cfg", .max_context = 3), 30);
}

typedef struct {
    signature *sig;
    token_string object;
    uint32_t context, value;
    size_t splits;
} round_trip;

static void assert_plugs_back(educe_job *job, const round_trip *trip, uint32_t context,
                              uint32_t value) {
    token_string object;
    assert_ok(job, signature_plug(job, trip->sig, context, value, &object));
    assert_int_equal(object.count, trip->object.count);
    assert_memory_equal(object.tokens, trip->object.tokens, object.count * sizeof(uint32_t));
}

static educe_status check_split(educe_job *job, void *user, uint32_t function,
                                const uint32_t *arguments) {
    round_trip *trip = user;
    uint32_t value, extended;
    TRY(signature_apply(job, trip->sig, function, arguments, &value));
    assert_int_equal(value, trip->value);
    for (size_t i = 0; i < signature_function_of(trip->sig, function).arity; i++) {
        TRY(signature_extend(job, trip->sig, trip->context, function, arguments, i, &extended));
        assert_plugs_back(job, trip, extended, arguments[i]);
    }
    trip->splits++;
    return EDUCE_OK;
}

static educe_status check_decomposition(educe_job *job, void *user, const decomposition *found) {
    round_trip *trip = user;
    TRY(signature_add_value(job, trip->sig, found->value, &trip->value));
    TRY(signature_add_context(job, trip->sig, found->context, &trip->context));
    assert_plugs_back(job, trip, trip->context, trip->value);
    return signature_split(job, trip->sig, trip->value, NULL, check_split, trip);
}

static void composing_undoes_decomposing(void **state) {
    static const struct {
        const char *formalism, *sample;
        educe_grammar_unit unit;
    } cases[] = {
        {"regular+cfg+kl:2,1", "abaab", EDUCE_GRAMMAR_CHAR},
        {"conjunctive", "abba", EDUCE_GRAMMAR_CHAR},
        {"mcfg:3,3+mcfg:2,1/1,1", "abcabcd", EDUCE_GRAMMAR_CHAR},
        {"pmcfg:2", "abaab", EDUCE_GRAMMAR_CHAR},
        {"tree:1+ptree:3,3", "f(g(a),h(g(a),b,g(a)))", EDUCE_GRAMMAR_TREE},
        {"acg:5,5", "all (\\x. r x) (\\y z. and (is (\\w. w)) (s z (some (\\v. t v y))))",
         EDUCE_GRAMMAR_LAMBDA},
    };
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(alphabet_release) alphabet letters = {.unit = cases[i].unit};
        AUTO(signature_release) signature *sig = NULL;
        AUTO_FREE vec_u32 input = {0}, object = {0}, exported = {0};
        signature_options options = {.formalism = cases[i].formalism};
        assert_ok(job, signature_new(job, &options, &letters, &sig));
        assert_ok(job,
                  alphabet_encode(job, &letters, cases[i].sample, strlen(cases[i].sample), &input));
        assert_ok(job, signature_import(job, sig, tokens_of(&input), &object));
        assert_ok(job, signature_export(job, sig, tokens_of(&object), &exported));
        assert_int_equal(exported.count, input.count);
        assert_memory_equal(exported.items, input.items, input.count * sizeof(uint32_t));
        round_trip trip = {.sig = sig, .object = tokens_of(&object)};
        assert_ok(job, signature_add_all_functions(job, sig, trip.object));
        assert_ok(job, signature_decompose(job, sig, trip.object, check_decomposition, &trip));
        assert_true(trip.splits > object.count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(composing_undoes_decomposing),
        JOB_TEST(tuples_of_any_dimension_and_rank),
        JOB_TEST(copying_in_strings),
        JOB_TEST(regular_trees_in_three_notations),
        JOB_TEST(trees_with_copying),
        JOB_TEST(lambda_terms_with_binders),
        JOB_TEST(bound_variables_take_arguments),
        JOB_TEST(atomic_types_are_as_many_as_the_terms_allow),
        JOB_TEST(acgs_of_strings_and_trees),
        JOB_TEST(refined_tuples_keep_apart_what_plain_ones_merge),
        JOB_TEST(a_union_learns_what_either_member_does),
        JOB_TEST(the_empty_string_is_a_value_only_if_it_is_a_sample),
        JOB_TEST(bounds_keep_a_long_sample_tractable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
