#include "grammar_file.h"
#include "oracle_input.h"
#include "sample_input.h"
#include "terminal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

DEFINE_AUTO(educe_checker)
DEFINE_AUTO(educe_disagreements)

enum {
    BATCH_INPUTS = 2048
};

static int with_trees, as_json;
static long long generated, seed;

static struct poptOption options[] = {
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, sample_options, 0, NULL, NULL},
    {"tree", 0, POPT_ARG_NONE, &with_trees, 0, "show a parse tree of each accepted input", NULL},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print the verdicts as one JSON object", NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, oracle_options, 0, NULL, NULL},
    {"count", 'n', POPT_ARG_LONGLONG, &generated, 0,
     "put so many generated strings and near misses to the oracle (default: 2000)", "N"},
    {"seed", 0, POPT_ARG_LONGLONG, &seed, 0, "the same seed gives the same strings (default: 0)",
     "S"},
    POPT_TABLEEND};

static void print_safely(const char *text) {
    educe_write_printable(terminal_writer(stdout), text, strlen(text));
}

static void print_verdict(educe_sample_origin origin, const educe_verdict *verdict,
                          const char *tree) {
    fputs(verdict->accepted ? "accept\t" : "reject\t", stdout);
    print_safely(origin.file);
    if (origin.line)
        printf(":%" PRIu64, origin.line);
    if (tree)
        printf("\t%s", tree);
    if (!verdict->accepted) {
        if (!origin.line)
            printf(":%" PRIu64 ":%" PRIu64 ": ", verdict->line, verdict->column);
        else if (verdict->line > 1)
            printf(": at line %" PRIu64 ", column %" PRIu64 ": ", verdict->line, verdict->column);
        else
            printf(": at column %" PRIu64 ": ", verdict->column);
        print_safely(verdict->reason);
    }
    putchar('\n');
}

static json_t *json_verdict(educe_sample_origin origin, const educe_verdict *verdict,
                            const char *tree) {
    json_t *failure = NULL;
    if (!verdict->accepted)
        failure = json_pack("{sIsIsIso}", "offset", (json_int_t)verdict->offset, "line",
                            (json_int_t)verdict->line, "column", (json_int_t)verdict->column,
                            "reason", terminal_json_text(verdict->reason, strlen(verdict->reason)));
    return json_pack("{sbsoso*so*ss*}", "accepted", verdict->accepted, "file",
                     terminal_json_text(origin.file, strlen(origin.file)), "line",
                     origin.line ? json_integer((json_int_t)origin.line) : NULL, "failure", failure,
                     "tree", tree);
}

/* Checks the inputs from `first` on, and reports those that were done even after a failure. */
static int check_batch(educe_job *job, educe_checker *checker, const educe_samples *samples,
                       size_t first, json_t *listed, size_t *accepted) {
    static educe_string inputs[BATCH_INPUTS];
    static educe_verdict verdicts[BATCH_INPUTS];
    static char *trees[BATCH_INPUTS];
    size_t count = 0, done;
    for (; count < BATCH_INPUTS && first + count < educe_samples_count(samples); count++)
        inputs[count] = educe_samples_get(samples, first + count);
    educe_status status = educe_checker_check_all(job, checker, inputs, count, verdicts,
                                                  with_trees ? trees : NULL, &done);
    terminal_clear_progress();
    bool is_lost = false;
    for (size_t i = 0; i < done; i++) {
        educe_sample_origin origin = educe_samples_origin(samples, first + i);
        *accepted += verdicts[i].accepted;
        if (as_json)
            is_lost |=
                json_array_append_new(listed, json_verdict(origin, &verdicts[i], trees[i])) != 0;
        else
            print_verdict(origin, &verdicts[i], trees[i]);
        educe_free(trees[i]);
    }
    CHECK(job, status);
    return is_lost ? report_error("out of memory") : 0;
}

static int check_all(educe_job *job, educe_checker *checker, const educe_samples *samples) {
    json_auto_t *verdicts = json_array();
    size_t count = educe_samples_count(samples), accepted = 0;
    for (size_t first = 0; first < count && !ferror(stdout); first += BATCH_INPUTS)
        if (check_batch(job, checker, samples, first, verdicts, &accepted))
            return EXIT_TROUBLE;
    if (as_json &&
        terminal_print_json(json_pack("{sIsIsO}", "accepted", (json_int_t)accepted, "rejected",
                                      (json_int_t)(count - accepted), "inputs", verdicts)))
        return EXIT_TROUBLE;
    return accepted == count ? EXIT_FOUND : EXIT_NOTHING;
}

