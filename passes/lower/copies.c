/* Parallel copies, exact to the byte. A copy is cut into moves within single registers, and a move
 * is made once no other still reads its destination. What then remains is cycles: whole VGPRs are
 * swapped, and anything else goes through a spare register.
 *
 * Nothing moves from a VGPR to an SGPR, so the VGPRs are done first, and on their own. */
#include "moves.h"

typedef WS_LIST(move) move_list;

/* In the order in which they are written. */
typedef enum destination {
    TO_ACTIVE_LANES,
    TO_ALL_LANES,
    TO_SGPRS,
    DESTINATION_COUNT,
} destination;

typedef struct parallel_copy {
    move_list moves[DESTINATION_COUNT];
    uint16_t readers[4 * WS_REG_COUNT]; /* by address: how many waiting moves read it */
    uint8_t final[WS_REG_COUNT];        /* the bytes that have what they should have in the end */
} parallel_copy;

static address address_of(ws_operand operand)
{
    return 4 * operand.reg + operand.byte;
}

static void count_reads(parallel_copy *copy, move m, int change)
{
    for (unsigned i = 0; m.from != FROM_CONSTANT && i < m.bytes; i++)
        copy->readers[m.from + i] += change;
}

static unsigned bytes_being_read(const parallel_copy *copy, ws_reg reg)
{
    unsigned mask = 0;
    for (unsigned byte = 0; byte < 4; byte++)
        mask |= (unsigned)(copy->readers[4 * reg + byte] != 0) << byte;
    return mask;
}

static unsigned bytes_to_keep(const parallel_copy *copy, ws_reg reg)
{
    return copy->final[reg] | bytes_being_read(copy, reg);
}

static bool completes_constant(move low, move high)
{
    return low.from == FROM_CONSTANT && high.from == FROM_CONSTANT && low.bytes == high.bytes &&
           low.bytes < 4 && low.to % (2 * low.bytes) == 0 && low.to + low.bytes == high.to;
}

static void add_move(lowering *l, move_list *list, move m)
{
    if (m.to == m.from) {
        l->copy->final[m.to / 4] |= byte_mask(m.to, m.bytes);
        return;
    }
    if (list->count > 0 && completes_constant(list->items[list->count - 1], m)) {
        move both = WS_POP(*list);
        both.constant |= m.constant << (8 * m.bytes);
        both.bytes *= 2;
        add_move(l, list, both);
        return;
    }
    count_reads(l->copy, m, 1);
    WS_PUSH(l->arena, *list, m);
}

static destination destination_of(ws_operand to, ws_operand from)
{
    if (!ws_reg_is_vector(to.reg))
        return TO_SGPRS;
    const bool whole_wave = from.reg_class == WS_CLASS_WAVE_VECTOR || from.reg == WS_REG_NONE;
    return to.reg_class == WS_CLASS_WAVE_VECTOR && whole_wave ? TO_ALL_LANES : TO_ACTIVE_LANES;
}

/* An undefined source gives zeros, so that no stale register reaches memory. */
static void add_moves(lowering *l, ws_operand to, unsigned to_offset, ws_operand from,
                      unsigned from_offset, unsigned bytes)
{
    move_list *list = &l->copy->moves[destination_of(to, from)];
    const bool in_register = from.reg != WS_REG_NONE;
    const uint64_t constant = ws_is_constant(from) ? from.constant : 0;
    for (unsigned done = 0; done < bytes;) {
        const unsigned at = from_offset + done;
        move m = {
            .to = address_of(to) + to_offset + done,
            .from = in_register ? address_of(from) + at : FROM_CONSTANT,
            .bytes = 4,
        };
        while (m.bytes > bytes - done || m.to % m.bytes || (in_register && m.from % m.bytes))
            m.bytes /= 2;
        if (at < sizeof(constant))
            m.constant = (constant >> (8 * at)) & ws_low_bits(8 * m.bytes);
        add_move(l, list, m);
        done += m.bytes;
    }
}

