/* Which vector instructions a kernel may use. Kernels are chosen by job->kernels. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

typedef enum {
    KERNELS_PORTABLE,
    KERNELS_AVX2,
    KERNELS_AVX512
} cpu_kernels;

#if defined(__x86_64__)
#define CPU_X86 1
#define TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,lzcnt,pclmul")))
#define TARGET_AVX512                                                                              \
    __attribute__((target("avx2,bmi,bmi2,popcnt,lzcnt,pclmul,avx512f,avx512bw,avx512dq,avx512vl,"  \
                          "avx512vbmi,avx512vbmi2,avx512vpopcntdq,gfni")))
#else
#define CPU_X86 0
#endif

cpu_kernels cpu_best_kernels(void);
unsigned cpu_core_count(void);

/* Compiled into each caller with that caller's instructions. */
#define INLINED static inline __attribute__((always_inline))

#endif
