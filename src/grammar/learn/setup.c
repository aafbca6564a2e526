#include "grammar/learn/setup.h"

#include "grammar/samples/samples.h"

#include <inttypes.h>

enum {
    MAX_SET_SIZE = 8,
    BOTH_SIDES = BY_KERNELS | BY_CONTEXTS
};

static const uint64_t DEFAULT_MAX_BYTES = UINT64_C(4) << 30;

static const learner_kind LEARNERS[] = {
    {"auto", NULL, 0, false},
    {"nesting", NULL, 0, false},
    {"substitutable", &method_substitutable, BY_KERNELS, false},
    {"substitutable-dual", &method_substitutable, BY_CONTEXTS, false},
    {"substitutable-merged", &method_merged, BOTH_SIDES, false},
    {"local", &method_local, BOTH_SIDES, false},
    {"primal", &method_observing, BY_KERNELS, false},
    {"dual", &method_observing, BY_CONTEXTS, false},
    {"combined", &method_observing, BOTH_SIDES, false},
    {"congruential", &method_observing, BY_KERNELS, true},
    {"context-deterministic", &method_observing, BY_CONTEXTS, true},
    {"combined-teacher", &method_observing, BOTH_SIDES, true},
};

static educe_status find_learner(educe_job *job, const char *name, const learner_kind **kind) {
    const char *names[COUNT_OF(LEARNERS)];
    for (size_t i = 0; i < COUNT_OF(LEARNERS); i++) {
        *kind = &LEARNERS[i];
        names[i] = LEARNERS[i].name;
        if (!name || strcmp(name, names[i]) == 0)
            return EDUCE_OK;
    }
    int nearest = educe_suggest(name, names, COUNT_OF(names));
    if (nearest >= 0)
        return job_fail(job, EDUCE_BAD_INPUT, "unknown learner '%s'; did you mean '%s'?", name,
                        names[nearest]);
    return job_fail(
        job, EDUCE_BAD_INPUT,
        "unknown learner '%s'; there are auto, nesting, substitutable, substitutable-dual, "
        "substitutable-merged, local, primal, dual, combined, congruential, "
        "context-deterministic and combined-teacher",
        name);
}

static const char *conflict_for_auto(const educe_grammar_learn_options *options) {
    if (options->formalism && strcmp(options->formalism, "cfg") != 0)
        return "learns context-free grammars only; for another formalism, name a learner such as "
               "primal or dual";
    if (options->unit != EDUCE_GRAMMAR_CHAR && options->unit != EDUCE_GRAMMAR_BYTE)
        return "finds its own tokens in characters or bytes; for another unit, name a learner such "
               "as substitutable, primal or dual";
    if (options->k > 1 || options->l > 1 || options->max_substructure || options->max_context)
        return "takes no k, l or bounds on substructures and contexts; name another learner";
    return NULL;
}

/* What is wrong with the options for this learner, or NULL. */
static const char *conflict(const learner_kind *kind, const educe_grammar_learn_options *options) {
    int sources = !!options->oracle + !!options->teacher + !!options->teacher_rule;
    bool asks = kind->method ? kind->method->asks : strcmp(kind->name, "auto") == 0;
    if (sources > 1)
        return "takes an oracle or a teacher, but not both";
    if (asks && !sources)
        return "needs an oracle or a teacher; nesting and the substitutable learners need only "
               "samples";
    if (!kind->method && !asks && (sources || options->start || options->negatives))
        return "takes nothing but samples; with an oracle, use auto";
    if (!kind->method)
        return conflict_for_auto(options);
    if (options->start || options->negatives)
        return "takes no start grammar and no negative examples; only auto does";
    if (options->precision_trials && !sources)
        return "needs an oracle or a teacher to measure precision";
    if (options->verify && !asks)
        return "asks no queries, so it cannot be verified; its precision can be measured";
    if (MAX(options->k, options->l) > MAX_SET_SIZE)
        return "takes k and l up to 8";
    if (MAX(options->k, options->l) > 1 && (!asks || kind->taught))
        return "names each nonterminal by one substructure or context; k and l are for primal, "
               "dual and combined";
    if (options->l > 1 && kind->sides == BY_KERNELS)
        return "takes no l, since it has no sets of contexts; use k, or the combined learner";
    if (kind->taught && (options->max_substructure || options->max_context))
        return "cannot work with bounds on substructures or contexts, since a counterexample may "
               "have no witness within them (section 7 of the paper); use primal, dual or combined";
    return NULL;
}

