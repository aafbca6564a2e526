#include "grammar/tidy/sketch.h"

#include "grammar/tidy/examples.h"

typedef enum {
    LETTER_WORDY,
    LETTER_MARK,
    LETTER_BRACKET, /* or a separator: it stands alone */
    LETTER_BLANK
} letter_sort;

void sketch_release(sketch *drawn) {
    free(drawn->figures);
    arena_release(&drawn->pool);
}

static bool is_letter(uint32_t letter) {
    return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z';
}

static bool is_digit(uint32_t letter) {
    return letter >= '0' && letter <= '9';
}

static letter_sort sort_of(uint32_t letter) {
    if (is_letter(letter) || is_digit(letter) || letter == '_')
        return LETTER_WORDY;
    if (letter == ' ' || letter == '\t' || letter == '\r')
        return LETTER_BLANK;
    return letter && letter < 0x7f && !strchr("()[]{},;\n", (int)letter) ? LETTER_MARK
                                                                         : LETTER_BRACKET;
}

/* The letter of an item that is part of a literal, or GRAMMAR_NONE. */
static uint32_t literal_letter(const educe_grammar *grammar, grammar_item item) {
    if (item.kind == ITEM_TOKEN)
        return item.value == TOKEN_NEWLINE ? '\n' : item.value;
    uint32_t small = grammar_caseless_letter(grammar, item);
    return small ? small : GRAMMAR_NONE;
}

size_t sketch_term_size(const educe_grammar *grammar, const grammar_rule *rule, size_t at) {
    uint32_t first = literal_letter(grammar, rule->items[at]);
    bool has_gaps = grammar_has_gaps(grammar, rule->head);
    size_t end = at + 1;
    if (first == GRAMMAR_NONE || rule->items[at].repeat)
        return 1;
    for (; end < rule->item_count && !rule->items[end].repeat; end++) {
        uint32_t next = literal_letter(grammar, rule->items[end]);
        bool goes_on = has_gaps
                           ? rule->items[end].glued
                           : sort_of(next) == sort_of(first) && sort_of(next) != LETTER_BRACKET;
        if (next == GRAMMAR_NONE || !goes_on)
            break;
    }
    return end - at;
}

static void add_letter(char text[MAX_TERM_SIZE + 1], uint32_t letter) {
    size_t size = strlen(text);
    if (size < MAX_TERM_SIZE)
        text[size] = (char)(is_letter(letter)         ? letter | 0x20
                            : letter && letter < 0x7f ? letter
                                                      : 0x7f);
}

static term term_of_class(grammar_class set) {
    term made = {.is_class = true, .callee = GRAMMAR_NONE};
    for (uint32_t letter = '\n'; letter < 0x7f; letter++)
        if (grammar_class_has(set, letter) && sort_of(letter) != LETTER_WORDY &&
            sort_of(letter) != LETTER_BLANK)
            add_letter(made.text, letter);
    bool has_letters = false;
    for (uint32_t letter = 'A'; letter <= 'z'; letter++)
        has_letters |= is_letter(letter) && grammar_class_has(set, letter);
    made.look = has_letters                                            ? LOOK_NAME
                : grammar_class_has(set, '1')                          ? LOOK_NUMBER
                : grammar_class_has(set, ' ') && strlen(made.text) < 2 ? LOOK_BLANK
                                                                       : LOOK_MARK;
    return made;
}

static term term_of(const sketch *drawn, const grammar_item *items, size_t count) {
    const educe_grammar *grammar = drawn->grammar;
    term made = {.callee = GRAMMAR_NONE};
    if (items->kind == ITEM_CALL) {
        made.callee = items->value;
        made.look = drawn->figures[made.callee].token_look;
        memcpy(made.text, drawn->figures[made.callee].text, sizeof made.text);
    } else if (literal_letter(grammar, *items) == GRAMMAR_NONE) {
        made = term_of_class(grammar_class_of(grammar, items->value));
    } else {
        made.look = LOOK_BLANK;
        for (size_t i = 0; i < count; i++) {
            uint32_t letter = literal_letter(grammar, items[i]);
            if (sort_of(letter) == LETTER_BLANK || token_is_mark(letter))
                continue;
            add_letter(made.text, letter);
            made.look = is_letter(letter) || made.look == LOOK_WORD ? LOOK_WORD
                        : is_digit(letter)                          ? LOOK_NUMBER
                                                                    : LOOK_MARK;
        }
    }
    made.repeat = items->repeat;
    return made;
}

static bool name_has(const char *name, const char *part) {
    return name && strstr(name, part);
}

