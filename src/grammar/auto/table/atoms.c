#include "grammar/auto/table/atoms.h"

#include "grammar/auto/table/prior.h"

/* Where the quotation that opens at `from` ends, or 0 if it does not end on its line. */
static size_t quotation_end(word w, size_t from) {
    for (size_t at = from + 1; at < w.size && w.at[at] != '\n'; at++) {
        if (w.at[at] == w.at[from])
            return at + 1;
        at += w.at[at] == '\\';
    }
    return 0;
}

static size_t comment_end(const learner *l, word w, size_t from) {
    const layout *spacing = &l->model->layout;
    for (size_t c = spacing->comment_count; c-- > 0;) {
        size_t end = auto_comment_end(&spacing->comments[c], w, from);
        if (end)
            return end;
    }
    return 0;
}

byteset auto_find_quotes(const learner *l) {
    size_t closed[BYTESET_SIZE] = {0}, unclosed[BYTESET_SIZE] = {0};
    for (size_t i = 0; i < l->samples.count; i++) {
        word sample = l->samples.items[i];
        for (size_t at = 0; at < sample.size;) {
            uint8_t letter = sample.at[at];
            size_t end = comment_end(l, sample, at);
            if (!end && is_quote(letter))
                ((end = quotation_end(sample, at)) ? closed : unclosed)[letter]++;
            at = MAX(end, at + 1);
        }
    }
    byteset quotes = {0};
    for (size_t letter = 0; letter < BYTESET_SIZE; letter++)
        if (closed[letter] > 4 * unclosed[letter])
            byteset_add(&quotes, letter);
    return quotes;
}

static bool keyword_is_at(const learner *l, size_t number, word w, size_t at) {
    word text = l->keywords.entries[number].text;
    if (l->keywords.caseless)
        return word_has_at_in_any_case(w, at, text);
    return w.at[at] == text.at[0] && word_has_at(w, at, text);
}

size_t auto_find_keyword(const learner *l, word text) {
    for (size_t k = 0; k < l->keywords.count; k++)
        if (l->keywords.entries[k].text.size == text.size && keyword_is_at(l, k, text, 0))
            return k;
    return MAX_KEYWORDS;
}

/* The longest reserved word at this place, or MAX_KEYWORDS. */
static size_t keyword_at(const learner *l, word w, size_t at) {
    size_t best = MAX_KEYWORDS, best_size = 0;
    bool starts_name = !at || !is_wordy(w.at[at - 1]);
    for (size_t k = 0; k < l->keywords.count; k++) {
        const keyword *entry = &l->keywords.entries[k];
        if (!entry->reserved || !(starts_name || entry->embedded) ||
            entry->text.size <= best_size || !keyword_is_at(l, k, w, at))
            continue;
        size_t end = at + entry->text.size;
        if (entry->embedded || end == w.size || !is_wordy(w.at[end])) {
            best = k;
            best_size = entry->text.size;
        }
    }
    return best;
}

static uint16_t letter_key(uint8_t letter) {
    return is_digit(letter) ? '0' : is_upper(letter) ? 'A' : is_wordy(letter) ? 'a' : letter;
}

static atom atom_at(const learner *l, word w, size_t from) {
    uint8_t letter = w.at[from];
    size_t end = from + 1;
    if (is_wordy(letter)) {
        size_t k = keyword_at(l, w, from);
        if (k != MAX_KEYWORDS)
            return (atom){from, from + l->keywords.entries[k].text.size, KEY_KEYWORD + k,
                          KEY_KEYWORD + k, ATOM_KEYWORD};
        while (end < w.size && is_wordy(w.at[end]) && keyword_at(l, w, end) == MAX_KEYWORDS)
            end++;
        return (atom){from, end, letter_key(letter), letter_key(w.at[end - 1]), ATOM_NAME};
    }
    if (is_blank(letter)) {
        while (end < w.size && w.at[end] == letter)
            end++;
        return (atom){from, end, letter, letter, ATOM_BLANK};
    }
    if ((end = comment_end(l, w, from)))
        return (atom){from, end, ' ', ' ', ATOM_BLANK};
    if (auto_is_quote(l, letter) && !(from && w.at[from - 1] == '\\') &&
        (end = quotation_end(w, from)))
        return (atom){from, end, KEY_QUOTED + letter, KEY_QUOTED + letter, ATOM_QUOTED};
    return (atom){from, from + 1, letter, letter, ATOM_MARK};
}

void auto_atoms(learner *l, word w, atom_list *atoms) {
    atoms->count = 0;
    if (!auto_check(l, VEC_RESERVE(l->job, *atoms, w.size + 1)))
        return;
    for (size_t at = 0; at < w.size; at = atoms->items[atoms->count++].to)
        atoms->items[atoms->count] = atom_at(l, w, at);
}

static byteset places_within(const learner *l, word w, atom_kind kind) {
    byteset inner = {0};
    for (size_t at = 0; at < w.size;) {
        atom next = atom_at(l, w, at);
        if (next.kind == kind)
            inner = byteset_or(inner, byteset_range(at + 1, next.to - 1));
        at = next.to;
    }
    return inner;
}

byteset auto_places_in_keywords(learner *l, word w) {
    return places_within(l, w, ATOM_KEYWORD);
}

byteset auto_places_in_quotes(learner *l, word w) {
    return places_within(l, w, ATOM_QUOTED);
}

bool auto_is_within_quotes(learner *l, word w, size_t place) {
    byteset inner = auto_places_in_quotes(l, w);
    return byteset_has(&inner, place);
}

byteset auto_places_level_with(const byteset *in_quotes, size_t from) {
    byteset outside =
        byteset_minus((byteset){{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}}, *in_quotes);
    return byteset_has(in_quotes, from) ? byteset_range(from, byteset_next(&outside, from) - 1)
                                        : outside;
}

bool auto_is_digit_of_escape(learner *l, site where) {
    size_t from = where.from;
    while (from && is_hex(where.example.at[from - 1]))
        from--;
    return where.to == where.from + 1 && is_hex(where.example.at[where.from]) && from >= 2 &&
           is_one_of(where.example.at[from - 1], "xuU") && where.example.at[from - 2] == '\\' &&
           auto_is_within_quotes(l, where.example, where.from);
}
