/* The inputs of fragment shaders: built-ins from the pixel's registers, the rest from parameters.
 */
#include "inputs.h"

#include <wavesmith/kit/stages.h>

enum {
    POSITION_BYTES = 8,
};

static ws_operand pixel_input(lowering *state, ws_pixel_input input, unsigned dword)
{
    return argument(state, WS_ARGUMENT_PIXEL_INPUT, 4U * input + dword);
}

static ws_operand ancillary(lowering *state, unsigned first_bit, unsigned bits)
{
    const ws_operand packed = pixel_input(state, WS_PIXEL_ANCILLARY, 0);
    return ws_ubfe(&state->entry, packed, ws_u32(first_bit), ws_u32(bits));
}

static ws_operand sample_id(lowering *state)
{
    return ancillary(state, 8, 4);
}

static ws_operand sample_mask(lowering *state)
{
    /* The register has the whole pixel's coverage, even when a lane stands for one sample. */
    ws_folder *f = &state->entry;
    const ws_operand coverage = pixel_input(state, WS_PIXEL_COVERAGE, 0);
    if (!(state->program->interface.graphics.flags & WS_RUNS_PER_SAMPLE))
        return coverage;
    return ws_iand(f, coverage, ws_shl(f, ws_u32(1), sample_id(state)));
}

/* Both keep the logarithms of width and height, in opposite order. */
static ws_operand shading_rate(lowering *state)
{
    ws_folder *f = &state->entry;
    const ws_operand width = ws_shl(f, ancillary(state, 2, 2), ws_u32(2));
    return ws_ior(f, width, ancillary(state, 4, 2));
}

static ws_operand weight(lowering *state, ws_builtin builtin, unsigned component)
{
    const bool is_linear = builtin >= WS_BUILTIN_LINEAR_SAMPLE;
    const unsigned place =
        builtin - (is_linear ? WS_BUILTIN_LINEAR_SAMPLE : WS_BUILTIN_PERSPECTIVE_SAMPLE);
    const unsigned first = is_linear ? WS_PIXEL_LINEAR_SAMPLE : WS_PIXEL_PERSPECTIVE_SAMPLE;
    return pixel_input(state, (ws_pixel_input)(first + place), component % 2);
}

ws_operand fragment_builtin(lowering *state, ws_builtin builtin, unsigned component)
{
    ws_folder *f = &state->entry;
    const ws_pixel_input coordinate = (ws_pixel_input)(WS_PIXEL_X + component % 4);
    switch (builtin) {
    case WS_BUILTIN_FRAG_COORD:
        if (coordinate == WS_PIXEL_W)
            return ws_frcp(f, pixel_input(state, coordinate, 0));
        return pixel_input(state, coordinate, 0);
    case WS_BUILTIN_SAMPLE_POSITION:
        return ws_fold1(f, WS_OP_FFRACT, pixel_input(state, coordinate, 0));
    case WS_BUILTIN_FRONT_FACING:
        return ws_flt(f, ws_f32(0.0F), pixel_input(state, WS_PIXEL_FACING, 0));
    case WS_BUILTIN_SAMPLE_ID:
        return sample_id(state);
    case WS_BUILTIN_SAMPLE_MASK:
        return sample_mask(state);
    case WS_BUILTIN_LAYER:
        return ancillary(state, 16, 13);
    case WS_BUILTIN_SHADING_RATE:
        return shading_rate(state);
    default:
        if (builtin < WS_BUILTIN_PERSPECTIVE_SAMPLE || builtin > WS_BUILTIN_LINEAR_CENTROID)
            return ws_absent();
        return weight(state, builtin, component);
    }
}

