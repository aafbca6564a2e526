#include "manual.h"

#include "catalog.h"

#include <stdio.h>

static const char DESCRIPTION[] =
    ".SH DESCRIPTION\n"
    "The \\fBrule\\fR commands answer which positions of a long sequence are meant: lines of a "
    "log, rows of a table, bases of a genome. A rule is a formula of monadic second-order logic, "
    "and may have unknown positions as parameters, which are fitted to labelled examples.\n"
    ".PP\n"
    "The \\fBgrammar\\fR commands answer which strings belong to a language. A grammar is learned "
    "from samples and, usually, from a program that accepts or rejects strings.\n"
    ".PP\n"
    "Results go to standard output, and messages and progress to standard error. One input may be "
    "\\fB\\-\\fR, standard input.\n";

static const char CLOSING_SECTIONS[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nSuccess.\n"
    ".TP\n1\nNothing matched, an input was rejected, or two grammars differ.\n"
    ".TP\n2\nAn error, or a limit was reached.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B NO_COLOR\nIf not empty, turns colour off.\n"
    ".TP\n.B TMPDIR\nThe folder for temporary files.\n"
    ".TP\n.B EDUCE_KERNELS\n\\fBportable\\fR or \\fBavx2\\fR caps the vector instructions.\n"
    ".SH SEE ALSO\n"
    "The rule language, the grammar format, file formats and limits are described in "
    "\\fIshare/doc/educe\\fR, under the prefix of the installation.\n";

/* Prints lines that roff takes as plain text. */
static void print_text(const char *text) {
    static const char *const escapes[] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['^'] = "\\(ha", ['~'] = "\\(ti"};
    for (const char *at = text ? text : ""; *at; at++) {
        unsigned char c = (unsigned char)*at;
        if (c == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", stdout);
        if (c < sizeof escapes / sizeof escapes[0] && escapes[c])
            fputs(escapes[c], stdout);
        else
            putchar(c);
    }
}

static void print_section(const char *opening, const char *text, const char *closing) {
    fputs(opening, stdout);
    print_text(text);
    fputs(closing, stdout);
}

static void print_usage(const command *chosen) {
    printf("\\fBeduce %s %s\\fR", chosen->group, chosen->name);
    print_section(" ", chosen->usage, "\n");
}

static void print_option(const struct poptOption *option) {
    fputs(".TP\n", stdout);
    if (option->shortName)
        printf("\\fB\\-%c\\fR%s", option->shortName, option->longName ? ", " : "");
    if (option->longName)
        print_section("\\fB\\-\\-", option->longName, "\\fR");
    if (option->argDescrip)
        print_section(" \\fI", option->argDescrip, "\\fR");
    print_section("\n", option->descrip, "\n");
}

static void print_command_page(const command *chosen) {
    printf(".TH educe\\-%s\\-%s 1 \"\" \"educe %s\"\n.ad l\n.nh\n", chosen->group, chosen->name,
           educe_version());
    printf(".SH NAME\neduce\\-%s\\-%s", chosen->group, chosen->name);
    print_section(" \\- ", chosen->summary, "\n.SH SYNOPSIS\n");
    print_usage(chosen);
    fputs(".SH OPTIONS\n", stdout);
    option_list options = catalog_options(chosen);
    for (size_t i = 0; i < options.count; i++)
        print_option(options.items[i]);
    print_section(".SH EXAMPLE\n.EX\n", chosen->example, "\n.EE\n.SH SEE ALSO\n.BR educe (1)\n");
}

static void print_program_page(void) {
    printf(".TH educe 1 \"\" \"educe %s\"\n.ad l\n.nh\n", educe_version());
    print_section(".SH NAME\neduce \\- learn ", CATALOG_TAGLINE,
                  "\n.SH SYNOPSIS\n.B educe\n.I GROUP COMMAND\n.RI [ OPTION ...]\n");
    fputs(DESCRIPTION, stdout);
    fputs(".SH COMMANDS\n", stdout);
    for (const command *const *each = catalog_commands(); *each; each++) {
        fputs(".TP\n", stdout);
        print_usage(*each);
        print_text((*each)->summary);
        printf("\n.br\nSee \\fBeduce\\-%s\\-%s\\fR(1).\n", (*each)->group, (*each)->name);
    }
    fputs(".SH EXAMPLES\n.EX\n", stdout);
    for (const command *const *each = catalog_commands(); *each; each++)
        print_section("", (*each)->example, "\n");
    fputs(".EE\n", stdout);
    fputs(CLOSING_SECTIONS, stdout);
}

void manual_print(const command *chosen) {
    if (chosen)
        print_command_page(chosen);
    else
        print_program_page();
}
