#include <string.h>
#include <wavesmith/kit/encoded.h>
#include <wavesmith/kit/machine.h>

static const void *compute(ws_program *program, ws_arena *arena)
{
    WS_LIST(uint8_t) lengths = {0};
    WS_LIST(uint32_t) words = {0};

    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (!ws_is_encoded(instr))
                continue;
            while (words.capacity - words.count < WS_ISA_MOST_WORDS)
                words.items = ws_list_grow(arena, words.items, &words.capacity, sizeof(uint32_t));

            const char *why = NULL;
            const unsigned length =
                ws_encode_instr(program, instr, &words.items[words.count], &why);

            words.count += length;
            WS_PUSH(arena, lengths, (uint8_t)length);
        }
    }

    ws_encoded *encoded = WS_NEW(arena, ws_encoded);

    *encoded = (ws_encoded){lengths.items, words.items, lengths.count, words.count};
    return encoded;
}

static bool equal(const ws_program *program, const void *a, const void *b)
{
    (void)program;
    const ws_encoded *left = a;
    const ws_encoded *right = b;

    if (left->instr_count != right->instr_count || left->word_count != right->word_count)
        return false;
    return left->instr_count == 0 ||
           (memcmp(left->lengths, right->lengths, left->instr_count) == 0 &&
            memcmp(left->words, right->words, left->word_count * sizeof(uint32_t)) == 0);
}

const ws_analysis ws_encoded_analysis = {"encoded", compute, equal};
