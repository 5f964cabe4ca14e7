#include "support/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <system_error>

#include "support/text.hpp"

namespace kokkos_jit {
namespace {

template <class Call>
size_t retry(const std::string& what, Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) return static_cast<size_t>(result);
    if (errno != EINTR) throw_errno(what);
  }
}

// Ranks on different nodes can share a pid, a host name and a seed, so the kernel chooses.
uint64_t random_token() {
  uint64_t token = 0;
  retry("getrandom", [&] { return getrandom(&token, sizeof token, 0); });
  return token;
}

}  // namespace

void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

File::File(int descriptor) : descriptor_(descriptor) {
  if (descriptor < 0 || descriptor > STDERR_FILENO) return;
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (moved >= 0) ::close(std::exchange(descriptor_, moved));
}

File::File(const std::string& path, int flags)
    : File(static_cast<int>(
          retry(path, [&] { return open(path.c_str(), flags | O_CLOEXEC, 0666); }))) {}

File File::in_memory(const char* name, std::string_view bytes) {
  File file(memfd_create(name, MFD_CLOEXEC));
  if (!file) throw_errno("memfd_create");
  file.write(bytes);
  lseek(file.descriptor_, 0, SEEK_SET);
  return file;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool File::read_more(std::string& bytes, size_t limit) const {
  const size_t had = bytes.size();
  bytes.resize(had + limit);
  bytes.resize(had + retry("read", [&] { return read(descriptor_, &bytes[had], limit); }));
  return bytes.size() > had;
}

std::string File::read_all() const {
  std::string bytes;
  while (read_more(bytes)) {
  }
  return bytes;
}

std::string File::read_at(size_t offset, size_t size) const {
  std::string bytes(size, '\0');
  size_t done = 0;
  while (done < size) {
    const size_t got = retry("read", [&] {
      return pread(descriptor_, &bytes[done], size - done, static_cast<off_t>(offset + done));
    });
    if (got == 0) break;
    done += got;
  }
  bytes.resize(done);
  return bytes;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    bytes.remove_prefix(
        retry("write", [&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
  }
}

size_t File::size() const {
  struct stat status = {};
  retry("fstat", [&] { return fstat(descriptor_, &status); });
  return static_cast<size_t>(status.st_size);
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) throw_errno("close");
}

std::string folder_of(std::string_view path) {
  return std::string(path.substr(0, std::max<size_t>(path.rfind('/'), 1)));
}
std::string name_of(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

std::string read_file(const std::string& path) { return File(path, O_RDONLY).read_all(); }

std::string read_file_unnoticed(const std::string& path) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOATIME));
  return file ? file.read_all() : read_file(path);
}

void write_file(const std::string& path, std::string_view bytes) {
  File file(path, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(bytes);
  file.close();
}

AtomicFile::AtomicFile(std::string path)
    : path_(std::move(path)), temporary_(concat(path_, '.', random_token(), temporary_suffix)) {
  try {
    file_ = File(temporary_, O_WRONLY | O_CREAT | O_EXCL);
  } catch (const std::system_error& error) {
    // The temporary name would mean nothing to the reader.
    throw std::system_error(error.code(), path_);
  }
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::commit() {
  file_.close();
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) throw_errno(path_);
  temporary_.clear();
}

}  // namespace kokkos_jit
