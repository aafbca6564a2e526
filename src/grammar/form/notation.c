/* Outlines, words, and the three notations for trees. */
#include "grammar/form/notation.h"

#define TERM_STOPS "(),\""
#define PENN_STOPS "()"
#define XML_STOPS "<>/\"'=&!?"

int outline_peek(outline *input) {
    while (input->at < input->size && notation_is_space(input->bytes[input->at]))
        input->at++;
    return input->at < input->size ? (unsigned char)input->bytes[input->at] : -1;
}

static bool ends_label(char c, const char *stops) {
    return notation_is_space(c) || (c && strchr(stops, c));
}

void outline_skip_label(outline *input, const char *stops) {
    while (input->at < input->size && !ends_label(input->bytes[input->at], stops))
        input->at++;
}

educe_status outline_add(outline *input, size_t from) {
    outline_node node = {input->labels.count, input->at - from, .offset = from};
    TRY(VEC_APPEND(input->job, input->labels, input->bytes + from, node.label_size));
    if (input->open.count)
        input->nodes.items[input->open.items[input->open.count - 1]].rank++;
    return VEC_PUSH(input->job, input->nodes, node);
}

educe_status outline_fail(outline *input, const char *problem) {
    if (input->at >= input->size)
        return job_fail(input->job, EDUCE_BAD_INPUT, "%s at the end", problem);
    return job_fail(input->job, EDUCE_BAD_INPUT, "%s at byte %zu", problem, input->at + 1);
}

void outline_release(outline *input) {
    free(input->nodes.items);
    free(input->labels.items);
    free(input->open.items);
}

static bool take(outline *input, char c) {
    bool found = outline_peek(input) == c;
    input->at += found;
    return found;
}

static educe_status open_last(outline *input) {
    return VEC_PUSH(input->job, input->open, (uint32_t)input->nodes.count - 1);
}

static educe_status read_bare_label(outline *input, const char *stops) {
    size_t from = input->at;
    outline_skip_label(input, stops);
    return input->at > from ? outline_add(input, from) : outline_fail(input, "expected a label");
}

educe_status notation_read_words(outline *input) {
    while (outline_peek(input) >= 0)
        TRY(read_bare_label(input, ""));
    return EDUCE_OK;
}

static educe_status read_term_label(outline *input) {
    if (!take(input, '"'))
        return read_bare_label(input, TERM_STOPS);
    TRY(outline_add(input, input->at));
    for (; input->at < input->size && input->bytes[input->at] != '"'; input->at++) {
        input->at += input->bytes[input->at] == '\\' && input->at + 1 < input->size;
        TRY(VEC_PUSH(input->job, input->labels, input->bytes[input->at]));
        input->nodes.items[input->nodes.count - 1].label_size++;
    }
    return take(input, '"') ? EDUCE_OK : outline_fail(input, "expected a closing quote");
}

static educe_status read_term(outline *input) {
    for (;;) {
        TRY(read_term_label(input));
        if (take(input, '(') && !take(input, ')')) {
            TRY(open_last(input));
            continue;
        }
        while (input->open.count && take(input, ')'))
            input->open.count--;
        if (!input->open.count)
            return EDUCE_OK;
        if (!take(input, ','))
            return outline_fail(input, "expected \",\" or \")\"");
    }
}

static educe_status read_penn(outline *input) {
    do {
        if (take(input, '(')) {
            /* Treebanks wrap each sentence in a node without a label. */
            TRY(outline_peek(input) == '(' ? outline_add(input, input->at)
                                           : read_bare_label(input, PENN_STOPS));
            TRY(open_last(input));
        } else if (take(input, ')')) {
            input->open.count--;
        } else if (outline_peek(input) < 0) {
            return outline_fail(input, "expected \")\"");
        } else {
            TRY(read_bare_label(input, PENN_STOPS));
        }
    } while (input->open.count);
    return EDUCE_OK;
}

static bool take_text(outline *input, const char *text) {
    size_t size = strlen(text);
    bool found = input->size - input->at >= size && !memcmp(input->bytes + input->at, text, size);
    input->at += found ? size : 0;
    return found;
}

static educe_status skip_past(outline *input, const char *end) {
    for (; input->at < input->size; input->at++)
        if (take_text(input, end))
            return EDUCE_OK;
    return outline_fail(input, "unfinished markup");
}

/* Moves past the ">" of a tag, or of a declaration with its [...] part. */
static educe_status skip_tag(outline *input) {
    size_t brackets = 0;
    while (input->at < input->size) {
        char c = input->bytes[input->at++];
        if (c == '"' || c == '\'')
            TRY(skip_past(input, c == '"' ? "\"" : "'"));
        else if (c == '<' && brackets && take_text(input, "!--"))
            TRY(skip_past(input, "-->"));
        else if (c == '>' && !brackets)
            return EDUCE_OK;
        brackets += (c == '[') - (c == ']' && brackets);
    }
    return outline_fail(input, "expected \">\"");
}

static educe_status read_end_tag(outline *input) {
    size_t from = input->at;
    outline_skip_label(input, XML_STOPS);
    const outline_node *node =
        input->open.count ? &input->nodes.items[input->open.items[--input->open.count]] : NULL;
    if (node && node->label_size == input->at - from &&
        !memcmp(input->labels.items + node->label, input->bytes + from, node->label_size))
        return skip_tag(input);
    input->at = from;
    return outline_fail(input, "an end tag that does not match");
}