/* By its name, if that is one of the usual ones, and else by an example. */
static uint8_t look_of_token(const char *name, const char *text, bool is_skipped) {
    size_t size = strlen(text);
    if (is_skipped || name_has(name, "COMMENT") || name_has(name, "SPACE") || !size)
        return LOOK_BLANK;
    if (name_has(name, "HEX") || is_digit(text[text[0] == '-' || text[0] == '+' || text[0] == '.']))
        return LOOK_NUMBER;
    if (name_has(name, "STRING") || strpbrk(text, "\"'`"))
        return LOOK_STRING;
    for (size_t i = 0; i < size; i++)
        if (is_letter(text[i]))
            return LOOK_NAME;
    return LOOK_MARK;
}

/* Without layout nothing is lexical but what has been given a name as such. */
static educe_status draw_tokens(educe_job *job, sketch *drawn) {
    const educe_grammar *grammar = drawn->grammar;
    AUTO(example_source_release) example_source source = {0};
    TRY(example_source_make(job, grammar, &source));
    for (uint32_t head = 0; head < grammar->nonterminals.count; head++) {
        figure *token = &drawn->figures[head];
        example shown;
        if (!grammar->nonterminals.items[head].lexical)
            continue;
        example_of(&source, head, &shown);
        for (size_t i = 0; i < shown.size; i++)
            if (sort_of(shown.letters[i]) != LETTER_BLANK)
                add_letter(token->text, shown.letters[i]);
        token->alone = token->token_look = look_of_token(grammar->nonterminals.items[head].name,
                                                         token->text, head == grammar->layout.skip);
    }
    return EDUCE_OK;
}

static educe_status draw_row(educe_job *job, sketch *drawn, const grammar_rule *rule, row *out) {
    term *terms = NULL;
    TRY(ARENA_ALLOCATE(job, &drawn->pool, terms, rule->item_count + 1));
    *out = (row){terms, 0};
    for (size_t at = 0, size; at < rule->item_count; at += size) {
        size = sketch_term_size(drawn->grammar, rule, at);
        terms[out->count] = term_of(drawn, rule->items + at, size);
        out->count += terms[out->count].look != LOOK_BLANK;
    }
    return EDUCE_OK;
}

static bool may_be_absent(const sketch *drawn, term part) {
    return part.repeat & REPEAT_OPTIONAL ||
           (!part.look && drawn->figures[part.callee].may_be_empty);
}

/* Says whether anything was added to what is known. */
static bool study_row(const sketch *drawn, figure *whole, row studied) {
    figure before = *whole;
    size_t needed = 0;
    for (size_t k = 0; k < studied.count; k++)
        needed += !may_be_absent(drawn, studied.terms[k]);
    whole->may_be_empty |= !needed;
    for (size_t k = 0; k < studied.count; k++)
        if (needed == !may_be_absent(drawn, studied.terms[k]))
            whole->alone |= sketch_alone(drawn, studied.terms[k]);
    term only = studied.terms[0];
    whole->is_literal &=
        studied.count == 1 && !(only.repeat & REPEAT_PLUS) &&
        (only.look ? only.look & LOOK_LITERAL : drawn->figures[only.callee].is_literal);
    return whole->alone != before.alone || whole->may_be_empty != before.may_be_empty ||
           whole->is_literal != before.is_literal;
}

educe_status sketch_make(educe_job *job, const educe_grammar *grammar, sketch *out) {
    AUTO(grammar_index_release) grammar_index index = {0};
    size_t count = grammar->nonterminals.count;
    row *rows = NULL;
    out->grammar = grammar;
    TRY(ALLOCATE(job, out->figures, count));
    TRY(draw_tokens(job, out));
    TRY(grammar_index_rules(job, grammar, &index));
    TRY(ARENA_ALLOCATE(job, &out->pool, rows, grammar->rules.count + 1));
    for (uint32_t head = 0; head < count; head++) {
        figure *whole = &out->figures[head];
        whole->rows = rows + index.first[head];
        whole->is_literal = !whole->token_look;
        for (size_t i = index.first[head]; i < index.first[head + 1] && !whole->token_look; i++) {
            TRY(draw_row(job, out, &grammar->rules.items[index.rules[i]], &rows[i]));
            whole->count++;
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t head = count; head--;)
            for (size_t i = 0; i < out->figures[head].count; i++)
                changed |= study_row(out, &out->figures[head], out->figures[head].rows[i]);
        TRY(job_check(job));
    }
    return EDUCE_OK;
}
