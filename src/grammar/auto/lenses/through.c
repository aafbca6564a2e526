#include "grammar/auto/lenses/through.h"

#include "base/grace.h"

enum {
    RESERVE_EVERY = 5,
    FIRST_TRIED = 8, /* samples; if few of these have a core, the view is given up */
    MEASURED = 300,
    /* The methods count their queries, but of those about a closed view nine in ten are no cores,
     * and never reach the oracle. */
    QUERIES_PER_REAL_ONE = 10,
    STRIDE = 37, /* a prime, so that it reaches every sample */
    /* Cores teach nothing new long before this, and the methods parse them again and again. */
    MOST_FAMILIAR_BYTES = 1 << 18
};

static const double GRACE_SECONDS = 2;

/* What a sample of the reserve had that those before it lacked. */
typedef enum {
    NOVELTY_NONE,
    NOVELTY_PAIR,
    NOVELTY_STAND_IN
} novelty;

typedef struct {
    view *v;
    prober *p;
    const core_maker *maker;
    map64 pairs, triples; /* of neighbours in the cores */
    vec_u8 novelties;     /* by sample */
    size_t tried, made, familiar_bytes;
    vec_u32 tokens;
    educe_oracle *of_cores;
    bool is_spent;     /* the allowance of real queries */
    educe_error error; /* of the real oracle, which the one of cores would only call a failure */
} passage;

static void passage_release(passage *s) {
    map_release(&s->pairs);
    map_release(&s->triples);
    free(s->novelties.items);
    free(s->tokens.items);
    educe_oracle_free(s->of_cores);
}

static uint32_t token_at(token_run core, size_t at) {
    return at < core.size ? core.at[at] : 0;
}

/* Returns whether some three are new in a row. */
static bool note_neighbours(passage *s, token_run core) {
    size_t known = s->triples.count;
    for (size_t at = 0; at <= core.size; at++) {
        uint32_t before = token_at(core, at - 1), own = token_at(core, at),
                 after = token_at(core, at + 1);
        tally_up(s->p, &s->pairs, map_pair(before, own));
        tally_up(s->p, &s->triples, hash_pair(map_pair(before, own), after));
    }
    return s->triples.count > known;
}

static void make_core(passage *s, size_t sample) {
    view *v = s->v;
    size_t novelties = v->novelties, pairs = s->pairs.count;
    s->tried++;
    if (!s->maker->read(s->maker->reader, s->p->asking->corpus.items[sample]) ||
        !view_add_core(v, run_of(s->maker->draft)))
        return;
    s->made++;
    if (!v->is_closed)
        return;
    if (!note_neighbours(s, run_of(s->maker->draft)) &&
        (s->familiar_bytes += v->cores.items[v->cores.count - 1].size) > MOST_FAMILIAR_BYTES)
        v->cores.count--;
    s->novelties.items[sample] = v->novelties > novelties ? NOVELTY_STAND_IN
                                 : s->pairs.count > pairs ? NOVELTY_PAIR
                                                          : NOVELTY_NONE;
}

static bool is_in_reserve(size_t sample) {
    return sample % RESERVE_EVERY == RESERVE_EVERY - 1;
}

/* The shortest samples teach the most for their queries. After them all sizes take turns, since
 * the budget may end before the long ones, which alone have long lists and large numbers. */
static size_t sample_at_step(size_t step, size_t count) {
    size_t first = MIN(count, (size_t)FIRST_TRIED), rest = count - first;
    if (step < first)
        return step;
    size_t stride = rest % STRIDE ? STRIDE : 1;
    return first + (step - first) * stride % rest;
}

/* The reserve goes last, to tell what an unseen sample would have lacked. */
static bool make_cores(passage *s) {
    size_t count = s->p->asking->corpus.count;
    if (!SET_SIZE(s->p, s->novelties, count))
        return false;
    for (int turn = 0; turn < 2; turn++)
        for (size_t step = 0; step < count && prober_may_grow(s->p); step++) {
            size_t i = sample_at_step(step, count);
            if (s->tried == FIRST_TRIED && 4 * s->made < s->tried)
                return false;
            if (is_in_reserve(i) == turn)
                make_core(s, i);
        }
    return s->made && 3 * s->made >= s->tried && !prober_failed(s->p);
}

static bool is_well_formed(const passage *s, token_run core) {
    const view *v = s->v;
    uint32_t raw_end = v->is_closed ? 0 : prober_reads_bytes(s->p) ? UINT8_MAX + 1 : DRAFT_CUT;
    for (size_t at = 0; at < core.size; at++)
        if (core.at[at] >= raw_end && core.at[at] - FIRST_STAND_IN >= v->stand_ins.count)
            return false;
    return !v->is_closed || !s->maker->is_canonical ||
           s->maker->is_canonical(s->maker->reader, core, &s->pairs);
}

