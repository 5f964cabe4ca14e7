#include "python/cache.hpp"

#include "cache/upkeep.hpp"
#include "jit/record.hpp"
#include "jit/sharing.hpp"
#include "python/enums.hpp"
#include "runtime/device.hpp"
#include "runtime/shims.hpp"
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

// A function that waits for the shim and gives its name.
py::object start_building(jit::Request request) {
  const auto shim = jit::build_only(std::move(request));
  return py::cpp_function([shim] {
    const Unlocked unlocked;
    jit::wait(shim, check_interrupts);
    return shim->name();
  });
}

py::object precompile_view(const py::object& dtype, int64_t rank, const py::object& layout,
                           const py::object& space, const py::object& trait) {
  check_rank(rank);
  ViewType type = {to_enum<DType>(dtype), to_enum<Space>(space),      Layout::right,
                   to_enum<Trait>(trait), static_cast<uint8_t>(rank), false};
  type.layout = layout.is_none() ? preferred_layout(type.space) : to_enum<Layout>(layout);
  require_available(type.space);
  return start_building(shim_request(type));
}

py::list precompile_record(const std::string& path) {
  py::list waits;
  for (jit::Request& request : jit::read_record(path)) {
    if (!request.gpu.empty() && !jit::settings()->gpu().empty()) request.gpu = target_gpu();
    waits.append(start_building(std::move(request)));
  }
  return waits;
}

py::list list_unfinished(bool hold) {
  py::list encoded;
  for (const jit::Request& request : jit::unfinished_requests(hold))
    encoded.append(py::bytes(request.encode().encode()));
  return encoded;
}

py::bytes pack_requests(const py::list& encoded) {
  std::vector<jit::Request> wanted;
  for (const py::handle bytes : encoded)
    wanted.push_back(jit::Request::decode(cache::Fields::decode(bytes.cast<std::string>())));
  return [&] {
    const Unlocked unlocked;
    return jit::pack_for_sharing(std::move(wanted), check_interrupts);
  }();
}

// Equal on two ranks if one's code serves the other.
std::string chip() {
  jit::Order order = {{}, jit::settings()};
  return cache::Digest::of(order.key_parts().encode() + (device::is_built() ? target_gpu() : ""))
      .hex();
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
  module.def("_unfinished_requests", list_unfinished, "hold"_a);
  module.def("_pack_for_sharing", pack_requests);
  module.def("_receive_shared", jit::receive_shared);
  module.def("_chip", chip);
  module.def("_precompile_view", precompile_view);
  module.def("_precompile_record", precompile_record);
}

}  // namespace kokkos_jit::python
