#include "rule/index/machine.h"

#include "rule/logic/blind.h"
#include "rule/sequence/sequence.h"
#include "rule/stream/unquantify.h"

enum {
    MAX_LETTER_TEXT = 16 << 20,
    /* The monoid costs about six times as much with each parameter. */
    MANY_PARAMETERS = 7,
    MAX_THRESHOLDS = 22,
    /* Up to here a distance is cheap in the monoid, which keeps a fit linear in the labels. */
    LARGEST_KEPT = 24,
    /* With a gauge, a question takes passes over the data, so the monoid is worth more. */
    LARGEST_KEPT_FOR_ASKING = 128
};

const method_traits METHOD_TRAITS[METHOD_COUNT] = {
    [METHOD_FOREST] = {.has_monoid = true, .letters = LETTERS_WINDOWS},
    [METHOD_THRESHOLDS] = {.by_rank = true, .letters = LETTERS_WINDOWS},
    [METHOD_BLIND] = {.by_rank = true,

                      .has_monoid = true,
                      .letters = LETTERS_UNARY},
    [METHOD_INTERLEAVED] = {.by_rank = true,

                            .foreign_letter = true,
                            .has_monoid = true,
                            .letters = LETTERS_WINDOWS}};

bool machine_keeps_planes(const index_machine *machine, const educe_data *data) {
    /* Planes of a strand would be a large part of its size. */
    bool keeps = sequence_is_rearranged(data) && educe_data_get_unit(data) != EDUCE_UNIT_BASE;
    for (size_t i = 0; i < machine->compiled.letters.count; i++)
        keeps |= machine->compiled.letters.items[i]->valued;
    return keeps;
}

static uint64_t variable_count(const index_machine *machine) {
    return (uint64_t)machine->shape.instance_count + machine->shape.parameter_count +
           machine->links.count + machine->gauges.count;
}

static record_mode record_mode_for(const educe_data *data, fit_method method) {
    if (method == METHOD_FOREST)
        return sequence_has_records(data) ? RECORDS_MANY : RECORDS_ONE;
    return method == METHOD_INTERLEAVED ? RECORDS_INTERLEAVED : RECORDS_ONE;
}

bool machine_suits(const index_machine *machine, const educe_data *data) {
    const machine_shape *shape = &machine->shape;
    bool goes_by_rank = sequence_is_grouped(data) && shape->parameter_count;
    return shape->unit == educe_data_get_unit(data) &&
           shape->records == record_mode_for(data, shape->method) &&
           (!machine_traits(machine)->has_monoid ||
            goes_by_rank == machine_traits(machine)->by_rank);
}

static educe_status choose_method(index_machine *machine, const educe_data *data,
                                  const formula *prepared, bool for_asking) {
    machine_shape *shape = &machine->shape;
    bool grouped = sequence_is_grouped(data) && shape->parameter_count, blind = false;
    if (grouped && shape->instance_count == 1)
        TRY(formula_is_blind(&machine->store, prepared, &blind));
    if (machine->thresholds.found && !for_asking &&
        (grouped || shape->parameter_count >= MANY_PARAMETERS))
        shape->method = METHOD_THRESHOLDS;
    else
        shape->method = blind ? METHOD_BLIND : grouped ? METHOD_INTERLEAVED : METHOD_FOREST;
    shape->records = record_mode_for(data, shape->method);
    return EDUCE_OK;
}

static educe_status prepare(index_machine *machine, const educe_rule *rule,
                            const formula **prepared) {
    TRY(rule_prepare(rule, machine->shape.unit, &machine->store, prepared));
    TRY(formula_unquantify(&machine->store, *prepared, prepared));
    if (rule->instance_count > 1 || !rule->parameter_count ||
        rule->parameter_count > MAX_THRESHOLDS)
        return EDUCE_OK;
    return thresholds_find(&machine->store, *prepared, &machine->thresholds);
}

static educe_status print_letters(educe_job *job, index_machine *machine) {
    const formula_list *letters = &machine->compiled.letters;
    if (letters->count > MONOID_MAX_LETTERS)
        return job_fail(job, EDUCE_LIMIT,
                        "the rule's automaton reads %zu separate letter tests, and an index takes "
                        "%d; tests of one position that are joined by `and` or `or` count as one",
                        letters->count, MONOID_MAX_LETTERS);
    for (size_t i = 0; i < letters->count; i++) {
        if (!formula_print(&machine->letter_texts, letters->items[i], NULL, MAX_LETTER_TEXT))
            return job_fail(job, EDUCE_LIMIT,
                            "with its definitions expanded, a letter test is longer than %d MiB",
                            MAX_LETTER_TEXT >> 20);
        text_add_char(&machine->letter_texts, '\0');
    }
    return text_finish(job, &machine->letter_texts);
}

