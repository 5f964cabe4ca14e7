add_library(support STATIC file.cpp log.cpp text.cpp)
target_link_libraries(support PUBLIC Threads::Threads)
