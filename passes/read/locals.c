/* The values of the variables that do not live in memory.
 *
 * Most are written in one block, and read only where that dominates. So a variable holds the parts
 * that it was last seen to have, and gets SSA variables only once those will not do. */
#include "memory.h"

#include <string.h>

enum {
    MOST_COPIED_PARTS = 16, /* to change a piece of what a variable holds */
};

void declare_values(reader *r, variable *v)
{
    part_count(r, v->type);
    v->root->home = HOME_VALUES;
    v->declared_in = r->f->at.block;
    v->held.block = NULL;
    v->is_in_ssa = false;
}

static void write_to_ssa(reader *r, const variable *v, const ws_block *in, uint32_t first,
                         uint32_t count, const ws_operand *parts)
{
    spend(r, count);
    for (uint32_t i = 0; i < count; i++)
        ws_ssa_write(r->ssa, v->first_value + first + i, in, parts[i]);
}

static void move_to_ssa(reader *r, variable *v)
{
    if (v->is_in_ssa)
        return;
    v->is_in_ssa = true;
    const uint32_t count = v->type->part_count;
    const uint8_t *widths = part_widths(r, v->type);
    spend(r, count);
    for (uint32_t i = 0; i < count; i++) {
        const ws_ssa_variable declared = ws_ssa_declare(r->ssa, ws_generic(widths[i]));
        if (i == 0)
            v->first_value = declared;
    }

    /* Keeps a local's value from being looked for before its function, or around a loop. */
    if (v->declared_in != r->program->first && v->declared_in != v->held.block)
        write_to_ssa(r, v, v->declared_in, 0, count, undefined_parts(r, v->type));
    if (v->held.block)
        write_to_ssa(r, v, v->held.block, 0, count, v->held.parts);
}

static void hold(reader *r, variable *v, const ws_operand *parts)
{
    v->held = (holding){parts, r->f->at.block, r->activation, r->scope, r->loop_count};
}

/* Every way from there to the cursor has been read, unless a loop has been entered since. */
static bool still_holds(const reader *r, const holding *held)
{
    return held->block == r->f->at.block ||
           (!held->activation->has_returned && encloses(held->scope, held->activation->scope) &&
            r->loop <= held->loop_count);
}

/* Whether the held parts are those at the cursor. */
static inline bool is_held_here(reader *r, variable *v)
{
    if (!v->held.block && !v->is_in_ssa && v->declared_in == r->f->at.block)
        hold(r, v, undefined_parts(r, v->type));
    return v->held.block && still_holds(r, &v->held);
}

static void read_from_ssa(reader *r, variable *v, uint32_t first, uint32_t count, ws_operand *parts)
{
    move_to_ssa(r, v);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t before = ws_ssa_size(r->ssa);
        parts[i] = ws_ssa_read(r->ssa, v->first_value + first + i, r->f->at.block);
        spend(r, 1 + 2 * (uint64_t)(ws_ssa_size(r->ssa) - before));
    }
}

ws_operand current_value(reader *r, variable *v, uint32_t part)
{
    if (is_held_here(r, v))
        return v->held.parts[part];
    ws_operand value;
    read_from_ssa(r, v, part, 1, &value);
    return value;
}

const ws_operand *current_values(reader *r, variable *v, uint32_t first, uint32_t count)
{
    if (is_held_here(r, v))
        return v->held.parts + first;
    ws_operand *parts = new_parts(r, count);
    read_from_ssa(r, v, first, count, parts);
    if (count == v->type->part_count)
        hold(r, v, parts);
    return parts;
}

static void set_piece(reader *r, variable *v, uint32_t first, uint32_t count,
                      const ws_operand *parts)
{
    const uint32_t all = v->type->part_count;
    if (all > MOST_COPIED_PARTS || !is_held_here(r, v)) {
        move_to_ssa(r, v);
        v->held.block = NULL;
        return;
    }
    ws_operand *changed = new_parts(r, all);
    for (uint32_t i = 0; i < all; i++)
        changed[i] = i - first < count ? parts[i - first] : v->held.parts[i];
    hold(r, v, changed);
}

void set_values(reader *r, variable *v, uint32_t first, uint32_t count, const ws_operand *parts)
{
    if (v->held.block && v->held.block != r->f->at.block)
        move_to_ssa(r, v);
    if (count == v->type->part_count)
        hold(r, v, parts);
    else
        set_piece(r, v, first, count, parts);

    if (v->is_in_ssa)
        write_to_ssa(r, v, r->f->at.block, first, count, parts);
    if (v->written)
        memset(v->written + first, true, count);
}
