/* An edit cuts out a stretch whose brackets balance, or keeps only an inner one, or puts something
 * shorter in its place. Edits are tried largest first, and those first whose seams occur in the
 * corpus, so that most queries succeed and few are long. */
#include "grammar/auto/corpus/shrink.h"

enum {
    /* In a long string, a cut joins one of the first so many places of a height with one of the
     * last, or with one of the next. If none does, there are four times as many. */
    REACH = 12,
    WIDEST_REACH = 200,
    SMALL = 30,     /* tokens, up to which an edit may also take away what is new */
    MODERATE = 250, /* tokens, up to which all kinds of edit are tried */
    TINY = 12,      /* tokens, up to which an edit that once failed gets a second chance */
    MOST_BLIND = 60,
    MOST_EXCERPTS = 200,
    MOST_EXCISIONS = 40 /* from one string */
};

/* [from, to) gives way to `with`. */
typedef struct {
    uint32_t from, to;
    span with;
} edit;

typedef struct {
    shrinker *s;
    prober *p;
    const curiosity *wanted; /* or NULL if `focus` is to go */
    span string;
    size_t focus;
    vec_u64 heights;
    vec_u64 places; /* sorted by a hash of their height, which is in the high half */
    VEC(edit) edits;
    vec_symbols *smaller;
} attempt;

void shrinker_release(shrinker *s) {
    map_release(&s->seams);
    map_release(&s->failures);
    free(s->excerpts.items);
}

static uint64_t triple_key(symbol a, symbol b, symbol c) {
    return UINT64_C(1) << 48 | (uint64_t)a << 32 | (uint64_t)b << 16 | c;
}

void shrinker_note(shrinker *s, span string) {
    prober *p = s->oracle->lex->p;
    for (size_t at = 0; at < string.size + 2; at++) {
        symbol a = span_at(string, at - 2), b = span_at(string, at - 1), c = span_at(string, at);
        prober_note(p, map_put(p->job, &s->seams, triple_key(a, b, c), 1));
        prober_note(p, map_put(p->job, &s->seams, (uint64_t)b << 16 | c, 1));
    }
}

bool shrinker_has_pair(const shrinker *s, symbol left, symbol right) {
    return tally_of(&s->seams, (uint64_t)left << 16 | right);
}

static bool is_smooth_cut(const attempt *a, size_t from, size_t to) {
    span w = a->string;
    symbol left = span_at(w, from - 1), right = span_at(w, to);
    return tally_of(&a->s->seams, triple_key(span_at(w, from - 2), left, right)) &&
           tally_of(&a->s->seams, triple_key(left, right, span_at(w, to + 1)));
}

static bool has_known_seams(const attempt *a, edit e) {
    symbol left = span_at(a->string, e.from - (size_t)1), right = span_at(a->string, e.to);
    if (!e.with.size)
        return !left || shrinker_has_pair(a->s, left, right);
    return (!left || shrinker_has_pair(a->s, left, e.with.at[0])) &&
           (!right || shrinker_has_pair(a->s, span_last(e.with), right));
}

/* What is around an edit and at the ends of what it changes. */
static uint64_t look_of(span w, edit e) {
    span cut = span_part(w, e.from, e.to);
    size_t from = e.from;
    symbol look[] = {span_at(w, from - 2), span_at(w, from - 1),
                     span_at(cut, 0),      cut.size == 3 ? cut.at[1] : MIN(cut.size, 4),
                     span_last(cut),       span_at(w, e.to),
                     span_at(w, e.to + 1), span_at(e.with, 0),
                     span_last(e.with)};
    return hash_bytes(look, sizeof look);
}

/* Cuts often make something that is new and that no file has. Following that would fill the grammar
 * with curiosities, so what is new must stay between the same tokens. */
static bool shows_the_same(const attempt *a, span smaller) {
    size_t focus = a->wanted->find_new(a->wanted->context, smaller);
    return focus != NOTHING_NEW &&
           (a->wanted->takes_any ||
            (span_at(smaller, focus) == span_at(a->string, a->focus) &&
             span_at(smaller, focus - 1) == span_at(a->string, a->focus - 1)));
}

static bool try_edit(attempt *a, edit e) {
    span w = a->string;
    uint64_t look = look_of(w, e);
    /* The counter is the failures less the successes, from a start of 2 and never below 0. */
    uint32_t failures = map_get(&a->s->failures, look);
    failures = failures == MAP_NONE ? 2 : failures;
    bool is_futile = failures > 2U + (w.size < TINY);
    if (is_futile && w.size > SMALL)
        return false;
    a->smaller->count = 0;
    APPEND(a->p, *a->smaller, w.at, e.from);
    APPEND(a->p, *a->smaller, e.with.at, e.with.size);
    APPEND(a->p, *a->smaller, w.at + e.to, w.size - e.to);
    span result = span_of_vec(a->smaller);
    bool is_known = answer_is(a->s->oracle, result, true);
    if ((is_futile && !is_known) || answer_is(a->s->oracle, result, false) || prober_failed(a->p) ||
        (a->wanted && !shows_the_same(a, result)))
        return false;
    bool is_valid = answers_ask(a->s->oracle, result);
    if (!is_known)
        prober_note(a->p, map_put(a->p->job, &a->s->failures, look,
                                  is_valid ? failures - (failures > 0) : failures + 1));
    return is_valid;
}

