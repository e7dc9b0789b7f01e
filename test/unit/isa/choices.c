/* What the comparison with the assembler cannot show: that operands mean what isa.h says, which
 * encoding is chosen, what is refused, and the helpers around the table. */
#include <criterion/criterion.h>
#include <string.h>
#include <wavesmith/hw/isa.h>

/* clang-format off */
#define REGS(first, count, ...) {.kind = WS_ISA_REGISTER, .reg = (first), .dwords = (count), __VA_ARGS__}
#define V(number, ...) REGS(WS_REG_VGPR0 + (number), 1, __VA_ARGS__)
#define S(number) REGS(number, 1, )
#define VS(number, count) REGS(WS_REG_VGPR0 + (number), count, )
#define SS(number, count) REGS(number, count, )
#define K(bits) {.kind = WS_ISA_CONSTANT, .constant = (bits)}
#define VCC SS(WS_REG_VCC, 2)
#define NONE {0}
#define DEFS(...) .defs = {__VA_ARGS__}, .def_count = WS_COUNT(((ws_isa_operand[]){__VA_ARGS__}))
#define SRCS(...) .srcs = {__VA_ARGS__}, .src_count = WS_COUNT(((ws_isa_operand[]){__VA_ARGS__}))
#define OP(NAME, ...) {.op = WS_ISA_##NAME, __VA_ARGS__}

typedef struct example {
    const char *target;
    const char *text; /* or a part of the refusal */
    ws_isa_instr instr;
} example;

static const example encodable[] = {
    {"gfx900", "v_add_f32_e32 v1, s2, v3", OP(V_ADD_F32, DEFS(V(1)), SRCS(S(2), V(3)))},
    {"gfx900", "v_add_f32_e64 v1, v3, s2", OP(V_ADD_F32, DEFS(V(1)), SRCS(V(3), S(2)))},
    {"gfx900", "v_add_f32_e64 v1, -v2, v3", OP(V_ADD_F32, DEFS(V(1)), SRCS(V(2, .modifiers = WS_MOD_NEG), V(3)))},
    {"gfx900", "v_fma_f32 v1, s2, s2, 1.0", OP(V_FMA_F32, DEFS(V(1)), SRCS(S(2), S(2), K(0x3f800000)))},
    {"gfx1030", "v_fma_f32 v1, 0x100, s2, 0x100", OP(V_FMA_F32, DEFS(V(1)), SRCS(K(256), S(2), K(256)))},
    {"gfx900", "v_cmp_lt_u32_e32 vcc, 1, v2", OP(V_CMP_LT_U32, DEFS(VCC), SRCS(K(1), V(2)))},
    {"gfx900", "v_cmp_lt_u32_e64 s[4:5], 1, v2", OP(V_CMP_LT_U32, DEFS(SS(4, 2)), SRCS(K(1), V(2)))},
    {"gfx1030", "v_cmpx_lt_u32_e32 1, v2", OP(V_CMPX_LT_U32, DEFS(NONE), SRCS(K(1), V(2)))},
    {"gfx600", "v_add_i32_e32 v1, vcc, v2, v3", OP(V_ADD_CO_U32, DEFS(V(1), VCC), SRCS(V(2), V(3)))},
    {"gfx803", "v_add_u32_e32 v1, vcc, v2, v3", OP(V_ADD_CO_U32, DEFS(V(1), VCC), SRCS(V(2), V(3)))},
    {"gfx900", "v_add_u32_e32 v1, v2, v3", OP(V_ADD_NC_U32, DEFS(V(1)), SRCS(V(2), V(3)))},
    {"gfx1030", "v_add_co_u32 v1, null, v2, v3", OP(V_ADD_CO_U32, DEFS(V(1), NONE), SRCS(V(2), V(3)))},
    {"gfx1200", "v_max_num_f32_e32 v1, v2, v3", OP(V_MAX_F32, DEFS(V(1)), SRCS(V(2), V(3)))},
    {"gfx1030", "v_fmamk_f32 v1, v2, 0x3f800000, v3", OP(V_FMAMK_F32, DEFS(V(1)), SRCS(V(2), K(0x3f800000), V(3)))},
    {"gfx900", "v_mov_b32_sdwa v1, v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1", OP(V_MOV_B32, DEFS(V(1)), SRCS(V(2, .select = WS_SELECT_BYTE1)))},
    {"gfx900", "v_mov_b32_dpp v1, v2 row_shr:1 row_mask:0xf bank_mask:0xf", OP(V_MOV_B32, DEFS(V(1)), SRCS(V(2)), .fields = {.dpp = WS_DPP16, .dpp_control = WS_DPP_ROW_SHR + 1})},
    {"gfx1100", "v_add_f16_e32 v1.l, v2.h, v3.l", OP(V_ADD_F16, DEFS(V(1)), SRCS(V(2, .modifiers = WS_MOD_HIGH), V(3)))},
    {"gfx1100", "v_add_f16_e64 v128, v2, v3", OP(V_ADD_F16, DEFS(V(128)), SRCS(V(2), V(3)))},
    {"gfx900", "v_writelane_b32 v1, s2, m0", OP(V_WRITELANE_B32, DEFS(V(1)), SRCS(S(2), S(WS_REG_M0), V(1)))},
    {"gfx900", "s_ashr_i64 s[0:1], 0x80000000, 0", OP(S_ASHR_I64, DEFS(SS(0, 2)), SRCS(K(0xffffffff80000000), K(0)))},
    {"gfx600", "s_load_dword s1, s[2:3], 0x4", OP(S_LOAD_B32, DEFS(S(1)), SRCS(SS(2, 2)), .fields = {.offset = 16})},
    {"gfx900", "ds_cmpst_b32 v1, v3, v2", OP(DS_CMPSTORE_B32, SRCS(V(1), V(2), V(3)))},
    {"gfx1100", "ds_cmpstore_b32 v1, v2, v3", OP(DS_CMPSTORE_B32, SRCS(V(1), V(2), V(3)))},
    {"gfx900", "buffer_store_dword v1, v2, s[4:7], s8 offen", OP(BUFFER_STORE_B32, SRCS(SS(4, 4), V(2), S(8), V(1)), .fields = {.offen = true})},
    {"gfx900", "buffer_atomic_cmpswap v[1:2], off, s[4:7], 0 glc", OP(BUFFER_ATOMIC_CMPSWAP_B32, DEFS(VS(1, 2)), SRCS(SS(4, 4), NONE, NONE, VS(1, 2)))},
    {"gfx1200", "global_atomic_add_u32 v1, v2, v3, s[4:5] th:TH_ATOMIC_RETURN", OP(GLOBAL_ATOMIC_ADD_U32, DEFS(V(1)), SRCS(V(2), SS(4, 2), V(3)))},
};

