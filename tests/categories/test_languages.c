/* The method of categories on small languages, each with one of the traps of real ones. */
#include "categories/lesson.h"

enum {
    SAMPLES = 30,
    HELD_BACK = 40
};

static void assert_teaches(educe_job *job, const lesson *given, const educe_samples *held_back,
                           const char *const *members, const char *const *near_misses) {
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    assert_ok(job, lesson_learn(job, given, &grammar));
    assert_non_null(grammar);
    lesson_assert_verdicts(job, given, grammar, true, members);
    lesson_assert_verdicts(job, given, grammar, false, near_misses);
    for (size_t i = 0; held_back && i < educe_samples_count(held_back); i++)
        lesson_assert_verdicts(job, given, grammar, true,
                               TEXTS(educe_samples_get(held_back, i).bytes));
}

static void assert_learns(educe_job *job, dialect speech, const char *const *members,
                          const char *const *near_misses) {
    AUTO(fixture_release_samples)
    educe_samples *samples = lesson_programs(job, &speech, SAMPLES, 1);
    AUTO(fixture_release_samples)
    educe_samples *others = lesson_programs(job, &speech, HELD_BACK, 2);
    assert_teaches(job, &(lesson){dialect_ask, &speech, samples, NULL}, others, members,
                   near_misses);
}

static void learns_statements_and_expressions(void **state) {
    assert_learns(
        *state, (dialect){0},
        TEXTS("a=((((1))));", "if a{if b{if c{while d{e=1;}}}}", "printer = 1;", "print\n'{;'\n;"),
        TEXTS("a = (1;", "a = 1 +;", "a = 1", "if = 1;", "printa;", "PRINT a;",
              "while a { b = 1; } else { b = 2; }", "a = 'b;", "a = b c;", "a-b = 1;"));
}

static void learns_comments_that_stand_only_at_the_top_of_files(void **state) {
    assert_learns(*state, (dialect){.line_comment = "#", .comments_only_at_top = true},
                  TEXTS("# it's {\n# more\na = 1;", "a = # here\n1;", "a = '#';"),
                  TEXTS("# one\ntwo\na = 1;", "a = # 1;\n"));
}

static void learns_line_and_block_comments_that_begin_alike(void **state) {
    assert_learns(*state, (dialect){.line_comment = "--", .opener = "--[[", .closer = "]]"},
                  TEXTS("a = --[[ b\nc ]] 1;", "-- b ]] c\na = 1;", "--[[ b ] c ]] a = 1;"),
                  TEXTS("--[[ b\na = 1;", "a = -- b ]] 1;\n", "--[[ b ]] c ]]\na = 1;"));
}

static void learns_block_comments_that_do_not_nest(void **state) {
    assert_learns(*state, (dialect){.line_comment = "//", .opener = "/*", .closer = "*/"},
                  TEXTS("/* a /* b */ c = 1;", "/***/ a = 1;", "// a /*\nb = 1;"),
                  TEXTS("/* a /* b */ c */ d = 1;", "/*/ a = 1;", "/ a\nb = 1;"));
}

static void learns_nested_comments(void **state) {
    assert_learns(*state, (dialect){.opener = "(*", .closer = "*)", .nests_comments = true},
                  TEXTS("(* a (* b (* c (* d *) *) *) e *) f = 1;", "a = (* b * (c) *) 1;"),
                  TEXTS("(* a (* b *) c = 1;", "(* a *) b *) c = 1;"));
}

static void learns_doubled_quotes(void **state) {
    assert_learns(*state, (dialect){.doubles_quotes = true},
                  TEXTS("a = 'b''c''d';", "a = '''';", "a = '';", "a = 'b\\';"),
                  TEXTS("a = 'b'c';", "a = ''';", "a = 'b' 'c';", "a = 'b\\'c';"));
}

static void learns_escapes(void **state) {
    assert_learns(*state, (dialect){.has_escapes = true},
                  TEXTS("a = '\\'\\'';", "a = 'b\\\\';", "a = '\\n';"),
                  TEXTS("a = 'b\\';", "a = 'b\\\\'c';", "a = 'b''c';", "a = '\\q';", "a = '\n';"));
}

