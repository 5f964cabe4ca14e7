// Finding an order in the cache, and saying why it is not there.
#pragma once

#include <optional>
#include <string>

#include "cache/store.hpp"
#include "jit/order.hpp"

namespace kokkos_jit::jit {

// The entry for this very chip, or else one built for a portable level that this chip has.
std::optional<cache::Fields> find_runnable(cache::Store& store, const Order& order,
                                           std::string& stale);

// The parts of the key in which the nearest entry of the same name differs; empty if there is none.
std::string nearest_difference(cache::Store& store, const Order& order);

}  // namespace kokkos_jit::jit
