/* Which label would tell the most? A committee of the best fits, spread evenly over the feasible
 * ranges, votes on every position, and the most even vote wins.
 *
 * The index places the instance variable like a parameter, so a gap's element lists all the ways
 * in which a position inside it can behave. The committee votes on those, and Algorithm 1 finds a
 * position for the winner. */
#include "base/random.h"
#include "rule/fit/committee.h"
#include "rule/fit/describe.h"
#include "rule/index/locate.h"

enum {
    INSTANCE = 1 /* as a variable set */
};

typedef struct {
    educe_question shown;
    arena pool;
} owned_question;

void educe_question_free(educe_question *question) {
    if (question)
        arena_release(&((owned_question *)question)->pool);
    free(question);
}

static void question_release(owned_question **question) {
    educe_question_free((educe_question *)*question);
}

/* A Latin hypercube: each parameter takes every fraction once, the extremes included. */
static educe_status convene(educe_job *job, fit_problem *problem, trellis *t, committee *members) {
    double fractions[COMMITTEE_SIZE][MONOID_MAX_VARIABLES];
    rng random = {problem->labels.count};
    for (size_t parameter = 0; parameter < MONOID_MAX_VARIABLES; parameter++)
        for (size_t member = 0; member < COMMITTEE_SIZE; member++) {
            size_t other = rng_below(&random, member + 1);
            if (other != member)
                fractions[member][parameter] = fractions[other][parameter];
            fractions[other][parameter] = (double)member / (COMMITTEE_SIZE - 1);
        }
    AUTO(fit_outcome_release) fit_outcome outcome = {0};
    for (size_t member = 0; member < COMMITTEE_SIZE; member++) {
        TRY(fit_settle(job, problem, t, fractions[member], &outcome));
        memcpy(members->positions[member], outcome.positions, sizeof outcome.positions);
    }
    return EDUCE_OK;
}

/* One way in which the instance variable can fall into a step. */
typedef struct {
    size_t step;
    placement behaviour;
    unsigned yes_votes;
} ballot;

typedef VEC(ballot) ballot_list;

static educe_status list_ballots(educe_job *job, const fit_problem *problem, ballot_list *ballots) {
    const fit_layout *layout = &problem->layout;
    size_t labelled = 0;
    for (size_t step = 0; step < fit_step_count(layout); step++) {
        if (labelled < problem->examples.count &&
            problem->examples.items[labelled].opens == layout->steps.items[step].from) {
            labelled++;
            continue;
        }
        if (layout->steps.items[step].run)
            continue;
        placements choices =
            monoid_placements(&problem->cursor.m, layout->steps.items[step].element);
        for (size_t i = 0; i < choices.count; i++)
            if (choices.items[i].placed == INSTANCE)
                TRY(VEC_PUSH(job, *ballots, (ballot){step, choices.items[i], 0}));
    }
    return EDUCE_OK;
}

/* Every parameter's position is a step of its own by now. */
static variable_set parameters_at(const fit_problem *problem, const uint64_t *positions,
                                  const fit_step *step) {
    const index_machine *machine = &problem->index->machine;
    variable_set here = 0;
    for (size_t i = 0; i < machine->shape.parameter_count; i++)
        here |= positions[i] == step->from ? machine_parameter(machine, i) : 0;
    return here;
}

static educe_status cast_votes(educe_job *job, fit_problem *problem, futures *f,
                               const uint64_t *positions, ballot_list *ballots) {
    monoid *m = &problem->cursor.m;
    const fit_step *steps = problem->layout.steps.items;
    size_t count = fit_step_count(&problem->layout);
    AUTO_FREE uint32_t *maps = NULL;
    AUTO_FREE uint32_t *future_after = NULL;
    TRY(ALLOCATE(job, maps, count));
    TRY(ALLOCATE(job, future_after, count));
    uint32_t states, state = 0;
    TRY(futures_accepting(job, f, &states));
    for (size_t step = count; step-- > 0;) {
        future_after[step] = states;
        maps[step] =
            monoid_placing(m, steps[step].element, parameters_at(problem, positions, &steps[step]))
                .map;
        TRY(futures_preimage(job, f, maps[step], states, &states));
    }
    size_t step = 0;
    for (ballot *each = ballots->items; each < ballots->items + ballots->count; each++) {
        for (; step < each->step; step++)
            state = monoid_map(m, maps[step])[state];
        variable_set here = parameters_at(problem, positions, &steps[step]);
        placement marked =
            here ? monoid_placing(m, steps[step].element, here | INSTANCE) : each->behaviour;
        each->yes_votes += futures_accept(f, future_after[step], monoid_map(m, marked.map)[state]);
    }
    return EDUCE_OK;
}

