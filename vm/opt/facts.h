/* What is known about registers, and what each instruction makes of it. */
#ifndef VM_OPT_FACTS_H
#define VM_OPT_FACTS_H

#include "vm/opt/body.h"

typedef enum Certainty {
    KNOWS_NOTHING,
    KNOWS_TAG,
    KNOWS_VALUE /* of a closure: its prototype */
} Certainty;

/* Zeroed, it claims nothing. */
typedef struct Fact {
    Payload as;
    uint8_t certainty;
    uint8_t tag;
    uint8_t copy_of; /* 1 + a lower register that holds the same value, or 0 */
} Fact;

Fact fact_of_tag(unsigned tag); /* TAG_UNKNOWN gives no fact */
Fact fact_of_constant(Value constant);

/* Keeps in `fact` only what `other` agrees with. Returns whether that changed it. */
bool fact_merge(Fact *fact, Fact other);

static inline unsigned fact_tag(Fact fact)
{
    return fact.certainty == KNOWS_NOTHING ? TAG_UNKNOWN : fact.tag;
}

static inline bool fact_is_number(Fact fact)
{
    return fact_tag(fact) == TAG_INTEGER || fact_tag(fact) == TAG_FLOAT;
}

static inline bool fact_is_constant(Fact fact)
{
    return fact.certainty == KNOWS_VALUE && fact.tag != TAG_CLOSURE;
}

static inline Value fact_value(Fact fact)
{
    return (Value){fact.as, fact.tag};
}

static inline Proto *fact_function(Fact fact)
{
    return fact.certainty == KNOWS_VALUE && fact.tag == TAG_CLOSURE ? fact.as.proto : NULL;
}

/* The two operands of an operator or a comparison, whether registers or a constant. */
void facts_of_operands(const Instruction *instruction, const Fact *facts, Fact operands[2]);

/* Whether the instruction is safe, as Node defines it. */
bool facts_make_safe(const Instruction *instruction, const Fact *facts);

/* What an instruction with SETS_A stores. */
Fact facts_give_result(const Proto *proto, const Instruction *instruction, const Fact *facts);

/* The index that a branch is sure to go to, or -1. */
int facts_decide_branch(const Instruction *instruction, const Fact *facts);

/* Moves `facts` past a node, and sets its `is_safe`. The results of calls come out unknown. */
void facts_step(const Body *body, Node *node, Fact *facts);

#endif
