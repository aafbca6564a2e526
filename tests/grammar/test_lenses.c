/* Grammars with lenses: their text, their parser against a slow twin, and that each lens inverts.
 */
#include "base/random.h"
#include "grammar/generate/generate.h"
#include "grammar/lens/numeral.h"
#include "grammar/lens/render.h"
#include "grammar/parse/parser.h"
#include "naive_grammar.h"
#include "support/testing.h"

#define TEXT(literal) literal, sizeof(literal) - 1

static const char chunks[] =
    "%unit byte\n"
    "file = (u32be(length data) <body> [A-Z]{4} <data> [\\x00-\\xff]* </data> </body>\n"
    "        u32be(crc32 body))+";
static const char elements[] =
    "%skip ' '; %apart [a-z] [a-z]\n"
    "element = '<' ~ <tag> NAME </tag> NAME* ('/>' drop(tag) | '>' element* '</' ~ same(tag) '>')\n"
    "%token NAME = [a-z\\u{e9}]+";
static const char blocks[] =
    "%indent comment '#' quote '\"' long '\"\"\"' join '()' continue '\\\\'\n%skip ' '\n"
    "file = line*\n"
    "line = value+ (NEWLINE | ':' NEWLINE INDENT line+ DEDENT)\n"
    "value = [a-z] | '(' value* ')' | STRING\n"
    "%token STRING = '\"' [a-z#(]+ '\"' | '\"\"\"' [a-z\\n ]+ '\"\"\"'";
static const char lists[] = "%indent spaced comment '#' long \"'\" hang '-'\n"
                            "list = ('-' INDENT (list | TEXT NEWLINE) DEDENT)+\n"
                            "%token TEXT = [a-z] [a-z#']* | \"'\" [a-z ]+ \"'\"";

static educe_verdict verdict_on(educe_job *job, const char *text, const char *input, size_t size) {
    AUTO(grammar_release) educe_grammar *grammar = grammar_from(job, text);
    AUTO(grammar_checker_release) educe_checker *checker = NULL;
    AUTO_FREE char *tree = NULL;
    educe_verdict verdict;
    assert_ok(job, educe_checker_new(job, grammar, &checker));
    assert_ok(job, educe_checker_check(job, checker, input, size, &verdict, &tree));
    assert_true(verdict.accepted == (tree != NULL));
    return verdict;
}

