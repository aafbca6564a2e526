/* A rule's matches come on one track, or on several if they differ in strand or in length. */
#ifndef RULE_MATCH_TRACKS_H
#define RULE_MATCH_TRACKS_H

#include "rule/logic/rule.h"

#include <educe/match.h>

typedef struct {
    const formula *body; /* holds at the first place that a match covers */
    uint32_t length;
    bool reversed;
} match_track;

typedef VEC(match_track) track_list;

/* `body` is the rule's own formula, prepared and bound in the store. */
MUST_USE educe_status match_find_tracks(formula_store *store, const educe_rule *rule,
                                        const formula *body, const educe_data *data,
                                        const educe_match_options *options, track_list *tracks);

#endif
