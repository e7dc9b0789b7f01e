/* Each lane's own memory. The driver gives the base for all waves and the hardware the wave's
 * offset; their sum goes to flat_scratch or, without scratch instructions, into the descriptor of a
 * buffer that interleaves the lanes' dwords. */
#include "lower.h"

enum {
    /* The last dword of that descriptor. */
    FLOAT_FORMAT = 7 << 12,
    DWORD_FORMAT = 4 << 15,
    DWORD_ELEMENTS = 1 << 19,
    WAVE64_INDEX_STRIDE = 3 << 21,
    ADD_LANE_TO_INDEX = 1 << 23,

    /* The offsets below these fit in a buffer instruction, and in a scratch one on any chip. */
    BUFFER_OFFSETS = 4096,
    FEWEST_SCRATCH_OFFSETS = 2048,
};

static const ws_argument *find_argument(const ws_interface *interface, ws_argument_kind kind)
{
    for (uint32_t i = 0; i < interface->argument_count; i++) {
        if (interface->arguments[i].kind == kind)
            return &interface->arguments[i];
    }
    return NULL;
}

/* In compute and PS it arrives after all other SGPRs. The first two are always the driver's. */
static ws_reg offset_register(const ws_program *program)
{
    const ws_interface *interface = &program->interface;
    const bool is_last = interface->stage == WS_HW_CS || interface->stage == WS_HW_PS;
    ws_reg reg = WS_REG_SGPR0 + 2;
    for (uint32_t i = 0; i < interface->argument_count; i++) {
        const ws_argument *argument = &interface->arguments[i];
        if (argument->reg < WS_REG_VCC && (is_last || argument->kind < WS_ARGUMENT_GROUP_ID))
            reg = argument->reg + argument->dwords;
    }
    const ws_argument offset = {.kind = WS_ARGUMENT_SCRATCH_OFFSET};
    return is_last ? reg : ws_hardware_register(program->target, interface, reg, &offset);
}

void require_scratch_offset(ws_program *program)
{
    ws_interface *interface = &program->interface;
    if (find_argument(interface, WS_ARGUMENT_SCRATCH_OFFSET))
        return;

    const ws_argument offset = {WS_ARGUMENT_SCRATCH_OFFSET, 1, offset_register(program), 0};
    uint32_t at = interface->argument_count++;
    interface->arguments = ws_arena_grow(program->arena, interface->arguments, at * sizeof(offset),
                                         (at + 1) * sizeof(offset));
    for (; at > 0 && interface->arguments[at - 1].reg > offset.reg; at--)
        interface->arguments[at] = interface->arguments[at - 1];
    interface->arguments[at] = offset;
}

static void add_wave_offset(lowering *l, ws_reg sum, ws_reg low, ws_reg high, ws_reg offset)
{
    EMIT(l, S_ADD_U32, dword(sum), dword(low), dword(offset));
    EMIT(l, S_ADDC_U32, dword(sum + 1), dword(high), ws_u32(0));
}

static void set_up_descriptor(lowering *l, ws_reg base, ws_reg offset)
{
    const ws_reg descriptor = l->reserved.descriptor;
    add_wave_offset(l, descriptor, base, base + 1, offset);

    uint32_t flags = DWORD_ELEMENTS | WAVE64_INDEX_STRIDE | ADD_LANE_TO_INDEX;
    if (!ws_target_has(l->target, WS_FEATURE_FORMAT_EXTENDS_STRIDE))
        flags |= FLOAT_FORMAT | DWORD_FORMAT;
    load_constant(l, descriptor + 2, UINT32_MAX);
    load_constant(l, descriptor + 3, flags);
}

static void set_up_flat_scratch(lowering *l, ws_reg base, ws_reg offset)
{
    const ws_reg spare = l->reserved.spare_sgpr;
    EMIT(l, S_AND_B32, dword(spare + 1), dword(base + 1), ws_u32(0xffff));
    if (!ws_target_has(l->target, WS_FEATURE_SETREG_SCRATCH)) {
        add_wave_offset(l, WS_REG_FLAT_SCRATCH, base, spare + 1, offset);
        return;
    }
    add_wave_offset(l, spare, base, spare + 1, offset);
    for (unsigned half = 0; half < 2; half++)
        EMIT(l, S_SETREG_B32, ws_absent(), dword(spare + half))->fields.immediate =
            ws_hwreg_pack((ws_hwreg){WS_HWREG_FLAT_SCRATCH + half, 0, 32});
}

