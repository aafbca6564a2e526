#include "rule/sequence/input/follow.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool was_truncated(const seq_follower *follower) {
    uint8_t now[SEQ_FOLLOW_TAIL];
    size_t size = follower->tail_size;
    return size &&
           (pread(follower->fd, now, size, (off_t)(follower->offset - size)) != (ssize_t)size ||
            memcmp(now, follower->tail, size) != 0);
}

/* A program writes to the old file until it opens the new one, so that counts only once it has
 * content. Returns its descriptor, or -1. */
static int open_successor(const seq_follower *follower) {
    struct stat ours, named;
    bool replaced = fstat(follower->fd, &ours) == 0 && stat(follower->path, &named) == 0 &&
                    (ours.st_ino != named.st_ino || ours.st_dev != named.st_dev) &&
                    S_ISREG(named.st_mode) && named.st_size > 0;
    return replaced ? open(follower->path, O_RDONLY | O_CLOEXEC) : -1;
}

static void move_past(seq_follower *follower, const uint8_t *bytes, size_t size) {
    size_t added = MIN(size, (size_t)SEQ_FOLLOW_TAIL);
    size_t kept = MIN(follower->tail_size, SEQ_FOLLOW_TAIL - added);
    memmove(follower->tail, follower->tail + follower->tail_size - kept, kept);
    memcpy(follower->tail + kept, bytes + size - added, added);
    follower->tail_size = kept + added;
    follower->offset += size;
}

/* As a header does whose columns have changed places. */
static bool has_same_bytes(const uint8_t *start, const vec_u8 *prologue) {
    ptrdiff_t surplus[256] = {0};
    for (size_t i = 0; i < prologue->count; i++) {
        surplus[start[i]]++;
        surplus[prologue->items[i]]--;
    }
    for (size_t byte = 0; byte < COUNT_OF(surplus); byte++)
        if (surplus[byte])
            return false;
    return true;
}

/* `waits` is set while the file is too short to tell. */
static educe_status skip_prologue(educe_job *job, seq_follower *follower, bool *waits) {
    const vec_u8 *prologue = &follower->prologue;
    AUTO_FREE uint8_t *start = NULL;
    TRY(ALLOCATE(job, start, prologue->count));
    ssize_t got = pread(follower->fd, start, prologue->count, 0);
    bool agrees = got >= 0 && memcmp(start, prologue->items, (size_t)got) == 0;
    *waits = agrees && (size_t)got < prologue->count;
    if (!agrees && has_same_bytes(start, prologue))
        return job_fail_at(job, EDUCE_BAD_INPUT, follower->path, 1, 0,
                           "the new file has its columns in another order; start again on it");
    if (agrees && !*waits)
        move_past(follower, start, prologue->count);
    return EDUCE_OK;
}

static educe_status read_on(educe_job *job, seq_follower *follower, uint8_t *bytes, size_t size,
                            size_t *got) {
    bool waits = false;
    if (!follower->offset && follower->prologue.count)
        TRY(skip_prologue(job, follower, &waits));
    ssize_t read = waits ? 0 : pread(follower->fd, bytes, size, (off_t)follower->offset);
    if (read < 0)
        return job_fail_errno(job, "read", follower->path);
    *got = (size_t)read;
    move_past(follower, bytes, *got);
    if (*got)
        follower->line_open = bytes[*got - 1] != '\n';
    return EDUCE_OK;
}

educe_status seq_follow(educe_job *job, seq_follower *follower, uint8_t *bytes, size_t size,
                        size_t *got) {
    *got = 0;
    if (!was_truncated(follower)) {
        /* Looked for first, so that nothing written before it came can be missed. */
        int successor = open_successor(follower);
        educe_status status = read_on(job, follower, bytes, size, got);
        bool stays = status != EDUCE_OK || *got || successor < 0;
        if (successor >= 0)
            close(stays ? successor : follower->fd);
        if (stays)
            return status;
        follower->fd = successor;
    }
    follower->offset = follower->tail_size = 0;
    if (!follower->line_open)
        return read_on(job, follower, bytes, size, got);
    follower->line_open = false;
    bytes[(*got)++] = '\n';
    return EDUCE_OK;
}

void seq_follower_free(seq_follower *follower) {
    if (!follower)
        return;
    if (follower->fd >= 0)
        close(follower->fd);
    free(follower->prologue.items);
    free(follower);
}
