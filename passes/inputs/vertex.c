/* The inputs of vertex shaders: draw parameters, and attributes fetched from vertex buffers. */
#include "inputs.h"

#include <glib.h>
#include <wavesmith/hw/format.h>
#include <wavesmith/kit/access.h>

enum {
    COMPONENTS = 4,
    LOCATION_BYTES = 16,
    MOST_BINDING = 31,
    MOST_OFFSET = 2047,
};

typedef struct attribute {
    unsigned components_read; /* a bit for each */
    const ws_format *format;  /* NULL for plain dwords */
    uint32_t binding, offset;
    bool per_instance;
    ws_operand values[COMPONENTS];
} attribute;

static ws_operand counted_from(lowering *state, ws_argument_kind id, ws_argument_kind base)
{
    const ws_operand first = argument(state, base, 0);
    return ws_iadd(&state->entry, argument(state, id, 0), first);
}

ws_operand vertex_builtin(lowering *state, ws_builtin builtin)
{
    switch (builtin) {
    case WS_BUILTIN_VERTEX_INDEX:
        return counted_from(state, WS_ARGUMENT_VERTEX_ID, WS_ARGUMENT_BASE_VERTEX);
    case WS_BUILTIN_INSTANCE_INDEX:
        return counted_from(state, WS_ARGUMENT_INSTANCE_ID, WS_ARGUMENT_BASE_INSTANCE);
    case WS_BUILTIN_BASE_VERTEX:
        return argument(state, WS_ARGUMENT_BASE_VERTEX, 0);
    case WS_BUILTIN_BASE_INSTANCE:
        return argument(state, WS_ARGUMENT_BASE_INSTANCE, 0);
    case WS_BUILTIN_DRAW_INDEX:
        return argument(state, WS_ARGUMENT_DRAW_INDEX, 0);
    default:
        return ws_absent();
    }
}

static ws_operand buffer_descriptor(lowering *state, uint32_t binding)
{
    const uint32_t earlier =
        state->program->interface.graphics.vertex_bindings & (uint32_t)ws_low_bits(binding);
    const uint32_t offset = (uint32_t)__builtin_popcount(earlier) * BUFFER_DESCRIPTOR_BYTES;
    const ws_operand table = pointer_argument(state, WS_ARGUMENT_VERTEX_BUFFERS, 0);
    return load_constant(&state->entry.at, table, ws_u32(0), offset, 1, 128)->defs[0];
}

/* Loads `count` components into the attribute's values from `first` on. */
static ws_instr *fetch(lowering *state, attribute *wanted, ws_op op, uint32_t offset,
                       unsigned first, unsigned count)
{
    ws_folder *f = &state->entry;
    const ws_operand descriptor = buffer_descriptor(state, wanted->binding);
    const ws_operand index = vertex_builtin(state, wanted->per_instance ? WS_BUILTIN_INSTANCE_INDEX
                                                                        : WS_BUILTIN_VERTEX_INDEX);
    const ws_operand data = ws_new_value(state->program, ws_generic(32 * count));

    ws_instr *load = WS_BUILD_INTO(&f->at, op, data, descriptor, index);
    load->fields.idxen = true;
    load->fields.offset = (int32_t)(wanted->offset + offset);
    load->memory = (ws_memory){.storage = WS_STORAGE_BUFFER, .access = WS_ACCESS_INVARIANT};
    for (unsigned i = 0; i < count; i++)
        wanted->values[first + i] = count == 1 ? data : ws_extract(f, data, i, 32);
    return load;
}

/* Components of 32 bits need no conversion. */
static void fetch_dwords(lowering *state, attribute *wanted, unsigned components)
{
    static const ws_op loads[] = {WS_OP_BUFFER_LOAD_B32, WS_OP_BUFFER_LOAD_B64,
                                  WS_OP_BUFFER_LOAD_B96, WS_OP_BUFFER_LOAD_B128};
    while (components != 0) {
        const unsigned first = (unsigned)__builtin_ctz(components);
        const unsigned end = 32 - (unsigned)__builtin_clz(components);
        const unsigned count =
            ws_access_dwords(state->program->target, WS_STORAGE_BUFFER, false, 4, end - first);
        fetch(state, wanted, loads[count - 1], 4 * first, first, count);
        components &= ~(unsigned)ws_low_bits(first + count);
    }
}

