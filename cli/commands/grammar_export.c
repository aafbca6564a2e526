#include "grammar_file.h"
#include "terminal.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static char *format, *output;

static struct poptOption options[] = {
    {"to", 0, POPT_ARG_STRING, &format, 0,
     "lark, gbnf, antlr, antlr-tokens, fuzzer-json, ebnf, or svg for railroad diagrams", "FORMAT"},
    {"output", 'o', POPT_ARG_STRING, &output, 0,
     "write to this file; an ANTLR grammar is named after it, and otherwise Grammar", "FILE"},
    POPT_TABLEEND};

static int run(educe_job *job, arguments given) {
    if (!format)
        return report_error(
            "choose a format: --to lark, gbnf, antlr, antlr-tokens, fuzzer-json, ebnf or svg");
    AUTO(auto_educe_grammar) educe_grammar *grammar = NULL;
    if (grammar_file_read_last(job, &given, &grammar))
        return EXIT_TROUBLE;
    if (!output) {
        CHECK(job, educe_grammar_export(job, grammar, format, NULL, terminal_writer(stdout)));
        return EXIT_FOUND;
    }
    const char *file = strrchr(output, '/') ? strrchr(output, '/') + 1 : output;
    char name[NAME_MAX + 1], *text = NULL;
    size_t size = 0;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(file, "."), file);
    FILE *memory = open_memstream(&text, &size);
    if (!memory)
        return report_error("out of memory");
    educe_status status = educe_grammar_export(job, grammar, format, name, terminal_writer(memory));
    bool is_whole = fclose(memory) == 0;
    if (status == EDUCE_OK && is_whole)
        status = educe_save(job, output, text, size);
    free(text);
    CHECK(job, status);
    return is_whole ? EXIT_FOUND : report_error("out of memory");
}

const command grammar_export_command = {
    .group = "grammar",
    .name = "export",
    .rank = 40,
    .summary = "Write a grammar for a parser generator, a fuzzer or a language model, or draw it",
    .usage = "GRAMMAR --to FORMAT",
    .example = "educe grammar export json.grammar --to lark > json.lark\n"
               "educe grammar export json.grammar --to antlr -o Json.g4\n"
               "educe grammar export json.grammar --to svg -o json.svg",
    .options = options,
    .run = run};