educe_status machine_compile(educe_job *job, const educe_rule *rule, const educe_data *data,
                             uint64_t max_states, bool for_asking, index_machine *made) {
    if (!rule->instance_count)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "the rule picks no positions: give it a variable, as in rule(x; y)");

    *made = (index_machine){.shape = {.unit = educe_data_get_unit(data),
                                      .instance_count = (uint32_t)rule->instance_count,
                                      .parameter_count = (uint32_t)rule->parameter_count},
                            .store = {.job = job}};
    text_add_string(&made->rule_text, rule->canonical);
    TRY(text_finish(job, &made->rule_text));
    TRY(educe_rule_parse(job, made->rule_text.bytes, made->rule_text.size, NULL, &made->rule));
    const formula *prepared;
    TRY(prepare(made, rule, &prepared));

    machine_shape *shape = &made->shape;
    TRY(choose_method(made, data, prepared, for_asking));
    if (shape->records == RECORDS_INTERLEAVED)
        TRY(formula_link_offsets(&made->store, prepared, rule->parameter_count, &made->links,
                                 &prepared));
    gauge_request large = {rule->instance_count, rule->parameter_count,
                           rule->parameter_count + made->links.count, shape->records,
                           for_asking ? LARGEST_KEPT_FOR_ASKING : LARGEST_KEPT};
    TRY(gauges_extract(&made->store, prepared, large, &made->gauges, &prepared));
    if (variable_count(made) > MONOID_MAX_VARIABLES)
        return job_fail(job, EDUCE_LIMIT, "an index takes at most %d variables and parameters",
                        MONOID_MAX_VARIABLES);
    compile_options options = {machine_traits(made)->letters, shape->records, shape->unit,
                               .max_states = max_states, .optional = (uint32_t)made->gauges.count};
    if (machine_traits(made)->has_monoid) {
        shape->placeable = machine_parameters(made) | (for_asking ? 1 : 0);
        options.variables =
            compile_variables(rule->instance_count, variable_count(made) - rule->instance_count);
    } else {
        prepared = formula_constant(false);
    }
    TRY(formula_compile(&made->store, prepared, &options, &made->compiled));
    return print_letters(job, made);
}

void machine_sections(const index_machine *machine, region *sections) {
    const automaton *a = &machine->compiled.machine;
    sections[MACHINE_SHAPE] = region_of(&machine->shape, sizeof machine->shape);
    sections[MACHINE_RULE] = region_of(machine->rule_text.bytes, machine->rule_text.size);
    sections[MACHINE_LETTERS] = region_of(machine->letter_texts.bytes, machine->letter_texts.size);
    sections[MACHINE_LINKS] =
        region_of(machine->links.items, machine->links.count * sizeof(parameter_link));
    sections[MACHINE_GAUGES] =
        region_of(machine->gauges.items, machine->gauges.count * sizeof(gauge));
    sections[MACHINE_ROOTS] = region_of(a->roots, a->state_count * sizeof *a->roots);
    sections[MACHINE_ACCEPTING] = region_of(a->accepting, a->state_count);
    sections[MACHINE_NODES] = region_of(a->nodes, a->node_count * sizeof *a->nodes);
}

static educe_status copy_section(educe_job *job, const region *section, void *slot) {
    const void *bytes;
    TRY(region_get(job, section, 0, section->size, &bytes));
    return memory_copy(job, slot, bytes, section->size);
}

static educe_status copy_text(educe_job *job, const region *section, text_buffer *text) {
    TRY(copy_section(job, section, &text->bytes));
    text->size = section->size;
    text->capacity = section->size + 1;
    return EDUCE_OK;
}

static educe_status parse_letters(educe_job *job, const region *section, index_machine *machine) {
    const text_buffer *texts = &machine->letter_texts;
    for (size_t at = 0; at < texts->size; at += strlen(texts->bytes + at) + 1) {
        const formula *letter;
        const char *text = texts->bytes + at;
        educe_status status = formula_parse_letter(&machine->store, text, strlen(text), &letter);
        if (status == EDUCE_BAD_INPUT ||
            (status == EDUCE_OK && !letter->bounded &&
             machine_traits(machine)->letters != LETTERS_UNARY) ||
            machine->compiled.letters.count == MONOID_MAX_LETTERS)
            return region_fail(job, section);
        TRY(status);
        TRY(VEC_PUSH(job, machine->compiled.letters, letter));
    }
    return EDUCE_OK;
}

