#include "grammar_file.h"
#include "sample_input.h"
#include "terminal.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    USUAL_COUNT = 10,
    STREAM_BUFFER = 1 << 16
};

#define NOT_GIVEN LLONG_MIN

static long long count = NOT_GIVEN, max_length = NOT_GIVEN, seed;
static int all, cover, like, near_misses, fuzz;
static char *format, *folder, *suffix;

static struct poptOption options[] = {
    {"count", 'n', POPT_ARG_LONGLONG, &count, 0, "how many strings (default: 10)", "N"},
    {"seed", 0, POPT_ARG_LONGLONG, &seed, 0, "the same seed gives the same strings (default: 0)",
     "S"},
    {"all", 0, POPT_ARG_NONE, &all, 0, "every string up to --max-length, shortest first", NULL},
    {"cover", 0, POPT_ARG_NONE, &cover, 0, "strings that use every rule, then random ones up to -n",
     NULL},
    {"like", 0, POPT_ARG_NONE, &like, 0,
     "with the names, spacing and sizes of the SAMPLES that follow, in new combinations", NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, sample_options, 0, NULL, NULL},
    {"near-misses", 0, POPT_ARG_NONE, &near_misses, 0,
     "strings one small edit outside the language", NULL},
    {"fuzz", 0, POPT_ARG_NONE, &fuzz, 0,
     "a mix of valid strings, splices and edits that covers the most of a parser", NULL},
    {"max-length", 0, POPT_ARG_LONGLONG, &max_length, 0,
     "in characters, bytes, words, nodes or constants", "N"},
    {"format", 0, POPT_ARG_STRING, &format, 0,
     "lines (the default), jsonl, or nul to end each in a zero byte", "FORMAT"},
    {"output", 'o', POPT_ARG_STRING, &folder, 0,
     "write a corpus of one file a string; files that are there stay", "FOLDER"},
    {"suffix", 0, POPT_ARG_STRING, &suffix, 0, "the ending of those files, such as .json",
     "SUFFIX"},
    POPT_TABLEEND};

typedef struct {
    educe_encoding encoding;
    char terminator;
    bool is_terminal;
    size_t written, ambiguous, last_number;
    char path[PATH_MAX];
    int failure; /* errno, for a file */
} destination;

static bool write_unlocked(void *stream, const char *bytes, size_t size) {
    return fwrite_unlocked(bytes, 1, size, stream) == size;
}

static bool write_json(void *user, const char *bytes, size_t size) {
    const destination *to = user;
    return educe_write_json_string((educe_writer){write_unlocked, stdout}, to->encoding, bytes,
                                   size) &&
           putchar_unlocked('\n') != EOF;
}

static bool write_raw(void *user, const char *bytes, size_t size) {
    destination *to = user;
    if (to->is_terminal) {
        terminal_clear_progress();
        return educe_write_printable(terminal_writer(stdout), bytes, size) && putchar('\n') != EOF;
    }
    to->ambiguous += memchr(bytes, to->terminator, size) != NULL;
    return write_unlocked(stdout, bytes, size) && putchar_unlocked(to->terminator) != EOF;
}

static FILE *create_next_file(destination *to) {
    for (;;) {
        int size = snprintf(to->path, sizeof to->path, "%s/%06zu%s", folder, ++to->last_number,
                            suffix ? suffix : "");
        errno = ENAMETOOLONG;
        FILE *file = size < (int)sizeof to->path ? fopen(to->path, "wbx") : NULL;
        if (file || errno != EEXIST)
            return file;
    }
}

static bool write_file(void *user, const char *bytes, size_t size) {
    destination *to = user;
    if (!to->written++ && mkdir(folder, 0777) != 0 && errno != EEXIST) {
        to->failure = errno;
        snprintf(to->path, sizeof to->path, "%s", folder);
        return false;
    }
    FILE *file = create_next_file(to);
    bool is_written = file && write_unlocked(file, bytes, size);
    if (file && fclose(file) == 0 && is_written)
        return true;
    to->failure = errno;
    if (file)
        unlink(to->path);
    return false;
}

