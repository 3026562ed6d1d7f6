// The stored formats of a drawing, a paint and a path: the fields of stored_fields.h, depth first. An optional starts
// with a flag, and a variant with the index of its alternative. A shared object is its number among those of its type,
// from 1, or 0 if it is null. Its fields follow at its first use, and it gets its number once they are complete.
#include "kerf/serialization.h"

#include <algorithm>
#include <array>
#include <functional>
#include <type_traits>
#include <typeindex>
#include <unordered_map>

#include "codecs/image/bitmap_decoder.h"
#include "drawing/serialization/stored_fields.h"
#include "support/deadline.h"
#include "support/io/byte_stream.h"

namespace kerf {
namespace {

constexpr StoredFormat kDrawingFormat{"drawing", 1};
constexpr StoredFormat kPaintFormat{"paint", 1};
constexpr StoredFormat kPathFormat{"path", 1};
/// Precedes the fields of a shared object, in place of its number.
constexpr std::uint32_t kFirstUse = ~0U;

/// Whether a vector of `T` is stored as its bytes.
template <class T>
constexpr bool kIsPlainItem = std::is_arithmetic_v<T> || std::is_same_v<T, Pixel> || std::is_same_v<T, Point2>;

class DrawingWriter : public ByteWriter {
 public:
  using ByteWriter::ByteWriter;

  template <class T>
  void write_field(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      write_values(value);
    } else {
      std::apply([&](auto... members) { (write_field(value.*members), ...); }, kStoredFields<T>);
    }
  }

  template <class T>
  void write_field(const std::vector<T>& items) {
    if constexpr (kIsPlainItem<T>) {
      write_array(items);
    } else {
      write_values(static_cast<std::uint32_t>(items.size()));
      for (const T& item : items) write_field(item);
    }
  }

  template <class T, std::size_t kCount>
  void write_field(const std::array<T, kCount>& items) {
    for (const T& item : items) write_field(item);
  }

  void write_field(const std::pair<double, double>& pair) { write_values(pair.first, pair.second); }

  template <class T>
  void write_field(const std::optional<T>& value) {
    write_values(value.has_value());
    if (value) write_field(*value);
  }

  template <class... Alternatives>
  void write_field(const std::variant<Alternatives...>& value) {
    write_values(static_cast<std::uint8_t>(value.index()));
    std::visit([&](const auto& alternative) { write_field(alternative); }, value);
  }

  template <class T>
  void write_field(const std::shared_ptr<const T>& object) {
    check_deadline();
    auto& numbers = object_numbers_[typeid(T)];
    if (!object || numbers.contains(object.get())) return write_values(object ? numbers[object.get()] : 0);
    write_values(kFirstUse);
    write_field(*object);
    numbers.emplace(object.get(), numbers.size() + 1);
  }

  void write_field(const Drawing& drawing) { write_field(drawing.node()); }

  void write_field(const Path& path) {
    write_field(path.verbs());
    write_field(path.points());
    write_field(path.get_arc_verb_indices());
  }

  void write_field(const BitmapSource& source) {
    const ScaledBitmap& decoded = source.get_retained_level();
    write_array(source.get_file_bytes());
    write_values(decoded.level, decoded.bitmap.width, decoded.bitmap.height);
    write_field(decoded.to_texels);
    write_field(decoded.bitmap.pixels);
  }

 private:
  std::unordered_map<std::type_index, std::unordered_map<const void*, std::uint32_t>> object_numbers_;
};

/// Builds every node through the public functions of `Drawing`, which validate it and compute its bounds.
class DrawingReader : public ByteReader {
 public:
  using ByteReader::ByteReader;

  template <class T>
  T read_root() && {
    T root = read_new<T>();
    check_validity(is_at_end(), "length");
    return root;
  }

 private:
  template <class T>
  T read_new() {
    T value{};
    read_field(value);
    return value;
  }

  template <class T>
  void read_field(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = read_flag();
    } else if constexpr (std::is_scalar_v<T>) {
      value = read_value<T>();
      if constexpr (std::is_enum_v<T>) check_validity(value <= kStoredFields<T>, "enumerator");
    } else {
      std::apply([&](auto... members) { (read_field(value.*members), ...); }, kStoredFields<T>);
    }
  }

  template <class T>
  void read_field(std::vector<T>& items) {
    if constexpr (kIsPlainItem<T>) {
      items = read_array<T>();
    } else {
      for (auto count = read_value<std::uint32_t>(); count > 0; --count) read_field(items.emplace_back());
    }
  }

  template <class T, std::size_t kCount>
  void read_field(std::array<T, kCount>& items) {
    for (T& item : items) read_field(item);
  }

  void read_field(std::pair<double, double>& pair) { pair = {read_value<double>(), read_value<double>()}; }

  template <class T>
  void read_field(std::optional<T>& value) {
    if (read_flag()) value = read_new<T>();
  }

