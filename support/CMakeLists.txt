add_library(support STATIC cores.cpp environment.cpp file.cpp log.cpp text.cpp)
target_link_libraries(support PUBLIC Threads::Threads)
