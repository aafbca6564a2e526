#include "grammar/generate/mixer.h"

#include "base/hash.h"
#include "grammar/generate/edit.h"
#include "grammar/generate/splice.h"
#include "grammar/lens/render.h"
#include "grammar/parse/parser.h"

enum {
    ATTEMPTS = 24,           /* at a new member, before any will do */
    MISS_ATTEMPTS = 2000,    /* at a near miss, before there is taken to be none */
    MOST_STORED = 1 << 22,   /* letters of parsed strings, which take about 50 bytes each */
    MOST_GENERATED = 1000,   /* strings among them: more would only crowd out the samples */
    MOST_SEEN = 1 << 20,     /* hashes */
    LONGEST_PARSED = 1 << 16 /* letters of a fuzzer's input: parsing more would stall it */
};

/* About every second line of a program then comes from elsewhere. */
static const double LIKE_RATE = 0.15;

struct educe_mutator {
    const educe_grammar *grammar;
    size_t max_length;
    rng random;
    grammar_sampler *sampler;
    bool has_covered;
    educe_checker *checker;
    editor edits;
    splicer parts;
    size_t samples, generated; /* among its strings; the samples come first */
    interner seen;             /* hashes of the texts given or taken so far */
    vec_u32 numbers;           /* by those: for a fuzzer's input its string, or GRAMMAR_NONE */
    /* The string in hand: */
    vec_u32 string;
    const alphabet *letters;
    bool is_core; /* its lenses are still to be applied */
    lens_renderer renderer;
    vec_u32 unedited;
    text_buffer text;
};

static const alphabet as_characters = {.unit = EDUCE_GRAMMAR_CHAR};
static const alphabet as_bytes = {.unit = EDUCE_GRAMMAR_BYTE};

void mixer_release(mixer **work) {
    educe_mutator_free(*work);
}

void educe_mutator_free(educe_mutator *mutator) {
    if (!mutator)
        return;
    grammar_sampler_release(&mutator->sampler);
    educe_checker_free(mutator->checker);
    editor_release(&mutator->edits);
    splicer_release(&mutator->parts);
    interner_release(&mutator->seen);
    free(mutator->numbers.items);
    free(mutator->string.items);
    lens_renderer_release(&mutator->renderer);
    free(mutator->unedited.items);
    free(mutator->text.bytes);
    free(mutator);
}

static token_string in_hand(const mixer *work) {
    return (token_string){work->string.items, work->string.count};
}

/* What is not written in those letters is taken as bytes. */
static educe_status take_text(educe_job *job, mixer *work, const alphabet *letters,
                              educe_string text) {
    work->string.count = 0;
    work->letters = letters;
    work->is_core = false;
    educe_status status =
        alphabet_look_up(job, letters, text.bytes, text.size, &work->string, NULL);
    return status == EDUCE_BAD_INPUT ? take_text(job, work, &as_bytes, text) : status;
}

static educe_status give_text(educe_job *job, mixer *work, educe_string *text) {
    TRY(grammar_string_text(job, work->letters, in_hand(work), &work->text));
    *text = (educe_string){work->text.bytes, work->text.size};
    return EDUCE_OK;
}

static educe_status note_seen(educe_job *job, mixer *work, educe_string text, uint32_t *number,
                              bool *is_new) {
    if (work->seen.keys.count >= MOST_SEEN) {
        interner_release(&work->seen);
        work->seen = (interner){0};
        work->numbers.count = 0;
    }
    uint64_t hash = hash_bytes(text.bytes, text.size);
    TRY(VEC_RESERVE(job, work->numbers, work->numbers.count + 1));
    TRY(intern(job, &work->seen, &hash, sizeof hash, number));
    *is_new = *number == work->numbers.count;
    if (*is_new)
        work->numbers.items[work->numbers.count++] = GRAMMAR_NONE;
    return EDUCE_OK;
}

