/* Holds the short cut for plain instructions against the encoder proper. */
#include <criterion/criterion.h>
#include <glib.h>
#include <string.h>
#include <wavesmith/hw/plain.h>

enum {
    TRIES = 400, /* for each opcode on each chip */
};

#define ANY_OF(random, choices) (choices)[g_rand_int_range(random, 0, WS_COUNT(choices))]

static bool one_in(GRand *random, int odds)
{
    return g_rand_int_range(random, 0, odds) == 0;
}

static ws_reg any_register(GRand *random, const ws_isa_info *info, ws_isa_type type)
{
    static const ws_reg vgprs[] = {WS_REG_VGPR0 + 7, WS_REG_VGPR0 + 7, WS_REG_VGPR0 + 200,
                                   WS_REG_COUNT - 1};
    static const ws_reg others[] = {4,
                                    4,
                                    5,
                                    8,
                                    101,
                                    102,
                                    104,
                                    WS_REG_VCC,
                                    WS_REG_VCC,
                                    WS_REG_VCC_HI,
                                    WS_REG_TTMP0,
                                    WS_REG_M0,
                                    WS_REG_NULL,
                                    WS_REG_EXEC,
                                    WS_REG_EXEC_HI,
                                    WS_REG_FLAT_SCRATCH,
                                    WS_REG_SCC,
                                    WS_REG_LDS_DIRECT};
    const bool expects_vgpr = info->kind != WS_KIND_SALU && type.number != WS_NUMBER_MASK;

    return expects_vgpr != one_in(random, 5) ? ANY_OF(random, vgprs) : ANY_OF(random, others);
}

static ws_isa_fields any_fields(GRand *random)
{
    enum {
        ODDS = 24
    };
    return (ws_isa_fields){
        .clamp = one_in(random, ODDS / 4),
        .omod = one_in(random, ODDS),
        .glc = one_in(random, ODDS),
        .attribute = one_in(random, ODDS) ? 63 : 0,
        .component = one_in(random, ODDS) ? 3 : 0,
        .wait_exp = one_in(random, ODDS) ? 7 : 0,
        .wait_vdst = one_in(random, ODDS) ? 15 : 0,
        .immediate = one_in(random, ODDS) ? 0xfedc : 0,
    };
}

static ws_isa_operand register_operand(ws_reg reg, unsigned bits)
{
    return (ws_isa_operand){.kind = WS_ISA_REGISTER, .reg = reg, .dwords = (bits + 31) / 32};
}

/* Makes the same instruction in both forms. */
static void invent(GRand *random, unsigned wave_size, ws_isa_plain *plain, ws_isa_instr *full)
{
    static const uint64_t constants[] = {0,          1,          UINT64_MAX, 65,        0x12345,
                                         0xc0800000, 0x3e22f983, 0x3c00,     1ULL << 62};
    const ws_isa_info *info = &ws_isa_infos[plain->op];

    *full = (ws_isa_instr){.op = plain->op,
                           .def_count = info->def_count,
                           .src_count = info->src_count,
                           .fields = any_fields(random)};
    plain->fields = &full->fields;
    plain->def = any_register(random, info, info->defs[0]);
    full->defs[0] =
        register_operand(plain->def, info->defs[0].bits ? info->defs[0].bits : wave_size);

    for (unsigned i = 0; i < info->src_count; i++) {
        const unsigned bits = info->srcs[i].bits ? info->srcs[i].bits : wave_size;
        const bool negated = one_in(random, 12), absolute = one_in(random, 12);

        plain->srcs[i] =
            one_in(random, 5) ? WS_REG_NONE : any_register(random, info, info->srcs[i]);
        plain->constants[i] = ANY_OF(random, constants) & ws_low_bits(bits);
        plain->negated |= negated << i;
        plain->absolute |= absolute << i;
        full->srcs[i] =
            plain->srcs[i] == WS_REG_NONE
                ? (ws_isa_operand){.kind = WS_ISA_CONSTANT, .constant = plain->constants[i]}
                : register_operand(plain->srcs[i], bits);
        full->srcs[i].modifiers = (negated ? WS_MOD_NEG : 0) | (absolute ? WS_MOD_ABS : 0);
    }
}

