/* Differential testing: where a grammar and a program disagree.
 *
 * Members and near misses go to the oracle. The shortest disagreements are then cut down, by delta
 * debugging over words and then letters, for as long as both verdicts stay as they are. */
#include "base/utf8.h"
#include "grammar/generate/edit.h"
#include "grammar/generate/mixer.h"
#include "grammar/parse/parser.h"

enum {
    USUAL_COUNT = 2000,
    USUAL_SHOWN = 5,
    SHRUNK_PER_SHOWN = 4, /* many shrink to the same string */
    BATCH = 1024,
    CUTS_AT_ONCE = 16, /* enough for the oracle's threads, and the same with any number of them */
    FEW_PIECES = 60    /* up to here, trying every stretch takes under 2,000 parses */
};

typedef struct {
    educe_job *job;
    const educe_grammar *grammar;
    educe_oracle *oracle;
    educe_checker *checker;
    interner batch;    /* texts that wait for the oracle */
    interner found[2]; /* disagreements, by the grammar's verdict */
    interner shapes;
    editor literals;
    educe_disagreements *result;
} tester;

static void tester_release(tester *work) {
    educe_checker_free(work->checker);
    interner_release(&work->batch);
    interner_release(&work->found[0]);
    interner_release(&work->found[1]);
    interner_release(&work->shapes);
    editor_release(&work->literals);
    educe_disagreements_free(work->result);
}

void educe_disagreements_free(educe_disagreements *found) {
    for (size_t i = 0; found && i < found->count; i++)
        free(found->smallest[i].bytes);
    free(found ? found->smallest : NULL);
    free(found);
}

static educe_string text_of(interned key) {
    return (educe_string){key.bytes, key.size};
}

static void clear_batch(tester *work) {
    interner_release(&work->batch);
    work->batch = (interner){0};
}

static educe_status ask_batch(tester *work, bool *answers) {
    educe_string queries[BATCH];
    for (size_t i = 0; i < work->batch.keys.count; i++)
        queries[i] = text_of(work->batch.keys.items[i]);
    return educe_oracle_ask(work->job, work->oracle, queries, work->batch.keys.count, answers);
}

static educe_status grammar_says(tester *work, educe_string text, bool *accepted) {
    educe_verdict verdict;
    TRY(educe_checker_check(work->job, work->checker, text.bytes, text.size, &verdict, NULL));
    *accepted = verdict.accepted;
    return EDUCE_OK;
}

static educe_status judge_batch(tester *work) {
    bool answers[BATCH];
    TRY(ask_batch(work, answers));
    for (size_t i = 0; i < work->batch.keys.count; i++) {
        educe_string text = text_of(work->batch.keys.items[i]);
        bool accepted = false;
        TRY(grammar_says(work, text, &accepted));
        ++*(accepted ? &work->result->members : &work->result->others);
        if (accepted == answers[i])
            continue;
        ++*(accepted ? &work->result->only_grammar : &work->result->only_oracle);
        TRY(intern(work->job, &work->found[accepted], text.bytes, text.size, &(uint32_t){0}));
    }
    clear_batch(work);
    return EDUCE_OK;
}

static educe_status try_text(tester *work, educe_string text) {
    TRY(intern(work->job, &work->batch, text.bytes, text.size, &(uint32_t){0}));
    return work->batch.keys.count == BATCH ? judge_batch(work) : EDUCE_OK;
}

/* Half are members and half near misses, unless the language has all strings. */
static educe_status try_generated(tester *work, const educe_samples *like, uint64_t seed,
                                  uint64_t count) {
    AUTO(mixer_release) mixer *source = NULL;
    TRY(mixer_new(work->job, work->grammar, like, seed, SIZE_MAX, &source));
    bool has_misses = true;
    for (uint64_t i = 0; i < count; i++) {
        educe_string text;
        TRY(job_progress(work->job, "testing", i, count));
        if (i >= count / 2 && has_misses) {
            educe_status status = mixer_near_miss(work->job, source, &text);
            has_misses = status != EDUCE_BAD_INPUT;
            TRY(has_misses ? status : EDUCE_OK);
        }
        if (i < count / 2 || !has_misses)
            TRY(mixer_member(work->job, source, &text));
        TRY(try_text(work, text));
    }
    return EDUCE_OK;
}

