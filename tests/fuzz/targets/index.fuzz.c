/* The index loader and a fit on what it loads. The input is a list of edits to the sections of a
 * sound index, which is then written with right checksums, so that the checks behind those run. */
#include "rule/index/index.h"
#include "base/file.h"

#include <educe/fit.h>
#include <stdio.h>
#include <unistd.h>

static const char RULE[] =
    "rule(x; y) = y - 1 is 'C' and x > y and count of 'A' before x mod 3 = 1";
static const char LABELS[] = "one:5\t0\none:300\t1\ntwo:77\t0\ntwo:400\t1\n";
static const char *const DATA = "data.fa", *const EDITED = "edited";

typedef struct {
    uint8_t section, value;
    uint16_t offset;
} edit;

static educe_job *job;
static educe_labels *labels;
static index_file sound;

/* Waiting for the disk would take most of each run. */
int fdatasync(int fildes) {
    (void)fildes;
    return 0;
}

static educe_status write_sound_index(void) {
    AUTO_FREE text_buffer fasta = {0};
    for (uint64_t i = 0; i < 1000; i++)
        text_format(&fasta, "%s%c",
                    i == 0     ? ">one\n"
                    : i == 500 ? "\n>two\n"
                               : "",
                    "ACGT"[hash_u64(i) % 4]);
    TRY(educe_save(job, DATA, fasta.bytes, fasta.size));
    TRY(educe_labels_new(job, &labels));
    TRY(educe_labels_add_text(job, labels, LABELS, strlen(LABELS), NULL, NULL));
    AUTO(rule_release) educe_rule *rule = NULL;
    educe_data *data;
    TRY(educe_rule_parse(job, RULE, strlen(RULE), NULL, &rule));
    TRY(educe_data_open(job, &DATA, 1, NULL, &data));
    TRY(educe_index_write(job, rule, data, &(educe_index_options){.block_size = 8}, "sound", NULL));
    educe_data_free(data);
    return index_file_open(job, "sound", &sound);
}

static educe_status write_edited(const uint8_t *input, size_t size) {
    AUTO(arena_release) arena pool = {0};
    region *sections;
    TRY(ARENA_DUPLICATE(job, &pool, sections, sound.sections.items, sound.sections.count));
    for (region *each = sections; each < sections + sound.sections.count; each++) {
        each->pages = NULL;
        TRY(ARENA_DUPLICATE(job, &pool, each->bytes, each->bytes, each->size));
    }
    for (edit next; size >= sizeof next; input += sizeof next, size -= sizeof next) {
        memcpy(&next, input, sizeof next);
        region *edited = &sections[next.section % 128 % sound.sections.count];
        if (edited->size && next.section < 128)
            ((uint8_t *)edited->bytes)[next.offset % edited->size] = next.value;
        else
            edited->size = MIN(edited->size, next.offset);
    }
    uint64_t written;
    return index_file_write(job, EDITED, 0600, sections, sound.sections.count, &written);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
    if (!job && (!(job = educe_job_new()) || write_sound_index() != EDUCE_OK))
        abort();
    educe_data *data;
    if (write_edited(input, size) != EDUCE_OK ||
        educe_data_open(job, &DATA, 1, NULL, &data) != EDUCE_OK)
        abort();
    educe_index *index = NULL;
    educe_fit_result *fit = NULL;
    if (educe_index_open(job, NULL, data, &EDITED, 1, &index) == EDUCE_OK &&
        educe_fit(job, index, labels, NULL, &fit) == EDUCE_OK)
        educe_fit_result_free(fit);
    educe_index_free(index);
    educe_data_free(data);
    return 0;
}