static int read_settings(educe_generate_options *settings) {
    if (all + cover + near_misses + fuzz > 1)
        return report_error("choose either --all or --cover or --near-misses or --fuzz");
    if (like && (all || cover))
        return report_error("--like goes with neither --all nor --cover");
    if (all && max_length == NOT_GIVEN)
        return report_error("--all needs --max-length");
    if ((count < 0 && count != NOT_GIVEN) || (max_length < 0 && max_length != NOT_GIVEN))
        return report_error("-n and --max-length cannot be negative");
    if (folder ? format != NULL : suffix != NULL)
        return report_error("--suffix goes with -o, and --format goes without it");
    *settings = (educe_generate_options){.mode = all           ? EDUCE_GENERATE_ALL
                                                 : cover       ? EDUCE_GENERATE_COVER
                                                 : near_misses ? EDUCE_GENERATE_NEAR_MISSES
                                                 : fuzz        ? EDUCE_GENERATE_FUZZ
                                                               : EDUCE_GENERATE_RANDOM,
                                         .count = count != NOT_GIVEN ? count
                                                  : all || cover     ? 0
                                                                     : USUAL_COUNT,
                                         .seed = (uint64_t)seed,
                                         .has_max_length = max_length != NOT_GIVEN,
                                         .max_length = (uint64_t)max_length};
    return 0;
}

static int run(educe_job *job, arguments given) {
    static char buffer[STREAM_BUFFER];
    educe_generate_options settings;
    AUTO(auto_educe_grammar) educe_grammar *grammar = NULL;
    AUTO(auto_educe_samples) educe_samples *samples = NULL;
    if (!like && sample_input_given((arguments){0}))
        return report_error("--lines and --jsonl name samples, which go with --like");
    if (read_settings(&settings) ||
        (like ? grammar_file_read : grammar_file_read_last)(job, &given, &grammar) ||
        (like && sample_input_read(job, given, educe_grammar_encoding(grammar), &samples)))
        return EXIT_TROUBLE;
    destination to = {educe_grammar_encoding(grammar), '\n', .is_terminal = isatty(STDOUT_FILENO)};
    educe_writer each = {folder ? write_file : write_raw, &to};
    if (format && strcmp(format, "jsonl") == 0)
        each.write = write_json;
    else if (format && strcmp(format, "nul") == 0)
        to.terminator = '\0';
    else if (format && strcmp(format, "lines") != 0)
        return report_error("unknown format '%s': use lines, jsonl or nul", format);
    if (!to.is_terminal)
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    if ((count != 0 || cover) &&
        educe_grammar_generate_like(job, grammar, samples, &settings, each) != EDUCE_OK) {
        if (to.failure)
            return report_error("cannot write %s: %s", to.path, strerror(to.failure));
        return ferror(stdout) ? EXIT_FOUND : report_failure(job); /* main reports a bad stream */
    }
    if (folder)
        terminal_say("wrote %zu files to %s", to.written, folder);
    if (to.ambiguous)
        terminal_say("%zu of the strings contain the separator; --format jsonl keeps them apart",
                     to.ambiguous);
    return EXIT_FOUND;
}

const command grammar_generate_command = {
    .group = "grammar",
    .name = "generate",
    .rank = 30,
    .summary = "Write random strings of a grammar, all short ones, or a fuzzing corpus",
    .usage = "GRAMMAR [--like SAMPLES]",
    .example = "educe grammar generate json.grammar -n 1000 --seed 1 --format jsonl\n"
               "educe grammar generate dyck.grammar --all --max-length 8\n"
               "educe grammar generate json.grammar --like samples/ -n 3\n"
               "educe grammar generate json.grammar --fuzz --like samples/ -n 1000 -o corpus",
    .options = options,
    .run = run};
