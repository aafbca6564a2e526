#include "grammar/auto/table/explore.h"

#include "grammar/auto/table/explain.h"
#include "grammar/auto/table/generate.h"
#include "grammar/auto/table/prior.h"

enum {
    MAX_VARIED_ITEMS = 7,
    MAX_ANALOGIES = 400,
    MAX_MIXED_SIZE = 40,
    VISITS_PER_CELL = 6,
};

static const char *const numeric_escapes[] = {"x41", "u0041", "U00000041", "u{41}"};

typedef struct {
    word text;
    unsigned patience;
} guess;

/* Covering a word changes the model, so all guesses from one example are made first. */
typedef VEC(guess) guess_list;

static void add_guess(learner *l, guess_list *guesses, site where, word text, unsigned patience) {
    word_room room;
    word w = auto_plug(l->model, &room, where, text);
    if (w.size <= SHORT_WORD && auto_recall(l, w) != VERDICT_REJECTED &&
        auto_doubt(l, w) <= patience)
        auto_check(l, VEC_PUSH(l->job, *guesses, (guess){auto_keep(l, w), patience}));
}

static void try_guesses(learner *l, guess_list *guesses) {
    for (size_t i = 0; i < guesses->count && auto_may_grow(l); i++) {
        if (auto_is_missed(l, guesses->items[i].text, guesses->items[i].patience)) {
            auto_cover(l, guesses->items[i].text);
        }
    }
    guesses->count = 0;
}

static word doubled(const learner *l, word_room *room, word text, word between) {
    word_room first = {.size = 0};
    room_add(&first, text);
    room_add(&first, between);
    site end = {room_word(&first), first.size, first.size, true, false};
    return first.size > SHORT_WORD ? text : auto_plug(l->model, room, end, text);
}

/* A part may be optional, or one of many. */
static void guess_repeats(learner *l, const rule *owner, guess_list *guesses) {
    for (size_t first = 0; first < owner->item_count; first++)
        for (size_t end = first + 1; end <= MIN(owner->item_count, first + MAX_VARIED_ITEMS);
             end++) {
            site where = auto_site_of_items(owner, first, end);
            word_room room;
            add_guess(l, guesses, where, word_of(""), PATIENCE_LOW);
            size_t gap_from = first ? owner->items[first - 1].to : where.from;
            word gap_text = word_part(where.example, gap_from, where.from);
            add_guess(l, guesses, where, doubled(l, &room, site_text(where), gap_text),
                      PATIENCE_LOW);
            bool is_enclosed = first > 0 && end < owner->item_count &&
                               item_is_slot(owner->items[end - 1]) &&
                               !item_is_slot(owner->items[end]);
            if (is_enclosed && byteset_has(&l->sample_letters, ','))
                add_guess(l, guesses, where, doubled(l, &room, site_text(where), word_of(",")),
                          PATIENCE_LOW);
        }
}

/* Brackets that are empty in the example may hold any kind of phrase. */
static void guess_contents(learner *l, const rule *owner, guess_list *guesses) {
    const model *grammar = l->model;
    for (size_t k = 1; k < owner->item_count; k++) {
        item open = owner->items[k - 1], close = owner->items[k];
        word example = owner->site.example;
        if (item_is_slot(open) || item_is_slot(close) ||
            !is_one_of(example.at[open.from], "([{\"'") ||
            !is_one_of(example.at[close.from], ")]}\"'"))
            continue;
        for (size_t s = 0; s < grammar->slot_count; s++)
            if (auto_is_first_of_its_row(grammar, s))
                add_guess(l, guesses, (site){example, open.to, open.to, false, false},
                          site_text(grammar->slots[s].site), PATIENCE_FAIR);
    }
}

/* Whether the rules are the same but for the one letter at this index. */
static bool differs_only_at(const rule *a, const rule *b, size_t index) {
    if (!b->alive || a->item_count != b->item_count)
        return false;
    for (size_t k = 0; k < a->item_count; k++) {
        bool same = item_is_slot(a->items[k]) ? item_is_slot(b->items[k])
                                              : !item_is_slot(b->items[k]) &&
                                                    word_equal(item_text(a, k), item_text(b, k));
        if (k == index ? same || item_is_slot(b->items[k]) || item_text(b, k).size > 1 : !same)
            return false;
    }
    return true;
}

/* Brackets and separators each have a part of their own to play. */
static bool may_be_of_a_class(uint8_t letter) {
    return !is_blank(letter) && !is_one_of(letter, "()[]{}\"',;:=.");
}

static size_t count_siblings(const model *grammar, const rule *owner, size_t index) {
    size_t count = 0;
    for (size_t r = 0; r < grammar->rule_count; r++)
        count +=
            differs_only_at(owner, &grammar->rules[r], index) &&
            grammar->rules[r].serial < owner->serial &&
            may_be_of_a_class(item_text(&grammar->rules[r], index).at[0]) &&
            item_text(&grammar->rules[r], index).at[0] != other_case(item_text(owner, index).at[0]);
    return count;
}

