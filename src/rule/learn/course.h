/* From data and labels to rules: an excerpt of the data (excerpt.h), the letter tests in it
 * (vocabulary.h), and for each class a lesson (lesson.h), which searches (search.h). */
#ifndef RULE_LEARN_COURSE_H
#define RULE_LEARN_COURSE_H

#include "rule/learn/lesson/lesson.h"

/* Starts as {0} but for the first two fields. It must not move once it is prepared. */
typedef struct {
    educe_data *data;
    educe_learn_options options;
    learn_excerpt excerpt;
    learn_vocabulary vocabulary;
    vec_u64 skipped; /* ordinals that are not to be asked about */
} learn_course;

/* Reads the data, and all that is near the labels. There may be none. */
MUST_USE educe_status learn_course_prepare(educe_job *job, const label_set *labels,
                                           learn_course *course);
void learn_course_release(learn_course *course);

/* Learns from these labels or later ones. One that the excerpt lacks is judged but not learned
 * from. With `hurry` the search is smaller, and asks only about what the excerpt holds. */
MUST_USE educe_status learn_course_run(educe_job *job, learn_course *course,
                                       const label_set *labels, bool hurry, educe_learned **out);

/* Both, once. */
MUST_USE educe_status learn_from_labels(educe_job *job, educe_data *data, const label_set *labels,
                                        educe_learn_options options, educe_learned **out);

#endif
