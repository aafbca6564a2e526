#include "grammar/auto/resume.h"

educe_status auto_resume(learner *l, const educe_grammar *start) {
    (void)start;
    return job_fail(l->job, EDUCE_BAD_INPUT, "the auto learner cannot continue from a grammar");
}
