// Forced into a shim that is built with -finstrument-functions, this says when its code runs.
#pragma once

#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier, misc-definitions-in-headers)
extern "C" __attribute__((no_instrument_function, visibility("hidden"))) void
__cyg_profile_func_enter(void* /*function*/, void* /*caller*/) {
  static bool told = false;
  if (!told) told = write(STDOUT_FILENO, "shim\n", 5) > 0;
}
// NOLINTEND(bugprone-reserved-identifier, misc-definitions-in-headers)
