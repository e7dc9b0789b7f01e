/* An output is kept in SSA variables, and leaves at the end of the program or with each vertex that
 * a geometry shader emits. A control shader's outputs are more like memory. */
#include "flow.h"
#include "places.h"

enum {
    MAX_XFB_STRIDE = 2048,
};

/* What the outputs hold at some point. */
typedef struct emitted_vertex {
    ws_instr *emit;
    ws_operand **values; /* by global variable and part; NULL for one that is no output */
} emitted_vertex;

static uint32_t output_index(reader *r, const variable *v, const place *p)
{
    if (p->traits & TRAIT_BUILTIN) {
        const uint32_t index = builtin_index(r, p, true);
        if (index == NO_INDEX)
            fail(r, "the built-in output %s is not supported in this stage, or with this type",
                 builtin_name(p->builtin));
        return index;
    }
    if (r->program->stages != WS_STAGE_FRAGMENT)
        return p->index;

    const uint32_t location = p->index / SLOT_COMPONENTS;
    if (location >= WS_MOST_COLORS || p->type->bits == 64)
        fail(r, "a fragment shader has %d colour outputs, of up to 32 bits", WS_MOST_COLORS);
    if (p->type->scalar == TYPE_INT)
        r->program->interface.graphics.integer_colors |= 1 << location;
    if (v->decorations.index == 0)
        return p->index;
    require(r, location == 0, "only location 0 can have a second colour");
    note_graphics(r, WS_DUAL_SOURCE);
    return WS_SLOT_SECOND_COLOR * SLOT_COMPONENTS + p->index;
}

static void capture(reader *r, const place *p, const ws_operand *dwords)
{
    require(r, p->type->bits >= 32, "only numbers of 32 or 64 bits can be streamed out");
    if (p->xfb_buffer >= WS_MOST_STREAMOUT_BUFFERS)
        fail(r, "XfbBuffer %u is beyond the limit of %d", p->xfb_buffer, WS_MOST_STREAMOUT_BUFFERS);
    if (p->xfb_stride > MAX_XFB_STRIDE || (p->xfb_stride | p->xfb_offset) % 4 != 0 ||
        (uint64_t)p->xfb_offset + 4ULL * dwords_of(p) > p->xfb_stride)
        fail(r,
             "an output at offset %u does not fit the XfbStride %u: both must be multiples of 4, "
             "up to %d",
             p->xfb_offset, p->xfb_stride, MAX_XFB_STRIDE);

    ws_streamout *streamout = &r->program->interface.graphics.streamout;
    uint16_t *stride = &streamout->strides[p->xfb_buffer];
    uint8_t *stream = &streamout->streams[p->xfb_buffer];
    require(r, *stride == 0 || (*stride == p->xfb_stride && *stream == p->stream),
            "the outputs of one XfbBuffer differ in XfbStride or Stream");
    *stride = (uint16_t)p->xfb_stride;
    *stream = (uint8_t)p->stream;

    for (unsigned i = 0; i < dwords_of(p); i++) {
        ws_instr *instr = WS_BUILD_INTO(&r->f->at, WS_OP_CAPTURE, ws_absent(), dwords[i]);
        instr->index = p->xfb_buffer;
        instr->fields.offset = (int32_t)(p->xfb_offset + 4 * i);
    }
}

static void write_part(reader *r, variable *v, uint32_t part, ws_operand value, uint32_t stream,
                       ws_operand *outputs)
{
    const place *p = &places_of(r, v)[part];
    if (p->stream != stream)
        return;
    ws_operand *dwords = &outputs[output_index(r, v, p)];
    to_dwords(r, p, value, dwords);
    if (p->is_captured && r->streams_out)
        capture(r, p, dwords);
}

/* Without `values`, it takes the current ones. Only stream 0 reaches the next stage. */
static void write_vertex(reader *r, ws_operand *const *values, uint32_t stream)
{
    ws_operand outputs[ALL_COMPONENTS] = {0};
    spend(r, ALL_COMPONENTS + r->globals.count);
    for (uint32_t i = 0; i < r->globals.count; i++) {
        variable *v = r->globals.items[i];
        if (!v->written)
            continue;
        fetch(r, v->origin);
        for (uint32_t part = 0; part < v->type->part_count; part++) {
            if (v->written[part])
                write_part(r, v, part, values ? values[i][part] : current_value(r, v, part), stream,
                           outputs);
        }
    }
    for (uint32_t index = 0; stream == 0 && index < ALL_COMPONENTS; index++) {
        if (!ws_is_absent(outputs[index]))
            WS_BUILD_INTO(&r->f->at, WS_OP_OUTPUT, ws_absent(), outputs[index])->index = index;
    }
}

