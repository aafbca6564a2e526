/* Tells whether a region opens at a place: junk is valid after the opener and up to some closer,
 * but not without the opener, and not after the closer. */
#include "grammar/auto/survey/atoms.h"
#include "grammar/auto/survey/priors.h"

enum {
    LONGEST_OPENER = 6, /* of marks, as in --[==[ */
    LONGEST_TAG = 24,
    /* One probe can fail by chance, in a place that takes only some text. Quotes are likely
     * enough to deserve more. */
    PROBES = 2,
    PROBES_OF_QUOTES = 30, /* and each after another token */
    MOST_HEADS = 120,
    MOST_CLOSERS = 12,
    CLOSER_SEARCH = 3000 /* letters in which to look for closers that are no mirror image */
};

static bool is_line_end(word text, size_t at) {
    return at == text.size || text.at[at] == '\n' || word_has_at(text, at, word_of("\r\n"));
}

static size_t match_letter(const prober *p, const region *kind, word text, size_t body) {
    size_t at = body + (body < text.size && text.at[body] == '\\');
    if (is_line_end(text, at) || (at == body && word_has_at(text, at, kind->close)))
        return 0;
    bool is_escape = at > body;
    at += letter_at(p, text, at, &(bool){false});
    while (is_escape && at < text.size && is_hex(text.at[at]))
        at++;
    return word_has_at(text, at, kind->close) ? at + kind->close.size : 0;
}

static size_t match_closed(const region *kind, word text, size_t body) {
    size_t depth = 1;
    for (size_t at = body; at < text.size;) {
        if (kind->escapes && text.at[at] == '\\') {
            at += 1 + (at + 1 < text.size) + word_has_at(text, at + 1, word_of("\r\n"));
        } else if (text.at[at] == kind->close.at[0] && word_has_at(text, at, kind->close)) {
            at += kind->close.size;
            if (kind->doubles && word_has_at(text, at, kind->close))
                at += kind->close.size;
            else if (!--depth)
                return at;
        } else if (kind->nests && word_has_at(text, at, kind->open)) {
            at += kind->open.size;
            depth++;
        } else if (text.at[at++] == '\n' && !kind->spans_lines) {
            break;
        }
    }
    return 0;
}

size_t region_match(const prober *p, const region *kind, word text, size_t at) {
    if (!word_has_at(text, at, kind->open))
        return 0;
    size_t end = at + kind->open.size;
    switch (kind->extent) {
    case REGION_CLOSED:
        end = match_closed(kind, text, end);
        break;
    case REGION_LINE:
        while (!is_line_end(text, end))
            end++;
        break;
    case REGION_LETTER:
        end = match_letter(p, kind, text, end);
        break;
    case REGION_JOINER:
        end = end < text.size && is_line_end(text, end) ? end + 1 + (text.at[end] == '\r') : 0;
        break;
    }
    return end ? end - at : 0;
}

static region *find_region(scanner *s, word open, word close, region_extent extent) {
    for (region *kind = s->regions; kind < s->regions + s->region_count; kind++)
        if (kind->extent == extent && word_equal(kind->open, open) &&
            word_equal(kind->close, close))
            return kind;
    return NULL;
}

static region *add_region(scanner *s, region added) {
    if (s->region_count == MAX_REGIONS || prober_failed(s->p))
        return NULL;
    added.close = KEEP(s->p, added.close);
    added.junk = KEEP(s->p, added.junk);
    if (prober_failed(s->p))
        return NULL;
    s->regions[s->region_count] = added;
    return &s->regions[s->region_count++];
}

/* The junk without what would close or open the region. */
static word junk_for(word_room *room, const char *junk, word open, word close) {
    uint8_t last = open.at[open.size - 1];
    room->size = 0;
    for (const uint8_t *at = (const uint8_t *)junk; *at; at++)
        if (*at != last && *at != mirrored(last) && !(close.size && *at == close.at[0]))
            room_add_letter(room, *at);
    return room_word(room);
}

/* A place at which a region may open. */
typedef struct {
    word text;
    size_t at, size;
    const char *junk;
} opening;

static void measure_region(prober *p, region *kind, word head, word tail) {
    word junk = kind->junk, close = kind->close;
    kind->escapes = ASK(p, head, junk, word_of("\\"), close, junk, tail);
    kind->doubles = close.size == 1 && ASK(p, head, junk, close, close, junk, tail) &&
                    !ASK(p, head, junk, close, word_of(" "), close, junk, tail);
    kind->spans_lines = close.size > 1 || ASK(p, head, junk, word_of("\n"), junk, tail);
    kind->nests =
        !word_equal(kind->open, close) && ASK(p, head, junk, kind->open, junk, close, junk, tail);
}

