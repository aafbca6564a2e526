/* Decides which patterns get a definition and a name of their own. */
#ifndef GRAMMAR_AUTO_NETWORK_OUTLINE_H
#define GRAMMAR_AUTO_NETWORK_OUTLINE_H

#include "grammar/auto/network/pattern.h"

typedef struct {
    uint32_t uses;
    scope_mask sensitive; /* to the bans on these tokens */
    bool is_named;
} pattern_role;

typedef struct {
    pattern_pool pool;
    vec_u32 definitions;
    VEC(pattern_role) roles; /* by pattern */
} outline;

MUST_USE educe_status network_outline(educe_job *job, network *net, bool is_thorough, outline *out);
void network_outline_release(outline *o);

#endif