/* Of the most evenly split positions, the one nearest to the middle of the widest step. */
static educe_status locate_question(educe_job *job, fit_problem *problem,
                                    const ballot_list *ballots, committee_verdict *verdict) {
    unsigned best = 0;
    for (size_t i = 0; i < ballots->count; i++)
        best = MAX(best, committee_split(ballots->items[i].yes_votes));
    if (!best)
        return EDUCE_OK;
    const fit_step *steps = problem->layout.steps.items;
    const ballot *winner = NULL;
    uint64_t widest = 0;
    for (const ballot *each = ballots->items; each < ballots->items + ballots->count; each++) {
        uint64_t width = steps[each->step + 1].from - steps[each->step].from;
        if (committee_split(each->yes_votes) == best && width > widest) {
            winner = each;
            widest = width;
        }
    }
    AUTO(location_query_release)
    location_query query = {steps[winner->step].from, steps[winner->step + 1].from, INSTANCE, {0}};
    TRY(VEC_PUSH(job, query.wanted, winner->behaviour));
    uint64_t middle = query.from + widest / 2, before, after;
    TRY(locate_first(job, &problem->cursor, &query, middle, &after));
    TRY(locate_last(job, &problem->cursor, &query, middle, &before));
    uint64_t position = locate_nearer(middle, before, after);
    if (position == LOCATE_NOWHERE)
        return index_fail_disagreement(job);
    *verdict = (committee_verdict){fit_ordinal(problem->index, position), winner->yes_votes};
    return EDUCE_OK;
}

static educe_status vote_by_index(educe_job *job, fit_problem *problem, futures *f,
                                  const committee *members, committee_verdict *verdict) {
    for (size_t member = 0; member < COMMITTEE_SIZE; member++)
        for (size_t i = 0; i < problem->index->machine.shape.parameter_count; i++)
            TRY(fit_layout_fix(job, problem, &problem->layout, members->positions[member][i], 0));
    AUTO_FREE ballot_list ballots = {0};
    TRY(list_ballots(job, problem, &ballots));
    for (size_t member = 0; member < COMMITTEE_SIZE && ballots.count; member++)
        TRY(cast_votes(job, problem, f, members->positions[member], &ballots));
    return locate_question(job, problem, &ballots, verdict);
}

educe_status educe_ask(educe_job *job, educe_index *index, const educe_labels *labels,
                       educe_question **out) {
    const machine_shape *shape = &index->machine.shape;
    if (shape->instance_count != 1)
        return job_fail(job, EDUCE_BAD_INPUT, "asking needs a rule with one instance variable");
    if (!(shape->placeable & INSTANCE))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "the index was not built for asking; build it with that option");
    AUTO(fit_problem_release) fit_problem problem = {0};
    AUTO(trellis_release) trellis t = {0};
    committee members;
    committee_verdict verdict = {0};
    TRY(fit_problem_init(job, index, labels, &problem));
    TRY(convene(job, &problem, &t, &members));
    TRY(machine_traits(&index->machine)->foreign_letter || index->machine.gauges.count
            ? committee_vote_by_matching(job, &problem, &members, &verdict)
            : vote_by_index(job, &problem, &t.future, &members, &verdict));
    *out = NULL;
    if (!committee_split(verdict.yes_votes))
        return EDUCE_OK;
    AUTO(question_release) owned_question *question = NULL;
    TRY(ALLOCATE(job, question, 1));
    question->shown = (educe_question){.yes_votes = verdict.yes_votes, .votes = COMMITTEE_SIZE};
    TRY(describe_position(job, &problem, verdict.ordinal, &question->pool, &question->shown.about));
    *out = &TAKE(question)->shown;
    return EDUCE_OK;
}
