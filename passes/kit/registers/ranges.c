/* Live ranges in one forward walk: a definition or a block's entry opens a range, and each use, or
 * the block's end, stretches it to the present. */
#include <wavesmith/kit/allocation.h>
#include <wavesmith/kit/values.h>

typedef struct finder {
    const ws_allocation *allocation;
    const ws_shape *shapes;
    ws_live_ranges result; /* its ticks are the clocks */
    uint32_t *latest;      /* by value: its range so far */
} finder;

static uint32_t now(const finder *f, ws_value value)
{
    return f->result.ticks[f->shapes[value].file];
}

static ws_live_range *latest_range(const finder *f, ws_value value)
{
    return &f->result.ranges.items[f->latest[value]];
}

static void resume(finder *f, ws_value value)
{
    ws_live_range *latest = latest_range(f, value);
    const uint32_t tick = now(f, value);
    if (latest->end == tick)
        return;
    if (latest->start == latest->end) {
        latest->start = latest->end = tick;
        return;
    }
    f->latest[value] = latest->next = f->result.ranges.count;
    WS_PUSH(f->allocation->arena, f->result.ranges, (ws_live_range){tick, tick, 0});
}

/* Returns the file, as a bit. */
static inline unsigned define_value(finder *f, ws_value value)
{
    const ws_file file = f->shapes[value].file;
    const uint32_t tick = f->result.ticks[file];
    f->result.ranges.items[value] = (ws_live_range){tick, tick + 1, 0};
    f->latest[value] = value;
    f->result.order.items[f->result.order.count++] = value;
    return 1U << file;
}

static inline void tick(finder *f, unsigned files)
{
    for (unsigned file = 0; file < WS_FILE_COUNT; file++)
        f->result.ticks[file] += (files >> file) & 1;
}

/* In these files the sources must outlast the results' birth. */
static void outlast(finder *f, const ws_instr *instr, unsigned files)
{
    WS_EACH_SRC(instr, src) {
        if (ws_needs_register(*src) && !src->tied && (files >> f->shapes[src->value].file & 1))
            latest_range(f, src->value)->end = now(f, src->value) + 1;
    }
}

static inline void walk_instr(finder *f, const ws_instr *instr)
{
    WS_EACH_SRC(instr, src) {
        /* What needs no register stretches range 0, which is nobody's. */
        const ws_value value = ws_entry_of(src);
        latest_range(f, value)->end = now(f, value);
    }

    unsigned files = 0, clobbered = 0;
    WS_EACH_DEF(instr, def) {
        if (!ws_needs_register(*def))
            continue;
        const unsigned file = define_value(f, def->value);
        files |= file;
        if (def->early_clobber)
            clobbered |= file;
    }
    if (clobbered)
        outlast(f, instr, clobbered);
    tick(f, files);
}

static void walk_block(finder *f, const ws_block *block)
{
    const ws_block_liveness *sets = &f->allocation->liveness->blocks[block->index];
    WS_EACH_VALUE(sets->in, value)
    {
        resume(f, *value);
    }

    unsigned phi_files = 0;
    const ws_instr *instr = block->first;
    for (; instr && ws_is_phi(instr); instr = instr->next)
        phi_files |= ws_needs_register(instr->defs[0]) ? define_value(f, instr->defs[0].value) : 0;
    tick(f, phi_files);

    for (; instr; instr = instr->next) {
        ws_prefetch(instr, 1);
        walk_instr(f, instr);
    }
    WS_EACH_VALUE(sets->out, value)
    {
        latest_range(f, *value)->end = now(f, *value);
    }
}

ws_live_ranges ws_find_live_ranges(const ws_allocation *allocation)
{
    const uint32_t count = allocation->liveness->value_count;
    const uint32_t capacity = count + count / 2;
    finder f = {
        .allocation = allocation,
        .shapes = allocation->shapes,
        .result.ranges = {WS_NEW_ARRAY(allocation->arena, ws_live_range, capacity), count,
                          capacity},
        .result.order = {WS_NEW_ARRAY(allocation->arena, ws_value, count), 0, count},
        .latest = WS_NEW_ARRAY(allocation->arena, uint32_t, count),
    };
    WS_EACH_BLOCK(allocation->program, block) {
        walk_block(&f, block);
    }
    return f.result;
}

bool ws_is_live_at(const ws_live_ranges *ranges, ws_value value, uint32_t tick)
{
    WS_EACH_LIVE_RANGE(ranges, value, range) {
        if (tick < range->end)
            return tick >= range->start;
    }
    return false;
}
