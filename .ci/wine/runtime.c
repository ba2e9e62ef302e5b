// What a program from rustc expects of Microsoft's C runtime, which cannot be installed here.
#include <windows.h>

int main(int count, char **arguments);

// Rust reads its arguments from the system, not from these.
void mainCRTStartup(void) { exit(main(0, NULL)); }

// Thread-local storage. The linker sorts sections by name, so each pair encloses the program's own.
__attribute__((section(".tls"))) char locals_begin;
__attribute__((section(".tls$ZZZ"))) char locals_end;
__attribute__((section(".CRT$XLA"))) PIMAGE_TLS_CALLBACK callbacks_begin;
__attribute__((section(".CRT$XLZ"))) PIMAGE_TLS_CALLBACK callbacks_end;
ULONG _tls_index;
const IMAGE_TLS_DIRECTORY _tls_used = {
    .StartAddressOfRawData = (ULONG_PTR)&locals_begin,
    .EndAddressOfRawData = (ULONG_PTR)&locals_end,
    .AddressOfIndex = (ULONG_PTR)&_tls_index,
    .AddressOfCallBacks = (ULONG_PTR)(&callbacks_begin + 1),
};

// These two are named, and never read.
int _fltused;
void *type_info_table __asm__("\"??_7type_info@@6B@\"");

// The probe of a large stack frame, which libgcc has under another name.
__asm__(".text\n.globl __chkstk\n__chkstk: jmp ___chkstk_ms");
