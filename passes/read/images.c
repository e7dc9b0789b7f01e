/* Image instructions. Each sorts its operands into the places of ws_image_source. */
#include "memory.h"

#include <string.h>

enum {
    CHANNELS = 4,
    GATHERED_CORNER = 3, /* the texel at the least coordinates, among the four of a gather */
};

typedef struct image_access {
    handle handle;
    image_shape shape;
    ws_memory memory;
    ws_image_dim dim;
    uint32_t coordinate_count; /* without the layer */
    uint32_t channel;          /* of a gather */
    bool is_sparse;
    const ws_operand *corner_offsets; /* four pairs, one for each result of a gather */
    ws_operand srcs[WS_IMAGE_SOURCE_COUNT];
} image_access;

void define_handle(reader *r, handle h)
{
    entity *e = define_result(r);
    require(r, e->type->kind & TYPE_HANDLE, "the result must be an image or a sampler");
    h.is_nonuniform |= (decorations_of(e).traits & TRAIT_NON_UNIFORM) != 0;
    e->handle = ws_arena_grow(r->arena, &h, sizeof(h), sizeof(h));
}

static handle handle_at(reader *r, uint32_t at)
{
    const entity *e = value_at(r, at);
    require(r, e->type->kind & TYPE_HANDLE, "an operand must be an image or a sampler");
    return *e->handle;
}

static void find_dim(reader *r, image_access *a)
{
    const image_shape shape = a->shape;
    require(r, !shape.is_multisampled || shape.dim == SpvDim2D || shape.dim == SpvDimSubpassData,
            "only a 2D image can be multisampled");
    require(r, !shape.is_array || (shape.dim != SpvDim3D && shape.dim != SpvDimBuffer),
            "an image of this shape cannot be an array");
    const bool has_layers = shape.is_array || shape.dim == SpvDimSubpassData;
    switch (shape.dim) {
    case SpvDim1D:
    case SpvDimBuffer:
        a->coordinate_count = 1;
        a->dim = has_layers ? WS_DIM_1D_ARRAY : WS_DIM_1D;
        break;
    case SpvDim2D:
    case SpvDimSubpassData:
        a->coordinate_count = 2;
        if (shape.is_multisampled)
            a->dim = has_layers ? WS_DIM_2D_MSAA_ARRAY : WS_DIM_2D_MSAA;
        else
            a->dim = has_layers ? WS_DIM_2D_ARRAY : WS_DIM_2D;
        break;
    case SpvDim3D:
    case SpvDimCube:
        a->coordinate_count = 3;
        a->dim = shape.dim == SpvDim3D ? WS_DIM_3D : WS_DIM_CUBE;
        break;
    default:
        fail(r, "images of dimensionality %u are not supported", shape.dim);
    }
}

static image_access begin_access(reader *r, handle h, bool samples)
{
    require(r, h.image && (h.sampler || !samples), "an image or a sampler is missing");
    image_access a = {.handle = h, .shape = h.image->type->image, .memory = h.image->memory};
    if (!samples)
        a.handle.sampler = NULL;
    find_dim(r, &a);
    require(r,
            !samples || (!a.shape.is_multisampled && a.shape.dim != SpvDimBuffer &&
                         a.shape.dim != SpvDimSubpassData),
            "an image of this shape cannot be sampled");
    for (size_t i = 0; i < WS_IMAGE_SOURCE_COUNT; i++)
        a.srcs[i] = ws_absent();

    const bool is_indexed = ws_is_value(h.image->base) || (samples && ws_is_value(h.sampler->base));
    a.memory.access &= ~WS_ACCESS_NONUNIFORM;
    if (h.is_nonuniform && is_indexed)
        a.memory.access |= WS_ACCESS_NONUNIFORM;
    return a;
}

