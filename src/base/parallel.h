/* Threads. They live only for one call, so that a process may fork between calls. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include "base/job.h"

/* `job` is the worker's own, and `worker` is below the caller's job->threads. Worker 0 is the
 * calling thread, and the only one whose job reports progress. */
typedef educe_status (*parallel_task)(educe_job *job, void *context, unsigned worker, size_t task);

/* Starts the tasks 0 to count - 1 in order. After a failure no more are started, and the failure
 * of the lowest task is returned. If threads cannot be had, fewer do the work. */
MUST_USE educe_status parallel_for(educe_job *job, size_t count, parallel_task run, void *context);

#endif
