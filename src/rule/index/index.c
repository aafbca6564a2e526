/* Puts an index together: each part of the data gets a stored segment that fits it, or a new one.
 */
#include "rule/index/index.h"

#include "rule/index/indexer.h"
#include "rule/logic/rule_data.h"
#include "rule/sequence/map.h"

/* After the sections of the machine come the planes, their forest, and a segment for each part. */
enum {
    PLANES_SECTION = MACHINE_SECTIONS,
    FIRST_PART_SECTION = PLANES_SECTION + 1 + SEGMENT_SECTIONS
};

enum {
    RUN_LENGTH = 8192,
    SHORT_SPAN = 16
};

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
    for (size_t part = 0; index->parts && part < index->part_count; part++)
        segment_release(&index->parts[part]);
    for (size_t file = 0; file < index->file_count; file++)
        index_file_close(&index->files[file]);
    planes_release(&index->planes);
    machine_release(&index->machine);
    free(index->files);
    free(index->parts);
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
    index->run_length = RUN_LENGTH;
    index->short_span = SHORT_SPAN;
    index->part_count = sequence_part_count(data);
    TRY(ALLOCATE(job, index->parts, index->part_count));
    TRY(ALLOCATE(job, index->starts, index->part_count + 2));
    TRY(ALLOCATE(job, index->files, file_count));
    index->file_count = file_count;
    return EDUCE_OK;
}

/* Where planes are kept, the scan of a part only maps it. */
static educe_status compile_letters(educe_job *job, educe_index *index) {
    formula_list letters =
        index_keeps_planes(index) ? (formula_list){0} : index->machine.compiled.letters;
    return letters_compile(job, &letters, index->data, &index->letters);
}

static educe_status compile(educe_job *job, educe_index *index, const educe_rule *rule,
                            const educe_index_options *options) {
    if (options->block_size & (options->block_size - 1) || options->block_size > SEGMENT_MAX_BLOCK)
        return job_fail(job, EDUCE_BAD_INPUT, "the block size must be a power of two up to %d",
                        SEGMENT_MAX_BLOCK);
    TRY(rule_check_data(job, rule, index->data));
    TRY(machine_compile(job, rule, index->data, options->max_states, options->for_asking,
                        &index->machine));
    return compile_letters(job, index);
}

/* Planes hold for exactly the data that they were made from, with its files in the same order. */
static bool planes_still_hold(const educe_index *index, const offer_list *offers,
                              const pairing *pairs) {
    bool hold = index->file_count == 1 && offers->count == index->part_count && offers->count &&
                index->files->sections.items[PLANES_SECTION].size;
    for (size_t part = 0; hold && part < index->part_count; part++)
        hold = pairs[part].found == &offers->items[part] &&
               pairs[part].verdict.state == SEQUENCE_MAP_SAME;
    return hold;
}

/* Once every part has its segment. */
static educe_status choose_segments(educe_job *job, educe_index *index, bool stored_planes_hold) {
    index->segments = index->parts;
    index->segment_count = index->part_count;
    if (!index_keeps_planes(index))
        return EDUCE_OK;
    index->segments = &index->planes.forest;
    index->segment_count = 1;
    if (stored_planes_hold) {
        const region *stored = &index->files->sections.items[PLANES_SECTION];
        return planes_load(job, &index->machine, stored, stored + 1, &index->planes);
    }
    TRY(planes_build(job, &index->machine, index->data, &index->planes));
    index->scanned = index->planes.forest.shape.positions;
    return EDUCE_OK;
}

