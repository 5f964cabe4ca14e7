#include "support/environment.hpp"

#include <unistd.h>

#include "support/text.hpp"

namespace kokkos_jit {

Environment Environment::now() {
  Environment copy;
  for (char** at = environ; at != nullptr && *at != nullptr; ++at)
    copy.assignments_.emplace_back(*at);
  return copy;
}

std::string Environment::operator[](std::string_view name) const {
  const std::string start = concat(name, '=');
  for (const std::string& assignment : assignments_) {
    if (assignment.starts_with(start)) return assignment.substr(start.size());
  }
  return "";
}

std::vector<char*> Environment::pointers() const {
  std::vector<char*> all(assignments_.size() + 1);
  for (size_t i = 0; i < assignments_.size(); ++i)
    all[i] = const_cast<char*>(assignments_[i].c_str());
  return all;
}

}  // namespace kokkos_jit
