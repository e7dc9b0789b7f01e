/* Variables and pointers. */
#ifndef READ_MEMORY_H
#define READ_MEMORY_H

#include "reader.h"

/* Where a variable lives. For the first three, offsets count parts and not bytes. */
typedef enum WS_SMALL_ENUM home {
    HOME_VALUES,      /* in SSA values */
    HOME_INPUT,       /* computed when it is read */
    HOME_PATCH,       /* a control shader's output, which other invocations see */
    HOME_PACKED,      /* in memory that the reader lays out */
    HOME_LAID_OUT,    /* in memory that the module lays out */
    HOME_DESCRIPTORS, /* an array of buffers, images or samplers */
    HOME_HANDLE,      /* one image or sampler */
    HOME_TEXEL,
    HOME_UNSUPPORTED,
} home;

/* A variable's parts as they were last written or read whole, and where that was. */
typedef struct holding {
    const ws_operand *parts;
    const ws_block *block; /* NULL if nothing is held */
    const activation *activation;
    subtree scope;
    uint32_t loop_count;
} holding;

typedef struct variable {
    entity *entity;
    uint32_t origin;
    const type *type;
    SpvStorageClass storage;
    decorations decorations;
    entity *initializer;
    struct pointer *root; /* points to all of it */

    /* For HOME_VALUES; see locals.c. */
    const ws_block *declared_in;
    holding held;
    ws_ssa_variable first_value;
    bool is_in_ssa;

    bool *written;              /* of an output, by part */
    const struct place *places; /* of an input or output, by part; see places.h */
    bool is_arrayed;            /* its outermost array has an element for each vertex */
    uint32_t binding;           /* its place in interface.bindings */
    uint16_t object;            /* see object_of() */
    bool is_pooled;             /* lies in the reader's shared_object */
    entity *contents;           /* of a table */
    ws_operand descriptor;      /* the one that was made last */
} variable;

typedef struct pointer {
    const type *type;   /* of what it points to */
    variable *variable; /* NULL if that is only known at run time */
    home home;
    ws_memory memory;      /* whose alignment is that of base + offset */
    ws_operand base;       /* an address, a descriptor, or the index of the variable's descriptor */
    ws_operand offset;     /* the part that is not constant */
    uint32_t displacement; /* and the part that is */
    uint32_t stride;       /* of the array that it was last stepped into */
    uint32_t matrix_stride; /* these two come from the struct member that holds a matrix */
    bool row_major;
    uint32_t reach,
        granule;       /* if the offset counts parts: its limit, and what it is a multiple of */
    ws_operand vertex; /* of an arrayed variable, if it is chosen at run time */
    const struct image_access *texel;
} pointer;

/* An image, a sampler, or both. Descriptors are only loaded where they are used. */
typedef struct handle {
    const pointer *image, *sampler;
    bool is_nonuniform;
} handle;

enum {
    MAX_ALIGNMENT = 128,
    BUFFER_ALIGNMENT = 4,
    NULL_SHARED_OFFSET = -1,
    DESCRIPTOR_PARTS = 4,
};

/* The alignment of an aligned address plus any multiple of `step`. */
static inline uint8_t aligned_after(uint32_t alignment, uint64_t step)
{
    return (uint8_t)(1U << __builtin_ctzll(alignment | step | MAX_ALIGNMENT));
}

/* variables.c */
void read_variable(reader *r);
/* After the survey: fills in the interface, and gives each global variable its first value. */
void settle_globals(reader *r);
/* The ws_memory.object of a shared, private or table variable, which is made on first use. */
uint16_t object_of(reader *r, variable *v);

/* locals.c */
void declare_values(reader *r, variable *v);
ws_operand current_value(reader *r, variable *v, uint32_t part);
const ws_operand *current_values(reader *r, variable *v, uint32_t first, uint32_t count);
/* It may keep `parts`. */
void set_values(reader *r, variable *v, uint32_t first, uint32_t count, const ws_operand *parts);

