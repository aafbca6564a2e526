/* Puts an index together: each part of the data gets a stored segment that fits it, or a new one.
 */
#include "index/index.h"

#include "index/indexer.h"
#include "sequence/map.h"

#include <sys/stat.h>

/* A segment of an index file. */
typedef struct {
    const index_file *file;
    const region *sections;
    bool used;
    const char *refusal; /* why it did not fit a part */
} offer;

typedef VEC(offer) offer_list;

/* What was found for one part. */
typedef struct {
    offer *found;
    sequence_map_verdict verdict;
} pairing;

educe_status index_fail_disagreement(educe_job *job) {
    return job_fail(job, EDUCE_STALE, "the data does not agree with its index; build it again");
}

void educe_index_free(educe_index *index) {
    if (!index)
        return;
    letters_release(&index->letters);
    if (index->file_count)
        sequence_map_detach(index->data);
    for (size_t part = 0; index->segments && part < index->segment_count; part++)
        segment_release(&index->segments[part]);
    for (size_t file = 0; file < index->file_count; file++)
        index_file_close(&index->files[file]);
    interleaved_release(&index->interleaved);
    machine_release(&index->machine);
    free(index->files);
    free(index->segments);
    free(index->starts);
    free(index);
}

void index_release(educe_index **index) {
    educe_index_free(*index);
}

static educe_status new_index(educe_job *job, educe_data *data, size_t file_count,
                              educe_index **slot) {
    TRY(ALLOCATE(job, *slot, 1));
    educe_index *index = *slot;
    index->data = data;
    index->segment_count = sequence_part_count(data);
    TRY(ALLOCATE(job, index->segments, index->segment_count));
    TRY(ALLOCATE(job, index->starts, index->segment_count + 1));
    TRY(ALLOCATE(job, index->files, file_count));
    index->file_count = file_count;
    return EDUCE_OK;
}

/* Interleaved data has its letters worked out anew each time, so its scan only maps it. */
static educe_status compile_letters(educe_job *job, educe_index *index) {
    formula_list letters =
        index_is_interleaved(index) ? (formula_list){0} : index->machine.compiled.letters;
    return letters_compile(job, &letters, index->data, &index->letters);
}

static educe_status compile(educe_job *job, educe_index *index, const educe_rule *rule,
                            const educe_index_options *options) {
    if (options->block_size & (options->block_size - 1) || options->block_size > SEGMENT_MAX_BLOCK)
        return job_fail(job, EDUCE_BAD_INPUT, "the block size must be a power of two up to %d",
                        SEGMENT_MAX_BLOCK);
    TRY(machine_compile(job, rule, index->data, options->max_states, options->for_asking,
                        &index->machine));
    return compile_letters(job, index);
}

/* Once every part has its segment. */
static educe_status complete(educe_job *job, educe_index *index) {
    if (index_is_interleaved(index)) {
        segment_release(&index->segments[0]);
        TRY(interleaved_build(job, &index->machine, index->data, &index->interleaved,
                              &index->segments[0]));
        index->scanned = index->interleaved.count;
    }
    TRY(sequence_prepare(job, index->data));
    for (size_t part = 0; part < index->segment_count; part++)
        index->starts[part + 1] = index->starts[part] + index->segments[part].shape.positions;
    return index_positions(index) == sequence_count(index->data) ? EDUCE_OK
                                                                 : index_fail_disagreement(job);
}

educe_status educe_index_build(educe_job *job, const educe_rule *rule, educe_data *data,
                               const educe_index_options *options, educe_index **out) {
    educe_index_options chosen = options ? *options : (educe_index_options){0};
    AUTO(index_release) educe_index *index = NULL;
    TRY(new_index(job, data, 0, &index));
    TRY(compile(job, index, rule, &chosen));
    for (size_t part = 0; part < index->segment_count && !index_is_interleaved(index); part++)
        TRY(indexer_run(job, index,
                        (indexer_request){.part = part, .block_size = chosen.block_size}));
    TRY(complete(job, index));
    *out = TAKE(index);
    return EDUCE_OK;
}

static educe_status check_machine(educe_job *job, const educe_index *index,
                                  const index_file *file) {
    region own[MACHINE_SECTIONS];
    machine_sections(&index->machine, own);
    for (size_t i = 0; i < MACHINE_SECTIONS; i++) {
        const region *stored = &file->sections.items[i];
        const void *bytes;
        TRY(region_get(job, stored, 0, stored->size, &bytes));
        if (stored->size != own[i].size ||
            (own[i].size && memcmp(bytes, own[i].bytes, own[i].size) != 0))
            return job_fail_at(job, EDUCE_STALE, file->path, 0, 0,
                               "the index was built for another rule or other options than %s",
                               index->files[0].path);
    }
    return EDUCE_OK;
}

