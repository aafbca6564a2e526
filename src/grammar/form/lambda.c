/* Normalisation by a Krivine machine. Each variable occurs once, so an abstraction can hold its
 * argument itself: there are no environments, and no term is copied. */
#include "grammar/form/lambda.h"

static educe_status fail_linearity(educe_job *job, const char *how) {
    return job_fail(job, EDUCE_BAD_INPUT, "the term is not linear: a bound variable is %s", how);
}

static educe_status fail_form(educe_job *job) {
    return job_fail(job, EDUCE_BAD_INPUT, "the tokens are not one closed lambda term");
}

/* While a body is read, its abstraction's link says whether the variable has occurred. */
educe_status lambda_link(educe_job *job, const uint32_t *term, size_t count, lambda_node *nodes) {
    AUTO_FREE uint32_t *open = NULL;
    TRY(ALLOCATE(job, open, 2 * count + 1));
    uint32_t *binders = open + count;
    size_t depth = 0, binder_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        nodes[i] = (lambda_node){term[i], 0};
        if (term[i] == TOKEN_LAMBDA)
            binders[binder_count++] = i;
        if (term[i] == TOKEN_LAMBDA || term[i] == TOKEN_APPLY) {
            open[depth++] = i;
            continue;
        }
        if (token_is_bound(term[i])) {
            if (term[i] - TOKEN_BOUND >= binder_count)
                return fail_form(job);
            nodes[i].link = binders[binder_count - 1 - (term[i] - TOKEN_BOUND)];
            if (nodes[nodes[i].link].link++)
                return fail_linearity(job, "used twice");
        }
        for (; depth; depth--) {
            lambda_node *parent = &nodes[open[depth - 1]];
            if (parent->token == TOKEN_APPLY && !parent->link) {
                parent->link = i + 1;
                break;
            }
            if (parent->token == TOKEN_LAMBDA) {
                if (!parent->link)
                    return fail_linearity(job, "not used");
                parent->link = 0;
                binder_count--;
            }
        }
        if (!depth)
            return i + 1 == count ? EDUCE_OK : fail_form(job);
    }
    return fail_form(job);
}

typedef struct {
    uint32_t node, binders;
} pending_term;

educe_status lambda_normalise(educe_job *job, const uint32_t *term, size_t count, vec_u32 *normal) {
    AUTO_FREE lambda_node *nodes = NULL;
    AUTO_FREE pending_term *stack = NULL;
    AUTO_FREE uint32_t *levels = NULL;
    TRY(ALLOCATE(job, nodes, count + 1));
    TRY(ALLOCATE(job, stack, count + 1));
    TRY(ALLOCATE(job, levels, count + 1));
    TRY(lambda_link(job, term, count, nodes));
    TRY(VEC_RESERVE(job, *normal, normal->count + count));
    for (size_t depth = 1; depth;) {
        size_t base = --depth;
        uint32_t at = stack[base].node, binders = stack[base].binders;
        for (;;) {
            lambda_node *node = &nodes[at];
            if (node->token == TOKEN_APPLY) {
                stack[depth++].node = node->link;
                at++;
            } else if (node->token == TOKEN_LAMBDA && depth > base) {
                node->link = stack[--depth].node;
                at++;
            } else if (node->token == TOKEN_LAMBDA) {
                normal->items[normal->count++] = TOKEN_LAMBDA;
                levels[at++] = ++binders;
            } else if (token_is_bound(node->token) && nodes[node->link].link) {
                at = nodes[node->link].link;
            } else {
                break;
            }
        }
        for (size_t i = base; i < depth; i++) {
            normal->items[normal->count++] = TOKEN_APPLY;
            stack[i].binders = binders;
        }
        normal->items[normal->count++] = token_is_bound(nodes[at].token)
                                             ? TOKEN_BOUND + binders - levels[nodes[at].link]
                                             : nodes[at].token;
    }
    return EDUCE_OK;
}
