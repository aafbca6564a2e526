#include "base/parallel.h"

#include "base/memory.h"

typedef struct {
    parallel_task run;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
} task_queue;

typedef struct {
    task_queue *queue;
    educe_job job;
    pthread_t thread;
    unsigned number;
    size_t failed_task;
} worker_state;

static void *work(void *argument) {
    worker_state *worker = argument;
    task_queue *queue = worker->queue;
    while (!atomic_load(&queue->failed)) {
        size_t task = atomic_fetch_add(&queue->next, 1);
        if (task >= queue->count)
            break;
        educe_status status = queue->run(&worker->job, queue->context, worker->number, task);
        if (status != EDUCE_OK) {
            worker->job.error.status = status;
            worker->failed_task = task;
            atomic_store(&queue->failed, true);
        }
    }
    return NULL;
}

educe_status parallel_for(educe_job *job, size_t count, parallel_task run, void *context) {
    unsigned wanted = (unsigned)MIN(job->threads, count);
    if (wanted <= 1) {
        for (size_t task = 0; task < count; task++)
            TRY(run(job, context, 0, task));
        return EDUCE_OK;
    }
    task_queue queue = {.run = run, .context = context, .count = count};
    AUTO_FREE worker_state *workers = NULL;
    TRY(ALLOCATE(job, workers, wanted));
    unsigned started = 0;
    for (; started < wanted; started++) {
        worker_state *worker = &workers[started];
        *worker = (worker_state){.queue = &queue, .number = started, .failed_task = SIZE_MAX};
        job_init_worker(&worker->job, job);
        if (started && pthread_create(&worker->thread, NULL, work, worker) != 0)
            break;
    }
    workers[0].job.progress = job->progress;
    workers[0].job.progress_user = job->progress_user;
    workers[0].job.next_progress = job->next_progress;
    work(&workers[0]);
    job->next_progress = workers[0].job.next_progress;

    const worker_state *first_failed = &workers[0];
    for (unsigned i = 1; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        if (workers[i].failed_task < first_failed->failed_task)
            first_failed = &workers[i];
    }
    if (first_failed->failed_task == SIZE_MAX)
        return EDUCE_OK;
    job->error = first_failed->job.error;
    return job->error.status;
}
