#include "grammar/auto/table/tokens.h"

#include "grammar/auto/table/keywords.h"
#include "grammar/auto/table/layout.h"
#include "grammar/auto/table/prior.h"

enum {
    LONG_TOKEN = 12, /* one that may be this long is taken to have no bound */
    FEW_MARKS = 8
};

static const uint8_t families[] = {'a', 'A', '0'};

/* Asks about a base letter with another in its place, or with others after it. */
typedef struct {
    site where;
    uint8_t base;
    bool only_missed;
} probe;

static word repeated(word_room *room, uint8_t first, uint8_t rest, size_t size) {
    room->size = 0;
    room_add_letter(room, first);
    while (room->size < size)
        room_add_letter(room, rest);
    return room_word(room);
}

static bool takes_run(learner *l, const probe *at, uint8_t first, uint8_t rest, size_t size) {
    word_room room;
    return auto_ask_at(l, at->where, repeated(&room, first, rest, size));
}

static bool takes_letter(learner *l, const probe *at, bool following, uint8_t letter) {
    return takes_run(l, at, following ? at->base : letter, letter, 1 + following);
}

/* A mark comes doubled and last, so that it cannot pass as an operator or a separator. */
static bool takes_letters(learner *l, const void *context, byteset letters) {
    const probe *at = context;
    word_room room = {.size = 0};
    room_add_letter(&room, at->base);
    BYTESET_EACH (letter, &letters)
        room_add_letter(&room, letter);
    if (room.size == 2 && !is_alnum(room.at[1])) {
        uint8_t tail[] = {room.at[1], at->base, room.at[1]};
        bool opens_comment = layout_fuses(&l->model->layout, tail[0], tail[0]) && tail[0] != '_';
        room_add(&room, (word){tail + opens_comment, sizeof tail - opens_comment});
    }
    return auto_ask_at(l, at->where, room_word(&room));
}

/* The first letter or digit of the text, or else any. */
static uint8_t base_of(word text) {
    for (size_t i = 0; i < text.size; i++)
        if (is_alnum(text.at[i]))
            return text.at[i];
    return 'a';
}

bool auto_may_be_token(learner *l, site where) {
    word text = site_text(where);
    probe at = {where, base_of(text), false};
    if (!takes_letter(l, &at, false, at.base))
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (!takes_letters(l, &at, byteset_of(text.at[i])) && (i || !is_alnum(text.at[0])))
            return false;
    return true;
}

/* Whether the set's ends are accepted and its neighbours in the family are not. */
static bool is_class_again(learner *l, const probe *at, bool following, byteset set,
                           byteset family) {
    size_t low = byteset_next(&set, 0), high = byteset_last(&set);
    if (byteset_count(set) < 3 || byteset_equal(set, family) ||
        !byteset_equal(set, byteset_range(low, high)))
        return false;
    return takes_letter(l, at, following, low) && takes_letter(l, at, following, high) &&
           !(byteset_has(&family, low - 1) && takes_letter(l, at, following, low - 1)) &&
           !(byteset_has(&family, high + 1) && takes_letter(l, at, following, high + 1));
}

static byteset scan(learner *l, const probe *at, bool following, byteset letters) {
    byteset accepted = {0};
    BYTESET_EACH (letter, &letters)
        if (takes_letter(l, at, following, letter))
            byteset_add(&accepted, letter);
    return accepted;
}

/* A family whose ends are accepted is taken whole. The self-test finds any holes. */
static byteset scan_family(learner *l, const probe *at, bool following, uint8_t member) {
    byteset family = byteset_family(member);
    size_t low = byteset_next(&family, 0) + is_digit(member), high = byteset_last(&family);
    if (takes_letter(l, at, following, high) && takes_letter(l, at, following, low)) {
        if (is_digit(member) && !takes_letter(l, at, following, '0'))
            byteset_remove(&family, '0');
        return family;
    }
    for (size_t r = 0; r < l->model->rule_count && !is_digit(member); r++) {
        const rule *known = &l->model->rules[r];
        byteset set = byteset_and(known->token.first, family);
        if (known->alive && known->is_token && is_class_again(l, at, following, set, family))
            return set;
    }
    byteset hex = byteset_and(family, byteset_of_word(word_of("abcdefABCDEF")));
    if (is_class_again(l, at, following, hex, family) &&
        takes_letter(l, at, following, byteset_last(&hex) - 2))
        return hex;
    return scan(l, at, following, family);
}

