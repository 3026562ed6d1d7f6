// Python's protocols for value types: `pickle` and `copy`.
#pragma once

#include <string>
#include <string_view>
#include <tuple>

#include "conversions.h"

#include <nanobind/stl/tuple.h>

namespace kerf::python {

/// Makes a class pickle and copy as the tuple of `members`. Stored pickles depend on the order of `members`.
template <class T, class... Members>
void bind_pickling(nb::class_<T>& type, Members T::*... members) {
  type.def(
          "__getstate__", [=](const T& self) { return std::tuple{self.*members...}; },
          nb::sig("def __getstate__(self) -> tuple[typing.Any, ...]"))
      .def("__setstate__", [=](T& self, const std::tuple<Members...>& state) {
        T* value = new (&self) T;
        std::tie(value->*members...) = state;
      });
}

/// Makes a class pickle as the bytes that `serialize` returns.
template <class T>
void bind_serialized_pickling(nb::class_<T>& type, std::string (*serialize)(const T&),
                              T (*deserialize)(std::string_view)) {
  type.def("__getstate__", [=](const T& self) { return to_bytes(serialize(self)); })
      .def("__setstate__", [=](T& self, const nb::bytes& state) { new (&self) T(deserialize(get_chars(state))); });
}

/// Makes `copy.copy` and `copy.deepcopy` return the same instance of the immutable class `type`.
inline void bind_identity_copy(nb::handle type) {
  nb::cpp_function_def([](nb::object self) { return self; }, nb::scope(type), nb::name("__copy__"), nb::is_method(),
                       nb::sig("def __copy__(self) -> typing.Self"));
  nb::cpp_function_def([](nb::object self, nb::handle /*memo*/) { return self; }, nb::scope(type),
                       nb::name("__deepcopy__"), nb::is_method(),
                       nb::sig("def __deepcopy__(self, memo: object, /) -> typing.Self"));
}

}  // namespace kerf::python
