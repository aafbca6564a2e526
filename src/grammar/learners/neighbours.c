#include "grammar/learners/neighbours.h"

/* As a letter and as a class: what stands before and after an object. */
#define EDGE (UINT32_MAX - 1)

void neighbours_release(neighbours *known) {
    map_release(&known->pairs);
    map_release(&known->classes);
    map_release(&known->class_pairs);
    free(known->representatives.items);
}

educe_status neighbours_note_member(educe_job *job, neighbours *known, const signature *sig,
                                    token_string object) {
    uint32_t left = EDGE;
    for (size_t i = 0; i <= object.count; i++) {
        uint32_t right = i < object.count ? signature_letter(sig, object.tokens[i]) : EDGE;
        TRY(map_put(job, &known->pairs, map_pair(left, right), 0));
        left = right;
    }
    return EDUCE_OK;
}

static uint32_t token_at(const learning *run, letter_place place) {
    return learning_object(run, place.object).tokens[place.position];
}

static educe_status accepts_replaced(educe_job *job, learning *run, letter_place place,
                                     uint32_t token, bool *accepted) {
    token_string object = learning_object(run, place.object);
    AUTO_FREE uint32_t *changed = NULL;
    TRY(DUPLICATE(job, changed, object.tokens, object.count));
    changed[place.position] = token;
    educe_string text;
    TRY(learning_write(job, run, (token_string){changed, object.count}, &text));
    return oracle_ask_one(job, run->oracle, text.bytes, text.size, accepted);
}

/* One trial each way is enough: a class that is too wide only allows more. */
static educe_status sort_letter(educe_job *job, neighbours *known, learning *run,
                                letter_place place) {
    uint32_t token = token_at(run, place), class = 0;
    for (; class < known->representatives.count; class ++) {
        letter_place other = known->representatives.items[class];
        bool same = signature_may_replace(run->sig, token, token_at(run, other));
        if (same)
            TRY(accepts_replaced(job, run, place, token_at(run, other), &same));
        if (same)
            TRY(accepts_replaced(job, run, other, token, &same));
        if (same)
            break;
    }
    if (class == known->representatives.count)
        TRY(VEC_PUSH(job, known->representatives, place));
    TRY(map_put(job, &known->classes, signature_letter(run->sig, token), class));
    return job_progress(job, "queries", learning_queries(run), 0);
}

static uint32_t class_of(const neighbours *known, uint32_t letter) {
    return letter == EDGE ? EDGE : map_get(&known->classes, letter);
}

educe_status neighbours_update(educe_job *job, neighbours *known, learning *run) {
    for (; known->sorted_objects < learning_object_count(run); known->sorted_objects++) {
        token_string object = learning_object(run, known->sorted_objects);
        TRY(neighbours_note_member(job, known, run->sig, object));
        for (uint32_t i = 0; i < object.count; i++)
            if (class_of(known, signature_letter(run->sig, object.tokens[i])) == MAP_NONE)
                TRY(sort_letter(job, known, run,
                                (letter_place){(uint32_t)known->sorted_objects, i}));
    }
    for (size_t i = 0; i < known->pairs.capacity; i++) {
        map_slot pair = known->pairs.slots[i];
        uint32_t left = class_of(known, (uint32_t)(pair.key >> 32));
        if (pair.stored)
            TRY(map_put(job, &known->class_pairs,
                        map_pair(left, class_of(known, (uint32_t)pair.key)), 0));
    }
    return EDUCE_OK;
}

static bool allow_pair(const neighbours *known, uint32_t left_class, uint32_t right_class) {
    return map_get(&known->class_pairs, map_pair(left_class, right_class)) != MAP_NONE;
}

bool neighbours_allow_object(const neighbours *known, const signature *sig, token_string object) {
    uint32_t left = EDGE;
    for (size_t i = 0; i < object.count; i++) {
        uint32_t right = class_of(known, signature_letter(sig, object.tokens[i]));
        if (!allow_pair(known, left, right))
            return false;
        left = right;
    }
    return allow_pair(known, left, EDGE);
}

bool neighbours_allow_value(const neighbours *known, const signature *sig, uint32_t value) {
    token_string string = signature_value_string(sig, value);
    for (size_t i = 2; i < string.count; i++) {
        uint32_t left = signature_letter(sig, string.tokens[i - 1]);
        uint32_t right = signature_letter(sig, string.tokens[i]);
        if (left != SIGNATURE_NONE && right != SIGNATURE_NONE &&
            !allow_pair(known, class_of(known, left), class_of(known, right)))
            return false;
    }
    return true;
}
