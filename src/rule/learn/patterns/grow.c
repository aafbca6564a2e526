/* Finds the pattern that tells the classes apart best. */
#include "rule/learn/patterns/patterns.h"

#include "base/bits.h"

#include <math.h>

enum {
    WIDEST_BEAM = 30,
    NARROWEST_BEAM = 4,
    HIGHEST_THRESHOLD = 15,
    TIER_ROUNDS = 3,
    FEW_LETTERS = 4,     /* with so few, each is tried outside the tier from the start */
    FEWEST_HOLDERS = 30, /* from which a pattern is made more specific */
    PAIRED_LETTERS = 6,
    BEAMS = 4 /* that one search may take, for its budget */
};

/* In bits. */
#define THRESHOLD_COST 4.0F
#define LEAST_SURPRISE 20.0F
#define TIER_COST 3.0F
#define TIER_LETTER_COST 1.5F

static const uint64_t *places_of(const pattern_text *text, size_t symbol) {
    return text->places + symbol * text->words;
}

static void set_tier(pattern_text *text, uint64_t skipped) {
    for (uint64_t changed = skipped ^ text->skipped; changed; changed &= changed - 1) {
        const uint64_t *places = places_of(text, (size_t)__builtin_ctzll(changed));
        for (size_t word = 0; word < text->words; word++)
            text->tier[word] ^= places[word];
    }
    text->skipped = skipped;
}

/* From each set bit a carry runs through the skipped letters, to the one before it on the tier. */
static void step_back(pattern_text *text, const uint64_t *places) {
    uint64_t spilled = 0, carry = 0;
    for (size_t word = 0; word < text->words; word++) {
        unsigned __int128 sum =
            (unsigned __int128)(text->starts[word] << 1 | spilled) + ~text->tier[word] + carry;
        spilled = text->starts[word] >> 63;
        carry = (uint64_t)(sum >> 64);
        text->starts[word] = (uint64_t)sum & places[word];
    }
}

/* From each record's end a borrow runs to its last set bit. What lies beyond is earlier. */
static void jump_back(pattern_text *text, const uint64_t *places) {
    const uint64_t *firsts = places_of(text, PATTERN_START), *lasts = places_of(text, PATTERN_END);
    uint64_t borrow = 0;
    for (size_t word = 0; word < text->words; word++) {
        uint64_t stops = text->starts[word] | firsts[word];
        unsigned __int128 difference = (unsigned __int128)stops - lasts[word] - borrow;
        borrow = (uint64_t)(difference >> 127);
        text->starts[word] = ~((uint64_t)difference ^ stops) & places[word];
    }
}

/* Leaves in `starts` where the pattern starts. */
static void locate(pattern_text *text, const pattern *sought) {
    set_tier(text, sought->skipped);
    memcpy(text->starts, places_of(text, sought->symbols[sought->length - 1]),
           text->words * sizeof *text->starts);
    for (size_t i = sought->length - 1U; i--;)
        (sought->gaps >> i & 1 ? jump_back : step_back)(text, places_of(text, sought->symbols[i]));
    text->work += 2 * text->words * sought->length;
}

static float entropy(const pattern_text *text, uint32_t noes, uint32_t yeses) {
    return text->entropy_terms[noes + yeses] - text->entropy_terms[noes] -
           text->entropy_terms[yeses];
}

static float cost_of(const pattern_text *text, const pattern *sought) {
    size_t skipped = (size_t)__builtin_popcountll(sought->skipped);
    float tier =
        skipped ? TIER_COST + TIER_LETTER_COST * (float)MIN(skipped, text->letters - skipped) : 0;
    /* Half the bits that would name it, since many patterns say nearly the same. */
    return (float)sought->length * (log2f((float)text->letters) + 1) / 2 + tier;
}

