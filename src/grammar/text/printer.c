#include "grammar/text/printer.h"

#include <utf8proc.h>

enum {
    LINE_WIDTH = 88,
    SHORT_ALTERNATIVE = 16,
    LONGEST_CASELESS = 64,
    FEWEST_COUNTED = 3,
    MOST_COUNTED = 1000,
    LAST_CHARACTER = 0x10ffff,
    FIRST_SURROGATE = 0xd800,
    LAST_SURROGATE = 0xdfff
};

static const char *const repeat_signs[] = {"", "?", "+", "*"};

static bool is_one_operand(const grammar_printer *printer, uint32_t nonterminal) {
    const grammar_plan *plan = printer->plan;
    if (plan_rule_count(plan, nonterminal) != 1)
        return false;
    const grammar_rule *rule = plan_rule(plan, nonterminal, 0);
    if (!rule->item_count || rule->items[0].repeat || rule->items[0].kind > ITEM_CALL)
        return false;
    return rule->item_count == 1 || (!printer->dialect->splits_literals &&
                                     plan_literal_size(plan->grammar, rule, 0) == rule->item_count);
}

void printer_group(grammar_printer *printer, uint32_t nonterminal) {
    size_t count = plan_rule_count(printer->plan, nonterminal);
    bool bracketed = count && !is_one_operand(printer, nonterminal);
    text_add_string(printer->text, bracketed ? "(" : count ? "" : "[]");
    for (size_t i = 0; i < count; i++) {
        text_add_string(printer->text, i ? " | " : "");
        printer_sequence(printer, plan_rule(printer->plan, nonterminal, i));
    }
    text_add_string(printer->text, bracketed ? ")" : "");
}

void printer_operand(grammar_printer *printer, uint32_t nonterminal) {
    if (printer->plan->names[nonterminal])
        text_add_string(printer->text, printer->plan->names[nonterminal]);
    else
        printer_group(printer, nonterminal);
}

/* How many items from `from` on are copies with this repeat. */
static size_t count_copies(const grammar_rule *rule, size_t first, size_t from,
                           grammar_repeat repeat, bool has_gaps) {
    size_t end = from;
    for (; end < rule->item_count && end - first < MOST_COUNTED; end++) {
        grammar_item item = rule->items[end];
        if (item.kind != rule->items[first].kind || item.value != rule->items[first].value ||
            item.repeat != repeat || (has_gaps && item.glued && end > first))
            break;
    }
    return end - from;
}

/* Prints the repeat of a class or a call, and returns how many items that stands for. */
static size_t print_repeat(grammar_printer *printer, const grammar_rule *rule, size_t at) {
    bool has_gaps = grammar_has_gaps(printer->plan->grammar, rule->head);
    size_t least = count_copies(rule, at, at, REPEAT_ONCE, has_gaps);
    size_t most = least + count_copies(rule, at, at + least, REPEAT_OPTIONAL, has_gaps);
    if (!printer->dialect->has_counts ||
        most < FEWEST_COUNTED + (rule->items[at].kind == ITEM_CALL)) {
        text_add_string(printer->text, repeat_signs[rule->items[at].repeat]);
        return 1;
    }
    text_format(printer->text, least == most ? "{%zu}" : "{%zu,%zu}", least, most);
    return most;
}

/* Prints a group of one rule without its brackets, if it can do without. Other tools may even read
 * (x+)? as x+?. educe's own text keeps the groups that its author wrote. */
static bool print_unwrapped(grammar_printer *printer, grammar_item call) {
    const grammar_plan *plan = printer->plan;
    if (printer->dialect->has_counts || plan->names[call.value] ||
        plan_rule_count(plan, call.value) != 1)
        return false;
    grammar_rule rule = *plan_rule(plan, call.value, 0);
    if (!rule.item_count || (call.repeat && rule.item_count > 1))
        return false;
    grammar_item only = rule.items[0];
    only.repeat |= call.repeat;
    rule.items = rule.item_count == 1 ? &only : rule.items;
    printer_sequence(printer, &rule);
    return true;
}

/* Prints a word whose letters have either case as "word"i, and returns its size or 0. */
static size_t print_caseless(grammar_printer *printer, const grammar_rule *rule, size_t at) {
    const educe_grammar *grammar = printer->plan->grammar;
    bool has_gaps = grammar_has_gaps(grammar, rule->head);
    grammar_item word[LONGEST_CASELESS];
    size_t size = 0, letters = 0;
    for (; at + size < rule->item_count && size < LONGEST_CASELESS; size++) {
        grammar_item item = rule->items[at + size];
        uint32_t small = grammar_caseless_letter(grammar, item);
        bool has_no_case = item.kind == ITEM_TOKEN && item.value < 0x80 &&
                           ((item.value | 0x20) < 'a' || (item.value | 0x20) > 'z');
        if (item.repeat || (size && has_gaps && !item.glued) || !(small || has_no_case))
            break;
        word[size] = small ? item_token(small) : item;
        letters += small > 0;
    }
    if (letters < 2)
        return 0;
    printer->dialect->literal(printer, word, size);
    text_add_char(printer->text, 'i');
    printer->ignored_case = true;
    return size;
}

/* Returns how many items it printed. */
static size_t print_item(grammar_printer *printer, const grammar_rule *rule, size_t at) {
    grammar_item item = rule->items[at];
    size_t caseless_size = printer->may_ignore_case ? print_caseless(printer, rule, at) : 0;
    if (caseless_size)
        return caseless_size;
    size_t literal_size = plan_literal_size(printer->plan->grammar, rule, at);
    if (literal_size) {
        printer->dialect->literal(printer, rule->items + at, literal_size);
        text_add_string(printer->text, repeat_signs[item.repeat]);
        return literal_size;
    }
    if (item.kind == ITEM_VARIABLE) {
        printer->variable(printer, rule, item);
        return 1;
    }
    if (item.kind == ITEM_CALL && print_unwrapped(printer, item))
        return 1;
    if (item.kind == ITEM_CLASS)
        printer->dialect->class(printer, item.value);
    else
        printer_operand(printer, item.value);
    return print_repeat(printer, rule, at);
}