static void inputs_are_judged(void **state) {
    static const struct {
        const char *grammar, *input;
        size_t size;
        int offset; /* of the mistake, or -1 */
        const char *reason;
    } cases[] = {
        {chunks, TEXT("\0\0\0\0IEND\xae\x42\x60\x82"), -1, ""},
        {chunks, TEXT("\0\0\0\0IEND\xae\x42\x60\x83"), 8, "u32be(crc32 body)"},
        {chunks, TEXT("\0\0\1\0IEND\xae\x42\x60\x82"), 8, "<data>"},
        {"%unit byte; S = <a> [a-zW]* </a> u32be(adler32 a)", TEXT("Wikipedia\x11\xe6\x03\x98"), -1,
         ""},
        {"S = '$' <a> [a-z]* </a> '*' HEX2(xor a)", TEXT("$ak*0A"), -1, ""},
        {"%unit byte; S = <a> 'ab' </a> u8(negsum a)", TEXT("ab\x3d"), -1, ""},
        {"S = decimal(length a) ':' <a> [^]* </a> ','", TEXT("3:\u00e9,,"), -1, ""},
        {"S = decimal(length a) ':' <a> [^]* </a> ','", TEXT("1:\u00e9,"), 2, "<a>"},
        {"S = decimal(length a) <a> 'xy' </a>", TEXT("1xy"), 2, "a span ends here"},
        {"%unit byte; S = u8(count a + 144 max 159) (<a> S </a>)* | 'x'", TEXT("\x92\x91xx"), -1,
         ""},
        {"%unit byte; S = u8(count a + 144 max 159) (<a> S </a>)* | 'x'", TEXT("\x92\x91x"), 3,
         "the end"},
        {"S = <a> 'x'+ </a> pad(a 4 '.') 'y'", TEXT("xxxxx...y"), -1, ""},
        {"S = <a> 'x'+ </a> pad(a 4) 'y'", TEXT("xx?!y"), -1, ""},
        {elements, TEXT("<a b><\u00e9/><c></c ></a>"), -1, ""},
        {elements, TEXT("<a><b></a></b>"), 8, "same(tag)"},
        {blocks, TEXT("a: # (\r\n\n\tb (\nc) \"(\"\n\td \\\n e\nf \"\"\"\n x\"\"\""), -1, ""},
        {blocks, TEXT("a:\n    b\n  c\n"), 11, "found INDENT"},
        {blocks, TEXT("a:\n# b\nc\n"), 7, "expected INDENT"},
        {lists, TEXT("- - it's\n  - a#b # c\n-   'x\n y'\n"), -1, ""},
        {lists, TEXT("- - a\n   - b\n"), 9, "found INDENT"},
        {"S = 'Se_l'i", TEXT("sE_L"), -1, ""},
        {"S = 'a'i; i = 'b'", TEXT("ab"), -1, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        educe_verdict verdict = verdict_on(*state, cases[i].grammar, cases[i].input, cases[i].size);
        if ((verdict.accepted ? -1 : (int)verdict.offset) != cases[i].offset ||
            !strstr(verdict.reason, cases[i].reason))
            fail_msg("case %zu: at %zu, %s", i, verdict.offset, verdict.reason);
    }
}

static void mistakes_are_named(void **state) {
    static const char *const cases[][2] = {
        {"S = u8(length a) <a> </a>", "g:1:5: a binary number needs %unit byte"},
        {"S = decimal(size a)", "expected length, count"},
        {"S = decimal(length a) <b> </b>", "there is no span <a>"},
        {"S = <a> 'x' </a>", "no field"},
        {"S = decimal(count a) <a> </a> same(a)", "<a> is counted"},
        {"S = <a> </a> hex(sum a)", "a checksum needs a fixed width"},
        {"S = <a> </a> pad(a 0)", "at least 1"},
        {"%unit word; S = <a> </a>", "for the units char and byte"},
        {"S = <a> 'x' </a> same(a) & 'xx'", "context-free"},
        {"%token S = T - 'x'; %token T = <a> 'x' </a> same(a)", "cannot hold spans"},
        {"%indent join '('; S = 'x'", "two different brackets"},
        {"%indent; NEWLINE = 'x'", "%indent defines NEWLINE"},
        {"S = NEWLINE", "NEWLINE has no rule"},
    };
    educe_job *job = *state;
    educe_grammar *none = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(job, educe_grammar_read(job, "g", cases[i][0], strlen(cases[i][0]), &none),
                     EDUCE_BAD_INPUT, cases[i][1]);
    AUTO(grammar_release)
    educe_grammar *endless = grammar_from(job, "S = <a> S </a> same(a) | 'x'");
    AUTO(grammar_parser_release) grammar_parser *parser = NULL;
    assert_ok(job, grammar_parser_new(job, endless, &parser));
    assert_fails(job, grammar_parser_accepts(job, parser, (uint32_t[]){'x'}, 1, &(bool){false}),
                 EDUCE_LIMIT, "spans pile up");
    assert_fails(job,
                 educe_grammar_export(job, endless, "gbnf", NULL, text_writer(&(text_buffer){0})),
                 EDUCE_BAD_INPUT, "gbnf cannot express same(a)");
}

static void only_what_needs_format_2_has_it(void **state) {
    static const char *const cases[][2] = {
        {"S = 'a' [Bb]", "%educe grammar 1\n\nS = \"a\" [Bb]\n"},
        {"S = [Aa] '_' [Bb]", "%educe grammar 2\n\nS = \"a_b\"i\n"},
        {"%skip ' '; S = 'a' hex4(length b/2-1 max 9) <b> 'x' </b> pad(b 2 ' ')",
         "%educe grammar 2\n%skip \" \"\n\n"
         "S = \"a\" hex4(length b / 2 - 1 max 9) <b> \"x\" </b> pad(b 2 \"\\x20\")\n"},
    };
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(grammar_release) educe_grammar *grammar = grammar_from(job, cases[i][0]);
        AUTO_FREE text_buffer text = {0};
        assert_ok(job, educe_grammar_write(job, grammar, text_writer(&text)));
        assert_string_equal(text.bytes, cases[i][1]);
    }
}

static void numerals_invert(void **state) {
    (void)state;
    static const char *const names[] = {"u8",  "u16le",   "u24be", "u64le", "varint", "vlq",
                                        "der", "decimal", "hex",   "HEX3",  "octal11"};
    rng random = {1};
    for (size_t round = 0; round < 50000; round++) {
        const char *name = names[round % COUNT_OF(names)];
        numeral written;
        assert_true(numeral_named(name, strlen(name), &written));
        uint8_t bytes[NUMERAL_ROOM], again[NUMERAL_ROOM];
        uint64_t number = rng_next(&random) >> (34 + rng_below(&random, 30)), read = 0;
        size_t size = numeral_write(written, number, bytes);
        assert_true(size || written.width);
        assert_int_equal(numeral_read(written, bytes, size, &read), size);
        assert_true(!size || read == number);
        for (size_t i = 0; i < NUMERAL_ROOM; i++)
            bytes[i] = "\0\1\x7f\x80\x81\x82\xff"
                       "019aF"[rng_below(&random, 12)];
        size = numeral_read(written, bytes, NUMERAL_ROOM, &read);
        assert_true(!size || numeral_write(written, read, again) == size);
        assert_true(!memcmp(bytes, again, size));
    }
}

