// POSIX files with owners. Every failure is a std::system_error.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace kokkos_jit {

[[noreturn]] void throw_errno(const std::string& what);

class File {
 public:
  File() = default;
  // Moves a descriptor off 0, 1 and 2: a program that has closed a standard stream may still write
  // to it, or put another file there.
  explicit File(int descriptor);
  // Never inherited by child programs. A new file's mode follows the umask.
  File(const std::string& path, int flags);
  // An anonymous file that lives in memory, positioned at its start.
  static File in_memory(const char* name, std::string_view bytes = {});

  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File();

  int descriptor() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

  // One read of at most `limit` bytes onto the end of `bytes`; false at the end of the file.
  bool read_more(std::string& bytes, size_t limit = size_t{1} << 16) const;
  std::string read_all() const;
  // Shorter than `size` only where the file ends.
  std::string read_at(size_t offset, size_t size) const;
  void write(std::string_view bytes) const;
  size_t size() const;
  // Network file systems report a full disk only here.
  void close();

 private:
  int descriptor_ = -1;
};

// The two sides of a path's last slash.
std::string folder_of(std::string_view path);
std::string name_of(std::string_view path);

std::string read_file(const std::string& path);
// Leaves its access time alone, where the file is ours.
std::string read_file_unnoticed(const std::string& path);
void write_file(const std::string& path, std::string_view bytes);

// A file that appears under its name whole, at `commit`, or never.
class AtomicFile {
 public:
  static constexpr std::string_view temporary_suffix = ".tmp";

  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes) const { file_.write(bytes); }
  void commit();

 private:
  std::string path_;
  std::string temporary_;
  File file_;
};

}  // namespace kokkos_jit