static educe_status read_start_tag(outline *input) {
    if (input->nodes.count && !input->open.count)
        return outline_fail(input, "a second root element");
    TRY(read_bare_label(input, XML_STOPS));
    TRY(skip_tag(input));
    return input->bytes[input->at - 2] == '/' ? EDUCE_OK : open_last(input);
}

static educe_status read_xml(outline *input) {
    while (outline_peek(input) >= 0) {
        if (take_text(input, "<!--"))
            TRY(skip_past(input, "-->"));
        else if (take_text(input, "<![CDATA["))
            TRY(skip_past(input, "]]>"));
        else if (take_text(input, "<?"))
            TRY(skip_past(input, "?>"));
        else if (take_text(input, "<!"))
            TRY(skip_tag(input));
        else if (take_text(input, "</"))
            TRY(read_end_tag(input));
        else if (take_text(input, "<"))
            TRY(read_start_tag(input));
        else if (input->open.count)
            input->at++;
        else
            return outline_fail(input, "text outside the root element");
    }
    if (!input->nodes.count)
        return outline_fail(input, "expected an element");
    return input->open.count ? outline_fail(input, "expected an end tag") : EDUCE_OK;
}

educe_grammar_unit unit_of_tree(const char *bytes, size_t size) {
    int first = outline_peek(&(outline){.bytes = bytes, .size = size});
    if (first == '(')
        return EDUCE_GRAMMAR_PENN;
    return first == '<' ? EDUCE_GRAMMAR_XML : EDUCE_GRAMMAR_TREE;
}

educe_status notation_read_tree(outline *input) {
    educe_grammar_unit unit = unit_of_tree(input->bytes, input->size);
    if (unit == EDUCE_GRAMMAR_XML)
        return read_xml(input);
    TRY(unit == EDUCE_GRAMMAR_PENN ? read_penn(input) : read_term(input));
    return outline_peek(input) < 0 ? EDUCE_OK : outline_fail(input, "text after the tree");
}

static bool is_bare(alphabet_symbol symbol, const char *stops) {
    for (size_t i = 0; i < symbol.size; i++)
        if (ends_label(symbol.label[i], stops))
            return false;
    return symbol.size > 0;
}

bool notation_can_write(educe_grammar_unit unit, alphabet_symbol symbol) {
    switch (unit) {
    case EDUCE_GRAMMAR_WORD:
        return is_bare(symbol, "");
    case EDUCE_GRAMMAR_PENN:
        return is_bare(symbol, PENN_STOPS) || (!symbol.size && symbol.rank);
    case EDUCE_GRAMMAR_XML:
        return is_bare(symbol, XML_STOPS);
    case EDUCE_GRAMMAR_LAMBDA:
        return is_bare(symbol, "()\\.") && !memmem(symbol.label, symbol.size, "λ", strlen("λ"));
    default:
        return true;
    }
}

static void write_term_label(alphabet_symbol symbol, text_buffer *text) {
    if (is_bare(symbol, TERM_STOPS) && symbol.label[0] != '<') {
        text_add(text, symbol.label, symbol.size);
        return;
    }
    text_add_char(text, '"');
    for (size_t i = 0; i < symbol.size; i++) {
        if (symbol.label[i] == '"' || symbol.label[i] == '\\')
            text_add_char(text, '\\');
        text_add_char(text, symbol.label[i]);
    }
    text_add_char(text, '"');
}

typedef struct {
    uint32_t token, children_left;
} open_node;

/* A Penn leaf is bracketed where it would be taken for something else: at the root, and in place of
 * a missing label. */
static void write_opening(const alphabet *letters, alphabet_symbol symbol, bool bracket_leaf,
                          text_buffer *text) {
    if (letters->unit == EDUCE_GRAMMAR_TREE) {
        write_term_label(symbol, text);
        text_add_string(text, symbol.rank ? "(" : "");
    } else if (letters->unit == EDUCE_GRAMMAR_PENN) {
        text_add_string(text, symbol.rank || bracket_leaf ? "(" : "");
        text_add(text, symbol.label, symbol.size);
        text_add_string(text, symbol.rank ? " " : bracket_leaf ? ")" : "");
    } else {
        text_add_char(text, '<');
        text_add(text, symbol.label, symbol.size);
        text_add_string(text, symbol.rank ? ">" : "/>");
    }
}

static void write_closing(const alphabet *letters, uint32_t token, text_buffer *text) {
    alphabet_symbol symbol = alphabet_symbol_of(letters, token);
    if (letters->unit != EDUCE_GRAMMAR_XML) {
        text_add_char(text, ')');
        return;
    }
    text_add_string(text, "</");
    text_add(text, symbol.label, symbol.size);
    text_add_char(text, '>');
}

void notation_write_tree(const alphabet *letters, const uint32_t *tokens, size_t count,
                         text_buffer *text) {
    AUTO_FREE open_node *open = malloc((count + 1) * sizeof *open);
    text->failed |= !open;
    size_t depth = 0;
    bool bracket_leaf = true;
    for (size_t i = 0; open && i < count; i++) {
        alphabet_symbol symbol = alphabet_symbol_of(letters, tokens[i]);
        write_opening(letters, symbol, bracket_leaf, text);
        bracket_leaf = !symbol.size;
        if (symbol.rank) {
            open[depth++] = (open_node){tokens[i], symbol.rank};
            continue;
        }
        while (depth && !--open[depth - 1].children_left)
            write_closing(letters, open[--depth].token, text);
        if (depth && letters->unit != EDUCE_GRAMMAR_XML)
            text_add_char(text, letters->unit == EDUCE_GRAMMAR_TREE ? ',' : ' ');
    }
}
