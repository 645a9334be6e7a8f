// Where an OpenCL driver itself departs from the specification, with no hetmem in between.
#include "device.hpp"

#include "support/test.h"

#include <algorithm>
#include <cstdio>
#include <fnmatch.h>
#include <set>

namespace {

struct Fault {
    const char *device; // Patterns as in ksh: of the device's name,
    const char *labels; // and of the cases' labels.
    Excuse excuse;
    const char *what;
};

const char pocl[] = "@(pthread|basic|cpu)?(-*)", intel[] = TEST_INTEL, rusticl[] = "llvmpipe*",
           oclgrind[] = "Oclgrind*", nvidia[] = "NVIDIA*";

#ifdef __x86_64__
const char *without_avx512(const char *device) noexcept {
    return __builtin_cpu_supports("avx512f") ? "" : device;
}
#endif

// clang-format off
const Fault faults[] = {
    {pocl, "@(fmod|remainder|remquo)(* for double[0-9]*", Excuse::all,
     "fmod, remainder and remquo of double vectors can take minutes"},
    {pocl, "?(half_)@(sin|cos|tan|sincos)(* for float[0-9]*", Excuse::edges,
     "sin, cos and tan of a float vector are wrong beside a large component"},
    {pocl, "@(pow|pown|powr|rootn|frexp)(* for double[0-9]*", Excuse::edges,
     "pow, pown, powr, rootn and frexp of double vectors are wrong for subnormals or -0"},
    {pocl, "@(sinpi|cospi|tanpi|atanpi|fract)(*", Excuse::edges,
     "sinpi, cospi, tanpi, atanpi and fract give zeros of the wrong sign"},
    {pocl, "tanh(* for float*", Excuse::edges, "tanh(INFINITY) is below 1"},
    {pocl, "normalize(* for @(float|double) *", Excuse::edges, "normalize(NAN) is 0"},
    {pocl, "lgamma_r(*", Excuse::all, "lgamma_r gives a sign at its poles"},
    {pocl, "printf(*@(long16|double16|double))*", Excuse::all,
     "printf rounds a double to a float, and garbles vectors of 128 bytes"},
#ifdef __x86_64__
    {without_avx512(pocl), "printf(*@(int16|float16|long8|double8))*", Excuse::all,
     "without AVX-512, printf garbles vectors of 64 bytes too"},
    {without_avx512("cpu-*"), "shuffle*-> @(?(u)int16|float16|@(?(u)long|double)@(8|16))", Excuse::all,
     "without AVX-512, PoCL 7's compiler can crash on a shuffle that gives 64 bytes or more"},
#endif
#ifdef __aarch64__
    {pocl, "convert_float[0-9]*(* for ?(u)long[0-9]*", Excuse::all,
     "a vector of long is rounded twice on its way to float"},
#endif

    {intel, "mad_sat(* for @(int|uint)[0-9]*", Excuse::all, "mad_sat of int vectors saturates what fits"},
    {intel, "@(clamp|step|normalize)(*", Excuse::edges,
     "clamp and step are wrong for NaN, and normalize for a vector of zeros"},
    {intel, "half_exp2(*", Excuse::edges, "on some processors, half_exp2(0) is below 1"},
    {intel, "lgamma_r(*", Excuse::all, "lgamma_r gives a sign at its poles"},
    {intel, "remquo(*", Excuse::all, "remquo gives more than 7 bits of the quotient"},
    {intel, "shuffle(* for @(long|ulong|double)*", Excuse::all, "shuffle of 64-bit components mixes their halves"},

    {nvidia, "@(sinpi|cospi|tanpi|asinpi|atanpi|atan2pi|fract|sign)(*", Excuse::edges,
     "the *pi functions, fract and sign can give zeros of the wrong sign"},
    {nvidia, "@(length|distance|normalize)(*", Excuse::edges,
     "length, distance and normalize are wrong for -0 or infinities"},
    {nvidia, "printf(*@(% v|%d %v)*", Excuse::all,
     "printf garbles a vector that has the space flag, or that follows a scalar"},
    {nvidia, "lgamma_r(*", Excuse::all, "lgamma_r gives a sign at its poles"},
    {nvidia, "mad_sat(* for long*", Excuse::all, "mad_sat of long misses an overflow"},

    {rusticl, "*@(double|atom*long)*", Excuse::all, "there is no double, and no 64-bit atomic"},
    {rusticl, "*float*", Excuse::edges, "subnormal floats are flushed"},
    {rusticl, "@(tgamma|lgamma_r)(*", Excuse::all, "tgamma and lgamma_r are wrong for some negative numbers"},
    {rusticl, "printf(*@(%%|v+([0-9])@(h[dih]|l))*", Excuse::all,
     "printf doubles %%, and garbles vectors of long and of narrow signed types"},
    {rusticl, "(a[[]0].*", Excuse::all, "a store to a swizzle through a pointer can end the process"},

    {oclgrind, "@(convert_*_rt[enp]|convert_*_sat*)(* for @(float|double)*", Excuse::all,
     "conversions from reals ignore or swap rounding modes"},
    {oclgrind, "*long*float*", Excuse::all, "a long is rounded twice on its way to a float"},
    {oclgrind, "convert_@(float|double)*_rt?(*", Excuse::all, "conversions to reals ignore rounding modes"},
    {oclgrind, "@(clamp|ldexp|max|min)(* for *[0-9], +([a-z])[, ]*", Excuse::all,
     "clamp, ldexp, max and min of a vector and a scalar read past the scalar"},
    {oclgrind, "@(@(add|sub|mad)_sat?* for long*|bitselect?* for @(float|double)*)", Excuse::all,
     "saturating arithmetic on long is wrong, and so is bitselect of reals"},
    {oclgrind, "@(sinpi|cospi|tanpi|cbrt|lgamma_r|remquo)(*", Excuse::all,
     "sinpi, cospi, tanpi, cbrt, lgamma_r and remquo miss their bounds"},
    {oclgrind, "@(isnormal|clamp|sign|fract|normalize)(*", Excuse::edges,
     "isnormal, clamp, sign, fract and normalize are wrong for zeros, subnormals or NaN"},
    {oclgrind, "printf(*%hhd %hu*", Excuse::all, "printf does not narrow a scalar"},
};
// clang-format on

bool matches(const char *pattern, const std::string &text) {
    return fnmatch(pattern, text.c_str(), FNM_EXTMATCH) == 0;
}

std::vector<const Fault *> faults_here() {
    std::vector<const Fault *> found;
    for (const Fault &fault : faults)
        if (matches(fault.device, opencl_device_name()))
            found.push_back(&fault);
    return found;
}

} // namespace

Excuse excuse_for(const std::string &label) {
    static const std::vector<const Fault *> known = faults_here();
    static std::set<const Fault *> told;
    Excuse widest = Excuse::none;
    for (const Fault *fault : known)
        if (matches(fault->labels, label)) {
            widest = std::max(widest, fault->excuse);
            if (told.insert(fault).second)
                std::printf("SKIPPED in part, for the driver: %s\n", fault->what);
        }
    return widest;
}

// The other tests pass on what is left of them, so this one has ctest count the rest as skipped.
TEST(no_case_is_left_out_for_a_fault_of_the_driver) {
    std::vector<const Fault *> known = faults_here();
    for (const Fault *fault : known)
        std::printf("%s\n", fault->what);
    if (!known.empty())
        test_skip("%s has %zu known faults", opencl_device_name().c_str(), known.size());
    CHECK(excuse_for("sinpi(a) for float") == Excuse::none);
}
