add_library(cache STATIC digest.cpp entry.cpp fields.cpp folder.cpp lock.cpp store.cpp)
target_link_libraries(cache PUBLIC support)
