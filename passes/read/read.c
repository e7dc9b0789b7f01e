/* Translates each SPIR-V input of a unit into a program of generic IR.
 *
 * The declarations are read in order, and the functions are surveyed once. Then a single walk from
 * the entry point inlines calls, splits composites into scalars, builds SSA and folds as it goes,
 * so code that a specialisation constant turns off is never translated. */
#include "flow.h"
#include "memory.h"

#include <glib.h>
#include <stdarg.h>
#include <string.h>

enum {
    HEADER_WORDS = 5,
    NEWEST_MINOR_VERSION = 6,
};

void fail(reader *r, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(cause, sizeof(cause), format, arguments);
    va_end(arguments);

    if (r->in.offset)
        ws_fail(r->context, NULL, "%s (%s at word %u)", cause, opcode_name(r->in.opcode),
                r->in.offset);
    else
        ws_fail(r->context, NULL, "%s", cause);
    longjmp(*r->escape, 1);
}

const char *string_at(reader *r, uint32_t at)
{
    word(r, at);
    const char *text = (const char *)(r->in.words + at);
    require(r, memchr(text, 0, (r->in.count - at) * sizeof(uint32_t)), "a string has no end");
    return text;
}

static void read_extended(reader *r)
{
    const entity *set = entity_of(r, word(r, 3));
    if (set->kind == ENTITY_GLSL_SET)
        read_glsl(r);
    else if (set->kind == ENTITY_FOREIGN_SET)
        fail(r, "the instruction set %s is not supported", set->set_name);
    else if (set->kind != ENTITY_IGNORED_SET)
        fail(r, "%%%u is not an instruction set", word(r, 3));
}

/* What the execution modes and the result's decorations ask of the instructions that make it. */
static uint16_t result_flags(reader *r)
{
    const entity *result = r->in.count > 2 ? known_entity(r, r->in.words[2]) : NULL;
    if (!result || !result->notes)
        return r->float_flags;

    const decorations d = decorations_of(result);
    uint16_t flags = (d.traits & TRAIT_FAST_MATH) ? fast_math_flags(d.fast_math) : r->float_flags;
    if (d.traits & TRAIT_NO_CONTRACTION)
        flags |= WS_INSTR_EXACT;
    if ((d.traits & TRAIT_NO_UNSIGNED_WRAP) &&
        (r->in.opcode == SpvOpIAdd || r->in.opcode == SpvOpIMul))
        flags |= WS_INSTR_NO_WRAP;
    return flags;
}

__attribute__((noinline)) static void read_computation(reader *r)
{
    r->f->at.flags = result_flags(r);
    if (r->in.opcode == SpvOpExtInst)
        read_extended(r);
    else if (!read_arithmetic(r) && !read_conversion(r) && !read_integer_operation(r) &&
             !read_linear_algebra(r) && !read_synchronization(r) && !read_image_operation(r) &&
             !read_subgroup_operation(r) && !read_fragment_operation(r) &&
             !read_geometry_operation(r))
        fail(r, "instruction %u is not supported here", r->in.opcode);
    r->f->at.flags = 0;
}

void read_operation(reader *r)
{
    switch (r->in.opcode) {
    case SpvOpNop:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpAssumeTrueKHR:
        break;
    case SpvOpVariable:
        read_variable(r);
        break;
    case SpvOpLoad:
        read_load(r);
        break;
    case SpvOpStore:
        read_store(r);
        break;
    case SpvOpCopyMemory:
        read_copy(r);
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        read_access_chain(r, false);
        break;
    default:
        if (!read_pointer_operation(r) && !read_composite_operation(r))
            read_computation(r);
        break;
    }
}

