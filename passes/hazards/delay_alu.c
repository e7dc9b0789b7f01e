/* Inserts s_delay_alu, which tells the sequencer that a wave is about to stall on an ALU result, so
 * that it issues another wave instead. It is a hint: a wrong one costs time and nothing else, so
 * the pass simply follows the code in the order in which it lies, on the clock of the timing model.
 */
#include <wavesmith/hw/timing.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/machine.h>
#include <wavesmith/pass.h>

typedef enum WS_SMALL_ENUM pipeline {
    PIPELINE_TRANSCENDENTAL,
    PIPELINE_VALU,
    PIPELINE_SALU,
    PIPELINE_COUNT,
} pipeline;

static const struct {
    ws_delay_cause cause;
    uint8_t reach; /* of the hint: instructions back, or for the SALU cycles */
} pipelines[PIPELINE_COUNT] = {
    [PIPELINE_TRANSCENDENTAL] = {WS_DELAY_TRANSCENDENTAL, 3},
    [PIPELINE_VALU] = {WS_DELAY_VALU, 4},
    [PIPELINE_SALU] = {WS_DELAY_SALU, 3},
};

enum {
    LONGEST_SKIP = 5,
    LONGEST_LATENCY = 10
};

typedef struct result {
    uint32_t ready;  /* on the clock */
    uint32_t number; /* among its pipeline's instructions */
    pipeline from;
} result;

typedef struct delayer {
    ws_program *program;
    ws_cost_cache costs;
    uint32_t clock;
    uint32_t issued[PIPELINE_COUNT];
    result results[WS_REG_COUNT];
    ws_instr *half_used; /* a hint that has room for one more cause */
    unsigned skip;       /* instructions since */
    unsigned hints;
} delayer;

static void add_cause(delayer *d, ws_instr *before, ws_delay_cause cause)
{
    if (d->half_used && d->skip <= LONGEST_SKIP) {
        ws_delay delay = ws_delay_unpack(d->half_used->fields.immediate);

        delay.second = cause;
        delay.skip = (uint8_t)d->skip;
        d->half_used->fields.immediate = ws_delay_pack(delay);
        d->half_used = NULL;
        return;
    }

    ws_builder builder = ws_before(d->program, before);

    d->half_used =
        ws_build_control(&builder, WS_OP_S_DELAY_ALU, ws_delay_pack((ws_delay){.first = cause}));
    d->skip = 0;
    d->hints++;
}

/* Finds the youngest result of each pipeline that the instruction reads before it is ready. */
static bool find_stalls(const delayer *d, const ws_instr *instr,
                        const result *stalls[PIPELINE_COUNT])
{
    bool found = false;

    WS_EACH_SRC(instr, src) {
        /* v_writelane does not read the lanes that it leaves alone. */
        if (!ws_is_register(*src) || (instr->op == WS_OP_V_WRITELANE_B32 && ws_in_vgprs(*src)))
            continue;
        WS_EACH_REG(*src, reg) {
            const result *read = &d->results[reg];

            if (read->ready > d->clock &&
                (!stalls[read->from] || stalls[read->from]->number < read->number)) {
                stalls[read->from] = read;
                found = true;
            }
        }
    }
    return found;
}

/* False only if find_stalls() would be. */
static inline bool may_stall(const delayer *d, const ws_instr *instr)
{
    uint32_t ready = 0;

    WS_EACH_SRC(instr, src) {
        ready =
            WS_MAX(ready, src->bits > 32 ? UINT32_MAX : d->results[src->reg % WS_REG_COUNT].ready);
    }
    return ready > d->clock;
}

static void hint(delayer *d, ws_instr *instr, pipeline own)
{
    const result *stalls[PIPELINE_COUNT] = {NULL};
    unsigned causes = 0;

    if (!find_stalls(d, instr, stalls))
        return;
    /* The SALU forwards its own results. Waiting for a longer pipeline may cover a shorter one. */
    for (pipeline from = 0;
         from < (own == PIPELINE_SALU ? PIPELINE_SALU : PIPELINE_COUNT) && causes < 2; from++) {
        const result *stall = stalls[from];

        if (!stall || stall->ready <= d->clock)
            continue;

        const unsigned back =
            from == PIPELINE_SALU ? stall->ready - d->clock - 1 : d->issued[from] - stall->number;

        if (back < pipelines[from].reach) {
            add_cause(d, instr, (ws_delay_cause)(pipelines[from].cause + back));
            causes++;
        }
        d->clock = stall->ready;
    }
}

static void issue_alu(delayer *d, ws_instr *instr, pipeline own)
{
    const ws_cost *cost = ws_cached_cost(&d->costs, (ws_isa_op)instr->op);

    if (may_stall(d, instr))
        hint(d, instr, own);
    d->issued[own]++;
    WS_EACH_DEF(instr, def) {
        if (!ws_names_registers(*def))
            continue;
        WS_EACH_REG(*def, reg)
            d->results[reg] = (result){d->clock + cost->latency, d->issued[own], own};
    }
    d->clock += own == PIPELINE_VALU ? cost->busy : cost->issue;
}

static void issue(delayer *d, ws_instr *instr)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);
    const bool is_transcendental = info->flags & WS_ISA_TRANSCENDENTAL;
    ws_waits waits;

    if (ws_is_valu(info) || info->kind == WS_KIND_SALU)
        issue_alu(d, instr,
                  info->kind == WS_KIND_SALU ? PIPELINE_SALU
                  : is_transcendental        ? PIPELINE_TRANSCENDENTAL
                                             : PIPELINE_VALU);
    else if (instr->op == WS_OP_S_WAITCNT_DEPCTR || (info->flags & WS_ISA_ENDS) ||
             ws_waits_unpack(d->program->target, (ws_isa_op)instr->op, instr->fields.immediate,
                             &waits))
        d->clock += LONGEST_LATENCY;
    else
        d->clock++;
    d->skip++;
}

static ws_status run(ws_context *context, ws_program *program)
{
    delayer *d = WS_NEW(ws_scratch(context), delayer);

    d->program = program;
    d->costs.target = program->target;
    d->costs.wave_size = program->interface.wave_size;
    WS_EACH_BLOCK(program, block) {
        d->half_used = NULL;
        WS_EACH_INSTR(block, instr) {
            issue(d, instr);
        }
    }
    ws_statistic(context, "delay-hints", d->hints);
    return d->hints ? WS_CHANGED : WS_UNCHANGED;
}

WS_DEFINE_PASS(.name = "delay-alu", .summary = "announce stalls on ALU results with s_delay_alu",
               .generations = ~0U << WS_GFX11, .required = "physical waits",
               .invalidated = "layout", .preserved = ws_control_flow_analyses, .run = run);
