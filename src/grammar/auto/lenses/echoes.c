/* A name is echoed if changing one of its two occurrences spoils the input, and changing both does
 * not. What stands before the two then tells such pairs in all samples. */
#include "grammar/auto/lenses/prose.h"

enum {
    SAMPLES_SEARCHED = 12,
    QUERIES_A_SAMPLE = 60,
    PAIRS_A_SAMPLE = 4,
    EARLIER_TRIED = 3,
    FARTHEST_ECHO = 20000,
    FEWEST_PAIRS = 3,
    /* Names that are declared, such as labels and types, pair up too, but in few samples. */
    RAREST_SHARE = 3
};

typedef struct {
    size_t sample, first, again, size;
    look before_first, before_again;
} name_pair;

typedef VEC(name_pair) name_pairs;

static bool same_name(const vec_u32 *input, size_t first, size_t again, size_t size) {
    return !memcmp(input->items + first, input->items + again, size * sizeof *input->items);
}

static bool takes_names(prose_reader *r, name_pair pair, token_run first, token_run again) {
    r->probe.count = 0;
    APPEND(r->p, r->probe, first.at, first.size);
    APPEND(r->p, r->probe, r->host.items + pair.first + pair.size,
           pair.again - pair.first - pair.size);
    APPEND(r->p, r->probe, again.at, again.size);
    return host_takes(r, pair.first, pair.again + pair.size, run_of(&r->probe));
}

/* Doubling the last letter makes another name of any kind. */
static bool may_rename(prose_reader *r, name_pair pair, bool both) {
    AUTO_FREE vec_u32 longer = {0};
    token_run name = {r->host.items + pair.again, pair.size};
    return APPEND(r->p, longer, name.at, name.size) && PUSH(r->p, longer, name.at[name.size - 1]) &&
           (both ? takes_names(r, pair, run_of(&longer), run_of(&longer))
                 : host_takes(r, pair.again, pair.again + pair.size, run_of(&longer)));
}

static look look_before(const vec_u32 *input, size_t at) {
    look before = {.size = MIN(at, (size_t)LONGEST_LOOK)};
    for (size_t i = 0; i < before.size; i++)
        before.tokens[i] = input->items[at - 1 - i];
    return before;
}

/* A word, perhaps in several parts, or a row of the signs that brackets are counted with. */
static size_t guessed_name_size(const vec_u32 *input, size_t at) {
    const uint32_t *text = input->items;
    size_t end = at + 1;
    if (text[at] == '=' || text[at] == '#') {
        while (end < input->count && text[end] == text[at])
            end++;
        return end - at;
    }
    if (!is_word_letter(text[at]))
        return 0;
    while (end < input->count &&
           (is_word_letter(text[end]) || (text[end] < WIDE && is_one_of(text[end], "-.:") &&
                                          end + 1 < input->count && is_word_letter(text[end + 1]))))
        end++;
    return end - at;
}

/* Tries the name against the nearest earlier ones like it. */
static bool find_first_name(prose_reader *r, const vec_u32 *starts, name_pair *pair) {
    size_t tried = 0;
    for (size_t i = starts->count;
         i-- && tried < EARLIER_TRIED && starts->items[i] + FARTHEST_ECHO > pair->again;) {
        pair->first = starts->items[i];
        if (r->host.items[pair->first] != r->host.items[pair->again] ||
            guessed_name_size(&r->host, pair->first) != pair->size ||
            !same_name(&r->host, pair->first, pair->again, pair->size))
            continue;
        if (!tried++) {
            look before = look_before(&r->host, pair->again);
            uint64_t key = map_pair(before.tokens[0], before.tokens[1]);
            if ((tally_up(r->p, &r->trials, key) >= 2 && !tally_of(&r->successes, key)) ||
                may_rename(r, *pair, false))
                return false;
        }
        if (may_rename(r, *pair, true))
            return true;
    }
    return false;
}

static void find_pairs(prose_reader *r, size_t sample, name_pairs *pairs) {
    AUTO_FREE vec_u32 starts = {0};
    uint64_t last_query = r->p->asking->queries + QUERIES_A_SAMPLE;
    size_t most = pairs->count + PAIRS_A_SAMPLE;
    for (size_t at = 0; at < MIN(r->host.count, (size_t)FARTHEST_ECHO) && pairs->count < most &&
                        r->p->asking->queries < last_query && !prober_failed(r->p);) {
        name_pair pair = {sample, .again = at, .size = guessed_name_size(&r->host, at)};
        if (pair.size && find_first_name(r, &starts, &pair)) {
            pair.before_first = look_before(&r->host, pair.first);
            pair.before_again = look_before(&r->host, pair.again);
            tally_up(r->p, &r->successes,
                     map_pair(pair.before_again.tokens[0], pair.before_again.tokens[1]));
            PUSH(r->p, *pairs, pair);
        }
        if (pair.size)
            PUSH(r->p, starts, (uint32_t)at);
        at += MAX(pair.size, 1);
    }
}

static bool look_alike(const name_pair *a, const name_pair *b) {
    return a->before_first.tokens[0] == b->before_first.tokens[0] &&
           a->before_again.tokens[0] == b->before_again.tokens[0];
}

/* Blanks further back are layout, which other samples may do otherwise. */
static void keep_shared(look *shared, const look *other) {
    size_t size = 0;
    while (size < MIN(shared->size, other->size) && shared->tokens[size] == other->tokens[size] &&
           !(size && (is_blank(shared->tokens[size]) || token_is_mark(shared->tokens[size]))))
        size++;
    shared->size = size;
}

static bool is_telling(const look *before) {
    return before->size > 1 || (before->size && !is_blank(before->tokens[0]));
}

