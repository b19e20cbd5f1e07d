/* Holds the adapters to narrower vectors than the processor has, so that one machine tests every kernel. */

int widest_level;

int __real_facc2_vector_level(void);

int __wrap_facc2_vector_level(void)
{
    const int level = __real_facc2_vector_level();
    return level < widest_level ? level : widest_level;
}
