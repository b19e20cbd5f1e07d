/* The native methods of facc.Native. They see only memory beside the heap, so they never hold up a collection. */
#include "facc_agent.h"
#include <jni.h>
#include <string.h>

__thread int facc_is_priming;
__thread i64 facc_steps;

/* The call from Java that this thread is in. */
static __thread struct { JNIEnv *env; jclass native; int has_failed; } call;
static jmethodID host_method;

static void enter(JNIEnv *env, jclass native)
{
    call.env = env;
    call.native = native;
    call.has_failed = 0;
}

/* The JVM may be out of stack. The results of the whole call are then dropped. */
void facc_host(int function, f64 *values, unsigned lanes)
{
    JNIEnv *env = call.env;
    (*env)->CallStaticVoidMethod(env, call.native, host_method, (jint)function, (jlong)values, (jint)lanes);
    if ((*env)->ExceptionCheck(env)) {
        (*env)->ExceptionClear(env);
        call.has_failed = 1;
    }
}

/* Gives the widest vectors that this processor has: 2 for AVX-512, 1 for AVX2, and otherwise 0. */
JNIEXPORT jint JNICALL Java_facc_Native_start(JNIEnv *env, jclass native)
{
    host_method = (*env)->GetStaticMethodID(env, native, "host", "(IJI)V");
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("popcnt"))
        return 0;
    return 1 + (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")
        && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"));
#else
    return 0;
#endif
}

/* `vectors` is -1 for a kernel of `reduce`. */
JNIEXPORT jboolean JNICALL Java_facc_Native_run(JNIEnv *env, jclass native, jint kernel, jint vectors, jlong shared,
    jlong input, jint records, jlong output, jlong output_bytes, jlong own, jlong own_bytes)
{
    facc_runner *run = vectors < 0 ? facc_run_folds : facc_run_baseline;
#ifdef __x86_64__
    if (vectors > 0)
        run = vectors == 2 ? facc_run_avx512 : facc_run_avx2;
#endif

    facc_batch batch = {(char *)shared, (char *)input, (char *)output, (char *)own, records, output_bytes, own_bytes};
    enter(env, native);
    run(kernel, &batch);
    return !call.has_failed;
}

JNIEXPORT jboolean JNICALL Java_facc_Native_follows(JNIEnv *env, jclass native, jint transform, jlong shared)
{
    enter(env, native);
    facc_steps = 0;
    return facc_follows(transform, (char *)shared) && !call.has_failed;
}

JNIEXPORT jboolean JNICALL Java_facc_Native_transform(JNIEnv *env, jclass native, jint transform, jlong shared,
    jlong ports, jboolean is_priming)
{
    (void)env, (void)native;
    facc_is_priming = is_priming;
    return facc_transform(transform, (char *)shared, (char **)ports) == 0;
}

JNIEXPORT jboolean JNICALL Java_facc_Native_same(JNIEnv *env, jclass native, jlong a, jlong b, jlong bytes)
{
    (void)env, (void)native;
    return memcmp((char *)a, (char *)b, bytes) == 0;
}
