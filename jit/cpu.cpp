#include "jit/cpu.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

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

}  // namespace kokkos_jit::jit
