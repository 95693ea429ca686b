/* Build settings and compiler hints. Each setting is a variable of the Makefile too. */
#ifndef VM_SETTINGS_H
#define VM_SETTINGS_H

/* COPY: 0 copies a value field by field, 1 copies the whole struct. See value_copy(). */
#ifndef PBVM_COPY_WHOLE
#define PBVM_COPY_WHOLE 0
#endif

/* TAG_BITS: the width of a value's tag, one of 8, 16, 32 and 64. */
#ifndef PBVM_TAG_BITS
#define PBVM_TAG_BITS 32
#endif
#if PBVM_TAG_BITS != 8 && PBVM_TAG_BITS != 16 && PBVM_TAG_BITS != 32 && PBVM_TAG_BITS != 64
#error "TAG_BITS is 8, 16, 32 or 64"
#endif

/* LOOP_TAG: 1 makes the numeric loop opcode store its variable's tag again on each turn. */
#ifndef PBVM_LOOP_STORES_TAG
#define PBVM_LOOP_STORES_TAG 0
#endif

/* DISPATCH: 1 makes handlers jump to each other, 0 makes them return to a trampoline.
 * Only `musttail` assures a jump, so without it the Makefile decides from the compiler flags. */
#ifndef PBVM_TAIL_CALLS
#if __has_attribute(musttail)
#define PBVM_TAIL_CALLS 1
#else
#define PBVM_TAIL_CALLS 0
#endif
#endif

#if defined(__SANITIZE_ADDRESS__)
#define PBVM_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#define PBVM_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#else
#define PBVM_ADDRESS_SANITIZER 0
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
