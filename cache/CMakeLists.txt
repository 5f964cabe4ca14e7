add_library(cache STATIC
  bundle.cpp digest.cpp entry.cpp fields.cpp folder.cpp listing.cpp lock.cpp store.cpp upkeep.cpp)
target_link_libraries(cache PUBLIC support)
