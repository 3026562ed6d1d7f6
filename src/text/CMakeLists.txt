# For their headers. These libraries are loaded only when an input has text.
pkg_check_modules(FONTS REQUIRED fontconfig freetype2 fribidi>=1.0 harfbuzz>=3.0)

kerf_add_library(
  SOURCES bidi.cpp css_families.cpp font.cpp font_library.cpp font_sources.cpp line_breaking.cpp shaping.cpp
  PUBLIC kerf_path kerf_support
  PRIVATE kerf_codecs_image kerf_drawing_tree)
target_include_directories(kerf_text SYSTEM PRIVATE ${FONTS_INCLUDE_DIRS})
