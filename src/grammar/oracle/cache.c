#include "grammar/oracle/cache.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    CACHE_VERSION = 1,
    RECORDS_PER_READ = 2048
};

typedef struct {
    char magic[12];
    uint32_t version;
    uint64_t identity;
} cache_header;

static uint32_t checksum_of(const oracle_cache_record *record) {
    return (uint32_t)hash_bytes(record, offsetof(oracle_cache_record, checksum));
}

query_hash query_hash_of(educe_string query) {
    XXH128_hash_t hash = XXH3_128bits(query.bytes, query.size);
    return (query_hash){hash.high64, hash.low64};
}

static oracle_cache_record make_record(const oracle_cache *cache, query_hash query, bool accepted) {
    oracle_cache_record record = {.key = {query.high, query.low << 1 | accepted},
                                  .fingerprint = cache->fingerprint};
    record.checksum = checksum_of(&record);
    return record;
}

typedef struct {
    int fd;
    uint64_t file_size; /* which no other run changes meanwhile */
} cache_lock;

static void unlock(const cache_lock *held) {
    flock(held->fd, LOCK_UN);
}

static educe_status lock(educe_job *job, const oracle_cache *cache, cache_lock *held) {
    struct stat info;
    if (TEMP_FAILURE_RETRY(flock(cache->fd, LOCK_EX)) != 0 || fstat(cache->fd, &info) != 0)
        return job_fail_errno(job, "lock", cache->path);
    if (!S_ISREG(info.st_mode))
        return job_fail_at(job, EDUCE_BAD_INPUT, cache->path, 0, 0, "a cache must be a plain file");
    held->file_size = (uint64_t)info.st_size;
    return EDUCE_OK;
}

static educe_status write_at(educe_job *job, const oracle_cache *cache, uint64_t offset,
                             const void *bytes, size_t size) {
    lseek(cache->fd, (off_t)offset, SEEK_SET);
    return file_write_all(job, cache->fd, cache->path, bytes, size);
}

static educe_status check_header(educe_job *job, const oracle_cache *cache, uint64_t size,
                                 uint64_t identity) {
    cache_header wanted = {"educe cache\n", CACHE_VERSION, identity}, found = wanted;
    TRY(file_read_at(job, cache->fd, cache->path, 0, &found, MIN(size, sizeof found)));
    const char *problem = NULL;
    if (memcmp(found.magic, wanted.magic, sizeof wanted.magic) != 0)
        problem = "this is not an oracle cache";
    else if (found.version != wanted.version)
        problem = "this cache is of another version of educe";
    else if (found.identity != wanted.identity)
        problem = "this cache belongs to another oracle command or unit";
    if (problem)
        return job_fail_at(job, EDUCE_STALE, cache->path, 0, 0,
                           "%s; name another file, or remove this one", problem);
    return size < sizeof wanted ? write_at(job, cache, 0, &wanted, sizeof wanted) : EDUCE_OK;
}

static uint64_t records_in(uint64_t file_size) {
    return (MAX(file_size, sizeof(cache_header)) - sizeof(cache_header)) /
           sizeof(oracle_cache_record);
}

static uint64_t offset_of(uint64_t record) {
    return sizeof(cache_header) + record * sizeof(oracle_cache_record);
}

static educe_status load_records(educe_job *job, oracle_cache *cache, uint64_t count) {
    size_t damaged = 0, outdated = 0;
    oracle_cache_record records[RECORDS_PER_READ];
    for (uint64_t i = 0; i < count; i++) {
        if (i % RECORDS_PER_READ == 0) {
            TRY(job_progress(job, "reading the cache", i, count));
            TRY(file_read_at(job, cache->fd, cache->path, offset_of(i), records,
                             MIN(count - i, RECORDS_PER_READ) * sizeof records[0]));
        }
        const oracle_cache_record *record = &records[i % RECORDS_PER_READ];
        if (record->checksum != checksum_of(record)) {
            damaged++;
        } else if (record->fingerprint != cache->fingerprint) {
            outdated++;
        } else {
            TRY(map_put(job, &cache->by_key, record->key[0], (uint32_t)cache->loaded.count));
            TRY(VEC_PUSH(job, cache->loaded, *record));
        }
    }
    if (damaged)
        job_notice(job, "%s: %zu damaged answers are ignored", cache->path, damaged);
    if (outdated && !cache->loaded.count)
        job_notice(job, "%s: the oracle's program has changed, so its queries are asked again",
                   cache->path);
    return EDUCE_OK;
}

educe_status oracle_cache_open(educe_job *job, oracle_cache *cache, const char *path,
                               uint64_t identity, uint64_t fingerprint) {
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return job_fail_errno(job, "open", path);
    *cache = (oracle_cache){
        .path = path, .fd = fd, .writable = true, .fingerprint = (uint32_t)fingerprint};
    AUTO(unlock) cache_lock held = {.fd = fd};
    TRY(lock(job, cache, &held));
    TRY(check_header(job, cache, held.file_size, identity));
    return load_records(job, cache, records_in(held.file_size));
}

bool oracle_cache_find(const oracle_cache *cache, query_hash query, bool *accepted) {
    if (!cache->loaded.count)
        return false;
    oracle_cache_record wanted = make_record(cache, query, false);
    uint32_t found = map_get(&cache->by_key, wanted.key[0]);
    if (found == MAP_NONE || cache->loaded.items[found].key[1] >> 1 != wanted.key[1] >> 1)
        return false;
    *accepted = cache->loaded.items[found].key[1] & 1;
    return true;
}

educe_status oracle_cache_reserve(educe_job *job, oracle_cache *cache, size_t count) {
    return cache->writable ? VEC_RESERVE(job, cache->unsaved, cache->unsaved.count + count)
                           : EDUCE_OK;
}

void oracle_cache_add(oracle_cache *cache, query_hash query, bool accepted) {
    if (cache->writable)
        cache->unsaved.items[cache->unsaved.count++] = make_record(cache, query, accepted);
}

/* Writes over a last record that a kill or a full disk left unfinished. */
static educe_status append_unsaved(educe_job *job, const oracle_cache *cache) {
    AUTO(unlock) cache_lock held = {.fd = cache->fd};
    TRY(lock(job, cache, &held));
    return write_at(job, cache, offset_of(records_in(held.file_size)), cache->unsaved.items,
                    cache->unsaved.count * sizeof *cache->unsaved.items);
}

void oracle_cache_save(educe_job *job, oracle_cache *cache) {
    if (!cache->unsaved.count)
        return;
    educe_job attempt;
    job_init_worker(&attempt, job);
    if (append_unsaved(&attempt, cache) != EDUCE_OK) {
        job_notice(job, "%s; further answers are not cached", attempt.error.message);
        cache->writable = false;
    }
    cache->unsaved.count = 0;
}

void oracle_cache_release(oracle_cache *cache) {
    if (cache->path)
        close(cache->fd);
    free(cache->loaded.items);
    free(cache->unsaved.items);
    map_release(&cache->by_key);
    *cache = (oracle_cache){0};
}