/* Why the paper does not pair this learner with a formalism of these traits, or NULL. */
static const char *mismatch(const learner_kind *kind, signature_traits traits) {
    bool dual = kind->method->asks && kind->sides == BY_CONTEXTS && !kind->taught;
    if (traits.partial && !dual)
        return "conjunction is a partial function, so a string cannot stand for a nonterminal, and "
               "only the strong finite context property can be learned (section 9 of the paper); "
               "use the dual learner";
    if (kind->taught && (traits.restricted_contexts || traits.restricted_values))
        return "with copying only some decompositions can be listed, and learning from a teacher "
               "needs them all (section 7 of the paper); use a learner without equivalence "
               "queries, such as dual";
    if (traits.restricted_contexts && kind->method->asks && !dual)
        return "with copying a string has exponentially many contexts, and kernels must be tested "
               "in all of them (section 7 of the paper); use the dual or a substitutable learner";
    return NULL;
}

void setup_release(educe_grammar_learner **slot) {
    educe_grammar_learner *learner = TAKE(*slot);
    if (!learner)
        return;
    learning *run = &learner->run;
    learning_forget(run);
    signature_release(&run->sig);
    teacher_release(&run->tutor);
    alphabet_release(&run->letters);
    interner_release(&run->objects);
    free(run->weights.items);
    free(run->verbatim.items);
    free(run->history.items);
    free(run->input.items);
    free(run->text.bytes);
    educe_samples_free(learner->samples);
    educe_samples_free(learner->usable);
    free(learner->formalism);
    free(learner->object.items);
    free(learner);
}

static educe_status choose_unit(educe_job *job, learning *run, educe_string sample) {
    run->letters.unit = run->options.unit;
    if (run->options.teacher && run->options.unit == EDUCE_GRAMMAR_CHAR)
        run->letters.unit = run->options.teacher->letters.unit;
    else if (run->kind->method)
        TRY(signature_choose_unit(job, run->options.formalism, sample, &run->letters.unit));
    if (!run->options.teacher)
        return EDUCE_OK;
    educe_grammar_unit taught = run->options.teacher->letters.unit, unit = run->letters.unit;
    if (taught == unit || (unit_is_tree(taught) && unit_is_tree(unit)))
        return EDUCE_OK;
    return job_fail(job, EDUCE_BAD_INPUT, "the teacher's unit is %s, and not %s", unit_name(taught),
                    unit_name(unit));
}

educe_status setup_signature(educe_job *job, learning *run) {
    learning_forget(run);
    signature_release(&run->sig);
    signature_options options = {.formalism = run->options.formalism,
                                 .max_value = run->options.max_substructure,
                                 .max_context = run->options.max_context,
                                 .without_shortcuts = !run->kind->method->asks};
    TRY(signature_new(job, &options, &run->letters, &run->sig));
    run->has_empty |= learning_must_restart(run);
    if (run->has_empty)
        signature_allow_empty(run->sig);
    return EDUCE_OK;
}

/* The unit may depend on the samples, but what is refused does not. */
static educe_status check_pairing(educe_job *job, learning *run) {
    TRY(choose_unit(job, run, (educe_string){0}));
    if (!run->kind->method)
        return EDUCE_OK;
    TRY(setup_signature(job, run));
    const char *reason = mismatch(run->kind, signature_traits_of(run->sig));
    signature_release(&run->sig);
    return reason ? job_fail(job, EDUCE_BAD_INPUT, "the %s learner does not go with %s: %s",
                             run->kind->name, run->options.formalism, reason)
                  : EDUCE_OK;
}

educe_status setup_new(educe_job *job, const educe_grammar_learn_options *given,
                       const learner_kind *kind, educe_grammar_learner **out) {
    educe_grammar_learn_options options = given ? *given : (educe_grammar_learn_options){0};
    if (!kind)
        TRY(find_learner(job, options.learner, &kind));
    const char *problem = conflict(kind, &options);
    if (problem)
        return job_fail(job, EDUCE_BAD_INPUT, "the %s learner %s", kind->name, problem);
    AUTO(setup_release) educe_grammar_learner *learner = NULL;
    TRY(ALLOCATE(job, learner, 1));
    const char *formalism = options.formalism               ? options.formalism
                            : kind->method == &method_local ? "regular/1,0"
                                                            : "cfg";
    TRY(DUPLICATE(job, learner->formalism, formalism, strlen(formalism)));
    options.learner = kind->name;
    options.formalism = learner->formalism;
    options.k = MAX(options.k, 1);
    options.l = MAX(options.l, 1);
    options.max_bytes = options.max_bytes ? options.max_bytes : DEFAULT_MAX_BYTES;
    learning *run = &learner->run;
    *run = (learning){.options = options, .kind = kind, .oracle = options.oracle};
    if (run->oracle)
        run->oracle_before = educe_oracle_get_stats(run->oracle);
    TRY(check_pairing(job, run));
    *out = TAKE(learner);
    return EDUCE_OK;
}

