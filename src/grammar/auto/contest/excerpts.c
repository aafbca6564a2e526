/* Two places that look alike, at the same depth of brackets, are mostly alike to the parser too, so
 * that all between them may go. An excerpt is a window of the sample. It is entered from the first
 * place that looks like its start, and left for the last that looks like its end. */
#include "grammar/auto/contest/excerpts.h"

#include "base/text.h"
#include "grammar/auto/core/word.h"

enum {
    HUGE_SAMPLE = 64 << 10,
    WINDOW = 2 << 10,
    LONGEST_FRAME = 16 << 10, /* of what stands before the window, and of what stands after it */
    SPREAD_WINDOWS = 60,      /* over all huge samples, besides those that show something new */
    MOST_WINDOWS = 200,
    LOOK_SIZE = 4, /* the letters after a place by which it is judged, besides indentation */
    TRIES = 6
};

/* A place after a separator. */
typedef struct {
    uint32_t at, first, last; /* the latter two are places that look the same */
    bool is_new; /* three kinds of letter stand in a row before it for the first time */
} seam;

typedef struct {
    inquiry *asking;
    arena *pool;
    string_list *lessons;
    size_t stride, windows; /* between spread windows, in bytes; and how many were tried */
    map64 shapes;
    VEC(seam) seams;
    text_buffer excerpt;
} cutter;

static void cutter_release(cutter *c) {
    map_release(&c->shapes);
    free(c->seams.items);
    free(c->excerpt.bytes);
}

static uint64_t look_at(educe_string text, size_t at, int64_t depth) {
    size_t end = at;
    while (end < text.size && end - at < WINDOW && is_one_of(text.bytes[end], " \t"))
        end++;
    return hash_bytes(text.bytes + at - 1, MIN(end + LOOK_SIZE, text.size) - at + 1) +
           hash_u64(depth);
}

static educe_status find_seams(cutter *c, educe_string text) {
    educe_job *job = c->asking->job;
    AUTO(map_release) map64 firsts = {0};
    int64_t depth = 0;
    uint32_t shape = 0;
    bool is_new = false;
    c->seams.count = 0;
    for (size_t at = 0; at + 1 < text.size; at++) {
        uint8_t letter = text.bytes[at], kind = is_digit(letter)                     ? '0'
                                                : is_alpha(letter) || letter >= 0x80 ? 'a'
                                                                                     : letter;
        if (kind != (uint8_t)shape) {
            size_t known = c->shapes.count;
            shape = (shape << 8 | kind) & 0xffffff;
            TRY(map_put(job, &c->shapes, shape, 0));
            is_new |= c->shapes.count > known;
        }
        depth += is_one_of(letter, "([{") - is_one_of(letter, ")]}");
        if (!is_one_of(letter, "\n,;>") ||
            (letter != '\n' && is_one_of(text.bytes[at + 1], "\r\n")))
            continue;
        uint64_t look = look_at(text, at + 1, depth);
        uint32_t first = MIN(map_get(&firsts, look), c->seams.count);
        TRY(map_put(job, &firsts, look, first));
        TRY(VEC_PUSH(job, c->seams, (seam){at + 1, first, 0, is_new}));
        c->seams.items[first].last = at + 1;
        is_new = false;
        if (c->seams.count % WINDOW == 0)
            TRY(inquiry_progress(c->asking));
    }
    for (size_t i = c->seams.count; i--;) {
        seam first = c->seams.items[c->seams.items[i].first];
        c->seams.items[i].first = first.at;
        c->seams.items[i].last = first.last;
    }
    return EDUCE_OK;
}

static educe_status keep_if_valid(cutter *c, educe_string text, seam from, seam to, bool *is_kept) {
    educe_job *job = c->asking->job;
    c->excerpt.size = 0;
    text_add(&c->excerpt, text.bytes, from.first);
    text_add(&c->excerpt, text.bytes + from.at, to.at - from.at);
    text_add(&c->excerpt, text.bytes + to.last, text.size - to.last);
    TRY(text_finish(job, &c->excerpt));
    educe_string kept = {c->excerpt.bytes, c->excerpt.size};
    TRY(inquiry_ask_one(c->asking, kept, is_kept));
    if (!*is_kept)
        return EDUCE_OK;
    TRY(ARENA_DUPLICATE(job, c->pool, kept.bytes, c->excerpt.bytes, kept.size));
    return VEC_PUSH(job, *c->lessons, kept);
}

/* The window widens until the excerpt is valid. It may reach the ends of the sample. */
static educe_status try_window(cutter *c, educe_string text, size_t first, size_t last) {
    const seam *seams = c->seams.items;
    const seam start = {0}, end = {text.size, text.size, text.size, false};
    bool is_kept = false;
    for (size_t tries = 0; tries < TRIES && !is_kept && inquiry_may_grow(c->asking); tries++) {
        while (first && seams[first].first > LONGEST_FRAME)
            first--;
        while (last < c->seams.count && text.size - seams[last].last > LONGEST_FRAME)
            last++;
        seam from = first ? seams[first] : start, to = last < c->seams.count ? seams[last] : end;
        if (to.at - from.at > HUGE_SAMPLE)
            break;
        TRY(keep_if_valid(c, text, from, to, &is_kept));
        first -= MIN(first, (size_t)1 << tries);
        last += (size_t)1 << tries;
    }
    return EDUCE_OK;
}

static educe_status cut_sample(cutter *c, educe_string text) {
    TRY(find_seams(c, text));
    const seam *seams = c->seams.items;
    for (size_t first = 0, last, next_spread = 0; first < c->seams.count; first = last) {
        bool is_new = false;
        for (last = first + 1; last < c->seams.count; last++) {
            is_new |= seams[last].is_new;
            if (seams[last].at > seams[first].at + WINDOW)
                break;
        }
        if (seams[first].at < next_spread && !(is_new && c->windows < MOST_WINDOWS))
            continue;
        next_spread = seams[first].at + c->stride;
        c->windows++;
        TRY(try_window(c, text, first, last));
    }
    return EDUCE_OK;
}

educe_status auto_take_excerpts(inquiry *asking, arena *pool, string_list *lessons) {
    AUTO(cutter_release) cutter c = {.asking = asking, .pool = pool, .lessons = lessons};
    const string_list *corpus = &asking->corpus;
    for (size_t i = 0; i < corpus->count; i++)
        c.stride +=
            corpus->items[i].size > HUGE_SAMPLE ? corpus->items[i].size / SPREAD_WINDOWS : 0;
    for (size_t i = 0; i < corpus->count; i++) {
        size_t before = lessons->count, size = corpus->items[i].size;
        if (size > HUGE_SAMPLE && size < UINT32_MAX)
            TRY(cut_sample(&c, corpus->items[i]));
        if (lessons->count == before)
            TRY(VEC_PUSH(asking->job, *lessons, corpus->items[i]));
    }
    return EDUCE_OK;
}
