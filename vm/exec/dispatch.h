/* How control passes from one handler to the next.
 *
 * A handler is a function of HANDLER_PARAMETERS that ends in one of the macros below. With tail
 * calls they are jumps. In trampoline mode the handler returns, and the loop in vm_call() calls
 * the next one. A fast path must call no function and take no local's address, or the compiler
 * gives the handler a stack frame; so whatever is slow is a handler of its own. */
#ifndef VM_EXEC_DISPATCH_H
#define VM_EXEC_DISPATCH_H

#include "vm/runtime/stack.h"

#if PBVM_TAIL_CALLS && __has_attribute(musttail)
#define TAIL_CALL __attribute__((musttail)) return
#else
#define TAIL_CALL return
#endif

/* Hands the current instruction to another handler. */
#define DELEGATE(handler) TAIL_CALL handler(vm, pc, base)

/* Runs the instruction at `target`. */
#if PBVM_TAIL_CALLS
#define DISPATCH(target)                                                                           \
    do {                                                                                           \
        pc = (target);                                                                             \
        DELEGATE(pc->run);                                                                         \
    } while (0)
#else
#define DISPATCH(target)                                                                           \
    do {                                                                                           \
        vm->pc = (target);                                                                         \
        vm->base = base;                                                                           \
        return;                                                                                    \
    } while (0)
#endif

#define NEXT() DISPATCH(pc + 1)

/* Goes on from wherever the Vm says, after C code has run. */
#define RESUME()                                                                                   \
    do {                                                                                           \
        base = vm->base;                                                                           \
        DISPATCH(vm->pc);                                                                          \
    } while (0)

/* DISPATCH() for one of several ways out of a handler. The asm statement, which is empty, keeps
 * their jumps apart. Merged, they would make `pc` wait for the choice, and leave the processor one
 * jump to predict in place of several. */
#if PBVM_TAIL_CALLS
#define LEAVE_BY(way, target)                                                                      \
    do {                                                                                           \
        pc = (target);                                                                             \
        Handler run = pc->run;                                                                     \
        __asm__ volatile("# " way : "+r"(pc), "+r"(run));                                          \
        DELEGATE(run);                                                                             \
    } while (0)
#else
#define LEAVE_BY(way, target) DISPATCH(target)
#endif

/* Most branches go on to the next instruction if they hold. Testing for that is predicted, where
 * adding the distance would make all that follows wait for its load. */
#define BRANCH_ON(condition)                                                                       \
    do {                                                                                           \
        if (!(condition))                                                                          \
            LEAVE_BY("no", jump_target(pc, pc->no));                                               \
        if (pc->yes == sizeof(Instruction))                                                        \
            LEAVE_BY("next", pc + 1);                                                              \
        LEAVE_BY("yes", jump_target(pc, pc->yes));                                                 \
    } while (0)

#define RA value_at(base, pc->a)
#define RB value_at(base, pc->b)
#define RC value_at(base, pc->c)
#define UPVALUE_B value_at(frame_function(base)->as.closure->upvalues, pc->b)

/* The handler of an opcode. It can be inlined as the second half of a fused pair. */
#define OPCODE(name) ALWAYS_INLINE HANDLER_CONVENTION void op_##name(HANDLER_PARAMETERS)

/* A handler that takes over from an opcode's. */
#define HANDLER(name) static NEVER_INLINE HANDLER_CONVENTION void name(HANDLER_PARAMETERS)

/* An opcode that goes on to the next instruction, written as a function that returns whether it
 * managed; if not, `fallback` takes over. It can be either half of a fused pair. */
#define STEP(name, fallback)                                                                       \
    ALWAYS_INLINE bool step_##name(HANDLER_PARAMETERS);                                            \
    ALWAYS_INLINE HANDLER_CONVENTION void miss_##name(HANDLER_PARAMETERS)                          \
    {                                                                                              \
        DELEGATE(fallback);                                                                        \
    }                                                                                              \
    OPCODE(name)                                                                                   \
    {                                                                                              \
        if (UNLIKELY(!step_##name(vm, pc, base)))                                                  \
            DELEGATE(miss_##name);                                                                 \
        NEXT();                                                                                    \
    }                                                                                              \
    ALWAYS_INLINE bool step_##name(HANDLER_PARAMETERS)

/* The fallback of a step that always manages. */
ALWAYS_INLINE HANDLER_CONVENTION void cannot_miss(HANDLER_PARAMETERS)
{
    __builtin_unreachable();
}

/* A handler that runs `function` from slow.h, with the stack ending at `stack_top`. */
#define SLOW_PATH_TO(name, function, stack_top)                                                    \
    HANDLER(name)                                                                                  \
    {                                                                                              \
        vm->pc = pc;                                                                               \
        vm->base = base;                                                                           \
        vm->top = (stack_top);                                                                     \
        function(vm);                                                                              \
        RESUME();                                                                                  \
    }

#define SLOW_PATH(name, function) SLOW_PATH_TO(name, function, base + pc->live)

#endif