static void collect_moves(lowering *l, const ws_instr *instr)
{
    unsigned offset = 0;
    if (instr->op == WS_OP_PACK) {
        WS_EACH_SRC(instr, src) {
            if (!ws_is_undefined(*src) || src->bits % 32 == 0)
                add_moves(l, instr->defs[0], offset, *src, 0, src->bits / 8);
            offset += src->bits / 8;
        }
        return;
    }
    WS_EACH_DEF(instr, def) {
        const bool is_split = instr->op == WS_OP_SPLIT;
        const ws_operand src = instr->srcs[is_split ? 0 : def - instr->defs];
        if (is_wanted(l, *def))
            add_moves(l, *def, 0, src, is_split ? offset : 0, ws_divide_up(def->bits, 8));
        offset += def->bits / 8;
    }
}

/* Makes these neighbours in the list by one step, if nothing else reads their destinations. */
static bool try_moves(lowering *l, const move *moves, unsigned count)
{
    parallel_copy *copy = l->copy;
    for (unsigned i = 0; i < count; i++)
        count_reads(copy, moves[i], -1);

    bool done = true;
    for (unsigned i = 0; i < count; i++)
        done &= !(bytes_being_read(copy, moves[i].to / 4) & byte_mask(moves[i].to, moves[i].bytes));
    const unsigned keep = bytes_to_keep(copy, moves->to / 4);
    if (done && count == 1)
        emit_move(l, *moves, keep);
    else if (done)
        done = moves->bytes == 4 ? emit_pair(l, moves[0], moves[1])
                                 : emit_gather(l, moves, count, keep);

    for (unsigned i = 0; i < count; i++) {
        if (done)
            copy->final[moves[i].to / 4] |= byte_mask(moves[i].to, moves[i].bytes);
        else
            count_reads(copy, moves[i], 1);
    }
    return done;
}

/* How many moves, from this one on, one instruction might make. */
static unsigned count_partners(const move *first, const move *end)
{
    if (!ws_reg_is_vector(first->to / 4))
        return first + 1 != end ? 2 : 1;
    const move *last = first;
    while (last != end && last->to / 4 == first->to / 4)
        last++;
    return (unsigned)(last - first);
}

static bool make_free_moves(lowering *l, move_list *list)
{
    const move *const end = WS_LIST_END(*list);
    const uint32_t count_before = list->count;
    list->count = 0;
    for (const move *m = list->items; m != end;) {
        unsigned count = count_partners(m, end);
        while (count > 0 && !try_moves(l, m, count))
            count--;
        if (count == 0)
            list->items[list->count++] = *m++;
        m += count;
    }
    return list->count < count_before;
}

/* Cuts all moves to the size of the smallest; false if they have it already. */
static bool make_sizes_equal(lowering *l, move_list *list)
{
    unsigned size = 4;
    for (uint32_t i = 0; i < list->count; i++)
        size = WS_MIN(size, list->items[i].bytes);

    const uint32_t count = list->count;
    for (uint32_t i = 0; i < count; i++) {
        while (list->items[i].bytes > size) {
            move last = list->items[i];
            const unsigned offset = list->items[i].bytes -= size;
            last.to += offset;
            last.from += last.from == FROM_CONSTANT ? 0 : offset;
            last.constant >>= 8 * offset;
            last.bytes = size;
            list->items[i].constant &= ws_low_bits(8 * offset);
            WS_PUSH(l->arena, *list, last);
        }
    }
    return list->count > count;
}

static void redirect(parallel_copy *copy, move *m, address from)
{
    count_reads(copy, *m, -1);
    m->from = from;
    count_reads(copy, *m, 1);
}

static void drop_move(parallel_copy *copy, move_list *list, move *m)
{
    count_reads(copy, *m, -1);
    copy->final[m->to / 4] |= byte_mask(m->to, m->bytes);
    *m = WS_POP(*list);
}

/* Every move has one size and is blocked, so each destination has exactly one reader. */
static void break_cycle(lowering *l, move_list *list)
{
    const move first = list->items[0];
    const bool is_vector = ws_reg_is_vector(first.to / 4);
    if (!is_vector || first.bytes < 4) {
        const reserved *spares = &l->reserved;
        const address spare = 4 * (is_vector ? spares->spare_vgpr : spares->spare_sgpr);
        emit_move(l, (move){0, spare, first.from & ~3U, 4}, 0);
        redirect(l->copy, list->items, spare + first.from % 4);
        return;
    }

    emit_swap(l, first.to / 4, first.from / 4);
    drop_move(l->copy, list, list->items);
    move *reader = list->items;
    while (reader->from != first.to)
        reader++;
    redirect(l->copy, reader, first.from);
    if (reader->to == reader->from)
        drop_move(l->copy, list, reader);
}

