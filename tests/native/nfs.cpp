// Preloaded, it makes every file system say that it is NFS.

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int statfs(const char* path, struct statfs* about) noexcept {
  about->f_type = NFS_SUPER_MAGIC;
  return access(path, F_OK);
}