/* Sets the threshold and the score. */
static void assess(pattern_text *text, pattern *sought) {
    uint32_t reached[HIGHEST_THRESHOLD + 1][2] = {0}, record = UINT32_MAX, count = 0;
    locate(text, sought);
    for (size_t word = 0; word < text->words; word++)
        for (uint64_t rest = text->starts[word]; rest; rest &= rest - 1, text->work += 3) {
            uint32_t here = text->record_at[64 * word + (size_t)__builtin_ctzll(rest)];
            count = here == record ? count + 1 : 1;
            record = here;
            reached[count <= HIGHEST_THRESHOLD ? count : 0][text->yes.items[here]]++;
        }
    float before = entropy(text, text->totals[0], text->totals[1]), cost = cost_of(text, sought);
    sought->score = sought->information = -INFINITY;
    for (uint8_t least = 1; least <= HIGHEST_THRESHOLD && reached[least][0] + reached[least][1];
         least++) {
        const uint32_t *with = reached[least];
        float information = before - entropy(text, with[0], with[1]) -
                            entropy(text, text->totals[0] - with[0], text->totals[1] - with[1]);
        float score = information - cost - (least > 1 ? THRESHOLD_COST : 0);
        if (score <= sought->score)
            continue;
        sought->threshold = least;
        sought->holders = (uint16_t)(with[0] + with[1]);
        sought->holders_say_yes = with[true] > with[false];
        sought->information = information;
        sought->score = score;
    }
}

typedef struct {
    pattern items[WIDEST_BEAM];
    size_t count, room;
} pattern_beam;

static void enter(pattern_text *text, pattern_beam *beam, pattern entered) {
    for (size_t i = 0; i < beam->count; i++)
        if (beam->items[i].gaps == entered.gaps &&
            !memcmp(beam->items[i].symbols, entered.symbols, entered.length))
            return;
    assess(text, &entered);
    if (entered.score == -INFINITY ||
        (beam->count == beam->room && beam->items[beam->room - 1].score >= entered.score))
        return;
    beam->count = MIN(beam->count + 1, beam->room);
    size_t place = beam->count - 1;
    for (; place && beam->items[place - 1].score < entered.score; place--)
        beam->items[place] = beam->items[place - 1];
    beam->items[place] = entered;
}

/* `gap` is the joint after the new symbol, or before it if it is the last. */
static pattern inserted(pattern into, size_t place, size_t symbol, bool gap) {
    size_t joint = place == into.length ? place - 1 : place;
    uint8_t low = (uint8_t)bits_low(joint);
    memmove(into.symbols + place + 1, into.symbols + place, into.length++ - place);
    into.symbols[place] = (uint8_t)symbol;
    into.gaps = (uint8_t)((into.gaps & low) | (unsigned)gap << joint | (into.gaps & ~low) << 1);
    return into;
}

static void extend(pattern_text *text, const pattern *shorter, pattern_beam *beam) {
    bool may_begin = shorter->symbols[0] != PATTERN_START;
    bool may_end = shorter->symbols[shorter->length - 1] != PATTERN_END;
    if (may_begin)
        enter(text, beam, inserted(*shorter, 0, PATTERN_START, false));
    if (may_end)
        enter(text, beam, inserted(*shorter, shorter->length, PATTERN_END, false));
    for (size_t letter = 0; letter < text->letters; letter++)
        for (int gap = 0; gap < 2 && !(shorter->skipped >> letter & 1); gap++) {
            if (may_begin)
                enter(text, beam, inserted(*shorter, 0, letter, gap));
            if (may_end)
                enter(text, beam, inserted(*shorter, shorter->length, letter, gap));
        }
}

