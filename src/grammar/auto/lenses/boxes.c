/* Gives each stretch of a draft between two cuts a stand-in, whose pattern has a set of values for
 * each byte. A byte that takes only a few values keeps the one that it has: those tend to choose
 * what else may follow, which is for the methods to find out. */
#include "grammar/auto/lenses/records.h"

enum {
    LONGEST_BOX = 1000,
    MOST_CHOICES = 8, /* values, of a byte that chooses */
    TRIALS = 8,       /* random members of a box, all of which must be valid */
    LONGEST_NAME = 8,
    /* A sample that needs more was misread, unless it is one of the first. */
    MOST_NEW_BOXES = 8,
    FIRST_SAMPLES = 3
};

typedef struct {
    record_reader *r;
    size_t from, to;
    token_run given;
    byteset *sets;
    vec_u32 member;
} boxer;

static void boxer_release(boxer *b) {
    free(b->sets);
    free(b->member.items);
}

static bool is_payload_of_bytes(const record_reader *r, uint32_t token, size_t size) {
    for (size_t i = 0; i < r->payloads.count; i++) {
        payload_kind kind = r->payloads.items[i];
        if (kind.stand_in == token)
            return !kind.is_text && size % kind.unit == 0 && (size || kind.may_be_empty);
    }
    return false;
}

/* A payload of the box may stand for plain bytes of the stretch. */
static bool box_has(const record_reader *r, const box *own, token_run given) {
    size_t at = 0;
    for (size_t i = 0; i < own->shape.size; i++) {
        uint32_t wanted = own->shape.at[i];
        size_t bytes = 0;
        while (is_stand_in(wanted) && at + bytes < given.size && is_raw(given.at[at + bytes]))
            bytes++;
        if (at < given.size &&
            (is_raw(wanted) ? is_raw(given.at[at]) && byteset_has(&own->sets[i], given.at[at])
                            : given.at[at] == wanted))
            at++;
        else if (is_payload_of_bytes(r, wanted, bytes))
            at += bytes;
        else
            return false;
    }
    return at == given.size;
}

static bool takes_byte(boxer *b, size_t place, uint32_t byte) {
    return view_ask_with(b->r->v, &b->r->draft, b->from + place, b->from + place + 1, RUN(byte));
}

/* In text, only letters and digits are widened, each within its family. */
static byteset find_values(boxer *b, size_t place) {
    uint32_t own = b->given.at[place];
    byteset all = b->r->is_binary ? byteset_range(0, UINT8_MAX) : byteset_family(own), values = {0};
    uint32_t probes[] = {own ^ 1, own ^ 2, own ^ 4, own ^ 0x10, own ^ 0x80, 0, UINT8_MAX, ' '};
    size_t asked = 0, taken = 0;
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        bool is_asked = probes[i] != own && byteset_has(&all, probes[i]);
        asked += is_asked;
        taken += is_asked && takes_byte(b, place, probes[i]);
    }
    if (taken == asked && b->r->is_binary)
        return all;
    if (taken)
        BYTESET_EACH (value, &all)
            if (takes_byte(b, place, value))
                byteset_add(&values, value);
    return byteset_count(values) > MOST_CHOICES ? values : byteset_of(own);
}

/* Leaves a random member in `member`, whose bytes from `varied` on are as given. */
static bool takes_member(boxer *b, size_t varied) {
    b->member.count = 0;
    if (!APPEND(b->r->p, b->member, b->given.at, b->given.size))
        return false;
    for (size_t i = 0; i < varied; i++) {
        if (!is_raw(b->given.at[i]))
            continue;
        size_t skipped = rng_below(&b->r->p->asking->random, byteset_count(b->sets[i]));
        BYTESET_EACH (value, &b->sets[i])
            if (!skipped--)
                b->member.items[i] = value;
    }
    return view_ask_with(b->r->v, &b->r->draft, b->from, b->to, run_of(&b->member));
}

static bool takes_members(void *context, size_t varied) {
    bool is_valid = true;
    for (size_t i = 0; i < TRIALS && is_valid; i++)
        is_valid = takes_member(context, varied);
    return is_valid;
}

static void find_sets(boxer *b) {
    for (size_t i = 0; i < b->given.size; i++)
        if (is_raw(b->given.at[i]))
            b->sets[i] = prober_may_grow(b->r->p) ? find_values(b, i) : byteset_of(b->given.at[i]);
    while (!takes_members(b, b->given.size) && !prober_failed(b->r->p)) {
        size_t culprit = first_failure(b->given.size, takes_members, b);
        while (culprit < b->given.size && byteset_count(b->sets[culprit]) <= 1)
            culprit--;
        if (culprit >= b->given.size) {
            for (size_t i = 0; i < b->given.size; i++)
                b->sets[i] = is_raw(b->given.at[i]) ? byteset_of(b->given.at[i]) : b->sets[i];
            takes_member(b, 0);
            return;
        }
        b->sets[culprit] = byteset_of(b->given.at[culprit]);
    }
}

