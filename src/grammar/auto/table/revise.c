#include "grammar/auto/table/revise.h"

#include "grammar/auto/table/explain.h"
#include "grammar/auto/table/generalise.h"
#include "grammar/auto/table/repair.h"
#include "grammar/auto/table/shrink.h"
#include "grammar/auto/table/table.h"

enum {
    MAX_REPLACEMENTS = 2
};

/* The shortest of the words that is not parsed, or an empty one. */
static word first_missed(learner *l, const word_list *words, size_t *at) {
    while (*at < words->count && auto_parses(l, words->items[*at]))
        ++*at;
    return *at < words->count ? words->items[*at] : word_of("");
}

static bool replace_rule(learner *l, size_t number, const word_list *needed) {
    double size = auto_model_size(l);
    size_t at = 0;
    auto_withdraw_rule(l->model, number);
    auto_changed(l);
    auto_wake(l, number);
    auto_repair_all(l, &l->faults);
    for (size_t i = 0; i < MAX_REPLACEMENTS; i++) {
        AUTO_FREE word_list trail = {0};
        word missed = first_missed(l, needed, &at);
        if (!missed.size)
            break;
        auto_shrink(l, missed, &trail);
        if (!auto_explain(l, trail.count ? trail.items[trail.count - 1] : missed))
            return false;
        auto_generalise(l);
        auto_repair_all(l, &l->faults);
        auto_prune(l);
        if (auto_model_size(l) >= size)
            return false;
    }
    auto_repair_all(l, &l->negatives);
    at = 0;
    return !first_missed(l, needed, &at).size && auto_model_size(l) < size;
}

static void list_parsed_evidence(learner *l, word_list *parsed) {
    parsed->count = 0;
    for (size_t i = 0; i < l->positives.count; i++)
        if (l->positives.items[i].size && auto_parses(l, l->positives.items[i]))
            auto_check(l, VEC_PUSH(l->job, *parsed, l->positives.items[i]));
    VEC_SORT(*parsed, auto_compare_words);
}

static word literals_of(const rule *owner, word_room *room) {
    room->size = 0;
    for (size_t k = 0; k < owner->item_count; k++)
        if (!item_is_slot(owner->items[k]) && !is_blank(item_text(owner, k).at[0]))
            room_add(room, item_text(owner, k));
    return room_word(room);
}

/* A rule that was misplaced tends to be made a second time, for where it was missing. */
static bool repeats_a_literal(const model *grammar, size_t number) {
    const rule *suspect = &grammar->rules[number];
    word_room ours, theirs;
    for (size_t r = 0; r < grammar->rule_count; r++)
        if (r != number && grammar->rules[r].alive && grammar->rules[r].item_count > 1) {
            word a = literals_of(suspect, &ours), b = literals_of(&grammar->rules[r], &theirs);
            if (a.size && b.size &&
                (memmem(a.at, a.size, b.at, b.size) || memmem(b.at, b.size, a.at, a.size)))
                return true;
        }
    return false;
}

void auto_revise(learner *l) {
    AUTO_FREE word_list needed = {0};
    for (size_t r = 0; r < l->model->rule_count; r++)
        l->model->rules[r].needed = false;
    auto_prune(l);
    list_parsed_evidence(l, &needed);
    l->in_revision = true;
    uint64_t query_limit = l->inquiry->queries + l->inquiry->queries / 3;
    for (size_t r = 0;
         r < l->model->rule_count && l->inquiry->queries < query_limit && auto_may_grow(l); r++) {
        rule *suspect = &l->model->rules[r];
        if (!suspect->alive || suspect->item_count < 2 || suspect->revised ||
            !repeats_a_literal(l->model, r))
            continue;
        suspect->revised = true;
        size_t repairs = l->repairs;
        auto_save(l, COPY_REVISION);
        if (!replace_rule(l, r, &needed) || auto_stopped(l))
            auto_restore(l, COPY_REVISION);
        l->repairs = repairs;
    }
    l->in_revision = false;
}
