// Rust's standard library imports ProcessPrng, which wine 8.0 lacks. SystemFunction036 is RtlGenRandom.
unsigned char SystemFunction036(void *buffer, unsigned long size);

__declspec(dllexport) int ProcessPrng(void *buffer, unsigned long long size) {
    return SystemFunction036(buffer, size);
}
