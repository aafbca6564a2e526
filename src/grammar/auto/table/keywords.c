#include "grammar/auto/table/keywords.h"

#include "grammar/auto/table/prior.h"

enum {
    MAX_KEYWORD_SIZE = 24,
    MAX_NAMES_TRIED = 150,
    MAX_STRETCHES_TRIED = 40,
    MAX_STRETCH_SIZE = 10,
    MAX_STRETCHES = 200000
};

/* A name, or a stretch of one, with its first and last occurrence in the samples. */
typedef struct {
    word text;
    uint32_t count;
    word samples[2];
    size_t places[2];
    bool varies_before, varies_after; /* its neighbours are not always the same letter */
} recurrence;

typedef struct {
    interner texts;
    VEC(recurrence) found;
} census;

static void census_release(census *counted) {
    interner_release(&counted->texts);
    free(counted->found.items);
}

uint8_t auto_neighbour(uint8_t letter) {
    byteset family = byteset_family(letter);
    return byteset_has(&family, letter + 1) ? letter + 1 : letter - 1;
}

size_t auto_add_keyword(learner *l, keyword added) {
    keyword_list *list = &l->keywords;
    size_t number = auto_find_keyword(l, added.text);
    if (number != MAX_KEYWORDS) {
        list->entries[number].reserved |= added.reserved;
        list->entries[number].embedded |= added.embedded;
    } else if (list->count < MAX_KEYWORDS) {
        added.text = auto_keep(l, added.text);
        list->entries[number = list->count++] = added;
    }
    return number;
}

static bool survives_change(learner *l, word w, size_t at, uint8_t letter) {
    AUTO_FREE text_buffer changed = {0};
    text_add(&changed, w.at, w.size);
    if (!changed.failed)
        changed.bytes[at] = (char)letter;
    return auto_ask(l, auto_buffer_word(l, &changed));
}

static bool is_variable(learner *l, word w, size_t at) {
    return survives_change(l, w, at, auto_neighbour(w.at[at]));
}

static int letter_beside(word w, size_t at) {
    return at < w.size && is_alpha(w.at[at]) ? w.at[at] : -1;
}

static void count_occurrence(learner *l, census *counted, word sample, size_t from, size_t to) {
    word text = word_part(sample, from, to);
    uint32_t number;
    if (!auto_check(l, intern(l->job, &counted->texts, text.at, text.size, &number)) ||
        !auto_check(l, VEC_RESIZE(l->job, counted->found, counted->texts.keys.count)))
        return;
    recurrence *entry = &counted->found.items[number];
    if (!entry->count++)
        *entry = (recurrence){text, 1, {sample}, {from}, false, false};
    entry->samples[1] = sample;
    entry->places[1] = from;
    int before = letter_beside(sample, from - 1), after = letter_beside(sample, to);
    word first = entry->samples[0];
    entry->varies_before |= before < 0 || before != letter_beside(first, entry->places[0] - 1);
    entry->varies_after |= after < 0 || after != letter_beside(first, entry->places[0] + text.size);
}

static void count_stretches(learner *l, census *counted, word sample, atom name) {
    for (size_t from = name.from; from < name.to && counted->found.count < MAX_STRETCHES; from++)
        for (size_t to = from + 1; to <= MIN(name.to, from + MAX_STRETCH_SIZE); to++) {
            if (!is_alpha(sample.at[to - 1]))
                break;
            if (to - from >= 2)
                count_occurrence(l, counted, sample, from, to);
        }
}

static int compare_by_letters_covered(const void *a, const void *b) {
    const recurrence *first = a, *second = b;
    size_t ours = first->count * (first->text.size * first->text.size);
    size_t theirs = second->count * (second->text.size * second->text.size);
    return ours != theirs ? COMPARE(theirs, ours) : auto_compare_words(&first->text, &second->text);
}

static void take_census(learner *l, census *counted, bool stretches) {
    AUTO_FREE atom_list atoms = {0};
    for (size_t i = 0; i < l->samples.count; i++) {
        word sample = l->samples.items[i];
        auto_atoms(l, sample, &atoms);
        for (size_t a = 0; a < atoms.count; a++) {
            atom name = atoms.items[a];
            if (name.kind == ATOM_NAME && stretches)
                count_stretches(l, counted, sample, name);
            else if (name.kind == ATOM_NAME && is_alpha(sample.at[name.from]) &&
                     name.to - name.from <= MAX_KEYWORD_SIZE)
                count_occurrence(l, counted, sample, name.from, name.to);
        }
    }
    VEC_SORT(counted->found, compare_by_letters_covered);
}

