// The device of a build without one. No View is ever in its memory, so only the questions that
// need no View can be reached.

#include "runtime/device.hpp"
#include "runtime/errors.hpp"

namespace kokkos_jit::device {
namespace {

[[noreturn]] void absent() { throw Unavailable("this build of Kokkos has no GPU back end"); }

}  // namespace

bool is_built() { return false; }
bool is_usable() { return false; }
void abandon() {}

int count() { absent(); }
void attach(int /*id*/, Stream /*stream*/) { absent(); }
void require_usable() { absent(); }
int id() { absent(); }
Stream stream() { absent(); }
std::string architecture() { absent(); }
std::string model() { absent(); }
Space pinned_space() { absent(); }
Stream create_stream() { absent(); }
Selected::Selected() { absent(); }
Selected::~Selected() { previous_ = -1; }
void check(int32_t /*code*/, const char* /*doing*/) { absent(); }
void fence() { absent(); }
void fence(Stream /*stream*/) { absent(); }
void order(Stream /*earlier*/, Stream /*later*/) { absent(); }
void destroy(Stream /*stream*/) { absent(); }
size_t total_memory() { absent(); }
size_t unused_memory() { absent(); }
void* allocate(Space /*space*/, size_t /*bytes*/) { absent(); }
void free(Space /*space*/, void* /*data*/) noexcept {}
void copy_bytes(void* /*dst*/, const void* /*src*/, size_t /*bytes*/, Stream /*stream*/) {
  absent();
}
Space locate(const void* /*pointer*/) { absent(); }
const abi::Mover& mover(int /*size*/) { absent(); }

}  // namespace kokkos_jit::device
