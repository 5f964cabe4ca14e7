// `opt=` and KOKKOS_JIT_OPT, normalised in this one place.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kokkos_jit::jit {

struct KernelOptions {
  enum class IndexMode { automatic, int32, int64 };
  enum class Checks { off, basic, max };
  enum class Fusing { off, on, automatic };
  enum class Headers { automatic, full };

  // Takes in text such as "advanced, par-tile=32x4x4, errctl=basic". A mode or passes replace the
  // present ones; options that it does not name stay. Throws std::invalid_argument.
  void apply(std::string_view text);
  // Everything, in one spelling.
  std::string text() const;

  int block_levels() const { return blocklevels.value_or(blocking ? 1 : 0); }

  bool debug = false;  // the mode noop
  // The passes.
  bool reorder = true;
  bool blocking = true;
  bool simd = true;
  bool noalias = true;
  bool narrow = true;
  bool specialize = true;

  std::vector<int> tile;  // fastest dimension first; empty for our choice
  std::optional<int> blocklevels;
  bool linearize = false;
  IndexMode index_mode = IndexMode::automatic;
  Checks errctl = Checks::off;
  // If set, the arguments that fit on the device; the other host Views are streamed through it.
  std::optional<std::vector<std::string>> gpu_fit;
  int gpu_halo = 0;
  int gpu_slab_mib = 64;
  bool fast_math = false;
  Fusing fma = Fusing::automatic;
  bool jam = true;
  Headers headers = Headers::automatic;
};

}  // namespace kokkos_jit::jit