static educe_status complete(educe_job *job, educe_index *index, bool stored_planes_hold) {
    TRY(choose_segments(job, index, stored_planes_hold));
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
    for (size_t part = 0; part < index->part_count && !index_keeps_planes(index); part++)
        TRY(indexer_run(job, index,
                        (indexer_request){.part = part, .block_size = chosen.block_size}));
    TRY(complete(job, index, false));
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

/* Format 1 has no gauges and no planes. */
static educe_status add_missing_sections(educe_job *job, index_file *file) {
    size_t missing = FIRST_PART_SECTION - MACHINE_GAUGES;
    size_t later = file->sections.count - MACHINE_GAUGES;
    TRY(VEC_RESIZE(job, file->sections, file->sections.count + missing));
    region *gap = file->sections.items + MACHINE_GAUGES;
    memmove(gap + missing, gap, later * sizeof *gap);
    for (size_t i = 0; i < missing; i++)
        gap[i] = (region){file->pages.bytes, 0, &file->pages};
    return EDUCE_OK;
}

static educe_status open_file(educe_job *job, const char *path, index_file *file) {
    TRY(index_file_open(job, path, file));
    bool for_learning;
    TRY(index_file_is_for_learning(job, file, &for_learning));
    if (for_learning)
        return job_fail_at(job, EDUCE_STALE, path, 0, 0,
                           "this index is for learning; a fit needs one of its rule");
    if (file->version == 1 && file->sections.count > MACHINE_GAUGES)
        TRY(add_missing_sections(job, file));
    size_t count = file->sections.count;
    if (count <= FIRST_PART_SECTION || (count - FIRST_PART_SECTION) % SEGMENT_SECTIONS)
        return region_fail(job, &(region){.pages = &file->pages});
    return EDUCE_OK;
}

static educe_status collect_offers(educe_job *job, const educe_index *index, const index_file *file,
                                   offer_list *offers) {
    TRY(check_machine(job, index, file));
    for (size_t at = FIRST_PART_SECTION; at < file->sections.count; at += SEGMENT_SECTIONS)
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
    segment *made = &index->parts[request.part];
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
    AUTO(rule_data_release) educe_data *reopened = NULL;
    if (rule)
        TRY(rule_reopen_data(job, rule, NULL, &(educe_data *){index->data}, &reopened));
    if (reopened)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "the data was opened without the options on the rule's `data` line");
    TRY(machine_load(job, index->files[0].sections.items, &index->machine));
    if (rule && strcmp(rule->canonical, index->machine.rule->canonical) != 0)
        return job_fail_at(job, EDUCE_STALE, path, 0, 0,
                           "the index belongs to another rule; build it again. Its rule is: %s",
                           index->machine.rule_text.bytes);
    if (!machine_suits(&index->machine, index->data))
        return job_fail_at(job, EDUCE_STALE, path, 0, 0,
                           "the index was built with other options, such as the unit or the "
                           "grouping; give the same ones, or build it again");
    return EDUCE_OK;
}

/* A file without an index is expected only if every index has found its file. */
static educe_status report_gaps(educe_job *job, const educe_index *index, const offer_list *offers,
                                const pairing *pairs) {
    const offer *unused = NULL;
    for (size_t i = offers->count; i-- > 0;)
        unused = offers->items[i].used ? unused : &offers->items[i];
    for (size_t part = 0; part < index->part_count; part++) {
        const char *name = educe_data_file_name(index->data, part);
        if (!pairs[part].found && unused)
            return job_fail_at(job, EDUCE_STALE, unused->file->path, 0, 0,
                               "the index is stale for %s: %s; build it again", name,
                               unused->refusal ? unused->refusal : "the data has changed");
        if (!pairs[part].found)
            job_notice(job, "%s has no index, so it is indexed in memory", name);
        else if (pairs[part].verdict.state == SEQUENCE_MAP_GROWN)
            job_notice(job, "%s has grown since %s was built, so %s is indexed in memory", name,
                       pairs[part].found->file->path,
                       index_keeps_planes(index) || !pairs[part].verdict.stable ? "it"
                                                                                : "the rest");
    }
    return EDUCE_OK;
}

/* Format 1 dates from when words, lines and cells were read and tested differently, and format 2
 * from when fewer spellings were numbers and times. */
