/* Gives each variable its home. */
#include "flow.h"
#include "memory.h"

enum {
    MAX_VARIABLE_PARTS = 1024, /* a larger variable stays in memory */
    MAX_PRIVATE_BYTES = 1 << 20,
    MAX_PUSH_BYTES = 256,
    WIDEST_ACCESS = 16,
};

static const ws_memory shared_order = {
    .storage = WS_STORAGE_SHARED,
    .access = WS_ACCESS_ACQUIRE | WS_ACCESS_RELEASE,
    .scope = WS_SCOPE_WORKGROUP,
};

/* The bytes from the start of a laid-out value to its end. */
static uint64_t extent_of(reader *r, const pointer *p)
{
    const type *t = p->type;
    if (!(t->kind & TYPE_COMPOSITE) || t->length == 0)
        return (uint64_t)p->displacement + t->packed_bytes;

    uint64_t extent = 0;
    for (uint32_t i = t->kind == TYPE_STRUCT ? 0 : t->length - 1; i < t->length; i++) {
        pointer inner = *p;
        spend(r, 1);
        step_into(r, &inner, i);
        const uint64_t end = ws_equals(inner.offset, 0) ? extent_of(r, &inner) : MAX_BYTES;
        extent = WS_MAX(extent, end);
    }
    return extent;
}

static uint64_t bytes_of(reader *r, const variable *v)
{
    return v->root->home == HOME_LAID_OUT ? extent_of(r, v->root) : v->type->packed_bytes;
}

/* Enough for the widest access that fits. */
static uint8_t alignment_for(uint64_t bytes)
{
    uint8_t alignment = 4;
    while (alignment < WIDEST_ACCESS && 2U * alignment <= bytes)
        alignment *= 2;
    return alignment;
}

static uint16_t add_object(reader *r, ws_storage storage, uint64_t bytes, uint32_t alignment)
{
    ws_program *program = r->program;
    const uint32_t most =
        storage == WS_STORAGE_SHARED ? program->target->lds_bytes : (uint32_t)MAX_PRIVATE_BYTES;
    if (bytes > most)
        fail(r, "a %s variable is larger than the limit of %u bytes",
             storage == WS_STORAGE_SHARED ? "shared" : "private", most);
    require(r, program->variables.count < UINT16_MAX, "there are too many variables");
    const ws_variable object = {storage, ws_round_up(WS_MAX(bytes, 1), 4), alignment, NULL};
    WS_PUSH(program->arena, program->variables, object);
    return (uint16_t)program->variables.count;
}

static const ws_operand *write_constant(reader *r, const pointer *p, const ws_operand *parts,
                                        uint8_t *bytes)
{
    const type *t = p->type;
    spend(r, 1);
    if (t->kind & TYPE_COMPOSITE) {
        for (uint32_t i = 0; t->part_count > 0 && i < t->length; i++) {
            pointer inner = *p;
            step_into(r, &inner, i);
            parts = write_constant(r, &inner, parts, bytes);
        }
        return parts;
    }
    uint8_t *to = bytes + p->displacement;
    for (uint32_t i = 0; i < t->part_count; i++, parts++) {
        const uint64_t constant = ws_is_constant(*parts) ? parts->constant : 0;
        for (unsigned bit = 0; bit < parts->bits; bit += 8)
            *to++ = (uint8_t)(constant >> bit);
    }
    return parts;
}

/* Variables that hold the same constant share a table. */
static uint16_t table_of(reader *r, const variable *v)
{
    entity *constant = v->contents;
    if (!constant->table) {
        constant->table =
            add_object(r, WS_STORAGE_TABLE, v->type->packed_bytes, v->root->memory.alignment);
        ws_variable *table = &r->program->variables.items[constant->table - 1];
        uint8_t *bytes = ws_arena_alloc(r->program->arena, table->bytes);
        write_constant(r, v->root, parts_of(r, constant), bytes);
        table->contents = bytes;
    }
    return constant->table;
}

uint16_t object_of(reader *r, variable *v)
{
    if (v->contents)
        return table_of(r, v);
    if (!v->object) {
        const ws_memory memory = v->root->memory;
        v->object = add_object(r, memory.storage, bytes_of(r, v), memory.alignment);
    }
    return v->object;
}

static void initialize(reader *r, const variable *v)
{
    if (!v->initializer)
        return;
    require_alike(r, v->initializer->type, v->type);
    store(r, v->root, parts_of(r, v->initializer));
}

