#include "jit/worker/toolchain.hpp"

#include <algorithm>

#include "jit/clang/specialize.hpp"
#include "jit/installation.hpp"
#include "jit/worker/scratch.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

Command operator+(Command left, const Command& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Command only_if(bool wanted, const Command& words) { return wanted ? words : Command(); }

// A function that runs off its end crashes the process. With -w, compilers would ignore this too.
constexpr const char* missing_return = "-Werror=return-type";

class Commands {
 public:
  Commands(const Order& order, const Attempt& attempt, const Places& places)
      : order_(order), request_(order.request), places_(places), needs_(attempt.needs) {}

  Toolchain clang() const {
    const Command front = clang_driver() + language() + code_for_clang() + openmp_for_clang() +
                          order_.settings->flags();
    // The inputs of the precompiled header have been checked by their bytes; clang would refuse it
    // for a changed time alone.
    const Command parse = front + user_headers() +
                          Command{"-include-pch",      precompiled_file,      "-Xclang",
                                  "-fno-validate-pch", "-fno-spell-checking", source_file} +
                          warnings() + fusing_for_clang();
    Toolchain toolchain = described("clang", {place::clang});
    // With the headers' times in it, it would forget their `#pragma once` after a reinstallation.
    toolchain.precompile = front +
                           Command{"-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"} +
                           Command{"-c", "-x", "c++-header", prelude_file, "-o", product_file};
    if (request_.product == Product::interface) {
      toolchain.compile = parse + Command{"-fsyntax-only", "-fparse-all-comments",
                                          needs_ == Needs::lean_skim ? "--skim" : "--describe"};
    } else if (request_.facts.empty()) {
      toolchain.compile = parse + linking() + clang_linking();
    } else {
      toolchain.compile = parse + Command{"-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
                                          "-o", bitcode_file, "--then"} +
                          lowering();
      toolchain.keeps_bitcode = toolchain.settles_rounding = true;
    }
    return toolchain;
  }

  Toolchain clang_from_bitcode() const {
    Toolchain toolchain = described("LLVM from bitcode", {place::clang});
    toolchain.compile = Command{clang_driver()[0]} + lowering();
    toolchain.settles_rounding = true;
    return toolchain;
  }

  Toolchain host_compiler() const {
    Toolchain toolchain = described(name_of(places_.at(place::compiler)), {place::compiler});
    toolchain.compile = Command{places_.at(place::compiler)} + whole_command() + linking();
    toolchain.definitions = facts_as_macro();
    return toolchain;
  }

  Toolchain nvcc() const {
    const std::string& gpu = request_.gpu;
    // A call from device code to a host function would otherwise compile, and do nothing.
    const Command target =
        gpu.empty() ? Command{concat("-arch=", build.kokkos_gpu)}
                    : Command{"-Werror", "cross-execution-space-call", "-gencode",
                              concat("arch=", replace_all(gpu, "sm_", "compute_"), ",code=", gpu)};
    Toolchain toolchain = described("nvcc", {place::nvcc, place::compiler});
    toolchain.compile = Command{places_.at(place::nvcc),
                                "-ccbin",
                                places_.at(place::compiler),
                                "-forward-unknown-to-host-compiler",
                                "--expt-relaxed-constexpr",
                                "--extended-lambda",
                                "-x",
                                "cu"} +
                        target + only_if(request_.style.fast_math, {"--use_fast_math"}) +
                        only_if(request_.style.debug, {"-lineinfo", "-Xptxas", "-O0"}) +
                        only_if(!may_fuse_freely(), {"--fmad=false"}) +
                        only_if(!gpu.empty() && request_.style.has_variants, {"--keep"}) +
                        whole_command() + linking() +
                        Command{"-cudart", "shared", "-L" + folder_of(build.cuda_runtime)};
    // nvcc has a -Werror of its own.
    toolchain.compile.insert(std::ranges::find(toolchain.compile, missing_return), "-Xcompiler");
    toolchain.variables = toolchain.variables + Command{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};
    toolchain.definitions = facts_as_macro();
    return toolchain;
  }

 private:
  bool uses_kokkos() const { return needs_ >= Needs::kokkos_headers; }

  Toolchain described(const std::string& compiler, std::vector<std::string> inputs) const {
    constexpr const char* against[] = {"",
                                       "",
                                       ", lean headers",
                                       ", lean headers",
                                       ", Kokkos's headers",
                                       ", Kokkos's headers and runtime"};
    // View shims hold no code of the user's, and a site's layer must serve whatever modules are
    // loaded.
    const Command variables = only_if(needs_ != Needs::nothing, {"CPATH", "CPLUS_INCLUDE_PATH"}) +
                              only_if(!request_.libraries.empty(), {"LIBRARY_PATH"});
    return {compiler + against[static_cast<int>(needs_)],
            std::move(inputs),
            {},
            {},
            {},
            false,
            false,
            variables};
  }

  static std::string in_scratch(const std::string& path) { return concat(Scratch::prefix, path); }

  Command language() const {
    const std::string ours = in_scratch(concat(place::package, "/include"));
    return Command{"-std=c++20", "-MD", "-MF", dependency_file} +
           only_if(needs_ == Needs::lean || needs_ == Needs::lean_skim,
                   {"-I" + ours + "/kokkos_jit/lean"}) +
           only_if(needs_ >= Needs::lean, {"-I" + ours + "/kokkos_jit/libc"}) +
           Command{"-I" + ours} +
           only_if(needs_ != Needs::nothing, {"-I" + in_scratch(place::kokkos_headers)}) +
           only_if(uses_kokkos() && request_.style.check_bounds,
                   {"-DKOKKOS_ENABLE_DEBUG_BOUNDS_CHECK"});
  }

  Command user_headers() const {
    Command flags;
    for (size_t i = 0; i < request_.include_dirs.size(); ++i)
      flags.push_back("-I" + in_scratch(concat(place::include, i)));
    return flags;
  }

  // -ffast-math itself would link code that changes how the whole process treats subnormals.
  Command code() const {
    const Style& style = request_.style;
    const std::string cpu = order_.settings->cpu();
    const char* option = build.processor == "x86_64" ? "-march=" : "-mcpu=";
    return Command{missing_return,        "-fPIC",
                   "-fvisibility=hidden", "-fno-math-errno",
                   "-ffunction-sections", "-fdata-sections"} +
           (style.debug ? Command{"-O0", "-g"}
                        : Command{needs_ == Needs::nothing ? "-O2" : "-O3"}) +
           only_if(request_.gpu.empty(), {option + (cpu.empty() ? "native" : cpu)}) +
           only_if(style.scalar, {"-fno-tree-vectorize", "-fno-tree-slp-vectorize"}) +
           only_if(style.fast_math, {"-fassociative-math", "-freciprocal-math", "-fno-signed-zeros",
                                     "-fno-trapping-math"});
  }

  // GCC and nvcc fuse a multiplication with whatever addition their optimisers bring next to it,
  // which differs between a kernel and its variant.
  bool may_fuse_freely() const {
    const Style& style = request_.style;
    return !style.never_fuses && (style.always_fuses || style.fast_math || !style.has_variants);
  }

  // Clang fuses within an expression, and so alike in every build. With CUDA, nvcc compiles the
  // same kernel if it needs Kokkos's own headers, and the two must agree.
  Command fusing_for_clang() const {
    const Style& style = request_.style;
    if (style.never_fuses || (!build.nvcc.empty() && !may_fuse_freely()))
      return {"-ffp-contract=off"};
    return {style.fast_math ? "-ffp-contract=fast" : "-ffp-contract=on"};
  }

  // Those that output.hpp passes on.
  Command warnings() const {
    return only_if(!request_.users_text.empty(), {"-Wuninitialized", "-Wunused-value"}) +
           only_if(request_.style.reports_truncation, {"-Wfloat-conversion"});
  }

  // LLVM's gathers and scatters run up to four times slower than the scalar code that they replace.
  Command code_for_clang() const {
    const bool is_x86 = build.processor == "x86_64";
    return code() + only_if(is_x86, {"-mno-gather", "-mno-scatter"}) +
           only_if(is_x86 && request_.style.fast_math, {"-fveclib=libmvec"}) +
           Command{"-Wno-pass-failed"};
  }

  Command whole_command() const {
    // A body must be inlined for its loop to be vectorised. GCC's `flatten` would do that too, but
    // follows every call below it, which in a large library never ends.
    const bool inlines = request_.style.has_variants && build.compiler_id == "GNU";
    return language() + code() + warnings() + only_if(!may_fuse_freely(), {"-ffp-contract=off"}) +
           only_if(inlines, {"-finline-limit=1000"}) +
           only_if(uses_kokkos(), {std::string(build.kokkos_flags)}) + order_.settings->flags() +
           user_headers() + Command{"-include", prelude_file, source_file};
  }

  // Functions bind within the shim, which keeps users' names and our own abort to it. Data does
  // not, so that Kokkos's statics stay shared.
  Command linking() const {
    Command flags = {"-shared", "-o", product_file};
    if (needs_ <= Needs::python) return flags;
    flags = flags + Command{"-Wl,--no-undefined", "-Wl,--gc-sections", "-Wl,-Bsymbolic-functions"} +
            only_if(uses_kokkos(),
                    {concat("-L", place::kokkos_libraries), "-lkokkoscontainers", "-lkokkoscore"});
    for (size_t i = 0; i < request_.libraries.size(); ++i) flags = flags + link_library(i);
    return flags;
  }

  Command link_library(size_t index) const {
    const std::string& library = request_.libraries[index];
    if (!library.starts_with('/')) return {"-l" + library};
    const std::string folder = concat(place::library, index);
    // An earlier library's folder may hold an archive of the same name.
    if (library.ends_with(".a"))
      return {"-L.", "-L" + folder, concat("-l:", folder, '/', name_of(library))};
    // The older kind of run path is searched before LD_LIBRARY_PATH.
    return {"-L" + folder, "-l:" + name_of(library), "-Wl,--disable-new-dtags"};
  }

  // Clang's own OpenMP runtime is not Kokkos's, so it is never linked: code with parallel regions
  // fails to link, and goes to the compiler that built Kokkos.
  Command openmp_for_clang() const { return only_if(has_openmp(), {"-Xclang", "-fopenmp"}); }
  Command clang_linking() const {
    Command flags = only_if(has_openmp(), {"-lgomp"});
    for (const std::string& folder : library_folders(request_))
      flags = flags + Command{"-Xlinker", "-rpath=" + folder};
    return flags;
  }
  bool has_openmp() const { return uses_kokkos() && build.kokkos_flags == "-fopenmp"; }

  static Command clang_driver() {
    return Command{package_folder() + "/kokkos-jit-clang"} +
           only_if(!build.gcc_folder.empty(), {concat("--gcc-install-dir=", build.gcc_folder)});
  }

  Command lowering() const {
    const Command driver = clang_driver();
    // LLVM would give a row of a few elements masked stores, which stall the next row's loads.
    // It would also unroll one of unknown length, such as a sparse matrix's, past its usual end.
    const Command short_rows = {"-mllvm", "-vectorizer-min-trip-count=0", "-mllvm",
                                "-unroll-runtime=false"};
    const Style& style = request_.style;
    return Command{"--specialize", bitcode_file, request_.facts, specialized_file} +
           only_if(style.has_variants && !style.fast_math, {"--same-bits"}) + Command{"--then"} +
           Command(driver.begin() + 1, driver.end()) + code_for_clang() + fusing_for_clang() +
           short_rows + only_if(style.jams, {"--jam", "-Rpass=loop-unroll-and-jam"}) +
           order_.settings->flags() + Command{specialized_file} + linking() + clang_linking();
  }

  std::string facts_as_macro() const {
    return request_.facts.empty()
               ? ""
               : concat("#define KOKKOS_JIT_FACTS ",
                        replace_all(request_.facts, "?", "abi::fact::unknown"), '\n');
  }

  const Order& order_;
  const Request& request_;
  const Places& places_;
  Needs needs_;
};

}  // namespace