void write_outputs(reader *r)
{
    if (r->program->stages & (WS_STAGE_VERTEX | WS_STAGE_TESS_EVALUATION))
        count_distances(r, SpvStorageClassOutput);
    if (r->program->stages & (WS_STAGE_VERTEX | WS_STAGE_TESS_EVALUATION | WS_STAGE_FRAGMENT))
        write_vertex(r, NULL, 0);
}

/* Which outputs are ever written is not known yet: in a loop, the write may come later. */
void emit_vertex(reader *r, uint32_t stream)
{
    emitted_vertex *vertex = WS_NEW(r->arena, emitted_vertex);
    spend(r, r->globals.count);
    vertex->values = WS_NEW_ARRAY(r->arena, ws_operand *, r->globals.count);
    for (uint32_t i = 0; i < r->globals.count; i++) {
        variable *v = r->globals.items[i];
        if (!v->written)
            continue;
        vertex->values[i] = new_parts(r, v->type->part_count);
        for (uint32_t part = 0; part < v->type->part_count; part++)
            vertex->values[i][part] = current_value(r, v, part);
    }
    vertex->emit = ws_build(&r->f->at, WS_OP_EMIT, 0, 0);
    vertex->emit->index = stream;
    WS_PUSH(r->arena, r->emitted, vertex);
}

void write_emitted_vertices(reader *r)
{
    if (r->emitted.count > 0)
        count_distances(r, SpvStorageClassOutput);
    for (uint32_t i = 0; i < r->emitted.count; i++) {
        const emitted_vertex *vertex = r->emitted.items[i];
        *r->f = (ws_folder){.at = ws_before(r->program, vertex->emit)};
        write_vertex(r, vertex->values, vertex->emit->index);
    }
}

/* Control shaders. */

/* How many components further the part lies at this offset of the pointer; NO_INDEX if before. */
static uint32_t distance_at(reader *r, const pointer *p, const place *first, uint32_t offset)
{
    const uint32_t from = output_index(r, p->variable, first);
    const uint32_t to = output_index(r, p->variable, first + offset);
    return to >= from ? to - from : NO_INDEX;
}

/* Turns the pointer's dynamic offset from parts into components, and finds the largest. */
static ws_operand dynamic_distance(reader *r, const pointer *p, const place *first, uint32_t *most)
{
    const uint32_t step = next_offset(r, p, 0);
    *most = 0;
    if (step > p->reach)
        return ws_u32(0);

    const uint32_t factor = distance_at(r, p, first, step) / step;
    bool is_linear = true;
    ws_operand chosen = ws_u32(0);
    for (uint32_t offset = step; offset <= p->reach; offset = next_offset(r, p, offset)) {
        const uint32_t distance = distance_at(r, p, first, offset);
        is_linear &= distance == factor * offset;
        if (distance == NO_INDEX)
            continue;
        *most = WS_MAX(*most, distance);
        chosen = ws_choose(r->f, ws_ieq(r->f, p->offset, ws_u32(offset)), ws_u32(distance), chosen);
    }
    return is_linear ? ws_imul(r->f, p->offset, ws_u32(factor)) : chosen;
}

/* Stores the dwords of one part, or loads them. */
static void access_part(reader *r, const pointer *p, const place *at, ws_op op, ws_operand *dwords)
{
    uint32_t most = 0;
    const ws_operand distance = dynamic_distance(r, p, at, &most);
    const bool loads = op == WS_OP_LOAD_OUTPUT;
    spend(r, 4);
    for (unsigned i = 0; i < dwords_of(at); i++) {
        const ws_operand srcs[] = {vertex_of(p, at), distance, dwords[i]};
        if (loads)
            dwords[i] = ws_new_value(r->program, ws_generic(32));
        ws_instr *access =
            ws_build_into(&r->f->at, op, loads ? dwords[i] : ws_absent(), loads ? 2 : 3, srcs);
        access->flags = 0;
        access->index = output_index(r, p->variable, at) + i;
        access->fields.offset = (int32_t)most;
    }
}

const ws_operand *load_patch(reader *r, const pointer *p)
{
    const place *places = places_of(r, p->variable) + p->displacement;
    ws_operand *parts = new_parts(r, part_count(r, p->type));
    for (uint32_t i = 0; i < p->type->part_count; i++) {
        ws_operand dwords[2] = {0};
        access_part(r, p, &places[i], WS_OP_LOAD_OUTPUT, dwords);
        parts[i] = from_dwords(r, &places[i], dwords);
    }
    return parts;
}

void store_patch(reader *r, const pointer *p, const ws_operand *parts)
{
    const place *places = places_of(r, p->variable) + p->displacement;
    for (uint32_t i = 0; i < p->type->part_count; i++) {
        ws_operand dwords[2] = {0};
        to_dwords(r, &places[i], parts[i], dwords);
        access_part(r, p, &places[i], WS_OP_STORE_OUTPUT, dwords);
    }
}
