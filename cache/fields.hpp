// An ordered list of named byte strings: the body of a cache entry, and what a process and its
// worker say to each other.
//
//   fields := (text text)*          name, then value; a name may repeat
//   text   := size:u64 byte{size}
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kokkos_jit::cache {

// Bytes that are not what a writer of ours wrote.
struct Damaged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Fields {
 public:
  using Field = std::pair<std::string, std::string>;

  static Fields decode(std::string_view bytes);
  std::string encode() const;

  void add(std::string name, std::string value) {
    fields_.emplace_back(std::move(name), std::move(value));
  }
  void add_all(const std::string& name, const std::vector<std::string>& values);

  // The first value of that name, or an empty string.
  const std::string& operator[](std::string_view name) const;
  std::vector<std::string> all(std::string_view name) const;

  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

 private:
  std::vector<Field> fields_;
};

}  // namespace kokkos_jit::cache
