/* The names of formalisms: NAME[:NUMBER[,NUMBER]][/FIRST,LAST], several joined by +. */
#include "grammar/signatures/formalism.h"

#include <ctype.h>

typedef enum {
    NAME_REGULAR,
    NAME_CFG,
    NAME_BINARY,
    NAME_KL,
    NAME_CONJUNCTIVE,
    NAME_MCFG,
    NAME_PMCFG,
    NAME_TREE,
    NAME_PTREE,
    NAME_ACG,
    NAME_COUNT
} formalism_name;

typedef struct {
    unsigned least, most, usual;
} number_range;

enum {
    MAX_ENDS = 16,
    MAX_RANK = 8
};

static const char *const NAMES[NAME_COUNT] = {
    "regular", "cfg", "cfg:binary", "kl", "conjunctive", "mcfg", "pmcfg", "tree", "ptree", "acg"};

static const struct {
    const char *usage;
    size_t required, allowed;
    number_range numbers[2];
} SYNTAX[NAME_COUNT] = {
    [NAME_KL] = {"kl:K,L", 2, 2, {{0, MAX_ENDS, 0}, {0, MAX_ENDS, 0}}},
    [NAME_MCFG] = {"mcfg:Q[,P]", 1, 2, {{1, SIGNATURE_MAX_DIMENSION, 0}, {1, MAX_RANK, 2}}},
    [NAME_PMCFG] = {"pmcfg:Q[,R]",
                    1,
                    2,
                    {{1, SIGNATURE_MAX_DIMENSION, 0}, {1, SIGNATURE_MAX_COPIES, 2}}},
    [NAME_TREE] = {"tree:R", 1, 1, {{0, SIGNATURE_MAX_DIMENSION - 1, 0}}},
    [NAME_PTREE] = {"ptree:R[,C]",
                    1,
                    2,
                    {{2, SIGNATURE_MAX_DIMENSION - 1, 0}, {2, SIGNATURE_MAX_COPIES, 2}}},
    [NAME_ACG] = {"acg[:N[,O]]",
                  0,
                  2,
                  {{1, SIGNATURE_MAX_DIMENSION, 4}, {1, SIGNATURE_MAX_DIMENSION, 4}}},
};

/* One member of a union, as it was written. */
typedef struct {
    formalism_name name;
    unsigned numbers[2], ends[2];
} written_part;

/* Reads up to two numbers after the character `mark`, and says how many. */
static size_t read_numbers(const char **at, char mark, unsigned *numbers) {
    size_t count = 0;
    for (; count < 2 && **at == mark && isdigit((unsigned char)(*at)[1]); mark = ',') {
        char *end;
        unsigned long number = strtoul(*at + 1, &end, 10);
        numbers[count++] = (unsigned)MIN(number, UINT16_MAX);
        *at = end;
    }
    return count;
}

static educe_status read_name(educe_job *job, const char **at, formalism_name *name) {
    size_t binary = strlen(NAMES[NAME_BINARY]);
    size_t size = strncmp(*at, NAMES[NAME_BINARY], binary) == 0 ? binary : strcspn(*at, ":/+");
    char word[32] = {0};
    memcpy(word, *at, MIN(size, sizeof word - 1));
    *at += size;
    for (*name = 0; *name < NAME_COUNT; ++*name)
        if (strcmp(word, NAMES[*name]) == 0)
            return EDUCE_OK;
    int nearest = educe_suggest(word, NAMES, NAME_COUNT);
    if (nearest >= 0)
        return job_fail(job, EDUCE_BAD_INPUT, "unknown formalism '%s'; did you mean '%s'?", word,
                        SYNTAX[nearest].usage ? SYNTAX[nearest].usage : NAMES[nearest]);
    return job_fail(job, EDUCE_BAD_INPUT,
                    "unknown formalism '%s'; there are regular, cfg, cfg:binary, kl:K,L, "
                    "conjunctive, mcfg:Q, pmcfg:Q, tree:R, ptree:R and acg",
                    word);
}

static educe_status read_part(educe_job *job, const char **at, written_part *part) {
    *part = (written_part){0};
    TRY(read_name(job, at, &part->name));
    const char *usage = SYNTAX[part->name].usage ? SYNTAX[part->name].usage : NAMES[part->name];
    size_t count = read_numbers(at, ':', part->numbers);
    size_t ends = read_numbers(at, '/', part->ends);
    if (count < SYNTAX[part->name].required || count > SYNTAX[part->name].allowed || ends == 1 ||
        (**at && **at != '+'))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "the formalism is written %s, and /K,L may follow to refine it", usage);
    for (size_t i = 0; i < SYNTAX[part->name].allowed; i++) {
        number_range range = SYNTAX[part->name].numbers[i];
        part->numbers[i] = i < count ? part->numbers[i] : range.usual;
        if (part->numbers[i] < range.least || part->numbers[i] > range.most)
            return job_fail(job, EDUCE_BAD_INPUT, "the %s number of %s must be from %u to %u",
                            i ? "second" : "first", usage, range.least, range.most);
    }
    if (MAX(part->ends[0], part->ends[1]) > MAX_ENDS)
        return job_fail(job, EDUCE_BAD_INPUT, "a refinement may use up to %d letters at each end",
                        MAX_ENDS);
    return EDUCE_OK;
}

