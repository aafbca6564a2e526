#include "grammar/auto/core/inquiry.h"

enum {
    STEP_FRACTION = 50 /* of the queries so far, at least, lies between two steps of the history */
};

void inquiry_release(inquiry *self) {
    free(self->history.items);
    map_release(&self->asked);
}

educe_status inquiry_progress(const inquiry *self) {
    return job_progress(self->job, "queries", self->queries, 0);
}

educe_status inquiry_ask(inquiry *self, const educe_string *queries, size_t count, bool *accepted) {
    TRY(inquiry_progress(self));
    TRY(educe_oracle_ask(self->job, self->oracle, queries, count, accepted));
    size_t known = self->asked.count;
    for (size_t i = 0; i < count; i++)
        TRY(map_put(self->job, &self->asked, hash_bytes(queries[i].bytes, queries[i].size), 0));
    self->queries += self->asked.count - known;
    return EDUCE_OK;
}

educe_status inquiry_ask_batch(inquiry *self, oracle_batch *batch) {
    TRY(VEC_RESIZE(self->job, batch->accepted, batch->queries.count));
    return inquiry_ask(self, batch->queries.items, batch->queries.count, batch->accepted.items);
}

educe_status inquiry_ask_one(inquiry *self, educe_string query, bool *accepted) {
    return inquiry_ask(self, &query, 1, accepted);
}

static bool is_within(inquiry *self, allowance limit) {
    if (self->queries >= limit.queries)
        self->end = EDUCE_LEARNING_OUT_OF_QUERIES;
    else if (limit.time > 0 && clock_seconds() >= limit.time)
        self->end = EDUCE_LEARNING_OUT_OF_TIME;
    else
        return true;
    return false;
}

bool inquiry_may_double(const inquiry *self) {
    return 2 * self->queries < self->growth.queries &&
           (self->growth.time <= 0 || 2 * clock_seconds() - self->started < self->growth.time);
}

bool inquiry_may_grow(inquiry *self) {
    return is_within(self, self->growth);
}

bool inquiry_may_test(inquiry *self) {
    return is_within(self, self->testing);
}

educe_status inquiry_note_step(inquiry *self, size_t samples_covered, size_t rules) {
    size_t count = self->history.count;
    if (count &&
        self->history.items[count - 1].queries + self->queries / STEP_FRACTION >= self->queries)
        return EDUCE_OK;
    return VEC_PUSH(self->job, self->history,
                    (educe_learning_step){self->queries, clock_seconds() - self->started,
                                          samples_covered, rules, -1});
}

int compare_strings(const void *a, const void *b) {
    const educe_string *first = a, *second = b;
    if (first->size != second->size || !first->size)
        return COMPARE(first->size, second->size);
    return memcmp(first->bytes, second->bytes, first->size);
}

void strings_sort_distinct(string_list *strings) {
    size_t kept = 0;
    VEC_SORT(*strings, compare_strings);
    for (size_t i = 0; i < strings->count; i++)
        if (!kept || compare_strings(&strings->items[kept - 1], &strings->items[i]))
            strings->items[kept++] = strings->items[i];
    strings->count = kept;
}

educe_status strings_add_samples(educe_job *job, string_list *strings,
                                 const educe_samples *samples) {
    for (size_t i = 0; samples && i < educe_samples_count(samples); i++)
        TRY(VEC_PUSH(job, *strings, educe_samples_get(samples, i)));
    return EDUCE_OK;
}

size_t strings_bytes(const string_list *strings) {
    size_t bytes = 0;
    for (size_t i = 0; i < strings->count; i++)
        bytes += strings->items[i].size;
    return bytes;
}
