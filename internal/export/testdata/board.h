// Prints numbers, a line each, on any of the machines that the firmware tests run on.
// The file that includes this one defines run.

#include <stdint.h>

static void run(void);

#if defined(__AVR__)

#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>

#define FLASH PROGMEM
#define READ(address) pgm_read_dword(address)

static void put(char c)
{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (uint8_t)c;
}

int main(void)
{
    UCSR0B = 1 << TXEN0;
    run();
    cli();
    sleep_mode(); // with interrupts off, this ends the simulation
}

#else

#define FLASH
#define READ(address) (*(address))

#if defined(__thumb__) // qemu, with Linux's system calls and no library

static void call(int number, int first, const void *second, int third)
{
    register int r0 __asm__("r0") = first, r2 __asm__("r2") = third, r7 __asm__("r7") = number;
    register const void *r1 __asm__("r1") = second;
    __asm__ volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
}

static void put(char c) { call(4, 1, &c, 1); }

void _start(void)
{
    run();
    call(1, 0, 0, 0);
}

#else

#include <stdio.h>

static void put(char c) { putchar(c); }

int main(void) { run(); }

#endif
#endif

static void print(uint32_t word)
{
    put('=');
    for (int shift = 28; shift >= 0; shift -= 4) {
        const char digit = (char)(word >> shift & 15);
        put((char)(digit < 10 ? '0' + digit : 'a' + digit - 10));
    }
    put('\n');
}
