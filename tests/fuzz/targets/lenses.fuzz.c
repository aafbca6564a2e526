/* Any bytes as the input of grammars with every lens; the first byte picks one. The parser for
 * trees must agree with the plain one, and the same bytes, read as a core, must not upset the
 * renderer. */
#include "grammar/lens/render.h"

static const char *const grammars[] = {
    "%unit byte\n"
    "S = (u16le(length d) <b> [A-Z] <d> [^]* </d> </b> u8(sum b) | 'd' der(length d) <d> S </d>\n"
    "  | 'c' varint(count c) (<c> S </c>)* | 'p' <p> vlq(length d / 2) <d> [^]* </d> </p> pad(p "
    "4))+",
    "S = ('<' <t> [a-z\\u{e9}]+ </t> ('/>' drop(t) | '>' S '</' same(t) '>')\n"
    "  | decimal(length n) ':' <n> [^]* </n> | '$' <x> [a-z]* </x> HEX2(xor x))*",
    "%indent comment '#' quote '\"' long '\"\"\"' join '()' '[]' continue '\\\\'\n"
    "S = ([^]+ NEWLINE (INDENT S DEDENT)?)+",
    "%indent spaced comment '#' long \"'\" join '{}' hang '-'\n"
    "S = ('-' INDENT S DEDENT | <k> [a-z]+ </k> NEWLINE same(k) NEWLINE | [^]+ NEWLINE)*",
};

static void require(bool condition) {
    if (!condition)
        abort();
}

static void render(educe_job *job, const alphabet *letters, const uint8_t *data, size_t size) {
    AUTO(lens_renderer_release) lens_renderer renderer = {0};
    AUTO_FREE uint32_t *core = NULL;
    require(ALLOCATE(job, core, size + 1) == EDUCE_OK);
    uint32_t first = letters->lenses.indent.is_on ? TOKEN_NEWLINE : TOKEN_SPAN_MARK;
    uint32_t marks = TOKEN_SPAN_MARK + letters->lenses.marks.keys.count - first;
    for (size_t i = 0; i < size; i++)
        core[i] = data[i] < 0x80 ? data[i] : first + data[i] % marks;
    require(lens_render(job, &renderer, letters, core, size, &(bool){false}) == EDUCE_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    const char *text = grammars[data[0] % COUNT_OF(grammars)], *input = (const char *)data + 1;
    educe_job *job = educe_job_new();
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    educe_checker *checker = NULL;
    require(educe_grammar_read(job, NULL, text, strlen(text), &grammar) == EDUCE_OK);
    require(educe_checker_new(job, grammar, &checker) == EDUCE_OK);
    educe_verdict verdict;
    AUTO_FREE char *tree = NULL;
    educe_status status = educe_checker_check(job, checker, input, size - 1, &verdict, &tree);
    require(status == EDUCE_LIMIT || (status == EDUCE_OK && verdict.offset < size &&
                                      verdict.accepted == (tree && *tree == '(')));
    render(job, &grammar->letters, data + 1, size - 1);
    educe_checker_free(checker);
    educe_job_free(job);
    return 0;
}
