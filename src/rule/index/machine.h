/* What an index knows of its rule: the automaton, and the letters that it reads. An index stores
 * both, so that it outlives changes to the compiler and a fit need not compile. */
#ifndef INDEX_MACHINE_H
#define INDEX_MACHINE_H

#include "base/region.h"
#include "rule/index/gauges.h"
#include "rule/index/monoid.h"
#include "rule/logic/compile.h"
#include "rule/logic/links.h"
#include "rule/logic/rule.h"
#include "rule/logic/thresholds.h"

/* The stored sections. */
enum {
    MACHINE_SHAPE,
    MACHINE_RULE,    /* the canonical text */
    MACHINE_LETTERS, /* their formulas as text, each followed by a zero byte */
    MACHINE_LINKS,
    MACHINE_ROOTS,
    MACHINE_ACCEPTING,
    MACHINE_NODES,
    MACHINE_GAUGES,
    MACHINE_SECTIONS
};

typedef enum {
    METHOD_FOREST,      /* over the data as the logic sees it */
    METHOD_THRESHOLDS,  /* no monoid, and an automaton of one state: logic/thresholds.h */
    METHOD_BLIND,       /* groups, read in file order as one record: logic/blind.h */
    METHOD_INTERLEAVED, /* groups, read in file order with all but one of them foreign */
    METHOD_COUNT
} fit_method;

/* All that sets the methods apart. */
typedef struct {
    bool by_rank;        /* its positions are ranks, and not ordinals */
    bool foreign_letter; /* an example sees its own group differently from the others */
    bool has_monoid;
    letter_policy letters;
} method_traits;

extern const method_traits METHOD_TRAITS[METHOD_COUNT];

typedef struct {
    uint32_t unit;    /* educe_unit */
    uint32_t records; /* record_mode */
    uint32_t instance_count, parameter_count;
    variable_set placeable;
    uint32_t method; /* fit_method */
} machine_shape;

/* {0} may be released. It must not move. */
typedef struct {
    machine_shape shape;
    text_buffer rule_text, letter_texts;
    educe_rule *rule; /* from that text */
    formula_store store;
    compiled_formula compiled;
    threshold_circuit thresholds;
    link_list links;
    gauge_list gauges;
} index_machine;

/* `for_asking` makes the instance variable placeable too. */
MUST_USE educe_status machine_compile(educe_job *job, const educe_rule *rule,
                                      const educe_data *data, uint64_t max_states, bool for_asking,
                                      index_machine *made);
MUST_USE educe_status machine_load(educe_job *job, const region *sections, index_machine *made);
void machine_sections(const index_machine *machine, region *sections);
void machine_release(index_machine *machine);

/* Whether the machine was made for data that is read in this way. */
bool machine_suits(const index_machine *machine, const educe_data *data);

MUST_USE educe_status machine_new_monoid(educe_job *job, const index_machine *machine, monoid *m);

static inline const method_traits *machine_traits(const index_machine *machine) {
    return &METHOD_TRAITS[machine->shape.method];
}

/* Whether its letters cannot be worked out from one block of the data: see planes.h. */
bool machine_keeps_planes(const index_machine *machine, const educe_data *data);

/* What a fit reads at a position. */
static inline const formula_list *machine_letters(const index_machine *machine) {
    return machine_traits(machine)->has_monoid ? &machine->compiled.letters
                                               : &machine->thresholds.windows;
}

static inline variable_set machine_instances(const index_machine *machine) {
    return (variable_set)bits_low(machine->shape.instance_count);
}

static inline variable_set machine_parameter(const index_machine *machine, size_t parameter) {
    return 1U << (machine->shape.instance_count + parameter);
}

static inline variable_set machine_link(const index_machine *machine, size_t link) {
    return machine_parameter(machine, machine->shape.parameter_count + link);
}

static inline variable_set machine_gauge(const index_machine *machine, size_t number) {
    return machine_link(machine, machine->links.count + number);
}

/* With their links. */
static inline variable_set machine_parameters(const index_machine *machine) {
    size_t count = machine->shape.parameter_count + machine->links.count;
    return (variable_set)(bits_low(count) << machine->shape.instance_count);
}

#endif
