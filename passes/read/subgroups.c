/* Subgroup operations, in terms of the IR's few. A subgroup is a wave. Votes and all arithmetic on
 * booleans are made of ballots. */
#include "reader.h"

enum {
    QUAD_LANES = 4,
};

static unsigned wave_size(const reader *r)
{
    return r->unit->wave_size;
}

static ws_operand all_lanes(const reader *r)
{
    return ws_constant(UINT64_MAX, wave_size(r));
}

static ws_operand build(reader *r, ws_op op, unsigned bits, ws_operand source)
{
    return WS_BUILD(&r->f->at, op, ws_generic(bits), source);
}

static ws_operand ballot(reader *r, ws_operand condition)
{
    return build(r, WS_OP_BALLOT, wave_size(r), condition);
}

static ws_operand is_empty(reader *r, ws_operand mask)
{
    return ws_ieq(r->f, mask, ws_constant(0, mask.bits));
}

ws_operand lane_number(reader *r)
{
    return build(r, WS_OP_COUNT_BELOW, 32, all_lanes(r));
}

ws_operand relative_lanes(reader *r, SpvBuiltIn which)
{
    const bool from_next = which == SpvBuiltInSubgroupGtMask || which == SpvBuiltInSubgroupLeMask;
    uint64_t pattern = from_next ? ~UINT64_C(1) : UINT64_MAX;
    if (which == SpvBuiltInSubgroupEqMask)
        pattern = 1;
    const ws_operand mask = ws_shl(r->f, ws_constant(pattern, wave_size(r)), lane_number(r));
    const bool is_below = which == SpvBuiltInSubgroupLtMask || which == SpvBuiltInSubgroupLeMask;
    return is_below ? ws_inot(r->f, mask) : mask;
}

ws_operand mask_component(reader *r, ws_operand mask, uint32_t n)
{
    if (n >= mask.bits / 32U)
        return ws_u32(0);
    return mask.bits == 32 ? mask : ws_extract(r->f, mask, n, 32);
}

static ws_operand mask_at(reader *r, uint32_t at)
{
    const ws_operand *components = vector_at(r, at, TYPE_INT, 4);
    require(r, components[0].bits == 32, "a ballot's components must have 32 bits");
    return wave_size(r) == 32 ? components[0] : ws_pack2(r->f, components[0], components[1]);
}

static ws_operand condition_at(reader *r, uint32_t at)
{
    return *vector_at(r, at, TYPE_BOOL, 1);
}

static uint32_t cluster_at(reader *r, uint32_t at)
{
    const uint32_t lanes = constant_at(r, at);
    require(r, lanes > 0 && (lanes & (lanes - 1)) == 0, "a cluster's size must be a power of 2");
    return WS_MIN(lanes, wave_size(r));
}

/* Moving values between lanes. */

typedef struct movement {
    ws_op op;
    ws_operand lane; /* absent if the operation takes none */
    uint32_t index;
} movement;

static movement swizzle(const reader *r, uint32_t keep, uint32_t set, uint32_t flip)
{
    return (movement){WS_OP_SWIZZLE, ws_absent(), ws_swizzle_index(r->program, keep, set, flip)};
}

static movement shuffle(ws_operand lane)
{
    return (movement){ws_is_value(lane) ? WS_OP_SHUFFLE : WS_OP_READ_LANE, lane, 0};
}

static ws_operand move(reader *r, movement how, ws_operand value)
{
    if (!ws_is_value(value))
        return value;
    if (value.bits == 1) {
        const ws_operand number = ws_choose(r->f, value, ws_u32(1), ws_u32(0));
        return ws_ine(r->f, move(r, how, number), ws_u32(0));
    }
    const ws_operand srcs[] = {value, how.lane};
    const ws_operand moved =
        ws_build_value(&r->f->at, how.op, ws_type_of(value), ws_is_absent(how.lane) ? 1 : 2, srcs);
    ws_definition(r->program, moved)->index = how.index;
    return moved;
}

ws_operand from_quad(reader *r, ws_operand value, uint32_t keep, uint32_t set)
{
    return move(r, swizzle(r, keep | ~(QUAD_LANES - 1U), set, 0), value);
}

