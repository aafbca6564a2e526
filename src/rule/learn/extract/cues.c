/* A greedy cover of the examples by cues, each found by a beam over conjunctions of signs. A cue
 * explains an example if its first mark in the line is right, and may never mark a line too early.
 */
#include "rule/learn/extract/extract.h"

#include "base/bits.h"

#include <math.h>

enum {
    BEAM = 16,
    FINALISTS = 24,
    SEEDS = 12,       /* examples whose signs are tried */
    BLAMED_LINES = 3, /* whose wrong marks suggest negated signs */
    LINE_WORDS = (EXTRACT_LONGEST_LINE + 1) / 64
};

/* In bits. */
#define PLACE_BITS 12.0F /* of an example that a cue explains, which outweighs most cues */
#define LATE_BITS 1.5F   /* of marking a line too late, which does no harm in that line */
#define NEGATION_BITS 1.5F
#define COVERAGE_BITS 4.0F /* for marking all of the other lines */
#define CHANCE_BITS 8.0F   /* of surprise that the best of many cues has by chance */
#define MOST_CREDIT 14.0F

/* One end of an example. Its places are `words` words from `offset` in each set of places. */
typedef struct {
    code_text line;
    size_t offset, words;
    int32_t first_right; /* past the line if no mark is right */
    bool is_open;        /* it needs a cue yet */
} goal;

typedef struct {
    uint32_t signs[CUE_SIGNS], count;
    uint32_t explained;
    float score;
} draft;

typedef VEC(draft) drafts;

typedef struct {
    educe_job *job;
    const extract_lines *others;
    bool closes, by_names;
    float credit; /* for the surprise of the cues so far */
    VEC(goal) goals;
    size_t words;
    uint64_t *eligible, *right, *marks; /* sets of places */
    extract_signs signs;
    vec_u64 holds; /* a set for each sign */
    map64 known;
} cover;

static void release_cover(cover *search) {
    free(search->goals.items);
    free(search->eligible);
    free(search->right);
    free(search->marks);
    free(search->signs.items);
    free(search->holds.items);
    map_release(&search->known);
}

static int32_t trimmed_length(code_text line) {
    while (line.length && extract_is_blank(line.codes[line.length - 1]))
        line.length--;
    return line.length;
}

static void fill_eligible(code_text line, bool closes, int32_t from, uint64_t *places) {
    memset(places, 0, bits_words((size_t)line.length + 1) * sizeof *places);
    for (int32_t at = from; at < line.length; at++)
        if (closes || !extract_is_blank(line.codes[at]))
            bits_set(places, (size_t)at);
}

/* The line's length if there is none. */
static int32_t first_mark(const extract_cue *cues, size_t count, code_text line, bool closes,
                          int32_t from) {
    size_t first = (size_t)line.length;
    for (const extract_cue *cue = cues; cue < cues + count; cue++) {
        uint64_t places[LINE_WORDS];
        fill_eligible(line, closes, from, places);
        for (size_t i = 0; i < cue->count; i++)
            extract_apply_sign(&cue->signs[i], line, places);
        first = bits_next(places, 0, first);
    }
    return (int32_t)first;
}

code_text extract_piece_from(const extract_program *program, code_text line, int32_t begin) {
    int32_t end = first_mark(program->closes.items, program->closes.count, line, true, begin);
    return (code_text){line.codes + begin, MAX(MIN(end, trimmed_length(line)) - begin, 0)};
}

code_text extract_run(const extract_program *program, code_text line) {
    return extract_piece_from(
        program, line, first_mark(program->opens.items, program->opens.count, line, false, 0));
}

