#include "text/font.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <span>
#include <utility>
#include <vector>

#include "codecs/image/bitmap_decoder.h"
#include "kerf/error.h"

namespace kerf {
namespace {

constexpr int kLoadFlags = FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP;
/// The parameters with which browsers synthesize bold and italic.
constexpr double kSyntheticBoldEms = 1.0 / 32;
constexpr Transform kSyntheticItalicShear{1, 0, 0.25, 1};
constexpr std::size_t kMaxGlyphPixelCount = 1 << 20;

using OutlinePoint = const FT_Vector*;

template <auto kVerb, class... Points>
int add_verb(void* path, Points... points) {
  (static_cast<Path*>(path)->*kVerb)(Point2{static_cast<double>(points->x), static_cast<double>(points->y)} *
                                     Font::get_ems_per_unit()...);
  return 0;
}

/// FreeType returns a contour to its start without closing it, which would give its stroke caps instead of a join.
void close_contour(Path& path) {
  if (!path.verbs().empty()) path.close();
}

constexpr FT_Outline_Funcs kPathBuilder{
    .move_to =
        [](OutlinePoint to, void* path) {
          close_contour(*static_cast<Path*>(path));
          return add_verb<&Path::move_to>(path, to);
        },
    .line_to = [](OutlinePoint to, void* path) { return add_verb<&Path::line_to>(path, to); },
    .conic_to = [](OutlinePoint a, OutlinePoint to, void* path) { return add_verb<&Path::quadratic_to>(path, a, to); },
    .cubic_to = [](OutlinePoint a, OutlinePoint b, OutlinePoint to,
                   void* path) { return add_verb<&Path::cubic_to>(path, a, b, to); },
};

}  // namespace

Font::Font(FT_Library library, const std::string& file, int index) {
  if (FT_New_Face(library, file.c_str(), index, &face_) != 0) throw Error("cannot read the font", {file});
  create_harfbuzz_font();
}

Font::Font(FT_Library library, int weight, std::string bytes) : bytes_(std::move(bytes)) {
  // FreeType also parses many legacy formats, which are not safe for untrusted input.
  const std::string_view signature = std::string_view(bytes_).substr(0, 4);
  const bool is_web_font = signature == std::string_view("\0\1\0\0", 4) || signature == "OTTO" || signature == "true" ||
                           signature == "wOFF" || signature == "wOF2";
  if (!is_web_font ||
      FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(bytes_.data()), bytes_.size(), 0, &face_) != 0) {
    throw Error("the data is not a TrueType, OpenType or WOFF font");
  }
  set_weight_axis(library, weight);
  create_harfbuzz_font();
}

void Font::set_weight_axis(FT_Library library, int weight) {
  FT_MM_Var* variations = nullptr;
  if (weight == 0 || !is_variable() || FT_Get_MM_Var(face_, &variations) != 0) return;
  std::vector<FT_Fixed> coordinates;
  // FreeType clamps each coordinate to the range of its axis.
  for (const FT_Var_Axis& axis : std::span(variations->axis, variations->num_axis))
    coordinates.push_back(axis.tag == HB_OT_TAG_VAR_AXIS_WEIGHT ? FT_Fixed{weight} << 16 : axis.def);
  FT_Done_MM_Var(library, variations);
  FT_Set_Var_Design_Coordinates(face_, coordinates.size(), coordinates.data());
}

void Font::create_harfbuzz_font() {
  FT_Set_Pixel_Sizes(face_, 0, kPixelsPerEm);
  // Symbol fonts have no Unicode charmap.
  if (!face_->charmap && face_->num_charmaps > 0) FT_Set_Charmap(face_, face_->charmaps[0]);
  harfbuzz_font_.reset(hb_ft_font_create_referenced(face_));
  FT_Done_Face(face_);
  hb_ft_font_set_load_flags(get_harfbuzz_font(), kLoadFlags);
  is_bold_ = (face_->style_flags & FT_STYLE_FLAG_BOLD) != 0 ||
             hb_style_get_value(get_harfbuzz_font(), HB_STYLE_TAG_WEIGHT) >= 600;
  if (FT_IS_SCALABLE(face_)) return;
  // FreeType cannot scale a bitmap font to an arbitrary size, so HarfBuzz reads the font's tables directly.
  hb_ot_font_set_funcs(get_harfbuzz_font());
  hb_font_set_scale(get_harfbuzz_font(), kPixelsPerEm * 64, kPixelsPerEm * 64);
}