/* Takes the first `count` components of an operand to 32 bits. */
static void take(reader *r, uint32_t at, type_kind kind, uint32_t count, ws_operand *to)
{
    const type *t = vector_type_at(r, at, kind);
    require(r, t->part_count >= count, "an operand has too few components");
    const ws_operand *parts = parts_at(r, at, t);
    for (uint32_t i = 0; i < count; i++) {
        to[i] = t->scalar == TYPE_FLOAT ? ws_f2f(r->f, parts[i], 32)
                                        : ws_resize(r->f, parts[i], 32, t->is_signed);
    }
}

static void take_coordinates(reader *r, image_access *a, uint32_t at, bool projects)
{
    const bool samples = a->handle.sampler;
    bool has_layer = a->shape.is_array;
    if (a->dim == WS_DIM_CUBE && !samples) {
        a->dim = WS_DIM_2D_ARRAY;
        a->coordinate_count = 2;
        has_layer = true;
    }
    require(r, !projects || !has_layer, "an array cannot be sampled with projection");

    const uint32_t count = a->coordinate_count;
    ws_operand given[MAX_COMPONENTS] = {0};
    take(r, at, samples ? TYPE_FLOAT : TYPE_INT, count + (has_layer || projects), given);
    ws_operand *compare = &a->srcs[WS_IMAGE_SOURCE_COMPARE];
    for (uint32_t i = 0; i < count; i++) {
        a->srcs[WS_IMAGE_SOURCE_COORDINATES + i] =
            projects ? ws_fdiv(r->f, given[i], given[count]) : given[i];
    }
    if (projects && !ws_is_absent(*compare))
        *compare = ws_fdiv(r->f, *compare, given[count]);
    if (has_layer)
        a->srcs[WS_IMAGE_SOURCE_LAYER] = given[count];
}

static void move_texel(reader *r, image_access *a, uint32_t axis, ws_operand distance)
{
    ws_operand *coordinate = &a->srcs[WS_IMAGE_SOURCE_COORDINATES + axis];
    *coordinate = ws_iadd(r->f, *coordinate, distance);
}

/* An input attachment's coordinates count from the fragment. */
static void move_to_fragment(reader *r, image_access *a)
{
    require_stage(r, WS_STAGE_FRAGMENT);
    for (uint32_t axis = 0; axis < 2; axis++)
        move_texel(r, a, axis, ws_f2u(r->f, build_builtin(r, WS_BUILTIN_FRAG_COORD, axis), 32));
    a->srcs[WS_IMAGE_SOURCE_LAYER] = build_builtin(r, WS_BUILTIN_LAYER, 0);
}

static void take_offset(reader *r, image_access *a, uint32_t at)
{
    require(r, a->dim != WS_DIM_CUBE, "a cube takes no offset");
    const type *t = vector_type_at(r, at, TYPE_INT);
    const ws_operand *parts =
        vector_at(r, at, TYPE_INT, WS_MAX(t->part_count, a->coordinate_count));
    for (uint32_t axis = 0; axis < a->coordinate_count; axis++) {
        const ws_operand offset = ws_resize(r->f, parts[axis], 32, true);
        if (a->handle.sampler)
            a->srcs[WS_IMAGE_SOURCE_OFFSETS + axis] = offset;
        else
            move_texel(r, a, axis, offset);
    }
}

static void take_corner_offsets(reader *r, image_access *a, uint32_t at)
{
    entity *e = value_at(r, at);
    const type *t = e->type;
    require(r,
            t->kind == TYPE_ARRAY && t->length == CHANNELS && t->element->part_count == 2 &&
                t->element->scalar == TYPE_INT && a->coordinate_count == 2,
            "the offsets must be four pairs of integers");
    a->corner_offsets = parts_of(r, e);
}

