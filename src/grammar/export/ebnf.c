/* The EBNF of the W3C's specifications. It has no escapes: a letter may be written as #xN. */
#include "grammar/export/export.h"

#include <ctype.h>

static void write_literal(grammar_printer *printer, const grammar_item *items, size_t count) {
    text_buffer *text = printer->text;
    for (size_t i = 0; i < count;) {
        text_add_string(text, i ? " " : "");
        if (!printer_is_visible(items[i].value)) {
            text_format(text, "#x%X", items[i++].value);
            continue;
        }
        char quote = items[i].value == '"' ? '\'' : '"';
        text_add_char(text, quote);
        for (; i < count && printer_is_visible(items[i].value) && items[i].value != (uint32_t)quote;
             i++)
            printer_add_utf8(text, items[i].value);
        text_add_char(text, quote);
    }
}

static bool ends_in_number(const text_buffer *text) {
    size_t end = text->size;
    while (end && isxdigit((unsigned char)text->bytes[end - 1]))
        end--;
    return end >= 2 && !memcmp(text->bytes + end - 2, "#x", 2);
}

static void add_member(text_buffer *text, uint32_t letter) {
    bool is_plain = letter > ' ' && letter <= '~' && !strchr("[]^-#", (int)letter);
    if (is_plain && !(isxdigit((int)letter) && ends_in_number(text)))
        text_add_char(text, (char)letter);
    else
        text_format(text, "#x%X", letter);
}

static void write_class(grammar_printer *printer, uint32_t class) {
    text_add_char(printer->text, '[');
    printer_foreign_ranges(printer->plan->grammar, class, add_member, printer->text);
    text_add_char(printer->text, ']');
}

static const printer_dialect ebnf = {.empty = "\"\"",
                                     .wrap_end = "\n",
                                     .wrap_begin = "| ",
                                     .splits_literals = true,
                                     .literal = write_literal,
                                     .class = write_class};

educe_status export_ebnf(educe_job *job, const educe_grammar *source, const char *name,
                         text_buffer *text) {
    (void)name;
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    TRY(export_make_plain(job, source, &grammar));
    TRY(grammar_plan_make(job, grammar, (plan_naming){0}, &plan));
    text_format(text, "/* Exported by educe, in the W3C's notation.%s */\n",
                grammar->letters.unit == EDUCE_GRAMMAR_BYTE ? " Each letter is a byte." : "");
    export_definitions(&(grammar_printer){&ebnf, &plan, .text = text}, " ::= ", "\n");
    return EDUCE_OK;
}
