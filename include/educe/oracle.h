/* Oracles answer membership queries: is this string in the language? An oracle remembers every
 * answer, so no query is put twice. One thread uses an oracle at a time. */
#ifndef EDUCE_ORACLE_H
#define EDUCE_ORACLE_H

#include <educe/samples.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct educe_oracle educe_oracle;

/* Callbacks set `accepted` and return EDUCE_OK. Any other status ends the call that asked, with
 * that status. The bytes of a query are followed by a zero byte. */
typedef educe_status (*educe_query_fn)(void *user, const char *bytes, size_t size, bool *accepted);
typedef educe_status (*educe_batch_fn)(void *user, const educe_string *queries, size_t count,
                                       bool *accepted);

/* Exactly one of `command`, `server`, `query` and `batch` is set. The two commands are split by
 * POSIX quoting and run without a shell, as many at once as the job has threads. */
typedef struct educe_oracle_options {
    /* Run for each query, on a new file whose path replaces {}, or else on standard input. Exit
     * status 0 accepts. Its output is discarded. */
    const char *command;
    /* Kept running. It reads one JSON string a line, and answers 1 or 0 a line. */
    const char *server;
    educe_query_fn query;
    educe_batch_fn batch; /* always called on the thread that asks */
    void *user;
    bool thread_safe; /* `query` may run on several threads at once */

    educe_encoding encoding;
    double timeout;     /* seconds for one query of a command or server; 10 by default */
    const char *suffix; /* of the file behind {}, such as ".json" */
    /* Where inputs that crash the oracle are saved. By default, a new folder in TMPDIR. */
    const char *crash_folder;

    /* A file that keeps the answers for later runs, created if it is missing. It belongs to one
     * command and encoding; that of a callback belongs to `name`, which is then required. */
    const char *cache;
    const char *name;
    uint64_t reserved[16];
} educe_oracle_options;

typedef struct educe_oracle_stats {
    uint64_t queries; /* distinct strings that reached the oracle */
    uint64_t probes;  /* those of them that only checked the oracle before learning */
    uint64_t cached;  /* distinct strings that the cache file answered instead */
    uint64_t crashes, timeouts;
    double seconds; /* spent waiting for answers */
    uint64_t reserved[8];
} educe_oracle_stats;

/* Copies the options and reads the cache. A program that cannot be found is EDUCE_BAD_ORACLE, and a
 * cache of another oracle or version is EDUCE_STALE. */
EDUCE_API EDUCE_MUST_USE educe_status educe_oracle_new(educe_job *job,
                                                       const educe_oracle_options *options,
                                                       educe_oracle **out);

/* Also stops the servers, with their children. */
EDUCE_API void educe_oracle_free(educe_oracle *oracle);

/* Answers a batch, in parallel where the oracle allows. A crash, a sanitizer's report or a time-out
 * counts as a rejection, is reported as a notice, and stays out of the cache file. An oracle that
 * cannot start or breaks the protocol is EDUCE_BAD_ORACLE, and a spent budget is EDUCE_LIMIT. After
 * a failure `accepted` is undefined, but the answers that were received are remembered. */
EDUCE_API EDUCE_MUST_USE educe_status educe_oracle_ask(educe_job *job, educe_oracle *oracle,
                                                       const educe_string *queries, size_t count,
                                                       bool *accepted);

/* From now on at most this many more queries may reach the oracle, within this many seconds. Zero
 * lifts a limit. Remembered answers are always free. */
EDUCE_API void educe_oracle_set_budget(educe_oracle *oracle, uint64_t queries, double seconds);

EDUCE_API educe_oracle_stats educe_oracle_get_stats(const educe_oracle *oracle);

#ifdef __cplusplus
}
#endif

#endif