static const example refused[] = {
    {"gfx900", "constant bus", OP(V_ADD_F32, DEFS(V(1)), SRCS(S(2), S(3)))},
    {"gfx900", "constant bus", OP(V_CNDMASK_B32, DEFS(V(1)), SRCS(S(2), V(3), VCC))},
    {"gfx1030", "constant bus", OP(V_FMA_F32, DEFS(V(1)), SRCS(S(2), S(3), K(256)))},
    {"gfx1030", "constant bus", OP(V_LSHLREV_B64, DEFS(VS(0, 2)), SRCS(S(2), SS(4, 2)))},
    {"gfx900", "no literal", OP(V_FMA_F32, DEFS(V(1)), SRCS(K(256), V(2), V(3)))},
    {"gfx1030", "two different literals", OP(S_ADD_U32, DEFS(S(1)), SRCS(K(256), K(257)))},
    {"gfx900", "64-bit constant", OP(S_MOV_B64, DEFS(SS(0, 2)), SRCS(K(0xffffffff80000000)))},
    {"gfx900", "misaligned", OP(S_MOV_B64, DEFS(SS(1, 2)), SRCS(K(0)))},
    {"gfx900", "misaligned", OP(S_LOAD_B128, DEFS(SS(2, 4)), SRCS(SS(0, 2)))},
    {"gfx900", "lacks it", OP(S_MOV_B32, DEFS(S(102)), SRCS(K(0)))},
    {"gfx900", "wrong kind", OP(S_MOV_B32, DEFS(S(1)), SRCS(V(1)))},
    {"gfx900", "wrong number", OP(V_ADD_F64, DEFS(V(1)), SRCS(VS(2, 2), VS(4, 2)))},
    {"gfx1030", "result's register", OP(V_FMAC_F32, DEFS(V(1)), SRCS(V(2), V(3), V(4)))},
    {"gfx803", "lacks this opcode", OP(GLOBAL_LOAD_B32, DEFS(V(1)), SRCS(VS(2, 2)))},
    {"gfx1100", "no SDWA", OP(V_MOV_B32, DEFS(V(1)), SRCS(V(2, .select = WS_SELECT_BYTE1)))},
    {"gfx900", "out of range", OP(BUFFER_LOAD_B32, DEFS(V(1)), SRCS(SS(4, 4)), .fields = {.offset = 4096})},
    {"gfx900", "`dlc`", OP(BUFFER_LOAD_B32, DEFS(V(1)), SRCS(SS(4, 4)), .fields = {.dlc = true})},
    {"gfx900", "not take d16", OP(IMAGE_GET_LOD, DEFS(V(1)), SRCS(SS(0, 8), SS(8, 4), NONE, V(2)), .fields = {.channels = 1, .d16 = true})},
    {"gfx1100", "not take d16", OP(IMAGE_LOAD_PCK, DEFS(V(1)), SRCS(SS(0, 8), NONE, NONE, V(2)), .fields = {.channels = 1, .d16 = true})},
    {"gfx803", "not both", OP(S_LOAD_B32, DEFS(S(1)), SRCS(SS(2, 2), S(4)), .fields = {.offset = 4})},
    {"gfx1100", "issued together", OP(V_MOV_B32, DEFS(V(0), V(1)), SRCS(V(2), V(3)), .fields = {.dual = WS_ISA_V_MOV_B32})},
};
/* clang-format on */