static void learns_names_with_hyphens(void **state) {
    assert_learns(*state, (dialect){.has_hyphens = true},
                  TEXTS("a-b-c-d-e = f-g;", "print-it = 1;", "what-if = 1;"),
                  TEXTS("a - b = 1;", "a = b -c;", "-a = 1;", "a = 1-2;"));
}

static void learns_caseless_keywords(void **state) {
    assert_learns(*state, (dialect){.is_caseless = true},
                  TEXTS("Print a;", "wHiLe a { iF b { c = 1; } eLSe { c = 2; } }"),
                  TEXTS("Print = 1;", "a = eLSe;"));
}

static void learns_that_break_needs_a_loop(void **state) {
    assert_learns(*state, (dialect){.has_break = true},
                  TEXTS("while a { break; }", "while a { if b { if c { break; } } }",
                        "if a { while b { c = 1; break; } }"),
                  TEXTS("break;", "if a { break; }", "while a { b = 1; } break;",
                        "if a { while b { break; } } else { break; }"));
}

static void learns_line_ends_as_tokens(void **state) {
    assert_learns(*state, (dialect){.has_lines = true, .line_comment = "#"},
                  TEXTS("a = 1\n\n\nb = 2\n", "a = 1 # b\nc = 2\n"),
                  TEXTS("a = 1 b = 2\n", "a =\n1\n", "a = (1\n)\n", "if a\n{\nb = 1\n}\n"));
}

/* Only the files that declare a name have `else`. */
static void learns_from_files_that_declare_names(void **state) {
    educe_job *job = *state;
    dialect speech = {.has_types = true};
    AUTO(fixture_release_samples) educe_samples *samples = lesson_programs(job, &speech, 0, 0);
    lesson_add(job, samples,
               TEXTS("a = 1;\n", "b = c + 2;\nprint b;\n", "print (d + e)*f;\n",
                     "if g { h = 3; }\n", "while i { print j; k = 4; }\n", "if 5 { print l*6; }\n",
                     "while (m) { if n { o = p; } }\n",
                     "type point;\npoint q;\nif q { r = 1; } else { r = 2; }\n",
                     "type cell;\ncell s;\nif 7 { print s; } else { print t; }\ncell u;\n"));
    assert_teaches(job, &(lesson){dialect_ask, &speech, samples, NULL}, NULL,
                   TEXTS("if a + 1 { b = 1; } else { while c { print d; } }"),
                   TEXTS("else { a = 1; }", "a = 1; else { a = 1; }"));
}

typedef struct {
    const char *at, *end;
} cursor;

static bool take(cursor *c, const char *letters) {
    bool is_there = c->at < c->end && *c->at && strchr(letters, *c->at);
    c->at += is_there;
    return is_there;
}

static bool take_some(cursor *c, const char *letters) {
    const char *from = c->at;
    while (take(c, letters)) {
    }
    return c->at > from;
}

static const char small_letters[] = "abcdefghijklmnopqrstuvwxyz";

static bool parse_pattern(cursor *c) {
    do {
        if (take(c, "(")) {
            if (!parse_pattern(c) || !take(c, ")"))
                return false;
        } else if (take(c, "[")) {
            const char *from = c->at;
            while (take(c, small_letters))
                if (take(c, "-") && !take(c, small_letters))
                    return false;
            if (c->at == from || !take(c, "]"))
                return false;
        } else if (!take(c, small_letters)) {
            return false;
        }
        take(c, "*+?");
    } while (take(c, "|") || (c->at < c->end && *c->at != ')'));
    return true;
}

static educe_status is_pattern(void *user, const char *bytes, size_t size, bool *accepted) {
    (void)user;
    cursor c = {bytes, bytes + size};
    *accepted = parse_pattern(&c) && c.at == c.end;
    return EDUCE_OK;
}