/* The lane in the same cluster that has the low bits of `within`. */
static movement shuffle_in_cluster(reader *r, ws_operand within, uint32_t cluster)
{
    if (ws_is_constant(within))
        return swizzle(r, ~(cluster - 1), within.constant & (cluster - 1), 0);
    return shuffle(ws_fold3(r->f, WS_OP_BIT_SELECT, ws_u32(cluster - 1), within, lane_number(r)));
}

/* `at` is the place of the operand after the value. */
static movement find_movement(reader *r, uint32_t at)
{
    ws_folder *f = r->f;
    const SpvOp opcode = r->in.opcode;
    if (opcode == SpvOpGroupNonUniformBroadcastFirst || opcode == SpvOpSubgroupFirstInvocationKHR)
        return (movement){WS_OP_READ_FIRST, ws_absent(), 0};

    const ws_operand operand = index_at(r, at);
    switch (opcode) {
    case SpvOpGroupNonUniformShuffle:
        return shuffle(operand);
    case SpvOpGroupNonUniformShuffleXor:
        if (ws_is_constant(operand))
            return swizzle(r, UINT32_MAX, 0, (uint32_t)operand.constant);
        return shuffle(ws_ixor(f, lane_number(r), operand));
    case SpvOpGroupNonUniformShuffleUp:
        return shuffle(ws_isub(f, lane_number(r), operand));
    case SpvOpGroupNonUniformShuffleDown:
        return shuffle(ws_iadd(f, lane_number(r), operand));
    case SpvOpGroupNonUniformRotateKHR: {
        const uint32_t cluster = at + 1 < r->in.count ? cluster_at(r, at + 1) : wave_size(r);
        return shuffle_in_cluster(r, ws_iadd(f, lane_number(r), operand), cluster);
    }
    case SpvOpGroupNonUniformQuadBroadcast:
        return shuffle_in_cluster(r, operand, QUAD_LANES);
    case SpvOpGroupNonUniformQuadSwap:
        require(r, constant_at(r, at) < QUAD_LANES - 1, "a quad has no such direction");
        return swizzle(r, UINT32_MAX, 0, constant_at(r, at) + 1);
    default:
        return (movement){WS_OP_READ_LANE, operand, 0};
    }
}

static void read_movement(reader *r, uint32_t at)
{
    const type *t = vector_result(r, TYPE_SCALAR);
    const ws_operand *values = parts_at(r, at, t);
    const movement how = find_movement(r, at + 1);
    ws_operand *parts = new_parts(r, t->part_count);
    for (uint32_t i = 0; i < t->part_count; i++)
        parts[i] = move(r, how, values[i]);
    define(r, parts, t->part_count);
}

/* Votes and ballots. */

static ws_operand elect(reader *r)
{
    const ws_operand first = ws_fold1(r->f, WS_OP_FIND_LSB, ballot(r, ws_constant(1, 1)));
    return build(r, WS_OP_INVERSE_BALLOT, 1, ws_shl(r->f, ws_constant(1, wave_size(r)), first));
}

static ws_operand all_equal(reader *r, uint32_t at)
{
    const type *t = vector_type_at(r, at, TYPE_SCALAR);
    const ws_operand *values = parts_at(r, at, t);
    ws_op differ = t->scalar == TYPE_FLOAT ? WS_OP_FNEU : WS_OP_INE;
    if (t->scalar == TYPE_BOOL)
        differ = WS_OP_XOR;

    ws_operand differs = ws_constant(0, 1);
    for (uint32_t i = 0; i < t->part_count; i++) {
        const ws_operand first = move(r, (movement){WS_OP_READ_FIRST, ws_absent(), 0}, values[i]);
        differs = ws_ior(r->f, differs, ws_fold2(r->f, differ, values[i], first));
    }
    return is_empty(r, ballot(r, differs));
}

/* And, or or xor of a boolean over those of `lanes` that are active. */
static ws_operand vote(reader *r, ws_operation operation, ws_operand condition, ws_operand lanes)
{
    ws_folder *f = r->f;
    const ws_operand counted = operation == WS_OPERATION_AND ? ws_inot(f, condition) : condition;
    const ws_operand mask = ws_iand(f, ballot(r, counted), lanes);
    if (operation == WS_OPERATION_XOR)
        return ws_ine(f, ws_iand(f, ws_fold1(f, WS_OP_BIT_COUNT, mask), ws_u32(1)), ws_u32(0));
    return operation == WS_OPERATION_AND ? is_empty(r, mask) : ws_inot(f, is_empty(r, mask));
}

