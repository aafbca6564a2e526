#include "grammar/auto/table/generate.h"

#include "grammar/auto/table/atoms.h"

enum {
    MAX_HEIGHT = 8,
    TOKEN_TRIES = 8
};

typedef struct {
    learner *learner;
    bool wild;
    word_room text;
    gap pending; /* is written with the next letter, on which it depends */
    struct {
        size_t slot, filler;
    } path[MAX_HEIGHT + 1]; /* the cells that must be used, innermost first */
    size_t path_left;
} writer;

static size_t random_member(learner *l, byteset set) {
    size_t member = byteset_next(&set, 0);
    for (size_t skipped = rng_below(&l->random, byteset_count(set)); skipped > 0; skipped--)
        member = byteset_next(&set, member + 1);
    return member;
}

static void write_gap(writer *out, uint8_t next) {
    learner *l = out->learner;
    const layout *spacing = &l->model->layout;
    gap kind = out->pending;
    out->pending = (gap){0};
    if (!(kind.allowed & GAP_BLANKS))
        return;
    if (out->wild && rng_below(&l->random, 5) == 0) {
        byteset choices = {{kind.allowed}};
        size_t choice = random_member(l, choices);
        if ((1U << choice) != GAP_COMMENT) {
            room_add_letter(&out->text, GAP_LETTERS[choice]);
            return;
        }
        word chosen = spacing->comments[rng_below(&l->random, spacing->comment_count)].example;
        if (!layout_fuses(spacing, out->text.at[out->text.size - 1], chosen.at[0])) {
            room_add(&out->text, chosen);
            return;
        }
    }
    if (kind.required ||
        (kind.apart && layout_fuses(spacing, out->text.at[out->text.size - 1], next)))
        room_add_letter(&out->text, gap_letter(kind.allowed));
}

static void write_text(writer *out, word text) {
    write_gap(out, text.at[0]);
    room_add(&out->text, text);
}

static void write_token(writer *out, const rule *owner) {
    learner *l = out->learner;
    const token_shape *pattern = &owner->token;
    for (size_t i = 0; i < TOKEN_TRIES && out->wild; i++) {
        word_room room = {.size = 0};
        room_add_letter(&room, random_member(l, pattern->first));
        while (room.size < pattern->least ||
               (room.size < pattern->most && !byteset_is_empty(pattern->rest) &&
                rng_below(&l->random, 5) < 3))
            room_add_letter(&room, random_member(l, pattern->rest));
        size_t number = auto_find_keyword(l, room_word(&room));
        if (number == MAX_KEYWORDS || !byteset_has(&pattern->excluded, number)) {
            write_text(out, room_word(&room));
            return;
        }
    }
    write_text(out, site_text(owner->site));
}

static void write_literal(writer *out, word text, bool caseless) {
    write_text(out, text);
    if (caseless && out->wild && rng_below(&out->learner->random, 4) == 0)
        out->text.at[out->text.size - 1] = other_case(out->text.at[out->text.size - 1]);
}

/* Names a slot or a cell in a way that outlasts changes to their numbers. */
static uint64_t slot_key(const model *grammar, size_t s) {
    const slot *row = &grammar->slots[s];
    return row->owner == NO_RULE
               ? 0
               : hash_u64(map_pair(grammar->rules[row->owner].serial + 1, row->site.from));
}

static uint64_t cell_key(const model *grammar, size_t s, size_t r) {
    return slot_key(grammar, s) + grammar->rules[r].serial;
}

static size_t count_slots(const rule *owner) {
    size_t count = 0;
    for (size_t k = 0; k < owner->item_count; k++)
        count += item_is_slot(owner->items[k]);
    return count;
}

/* With no size left only rules without slots will do, and there may be none. */
static size_t choose_filler(learner *l, size_t s, uint64_t parent, size_t size) {
    size_t best = NO_RULE, best_cost = SIZE_MAX;
    RULES_EACH (r, &l->model->slots[s].allowed) {
        bool is_leaf = !count_slots(&l->model->rules[r]);
        if (!size && !is_leaf)
            continue;
        uint64_t key = cell_key(l->model, s, r);
        size_t cost = auto_count(&l->uses, key) / 4 +
                      2 * auto_count(&l->uses, hash_u64(parent) + key) + rng_below(&l->random, 6) +
                      2 * is_leaf * MIN(size, 2);
        if (cost < best_cost) {
            best = r;
            best_cost = cost;
        }
    }
    return best;
}

/* The recursion is no deeper than the size and the height together. */
static void write_slot(writer *out, size_t s, uint64_t parent, size_t size) {
    learner *l = out->learner;
    bool is_on_path =
        out->path_left && out->path[out->path_left - 1].slot == s && parent == out->path_left;
    size_t r = is_on_path ? out->path[--out->path_left].filler : choose_filler(l, s, parent, size);
    if (r == NO_RULE) {
        write_text(out, site_text(l->model->slots[s].site));
        return;
    }
    uint64_t key = cell_key(l->model, s, r);
    auto_count_up(l, &l->uses, key, 1);
    auto_count_up(l, &l->uses, hash_u64(parent) + key, 1);
    const rule *filler = &l->model->rules[r];
    if (filler->is_token)
        write_token(out, filler);
    size_t slots = count_slots(filler), left = size - (size && !is_on_path), level = out->path_left;
    for (size_t k = 0; k < filler->item_count; k++) {
        item part = filler->items[k];
        if (k)
            out->pending = part.before;
        if (!item_is_slot(part)) {
            write_literal(out, item_text(filler, k), part.caseless);
            continue;
        }
        size_t drawn = slots == 1 ? left : rng_below(&l->random, 2 * left / slots + 2);
        size_t share = MIN(drawn, left);
        bool leads_on = is_on_path && level && out->path[level - 1].slot == part.slot;
        write_slot(out, part.slot, leads_on ? level : key, share);
        left -= share;
        slots--;
    }
}

size_t auto_random_slot(learner *l, size_t rule_number) {
    size_t chosen = NO_SLOT, seen = 0;
    for (size_t s = 0; s < l->model->slot_count; s++)
        if (l->model->slots[s].alive && rules_have(&l->model->slots[s].allowed, rule_number) &&
            rng_below(&l->random, ++seen) == 0)
            chosen = s;
    return chosen;
}

word auto_generate(learner *l, word_request request, word_room *room) {
    writer out = {.learner = l,
                  .wild = request.wild,
                  .path = {{request.slot, request.filler}},
                  .path_left = 1};
    size_t top = request.slot;
    while (out.path_left <= MIN(request.height, MAX_HEIGHT) && top != ROOT_SLOT) {
        size_t owner = l->model->slots[top].owner, above = auto_random_slot(l, owner);
        if (above == NO_SLOT)
            break;
        out.path[out.path_left].slot = top = above;
        out.path[out.path_left++].filler = owner;
    }
    write_slot(&out, top, out.path_left, request.size);
    return auto_plug(l->model, room, l->model->slots[top].site, room_word(&out.text));
}

bool auto_choose_cell(learner *l, word_request *request) {
    size_t least = SIZE_MAX;
    for (size_t s = 0; s < l->model->slot_count; s++) {
        if (!l->model->slots[s].alive)
            continue;
        RULES_EACH (r, &l->model->slots[s].allowed) {
            size_t cost =
                64 * auto_count(&l->uses, cell_key(l->model, s, r)) + rng_below(&l->random, 64);
            if (cost < least) {
                least = cost;
                request->slot = s;
                request->filler = r;
            }
        }
    }
    return least != SIZE_MAX;
}
