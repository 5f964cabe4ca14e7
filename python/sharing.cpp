#include "python/sharing.hpp"

#include "jit/sharing.hpp"
#include "runtime/device.hpp"
#include "runtime/shims.hpp"

namespace kokkos_jit::python {
namespace {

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
  jit::Order order = {{}, jit::settings(), Environment::now()};
  return cache::Digest::of(order.key_parts().encode() + (device::is_built() ? target_gpu() : ""))
      .hex();
}

}  // namespace

void define_sharing(py::module_& module) {
  module.def("_unfinished_requests", list_unfinished, py::arg("hold"));
  module.def("_pack_for_sharing", pack_requests);
  module.def("_receive_shared", jit::receive_shared);
  module.def("_chip", chip);
}

}  // namespace kokkos_jit::python