Test(encoder, chooses_the_shortest_encoding)
{
    for (const example *e = encodable; e < encodable + WS_COUNT(encodable); e++) {
        const ws_target *target = ws_target_find(e->target);
        uint32_t words[WS_ISA_MOST_WORDS];
        const char *why = NULL;
        ws_isa_instr decoded;
        char text[200];
        const unsigned count = ws_isa_encode(target, 64, &e->instr, words, &why);

        cr_assert_gt(count, 0, "%s: %s", e->text, why);
        cr_assert_eq(ws_isa_decode(target, 64, words, count, &decoded), count);
        ws_isa_print(target, 64, &decoded, text, sizeof(text));
        cr_expect_str_eq(text, e->text);
        ws_isa_print(target, 64, &e->instr, text, sizeof(text));
        cr_expect_str_eq(text, e->text);
        cr_expect_eq(ws_isa_decode(target, 64, words, count - 1, &decoded), 0, "cut off: %s",
                     e->text);
    }
}

Test(encoder, refuses_what_the_chip_cannot_do)
{
    for (const example *e = refused; e < refused + WS_COUNT(refused); e++) {
        uint32_t words[WS_ISA_MOST_WORDS];
        const char *why = NULL;

        cr_assert_eq(ws_isa_encode(ws_target_find(e->target), 64, &e->instr, words, &why), 0, "%s",
                     e->text);
        cr_expect_not_null(strstr(why, e->text), "\"%s\" lacks \"%s\"", why, e->text);
    }
}

Test(encoder, counts_a_division_s_mask_apart_from_the_same_value)
{
    const ws_isa_instr instr =
        OP(V_DIV_FMAS_F32, DEFS(V(1)), SRCS(S(2), S(WS_REG_VCC), V(3), S(WS_REG_VCC)));
    uint32_t words[WS_ISA_MOST_WORDS];
    const char *why = NULL;

    cr_assert_eq(ws_isa_encode(ws_target_find("gfx1030"), 32, &instr, words, &why), 0);
    cr_expect_not_null(strstr(why, "constant bus"), "%s", why);
}

Test(printer, truncates_as_snprintf_does)
{
    const ws_target *target = ws_target_find(encodable[0].target);
    const int length = (int)strlen(encodable[0].text);
    char text[6];

    cr_expect_eq(ws_isa_print(target, 64, &encodable[0].instr, NULL, 0), length);
    cr_expect_eq(ws_isa_print(target, 64, &encodable[0].instr, text, sizeof(text)), length);
    cr_expect_str_eq(text, "v_add");
}

Test(opcodes, have_unique_names_and_mutual_relatives)
{
    for (unsigned op = 0; op < WS_ISA_OP_COUNT; op++) {
        const ws_isa_op inverse = ws_isa_inverse(op), swapped = ws_isa_swapped(op),
                        cmpx = ws_isa_writing_exec(op);
        const char *name = ws_isa_infos[op].name;

        cr_assert_eq(ws_isa_find(name), op);
        cr_assert(inverse == WS_ISA_NO_OP || (inverse != op && ws_isa_inverse(inverse) == op), "%s",
                  name);
        cr_assert(swapped == WS_ISA_NO_OP || ws_isa_swapped(swapped) == op, "%s", name);
        if (cmpx != WS_ISA_NO_OP)
            cr_assert_str_eq(ws_isa_infos[cmpx].name + strlen("v_cmpx"), name + strlen("v_cmp"));
    }
    cr_expect_eq(ws_isa_find("v_nothing"), WS_ISA_NO_OP);
    cr_expect_eq(ws_isa_inverse(WS_ISA_V_CMP_LT_F32), WS_ISA_V_CMP_NLT_F32);
    cr_expect_eq(ws_isa_inverse(WS_ISA_V_CMPX_LT_I64), WS_ISA_V_CMPX_GE_I64);
    cr_expect_eq(ws_isa_inverse(WS_ISA_S_CMP_EQ_U32), WS_ISA_S_CMP_LG_U32);
    cr_expect_eq(ws_isa_inverse(WS_ISA_V_CMP_CLASS_F32), WS_ISA_NO_OP);
    cr_expect_eq(ws_isa_swapped(WS_ISA_V_CMP_NGE_F16), WS_ISA_V_CMP_NLE_F16);
    cr_expect_eq(ws_isa_swapped(WS_ISA_V_SUB_F32), WS_ISA_V_SUBREV_F32);
}