static educe_status grow(educe_job *job, pattern_text *text, uint64_t skipped, size_t width,
                         pattern *best) {
    pattern_beam beam = {.room = width};
    for (size_t letter = 0; letter < text->letters; letter++)
        if (!(skipped >> letter & 1))
            enter(text, &beam, (pattern){{(uint8_t)letter}, 1, .skipped = skipped});
    for (size_t length = 1; beam.count; length++) {
        pattern_beam longer = {.room = width};
        *best = beam.items[0].score > best->score ? beam.items[0] : *best;
        for (size_t i = 0; i < beam.count && length < LONGEST_PATTERN; i++)
            extend(text, &beam.items[i], &longer);
        beam = longer;
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

static uint64_t letters_in(const pattern *sought) {
    uint64_t letters = 0;
    for (size_t i = 0; i < sought->length; i++)
        letters |= sought->symbols[i] < PATTERN_LETTERS ? UINT64_C(1) << sought->symbols[i] : 0;
    return letters;
}

static void try_instead(pattern_text *text, pattern changed, pattern *best) {
    assess(text, &changed);
    *best = changed.score > best->score + LEARN_ROUNDING ? changed : *best;
}

/* Single changes to the tier, a joint or a letter, for as long as they help. */
static pattern climb(pattern_text *text, pattern best) {
    assess(text, &best);
    for (float before = -INFINITY; best.score > before;) {
        before = best.score;
        for (size_t letter = 0; letter < text->letters; letter++) {
            pattern changed = best;
            changed.skipped ^= UINT64_C(1) << letter;
            if (!(changed.skipped & letters_in(&best)))
                try_instead(text, changed, &best);
        }
        for (size_t i = 0; i + 1 < best.length; i++) {
            pattern changed = best;
            changed.gaps ^= (uint8_t)(1 << i);
            if (best.symbols[i] < PATTERN_LETTERS && best.symbols[i + 1] < PATTERN_LETTERS)
                try_instead(text, changed, &best);
        }
        for (size_t place = 1; place < best.length; place++)
            for (size_t way = 0; way < 2 * text->letters && best.length < LONGEST_PATTERN; way++)
                if (!(best.skipped >> way / 2 & 1) &&
                    (way % 2 == 0 || best.symbols[place] != PATTERN_END))
                    try_instead(text, inserted(best, place, way / 2, way % 2), &best);
    }
    return best;
}

/* In long records a pattern on a tier may show nothing until most other letters are skipped. So
 * each pair of the letters that tell most is tried as a tier of its own. */
static educe_status grow_on_pairs(educe_job *job, pattern_text *text, pattern *best) {
    pattern_beam telling = {.room = PAIRED_LETTERS};
    for (size_t letter = 0; letter < text->letters; letter++)
        enter(text, &telling, (pattern){{(uint8_t)letter}, .length = 1});
    for (size_t first = 0; first < telling.count; first++)
        for (size_t second = 0; second < first; second++) {
            uint64_t pair = letters_in(&telling.items[first]) | letters_in(&telling.items[second]);
            TRY(grow(job, text, bits_low(text->letters) & ~pair, 2, best));
        }
    return EDUCE_OK;
}

/* A pattern on a tier shows first as one with gaps, or as one that is seldom complete. So the tier
 * is climbed to from both sides, and the pattern is then grown on it afresh. */
educe_status pattern_find(educe_job *job, pattern_text *text, uint64_t work, pattern *best) {
    uint64_t all = bits_low(text->letters), tried = 0;
    uint64_t per_seat =
        4 * text->letters * LONGEST_PATTERN * (LONGEST_PATTERN * text->words + 3 * text->records);
    size_t width = (size_t)MIN(MAX(work / BEAMS / per_seat, NARROWEST_BEAM), WIDEST_BEAM);
    *best = (pattern){.score = -INFINITY};
    TRY(grow(job, text, 0, width, best));
    for (size_t letter = 0; letter < text->letters && text->letters <= FEW_LETTERS; letter++)
        TRY(grow(job, text, UINT64_C(1) << letter, width, best));
    if (text->letters > FEW_LETTERS)
        TRY(grow_on_pairs(job, text, best));
    for (int round = 0; round < TIER_ROUNDS && best->length; round++) {
        pattern wide = *best, narrow = *best;
        wide.gaps = narrow.gaps = 0;
        narrow.skipped = all & ~letters_in(best);
        wide = climb(text, wide);
        narrow = climb(text, narrow);
        pattern joined = wide.score > narrow.score ? wide : narrow;
        *best = climb(text, *best);
        *best = joined.score > best->score ? joined : *best;
        if (joined.skipped == tried)
            break;
        tried = joined.skipped;
        TRY(grow(job, text, tried, width, best));
    }
    return EDUCE_OK;
}

/* The share of the other class's positions that have the letter. */
static float background_of(const pattern_text *text, const pattern *sought, size_t letter) {
    bool others = !sought->holders_say_yes;
    return ((float)text->occurrences[letter][others] + 0.5F) / ((float)text->lengths[others] + 1);
}

/* `chance` is that of the narrower pattern in a record that has the other one. */
static bool narrow_to(pattern_text *text, pattern narrower, float chance, pattern *loose) {
    if ((float)loose->holders * -log2f(chance) < LEAST_SURPRISE)
        return false;
    assess(text, &narrower);
    bool keeps_all = narrower.holders == loose->holders &&
                     narrower.information >= loose->information - LEARN_ROUNDING;
    *loose = keeps_all ? narrower : *loose;
    return keeps_all;
}

static bool add_letter(pattern_text *text, bool gap, pattern *loose) {
    bool others = !loose->holders_say_yes;
    float length = (float)text->lengths[others] / (float)MAX(text->totals[others], 1);
    size_t first = loose->symbols[0] == PATTERN_START;
    size_t last = loose->length - (size_t)(loose->symbols[loose->length - 1] == PATTERN_END);
    for (size_t letter = 0; letter < text->letters && loose->length < LONGEST_PATTERN; letter++) {
        /* A letter that the other class has too is part of the routine, wherever it stands. */
        float chance = 1 - powf(1 - background_of(text, loose, letter),
                                gap || text->letters > FEW_LETTERS ? length : 1);
        for (size_t place = first;
             place <= last && chance < 0.5F && !(loose->skipped >> letter & 1); place++)
            if ((!gap || place == loose->length || loose->symbols[place] != PATTERN_END) &&
                narrow_to(text, inserted(*loose, place, letter, gap), chance, loose))
                return true;
    }
    return false;
}

static bool close_gap(pattern_text *text, pattern *loose) {
    for (size_t i = 0; i + 1 < loose->length; i++) {
        pattern closed = *loose;
        closed.gaps &= (uint8_t) ~(1 << i);
        if (closed.gaps != loose->gaps && narrow_to(text, closed, 0.5F, loose))
            return true;
    }
    return false;
}

/* Some letters may never come in the gaps, and then those are steps on a tier. */
static bool put_on_tier(pattern_text *text, pattern *loose) {
    pattern tiered = *loose;
    tiered.gaps = 0;
    tiered.skipped = bits_low(text->letters) & ~letters_in(loose);
    if (!loose->gaps || loose->skipped || !narrow_to(text, tiered, 0.5F, &tiered) ||
        tiered.holders != loose->holders)
        return false;
    bool has_more = false;
    for (size_t letter = 0; letter < text->letters; letter++) {
        pattern wider = tiered;
        wider.skipped &= ~(UINT64_C(1) << letter);
        float chance = powf(1 - background_of(text, loose, letter), 2 * (float)loose->length);
        has_more |= wider.skipped != tiered.skipped && narrow_to(text, wider, chance, &tiered);
    }
    *loose = has_more ? tiered : *loose;
    return has_more;
}

/* If hundreds of records with "aa" all have "aaaa", that is no accident, although both fit. */
bool pattern_tighten(pattern_text *text, pattern *loose) {
    bool changed = false;
    while (loose->holders >= FEWEST_HOLDERS &&
           (close_gap(text, loose) || add_letter(text, false, loose) ||
            add_letter(text, true, loose) || put_on_tier(text, loose)))
        changed = true;
    return changed;
}
