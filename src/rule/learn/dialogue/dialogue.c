/* Learning by questions: one course, run again in a hurry after each answer. */
#include "base/bits.h"
#include "rule/learn/course.h"
#include "rule/learn/dialogue/context.h"
#include "rule/learn/vocabulary/miner.h"
#include "rule/logic/print.h"
#include "rule/logic/rule.h"
#include "rule/match/hits.h"

enum {
    SEARCHED_QUESTIONS = 3 /* enough to tell the word from the rest of one line */
};

typedef struct {
    uint64_t ordinal;
    bool yes;
    educe_learn_reason reason;
} answer;

struct educe_dialogue {
    learn_course course;
    char *ignore;
    label_set given;
    VEC(answer) answers;
    VEC(answer) pending; /* asked before anything else, the last first */
    bool is_checking;
    /* The excerpt was chosen for the labels of the time, and lacks a later one that matters. */
    bool is_outgrown;

    educe_learned *learned;
    answer asked;
    educe_learn_question question; /* its position is NULL if there is none */
    arena pool;
};

void educe_dialogue_free(educe_dialogue *dialogue) {
    if (!dialogue)
        return;
    learn_course_release(&dialogue->course);
    free(dialogue->ignore);
    label_set_release(&dialogue->given);
    free(dialogue->answers.items);
    free(dialogue->pending.items);
    educe_learned_free(dialogue->learned);
    arena_release(&dialogue->pool);
    free(dialogue);
}

static void release_dialogue(educe_dialogue **dialogue) {
    educe_dialogue_free(*dialogue);
}

static int by_ordinal(const void *a, const void *b) {
    return COMPARE(((const answer *)a)->ordinal, ((const answer *)b)->ordinal);
}

/* Merges the answers into the labels that were given. */
static educe_status gather_labels(educe_job *job, const educe_dialogue *dialogue, label_set *all) {
    const label_set *given = &dialogue->given;
    AUTO_FREE VEC(answer) sorted = {0};
    TRY(VEC_APPEND(job, sorted, dialogue->answers.items, dialogue->answers.count));
    VEC_SORT(sorted, by_ordinal);
    TRY(VEC_APPEND(job, all->hidden_columns, given->hidden_columns.items,
                   given->hidden_columns.count));
    all->arity = 1;
    for (size_t old = 0, added = 0; old < given->count || added < sorted.count; all->count++) {
        bool is_old =
            added == sorted.count ||
            (old < given->count && given->ordinals.items[old] < sorted.items[added].ordinal);
        TRY(VEC_PUSH(job, all->ordinals,
                     is_old ? given->ordinals.items[old] : sorted.items[added].ordinal));
        TRY(VEC_PUSH(job, all->marks,
                     is_old ? given->marks.items[old]
                            : (label_mark){.category = sorted.items[added].yes}));
        if (given->weights.count)
            TRY(VEC_PUSH(job, all->weights, is_old ? given->weights.items[old] : 1));
        ++*(is_old ? &old : &added);
    }
    all->total = all->count;
    return EDUCE_OK;
}

static educe_status learn_again(educe_job *job, educe_dialogue *dialogue) {
    AUTO(label_set_release) label_set labels = {0};
    learn_course *course = &dialogue->course;
    TRY(gather_labels(job, dialogue, &labels));
    if (dialogue->is_outgrown) {
        vec_u64 skipped = course->skipped;
        course->skipped = (vec_u64){0};
        learn_course_release(course);
        *course = (learn_course){course->data, course->options, .skipped = skipped};
        TRY(learn_course_prepare(job, &labels, course));
        dialogue->is_outgrown = false;
    }
    educe_learned *learned;
    TRY(learn_course_run(job, course, &labels, true, &learned));
    educe_learned_free(dialogue->learned);
    dialogue->learned = learned;
    return EDUCE_OK;
}

static bool is_open(const educe_dialogue *dialogue, uint64_t ordinal) {
    for (size_t i = 0; i < dialogue->answers.count; i++)
        if (dialogue->answers.items[i].ordinal == ordinal)
            return false;
    return !learn_is_labelled(&dialogue->given, ordinal) &&
           !learn_is_among(&dialogue->course.skipped, ordinal);
}

static educe_status pose(educe_dialogue *dialogue, learn_presenter *out, answer asked) {
    if (dialogue->question.position || !is_open(dialogue, asked.ordinal))
        return EDUCE_OK;
    educe_learn_question question;
    TRY(presenter_keep_question(out, asked.ordinal, asked.reason, &question));
    dialogue->asked = asked;
    dialogue->question = question;
    return EDUCE_OK;
}

