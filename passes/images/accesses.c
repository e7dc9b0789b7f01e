/* Samples, loads, stores and atomics. Only the channels that are used are fetched; they arrive in
 * consecutive dwords, with the residency code after them. */
#include "images.h"

enum {
    ALL_CHANNELS = 0xf,
    FRAGMENT_BITS = 3, /* of the four that FMASK has for each sample */
    EACH_SAMPLE_ITS_OWN = 0x76543210,
};

typedef struct atomic_opcodes {
    ws_op image, buffer32, buffer64;
} atomic_opcodes;

#define INTEGER_ATOMIC(IMAGE, BUFFER)                                 \
    {                                                                 \
        WS_OP_IMAGE_ATOMIC_##IMAGE, WS_OP_BUFFER_ATOMIC_##BUFFER##32, \
            WS_OP_BUFFER_ATOMIC_##BUFFER##64                          \
    }

static const atomic_opcodes atomics[] = {
    [WS_OPERATION_IADD] = INTEGER_ATOMIC(ADD, ADD_U),
    [WS_OPERATION_ISUB] = INTEGER_ATOMIC(SUB, SUB_U),
    [WS_OPERATION_IMUL] = {WS_OP_NONE, WS_OP_NONE, WS_OP_NONE},
    [WS_OPERATION_UMIN] = INTEGER_ATOMIC(UMIN, MIN_U),
    [WS_OPERATION_UMAX] = INTEGER_ATOMIC(UMAX, MAX_U),
    [WS_OPERATION_SMIN] = INTEGER_ATOMIC(SMIN, MIN_I),
    [WS_OPERATION_SMAX] = INTEGER_ATOMIC(SMAX, MAX_I),
    [WS_OPERATION_AND] = INTEGER_ATOMIC(AND, AND_B),
    [WS_OPERATION_OR] = INTEGER_ATOMIC(OR, OR_B),
    [WS_OPERATION_XOR] = INTEGER_ATOMIC(XOR, XOR_B),
    [WS_OPERATION_FADD] = {WS_OP_IMAGE_ATOMIC_ADD_FLT, WS_OP_BUFFER_ATOMIC_ADD_F32, WS_OP_NONE},
    [WS_OPERATION_FMUL] = {WS_OP_NONE, WS_OP_NONE, WS_OP_NONE},
    [WS_OPERATION_FMIN] = {WS_OP_IMAGE_ATOMIC_FMIN, WS_OP_BUFFER_ATOMIC_MIN_F32, WS_OP_NONE},
    [WS_OPERATION_FMAX] = {WS_OP_IMAGE_ATOMIC_FMAX, WS_OP_BUFFER_ATOMIC_MAX_F32, WS_OP_NONE},
    [WS_OPERATION_EXCHANGE] = INTEGER_ATOMIC(SWAP, SWAP_B),
    [WS_OPERATION_COMPARE_EXCHANGE] = INTEGER_ATOMIC(CMPSWAP, CMPSWAP_B),
};

#define WITH_CLAMP(NAME) WS_OP_IMAGE_##NAME, WS_OP_IMAGE_##NAME##_CL
#define WITH_CLAMP_O(NAME) WS_OP_IMAGE_##NAME##_O, WS_OP_IMAGE_##NAME##_CL_O
#define CLAMPED(NAME) WITH_CLAMP(NAME), WITH_CLAMP_O(NAME)
#define EXPLICIT(NAME)                                                         \
    WS_OP_IMAGE_##NAME##_L, WS_OP_IMAGE_##NAME##_L_O, WS_OP_IMAGE_##NAME##_LZ, \
        WS_OP_IMAGE_##NAME##_LZ_O

/* Each is known by its traits. */
static const ws_op sampling_opcodes[] = {
    CLAMPED(SAMPLE),   EXPLICIT(SAMPLE),    CLAMPED(SAMPLE_B),   CLAMPED(SAMPLE_D),
    CLAMPED(SAMPLE_C), EXPLICIT(SAMPLE_C),  CLAMPED(SAMPLE_C_B), CLAMPED(SAMPLE_C_D),
    EXPLICIT(GATHER4), EXPLICIT(GATHER4_C), CLAMPED(GATHER4_B),  CLAMPED(GATHER4_C_B),
};