Test(opcodes, know_their_offsets)
{
    static const struct {
        const char *target;
        ws_isa_op op;
        int64_t least, most, step;
    } ranges[] = {
        {"gfx600", WS_ISA_S_LOAD_B32, 0, 1020, 4},
        {"gfx803", WS_ISA_S_BUFFER_LOAD_B32, 0, (1 << 20) - 4, 4},
        {"gfx803", WS_ISA_FLAT_LOAD_B32, 0, 0, 1},
        {"gfx900", WS_ISA_GLOBAL_LOAD_B32, -4096, 4095, 1},
        {"gfx900", WS_ISA_SCRATCH_LOAD_B32, 0, 4095, 1},
        {"gfx1010", WS_ISA_FLAT_LOAD_B32, 0, 0, 1},
        {"gfx1030", WS_ISA_GLOBAL_LOAD_B32, -2048, 2047, 1},
        {"gfx1100", WS_ISA_DS_LOAD_2ADDR_B64, 0, 255 * 8, 8},
        {"gfx1200", WS_ISA_BUFFER_LOAD_B32, 0, (1 << 23) - 1, 1},
    };

    for (size_t i = 0; i < WS_COUNT(ranges); i++) {
        const ws_target *target = ws_target_find(ranges[i].target);

        cr_expect(ws_isa_offset_fits(target, ranges[i].op, ranges[i].least), "row %zu", i);
        cr_expect(ws_isa_offset_fits(target, ranges[i].op, ranges[i].most), "row %zu", i);
        cr_expect_not(ws_isa_offset_fits(target, ranges[i].op, ranges[i].least - ranges[i].step),
                      "row %zu", i);
        cr_expect_not(ws_isa_offset_fits(target, ranges[i].op, ranges[i].most + ranges[i].step),
                      "row %zu", i);
    }
}

static void check_against_named_encodings(const ws_target *target, ws_isa_instr instr)
{
    uint32_t chosen[WS_ISA_MOST_WORDS], named[WS_ISA_MOST_WORDS];
    const unsigned count = ws_isa_encode(target, 64, &instr, chosen, NULL);

    instr.encoding = WS_ENCODING_VOP32;
    unsigned named_count = ws_isa_encode(target, 64, &instr, named, NULL);

    instr.encoding = WS_ENCODING_VOP3;
    if (!named_count)
        named_count = ws_isa_encode(target, 64, &instr, named, NULL);
    cr_assert(count == named_count && memcmp(chosen, named, count * sizeof(*chosen)) == 0,
              "%s on %s", ws_isa_infos[instr.op].name, target->name);
}

Test(encoder, gives_the_same_words_when_the_encoding_is_named)
{
    static const char *const chips[] = {"gfx600",  "gfx803",  "gfx900",
                                        "gfx1030", "gfx1100", "gfx1200"};
    static const ws_isa_operand sources[] = {V(7), V(200), S(5), K(1), K(0x12345)};
    const unsigned kinds = WS_COUNT(sources);

    for (size_t chip = 0; chip < WS_COUNT(chips); chip++) {
        const ws_target *target = ws_target_find(chips[chip]);

        for (unsigned op = 0; op < WS_ISA_OP_COUNT; op++) {
            const ws_isa_info *info = &ws_isa_infos[op];

            if (info->family != WS_ENCODING_VOP3 || info->defs[0].bits != 32 ||
                info->src_count > 3 || !ws_isa_has(target, op))
                continue;
            for (unsigned mix = 0; mix < kinds * kinds * kinds; mix++) {
                ws_isa_instr instr = {.op = op,
                                      DEFS(V(7)),
                                      SRCS(sources[mix % kinds], sources[mix / kinds % kinds],
                                           sources[mix / kinds / kinds])};

                instr.src_count = info->src_count;
                check_against_named_encodings(target, instr);
            }
        }
    }
}
