#include "jit/cpu.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

#include <algorithm>
#include <array>
#include <cstdio>

#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

std::string hex(unsigned long bits) {
  char text[17];
  std::snprintf(text, sizeof text, "%lx", bits);
  return text;
}

#ifdef __x86_64__

enum Register { eax, ebx, ecx, edx };

std::array<unsigned, 4> cpuid(unsigned leaf, unsigned subleaf = 0) {
  std::array<unsigned, 4> words = {};
  __get_cpuid_count(leaf, subleaf, &words[eax], &words[ebx], &words[ecx], &words[edx]);
  return words;
}

std::string describe() {
  const auto basic = cpuid(1);
  const auto extended = cpuid(7);
  // The registers that the operating system saves: without them, AVX and AMX are illegal.
  unsigned saved = 0;
  if ((basic[ecx] & bit_OSXSAVE) != 0) asm("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  // These leave out the stepping and the bits that microcode updates set, which would split the
  // cache between equal nodes.
  constexpr unsigned model_bits = 0x0fff0ff0;
  constexpr unsigned instruction_bits = 0x03c1411c;
  const std::array words = {basic[ecx],
                            basic[edx],
                            extended[ebx],
                            extended[ecx],
                            cpuid(7, 1)[eax],
                            extended[edx] & instruction_bits,
                            saved,
                            cpuid(0x80000001)[ecx]};
  std::string text = "x86-64 model " + hex(basic[eax] & model_bits) + " features";
  for (const unsigned word : words) text += ' ' + hex(word);
  return text;
}

#else

std::string describe() {
  return concat(reinterpret_cast<const char*>(getauxval(AT_PLATFORM)), " features ",
                hex(getauxval(AT_HWCAP)), ' ', hex(getauxval(AT_HWCAP2)));
}

#endif

}  // namespace

std::string native_cpu() {
  // Asked once: in a virtual machine each cpuid is a trap.
  static const std::string* const text = new std::string(describe());
  return *text;
}

std::string missing_feature([[maybe_unused]] std::string_view features) {
#ifdef __x86_64__
#define FEATURE(name) {name, __builtin_cpu_supports(name) != 0}
  const std::pair<std::string_view, bool> known[] = {
      FEATURE("sse4.2"),   FEATURE("sse4a"),      FEATURE("popcnt"),     FEATURE("avx"),
      FEATURE("avx2"),     FEATURE("bmi2"),       FEATURE("fma"),        FEATURE("fma4"),
      FEATURE("gfni"),     FEATURE("avx512f"),    FEATURE("avx512bw"),   FEATURE("avx512dq"),
      FEATURE("avx512vl"), FEATURE("avx512vbmi"), FEATURE("avx512vnni"), FEATURE("avx512bf16")};
#undef FEATURE
  for (const std::string& feature : split(features, " ")) {
    if (std::ranges::count(known, std::pair<std::string_view, bool>(feature, true)) == 0)
      return feature;
  }
#endif
  return "";
}

std::vector<std::string> portable_levels() {
  std::vector<std::string> levels;
#ifdef __x86_64__
  constexpr std::pair<const char*, const char*> needs[] = {
      {"x86-64-v4", "avx512f avx512bw avx512dq avx512vl"},
      {"x86-64-v3", "avx2 bmi2 fma"},
      {"x86-64-v2", "sse4.2 popcnt"}};
  for (const auto& [level, features] : needs) {
    if (missing_feature(features).empty()) levels.emplace_back(level);
  }
#endif
  return levels;
}

}  // namespace kokkos_jit::jit