static int compare_edits(const void *first, const void *second) {
    const edit *a = first, *b = second;
    int order = COMPARE(b->to - b->from + a->with.size, a->to - a->from + b->with.size);
    order = order ? order : COMPARE(a->from, b->from);
    return order ? order : span_compare(a->with, b->with);
}

/* What is new is kept with the most taken away, and what is useless goes with the least. */
static bool try_edits(attempt *a, size_t most) {
    VEC_SORT(a->edits, compare_edits);
    size_t count = a->edits.count;
    a->edits.count = 0;
    for (size_t i = 0; i < MIN(count, most) && !prober_failed(a->p); i++)
        if (try_edit(a, a->edits.items[a->wanted ? i : count - 1 - i]))
            return true;
    return false;
}

static bool may_cut(const attempt *a, size_t from, size_t to) {
    bool takes_focus = from <= a->focus && a->focus < to;
    return a->wanted ? !takes_focus || a->string.size <= SMALL : takes_focus;
}

typedef enum {
    CUTS_SMOOTH,
    CUTS_PLAUSIBLE, /* also with the commonest token in their place */
    CUTS_BLIND
} boldness;

static void add_cut(attempt *a, size_t from, size_t to, boldness how) {
    edit cut = {from, to, NOTHING}, filled = {from, to, {&a->s->commonest, 1}};
    if (!may_cut(a, from, to) || (how == CUTS_BLIND && to - from < 2))
        return;
    if (how == CUTS_SMOOTH ? is_smooth_cut(a, from, to)
                           : how == CUTS_BLIND || has_known_seams(a, cut))
        PUSH(a->p, a->edits, cut);
    if (how != CUTS_SMOOTH && (how == CUTS_BLIND || has_known_seams(a, filled)) &&
        span_compare(filled.with, span_part(a->string, from, to)) < 0)
        PUSH(a->p, a->edits, filled);
}

/* Between places of one height, from `least` tokens on. */
static void add_cuts_among(attempt *a, const uint64_t *places, size_t count, size_t reach,
                           size_t least, boldness how) {
    if (count < 2 || (uint32_t)places[count - 1] - (uint32_t)places[0] < least)
        return;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = i + 1; k < count; k++) {
            if (k > i + reach && k + reach < count) {
                if (i >= reach)
                    break;
                k = k < count / 2 ? count / 2 : k >= count / 2 + reach ? count - reach : k;
            }
            if ((uint32_t)places[k] - (uint32_t)places[i] >= least)
                add_cut(a, (uint32_t)places[i], (uint32_t)places[k], how);
        }
    }
}

static bool try_cuts(attempt *a, size_t reach, size_t least, boldness how) {
    const uint64_t *places = a->places.items;
    for (size_t first = 0, end = 0; first < a->places.count; first = end) {
        size_t middle = first;
        while (end < a->places.count && places[end] >> 32 == places[first] >> 32)
            middle += (uint32_t)places[end++] <= a->focus;
        if (!a->wanted) {
            size_t from = middle - MIN(middle - first, reach);
            add_cuts_among(a, places + from, MIN(end, middle + reach) - from, 2 * reach, least,
                           how);
        } else if (a->string.size <= SMALL) {
            add_cuts_among(a, places + first, end - first, SMALL, least, how);
        } else {
            add_cuts_among(a, places + first, middle - first, reach, least, how);
            add_cuts_among(a, places + middle, end - middle, reach, least, how);
        }
    }
    return try_edits(a, how == CUTS_BLIND ? MOST_BLIND : SIZE_MAX);
}

/* Puts a balanced stretch around the focus in the place of a wider one. */
static bool try_unwrapping(attempt *a) {
    AUTO_FREE VEC(edit) around = {0};
    span w = a->string;
    size_t focus = MIN(a->focus, w.size - 1);
    for (size_t from = 0; from <= focus; from++)
        for (size_t to = MAX(focus, from + 1); to <= w.size && around.count < 2 * MODERATE; to++)
            if (a->heights.items[from] == a->heights.items[to])
                PUSH(a->p, around, (edit){from, to, NOTHING});
    for (const edit *outer = around.items; outer < around.items + around.count; outer++) {
        for (const edit *inner = outer; inner < around.items + around.count; inner++) {
            edit e = {outer->from, outer->to, span_part(w, inner->from, inner->to)};
            if (inner->from > outer->from && inner->to < outer->to &&
                a->heights.items[inner->from] != a->heights.items[outer->from] &&
                has_known_seams(a, e))
                PUSH(a->p, a->edits, e);
        }
    }
    return try_edits(a, SIZE_MAX);
}