/* What an image instruction works on. */
typedef struct request {
    ws_op op;
    ws_operand image, sampler, data;
    unsigned channels;
    unsigned result_dwords;
} request;

static ws_instr *build_access(lowering *l, const request *r, unsigned src_count)
{
    ws_instr *instr =
        ws_build(&l->folder.at, r->op, ws_op_machine_info(r->op)->def_count, src_count);
    if (r->result_dwords)
        ws_set_def(l->program, instr, 0,
                   ws_new_value(l->program, ws_generic(32 * r->result_dwords)));
    instr->memory = l->instr->memory;
    instr->srcs[0] = r->image;
    return instr;
}

static ws_instr *access_image(lowering *l, const request *r, const address *a)
{
    ws_instr *instr = build_access(l, r, 3 + a->count);
    instr->srcs[1] = r->sampler;
    instr->srcs[2] = r->data;
    for (unsigned i = 0; i < a->count; i++)
        instr->srcs[3 + i] = a->dwords[i];

    instr->fields.channels = r->channels;
    /* The field for the shape came with separate address operands. */
    if (l->target->image_addresses > 1) {
        instr->fields.dim = a->dim;
    } else {
        instr->fields.da = a->dim >= WS_DIM_CUBE && a->dim != WS_DIM_2D_MSAA;
        instr->fields.unorm = ws_is_absent(r->sampler);
    }
    return instr;
}

static ws_instr *access_buffer(lowering *l, const request *r)
{
    ws_instr *instr = build_access(l, r, 4);
    instr->srcs[1] = source(l, WS_IMAGE_SOURCE_COORDINATES);
    instr->srcs[3] = r->data;
    instr->fields.idxen = true;
    return instr;
}

static request request_for(const lowering *l, ws_op op)
{
    return (request){
        op, source(l, WS_IMAGE_SOURCE_IMAGE), source(l, WS_IMAGE_SOURCE_SAMPLER), ws_absent(), 0,
        0};
}

static unsigned used_channels(const lowering *l)
{
    unsigned channels = 0;
    for (unsigned i = 0; i + l->instr->fields.tfe < l->instr->def_count; i++)
        channels |= (unsigned)(l->uses[l->instr->defs[i].value] != 0) << i;
    return channels ? channels : 1;
}

static ws_operand dword_of(lowering *l, ws_operand whole, unsigned n)
{
    return whole.bits == 32 ? whole : ws_extract(&l->folder, whole, n, 32);
}

/* The texture unit can deliver halves, two to a register on chips with packed arithmetic. */
static bool can_give_halves(const lowering *l)
{
    return l->instr->op != WS_OP_TEXTURE_LOD && !l->instr->fields.tfe && !is_texel_buffer(l) &&
           ws_op_exists(l->target, WS_OP_V_PK_FMA_F16);
}

static bool wants_halves(const lowering *l)
{
    if (!l->instr->fields.d16 || !can_give_halves(l))
        return false;
    WS_EACH_DEF(l->instr, def) {
        if (l->uses[def->value] != l->uses_as_half[def->value])
            return false;
    }
    return true;
}

static unsigned dwords_for(const lowering *l, unsigned channels)
{
    const unsigned count = (unsigned)__builtin_popcount(channels);
    return wants_halves(l) ? ws_divide_up(count, 2) : count + l->instr->fields.tfe;
}

static ws_operand channel_of(lowering *l, const ws_instr *access, unsigned n)
{
    if (!access->fields.d16)
        return dword_of(l, access->defs[0], n);
    return ws_f2f(&l->folder, ws_extract(&l->folder, access->defs[0], n, 16), 32);
}

