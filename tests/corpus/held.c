/* Lets a test run the originals on its own thread. */
void hold_regions(int is_held)
{
    extern __thread int facc2_held;
    facc2_held = is_held;
}