/* Sets the looks by the largest group of pairs, and returns one of it; or NULL. */
static const name_pair *agree_on_looks(prose_reader *r, const name_pairs *pairs, size_t searched) {
    const name_pair *best = NULL;
    size_t most = FEWEST_PAIRS - 1;
    for (const name_pair *own = pairs->items; pairs->count && own < pairs->items + pairs->count;
         own++) {
        size_t count = 0, samples = 0, last_sample = SIZE_MAX;
        look first = own->before_first, again = own->before_again;
        for (const name_pair *other = own; other < pairs->items + pairs->count; other++) {
            if (!look_alike(own, other))
                continue;
            keep_shared(&first, &other->before_first);
            keep_shared(&again, &other->before_again);
            count++;
            samples += other->sample != last_sample;
            last_sample = other->sample;
        }
        if (count <= most || RAREST_SHARE * samples < searched || !first.size || !again.size ||
            !(is_telling(&first) || is_telling(&again)))
            continue;
        most = count;
        best = own;
        r->echo.before_first = first;
        r->echo.before_again = again;
    }
    return best;
}

/* A letter is part of the name if the echo must have it too. */
static bool is_in_name(prose_reader *r, name_pair pair, uint32_t letter, bool is_first) {
    uint32_t stem = r->host.items[pair.first], name[] = {stem, letter, stem};
    token_run whole = {name + is_first, COUNT_OF(name) - is_first};
    return takes_names(r, pair, whole, whole) &&
           (is_alnum(letter) || !takes_names(r, pair, whole, RUN(stem)));
}

static void measure_names(prose_reader *r, name_pair pair) {
    echo_kind *echo = &r->echo;
    for (uint32_t letter = '!'; letter <= '~'; letter++) {
        if (!is_in_name(r, pair, letter, false))
            continue;
        byteset_add(&echo->rest, letter);
        if (is_in_name(r, pair, letter, true))
            byteset_add(&echo->first, letter);
    }
}

static void add_stand_ins(prose_reader *r, uint32_t stem) {
    view *v = r->v;
    echo_kind *echo = &r->echo;
    bool is_numbered = byteset_within(byteset_range('a', 'f'), echo->rest);
    stem = byteset_has(&echo->first, 'q') ? 'q' : stem;
    uint32_t open = view_mark(v, "name", (span_mark){.kind = MARK_OPEN});
    uint32_t close = view_mark(v, "name", (span_mark){.kind = MARK_CLOSE});
    grammar_item name = view_new_token(v, "TAG"), opening = view_new_token(v, "OPENING_TAG");
    VIEW_RULE(v, name, prose_letters(r, echo->first),
              repeated(prose_letters(r, echo->rest), REPEAT_STAR));
    VIEW_RULE(v, opening, item_token(open), name, item_token(close));
    echo->opener = view_add_stand_in(
        v, (stand_in){opening, RUN(open, stem, stem, close), .is_numbered = is_numbered});
    echo->lone = view_add_stand_in(v, (stand_in){name, RUN(stem), .is_numbered = is_numbered});
    echo->closer = view_literal(v, RUN(view_mark(v, "name", (span_mark){.kind = MARK_SAME})));
    echo->is_on = !prober_failed(r->p);
}

void echoes_find(prose_reader *r) {
    const string_list *corpus = &r->p->asking->corpus;
    AUTO_FREE name_pairs pairs = {0};
    size_t searched = 0;
    /* From the shorter two thirds, which are quicker to ask about. */
    for (size_t i = 0; searched < SAMPLES_SEARCHED && i < corpus->count && prober_may_grow(r->p);
         i += 1 + 2 * corpus->count / (3 * (size_t)SAMPLES_SEARCHED), searched++)
        if (prose_load(r, corpus->items[i]))
            find_pairs(r, i, &pairs);
    map_clear(&r->trials);
    map_clear(&r->successes);
    const name_pair *model = agree_on_looks(r, &pairs, searched);
    if (!model || !prose_load(r, corpus->items[model->sample]))
        return;
    measure_names(r, *model);
    if (set_has_token(&r->echo.first, r->host.items[model->first]))
        add_stand_ins(r, r->host.items[model->first]);
}

size_t echoes_name_end(const prose_reader *r, const look *before, size_t at) {
    const uint32_t *text = r->host.items;
    if (!r->echo.is_on || at < before->size || !set_has_token(&r->echo.first, text[at]))
        return 0;
    for (size_t i = 0; i < before->size; i++)
        if (text[at - 1 - i] != before->tokens[i])
            return 0;
    while (++at < r->host.count && set_has_token(&r->echo.rest, text[at]))
        continue;
    return at;
}

/* In a closed view, comments and text hide what only looks like a name, so a lone match is sure. */
const open_name *echoes_partner(prose_reader *r, size_t at, size_t end) {
    const open_name *nearest = NULL, *names = r->open_names.items;
    size_t matches = 0, size = end - at;
    for (size_t i = r->open_names.count; i-- && matches < 2;)
        if (names[i].end - names[i].at == size && same_name(&r->host, names[i].at, at, size) &&
            !matches++)
            nearest = &names[i];
    if (!matches || (matches == 1 && r->v->is_closed))
        return nearest;
    name_pair pair = {.again = at, .size = size};
    if (!r->v->is_closed && may_rename(r, pair, false))
        return NULL;
    for (size_t i = nearest - names + 1; i-- && prober_may_grow(r->p);) {
        pair.first = names[i].at;
        if (names[i].end - names[i].at == size && same_name(&r->host, pair.first, at, size) &&
            may_rename(r, pair, true))
            return &names[i];
    }
    return NULL;
}
