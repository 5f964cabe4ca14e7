#include "jit/request.hpp"

namespace kokkos_jit::jit {

Request Request::decode(const cache::Fields& fields) {
  return {fields["name"], fields["prelude"], fields["source"], fields["gpu"]};
}

cache::Fields Request::encode() const {
  cache::Fields fields;
  fields.add("name", name);
  fields.add("prelude", prelude);
  fields.add("source", source);
  fields.add("gpu", gpu);
  return fields;
}

}  // namespace kokkos_jit::jit