static bool has_alike_channels(const ws_format *format)
{
    return format->bits[0] % 8 == 0 && format->bytes == format->channel_count * format->bits[0] / 8;
}

static void fetch_as(lowering *state, attribute *wanted, const ws_format *format, uint32_t offset,
                     unsigned first, unsigned count)
{
    static const ws_op loads[] = {WS_OP_TBUFFER_LOAD_FORMAT_X, WS_OP_TBUFFER_LOAD_FORMAT_XY,
                                  WS_OP_TBUFFER_LOAD_FORMAT_XYZ, WS_OP_TBUFFER_LOAD_FORMAT_XYZW};
    fetch(state, wanted, loads[count - 1], offset, first, count)->fields.format =
        ws_format_buffer_code(state->program->target, format);
}

/* The format that one instruction fetches: the attribute's, or that of one of its channels. Some
 * chips need a fetch aligned to its whole size, where Vulkan promises only a channel's. */
static const ws_format *fetched_format(const attribute *wanted)
{
    const ws_format *format = wanted->format;
    const bool is_whole = format->data != WS_DATA_NONE && wanted->offset % format->bytes == 0;
    if (is_whole || !has_alike_channels(format))
        return format;
    return ws_format_of_channels(format->numeric, format->bits[0], 1);
}

static void fetch_channels(lowering *state, attribute *wanted, unsigned channels)
{
    const ws_format *format = fetched_format(wanted);
    if (format == wanted->format && channels != 0) {
        fetch_as(state, wanted, format, 0, 0, 32 - (unsigned)__builtin_clz(channels));
        return;
    }
    for (unsigned channel = 0; channel < COMPONENTS; channel++) {
        if (channels >> channel & 1)
            fetch_as(state, wanted, format, channel * format->bytes, channel, 1);
    }
}

static ws_operand with_signed_alpha(ws_folder *f, ws_operand alpha, ws_numeric numeric)
{
    if (numeric == WS_NUMERIC_SNORM)
        alpha = ws_ffma(f, alpha, ws_f32(3.0F), ws_f32(0.5F));
    if (numeric != WS_NUMERIC_SINT)
        alpha = ws_f2u(f, alpha, 32);
    alpha = ws_sbfe(f, alpha, ws_u32(0), ws_u32(2));
    if (numeric != WS_NUMERIC_SINT)
        alpha = ws_s2f(f, alpha, 32);
    return numeric == WS_NUMERIC_SNORM ? ws_fmax(f, alpha, ws_f32(-1.0F)) : alpha;
}

static void fetch_formatted(lowering *state, attribute *wanted)
{
    const ws_format *format = wanted->format;
    unsigned channels = 0;
    for (unsigned i = 0; i < COMPONENTS; i++) {
        if ((wanted->components_read >> i & 1) && format->swizzle[i] >= WS_CHANNEL_X)
            channels |= 1U << (format->swizzle[i] - WS_CHANNEL_X);
    }
    if (format->bits[0] == 32)
        fetch_dwords(state, wanted, channels);
    else
        fetch_channels(state, wanted, channels);

    ws_operand fetched[COMPONENTS] = {wanted->values[0], wanted->values[1], wanted->values[2],
                                      wanted->values[3]};
    const bool is_signed = format->numeric == WS_NUMERIC_SNORM ||
                           format->numeric == WS_NUMERIC_SSCALED ||
                           format->numeric == WS_NUMERIC_SINT;
    if (is_signed && format->data == WS_DATA_2_10_10_10 && !ws_is_absent(fetched[3]) &&
        ws_target_has(state->program->target, WS_BUG_UNSIGNED_ALPHA_FETCH))
        fetched[3] = with_signed_alpha(&state->entry, fetched[3], format->numeric);

    const ws_operand one = ws_format_is_integer(format) ? ws_u32(1) : ws_f32(1.0F);
    for (unsigned i = 0; i < COMPONENTS; i++) {
        const ws_channel channel = format->swizzle[i];
        if (channel >= WS_CHANNEL_X)
            wanted->values[i] = fetched[channel - WS_CHANNEL_X];
        else
            wanted->values[i] = channel == WS_CHANNEL_ONE ? one : ws_u32(0);
    }
}

