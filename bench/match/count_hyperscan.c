/* count_hyperscan PATTERN FILE prints at how many offsets a match ends, and the seconds that it
 * took to map and scan the file. Compiling the pattern is not timed. */
#include <fcntl.h>
#include <hs.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

static int count_match(unsigned id, unsigned long long from, unsigned long long to, unsigned flags,
                       void *count) {
    (void)id, (void)from, (void)to, (void)flags;
    ++*(unsigned long long *)count;
    return 0;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int fail(const char *message) {
    fprintf(stderr, "count_hyperscan: %s\n", message);
    return 2;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return fail("usage: count_hyperscan PATTERN FILE");
    hs_database_t *database;
    hs_compile_error_t *error;
    hs_scratch_t *scratch = NULL;
    if (hs_compile(argv[1], HS_FLAG_DOTALL, HS_MODE_BLOCK, NULL, &database, &error) != HS_SUCCESS)
        return fail(error->message);
    if (hs_alloc_scratch(database, &scratch) != HS_SUCCESS)
        return fail("out of memory");

    double start = seconds();
    int fd = open(argv[2], O_RDONLY);
    struct stat file;
    if (fd < 0 || fstat(fd, &file) != 0 || file.st_size > UINT_MAX)
        return fail("the file cannot be read, or has 4 GiB or more");
    const char *text = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
    unsigned long long count = 0;
    if (text == MAP_FAILED || hs_scan(database, text, (unsigned)file.st_size, 0, scratch,
                                      count_match, &count) != HS_SUCCESS)
        return fail("the scan failed");
    printf("%llu %f\n", count, seconds() - start);
    hs_free_scratch(scratch);
    hs_free_database(database);
    return 0;
}