/* For a variable of the Function or Private class. */
static void settle_private(reader *r, variable *v, const usage *u)
{
    pointer *root = v->root;
    const bool is_indexed = u->indexed_dynamically && v->type->kind != TYPE_VECTOR;
    if (!is_indexed && v->type->part_count <= MAX_VARIABLE_PARTS) {
        declare_values(r, v);
    } else {
        root->home = HOME_PACKED;
        root->memory.storage = WS_STORAGE_PRIVATE;
        root->memory.alignment = alignment_for(v->type->packed_bytes);
        if (!u->modified && u->constant && u->constant->type == v->type) {
            v->contents = u->constant;
            root->memory.storage = WS_STORAGE_TABLE;
            root->memory.access = WS_ACCESS_INVARIANT;
        }
    }
    initialize(r, v);
}

static void settle_input(reader *r, variable *v)
{
    v->root->home = HOME_INPUT;
    v->is_arrayed = has_vertex_array(r, v);
}

static void settle_patch_output(reader *r, variable *v)
{
    v->root->home = HOME_PATCH;
    v->is_arrayed = has_vertex_array(r, v);
    initialize(r, v);
    if (v->initializer)
        build_barrier(r, WS_SCOPE_WORKGROUP, shared_order);
}

static void settle_output(reader *r, variable *v)
{
    require(r, v->type->part_count <= MAX_VARIABLE_PARTS, "an output is too large");
    declare_values(r, v);
    v->written = WS_NEW_ARRAY(r->arena, bool, v->type->part_count);
    initialize(r, v);
}

/* A function's variable serves each of its calls in turn, unless it is in memory. */
static bool declare_again(reader *r)
{
    const entity *earlier = known_entity(r, word(r, 2));
    if (!earlier || earlier->kind != ENTITY_VALUE || earlier->call == 0 ||
        earlier->type->kind != TYPE_POINTER || r->in.count > 4)
        return false;
    variable *v = earlier->pointer->variable;
    if (!v || v->origin != r->in.offset || v->root->home != HOME_VALUES)
        return false;
    define_result(r)->pointer = v->root;
    declare_values(r, v);
    return true;
}

void read_variable(reader *r)
{
    if (declare_again(r))
        return;
    const type *t = type_at(r, 1);
    require(r, t->kind == TYPE_POINTER && t->element && t->storage == word(r, 3),
            "a variable's type must be a pointer of its storage class");
    require(r, (t->storage == SpvStorageClassFunction) == (r->call != 0),
            "the Function storage class is for the variables in functions");

    variable *v = WS_NEW(r->arena, variable);
    v->origin = r->in.offset;
    v->type = t->element;
    v->storage = t->storage;
    v->initializer = r->in.count > 4 ? value_at(r, 4) : NULL;
    v->root = WS_NEW(r->arena, pointer);
    v->root->type = v->type;
    v->root->variable = v;
    v->root->home = HOME_UNSUPPORTED;
    v->root->base = ws_absent();
    v->root->offset = ws_u32(0);

    entity *e = define_result(r);
    v->entity = e;
    if (e->notes)
        v->decorations = decorations_of(e);
    e->pointer = v->root;
    if (r->call != 0) {
        settle_private(r, v, usage_of(e));
        return;
    }

    e->usage = WS_NEW(r->arena, usage);
    e->usage->constant = v->initializer;
    e->usage->modified = v->initializer && v->initializer->type->kind == TYPE_POINTER;
    WS_PUSH(r->arena, r->globals, v);
}

static void settle_push_constants(reader *r, variable *v)
{
    v->root->home = HOME_LAID_OUT;
    v->root->memory = (ws_memory){
        .storage = WS_STORAGE_PUSH, .access = WS_ACCESS_INVARIANT, .alignment = BUFFER_ALIGNMENT};
    const uint64_t bytes = bytes_of(r, v);
    if (bytes > MAX_PUSH_BYTES)
        fail(r, "the push constants are larger than the limit of %d bytes", MAX_PUSH_BYTES);
    uint32_t *push_bytes = &r->program->interface.push_bytes;
    *push_bytes = WS_MAX(*push_bytes, ws_round_up(bytes, 4));
}

/* Shared memory. */

/* Blocks all lie on top of each other. A variable pointer can lead to any variable. In both cases
 * the variables have to be places in one object. */
