/* Builds the graph in one sweep, from what last wrote and read each value and register. Of the
 * many edges for exec and for fences, it leaves out those that a path is seen to imply. */
#include "builder.h"

#include <string.h>

enum {
    SCALAR_MEMORY_LATENCY = 40,
    SHARED_MEMORY_LATENCY = 32,
    PARAMETER_LATENCY = 12,
    VECTOR_MEMORY_LATENCY = 200,
};

static inline uint32_t latency_of(ws_op op)
{
    static const uint8_t of_kind[] = {
        [WS_KIND_SALU] = 1,
        [WS_KIND_CONTROL] = 1,
        [WS_KIND_SMEM] = SCALAR_MEMORY_LATENCY,
        [WS_KIND_VALU] = 1,
        [WS_KIND_INTERP] = 1,
        [WS_KIND_LDS] = SHARED_MEMORY_LATENCY,
        [WS_KIND_BUFFER] = VECTOR_MEMORY_LATENCY,
        [WS_KIND_IMAGE] = VECTOR_MEMORY_LATENCY,
        [WS_KIND_FLAT] = VECTOR_MEMORY_LATENCY,
        [WS_KIND_GLOBAL] = VECTOR_MEMORY_LATENCY,
        [WS_KIND_SCRATCH] = VECTOR_MEMORY_LATENCY,
        [WS_KIND_EXPORT] = 1,
    };
    if (!ws_op_is_machine(op))
        return op == WS_OP_SCRATCH_LOAD ? VECTOR_MEMORY_LATENCY : 1;
    const ws_isa_info *info = ws_op_machine_info(op);
    return info->kind == WS_KIND_INTERP && (info->flags & WS_ISA_LOADS) ? PARAMETER_LATENCY
                                                                        : of_kind[info->kind];
}

uint32_t ws_latency(const ws_instr *instr)
{
    return latency_of(instr->op);
}

/* Reads come first, so the first edge between two nodes has the longest latency. */
static inline void add_edge(ws_dependence_builder *b, uint32_t from, uint32_t latency)
{
    const uint32_t to = b->node;
    if (b->notes[from].follower == to)
        return;
    b->notes[from].follower = to;
    b->graph.nodes[from - 1].succs.count++;
    WS_PUSH(b->arena, b->edges, (edge){from - 1, to - 1, latency});
}

void follow_node(ws_dependence_builder *b, uint32_t node, uint32_t latency)
{
    add_edge(b, node, latency);
}

void follow_nodes(ws_dependence_builder *b, const node_list *nodes)
{
    for (uint32_t i = 0; i < nodes->count; i++)
        follow_node(b, nodes->items[i], 0);
}

static inline void follow_producer(ws_dependence_builder *b, uint32_t node)
{
    add_edge(b, node, b->notes[node].latency);
}

/* The halves of exec share one history. */
static inline register_history *history_of(ws_dependence_builder *b, ws_reg reg)
{
    return &b->registers[reg == WS_REG_EXEC_HI ? WS_REG_EXEC : reg];
}

static inline void note_reading(ws_dependence_builder *b, register_history *history)
{
    WS_PUSH(b->arena, b->readings, (reading){b->node, history->readers});
    history->readers = b->readings.count;
}

static inline void read_register(ws_dependence_builder *b, ws_reg reg)
{
    register_history *history = history_of(b, reg);
    follow_producer(b, history->writer);
    note_reading(b, history);
}

static bool precedes_reader_of_exec(const ws_dependence_builder *b, uint32_t node)
{
    const uint32_t follower = b->notes[node].follower;
    return follower != node && b->notes[follower].is_pure_valu;
}

static void follow_users(ws_dependence_builder *b, ws_reg reg)
{
    const register_history *history = history_of(b, reg);
    follow_node(b, history->writer, 0);
    for (uint32_t at = history->readers; at; at = b->readings.items[at - 1].earlier) {
        const uint32_t reader = b->readings.items[at - 1].node;
        if (reg != WS_REG_EXEC || !precedes_reader_of_exec(b, reader))
            add_edge(b, reader, 0);
    }
}

static void write_register(ws_dependence_builder *b, ws_reg reg)
{
    follow_users(b, reg);
    *history_of(b, reg) = (register_history){.writer = b->node};
    if (reg == WS_REG_SCC) {
        follow_nodes(b, &b->scc_clobbers);
        b->scc_clobbers.count = 0;
    }
}

/* Before allocation, a fixed value is the allocator's worry. */
static unsigned registers_held(const ws_dependence_builder *b, const ws_operand *operand)
{
    const bool is_there =
        b->program->level > WS_LEVEL_VIRTUAL || ws_is_register(*operand) || ws_is_pinned(*operand);
    return is_there && operand->reg != WS_REG_NULL ? ws_dwords(*operand) : 0;
}