/* A class can be put in or left out nearly anywhere, as a comment can. */
static void takes_no_class_of_letters_for_a_comment(void **state) {
    educe_job *job = *state;
    AUTO(fixture_release_samples) educe_samples *samples = NULL;
    assert_ok(job, fixture_samples(job,
                                   "a[bc]d;[a-z]+x;ab[cde];(a|b)*[xy]c;x[a-f]?y;go+d[aeiou];"
                                   "(ab[cd])+;[hc]at|dog;colou?r[sz];a(b|c[de]f)g;[ab][cd]e;"
                                   "((a)b)?c;[a-cx-z]*q;one|two|t[hr]ee;a*b*;[k]",
                                   &samples));
    assert_teaches(job, &(lesson){is_pattern, NULL, samples, NULL}, samples,
                   TEXTS("[pq]", "([pq]|[r-t])+", "u[vw]*z|y"),
                   TEXTS("a[]", "a[b", "a[(]", "a*[b]**", "a[b-]", "()"));
}

/* As in CSS, `a .b` and `a.b` are both valid, but `a. b` is not, nor are two names in `a{b:c d}`.
 */
static bool parse_style(cursor *c) {
    do {
        take_some(c, " ");
        bool has_part = take_some(c, small_letters);
        for (; take(c, ".#"); has_part = true)
            if (!take_some(c, small_letters))
                return false;
        if (!has_part)
            return false;
        bool has_space = take_some(c, " ");
        if (take(c, "{"))
            break;
        if (!take(c, ">,") && !has_space)
            return false;
    } while (true);
    for (take_some(c, " "); !take(c, "}"); take_some(c, " ")) {
        for (const char *const *mark = TEXTS(":", ";"); *mark; mark++) {
            take_some(c, " ");
            if (!take_some(c, small_letters))
                return false;
            take_some(c, " ");
            if (!take(c, *mark))
                return false;
        }
    }
    return true;
}

static educe_status is_style_sheet(void *user, const char *bytes, size_t size, bool *accepted) {
    (void)user;
    cursor c = {bytes, bytes + size};
    *accepted = true;
    for (take_some(&c, " \n"); *accepted && c.at < c.end; take_some(&c, " \n"))
        *accepted = parse_style(&c);
    return EDUCE_OK;
}

static void learns_a_space_that_is_optional_here_and_an_operator_there(void **state) {
    educe_job *job = *state;
    AUTO(fixture_release_samples) educe_samples *samples = lesson_programs(job, NULL, 0, 0);
    lesson_add(job, samples,
               TEXTS("p { color: red; }\n", "ul li{margin:auto;}\n", "a.link { top: none; }\n",
                     "div .note { left: auto; color: blue; }\n", "ol > li, dd{}\n",
                     "#main>p.first {float:left;}\nb { }\n", "td,th { border : thin ; }\n",
                     "nav ul a#home { color: gray; }\n.wide.dark { width: full; }\n",
                     "body #top em{font:bold;size:big;}\n", ".box > .title { clear: both; }\n"));
    assert_teaches(job, &(lesson){is_style_sheet, NULL, samples, NULL}, samples,
                   TEXTS("a b c d{e:f;}", "a>b , c .d.e { f : g ; }", "a #b{}"),
                   TEXTS("a. b{}", "a # b{}", "a{b:c d;}", "a > > b{}", "a,{}"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(learns_statements_and_expressions),
        JOB_TEST(learns_comments_that_stand_only_at_the_top_of_files),
        JOB_TEST(learns_line_and_block_comments_that_begin_alike),
        JOB_TEST(learns_block_comments_that_do_not_nest),
        JOB_TEST(learns_nested_comments),
        JOB_TEST(learns_doubled_quotes),
        JOB_TEST(learns_escapes),
        JOB_TEST(learns_names_with_hyphens),
        JOB_TEST(learns_caseless_keywords),
        JOB_TEST(learns_that_break_needs_a_loop),
        JOB_TEST(learns_line_ends_as_tokens),
        JOB_TEST(learns_from_files_that_declare_names),
        JOB_TEST(takes_no_class_of_letters_for_a_comment),
        JOB_TEST(learns_a_space_that_is_optional_here_and_an_operator_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
