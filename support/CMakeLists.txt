add_library(support STATIC environment.cpp file.cpp log.cpp text.cpp)
target_link_libraries(support PUBLIC Threads::Threads)