void set_up_scratch(lowering *l)
{
    const ws_interface *interface = &l->program->interface;
    const ws_reg offset = find_argument(interface, WS_ARGUMENT_SCRATCH_OFFSET)->reg;
    const ws_argument *given = find_argument(interface, WS_ARGUMENT_SCRATCH_DESCRIPTOR);
    ws_reg base = given ? given->reg : WS_REG_SGPR0;

    l->builder = ws_at_end(l->program, l->program->first);
    l->builder.before = l->program->first->first;
    if (interface->stage != WS_HW_CS) {
        /* The descriptor is the ring table's first. */
        EMIT(l, S_LOAD_B64, registers(l->reserved.spare_sgpr, 2), registers(base, 2))->memory =
            (ws_memory){
                .storage = WS_STORAGE_GLOBAL, .access = WS_ACCESS_INVARIANT, .alignment = 16};
        base = l->reserved.spare_sgpr;
    }
    if (ws_target_has(l->target, WS_FEATURE_SCRATCH_INSTRUCTIONS))
        set_up_flat_scratch(l, base, offset);
    else
        set_up_descriptor(l, base, offset);
}

/* One instruction's share of a scratch_load or scratch_store. */
typedef struct access {
    const ws_instr *instr;
    bool is_load;
    ws_operand data;
    ws_operand vector_address, scalar_address; /* either may be absent */
    int32_t offset;
} access;

static void finish_access(const access *a, ws_instr *instr)
{
    instr->memory = a->instr->memory;
    instr->fields = a->instr->fields;
    instr->fields.offset = a->offset;
}

/* A spare SGPR with this value. The block is lowered backward, so an access that wants what a later
 * one has loaded takes that load up with it. */
static ws_operand base_register(lowering *l, const access *a, uint32_t value)
{
    unsigned at = l->latest_base;
    if (l->bases[at].load && l->bases[at].value != value)
        at = 1 - at;
    l->latest_base = at;

    scratch_base *base = &l->bases[at];
    if (!base->load || base->value != value) {
        load_constant(l, l->reserved.spare_sgpr + at, value);
        base->load = l->builder.before->prev;
    } else if (base->user != a->instr) {
        ws_instr_remove(base->load);
        ws_instr_insert(l->builder.block, l->builder.before, base->load);
    }
    base->value = value;
    base->user = a->instr;
    return base->load->defs[0];
}

static ws_op scratch_opcode(const access *a)
{
    static const ws_op ops[][2] = {
        {WS_OP_SCRATCH_STORE_B8, WS_OP_SCRATCH_LOAD_U8},
        {WS_OP_SCRATCH_STORE_B16, WS_OP_SCRATCH_LOAD_U16},
        {WS_OP_SCRATCH_STORE_B32, WS_OP_SCRATCH_LOAD_B32},
        {WS_OP_SCRATCH_STORE_B64, WS_OP_SCRATCH_LOAD_B64},
        {WS_OP_SCRATCH_STORE_B96, WS_OP_SCRATCH_LOAD_B96},
        {WS_OP_SCRATCH_STORE_B128, WS_OP_SCRATCH_LOAD_B128},
    };
    return ops[a->data.bits <= 16 ? a->data.bits / 16 : 1 + ws_dwords(a->data)][a->is_load];
}

static void access_scratch(lowering *l, access a)
{
    const ws_op op = scratch_opcode(&a);
    if (ws_is_absent(a.vector_address) && ws_is_absent(a.scalar_address) &&
        !(ws_target_has(l->target, WS_FEATURE_SCRATCH_NO_ADDRESS) &&
          ws_isa_offset_fits(l->target, (ws_isa_op)op, a.offset))) {
        const int32_t reach = ws_isa_offset_fits(l->target, (ws_isa_op)op, BUFFER_OFFSETS - 1)
                                  ? BUFFER_OFFSETS
                                  : FEWEST_SCRATCH_OFFSETS;
        a.scalar_address = base_register(l, &a, (uint32_t)(a.offset - a.offset % reach));
        a.offset %= reach;
    }
    finish_access(&a,
                  WS_BUILD_INTO(&l->builder, op, a.is_load ? a.data : ws_absent(), a.vector_address,
                                a.scalar_address, a.is_load ? ws_absent() : a.data));
}

