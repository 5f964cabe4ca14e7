#include "cache/fields.hpp"

#include <cstdint>
#include <cstring>

namespace kokkos_jit::cache {
namespace {

std::string_view take(std::string_view& bytes, uint64_t size) {
  if (size > bytes.size()) throw Damaged("a field runs past the end");
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

std::string take_text(std::string_view& bytes) {
  uint64_t size = 0;
  std::memcpy(&size, take(bytes, sizeof size).data(), sizeof size);
  return std::string(take(bytes, size));
}

void put_text(std::string& bytes, std::string_view text) {
  const uint64_t size = text.size();
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(text);
}

}  // namespace

Fields Fields::decode(std::string_view bytes) {
  Fields fields;
  while (!bytes.empty()) {
    std::string name = take_text(bytes);
    fields.add(std::move(name), take_text(bytes));
  }
  return fields;
}

std::string Fields::encode() const {
  std::string bytes;
  for (const auto& [name, value] : fields_) {
    put_text(bytes, name);
    put_text(bytes, value);
  }
  return bytes;
}

void Fields::add_all(const std::string& name, const std::vector<std::string>& values) {
  for (const std::string& value : values) add(name, value);
}

const std::string& Fields::operator[](std::string_view name) const {
  for (const Field& field : fields_) {
    if (field.first == name) return field.second;
  }
  // Never destroyed: a background thread may still ask during exit.
  static const std::string* const nothing = new std::string;
  return *nothing;
}

std::vector<std::string> Fields::all(std::string_view name) const {
  std::vector<std::string> values;
  for (const Field& field : fields_) {
    if (field.first == name) values.push_back(field.second);
  }
  return values;
}

}  // namespace kokkos_jit::cache