static void make_moves(lowering *l, move_list *list)
{
    while (list->count) {
        if (!make_free_moves(l, list) && !make_sizes_equal(l, list))
            break_cycle(l, list);
    }
}

/* Brings the halves of a pair of SGPRs together. There are too few moves for a better method. */
static void sort_by_destination(const move_list *list)
{
    for (uint32_t sorted = 1; sorted < list->count; sorted++) {
        const move next = list->items[sorted];
        move *place = &list->items[sorted];
        for (; place != list->items && place[-1].to > next.to; place--)
            *place = place[-1];
        *place = next;
    }
}

static void make_moves_in_all_lanes(lowering *l, move_list *list)
{
    const ws_operand exec = ws_exec(l->program);
    const ws_operand saved = ws_register(l->reserved.spare_sgpr, ws_type_of(exec));
    const ws_op op = exec.bits == 64 ? WS_OP_S_MOV_B64 : WS_OP_S_MOV_B32;
    WS_BUILD_INTO(&l->builder, op, saved, exec);
    WS_BUILD_INTO(&l->builder, op, exec, ws_constant(UINT64_MAX, exec.bits));
    make_moves(l, list);
    WS_BUILD_INTO(&l->builder, op, exec, saved);
}

static bool is_in_place(const ws_instr *instr)
{
    if (instr->op == WS_OP_COPY)
        return instr->def_count == 1 && instr->srcs[0].reg != WS_REG_NONE &&
               address_of(instr->defs[0]) == address_of(instr->srcs[0]);

    const bool is_pack = instr->op == WS_OP_PACK;
    const ws_operand whole = is_pack ? instr->defs[0] : instr->srcs[0];
    const ws_operand *parts = is_pack ? instr->srcs : instr->defs;
    unsigned next = address_of(whole);
    for (unsigned i = 0; i < (is_pack ? instr->src_count : instr->def_count); i++) {
        if (whole.reg == WS_REG_NONE || parts[i].reg == WS_REG_NONE || address_of(parts[i]) != next)
            return false;
        next += parts[i].bits / 8;
    }
    return true;
}

/* The commonest copy: of one whole register or a constant, which can be in no cycle. */
static bool make_single_move(lowering *l, const ws_instr *instr)
{
    if (instr->op != WS_OP_COPY || instr->def_count != 1)
        return false;
    const ws_operand to = instr->defs[0], from = instr->srcs[0];
    if (to.bits != 32 || to.reg_class == WS_CLASS_WAVE_VECTOR || !is_wanted(l, to))
        return false;
    emit_move(l,
              (move){
                  .constant = ws_is_constant(from) ? (uint32_t)from.constant : 0,
                  .to = address_of(to),
                  .from = from.reg == WS_REG_NONE ? FROM_CONSTANT : address_of(from),
                  .bytes = 4,
              },
              0);
    l->copies++;
    return true;
}

void lower_copy(lowering *l, const ws_instr *instr)
{
    if (is_in_place(instr) || make_single_move(l, instr))
        return;
    forget_scratch_bases(l);
    if (!l->copy)
        l->copy = WS_NEW(l->arena, parallel_copy);
    parallel_copy *copy = l->copy;
    WS_EACH_DEF(instr, def) {
        for (unsigned i = 0; i < ws_dwords(*def); i++)
            copy->final[def->reg + i] = crossing_bytes(l, def->reg + i);
    }
    collect_moves(l, instr);

    const ws_instr *previous = instr->prev;
    make_moves(l, &copy->moves[TO_ACTIVE_LANES]);
    if (copy->moves[TO_ALL_LANES].count)
        make_moves_in_all_lanes(l, &copy->moves[TO_ALL_LANES]);
    sort_by_destination(&copy->moves[TO_SGPRS]);
    make_moves(l, &copy->moves[TO_SGPRS]);
    for (const ws_instr *made = instr->prev; made != previous; made = made->prev)
        l->copies++;
}
