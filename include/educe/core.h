/* What every part of educe shares: jobs, errors and output.
 *
 * Unless a function says otherwise:
 * - Arguments are borrowed for the call. An object returned through a last `out` argument belongs
 *   to the caller, who releases it with its `_free` function. Those accept NULL.
 * - A call that fails leaves `out` NULL or untouched, and describes the failure in its job.
 * - Objects behind a `const` pointer may be used by any number of threads at once.
 * - An options struct that is all zero, or a NULL pointer to one, asks for the defaults.
 * - The library never prints, exits, handles signals or keeps mutable globals.
 *
 * A compiled program works with every later library of the same soname:
 * - Options, and results that the caller has room for, end in `reserved`. New fields take their
 *   place from it, and zero is their default. So start from `{0}` or from named initialisers.
 * - A result that the library hands over by a pointer to one struct may grow at its end. Do not
 *   make one yourself.
 * - Other structs, such as the elements of arrays, never change. Enums may gain values at the end.
 *
 * A function is named educe_TYPE_WHAT, after the type that it works on or makes: educe_rule_score,
 * educe_mutator_new. WHAT is a verb for work, and a noun or a question for a mere look. A few names
 * of the first version differ, and they stay. */
#ifndef EDUCE_CORE_H
#define EDUCE_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EDUCE_API __attribute__((visibility("default")))
#define EDUCE_MUST_USE __attribute__((warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum educe_status {
    EDUCE_OK = 0,
    EDUCE_BAD_INPUT, /* a rule, grammar, label, option or data file is wrong */
    EDUCE_IO_ERROR,  /* the system refused a read or a write */
    EDUCE_NO_MEMORY, /* an allocation failed */
    EDUCE_LIMIT,     /* a stated limit or budget was reached */
    EDUCE_CANCELLED, /* educe_job_cancel was called, or a callback asked to stop */
    EDUCE_STALE,     /* an index or cache is damaged, or belongs to other input */
    EDUCE_BAD_ORACLE /* an oracle cannot start or cannot be trusted */
} educe_status;

typedef struct educe_error {
    educe_status status;
    uint64_t line;      /* from 1; 0 if the failure has no place */
    uint64_t column;    /* in characters, from 1; 0 if unknown */
    char message[1024]; /* begins with "file:line:column: " as far as those are known */
} educe_error;

/* A job carries the settings of a series of calls, and the last failure among them. One thread
 * uses it at a time; only educe_job_cancel may be called meanwhile. */
typedef struct educe_job educe_job;

/* `total` is 0 when unknown. Called on the thread that made the call, about ten times a second.
 * Returning false cancels the job. */
typedef bool (*educe_progress_fn)(void *user, const char *stage, uint64_t done, uint64_t total);

/* Receives things that the user should know and that are not failures. Calls never overlap, but
 * may come from a worker thread. */
typedef void (*educe_notice_fn)(void *user, const char *message);

/* Where output of any size goes. `write` returns false to stop the call with EDUCE_CANCELLED. */
typedef struct educe_writer {
    bool (*write)(void *user, const char *bytes, size_t size);
    void *user;
} educe_writer;

/* The version, such as "1.2.3". The text is static. */
EDUCE_API const char *educe_version(void);

/* A job that uses every available core, or NULL without memory. The environment variable
 * EDUCE_KERNELS (`portable` or `avx2`) caps the vector instructions that it uses. */
EDUCE_API educe_job *educe_job_new(void);
EDUCE_API void educe_job_free(educe_job *job);

/* Caps the threads of later calls. 0 stands for every available core. */
EDUCE_API void educe_job_set_threads(educe_job *job, unsigned threads);
EDUCE_API void educe_job_set_progress(educe_job *job, educe_progress_fn progress, void *user);
EDUCE_API void educe_job_set_notice(educe_job *job, educe_notice_fn notice, void *user);

/* Stops the running call soon, and all later ones. Safe from any thread or a signal handler. */
EDUCE_API void educe_job_cancel(educe_job *job);

/* The last failure. It belongs to the job, and the next failure overwrites it. */
EDUCE_API const educe_error *educe_job_error(const educe_job *job);

/* Releases text or an array that the library returned as plain memory. */
EDUCE_API void educe_free(void *memory);

/* Whether saving at `output` would replace the file `input`, under whatever name, or would make it.
 * An `input` of "-" is standard input. */
EDUCE_API bool educe_would_replace(const char *output, const char *input);

/* Replaces the file at `path` in one step: after a crash or a full disk it is either as it was or
 * complete. Wherever the library saves, "-" and names such as /dev/stdout stand for the open
 * descriptor, which is written at its present place. */
EDUCE_API EDUCE_MUST_USE educe_status educe_save(educe_job *job, const char *path,
                                                 const void *bytes, size_t size);

/* The index of the candidate that `word` is most likely a misspelling of, or -1. */
EDUCE_API int educe_suggest(const char *word, const char *const *candidates, size_t count);

/* Writes the bytes so that they are safe on a terminal: control characters other than the tab, and
 * bytes that are not UTF-8, become \xHH. Returns false if the writer does. */
EDUCE_API bool educe_write_printable(educe_writer writer, const char *bytes, size_t size);

#ifdef __cplusplus
}
#endif

#endif
