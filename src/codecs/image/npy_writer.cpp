#include <bit>
#include <format>
#include <string>

#include "kerf/error.h"
#include "kerf/image.h"

namespace kerf {

template <class T>
ArrayWriter<T>::ArrayWriter(const std::filesystem::path& file, int width, int height)
    : file_(file), width_(width), remaining_row_count_(height) {
  static_assert(std::endian::native == std::endian::little);
  // Format version 1.0, with a 118-byte header so that the data starts at offset 128.
  file_.write({"\x93NUMPY\x01\x00\x76\x00", 10});
  const std::string header =
      std::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}{}), }}",
                  std::is_integral_v<T> ? "<i4" : "<f4", height, width, std::is_same_v<T, Normal> ? ", 3" : "");
  file_.write(std::format("{:<117}\n", header));
}

template <class T>
void ArrayWriter<T>::add(const ImageView<T>& rows) {
  if (rows.width != width_ || rows.height > remaining_row_count_) {
    throw Error(std::format("rows must have width {} and height at most {}, got {} by {}", width_, remaining_row_count_,
                            rows.width, rows.height));
  }
  for (int y = 0; y < rows.height; ++y) file_.write({reinterpret_cast<const char*>(rows.row(y)), width_ * sizeof(T)});
  remaining_row_count_ -= rows.height;
  if (remaining_row_count_ == 0) file_.finish();
}

template class ArrayWriter<float>;
template class ArrayWriter<std::int32_t>;
template class ArrayWriter<Normal>;

}  // namespace kerf