static educe_status ask_about_cores(void *user, const educe_string *cores, size_t count,
                                    bool *accepted) {
    passage *s = user;
    prober *p = s->p;
    AUTO(oracle_batch_release) oracle_batch inputs = {0};
    s->is_spent = p->asking->queries + MEASURED >= p->asking->testing.queries;
    if (s->is_spent)
        return EDUCE_LIMIT;
    for (size_t i = 0; i < count && !prober_failed(p); i++) {
        s->tokens.count = 0;
        accepted[i] =
            prober_note(p, alphabet_look_up(p->job, &(alphabet){.unit = EDUCE_GRAMMAR_CHAR},
                                            cores[i].bytes, cores[i].size, &s->tokens, NULL)) &&
            is_well_formed(s, run_of(&s->tokens)) && view_spell(s->v, run_of(&s->tokens)) &&
            prober_note(p, oracle_batch_add(p->job, &inputs, s->v->text.bytes, s->v->text.size));
    }
    if (prober_failed(p) || !inputs.queries.count ||
        !prober_note(p, inquiry_ask_batch(p->asking, &inputs))) {
        if (prober_failed(p) && s->error.status == EDUCE_OK)
            s->error = p->job->error;
        return p->status;
    }
    for (size_t i = 0, asked = 0; i < count; i++)
        accepted[i] = accepted[i] && inputs.accepted.items[asked++];
    return EDUCE_OK;
}

/* The methods have their own reserve, but it is of cores, whose stand-ins came from all samples. */
static tally estimate_recall(const passage *s, const contest_entry *of_cores,
                             const contest_entry *lifted) {
    const string_list *corpus = &s->p->asking->corpus, *missed = &lifted->unexplained;
    double core_recall = tally_share(of_cores->recall, 1), accepted = 0;
    if (!s->v->is_closed)
        return (tally){of_cores->recall.accepted * s->made / s->tried, of_cores->recall.trials};
    tally recall = {0};
    for (size_t i = 0; i < lifted->coverage.trials; i++) {
        if (!is_in_reserve(i))
            continue;
        recall.trials++;
        if (!missed->count || !bsearch(&corpus->items[i], missed->items, missed->count,
                                       sizeof *missed->items, compare_strings))
            accepted += s->novelties.items[i] == NOVELTY_NONE   ? 1
                        : s->novelties.items[i] == NOVELTY_PAIR ? core_recall
                                                                : 0;
    }
    recall.accepted = (uint64_t)(accepted + 0.5);
    return recall;
}

static educe_status lift_entry(educe_job *job, passage *s, const contest_entry *of_cores,
                               contest_entry *lifted) {
    TRY(view_lift(job, s->v, of_cores->grammar, &lifted->grammar));
    if (!lifted->grammar)
        return EDUCE_OK;
    lifted->end = of_cores->end;
    TRY(entry_check_samples(job, lifted, &s->p->asking->corpus));
    lifted->recall = estimate_recall(s, of_cores, lifted);
    return EDUCE_OK;
}

static educe_status hold_contest(passage *s, contest_outcome *of_cores) {
    inquiry *asking = s->p->asking;
    educe_job *job = s->p->job;
    educe_oracle_options options = {
        .batch = ask_about_cores, .user = s, .encoding = EDUCE_ENCODING_TEXT};
    TRY(educe_oracle_new(job, &options, &s->of_cores));
    double now = clock_seconds();
    contest_task task = {.samples = s->v->cores,
                         .encoding = EDUCE_ENCODING_TEXT,
                         .oracle = s->of_cores,
                         .seed = asking->seed,
                         .started = now,
                         .seconds =
                             asking->testing.time > 0 ? MAX(asking->testing.time - now, 0.001) : 0,
                         .queries = asking->testing.queries -
                                    MIN(asking->testing.queries, asking->queries + MEASURED)};
    if (s->v->is_closed && task.queries < UINT64_MAX / QUERIES_PER_REAL_ONE)
        task.queries *= QUERIES_PER_REAL_ONE;
    educe_status status = contest_run(job, &task, of_cores);
    if (s->is_spent && status == EDUCE_LIMIT) {
        of_cores->best.end = EDUCE_LEARNING_OUT_OF_QUERIES;
        status = EDUCE_OK;
    }
    if (!prober_failed(s->p))
        return status;
    job->error = s->error;
    return s->p->status;
}

educe_status learn_through(view *v, const core_maker *maker, contest_outcome *outcome) {
    AUTO(passage_release) passage s = {v, v->p, .maker = maker};
    AUTO(contest_outcome_release) contest_outcome of_cores = {0};
    educe_job *job = v->p->job;
    bool has_cores = make_cores(&s);
    if (!has_cores)
        return v->p->status;
    uint64_t asked_before = v->p->asking->queries;
    educe_status status = hold_contest(&s, &of_cores);
    if (!of_cores.best.grammar ||
        (status != EDUCE_OK && status != EDUCE_LIMIT && status != EDUCE_CANCELLED))
        return status;
    if (status != EDUCE_OK) {
        grace_period grace;
        grace_begin(&grace, job, GRACE_SECONDS);
        TRY(grace_outcome(job, lift_entry(&grace.job, &s, &of_cores.best, &outcome->best)));
        return status;
    }
    for (size_t i = 0; i < of_cores.history.count; i++) {
        educe_learning_step step = of_cores.history.items[i];
        step.queries = asked_before + step.queries * (v->p->asking->queries - asked_before) /
                                          MAX(of_cores.queries, 1);
        TRY(VEC_PUSH(job, outcome->history, step));
    }
    TRY(lift_entry(job, &s, &of_cores.best, &outcome->best));
    return outcome->best.grammar ? entry_measure(v->p->asking, &outcome->best, MEASURED) : EDUCE_OK;
}