static void read_header(reader *r, ws_bytes bytes)
{
    const uint32_t *words = (const uint32_t *)(const void *)bytes.data;
    const uint32_t magic = bytes.size >= sizeof(uint32_t) ? words[0] : 0;
    require(r, magic == SpvMagicNumber || GUINT32_SWAP_LE_BE(magic) == SpvMagicNumber,
            "this is not a SPIR-V module");
    require(r, bytes.size <= MAX_BYTES, "the module is too large");
    r->word_count = bytes.size / sizeof(uint32_t);
    require(r, bytes.size % sizeof(uint32_t) == 0 && r->word_count >= HEADER_WORDS,
            "the module is cut off");

    r->words = words;
    if (magic != SpvMagicNumber) {
        uint32_t *swapped = WS_NEW_ARRAY(r->arena, uint32_t, r->word_count);
        for (uint32_t i = 0; i < r->word_count; i++)
            swapped[i] = GUINT32_SWAP_LE_BE(words[i]);
        r->words = swapped;
    }

    const uint32_t major = r->words[1] >> 16, minor = (r->words[1] >> 8) & 0xff;
    if (major != 1 || minor > NEWEST_MINOR_VERSION)
        fail(r, "SPIR-V %u.%u is not supported; 1.0 to 1.%d are", major, minor,
             NEWEST_MINOR_VERSION);
    r->id_bound = r->words[3];
    if (r->id_bound > MAX_ID_BOUND)
        fail(r, "the ID bound of %u is above SPIR-V's limit", r->id_bound);
    r->ids = WS_NEW_ARRAY(r->arena, entity *, r->id_bound);
}

/* Returns the offset of the first function. */
static uint32_t read_declarations(reader *r, uint32_t offset)
{
    while (offset < r->word_count) {
        const uint32_t next = fetch(r, offset);
        const SpvOp opcode = r->in.opcode;
        if (opcode == SpvOpFunction)
            return offset;
        if (opcode == SpvOpVariable)
            read_variable(r);
        else if (opcode == SpvOpExtInst)
            require(r, entity_of(r, word(r, 3))->kind == ENTITY_IGNORED_SET,
                    "this belongs in a function");
        else if (!read_constant(r) && !read_type(r) && !read_decoration(r) && opcode != SpvOpLine &&
                 opcode != SpvOpNoLine && opcode != SpvOpNop)
            fail(r, "instruction %u is not supported among the declarations", opcode);
        offset = next;
    }
    r->in.offset = 0;
    fail(r, "the module is cut off: it has no function");
}

static void read_module(reader *r, ws_bytes bytes)
{
    read_header(r, bytes);
    const uint32_t declarations = read_preamble(r, HEADER_WORDS);
    const uint32_t functions = read_declarations(r, declarations);
    settle_modes(r);
    survey_functions(r, functions);
    settle_globals(r);
    read_entry_point(r);
    write_emitted_vertices(r);
    ws_ssa_finish(r->ssa);
}

static bool read_program(ws_context *context, ws_unit *unit, ws_bytes bytes)
{
    ws_arena *arena = ws_scratch(context);
    ws_program *program = ws_program_new(unit, "main", WS_STAGE_COMPUTE);
    ws_folder folder = {
        .at = ws_at_end(program, ws_block_new(program, NULL)),
        .numbering = ws_numbering_new(program, arena),
    };
    jmp_buf escape;
    reader r = {
        .context = context,
        .arena = arena,
        .unit = unit,
        .program = program,
        .f = &folder,
        .ssa = ws_ssa_new(program, arena, WS_LANE_EDGES),
        .escape = &escape,
        .scope.size = 1,
        .activation = &(activation){.scope.size = 1},
    };
    if (setjmp(escape))
        return false;
    read_module(&r, bytes);
    return true;
}

static ws_status run(ws_context *context, ws_unit *unit)
{
    for (uint32_t i = 0; i < unit->inputs.count; i++) {
        if (!read_program(context, unit, unit->inputs.items[i].bytes))
            return WS_FAILED;
    }
    return WS_CHANGED;
}

static const ws_option state[] = {
    WS_OPTION_STRING("entry", "", "the entry point; without it, the only one or else main"),
    WS_OPTION_STRING("spec.*", "",
                     "the value of the specialisation constant with this ID, or STAGE.ID"),
    WS_OPTION_STRING("entry.*", "", "the entry point of one stage: vert, tesc, tese, geom or frag"),
    WS_OPTION_END,
};

WS_DEFINE_PASS(.name = "read-spirv", .summary = "translate SPIR-V into generic IR", .state = state,
               .forbidden = "generic", .provided = "generic", .run_unit = run);
