#include "base/cpu.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static cpu_kernels supported_kernels(void) {
#if CPU_X86
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
        __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vpopcntdq") &&
        __builtin_cpu_supports("gfni"))
        return KERNELS_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("pclmul"))
        return KERNELS_AVX2;
#endif
    return KERNELS_PORTABLE;
}

cpu_kernels cpu_best_kernels(void) {
    cpu_kernels best = supported_kernels();
    const char *cap = getenv("EDUCE_KERNELS");
    if (cap && strcmp(cap, "portable") == 0)
        return KERNELS_PORTABLE;
    if (cap && strcmp(cap, "avx2") == 0 && best > KERNELS_AVX2)
        return KERNELS_AVX2;
    return best;
}

unsigned cpu_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}
