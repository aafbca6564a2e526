#include "base/parallel.h"

#include "base/memory.h"

#include <sched.h>

typedef struct {
    parallel_task run;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
    cpu_set_t cores; /* that the caller may use */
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

static void *roam_and_work(void *argument) {
    const cpu_set_t *cores = &((worker_state *)argument)->queue->cores;
    (void)sched_setaffinity(0, sizeof *cores, cores);
    return work(argument);
}

/* The system may queue a new thread behind its busy parent for milliseconds, which is all of a
 * short job. So the thread starts on any other core, and is then free to move. */
static bool start_worker(worker_state *worker) {
    cpu_set_t others = worker->queue->cores;
    int own = sched_getcpu();
    if (own >= 0)
        CPU_CLR(own, &others);
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    bool started = CPU_COUNT(&others) &&
                   pthread_attr_setaffinity_np(&attributes, sizeof others, &others) == 0 &&
                   pthread_create(&worker->thread, &attributes, roam_and_work, worker) == 0;
    pthread_attr_destroy(&attributes);
    return started || pthread_create(&worker->thread, NULL, work, worker) == 0;
}

educe_status parallel_for(educe_job *job, size_t count, parallel_task run, void *context) {
    unsigned wanted = (unsigned)MIN(job->threads, count);
    if (wanted <= 1) {
        for (size_t task = 0; task < count; task++)
            TRY(run(job, context, 0, task));
        return EDUCE_OK;
    }
    task_queue queue = {.run = run, .context = context, .count = count};
    (void)sched_getaffinity(0, sizeof queue.cores, &queue.cores);
    AUTO_FREE worker_state *workers = NULL;
    TRY(ALLOCATE(job, workers, wanted));
    unsigned started = 0;
    for (; started < wanted; started++) {
        worker_state *worker = &workers[started];
        *worker = (worker_state){.queue = &queue, .number = started, .failed_task = SIZE_MAX};
        job_init_worker(&worker->job, job);
        if (started && !start_worker(worker))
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
