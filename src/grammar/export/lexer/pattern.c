#include "grammar/export/lexer/pattern.h"

enum {
    LARGEST = 20000 /* sets; a name less SQL's keywords has 5,000 */
};

void pattern_printer_release(pattern_printer *printer) {
    interner_release(&printer->pool);
}

educe_status pattern_make(pattern_printer *printer, const fsm *words, uint32_t *pattern) {
    TRY(regex_from_fsm(printer->job, &printer->pool, words, 0, pattern));
    const regex *made = *pattern == REGEX_NONE ? NULL : regex_of(&printer->pool, *pattern);
    if (made && (made->size > LARGEST || made->depth > printer->dialect->deepest))
        *pattern = REGEX_NONE;
    return EDUCE_OK;
}

educe_status pattern_cut_unwritable(pattern_printer *printer, token_form *form, bool *has_cut) {
    for (size_t i = 0; i < form->terminals.count; i++) {
        uint32_t pattern = 0;
        if (!form->terminals.items[i].is_cut)
            TRY(pattern_make(printer, &form->terminals.items[i].words, &pattern));
        form->terminals.items[i].is_cut |= pattern == REGEX_NONE;
        *has_cut |= pattern == REGEX_NONE;
    }
    return EDUCE_OK;
}

educe_status pattern_literal(pattern_printer *printer, const fsm *words, vec_u32 *letters) {
    letters->count = 0;
    if (!fsm_is_chain(words) || words->edges.count + 1 != words->states.count)
        return EDUCE_OK;
    for (size_t i = 0; i < words->edges.count; i++) {
        grammar_item item;
        TRY(token_form_letters(printer->job, printer->form, &words->edges.items[i].symbol, 1,
                               &item));
        TRY(VEC_PUSH(printer->job, *letters, item.value));
        if (item.kind != ITEM_TOKEN) {
            letters->count = 0;
            break;
        }
    }
    return EDUCE_OK;
}

/* Single letters in a row make one literal. */
static educe_status print_sequence(pattern_printer *printer, const uint32_t *parts, size_t count,
                                   text_buffer *text) {
    AUTO_FREE vec_u32 letters = {0};
    const char *between = "";
    for (size_t i = 0; i <= count; i++) {
        const regex *part = i < count ? regex_of(&printer->pool, parts[i]) : NULL;
        grammar_item item = item_mark(ITEM_CALL);
        if (part && part->type == REGEX_SET)
            TRY(token_form_letters(printer->job, printer->form, part->parts, part->count, &item));
        if (item.kind == ITEM_TOKEN) {
            TRY(VEC_PUSH(printer->job, letters, item.value));
            continue;
        }
        if (letters.count) {
            text_add_string(text, between);
            printer->dialect->literal(letters.items, letters.count, text);
            between = printer->dialect->between;
            letters.count = 0;
        }
        text_add_string(text, part ? between : "");
        between = printer->dialect->between;
        if (item.kind == ITEM_CLASS)
            printer->dialect->class(printer->form->source, item.value, text);
        else if (part)
            TRY(pattern_print(printer, parts[i], true, text));
    }
    return EDUCE_OK;
}

static educe_status print_operand(pattern_printer *printer, uint32_t pattern, const char *sign,
                                  text_buffer *text) {
    bool is_bracketed = regex_of(&printer->pool, pattern)->type != REGEX_SET;
    text_add_string(text, is_bracketed ? printer->dialect->open : "");
    TRY(pattern_print(printer, pattern, false, text));
    text_format(text, "%s%s", is_bracketed ? ")" : "", sign);
    return EDUCE_OK;
}

static educe_status print_repeat(pattern_printer *printer, const regex *repeat, text_buffer *text) {
    bool is_open = repeat->most == REGEX_ANY_NUMBER;
    uint32_t copies = is_open ? MAX(repeat->least, 1) : repeat->most;
    if (copies > 1 && printer->dialect->has_counts) {
        TRY(print_operand(printer, repeat->parts[0], "{", text));
        text_format(text, "%u%s", repeat->least, repeat->least == repeat->most ? "" : ",");
        if (!is_open && repeat->least != repeat->most)
            text_format(text, "%u", repeat->most);
        text_add_char(text, '}');
        return EDUCE_OK;
    }
    for (uint32_t i = 0; i < copies; i++) {
        const char *sign = is_open && i + 1 == copies ? (repeat->least ? "+" : "*")
                           : i < repeat->least        ? ""
                                                      : "?";
        text_add_string(text, i ? printer->dialect->between : "");
        TRY(print_operand(printer, repeat->parts[0], sign, text));
    }
    return EDUCE_OK;
}

educe_status pattern_print(pattern_printer *printer, uint32_t pattern, bool in_sequence,
                           text_buffer *text) {
    const regex *own = regex_of(&printer->pool, pattern);
    if (own->type == REGEX_SET)
        return print_sequence(printer, &pattern, 1, text);
    if (own->type == REGEX_SEQUENCE)
        return print_sequence(printer, own->parts, own->count, text);
    if (own->type == REGEX_REPEAT)
        return print_repeat(printer, own, text);
    if (in_sequence)
        return print_operand(printer, pattern, "", text);
    for (size_t i = 0; i < own->count; i++) {
        text_add_string(text, i ? printer->dialect->choice : "");
        TRY(pattern_print(printer, own->parts[i], false, text));
    }
    return EDUCE_OK;
}