static ws_op buffer_opcode(const access *a)
{
    if (a->data.bits == 8)
        return a->is_load ? WS_OP_BUFFER_LOAD_U8 : WS_OP_BUFFER_STORE_B8;
    if (a->data.bits == 16)
        return a->is_load ? WS_OP_BUFFER_LOAD_U16 : WS_OP_BUFFER_STORE_B16;
    return a->is_load ? WS_OP_BUFFER_LOAD_B32 : WS_OP_BUFFER_STORE_B32;
}

/* The offset register is not interleaved, so it counts the bytes of all lanes. */
static void access_buffer(lowering *l, access a)
{
    const reserved *regs = &l->reserved;
    const uint32_t lanes = l->program->interface.wave_size;
    ws_operand wave_offset = ws_absent();
    if (!ws_is_absent(a.scalar_address)) {
        forget_scratch_bases(l);
        wave_offset = dword(regs->spare_sgpr);
        EMIT(l, S_MUL_I32, wave_offset, a.scalar_address, ws_u32(lanes));
    } else if (a.offset >= BUFFER_OFFSETS) {
        wave_offset =
            base_register(l, &a, (uint32_t)(a.offset - a.offset % BUFFER_OFFSETS) * lanes);
        a.offset %= BUFFER_OFFSETS;
    }
    ws_instr *instr =
        WS_BUILD_INTO(&l->builder, buffer_opcode(&a), a.is_load ? a.data : ws_absent(),
                      registers(regs->descriptor, 4), a.vector_address, wave_offset,
                      a.is_load ? ws_absent() : a.data);
    finish_access(&a, instr);
    instr->fields.offen = !ws_is_absent(a.vector_address);
    instr->fields.glc |=
        !a.is_load && a.data.bits < 32 && ws_target_has(l->target, WS_BUG_NARROW_STORE_CACHE);
}

static void access_part(lowering *l, access a, unsigned first, unsigned dwords)
{
    a.offset += 4 * (int32_t)first;
    if (a.data.bits > 16)
        a.data = registers(a.data.reg + first, WS_MIN(dwords, ws_dwords(a.data) - first));
    if (ws_target_has(l->target, WS_FEATURE_SCRATCH_INSTRUCTIONS))
        access_scratch(l, a);
    else
        access_buffer(l, a);
}

ws_status lower_scratch_access(lowering *l, const ws_instr *instr)
{
    const bool is_load = instr->op == WS_OP_SCRATCH_LOAD;
    const ws_operand address = instr->srcs[0];
    const ws_operand data = is_load ? instr->defs[0] : instr->srcs[1];
    if (!ws_is_value(data) || !ws_in_vgprs(data))
        return ws_fail(l->context, instr, "the data of a scratch access must be a vector value");

    access a = {instr,       is_load,     ws_register(data.reg, ws_type_of(data)),
                ws_absent(), ws_absent(), instr->fields.offset};
    a.data.byte = data.byte;
    if (ws_is_constant(address))
        a.offset += (int32_t)address.constant;
    else if (ws_is_value(address))
        *(ws_in_vgprs(address) ? &a.vector_address : &a.scalar_address) = dword(address.reg);

    /* A part that loads over the address has to come last. */
    const unsigned step = ws_target_has(l->target, WS_FEATURE_SCRATCH_INSTRUCTIONS) ? 4 : 1;
    const unsigned dwords = ws_dwords(data);
    const unsigned overlap = (unsigned)(a.vector_address.reg - data.reg);
    const unsigned last = is_load && overlap < dwords ? overlap - overlap % step : dwords;
    for (unsigned first = 0; first < dwords; first += step) {
        if (first != last)
            access_part(l, a, first, step);
    }
    if (last < dwords)
        access_part(l, a, last, step);
    return WS_CHANGED;
}