static educe_status open_file(educe_job *job, const char *path, index_file *file) {
    TRY(index_file_open(job, path, file));
    size_t count = file->sections.count;
    if (count <= MACHINE_SECTIONS || (count - MACHINE_SECTIONS) % SEGMENT_SECTIONS)
        return region_fail(job, &(region){.pages = &file->pages});
    return EDUCE_OK;
}

static educe_status collect_offers(educe_job *job, const educe_index *index, const index_file *file,
                                   offer_list *offers) {
    TRY(check_machine(job, index, file));
    for (size_t at = MACHINE_SECTIONS; at < file->sections.count; at += SEGMENT_SECTIONS)
        TRY(VEC_PUSH(job, *offers, (offer){.file = file, .sections = file->sections.items + at}));
    return EDUCE_OK;
}

/* Leaves the map of the best offer attached. Files usually come in the order of their indexes. */
static educe_status pair_part(educe_job *job, educe_data *data, size_t part, offer_list *offers,
                              pairing *best) {
    offer *tried = NULL;
    for (size_t i = 0; i < offers->count; i++) {
        sequence_map_verdict verdict;
        tried = &offers->items[(part + i) % offers->count];
        TRY(sequence_map_attach(job, data, part, &tried->sections[SEGMENT_MAP], &verdict));
        if (verdict.state == SEQUENCE_MAP_STALE)
            tried->refusal = tried->refusal && i ? tried->refusal : verdict.reason;
        else if (!best->found || verdict.state == SEQUENCE_MAP_SAME ||
                 verdict.stable > best->verdict.stable)
            *best = (pairing){tried, verdict};
        if (verdict.state == SEQUENCE_MAP_SAME)
            break;
    }
    if (best->found && best->found != tried)
        TRY(sequence_map_attach(job, data, part, &best->found->sections[SEGMENT_MAP],
                                &best->verdict));
    if (best->verdict.state == SEQUENCE_MAP_STALE)
        best->found = NULL;
    if (best->found)
        best->found->used = true;
    return EDUCE_OK;
}

static educe_status fill_part(educe_job *job, educe_index *index, const pairing *paired,
                              indexer_request request) {
    segment *made = &index->segments[request.part];
    /* A stamp that needed hashing is renewed, so that the next check is quick again. */
    if (paired->found && paired->verdict.state == SEQUENCE_MAP_SAME &&
        !(request.to_store && paired->verdict.hashed))
        return segment_load(job, paired->found->sections, made);
    segment earlier;
    if (paired->found) {
        TRY(segment_load(job, paired->found->sections, &earlier));
        request.earlier = &earlier;
        request.stable = paired->verdict.stable;
    }
    return indexer_run(job, index, request);
}

static educe_status load_machine(educe_job *job, educe_index *index, const educe_rule *rule) {
    const char *path = index->files[0].path;

    TRY(machine_load(job, index->files[0].sections.items, &index->machine));
    if (rule && strcmp(rule->canonical, index->machine.rule->canonical) != 0)
        return job_fail_at(job, EDUCE_STALE, path, 0, 0,
                           "the index belongs to another rule; build it again. Its rule is: %s",
                           index->machine.rule_text.bytes);
    if (!machine_suits(&index->machine, index->data))
        return job_fail_at(job, EDUCE_STALE, path, 0, 0,
                           "the index was built with other options, such as the unit or the "
                           "grouping; give the same ones, or build it again");
    return compile_letters(job, index);
}

/* A file without an index is expected only if every index has found its file. */
static educe_status report_gaps(educe_job *job, const educe_index *index, const offer_list *offers,
                                const pairing *pairs) {
    const offer *unused = NULL;
    for (size_t i = offers->count; i-- > 0;)
        unused = offers->items[i].used ? unused : &offers->items[i];
    for (size_t part = 0; part < index->segment_count; part++) {
        const char *name = educe_data_file_name(index->data, part);
        if (!pairs[part].found && unused)
            return job_fail_at(job, EDUCE_STALE, unused->file->path, 0, 0,
                               "the index is stale for %s: %s; build it again", name,
                               unused->refusal ? unused->refusal : "the data has changed");
        if (!pairs[part].found)
            job_notice(job, "%s has no index, so it is indexed in memory", name);
        else if (pairs[part].verdict.state == SEQUENCE_MAP_GROWN)
            job_notice(job, "%s has grown since %s was built, so the rest is indexed in memory",
                       name, pairs[part].found->file->path);
    }
    return EDUCE_OK;
}