static bool varies(learner *l, const probe *at) {
    byteset family = byteset_family(at->base);
    uint8_t others[] = {auto_neighbour(at->base),
                        byteset_has(&family, at->base - 1) ? at->base - 1U : byteset_last(&family)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (!(at->only_missed && word_equal(site_text(at->where), (word){&at->base, 1}) &&
              auto_parses_at(l, at->where, (word){&others[i], 1})) &&
            takes_letter(l, at, false, others[i]))
            return true;
    return false;
}

static bool is_continued_by(learner *l, const probe *at, uint8_t letter) {
    word_room room;
    if (at->only_missed && auto_parses_at(l, at->where, repeated(&room, at->base, letter, 2)))
        return false;
    return takes_letter(l, at, true, letter);
}

/* Letters that may only follow a few times are left to rules if others may go on for ever. */
static void learn_rest(learner *l, const probe *at, token_shape *pattern) {
    byteset bounded = {0}, unbounded = {0};
    uint16_t most = LONG_TOKEN;
    for (size_t f = 0; f < COUNT_OF(families); f++) {
        byteset family = byteset_family(families[f]);
        uint8_t member = byteset_has(&family, at->base) ? at->base : families[f];
        if (!is_continued_by(l, at, member))
            continue;
        if (takes_letters(l, at, family)) {
            unbounded = byteset_or(unbounded, family);
        } else if (takes_run(l, at, at->base, member, LONG_TOKEN)) {
            unbounded = byteset_or(unbounded, scan_family(l, at, true, member));
        } else {
            size_t size = 2;
            while (size < most && takes_run(l, at, at->base, member, size + 1))
                size++;
            most = size;
            bounded = byteset_or(bounded, scan_family(l, at, true, member));
        }
    }
    pattern->rest = byteset_is_empty(unbounded) ? bounded : unbounded;
    if (!byteset_is_empty(pattern->rest))
        pattern->most = byteset_is_empty(unbounded) ? most : UNBOUNDED;
}

static byteset sift_marks(learner *l, const probe *at, byteset marks) {
    /* A quote or a backslash changes what the letters after it mean. */
    byteset alone = byteset_and(marks, byteset_of_word(word_of("\"'`\\\t\n\r")));
    byteset accepted = auto_sift(l, byteset_minus(marks, alone), takes_letters, at);
    BYTESET_EACH (letter, &alone)
        if (takes_letters(l, at, byteset_of(letter)))
            byteset_add(&accepted, letter);
    return accepted;
}

/* The marks that the samples have between two letters or digits, or else within quotes. */
static byteset inner_marks(learner *l, bool quoted) {
    AUTO_FREE atom_list atoms = {0};
    byteset marks = byteset_of('_');
    for (size_t i = 0; i < l->samples.count; i++) {
        word sample = l->samples.items[i];
        auto_atoms(l, sample, &atoms);
        for (size_t a = 0; a < atoms.count; a++) {
            atom part = atoms.items[a];
            if (quoted && part.kind == ATOM_QUOTED)
                marks = byteset_or(marks,
                                   byteset_of_word(word_part(sample, part.from + 1, part.to - 1)));
            if (part.kind == ATOM_MARK && part.from && part.to < sample.size &&
                is_alnum(sample.at[part.from - 1]) && is_alnum(sample.at[part.to]))
                byteset_add(&marks, sample.at[part.from]);
        }
    }
    return byteset_and(marks, byteset_where(is_punctuation));
}

static byteset learn_marks(learner *l, const probe *at, byteset hints) {
    byteset groups[MAX_LETTER_GROUPS], marks = {0};
    size_t count = auto_odd_letter_groups(l, groups);
    bool quoted = auto_is_within_quotes(l, at->where.example, at->where.from);
    byteset likely =
        byteset_or(byteset_or(inner_marks(l, quoted), hints), byteset_of_word(word_of("~.-+$!")));
    /* A token that takes any but the usual marks of names is asked about all. */
    byteset usual = byteset_of_word(word_of("_-"));
    BYTESET_EACH (letter, &likely)
        if (byteset_within(marks, usual) && takes_letters(l, at, byteset_of(letter)))
            byteset_add(&marks, letter);
    if (!byteset_within(marks, usual)) {
        marks = sift_marks(l, at, groups[0]);
        for (size_t g = 2; g < count; g++)
            if (!byteset_is_empty(groups[g]) && takes_letters(l, at, groups[g]))
                marks = byteset_or(marks, groups[g]);
    }
    /* In a list whose members may be empty, the separator would pass for a letter of one member. */
    word after = word_from(at->where.example, at->where.to);
    if (byteset_count(marks) < FEW_MARKS && !(after.size && is_one_of(after.at[0], ")]}>\"'`")))
        marks = byteset_minus(marks, byteset_of_word(word_of(",;/|&")));
    /* Where gaps are free, names in a list would pass for one token with spaces in it. */
    bool is_text = !l->model->layout.common || byteset_has(&marks, '(') || quoted;
    if (is_text && takes_letters(l, at, byteset_of(' ')))
        marks = byteset_or(marks, sift_marks(l, at, groups[1]));
    return marks;
}

/* Whether any letter may follow, though not as a part of this token. */
static bool is_in_text(learner *l, const probe *at) {
    return auto_is_within_quotes(l, at->where.example, at->where.from) &&
           takes_letter(l, at, true, 'z');
}

static bool starts_token(learner *l, const probe *at, const token_shape *pattern, uint8_t letter) {
    if (!takes_letter(l, at, false, letter))
        return false;
    if (pattern->most == 1)
        return !takes_run(l, at, letter, letter, 2) || (at->only_missed && is_in_text(l, at));
    uint8_t follower =
        byteset_has(&pattern->rest, at->base) ? at->base : byteset_last(&pattern->rest);
    return takes_run(l, at, letter, follower, 2);
}

static void learn_other_firsts(learner *l, const probe *at, token_shape *pattern) {
    size_t whole_families = 1;
    for (size_t f = 0; f < COUNT_OF(families); f++) {
        byteset family = byteset_family(families[f]);
        uint8_t member = families[f] + is_digit(families[f]);
        if (byteset_has(&family, at->base) ||
            (pattern->most > 1 && !byteset_has(&pattern->rest, member)) ||
            !starts_token(l, at, pattern, member))
            continue;
        pattern->first = byteset_or(pattern->first, scan_family(l, at, false, member));
        whole_families++;
    }
    byteset marks = byteset_minus(pattern->rest, byteset_where(is_alnum));
    byteset foreign = auto_letters_foreign(&l->letters);
    if (pattern->most == 1 && whole_families == COUNT_OF(families) &&
        byteset_count(pattern->first) > 60) {
        marks = l->letters.bytes ? byteset_range(0, 0x7f) : byteset_range(' ', '~');
        pattern->first = byteset_or(
            pattern->first, scan(l, at, false, byteset_minus(marks, byteset_where(is_alnum))));
        if (takes_letter(l, at, false, LETTER_OTHER))
            pattern->first = byteset_or(pattern->first, foreign);
        return;
    }
    bool quoted = auto_is_within_quotes(l, at->where.example, at->where.from);
    BYTESET_EACH (letter, &marks) {
        uint8_t tried = byteset_has(&foreign, letter) ? LETTER_OTHER : letter;
        if (quoted || takes_letter(l, at, false, tried))
            byteset_add(&pattern->first, letter);
    }
}

/* The self-test finds any holes. */
static bool is_one_hex_digit(learner *l, const probe *at) {
    return takes_letter(l, at, false, 'f') && takes_letter(l, at, false, 'A') &&
           !takes_letter(l, at, false, 'g');
}

bool auto_learn_token(learner *l, site where, bool only_missed, token_shape *pattern,
                      uint8_t *base) {
    probe at = {where, base_of(site_text(where)), only_missed};
    byteset hints = byteset_minus(byteset_of_word(site_text(where)), byteset_where(is_alnum));
    if (auto_is_digit_of_escape(l, where) && is_one_hex_digit(l, &at)) {
        *pattern = (token_shape){.first = byteset_where(is_hex), .least = 1, .most = 1};
        *base = at.base;
        return true;
    }
    if (!varies(l, &at))
        return false;
    bool is_escape = where.from && where.example.at[where.from - 1] == '\\' &&
                     auto_is_within_quotes(l, where.example, where.from);
    *pattern = (token_shape){.first = is_escape ? scan(l, &at, false, byteset_family(at.base))
                                                : scan_family(l, &at, false, at.base),
                             .least = 1,
                             .most = 1};
    if (is_escape && !byteset_equal(pattern->first, byteset_family(at.base))) {
        *base = at.base;
        return byteset_has(&pattern->first, at.base) && !auto_stopped(l);
    }
    if (at.base == '0')
        at.base = MIN(byteset_next(&pattern->first, '1'), '9');
    if (!is_escape)
        learn_rest(l, &at, pattern);
    bool has_letters = !byteset_within(pattern->rest, byteset_family('0'));
    if (pattern->most == UNBOUNDED && (has_letters || !byteset_is_empty(hints)))
        pattern->rest = byteset_or(
            pattern->rest, learn_marks(l, &at, byteset_minus(hints, byteset_where(is_blank))));
    learn_other_firsts(l, &at, pattern);
    if (pattern->most > 1 && byteset_has(&pattern->first, '0') &&
        !starts_token(l, &at, pattern, '0'))
        byteset_remove(&pattern->first, '0');
    *base = at.base;
    return byteset_has(&pattern->first, at.base) && !auto_stopped(l);
}

static bool is_excluded(const learner *l, const token_shape *pattern, word text) {
    size_t number = auto_find_keyword(l, text);
    return number != MAX_KEYWORDS && byteset_has(&pattern->excluded, number);
}

word auto_token_probe(const learner *l, const rule *owner, size_t index, word_room *room) {
    const token_shape *pattern = &owner->token;
    word example = site_text(owner->site);
    room->size = 0;
    if (index == 0) {
        byteset plain = byteset_and(pattern->first, byteset_family(example.at[0]));
        room_add_letter(room, byteset_last(&plain));
        for (size_t letter = BYTESET_SIZE; letter-- > 0 && room->size < pattern->most;)
            if (byteset_has(&pattern->rest, letter))
                room_add_letter(room, letter);
        while (room->size < MIN((size_t)pattern->most, 3U) || room->size < pattern->least)
            room_add_letter(room, room->at[room->size - 1]);
    } else if (index == 1) {
        room_add(room, example);
    } else {
        byteset firsts = byteset_and(pattern->first, byteset_family(families[index - 2]));
        if (byteset_is_empty(firsts))
            return room_word(room);
        size_t first = byteset_next(&firsts, 0);
        repeated(room, first, byteset_last(&pattern->rest),
                 MAX((int)pattern->least, is_digit(first) ? MIN(pattern->most, 2) : 1));
    }
    if (is_excluded(l, pattern, room_word(room)))
        room->size = 0;
    return room_word(room);
}

/* The slot that holds the rule beside the fewest others: there a keyword has no other reading. */
static size_t narrowest_slot(const model *grammar, size_t rule_number) {
    size_t best = NO_SLOT, best_count = SIZE_MAX;
    for (size_t s = 0; s < grammar->slot_count; s++) {
        const slot *row = &grammar->slots[s];
        if (row->alive && rules_have(&row->allowed, rule_number) &&
            rules_count(row->allowed) < best_count) {
            best = s;
            best_count = rules_count(row->allowed);
        }
    }
    return best;
}

static bool exclude_keywords_from(learner *l, size_t rule_number, bool reserved) {
    rule *owner = &l->model->rules[rule_number];
    token_shape *pattern = &owner->token;
    size_t narrowest = narrowest_slot(l->model, rule_number);
    bool found = false;
    for (size_t k = 0; k < l->keywords.count && narrowest != NO_SLOT; k++) {
        keyword *entry = &l->keywords.entries[k];
        if (entry->reserved != reserved || byteset_has(&pattern->checked, k) ||
            !auto_token_matches(pattern, entry->text))
            continue;
        byteset_add(&pattern->checked, k);
        if (auto_ask_at(l, l->model->slots[narrowest].site, entry->text))
            continue;
        byteset_add(&pattern->excluded, k);
        found |= !entry->reserved;
        entry->reserved = true;
    }
    return found;
}

void auto_exclude_keywords(learner *l) {
    bool found = false;
    for (size_t r = 0; r < l->model->rule_count; r++) {
        const rule *owner = &l->model->rules[r];
        if (!owner->alive || !owner->is_token ||
            auto_is_within_quotes(l, owner->site.example, owner->site.from))
            continue;
        exclude_keywords_from(l, r, true);
        /* A constant such as `nil` looks like a name until it is tried where only names go. */
        if (!byteset_is_empty(owner->token.excluded))
            found |= exclude_keywords_from(l, r, false);
    }
    if (found)
        auto_prior_rebuild(l);
}

/* Whether the text is rejected as a word, and not for what it is made of. */
static bool is_reserved(learner *l, const rule *owner, word text) {
    for (size_t at = 0; at < text.size; at++) {
        word_room room;
        uint8_t other = auto_neighbour(text.at[at]);
        if (!is_alpha(text.at[at]) ||
            !auto_ask_at(l, owner->site, room_splice(&room, text, at, at + 1, (word){&other, 1})))
            return false;
    }
    return true;
}

static void drop_letter(learner *l, rule *owner, bool following, uint8_t letter) {
    probe at = {owner->site, site_text(owner->site).at[0], false};
    byteset *set = following ? &owner->token.rest : &owner->token.first;
    byteset suspects = byteset_and(*set, byteset_family(letter));
    if (!takes_letter(l, &at, following, letter))
        *set = byteset_or(byteset_minus(*set, suspects), scan(l, &at, following, suspects));
    byteset_remove(set, letter);
}

bool auto_narrow_token(learner *l, size_t rule_number, word text) {
    rule *owner = &l->model->rules[rule_number];
    token_shape *pattern = &owner->token;
    word_room plain;
    if (text.size > 1 && is_reserved(l, owner, text)) {
        size_t number = auto_add_keyword(l, (keyword){text, .reserved = true});
        if (number != MAX_KEYWORDS) {
            byteset_add(&pattern->excluded, number);
            auto_prior_rebuild(l);
            return true;
        }
    }
    uint8_t base = site_text(owner->site).at[0];
    uint8_t filler = byteset_has(&pattern->rest, base) ? base : byteset_next(&pattern->rest, '0');
    if (!auto_ask_at(l, owner->site, repeated(&plain, base, filler, text.size))) {
        pattern->most = MAX(text.size - 1, (size_t)pattern->least);
        return text.size > pattern->least;
    }
    for (size_t at = 0; at < text.size; at++) {
        repeated(&plain, base, filler, text.size);
        plain.at[at] = text.at[at];
        if (!auto_ask_at(l, owner->site, room_word(&plain))) {
            drop_letter(l, owner, at > 0, text.at[at]);
            return true;
        }
    }
    /* Only the letters together are wrong. Rules will have to bring back what is lost here. */
    byteset marks = byteset_minus(byteset_of_word(word_from(text, 1)), byteset_where(is_alnum));
    if (!byteset_is_empty(marks))
        byteset_remove(&pattern->rest, byteset_last(&marks));
    else if (!is_alnum(text.at[0]))
        byteset_remove(&pattern->first, text.at[0]);
    else
        pattern->rest = byteset_minus(pattern->rest, byteset_family(text.at[text.size - 1]));
    if (byteset_is_empty(pattern->rest))
        pattern->most = 1;
    return !auto_token_matches(pattern, text);
}
