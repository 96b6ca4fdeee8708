#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
/* A builtin is expanded in place even under -ffreestanding. */
#define @_LIBC(name) __builtin_##name
#define @_RESTRICT __restrict
#define @_HELPER static inline __attribute__((always_inline{target}))
#ifdef __clang__
#define @_KERNEL static __attribute__((noinline{target}))
#else
/* GCC 12 gives wrong sums for some loops with several totals when it vectorises them. */
#define @_KERNEL static __attribute__((noinline, optimize({options}){target}))
#endif
#else
#include <string.h>
#define @_LIBC(name) name
#ifdef __cplusplus
#define @_RESTRICT
#else
#define @_RESTRICT restrict
#endif
#define @_HELPER static inline
#define @_KERNEL static
#endif
