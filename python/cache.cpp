#include "python/cache.hpp"

#include "cache/upkeep.hpp"
#include "jit/queue.hpp"
#include "support/file.hpp"

namespace kokkos_jit::python {
namespace {

using namespace py::literals;

// Reading an entry would count as a use of it.
py::dict inspect(const cache::Stored& file, bool read) {
  py::dict about("key"_a = file.key.hex(), "path"_a = lenient_text(file.path),
                 "bytes"_a = file.size, "last_used"_a = file.last_used);
  if (!read) return about;
  try {
    const cache::Fields entry = cache::unseal(file.key, read_file_unnoticed(file.path));
    py::dict parts;
    for (const auto& [name, value] : cache::Fields::decode(entry["key"]))
      parts[lenient_text(name)] = lenient_text(value);
    about["name"] = lenient_text(entry["name"]);
    about["key_parts"] = parts;
  } catch (const std::runtime_error& error) {
    about["damage"] = lenient_text(error.what());
  }
  return about;
}

py::list list_entries(bool read) {
  py::list entries;
  for (const cache::Stored& file : cache::stored_in(jit::settings()->store().folder))
    entries.append(inspect(file, read));
  return entries;
}

py::tuple prune_folder(bool everything) {
  const auto settings = jit::settings();
  const cache::Removed removed =
      cache::prune(settings->store().folder, everything ? 0 : settings->store().capacity);
  return py::make_tuple(removed.entries, removed.bytes);
}

}  // namespace

void define_cache(py::module_& module) {
  module.def("_cache_entries", list_entries);
  module.def("_prune", prune_folder);
  module.def("_export_bundle",
             [](const std::string& path) { return cache::export_bundle(*jit::store(), path); });
  module.def("_import_bundle", [](const std::string& path) {
    return cache::import_bundle(jit::settings()->store(), path);
  });
}

}  // namespace kokkos_jit::python
