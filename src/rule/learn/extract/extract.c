/* From examples to a rule over characters, with its scores and the lines to ask about. */
#include "rule/learn/extract/extract.h"

#include "base/file.h"

#include <inttypes.h>

enum {
    FIRST_EXAMPLES = 40, /* that are learned from; those that the rule gets wrong then join them */
    MOST_ROUNDS = 4,
    MOST_BYTES = 1 << 28,
    SHOWN_CHARACTERS = 100
};

static bool is_right(const extract_program *program, const extract_line *example) {
    code_text piece = extract_run(program, example->text);
    return piece.length == example->wanted.length && extract_spells(piece, 0, example->wanted);
}

static size_t count_right(const extract_program *program, const extract_line *examples,
                          size_t count) {
    size_t right = 0;
    for (size_t i = 0; i < count; i++)
        right += is_right(program, &examples[i]);
    return right;
}

/* Learns from the examples outside a fold, or from all for LEARN_FOLDS. */
static educe_status learn_without(educe_job *job, const extract_corpus *corpus, size_t fold,
                                  extract_program *program) {
    const extract_lines *all = &corpus->examples;
    AUTO_FREE extract_lines taken = {0};
    AUTO_FREE bool *is_taken = NULL;
    TRY(ALLOCATE(job, is_taken, all->count));
    *program = (extract_program){0};
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        size_t before = taken.count, stride = round ? 1 : all->count / FIRST_EXAMPLES + 1;
        for (size_t i = 0; i < all->count && taken.count < before + FIRST_EXAMPLES; i++) {
            if (i % LEARN_FOLDS == fold || is_taken[i] || hash_u64(i) % stride ||
                (round && is_right(program, &all->items[i])))
                continue;
            is_taken[i] = true;
            TRY(VEC_PUSH(job, taken, all->items[i]));
        }
        if (taken.count == before && round)
            break;
        TRY(extract_learn(job, &taken, &corpus->others, program));
    }
    size_t given = taken.count, right = count_right(program, taken.items, given);
    TRY(extract_guess(job, program, &corpus->others, &taken));
    if (taken.count == given)
        return EDUCE_OK;
    extract_program wider;
    TRY(extract_learn(job, &taken, &corpus->others, &wider));
    *program = count_right(&wider, taken.items, given) >= right ? wider : *program;
    return EDUCE_OK;
}

/* A wrong piece where one is wanted is a miss. */
static void count_example(educe_confusion *counts, const extract_line *example, bool right) {
    bool wants = example->wanted.length > 0;
    learn_count(counts, wants, wants == right);
}

static educe_status validate(educe_job *job, const extract_corpus *corpus,
                             educe_confusion *counts) {
    for (size_t fold = 0; fold < LEARN_FOLDS; fold++) {
        extract_program program;
        TRY(learn_without(job, corpus, fold, &program));
        for (size_t i = fold; i < corpus->examples.count; i += LEARN_FOLDS)
            count_example(counts, &corpus->examples.items[i],
                          is_right(&program, &corpus->examples.items[i]));
    }
    return EDUCE_OK;
}

static void write_cues(const extract_cues *cues, const char *joint, text_buffer *text) {
    for (const extract_cue *cue = cues->items; cue < cues->items + cues->count; cue++) {
        bool is_enclosed = cues->count > 1 && cue->count > 1;
        text_format(text, "%s%s", cue == cues->items ? "" : joint, is_enclosed ? "(" : "");
        for (size_t i = 0; i < cue->count; i++) {
            text_add_string(text, i ? " and " : "");
            extract_write_sign(&cue->signs[i], text);
        }
        text_add_string(text, is_enclosed ? ")" : "");
    }
}

static bool counts_gaps(const extract_cues *cues) {
    for (const extract_cue *cue = cues->items; cue < cues->items + cues->count; cue++)
        for (size_t i = 0; i < cue->count; i++)
            if (cue->signs[i].code == SIGN_GAP)
                return true;
    return false;
}

static void write_rule(const extract_program *program, text_buffer *text) {
    if (counts_gaps(&program->opens) || counts_gaps(&program->closes))
        text_add_string(text, "let gap(x) = x is ' ' and not x + 1 is ' '\n");
    text_format(text, "let cue(x) = x is [^ \\t] and (%s", program->opens.count ? "" : "false");
    write_cues(&program->opens, "\n    or ", text);
    text_add_string(text, ")\n"
                          "let opens(x) = cue(x) and no cue before x since '\\n' or start\n"
                          "let closes(x) = only [ \\t] at or after x until [\\r\\n] or end");
    text_add_string(text, program->closes.count ? "\n    or " : "");
    write_cues(&program->closes, " or ", text);
    text_add_string(text, "\nrule(x) = some opens at or before x since closes or start\n");
}

static educe_status keep_line(learn_presenter *out, const extract_line *line, const char **position,
                              const char **text) {
    AUTO_FREE text_buffer plain = {0};
    text_format(&out->text, "%" PRIu64, line->number);
    TRY(presenter_keep_text(out, position));
    extract_add_codes(&plain,
                      (code_text){line->text.codes, MIN(line->text.length, SHOWN_CHARACTERS)});
    TRY(text_finish(out->job, &plain));
    educe_write_printable(text_writer(&out->text), plain.bytes, plain.size);
    text_add_string(&out->text, line->text.length > SHOWN_CHARACTERS ? "..." : "");
    return presenter_keep_text(out, text);
}

