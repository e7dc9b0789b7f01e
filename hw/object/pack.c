/* Typed access to MessagePack maps, on top of msgpack-c. */
#include "pack.h"

#include <string.h>

msgpack_packer packer_onto(msgpack_sbuffer *out)
{
    msgpack_packer packer;
    msgpack_packer_init(&packer, out, msgpack_sbuffer_write);
    return packer;
}

/* With a packer of its own, the compiler sees which function writes, and inlines it. */
__attribute__((flatten)) static void pack_string(const msgpack_packer *packer, const char *text)
{
    msgpack_packer own = packer_onto(packer->data);
    msgpack_pack_str_with_body(&own, text, strlen(text));
}

void pack_number_entry(msgpack_packer *packer, const char *key, uint32_t value)
{
    pack_string(packer, key);
    msgpack_pack_uint32(packer, value);
}

void pack_flag_entry(msgpack_packer *packer, const char *key, bool value)
{
    pack_string(packer, key);
    if (value)
        msgpack_pack_true(packer);
    else
        msgpack_pack_false(packer);
}

void pack_string_entry(msgpack_packer *packer, const char *key, const char *value)
{
    pack_string(packer, key);
    pack_string(packer, value);
}

void pack_array_entry(msgpack_packer *packer, const char *key, size_t count)
{
    pack_string(packer, key);
    msgpack_pack_array(packer, count);
}

void pack_numbers_entry(msgpack_packer *packer, const char *key, const uint32_t *values,
                        unsigned count)
{
    pack_array_entry(packer, key, count);
    for (unsigned i = 0; i < count; i++)
        msgpack_pack_uint32(packer, values[i]);
}

/* What follows a tag: a count of so many bytes, and then bytes and values. */
typedef struct tag_layout {
    uint8_t count_bytes, fixed_bytes, values_each; /* without values, the count is of bytes */
} tag_layout;

/* msgpack-c allocates an array or a map as soon as it reads its count, and has no limit on that. */
static bool counts_fit(byte_span note)
{
    /* From the tag 0xc0 on: nil, truths, binaries, extensions, numbers, strings, arrays, maps. */
    static const tag_layout layouts[32] = {
        {0, 0, 0},  {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {4, 0, 0}, {1, 1, 0},
        {2, 1, 0},  {4, 1, 0}, {0, 4, 0}, {0, 8, 0}, {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},
        {0, 1, 0},  {0, 2, 0}, {0, 4, 0}, {0, 8, 0}, {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0},
        {0, 17, 0}, {1, 0, 0}, {2, 0, 0}, {4, 0, 0}, {2, 0, 1}, {4, 0, 1}, {2, 0, 2}, {4, 0, 2},
    };
    for (uint64_t at = 0, awaited = 1; awaited > 0; awaited--) {
        if (at + awaited > note.size)
            return false;
        const uint8_t tag = note.data[at++];
        tag_layout layout = {0};
        uint64_t count = 0;
        if (tag >= 0x80 && tag < 0xa0) { /* a short map or array */
            layout.values_each = tag < 0x90 ? 2 : 1;
            count = tag % 16;
        } else if (tag >= 0xa0 && tag < 0xc0) { /* a short string */
            count = tag % 32;
        } else if (tag >= 0xc0 && tag < 0xe0) {
            layout = layouts[tag - 0xc0];
        }
        for (unsigned i = 0; i < layout.count_bytes && at < note.size; i++)
            count = count << 8 | note.data[at++];
        at += layout.fixed_bytes + (layout.values_each ? 0 : count);
        awaited += layout.values_each * count;
    }
    return true;
}

const msgpack_object *unpacker_start(unpacker *reader, byte_span note)
{
    reader->bad_key = NULL;
    msgpack_unpacked_init(&reader->tree);
    if (!counts_fit(note) || msgpack_unpack_next(&reader->tree, (const char *)note.data, note.size,
                                                 NULL) != MSGPACK_UNPACK_SUCCESS)
        reader->tree.data.type = MSGPACK_OBJECT_NIL;
    return reader->tree.data.type == MSGPACK_OBJECT_MAP ? &reader->tree.data : NULL;
}

bool unpacker_finish(unpacker *reader, const char *what, GError **error)
{
    const bool is_map = reader->tree.data.type == MSGPACK_OBJECT_MAP;
    msgpack_unpacked_destroy(&reader->tree);
    if (!is_map)
        return MALFORMED(error, "%s is not a MessagePack map", what);
    return !reader->bad_key || MALFORMED(error, "%s has a bad value for %s", what, reader->bad_key);
}

static bool is_text(const msgpack_object *value, const char *text)
{
    return value->type == MSGPACK_OBJECT_STR && value->via.str.size == strlen(text) &&
           memcmp(value->via.str.ptr, text, value->via.str.size) == 0;
}

static bool require(unpacker *reader, const char *key, bool holds)
{
    if (!holds && !reader->bad_key)
        reader->bad_key = key;
    return holds;
}

static const msgpack_object *find(unpacker *reader, const msgpack_object *map, const char *key,
                                  msgpack_object_type type)
{
    if (!require(reader, key, map && map->type == MSGPACK_OBJECT_MAP))
        return NULL;
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        if (is_text(&entry->key, key))
            return require(reader, key, entry->val.type == type) ? &entry->val : NULL;
    }
    return NULL;
}

static uint32_t to_number(unpacker *reader, const msgpack_object *value, const char *key,
                          uint32_t most)
{
    const bool fits = value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 <= most;
    return require(reader, key, fits) ? (uint32_t)value->via.u64 : 0;
}

uint32_t unpack_number(unpacker *reader, const msgpack_object *map, const char *key, uint32_t most)
{
    const msgpack_object *value = find(reader, map, key, MSGPACK_OBJECT_POSITIVE_INTEGER);
    return value ? to_number(reader, value, key, most) : 0;
}

bool unpack_flag(unpacker *reader, const msgpack_object *map, const char *key)
{
    const msgpack_object *value = find(reader, map, key, MSGPACK_OBJECT_BOOLEAN);
    return value && value->via.boolean;
}

char *unpack_string(unpacker *reader, const msgpack_object *map, const char *key)
{
    const msgpack_object *value = find(reader, map, key, MSGPACK_OBJECT_STR);
    return value && value->via.str.size ? g_strndup(value->via.str.ptr, value->via.str.size)
                                        : g_strdup("");
}

msgpack_object_array unpack_array(unpacker *reader, const msgpack_object *map, const char *key)
{
    const msgpack_object *value = find(reader, map, key, MSGPACK_OBJECT_ARRAY);
    return value ? value->via.array : (msgpack_object_array){0};
}

void unpack_numbers(unpacker *reader, const msgpack_object *map, const char *key, uint32_t *values,
                    unsigned count, uint32_t most)
{
    const msgpack_object_array array = unpack_array(reader, map, key);
    if (array.size == 0 || !require(reader, key, array.size == count))
        return;
    for (unsigned i = 0; i < count; i++)
        values[i] = to_number(reader, &array.ptr[i], key, most);
}

unsigned unpack_choice(unpacker *reader, const msgpack_object *map, const char *key,
                       const char *(*name)(unsigned), unsigned count)
{
    const msgpack_object *value = find(reader, map, key, MSGPACK_OBJECT_STR);
    for (unsigned i = 0; value && i < count; i++) {
        if (is_text(value, name(i)))
            return i;
    }
    require(reader, key, false);
    return 0;
}
