kerf_add_library(
  SOURCES tokenizer.cpp
  PUBLIC kerf_math kerf_support)