/* Parses a text that is new. `string` gets its number, or GRAMMAR_NONE if it is no member. */
static educe_status store_text(educe_job *job, mixer *work, educe_string text, uint32_t *string) {
    uint32_t number = 0, next = work->parts.roots.count;
    bool is_new = false;
    TRY(note_seen(job, work, text, &number, &is_new));
    if (is_new)
        TRY(take_text(job, work, &work->grammar->letters, text));
    if (is_new && work->letters == &work->grammar->letters)
        TRY(splicer_add(job, &work->parts, in_hand(work)));
    if (next < work->parts.roots.count)
        work->numbers.items[number] = next;
    *string = work->numbers.items[number];
    return EDUCE_OK;
}

static educe_status store_samples(educe_job *job, mixer *work, const educe_samples *samples) {
    size_t count = educe_samples_count(samples), read = 0, rejected = 0;
    if (work->grammar->letters.unit == EDUCE_GRAMMAR_LAMBDA)
        return job_fail(job, EDUCE_BAD_INPUT, "lambda terms cannot be made like samples");
    for (; read < count && work->parts.all.tokens.count < MOST_STORED; read++) {
        uint32_t string = 0;
        TRY(job_progress(job, "parsing the samples", read, count));
        TRY(store_text(job, work, educe_samples_get(samples, read), &string));
        rejected += string == GRAMMAR_NONE;
    }
    work->samples = work->parts.roots.count;
    if (!work->samples)
        return job_fail(job, EDUCE_BAD_INPUT, "the grammar accepts none of the %zu samples", count);
    if (rejected)
        job_notice(job, "the grammar rejects %zu of the samples, so no parts come from those",
                   rejected);
    if (read < count)
        job_notice(job, "parts come from the first %zu samples only", read);
    return EDUCE_OK;
}

educe_status mixer_new(educe_job *job, const educe_grammar *grammar, const educe_samples *like,
                       uint64_t seed, size_t max_length, mixer **out) {
    AUTO(mixer_release) mixer *work = NULL;
    TRY(ALLOCATE(job, work, 1));
    *work = (mixer){grammar, max_length, {hash_u64(~seed)}, .parts.grammar = grammar};
    TRY(grammar_sampler_new(job, grammar, seed, max_length, &work->sampler));
    TRY(educe_checker_new(job, grammar, &work->checker));
    TRY(editor_init(job, &work->edits, grammar));
    if (like)
        TRY(store_samples(job, work, like));
    *out = TAKE(work);
    return EDUCE_OK;
}

static size_t below(mixer *work, size_t bound) {
    return rng_below(&work->random, bound);
}

static educe_status generate(educe_job *job, mixer *work) {
    token_string string;
    bool found = false;
    if (!work->has_covered)
        TRY(grammar_sampler_cover(job, work->sampler, &string, &found));
    work->has_covered = !found;
    if (!found)
        TRY(grammar_sampler_next(job, work->sampler, &string));
    work->string.count = 0;
    work->letters = &work->grammar->letters;
    work->is_core = false;
    return VEC_APPEND(job, work->string, string.tokens, string.count);
}

/* Applies the lenses, if the core has a text. */
static educe_status render(educe_job *job, mixer *work) {
    bool fits = false;
    if (work->is_core)
        TRY(lens_render(job, &work->renderer, work->letters, work->string.items, work->string.count,
                        &fits));
    if (!fits)
        return EDUCE_OK;
    work->is_core = false;
    work->string.count = 0;
    return VEC_APPEND(job, work->string, work->renderer.letters.items,
                      work->renderer.letters.count);
}

static educe_status render_or_generate(educe_job *job, mixer *work) {
    TRY(render(job, work));
    return work->is_core ? generate(job, work) : EDUCE_OK;
}

static educe_status splice(educe_job *job, mixer *work, size_t string, splice_style style) {
    work->letters = &work->grammar->letters;
    work->is_core = grammar_has_lenses(work->grammar);
    return splicer_vary(job, &work->parts, &work->random, string, style, &work->string);
}

/* Replaces one to three parts, on average. */
static educe_status splice_lightly(educe_job *job, mixer *work, size_t string, size_t max_length) {
    double rate = (1.0 + (double)below(work, 3)) / (double)splicer_parts(&work->parts, string);
    return splice(job, work, string, (splice_style){rate, false, max_length});
}

