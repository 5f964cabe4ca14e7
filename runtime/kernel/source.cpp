#include "runtime/kernel/source.hpp"

#include "jit/installation.hpp"
#include "jit/lean_check.hpp"
#include "jit/loader.hpp"
#include "runtime/kernel/diagnostics.hpp"
#include "runtime/kernel/recipe.hpp"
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
    overload.parameters.push_back({about["name"], about["type"], about["default"],
                                   about["expanded default"], !about["fixed"].empty()});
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
  if (const std::string replaced = jit::replaced_library(libraries); !replaced.empty()) {
    throw jit::CompileError(
        concat(replaced,
               " has been rebuilt, but this process has loaded the old one; restart Python, or "
               "give the new one another file name and soname"));
  }
}

bool Source::may_be_lean() const {
  return options.headers == jit::KernelOptions::Headers::automatic &&
         (is_built_in || jit::may_be_lean(framed()));
}

jit::Request Source::request(std::string name) const {
  jit::Request request;
  request.name = std::move(name);
  if (!is_built_in) request.users_text = framed();
  request.include_dirs = include_dirs;
  request.libraries = libraries;
  using Options = jit::KernelOptions;
  request.style = {.debug = options.debug,
                   .scalar = !options.simd,
                   .fast_math = options.fast_math,
                   .check_bounds = options.errctl != Options::Checks::off,
                   .jams = options.jam,
                   .always_fuses = options.fma == Options::Fusing::on,
                   .never_fuses = options.fma == Options::Fusing::off};
  request.recipe = recipe_of(*this);
  return request;
}

std::string Source::framed() const {
  std::string head;
  for (const auto& [name, value] : defines) head += concat("#define ", name, ' ', value, '\n');
  const std::string place = file.empty() ? shown_name() : concat(jit::place::include, "0/", file);
  return concat(head, "#line 1 \"", as_literal(place), "\"\n", text, "\n\n");
}

std::string Source::shown_name() const {
  return file.empty() ? "<source>" : concat(include_dirs[0], '/', file);
}

void Source::admit(const jit::Shim& shim) const {
  if (const auto changed = versions_.admit(shim.details())) {
    throw jit::CompileError(
        concat(jit::resolve(shim.order().places(), *changed), " has changed since ",
               file.empty() ? "the source" : file,
               " was first read, and its functions must all see one version; load it again"));
  }
}

std::vector<std::string> Source::unseen(std::vector<std::string> warnings) const {
  std::erase_if(warnings,
                [&](const std::string& text) { return !seen_warnings_.insert(text).second; });
  return warnings;
}

void Source::read_interface(const jit::Interrupt& interrupt) {
  if (jit::build.clang_library.empty() || is_built_in) return;
  // Clang has the last word only where it could also be the compiler.
  const bool is_judge = jit::build.nvcc.empty() && (*jit::settings())["CXX"].text.empty();
  jit::Request wanted = request(concat("the interface of ", file.empty() ? "a source" : file));
  wanted.product = jit::Product::interface;
  wanted.libraries.clear();
  if (may_be_lean()) wanted.attempts = {{jit::Needs::lean, "kokkos_jit/kernel/lean.hpp", framed()}};
  wanted.attempts.push_back(
      is_judge ? jit::Attempt{jit::Needs::kokkos_headers, "kokkos_jit/kernel/full.hpp", framed()}
               : jit::Attempt{jit::Needs::lean_skim, "kokkos_jit/kernel/lean.hpp", framed()});
  const auto shim = jit::demand(std::move(wanted));
  try {
    wait_for(shim, interrupt);
  } catch (const jit::Rejected& error) {
    if (is_judge) throw SourceError(error.what(), *this, "");
    return;
  } catch (const jit::NoCompiler& error) {
    return log::info(error.what());
  }
  admit(*shim);
  const auto interface = cache::Fields::decode(shim->details()["product"]);
  for (const std::string& bytes : interface.all("function"))
    overloads.push_back(decode_overload(cache::Fields::decode(bytes)));
  lists_every_function = interface["partial"].empty();
}

}  // namespace kokkos_jit::kernel