static educe_status pose_first_of(educe_dialogue *dialogue, learn_presenter *out,
                                  const educe_learn_question *questions, size_t count) {
    for (size_t i = 0; i < count && !dialogue->question.position; i++) {
        answer asked = {.reason = questions[i].reason};
        sequence_text position = {questions[i].position, strlen(questions[i].position)};
        TRY(sequence_parse_position(out->job, out->reader, position, &asked.ordinal));
        TRY(pose(dialogue, out, asked));
    }
    return EDUCE_OK;
}

static educe_status find_question(educe_job *job, educe_dialogue *dialogue) {
    const educe_learned_rule *rule = educe_dialogue_rule(dialogue);
    dialogue->question.position = NULL;
    arena_release(&dialogue->pool);
    AUTO(presenter_release)
    learn_presenter out = {job, dialogue->course.data, .pool = &dialogue->pool};
    TRY(presenter_open(&out));
    for (size_t i = dialogue->pending.count; i--;)
        TRY(pose(dialogue, &out, dialogue->pending.items[i]));
    dialogue->is_checking &= rule->precision.check_count > 0;
    if (dialogue->is_checking)
        TRY(pose_first_of(dialogue, &out, rule->precision.checks, rule->precision.check_count));
    return pose_first_of(dialogue, &out, rule->questions, rule->question_count);
}

educe_status educe_dialogue_new(educe_job *job, educe_data *data, const educe_labels *labels,
                                const educe_learn_options *options, educe_dialogue **out) {
    AUTO(release_dialogue) educe_dialogue *dialogue = NULL;
    TRY(ALLOCATE(job, dialogue, 1));
    if (options && options->ignore)
        TRY(DUPLICATE(job, dialogue->ignore, options->ignore, strlen(options->ignore)));
    dialogue->course.data = data;
    dialogue->course.options = options ? *options : (educe_learn_options){0};
    dialogue->course.options.ignore = dialogue->ignore;
    dialogue->is_outgrown = true;
    if (labels)
        TRY(labels_resolve(job, labels, data, (label_request){.arity = 1, .may_be_empty = true},
                           &dialogue->given));
    TRY(learn_again(job, dialogue));
    TRY(find_question(job, dialogue));
    *out = TAKE(dialogue);
    return EDUCE_OK;
}

const educe_learned_rule *educe_dialogue_rule(const educe_dialogue *dialogue) {
    return educe_learned_get(dialogue->learned, 0);
}

const educe_learn_question *educe_dialogue_question(const educe_dialogue *dialogue) {
    return dialogue->question.position ? &dialogue->question : NULL;
}

static educe_status require_question(educe_job *job, const educe_dialogue *dialogue) {
    return dialogue->question.position ? EDUCE_OK
                                       : job_fail(job, EDUCE_BAD_INPUT, "no question is open");
}

educe_status educe_dialogue_write_context(educe_job *job, educe_dialogue *dialogue, size_t width,
                                          educe_writer writer) {
    AUTO(presenter_release) learn_presenter out = {.job = job, .data = dialogue->course.data};
    TRY(require_question(job, dialogue));
    if (dialogue->is_outgrown)
        TRY(learn_again(job, dialogue));
    TRY(presenter_open(&out));
    TRY(learn_add_context(&out, &dialogue->course.excerpt, dialogue->asked.ordinal,
                          educe_dialogue_rule(dialogue)->whole_records, width));
    TRY(text_finish(job, &out.text));
    return job_write(job, writer, out.text.bytes, out.text.size);
}

static educe_status take_answer(educe_job *job, educe_dialogue *dialogue, bool yes) {
    answer given = dialogue->asked;
    given.yes = yes;
    TRY(require_question(job, dialogue));
    TRY(VEC_PUSH(job, dialogue->answers, given));
    dialogue->question.position = NULL;
    dialogue->is_outgrown |= yes && given.reason == EDUCE_ASK_SEARCHED &&
                             learn_excerpt_find(&dialogue->course.excerpt, given.ordinal) < 0;
    return learn_again(job, dialogue);
}

static educe_status undo(educe_job *job, educe_dialogue *dialogue) {
    if (!dialogue->answers.count)
        return job_fail(job, EDUCE_BAD_INPUT, "there is no answer to undo");
    TRY(VEC_PUSH(job, dialogue->pending, dialogue->answers.items[dialogue->answers.count - 1]));
    dialogue->answers.count--;
    return learn_again(job, dialogue);
}