static educe_status try_samples(tester *work, const educe_samples *samples, bool *has_member) {
    for (size_t i = 0; i < educe_samples_count(samples); i++)
        TRY(try_text(work, educe_samples_get(samples, i)));
    TRY(judge_batch(work));
    *has_member = work->result->members && work->grammar->letters.unit != EDUCE_GRAMMAR_LAMBDA;
    return EDUCE_OK;
}

typedef struct {
    tester *test;
    bool accepted;    /* by the grammar */
    text_buffer text; /* the smallest so far */
    text_buffer cut;  /* a candidate */
    vec_u32 starts;   /* of the text's pieces, and its end */
    bool is_smaller;  /* and so the pieces are stale */
} shrinker;

static void shrinker_release(shrinker *work) {
    free(work->text.bytes);
    free(work->cut.bytes);
    free(work->starts.items);
}

static educe_status find_pieces(shrinker *work, bool by_word) {
    const unsigned char *bytes = (const unsigned char *)work->text.bytes;
    bool is_utf8 = educe_grammar_encoding(work->test->grammar) == EDUCE_ENCODING_TEXT;
    work->starts.count = 0;
    for (uint32_t at = 0; at < work->text.size; at++) {
        bool continues =
            (is_utf8 && utf8_continues(bytes[at])) ||
            (by_word && at && is_word_letter(bytes[at]) && is_word_letter(bytes[at - 1]));
        if (!continues)
            TRY(VEC_PUSH(work->test->job, work->starts, at));
    }
    return VEC_PUSH(work->test->job, work->starts, (uint32_t)work->text.size);
}

static educe_status judge_cuts(shrinker *work) {
    tester *test = work->test;
    bool answers[CUTS_AT_ONCE];
    TRY(ask_batch(test, answers));
    for (size_t i = 0; i < test->batch.keys.count; i++) {
        interned cut = test->batch.keys.items[i];
        if (answers[i] == work->accepted || cut.size >= work->text.size)
            continue;
        work->text.size = 0;
        text_add(&work->text, cut.bytes, cut.size);
        work->is_smaller = true;
    }
    clear_batch(test);
    return text_finish(test->job, &work->text);
}

/* The text without those pieces, or those pieces alone. The grammar is asked first: it is cheap. */
static educe_status try_cut(shrinker *work, size_t first, size_t count, bool alone) {
    tester *test = work->test;
    if (work->is_smaller)
        return EDUCE_OK;
    size_t start = work->starts.items[first], end = work->starts.items[first + count];
    work->cut.size = 0;
    text_add(&work->cut, work->text.bytes + (alone ? start : 0), alone ? end - start : start);
    text_add(&work->cut, work->text.bytes + end, alone ? 0 : work->text.size - end);
    TRY(text_finish(test->job, &work->cut));
    bool accepted = false;
    TRY(grammar_says(test, (educe_string){work->cut.bytes, work->cut.size}, &accepted));
    if (accepted != work->accepted || work->cut.size == work->text.size)
        return EDUCE_OK;
    TRY(intern(test->job, &test->batch, work->cut.bytes, work->cut.size, &(uint32_t){0}));
    return test->batch.keys.count == CUTS_AT_ONCE ? judge_cuts(work) : EDUCE_OK;
}

/* Stretches of every size are tried in a short text, and otherwise sizes that halve. */
static educe_status cut_once(shrinker *work, bool by_word) {
    TRY(find_pieces(work, by_word));
    size_t pieces = work->starts.count - 1;
    bool is_short = by_word && pieces <= FEW_PIECES;
    work->is_smaller = false;
    for (size_t size = by_word ? pieces : MIN(pieces, 1); size && !work->is_smaller;
         size = is_short || size <= 8 ? size - 1 : size / 2) {
        size_t step = is_short || size <= 8 ? 1 : size / 4;
        for (size_t first = 0; first + size <= pieces; first += step)
            TRY(try_cut(work, first, size, false));
        for (size_t first = 0; is_short && first <= size && size < pieces; first++)
            TRY(try_cut(work, first, pieces - size, true));
    }
    return judge_cuts(work);
}

/* The text, with a letter for each word that is no literal of the grammar, and without blanks. Two
 * disagreements of one shape seldom have different causes. */