static educe_status add_signs_at(cover *search, code_text line, int32_t at, bool negate) {
    AUTO_FREE extract_signs found = {0};
    TRY(extract_list_signs(search->job, line, at, search->closes, &found));
    for (extract_sign *sign = found.items; sign < found.items + found.count; sign++) {
        sign->negated ^= negate;
        sign->cost += negate ? NEGATION_BITS : 0;
        uint64_t key = hash_bytes(sign->text.codes, (size_t)sign->text.length * sizeof(uint32_t)) ^
                       hash_u64(map_pair(sign->code, (uint32_t)sign->number * 16 + sign->kind * 2 +
                                                         sign->negated));
        if (map_get(&search->known, key) != MAP_NONE)
            continue;
        TRY(map_put(search->job, &search->known, key, 0));
        TRY(VEC_PUSH(search->job, search->signs, *sign));
        TRY(VEC_APPEND(search->job, search->holds, search->eligible, search->words));
        uint64_t *holds = search->holds.items + search->holds.count - search->words;
        for (size_t i = 0; i < search->goals.count; i++)
            extract_apply_sign(sign, search->goals.items[i].line,
                               holds + search->goals.items[i].offset);
    }
    return job_check(search->job);
}

static void mark(cover *search, const draft *cue) {
    memcpy(search->marks, search->eligible, search->words * sizeof *search->marks);
    for (size_t i = 0; i < cue->count; i++)
        for (size_t word = 0; word < search->words; word++)
            search->marks[word] &= search->holds.items[cue->signs[i] * search->words + word];
}

static int32_t first_marked(const cover *search, const goal *each) {
    return (int32_t)bits_next(search->marks + each->offset, 0, (size_t)each->line.length);
}

static bool is_right(const cover *search, const goal *each, int32_t at) {
    return bits_get(search->right + each->offset, (size_t)at);
}

static bool is_early(const goal *each, int32_t at) {
    return at < each->first_right && at < each->line.length;
}

/* Sets the score that the draft has, or could reach with more signs. Returns whether it is a cue.
 */
static bool assess(cover *search, draft *cue, float *hope) {
    float cost = 0, early = 0, late = 0, within_reach = 0;
    mark(search, cue);
    for (size_t i = 0; i < cue->count; i++)
        cost += search->signs.items[cue->signs[i]].cost;
    cue->explained = 0;
    for (const goal *each = search->goals.items; each < search->goals.items + search->goals.count;
         each++) {
        int32_t at = first_marked(search, each);
        bool marks_right = false;
        for (size_t word = each->offset; word < each->offset + each->words; word++)
            marks_right |= (search->marks[word] & search->right[word]) != 0;
        early += is_early(each, at);
        late += at < each->line.length && !is_early(each, at) && !is_right(search, each, at);
        cue->explained += each->is_open && is_right(search, each, at);
        within_reach += each->is_open && marks_right;
    }
    cue->score =
        PLACE_BITS * (float)cue->explained - cost - (search->closes ? 0 : LATE_BITS * late);
    *hope = within_reach > 0 ? PLACE_BITS * (within_reach - early / 4) - cost : -INFINITY;
    return early == 0 && cue->explained;
}

static educe_status keep_best(educe_job *job, drafts *list, draft added, size_t room) {
    if (list->count == room && list->items[room - 1].score >= added.score)
        return EDUCE_OK;
    if (list->count < room)
        TRY(VEC_PUSH(job, *list, added));
    size_t place = list->count - 1;
    for (; place && list->items[place - 1].score < added.score; place--)
        list->items[place] = list->items[place - 1];
    list->items[place] = added;
    return EDUCE_OK;
}

static educe_status blame(cover *search, const draft *cue) {
    mark(search, cue);
    for (size_t i = 0, blamed = 0; i < search->goals.count && blamed < BLAMED_LINES; i++) {
        const goal *each = &search->goals.items[i];
        int32_t at = first_marked(search, each);
        if (is_early(each, at) && ++blamed)
            TRY(add_signs_at(search, each->line, at, true));
    }
    return EDUCE_OK;
}

/* Whether the sign is the words just before the place. */
static bool is_name(const extract_sign *sign) {
    return !sign->negated && extract_has_word(sign->text) &&
           (sign->kind == SIGN_WORD ||
            (sign->kind == SIGN_TEXT && sign->number == -sign->text.length));
}

static educe_status extend(cover *search, draft shorter, drafts *beam, drafts *finalists) {
    for (uint32_t sign = 0; sign < search->signs.count; sign++) {
        draft longer = shorter;
        float hope;
        /* A piece is opened by something that is there. */
        if (!shorter.count && !search->closes &&
            (search->by_names ? !is_name(&search->signs.items[sign])
                              : search->signs.items[sign].negated))
            continue;
        longer.signs[longer.count++] = sign;
        bool is_cue = assess(search, &longer, &hope);
        if (is_cue)
            TRY(keep_best(search->job, finalists, longer, FINALISTS));
        longer.score = hope;
        if (!is_cue && hope > -INFINITY)
            TRY(keep_best(search->job, beam, longer, BEAM));
    }
    return job_check(search->job);
}

