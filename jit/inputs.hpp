// What an entry was compiled from: the compiler, every header that it read, and its environment.
//
// An entry counts as a hit only while they are unchanged. A file of the installation that is absent
// does not count as changed, so a node without compiler or headers runs what others compiled.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cache/fields.hpp"
#include "cache/store.hpp"
#include "jit/order.hpp"

namespace kokkos_jit::jit {

// `path` may start with the name of a place. False if the file was written after `since` (in
// nanoseconds), when the compiler may have read other bytes than the ones recorded.
bool record_input(cache::Fields& entry, const Places& places, const std::string& path,
                  int64_t since);

// An environment variable that the compiler reads.
void record_variable(cache::Fields& entry, const Order& order, const std::string& name);

// Of the inputs that are the user's own.
std::string users_inputs_digest(const cache::Fields& entry);
std::string input_path(const std::string& record);

// The entry for `order` from the first layer where it is intact and its inputs are unchanged, or
// else such a sibling from other include folders. `stale` receives the reason why one was passed
// over.
std::optional<cache::Fields> find_current(cache::Store& store, const Order& order,
                                          std::string* stale = nullptr);

}  // namespace kokkos_jit::jit
