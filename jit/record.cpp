#include "jit/record.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <set>

#include "cache/entry.hpp"
#include "support/file.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {

void append_to_record(const std::string& path, const Request& request) {
  try {
    File file(path, O_WRONLY | O_CREAT | O_APPEND);
    // Appending alone is not atomic across NFS clients.
    flock(file.descriptor(), LOCK_EX);
    file.write(cache::seal({}, request.encode()));
    // A child that was forked just now would keep the lock through its copy of the file.
    flock(file.descriptor(), LOCK_UN);
    file.close();
  } catch (const std::exception& error) {
    log::warning("record", concat("cannot write KOKKOS_JIT_RECORD: ", error.what()));
  }
}

std::vector<Request> read_record(const std::string& path) {
  const std::string bytes = read_file(path);
  std::set<std::string_view> seen;
  std::vector<Request> requests;
  std::string damage;
  const std::string_view magic(cache::entry_magic.data(), cache::entry_magic.size());
  for (size_t at = 0; at < bytes.size();) {
    const std::string_view rest = std::string_view(bytes).substr(at);
    const std::string_view sealed = rest.substr(0, cache::sealed_size(rest));
    try {
      if (!seen.contains(sealed)) requests.push_back(Request::decode(cache::unseal({}, sealed)));
      seen.insert(sealed);
      at += sealed.size();
    } catch (const cache::Damaged& error) {
      // A writer that was killed leaves part of an entry, and later runs append after that.
      if (damage.empty()) damage = error.what();
      at = bytes.find(magic, at + 1);
    }
  }
  if (damage.empty()) return requests;
  if (requests.empty())
    throw cache::Damaged(concat(path, " is not a record of KOKKOS_JIT_RECORD: ", damage));
  log::warning(path, concat("skipping a damaged request in ", path, ": ", damage));
  return requests;
}

}  // namespace kokkos_jit::jit
