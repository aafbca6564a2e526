/* First a few openings are found: places between two atoms of a sample that take a space, but not
 * junk, as the inside of a string would. Other white space and comments must then be accepted at
 * most openings. Whatever is missed here is learned later as ordinary rules. */
#include "grammar/auto/table/layout.h"

#include "grammar/auto/table/prior.h"

enum {
    MAX_OPENINGS = 5,
    ENOUGH_OPENINGS = 2,
    MAX_OPENINGS_TRIED = 14,
    GIVE_UP_AFTER = 8,
    OPENINGS_PER_SAMPLE = 2,
    MAX_OPENER_SIZE = 4,
    MAX_OPENERS_TRIED = 200,
    FUSIONS_TRIED = 3,
    WIDENINGS_TRIED = 8
};

typedef struct {
    word sample;
    size_t at;
} opening;

typedef struct {
    opening places[MAX_OPENINGS];
    size_t count;
} opening_list;

typedef struct {
    opening place;
    const comment *kind;
    word filler; /* follows the letters under test, to show that the comment has not ended */
} comment_probe;

static bool survives_edit(learner *l, word sample, size_t from, size_t to, word inserted) {
    AUTO_FREE text_buffer edited = {0};
    text_add(&edited, sample.at, from);
    text_add(&edited, inserted.at, inserted.size);
    text_add(&edited, sample.at + to, sample.size - to);
    return auto_ask(l, auto_buffer_word(l, &edited));
}

/* A comment must not fuse with the mark before it, as one that begins with a slash may. */
static bool takes(learner *l, opening place, word inserted) {
    word_room room;
    if (place.at && inserted.size && is_punctuation(inserted.at[0]) &&
        place.sample.at[place.at - 1] == inserted.at[0])
        inserted = room_splice(&room, inserted, 0, 0, word_of(" "));
    return survives_edit(l, place.sample, place.at, place.at, inserted);
}

static bool most_take(learner *l, const opening_list *openings, word inserted, size_t exceptions) {
    size_t accepted = 0, refused = 0;
    for (size_t i = 0; i < openings->count && accepted < 3 && refused <= exceptions; i++)
        ++*(takes(l, openings->places[i], inserted) ? &accepted : &refused);
    return refused <= exceptions && accepted > refused;
}

/* Where a name is taken too, this may be text of a narrow kind or a list, and only a list is likely
 * to take a tab or to refuse punctuation. Such an opening is doubtful. */
static void try_opening(learner *l, opening place, opening_list *sure, opening_list *doubtful) {
    if (!takes(l, place, word_of(" ")))
        return;
    if (!takes(l, place, word_of(" q q ")))
        sure->places[sure->count++] = place;
    else if (doubtful->count < MAX_OPENINGS && !takes(l, place, word_of(" )q] ")) &&
             (takes(l, place, word_of("\t")) || !takes(l, place, word_of(" q.,q "))))
        doubtful->places[doubtful->count++] = place;
}

/* Places that hold white space already are the likeliest, so they go first. */
static void find_openings(learner *l, bool at_blanks, map64 *tried, opening_list *openings,
                          opening_list *doubtful) {
    AUTO_FREE atom_list atoms = {0};
    size_t per_sample = OPENINGS_PER_SAMPLE + MAX_OPENINGS_TRIED / l->samples.count / 2;
    size_t limit = tried->count + MAX_OPENINGS_TRIED / 2;
    for (size_t i = 0; i < l->samples.count; i++) {
        word sample = l->samples.items[i];
        auto_atoms(l, sample, &atoms);
        for (size_t a = 1, used = 0; a + at_blanks < atoms.count && used < per_sample; a++) {
            atom left = atoms.items[a - 1], middle = atoms.items[a];
            uint64_t key = map_pair(left.last_key, atoms.items[a + at_blanks].first_key);
            if (left.kind == ATOM_BLANK || (middle.first_key == ' ') != at_blanks ||
                auto_count(tried, key))
                continue;
            if (tried->count >= (openings->count ? limit : MIN(limit, (size_t)GIVE_UP_AFTER)) ||
                openings->count >= (at_blanks ? 3 : MAX_OPENINGS))
                return;
            auto_count_up(l, tried, key, 1);
            used++;
            try_opening(l, (opening){sample, middle.from}, openings, doubtful);
        }
    }
}

size_t auto_odd_letter_groups(const learner *l, byteset groups[MAX_LETTER_GROUPS]) {
    byteset controls = byteset_or(byteset_range(0, ' ' - 1), byteset_of(0x7f));
    byteset blanks = byteset_where(is_blank);
    groups[0] = byteset_where(is_punctuation);
    groups[1] = blanks;
    groups[2] = auto_letters_foreign(&l->letters);
    /* A zero byte ends the input for many programs, so the samples must show it in text. */
    groups[3] = byteset_minus(controls, blanks);
    if (!l->letters.bytes && !byteset_has(&l->sample_letters, 0))
        byteset_remove(&groups[3], 0);
    return MAX_LETTER_GROUPS;
}