/* The letter that most often shares a class with this one, or itself. */
static uint8_t usual_partner(uint8_t letter) {
    const char *pairs = ",;+-*/&| \t", *found = letter ? strchr(pairs, letter) : NULL;
    return found ? pairs[(found - pairs) ^ 1] : other_case(letter);
}

static bool is_sign_of_exponent(site where) {
    const uint8_t *letter = where.example.at + where.from;
    return is_one_of(*letter, "+-") && where.from >= 2 && is_alpha(letter[-1]) &&
           is_digit(letter[-2]);
}

static void guess_each(learner *l, site where, byteset letters, guess_list *guesses) {
    BYTESET_EACH (member, &letters) {
        uint8_t letter = member;
        add_guess(l, guesses, where, (word){&letter, 1}, PATIENCE_ENDLESS);
    }
}

/* Where two rules differ in one letter, the samples may have missed a third. */
static void guess_letters(learner *l, const rule *owner, guess_list *guesses) {
    for (size_t k = 0; k < owner->item_count; k++) {
        word text = item_text(owner, k);
        if (item_is_slot(owner->items[k]) || text.size > 1)
            continue;
        site where = auto_site_of_items(owner, k, k + 1);
        bool is_escape =
            k + 1 == owner->item_count && where.from && where.example.at[where.from - 1] == '\\';
        byteset others = is_alnum(text.at[0])
                             ? byteset_family(text.at[0])
                             : byteset_minus(byteset_where(is_punctuation),
                                             byteset_of_word(word_of("()[]{}\"'`")));
        if (is_escape)
            others = byteset_or(byteset_where(is_punctuation),
                                byteset_or(byteset_family('a'), byteset_of('0')));
        else if (count_siblings(l->model, owner, k) != 1 || !may_be_of_a_class(text.at[0]) ||
                 is_sign_of_exponent(where))
            others = byteset_of(usual_partner(text.at[0]));
        guess_each(l, where, others, guesses);
        for (size_t i = 0; i < COUNT_OF(numeric_escapes) && is_escape; i++)
            add_guess(l, guesses, where, word_of(numeric_escapes[i]), PATIENCE_ENDLESS);
    }
}

/* Where most rules of a row can replace a phrase of the example, the others may too. */
static void guess_by_row(learner *l, site where, const rule_set *row, guess_list *guesses) {
    size_t parsed = 0, first = guesses->count;
    RULES_EACH (r, row) {
        word_room room;
        word text = site_text(l->model->rules[r].site), w = auto_plug(l->model, &room, where, text);
        if (auto_parses(l, w))
            parsed++;
        else if (auto_recall(l, w) != VERDICT_REJECTED)
            add_guess(l, guesses, where, text, PATIENCE_FAIR);
    }
    if (2 * parsed < rules_count(*row))
        guesses->count = first;
}

static void guess_analogies(learner *l, word example, guess_list *guesses) {
    const model *grammar = l->model;
    struct {
        uint16_t slot;
        uint8_t from, to;
    } phrases[MAX_ANALOGIES];
    size_t count = 0;
    byteset cuts =
        byteset_minus(byteset_range(0, example.size), auto_places_in_keywords(l, example));
    auto_parses(l, example);
    for (size_t s = 0; s < grammar->slot_count && !auto_stopped(l); s++) {
        if (rules_count(grammar->slots[s].allowed) < 3 || !auto_is_first_of_its_row(grammar, s))
            continue;
        BYTESET_EACH (from, &cuts) {
            byteset ends = byteset_and(cuts, auto_chart_slot_ends(l->chart, s, from));
            BYTESET_EACH (to, &ends)
                if (count < MAX_ANALOGIES)
                    phrases[count++] = (__typeof__(*phrases)){s, from, to};
        }
    }
    for (size_t i = 0; i < count; i++)
        guess_by_row(l, (site){example, phrases[i].from, phrases[i].to, true, true},
                     &grammar->slots[phrases[i].slot].allowed, guesses);
}

static void explore_rule(learner *l, size_t number, guess_list *guesses) {
    rule owner = l->model->rules[number];
    l->model->rules[number].explored = true;
    if (owner.site.to && auto_is_digit_of_escape(l, (site){owner.site.example, owner.site.to - 1,
                                                           owner.site.to, false, false}))
        return;
    guess_repeats(l, &owner, guesses);
    try_guesses(l, guesses);
    guess_contents(l, &owner, guesses);
    try_guesses(l, guesses);
    guess_letters(l, &owner, guesses);
    try_guesses(l, guesses);
    guess_analogies(l, owner.site.example, guesses);
    try_guesses(l, guesses);
}

/* A slot whose example is a token may be a list without that showing, as a token twice is a token.
 */
