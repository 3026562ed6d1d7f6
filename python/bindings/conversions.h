// The conversions and declarations that all bindings share.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>

#include "casters.h"
#include "kerf/kerf.h"

namespace kerf::python {

namespace nb = nanobind;
using namespace nb::literals;
using PathList = std::vector<std::filesystem::path>;
using ReleaseGil = nb::call_guard<nb::gil_scoped_release>;

/// Decodes `bytes` as `os.fsdecode` does, because messages quote paths and file contents that may not be UTF-8.
nb::str to_python_string(std::string_view bytes);

inline nb::bytes to_bytes(std::string_view chars) {
  return nb::bytes(chars.data(), chars.size());
}

inline std::string_view get_chars(const nb::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

/// A CSS color string, or three or four channels in [0, 1].
using ColorLike = std::variant<std::string, std::vector<float>>;
Color to_color(const ColorLike& color);

/// Implements Jupyter's `_repr_png_` for any `object` that `kerf.draw` accepts.
inline nb::bytes render_png(nb::handle object) {
  return nb::cast<nb::bytes>(nb::module_::import_("kerf").attr("draw")(object).attr("_repr_png_")());
}

// `NB_MODULE` calls these in this order.
void bind_drawings(nb::module_& module);
void bind_cameras(nb::module_& module);
void bind_solids(nb::module_& module);
void bind_scripts(nb::module_& module);
void bind_frames(nb::module_& module);
void bind_renderer(nb::module_& module);

}  // namespace kerf::python
