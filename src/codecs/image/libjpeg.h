// What the JPEG reader and writer share of libjpeg, which is loaded on first use.
#pragma once

#include <array>
#include <cstdio>
#include <string>

#include <jpeglib.h>

#include "support/lazy_function.h"

namespace kerf::libjpeg {

inline constexpr const char* kLibrary = JPEG_LIB_VERSION == 62 ? "libjpeg.so.62" : "libjpeg.so.8";
KERF_LAZY_FUNCTION(kLibrary, jpeg_std_error);

inline std::string format_message(j_common_ptr info) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  info->err->format_message(info, message.data());
  return message.data();
}

}  // namespace kerf::libjpeg