static bool can_fetch(const ws_target *target, const attribute *wanted)
{
    const ws_format *format = fetched_format(wanted);
    return wanted->format->bits[0] >= 32 || (format && ws_format_buffer_code(target, format) != 0);
}

static ws_status parse_attribute(const lowering *state, const char *key, const char *text,
                                 attribute *wanted)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    const unsigned count = g_strv_length(words);
    guint64 binding = 0;
    guint64 offset = 0;
    wanted->per_instance = count == 4 && g_str_equal(g_strstrip(words[3]), "instance");
    if ((count != 3 && !wanted->per_instance) ||
        !g_ascii_string_to_unsigned(g_strstrip(words[1]), 10, 0, MOST_BINDING, &binding, NULL) ||
        !g_ascii_string_to_unsigned(g_strstrip(words[2]), 10, 0, MOST_OFFSET, &offset, NULL))
        return ws_fail(state->context, NULL,
                       "state %s is '%s', not FORMAT,BINDING,OFFSET[,instance] with a binding up "
                       "to %d and an offset up to %d",
                       key, text, MOST_BINDING, MOST_OFFSET);

    wanted->binding = (uint32_t)binding;
    wanted->offset = (uint32_t)offset;
    wanted->format = ws_format_find(g_strstrip(words[0]));
    if (!wanted->format || !can_fetch(state->program->target, wanted))
        return ws_fail(state->context, NULL, "state %s: '%s' is no vertex format of %s", key,
                       words[0], state->program->target->name);
    return WS_CHANGED;
}

static bool describes_attributes(const ws_unit *unit)
{
    for (uint32_t i = 0; i < unit->state.count; i++) {
        if (g_str_has_prefix(unit->state.items[i].key, "attribute."))
            return true;
    }
    return false;
}

/* `is_described`: the state may have a key for it. */
static ws_status describe_attribute(const lowering *state, attribute *attributes, unsigned location,
                                    bool is_described)
{
    attribute *wanted = &attributes[location];
    if (is_described) {
        char key[sizeof("attribute.00")];
        g_snprintf(key, sizeof(key), "attribute.%u", location);
        const char *text = ws_unit_state(state->program->unit, key);
        if (text)
            return parse_attribute(state, key, text, wanted);
    }

    /* Three or four 64-bit components take a second location. */
    const attribute *previous = location > 0 ? wanted - 1 : NULL;
    wanted->offset = LOCATION_BYTES * location;
    if (previous && previous->format && previous->format->bytes > LOCATION_BYTES) {
        wanted->binding = previous->binding;
        wanted->offset = previous->offset + LOCATION_BYTES;
        wanted->per_instance = previous->per_instance;
    }
    return WS_CHANGED;
}

ws_status fetch_attributes(lowering *state)
{
    attribute attributes[WS_MOST_LOCATIONS] = {0};
    const instr_list reads = state->stage_reads;
    for (uint32_t i = 0; i < reads.count; i++) {
        const ws_instr *instr = reads.items[i];
        const uint32_t location = instr->index / COMPONENTS;
        if (instr->op != WS_OP_INPUT)
            continue;
        if (location >= WS_MOST_LOCATIONS)
            return ws_fail(state->context, instr, "there is no vertex attribute %u", location);
        attributes[location].components_read |= 1U << instr->index % COMPONENTS;
    }

    const bool are_described = describes_attributes(state->program->unit);
    for (unsigned location = 0; location < WS_MOST_LOCATIONS; location++) {
        if (describe_attribute(state, attributes, location, are_described) == WS_FAILED)
            return WS_FAILED;
        if (attributes[location].components_read)
            state->program->interface.graphics.vertex_bindings |= 1U
                                                                  << attributes[location].binding;
    }
    for (attribute *wanted = attributes; wanted != attributes + WS_MOST_LOCATIONS; wanted++) {
        if (wanted->format && wanted->format->bits[0] <= 32)
            fetch_formatted(state, wanted);
        else
            fetch_dwords(state, wanted, wanted->components_read);
    }

    for (uint32_t i = 0; i < reads.count; i++) {
        ws_instr *instr = reads.items[i];
        if (instr->op == WS_OP_INPUT)
            replace_instr(state, instr,
                          attributes[instr->index / COMPONENTS].values[instr->index % COMPONENTS]);
    }
    return WS_CHANGED;
}