static educe_status is_member(educe_job *job, mixer *work, educe_string text, bool *accepted) {
    educe_verdict verdict;
    TRY(educe_checker_check(job, work->checker, text.bytes, text.size, &verdict, NULL));
    *accepted = verdict.accepted;
    return EDUCE_OK;
}

/* Words are cut only if nothing else gives a new string, as in a language of one word. */
static educe_status imitate(educe_job *job, mixer *work, educe_string *text, bool *found) {
    *found = false;
    for (size_t attempt = 0; attempt < 2 * ATTEMPTS && !*found; attempt++) {
        splice_style style = {LIKE_RATE, attempt < ATTEMPTS / 2 || attempt >= ATTEMPTS,
                              work->max_length};
        TRY(splice(job, work, below(work, work->samples), style));
        TRY(render(job, work));
        if (work->is_core || work->string.count > work->max_length)
            continue;
        bool is_new = false;
        TRY(give_text(job, work, text));
        TRY(note_seen(job, work, *text, &(uint32_t){0}, &is_new));
        if (is_new || attempt >= ATTEMPTS)
            TRY(is_member(job, work, *text, found));
    }
    return EDUCE_OK;
}

educe_status mixer_member(educe_job *job, mixer *work, educe_string *text) {
    bool found = false;
    if (work->samples)
        TRY(imitate(job, work, text, &found));
    if (found)
        return EDUCE_OK;
    TRY(generate(job, work));
    return give_text(job, work, text);
}

/* Words, trees and terms are edited as the text that writes them. A core is edited as it is, so
 * that lengths and checksums come out right, unless that leaves it without a text. */
static educe_status edit(educe_job *job, mixer *work, bool by_word) {
    if (!unit_is_text(work->letters->unit)) {
        educe_string text;
        TRY(give_text(job, work, &text));
        TRY(take_text(job, work, &as_characters, text));
    }
    work->unedited.count = 0;
    if (work->is_core)
        TRY(VEC_APPEND(job, work->unedited, work->string.items, work->string.count));
    TRY((by_word ? editor_change_word : editor_change_letter)(job, &work->edits, &work->random,
                                                              &work->string));
    TRY(render(job, work));
    if (!work->is_core)
        return EDUCE_OK;
    work->string.count = 0;
    TRY(VEC_APPEND(job, work->string, work->unedited.items, work->unedited.count));
    TRY(render_or_generate(job, work));
    return edit(job, work, by_word);
}

/* The length of a text, as the grammar counts it. What it cannot read has none. */
static educe_status is_too_long(educe_job *job, mixer *work, educe_string text, bool *too_long) {
    *too_long = false;
    if (text.size <= work->max_length)
        return EDUCE_OK;
    TRY(take_text(job, work, &work->grammar->letters, text));
    *too_long = token_string_length(in_hand(work)) > work->max_length;
    return EDUCE_OK;
}

educe_status mixer_near_miss(educe_job *job, mixer *work, educe_string *text) {
    enum {
        EDITS_OF_ONE = 8
    };
    AUTO_FREE text_buffer member = {0};
    for (size_t attempt = 0; attempt < MISS_ATTEMPTS; attempt++) {
        if (attempt % EDITS_OF_ONE == 0) {
            TRY(mixer_member(job, work, text));
            member.size = 0;
            text_add(&member, text->bytes, text->size);
            TRY(text_finish(job, &member));
        }
        bool accepted = false, is_new = false, too_long = false;
        TRY(take_text(job, work, &work->grammar->letters,
                      (educe_string){member.bytes, member.size}));
        TRY(edit(job, work, below(work, 2)));
        TRY(give_text(job, work, text));
        TRY(is_too_long(job, work, *text, &too_long));
        TRY(is_member(job, work, *text, &accepted));
        if (accepted || too_long)
            continue;
        TRY(note_seen(job, work, *text, &(uint32_t){0}, &is_new));
        if (is_new || attempt >= ATTEMPTS)
            return EDUCE_OK;
    }
    return job_fail(job, EDUCE_BAD_INPUT,
                    "found no near miss: the grammar accepts %d edited strings in a row",
                    MISS_ATTEMPTS);
}

