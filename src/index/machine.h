/* What an index knows of its rule: the automaton, and the letters that it reads. An index stores
 * both, so that it outlives changes to the compiler and a fit need not compile. */
#ifndef INDEX_MACHINE_H
#define INDEX_MACHINE_H

#include "base/region.h"
#include "index/monoid.h"
#include "logic/compile.h"
#include "logic/links.h"
#include "logic/rule.h"
#include "logic/thresholds.h"

/* The stored sections. */
enum {
    MACHINE_SHAPE,
    MACHINE_RULE,    /* the canonical text */
    MACHINE_LETTERS, /* their formulas as text, each followed by a zero byte */
    MACHINE_LINKS,
    MACHINE_ROOTS,
    MACHINE_ACCEPTING,
    MACHINE_NODES,
    MACHINE_SECTIONS
};

typedef enum {
    METHOD_FOREST,      /* over the data as the logic sees it */
    METHOD_THRESHOLDS,  /* no monoid, and an automaton of one state: logic/thresholds.h */
    METHOD_BLIND,       /* groups, read in file order as one record: logic/blind.h */
    METHOD_INTERLEAVED, /* groups, read in file order with all but one of them foreign */
    METHOD_COUNT
} fit_method;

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

static inline variable_set machine_instances(const index_machine *machine) {
    return (variable_set)bits_low(machine->shape.instance_count);
}

static inline variable_set machine_parameter(const index_machine *machine, size_t parameter) {
    return 1U << (machine->shape.instance_count + parameter);
}

static inline variable_set machine_link(const index_machine *machine, size_t link) {
    return machine_parameter(machine, machine->shape.parameter_count + link);
}

/* With their links. */
static inline variable_set machine_parameters(const index_machine *machine) {
    size_t count = machine->shape.parameter_count + machine->links.count;
    return (variable_set)(bits_low(count) << machine->shape.instance_count);
}

#endif
