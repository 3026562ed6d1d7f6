# These three are needed for their headers. Each library is loaded on first use.
pkg_check_modules(JPEG REQUIRED libjpeg>=2.1)
pkg_check_modules(LCMS REQUIRED lcms2)
pkg_check_modules(SPNG REQUIRED spng>=0.7)
# Debian's archives of these two are position-independent, and add no start-up time.
find_library(KERF_GIFLIB NAMES libgif.a gif REQUIRED)
find_library(KERF_LIBWEBP NAMES libwebp.a webp REQUIRED)
pkg_check_modules(WEBP REQUIRED libwebp)
if(WEBP_VERSION VERSION_GREATER_EQUAL 1.3) # The encoder's color conversion became a separate library.
  find_library(KERF_SHARPYUV NAMES libsharpyuv.a sharpyuv REQUIRED)
endif()
find_package(ZLIB REQUIRED) # For its header. The library is loaded on first use.

kerf_add_library(
  SOURCES bitmap_decoder.cpp bitmap_resampling.cpp color_profile.cpp
          deflate.cpp gif_encoder.cpp image_writer.cpp jpeg_reader.cpp npy_writer.cpp palette.cpp png_encoder.cpp
          pixel_matcher.cpp png_reader.cpp
          straight_alpha.cpp jpeg_encoder.cpp webp_encoder.cpp zlib_deflate.cpp
  PUBLIC kerf_drawing_tree
  PRIVATE kerf_support PkgConfig::ISAL ${KERF_GIFLIB} ${KERF_LIBWEBP} ${KERF_SHARPYUV})
target_include_directories(kerf_codecs_image SYSTEM PRIVATE ${JPEG_INCLUDE_DIRS} ${LCMS_INCLUDE_DIRS} ${SPNG_INCLUDE_DIRS}
                           ${WEBP_INCLUDE_DIRS} ${ZLIB_INCLUDE_DIRS})