/* A word in its fixed bytes, such as IHDR, or else its role. */
static void name_box(const boxer *b, char name[LONGEST_NAME + 1]) {
    size_t size = 0, fields = 0, closed = 0;
    for (size_t i = 0; i < b->given.size; i++) {
        uint32_t token = b->given.at[i];
        const span_mark *mark =
            token_is_span_mark(token) ? mark_of(view_marks(b->r->v), token) : NULL;
        fields += mark && mark->kind == MARK_LENGTH;
        closed += mark && mark->kind == MARK_CLOSE;
    }
    for (size_t i = 0; i <= b->given.size && size < LONGEST_NAME; i++) {
        if (i < b->given.size && is_alpha(b->given.at[i]) && byteset_count(b->sets[i]) == 1)
            name[size++] = (char)(b->given.at[i] & ~0x20U);
        else if (size >= 3)
            break;
        else
            size = 0;
    }
    name[size] = 0;
    if (size < 3)
        memcpy(name,
               fields && closed ? "RECORD"
               : fields         ? "HEADER"
                                : "\0\0\0\0\0\0",
               sizeof "RECORD");
}

static uint32_t add_box(boxer *b) {
    record_reader *r = b->r;
    view *v = r->v;
    AUTO_FREE grammar_items items = {0};
    AUTO_FREE vec_u32 example = {0};
    if (!prober_note(r->p, ALLOCATE(r->p->job, b->sets, b->given.size)))
        return NO_STAND_IN;
    find_sets(b);
    for (size_t i = 0; i < b->given.size && !prober_failed(r->p); i++) {
        uint32_t token = b->member.items[i];
        const stand_in *payload = is_stand_in(token) ? stand_in_of(v, token) : NULL;
        PUSH(r->p, items,
             payload         ? payload->pattern
             : is_raw(token) ? view_letters(v, b->sets[i])
                             : item_token(token));
        APPEND(r->p, example, payload ? payload->example.at : &token,
               payload ? payload->example.size : 1);
    }
    if (prober_failed(r->p))
        return NO_STAND_IN;
    stand_in added = {items.items[0], .example = run_of(&example)};
    if (items.count > 1 || added.pattern.repeat) {
        char name[LONGEST_NAME + 1];
        name_box(b, name);
        added.pattern = view_new_token(v, *name ? name : NULL);
        view_add_rule(v, added.pattern, items.items, items.count);
    }
    box own = {view_keep(v, b->given), .stand_in = view_add_stand_in(v, added)};
    prober_note(r->p, ARENA_DUPLICATE(r->p->job, &r->p->pool, own.sets, b->sets, b->given.size));
    return !prober_failed(r->p) && own.stand_in && PUSH(r->p, r->boxes, own) ? own.stand_in
                                                                             : NO_STAND_IN;
}

static bool fits_here(boxer *b, uint32_t token) {
    return view_ask_with(b->r->v, &b->r->draft, b->from, b->to, RUN(token));
}

/* A box that has the stretch may still not do in its place: one chunk of a kind may be required. */
static uint32_t find_stand_in(record_reader *r, size_t from, size_t to) {
    AUTO(boxer_release) boxer b = {r, from, to, .given = run_part(run_of(&r->draft), from, to)};
    if (b.given.size == 1 && token_is_mark(b.given.at[0]))
        return view_literal(r->v, b.given);
    for (size_t i = 0; i < r->boxes.count; i++)
        if (box_has(r, &r->boxes.items[i], b.given) && fits_here(&b, r->boxes.items[i].stand_in))
            return r->boxes.items[i].stand_in;
    return b.given.size <= LONGEST_BOX && r->boxes.count < r->most_boxes && prober_may_grow(r->p)
               ? add_box(&b)
               : NO_STAND_IN;
}

static bool has_payload(const record_reader *r, size_t from, size_t to) {
    while (from < to && !is_stand_in(r->draft.items[from]))
        from++;
    return from < to;
}

/* Text between records is left to the methods, letter by letter. */
static void cut_text(record_reader *r) {
    for (size_t at = r->draft.count, depth = 0; at--;) {
        uint32_t token = r->draft.items[at];
        const span_mark *mark = token_is_span_mark(token) ? mark_of(view_marks(r->v), token) : NULL;
        depth = token == DRAFT_CUT || (mark && mark->kind == MARK_LENGTH)
                    ? 0
                    : depth + (mark && mark->kind == MARK_CLOSE);
        if (!depth && is_raw(token))
            draft_splice(r->v, &r->draft, at, at + 1, RUN(DRAFT_CUT, token, DRAFT_CUT));
    }
}

/* Stretches with payloads go first, since their boxes may have those without. */
bool boxes_assign(record_reader *r) {
    r->most_boxes =
        r->boxes.count + (r->v->cores.count < FIRST_SAMPLES ? 3 : 1) * (size_t)MOST_NEW_BOXES;
    if (!r->is_binary)
        cut_text(r);
    for (int turn = 0; turn < 2; turn++) {
        for (size_t to = r->draft.count, from; to; to = from - (from > 0)) {
            for (from = to; from && r->draft.items[from - 1] != DRAFT_CUT;)
                from--;
            if (from == to || has_payload(r, from, to) == turn)
                continue;
            uint32_t found = find_stand_in(r, from, to);
            if (!found)
                return false;
            draft_splice(r->v, &r->draft, from, to, RUN(found));
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < r->draft.count; i++)
        if (r->draft.items[i] != DRAFT_CUT)
            r->draft.items[kept++] = r->draft.items[i];
    r->draft.count = kept;
    return !prober_failed(r->p);
}
