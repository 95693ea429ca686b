/* Values: a payload and a tag. Registers, table slots and upvalues all hold this pair. */
#ifndef VM_BYTECODE_VALUE_H
#define VM_BYTECODE_VALUE_H

#include "vm/settings.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Builtin Builtin;
typedef struct Closure Closure;
typedef struct Code Code;
typedef struct Coroutine Coroutine;
typedef struct Instruction Instruction;
typedef struct MethodCache MethodCache;
typedef struct Proto Proto;
typedef struct Shape Shape;
typedef struct String String;
typedef struct Table Table;
typedef struct Userdata Userdata;
typedef struct Value Value;
typedef struct Vm Vm;

#define TAG_TYPE_OF(bits) uint##bits##_t
#define TAG_TYPE(bits) TAG_TYPE_OF(bits)
typedef TAG_TYPE(PBVM_TAG_BITS) Tag;

/* The false values come first and the collected ones last. All tags stay below 16, which lets
 * a frame's link share the stack with values (see runtime/stack.h). */
enum {
    TAG_NIL,
    TAG_FALSE,
    TAG_TRUE,
    TAG_INTEGER,
    TAG_FLOAT,
    TAG_POINTER, /* light userdata */
    TAG_CURSOR,  /* internal: where a `pairs` loop has got to */
    TAG_STRING,  /* short, and interned: equal strings are the same object */
    TAG_LONG_STRING,
    TAG_TABLE,
    TAG_CLOSURE,
    TAG_BUILTIN,
    TAG_USERDATA,
    TAG_COROUTINE,
    TAG_BOX, /* internal: the home of a variable that is both captured and assigned */
    TAG_COUNT
};

typedef union Payload {
    int64_t integer;
    double number;
    void *object;
    String *string;
    Table *table;
    Closure *closure;
    Builtin *builtin;
    Userdata *userdata;
    Coroutine *coroutine;
    Value *box;
    Instruction *pc;
    Proto *proto;
    MethodCache *method;
} Payload;

/* The payload of nil, false and true is unspecified. */
struct Value {
    Payload as;
    Tag tag;
};

enum {
    SHORT_STRING_LIMIT = 40,
    STRING_LIMIT = INT32_MAX
};

/* Integers up to this size have an exact float. */
#define EXACT_FLOAT_LIMIT (INT64_C(1) << 53)

struct String {
    uint32_t length;
    uint32_t hash;      /* of a long string: 0 until it is first needed */
    bool is_field_name; /* some code names a field by it, so shapes may hold it */
    uint8_t keyword;    /* the lexer's token for a reserved word, else 0 */
    char text[];        /* followed by a zero byte */
};

/* The one place where the interpreter copies a value. A whole-struct copy may load payload and
 * tag at once, and that load cannot be forwarded from the two stores that wrote them. */
ALWAYS_INLINE void value_copy(Value *to, const Value *from)
{
#if PBVM_COPY_WHOLE
    *to = *from;
#else
    Payload payload = from->as;
    Tag tag = from->tag;
    to->as = payload;
    to->tag = tag;
#endif
}

ALWAYS_INLINE Value value_load(const Value *from)
{
    return (Value){from->as, from->tag};
}

ALWAYS_INLINE void value_store(Value *to, Value value)
{
    to->as = value.as;
    to->tag = value.tag;
}

ALWAYS_INLINE Value nil_value(void)
{
    return (Value){{.integer = 0}, TAG_NIL};
}

ALWAYS_INLINE Value boolean_value(bool truth)
{
    return (Value){{.integer = 0}, truth ? TAG_TRUE : TAG_FALSE};
}

ALWAYS_INLINE Value integer_value(int64_t integer)
{
    return (Value){{.integer = integer}, TAG_INTEGER};
}

ALWAYS_INLINE Value float_value(double number)
{
    return (Value){{.number = number}, TAG_FLOAT};
}

ALWAYS_INLINE Value object_value(void *object, Tag tag)
{
    return (Value){{.object = object}, tag};
}

ALWAYS_INLINE Value table_value(Table *table)
{
    return object_value(table, TAG_TABLE);
}

ALWAYS_INLINE Value string_value(String *string)
{
    return object_value(string,
                        string->length <= SHORT_STRING_LIMIT ? TAG_STRING : TAG_LONG_STRING);
}

ALWAYS_INLINE bool is_nil(Value value)
{
    return value.tag == TAG_NIL;
}

ALWAYS_INLINE bool is_truthy(Value value)
{
    return value.tag > TAG_FALSE;
}

ALWAYS_INLINE bool is_number(Value value)
{
    return value.tag == TAG_INTEGER || value.tag == TAG_FLOAT;
}

ALWAYS_INLINE bool is_string(Value value)
{
    return value.tag == TAG_STRING || value.tag == TAG_LONG_STRING;
}

ALWAYS_INLINE bool is_function(Value value)
{
    return value.tag == TAG_CLOSURE || value.tag == TAG_BUILTIN;
}

/* The value of a number of either kind, as a float. */
ALWAYS_INLINE double as_float(Value number)
{
    return number.tag == TAG_INTEGER ? (double)number.as.integer : number.as.number;
}

#endif
