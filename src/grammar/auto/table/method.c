#include "grammar/auto/table/method.h"

#include "grammar/auto/table/publish.h"
#include "grammar/auto/table/resume.h"
#include "grammar/auto/table/search.h"

static educe_status start(inquiry *asking, void **state) {
    learner *l = NULL;
    TRY(ALLOCATE(asking->job, l, 1));
    *state = l;
    return auto_learner_start(l, asking);
}

static educe_status learn(void *state, const string_list *samples) {
    learner *l = state;
    TRY(auto_set_samples(l, samples));
    if (!l->inquiry->start) {
        auto_search(l);
        return l->status;
    }
    TRY(auto_resume(l, l->inquiry->start));
    if (!l->inquiry->gave_up)
        auto_carry_on(l);
    return l->status;
}

static educe_status reject(void *state, const string_list *invalid, bool insists) {
    learner *l = state;
    for (size_t i = 0; i < invalid->count && auto_may_test(l); i++)
        auto_reject(l, auto_encode(l, invalid->items[i]));
    if (!insists)
        auto_stabilise(l);
    return l->status;
}

static educe_status publish(educe_job *job, void *state, educe_grammar **out) {
    learner *l = state;
    if (l->inquiry->start && !l->has_resumed)
        return EDUCE_OK;
    auto_checkpoint(l);
    auto_restore(l, COPY_CHECKPOINT);
    return auto_publish(job, l, out);
}

static void release(void *state) {
    auto_learner_release(state);
    free(state);
}

const auto_method table_method = {"table", true, start, learn, reject, publish, release};
