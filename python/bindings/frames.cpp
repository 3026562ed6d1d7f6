#include "frames.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <format>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "value_types.h"

namespace kerf::python {
namespace {

using HostFrame = PythonFrame<Memory::kHost>;

std::string format_missing_array_error(const char* name) {
  return std::format("the frame has no {0} array: it was rendered without {0}=True", name);
}

/// Returns an array that aliases `image` and keeps `frame` alive. `name` is the `draw` keyword that enables the image.
template <class Number, Memory kMemory, class T>
auto make_array(const PythonFrame<kMemory>& frame, const ImageView<T>& image, const char* name) {
  if (image.data == nullptr) throw Error(format_missing_array_error(name));
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T and Number may be the same type.
  constexpr std::int64_t kChannelCount = sizeof(T) / sizeof(Number);
  const std::array<std::size_t, 4> shape{static_cast<std::size_t>(frame.view_count),
                                         static_cast<std::size_t>(frame.get_view_height()),
                                         static_cast<std::size_t>(image.width), kChannelCount};
  const std::array<std::int64_t, 4> strides{frame.get_view_height() * image.stride * kChannelCount,
                                            image.stride * kChannelCount, kChannelCount, 1};
  const int first_axis = frame.view_count == 0 ? 1 : 0;
  using Framework = std::conditional_t<kMemory == Memory::kHost, nb::numpy, nb::array_api>;
  return nb::ndarray<Framework, Number>(const_cast<T*>(image.data), (kChannelCount > 1 ? 4 : 3) - first_axis,
                                        &shape[first_axis], nb::find(frame), &strides[first_axis], nb::dtype<Number>(),
                                        frame.gpu ? nb::device::cuda::value : nb::device::cpu::value,
                                        frame.gpu.value_or(0));
}

template <Memory kMemory>
nb::class_<PythonFrame<kMemory>> bind_arrays(nb::module_& module, const char* name, const char* docstring) {
  using Self = PythonFrame<kMemory>;
  constexpr auto kNoCopy = nb::rv_policy::reference;
  return nb::class_<Self>(module, name, docstring)
      .def_prop_ro(
          "color", [](const Self& self) { return make_array<std::uint8_t>(self, self.color, "color"); }, kNoCopy,
          "RGBA bytes of shape (height, width, 4), premultiplied by alpha.")
      .def_prop_ro(
          "depth", [](const Self& self) { return make_array<float>(self, self.depth, "depth"); }, kNoCopy,
          "The distance from the eye along the view axis, of shape (height, width). Infinity where the ray misses.")
      .def_prop_ro(
          "normals", [](const Self& self) { return make_array<float>(self, self.normals, "normals"); }, kNoCopy,
          "Model-space unit normals of shape (height, width, 3). Zero where the ray misses.")
      .def_prop_ro(
          "ids", [](const Self& self) { return make_array<std::int32_t>(self, self.ids, "ids"); }, kNoCopy,
          "The zero-based source-order index of the visible shape, of shape (height, width). -1 where the ray misses.");
}

/// Returns view `index` of `frame`. A negative index counts from the end.
HostFrame get_view(const HostFrame& frame, int index) {
  const int view_count = std::max(frame.view_count, 1);
  if (index < -view_count || index >= view_count)
    throw nb::index_error(
        std::format("view index must be in [{}, {}], got {}", -view_count, view_count - 1, index).c_str());
  const auto get_view_rows = [&](const auto& image) {
    return image.data == nullptr
               ? image
               : image.rows((index + view_count) % view_count * frame.get_view_height(), frame.get_view_height());
  };
  return {
      {get_view_rows(frame.color), get_view_rows(frame.depth), get_view_rows(frame.normals), get_view_rows(frame.ids)},
      0,
      frame.with_alpha};
}

/// Returns a view that owns `elements`, which hold the unpadded rows of an image.
template <class T, class Element>
ImageView<T> make_owning_view(std::vector<Element> elements, int width, int height) {
  const auto owner = std::make_shared<const std::vector<Element>>(std::move(elements));
  return {reinterpret_cast<const T*>(owner->data()), width, height, width, owner};
}

nb::object make_straight_alpha_array(const HostFrame& frame) {
  HostFrame copy{
      {make_owning_view<Pixel>(convert_to_straight_alpha(frame.color), frame.color.width, frame.color.height)},
      frame.view_count};
  return nb::cast(std::move(copy)).attr("color");
}

void require_single_view(const HostFrame& frame, const char* method, const Place& location = {}) {
  if (frame.view_count == 0) return;
  throw Error(
      std::format("{} requires a single view, got a list of {}; index the frame first", method, frame.view_count),
      location);
}

/// Writes `frame` with a `PictureWriter` whose first arguments are `destination`.
void write_views(const HostFrame& frame, PictureFormat format, const auto&... destination) {
  const nb::gil_scoped_release gil_release;
  const int view_count = std::max(frame.view_count, 1);
  format.width = frame.color.width;
  format.height = frame.get_view_height();
  format.with_alpha = frame.with_alpha;
  format.frames = view_count;
  PictureWriter writer(destination..., format);
  for (int view_index = 0; view_index < view_count; ++view_index) writer.add(get_view(frame, view_index).color);
}

/// Returns the extension that selects the encoder for the file object `stream`.
std::string choose_extension(nb::handle stream, const std::optional<std::string>& format) {
  std::filesystem::path name;
  if (format) {
    name = "image." + *format;
    if (!is_picture(name)) throw_invalid_choice("format", {{"png", "apng", "gif", "jpeg", "webp"}}, *format);
  } else if (!nb::try_cast(nb::getattr(stream, "name", nb::none()), name) || !is_picture(name)) {
    return ".png";
  }
  return nb::cast<std::string>(nb::cast(name.extension().string()).attr("lower")());
}

void save_image(const HostFrame& frame, nb::handle file, const std::optional<std::string>& format,
                double frames_per_second, double dpi, std::optional<int> compression_level,
                std::optional<int> quality) {
  const PictureFormat settings{
      .frames_per_second = frames_per_second, .dpi = dpi, .compression_level = compression_level, .quality = quality};
  if (std::filesystem::path path; nb::try_cast(file, path)) {
    if (format) throw nb::type_error("format is only for file objects; the extension of a path selects its format");
    if (!is_picture(path)) {
      throw Error(std::format("the file extension must be .png, .apng, .gif, .jpg, .jpeg or .webp, got '{}'",
                              path.extension().string()),
                  {path.string()});
    }
    return write_views(frame, settings, path);
  }
  if (!nb::hasattr(file, "write"))
    nb::raise_type_error("file must be a path or a binary file object, got %s", nb::inst_name(file).c_str());
  std::string bytes;
  write_views(frame, settings, [&](std::string_view part) { bytes += part; }, choose_extension(file, format));
  file.attr("write")(to_bytes(bytes));
}

/// A pickled frame: its width, total height, view count and `with_alpha`, and the unpadded rows of its four images.
using FrameState = std::tuple<int, int, int, bool, std::array<nb::bytes, 4>>;

FrameState get_frame_state(const HostFrame& frame) {
  const auto pack_rows = []<class T>(const ImageView<T>& image) {
    std::string bytes;
    for (int y = 0; image.data != nullptr && y < image.height; ++y)
      bytes.append(reinterpret_cast<const char*>(image.row(y)), image.width * sizeof(T));
    return to_bytes(bytes);
  };
  return {frame.color.width,
          frame.color.height,
          frame.view_count,
          frame.with_alpha,
          {pack_rows(frame.color), pack_rows(frame.depth), pack_rows(frame.normals), pack_rows(frame.ids)}};
}

HostFrame restore_frame(const FrameState& state) {
  const auto& [width, height, view_count, with_alpha, images] = state;
  const auto unpack_rows = [&]<class T>(ImageView<T>& image, const nb::bytes& bytes) {
    const std::string_view chars = get_chars(bytes);
    if (chars.empty()) return;
    if (chars.size() != sizeof(T) * width * height)
      throw Error(std::format("a pickled image of {}x{} pixels cannot have {} bytes", width, height, chars.size()));
    image = make_owning_view<T>(std::vector(chars.begin(), chars.end()), width, height);
  };
  HostFrame frame{{}, view_count, with_alpha};
  unpack_rows(frame.color, images[0]);
  unpack_rows(frame.depth, images[1]);
  unpack_rows(frame.normals, images[2]);
  unpack_rows(frame.ids, images[3]);
  return frame;
}

void save_arrays(const HostFrame& frame, const std::optional<std::filesystem::path>& depth,
                 const std::optional<std::filesystem::path>& normals, const std::optional<std::filesystem::path>& ids) {
  const auto write_array = [&](const auto& file, const auto& image, const char* name) {
    if (!file) return;
    if (image.data == nullptr) throw Error(format_missing_array_error(name), {file->string()});
    require_single_view(frame, "save_arrays", {file->string()});
    write_npy(*file, image);
  };
  write_array(depth, frame.depth, "depth");
  write_array(normals, frame.normals, "normals");
  write_array(ids, frame.ids, "ids");
}

}  // namespace

void bind_frames(nb::module_& module) {
  bind_arrays<Memory::kDevice>(
      module, "DeviceFrame",
      "A `Frame` that stays in the memory of the device that rendered it. Its arrays support DLPack.");
  bind_arrays<Memory::kHost>(
      module, "Frame",
      "Rendered images, as NumPy arrays that alias the render buffers. Later frames do not overwrite them.\n\n"
      "For a list of cameras, each array has a leading view axis.")
      .def("__len__", [](const HostFrame& frame) { return std::max(frame.view_count, 1); })
      .def("__getitem__", get_view, "Returns the frame of the camera at the given index.")
      .def("__iter__",
           [](nb::handle self) { return nb::steal<nb::typed<nb::iterator, HostFrame>>(PySeqIter_New(self.ptr())); })
      .def("__getstate__", get_frame_state)
      .def("__setstate__",
           [](HostFrame& frame, const FrameState& state) { new (&frame) HostFrame(restore_frame(state)); })
      .def(
          "__array__",
          [](const HostFrame& frame, nb::handle dtype, std::optional<bool> copy) {
            if (copy == false) throw nb::value_error("straight alpha requires a copy, got copy=False; use `color`");
            return nb::module_::import_("numpy").attr("asarray")(make_straight_alpha_array(frame), dtype);
          },
          "dtype"_a = nb::none(), "copy"_a = nb::none(),
          nb::sig("def __array__(self, dtype: numpy.typing.DTypeLike | None = None, copy: bool | None = None) -> "
                  "numpy.typing.NDArray[typing.Any]"),
          "Returns a copy of `color` with straight alpha, as in the saved image.")
      .def(
          "to_pil",
          [](const HostFrame& frame) {
            if (frame.view_count > 1) require_single_view(frame, "to_pil");
            return nb::module_::import_("PIL.Image").attr("fromarray")(make_straight_alpha_array(get_view(frame, 0)));
          },
          nb::sig("def to_pil(self) -> PIL.Image.Image"), "Returns an RGBA Pillow image, with straight alpha.")
      .def("save", save_image, "file"_a, "format"_a = nb::none(), nb::kw_only(),
           "frames_per_second"_a = PictureFormat().frames_per_second, "dpi"_a = 0, "compression_level"_a = nb::none(),
           "quality"_a = nb::none(),
           nb::sig("def save(self, file: str | os.PathLike | typing.IO[bytes], format: str | None = None, *, "
                   "frames_per_second: float = 20, dpi: float = 0, compression_level: int | None = None, quality: int "
                   "| None = None) -> None"),
           "Writes a .png, .apng, .gif, .jpg or .webp image. Multiple views become an animation.\n\n"
           "A path is replaced atomically. For a binary file object, `format` is an extension without its dot; by "
           "default "
           "it follows the object's `name`, or else is 'png'. PNG and JPEG record a `dpi` that is not 0. "
           "`compression_level` is zlib's, for PNG. `quality` is in [1, 100]; by default JPEG has 90, and WebP is "
           "lossless.")
      .def("save_arrays", save_arrays, nb::kw_only(), "depth"_a = nb::none(), "normals"_a = nb::none(),
           "ids"_a = nb::none(), ReleaseGil(),
           "Writes each of `depth`, `normals` and `ids` atomically to the given .npy path.")
      .def("_repr_png_",
           [](const HostFrame& frame) { return to_bytes(encode_png(get_view(frame, 0).color, frame.with_alpha)); });
}

}  // namespace kerf::python
