/* A scorecard gives points for each simple fact about a position, and a position is the likelier a
 * yes, the more it has in all. It cannot be read as a rule can, but it learns a little from every
 * label where rules learn in leaps, and it knows what it is unsure of. So it chooses questions, and
 * where no short rule explains the answers, a rule is sought that imitates it.
 *
 * The points have a normal prior, which is wider for cheaper facts. A label is yes if the total
 * plus a standard normal error is positive. The totals are then a Gaussian process, whose posterior
 * is approximated by expectation propagation. */
#ifndef RULE_LEARN_SCORECARD_H
#define RULE_LEARN_SCORECARD_H

#include "rule/learn/search/search.h"

/* The prior of a total. Its variance is far above the error's, since the facts mostly decide a
 * label. Its mean makes about one position in twelve a yes, give or take what all have in common.
 */
#define LEARN_FACTS_VARIANCE 50.0F
#define LEARN_COMMON_VARIANCE 10.0F
#define LEARN_PRIOR_MEAN (-10.5F)

/* A list of numbers for each key. */
typedef struct {
    vec_u32 items, starts; /* the latter has one more than there are keys */
} learn_lists;

/* The facts that hold at each slot of a search's universe. */
typedef struct {
    size_t slots;
    learn_lists by_fact, by_slot;
    VEC(float) variances; /* of each fact's points */
    /* A fact counts by how far it is from its share of the data, so that the mean total is fixed.
     * That takes this off each covariance, once for either slot. */
    float *centring;
} learn_facts;

/* facts.c. The totals have the variance 1 on average. `facts` starts as {0}. */
MUST_USE educe_status learn_facts_list(learn_search *search, learn_facts *facts);
void learn_facts_release(learn_facts *facts);
/* The prior covariance of a slot's total with that of every slot, and with itself. */
void learn_facts_covary(const learn_facts *facts, size_t slot, float *covariances);
float learn_facts_variance(const learn_facts *facts, size_t slot);

typedef struct {
    learn_search *search;
    learn_facts facts;
    float *means, *variances; /* of the totals, by slot */
    /* A row of slots for each label. The covariance is the prior's less their outer products. */
    VEC(float) explained;
    learn_labels heeded; /* all of the search's, unless they are many */
    float bits;          /* that it needs for those */
} learn_scorecard;

/* scorecard.c. `card` starts as {0}, and is released even after a failure. */
MUST_USE educe_status learn_scorecard_fit(learn_search *search, learn_scorecard *card);
void learn_scorecard_release(learn_scorecard *card);
/* The probability of a yes. */
float learn_scorecard_chance(const learn_scorecard *card, size_t slot);
/* The posterior covariance of a slot's total with that of every slot. */
void learn_scorecard_covary(const learn_scorecard *card, size_t slot, float *covariances);

/* doubts.c. Appends up to `count` slots of the bit set `open`, whose labels would teach the most.
 */
MUST_USE educe_status learn_scorecard_doubts(const learn_scorecard *card, const uint64_t *open,
                                             size_t count, vec_u32 *slots);

/* imitate.c */

/* Whether a rule, with its price, explains the labels in clearly fewer bits. */
MUST_USE educe_status learn_scorecard_is_beaten(const learn_scorecard *card, learn_id rule,
                                                bool *beaten);
/* Replaces `chosen` by the rule that can expect the best F1 by the scorecard. Some label is yes. */
MUST_USE educe_status learn_scorecard_imitate(const learn_scorecard *card, learn_effort effort,
                                              learn_scored *chosen, learn_belief *belief);

#endif
