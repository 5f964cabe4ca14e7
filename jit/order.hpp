// A request together with all that decides its result, and the key that follows from that.
//
// The key holds nothing that only a compiler can tell, so it is the same on a node with no
// compiler. The paths of include folders only tell siblings apart, so an entry is still found after
// a move. The compiler and the headers are checked apart: see inputs.hpp.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "cache/entry.hpp"
#include "jit/request.hpp"
#include "jit/settings.hpp"
#include "support/environment.hpp"

namespace kokkos_jit::jit {

// Names that stand for folders and programs. Compilers and cache entries see only the names, which
// keeps users' paths out of nvcc's shell and lets everything move.
using Places = std::map<std::string, std::string>;

namespace place {
inline constexpr const char* package = "kj-package";
inline constexpr const char* kokkos_headers = "kj-kokkos-headers";
inline constexpr const char* kokkos_libraries = "kj-kokkos-libraries";
// These two are followed by a number.
inline constexpr const char* include = "kj-include";
inline constexpr const char* library = "kj-library";
inline constexpr const char* compiler = "kj-compiler";
inline constexpr const char* clang = "kj-clang";
inline constexpr const char* nvcc = "kj-nvcc";
}  // namespace place

struct Order {
  Request request;
  std::shared_ptr<const Settings> settings;
  Environment environment;  // a worker inherits it

  static Order decode(const cache::Fields& fields);
  cache::Fields encode() const;

  cache::Fields key_parts() const;
  cache::Key key() const;
  Places places() const;
};

// `path` with its leading name of a place, if it has one, spelled out.
std::string resolve(const Places& places, const std::string& path);
// The same for every path in a compiler's message.
std::string resolve_all(const Places& places, std::string text);

}  // namespace kokkos_jit::jit
