/* The two ends of register allocation: stating the problem, and writing the answer down. */
#include "assign.h"
#include "constraints.h"

#include <wavesmith/kit/budget.h>
#include <wavesmith/kit/subregisters.h>

static inline void give_whole_registers(ws_shape *shape, ws_type type)
{
    static const uint8_t alignments[WS_FILE_COUNT][4] = {{4, 4, 8, 16}, {4, 4, 4, 4}, {4, 4, 4, 4}};
    const unsigned dwords = ws_divide_up(type.bits, 32);
    const ws_file file = ws_file_of(type);
    shape->bytes = shape->written = (uint16_t)(4 * dwords);
    shape->fixed = WS_NO_PLACE;
    shape->alignment = alignments[file][WS_MIN(dwords, 3)];
    shape->file = file;
}

static bool has_constraints(const ws_instr *instr, const ws_operand *operand)
{
    bool any = operand->fixed || operand->tied || operand->early_clobber;
    WS_EACH_SRC(instr, src) {
        any |= src->tied;
    }
    return any;
}

static void shape_parts_of(const ws_target *target, ws_shape *shapes, const ws_instr *instr)
{
    WS_EACH_DEF(instr, def) {
        if (!ws_is_subregister(*def) || !ws_is_value(*def) || has_constraints(instr, def))
            continue;
        const ws_reach reach = ws_subregister_reach(target, instr, def);
        shapes[def->value].bytes = def->bits / 8;
        shapes[def->value].written = reach.written;
        shapes[def->value].alignment = reach.alignment;
    }
    WS_EACH_SRC(instr, src) {
        if (!ws_is_subregister(*src) || !ws_is_value(*src) || ws_is_phi(instr))
            continue;
        ws_shape *shape = &shapes[src->value];
        const unsigned alignment = ws_subregister_reach(target, instr, src).alignment;
        shape->alignment = WS_MAX(shape->alignment, alignment);
        if (has_constraints(instr, src))
            give_whole_registers(shape, ws_type_of(*src));
    }
}

/* A part may be anywhere that its definition and all its uses can reach. */
static void shape_parts(const ws_program *program, ws_shape *shapes)
{
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            shape_parts_of(program->target, shapes, instr);
        }
    }
}

/* Fixed results must lie within the limits too, unless they are in special registers. */
static ws_pressure fix_places(const ws_allocation *allocation, ws_shape *shapes, operand_list fixed)
{
    ws_pressure needed = allocation->liveness->peak;
    for (uint32_t i = 0; i < fixed.count; i++) {
        const ws_operand *def = fixed.items[i];
        ws_shape *shape = &shapes[def->value];
        const bool is_vector = ws_reg_is_vector(def->reg);
        shape->fixed = 4 * (is_vector ? def->reg - WS_REG_VGPR0 : def->reg) + def->byte;
        if (is_vector || def->reg < WS_REG_VCC) {
            const int32_t end = shape->fixed / 4 + (int32_t)ws_dwords(*def);
            needed.of[shape->file] = WS_MAX(needed.of[shape->file], end);
        }
    }
    return needed;
}

static void set_limits(ws_allocation *allocation, ws_pressure needed)
{
    const ws_program *program = allocation->program;
    const ws_registers budget = ws_register_budget(program, ws_reserve_of(program, false), needed);
    const int wave_vectors = WS_MIN(needed.of[WS_FILE_WAVE_VECTOR], budget.vgprs);
    allocation->limits[WS_FILE_SCALAR] = 4 * budget.sgprs;
    allocation->limits[WS_FILE_VECTOR] = 4 * (budget.vgprs - wave_vectors);
    allocation->limits[WS_FILE_WAVE_VECTOR] = 4 * wave_vectors;
}

ws_allocation *ws_allocation_begin(ws_program *program, ws_arena *arena)
{
    const operand_list fixed = isolate_constraints(program, arena);
    ws_shape *shapes = WS_NEW_ARRAY(arena, ws_shape, program->value_count);
    ws_allocation *allocation = WS_NEW(arena, ws_allocation);
    *allocation = (ws_allocation){
        .program = program,
        .arena = arena,
        .liveness = ws_get_liveness(program),
        .shapes = shapes,
        .wishes = WS_NEW_ARRAY(arena, ws_wish, program->value_count),
    };
    const ws_type *types = allocation->liveness->types;
    bool has_narrow_values = false;
    for (ws_value value = 0; value < program->value_count; value++) {
        give_whole_registers(&shapes[value], types[value]);
        allocation->wishes[value].place = WS_NO_PLACE;
        has_narrow_values |= ws_is_narrow(types[value]);
    }
    /* A chip without v_perm needs three instructions to write a part. */
    if (has_narrow_values && ws_op_exists(program->target, WS_OP_V_PERM_B32))
        shape_parts(program, shapes);
    set_limits(allocation, fix_places(allocation, shapes, fixed));
    return allocation;
}

static void grant_wish(const ws_allocation *allocation, ws_operand *operand)
{
    if (ws_needs_register(*operand))
        set_place(operand, allocation->wishes[operand->value].place);
}

static void grant_wishes(const ws_allocation *allocation)
{
    WS_EACH_BLOCK(allocation->program, block) {
        WS_EACH_INSTR(block, instr) {
            WS_EACH_DEF(instr, def) {
                grant_wish(allocation, def);
            }
            WS_EACH_SRC(instr, src) {
                grant_wish(allocation, src);
            }
        }
    }
}

static unsigned count_vector_registers(const ws_program *program)
{
    unsigned count = 0;
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            WS_EACH_DEF(instr, def) {
                if (ws_is_value(*def) && def->reg_class == WS_CLASS_VECTOR)
                    count = WS_MAX(count, def->reg - WS_REG_VGPR0 + ws_dwords(*def));
            }
        }
    }
    return count;
}

static void raise_wave_vector(ws_operand *operand, unsigned distance)
{
    if (ws_is_value(*operand) && operand->reg_class == WS_CLASS_WAVE_VECTOR)
        operand->reg += distance;
}

/* Both vector files were allocated from v0. */
static void raise_wave_vectors(const ws_program *program)
{
    const unsigned distance = count_vector_registers(program);
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            WS_EACH_DEF(instr, def) {
                raise_wave_vector(def, distance);
            }
            WS_EACH_SRC(instr, src) {
                raise_wave_vector(src, distance);
            }
        }
    }
}

ws_status ws_allocation_finish(ws_context *context, ws_allocation *allocation)
{
    if (allocation->wishes_hold)
        grant_wishes(allocation);
    else if (assign_places(context, allocation) == WS_FAILED)
        return WS_FAILED;

    if (allocation->liveness->peak.of[WS_FILE_WAVE_VECTOR])
        raise_wave_vectors(allocation->program);
    allocation->program->level = WS_LEVEL_ALLOCATED;
    return WS_CHANGED;
}