/* An empty closer stands for the end of the line. */
static region *try_closer(scanner *s, opening where, word close) {
    prober *p = s->p;
    word text = where.text, open = word_part(text, where.at, where.at + where.size);
    region kind = {.open = open,
                   .close = close,
                   .extent = close.size ? REGION_CLOSED : REGION_LINE,
                   .escapes = close.size > 0,
                   .spans_lines = true};
    size_t size = region_match(p, &kind, text, where.at);
    if (!size)
        return NULL;
    /* Where junk is valid everywhere, as in a field of CSV, quotes still say where it ends. */
    bool is_quoted = open.size == 1 && is_quote(open.at[0]) && word_equal(open, close);
    word_room room;
    word junk = kind.junk = junk_for(&room, where.junk, open, close);
    word head = word_part(text, 0, where.at + where.size);
    word tail = word_from(text, where.at + size - close.size);
    if (!ASK(p, head, junk, tail) ||
        ASK(p, head, junk, close.size ? close : s->line_end, junk, tail) ||
        (!is_quoted && ASK(p, word_part(text, 0, where.at), junk, tail)) ||
        !ASK(p, head, word_of("q"), tail))
        return NULL;
    region *known = find_region(s, open, close, kind.extent);
    if (known)
        return known;
    if (close.size)
        measure_region(p, &kind, head, tail);
    return add_region(s, kind);
}

static bool is_tag(word open) {
    return open.size > 2 && is_punctuation(open.at[0]) && is_wordy(open.at[1]);
}

/* The end of the opener from a place on, as in a mirror. */
static word mirror_image(word_room *room, word open, size_t from) {
    room->size = 0;
    for (size_t k = open.size; k > from; k--)
        room_add_letter(room, mirrored(open.at[k - 1]));
    return room_word(room);
}

/* Closers such as --> end in the mirror image of the opener's first mark. */
static region *try_closers_nearby(scanner *s, opening where) {
    word text = where.text;
    uint8_t last = mirrored(text.at[where.at]);
    size_t body = where.at + where.size, tried = 0, end = MIN(text.size, body + CLOSER_SEARCH);
    for (size_t at = body; at < end && last != text.at[where.at] && tried < MOST_CLOSERS; at++) {
        for (size_t size = 1; text.at[at] == last && size <= 3 && size <= at + 1 - body &&
                              is_punctuation(text.at[at + 1 - size]);
             size++, tried++) {
            region *found = try_closer(s, where, word_part(text, at + 1 - size, at + 1));
            if (found)
                return found;
        }
    }
    return NULL;
}

/* Quotes beyond ASCII are closed by themselves or by another letter beyond ASCII. */
static region *try_foreign_closers(scanner *s, opening where) {
    word text = where.text;
    size_t tried = 0, end = MIN(text.size, where.at + CLOSER_SEARCH);
    for (size_t at = where.at + where.size, size = 0; at < end && tried < PROBES; at += size) {
        bool is_in_word = false;
        size = letter_at(s->p, text, at, &is_in_word);
        if (size == 1 || is_in_word)
            continue;
        region *found = try_closer(s, where, word_part(text, at, at + size));
        if (found)
            return found;
        tried++;
    }
    return NULL;
}

static region *find_closer(scanner *s, opening where, bool may_end_with_line) {
    word open = word_part(where.text, where.at, where.at + where.size);
    if (is_tag(open))
        return try_closer(s, where, open);
    if (open.at[open.size - 1] == ' ')
        return try_closer(s, where, word_of(""));
    region *found = open.at[0] > '~' ? try_foreign_closers(s, where) : NULL;
    for (size_t from = 0; from < open.size && !found; from++) {
        word_room room;
        word close = mirror_image(&room, open, from);
        if (is_punctuation(open.at[from]) && !is_one_of(close.at[0], "\\([{"))
            found = try_closer(s, where, close);
    }
    if (!found && may_end_with_line)
        found = try_closer(s, where, word_of(""));
    return found ? found : try_closers_nearby(s, where);
}