static ws_status hand_out(lowering *l, ws_instr *access, unsigned channels)
{
    access->fields.tfe = l->instr->fields.tfe;
    access->fields.d16 = wants_halves(l);
    unsigned next = 0;
    for (unsigned i = 0; i < l->instr->def_count; i++) {
        const bool is_code = access->fields.tfe && i + 1 == l->instr->def_count;
        if (!is_code && !((channels >> i) & 1))
            continue;
        const ws_operand channel = channel_of(l, access, next++);
        ws_instr *maker = ws_definition(l->program, channel);
        /* Where it can, a result keeps its value, and so its users need no change. */
        if (maker->op == WS_OP_EXTRACT && ws_is_value(l->instr->defs[i]))
            ws_set_def(l->program, maker, 0, l->instr->defs[i]);
        else
            give(l, i, channel);
    }
    return WS_CHANGED;
}

static ws_op sampling_opcode(unsigned traits)
{
    for (unsigned i = 0; i < WS_COUNT(sampling_opcodes); i++) {
        if (ws_op_machine_info(sampling_opcodes[i])->image_traits == traits)
            return sampling_opcodes[i];
    }
    return WS_OP_NONE;
}

ws_status lower_sample(lowering *l)
{
    const bool gathers = l->instr->op == WS_OP_TEXTURE_GATHER;
    const address a = sampling_address(l);
    request r = request_for(l, sampling_opcode(a.traits | (gathers ? WS_IMAGE_GATHER : 0)));
    if (!ws_op_exists(l->target, r.op))
        return ws_fail(l->context, l->instr, "%s has no %s with these image operands",
                       l->target->name, gathers ? "gather" : "sample");

    const unsigned results = gathers ? ALL_CHANNELS : used_channels(l);
    r.channels = gathers ? 1U << ((a.traits & WS_IMAGE_COMPARE) ? 0 : l->instr->index) : results;
    r.result_dwords = dwords_for(l, results);
    return hand_out(l, access_image(l, &r, &a), results);
}

ws_status lower_lod_query(lowering *l)
{
    const address a = sampling_address(l);
    request r = request_for(l, WS_OP_IMAGE_GET_LOD);
    r.channels = used_channels(l);
    r.result_dwords = dwords_for(l, r.channels);
    return hand_out(l, access_image(l, &r, &a), r.channels);
}

/* Absent for a storage image, which has none. */
static ws_operand fmask_descriptor(lowering *l, const ws_instr *descriptor)
{
    if (l->program->interface.bindings[descriptor->index].type == WS_DESCRIPTOR_STORAGE_IMAGE)
        return ws_absent();
    ws_instr *clone = ws_instr_clone(l->program, descriptor);
    ws_set_def(l->program, clone, 0, ws_new_value(l->program, ws_type_of(descriptor->defs[0])));
    clone->fields.offset += WS_DESCRIPTOR_FMASK_OFFSET;
    ws_instr_insert(l->folder.at.block, l->folder.at.before, clone);
    return clone->defs[0];
}

/* Samples of equal colour share one stored fragment. */
static ws_operand find_fragment(lowering *l, ws_operand fmask, ws_operand sample)
{
    ws_folder *f = &l->folder;
    const address pixel = texel_address(l, ws_absent());
    const request r = {WS_OP_IMAGE_LOAD, fmask, ws_absent(), ws_absent(), 1, 1};
    const ws_operand loaded = access_image(l, &r, &pixel)->defs[0];
    const ws_operand map =
        ws_choose(f, is_null_descriptor(l, fmask), ws_u32(EACH_SAMPLE_ITS_OWN), loaded);
    return ws_ubfe(f, map, ws_shl(f, sample, ws_u32(2)), ws_u32(FRAGMENT_BITS));
}

static ws_status load_from_buffer(lowering *l)
{
    static const ws_op opcodes[] = {WS_OP_BUFFER_LOAD_FORMAT_X, WS_OP_BUFFER_LOAD_FORMAT_XY,
                                    WS_OP_BUFFER_LOAD_FORMAT_XYZ, WS_OP_BUFFER_LOAD_FORMAT_XYZW};
    const unsigned last = 31 - (unsigned)__builtin_clz(used_channels(l));
    request r = request_for(l, opcodes[last]);
    r.channels = (unsigned)ws_low_bits(last + 1);
    r.result_dwords = dwords_for(l, r.channels);
    return hand_out(l, access_buffer(l, &r), r.channels);
}

