/* The values of the variables that do not live in memory.
 *
 * Most are temporaries that only one IR block uses. So a variable holds the parts that its latest
 * block has seen, and only when a second block needs it does it get SSA variables. */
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
    if (v->declared_in != r->program->first && v->declared_in != v->holder)
        write_to_ssa(r, v, v->declared_in, 0, count, undefined_parts(r, v->type));
    if (v->holder)
        write_to_ssa(r, v, v->holder, 0, count, v->held);
}

static void hold(reader *r, variable *v, const ws_operand *parts)
{
    v->held = parts;
    v->holder = r->f->at.block;
}

/* Whether `held` has all parts as they are at the cursor. */
static bool is_held_here(reader *r, variable *v)
{
    if (!v->holder && !v->is_in_ssa && v->declared_in == r->f->at.block)
        hold(r, v, undefined_parts(r, v->type));
    return v->holder == r->f->at.block;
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
        return v->held[part];
    ws_operand value;
    read_from_ssa(r, v, part, 1, &value);
    return value;
}

const ws_operand *current_values(reader *r, variable *v, uint32_t first, uint32_t count)
{
    if (is_held_here(r, v))
        return v->held + first;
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
        v->holder = NULL;
        return;
    }
    ws_operand *changed = new_parts(r, all);
    for (uint32_t i = 0; i < all; i++)
        changed[i] = i - first < count ? parts[i - first] : v->held[i];
    v->held = changed;
}

void set_values(reader *r, variable *v, uint32_t first, uint32_t count, const ws_operand *parts)
{
    if (v->holder && v->holder != r->f->at.block)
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
