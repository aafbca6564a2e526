/* The rules are written as text and read, since they are mostly fixed. */
#include "grammar/nesting/spelling.h"

#include "grammar/text/quote.h"

enum {
    MOST_ENDINGS = 60 /* beyond, they are no units or suffixes, and any letters will do */
};

static void add_literal(text_buffer *text, const char *bytes) {
    quote_label(bytes, strlen(bytes), text);
    text_add_char(text, ' ');
}

/* Other keywords may be names too, since they are only guessed. Brackets that may be names would
 * make the grammar too ambiguous to parse. */
static void add_name(const piece_corpus *corpus, bool has_bytes, text_buffer *text) {
    const char *foreign = !corpus->has_foreign_names ? ""
                          : has_bytes                ? "\\x80-\\xff"
                                                     : "\\u{80}-\\u{10ffff}";
    size_t brackets = 0;
    text_format(text, "%%token NAME = [A-Za-z%s%s] [0-9A-Z_a-z%s]*",
                corpus->has_leading_underscores ? "_" : "", foreign, foreign);
    for (uint32_t kind = FIRST_LITERAL; kind < corpus->kinds.count; kind++) {
        uint32_t closer = corpus->kinds.items[kind].closer;
        if (!closer || !pieces_is_word(corpus, kind))
            continue;
        text_add_string(text, brackets++ ? "| " : " - (");
        add_literal(text, (const char *)pieces_text(corpus, kind).at);
        text_add_string(text, "| ");
        add_literal(text, (const char *)pieces_text(corpus, closer).at);
    }
    text_add_string(text, brackets ? ")\n" : "\n");
}

static void add_number(const piece_corpus *corpus, text_buffer *text) {
    text_format(text, "%%token NUMBER = %s (\"\"",
                corpus->has_leading_zeros ? "[0-9]+" : "(\"0\" | [1-9] [0-9]*)");
    bool has_hexadecimal = intern_find(&corpus->endings, "x", 1) != INTERN_NONE;
    for (size_t i = 0; i < corpus->endings.keys.count && corpus->endings.keys.count <= MOST_ENDINGS;
         i++) {
        const char *ending = corpus->endings.keys.items[i].bytes;
        if (!*ending || !strcmp(ending, "x"))
            continue;
        text_add_string(text, " |");
        for (const char *letter = ending; *letter; letter++)
            text_format(text, *letter == '0' ? " [%c-9]+" : " \"%c\"", *letter);
    }
    if (corpus->endings.keys.count > MOST_ENDINGS)
        text_add_string(text, " | ([A-Za-z_] | \".\" [0-9]) ([0-9A-Za-z_] | \".\" [0-9])*");
    text_format(text, ")%s\n", has_hexadecimal ? " | \"0\" [Xx] [0-9A-Fa-f]+ [LUlu]*" : "");
}

static void add_escapes(const piece_corpus *corpus, text_buffer *text) {
    text_add_string(text, " | \"\\\\\" ([\\\\");
    BYTESET_EACH (letter, &corpus->escaped)
        if (letter < 0x80 && letter != 'u' && letter != 'x')
            text_format(text, "\\x%02zx", letter);
    text_add_char(text, ']');
    if (byteset_has(&corpus->escaped, 'u'))
        text_add_string(text, " | \"u\" [0-9A-Fa-f]{4}");
    if (byteset_has(&corpus->escaped, 'x'))
        text_add_string(text, " | \"x\" [0-9A-Fa-f]{2}");
    text_add_char(text, ')');
}

/* The closers are one mark a few times, and then perhaps another. */
static void add_quoted(const piece_corpus *corpus, const quoting *kind, text_buffer *text) {
    const char *close = kind->close;
    const char *barred = kind->spans_lines ? "\\x00" : "\\x00-\\x08\\n-\\x1f";
    const char *backslash = kind->escapes ? "\\\\" : "";
    size_t size = strlen(close);
    text_add_string(text, " | ");
    add_literal(text, kind->open);
    if (!size) {
        text_add_string(text, "[^\\x00-\\x08\\n\\r]*");
        return;
    }
    text_format(text, "([^%s%s\\x%02x]", barred, backslash, close[0]);
    if (size > 1 && close[size - 1] == close[0])
        text_format(text, " | [\\x%02x]{1,%zu} [^%s%s\\x%02x]", close[0], size - 1, barred,
                    backslash, close[0]);
    else if (size > 1)
        text_format(text, " | [\\x%02x]+ [^%s\\x%02x\\x%02x]", close[0], barred, close[0],
                    close[size - 1]);
    if (kind->escapes)
        add_escapes(corpus, text);
    text_add_string(text, ")* ");
    if (size > 1 && close[size - 1] != close[0])
        text_format(text, "[\\x%02x]* ", close[0]);
    add_literal(text, close);
}

static void add_quotings(const piece_corpus *corpus, bool comments, bool of_lines,
                         text_buffer *text) {
    for (size_t k = 0; k < QUOTINGS; k++)
        if (corpus->quoted >> k & 1 && quotings[k].is_comment == comments &&
            !*quotings[k].close == of_lines)
            add_quoted(corpus, &quotings[k], text);
    text_add_char(text, '\n');
}

educe_status spelling_grammar(educe_job *job, const piece_corpus *corpus, educe_encoding encoding,
                              educe_grammar **out) {
    AUTO_FREE text_buffer text = {0};
    bool has_bytes = encoding == EDUCE_ENCODING_BYTES;
    text_format(&text, "%sstart = []\n", has_bytes ? "%unit byte\n" : "");
    add_name(corpus, has_bytes, &text);
    text_add_string(&text, "%token ESCAPE = \"\\\\\" [\\t -/:-@[-`{-~]\n%token MARK = [");
    for (const char *mark = PLAIN_MARKS; *mark; mark++)
        text_format(&text, "\\x%02x", *mark);
    text_add_string(&text, "]\n");
    add_number(corpus, &text);
    text_add_string(&text, "%token STRING = []");
    add_quotings(corpus, false, false, &text);
    text_add_string(&text, "%token BLANK = [\\t ]");
    add_quotings(corpus, true, false, &text);
    text_add_string(&text, "%token LINE_BREAK = (BLANK* LINE_END)+ BLANK*\n"
                           "%token SPACE = BLANK | LINE_END\n"
                           "%token LINE_COMMENT = []");
    add_quotings(corpus, true, true, &text);
    text_add_string(&text, "%token LINE_END = LINE_COMMENT? \"\\r\"? \"\\n\"\n");
    TRY(text_finish(job, &text));
    return educe_grammar_read(job, "tokens", text.bytes, text.size, out);
}

uint32_t spelling_token(const educe_grammar *grammar, const char *name) {
    const grammar_nonterminal *all = grammar->nonterminals.items;
    uint32_t number = 0;
    while (!all[number].name || strcmp(all[number].name, name) != 0)
        number++;
    return number;
}
