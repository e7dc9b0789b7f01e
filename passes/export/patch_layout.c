#include "patches.h"

bool is_of_vertex(const ws_instr *instr)
{
    return instr->op != WS_OP_INPUT && !ws_is_absent(instr->srcs[0]);
}

static uint64_t slots_reached(const ws_instr *instr)
{
    const unsigned last = (instr->index + (uint32_t)instr->fields.offset) / 4;

    return ws_low_bits(last + 1) & ~ws_low_bits(instr->index / 4);
}

static uint64_t slots_of(const patch_layout *layout, bool of_vertex)
{
    return of_vertex ? layout->vertex_slots : layout->patch_slots;
}

bool holds(const patch_layout *layout, const ws_instr *instr)
{
    return slots_of(layout, is_of_vertex(instr)) & slots_reached(instr);
}

static unsigned place_of(const patch_layout *layout, bool of_vertex, ws_slot slot)
{
    enum {
        LEVEL_PLACES = 2
    };

    if (layout->is_packed)
        return (unsigned)__builtin_popcountll(slots_of(layout, of_vertex) & ws_low_bits(slot));
    if (of_vertex)
        return fixed_place(slot);
    return slot >= WS_SLOT_OUTER_LEVELS ? slot - WS_SLOT_OUTER_LEVELS : LEVEL_PLACES + slot;
}

ws_operand placed_component(exporter *e, const patch_layout *layout, const ws_instr *instr)
{
    const unsigned place = place_of(layout, is_of_vertex(instr), (ws_slot)(instr->index / 4));
    const ws_operand first = ws_u32(4 * place + instr->index % 4);

    return instr->src_count > 1 ? ws_iadd(&e->f, instr->srcs[1], first) : first;
}

unsigned count_places(const patch_layout *layout, bool of_vertex)
{
    unsigned count = 0;

    for (uint64_t slots = slots_of(layout, of_vertex); slots; slots &= slots - 1)
        count = WS_MAX(count, place_of(layout, of_vertex, (unsigned)__builtin_ctzll(slots)) + 1);
    return count;
}

/* Returns whether that is news. */
static bool add_slots(patch_layout *layout, const ws_instr *instr)
{
    uint64_t *slots = is_of_vertex(instr) ? &layout->vertex_slots : &layout->patch_slots;
    const bool adds = slots_reached(instr) & ~*slots;

    *slots |= slots_reached(instr);
    return adds;
}

static bool add_whole_stores(patch_layout *layout, ws_program *control)
{
    bool grew = false;

    WS_EACH_BLOCK(control, block) {
        WS_EACH_INSTR(block, instr) {
            if (instr->op == WS_OP_STORE_OUTPUT && holds(layout, instr))
                grew |= add_slots(layout, instr);
        }
    }
    return grew;
}

patch_layout lay_out_patch(ws_program *reader, ws_op op, ws_op other_op, ws_program *control)
{
    patch_layout layout = {.is_packed = control != NULL};

    WS_EACH_BLOCK(reader, block) {
        WS_EACH_INSTR(block, instr) {
            if (instr->op == op || instr->op == other_op)
                add_slots(&layout, instr);
        }
    }
    for (bool grew = control != NULL; grew;)
        grew = add_whole_stores(&layout, control);
    return layout;
}
