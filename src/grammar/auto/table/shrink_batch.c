/* Edits that nearly always succeed are made together, and split in halves when that fails. */
#include "grammar/auto/table/shrinker.h"

enum {
    MAX_BATCH_FAILURES = 16
};

typedef struct {
    size_t from, to;
    word inserted;
    bool apart, chosen;
} replacement;

typedef struct {
    VEC(replacement) edits; /* in order, and not overlapping */
    word original;
    size_t failures;
} batch;

static void batch_release(batch *all) {
    free(all->edits.items);
}

static uint64_t signature_of(const batch *all, replacement edit) {
    return auto_edit_signature(all->original, edit.from, edit.to, edit.inserted);
}

static bool add_edit(shrinker *state, batch *all, replacement edit) {
    learner *l = state->learner;
    word removed = word_part(all->original, edit.from, edit.to);
    return auto_word_weight(l, edit.inserted) < auto_word_weight(l, removed) &&
           !auto_count(&l->futile_edits, signature_of(all, edit)) &&
           auto_check(l, VEC_PUSH(l->job, all->edits, edit));
}

static void choose(batch *all, size_t first, size_t end, bool chosen) {
    for (size_t i = first; i < end; i++)
        all->edits.items[i].chosen = chosen;
}

static void write_candidate(shrinker *state, const batch *all) {
    size_t copied = 0;
    bool apart = false;
    state->candidate.size = 0;
    for (size_t i = 0; i < all->edits.count; i++) {
        replacement edit = all->edits.items[i];
        if (!edit.chosen)
            continue;
        auto_shrinker_add(state, word_part(all->original, copied, edit.from), apart);
        auto_shrinker_add(state, edit.inserted, edit.apart);
        copied = edit.to;
        apart = edit.apart;
    }
    auto_shrinker_add(state, word_from(all->original, copied), apart);
}

static bool apply(shrinker *state, batch *all, size_t first, size_t end) {
    learner *l = state->learner;
    if (first == end || all->failures > MAX_BATCH_FAILURES)
        return false;
    choose(all, first, end, true);
    write_candidate(state, all);
    if (auto_shrinker_try(state, PATIENCE_NONE))
        return true;
    choose(all, first, end, false);
    bool rejected = auto_recall(l, auto_buffer_word(l, &state->candidate)) == VERDICT_REJECTED;
    all->failures += rejected || all->original.size > SHORT_WORD;
    if (end - first == 1) {
        if (rejected)
            auto_count_up(l, &l->futile_edits, signature_of(all, all->edits.items[first]), 1);
        return false;
    }
    bool shrunk = apply(state, all, first, (first + end) / 2);
    return apply(state, all, (first + end) / 2, end) || shrunk;
}

static uint64_t residue_of(const shrinker *state, size_t first, size_t end) {
    uint64_t sum = 0;
    for (size_t a = first; a < end; a++)
        sum += auto_atom_residue(state->learner, state->atoms.items[a]);
    return sum % RESIDUE_MODULUS;
}

/* Replaces the longest phrase that begins with this atom, and returns the atom after it. */
static size_t add_phrase(shrinker *state, batch *all, size_t first) {
    learner *l = state->learner;
    const atom *atoms = state->atoms.items;
    size_t from = atoms[first].from, end = first;
    size_t longest = auto_chart_longest(l->chart, from, all->original.size);
    while (end < state->atoms.count && atoms[end].to <= longest)
        end++;
    for (; end > first + (atoms[first].kind == ATOM_KEYWORD); end--) {
        rule_set substitutes = auto_chart_substitutes(l->chart, from, atoms[end - 1].to);
        size_t simplest = auto_shortest_rule(l->model, &substitutes);
        if (simplest == NO_RULE)
            continue;
        word text = site_text(l->model->rules[simplest].site);
        if (auto_residue(l, text) == residue_of(state, first, end) &&
            add_edit(state, all, (replacement){from, atoms[end - 1].to, text, .apart = true}))
            return end;
    }
    return first + 1;
}

bool auto_shrink_phrases(shrinker *state) {
    AUTO(batch_release) batch all = {.original = state->current};
    auto_parses(state->learner, state->current);
    for (size_t a = 0; a < state->atoms.count && !auto_stopped(state->learner);)
        a = add_phrase(state, &all, a);
    return apply(state, &all, 0, all.edits.count);
}

bool auto_shrink_gaps(shrinker *state) {
    AUTO(batch_release) batch all = {.original = state->current};
    const layout *spacing = &state->learner->model->layout;
    for (size_t a = 0; a < state->atoms.count; a++) {
        atom blank = state->atoms.items[a];
        if (blank.kind != ATOM_BLANK || !(gap_bit(blank.first_key) & spacing->common))
            continue;
        bool is_needed =
            blank.to == blank.from + 1 && blank.from && blank.to < all.original.size &&
            layout_fuses(spacing, all.original.at[blank.from - 1], all.original.at[blank.to]);
        if (!is_needed)
            add_edit(state, &all, (replacement){blank.from, blank.to, word_of(""), .apart = true});
    }
    return apply(state, &all, 0, all.edits.count);
}

bool auto_shrink_names(shrinker *state) {
    AUTO(batch_release) batch all = {.original = state->current};
    for (size_t a = 0; a < state->atoms.count; a++) {
        atom name = state->atoms.items[a];
        if (name.kind == ATOM_NAME)
            add_edit(state, &all,
                     (replacement){name.from + 1, name.to, word_of(""), .apart = false});
        else if (name.kind == ATOM_QUOTED)
            add_edit(state, &all,
                     (replacement){name.from + 1, name.to - 1, word_of("a"), .apart = false});
    }
    return apply(state, &all, 0, all.edits.count);
}
