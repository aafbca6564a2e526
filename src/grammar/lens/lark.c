#include "grammar/lens/lark.h"

#include "grammar/lens/render.h"

enum {
    FIRST_PRIVATE = 0x10fff0
};

/* As the export writes the three letters, without the last digit. */
#define PRIVATE_LITERAL "\"\\U0010fff"

static educe_status refuse(educe_job *job, const char *reason) {
    return job_fail(job, EDUCE_BAD_INPUT, "Lark's indenter cannot express this indentation: %s",
                    reason);
}

static bool joins(const indentation *indent, uint32_t bracket) {
    for (size_t i = 0; i < indent->sign_count; i++)
        if (indent->signs[i].role == SIGN_JOIN && (uint8_t)indent->signs[i].text[0] == bracket)
            return true;
    return false;
}

static educe_status vet_signs(educe_job *job, const indentation *indent) {
    for (const indent_sign *sign = indent->signs; sign < indent->signs + indent->sign_count; sign++)
        if (sign->role == SIGN_HANG || (sign->role == SIGN_JOIN && !strstr("() [] {}", sign->text)))
            return refuse(job, "it has no hanging signs, and joins only (), [] and {}");
    return indent->spaced ? refuse(job, "it knows no spaced signs") : EDUCE_OK;
}

static educe_status replace_marks(educe_job *job, educe_grammar *grammar, grammar_rule *rule) {
    bool has_gaps = grammar_has_gaps(grammar, rule->head);
    grammar_item *items = NULL;
    TRY(grammar_edit_items(job, grammar, rule, &items));
    for (size_t i = 0; i < rule->item_count; i++) {
        uint32_t letter = items[i].kind == ITEM_TOKEN ? items[i].value : 0;
        if (has_gaps && (letter == '(' || letter == '[' || letter == '{') &&
            !joins(&grammar->letters.lenses.indent, letter))
            return refuse(job, "it joins lines in all of (), [] and {}");
        if (!token_is_mark(letter))
            continue;
        if (!has_gaps)
            return refuse(job, "it needs %skip, and no NEWLINE, INDENT or DEDENT in a token");
        if (i && letter == TOKEN_INDENT && items[i - 1].value == FIRST_PRIVATE + 2)
            return refuse(job, "it lets no line stand between the columns of two blocks");
        items[i].value = FIRST_PRIVATE + letter - TOKEN_NEWLINE;
    }
    return EDUCE_OK;
}

educe_status lens_before_lark(educe_job *job, educe_grammar *grammar) {
    mark_table *table = &grammar->letters.lenses;
    if (marks_have_spans(table) || !table->indent.is_on)
        return lens_refuse(job, grammar, "lark");
    if (grammar->letters.unit != EDUCE_GRAMMAR_CHAR)
        return refuse(job, "it is for characters");
    TRY(vet_signs(job, &table->indent));
    for (size_t i = 0; i < grammar->rules.count; i++)
        TRY(replace_marks(job, grammar, &grammar->rules.items[i]));
    table->indent.is_on = false;
    /* Blank lines and comments at the start are a line end to Lark. */
    grammar_item whole[] = {item_token(FIRST_PRIVATE), item_call(grammar->start, REPEAT_ONCE)};
    whole[0].repeat = REPEAT_OPTIONAL;
    TRY(grammar_add_group(job, grammar, false, &grammar->start));
    return grammar_add_sequence(job, grammar, grammar->start, whole, COUNT_OF(whole));
}

/* As alternatives of a pattern, in which (?!) matches nothing. */
static void write_signs(const indentation *indent, sign_role role, text_buffer *text) {
    text_add_string(text, "(?:(?!)");
    for (const indent_sign *sign = indent->signs; sign < indent->signs + indent->sign_count; sign++)
        for (const char *letter = sign->text; *letter && sign->role == role; letter++)
            text_format(text, "%s%s%c", letter == sign->text ? "|" : "",
                        strchr("\\^$.|?*+()[]{}/", *letter) ? "\\" : "", *letter);
    text_add_char(text, ')');
}

educe_status lens_after_lark(educe_job *job, const indentation *indent, text_buffer *text) {
    static const char *const names[] = {"_NEWLINE", "_INDENT", "_DEDENT"};
    AUTO_FREE text_buffer plain = *text;
    *text = (text_buffer){0};
    TRY(text_finish(job, &plain));
    const char *rest = plain.bytes + strcspn(plain.bytes, "\n");
    bool is_lalr = memmem(plain.bytes, rest - plain.bytes, "lalr", strlen("lalr"));
    text_format(text,
                "// Exported by educe. Load it with lark.Lark(text, %s,\n"
                "// postlex=lark.indenter.PythonIndenter()), and add a line end to each input.\n"
                "// Lark takes a tab for eight spaces, and ignores the first line's indentation.",
                is_lalr ? "parser=\"lalr\"" : "lexer=\"basic\"");
    for (const char *found; (found = strstr(rest, PRIVATE_LITERAL)); rest = found + 2) {
        text_add(text, rest, found - rest);
        found += strlen(PRIVATE_LITERAL);
        if (*found < '0' || *found > '2' || found[1] != '"')
            return refuse(job, "a line's mark is part of a longer literal");
        text_add_string(text, names[*found - '0']);
    }
    text_add_string(text, rest);
    text_add_string(text, "_NEWLINE: /(?:(?:");
    write_signs(indent, SIGN_COMMENT, text);
    text_add_string(text, "[^\\n]*)?\\r?\\n[\\t ]*)+/\n%ignore /");
    write_signs(indent, SIGN_CONTINUE, text);
    text_add_string(text, "\\r?\\n/\n%declare _INDENT _DEDENT\n");
    return text_finish(job, text);
}