static void read_ballot(reader *r, uint32_t at)
{
    const ws_operand mask = ballot(r, condition_at(r, at));
    ws_operand *parts = new_parts(r, 4);
    for (uint32_t i = 0; i < 4; i++)
        parts[i] = mask_component(r, mask, i);
    define(r, parts, 4);
}

static ws_operand ballot_bit(reader *r)
{
    const ws_operand mask = mask_at(r, 4);
    const ws_operand low = mask_component(r, ws_ushr(r->f, mask, index_at(r, 5)), 0);
    return ws_ine(r->f, ws_iand(r->f, low, ws_u32(1)), ws_u32(0));
}

static ws_operand count_ballot(reader *r)
{
    const ws_operand mask = mask_at(r, 5);
    if (word(r, 4) == SpvGroupOperationReduce)
        return ws_fold1(r->f, WS_OP_BIT_COUNT, mask);
    const ws_operand below = build(r, WS_OP_COUNT_BELOW, 32, mask);
    if (word(r, 4) == SpvGroupOperationExclusiveScan)
        return below;
    const ws_operand own = build(r, WS_OP_INVERSE_BALLOT, 1, mask);
    return ws_iadd(r->f, below, ws_choose(r->f, own, ws_u32(1), ws_u32(0)));
}

static void define_count(reader *r, ws_operand count)
{
    define_scalar(r, ws_resize(r->f, count, vector_result(r, TYPE_INT)->bits, false));
}

/* Reductions and scans. */

/* The lanes whose values go into this lane's result. */
static ws_operand contributing_lanes(reader *r, ws_op op, uint32_t cluster)
{
    if (op == WS_OP_INCLUSIVE_SCAN)
        return relative_lanes(r, SpvBuiltInSubgroupLeMask);
    if (op == WS_OP_EXCLUSIVE_SCAN)
        return relative_lanes(r, SpvBuiltInSubgroupLtMask);
    if (cluster == wave_size(r))
        return all_lanes(r);
    const ws_operand first = ws_iand(r->f, lane_number(r), ws_u32(~(cluster - 1)));
    return ws_shl(r->f, ws_constant(ws_low_bits(cluster), wave_size(r)), first);
}

static ws_operand combine(reader *r, ws_op op, ws_operation operation, uint32_t cluster,
                          ws_operand value)
{
    if (cluster == 1)
        return value;
    if (value.bits == 1)
        return vote(r, operation, value, contributing_lanes(r, op, cluster));
    const ws_operand result = build(r, op, value.bits, value);
    ws_instr *instr = ws_definition(r->program, result);
    instr->operation = operation;
    instr->index = op == WS_OP_REDUCE ? cluster : 0;
    return result;
}

