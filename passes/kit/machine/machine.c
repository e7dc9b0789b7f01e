/* Turns physical instructions into those of hw/isa.h, and builds the ones that only control. */
#include <wavesmith/hw/plain.h>
#include <wavesmith/kit/machine.h>

/* The encoder knows parts of registers only by what the instruction says of them. */
static bool names_its_part(const ws_isa_info *info, const ws_operand *operand)
{
    return operand->select != WS_SELECT_DWORD || (operand->modifiers & WS_MOD_HIGH) ||
           (info->flags & WS_ISA_HIGH_HALF);
}

static const char *convert(const ws_isa_info *info, const ws_operand *from, ws_isa_operand *to)
{
    *to = (ws_isa_operand){.modifiers = from->modifiers, .select = from->select};

    switch (from->kind) {
    case WS_OPERAND_ABSENT:
        return NULL;
    case WS_OPERAND_CONSTANT:
        to->kind = WS_ISA_CONSTANT;
        to->constant = from->constant;
        return NULL;
    case WS_OPERAND_REGISTER:
        to->kind = WS_ISA_REGISTER;
        to->reg = from->reg;
        to->dwords = (uint8_t)ws_dwords(*from);
        if (from->byte && !names_its_part(info, from))
            return "an operand starts inside a register, but has no select or half";
        return NULL;
    default:
        return "an operand is neither a register nor a constant";
    }
}

/* A tied source after the opcode's own only says what the result's registers held before. Nor
 * has ds_ordered_count a field for the SGPR that it reads. */
static unsigned encoded_sources(const ws_isa_info *info, const ws_instr *instr)
{
    unsigned count = instr->op == WS_OP_DS_ORDERED_COUNT ? info->src_count : instr->src_count;

    while (count > info->src_count && instr->srcs[count - 1].tied && !instr->fields.dual)
        count--;
    return count;
}

static const char *convert_instr(const ws_instr *instr, ws_isa_instr *machine)
{
    const char *why = NULL;

    if (!ws_op_is_machine(instr->op))
        return "it is no machine instruction";

    const ws_isa_info *info = ws_op_machine_info(instr->op);
    const unsigned src_count = encoded_sources(info, instr);

    if (instr->def_count > WS_ISA_MOST_DEFS || src_count > WS_ISA_MOST_SRCS)
        return "too many operands";

    machine->op = (ws_isa_op)instr->op;
    machine->encoding = WS_ENCODING_SHORTEST;
    machine->fields = instr->fields;
    machine->def_count = (uint8_t)instr->def_count;
    machine->src_count = (uint8_t)src_count;
    for (unsigned i = 0; i < instr->def_count && !why; i++)
        why = convert(info, &instr->defs[i], &machine->defs[i]);
    for (unsigned i = 0; i < src_count && !why; i++) {
        why = convert(info, &instr->srcs[i], &machine->srcs[i]);
        if ((instr->flags & WS_INSTR_CONSTANT_DATA) && ws_is_constant(instr->srcs[i]))
            machine->srcs[i].kind = WS_ISA_LITERAL;
    }
    return why;
}

static unsigned encode_any(const ws_program *program, const ws_instr *instr, uint32_t *words,
                           const char **why)
{
    ws_isa_instr machine;

    *why = convert_instr(instr, &machine);
    if (*why)
        return 0;
    return ws_isa_encode(program->target, program->interface.wave_size, &machine, words, why);
}

static inline bool is_whole(const ws_operand *operand, ws_isa_type type, unsigned wave_size)
{
    return operand->bits == (type.bits ? type.bits : wave_size) &&
           operand->select == WS_SELECT_DWORD && operand->byte == 0;
}

