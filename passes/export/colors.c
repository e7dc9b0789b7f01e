/* A colour leaves in the narrowest export format that holds all that its target can store. */
#include "colors.h"

#include <stdio.h>
#include <string.h>
#include <wavesmith/hw/format.h>

static const struct {
    const char *name;
    uint8_t channels;
    ws_op packs_by; /* for the formats of 16 bits a channel */
} formats[] = {
    [WS_EXPORT_FORMAT_ZERO] = {"ZERO", 0x0, WS_OP_NONE},
    [WS_EXPORT_FORMAT_32_R] = {"32_R", 0x1, WS_OP_NONE},
    [WS_EXPORT_FORMAT_32_GR] = {"32_GR", 0x3, WS_OP_NONE},
    [WS_EXPORT_FORMAT_32_AR] = {"32_AR", 0x9, WS_OP_NONE},
    [WS_EXPORT_FORMAT_FP16] = {"FP16", 0xf, WS_OP_V_CVT_PK_RTZ_F16_F32},
    [WS_EXPORT_FORMAT_UNORM16] = {"UNORM16", 0xf, WS_OP_V_CVT_PK_NORM_U16_F32},
    [WS_EXPORT_FORMAT_SNORM16] = {"SNORM16", 0xf, WS_OP_V_CVT_PK_NORM_I16_F32},
    [WS_EXPORT_FORMAT_UINT16] = {"UINT16", 0xf, WS_OP_V_CVT_PK_U16_U32},
    [WS_EXPORT_FORMAT_SINT16] = {"SINT16", 0xf, WS_OP_V_CVT_PK_I16_I32},
    [WS_EXPORT_FORMAT_32_ABGR] = {"32_ABGR", 0xf, WS_OP_NONE},
};

static ws_export_format export_format_for(const ws_format *format, bool needs_alpha)
{
    if (format->bits[0] == 32 && format->channel_count == 1)
        return needs_alpha ? WS_EXPORT_FORMAT_32_AR : WS_EXPORT_FORMAT_32_R;
    if (format->bits[0] == 32)
        return format->channel_count == 2 && !needs_alpha ? WS_EXPORT_FORMAT_32_GR
                                                          : WS_EXPORT_FORMAT_32_ABGR;
    if (ws_format_is_integer(format))
        return format->numeric == WS_NUMERIC_UINT ? WS_EXPORT_FORMAT_UINT16
                                                  : WS_EXPORT_FORMAT_SINT16;
    if (format->bits[0] == 16 && format->numeric != WS_NUMERIC_FLOAT)
        return format->numeric == WS_NUMERIC_UNORM ? WS_EXPORT_FORMAT_UNORM16
                                                   : WS_EXPORT_FORMAT_SNORM16;
    return WS_EXPORT_FORMAT_FP16;
}

static bool can_be_drawn_to(const ws_format *format)
{
    return format && format->data != WS_DATA_NONE && !format->has_depth && !format->has_stencil &&
           format->numeric != WS_NUMERIC_USCALED && format->numeric != WS_NUMERIC_SSCALED;
}

ws_status find_color_target(exporter *e, unsigned location, bool needs_alpha, color_target *target)
{
    const bool is_integer = e->graphics->integer_colors >> location & 1;
    _Static_assert(WS_MOST_COLORS <= 10, "a location is one digit");
    char key[] = "color.0";

    key[sizeof("color.") - 1] += (char)location;

    const char *name = ws_unit_state(e->program->unit, key);

    *target =
        (color_target){.format = is_integer ? WS_EXPORT_FORMAT_32_ABGR : WS_EXPORT_FORMAT_FP16};
    if (!name)
        return WS_UNCHANGED;
    /* Alpha may decide the coverage even though nothing stores it. */
    if (strcmp(name, "none") == 0) {
        target->format = needs_alpha ? WS_EXPORT_FORMAT_32_AR : WS_EXPORT_FORMAT_ZERO;
        return WS_UNCHANGED;
    }
    for (size_t i = 0; i < WS_COUNT(formats); i++) {
        target->format = (ws_export_format)i;
        if (strcmp(name, formats[i].name) == 0)
            return WS_UNCHANGED;
    }

    const ws_format *format = ws_format_find(name);

    if (!can_be_drawn_to(format)) {
        return ws_fail(e->context, NULL,
                       "%s: '%s' is no colour format; use one such as R8G8B8A8_UNORM, an export "
                       "format such as FP16, or none",
                       key, name);
    }
    target->format = export_format_for(format, needs_alpha);
    for (unsigned i = 0; ws_format_is_integer(format) && i < 4; i++) {
        if (format->swizzle[i] >= WS_CHANNEL_X)
            target->integer_bits[i] = format->bits[format->swizzle[i] - WS_CHANNEL_X];
    }
    return WS_UNCHANGED;
}

void place_alpha(const exporter *e, vec4 *sources)
{
    if (has_feature(e, WS_FEATURE_NGG)) {
        sources->at[1] = sources->at[3];
        sources->at[3] = ws_absent();
    }
}

/* Packing saturates to 16 bits, and the first chips then drop the bits that the target lacks. */
static ws_operand clamp_integer(exporter *e, const color_target *target, unsigned channel,
                                ws_operand value)
{
    const unsigned bits = target->integer_bits[channel];

    if (!bits || bits >= 16 || !has_feature(e, WS_BUG_UNCLAMPED_INTEGER_EXPORT))
        return value;
    if (target->format == WS_EXPORT_FORMAT_UINT16)
        return ws_umin(&e->f, value, ws_u32(ws_low_bits(bits)));

    const uint32_t largest = ws_low_bits(bits - 1);

    return ws_smax(&e->f, ws_smin(&e->f, value, ws_u32(largest)), ws_u32(~largest));
}

static ws_operand pack_pair(exporter *e, ws_op op, ws_operand low, ws_operand high)
{
    ws_folder *f = &e->f;

    if (op != WS_OP_V_CVT_PK_RTZ_F16_F32 || !ws_is_constant(low) || !ws_is_constant(high))
        return WS_BUILD(&f->at, op, ws_generic(32), low, high);
    return ws_pack2(f, WS_FOLD(f, WS_OP_F2F_TRUNCATE, 16, low),
                    WS_FOLD(f, WS_OP_F2F_TRUNCATE, 16, high));
}

export_data convert_color(exporter *e, const color_target *target, vec4 color)
{
    const ws_op packs_by = formats[target->format].packs_by;
    export_data data = {no_channels(), packs_by != WS_OP_NONE};

    for (unsigned i = 0; i < 4; i++) {
        if (!(formats[target->format].channels >> i & 1))
            color.at[i] = ws_absent();
        else if (is_written(color.at[i]))
            color.at[i] = clamp_integer(e, target, i, color.at[i]);
    }
    if (target->format == WS_EXPORT_FORMAT_32_AR)
        place_alpha(e, &color);
    if (!data.packed)
        return (export_data){color, false};

    for (unsigned i = 0; i < 4; i += 2) {
        if (is_written(color.at[i]) || is_written(color.at[i + 1]))
            data.sources.at[i / 2] = pack_pair(e, packs_by, or_else(color.at[i], ws_u32(0)),
                                               or_else(color.at[i + 1], ws_u32(0)));
    }
    return data;
}
