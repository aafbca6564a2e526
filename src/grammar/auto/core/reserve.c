#include "grammar/auto/core/reserve.h"

#include "grammar/auto/core/word.h"

enum {
    RESERVE_EVERY = 5
};

educe_status strings_pick_evenly(educe_job *job, const string_list *all, size_t count,
                                 uint64_t seed, string_list *picked) {
    rng random = {seed};
    for (size_t run = 0; run < count; run++) {
        size_t from = run * all->count / count, to = (run + 1) * all->count / count;
        TRY(VEC_PUSH(job, *picked, all->items[from + rng_below(&random, to - from)]));
    }
    return EDUCE_OK;
}

educe_status reserve_pick(educe_job *job, const string_list *all, uint64_t seed,
                          string_list *reserve) {
    return strings_pick_evenly(job, all, MIN(all->count / RESERVE_EVERY, (size_t)MAX_RESERVE), seed,
                               reserve);
}

educe_status reserve_leave_out(educe_job *job, const string_list *all, const string_list *reserve,
                               string_list *others) {
    for (size_t i = 0, held = 0; i < all->count; i++)
        if (held < reserve->count && !compare_strings(&all->items[i], &reserve->items[held]))
            held++;
        else
            TRY(VEC_PUSH(job, *others, all->items[i]));
    return EDUCE_OK;
}

/* Words go by a hash of their small letters, which is 0 for none. */
static uint64_t extend_word(uint64_t hash, uint32_t letter) {
    return is_wordy(letter) ? hash_u64(hash + (letter | 0x20)) | 1 : 0;
}

/* Gives each the value 1. */
static educe_status note_keywords(educe_job *job, const educe_grammar *grammar, map64 *keywords) {
    for (size_t r = 0; r < grammar->rules.count; r++) {
        const grammar_rule *rule = &grammar->rules.items[r];
        bool has_gaps = grammar_has_gaps(grammar, rule->head);
        uint64_t hash = 0;
        for (size_t at = 0, size = 0; at <= rule->item_count; at++) {
            grammar_item item = at < rule->item_count ? rule->items[at] : item_token(0);
            uint32_t letter =
                item.kind == ITEM_TOKEN ? item.value : grammar_caseless_letter(grammar, item);
            if (!is_wordy(letter) || (has_gaps && !item.glued)) {
                if (size > 1)
                    TRY(map_put(job, keywords, hash, 1));
                hash = size = 0;
            }
            hash = extend_word(hash, letter);
            size += hash != 0;
        }
    }
    return EDUCE_OK;
}

/* The next word of the text from `at` on that has the value 1, or 0. */
static uint64_t next_keyword(const map64 *keywords, educe_string text, size_t *at) {
    for (uint64_t hash = 0; *at <= text.size; ++*at) {
        uint64_t longer = *at < text.size ? extend_word(hash, (uint8_t)text.bytes[*at]) : 0;
        if (hash && !longer && map_get(keywords, hash) == 1)
            return hash;
        hash = longer;
    }
    return 0;
}

educe_status reserve_find_unseen(educe_job *job, const educe_grammar *grammar,
                                 const string_list *taught, const string_list *reserve,
                                 string_list *unseen) {
    AUTO(map_release) map64 untaught = {0};
    TRY(note_keywords(job, grammar, &untaught));
    for (size_t i = 0; i < taught->count; i++) {
        size_t at = 0;
        for (uint64_t found; (found = next_keyword(&untaught, taught->items[i], &at));)
            TRY(map_put(job, &untaught, found, 0));
    }
    for (size_t i = 0; i < reserve->count; i++)
        if (!next_keyword(&untaught, reserve->items[i], &(size_t){0}))
            TRY(VEC_PUSH(job, *unseen, reserve->items[i]));
    return EDUCE_OK;
}