educe_status educe_dialogue_reply(educe_job *job, educe_dialogue *dialogue, educe_reply reply) {
    switch (reply) {
    case EDUCE_REPLY_NO:
    case EDUCE_REPLY_YES:
        TRY(take_answer(job, dialogue, reply == EDUCE_REPLY_YES));
        break;
    case EDUCE_REPLY_SKIP:
        TRY(require_question(job, dialogue));
        TRY(VEC_PUSH(job, dialogue->course.skipped, dialogue->asked.ordinal));
        TRY(find_question(job, dialogue));
        if (!dialogue->question.position)
            TRY(learn_again(job, dialogue));
        break;
    case EDUCE_REPLY_UNDO:
        TRY(undo(job, dialogue));
        break;
    case EDUCE_REPLY_CHECK:
        dialogue->is_checking = true;
        dialogue->pending.count = 0;
        break;
    default:
        return job_fail(job, EDUCE_BAD_INPUT, "unknown reply %d", (int)reply);
    }
    return find_question(job, dialogue);
}

static educe_status find_text(educe_job *job, const learn_course *course, const char *text,
                              stored_planes *hits) {
    AUTO_FREE text_buffer regex = {0}, written = {0};
    AUTO(rule_release) educe_rule *rule = NULL;
    text_add_string(&regex, "(?i)");
    learn_escape(&regex, (sequence_text){text, strlen(text)});
    TRY(text_finish(job, &regex));
    text_add_string(&written, "rule(x) = x");
    if (learn_unit_is_letter(educe_data_get_unit(course->data))) {
        text_add_string(&written, " starts ");
        print_quoted(&written, text, strlen(text), '"');
    } else {
        print_test(&written, &(letter_test){LETTER_REGEX, .text = regex.bytes, .size = regex.size},
                   false);
    }
    TRY(text_finish(job, &written));
    TRY(educe_rule_parse(job, written.bytes, written.size, "the search", &rule));
    return match_plane(job, rule, course->data, hits);
}

/* Lists the open hits that the excerpt holds, since those can be learned from at once. If it holds
 * none, lists the first. */
static educe_status list_hits(educe_job *job, const educe_dialogue *dialogue, const uint64_t *hits,
                              vec_u64 *open) {
    const learn_excerpt *excerpt = &dialogue->course.excerpt;
    bool whole_records = educe_dialogue_rule(dialogue)->whole_records;
    for (int32_t at = 0; at < excerpt->size; at++) {
        uint64_t asked = excerpt->ordinals.items[whole_records ? excerpt->record_first[at] : at];
        if (bits_get(hits, excerpt->ordinals.items[at]) && is_open(dialogue, asked))
            TRY(VEC_PUSH(job, *open, asked));
    }
    uint64_t total = whole_records ? 0 : sequence_count(dialogue->course.data);
    for (uint64_t at = bits_next(hits, 0, total); at < total && !open->count;
         at = bits_next(hits, at + 1, total))
        if (is_open(dialogue, at))
            TRY(VEC_PUSH(job, *open, at));
    return EDUCE_OK;
}

educe_status educe_dialogue_search(educe_job *job, educe_dialogue *dialogue, const char *text) {
    AUTO(stored_release) stored_planes hits = {0};
    AUTO_FREE vec_u64 open = {0};
    if (!*text)
        return job_fail(job, EDUCE_BAD_INPUT, "the text to search for is empty");
    if (dialogue->is_outgrown)
        TRY(learn_again(job, dialogue));
    TRY(find_text(job, &dialogue->course, text, &hits));
    TRY(list_hits(job, dialogue, stored_plane(&hits, 0), &open));
    if (!open.count)
        return job_fail(job, EDUCE_BAD_INPUT, "no unlabelled position holds '%s'", text);
    dialogue->pending.count = 0;
    for (size_t part = SEARCHED_QUESTIONS; part--;) {
        uint64_t middle = open.items[(2 * part + 1) * open.count / (2 * SEARCHED_QUESTIONS)];
        TRY(VEC_PUSH(job, dialogue->pending, (answer){middle, .reason = EDUCE_ASK_SEARCHED}));
    }
    return find_question(job, dialogue);
}

educe_status educe_dialogue_learn(educe_job *job, educe_dialogue *dialogue, educe_learned **out) {
    AUTO(label_set_release) label_set labels = {0};
    learn_course *course = &dialogue->course;
    TRY(gather_labels(job, dialogue, &labels));
    if (!labels.count)
        return job_fail(job, EDUCE_BAD_INPUT, "there are no labels to learn from");
    /* An excerpt with gaps depends on the labels. */
    return course->excerpt.reach || dialogue->is_outgrown
               ? learn_from_labels(job, course->data, &labels, course->options, out)
               : learn_course_run(job, course, &labels, false, out);
}
