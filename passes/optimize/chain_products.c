/* A sum of products starts with a plain multiplication, and adding something to it costs one more
 * instruction. Starting the sum from that addend instead makes every step a multiply-add:
 *
 *     fadd (ffma a, b, (fmul c, d)), x   becomes   ffma a, b, (ffma c, d, x)
 *
 * This is what a matrix times a point, or an accumulated dot product, looks like. */
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/values.h>
#include <wavesmith/pass.h>

enum {
    MOST_LINKS = 8,
};

typedef struct chainer {
    ws_program *program;
    const uint32_t *uses; /* NULL until they are needed */
} chainer;

static bool is_loose(const ws_instr *instr)
{
    return !(instr->flags & (WS_INSTR_EXACT | WS_INSTR_SPECIAL_FLOATS));
}

/* The definition of an operand, if it may be changed for the sake of `user` alone. */
static ws_instr *own_definition(const chainer *c, const ws_instr *user, ws_operand operand)
{
    ws_instr *instr = ws_definition(c->program, operand);
    const bool is_own = instr && instr->block == user->block && c->uses[operand.value] == 1;
    return is_own && is_loose(instr) ? instr : NULL;
}

static bool is_product(const ws_instr *instr)
{
    return instr && instr->op == WS_OP_FMUL;
}

/* What a multiply-add, fused yet or not, adds its product to. */
static ws_instr *previous_link(const chainer *c, const ws_instr *link)
{
    if (link->op == WS_OP_FFMA)
        return own_definition(c, link, link->srcs[2]);
    for (unsigned i = 0; link->op == WS_OP_FADD && i < 2; i++) {
        if (is_product(own_definition(c, link, link->srcs[1 - i])))
            return own_definition(c, link, link->srcs[i]);
    }
    return NULL;
}

static bool ends_chain(const chainer *c, const ws_instr *sum, unsigned side)
{
    const ws_instr *link = own_definition(c, sum, sum->srcs[side]);
    return link && previous_link(c, link);
}

static bool restart_chain(const chainer *c, ws_instr *sum, unsigned side)
{
    ws_instr *links[MOST_LINKS];
    unsigned count = 0;
    ws_instr *link = own_definition(c, sum, sum->srcs[side]);
    for (; link && !is_product(link) && count < MOST_LINKS; link = previous_link(c, link))
        links[count++] = link;
    if (!is_product(link) || count == 0)
        return false;

    link->op = WS_OP_FFMA;
    ws_instr_resize(c->program, link, 1, 3);
    link->srcs[2] = sum->srcs[1 - side];
    ws_set_def(c->program, links[0], 0, sum->defs[0]);

    /* The addend may have come after the chain. */
    for (; link; link = count > 0 ? links[--count] : NULL) {
        ws_instr_remove(link);
        ws_instr_insert(sum->block, sum, link);
    }
    ws_instr_remove(sum);
    return true;
}

static bool may_be_link(const ws_program *program, ws_operand operand)
{
    const ws_instr *instr = ws_definition(program, operand);
    return instr && (instr->op == WS_OP_FFMA || instr->op == WS_OP_FADD);
}

static ws_status run(ws_context *context, ws_program *program)
{
    chainer c = {program, NULL};
    uint32_t count = 0;
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (instr->op != WS_OP_FADD || !is_loose(instr) ||
                (!may_be_link(program, instr->srcs[0]) && !may_be_link(program, instr->srcs[1])))
                continue;
            if (!c.uses)
                c.uses = ws_count_uses(program, ws_scratch(context));
            /* An addition of a product is a multiply-add already. */
            if (is_product(own_definition(&c, instr, instr->srcs[0])) ||
                is_product(own_definition(&c, instr, instr->srcs[1])))
                continue;
            /* Two chains of halves can run side by side in packed instructions. */
            if (instr->defs[0].bits == 16 && ends_chain(&c, instr, 0) && ends_chain(&c, instr, 1))
                continue;
            count += restart_chain(&c, instr, 1) || restart_chain(&c, instr, 0);
        }
    }
    ws_statistic(context, "chained-products", count);
    return count > 0 ? WS_CHANGED : WS_UNCHANGED;
}

WS_DEFINE_PASS(.name = "chain-products", .summary = "start sums of products from their addends",
               .required = "generic", .preserved = ws_control_flow_analyses, .run = run);