static bool try_substitutes(attempt *a) {
    AUTO_FREE vec_substitutes found = {0};
    if (a->wanted && a->wanted->suggest && a->string.size <= SHORT_PHRASE)
        a->wanted->suggest(a->wanted->context, a->string, &found);
    for (const substitute *each = found.items; each < found.items + found.count; each++) {
        edit e = {each->from, each->to, span_of(&each->with)};
        if (span_compare(e.with, span_part(a->string, e.from, e.to)) < 0 && has_known_seams(a, e))
            PUSH(a->p, a->edits, e);
    }
    return try_cuts(a, WIDEST_REACH, 1, CUTS_PLAUSIBLE);
}

/* Some tokens are brackets only in places, as in the class [(] of a regular expression. */
static bool try_unbalanced_cuts(attempt *a) {
    for (size_t from = 0; a->heights.items[a->string.size] && from < a->string.size; from++)
        for (size_t to = from + 1; to <= a->string.size; to++)
            if (a->heights.items[to] - a->heights.items[from] == a->heights.items[a->string.size])
                add_cut(a, from, to, CUTS_PLAUSIBLE);
    return try_edits(a, MOST_BLIND);
}

static bool try_all(attempt *a) {
    size_t size = a->string.size;
    if (a->wanted && size > MODERATE &&
        (try_cuts(a, REACH, size / 4, CUTS_SMOOTH) || try_cuts(a, REACH, size / 32, CUTS_SMOOTH)))
        return true;
    if (try_cuts(a, REACH, 1, CUTS_SMOOTH) || try_cuts(a, 4 * REACH, 1, CUTS_SMOOTH))
        return true;
    if (size > MODERATE)
        return try_cuts(a, REACH, 1, CUTS_PLAUSIBLE) ||
               try_cuts(a, WIDEST_REACH, size / 4, CUTS_SMOOTH);
    return (a->wanted && try_unwrapping(a)) || try_substitutes(a) || try_unbalanced_cuts(a) ||
           (size > TINY && try_cuts(a, REACH, 1, CUTS_BLIND));
}

/* A smaller valid string that keeps what is wanted, or else lacks the token at `focus`. */
static bool shrink_once(shrinker *s, span string, size_t focus, const curiosity *wanted,
                        vec_symbols *smaller) {
    const lexicon *lex = s->oracle->lex;
    attempt a = {s, lex->p, wanted, string, focus, .smaller = smaller};
    bool has_shrunk = false;
    if (string.size && SET_SIZE(a.p, a.heights, string.size + 1) &&
        SET_SIZE(a.p, a.places, string.size + 1)) {
        for (size_t at = 0; at <= string.size; at++) {
            if (at)
                a.heights.items[at] =
                    a.heights.items[at - 1] + kind_of(lex, string.at[at - 1])->weight;
            a.places.items[at] = map_pair(hash_u64(a.heights.items[at]), at);
        }
        VEC_SORT(a.places, compare_u64);
        has_shrunk = try_all(&a);
    }
    free(a.heights.items);
    free(a.places.items);
    free(a.edits.items);
    return has_shrunk;
}

/* Says whether the string's last witness taught something. Each string on the stack was cut from
 * the one below, and serves until nothing in it is new. */
static bool take_witnesses(shrinker *s, span string, size_t focus, const curiosity *wanted) {
    prober *p = s->oracle->lex->p;
    VEC(vec_symbols) stack = {0};
    bool has_taught = true;
    for (span top = string; has_taught && prober_may_grow(p);) {
        vec_symbols smaller = {0};
        if (focus != NOTHING_NEW && shrink_once(s, top, focus, wanted, &smaller) &&
            PUSH(p, stack, smaller)) {
            if (top.size > SHORT_PHRASE && smaller.count <= SHORT_PHRASE && smaller.count > TINY &&
                s->excerpts.count < MOST_EXCERPTS)
                PUSH(p, s->excerpts, phrase_of(span_of_vec(&smaller)));
            top = span_of_vec(&smaller);
        } else {
            free(smaller.items);
            has_taught = focus == NOTHING_NEW || wanted->learn(wanted->context, top);
            if (stack.count)
                free(stack.items[--stack.count].items);
            if (!stack.count)
                break;
            top = span_of_vec(&stack.items[stack.count - 1]);
        }
        focus = wanted->find_new(wanted->context, top);
    }
    while (stack.count)
        free(stack.items[--stack.count].items);
    free(stack.items);
    return has_taught;
}

void shrinker_exhaust(shrinker *s, span string, const curiosity *wanted) {
    prober *p = s->oracle->lex->p;
    AUTO_FREE vec_symbols rest = {0};
    AUTO_FREE vec_symbols smaller = {0};
    for (size_t excisions = 0; excisions < MOST_EXCISIONS && prober_may_grow(p);) {
        size_t focus = wanted->find_new(wanted->context, string);
        if (focus == NOTHING_NEW)
            break;
        if (!kind_is_local(span_at(string, focus)) && take_witnesses(s, string, focus, wanted))
            continue;
        if (!string.size || !shrink_once(s, string, MIN(focus, string.size - 1), NULL, &smaller))
            break;
        rest.count = 0;
        APPEND(p, rest, smaller.items, smaller.count);
        string = span_of_vec(&rest);
        excisions++;
    }
}