static void read_group_arithmetic(reader *r)
{
    /* In the order of their opcodes. */
    static const struct {
        type_kind kind;
        ws_operation operation;
    } rules[] = {
        {TYPE_INT, WS_OPERATION_IADD},   {TYPE_FLOAT, WS_OPERATION_FADD},
        {TYPE_INT, WS_OPERATION_IMUL},   {TYPE_FLOAT, WS_OPERATION_FMUL},
        {TYPE_INT, WS_OPERATION_SMIN},   {TYPE_INT, WS_OPERATION_UMIN},
        {TYPE_FLOAT, WS_OPERATION_FMIN}, {TYPE_INT, WS_OPERATION_SMAX},
        {TYPE_INT, WS_OPERATION_UMAX},   {TYPE_FLOAT, WS_OPERATION_FMAX},
        {TYPE_INT, WS_OPERATION_AND},    {TYPE_INT, WS_OPERATION_OR},
        {TYPE_INT, WS_OPERATION_XOR},    {TYPE_BOOL, WS_OPERATION_AND},
        {TYPE_BOOL, WS_OPERATION_OR},    {TYPE_BOOL, WS_OPERATION_XOR},
    };
    static const ws_op ops[] = {
        [SpvGroupOperationReduce] = WS_OP_REDUCE,
        [SpvGroupOperationInclusiveScan] = WS_OP_INCLUSIVE_SCAN,
        [SpvGroupOperationExclusiveScan] = WS_OP_EXCLUSIVE_SCAN,
        [SpvGroupOperationClusteredReduce] = WS_OP_REDUCE,
    };
    const uint32_t which = r->in.opcode - SpvOpGroupNonUniformIAdd, form = word(r, 4);
    require(r, form < WS_COUNT(ops), "this group operation is not supported");
    const uint32_t cluster =
        form == SpvGroupOperationClusteredReduce ? cluster_at(r, 6) : wave_size(r);

    const type *t = vector_result(r, rules[which].kind);
    const ws_operand *values = parts_at(r, 5, t);
    ws_operand *parts = new_parts(r, t->part_count);
    for (uint32_t i = 0; i < t->part_count; i++)
        parts[i] = combine(r, ops[form], rules[which].operation, cluster, values[i]);
    define(r, parts, t->part_count);
}

/* `at` is the place of the first operand after the scope, which the older opcodes do not have. */
static bool read_operands(reader *r, uint32_t at)
{
    switch (r->in.opcode) {
    case SpvOpGroupNonUniformElect:
        define_scalar(r, elect(r));
        return true;
    case SpvOpGroupNonUniformAll:
    case SpvOpSubgroupAllKHR:
        define_scalar(r, vote(r, WS_OPERATION_AND, condition_at(r, at), all_lanes(r)));
        return true;
    case SpvOpGroupNonUniformAny:
    case SpvOpSubgroupAnyKHR:
        define_scalar(r, vote(r, WS_OPERATION_OR, condition_at(r, at), all_lanes(r)));
        return true;
    case SpvOpGroupNonUniformAllEqual:
    case SpvOpSubgroupAllEqualKHR:
        define_scalar(r, all_equal(r, at));
        return true;
    case SpvOpGroupNonUniformBallot:
    case SpvOpSubgroupBallotKHR:
        read_ballot(r, at);
        return true;
    case SpvOpGroupNonUniformInverseBallot:
        define_scalar(r, build(r, WS_OP_INVERSE_BALLOT, 1, mask_at(r, at)));
        return true;
    case SpvOpGroupNonUniformBallotBitExtract:
        define_scalar(r, ballot_bit(r));
        return true;
    case SpvOpGroupNonUniformBallotBitCount:
        define_count(r, count_ballot(r));
        return true;
    case SpvOpGroupNonUniformBallotFindLSB:
        define_count(r, ws_fold1(r->f, WS_OP_FIND_LSB, mask_at(r, at)));
        return true;
    case SpvOpGroupNonUniformBallotFindMSB:
        define_count(r, ws_fold1(r->f, WS_OP_UFIND_MSB, mask_at(r, at)));
        return true;
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformBroadcastFirst:
    case SpvOpGroupNonUniformShuffle:
    case SpvOpGroupNonUniformShuffleXor:
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
    case SpvOpGroupNonUniformRotateKHR:
    case SpvOpGroupNonUniformQuadBroadcast:
    case SpvOpGroupNonUniformQuadSwap:
    case SpvOpSubgroupFirstInvocationKHR:
    case SpvOpSubgroupReadInvocationKHR:
        read_movement(r, at);
        return true;
    default:
        return false;
    }
}

bool read_subgroup_operation(reader *r)
{
    const SpvOp opcode = r->in.opcode;
    const bool has_scope =
        (opcode >= SpvOpGroupNonUniformElect && opcode <= SpvOpGroupNonUniformQuadSwap) ||
        opcode == SpvOpGroupNonUniformRotateKHR;
    if (has_scope)
        require(r, constant_at(r, 3) == SpvScopeSubgroup, "the scope must be Subgroup");
    if (opcode < SpvOpGroupNonUniformIAdd || opcode > SpvOpGroupNonUniformLogicalXor)
        return read_operands(r, has_scope ? 4 : 3);
    read_group_arithmetic(r);
    return true;
}
