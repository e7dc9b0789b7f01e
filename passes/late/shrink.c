/* Gives multiply-adds a shorter opcode where their registers allow: one that accumulates in place,
 * or one that holds a constant. */
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/machine.h>
#include <wavesmith/kit/sources.h>
#include <wavesmith/pass.h>

typedef struct short_forms {
    ws_op general;
    ws_op accumulating, constant_factor, constant_addend;
} short_forms;

static const short_forms families[] = {
    {WS_OP_V_FMA_F32, WS_OP_V_FMAC_F32, WS_OP_V_FMAMK_F32, WS_OP_V_FMAAK_F32},
    {WS_OP_V_MAD_F32, WS_OP_V_MAC_F32, WS_OP_V_MADMK_F32, WS_OP_V_MADAK_F32},
    {WS_OP_V_FMA_F16, WS_OP_V_FMAC_F16, WS_OP_V_FMAMK_F16, WS_OP_V_FMAAK_F16},
};

static const short_forms *forms_of(ws_op op)
{
    for (size_t i = 0; i < WS_COUNT(families); i++) {
        if (op == families[i].general)
            return &families[i];
    }
    return NULL;
}

static void swap_factors(ws_instr *instr)
{
    const ws_operand first = instr->srcs[0];
    instr->srcs[0] = instr->srcs[1];
    instr->srcs[1] = first;
}

static bool is_vgpr(ws_operand operand)
{
    return ws_is_register(operand) && ws_reg_is_vector(operand.reg);
}

static bool has_no_field(const ws_instr *instr)
{
    return !instr->fields.clamp && !instr->fields.omod && !instr->fields.dpp && !instr->fields.dual;
}

/* The forms that hold a constant are no shorter than the general one with an inline constant. */
static bool is_literal(const ws_program *program, const ws_instr *instr, unsigned at)
{
    return ws_is_constant(instr->srcs[at]) &&
           ws_needs_literal(program->target, instr->op, at, instr->srcs[at]);
}

/* A short form has one source that may be anything, one VGPR, and maybe the constant. */
static bool shrink_plain(const ws_program *program, ws_instr *instr, ws_op op,
                         const short_forms *forms)
{
    const ws_operand *srcs = instr->srcs;
    const bool holds_factor = op == forms->constant_factor;
    if (holds_factor ? !is_vgpr(srcs[2]) : !is_vgpr(srcs[0]) && !is_vgpr(srcs[1]))
        return false;
    if (holds_factor ? !is_literal(program, instr, 1) : !is_vgpr(srcs[1]))
        swap_factors(instr);
    instr->op = op;
    return true;
}

/* In the rarer cases the encoder is the judge, with the factors in either order. */
static bool shrink_to(const ws_program *program, ws_instr *instr, ws_op op,
                      const short_forms *forms)
{
    if (!ws_op_exists(program->target, op))
        return false;
    if (instr->defs[0].bits == 32 && has_no_field(instr))
        return shrink_plain(program, instr, op, forms);

    const ws_op general = instr->op;
    const unsigned words = ws_instr_words(program, instr);
    instr->op = op;
    for (unsigned order = 0; order < 2; order++) {
        const unsigned shorter = ws_instr_words(program, instr);
        if (shorter != 0 && shorter < words)
            return true;
        swap_factors(instr);
    }
    instr->op = general;
    return false;
}

static bool shrink(const ws_program *program, ws_instr *instr, const short_forms *forms)
{
    const ws_operand *srcs = instr->srcs;
    if (srcs[0].modifiers || srcs[1].modifiers || srcs[2].modifiers)
        return false;
    if (ws_same(instr->defs[0], srcs[2]))
        return shrink_to(program, instr, forms->accumulating, forms);
    if (is_literal(program, instr, 2) && shrink_to(program, instr, forms->constant_addend, forms))
        return true;
    return (is_literal(program, instr, 0) || is_literal(program, instr, 1)) &&
           shrink_to(program, instr, forms->constant_factor, forms);
}

static ws_status run(ws_context *context, ws_program *program)
{
    int64_t shrunk = 0;
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            const short_forms *forms = forms_of(instr->op);
            shrunk += forms && shrink(program, instr, forms);
        }
    }
    ws_statistic(context, "shrunk", shrunk);
    return shrunk ? WS_CHANGED : WS_UNCHANGED;
}

WS_DEFINE_PASS(.name = "shrink", .summary = "use the short forms of multiply-add",
               .required = "physical", .forbidden = "hazards layout",
               .preserved = ws_control_flow_analyses, .run = run);