ws_status lower_texel_load(lowering *l)
{
    if (is_texel_buffer(l))
        return load_from_buffer(l);

    ws_operand sample = source(l, WS_IMAGE_SOURCE_SAMPLE);
    if (!ws_is_absent(sample) && ws_target_has(l->target, WS_FEATURE_FMASK) &&
        !has_samples_as_layers(l)) {
        const ws_instr *descriptor = ws_definition(l->program, source(l, WS_IMAGE_SOURCE_IMAGE));
        if (!descriptor || descriptor->op != WS_OP_DESCRIPTOR)
            return ws_fail(l->context, l->instr, "a multisampled image must come from one binding");
        const ws_operand fmask = fmask_descriptor(l, descriptor);
        if (!ws_is_absent(fmask))
            sample = find_fragment(l, fmask, sample);
    }

    const address a = texel_address(l, sample);
    request r = request_for(l, a.traits ? WS_OP_IMAGE_LOAD_MIP : WS_OP_IMAGE_LOAD);
    r.sampler = ws_absent();
    r.channels = used_channels(l);
    r.result_dwords = dwords_for(l, r.channels);
    return hand_out(l, access_image(l, &r, &a), r.channels);
}

static ws_operand packed_data(lowering *l)
{
    ws_operand pieces[4];
    unsigned count = 0;
    unsigned bits = 0;
    for (; count < WS_COUNT(pieces) && has_source(l, WS_IMAGE_SOURCE_DATA + count); count++) {
        pieces[count] = source(l, WS_IMAGE_SOURCE_DATA + count);
        bits += pieces[count].bits;
    }
    if (count == 1)
        return pieces[0];
    return ws_build_value(&l->folder.at, WS_OP_PACK, ws_generic(bits), count, pieces);
}

ws_status lower_texel_store(lowering *l)
{
    static const ws_op opcodes[] = {WS_OP_BUFFER_STORE_FORMAT_X, WS_OP_BUFFER_STORE_FORMAT_XY,
                                    WS_OP_BUFFER_STORE_FORMAT_XYZ, WS_OP_BUFFER_STORE_FORMAT_XYZW};
    request r = request_for(l, WS_OP_NONE);
    r.data = packed_data(l);
    if (is_texel_buffer(l)) {
        r.op = opcodes[(ws_dwords(r.data) - 1) % WS_COUNT(opcodes)];
        access_buffer(l, &r);
        return WS_CHANGED;
    }

    const address a = texel_address(l, source(l, WS_IMAGE_SOURCE_SAMPLE));
    r.op = a.traits ? WS_OP_IMAGE_STORE_MIP : WS_OP_IMAGE_STORE;
    r.channels = (unsigned)ws_low_bits(ws_dwords(r.data));
    access_image(l, &r, &a);
    return WS_CHANGED;
}

/* The old value comes back in the data's own registers. */
ws_status lower_texel_atomic(lowering *l)
{
    const ws_operand result = l->instr->defs[0];
    const atomic_opcodes *opcodes = &atomics[l->instr->operation];
    const ws_op on_buffer = result.bits == 64 ? opcodes->buffer64 : opcodes->buffer32;
    request r = request_for(l, is_texel_buffer(l) ? on_buffer : opcodes->image);
    if (!ws_op_exists(l->target, r.op))
        return ws_fail(l->context, l->instr, "%s lacks this float atomic on %s", l->target->name,
                       is_texel_buffer(l) ? "texel buffers" : "images");

    r.data = packed_data(l);
    r.channels = (unsigned)ws_low_bits(ws_dwords(r.data));
    r.result_dwords = l->uses[result.value] ? ws_dwords(r.data) : 0;
    const ws_instr *access = NULL;
    if (is_texel_buffer(l)) {
        access = access_buffer(l, &r);
    } else {
        const address a = texel_address(l, source(l, WS_IMAGE_SOURCE_SAMPLE));
        access = access_image(l, &r, &a);
    }
    if (r.result_dwords)
        give(l, 0, ws_resize(&l->folder, access->defs[0], result.bits, false));
    return WS_CHANGED;
}
