/* Arm's MPS2 AN505, whose Cortex-M33 QEMU emulates, with as much memory as an LPC55S69 has. */
MEMORY
{
    FLASH : ORIGIN = 0x10000000, LENGTH = 640K
    RAM : ORIGIN = 0x38000000, LENGTH = 320K
}
