/* ANTLR 4. Its lexer takes the longest match whatever the parser expects, so here every token is
 * one letter: there is one for each kind of letter, and a class is a rule that lists its kinds. */
#include "grammar/export/export.h"
#include "grammar/form/kinds.h"

#define CLASS_PREFIX "chars"

/* Words of ANTLR and of the languages that it writes. */
static const char *const reserved[] = {
    "abstract", "and",       "as",       "assert",       "boolean",  "break",      "byte",
    "case",     "catch",     "channels", "char",         "children", "class",      "const",
    "continue", "def",       "default",  "del",          "do",       "double",     "elif",
    "else",     "enum",      "except",   "extends",      "false",    "final",      "finally",
    "float",    "for",       "fragment", "from",         "func",     "function",   "global",
    "goto",     "grammar",   "if",       "implements",   "import",   "in",         "instanceof",
    "int",      "interface", "is",       "lambda",       "lexer",    "list",       "locals",
    "long",     "map",       "mode",     "native",       "new",      "not",        "null",
    "object",   "options",   "or",       "package",      "parser",   "parserRule", "pass",
    "private",  "protected", "public",   "raise",        "range",    "return",     "returns",
    "rule",     "self",      "set",      "short",        "state",    "static",     "str",
    "strictfp", "super",     "switch",   "synchronized", "this",     "throw",      "throws",
    "tokens",   "transient", "true",     "try",          "type",     "var",        "void",
    "volatile", "while",     "with",     "yield",        NULL};

static void respell(const char *name, text_buffer *respelled) {
    export_lower_case(name, respelled);
    if (respelled->failed)
        return;
    bool clashes = strncmp(respelled->bytes, CLASS_PREFIX, strlen(CLASS_PREFIX)) == 0;
    for (const char *const *word = reserved; *word; word++)
        clashes |= strcmp(respelled->bytes, *word) == 0;
    text_add_string(respelled, clashes ? "_" : "");
}

static void add_letter(text_buffer *text, uint32_t letter, const char *special) {
    if (letter && letter < 0x80 && strchr(special, (int)letter))
        text_format(text, "\\%c", letter);
    else if (!printer_add_line_escape(text, letter))
        text_format(text,
                    letter >= ' ' && letter <= '~' ? "%c"
                    : letter <= UINT16_MAX         ? "\\u%04X"
                                                   : "\\u{%X}",
                    letter);
}

static void add_token(text_buffer *text, uint32_t letter) {
    text_add_char(text, '\'');
    add_letter(text, letter, "'\\");
    text_add_char(text, '\'');
}

static void write_literal(grammar_printer *printer, const grammar_item *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        text_add_string(printer->text, i ? " " : "");
        add_token(printer->text, items[i].value);
    }
}

static void write_class(grammar_printer *printer, uint32_t class) {
    text_format(printer->text, CLASS_PREFIX "%u", ((const uint32_t *)printer->user)[class]);
}

static const printer_dialect antlr = {.empty = "",
                                      .wrap_end = "\n",
                                      .wrap_begin = "| ",
                                      .splits_literals = true,
                                      .literal = write_literal,
                                      .class = write_class};

/* Numbers the classes in use from 1. */
static educe_status find_classes(educe_job *job, const educe_grammar *grammar, uint32_t *numbers,
                                 vec_u32 *used) {
    for (size_t i = 0; i < grammar->rules.count; i++) {
        for (size_t k = 0; k < grammar->rules.items[i].item_count; k++) {
            grammar_item item = grammar->rules.items[i].items[k];
            if (item.kind != ITEM_CLASS || numbers[item.value])
                continue;
            TRY(VEC_PUSH(job, *used, item.value));
            numbers[item.value] = used->count;
        }
    }
    return EDUCE_OK;
}

/* `numbers` gets 0 for a kind of one letter, which is written as that letter. */
static void write_kinds(const letter_kinds *kinds, uint32_t *numbers, text_buffer *text) {
    for (size_t i = 0; i < kinds->ranges.count; i++) {
        kind_range range = kinds->ranges.items[i];
        numbers[range.kind] += range.letters.last - range.letters.first + 1;
    }
    for (uint32_t kind = 0, named = 0; kind < kinds->examples.count; kind++) {
        numbers[kind] = numbers[kind] > 1 ? ++named : 0;
        if (!numbers[kind])
            continue;
        text_format(text, "KIND%u : [", named);
        for (size_t i = 0; i < kinds->ranges.count; i++) {
            grammar_range letters = kinds->ranges.items[i].letters;
            if (kinds->ranges.items[i].kind != kind)
                continue;
            add_letter(text, letters.first, "]\\-");
            text_add_string(text, letters.last > letters.first ? "-" : "");
            if (letters.last > letters.first)
                add_letter(text, letters.last, "]\\-");
        }
        text_add_string(text, "] ;\n");
    }
    text_add_string(text, "OTHER : . ;\n\n");
}

static void write_class_rule(grammar_class set, const letter_kinds *kinds, const uint32_t *numbers,
                             text_buffer *text) {
    const char *separator = " : ";
    for (size_t kind = 0; kind < kinds->examples.count; kind++) {
        if (!grammar_class_has(set, kinds->examples.items[kind]))
            continue;
        text_add_string(text, separator);
        separator = " | ";
        if (numbers[kind])
            text_format(text, "KIND%u", numbers[kind]);
        else
            add_token(text, kinds->examples.items[kind]);
    }
    text_add_string(text, " ;\n");
}

static bool is_name(const char *name) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    return *name > '9' && *name != '_' && !name[strspn(name, letters)];
}

educe_status export_antlr(educe_job *job, educe_grammar *grammar, const char *name,
                          text_buffer *text) {
    static const char *const own_names[] = {"start", NULL};
    name = name ? name : "Grammar";
    if (!is_name(name))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "an ANTLR grammar and its file are named by a letter and then letters, "
                        "digits or _, unlike \"%s\"",
                        name);
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    AUTO(letter_kinds_release) letter_kinds kinds = {0};
    AUTO_FREE uint32_t *class_numbers = NULL;
    AUTO_FREE uint32_t *kind_numbers = NULL;
    AUTO_FREE vec_u32 classes = {0};
    TRY(grammar_plan_make(job, grammar, (plan_naming){respell, .reserved = own_names}, &plan));
    TRY(letter_kinds_find(job, (const educe_grammar *[]){grammar}, 1, &kinds));
    TRY(ALLOCATE(job, class_numbers, grammar->classes.keys.count + 1));
    TRY(ALLOCATE(job, kind_numbers, kinds.examples.count + 1));
    TRY(find_classes(job, grammar, class_numbers, &classes));
    text_format(
        text, "// Exported by educe. Save it as %s.g4.%s\ngrammar %s;\n\nstart : %s EOF ;\n", name,
        grammar->letters.unit == EDUCE_GRAMMAR_BYTE ? " Read the input as ISO-8859-1." : "", name,
        plan.names[grammar->start]);
    export_definitions(&(grammar_printer){&antlr, &plan, text, .user = class_numbers}, " : ",
                       " ;\n");
    text_add_char(text, '\n');
    write_kinds(&kinds, kind_numbers, text);
    for (size_t i = 0; i < classes.count; i++) {
        text_format(text, CLASS_PREFIX "%zu", i + 1);
        write_class_rule(grammar_class_of(grammar, classes.items[i]), &kinds, kind_numbers, text);
    }
    return EDUCE_OK;
}