/* In JSON the byte b is U+00bb, as everywhere. */
static json_t *json_input(educe_encoding encoding, const educe_disagreement *found) {
    char *quoted = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&quoted, &size);
    bool is_whole = memory && educe_write_json_string(terminal_writer(memory), encoding,
                                                      found->bytes, found->size);
    is_whole &= memory && fclose(memory) == 0;
    json_t *input =
        is_whole ? json_loadb(quoted, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL) : NULL;
    free(quoted);
    return input;
}

static int print_json_disagreements(educe_encoding encoding, const educe_disagreements *found) {
    json_auto_t *smallest = json_array();
    for (const educe_disagreement *each = found->smallest; each < found->smallest + found->count;
         each++)
        if (json_array_append_new(
                smallest, json_pack("{sosbsb}", "input", json_input(encoding, each), "grammar",
                                    each->in_grammar, "oracle", !each->in_grammar)))
            return report_error("out of memory");
    return terminal_print_json(
        json_pack("{sIsIsIsIsO}", "members", (json_int_t)found->members, "others",
                  (json_int_t)found->others, "only_grammar", (json_int_t)found->only_grammar,
                  "only_oracle", (json_int_t)found->only_oracle, "disagreements", smallest));
}

static void print_disagreements(educe_encoding encoding, const educe_disagreements *found) {
    for (const educe_disagreement *each = found->smallest; each < found->smallest + found->count;
         each++) {
        printf("only the %s accepts\t", each->in_grammar ? "grammar" : "oracle");
        educe_write_json_string(terminal_writer(stdout), encoding, each->bytes, each->size);
        putchar('\n');
    }
    fflush(stdout);
    terminal_say("the oracle rejects %" PRIu64 " of %" PRIu64
                 " strings of the grammar, and accepts %" PRIu64 " of %" PRIu64 " others",
                 found->only_grammar, found->members, found->only_oracle, found->others);
}

static int check_oracle(educe_job *job, const educe_grammar *grammar, educe_oracle *oracle,
                        const educe_samples *samples) {
    if (with_trees)
        return report_error("--tree does not go with an oracle");
    if (generated < 0)
        return report_error("-n cannot be negative");
    AUTO(auto_educe_disagreements) educe_disagreements *found = NULL;
    educe_check_oracle_options settings = {(uint64_t)generated, (uint64_t)seed, .samples = samples};
    CHECK(job, educe_grammar_check_oracle(job, grammar, oracle, &settings, &found));
    terminal_clear_progress();
    if (!as_json)
        print_disagreements(educe_grammar_encoding(grammar), found);
    else if (print_json_disagreements(educe_grammar_encoding(grammar), found))
        return EXIT_TROUBLE;
    return found->count ? EXIT_NOTHING : EXIT_FOUND;
}

static int run(educe_job *job, arguments given) {
    AUTO(auto_educe_grammar) educe_grammar *grammar = NULL;
    AUTO(auto_educe_samples) educe_samples *samples = NULL;
    AUTO(auto_educe_oracle) educe_oracle *oracle = NULL;
    AUTO(auto_educe_checker) educe_checker *checker = NULL;
    if (grammar_file_read(job, &given, &grammar))
        return EXIT_TROUBLE;
    if (!sample_input_given(given))
        CHECK(job, educe_samples_new(job, educe_grammar_encoding(grammar), &samples));
    else if (sample_input_read(job, given, educe_grammar_encoding(grammar), &samples))
        return EXIT_TROUBLE;
    if (oracle_input_open(job, samples, &oracle))
        return EXIT_TROUBLE;
    if (oracle)
        return check_oracle(job, grammar, oracle, samples);
    if (!sample_input_given(given))
        return report_error("no samples: name files or folders, --lines FILE or --jsonl FILE; or "
                            "test a program with --oracle");
    if (generated || seed)
        return report_error("-n and --seed go with --oracle or --oracle-server");
    CHECK(job, educe_checker_new(job, grammar, &checker));
    return check_all(job, checker, samples);
}

const command grammar_check_command = {
    .group = "grammar",
    .name = "check",
    .rank = 20,
    .summary = "Accept or reject each input, or find where a program disagrees with the grammar",
    .usage = "GRAMMAR [SAMPLES] [ORACLE]",
    .example = "educe grammar check json.grammar inputs/\n"
               "echo '(()())' | educe grammar check dyck.grammar --lines - --tree\n"
               "educe grammar check lua.grammar --oracle 'luac5.3 -p {}'",
    .options = options,
    .run = run};
