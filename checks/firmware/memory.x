/* A mid-sized Cortex-M4's share of the MPS2 AN386 board that QEMU emulates. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 512K
  RAM : ORIGIN = 0x20000000, LENGTH = 256K
}
