#include "jit/order.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "jit/cpu.hpp"
#include "jit/installation.hpp"
#include "kokkos_jit/abi.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

std::string find_program(const std::string& name, const std::string& path) {
  if (name.starts_with('/')) return name;
  for (const std::string& folder : split(path, ":")) {
    std::string candidate = concat(folder, '/', name);
    if (folder.starts_with('/') && access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return name;
}

}  // namespace

Order Order::decode(const cache::Fields& fields) {
  using cache::Fields;
  return {Request::decode(Fields::decode(fields["request"])),
          std::make_shared<const Settings>(Settings::decode(Fields::decode(fields["settings"]))),
          Environment::now()};
}

cache::Fields Order::encode() const {
  cache::Fields fields;
  fields.add("request", request.encode().encode());
  fields.add("settings", settings->encode().encode());
  return fields;
}

cache::Fields Order::key_parts() const {
  cache::Fields parts;
  parts.add("kokkos-jit", concat(build.version, " (ABI ", abi::version, ", entry format ",
                                 cache::entry_version, ", headers ", build.headers_digest, ')'));
  parts.add("Kokkos", concat(build.kokkos_version, " (configuration ", build.kokkos_digest, ')'));
  Request portable = request;
  portable.gpu.clear();
  std::ranges::fill(portable.include_dirs, "");
  parts.add("source", cache::Digest::of(portable.encode().encode()).hex());
  if (request.product == Product::interface) {
    parts.add("CPU", std::string(build.processor));
  } else if (request.gpu.empty()) {
    parts.add("CPU", settings->cpu().empty() ? native_cpu() : settings->cpu());
  } else {
    // The host side of device code is built for the plain architecture.
    parts.add("CPU", std::string(build.processor));
    parts.add("GPU", request.gpu);
  }
  for (const Setting& setting : setting_table()) {
    if (setting.in_key) {
      parts.add(concat(setting_prefix, setting.name), (*settings)[setting.name].text);
    }
  }
  return parts;
}

cache::Key Order::key() const {
  const cache::Key portable = cache::make_key(request.name, key_parts());
  return request.include_dirs.empty()
             ? portable
             : cache::sibling_key(portable, join(request.include_dirs, ":"));
}

Places Order::places() const {
  const std::string& chosen = (*settings)["CXX"].text;
  Places places = {
      {place::package, package_folder()},
      {place::kokkos_headers, installed(build.kokkos_include)},
      {place::kokkos_libraries, folder_of(installed(build.kokkos_library))},
      {place::compiler,
       chosen.empty() ? std::string(build.compiler) : find_program(chosen, environment["PATH"])},
      {place::clang, std::string(build.clang_library)},
      {place::nvcc, std::string(build.nvcc)},
  };
  for (size_t i = 0; i < request.include_dirs.size(); ++i)
    places[concat(place::include, i)] = request.include_dirs[i];
  for (size_t i = 0; i < request.libraries.size(); ++i) {
    if (request.libraries[i].starts_with('/'))
      places[concat(place::library, i)] = folder_of(request.libraries[i]);
  }
  return places;
}

std::string resolve(const Places& places, const std::string& path) {
  const size_t end = std::min(path.find('/'), path.size());
  const auto found = places.find(path.substr(0, end));
  return found == places.end() ? path : found->second + path.substr(end);
}

std::string resolve_all(const Places& places, std::string text) {
  for (const auto& [name, target] : places)
    text = replace_all(std::move(text), concat(name, '/'), concat(target, '/'));
  return text;
}

}  // namespace kokkos_jit::jit