/* Returns the place of the next operand. */
static uint32_t take_image_operand(reader *r, image_access *a, uint32_t which, uint32_t at)
{
    const uint32_t count = a->coordinate_count;
    switch (which) {
    case SpvImageOperandsBiasMask:
        take(r, at, TYPE_FLOAT, 1, &a->srcs[WS_IMAGE_SOURCE_BIAS]);
        break;
    case SpvImageOperandsLodMask:
        take(r, at, a->handle.sampler ? TYPE_FLOAT : TYPE_INT, 1, &a->srcs[WS_IMAGE_SOURCE_LOD]);
        break;
    case SpvImageOperandsGradMask:
        take(r, at++, TYPE_FLOAT, count, &a->srcs[WS_IMAGE_SOURCE_X_GRADIENTS]);
        take(r, at, TYPE_FLOAT, count, &a->srcs[WS_IMAGE_SOURCE_Y_GRADIENTS]);
        break;
    case SpvImageOperandsConstOffsetMask:
    case SpvImageOperandsOffsetMask:
        take_offset(r, a, at);
        break;
    case SpvImageOperandsConstOffsetsMask:
    case SpvImageOperandsOffsetsMask:
        take_corner_offsets(r, a, at);
        break;
    case SpvImageOperandsSampleMask:
        take(r, at, TYPE_INT, 1, &a->srcs[WS_IMAGE_SOURCE_SAMPLE]);
        break;
    case SpvImageOperandsMinLodMask:
        take(r, at, TYPE_FLOAT, 1, &a->srcs[WS_IMAGE_SOURCE_MIN_LOD]);
        break;
    case SpvImageOperandsMakeTexelAvailableMask:
    case SpvImageOperandsMakeTexelVisibleMask:
        a->memory.scope = scope_at(r, at);
        a->memory.access &= ~WS_ACCESS_INVARIANT;
        break;
    case SpvImageOperandsVolatileTexelMask:
        apply_traits(&a->memory, TRAIT_VOLATILE);
        return at;
    case SpvImageOperandsNontemporalMask:
        a->memory.access |= WS_ACCESS_NONTEMPORAL;
        return at;
    default: /* says only what the image's format does anyway */
        return at;
    }
    return at + 1;
}

enum {
    ANY_ACCESS_TAKES = SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask |
                       SpvImageOperandsMakeTexelAvailableMask |
                       SpvImageOperandsMakeTexelVisibleMask | SpvImageOperandsNonPrivateTexelMask |
                       SpvImageOperandsVolatileTexelMask | SpvImageOperandsSignExtendMask |
                       SpvImageOperandsZeroExtendMask | SpvImageOperandsNontemporalMask,
    GATHER_TAKES = SpvImageOperandsConstOffsetsMask | SpvImageOperandsOffsetsMask,
};

static uint32_t operands_at(reader *r, uint32_t at)
{
    return at < r->in.count ? word(r, at) : 0;
}

static void take_image_operands(reader *r, image_access *a, uint32_t at, uint32_t allowed)
{
    const uint32_t given = operands_at(r, at++);
    if (given & ~(allowed | ANY_ACCESS_TAKES))
        fail(r, "the image operands %#x do not go with this instruction and image", given);
    for (uint32_t left = given; left; left &= left - 1)
        at = take_image_operand(r, a, left & -left, at);
}

static ws_instr *build_image_access(reader *r, const image_access *a, ws_op op, uint32_t results)
{
    const handle *h = &a->handle;
    const bool writes = ws_op_is(op, WS_OP_STORES);
    require(r, !writes || (a->shape.is_storage && !(a->memory.access & WS_ACCESS_INVARIANT)),
            "this image cannot be written");
    if (writes)
        note_graphics(r, WS_WRITES_MEMORY);

    const ws_operand image =
        build_descriptor(r, h->image, 0, a->shape.dim == SpvDimBuffer ? 128 : 256);
    ws_operand sampler = ws_absent();
    if (h->sampler) {
        const ws_binding *binding = &r->program->interface.bindings[h->sampler->variable->binding];
        const bool is_combined = binding->type == WS_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
        sampler =
            build_descriptor(r, h->sampler, is_combined ? WS_DESCRIPTOR_SAMPLER_OFFSET : 0, 128);
    }

    spend(r, WS_IMAGE_SOURCE_COUNT);
    ws_instr *instr = ws_build(&r->f->at, op, results + a->is_sparse, WS_IMAGE_SOURCE_COUNT);
    memcpy(instr->srcs, a->srcs, sizeof(a->srcs));
    instr->srcs[WS_IMAGE_SOURCE_IMAGE] = image;
    instr->srcs[WS_IMAGE_SOURCE_SAMPLER] = sampler;
    instr->flags = 0;
    instr->index = a->channel;
    instr->memory = a->memory;
    instr->fields.dim = a->dim;
    instr->fields.tfe = a->is_sparse;
    for (unsigned i = 0; i < instr->def_count; i++)
        ws_set_def(r->program, instr, i, ws_new_value(r->program, ws_generic(32)));
    return instr;
}

