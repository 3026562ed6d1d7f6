kerf_add_tests(SOURCES features_test.cpp parts_test.cpp)