void printer_sequence(grammar_printer *printer, const grammar_rule *rule) {
    bool has_gaps = grammar_has_gaps(printer->plan->grammar, rule->head), is_first = true;
    for (size_t at = 0; at < rule->item_count;) {
        grammar_item item = rule->items[at];
        if (item.kind == ITEM_COMMA || item.kind == ITEM_AND) {
            text_add_string(printer->text, is_first ? printer->dialect->empty : "");
            text_add_string(printer->text, item.kind == ITEM_COMMA ? ", " : " & ");
            is_first = true;
            at++;
            continue;
        }
        bool shows_glue = has_gaps && item.glued && !is_first &&
                          !grammar_at_span_edge(printer->plan->grammar, rule->items[at - 1], item);
        text_add_string(printer->text, is_first ? "" : shows_glue ? " ~ " : " ");
        is_first = false;
        at += print_item(printer, rule, at);
    }
    text_add_string(printer->text, is_first ? printer->dialect->empty : "");
}

static size_t line_start(const text_buffer *text) {
    const char *line_end = text->size ? memrchr(text->bytes, '\n', text->size) : NULL;
    return line_end ? (size_t)(line_end + 1 - text->bytes) : 0;
}

static void print_alternative(grammar_printer *printer, const grammar_rule *rule) {
    (printer->alternative ? printer->alternative : printer_sequence)(printer, rule);
}

/* One line if all fit. Otherwise each long alternative has a line, and short ones share theirs. */
size_t printer_alternatives(grammar_printer *printer, uint32_t nonterminal,
                            bool (*wanted)(const grammar_plan *plan, const grammar_rule *rule)) {
    text_buffer *text = printer->text;
    size_t begin = text->size, indent = begin - line_start(text), printed = 0;
    for (int wraps = 0; wraps <= 1; wraps++) {
        size_t line = begin - indent, previous_size = 0;
        text->size = begin;
        printed = 0;
        for (size_t i = 0; i < plan_rule_count(printer->plan, nonterminal); i++) {
            const grammar_rule *rule = plan_rule(printer->plan, nonterminal, i);
            if (wanted && !wanted(printer->plan, rule))
                continue;
            size_t before = text->size;
            text_add_string(text, printed ? " | " : "");
            size_t from = text->size;
            print_alternative(printer, rule);
            size_t size = text->size - from;
            if (printed++ && wraps &&
                (text->size - line > LINE_WIDTH || MAX(size, previous_size) > SHORT_ALTERNATIVE)) {
                text->size = before;
                text_add_string(text, printer->dialect->wrap_end);
                line = text->size;
                text_format(text, "%*s", (int)indent, printer->dialect->wrap_begin);
                print_alternative(printer, rule);
            }
            previous_size = size;
        }
        if (text->size - line <= LINE_WIDTH)
            break;
    }
    return printed;
}

static void print_range(uint32_t first, uint32_t last, printer_letter_fn letter,
                        text_buffer *text) {
    letter(text, first);
    text_add_string(text, last > first + 1 ? "-" : "");
    if (last > first)
        letter(text, last);
}

void printer_ranges(const educe_grammar *grammar, uint32_t class, bool may_negate,
                    printer_letter_fn letter, text_buffer *text) {
    grammar_class set = grammar_class_of(grammar, class);
    uint32_t top = grammar->letters.unit == EDUCE_GRAMMAR_BYTE ? UINT8_MAX : LAST_CHARACTER;
    if (!may_negate || !set.count || set.ranges[set.count - 1].last != top) {
        for (size_t i = 0; i < set.count; i++)
            print_range(set.ranges[i].first, set.ranges[i].last, letter, text);
        return;
    }
    text_add_char(text, '^');
    for (uint32_t i = 0, first = 0; i < set.count; first = set.ranges[i++].last + 1) {
        uint32_t end = set.ranges[i].first;
        first = first == FIRST_SURROGATE ? LAST_SURROGATE + 1 : first;
        end = end == LAST_SURROGATE + 1 ? FIRST_SURROGATE : end;
        if (first < end)
            print_range(first, end - 1, letter, text);
    }
}

void printer_foreign_ranges(const educe_grammar *grammar, uint32_t class, printer_letter_fn letter,
                            text_buffer *text) {
    grammar_class set = grammar_class_of(grammar, class);
    bool has_all = set.count == 2 && set.ranges[0].first == 0 &&
                   set.ranges[0].last == FIRST_SURROGATE - 1 &&
                   set.ranges[1].first == LAST_SURROGATE + 1;
    printer_ranges(grammar, class, !has_all && grammar->letters.unit == EDUCE_GRAMMAR_CHAR, letter,
                   text);
}

bool printer_add_line_escape(text_buffer *text, uint32_t letter) {
    const char *escape = letter == '\n'   ? "\\n"
                         : letter == '\r' ? "\\r"
                         : letter == '\t' ? "\\t"
                                          : "";
    text_add_string(text, escape);
    return *escape;
}

bool printer_is_visible(uint32_t letter) {
    utf8proc_category_t category = utf8proc_category((int32_t)letter);
    bool is_mark = category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
    return letter == ' ' ||
           (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_SO && !is_mark);
}

void printer_add_utf8(text_buffer *text, uint32_t letter) {
    uint8_t bytes[4];
    text_add(text, bytes, utf8proc_encode_char((int32_t)letter, bytes));
}
