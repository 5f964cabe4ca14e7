find_package(GTest REQUIRED)
add_executable(layer_tests cache_test.cpp free_memory_test.cpp ../../runtime/free_memory.cpp)
target_link_libraries(layer_tests PRIVATE cache GTest::gtest_main)