static educe_status is_new_shape(tester *work, const shrinker *shrunk, bool *is_new) {
    AUTO_FREE vec_u32 letters = {0};
    AUTO_FREE vec_u32 shape = {0};
    TRY(alphabet_look_up(work->job, &(alphabet){.unit = EDUCE_GRAMMAR_BYTE}, shrunk->text.bytes,
                         shrunk->text.size, &letters, NULL));
    TRY(VEC_PUSH(work->job, shape, shrunk->accepted));
    for (size_t at = 0, end; at < letters.count; at = end) {
        const uint32_t *word = letters.items + at;
        end = word_end((token_string){letters.items, letters.count}, at);
        if (!is_word_letter(*word) ||
            intern_find(&work->literals.words, word, (end - at) * sizeof *word) != INTERN_NONE)
            TRY(VEC_APPEND(work->job, shape, word, *word == ' ' ? 0 : end - at));
        else
            TRY(VEC_PUSH(work->job, shape, *word <= '9' ? '0' : 'a'));
    }
    uint32_t number = 0, known = work->shapes.keys.count;
    TRY(intern(work->job, &work->shapes, shape.items, shape.count * sizeof *shape.items, &number));
    *is_new = number == known;
    return EDUCE_OK;
}

static educe_status shrink(tester *test, educe_string text, bool accepted) {
    AUTO(shrinker_release) shrinker work = {test, accepted, .is_smaller = true};
    text_add(&work.text, text.bytes, text.size);
    TRY(text_finish(test->job, &work.text));
    while (work.is_smaller) {
        TRY(cut_once(&work, true));
        if (!work.is_smaller)
            TRY(cut_once(&work, false));
    }
    bool is_new = false;
    TRY(is_new_shape(test, &work, &is_new));
    educe_disagreements *result = test->result;
    if (!is_new)
        return EDUCE_OK;
    TRY(RESIZE(test->job, result->smallest, result->count + 1));
    result->smallest[result->count++] =
        (educe_disagreement){TAKE(work.text.bytes), work.text.size, accepted};
    return EDUCE_OK;
}

static int compare_texts(const void *a, const void *b) {
    const educe_string *left = a, *right = b;
    return left->size != right->size ? COMPARE(left->size, right->size)
                                     : memcmp(left->bytes, right->bytes, left->size);
}

static int compare_disagreements(const void *a, const void *b) {
    const educe_disagreement *left = a, *right = b;
    return compare_texts(&(educe_string){left->bytes, left->size},
                         &(educe_string){right->bytes, right->size});
}

static educe_status shrink_shortest(tester *work, bool accepted, size_t shown) {
    const interner *found = &work->found[accepted];
    AUTO_FREE VEC(educe_string) texts = {0};
    for (size_t i = 0; i < found->keys.count; i++)
        TRY(VEC_PUSH(work->job, texts, text_of(found->keys.items[i])));
    VEC_SORT(texts, compare_texts);
    size_t before = work->result->count;
    for (size_t i = 0;
         i < texts.count && i / SHRUNK_PER_SHOWN < shown && work->result->count - before < shown;
         i++) {
        TRY(job_progress(work->job, "shrinking", work->result->count - before, shown));
        TRY(shrink(work, texts.items[i], accepted));
    }
    if (work->result->count > before)
        qsort(work->result->smallest + before, work->result->count - before,
              sizeof *work->result->smallest, compare_disagreements);
    return EDUCE_OK;
}

educe_status educe_grammar_check_oracle(educe_job *job, const educe_grammar *grammar,
                                        educe_oracle *oracle,
                                        const educe_check_oracle_options *options,
                                        educe_disagreements **out) {
    static const educe_check_oracle_options defaults;
    options = options ? options : &defaults;
    AUTO(tester_release) tester work = {job, grammar, .oracle = oracle};
    TRY(ALLOCATE(job, work.result, 1));
    TRY(educe_checker_new(job, grammar, &work.checker));
    TRY(editor_init(job, &work.literals, grammar));
    uint64_t count = options->count ? options->count : USUAL_COUNT;
    bool can_imitate = false;
    if (options->samples)
        TRY(try_samples(&work, options->samples, &can_imitate));
    uint64_t imitations = can_imitate ? count / 4 : 0; /* they are long, and so slow to judge */
    if (imitations)
        TRY(try_generated(&work, options->samples, options->seed, imitations));
    TRY(try_generated(&work, NULL, options->seed, count - imitations));
    TRY(judge_batch(&work));
    size_t shown = options->shown ? options->shown : USUAL_SHOWN;
    TRY(shrink_shortest(&work, true, shown));
    TRY(shrink_shortest(&work, false, shown));
    *out = TAKE(work.result);
    return EDUCE_OK;
}