static bool shape_is_sound(const index_machine *machine) {
    const machine_shape *shape = &machine->shape;
    for (size_t i = 0; i < machine->links.count; i++)
        if (shape->records != RECORDS_INTERLEAVED ||
            machine->links.items[i].parameter >= shape->parameter_count ||
            llabs(machine->links.items[i].offset) > FORMULA_MAX_OFFSET)
            return false;
    for (size_t i = 0; i < machine->gauges.count; i++) {
        const gauge *each = &machine->gauges.items[i];
        if (each->instance >= shape->instance_count || each->parameter >= shape->parameter_count ||
            each->remainder >= each->modulus || each->low < -GAUGE_FAR || each->low > GAUGE_FAR ||
            each->high < -GAUGE_FAR || each->high > GAUGE_FAR)
            return false;
    }
    const method_traits *traits = machine_traits(machine);
    return shape->instance_count && shape->unit <= EDUCE_UNIT_BASE &&
           shape->records <= RECORDS_INTERLEAVED &&
           variable_count(machine) <= MONOID_MAX_VARIABLES &&
           (traits->has_monoid ? (shape->placeable & ~1U) == machine_parameters(machine)
                               : !shape->placeable) &&
           traits->foreign_letter == (shape->records == RECORDS_INTERLEAVED) &&
           (shape->records != RECORDS_INTERLEAVED || machine->compiled.letters.count);
}

static educe_status parse_rule(educe_job *job, const region *sections, index_machine *machine) {
    const text_buffer *text = &machine->rule_text;
    educe_status status = educe_rule_parse(job, text->bytes, text->size, NULL, &machine->rule);
    if (status == EDUCE_NO_MEMORY)
        return status;
    const machine_shape *shape = &machine->shape;
    if (status != EDUCE_OK || machine->rule->instance_count != shape->instance_count ||
        machine->rule->parameter_count != shape->parameter_count)
        return region_fail(job, sections);
    if (machine_traits(machine)->has_monoid)
        return EDUCE_OK;
    const formula *prepared;
    TRY(prepare(machine, machine->rule, &prepared));
    return machine->thresholds.found ? EDUCE_OK : region_fail(job, sections);
}

educe_status machine_load(educe_job *job, const region *sections, index_machine *made) {
    *made = (index_machine){.store = {.job = job}};
    const machine_shape *shape;
    TRY(region_get(job, &sections[MACHINE_SHAPE], 0, sizeof *shape, &shape));
    if (shape->method >= METHOD_COUNT)
        return region_fail(job, sections);
    made->shape = *shape;
    TRY(copy_text(job, &sections[MACHINE_RULE], &made->rule_text));
    TRY(copy_text(job, &sections[MACHINE_LETTERS], &made->letter_texts));
    TRY(parse_letters(job, &sections[MACHINE_LETTERS], made));

    TRY(copy_section(job, &sections[MACHINE_LINKS], &made->links.items));
    made->links.count = sections[MACHINE_LINKS].size / sizeof(parameter_link);
    TRY(copy_section(job, &sections[MACHINE_GAUGES], &made->gauges.items));
    made->gauges.count = sections[MACHINE_GAUGES].size / sizeof(gauge);

    automaton *a = &made->compiled.machine;
    TRY(copy_section(job, &sections[MACHINE_ROOTS], &a->roots));
    TRY(copy_section(job, &sections[MACHINE_ACCEPTING], &a->accepting));
    TRY(copy_section(job, &sections[MACHINE_NODES], &a->nodes));
    a->state_count = (uint32_t)sections[MACHINE_ACCEPTING].size;
    a->node_count = (uint32_t)(sections[MACHINE_NODES].size / sizeof *a->nodes);
    made->compiled.variable_count = (uint32_t)variable_count(made);
    uint32_t tracks = made->compiled.variable_count + (uint32_t)made->compiled.letters.count;
    if (!shape_is_sound(made) || !a->state_count ||
        sections[MACHINE_ROOTS].size != a->state_count * sizeof *a->roots ||
        !automaton_is_sound(a, tracks))
        return region_fail(job, sections);
    return parse_rule(job, sections, made);
}

void machine_release(index_machine *machine) {
    educe_rule_free(machine->rule);
    threshold_circuit_release(&machine->thresholds);
    free(machine->links.items);
    free(machine->gauges.items);
    compiled_formula_release(&machine->compiled);
    formula_store_release(&machine->store);
    free(machine->rule_text.bytes);
    free(machine->letter_texts.bytes);
    *machine = (index_machine){0};
}

educe_status machine_new_monoid(educe_job *job, const index_machine *machine, monoid *m) {
    TRY(monoid_init(job, &machine->compiled.machine, machine->compiled.variable_count,
                    machine->shape.placeable, m));
    /* A question is looked for only in stretches that hold no parameter. */
    m->lone = machine->shape.placeable & machine_instances(machine);
    return EDUCE_OK;
}