static region *probe(scanner *s, word text, size_t at, size_t size) {
    prober *p = s->p;
    word open = word_part(text, at, at + size), body = word_from(text, at + size);
    word before = word_part(text, 0, at);
    word_room room;
    word junk = junk_for(&room, MILD_JUNK, open, word_of(""));
    bool has_blank = size > 1 && open.at[size - 1] == ' ';
    if (!ASK(p, before, open, junk, body) ||
        (has_blank && ASK(p, before, word_part(open, 0, size - 1), junk, body)))
        return NULL;
    /* What a space may part is a mark before an opener. */
    for (size_t k = 1; k < size && open.at[0] <= '~' && !is_tag(open) && !has_blank; k++)
        if (!is_wordy(open.at[k]) &&
            ASK(p, before, word_part(open, 0, k), word_of(" "), word_from(open, k), junk, body))
            return NULL;
    if (is_quote(open.at[size - 1]) || !ASK(p, before, junk, open, body))
        return find_closer(s, (opening){text, at, size, MILD_JUNK}, true);
    if (ASK(p, before, open, junk_for(&room, WILD_JUNK, open, word_of("")), body))
        return find_closer(s, (opening){text, at, size, WILD_JUNK}, true);
    return NULL;
}

/* As the slash of a regular expression is. */
static bool is_also_operator(const region *kind) {
    return kind->open.size == 1 && word_equal(kind->open, kind->close) &&
           !is_quote(kind->open.at[0]);
}

/* The last letter before a place that is no blank, with all those of words as one. */
static uint8_t look_before(word text, size_t at) {
    while (at && is_blank(text.at[at - 1]))
        at--;
    return !at ? 0 : is_wordy(text.at[at - 1]) ? 'a' : text.at[at - 1];
}

static region *probe_if_new(scanner *s, word text, size_t at, size_t size, setting after) {
    word open = word_part(text, at, at + size);
    bool is_quoted = size == 1 && is_quote(open.at[0]);
    unsigned settings = open.at[size - 1] == ' ' && size > 1 ? AFTER_NOTHING | AFTER_LINE
                        : size > 1 || is_quoted              ? AFTER_ANYTHING
                                                             : after;
    uint64_t key = hash_pair(word_hash(open), settings);
    if (tally_of(&s->probes, key) >= (is_quoted  ? PROBES_OF_QUOTES
                                      : size > 2 ? 1
                                                 : PROBES) ||
        (is_quoted &&
         tally_up(s->p, &s->probes, hash_pair(key, look_before(text, at))) >= PROBES) ||
        !prober_may_grow(s->p))
        return NULL;
    tally_up(s->p, &s->probes, key);
    region *found = probe(s, text, at, size);
    if (found && (settings != AFTER_OPERAND || !is_also_operator(found))) {
        found->settings |= settings;
        s->changes++;
    }
    return found;
}

/* What begins a line may open its rest only with a blank, as Forth's backslash does. */
static region *probe_with_blank(scanner *s, word text, size_t at, size_t size, setting after) {
    bool is_first = after & (AFTER_NOTHING | AFTER_LINE);
    return is_first && at + size < text.size && text.at[at + size] == ' '
               ? probe_if_new(s, text, at, size + 1, after)
               : NULL;
}

/* After an operand such a mark is an operator, unless the word before is a keyword. */
static const region *probe_after_word(scanner *s, word text, size_t at) {
    size_t end = at, start = 0;
    while (end && is_blank(text.at[end - 1]))
        end--;
    for (start = end; start && is_wordy(text.at[start - 1]);)
        start--;
    for (const region *kind = s->regions; kind < s->regions + s->region_count && start < end;
         kind++) {
        if (!is_also_operator(kind) || kind->open.at[0] != text.at[at] ||
            !region_match(s->p, kind, text, at))
            continue;
        uint64_t key = hash_pair(word_hash(word_part(text, start, end)), text.at[at]);
        uint32_t opens = map_get(&s->probes, key);
        if (opens == MAP_NONE && prober_may_grow(s->p)) {
            opens = ASK(s->p, word_part(text, 0, at + 1), kind->junk, word_from(text, at + 1));
            prober_note(s->p, map_put(s->p->job, &s->probes, key, opens));
        }
        return opens == true ? kind : NULL;
    }
    return NULL;
}

/* A run of marks that begins with a known opener may be another, as """ and --[[ are. */
static const region *probe_longer(scanner *s, word text, size_t at, size_t run,
                                  const region *known) {
    word open = word_part(text, at, at + run), junk = known->junk;
    uint8_t next = open.at[known->open.size];
    bool is_likely = known->extent == REGION_LINE ? is_one_of(next, OPENER_SEQUELS)
                                                  : next == open.at[known->open.size - 1];
    if (!is_likely || tally_up(s->p, &s->probes, hash_pair(word_hash(open), 0)) ||
        !ASK(s->p, word_part(text, 0, at + run), junk,
             known->extent == REGION_LINE ? s->line_end : known->close, junk,
             word_from(text, at + run)))
        return known;
    for (size_t size = known->open.size + 1;
         size <= run && (known->extent == REGION_LINE || open.at[size - 1] == next); size++) {
        region *found = find_closer(s, (opening){text, at, size, MILD_JUNK}, false);
        if (found) {
            found->settings = AFTER_ANYTHING;
            s->changes++;
            return found;
        }
    }
    return known;
}

