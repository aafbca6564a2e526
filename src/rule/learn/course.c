#include "rule/learn/course.h"

#include "base/parallel.h"
#include "rule/learn/result/learned.h"

/* Of too many labels, each class keeps an equal number, as far as it has them. */
static educe_status sample_labels(educe_job *job, educe_data *data, const label_set *labels,
                                  label_set *sample) {
    size_t room;
    TRY(learn_label_room(job, data, &room));
    size_t each =
        labels->total <= room ? room : MAX(room / MAX(labels->class_names.keys.count, 2), 1);
    return label_set_sample(job, labels, each, sample);
}

educe_status learn_course_prepare(educe_job *job, const label_set *labels, learn_course *course) {
    AUTO(label_set_release) label_set sample = {0};
    AUTO_FREE vec_u32 examples = {0};
    TRY(sequence_prepare(job, course->data));
    if (!sequence_count(course->data))
        return job_fail(job, EDUCE_BAD_INPUT, "the data is empty");
    TRY(sample_labels(job, course->data, labels, &sample));
    for (uint32_t i = 0; i < sample.count; i++)
        TRY(VEC_PUSH(job, examples, i));
    course->excerpt.ignore = course->options.ignore;
    course->excerpt.index = course->options.index;
    TRY(learn_excerpt_load(job, course->data, &sample, &examples, &course->excerpt));
    return learn_vocabulary_mine(job, &course->excerpt, &course->vocabulary);
}

void learn_course_release(learn_course *course) {
    learn_vocabulary_release(&course->vocabulary);
    learn_excerpt_release(&course->excerpt);
    free(course->skipped.items);
}

/* One run of a course. */
typedef struct {
    const label_set *labels;
    label_set sample;
    vec_u32 examples; /* those of the sample that the excerpt holds */
    VEC(learn_lesson) lessons;
} timetable;

static void release_timetable(timetable *plan) {
    for (size_t i = 0; i < plan->lessons.count; i++)
        learn_lesson_release(&plan->lessons.items[i]);
    free(plan->lessons.items);
    free(plan->examples.items);
    label_set_release(&plan->sample);
}

static educe_status take_up_labels(educe_job *job, learn_course *course, timetable *plan) {
    const label_set *labels = &plan->sample;
    AUTO_FREE VEC(int32_t) labelled = {0}, wanted = {0};
    TRY(sample_labels(job, course->data, plan->labels, &plan->sample));
    for (uint32_t example = 0; example < labels->count; example++) {
        int32_t at = learn_excerpt_find(&course->excerpt, labels->ordinals.items[example]);
        if (at < 0)
            continue;
        TRY(VEC_PUSH(job, plan->examples, example));
        TRY(VEC_PUSH(job, labelled, at));
        if (labels->class_names.keys.count || labels->marks.items[example].category == LABEL_YES)
            TRY(VEC_PUSH(job, wanted, at));
    }
    learn_region *seen = &course->excerpt.seen;
    seen->stretches.count = seen->size = 0;
    TRY(learn_region_find(job, course->data, labels, &plan->examples, seen));
    return learn_vocabulary_choose(job, (learn_places){labelled.items, (int32_t)labelled.count},
                                   (learn_places){wanted.items, (int32_t)wanted.count},
                                   &course->vocabulary);
}

static educe_status plan_lessons(educe_job *job, const learn_course *course, bool hurry,
                                 timetable *plan) {
    size_t classes = plan->labels->class_names.keys.count;
    TRY(VEC_RESIZE(job, plan->lessons, MAX(classes, 1)));
    for (size_t i = 0; i < plan->lessons.count; i++) {
        plan->lessons.items[i] = (learn_lesson){&course->excerpt,
                                                &course->vocabulary,
                                                plan->labels,
                                                &plan->sample,
                                                &plan->examples,
                                                &course->skipped,
                                                classes ? (uint16_t)i : LABEL_YES,
                                                course->options.whole_records,
                                                .hurry = hurry};
        TRY(learn_lesson_prepare(job, &plan->lessons.items[i]));
    }
    return EDUCE_OK;
}

/* The long searches come first. */
static educe_status run_task(educe_job *job, void *context, unsigned worker, size_t task) {
    (void)worker;
    timetable *plan = context;
    learn_lesson *lesson = &plan->lessons.items[task % plan->lessons.count];
    size_t round = task / plan->lessons.count;
    if (!round)
        return learn_lesson_search(job, lesson);
    return lesson->can_validate ? learn_lesson_validate(job, lesson, round - 1) : EDUCE_OK;
}

educe_status learn_course_run(educe_job *job, learn_course *course, const label_set *labels,
                              bool hurry, educe_learned **out) {
    AUTO(release_timetable) timetable plan = {.labels = labels};
    TRY(take_up_labels(job, course, &plan));
    TRY(plan_lessons(job, course, hurry, &plan));
    size_t rounds = 1 + (hurry || course->options.skip_validation ? 0 : LEARN_FOLDS);
    TRY(parallel_for(job, plan.lessons.count * rounds, run_task, &plan));

    AUTO(learned_release) educe_learned *learned = NULL;
    TRY(ALLOCATE(job, learned, 1));
    for (size_t i = 0; i < plan.lessons.count; i++)
        TRY(learned_add_lesson(job, course->data, &plan.lessons.items[i], learned));
    *out = TAKE(learned);
    return EDUCE_OK;
}

educe_status learn_from_labels(educe_job *job, educe_data *data, const label_set *labels,
                               educe_learn_options options, educe_learned **out) {
    AUTO(learn_course_release) learn_course course = {.data = data, .options = options};
    TRY(learn_course_prepare(job, labels, &course));
    return learn_course_run(job, &course, labels, false, out);
}

educe_status educe_rule_learn(educe_job *job, educe_data *data, const educe_labels *labels,
                              const educe_learn_options *options, educe_learned **out) {
    AUTO(label_set_release) label_set resolved = {0};
    TRY(labels_resolve(job, labels, data, (label_request){1, .named_classes = true, .ranges = true},
                       &resolved));
    return learn_from_labels(job, data, &resolved, options ? *options : (educe_learn_options){0},
                             out);
}
