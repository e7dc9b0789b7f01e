/* Encodes a program, resolves its branches and the addresses of its constant data, and wraps the
 * words in an ELF file. */
#include <string.h>
#include <wavesmith/hw/object.h>
#include <wavesmith/kit/encoded.h>
#include <wavesmith/kit/machine.h>
#include <wavesmith/pass.h>

/* A word that can be finished only when all the code has its place. */
typedef struct fixup {
    const ws_instr *instr;
    uint32_t word;
    uint32_t base; /* the word from which the distance counts */
} fixup;

typedef struct emitter {
    ws_context *context;
    ws_program *program;
    uint32_t *words;
    uint32_t count;
    ws_encoded measured; /* what is left of it; nothing if layout had no branch to measure */
    uint32_t *block_starts;
    uint32_t after_getpc;
    WS_LIST(fixup) fixups;
    WS_LIST(uint32_t) data_references;
} emitter;

static uint32_t data_words(const ws_program *program)
{
    return ws_divide_up((uint32_t)program->constant_data.size, 4);
}

static size_t most_words(const ws_program *program)
{
    size_t words = WS_MOST_PADDING_WORDS + data_words(program);

    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            words += WS_ISA_MOST_WORDS;
        }
    }
    return words;
}

/* Returns the length, or 0 with a reason. */
static unsigned put_words(emitter *e, const ws_instr *instr, const char **why)
{
    const uint32_t *known = e->measured.words;
    const unsigned length =
        known && ws_is_encoded(instr) ? ws_encoded_step(&e->measured, instr) : 0;

    if (!length)
        return ws_encode_instr(e->program, instr, e->words + e->count, why);
    for (unsigned i = 0; i < length; i++)
        e->words[e->count + i] = known[i];
    return length;
}

static ws_status encode(emitter *e, const ws_instr *instr)
{
    /* The next part's code will start here. */
    if (instr->flags & WS_INSTR_HAND_OVER)
        return instr == e->program->last->last
                   ? WS_UNCHANGED
                   : ws_fail(e->context, instr, "a hand-over must be the last instruction");

    const char *why = NULL;
    const unsigned length = put_words(e, instr, &why);

    if (!length) {
        return ws_fail(e->context, instr, "%s cannot encode %s: %s", e->program->target->name,
                       ws_op_name(instr->op), why);
    }
    e->count += length;

    if (instr->target) {
        WS_PUSH(ws_scratch(e->context), e->fixups, (fixup){instr, e->count - 1, e->count});
    } else if (instr->op == WS_OP_S_GETPC_B64) {
        e->after_getpc = e->count;
    } else if (instr->flags & WS_INSTR_CONSTANT_DATA) {
        if (!e->after_getpc || length == 1)
            return ws_fail(e->context, instr, "constant data needs s_getpc_b64, then a constant");
        WS_PUSH(ws_scratch(e->context), e->fixups, (fixup){instr, e->count - 1, e->after_getpc});
    }
    return WS_UNCHANGED;
}

/* The constant data starts at e->count. */
static ws_status resolve(emitter *e, const fixup *fix)
{
    const ws_block *target = fix->instr->target;

    if (!target) {
        e->words[fix->word] += 4 * (e->count - fix->base);
        WS_PUSH(ws_scratch(e->context), e->data_references, fix->word);
        return WS_UNCHANGED;
    }

    const int64_t distance = (int64_t)e->block_starts[target->index] - fix->base;

    if (distance < INT16_MIN || distance > INT16_MAX)
        return ws_fail(e->context, fix->instr, "a branch cannot span %" G_GINT64_FORMAT " words",
                       distance);
    e->words[fix->word] = (e->words[fix->word] & ~(uint32_t)UINT16_MAX) | (uint16_t)distance;
    return WS_UNCHANGED;
}

static ws_status write_file(const emitter *e, uint32_t code_words)
{
    ws_program *program = e->program;
    const ws_registers named = ws_registers_named(program);
    const ws_object object = {
        .target = program->target,
        .name = program->name,
        .interface = program->interface,
        .image = (const uint8_t *)e->words,
        .image_bytes = sizeof(*e->words) * (e->count + data_words(program)),
        .code_bytes = sizeof(*e->words) * code_words,
        .data_bytes = sizeof(*e->words) * data_words(program),
        .sgprs = named.sgprs,
        .vgprs = named.vgprs,
        .spilled_sgprs = program->spilled.sgprs,
        .spilled_vgprs = program->spilled.vgprs,
        .data_references = e->data_references.items,
        .data_reference_count = e->data_references.count,
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = ws_object_write(&object, &error);

    if (!file)
        return ws_fail(e->context, NULL, "%s", error->message);

    const size_t size = g_bytes_get_size(file);

    program->output =
        (ws_bytes){ws_arena_grow(program->arena, g_bytes_get_data(file, NULL), size, size), size};
    return WS_UNCHANGED;
}

static ws_status run(ws_context *context, ws_program *program)
{
    emitter e = {
        .context = context,
        .program = program,
        .words = ws_arena_take(ws_scratch(context), most_words(program) * sizeof(uint32_t)),
        .block_starts = WS_NEW_ARRAY(ws_scratch(context), uint32_t, program->blocks.count),
    };

    if (program->first != program->last)
        e.measured = *ws_get_encoded(program);
    WS_EACH_BLOCK(program, block) {
        e.block_starts[block->index] = e.count;
        WS_EACH_INSTR(block, instr) {
            if (encode(&e, instr) == WS_FAILED)
                return WS_FAILED;
        }
    }

    const uint32_t code_words = e.count;

    e.count = ws_pad_code(program->target, e.words, e.count, data_words(program) > 0);
    for (uint32_t i = 0; i < e.fixups.count; i++) {
        if (resolve(&e, &e.fixups.items[i]) == WS_FAILED)
            return WS_FAILED;
    }
    if (program->constant_data.size) {
        e.words[e.count + data_words(program) - 1] = 0; /* which the data may not fill */
        memcpy(e.words + e.count, program->constant_data.data, program->constant_data.size);
    }
    return write_file(&e, code_words);
}

WS_DEFINE_PASS(.name = "emit", .summary = "encode the program and write its ELF file",
               .required = "physical waits layout", .provided = "output", .run = run);