static void read_registers(ws_dependence_builder *b, const ws_operand *src)
{
    for (unsigned i = registers_held(b, src); i-- > 0;)
        read_register(b, src->reg + i);
}

static void write_registers(ws_dependence_builder *b, const ws_operand *def)
{
    for (unsigned i = registers_held(b, def); i-- > 0;)
        write_register(b, def->reg + i);
}

/* Returns the last node whose value the instruction reads, or 0. */
static inline uint32_t order_sources(ws_dependence_builder *b, const ws_instr *instr)
{
    const uint32_t earlier = b->earlier_nodes;
    uint32_t last = earlier;
    WS_EACH_SRC(instr, src) {
        if (ws_is_value(*src) && b->definers[src->value] > earlier) {
            last = WS_MAX(last, b->definers[src->value]);
            follow_producer(b, b->definers[src->value] - earlier);
        }
        if (src->reg != WS_REG_NONE)
            read_registers(b, src);
    }
    return last - earlier;
}

static inline void order_results(ws_dependence_builder *b, const ws_instr *instr)
{
    WS_EACH_DEF(instr, def) {
        if (ws_is_value(*def))
            b->definers[def->value] = b->earlier_nodes + b->node;
        if (def->reg != WS_REG_NONE)
            write_registers(b, def);
    }
}

static void order_implied_reads(ws_dependence_builder *b, const ws_instr *instr)
{
    if (ws_reads_exec(instr) || instr->op == WS_OP_BARRIER)
        read_register(b, WS_REG_EXEC);
    if (ws_op_does(instr->op, WS_ISA_READS_SCC))
        read_register(b, WS_REG_SCC);
    if (ws_op_does(instr->op, WS_ISA_READS_M0) || ws_op_has_kind(instr->op, WS_KIND_LDS))
        read_register(b, WS_REG_M0);
    if (ws_op_has_kind(instr->op, WS_KIND_SCRATCH) || ws_op_has_kind(instr->op, WS_KIND_FLAT)) {
        read_register(b, WS_REG_FLAT_SCRATCH);
        read_register(b, WS_REG_FLAT_SCRATCH_HI);
    }
}

/* Most scalar instructions write an scc that nobody reads. They may pass each other, but must stay
 * out of the range of a value that is pinned there. */
static void clobber_scc(ws_dependence_builder *b)
{
    if (b->program->level == WS_LEVEL_PHYSICAL) {
        write_register(b, WS_REG_SCC);
    } else if (b->registers[WS_REG_SCC].writer != b->node) {
        follow_users(b, WS_REG_SCC);
        WS_PUSH(b->arena, b->scc_clobbers, b->node);
    }
}

static void order_implied_writes(ws_dependence_builder *b, const ws_instr *instr)
{
    if (ws_op_does(instr->op, WS_ISA_WRITES_EXEC))
        write_register(b, WS_REG_EXEC);
    if (ws_writes_scc(instr))
        clobber_scc(b);
}

/* Nothing passes an instruction whose effect the IR cannot describe. */
static void order_fences(ws_dependence_builder *b, const ws_instr *instr)
{
    const bool is_fence = ws_op_is(instr->op, WS_OP_HAS_EFFECT)
                              ? instr->op != WS_OP_BARRIER
                              : ws_op_does(instr->op, WS_ISA_SIDE_EFFECT) ||
                                    ws_op_has_kind(instr->op, WS_KIND_CONTROL);
    if (!is_fence)
        return;
    for (uint32_t node = b->last_fence + 1; node < b->node; node++) {
        if (b->notes[node].follower == node)
            add_edge(b, node, 0);
    }
    b->last_fence = b->node;
}

/* Whether the opcode touches nothing but its operands, under exec. */
static inline bool is_pure_valu(ws_op op)
{
    const uint32_t implied = WS_ISA_READS_EXEC | WS_ISA_WRITES_EXEC | WS_ISA_READS_SCC |
                             WS_ISA_WRITES_SCC | WS_ISA_READS_M0 | WS_ISA_LOADS | WS_ISA_STORES |
                             WS_ISA_SIDE_EFFECT;
    return ws_op_has_kind(op, WS_KIND_VALU) &&
           (ws_op_machine_info(op)->flags & implied) == WS_ISA_READS_EXEC;
}

