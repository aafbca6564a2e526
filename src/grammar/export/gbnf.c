/* GBNF, with which llama.cpp and llguidance constrain a language model. */
#include "grammar/export/export.h"
#include "grammar/export/lexemes.h"

/* llguidance misreads \u and \U with leading zeros, so those letters stand for themselves. */
static void add_letter(text_buffer *text, uint32_t letter, const char *special) {
    bool is_special = letter && letter < 0x80 && strchr(special, (int)letter);
    bool is_plain = !is_special && printer_is_visible(letter);
    if (printer_add_line_escape(text, letter))
        return;
    if (letter == '\\')
        text_add_string(text, "\\\\");
    else if (!is_plain && (letter <= UINT8_MAX || (letter >= 0x1000 && letter <= UINT16_MAX)))
        text_format(text, letter <= UINT8_MAX ? "\\x%02X" : "\\u%04X", letter);
    else
        printer_add_utf8(text, letter);
}

/* Nor does it take \x in a literal, so a control character is a class of its own. */
static bool needs_class(uint32_t letter) {
    return letter <= UINT8_MAX && !printer_is_visible(letter) && letter != '\n' && letter != '\r' &&
           letter != '\t';
}

static void write_literal(grammar_printer *printer, const grammar_item *items, size_t count) {
    text_buffer *text = printer->text;
    for (size_t i = 0; i < count; i++) {
        uint32_t letter = items[i].value;
        bool is_class = needs_class(letter);
        if (!i || is_class || items[i].glued || needs_class(items[i - 1].value))
            text_format(text, "%s%c", i ? " " : "", is_class ? '[' : '"');
        text_add_string(text, letter == '"' ? "\\" : "");
        add_letter(text, letter, "");
        if (i + 1 == count || is_class || items[i + 1].glued || needs_class(items[i + 1].value))
            text_add_char(text, is_class ? ']' : '"');
    }
}

static void add_member(text_buffer *text, uint32_t letter) {
    add_letter(text, letter, "[]^-");
}

static void write_class(grammar_printer *printer, uint32_t class) {
    text_add_char(printer->text, '[');
    printer_foreign_ranges(printer->plan->grammar, class, add_member, printer->text);
    text_add_char(printer->text, ']');
}

static const printer_dialect gbnf = {.empty = "\"\"",
                                     .wrap_end = " |\n",
                                     .wrap_begin = "",
                                     .splits_literals = true,
                                     .literal = write_literal,
                                     .class = write_class};

static void respell(const char *name, text_buffer *respelled) {
    export_lower_case(name, respelled);
    for (size_t i = 0; i < respelled->size; i++)
        if (respelled->bytes[i] == '_')
            respelled->bytes[i] = '-';
}

static bool has_high_bytes(const educe_grammar *grammar) {
    for (size_t i = 0; i < grammar->rules.count; i++) {
        for (size_t k = 0; k < grammar->rules.items[i].item_count; k++) {
            grammar_item item = grammar->rules.items[i].items[k];
            if (item.kind == ITEM_CALL)
                continue;
            grammar_class set = grammar_item_letters(grammar, item, &(grammar_range){0});
            if (set.ranges[set.count - 1].last >= 0x80)
                return true;
        }
    }
    return false;
}

educe_status export_gbnf(educe_job *job, educe_grammar *grammar, const char *name,
                         text_buffer *text) {
    static const char *const reserved[] = {"start", NULL}; /* llguidance's name for the root */
    (void)name;
    if (grammar->letters.unit == EDUCE_GRAMMAR_BYTE && has_high_bytes(grammar))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "gbnf is for Unicode text, and this grammar has bytes above 0x7f");
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    TRY(export_name_start(job, grammar, "root"));
    TRY(grammar_plan_make(job, grammar, (plan_naming){respell, .reserved = reserved}, &plan));
    TRY(lexemes_arrange(job, grammar, &plan));
    text_add_string(text, "# Exported by educe.\n");
    export_definitions(&(grammar_printer){&gbnf, &plan, .text = text}, " ::= ", "\n");
    return EDUCE_OK;
}