/* A generated string, which is kept for its parts, and half the time spliced. */
static educe_status generate_and_splice(educe_job *job, mixer *work, size_t max_length) {
    size_t string = work->parts.roots.count;
    bool is_covering = !work->has_covered;
    TRY(generate(job, work));
    if (work->generated < MOST_GENERATED && work->parts.all.tokens.count < MOST_STORED)
        TRY(splicer_add(job, &work->parts, in_hand(work)));
    work->generated += work->parts.roots.count - string;
    /* Only a splice has a core. */
    bool stays = !grammar_has_lenses(work->grammar) && below(work, 2);
    if (is_covering || stays || work->parts.roots.count == work->samples)
        return EDUCE_OK;
    return splice_lightly(job, work,
                          work->samples + below(work, work->parts.roots.count - work->samples),
                          max_length);
}

/* In ten strings, four stay as they are, three get a word changed and three one or two letters. */
static educe_status edit_some(educe_job *job, mixer *work) {
    size_t draw = below(work, 10);
    if (draw < 4)
        return render_or_generate(job, work);
    if (draw >= 7 && below(work, 2))
        TRY(edit(job, work, false));
    return edit(job, work, draw < 7);
}

/* The strings that cover the rules come first, unedited. Then three in ten come from samples. */
educe_status mixer_fuzz(educe_job *job, mixer *work, educe_string *text) {
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (work->has_covered && work->samples && below(work, 10) < 3)
            TRY(splice_lightly(job, work, below(work, work->samples), work->max_length));
        else
            TRY(generate_and_splice(job, work, work->max_length));
        if (work->has_covered)
            TRY(edit_some(job, work)); /* what covers is never a core */
        bool is_new = false, too_long = false;
        TRY(give_text(job, work, text));
        TRY(is_too_long(job, work, *text, &too_long));
        if (!too_long)
            TRY(note_seen(job, work, *text, &(uint32_t){0}, &is_new));
        if (is_new)
            return EDUCE_OK;
    }
    TRY(generate(job, work));
    return give_text(job, work, text);
}

educe_status educe_mutator_new(educe_job *job, const educe_grammar *grammar, uint64_t seed,
                               educe_mutator **out) {
    return mixer_new(job, grammar, NULL, seed, SIZE_MAX, out);
}

static educe_status store_input(educe_job *job, mixer *work, educe_string input, uint32_t *string) {
    *string = GRAMMAR_NONE;
    if (work->parts.all.tokens.count >= MOST_STORED) {
        splicer_clear(&work->parts);
        interner_release(&work->seen);
        work->seen = (interner){0};
        work->numbers.count = work->generated = 0;
    }
    return input.size <= LONGEST_PARSED ? store_text(job, work, input, string) : EDUCE_OK;
}

educe_status educe_mutator_add(educe_job *job, educe_mutator *mutator, const char *bytes,
                               size_t size) {
    return store_input(job, mutator, (educe_string){bytes, size}, &(uint32_t){0});
}

/* Three mutants in four come from a member. An input that is no member has no parts, so only one in
 * four is that input, edited. */
educe_status educe_mutator_mutate(educe_job *job, educe_mutator *mutator, const char *bytes,
                                  size_t size, size_t max_size, educe_string *mutant) {
    enum {
        GROWTH = 256 /* letters: long inputs slow a fuzzer down, and seldom reach more */
    };
    educe_string input = {bytes, size};
    uint32_t string = 0;
    TRY(store_input(job, mutator, input, &string));
    size_t max_length = MIN(max_size, 2 * size + GROWTH);
    if (below(mutator, 4) >= (string == GRAMMAR_NONE ? 1 : 3)) {
        TRY(generate_and_splice(job, mutator, max_length));
    } else if (string != GRAMMAR_NONE) {
        TRY(splice_lightly(job, mutator, string, max_length));
    } else {
        TRY(take_text(job, mutator, mutator->edits.is_binary ? &as_bytes : &as_characters, input));
        TRY(edit(job, mutator, true));
    }
    TRY(edit_some(job, mutator));
    TRY(give_text(job, mutator, mutant));
    mutant->size = MIN(mutant->size, max_size);
    return EDUCE_OK;
}
