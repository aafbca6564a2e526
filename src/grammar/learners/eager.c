#include "grammar/learners/eager.h"

#include "grammar/learners/equivalence.h"
#include "grammar/learners/mirror.h"

enum {
    /* A comparison takes time for every class, so it gives counterexamples in proportion. */
    CLASSES_PER_COUNTEREXAMPLE = 16,
    FIRST_TURN = 256, /* classes, or a few thousand queries */
    /* Most automata are written to read forwards. A learner that begins so gives the other side a
     * share that hardly shows in its queries. */
    FORWARD_SHARE = 16,
    /* A teacher that may have no end of classes is allowed so many: */
    SPARE_CLASSES = 64,
    CLASSES_PER_RULE = 4
};

bool eager_start(learning *run, sifter *sieve, sifter *resting) {
    signature_traits traits = signature_traits_of(run->sig);
    if (!traits.unambiguous || !run->tutor || (!traits.regular && run->kind->sides == BY_CONTEXTS))
        return false;
    bool forwards = traits.regular && run->kind->sides & BY_CONTEXTS;
    *sieve = (sifter){run, forwards ? BY_CONTEXTS : BY_KERNELS, .eager = true};
    if (traits.regular)
        *resting = (sifter){run, forwards ? BY_KERNELS : BY_CONTEXTS, .eager = true};
    signature_end_in_empty(run->sig);
    run->has_empty |= traits.regular;
    return true;
}

static size_t turns_taken(const sifter *sieve) {
    bool favoured = sieve->side == BY_CONTEXTS && sieve->run->kind->sides & BY_CONTEXTS;
    return sieve->names.count / (favoured ? FORWARD_SHARE * FIRST_TURN : FIRST_TURN);
}

static educe_status agree_with_objects(educe_job *job, learning *run, sifter *sieve) {
    for (size_t before = SIZE_MAX; before != sifter_size(sieve);) {
        before = sifter_size(sieve);
        for (size_t i = 0; i < learning_object_count(run); i++)
            TRY(sifter_agree(job, sieve, learning_object(run, i), true));
    }
    return EDUCE_OK;
}

/* Every rule is needed, so there is nothing to prune. */
static educe_status conjecture(educe_job *job, learning *run, sifter *sieve) {
    AUTO(hypothesis_release) hypothesis *guess = NULL;
    TRY(agree_with_objects(job, run, sieve));
    TRY(hypothesis_new(job, run->sig, &run->letters, &guess));
    TRY(sifter_find_rules(job, sieve, &guess->grammar));
    hypothesis_choose_all(guess, true);
    hypothesis_release(&run->guess);
    run->guess = TAKE(guess);
    run->pruned = true;
    run->covered = 0;
    for (size_t i = 0; i < learning_object_count(run); i++)
        run->covered += run->weights.items[i];
    return learning_note_step(job, run);
}

static educe_status take_counterexamples(educe_job *job, learning *run, sifter *sieve,
                                         const counterexamples *found) {
    if (!teacher_has_finite_state(run->tutor) &&
        sieve->names.count > SPARE_CLASSES + CLASSES_PER_RULE * teacher_size(run->tutor))
        return learning_give_up(job, run, "there is no end of classes, and it is still wrong about",
                                interned_tokens(&found->objects, 0));
    for (size_t i = 0; i < found->objects.keys.count; i++) {
        token_string object = interned_tokens(&found->objects, i);
        TRY(sifter_agree(job, sieve, object, found->members.items[i]));
        /* A check that is not exact goes as far as the objects suggest. */
        if (found->members.items[i] && !teacher_is_regular(run->tutor))
            TRY(learning_add_object(job, run, object, 0));
    }
    return EDUCE_OK;
}

static educe_status minimise(educe_job *job, hypothesis *guess, bool backwards) {
    TRY(draft_mirror_if_smaller(job, &guess->grammar, backwards));
    hypothesis_choose_all(guess, true);
    guess->chosen_count = guess->grammar.rules.count;
    return EDUCE_OK;
}

educe_status eager_advance(educe_job *job, learning *run, sifter *sieve, sifter *resting) {
    while (run->report.end == EDUCE_LEARNING_FINISHED) {
        if (resting->run && turns_taken(sieve) > turns_taken(resting)) {
            sifter ahead = *sieve;
            *sieve = *resting;
            *resting = ahead;
        }
        AUTO(counterexamples_release) counterexamples found = {0};
        bool backwards = sieve->side == BY_KERNELS;
        TRY(conjecture(job, run, sieve));
        TRY(equivalence_check_automaton(
            job, run, backwards, 1 + sieve->names.count / CLASSES_PER_COUNTEREXAMPLE, &found));
        if (!found.objects.keys.count)
            return resting->run ? minimise(job, run->guess, backwards) : EDUCE_OK;
        TRY(take_counterexamples(job, run, sieve, &found));
    }
    return EDUCE_OK;
}