educe_string setup_longest_sample(const educe_samples *samples) {
    educe_string longest = educe_samples_get(samples, 0);
    for (size_t i = 1; i < educe_samples_count(samples); i++)
        if (educe_samples_get(samples, i).size > longest.size)
            longest = educe_samples_get(samples, i);
    return longest;
}

educe_status setup_prepare(educe_job *job, educe_grammar_learner *learner, educe_string sample) {
    learning *run = &learner->run;
    if (!learner->samples) {
        TRY(choose_unit(job, run, sample));
        if (run->kind->method)
            TRY(setup_signature(job, run));
        if (!run->tutor && (run->options.teacher || run->options.teacher_rule))
            TRY(teacher_new(job, run->options.teacher, run->options.teacher_rule, run->letters.unit,
                            &run->tutor));
        TRY(educe_samples_new(job, teacher_encoding(run->letters.unit), &learner->samples));
    }
    if (run->tutor)
        run->oracle = teacher_oracle(run->tutor, job);
    return EDUCE_OK;
}

educe_status setup_read_samples(educe_job *job, educe_grammar_learner *learner,
                                const educe_samples *samples) {
    learning *run = &learner->run;
    for (size_t i = 0; run->sig && i < educe_samples_count(samples); i++) {
        educe_status status =
            learning_read(job, run, educe_samples_get(samples, i), &learner->object);
        educe_sample_origin origin = educe_samples_origin(samples, i);
        if (status == EDUCE_BAD_INPUT)
            return job_fail_at(job, status, origin.file, origin.line, 0, "%s", job->error.message);
        TRY(status);
        /* It is often a stray blank line, and nothing else would show that. */
        if (!learner->object.count && !run->oracle && !learning_must_restart(run))
            job_notice(job, "%s:%" PRIu64 ": this sample is empty, so the empty string is a member",
                       origin.file, MAX(origin.line, 1));
        TRY(learning_add_object(job, run, tokens_of(&learner->object), 1));
    }
    return EDUCE_OK;
}

educe_status setup_screen(educe_job *job, educe_grammar_learner *learner,
                          const educe_samples **samples) {
    learning *run = &learner->run;
    size_t count = educe_samples_count(*samples);
    AUTO_FREE bool *is_usable = NULL;
    if (!run->oracle || !count)
        return EDUCE_OK;
    TRY(ALLOCATE(job, is_usable, count));
    uint64_t before = educe_oracle_get_stats(run->oracle).queries;
    educe_status status = oracle_screen_samples(job, run->oracle, *samples, is_usable);
    run->report.probe_queries += educe_oracle_get_stats(run->oracle).queries - before;
    if (status != EDUCE_OK || !memchr(is_usable, false, count))
        return status;
    TRY(samples_select(job, *samples, is_usable, &learner->usable));
    *samples = learner->usable;
    interner_release(&run->objects);
    run->weights.count = run->longest_sample = 0;
    return setup_read_samples(job, learner, *samples);
}

/* An oracle for trees or terms is never shown junk, only a constant that no sample is likely to be.
 * A teacher may well accept everything. */
educe_status setup_vet(educe_job *job, educe_grammar_learner *learner,
                       const educe_samples *samples) {
    learning *run = &learner->run;
    if (!run->oracle)
        return EDUCE_OK;
    educe_grammar_unit unit = run->letters.unit;
    const char *stranger = unit == EDUCE_GRAMMAR_XML    ? "<no_such_label/>"
                           : unit == EDUCE_GRAMMAR_PENN ? "(no_such_label no_such_word)"
                                                        : "no_such_label";
    educe_string doubtful = {stranger, strlen(stranger)};
    bool doubt = !learner->trusted && !run->tutor;
    uint64_t before = educe_oracle_get_stats(run->oracle).queries;
    educe_status status = doubt && !unit_is_tree(unit) && unit != EDUCE_GRAMMAR_LAMBDA
                              ? oracle_vet(job, run->oracle, samples)
                              : oracle_vet_with(job, run->oracle, samples, &doubtful, doubt);
    run->report.probe_queries += educe_oracle_get_stats(run->oracle).queries - before;
    learner->trusted |= status == EDUCE_OK;
    return status;
}