/* Whether the letter at this offset is fixed in the first or the last occurrence. */
static bool is_fixed(learner *l, const recurrence *entry, size_t occurrence, size_t offset) {
    size_t at = entry->places[occurrence] + offset;
    return is_alpha(entry->text.at[offset]) && !is_variable(l, entry->samples[occurrence], at);
}

static void try_other_case(learner *l, const recurrence *entry) {
    size_t first = entry->places[0], last = first + entry->text.size - 1;
    word sample = entry->samples[0];
    l->keywords.caseless = survives_change(l, sample, first, other_case(sample.at[first])) &&
                           survives_change(l, sample, last, other_case(sample.at[last]));
}

static void try_names(learner *l) {
    AUTO(census_release) census counted = {0};
    take_census(l, &counted, false);
    size_t single_letters = 0, tried = 0, reserved = 0;
    for (size_t i = 0; i < counted.found.count; i++)
        single_letters += counted.found.items[i].text.size == 1 ? counted.found.items[i].count : 0;
    for (size_t i = 0; i < counted.found.count && tried < MAX_NAMES_TRIED; i++) {
        const recurrence *entry = &counted.found.items[i];
        size_t size = entry->text.size;
        if (entry->count < 2 || (size == 1 && 4 * entry->count < single_letters) ||
            auto_find_keyword(l, entry->text) != MAX_KEYWORDS)
            continue;
        tried++;
        bool fixed = is_fixed(l, entry, 0, size - 1) && (size == 1 || is_fixed(l, entry, 0, 0)) &&
                     (size > 1 || is_fixed(l, entry, 1, 0));
        if (fixed || (size > 1 && l->keywords.count < MAX_KEYWORDS / 2))
            auto_add_keyword(l, (keyword){entry->text, .reserved = fixed});
        if (fixed && size > 1 && ++reserved == 1)
            try_other_case(l, entry);
    }
}

/* Far more often than chance would bring these letters together. */
static bool is_striking(const recurrence *entry, size_t stretches) {
    size_t needed = entry->text.size == 2 ? 4 + stretches / 400 : entry->text.size == 3 ? 3 : 2;
    return entry->count >= needed && entry->varies_before && entry->varies_after;
}

/* Each keyword that is found changes the atoms, and so what remains to be counted. */
static bool try_stretches(learner *l, map64 *tried) {
    AUTO(census_release) census counted = {0};
    take_census(l, &counted, true);
    for (size_t i = 0; i < counted.found.count && tried->count < MAX_STRETCHES_TRIED; i++) {
        const recurrence *entry = &counted.found.items[i];
        if (!is_striking(entry, counted.found.count) || auto_count(tried, word_hash(entry->text)))
            continue;
        size_t last = entry->text.size - 1;
        if (is_fixed(l, entry, 0, last) && is_fixed(l, entry, 1, 0) && is_fixed(l, entry, 0, 0) &&
            is_fixed(l, entry, 1, last))
            return auto_add_keyword(l, (keyword){entry->text, true, true}) != MAX_KEYWORDS;
        auto_count_up(l, tried, word_hash(entry->text), 1);
    }
    return false;
}

void auto_find_keywords(learner *l) {
    AUTO(map_release) map64 tried = {0};
    try_names(l);
    /* A language that sets its keywords apart has shown them by now. */
    bool glued = !l->model->layout.common || l->keywords.count < 3;
    while (glued && !auto_stopped(l) && try_stretches(l, &tried))
        continue;
    auto_prior_rebuild(l);
}

static bool add_fixed_runs(learner *l, word w, atom name) {
    bool added = false;
    for (size_t from = name.from; from + 1 < name.to; from++) {
        size_t to = from;
        if (!is_alpha(w.at[from + 1]))
            continue;
        while (to < name.to && is_alpha(w.at[to]) && !is_variable(l, w, to))
            to++;
        if (to - from >= 2 && !auto_stopped(l)) {
            bool embedded =
                (from && is_wordy(w.at[from - 1])) || (to < w.size && is_wordy(w.at[to]));
            auto_add_keyword(l, (keyword){word_part(w, from, to), true, embedded});
            added = true;
        }
        from = to;
    }
    return added;
}

void auto_find_keywords_in(learner *l, word w) {
    AUTO_FREE atom_list atoms = {0};
    auto_atoms(l, w, &atoms);
    bool added = false;
    for (size_t a = 0; a < atoms.count; a++)
        if (atoms.items[a].kind == ATOM_NAME)
            added |= add_fixed_runs(l, w, atoms.items[a]);
    if (added)
        auto_prior_rebuild(l);
}
