// What an entry was compiled from: the compiler, every header that it read, and its environment.
//
// An entry counts as a hit only while they are unchanged. A file of the installation that is absent
// does not count as changed, so a node without compiler or headers runs what others compiled.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "cache/fields.hpp"
#include "cache/store.hpp"
#include "jit/order.hpp"

namespace kokkos_jit::jit {

enum class Use {
  brought_in,  // read on behalf of Kokkos, the standard library or us
  named,       // read because the user's code asked for it
  tried,       // it matters only whether it is there
};

// Whether it lies outside the folders of the system and the compilers.
bool belongs_to_user(const Places& places, const std::string& path);

// `path` may start with the name of a place. False if the file was written after `since` (in
// nanoseconds), when the compiler may have read other bytes than the ones recorded.
bool record_input(cache::Fields& entry, const Places& places, const std::string& path, Use use,
                  int64_t since);

// An environment variable that the compiler reads.
void record_variable(cache::Fields& entry, const Order& order, const std::string& name);

// Whether an `input` field is of a file that the user's code asked for.
bool is_chosen_input(const std::string& record);
// Of those inputs.
std::string users_inputs_digest(const cache::Fields& entry);
std::string input_path(const std::string& record);

// The versions of the user's files that one source has been compiled with so far.
class InputVersions {
 public:
  // Takes in those of `entry`. If one differs from what was seen, gives its path and takes in none.
  std::optional<std::string> admit(const cache::Fields& entry);

 private:
  std::map<std::string, std::string> digests_;
};

// The entry for `order` from the first layer where it is intact and its inputs are unchanged, or
// else such a sibling from other include folders. `stale` receives the reason why one was passed
// over.
std::optional<cache::Fields> find_current(cache::Store& store, const Order& order,
                                          std::string* stale = nullptr);

}  // namespace kokkos_jit::jit