/* The table for n samples starts at position n - 1. */
static void lower_sample_offset(lowering *state, ws_instr *instr)
{
    const ws_operand rings = argument(state, WS_ARGUMENT_RING_TABLE, 0);
    const ws_operand last =
        ws_isub(&state->entry, argument(state, WS_ARGUMENT_SAMPLE_COUNT, 0), ws_u32(1));

    ws_folder f = {.at = ws_before(state->program, instr)};
    const ws_operand entry = ws_iadd(&f, last, ws_iand(&f, instr->srcs[0], last));
    const ws_operand offset = ws_imul(&f, entry, ws_u32(POSITION_BYTES));
    const uint32_t table = WS_RING_SAMPLE_POSITIONS * BUFFER_DESCRIPTOR_BYTES;
    const ws_instr *load =
        load_constant(&f.at, rings, offset, table + 4 * (instr->index % 2), 1, 32);
    replace_instr(state, instr, ws_fadd(&f, load->defs[0], ws_f32(-0.5F)));
}

/* The ways to read a slot. Each that the shader uses takes a parameter of its own. */
typedef enum reading {
    READ_INTERPOLATED,
    READ_FLAT,
    READ_PER_VERTEX,
    READING_COUNT,
} reading;

static reading reading_of(const ws_instr *instr)
{
    if (instr->op == WS_OP_INTERPOLATE)
        return READ_INTERPOLATED;
    return instr->op == WS_OP_INPUT ? READ_FLAT : READ_PER_VERTEX;
}

typedef struct parameter_map {
    bool is_read[WS_SLOT_COUNT][READING_COUNT];
    uint8_t numbers[WS_SLOT_COUNT][READING_COUNT];
} parameter_map;

static bool number_parameters(ws_graphics *graphics, parameter_map *map)
{
    /* The ID may belong to the primitive, and such parameters come after the vertices'. */
    for (unsigned place = 0; place <= WS_SLOT_COUNT; place++) {
        const unsigned slot = place == WS_SLOT_COUNT ? WS_SLOT_PRIMITIVE_ID : place;
        if (place == WS_SLOT_PRIMITIVE_ID)
            continue;
        for (reading way = READ_INTERPOLATED; way < READING_COUNT; way++) {
            if (!map->is_read[slot][way])
                continue;
            if (graphics->parameter_count == WS_MOST_PARAMETERS)
                return false;

            const unsigned number = graphics->parameter_count++;
            map->numbers[slot][way] = (uint8_t)number;
            graphics->parameters[number] = (ws_slot)slot;
            graphics->flat_parameters |= (uint32_t)(way == READ_FLAT) << number;
            graphics->per_vertex_parameters |= (uint32_t)(way == READ_PER_VERTEX) << number;
        }
    }
    return true;
}

static void turn_into_parameter(lowering *state, ws_instr *instr, const parameter_map *map,
                                ws_operand primitive_mask)
{
    instr->index = 4U * map->numbers[instr->index / 4][reading_of(instr)] + instr->index % 4;
    instr->op = WS_OP_PARAMETER;
    ws_instr_resize(state->program, instr, 1, instr->src_count + 1);
    for (unsigned i = instr->src_count - 1; i > 0; i--)
        instr->srcs[i] = instr->srcs[i - 1];
    instr->srcs[0] = primitive_mask;
}

ws_status read_parameters(lowering *state)
{
    parameter_map map = {0};
    const instr_list reads = state->stage_reads;
    for (uint32_t i = 0; i < reads.count; i++) {
        ws_instr *instr = reads.items[i];
        if (instr->op == WS_OP_SAMPLE_OFFSET)
            lower_sample_offset(state, instr);
        else if (instr->index / 4 >= WS_SLOT_COUNT)
            return ws_fail(state->context, instr, "there is no input slot %u", instr->index / 4);
        else
            map.is_read[instr->index / 4][reading_of(instr)] = true;
    }
    if (!number_parameters(&state->program->interface.graphics, &map))
        return ws_fail(state->context, NULL, "reads more than %d parameters", WS_MOST_PARAMETERS);
    if (state->program->interface.graphics.parameter_count == 0)
        return WS_CHANGED;

    const ws_operand mask = argument(state, WS_ARGUMENT_PRIMITIVE_MASK, 0);
    for (uint32_t i = 0; i < reads.count; i++) {
        if (ws_reads_input(reads.items[i]))
            turn_into_parameter(state, reads.items[i], &map, mask);
    }
    return WS_CHANGED;
}