static educe_status judge_examples(learn_presenter *out, const extract_corpus *corpus,
                                   const extract_program *program, educe_learned_rule *result) {
    educe_learn_overruled *overruled;
    TRY(ARENA_ALLOCATE(out->job, out->pool, overruled, LEARNED_MOST_OVERRULED));
    result->overruled = overruled;
    for (size_t i = 0; i < corpus->examples.count; i++) {
        const extract_line *example = &corpus->examples.items[i];
        bool right = is_right(program, example);
        count_example(&result->training, example, right);
        if (right || result->overruled_count == LEARNED_MOST_OVERRULED)
            continue;
        educe_learn_overruled *entry = &overruled[result->overruled_count++];
        entry->yes = example->wanted.length > 0;
        TRY(keep_line(out, example, &entry->position, &entry->text));
    }
    return EDUCE_OK;
}

/* A bit for each punctuation mark in a piece, for digits, for letters, and for having none. */
static uint64_t shape_of(code_text piece) {
    uint64_t shape = !piece.length;
    for (int32_t i = 0; i < piece.length; i++) {
        uint32_t code = piece.codes[i];
        shape |= UINT64_C(1) << (code - '0' < 10                               ? 1
                                 : code >= 0x80 || learn_is_ascii_letter(code) ? 2
                                                                               : 3 + code % 61);
    }
    return shape;
}

/* Asks first about the lines whose piece looks like that of no example, and then about any. */
static educe_status survey_others(learn_presenter *out, const extract_corpus *corpus,
                                  const extract_program *program, educe_learned_rule *result) {
    educe_learn_question *questions;
    uint64_t seen = 0, with_piece = result->training.found + result->training.false_alarms;
    AUTO_FREE bool *is_asked = NULL;
    TRY(ARENA_ALLOCATE(out->job, out->pool, questions, LEARN_QUESTIONS));
    TRY(ALLOCATE(out->job, is_asked, corpus->others.count));
    result->questions = questions;
    for (size_t i = 0; i < corpus->examples.count; i++)
        seen |= shape_of(corpus->examples.items[i].wanted);
    for (int takes_any = 0; takes_any < 2; takes_any++)
        for (size_t i = 0; i < corpus->others.count; i++) {
            code_text piece = extract_run(program, corpus->others.items[i].text);
            with_piece += !takes_any && piece.length;
            bool is_wanted = takes_any ? i % (corpus->others.count / LEARN_QUESTIONS + 1) == 0
                                       : shape_of(piece) & ~seen;
            if (!is_wanted || is_asked[i] || result->question_count == LEARN_QUESTIONS)
                continue;
            educe_learn_question *question = &questions[result->question_count++];
            question->reason = takes_any ? EDUCE_ASK_PICKED : EDUCE_ASK_UNSEEN;
            is_asked[i] = true;
            seen |= shape_of(piece);
            TRY(keep_line(out, &corpus->others.items[i], &question->position, &question->text));
        }
    result->share = (double)with_piece / (double)(corpus->examples.count + corpus->others.count);
    return EDUCE_OK;
}

educe_status educe_rule_learn_extraction(educe_job *job, educe_data *data, const char *examples,
                                         size_t size, const char *name,
                                         const educe_learn_options *options, educe_learned **out) {
    AUTO(extract_corpus_release) extract_corpus corpus = {0};
    AUTO(learn_wording_release) learn_wording wording = {0};
    extract_program program;
    if (options && options->ignore)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "extraction reads characters, and has no fields to ignore");
    AUTO_FREE text_buffer file = {0};
    if (!examples && name)
        TRY(file_read_all(job, name, MOST_BYTES, &file));
    sequence_text written =
        examples ? (sequence_text){examples, size} : (sequence_text){file.bytes, file.size};
    TRY(extract_corpus_read(job, data, written, name, &corpus));
    TRY(learn_without(job, &corpus, LEARN_FOLDS, &program));
    write_rule(&program, &wording.text);
    TRY(text_finish(job, &wording.text));

    AUTO(learned_release) educe_learned *learned = NULL;
    educe_learned_rule *result;
    TRY(ALLOCATE(job, learned, 1));
    AUTO(presenter_release) learn_presenter texts = {job, data, .pool = &learned->pool};
    TRY(learned_add(&texts, &wording, learned, &result));
    result->source = EDUCE_LEARNED_FROM_EXAMPLES;
    TRY(educe_match_count(job, result->rule, data, NULL, &result->picks));
    TRY(judge_examples(&texts, &corpus, &program, result));
    TRY(survey_others(&texts, &corpus, &program, result));
    bool validates = corpus.examples.count >= LEARN_FOLDS && !(options && options->skip_validation);
    if (validates)
        TRY(validate(job, &corpus, &result->validation));
    /* Each fold loses a third of the examples, and with them some rare cues. */
    result->works = educe_confusion_accuracy(result->training) >= 0.9 &&
                    (!validates || educe_confusion_accuracy(result->validation) >= 0.6);
    *out = TAKE(learned);
    return EDUCE_OK;
}
