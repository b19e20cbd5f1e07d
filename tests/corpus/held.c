/* Lets a test run the originals on its own thread. */
void hold_regions(int is_held)
{
    /* The flag comes first in the thread's state. */
    extern int *facc2_find_thread(void);
    *facc2_find_thread() = is_held;
}