static inline bool convert_plain(const ws_instr *instr, unsigned wave_size, ws_isa_plain *plain)
{
    if (!ws_op_is_machine(instr->op) || (instr->flags & WS_INSTR_CONSTANT_DATA))
        return false;

    const ws_isa_info *info = ws_op_machine_info(instr->op);
    const ws_operand *def = instr->defs;

    if (instr->def_count != info->def_count || instr->def_count > 1 ||
        instr->src_count != info->src_count || instr->src_count > WS_PLAIN_MOST_SRCS ||
        (instr->def_count &&
         (!ws_is_register(*def) || def->modifiers || !is_whole(def, info->defs[0], wave_size))))
        return false;
    plain->op = (ws_isa_op)instr->op;
    plain->def = instr->def_count ? def->reg : WS_REG_NONE;
    plain->negated = plain->absolute = 0;
    plain->fields = &instr->fields;

    for (unsigned i = 0; i < info->src_count; i++) {
        const ws_operand *src = &instr->srcs[i];

        if (!is_whole(src, info->srcs[i], wave_size) ||
            src->kind != (src->reg == WS_REG_NONE ? WS_OPERAND_CONSTANT : WS_OPERAND_REGISTER))
            return false;
        plain->srcs[i] = src->reg;
        plain->constants[i] = src->constant;
        if (!src->modifiers)
            continue;
        if (src->modifiers & ~(WS_MOD_NEG | WS_MOD_ABS))
            return false;
        plain->negated |= !!(src->modifiers & WS_MOD_NEG) << i;
        plain->absolute |= !!(src->modifiers & WS_MOD_ABS) << i;
    }
    return true;
}

unsigned ws_encode_instr(const ws_program *program, const ws_instr *instr,
                         uint32_t words[WS_ISA_MOST_WORDS], const char **why)
{
    const unsigned wave_size = program->interface.wave_size;
    ws_isa_plain plain;
    const unsigned count = convert_plain(instr, wave_size, &plain)
                               ? ws_isa_encode_plain(program->target, wave_size, &plain, words)
                               : 0;

    *why = NULL;
    return count ? count : encode_any(program, instr, words, why);
}

unsigned ws_instr_words(const ws_program *program, const ws_instr *instr)
{
    uint32_t words[WS_ISA_MOST_WORDS];
    const char *why = NULL;

    if (ws_op_has_kind(instr->op, WS_KIND_CONTROL))
        return 1;
    return ws_encode_instr(program, instr, words, &why);
}

/* One more than the highest ws_reg that is named: of all, and of the SGPRs. */
typedef struct register_ends {
    unsigned vector;
    unsigned scalar;
} register_ends;

static inline void count_registers(register_ends *ends, unsigned reg, unsigned dwords)
{
    ends->vector = WS_MAX(ends->vector, reg + dwords);
    ends->scalar = WS_MAX(ends->scalar, (reg + dwords) * (reg < WS_REG_VCC));
}

static inline void count_operand(register_ends *ends, const ws_operand *operand)
{
    if (ws_is_register(*operand))
        count_registers(ends, operand->reg, ws_dwords(*operand));
}

ws_registers ws_registers_named(const ws_program *program)
{
    const ws_interface *interface = &program->interface;
    register_ends ends = {WS_REG_VGPR0, WS_REG_SGPR0};

    for (uint32_t i = 0; i < interface->argument_count; i++)
        count_registers(&ends, interface->arguments[i].reg, interface->arguments[i].dwords);
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (ws_gathers_into_four(program->target, instr))
                count_registers(&ends, instr->defs[0].reg, 4);
            WS_EACH_DEF(instr, def) {
                count_operand(&ends, def);
            }
            WS_EACH_SRC(instr, src) {
                count_operand(&ends, src);
            }
        }
    }
    return (ws_registers){(uint16_t)ends.scalar, (uint16_t)(ends.vector - WS_REG_VGPR0)};
}

ws_instr *ws_build_control(ws_builder *builder, ws_op op, unsigned immediate)
{
    const ws_isa_info *info = ws_op_machine_info(op);
    ws_instr *instr = ws_build(builder, op, 0, info->src_count);

    /* The waits of GFX10 and GFX11 for one counter add a register to their immediate. */
    if (info->src_count)
        instr->srcs[0] = ws_register(WS_REG_NULL, ws_scalar(32));
    instr->fields.immediate = immediate;
    return instr;
}

unsigned ws_build_waits(ws_builder *builder, ws_waits waits)
{
    ws_wait_instr instrs[WS_COUNTER_COUNT];
    const unsigned count = ws_waits_pack(builder->program->target, waits, instrs);

    for (unsigned i = 0; i < count; i++)
        ws_build_control(builder, (ws_op)instrs[i].op, instrs[i].immediate);
    return count;
}