bool Font::has_character(char32_t character) const {
  hb_codepoint_t glyph = 0;
  return hb_font_get_nominal_glyph(get_harfbuzz_font(), character, &glyph) != 0;
}

bool Font::has_small_capitals() const {
  hb_face_t* face = hb_font_get_face(get_harfbuzz_font());
  unsigned count = hb_ot_layout_table_get_feature_tags(face, HB_OT_TAG_GSUB, 0, nullptr, nullptr);
  std::vector<hb_tag_t> tags(count);
  hb_ot_layout_table_get_feature_tags(face, HB_OT_TAG_GSUB, 0, &count, tags.data());
  return std::ranges::contains(tags, HB_TAG('s', 'm', 'c', 'p'));
}

FontMetrics Font::compute_metrics() const {
  const auto get_metric = [&](hb_ot_metrics_tag_t tag, double default_value) {
    hb_position_t position = 0;
    return hb_ot_metrics_get_position(get_harfbuzz_font(), tag, &position) != 0 && position != 0
               ? position * get_ems_per_unit()
               : default_value;
  };
  hb_codepoint_t x = 0;
  hb_glyph_extents_t extents{};
  if (hb_font_get_nominal_glyph(get_harfbuzz_font(), 'x', &x) != 0)
    hb_font_get_glyph_extents(get_harfbuzz_font(), x, &extents);
  const double x_height =
      get_metric(HB_OT_METRICS_TAG_X_HEIGHT, extents.y_bearing > 0 ? extents.y_bearing * get_ems_per_unit() : 0.5);
  hb_codepoint_t zero = 0;
  const bool has_zero = hb_font_get_nominal_glyph(get_harfbuzz_font(), '0', &zero) != 0;
  const double ems_per_font_unit = 1.0 / std::max<int>(face_->units_per_EM, 1);
  return {.ascent = get_metric(HB_OT_METRICS_TAG_HORIZONTAL_ASCENDER, 0.8),
          .descent = get_metric(HB_OT_METRICS_TAG_HORIZONTAL_DESCENDER, -0.2),
          .x_height = x_height,
          .zero_advance = has_zero ? hb_font_get_glyph_h_advance(get_harfbuzz_font(), zero) * get_ems_per_unit() : 0.5,
          .underline = get_metric(HB_OT_METRICS_TAG_UNDERLINE_OFFSET, -0.1),
          .strikeout = get_metric(HB_OT_METRICS_TAG_STRIKEOUT_OFFSET, x_height / 2),
          .line_thickness = get_metric(HB_OT_METRICS_TAG_UNDERLINE_SIZE, 0.05),
          .subscript = -std::abs(get_metric(HB_OT_METRICS_TAG_SUBSCRIPT_EM_Y_OFFSET, 0.2)),
          .superscript = get_metric(HB_OT_METRICS_TAG_SUPERSCRIPT_EM_Y_OFFSET, 0.4),
          .line_height = face_->height * ems_per_font_unit,
          .max_ascent = face_->bbox.yMax * ems_per_font_unit,
          .max_descent = face_->bbox.yMin * ems_per_font_unit};
}

FontName Font::get_name() const {
  return {face_->family_name != nullptr ? face_->family_name : "",
          face_->style_name != nullptr ? face_->style_name : ""};
}