educe_status educe_index_open(educe_job *job, const educe_rule *rule, educe_data *data,
                              const char *const *paths, size_t count, educe_index **out) {
    if (!count)
        return job_fail(job, EDUCE_BAD_INPUT, "no index file was given");
    AUTO(index_release) educe_index *index = NULL;
    TRY(new_index(job, data, count, &index));
    for (size_t file = 0; file < count; file++)
        TRY(open_file(job, paths[file], &index->files[file]));
    TRY(load_machine(job, index, rule));
    AUTO_FREE offer_list offers = {0};
    for (size_t file = 0; file < count; file++)
        TRY(collect_offers(job, index, &index->files[file], &offers));

    AUTO_FREE pairing *pairs = NULL;
    TRY(ALLOCATE(job, pairs, index->segment_count));
    for (size_t part = 0; part < index->segment_count; part++)
        TRY(pair_part(job, data, part, &offers, &pairs[part]));
    TRY(report_gaps(job, index, &offers, pairs));
    for (size_t part = 0; part < index->segment_count; part++)
        TRY(fill_part(job, index, &pairs[part], (indexer_request){.part = part}));
    TRY(complete(job, index));
    *out = TAKE(index);
    return EDUCE_OK;
}

/* An index tells what its data holds, so nobody gets to read it who may not read that. */
static mode_t choose_mode(const educe_data *data) {
    mode_t mode = 0666;
    for (size_t file = 0; file < educe_data_file_count(data); file++) {
        struct stat source;
        bool known = stat(educe_data_file_name(data, file), &source) == 0;
        mode &= 0600 | (known ? source.st_mode : 0);
    }
    return mode;
}

static educe_status offer_old_index(educe_job *job, educe_index *index, const char *path,
                                    offer_list *offers) {
    TRY(open_file(job, path, index->files));
    TRY(index_file_verify(job, index->files));
    return collect_offers(job, index, index->files, offers);
}

static educe_status save(educe_job *job, const educe_index *index, const char *path, mode_t mode,
                         uint64_t *size) {
    AUTO_FREE VEC(region) sections = {0};
    TRY(VEC_RESIZE(job, sections, MACHINE_SECTIONS));
    machine_sections(&index->machine, sections.items);
    for (size_t part = 0; part < index->segment_count; part++)
        TRY(VEC_APPEND(job, sections, index->segments[part].sections, SEGMENT_SECTIONS));
    return index_file_write(job, path, mode, sections.items, sections.count, size);
}

educe_status educe_index_write(educe_job *job, const educe_rule *rule, educe_data *data,
                               const educe_index_options *options, const char *path,
                               educe_index_summary *summary) {
    educe_index_options chosen = options ? *options : (educe_index_options){0};
    TRY(index_file_check_replaceable(job, path));
    AUTO(index_release) educe_index *index = NULL;
    TRY(new_index(job, data, 1, &index));
    TRY(compile(job, index, rule, &chosen));
    AUTO_FREE offer_list offers = {0};
    educe_status old = offer_old_index(job, index, path, &offers);
    if (old != EDUCE_STALE && old != EDUCE_IO_ERROR)
        TRY(old);

    for (size_t part = 0; part < index->segment_count; part++) {
        pairing paired = {0};
        indexer_request request = {.part = part, .block_size = chosen.block_size, .to_store = true};
        TRY(pair_part(job, data, part, &offers, &paired));
        TRY(fill_part(job, index, &paired, request));
    }
    educe_index_summary measured = educe_index_measure(index);
    TRY(save(job, index, path, choose_mode(data), &measured.bytes));
    if (summary)
        *summary = measured;
    return EDUCE_OK;
}

const educe_rule *educe_index_rule(const educe_index *index) {
    return index->machine.rule;
}

educe_index_summary educe_index_measure(const educe_index *index) {
    educe_index_summary summary = {.scanned = index->scanned,
                                   .states = index->machine.compiled.machine.state_count};
    for (size_t part = 0; part < index->segment_count; part++) {
        const segment *each = &index->segments[part];
        uint64_t bounds = each->sections[SEGMENT_ELEMENTS].size / sizeof(uint64_t);
        summary.positions += each->shape.positions;
        summary.elements = MAX(summary.elements + 1, bounds) - 1;
        summary.blocks += segment_leaf_count(each);
        summary.height = MAX(summary.height, each->shape.height);
    }
    for (size_t file = 0; file < index->file_count; file++)
        summary.bytes += index->files[file].mapped_size;
    return summary;
}
