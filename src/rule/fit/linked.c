#include "rule/fit/linked.h"

/* The ordinal that far away in the same record, or else `ordinal` itself. */
static uint64_t neighbour(const educe_index *index, uint64_t ordinal, int64_t offset) {
    uint64_t other = ordinal + (uint64_t)offset, end = MAX(ordinal, other) + 1;
    bool inside = other < index->interleaved.count &&
                  bits_next(index->interleaved.starts, MIN(ordinal, other) + 1, end) == end;
    return inside ? other : ordinal;
}

uint64_t linked_position(const educe_index *index, parameter_link link, uint64_t position) {
    uint64_t ordinal = sequence_ordinal_at_rank(index->data, position);
    return sequence_rank_of(index->data, neighbour(index, ordinal, link.offset));
}

/* The members of a family that an anchor puts before the position, and at it. */
typedef struct {
    variable_set all, before, here;
} family_places;

static void add_member(family_places *family, variable_set member, uint64_t place,
                       uint64_t position) {
    family->all |= member;
    family->before |= place < position ? member : 0;
    family->here |= place == position ? member : 0;
}

static family_places place_family(const educe_index *index, uint32_t parameter, uint64_t anchor,
                                  uint64_t position) {
    const index_machine *machine = &index->machine;
    family_places family = {0};
    add_member(&family, machine_parameter(machine, parameter), anchor, position);
    for (size_t i = 0; i < machine->links.count; i++)
        if (machine->links.items[i].parameter == parameter)
            add_member(&family, machine_link(machine, i),
                       linked_position(index, machine->links.items[i], anchor), position);
    return family;
}

/* Where the parameter must be if some of its family come first here; otherwise nowhere. */
static uint64_t infer_anchor(const educe_index *index, uint32_t parameter, variable_set here,
                             uint64_t position) {
    const index_machine *machine = &index->machine;
    if (here & machine_parameter(machine, parameter))
        return position;
    for (size_t i = 0; i < machine->links.count; i++) {
        parameter_link link = machine->links.items[i];
        if (link.parameter == parameter && here & machine_link(machine, i))
            return linked_position(index, (parameter_link){parameter, -link.offset}, position);
    }
    return UINT64_MAX;
}

bool linked_may_place(const educe_index *index, uint64_t position, variable_set placed,
                      variable_set here, uint32_t *anchors) {
    for (uint32_t parameter = 0; parameter < index->machine.shape.parameter_count; parameter++) {
        uint64_t anchor = anchors[parameter] ? anchors[parameter] - 1
                                             : infer_anchor(index, parameter, here, position);
        if (anchor == UINT64_MAX)
            continue;
        family_places family = place_family(index, parameter, anchor, position);
        if ((placed & family.all) != family.before || (here & family.all) != family.here)
            return false;
        anchors[parameter] = (family.before | family.here) == family.all ? 0 : (uint32_t)anchor + 1;
    }
    return true;
}