void auto_all_letter_groups(const learner *l, byteset groups[ALL_LETTER_GROUPS]) {
    groups[0] = byteset_family('a');
    groups[1] = byteset_family('A');
    groups[2] = byteset_family('0');
    auto_odd_letter_groups(l, groups + 3);
}

static word comment_text(word_room *room, const comment *kind, word body, word filler) {
    room->size = 0;
    room_add(room, kind->open);
    room_add(room, filler);
    room_add(room, body);
    room_add(room, filler);
    room_add(room, kind->close);
    return room_word(room);
}

static bool comment_takes(learner *l, const void *context, byteset letters) {
    const comment_probe *probe = context;
    word_room body = {.size = 0}, room;
    BYTESET_EACH (letter, &letters)
        room_add_letter(&body, letter);
    return takes(l, probe->place,
                 comment_text(&room, probe->kind, room_word(&body), probe->filler));
}

static byteset find_comment_body(learner *l, opening place, const comment *kind) {
    word_room room;
    comment_probe probe = {place, kind, word_of("q q")};
    if (!takes(l, place, comment_text(&room, kind, word_of(""), probe.filler)))
        probe.filler = word_of("");
    byteset groups[ALL_LETTER_GROUPS];
    auto_all_letter_groups(l, groups);
    byteset body = {0};
    for (size_t g = 0; g < ALL_LETTER_GROUPS; g++) {
        if (kind->close.size == 1)
            byteset_remove(&groups[g], kind->close.at[0]);
        body = byteset_or(body, auto_sift(l, groups[g], comment_takes, &probe));
    }
    return body;
}

static bool extends_line_comment(const layout *spacing, word open) {
    for (size_t c = 0; c < spacing->comment_count; c++)
        if (word_has_at(open, 0, spacing->comments[c].open) &&
            spacing->comments[c].close.at[0] == '\n')
            return true;
    return false;
}

static void try_comment(learner *l, const opening_list *openings, comment kind) {
    layout *spacing = &l->model->layout;
    word_room room;
    /* A list or a block may stand in many places too, but its brackets must pair up. And what
     * merely begins a line comment cannot go on over several lines. */
    word body = kind.open.size == 1 && kind.close.at[0] != '\n' ? kind.open
                : extends_line_comment(spacing, kind.open)      ? word_of("\n)q]\n")
                                                                : word_of("");
    word text = comment_text(&room, &kind, body, word_of(""));
    if (!takes(l, openings->places[0], text) || !most_take(l, openings, text, 0))
        return;
    kind.body = find_comment_body(l, openings->places[0], &kind);
    if (!byteset_has(&kind.body, 'q'))
        return;
    kind.close = auto_keep(l, kind.close);
    kind.example = auto_keep(l, comment_text(&room, &kind, word_of("q"), word_of("")));
    for (size_t c = 0; c < spacing->comment_count; c++)
        if (word_has_at(kind.open, 0, spacing->comments[c].open))
            spacing->comments[c].unless = kind.open;
    if (kind.open.size > 1 && !is_one_of(kind.open.at[0], "({ "))
        auto_add_fusion(spacing, byteset_of(kind.open.at[0]), byteset_of(kind.open.at[1]));
    spacing->comments[spacing->comment_count++] = kind;
    spacing->common |= GAP_COMMENT;
}

static bool could_open_block(word open) {
    if (open.size == 1)
        return open.at[0] == '{' || open.at[0] == '(' || open.at[0] == '[';
    return is_one_of(open.at[0], "/({[<#|-%;") && is_one_of(open.at[1], "*-|#=!%+;");
}

/* The ways in which comments end: with the line, with the mirror image of their opening or of its
 * second half, or as in HTML. */
static word closer(word_room *room, word open, size_t way) {
    room->size = 0;
    if (way == 0)
        return open.size < MAX_OPENER_SIZE ? word_of("\n") : room_word(room);
    if (!could_open_block(open) || (way > 1 && open.size < MAX_OPENER_SIZE))
        return room_word(room);
    for (size_t i = open.size; i-- > (way > 1 ? 2 : 0);)
        room_add_letter(room, mirrored(open.at[i]));
    if (way == 3)
        room_add_letter(room, mirrored(open.at[0]));
    return room_word(room);
}

static bool is_known_opener(const layout *spacing, comment kind) {
    for (size_t c = 0; c < spacing->comment_count; c++)
        if (word_has_at(kind.open, 0, spacing->comments[c].open) &&
            (spacing->comments[c].close.at[0] != '\n' || kind.close.at[0] == '\n'))
            return true;
    return false;
}

static void try_opener(learner *l, const opening_list *openings, map64 *tried, word rest,
                       size_t size) {
    const layout *spacing = &l->model->layout;
    for (size_t way = !(spacing->common & GAP_NEWLINE); way < 4; way++) {
        word_room room;
        comment kind = {.open = word_part(rest, 0, size)};
        kind.close = closer(&room, kind.open, way);
        uint64_t key = word_hash(kind.open) + way;
        if (!kind.close.size || auto_count(tried, key) || is_known_opener(spacing, kind) ||
            spacing->comment_count == MAX_COMMENTS || tried->count >= MAX_OPENERS_TRIED)
            continue;
        const uint8_t *close =
            memmem(rest.at + size, rest.size - size, kind.close.at, kind.close.size);
        if (!close)
            continue;
        auto_count_up(l, tried, key, 1);
        try_comment(l, openings, kind);
    }
}