/* The place where a region was found may have refused a line end that this one has. */
static void probe_lines(scanner *s, region *kind, word text, size_t at) {
    if (kind->extent != REGION_CLOSED || kind->spans_lines || region_match(s->p, kind, text, at) ||
        tally_up(s->p, &s->probes, hash_pair(word_hash(kind->open), '\n')) >= PROBES)
        return;
    size_t body = at + kind->open.size;
    kind->spans_lines = ASK(s->p, word_part(text, 0, body), kind->junk, s->line_end, kind->junk,
                            word_from(text, body));
    s->changes += kind->spans_lines;
}

static region *longest_known(scanner *s, word text, size_t at, setting after) {
    region *best = NULL;
    for (region *kind = s->regions; kind < s->regions + s->region_count; kind++)
        if (kind->open.at[0] == text.at[at] && kind->settings & after &&
            (!best || kind->open.size > best->open.size) && word_has_at(text, at, kind->open))
            best = kind;
    return best;
}

/* A word between two equal marks, as in $body$, if it stands again further on. */
static size_t tag_size(word text, size_t at) {
    size_t end = at + 1;
    while (end < text.size && end - at < LONGEST_TAG && is_wordy(text.at[end]))
        end++;
    if (end == at + 1 || end == text.size || text.at[end] != text.at[at] || is_quote(text.at[at]) ||
        (at && !is_blank(text.at[at - 1])))
        return 0;
    end++;
    return memmem(text.at + end, text.size - end, text.at + at, end - at) ? end - at : 0;
}

/* These are taken for regions without asking, since junk does not fit into them. */
static const region *assume_region(scanner *s, word text, size_t at) {
    word open = word_part(text, at, at + 1);
    bool is_joiner = open.at[0] == '\\';
    if (!is_joiner && !is_quote(open.at[0]))
        return NULL;
    region kind = {.open = open,
                   .close = is_joiner ? word_of("") : open,
                   .extent = is_joiner ? REGION_JOINER : REGION_LETTER,
                   .escapes = !is_joiner};
    if (!region_match(s->p, &kind, text, at))
        return NULL;
    const region *known = find_region(s, kind.open, kind.close, kind.extent);
    return known ? known : add_region(s, kind);
}

static const region *region_at_head(scanner *s, word text, size_t at, setting after) {
    size_t size = atom_size_at(s->p, text, at) + 1;
    uint64_t key = word_hash(word_part(text, at, at + size));
    if (tally_of(&s->heads, key) < 2 || s->heads_probed >= MOST_HEADS ||
        tally_up(s->p, &s->probes, key))
        return NULL;
    s->heads_probed++;
    return probe_if_new(s, text, at, size, after);
}

const region *region_at(scanner *s, word text, size_t at, setting after) {
    region *known = longest_known(s, text, at, after);
    const region *found = known;
    if (s->only_reads)
        return found ? found : assume_region(s, text, at);
    if (known)
        probe_lines(s, known, text, at);
    word rest = word_from(text, at);
    if (begins_word(s->p, rest))
        return found ? found : region_at_head(s, text, at, after);
    if (!is_punctuation(rest.at[0])) {
        found = found ? found : probe_if_new(s, text, at, atom_size_at(s->p, text, at), after);
        return found ? found : probe_with_blank(s, text, at, atom_size_at(s->p, text, at), after);
    }
    found = found || after != AFTER_OPERAND ? found : probe_after_word(s, text, at);
    size_t run = 1, tag = found ? 0 : tag_size(text, at);
    while (run < rest.size && run < LONGEST_OPENER && is_punctuation(rest.at[run]))
        run++;
    if (tag)
        found = probe_if_new(s, text, at, tag, after);
    /* No opener goes on from a closing bracket or a separator, or into a quote of another kind. */
    for (size_t size = 1; !found && size <= run; size++) {
        uint8_t last = rest.at[size - 1];
        if (size > 1 && (is_one_of(rest.at[0], ")]},") ||
                         ((is_quote(last) || is_quote(rest.at[0])) && last != rest.at[0])))
            break;
        found = probe_if_new(s, text, at, size, after);
        found = found ? found : probe_with_blank(s, text, at, size, after);
    }
    if (found && run > found->open.size && !is_tag(found->open))
        found = probe_longer(s, text, at, run, found);
    return found ? found : assume_region(s, text, at);
}
