#include "rule/sequence/data/names.h"

#include "base/hash.h"

enum {
    PER_BUCKET = 8
};

typedef struct {
    uint32_t hash, mark;
} collected_name;

static uint32_t hash_name(sequence_text name) {
    return (uint32_t)hash_bytes(name.bytes, name.size);
}

static uint32_t bucket_of(uint32_t hash, uint32_t buckets) {
    return (uint32_t)((uint64_t)hash * buckets >> 32);
}

static uint32_t entry_of(uint32_t hash, uint32_t mark, uint64_t mark_count) {
    int mark_bits = 64 - __builtin_clzll(mark_count | 1);
    return (uint32_t)((uint64_t)hash << MIN(mark_bits, 32)) | mark;
}

educe_status seq_names_collect(educe_job *job, seq_names *names, sequence_text name,
                               uint64_t mark) {
    collected_name entry = {hash_name(name), (uint32_t)mark};
    return spool_append(job, &names->collected, &entry, sizeof entry);
}

uint64_t seq_names_table_size(uint64_t headers) {
    uint64_t words = 2 + (headers / PER_BUCKET + 1) + headers;
    return (words + words % 2) * sizeof(uint32_t);
}

educe_status seq_names_build(educe_job *job, seq_names *names, uint64_t mark_count) {
    uint64_t count = names->collected.size / sizeof(collected_name);
    if (MAX(count, mark_count) >= UINT32_MAX)
        return job_fail(job, EDUCE_LIMIT,
                        "names can be looked up among at most 4 billion sequences");
    void *collected, *room;
    TRY(spool_view(job, &names->collected, &collected));
    TRY(spool_zeroed(job, &names->built, seq_names_table_size(count), &room));
    const collected_name *all = collected;
    uint32_t *words = room, buckets = (uint32_t)(count / PER_BUCKET + 1);
    uint32_t *starts = words + 1, *entries = starts + buckets + 1;
    words[0] = buckets;
    for (uint64_t i = 0; i < count; i++)
        starts[bucket_of(all[i].hash, buckets)]++;
    for (uint32_t b = 0; b < buckets; b++)
        starts[b + 1] += starts[b];
    for (uint64_t i = count; i-- > 0;)
        entries[--starts[bucket_of(all[i].hash, buckets)]] =
            entry_of(all[i].hash, all[i].mark, mark_count);
    names->table = (region){room, names->built.size, NULL};
    spool_release(&names->collected);
    return EDUCE_OK;
}

educe_status seq_names_find(educe_job *job, const seq_names *names, uint64_t mark_count,
                            sequence_text name, vec_u32 *marks) {
    const uint64_t word = sizeof(uint32_t);
    const uint32_t *buckets, *bounds, *entries;
    uint32_t hash = hash_name(name);
    TRY(region_get(job, &names->table, 0, word, &buckets));
    TRY(region_get(job, &names->table, (1 + (uint64_t)bucket_of(hash, *buckets)) * word, 2 * word,
                   &bounds));
    uint32_t count = bounds[1] - bounds[0];
    TRY(region_get(job, &names->table, (2 + (uint64_t)*buckets + bounds[0]) * word, count * word,
                   &entries));
    marks->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t mark = entries[i] ^ entry_of(hash, 0, mark_count);
        if (mark < mark_count && (!marks->count || marks->items[marks->count - 1] != mark))
            TRY(VEC_PUSH(job, *marks, mark));
    }
    return EDUCE_OK;
}

void seq_names_release(seq_names *names) {
    spool_release(&names->collected);
    spool_release(&names->built);
    *names = (seq_names){0};
}
