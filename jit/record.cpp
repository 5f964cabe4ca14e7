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
  for (std::string_view rest = bytes; !rest.empty();) {
    const std::string_view sealed = rest.substr(0, cache::sealed_size(rest));
    try {
      if (seen.insert(sealed).second)
        requests.push_back(Request::decode(cache::unseal({}, sealed)));
    } catch (const cache::Damaged& damage) {
      throw cache::Damaged(
          concat(path, " is not a whole record of KOKKOS_JIT_RECORD: ", damage.what()));
    }
    rest.remove_prefix(sealed.size());
  }
  return requests;
}

}  // namespace kokkos_jit::jit