static void indentation_inverts(void **state) {
    educe_job *job = *state;
    AUTO(grammar_release) educe_grammar *grammar = grammar_from(job, blocks);
    const indentation *indent = &grammar->letters.lenses.indent;
    AUTO(indent_coder_release) indent_coder first = {0};
    AUTO(indent_coder_release) indent_coder second = {0};
    AUTO_FREE vec_u32 text = {0};
    rng random = {2};
    for (size_t round = 0; round < 3000; round++) {
        static const char *const pieces[] = {
            "\n",        "\n ",    "\n   ",           "\n\t",  "a", "b c", "(a\n b)",
            " # \" (\n", "\"#\"a", "\"\"\"\n\"\"\"a", "a\\\na"};
        text.count = 0;
        for (size_t i = 0; i <= round % 16; i++)
            for (const char *letter = pieces[rng_below(&random, COUNT_OF(pieces))]; *letter;
                 letter++)
                assert_ok(job, VEC_PUSH(job, text, (uint32_t)*letter));
        bool fits = false;
        assert_ok(job, indent_encode(job, &first, indent, text.items, text.count));
        assert_ok(job, indent_decode(job, &second, indent, first.core.items, first.core.count, 20,
                                     &text, &fits));
        assert_true(fits);
    }
}

/* The slow twin lists every core of a few tokens, and renders it. */
typedef struct {
    educe_job *job;
    const educe_grammar *grammar;
    lens_renderer renderer;
    interner texts;
} twin;

enum {
    LONGEST_CORE = 24,
    LONGEST_TEXT = 5
};

static void twin_release(twin *slow) {
    lens_renderer_release(&slow->renderer);
    interner_release(&slow->texts);
}

/* `form` is a sentential form. Every rule has a letter or a number, and no item repeats. */
static void list_texts(twin *slow, const grammar_item *form, size_t count) {
    size_t call = count, least = 0;
    uint32_t core[4 * LONGEST_CORE];
    for (size_t i = count; i--;) {
        call = form[i].kind == ITEM_CALL ? i : call;
        core[i] = form[i].value;
        least += !item_is_mark(form[i]) ||
                 mark_of(&slow->grammar->letters.lenses, core[i])->written.style;
    }
    bool fits = false;
    if (least > LONGEST_TEXT)
        return;
    if (call == count)
        assert_ok(slow->job, lens_render(slow->job, &slow->renderer, &slow->grammar->letters, core,
                                         count, &fits));
    if (fits)
        assert_ok(slow->job, intern(slow->job, &slow->texts, slow->renderer.letters.items,
                                    slow->renderer.letters.count * sizeof *core, &(uint32_t){0}));
    for (size_t i = 0; i < slow->grammar->rules.count && call < count; i++) {
        const grammar_rule *rule = &slow->grammar->rules.items[i];
        grammar_item next[4 * LONGEST_CORE];
        if (rule->head != form[call].value)
            continue;
        memcpy(next, form, call * sizeof *form);
        memcpy(next + call, rule->items, rule->item_count * sizeof *form);
        memcpy(next + call + rule->item_count, form + call + 1, (count - call - 1) * sizeof *form);
        list_texts(slow, next, count - 1 + rule->item_count);
    }
}

static void write_random_grammar(rng *random, text_buffer *text) {
    static const char *const wholes[] = {"'0'",
                                         "'1'",
                                         "'2'",
                                         "S",
                                         "A",
                                         "<e> A </e> same(e)",
                                         "decimal(length n) <n> S </n>",
                                         "decimal(count c) <c> A </c> <c> S </c>",
                                         "decimal(count c)",
                                         "<e> S </e> pad(e 2 '0')",
                                         "<e> A </e> decimal1(sum e)",
                                         "decimal(length n / 2 + 1) <n> A A </n>"};
    static const char *const parts[] = {
        "<e>",  "</e>", "same(e)", "drop(e)",    "<n>",
        "</n>", "<c>",  "</c>",    "<c> A </c>", "decimal(length n)"};
    text_add_string(text, "S = '1'; A = '0' | '2'\nunused = <e> </e> same(e) decimal(length n) "
                          "<n> </n> decimal(count c) <c> </c>\n");
    for (size_t rule = 0; rule < 4; rule++) {
        text_add_string(text, rng_below(random, 2) ? "S = " : "A = ");
        size_t count = 1 + rng_below(random, 3), letter = rng_below(random, count + 1);
        for (size_t i = 0; i <= count; i++)
            text_format(text, "%s ",
                        i == letter            ? wholes[rng_below(random, 3)]
                        : rng_below(random, 3) ? wholes[rng_below(random, COUNT_OF(wholes))]
                                               : parts[rng_below(random, COUNT_OF(parts))]);
        text_add_char(text, '\n');
    }
}

