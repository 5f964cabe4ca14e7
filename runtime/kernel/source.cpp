#include "runtime/kernel/source.hpp"

#include "jit/installation.hpp"
#include "runtime/kernel/diagnostics.hpp"
#include "runtime/shims.hpp"
#include "support/file.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

bool has_only(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           others.find(static_cast<char>(letter)) != std::string_view::npos;
  });
}

std::string as_literal(const std::string& text) {
  return replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n");
}

Overload decode_overload(const cache::Fields& fields) {
  Overload overload = {
      fields["name"],           fields["result"], fields["doc"], {}, !fields["variadic"].empty(),
      !fields["member"].empty()};
  for (const std::string& bytes : fields.all("parameter")) {
    const auto about = cache::Fields::decode(bytes);
    overload.parameters.push_back(
        {about["name"], about["type"], about["default"], !about["fixed"].empty()});
  }
  return overload;
}

}  // namespace

void Source::check() const {
  for (const auto& [name, value] : defines) {
    if (!has_only(name, "_(), ") || value.find_first_of("\r\n") != std::string::npos ||
        value.ends_with('\\')) {
      throw std::invalid_argument(
          concat("cannot define '", name, "': a macro has a name and a value of one line"));
    }
  }
  for (const std::string& library : libraries) {
    if (!has_only(name_of(library), "_.+-")) {
      throw std::invalid_argument(concat("'", library, "' is not a library's name or path"));
    }
  }
}

bool Source::may_be_lean() const {
  // Lean builds have neither these macros nor OpenMP.
  constexpr std::string_view lacking[] = {"_OPENMP", "KOKKOS_COMPILER_", "KOKKOS_ACTIVE_",
                                          "omp atomic", "omp critical"};
  return std::ranges::none_of(lacking, [&](std::string_view start) {
    for (size_t at = text.find(start); at != std::string::npos; at = text.find(start, at + 1)) {
      if (at == 0 || !has_only(std::string_view(text).substr(at - 1, 1), "_")) return true;
    }
    return false;
  });
}

jit::Request Source::request(std::string name) const {
  jit::Request request;
  request.name = std::move(name);
  request.include_dirs = include_dirs;
  request.libraries = libraries;
  request.style = {options.debug, !options.simd, options.fast_math,
                   options.errctl != jit::KernelOptions::Checks::off};
  return request;
}

std::string Source::framed(const std::string& code) const {
  std::string head;
  for (const auto& [name, value] : defines) head += concat("#define ", name, ' ', value, '\n');
  const std::string place = file.empty() ? shown_name() : concat(jit::place::include, "0/", file);
  return concat(head, "#line 1 \"", as_literal(place), "\"\n", code, "\n\n#line 1 \"",
                generated_file, "\"\n");
}

std::string Source::shown_name() const {
  return file.empty() ? "<source>" : concat(include_dirs[0], '/', file);
}

void Source::read_interface(const jit::Interrupt& interrupt) {
  if (jit::build.clang_library.empty()) return;
  // Clang has the last word only where it could also be the compiler.
  const bool is_judge = jit::build.nvcc.empty() && (*jit::settings())["CXX"].text.empty();
  jit::Request wanted = request(concat("the interface of ", file.empty() ? "a source" : file));
  wanted.product = jit::Product::interface;
  wanted.libraries.clear();
  wanted.attempts = {
      {jit::Needs::lean, "kokkos_jit/kernel/lean.hpp", framed(text)},
      is_judge
          ? jit::Attempt{jit::Needs::kokkos_headers, "kokkos_jit/kernel/full.hpp", framed(text)}
          : jit::Attempt{jit::Needs::lean_skim, "kokkos_jit/kernel/lean.hpp", framed(text)}};
  if (is_judge && !may_be_lean()) wanted.attempts.erase(wanted.attempts.begin());
  const auto shim = jit::demand(std::move(wanted));
  try {
    wait_for(shim, interrupt);
  } catch (const jit::Rejected& error) {
    if (is_judge) throw SourceError(error.what(), *this, "");
    return;
  } catch (const jit::NoCompiler& error) {
    return log::info(error.what());
  }
  const auto interface = cache::Fields::decode(shim->details()["product"]);
  for (const std::string& bytes : interface.all("function"))
    overloads.push_back(decode_overload(cache::Fields::decode(bytes)));
  lists_every_function = interface["partial"].empty() && (is_judge || may_be_lean());
}

}  // namespace kokkos_jit::kernel
