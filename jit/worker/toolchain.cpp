#include "jit/worker/toolchain.hpp"

#include <algorithm>
#include <filesystem>

#include "jit/installation.hpp"
#include "jit/worker/scratch.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

Command operator+(Command left, const Command& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Command common_flags() {
  return {"-std=c++20",
          "-O2",
          "-w",
          concat("-I", Scratch::prefix, place::package, "/include"),
          "-MD",
          "-MF",
          dependency_file,
          "-o",
          product_file};
}

Command host_flags(const Order& order) {
  const std::string cpu = order.settings->cpu();
  const char* option = build.processor == "x86_64" ? "-march=" : "-mcpu=";
  return common_flags() +
         Command{"-fPIC", "-fvisibility=hidden", option + (cpu.empty() ? "native" : cpu)} +
         order.settings->flags();
}

Toolchain clang(const Order& order) {
  Command driver = {package_folder() + "/kokkos-jit-clang"};
  if (!build.gcc_folder.empty()) driver.push_back(concat("--gcc-install-dir=", build.gcc_folder));
  driver = driver + host_flags(order);
  return {
      {place::clang},
      // The inputs of the precompiled header have been checked by their bytes; clang would refuse
      // it for a changed time alone.
      driver + Command{"-include-pch", precompiled_file, "-Xclang", "-fno-validate-pch", "-shared",
                       source_file},
      driver + Command{"-fpch-instantiate-templates", "-c", "-x", "c++-header", prelude_file},
  };
}

Toolchain host_compiler(const Order& order, const Places& places) {
  return {{place::compiler},
          Command{places.at(place::compiler)} + host_flags(order) +
              Command{"-include", prelude_file, "-shared", source_file},
          {}};
}

Toolchain nvcc(const Order& order, const Places& places) {
  const std::string runtime = std::filesystem::path(build.cuda_runtime).parent_path();
  return {{place::nvcc, place::compiler},
          Command{places.at(place::nvcc), "-ccbin", places.at(place::compiler)} + common_flags() +
              Command{"-forward-unknown-to-host-compiler", "-fPIC", "-fvisibility=hidden",
                      "--expt-relaxed-constexpr", "-gencode",
                      concat("arch=", replace_all(order.request.gpu, "sm_", "compute_"),
                             ",code=", order.request.gpu)} +
              order.settings->flags() +
              Command{"-include", prelude_file, "-shared", "-cudart", "shared", "-L" + runtime,
                      "-x", "cu", source_file},
          {}};
}

}  // namespace

std::vector<Toolchain> toolchains(const Order& order, const Places& places) {
  if (!order.request.gpu.empty()) return {nvcc(order, places)};
  if (build.clang_library.empty() || !(*order.settings)["CXX"].text.empty()) {
    return {host_compiler(order, places)};
  }
  return {clang(order), host_compiler(order, places)};
}

std::set<std::string> read_dependencies(const std::string& rule) {
  std::vector<std::string> files(1);
  for (size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const std::string_view rest = std::string_view(rule).substr(i);
    if (rest.starts_with("\\ ") || rest.starts_with("\\#") || rest.starts_with("$$")) {
      files.back() += rule[++i];
    } else if (rest.starts_with("\\\n") || rest[0] == ' ' || rest[0] == '\n') {
      files.emplace_back();
    } else {
      files.back() += rule[i];
    }
  }
  for (std::string& file : files) {
    if (file.starts_with(Scratch::prefix)) file.erase(0, Scratch::prefix.size());
    if (file.starts_with("./")) file.erase(0, 2);
  }
  std::set<std::string> unique(files.begin(), files.end());
  for (const char* own : {"", source_file, prelude_file, precompiled_file}) unique.erase(own);
  return unique;
}

}  // namespace kokkos_jit::jit
