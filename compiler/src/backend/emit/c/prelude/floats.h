/* Floats are rounded step by step and may be infinite or NaN, whatever the compiler's flags say. GCC takes that from
 * each kernel's attribute, and Clang from pragmas. What those leave open is hidden from the optimiser. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__i386__) || \
                           (__clang_major__ >= 16 && (defined(__aarch64__) || defined(__riscv))))
#pragma float_control(precise, on, push)
#if __FINITE_MATH_ONLY__
#pragma float_control(except, on) /* Without this, calls and `?:` stay fast. */
#endif
#define @_PUSHED
#define @_STRICT
#elif defined(__clang__) && __FINITE_MATH_ONLY__ && __clang_major__ >= 19
#define @_STRICT __attribute__((optnone)) /* The only way here. Build with -fno-fast-math for speed. */
#elif defined(__clang__) && __FINITE_MATH_ONLY__
#error "This Clang cannot turn fast math off for one function. Build this file with -fno-fast-math."
#else
#define @_STRICT
#endif

#if defined(__clang__) && __clang_major__ >= 18
#define @_PRECISE _Pragma("clang fp contract(off) reassociate(off) reciprocal(off)")
#elif defined(__clang__)
#define @_PRECISE _Pragma("clang fp contract(off) reassociate(off)")
#elif defined(__GNUC__)
#define @_PRECISE
#else
#define @_PRECISE _Pragma("STDC FP_CONTRACT OFF")
#endif

#if defined(__clang__) && defined(__SSE2_MATH__)
#define @_UNFUSED(value) __asm__("" : "+v"(value))
#elif defined(__clang__) && defined(__aarch64__)
#define @_UNFUSED(value) __asm__("" : "+w"(value))
#elif (defined(__clang__) && !defined(__wasm__)) || (defined(__GNUC__) && __FLT_EVAL_METHOD__ % 16 != 0)
#define @_UNFUSED(value) __asm__("" : "+m"(value))
#else
#define @_UNFUSED(value) (void)0
#endif

#if defined(__clang__) ? __FINITE_MATH_ONLY__ || (defined(__i386__) && !defined(__SSE2_MATH__)) : defined(__GNUC__)
#define @_ROUND(value) @_UNFUSED(value)
#else
#define @_ROUND(value) (void)0
#endif

#if defined(__clang__) && __FINITE_MATH_ONLY__
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wnan-infinity-disabled"
#define @_SPECIAL(type, value) __extension__({ type special = value; @_UNFUSED(special); special; })
#else
#define @_SPECIAL(type, value) (type)value
#endif