/* Returns whether the short cut was taken. */
static bool compare_encoders(GRand *random, const ws_target *target, ws_isa_op op)
{
    const unsigned wave_size =
        ws_target_has(target, WS_FEATURE_WAVE32) && g_rand_boolean(random) ? 32 : 64;
    uint32_t quick[WS_ISA_MOST_WORDS], proper[WS_ISA_MOST_WORDS];
    ws_isa_plain plain = {.op = op};
    ws_isa_instr full;
    const char *why = NULL;

    invent(random, wave_size, &plain, &full);

    const unsigned count = ws_isa_encode_plain(target, wave_size, &plain, quick);

    if (count && (count != ws_isa_encode(target, wave_size, &full, proper, &why) ||
                  memcmp(quick, proper, count * sizeof(*quick)) != 0))
        cr_assert_fail("%s on %s: %08x %08x, not %08x %08x (%s)", ws_isa_infos[op].name,
                       target->name, quick[0], quick[1], proper[0], proper[1],
                       why ? why : "no refusal");
    return count != 0;
}

Test(plain, gives_the_words_of_the_encoder_proper_or_none)
{
    static const char *const chips[] = {"gfx600",  "gfx700",  "gfx803",  "gfx900", "gfx1010",
                                        "gfx1030", "gfx1100", "gfx1150", "gfx1200"};
    static const ws_isa_op common[] = {
        WS_ISA_V_MOV_B32,       WS_ISA_V_FMA_F32,       WS_ISA_V_MAC_F32,     WS_ISA_V_CNDMASK_B32,
        WS_ISA_V_CMP_LT_F32,    WS_ISA_S_AND_B64,       WS_ISA_S_MOVK_I32,    WS_ISA_S_WAITCNT,
        WS_ISA_V_INTERP_P1_F32, WS_ISA_V_INTERP_P2_F32, WS_ISA_LDS_PARAM_LOAD};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (size_t chip = 0; chip < WS_COUNT(chips); chip++) {
        const ws_target *target = ws_target_find(chips[chip]);
        bool is_taken[WS_ISA_OP_COUNT] = {false};

        for (unsigned op = 0; op < WS_ISA_OP_COUNT; op++) {
            const ws_isa_info *info = &ws_isa_infos[op];
            const unsigned tries = ws_isa_has(target, op) ? TRIES : 4;

            for (unsigned i = 0;
                 i < tries && info->def_count <= 1 && info->src_count <= WS_PLAIN_MOST_SRCS; i++)
                is_taken[op] |= compare_encoders(random, target, op);
        }
        for (size_t i = 0; i < WS_COUNT(common); i++)
            cr_expect_eq(is_taken[common[i]], ws_isa_has(target, common[i]), "%s on %s",
                         ws_isa_infos[common[i]].name, target->name);
    }
}

Test(plain, moves_every_lane_of_spill_code)
{
    static const char *const chips[] = {"gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1200"};
    const ws_reg sgpr = 37, vgpr = WS_REG_VGPR0 + 201;
    const ws_isa_operand scalar = register_operand(sgpr, 32), vector = register_operand(vgpr, 32);
    const ws_isa_fields none = {0};

    for (size_t chip = 0; chip < WS_COUNT(chips); chip++) {
        const ws_target *target = ws_target_find(chips[chip]);

        for (uint64_t lane = 0; lane < 64; lane++) {
            const ws_isa_operand number = {.kind = WS_ISA_CONSTANT, .constant = lane};
            const ws_isa_plain plain[] = {
                {WS_ISA_V_READLANE_B32, sgpr, {vgpr, WS_REG_NONE}, 0, 0, {0, lane}, &none},
                {WS_ISA_V_WRITELANE_B32, vgpr, {sgpr, WS_REG_NONE, vgpr}, 0, 0, {0, lane}, &none},
            };
            const ws_isa_instr full[] = {
                {.op = plain[0].op,
                 .def_count = 1,
                 .src_count = 2,
                 .defs = {scalar},
                 .srcs = {vector, number}},
                {.op = plain[1].op,
                 .def_count = 1,
                 .src_count = 3,
                 .defs = {vector},
                 .srcs = {scalar, number, vector}},
            };

            for (size_t i = 0; i < WS_COUNT(full); i++) {
                uint32_t quick[WS_ISA_MOST_WORDS], proper[WS_ISA_MOST_WORDS];
                const char *why = NULL;

                cr_assert_eq(ws_isa_encode_plain(target, 64, &plain[i], quick), 2);
                cr_assert_eq(ws_isa_encode(target, 64, &full[i], proper, &why), 2);
                cr_assert_arr_eq(quick, proper, 2 * sizeof(*quick));
            }
        }
    }
}