static void the_parser_agrees_with_its_twin(void **state) {
    educe_job *job = *state;
    rng random = {3};
    size_t members = 0;
    for (size_t round = 0; round < 300; round++) {
        AUTO_FREE text_buffer text = {0};
        write_random_grammar(&random, &text);
        AUTO(grammar_release) educe_grammar *grammar = grammar_from(job, text.bytes);
        AUTO(twin_release) twin slow = {.job = job, .grammar = grammar};
        list_texts(&slow, (grammar_item[]){item_call(grammar->start, REPEAT_ONCE)}, 1);
        AUTO(grammar_parser_release) grammar_parser *parser = NULL;
        assert_ok(job, grammar_parser_new(job, grammar, &parser));
        for (uint32_t number = 1; number <= 3 + 9 + 27 + 81 + 243; number++) {
            uint32_t input[LONGEST_TEXT], count = 0;
            for (uint32_t rest = number; rest; rest = (rest - 1) / 3)
                input[count++] = '0' + (rest - 1) % 3;
            bool accepted = false;
            educe_status status = grammar_parser_accepts(job, parser, input, count, &accepted);
            if (status == EDUCE_LIMIT)
                break;
            assert_ok(job, status);
            members += accepted;
            if (accepted != (intern_find(&slow.texts, input, count * sizeof *input) != INTERN_NONE))
                fail_msg("the parser says %d to input %u of\n%s", accepted, number, text.bytes);
        }
    }
    assert_true(members > 300);
}

/* What is generated is accepted, also by the grammar as it is written, and tidied. */
static educe_status round_trip(educe_job *job, const char *text, size_t count) {
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    AUTO(grammar_release) educe_grammar *tidied = NULL;
    AUTO(grammar_release) educe_grammar *reread = NULL;
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    AUTO(grammar_parser_release) grammar_parser *parser = NULL;
    AUTO_FREE text_buffer written = {0};
    TRY(educe_grammar_read(job, NULL, text, strlen(text), &grammar));
    TRY(educe_grammar_tidy(job, grammar, &tidied));
    if (educe_grammar_write(job, tidied, text_writer(&written)) != EDUCE_OK)
        return job_fail(job, EDUCE_NO_MEMORY, "out of memory");
    TRY(text_finish(job, &written));
    TRY(educe_grammar_read(job, NULL, written.bytes, written.size, &reread));
    TRY(grammar_sampler_new(job, grammar, 1, SIZE_MAX, &sampler));
    TRY(grammar_parser_new(job, reread, &parser));
    while (count--) {
        token_string string;
        bool accepted = false;
        TRY(grammar_sampler_next(job, sampler, &string));
        TRY(grammar_parser_accepts(job, parser, string.tokens, string.count, &accepted));
        assert_true(accepted);
    }
    return EDUCE_OK;
}

static void what_is_generated_is_accepted(void **state) {
    static const char *const grammars[] = {
        chunks,
        elements,
        blocks,
        lists,
        "%unit byte; S = '\\x04' der(length v) <v> [^]* </v> | '0' der(length v) <v> S* </v>",
        "%unit byte; S = 'l' varint(count a) (<a> S </a>)* | 'x' vlq(length b / 2) <b> S* </b>",
        "%indent; S = (<a> [a-z]+ </a> NEWLINE (INDENT S DEDENT)? same(a) NEWLINE)+"};
    for (size_t i = 0; i < COUNT_OF(grammars); i++)
        assert_ok((educe_job *)*state, round_trip(*state, grammars[i], 300));
}

static educe_status use_each_lens(educe_job *job) {
    return round_trip(job,
                      "%indent join '()'; S = <a> '(' </a> NEWLINE same(a) decimal(length b) "
                      "<b> '\\u{e9}' </b> hex2(sum b) NEWLINE",
                      1);
}

static void every_allocation_may_fail(void **state) {
    testing_fail_each_allocation(*state, use_each_lens);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(inputs_are_judged),
        JOB_TEST(mistakes_are_named),
        JOB_TEST(only_what_needs_format_2_has_it),
        JOB_TEST(numerals_invert),
        JOB_TEST(indentation_inverts),
        JOB_TEST(the_parser_agrees_with_its_twin),
        JOB_TEST(what_is_generated_is_accepted),
        JOB_TEST(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
