#include <exception>
#include <filesystem>
#include <format>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "conversions.h"
#include "value_types.h"

namespace kerf::python {
namespace {

void set_python_error(const Error& error) {
  const nb::object error_type = nb::module_::import_("kerf._errors").attr("Error");
  const Place& location = error.place();
  PyErr_SetObject(error_type.ptr(), nb::make_tuple(to_python_string(error.what()), to_python_string(error.cause()),
                                                   to_python_string(location.file), location.line, location.column)
                                        .ptr());
}

void bind_errors(nb::module_& module) {
  nb::class_<Place>(module, "Place", "A source location. A line or column of 0 and an empty file name mean unknown.")
      .def_prop_ro("file", [](const Place& location) { return std::filesystem::path(location.file); })
      .def_ro("line", &Place::line, "The one-based line number.")
      .def_ro("column", &Place::column, "The one-based column number.")
      // Paths and messages need not be UTF-8, so they are pickled as bytes.
      .def("__getstate__",
           [](const Place& location) { return std::tuple{to_bytes(location.file), location.line, location.column}; })
      .def("__setstate__", [](Place& location, const std::tuple<nb::bytes, int, int>& state) {
        new (&location) Place{std::string(get_chars(std::get<0>(state))), std::get<1>(state), std::get<2>(state)};
      });
  nb::class_<Warning>(module, "Warning", "A non-fatal diagnostic about input that was skipped or is ambiguous.")
      .def_prop_ro("cause", [](const Warning& warning) { return to_python_string(warning.cause); })
      .def_ro("place", &Warning::place)
      .def("__getstate__", [](const Warning& warning) { return std::tuple{to_bytes(warning.cause), warning.place}; })
      .def("__setstate__",
           [](Warning& warning, const std::tuple<nb::bytes, Place>& state) {
             new (&warning) Warning{std::string(get_chars(std::get<0>(state))), std::get<1>(state)};
           })
      .def("__repr__", [](const Warning& warning) { return to_python_string(warning.text()); });

  nb::register_exception_translator([](const std::exception_ptr& exception, void* /*payload*/) {
    try {
      std::rethrow_exception(exception);
    } catch (const Error& error) {
      set_python_error(error);
    }
  });
}

/// A Python context manager that applies a `ThreadLimit`.
struct ThreadLimitContext {
  int thread_count;
  std::optional<ThreadLimit> limit;
};

/// A Python context manager that applies a `MemoryLimit`.
struct MemoryLimitContext {
  std::size_t byte_count;
  std::optional<MemoryLimit> limit;
};

void bind_memory_limit(nb::module_& module) {
  nb::class_<MemoryLimitContext>(module, "MemoryLimit",
                                 "A context manager that limits the memory of the process, in bytes or as in '4G'.")
      .def(
          "__init__",
          [](MemoryLimitContext* context, const std::variant<std::size_t, std::string>& size) {
            const auto* text = std::get_if<std::string>(&size);
            new (context) MemoryLimitContext{text ? parse_memory_size(*text) : std::get<std::size_t>(size)};
          },
          "size"_a)
      .def("__enter__", [](MemoryLimitContext& context) { context.limit.emplace(context.byte_count); })
      .def(
          "__exit__", [](MemoryLimitContext& context, const nb::args&) { context.limit.reset(); },
          nb::sig("def __exit__(self, *exception: object) -> None"));
  module.def("get_memory_usage", get_memory_usage, "Returns the bytes that count against a `MemoryLimit` now.");
}

}  // namespace

nb::str to_python_string(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes)));
}

void throw_invalid_choice(std::string_view parameter, std::span<const std::string_view> choices,
                          std::string_view value) {
  std::string message = std::format("{} must be one of ", parameter);
  for (const std::string_view choice : choices) message += std::format("'{}', ", choice);
  PyErr_SetString(nb::module_::import_("kerf._errors").attr("ArgumentError").ptr(),
                  std::format("{}got '{}'", message, value).c_str());
  nb::raise_python_error();
}

Color to_color(const ColorLike& color) {
  if (const auto* css = std::get_if<std::string>(&color)) return Color::parse(*css);
  const auto& channels = std::get<std::vector<float>>(color);
  if (channels.size() < 3 || channels.size() > 4)
    throw Error(std::format("a color must be a CSS string or have 3 or 4 channels, got {} channels", channels.size()));
  for (const float channel : channels) {
    const bool is_in_range = channel >= 0 && channel <= 1;  // False for NaN.
    if (!is_in_range) throw Error(std::format("color channels must be in [0, 1], got {}", channel));
  }
  return {channels[0], channels[1], channels[2], channels.size() == 4 ? channels[3] : 1};
}

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): nanobind declares it.
  module.attr("VERSION") = KERF_VERSION;
  module.def("gpu_count", gpu_count, ReleaseGil(), "Returns the number of GPUs that kerf can use.");
  module.def("find_inputs", find_inputs, "directory"_a, ReleaseGil(),
             "Returns the models and drawings under `directory`, as sorted relative paths. Skips hidden names and "
             "symbolic links to directories.");
  nb::class_<ThreadLimitContext>(module, "ThreadLimit",
                                 "A context manager that limits kerf to at most `threads` threads.")
      .def(nb::init<int>(), "threads"_a)
      .def("__enter__", [](ThreadLimitContext& context) { context.limit.emplace(context.thread_count); })
      .def(
          "__exit__", [](ThreadLimitContext& context, const nb::args&) { context.limit.reset(); },
          nb::sig("def __exit__(self, *exception: object) -> None"));
  bind_memory_limit(module);
  bind_errors(module);
  bind_drawings(module);
  bind_cameras(module);
  bind_solids(module);
  bind_scripts(module);
  bind_frames(module);
  bind_renderer(module);
  for (const char* name : {"Drawing", "Model", "Paint", "Script", "Solid", "Svg"})
    bind_identity_copy(module.attr(name));
}

}  // namespace kerf::python