static extract_cue cue_of(const cover *search, const draft *chosen) {
    extract_cue cue = {.count = chosen->count};
    for (size_t i = 0; i < cue.count; i++)
        cue.signs[i] = search->signs.items[chosen->signs[i]];
    return cue;
}

static float share_marked(const extract_lines *lines, const extract_cue *cues, size_t count) {
    float marked = 0.5F;
    for (size_t i = 0; i < lines->count; i++)
        marked +=
            first_mark(cues, count, lines->items[i].text, false, 0) < lines->items[i].text.length;
    return marked / ((float)lines->count + 1);
}

static float share_explained(const cover *search, const draft *cue) {
    return (float)cue->explained / ((float)search->goals.count + 0.5F);
}

/* If the name before a piece is far commoner in the examples than chance allows, they were chosen
 * for it, and the rarer it is the more surely. The surprise is n times the divergence between its
 * shares in them and in the other lines. Other signs get no such credit, since examples are also
 * chosen for being at the top of the file. */
static float credit_for_surprise(const cover *search, const draft *chosen) {
    extract_cue cue = cue_of(search, chosen), named = {0};
    for (size_t i = 0; i < cue.count; i++)
        if (is_name(&cue.signs[i]))
            named.signs[named.count++] = cue.signs[i];
    float here = share_explained(search, chosen), there = share_marked(search->others, &named, 1);
    float surprise = (float)search->goals.count *
                     (here * log2f(here / there) + (1 - here) * log2f((1 - here) / (1 - there)));
    return here > there && surprise > CHANCE_BITS
               ? MOST_CREDIT * (1 - CHANCE_BITS / surprise) + COVERAGE_BITS
               : 0;
}

/* Otherwise the examples are typical lines, and a cue that marks fewer of the others than of them
 * has an accident in it. */
static float evidence_of_others(const cover *search, const draft *chosen) {
    extract_cue cue = cue_of(search, chosen);
    float credit = credit_for_surprise(search, chosen);
    return credit > 0 ? credit
                      : COVERAGE_BITS * MIN(share_marked(search->others, &cue, 1) /
                                                share_explained(search, chosen),
                                            1);
}

static educe_status find_cue(cover *search, draft *best) {
    AUTO_FREE drafts beam = {0}, next = {0}, finalists = {0};
    for (size_t i = 0, seeds = 0; i < search->goals.count && seeds < SEEDS; i++) {
        const goal *each = &search->goals.items[i];
        size_t end = each->is_open && ++seeds ? (size_t)each->line.length : 0;
        const uint64_t *right = search->right + each->offset;
        for (size_t at = bits_next(right, 0, end), count = 0; at < end && count < SEEDS;
             at = bits_next(right, at + 1, end), count++)
            TRY(add_signs_at(search, each->line, (int32_t)at, false));
    }
    TRY(VEC_PUSH(search->job, beam, (draft){0}));
    for (size_t size = 0; size < CUE_SIGNS; size++) {
        for (size_t i = 0; i < MIN(beam.count, BLAMED_LINES) && size; i++)
            TRY(blame(search, &beam.items[i]));
        for (size_t i = 0; i < beam.count; i++)
            TRY(extend(search, beam.items[i], &next, &finalists));
        beam.count = 0;
        TRY(VEC_APPEND(search->job, beam, next.items, next.count));
        next.count = 0;
    }
    *best = (draft){.score = -INFINITY};
    for (draft *each = finalists.items; each < finalists.items + finalists.count; each++) {
        if (!search->closes && each->score + COVERAGE_BITS + MOST_CREDIT > best->score)
            each->score += evidence_of_others(search, each);
        *best = each->score > best->score ? *each : *best;
    }
    return EDUCE_OK;
}