  template <class... Alternatives>
  void read_field(std::variant<Alternatives...>& value) {
    int remaining = read_value<std::uint8_t>();
    check_validity(((remaining-- == 0 && (read_field(value.template emplace<Alternatives>()), true)) || ...), "type");
  }

  /// Returns the object that was read before, or calls `read_object` at its first use.
  template <class Object, class ReadObject>
  Object read_shared(std::vector<Object>& objects, ReadObject read_object) {
    check_deadline();
    const auto number = read_value<std::uint32_t>();
    if (number == kFirstUse) return objects.emplace_back(read_object());
    check_validity(number <= objects.size(), "reference");
    return number == 0 ? Object() : objects[number - 1];
  }

  template <class T>
  void read_field(std::shared_ptr<const T>& object) {
    object = std::static_pointer_cast<const T>(read_shared(objects_[typeid(T)], [&] {
      if constexpr (std::is_same_v<T, BitmapSource>) {
        return read_bitmap_source();
      } else {
        return std::make_shared<const T>(read_new<T>());
      }
    }));
  }

  void read_field(Drawing& drawing) {
    drawing = read_shared(drawings_, [&] {
      check_validity(++depth_ <= Drawing::kMaxDepth, "depth");
      const auto node = std::make_unique<DrawingNode>();
      read_field(*node);
      --depth_;
      return std::visit([](auto& content) { return build_node(std::move(content)); }, node->kind);
    });
  }

  static Drawing build_node(PaintedPath&& painted) {
    return painted.stroke ? Drawing::stroke(painted.path, painted.paint, *painted.stroke, painted.edges)
                          : Drawing::fill(painted.path, painted.paint, painted.rule, painted.edges);
  }
  static Drawing build_node(std::vector<Placed>&& children) { return Drawing::group(std::move(children)); }
  static Drawing build_node(LayeredDrawing&& layered) { return layered.content.layered(std::move(layered.layer)); }

  void read_field(Path& path) {
    const auto verbs = read_new<std::vector<Path::Verb>>();
    const auto points = read_array<Point2>();
    for (const Path::Verb verb : verbs) {
      check_validity(path.points().size() + Path::points_of(verb) <= points.size(), "point count");
      const Point2* next = points.data() + path.points().size();
      if (verb == Path::Verb::kMove) path.move_to(next[0]);
      if (verb == Path::Verb::kLine) path.line_to(next[0]);
      if (verb == Path::Verb::kQuadratic) path.quadratic_to(next[0], next[1]);
      if (verb == Path::Verb::kCubic) path.cubic_to(next[0], next[1], next[2]);
      if (verb == Path::Verb::kClose) path.close();
    }
    auto arc_indices = read_array<std::uint32_t>();
    const auto is_cubic = [&](std::uint32_t index) {
      return index < verbs.size() && verbs[index] == Path::Verb::kCubic;
    };
    check_validity(path.verbs() == verbs && std::ranges::all_of(arc_indices, is_cubic) &&
                       std::ranges::adjacent_find(arc_indices, std::greater_equal()) == arc_indices.end(),
                   "path");
    // `arc_to` cannot reproduce the control points exactly, so the cubics are marked afterward.
    const_cast<std::vector<std::uint32_t>&>(path.get_arc_verb_indices()) = std::move(arc_indices);
  }

  std::shared_ptr<const BitmapSource> read_bitmap_source() {
    std::string file_bytes(take_bytes(read_value<std::uint32_t>()));
    ScaledBitmap decoded{.level = read_value<int>()};
    Bitmap& bitmap = decoded.bitmap;
    bitmap = {read_value<int>(), read_value<int>()};
    read_field(decoded.to_texels);
    read_field(bitmap.pixels);
    check_validity(decoded.level >= 0 && bitmap.width > 0 && bitmap.height > 0 &&
                       std::int64_t{bitmap.width} * bitmap.height == std::ssize(bitmap.pixels),
                   "bitmap size");
    return make_bitmap_source(std::move(file_bytes), std::move(decoded));
  }

  std::unordered_map<std::type_index, std::vector<std::shared_ptr<const void>>> objects_;
  std::vector<Drawing> drawings_;
  int depth_ = 0;
};

template <class T>
std::string serialize_value(const T& value, const StoredFormat& format) {
  DrawingWriter writer(format);
  writer.write_field(value);
  return writer.release_bytes();
}

}  // namespace

std::string serialize_drawing(const Drawing& drawing) {
  return serialize_value(drawing, kDrawingFormat);
}

std::string serialize_paint(const Paint& paint) {
  return serialize_value(paint, kPaintFormat);
}

std::string serialize_path(const Path& path) {
  return serialize_value(path, kPathFormat);
}

Drawing deserialize_drawing(std::string_view bytes) {
  return DrawingReader(bytes, kDrawingFormat).read_root<Drawing>();
}

Paint deserialize_paint(std::string_view bytes) {
  return DrawingReader(bytes, kPaintFormat).read_root<Paint>();
}

Path deserialize_path(std::string_view bytes) {
  return DrawingReader(bytes, kPathFormat).read_root<Path>();
}

}  // namespace kerf
