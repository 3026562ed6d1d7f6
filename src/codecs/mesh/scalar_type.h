// The binary number types of PLY and glTF.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>

namespace kerf {

enum class ScalarType : std::uint8_t { kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kFloat32, kFloat64 };

/// Returns `function(T{})`, where `T` is the C++ type of `type`.
template <class Function>
auto dispatch_scalar_type(ScalarType type, Function function) {
  // clang-format off
  switch (type) {
    case ScalarType::kInt8: return function(std::int8_t{});
    case ScalarType::kUint8: return function(std::uint8_t{});
    case ScalarType::kInt16: return function(std::int16_t{});
    case ScalarType::kUint16: return function(std::uint16_t{});
    case ScalarType::kInt32: return function(std::int32_t{});
    case ScalarType::kUint32: return function(std::uint32_t{});
    case ScalarType::kFloat32: return function(float{});
    default: return function(double{});
  }
  // clang-format on
}

inline std::size_t get_scalar_size(ScalarType type) {
  return dispatch_scalar_type(type, [](auto value) { return sizeof value; });
}

/// Returns the stored value of a normalized 1: the maximum of an integer type, and otherwise 1.
inline double get_normalization_divisor(ScalarType type) {
  return dispatch_scalar_type(type, []<class T>(T) -> double {
    return std::numeric_limits<T>::is_integer ? std::numeric_limits<T>::max() : 1;
  });
}

/// `bytes` need not be aligned.
template <class T>
T load_number(const char* bytes, std::endian byte_order = std::endian::little) {
  T value;
  if (byte_order == std::endian::native) {
    std::memcpy(&value, bytes, sizeof value);
  } else {
    std::reverse_copy(bytes, bytes + sizeof value, reinterpret_cast<char*>(&value));
  }
  return value;
}

inline double load_scalar(const char* bytes, ScalarType type) {
  return dispatch_scalar_type(type, [&]<class T>(T) -> double { return load_number<T>(bytes); });
}

}  // namespace kerf