/* bindings.c */
void settle_bindings(reader *r);
/* The `bits` bits at `offset` in the descriptor that a pointer into a binding has chosen. */
ws_operand build_descriptor(reader *r, const pointer *p, uint32_t offset, unsigned bits);

/* places.c */
bool has_vertex_array(const reader *r, const variable *v);

/* inputs.c */
/* Without `weights`, an input is interpolated as it was declared. */
typedef struct weights {
    enum {
        AT_CENTROID,
        AT_OFFSET,
    } where;
    ws_operand offset[2];
} weights;

ws_operand read_input(reader *r, const pointer *from, uint32_t part, const weights *at);

/* outputs.c */
/* At the program's end. */
void write_outputs(reader *r);
void emit_vertex(reader *r, uint32_t stream);
/* Once the whole program has been read. */
void write_emitted_vertices(reader *r);
/* For HOME_PATCH. */
const ws_operand *load_patch(reader *r, const pointer *p);
void store_patch(reader *r, const pointer *p, const ws_operand *parts);

/* fragment.c */
/* Sets i and j for an input with these traits. */
void find_weights(reader *r, uint32_t traits, const weights *at, ws_operand *ij);

/* images.c */
void define_handle(reader *r, handle h);
/* A load, store or atomic through an OpImageTexelPointer, with `data` as its data. */
ws_instr *build_texel_access(reader *r, const pointer *p, ws_op op, unsigned data_count,
                             const ws_operand *data);

/* pointers.c */
_Noreturn void refuse_pointer(reader *r, const pointer *p);

static inline const pointer *require_supported(reader *r, const pointer *p)
{
    if (p->home == HOME_UNSUPPORTED)
        refuse_pointer(r, p);
    return p;
}

static inline const pointer *pointer_at(reader *r, uint32_t at)
{
    const entity *e = value_at(r, at);
    if (e->type->kind != TYPE_POINTER)
        fail(r, "%%%u is not a pointer", word(r, at));
    return require_supported(r, e->pointer);
}

pointer *copy_pointer(reader *r, const pointer *p);
void define_pointer(reader *r, pointer p);
void read_access_chain(reader *r, bool moves_sideways);
/* Whether it points to a scalar, a pointer, or a vector whose components are adjacent. */
bool is_contiguous(const pointer *p);
/* Moves a pointer to a composite on to one of its constituents. */
void step_into(reader *r, pointer *p, uint32_t index);
/* The first source of an access through the pointer. */
ws_operand base_of(reader *r, const pointer *p);
/* For pointers that are chosen at run time, or kept in memory. */
const ws_operand *pointer_to_parts(reader *r, const type *t, const pointer *p);
pointer pointer_from_parts(reader *r, const type *t, const ws_operand *parts);

/* access.c */
void read_load(reader *r);
void read_store(reader *r);
void read_copy(reader *r);
/* Adds what the Coherent, Volatile and NonUniform decorations mean. */
void apply_traits(ws_memory *memory, uint32_t traits);
/* Inserts a load, store or atomic, with room for `data_count` more sources. */
ws_instr *build_access(reader *r, const pointer *p, ws_op op, unsigned def_count,
                       unsigned data_count);
const ws_operand *load(reader *r, const pointer *p);
/* The same for a variable that is not in memory. */
const ws_operand *load_parts(reader *r, const pointer *p, const weights *at);
/* Outside memory, a dynamic offset is compared with each value that it can have. This gives the
 * next of those after `offset`, or one above the pointer's reach. */
uint32_t next_offset(reader *r, const pointer *p, uint32_t offset);
/* It may keep `parts`. */
void store(reader *r, const pointer *p, const ws_operand *parts);

/* atomics.c */
ws_scope scope_at(reader *r, uint32_t at);
void build_barrier(reader *r, ws_scope execution, ws_memory memory);

/* builtins.c */
ws_operand build_builtin(reader *r, ws_builtin builtin, uint32_t axis);
ws_operand builtin_component(reader *r, SpvBuiltIn which, uint32_t n, unsigned bits);

#endif