static void settle_shared(reader *r, variable *v, uint64_t *pooled_bytes)
{
    pointer *root = v->root;
    const bool is_block = v->type->traits & TRAIT_BLOCK;
    root->home = is_block ? HOME_LAID_OUT : HOME_PACKED;
    root->memory = (ws_memory){.storage = WS_STORAGE_SHARED, .alignment = WIDEST_ACCESS};
    apply_traits(&root->memory, v->decorations.traits);
    const uint64_t bytes = bytes_of(r, v);
    if (!is_block && !r->has_variable_pointers) {
        root->memory.alignment = alignment_for(bytes);
        return;
    }

    v->is_pooled = true;
    r->lays_out_shared_memory |= is_block;
    if (!is_block)
        root->displacement = ws_round_up(WS_MIN(*pooled_bytes, MAX_BYTES), alignment_for(bytes));
    *pooled_bytes = WS_MAX(*pooled_bytes, root->displacement + WS_MAX(bytes, 1));
}

/* The workgroup clears an object together, in rounds. In the last round the lanes that would be
 * past its end clear the last piece again, which keeps the loop uniform. */
static void clear_shared(reader *r, uint16_t object)
{
    ws_program *program = r->program;
    ws_folder *f = r->f;
    const ws_variable *shape = &program->variables.items[object - 1];
    const uint32_t piece = aligned_after(shape->alignment, shape->bytes);
    const uint32_t round_bytes = piece * ws_workgroup_lanes(program);
    const ws_operand lane = builtin_component(r, SpvBuiltInLocalInvocationIndex, 0, 32);
    const ws_operand own = ws_imul(f, lane, ws_u32(piece));

    ws_block *header = ws_block_new(program, NULL);
    ws_build_jump(&f->at, header);
    f->at.block = header;
    ws_ssa_open_loop(r->ssa, header);
    ws_instr *done = ws_build_phi(program, header, WS_LANE_EDGES, ws_generic(32), 2);
    const pointer place = {
        .home = HOME_PACKED,
        .memory = {.object = object, .storage = WS_STORAGE_SHARED, .alignment = piece},
        .base = ws_absent(),
        .offset = ws_umin(f, ws_iadd(f, done->defs[0], own), ws_u32(shape->bytes - piece)),
    };
    ws_instr *zeros = build_access(r, &place, WS_OP_STORE, 0, piece / 4);
    for (uint32_t i = 2; i < zeros->src_count; i++)
        zeros->srcs[i] = ws_u32(0);
    done->srcs[0] = ws_u32(0);
    done->srcs[1] = ws_iadd(f, done->defs[0], ws_u32(round_bytes));
    const ws_operand finished = ws_uge(f, done->srcs[1], ws_u32(shape->bytes));

    ws_builder leave = ws_at_end(program, ws_block_new(program, NULL));
    ws_builder latch = ws_at_end(program, ws_block_new(program, NULL));
    ws_build_branch(&f->at, finished, leave.block, latch.block);
    f->at.block = ws_block_new(program, NULL);
    ws_build_jump(&leave, f->at.block);
    ws_build_jump(&latch, header);
    ws_ssa_close_loop(r->ssa, header);
}

static void initialize_shared(reader *r)
{
    bool any = false, cleared_pool = false;
    for (uint32_t i = 0; i < r->globals.count; i++) {
        variable *v = r->globals.items[i];
        if (v->root->memory.storage != WS_STORAGE_SHARED)
            continue;
        if (v->is_pooled)
            v->object = r->shared_object;
        if (!v->initializer || (v->is_pooled && cleared_pool))
            continue;
        fetch(r, v->origin);
        clear_shared(r, object_of(r, v));
        cleared_pool |= v->is_pooled;
        any = true;
    }
    if (any)
        build_barrier(r, WS_SCOPE_WORKGROUP, shared_order);
}

void settle_globals(reader *r)
{
    const bool is_compute = r->program->stages == WS_STAGE_COMPUTE;
    uint64_t pooled_bytes = 0;
    settle_bindings(r);
    for (uint32_t i = 0; i < r->globals.count; i++) {
        variable *v = r->globals.items[i];
        const usage *u = usage_of(v->entity);
        fetch(r, v->origin);
        if (v->storage == SpvStorageClassWorkgroup && is_compute)
            settle_shared(r, v, &pooled_bytes);
        else if (v->storage == SpvStorageClassInput)
            settle_input(r, v);
        else if (v->storage == SpvStorageClassOutput && r->program->stages == WS_STAGE_TESS_CONTROL)
            settle_patch_output(r, v);
        else if (v->storage == SpvStorageClassOutput && !is_compute)
            settle_output(r, v);
        else if (v->storage == SpvStorageClassPrivate && u->referenced)
            settle_private(r, v, u);
        else if (v->storage == SpvStorageClassPushConstant && u->referenced)
            settle_push_constants(r, v);
    }
    if (pooled_bytes > 0)
        r->shared_object = add_object(r, WS_STORAGE_SHARED, pooled_bytes, WIDEST_ACCESS);
    initialize_shared(r);
}
