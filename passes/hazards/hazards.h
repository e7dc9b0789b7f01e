/* Hazard repair, which each generation's pass runs with its own rules. */
#ifndef WAVESMITH_HAZARDS_H
#define WAVESMITH_HAZARDS_H

#include <wavesmith/kit/loops.h>
#include <wavesmith/pass.h>

#include "traps.h"

#define VCC_REGS ((span){WS_REG_VCC, WS_REG_VCC_HI + 1})
#define EXEC_REGS ((span){WS_REG_EXEC, WS_REG_EXEC_HI + 1})
#define M0_REGS ((span){WS_REG_M0, WS_REG_M0 + 1})

/* An instruction, with what every rule asks of it. */
typedef struct step {
    ws_instr *instr;
    const ws_isa_info *info;
    bool is_valu;
    sgpr_set reads, writes; /* with those that the opcode implies */
} step;

typedef struct repairer repairer;

typedef struct hazard_rules {
    /* Asked when no trap is open, of a VALU instruction that writes just VGPRs and has no DPP. True
     * if the next two would do nothing. */
    bool (*ignores)(const repairer *r, const ws_instr *plain);
    /* Inserts what must come before the instruction. */
    void (*cure)(repairer *r, const step *next);
    /* Updates r->open for an instruction that has issued, be it a cure. */
    void (*record)(repairer *r, const step *issued);
    /* Nearly every VALU instruction opens a short trap that few others can fall into. So `record`
     * leaves those out, and this sets the ones that are open after `last`, by looking back from it.
     * It is called at a block's end, and by the rules where they need it. May be NULL. */
    void (*catch_up)(repairer *r, const ws_instr *last);
    /* Inserts what must come before a hand-over, after which any instruction may follow. */
    void (*settle)(repairer *r);
    /* Rewrites the program first, for what no single cure can do. May be NULL. */
    void (*prepare)(repairer *r);
} hazard_rules;

struct repairer {
    ws_program *program;
    const hazard_rules *rules;
    unsigned hazards; /* the set of those among the rules' that the generation has */
    open_hazards open;
    open_hazards *starts; /* by block */
    ws_builder builder;   /* where cures go */
    unsigned cures;
};

ws_status repair_hazards(ws_context *context, ws_program *program, const hazard_rules *rules,
                         unsigned hazards);

/* Counts an instruction that was built at r->builder as a cure, and records it. */
void add_cure(repairer *r, ws_instr *instr);
void cure_with_nops(repairer *r, int wait_states);
/* Lets every trap run out, where all count wait states. */
void outlast_traps(repairer *r);
/* Waits until these fields of ws_depctr are zero. */
void cure_with_depctr(repairer *r, unsigned fields);

/* The fields of ws_depctr that an instruction waits to be zero. */
unsigned drained_fields(const ws_instr *instr);
/* Whether an instruction waits for a counter to be zero. */
bool drains_counter(const repairer *r, const ws_instr *instr, ws_counter counter);

static inline unsigned wait_states(const ws_instr *instr)
{
    return instr->op == WS_OP_S_NOP ? instr->fields.immediate % 8 + 1U : 1;
}

static inline bool is_permlane(ws_op op)
{
    return op == WS_OP_V_PERMLANE16_B32 || op == WS_OP_V_PERMLANEX16_B32 ||
           op == WS_OP_V_PERMLANE64_B32 || op == WS_OP_V_PERMLANE16_VAR_B32 ||
           op == WS_OP_V_PERMLANEX16_VAR_B32;
}

/* Defines a generation's pass. */
#define DEFINE_HAZARD_PASS(pass_name, generation, rules, hazards)                          \
    static ws_status run(ws_context *context, ws_program *program)                         \
    {                                                                                      \
        return repair_hazards(context, program, &(rules), hazards);                        \
    }                                                                                      \
    WS_DEFINE_PASS(.name = (pass_name), .summary = "repair the hazards of " #generation,   \
                   .generations = 1 << WS_##generation, .required = "physical waits",      \
                   .forbidden = "clauses", .provided = "hazards", .invalidated = "layout", \
                   .preserved = ws_control_flow_analyses, .run = run)

#endif