static educe_status is_outdated(educe_job *job, const educe_index *index, const index_file *file,
                                bool *outdated) {
    educe_unit unit = educe_data_get_unit(index->data);
    bool items = unit != EDUCE_UNIT_BYTE && unit != EDUCE_UNIT_CHAR && unit != EDUCE_UNIT_BASE;
    *outdated = file->version == 1 ? items || sequence_is_rearranged(index->data)
                                   : file->version == 2 && items && index_keeps_planes(index);
    if (*outdated || file->version > 2 || (file->version == 2 && !items))
        return EDUCE_OK;
    const formula_list *letters = &index->machine.compiled.letters;
    AUTO(window_program_release) window_program windows = {0};
    TRY(window_compile(job, letters->items, letters->count, &windows));
    for (size_t i = 0; i < windows.test_count; i++)
        *outdated |= windows.tests[i].kind == LETTER_NUMBER ||
                     (windows.tests[i].kind == LETTER_REGEX && file->version == 1);
    return EDUCE_OK;
}

/* Only its rule and its options are of use. */
static educe_status rebuild(educe_job *job, const educe_index *old, const index_file *file,
                            educe_index **out) {
    job_notice(job,
               "%s is from an earlier educe, which read such data differently, so the data is "
               "indexed in memory; build the index again to make this quick",
               file->path);
    const index_machine *machine = &old->machine;
    educe_index_options options = {
        .max_states = MAX(machine->compiled.machine.state_count, EDUCE_DEFAULT_MAX_STATES),
        .for_asking = machine->shape.placeable & machine_instances(machine)};
    return educe_index_build(job, machine->rule, old->data, &options, out);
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
    for (size_t file = 0; file < count; file++) {
        bool outdated;
        TRY(is_outdated(job, index, &index->files[file], &outdated));
        if (outdated)
            return rebuild(job, index, &index->files[file], out);
    }
    AUTO_FREE offer_list offers = {0};
    for (size_t file = 0; file < count; file++)
        TRY(collect_offers(job, index, &index->files[file], &offers));

    AUTO_FREE pairing *pairs = NULL;
    TRY(ALLOCATE(job, pairs, index->part_count));
    for (size_t part = 0; part < index->part_count; part++)
        TRY(pair_part(job, data, part, &offers, &pairs[part]));
    TRY(report_gaps(job, index, &offers, pairs));
    /* Only now, since the maps know the data's fields and number styles without a pass. */
    TRY(compile_letters(job, index));
    if (index_keeps_planes(index) && count > 1)
        job_notice(job, "this rule looks across files, so they are scanned again; one index for "
                        "all of them avoids that");
    for (size_t part = 0; part < index->part_count; part++)
        TRY(fill_part(job, index, &pairs[part], (indexer_request){.part = part}));
    TRY(complete(job, index, planes_still_hold(index, &offers, pairs)));
    *out = TAKE(index);
    return EDUCE_OK;
}

static educe_status offer_old_index(educe_job *job, educe_index *index, const char *path,
                                    offer_list *offers) {
    TRY(open_file(job, path, index->files));
    bool outdated;
    TRY(is_outdated(job, index, index->files, &outdated));
    if (outdated)
        return EDUCE_OK;
    TRY(index_file_verify(job, index->files));
    return collect_offers(job, index, index->files, offers);
}

static educe_status save(educe_job *job, const educe_index *index, const char *path, mode_t mode,
                         uint64_t *size) {
    AUTO_FREE VEC(region) sections = {0};
    TRY(VEC_RESIZE(job, sections, MACHINE_SECTIONS));
    machine_sections(&index->machine, sections.items);
    TRY(VEC_PUSH(job, sections, index->planes.words));
    TRY(VEC_APPEND(job, sections, index->planes.forest.sections, SEGMENT_SECTIONS));
    for (size_t part = 0; part < index->part_count; part++)
        TRY(VEC_APPEND(job, sections, index->parts[part].sections, SEGMENT_SECTIONS));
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

    AUTO_FREE pairing *pairs = NULL;
    TRY(ALLOCATE(job, pairs, index->part_count));
    for (size_t part = 0; part < index->part_count; part++) {
        indexer_request request = {.part = part, .block_size = chosen.block_size, .to_store = true};
        TRY(pair_part(job, data, part, &offers, &pairs[part]));
        TRY(fill_part(job, index, &pairs[part], request));
    }
    TRY(choose_segments(job, index, planes_still_hold(index, &offers, pairs)));
    educe_index_summary measured = educe_index_measure(index);
    TRY(save(job, index, path, index_file_mode(data), &measured.bytes));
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
