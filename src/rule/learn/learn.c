/* From data and labels to rules: an excerpt of the data (excerpt.h), the letter tests in it
 * (vocabulary.h), and for each class a lesson (lesson.h), which searches (search.h). */
#include "base/bits.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "rule/learn/learned.h"

typedef struct {
    label_set labels;
    vec_u32 examples; /* the labels that the search uses */
    learn_excerpt excerpt;
    learn_vocabulary vocabulary;
    VEC(learn_lesson) lessons;
    bool validates;
} course;

static void release_course(course *all) {
    for (size_t i = 0; i < all->lessons.count; i++)
        learn_lesson_release(&all->lessons.items[i]);
    free(all->lessons.items);
    learn_vocabulary_release(&all->vocabulary);
    learn_excerpt_release(&all->excerpt);
    free(all->examples.items);
    label_set_release(&all->labels);
}

/* Of too many labels, each class keeps an equal number, as far as it has them. */
static educe_status choose_examples(educe_job *job, const label_set *labels, size_t room,
                                    vec_u32 *examples) {
    size_t counts[EDUCE_MAX_CLASSES + 1] = {0}, passed[EDUCE_MAX_CLASSES + 1] = {0};
    for (size_t i = 0; i < labels->count; i++)
        counts[labels->marks.items[i].category]++;
    size_t each =
        labels->count <= room ? room : MAX(room / MAX(labels->class_names.keys.count, 2), 1);
    for (uint32_t i = 0; i < labels->count; i++) {
        /* One from each equal part, and not always its first, since data may be periodic. */
        uint16_t category = labels->marks.items[i].category;
        size_t count = counts[category], kept = MIN(each, count), index = passed[category]++;
        size_t part = ((index + 1) * kept - 1) / count;
        size_t begin = part * count / kept, end = (part + 1) * count / kept;
        if (index == begin + hash_u64(part) % (end - begin))
            TRY(VEC_PUSH(job, *examples, i));
    }
    return EDUCE_OK;
}

static educe_status mine(educe_job *job, course *all) {
    const label_set *labels = &all->labels;
    AUTO_FREE int32_t *positions = NULL;
    AUTO_FREE uint64_t *wanted = NULL;
    TRY(ALLOCATE(job, positions, all->examples.count));
    TRY(ALLOCATE(job, wanted, bits_words((size_t)all->excerpt.size)));
    for (size_t i = 0; i < all->examples.count; i++) {
        uint32_t example = all->examples.items[i];
        positions[i] = learn_excerpt_find(&all->excerpt, labels->ordinals.items[example]);
        if (labels->class_names.keys.count || labels->marks.items[example].category == LABEL_YES)
            bits_set(wanted, (size_t)positions[i]);
    }
    learn_places labelled = {positions, (int32_t)all->examples.count};
    return learn_vocabulary_mine(job, &all->excerpt, labelled, wanted, &all->vocabulary);
}

static educe_status plan_lessons(educe_job *job, course *all) {
    size_t classes = all->labels.class_names.keys.count;
    TRY(VEC_RESIZE(job, all->lessons, MAX(classes, 1)));
    for (size_t i = 0; i < all->lessons.count; i++) {
        all->lessons.items[i] = (learn_lesson){&all->excerpt, &all->vocabulary, &all->labels,
                                               .category = classes ? (uint16_t)i : LABEL_YES};
        TRY(learn_lesson_prepare(job, &all->examples, &all->lessons.items[i]));
    }
    return EDUCE_OK;
}

/* The long searches come first. */
static educe_status run_task(educe_job *job, void *context, unsigned worker, size_t task) {
    (void)worker;
    course *all = context;
    learn_lesson *lesson = &all->lessons.items[task % all->lessons.count];
    size_t round = task / all->lessons.count;
    if (!round)
        return learn_lesson_search(job, lesson);
    return lesson->can_validate ? learn_lesson_validate(job, lesson, round - 1) : EDUCE_OK;
}

static void release_learned(educe_learned **learned) {
    educe_learned_free(*learned);
}

educe_status educe_rule_learn(educe_job *job, educe_data *data, const educe_labels *labels,
                              const educe_learn_options *options, educe_learned **out) {
    AUTO(release_course) course all = {.validates = !options || !options->skip_validation};
    size_t room;
    TRY(labels_resolve(job, labels, data, (label_request){1, .named_classes = true}, &all.labels));
    TRY(learn_label_room(job, data, &room));
    TRY(choose_examples(job, &all.labels, room, &all.examples));
    TRY(learn_excerpt_load(job, data, &all.labels, &all.examples, &all.excerpt));
    TRY(mine(job, &all));
    TRY(plan_lessons(job, &all));
    size_t rounds = 1 + (all.validates ? LEARN_FOLDS : 0);
    TRY(parallel_for(job, all.lessons.count * rounds, run_task, &all));

    AUTO(release_learned) educe_learned *learned = NULL;
    TRY(ALLOCATE(job, learned, 1));
    for (size_t i = 0; i < all.lessons.count; i++)
        TRY(learn_add_result(job, data, &all.lessons.items[i], learned));
    *out = TAKE(learned);
    return EDUCE_OK;
}