static ws_operand narrowed(reader *r, ws_operand dword, const type *t)
{
    return t->scalar == TYPE_FLOAT ? ws_f2f(r->f, dword, t->bits)
                                   : ws_resize(r->f, dword, t->bits, t->is_signed);
}

/* `results` holds `count` channels and then, if the access is sparse, its residency. */
static void define_texel(reader *r, const image_access *a, const ws_operand *results,
                         uint32_t count)
{
    uint32_t first = 0;
    const type *t = a->is_sparse ? constituent(r, type_at(r, 1), 1, &first) : type_at(r, 1);
    require(r, (t->scalar & TYPE_NUMBER) && t->part_count <= count,
            "the result has the wrong type");
    ws_operand *parts = new_parts(r, a->is_sparse + t->part_count), *next = parts;
    if (a->is_sparse)
        *next++ = results[count];
    for (uint32_t i = 0; i < t->part_count; i++) {
        ws_definition(r->program, results[i])->fields.d16 =
            t->scalar == TYPE_FLOAT && !a->is_sparse && !r->fixes_rounding;
        *next++ = narrowed(r, results[i], t);
    }
    define(r, parts, next - parts);
}

/* `form` counts from OpImageSampleImplicitLod, whose variants come in a regular order. */
static void read_sample(reader *r, uint32_t form, bool is_sparse)
{
    const bool is_explicit = form & 1, compares = form & 2, projects = form & 4;
    image_access a = begin_access(r, handle_at(r, 3), true);
    a.is_sparse = is_sparse;
    if (compares)
        take(r, 5, TYPE_FLOAT, 1, &a.srcs[WS_IMAGE_SOURCE_COMPARE]);
    take_coordinates(r, &a, 4, projects);

    const uint32_t at = 5 + compares;
    uint32_t allowed = SpvImageOperandsBiasMask | SpvImageOperandsMinLodMask;
    if (is_explicit) {
        const bool has_gradients = operands_at(r, at) & SpvImageOperandsGradMask;
        allowed = has_gradients ? SpvImageOperandsGradMask | SpvImageOperandsMinLodMask
                                : SpvImageOperandsLodMask;
        require(r, has_gradients || (operands_at(r, at) & allowed),
                "the level of detail is missing");
    } else {
        require_stage(r, WS_STAGE_FRAGMENT);
    }
    take_image_operands(r, &a, at, allowed);
    const uint32_t count = compares ? 1 : CHANNELS;
    define_texel(r, &a, build_image_access(r, &a, WS_OP_TEXTURE_SAMPLE, count)->defs, count);
}

