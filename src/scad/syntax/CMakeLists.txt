kerf_add_library(
  SOURCES arena.cpp file_cache.cpp lexer.cpp lint.cpp parser.cpp printer.cpp program.cpp safepoint.cpp symbol.cpp
          token_reader.cpp
  PUBLIC kerf_support)