static signature_part part_for(written_part written, bool strings) {
    unsigned first = written.numbers[0], second = written.numbers[1];
    signature_part part = {.kind = &formalism_context_free, .dimension = 1, .rank = 2, .copies = 1};
    part.first = written.ends[0];
    part.last = written.ends[1];
    switch (written.name) {
    case NAME_REGULAR:
        part.kind = &formalism_regular;
        break;
    case NAME_KL:
        part.first = MAX(part.first, first);
        part.last = MAX(part.last, second);
        break;
    case NAME_CFG:
    case NAME_CONJUNCTIVE:
        part.wrapping = true;
        part.intersection = written.name == NAME_CONJUNCTIVE;
        break;
    case NAME_MCFG:
    case NAME_PMCFG:
        part.kind = &formalism_tuples;
        part.dimension = first;
        *(written.name == NAME_MCFG ? &part.rank : &part.copies) = second;
        break;
    case NAME_TREE:
    case NAME_PTREE:
        part.kind = &formalism_trees;
        part.dimension = first + 1;
        part.depth = 1;
        part.copies = MAX(second, 1);
        break;
    case NAME_ACG:
        /* A string has the type o -> o, so a type of N atoms holds N / 2 strings. */
        part.kind = strings ? &formalism_tuples : &formalism_trees;
        part.dimension = strings ? MAX(MIN(first, second) / 2, 1) : first;
        part.depth = second - 1;
        break;
    default:
        break;
    }
    return part;
}

static educe_status check_unit(educe_job *job, written_part written, educe_grammar_unit unit) {
    bool for_trees = written.name == NAME_TREE || written.name == NAME_PTREE;
    bool strings = !unit_is_tree(unit) && unit != EDUCE_GRAMMAR_LAMBDA;
    if (written.name != NAME_ACG && (for_trees ? !unit_is_tree(unit) : !strings))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "the formalism %s is for %s, and does not go with the unit %s%s",
                        NAMES[written.name], for_trees ? "trees" : "strings", unit_name(unit),
                        unit == EDUCE_GRAMMAR_LAMBDA ? "; try acg"
                        : strings                    ? ""
                                                     : "; try tree:R");
    if (!strings && (written.ends[0] || written.ends[1]))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "only formalisms for strings can be refined by first and last letters");
    return EDUCE_OK;
}

educe_status formalism_read(educe_job *job, const char *name, educe_grammar_unit unit,
                            signature *sig) {
    do {
        if (sig->part_count == SIGNATURE_MAX_PARTS)
            return job_fail(job, EDUCE_BAD_INPUT, "a union may have up to %d formalisms",
                            SIGNATURE_MAX_PARTS);
        written_part written;
        TRY(read_part(job, &name, &written));
        TRY(check_unit(job, written, unit));
        signature_part *part = &sig->parts[sig->part_count];
        *part = part_for(written, !unit_is_tree(unit) && unit != EDUCE_GRAMMAR_LAMBDA);
        part->index = (uint8_t)sig->part_count++;
    } while (*name++ == '+');
    return EDUCE_OK;
}

static bool has_any(educe_string sample, const char *characters) {
    for (; *characters && sample.size; characters++)
        if (memchr(sample.bytes, *characters, sample.size))
            return true;
    return false;
}

/* A term has abstractions or spaces, and a tree has brackets but no abstractions. */
static educe_grammar_unit unit_for_acg(educe_string sample) {
    if (!sample.size || has_any(sample, "\\"))
        return EDUCE_GRAMMAR_LAMBDA;
    bool spaced = has_any(sample, " ");
    if (has_any(sample, ",<") || sample.bytes[0] == '(' || (has_any(sample, "(") && !spaced))
        return unit_of_tree(sample.bytes, sample.size);
    return spaced ? EDUCE_GRAMMAR_LAMBDA : EDUCE_GRAMMAR_CHAR;
}

educe_status signature_choose_unit(educe_job *job, const char *name, educe_string sample,
                                   educe_grammar_unit *unit) {
    written_part written;
    TRY(read_part(job, &name, &written));
    if (*unit != EDUCE_GRAMMAR_CHAR)
        return EDUCE_OK;
    if (written.name == NAME_TREE || written.name == NAME_PTREE)
        *unit = unit_of_tree(sample.bytes, sample.size);
    else if (written.name == NAME_ACG)
        *unit = unit_for_acg(sample);
    return EDUCE_OK;
}