static void read_gather(reader *r, bool compares, bool is_sparse)
{
    image_access a = begin_access(r, handle_at(r, 3), true);
    require(r, a.shape.dim == SpvDim2D || a.shape.dim == SpvDimCube,
            "this image cannot be gathered");
    a.is_sparse = is_sparse;
    if (compares)
        take(r, 5, TYPE_FLOAT, 1, &a.srcs[WS_IMAGE_SOURCE_COMPARE]);
    else
        a.channel = constant_at(r, 5) % CHANNELS;
    take_coordinates(r, &a, 4, false);
    take_image_operands(r, &a, 6, GATHER_TAKES);
    if (!a.corner_offsets) {
        define_texel(r, &a, build_image_access(r, &a, WS_OP_TEXTURE_GATHER, CHANNELS)->defs,
                     CHANNELS);
        return;
    }

    ws_operand results[CHANNELS + 1] = {[CHANNELS] = ws_u32(0)};
    for (uint32_t i = 0; i < CHANNELS; i++) {
        for (uint32_t axis = 0; axis < 2; axis++)
            a.srcs[WS_IMAGE_SOURCE_OFFSETS + axis] =
                ws_resize(r->f, a.corner_offsets[2 * i + axis], 32, true);
        const ws_operand *four = build_image_access(r, &a, WS_OP_TEXTURE_GATHER, CHANNELS)->defs;
        results[i] = four[GATHERED_CORNER];
        if (is_sparse)
            results[CHANNELS] = ws_ior(r->f, results[CHANNELS], four[CHANNELS]);
    }
    define_texel(r, &a, results, CHANNELS);
}

/* For an instruction with an image and coordinates at `at`, and image operands at `rest`. */
static image_access begin_texel_access(reader *r, uint32_t at, uint32_t rest)
{
    image_access a = begin_access(r, handle_at(r, at), false);
    take_coordinates(r, &a, at + 1, false);
    if (a.shape.dim == SpvDimSubpassData)
        move_to_fragment(r, &a);

    const uint32_t level = a.shape.dim == SpvDimBuffer ? 0 : SpvImageOperandsLodMask;
    take_image_operands(r, &a, rest, a.shape.is_multisampled ? SpvImageOperandsSampleMask : level);
    require(r, !a.shape.is_multisampled || !ws_is_absent(a.srcs[WS_IMAGE_SOURCE_SAMPLE]),
            "the sample is missing");
    return a;
}

static void read_texel(reader *r, bool is_sparse)
{
    image_access a = begin_texel_access(r, 3, 5);
    a.is_sparse = is_sparse;
    define_texel(r, &a, build_image_access(r, &a, WS_OP_TEXEL_LOAD, CHANNELS)->defs, CHANNELS);
}

static void read_write(reader *r)
{
    image_access a = begin_texel_access(r, 1, 4);
    const uint32_t count = vector_type_at(r, 3, TYPE_NUMBER)->part_count;
    take(r, 3, TYPE_NUMBER, count, &a.srcs[WS_IMAGE_SOURCE_DATA]);
    build_image_access(r, &a, WS_OP_TEXEL_STORE, 0);
}

static void read_texel_pointer(reader *r)
{
    const pointer *image = pointer_at(r, 3);
    const type *t = type_at(r, 1);
    require(r, image->home == HOME_HANDLE && image->type->kind == TYPE_IMAGE,
            "a texel must be in an image");
    require(r,
            t->kind == TYPE_POINTER && t->element && t->element->kind & TYPE_NUMBER &&
                t->element->bits == 32,
            "a texel must be a number of 32 bits");

    const bool is_nonuniform =
        (image->memory.access & WS_ACCESS_NONUNIFORM) ||
        (decorations_of(entity_of(r, word(r, 2))).traits & TRAIT_NON_UNIFORM);
    image_access *a = WS_NEW(r->arena, image_access);
    spend(r, WS_IMAGE_SOURCE_COUNT);
    *a = begin_access(r, (handle){.image = image, .is_nonuniform = is_nonuniform}, false);
    require(r, a->shape.dim != SpvDimSubpassData, "an input attachment cannot be written");
    take_coordinates(r, a, 4, false);
    if (a->shape.is_multisampled)
        take(r, 5, TYPE_INT, 1, &a->srcs[WS_IMAGE_SOURCE_SAMPLE]);
    define_pointer(r, (pointer){.type = t->element,
                                .home = HOME_TEXEL,
                                .memory = a->memory,
                                .offset = ws_u32(0),
                                .texel = a});
}

