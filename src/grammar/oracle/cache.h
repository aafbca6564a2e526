/* The file that keeps an oracle's answers between runs: a header, then records of one size that are
 * only ever appended, under a lock. Each record has a checksum, so a kill, a full disk or damage
 * costs some answers and never changes one. Records hold hashes of the queries, not their text. */
#ifndef ORACLE_CACHE_H
#define ORACLE_CACHE_H

#include "base/map.h"

#include <educe/samples.h>

/* What a query is known by, in the file and in memory. */
typedef struct {
    uint64_t high, low;
} query_hash;

query_hash query_hash_of(educe_string query);

typedef struct {
    uint64_t key[2];      /* the query's 128-bit hash; the lowest bit of key[1] is the answer */
    uint32_t fingerprint; /* of the program that answered */
    uint32_t checksum;
} oracle_cache_record;

/* {0} is a cache without a file, which finds nothing and keeps nothing. */
typedef struct {
    const char *path;
    int fd;
    bool writable;
    uint32_t fingerprint;
    VEC(oracle_cache_record) loaded;
    map64 by_key;
    VEC(oracle_cache_record) unsaved;
} oracle_cache;

/* `identity` stands for the command, and `fingerprint` for the present content of its program. */
MUST_USE educe_status oracle_cache_open(educe_job *job, oracle_cache *cache, const char *path,
                                        uint64_t identity, uint64_t fingerprint);
bool oracle_cache_find(const oracle_cache *cache, query_hash query, bool *accepted);

/* Makes room, so that this many additions cannot fail. */
MUST_USE educe_status oracle_cache_reserve(educe_job *job, oracle_cache *cache, size_t count);
void oracle_cache_add(oracle_cache *cache, query_hash query, bool accepted);
/* A failure to write is a notice, once: learning can go on without the file. */
void oracle_cache_save(educe_job *job, oracle_cache *cache);
void oracle_cache_release(oracle_cache *cache);

#endif