const std::shared_ptr<const Path>& Font::get_outline(std::uint32_t glyph, bool bold, bool italic) {
  bold = bold && !is_bold_;
  italic = italic && (face_->style_flags & FT_STYLE_FLAG_ITALIC) == 0;
  std::shared_ptr<const Path>& cached = outlines_[std::uint64_t{glyph} << 2 | (bold ? 2 : 0) | (italic ? 1 : 0)];
  if (cached) return cached;
  Path path;
  const double bold_ems = bold ? kSyntheticBoldEms : 0;
  const auto bold_units = static_cast<FT_Pos>(bold_ems / get_ems_per_unit());
  if (FT_IS_SCALABLE(face_) && (FT_Load_Glyph(face_, glyph, kLoadFlags) != 0 ||
                                (bold && face_->glyph->outline.n_contours > 0 &&
                                 FT_Outline_EmboldenXY(&face_->glyph->outline, bold_units, bold_units) != 0) ||
                                FT_Outline_Decompose(&face_->glyph->outline, &kPathBuilder, &path) != 0)) {
    throw Error(std::format("cannot read the outline of glyph {} of the font", glyph));
  }
  close_contour(path);
  Path transformed;
  transformed.append(
      path, (italic ? kSyntheticItalicShear : Transform{}) * Transform::translation(-bold_ems / 2, -bold_ems / 2));
  return cached = std::make_shared<const Path>(std::move(transformed));
}

Drawing Font::get_color_glyph(std::uint32_t glyph) {
  if (!has_color()) return {};
  const auto [entry, is_new] = color_glyphs_.try_emplace(glyph);
  if (is_new) entry->second = Drawing::group({{load_bitmap_glyph(glyph)}, {load_layered_glyph(glyph)}});
  return entry->second;
}

Drawing Font::load_bitmap_glyph(std::uint32_t glyph) const {
  const std::unique_ptr<hb_blob_t, void (*)(hb_blob_t*)> png(
      hb_ot_color_glyph_reference_png(get_harfbuzz_font(), glyph), hb_blob_destroy);
  unsigned size = 0;
  const char* bytes = hb_blob_get_data(png.get(), &size);
  std::size_t pixel_budget = kMaxGlyphPixelCount;
  std::string decode_warning;
  std::optional<Bitmap> bitmap = decode_bitmap({bytes, size}, pixel_budget, decode_warning);
  hb_glyph_extents_t box{};
  if (!bitmap || !decode_warning.empty() || hb_font_get_glyph_extents(get_harfbuzz_font(), glyph, &box) == 0) return {};
  const Rectangle pixels = Rectangle::at(0, 0, bitmap->width, bitmap->height);
  const Transform transform{box.width * get_ems_per_unit() / pixels.right,
                            0,
                            0,
                            box.height * get_ems_per_unit() / pixels.bottom,
                            box.x_bearing * get_ems_per_unit(),
                            box.y_bearing * get_ems_per_unit()};
  return Drawing::fill(std::make_shared<const Path>(Path::rectangle(pixels.mapped(transform))),
                       {std::make_shared<const Bitmap>(std::move(*bitmap)), transform});
}

Drawing Font::load_layered_glyph(std::uint32_t glyph) {
  hb_face_t* face = hb_font_get_face(get_harfbuzz_font());
  unsigned count = hb_ot_color_glyph_get_layers(face, glyph, 0, nullptr, nullptr);
  std::vector<hb_ot_color_layer_t> layers(count);
  hb_ot_color_glyph_get_layers(face, glyph, 0, &count, layers.data());
  std::vector<Placed> parts;
  for (const hb_ot_color_layer_t& layer : layers) {
    hb_color_t bgra = HB_COLOR(0, 0, 0, 255);
    unsigned color_count = 1;
    hb_ot_color_palette_get_colors(face, 0, layer.color_index, &color_count, &bgra);
    const auto get_channel = [&](int shift) { return static_cast<float>(bgra >> shift & 255) / 255; };
    parts.push_back({Drawing::fill(get_outline(layer.glyph),
                                   {Color{get_channel(8), get_channel(16), get_channel(24), get_channel(0)}})});
  }
  return Drawing::group(std::move(parts));
}

}  // namespace kerf