static educe_status cover_goals(cover *search, extract_cues *cues) {
    for (draft best; cues->count < MOST_CUES;) {
        TRY(find_cue(search, &best));
        if (!best.count)
            break;
        cues->items[cues->count++] = cue_of(search, &best);
        search->credit += search->closes ? 0 : credit_for_surprise(search, &best);
        mark(search, &best);
        for (goal *each = search->goals.items; each < search->goals.items + search->goals.count;
             each++)
            each->is_open &= !is_right(search, each, first_marked(search, each));
    }
    return EDUCE_OK;
}

static educe_status lay_out(cover *search, const extract_lines *examples) {
    for (size_t i = 0; i < examples->count; i++) {
        code_text line = examples->items[i].text;
        goal added = {line, search->words, bits_words((size_t)line.length + 1), line.length + 1,
                      false};
        TRY(VEC_PUSH(search->job, search->goals, added));
        search->words += added.words;
    }
    TRY(ALLOCATE(search->job, search->eligible, search->words));
    TRY(ALLOCATE(search->job, search->right, search->words));
    return ALLOCATE(search->job, search->marks, search->words);
}

static void add_right(cover *search, goal *each, int32_t at) {
    bits_set(search->right + each->offset, (size_t)at);
    each->first_right = MIN(each->first_right, at);
    each->is_open = at < trimmed_length(each->line);
}

/* The wanted text may stand in several places. Any that cuts no word will do, or else any. */
static void aim_at_starts(cover *search, goal *each, code_text wanted) {
    fill_eligible(each->line, false, 0, search->eligible + each->offset);
    for (int may_cut = 0; may_cut < 2 && wanted.length && !each->is_open; may_cut++)
        for (int32_t at = 0; at < each->line.length; at++)
            if (extract_spells(each->line, at, wanted) &&
                (may_cut || (!extract_splits_word(each->line, at) &&
                             !extract_splits_word(each->line, at + wanted.length))))
                add_right(search, each, at);
}

/* `bits` are those of the cues and of the examples that they leave unexplained, with what the
 * other lines say. */
static educe_status find_opens(educe_job *job, const extract_lines *examples,
                               const extract_lines *others, bool by_names, extract_cues *cues,
                               float *bits) {
    AUTO(release_cover) cover search = {job, others, .by_names = by_names};
    TRY(lay_out(&search, examples));
    for (size_t i = 0; i < examples->count; i++)
        aim_at_starts(&search, &search.goals.items[i], examples->items[i].wanted);
    TRY(cover_goals(&search, cues));
    /* If the examples are typical, each would have been unmarked with the chance that others are.
     */
    float marked = share_marked(others, cues->items, cues->count);
    *bits = MIN(-(float)examples->count * log2f(marked), CHANCE_BITS) - search.credit;
    for (const extract_cue *cue = cues->items; cue < cues->items + cues->count; cue++)
        for (size_t i = 0; i < cue->count; i++)
            *bits += cue->signs[i].cost;
    for (size_t i = 0; i < examples->count; i++)
        *bits += search.goals.items[i].is_open ? PLACE_BITS : 0;
    return EDUCE_OK;
}

educe_status extract_learn(educe_job *job, const extract_lines *examples,
                           const extract_lines *others, extract_program *program) {
    /* Greed takes a cue that happens to explain most, where a name for each kind of line is the
     * shorter whole. So the cover is also made of names alone. */
    extract_cues named = {0};
    float bits[2];
    *program = (extract_program){0};
    TRY(find_opens(job, examples, others, false, &program->opens, &bits[false]));
    TRY(find_opens(job, examples, others, true, &named, &bits[true]));
    program->opens = bits[true] < bits[false] ? named : program->opens;

    AUTO(release_cover) cover closes = {job, others, .closes = true};
    TRY(lay_out(&closes, examples));
    for (size_t i = 0; i < examples->count; i++) {
        goal *each = &closes.goals.items[i];
        code_text wanted = examples->items[i].wanted;
        int32_t begin =
            first_mark(program->opens.items, program->opens.count, each->line, false, 0);
        if (!wanted.length || !extract_spells(each->line, begin, wanted))
            continue;
        fill_eligible(each->line, true, begin, closes.eligible + each->offset);
        add_right(&closes, each, begin + wanted.length);
    }
    return cover_goals(&closes, &program->closes);
}