static inline void order_instr(ws_dependence_builder *b, const ws_instr *instr)
{
    b->notes[0].follower = b->node;
    b->notes[b->node] = (node_notes){.follower = b->node, .latency = 1};
    const uint32_t last_pred = order_sources(b, instr);
    if (is_pure_valu(instr->op)) {
        register_history *exec = history_of(b, WS_REG_EXEC);
        if (exec->writer && (last_pred < exec->writer || !b->notes[last_pred].is_pure_valu))
            follow_producer(b, exec->writer);
        note_reading(b, exec);
        order_results(b, instr);
        b->notes[b->node].is_pure_valu = true;
        if (last_pred < b->last_fence)
            add_edge(b, b->last_fence, 0);
        return;
    }
    b->notes[b->node].latency = (uint16_t)latency_of(instr->op);
    order_implied_reads(b, instr);
    order_results(b, instr);
    order_implied_writes(b, instr);
    order_memory(b, instr);
    add_edge(b, b->last_fence, 0);
    order_fences(b, instr);
}

static bool ends_body(const ws_instr *instr)
{
    return ws_op_is(instr->op, WS_OP_IS_TERMINATOR) ||
           ws_op_does(instr->op, WS_ISA_BRANCHES | WS_ISA_ENDS);
}

/* Gives the graph its nodes, which are empty yet, and returns the first one's instruction. */
static ws_instr *find_body(ws_dependence_builder *b, ws_block *block)
{
    ws_instr *first = block->first;
    while (first && (ws_is_phi(first) || first->op == WS_OP_START))
        first = first->next;

    ws_instr *after = first;
    uint32_t count = 0;
    for (; after && !ends_body(after); after = after->next) {
        ws_prefetch(after, 1);
        count++;
    }
    b->graph = (ws_dependence_graph){block, WS_NEW_ARRAY(b->arena, ws_node, count), count, after};
    return first;
}

static void forget_history(ws_dependence_builder *b)
{
    memset(b->registers, 0, sizeof(b->registers));
    b->edges.count = b->readings.count = b->scc_clobbers.count = 0;
    b->last_ordered = b->last_fence = 0;
    for (memory_history *space = b->spaces; space < b->spaces + SPACE_COUNT; space++)
        space->gate = space->loads.count = space->stores.count = 0;
    b->notes = WS_NEW_ARRAY(b->arena, node_notes, b->graph.count + 1);
}

/* The nodes have only their counts so far. */
static void lay_out_edges(ws_dependence_builder *b)
{
    ws_node *const nodes = b->graph.nodes;
    ws_dependence *const all = ws_arena_take(b->arena, 2 * sizeof(ws_dependence) * b->edges.count);
    ws_dependence *preds = all, *succs = all + b->edges.count;
    for (ws_node *node = nodes, *end = nodes + b->graph.count; node != end; node++) {
        node->preds.items = preds;
        preds += node->preds.count;
        node->succs.items = succs;
        succs += node->succs.count;
        node->succs.count = 0;
    }
    for (uint32_t i = 0, count = b->edges.count; i < count; i++) {
        const edge e = b->edges.items[i];
        ws_dependence_list *list = &nodes[e.from].succs;
        all[i] = (ws_dependence){e.from, e.latency};
        list->items[list->count++] = (ws_dependence){e.to, e.latency};
    }
}

ws_dependence_builder *ws_dependence_builder_new(const ws_program *program, ws_arena *arena)
{
    ws_dependence_builder *builder = WS_NEW(arena, ws_dependence_builder);
    builder->program = program;
    builder->arena = arena;
    builder->definers = WS_NEW_ARRAY(arena, uint32_t, program->value_count);
    WS_RESERVE(arena, builder->edges, 2 * program->value_count);
    WS_RESERVE(arena, builder->readings, program->value_count);
    return builder;
}

ws_dependence_graph ws_build_dependences(ws_dependence_builder *builder, ws_block *block)
{
    ws_instr *instr = find_body(builder, block);
    forget_history(builder);
    builder->node = 0;
    for (; instr != builder->graph.after; instr = instr->next) {
        ws_node *node = &builder->graph.nodes[builder->node++];
        const uint32_t first_edge = builder->edges.count;
        node->instr = instr;
        order_instr(builder, instr);
        node->preds.count = builder->edges.count - first_edge;
    }
    lay_out_edges(builder);
    builder->earlier_nodes += builder->graph.count;
    return builder->graph;
}

uint32_t *ws_critical_paths(const ws_dependence_graph *graph, ws_arena *arena)
{
    uint32_t *lengths = WS_NEW_ARRAY(arena, uint32_t, graph->count);
    for (uint32_t node = graph->count; node-- > 0;) {
        const ws_instr *instr = graph->nodes[node].instr;
        lengths[node] = instr->def_count ? ws_latency(instr) : 1;
        WS_EACH_DEPENDENCE(graph->nodes[node].succs, succ) {
            lengths[node] = WS_MAX(lengths[node], succ->latency + lengths[succ->node]);
        }
    }
    return lengths;
}
