// nanobind type casters: enumerations are strings, vectors are sequences or NumPy arrays, and matrices are array-likes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "kerf/kerf.h"

namespace kerf::python {

/// An N x `kColumnCount` matrix, from anything that `numpy.asarray` accepts. An integer `Number` is an index.
template <class Number, int kColumnCount>
struct MatrixLike {
  nanobind::ndarray<const Number, nanobind::shape<-1, kColumnCount>, nanobind::c_contig, nanobind::device::cpu> array;
};

/// Does not need the GIL.
template <class Number, int kColumnCount>
std::span<const std::array<Number, kColumnCount>> get_rows(const MatrixLike<Number, kColumnCount>& matrix) {
  return {reinterpret_cast<const std::array<Number, kColumnCount>*>(matrix.array.data()), matrix.array.shape(0)};
}

/// Raises `kerf.ArgumentError`, because `value` is not one of the `choices` of `parameter`.
[[noreturn]] void throw_invalid_choice(std::string_view parameter, std::span<const std::string_view> choices,
                                       std::string_view value);

}  // namespace kerf::python

namespace nanobind::detail {

// A caster that returns false makes nanobind print every signature of the function, without the cause. The casters of
// enumerations and matrices throw instead. nanobind's container casters are `noexcept`, so these types must be
// arguments themselves, or be wrapped in `std::optional` alone.

/// A string literal that can be a template argument.
template <std::size_t kSize>
struct FixedString {
  constexpr FixedString(const char (&literal)[kSize]) { std::copy_n(literal, kSize, text); }
  char text[kSize];
};

/// Converts between `Enum` and a Python string. `kLiterals` name the enumerators 0, 1, 2 and so on.
template <class Enum, FixedString... kLiterals>
struct StringEnumCaster {
  NB_TYPE_CASTER(Enum, const_name("typing.Literal[") +
                           concat((const_name("'") + const_name(kLiterals.text) + const_name("'"))...) +
                           const_name("]"))
  static constexpr std::array<std::string_view, sizeof...(kLiterals)> kNames{kLiterals.text...};
  /// Names the argument in error messages. A derived caster hides it.
  static constexpr std::string_view kParameter = "the option";

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) {
    std::string_view name;
    if (!try_cast(source, name)) return false;
    const auto match = std::ranges::find(kNames, name);
    if (match == kNames.end()) kerf::python::throw_invalid_choice(type_caster<Enum>::kParameter, kNames, name);
    value = static_cast<Enum>(match - kNames.begin());
    return true;
  }

  static handle from_cpp(Enum enumerator, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return PyUnicode_FromString(kNames[static_cast<std::size_t>(enumerator)].data());
  }
};

template <>
struct type_caster<kerf::DeviceChoice> : StringEnumCaster<kerf::DeviceChoice, "auto", "cpu", "cuda"> {
  static constexpr std::string_view kParameter = "device";
};
template <>
struct type_caster<kerf::Projection> : StringEnumCaster<kerf::Projection, "perspective", "orthographic"> {
  static constexpr std::string_view kParameter = "projection";
};
template <>
struct type_caster<kerf::Look> : StringEnumCaster<kerf::Look, "plain", "studio", "heat"> {
  static constexpr std::string_view kParameter = "look";
};
template <>
struct type_caster<kerf::FillRule> : StringEnumCaster<kerf::FillRule, "nonzero", "evenodd"> {
  static constexpr std::string_view kParameter = "rule";
};
template <>
struct type_caster<kerf::Stroke::Join> : StringEnumCaster<kerf::Stroke::Join, "miter", "miter-clip", "round", "bevel"> {
  static constexpr std::string_view kParameter = "join";
};
template <>
struct type_caster<kerf::Stroke::Cap> : StringEnumCaster<kerf::Stroke::Cap, "butt", "round", "square"> {
  static constexpr std::string_view kParameter = "cap";
};
template <>
struct type_caster<kerf::Gradient::Spread> : StringEnumCaster<kerf::Gradient::Spread, "pad", "reflect", "repeat"> {
  static constexpr std::string_view kParameter = "spread";
};
template <>
struct type_caster<kerf::BlendMode>
    : StringEnumCaster<kerf::BlendMode, "normal", "multiply", "screen", "overlay", "darken", "lighten", "color-dodge",
                       "color-burn", "hard-light", "soft-light", "difference", "exclusion", "hue", "saturation",
                       "color", "luminosity"> {
  static constexpr std::string_view kParameter = "blend";
};

template <class Number, int kColumnCount>
struct type_caster<kerf::python::MatrixLike<Number, kColumnCount>> {
  using Matrix = kerf::python::MatrixLike<Number, kColumnCount>;
  NB_TYPE_CASTER(Matrix, const_name("numpy.typing.ArrayLike"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) {
    const char* converter = std::is_integral_v<Number> ? "to_index_matrix" : "to_float_matrix";
    return try_cast(module_::import_("kerf._arrays").attr(converter)(source, kColumnCount), value.array);
  }
};

/// Like nanobind's caster of `std::optional`, but lets the caster of `T` throw.
template <class T>
  requires(!noexcept(make_caster<T>().from_python({}, 0, nullptr)))
struct type_caster<std::optional<T>> : optional_caster<std::optional<T>> {
  bool from_python(handle source, std::uint32_t flags, cleanup_list* cleanup) {
    if (source.is_none()) return true;
    make_caster<T> caster;
    if (!caster.from_python(source, flags, cleanup)) return false;
    this->value = caster.value;
    return true;
  }
};

/// The type of a short vector in the stubs. Type checkers do not treat a NumPy array as a sequence.
inline constexpr auto kVectorName =
    io_name("collections.abc.Sequence[float] | numpy.typing.NDArray[typing.Any]", "list[float]");

template <>
struct type_caster<kerf::Point> : array_caster<kerf::Point, double, 3> {
  static constexpr auto Name = kVectorName;  // NOLINT(readability-identifier-naming): nanobind's name.
};

/// The channels of a color.
template <>
struct type_caster<std::vector<float>> : list_caster<std::vector<float>, float> {
  static constexpr auto Name = kVectorName;  // NOLINT(readability-identifier-naming): nanobind's name.
};

/// Converts between a struct whose members are all doubles and a Python sequence.
template <class Struct>
struct DoubleSequenceCaster {
  using Array = std::array<double, sizeof(Struct) / sizeof(double)>;
  NB_TYPE_CASTER(Struct, kVectorName)

  bool from_python(handle source, std::uint32_t flags, cleanup_list* cleanup) noexcept {
    make_caster<Array> array_caster;
    if (!array_caster.from_python(source, flags, cleanup)) return false;
    value = std::bit_cast<Struct>(array_caster.value);
    return true;
  }

  static handle from_cpp(const Struct& source, rv_policy policy, cleanup_list* cleanup) noexcept {
    return make_caster<Array>::from_cpp(std::bit_cast<Array>(source), policy, cleanup);
  }
};

template <>
struct type_caster<kerf::Point2> : DoubleSequenceCaster<kerf::Point2> {};
template <>
struct type_caster<kerf::Rectangle> : DoubleSequenceCaster<kerf::Rectangle> {};

}  // namespace nanobind::detail