static void guess_pairs(learner *l, const slot *row, guess_list *guesses) {
    rule_set phrases = {0};
    RULES_EACH (r, &row->allowed)
        if (l->model->rules[r].item_count > 1)
            bits_set(phrases.bits, r);
    size_t shortest = auto_shortest_rule(l->model, &phrases);
    if (shortest == NO_RULE)
        return;
    word_room room, mixed = {.size = 0};
    word text = site_text(l->model->rules[shortest].site),
         after = word_from(row->site.example, row->site.to);
    bool is_enclosed = after.size && is_one_of(after.at[0], ")]}\"'");
    add_guess(l, guesses, row->site, doubled(l, &room, text, word_of("")),
              is_enclosed ? PATIENCE_ENDLESS : PATIENCE_FAIR);
    if (!auto_takes_text(l->model, &row->allowed) &&
        !auto_is_within_quotes(l, row->site.example, row->site.from))
        return;
    /* The pieces of a string mostly come in any order. */
    for (int round = 0; round < 2; round++)
        RULES_EACH (r, &row->allowed)
            if (mixed.size < MAX_MIXED_SIZE)
                room_add(&mixed, site_text(l->model->rules[r].site));
    add_guess(l, guesses, row->site, room_word(&mixed), PATIENCE_ENDLESS);
}

/* A token that was borrowed from elsewhere may be narrower than its slot allows. */
static void explore_slot(learner *l, size_t s, guess_list *guesses) {
    slot *row = &l->model->slots[s];
    const rule *shown = NULL;
    bool only_tokens = true;
    row->explored = true;
    if (auto_is_digit_of_escape(l, row->site))
        return;
    RULES_EACH (r, &row->allowed) {
        only_tokens &= l->model->rules[r].item_count <= 1;
        shown = l->model->rules[r].is_token ? &l->model->rules[r] : shown;
    }
    if (auto_is_first_of_its_row(l->model, s))
        guess_pairs(l, row, guesses);
    if (!shown || !(only_tokens || auto_is_first_of_its_row(l->model, s)))
        return;
    word after = word_from(row->site.example, row->site.to);
    bool is_enclosed = only_tokens && after.size && is_one_of(after.at[0], ")]}");
    for (const char *letter = is_enclosed ? "aA01_./" : "aA01_"; *letter; letter++) {
        uint8_t pair[] = {site_text(shown->site).at[0], *letter};
        add_guess(l, guesses, row->site, (word){pair + 1, 1}, PATIENCE_HIGH);
        if (*letter != '1')
            add_guess(l, guesses, row->site, (word){pair, 2}, PATIENCE_HIGH);
    }
    add_guess(l, guesses, row->site, word_of(" "), PATIENCE_LOW);
    if (is_digit(site_text(shown->site).at[0]))
        add_guess(l, guesses, row->site, word_of("01"), PATIENCE_HIGH);
    if (row->site.from && row->site.example.at[row->site.from - 1] == '\\')
        guess_each(l, row->site, byteset_where(is_punctuation), guesses);
}

void auto_explore_examples(learner *l) {
    AUTO_FREE guess_list guesses = {0};
    for (size_t r = 0; r < l->model->rule_count && auto_may_grow(l); r++)
        if (l->model->rules[r].alive && !l->model->rules[r].explored)
            explore_rule(l, r, &guesses);
    for (size_t s = 0; s < l->model->slot_count && auto_may_grow(l); s++)
        if (l->model->slots[s].alive && !l->model->slots[s].explored) {
            explore_slot(l, s, &guesses);
            try_guesses(l, &guesses);
        }
}

static bool is_half_open(const learner *l, size_t s, size_t r) {
    const model *grammar = l->model;
    word_room room;
    cell_state state = auto_cell(grammar, s, r);
    return grammar->slots[s].alive && grammar->rules[r].alive && state != CELL_ALLOWED &&
           (state == CELL_DORMANT ||
            auto_recall(l, auto_plug(grammar, &room, grammar->slots[s].site,
                                     site_text(grammar->rules[r].site))) == VERDICT_ACCEPTED);
}

void auto_explore_cells(learner *l, size_t failure_limit) {
    size_t failures = 0, cells = l->model->slot_count * l->model->rule_count;
    for (size_t tries = 0;
         tries < VISITS_PER_CELL * cells && failures < failure_limit && auto_may_grow(l); tries++) {
        word_request request = {rng_below(&l->random, l->model->slot_count),
                                rng_below(&l->random, l->model->rule_count), .size = tries % 3,
                                .wild = tries % 2};
        if (!is_half_open(l, request.slot, request.filler) ||
            auto_is_digit_of_escape(l, l->model->slots[request.slot].site))
            continue;
        word_room room;
        word w = auto_generate(l, request, &room);
        uint64_t queries = l->inquiry->queries;
        if (w.size <= SHORT_WORD && auto_is_missed(l, w, PATIENCE_NONE) &&
            auto_cover(l, auto_keep(l, w)))
            failures = 0;
        else
            failures += l->inquiry->queries > queries;
    }
}
