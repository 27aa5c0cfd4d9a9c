# Symbols that Rust's standard library expects from Microsoft's C runtime, and mingw-w64's lacks.
    .globl __chkstk, _fltused, "??_7type_info@@6B@"
    .text
__chkstk: jmp ___chkstk_ms
    .data
_fltused: .long 0x9875
"??_7type_info@@6B@": .quad 0
