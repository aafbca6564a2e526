#include "oracle_input.h"

#include <ctype.h>
#include <string.h>

static educe_oracle_options given;

struct poptOption oracle_options[] = {
    {"oracle", 0, POPT_ARG_STRING, &given.command, 0,
     "run this for each query, on the file {} or else on standard input; exit status 0 accepts",
     "COMMAND"},
    {"oracle-server", 0, POPT_ARG_STRING, &given.server, 0,
     "keep this running; it reads one JSON string a line and answers 1 or 0", "COMMAND"},
    {"oracle-timeout", 0, POPT_ARG_DOUBLE, &given.timeout, 0,
     "stop a query after this long (default: 10)", "SECONDS"},
    {"oracle-suffix", 0, POPT_ARG_STRING, &given.suffix, 0,
     "end the name of the file {} so (default: as most samples' names)", ".EXT"},
    {"cache", 0, POPT_ARG_STRING, &given.cache, 0,
     "keep the oracle's answers here, so that a run can resume", "FILE"},
    {"crashes", 0, POPT_ARG_STRING, &given.crash_folder, 0,
     "save inputs that crash or hang the oracle here (default: educe-crashes)", "FOLDER"},
    POPT_TABLEEND};

/* Only letters and digits are taken, since the oracle may hand the name to a shell of its own. */
static const char *suffix_of(const educe_samples *samples, size_t index) {
    educe_sample_origin origin = educe_samples_origin(samples, index);
    const char *dot = origin.line ? NULL : strrchr(origin.file, '.');
    for (const char *at = dot; at && *++at;)
        if (!isalnum((unsigned char)*at))
            return "";
    return dot ? dot : "";
}

/* The one that over half of the samples have, if there is one (Boyer and Moore's vote). */
static const char *usual_suffix(const educe_samples *samples) {
    const char *leader = NULL;
    for (size_t i = 0, lead = 0; i < educe_samples_count(samples); i++) {
        const char *suffix = suffix_of(samples, i);
        leader = lead ? leader : suffix;
        lead = strcmp(suffix, leader) == 0 ? lead + 1 : lead - 1;
    }
    return leader;
}

int oracle_input_open(educe_job *job, const educe_samples *samples, educe_oracle **out) {
    if (given.command && given.server)
        return report_error("give --oracle or --oracle-server, not both");
    if (!given.command && !given.server)
        return given.cache ? report_error("--cache needs --oracle or --oracle-server") : 0;
    educe_oracle_options options = given;
    options.encoding = educe_samples_encoding(samples);
    if (!options.suffix)
        options.suffix = usual_suffix(samples);
    if (!options.crash_folder)
        options.crash_folder = "educe-crashes";
    CHECK(job, educe_oracle_new(job, &options, out));
    return 0;
}