static bool could_open_comment(word rest, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (i == rest.size || !is_punctuation(rest.at[i]) || is_quote(rest.at[i]))
            return false;
    return !is_one_of(rest.at[0], ")]}>,") &&
           (size == 1 || rest.at[0] == rest.at[1] || could_open_block(word_part(rest, 0, size)));
}

/* As in a shell, `#` may begin a comment only where it begins a word. */
static void try_spaced_opener(learner *l, const opening_list *openings) {
    comment kind = {.open = word_of(" #"), .close = word_of("\n")};
    bool is_shown = false;
    for (size_t i = 0; i < l->samples.count; i++)
        is_shown |= memmem(l->samples.items[i].at, l->samples.items[i].size, kind.open.at,
                           kind.open.size) != NULL;
    if (is_shown && !l->model->layout.comment_count && l->model->layout.common & GAP_NEWLINE)
        try_comment(l, openings, kind);
}

static void find_comments(learner *l, const opening_list *openings) {
    AUTO(map_release) map64 tried = {0};
    AUTO_FREE atom_list atoms = {0};
    for (size_t size = 1; size <= MAX_OPENER_SIZE; size++)
        for (size_t i = 0; i < l->samples.count; i++) {
            auto_atoms(l, l->samples.items[i], &atoms);
            for (size_t a = 0; a < atoms.count; a++) {
                word rest = word_from(l->samples.items[i], atoms.items[a].from);
                if (could_open_comment(rest, size))
                    try_opener(l, openings, &tried, rest, size);
            }
        }
}

/* A format with fields of free text has openings too, but the spaces of its frame are fixed. */
static bool has_fixed_spaces(learner *l) {
    AUTO_FREE text_buffer widened = {0};
    size_t refused = 0;
    for (size_t i = 0; i < l->samples.count && refused < WIDENINGS_TRIED; i++) {
        word sample = l->samples.items[i];
        widened.size = 0;
        for (size_t at = 0; at < sample.size; at++)
            for (int copies = 1 + (sample.at[at] == ' '); copies--;)
                text_add_char(&widened, (char)sample.at[at]);
        if (widened.size == sample.size)
            continue;
        if (auto_ask(l, auto_buffer_word(l, &widened)))
            return false;
        refused++;
    }
    return refused == WIDENINGS_TRIED;
}

void auto_find_layout(learner *l) {
    AUTO(map_release) map64 tried = {0};
    opening_list openings = {.count = 0}, doubtful = {.count = 0};
    auto_note_samples(l);
    l->model->has_empty_word = auto_ask(l, word_of(""));
    auto_prior_rebuild(l);
    find_openings(l, true, &tried, &openings, &doubtful);
    find_openings(l, false, &tried, &openings, &doubtful);
    for (size_t i = 0; i < doubtful.count && openings.count < ENOUGH_OPENINGS; i++)
        openings.places[openings.count++] = doubtful.places[i];
    if (!openings.count || has_fixed_spaces(l))
        return;
    layout *spacing = &l->model->layout;
    spacing->common = GAP_SPACE;
    for (const char *blank = &GAP_LETTERS[1]; *blank; blank++)
        if (most_take(l, &openings, (word){(const uint8_t *)blank, 1},
                      openings.count / MAX_OPENINGS))
            spacing->common |= gap_bit(*blank);
    find_comments(l, &openings);
    try_spaced_opener(l, &openings);
    auto_prior_rebuild(l);
}

void auto_add_fusion(layout *spacing, byteset left, byteset right) {
    BYTESET_EACH (letter, &left)
        spacing->fuses[letter] = byteset_or(spacing->fuses[letter], right);
}

static bool is_word_atom(atom part) {
    return part.kind == ATOM_NAME || part.kind == ATOM_KEYWORD;
}

void auto_find_fusion(learner *l) {
    AUTO(map_release) map64 tried = {0};
    AUTO_FREE atom_list atoms = {0};
    for (size_t i = 0; i < l->samples.count && l->model->layout.common; i++) {
        word sample = l->samples.items[i];
        auto_atoms(l, sample, &atoms);
        for (size_t a = 1; a + 1 < atoms.count && tried.count < FUSIONS_TRIED; a++) {
            atom left = atoms.items[a - 1], blank = atoms.items[a], right = atoms.items[a + 1];
            uint64_t key = map_pair(left.last_key, right.first_key);
            if (blank.first_key != ' ' || !is_word_atom(left) || !is_word_atom(right) ||
                auto_count(&tried, key))
                continue;
            auto_count_up(l, &tried, key, 1);
            if (!survives_edit(l, sample, blank.from, blank.to, word_of(""))) {
                auto_add_fusion(&l->model->layout, byteset_where(is_wordy),
                                byteset_where(is_wordy));
                return;
            }
        }
    }
}