ws_instr *build_texel_access(reader *r, const pointer *p, ws_op op, unsigned data_count,
                             const ws_operand *data)
{
    image_access a = *p->texel;
    a.memory = p->memory;
    for (unsigned i = 0; i < data_count; i++)
        a.srcs[WS_IMAGE_SOURCE_DATA + i] = data[i];
    if (op == WS_OP_LOAD)
        return build_image_access(r, &a, WS_OP_TEXEL_LOAD, CHANNELS);
    return op == WS_OP_STORE ? build_image_access(r, &a, WS_OP_TEXEL_STORE, 0)
                             : build_image_access(r, &a, WS_OP_TEXEL_ATOMIC, 1);
}

static void read_query(reader *r, ws_op op)
{
    image_access a = begin_access(r, handle_at(r, 3), op == WS_OP_TEXTURE_LOD);
    uint32_t count = 1;
    if (op == WS_OP_TEXTURE_LOD) {
        require_stage(r, WS_STAGE_FRAGMENT);
        take(r, 4, TYPE_FLOAT, a.coordinate_count, &a.srcs[WS_IMAGE_SOURCE_COORDINATES]);
        count = 2;
    } else if (op == WS_OP_TEXTURE_SIZE) {
        count = a.coordinate_count - (a.dim == WS_DIM_CUBE) + a.shape.is_array;
    }
    const bool has_level = r->in.opcode == SpvOpImageQuerySizeLod;
    require(r, a.shape.dim != SpvDimBuffer || r->in.opcode == SpvOpImageQuerySize,
            "a texel buffer has only a size");
    if (has_level)
        take(r, 4, TYPE_INT, 1, &a.srcs[WS_IMAGE_SOURCE_LOD]);
    a.memory.access &= WS_ACCESS_NONUNIFORM | WS_ACCESS_INVARIANT;
    define_texel(r, &a, build_image_access(r, &a, op, count)->defs, count);
}

static void read_combination(reader *r)
{
    const handle image = handle_at(r, 3), sampler = handle_at(r, 4);
    define_handle(
        r, (handle){image.image, sampler.sampler, image.is_nonuniform || sampler.is_nonuniform});
}

static void read_residency(reader *r)
{
    define_scalar(r, ws_ieq(r->f, index_at(r, 3), ws_u32(0)));
}

bool read_image_operation(reader *r)
{
    const SpvOp opcode = r->in.opcode;
    const bool is_sparse = opcode >= SpvOpImageSparseSampleImplicitLod;
    const uint32_t form =
        opcode - (is_sparse ? SpvOpImageSparseSampleImplicitLod : SpvOpImageSampleImplicitLod);
    if (form <= SpvOpImageSampleProjDrefExplicitLod - SpvOpImageSampleImplicitLod) {
        read_sample(r, form, is_sparse);
        return true;
    }

    switch (opcode) {
    case SpvOpSampledImage:
        read_combination(r);
        return true;
    case SpvOpImage:
        define_handle(r, handle_at(r, 3));
        return true;
    case SpvOpImageGather:
    case SpvOpImageSparseGather:
        read_gather(r, false, is_sparse);
        return true;
    case SpvOpImageDrefGather:
    case SpvOpImageSparseDrefGather:
        read_gather(r, true, is_sparse);
        return true;
    case SpvOpImageFetch:
    case SpvOpImageRead:
    case SpvOpImageSparseFetch:
    case SpvOpImageSparseRead:
        read_texel(r, is_sparse);
        return true;
    case SpvOpImageWrite:
        read_write(r);
        return true;
    case SpvOpImageTexelPointer:
        read_texel_pointer(r);
        return true;
    case SpvOpImageSparseTexelsResident:
        read_residency(r);
        return true;
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
        read_query(r, WS_OP_TEXTURE_SIZE);
        return true;
    case SpvOpImageQueryLevels:
        read_query(r, WS_OP_TEXTURE_LEVELS);
        return true;
    case SpvOpImageQuerySamples:
        read_query(r, WS_OP_TEXTURE_SAMPLES);
        return true;
    case SpvOpImageQueryLod:
        read_query(r, WS_OP_TEXTURE_LOD);
        return true;
    default:
        return false;
    }
}