std::vector<Toolchain> toolchains(const Order& order, const Attempt& attempt,
                                  const Places& places) {
  const Commands commands(order, attempt, places);
  const Request& request = order.request;
  if (request.product == Product::interface) return {commands.clang()};
  if (!request.bitcode.empty()) return {commands.clang_from_bitcode()};
  // Only nvcc can read the headers of a Kokkos with CUDA.
  if (!request.gpu.empty() || (attempt.needs >= Needs::kokkos_headers && !build.nvcc.empty()))
    return {commands.nvcc()};
  if (build.clang_library.empty() || !(*order.settings)["CXX"].text.empty() ||
      attempt.needs == Needs::kokkos_runtime || attempt.needs == Needs::python) {
    return {commands.host_compiler()};
  }
  return {commands.clang(), commands.host_compiler()};
}

bool another_compiler_may_succeed(const Outcome& failure) {
  return failure.kind == Outcome::Kind::absent ||
         failure.output.find(opens_regions) != std::string::npos ||
         failure.output.find("ld.lld: error") != std::string::npos;
}

std::vector<std::string> library_folders(const Request& request) {
  std::vector<std::string> folders;
  for (const std::string& library : request.libraries) {
    if (library.starts_with('/')) folders.push_back(folder_of(library));
  }
  return folders;
}

}  // namespace kokkos_jit::jit
