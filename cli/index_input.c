#include "index_input.h"

static const char **index_paths;
static long long max_states;
static int block_size;

struct poptOption index_build_options[] = {
    {"max-states", 0, POPT_ARG_LONGLONG, &max_states, 0,
     "give up on an automaton of more than N states (default: a million)", "N"},
    {"block-size", 0, POPT_ARG_INT, &block_size, 0,
     "positions in a leaf of the forest, a power of two (default: about 8 KB)", "N"},
    POPT_TABLEEND};

struct poptOption index_input_options[] = {
    {"index", 0, POPT_ARG_ARGV, &index_paths, 0,
     "use this index, or one for each data file, and do not scan the data", "INDEX"},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, index_build_options, 0, NULL, NULL},
    POPT_TABLEEND};

int index_input_read_options(bool for_asking, educe_index_options *options) {
    *options = (educe_index_options){.max_states = (uint64_t)max_states,
                                     .block_size = (uint32_t)block_size,
                                     .for_asking = for_asking};
    return max_states < 0 ? report_error("--max-states cannot be negative") : 0;
}

int index_input_open(educe_job *job, const educe_rule *rule, educe_data *data, bool for_asking,
                     educe_index **index) {
    educe_index_options options;
    arguments paths = arguments_of(index_paths);
    if (index_input_read_options(for_asking, &options))
        return EXIT_TROUBLE;
    CHECK(job, paths.count ? educe_index_open(job, rule, data, paths.items, paths.count, index)
                           : educe_index_build(job, rule, data, &options, index));
    return 0;
}

static const char *learn_index_path;

struct poptOption learn_index_options[] = {
    {"index", 0, POPT_ARG_STRING, &learn_index_path, 0,
     "an index from `educe rule index --for-learn`, which spares reading the data", "INDEX"},
    POPT_TABLEEND};

bool learn_index_is_given(void) {
    return learn_index_path;
}

int learn_index_input_open(educe_job *job, educe_data *data, educe_learn_index **index) {
    if (learn_index_path)
        CHECK(job, educe_learn_index_open(job, data, learn_index_path, index));
    return 0;
}
