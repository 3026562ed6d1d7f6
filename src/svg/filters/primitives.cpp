#include "svg/filters/primitives.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <initializer_list>
#include <numbers>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "kerf/error.h"
#include "svg/convert/images.h"
#include "svg/convert/structure.h"
#include "svg/filters/color_matrices.h"
#include "svg/limits.h"

namespace kerf::svg {
namespace {

constexpr effect::Flood kTransparentFlood{{0, 0, 0, 0}};
constexpr effect::Offset kIdentityEffect{};

/// Returns the index of the value of `attribute` in `keywords`, or `default_value`.
template <class Result>
Result parse_keyword(const Element& element, Name attribute, std::string_view keywords, Result default_value) {
  const int index = find_keyword_index(keywords, element[attribute]);
  return index < 0 ? default_value : static_cast<Result>(index);
}

Effect make_color_matrix_effect(const Primitive& primitive) {
  const std::string_view type = primitive.element["type"];
  const std::vector<double> values = parse_number_list(primitive.element["values"]);
  if (type == "luminanceToAlpha") return make_luminance_to_alpha_matrix();
  if (type == "saturate") return make_saturation_matrix(values.size() == 1 ? std::max(values[0], 0.0) : 1);
  if (type == "hueRotate") return make_hue_rotation_matrix(values.size() == 1 ? values[0] : 0);
  effect::ColorMatrix matrix = make_linear_matrix(1, 0);
  if (values.size() == matrix.values.size()) std::ranges::copy(values, matrix.values.begin());
  return matrix;
}

Effect make_transfer_effect(const Primitive& primitive) {
  constexpr std::array<Name, 4> kChannels{"feFuncR", "feFuncG", "feFuncB", "feFuncA"};
  effect::Transfer transfer;
  for (const Element& child : primitive.element.get_children()) {
    const auto* channel = std::ranges::find(kChannels, child.name);
    if (channel == kChannels.end()) continue;
    const auto get_number = [&](Name name, double default_value) {
      return static_cast<float>(parse_unitless_number(child[name]).value_or(default_value));
    };
    const std::string_view type = child["type"];
    effect::Transfer::Function& function = transfer.channels[channel - kChannels.begin()] = {};
    if (type == "linear") function = {get_number("slope", 1), 1, get_number("intercept", 0)};
    if (type == "gamma") function = {get_number("amplitude", 1), get_number("exponent", 1), get_number("offset", 0)};
    if (type != "table" && type != "discrete") continue;
    const std::vector<double> table = parse_number_list(child["tableValues"]);
    function.table.assign(table.begin(), table.end());
    function.discrete = type == "discrete";
  }
  return transfer;
}

Effect make_composite_effect(const Primitive& primitive) {
  using Operator = effect::Composite::Operator;
  if (primitive.element["operator"] == "lighter") return effect::Composite{Operator::kArithmetic, {0, 1, 1, 0}};
  const auto get_coefficient = [&](Name name) { return static_cast<float>(primitive.get_number(name, 0)); };
  return effect::Composite{
      parse_keyword(primitive.element, "operator", "over in out atop xor arithmetic", Operator::kOver),
      {get_coefficient("k1"), get_coefficient("k2"), get_coefficient("k3"), get_coefficient("k4")}};
}

Effect make_convolution_effect(const Primitive& primitive) {
  Point2 order = primitive.get_number_pair("order", 3);
  order = order.x >= 1 && order.y >= 1 ? Point2{std::floor(order.x), std::floor(order.y)} : Point2{3, 3};
  const std::vector<double> weights = parse_number_list(primitive.element["kernelMatrix"]);
  const double sum = std::reduce(weights.begin(), weights.end());
  const double divisor = primitive.get_number("divisor", std::abs(sum) < 1e-6 ? 1 : sum);
  const Point2 target{primitive.get_number("targetX", std::floor(order.x / 2)),
                      primitive.get_number("targetY", std::floor(order.y / 2))};
  if (order.x * order.y != weights.size() || divisor == 0 || !(target.x >= 0 && target.x < order.x) ||
      !(target.y >= 0 && target.y < order.y)) {
    primitive.context.loader.add_warning(primitive.element,
                                         "<feConvolveMatrix> has an invalid order, kernelMatrix, divisor, targetX or "
                                         "targetY; its result is transparent");
    return kTransparentFlood;
  }
  if (weights.size() > kMaxConvolutionWeightCount) {
    throw Error(
        std::format("the kernelMatrix size of {} exceeds the limit of {}", weights.size(), kMaxConvolutionWeightCount),
        primitive.context.loader.get_location(primitive.element));
  }
  effect::Convolution convolution{.columns = static_cast<int>(order.x),
                                  .rows = static_cast<int>(order.y),
                                  .target_x = static_cast<int>(target.x),
                                  .target_y = static_cast<int>(target.y),
                                  .bias = static_cast<float>(primitive.get_number("bias", 0)),
                                  .border = parse_keyword(primitive.element, "edgeMode", "duplicate wrap none",
                                                          effect::Convolution::Border::kDuplicate),
                                  .preserve_alpha = primitive.element["preserveAlpha"] == "true"};
  for (const double weight : weights) convolution.weights.push_back(weight / divisor);
  return convolution;
}

/// Stores the parameters of `light` in `lighting`. Returns false if the element is not a light source.
bool read_light(const Primitive& light, effect::Lighting& lighting) {
  using Source = effect::Lighting::Source;
  const Name name = light.element.name;
  if (name == "feDistantLight") {
    const Point2 azimuth = Transform::rotation(light.get_number("azimuth", 0))({1, 0});
    const Point2 elevation = Transform::rotation(light.get_number("elevation", 0))({1, 0});
    lighting.position = {azimuth.x * elevation.x, azimuth.y * elevation.x, elevation.y};
    return true;
  }
  if (name != "fePointLight" && name != "feSpotLight") return false;
  const Rectangle bbox = light.resolver.bbox.value_or(Rectangle{0, 0, 1, 1});
  const auto get_position = [&](Name x, Name y, Name z) {
    const Point2 point = make_bbox_transform(bbox)({light.get_number(x, 0), light.get_number(y, 0)});
    return std::array{point.x, point.y,
                      light.get_number(z, 0) * std::hypot(bbox.width(), bbox.height()) / std::numbers::sqrt2};
  };
  lighting.source = name == "feSpotLight" ? Source::kSpot : Source::kPoint;
  lighting.position = get_position("x", "y", "z");
  lighting.points_at = get_position("pointsAtX", "pointsAtY", "pointsAtZ");
  if (const double exponent = light.get_number("specularExponent", 1); exponent > 0) lighting.spot_exponent = exponent;
  if (const std::optional<double> cone = parse_unitless_number(light.element["limitingConeAngle"])) {
    lighting.cone_degrees = std::abs(*cone);
  }
  return true;
}

Effect make_lighting_effect(const Primitive& primitive) {
  const bool is_specular = primitive.element.name == "feSpecularLighting";
  effect::Lighting lighting{
      .color = primitive.style.get_color("lighting-color"),
      .surface_scale = static_cast<float>(primitive.get_number("surfaceScale", 1)),
      .constant = static_cast<float>(
          std::max(primitive.get_number(is_specular ? Name("specularConstant") : "diffuseConstant", 1), 0.0))};
  if (is_specular) lighting.specular_exponent = primitive.get_number("specularExponent", 1);
  if (const float exponent = lighting.specular_exponent.value_or(1); exponent >= 1 && exponent <= 128) {
    for (const Element& child : primitive.element.get_children()) {
      if (read_light({primitive.context, child, primitive.style, primitive.resolver}, lighting)) return lighting;
    }
  }
  primitive.context.loader.add_warning(
      primitive.element,
      "the lighting primitive has no light source, or a specularExponent outside [1, 128]; its result is transparent");
  return kTransparentFlood;
}

Effect make_turbulence_effect(const Primitive& primitive) {
  const Point2 frequency = primitive.get_number_pair("baseFrequency", 0);
  return effect::Turbulence{
      .frequency = frequency.x >= 0 && frequency.y >= 0 ? frequency : Point2{},
      .octaves = static_cast<int>(
          std::clamp<double>(primitive.get_number("numOctaves", 1), 0, effect::Turbulence::kMostOctaves)),
      .seed = static_cast<int>(std::clamp(primitive.get_number("seed", 0), -2147483647.0, 2147483647.0)),
      .fractal = primitive.element["type"] == "fractalNoise",
      .stitch = primitive.element["stitchTiles"] == "stitch"};
}

Effect make_image_effect(const Primitive& primitive) {
  const auto& [context, element, style, resolver, region] = primitive;
  const std::string_view link = element.get_href();
  if (link.empty()) return kTransparentFlood;
  if (link.starts_with("data:") || link.find('#') == std::string_view::npos) {
    return effect::Picture{to_drawing(fit_image(context, element, style, region))};
  }
  const Element* target = context.resolve_link(link, element);
  if (!target || context.detect_cycle(*target, element)) return kTransparentFlood;
  const Placed content =
      instantiate_element(
          context, *target,
          context.make_definition_state(target->get_parent() ? *target->get_parent() : *target, resolver.state))
          .placed;
  return effect::Picture{
      to_drawing({content.drawing, Transform::translation(region.left, region.top) * content.transform})};
}

}  // namespace

Point2 Primitive::get_number_pair(Name attribute, double default_value) const {
  const std::vector<double> numbers = parse_number_list(element[attribute]);
  return numbers.empty() || numbers.size() > 2 ? Point2{default_value, default_value}
                                               : Point2{numbers.front(), numbers.back()};
}

Color Primitive::get_flood_color() const {
  Color color = style.get_color("flood-color");
  color.alpha *= style["flood-opacity"].get_number();
  return color;
}

int get_input_count(Name primitive) {
  const auto is_one_of = [&](std::initializer_list<Name> names) { return std::ranges::count(names, primitive) > 0; };
  if (is_one_of({"feFlood", "feImage", "feTurbulence", "feMerge"})) return 0;
  if (is_one_of({"feBlend", "feComposite", "feDisplacementMap"})) return 2;
  return is_one_of({"feColorMatrix", "feComponentTransfer", "feConvolveMatrix", "feDiffuseLighting", "feDropShadow",
                    "feGaussianBlur", "feMorphology", "feOffset", "feSpecularLighting", "feTile"})
             ? 1
             : -1;
}

Effect make_effect(const Primitive& primitive) {
  const Element& element = primitive.element;
  switch (element.name.get_index()) {
    case to_index("feBlend"):
      return effect::Blend{parse_keyword(element, "mode", kBlendModes, BlendMode::kNormal)};
    case to_index("feColorMatrix"):
      return make_color_matrix_effect(primitive);
    case to_index("feComponentTransfer"):
      return make_transfer_effect(primitive);
    case to_index("feComposite"):
      return make_composite_effect(primitive);
    case to_index("feConvolveMatrix"):
      return make_convolution_effect(primitive);
    case to_index("feDiffuseLighting"):
    case to_index("feSpecularLighting"):
      return make_lighting_effect(primitive);
    case to_index("feDisplacementMap"):
      return effect::Displacement{primitive.to_user_units(Point2{1, 1} * primitive.get_number("scale", 0)),
                                  parse_keyword(element, "xChannelSelector", "R G B A", 3),
                                  parse_keyword(element, "yChannelSelector", "R G B A", 3)};
    case to_index("feFlood"):
      return effect::Flood{primitive.get_flood_color()};
    case to_index("feGaussianBlur"): {
      const Point2 deviation = primitive.to_user_units(primitive.get_number_pair("stdDeviation", 0));
      return deviation.x < 0 || deviation.y < 0 ? Effect(kIdentityEffect) : effect::Blur{deviation};
    }
    case to_index("feImage"):
      return make_image_effect(primitive);
    case to_index("feMerge"):
      return effect::Merge{};
    case to_index("feMorphology"): {
      const Point2 radius = primitive.to_user_units(primitive.get_number_pair("radius", 0));
      return radius.x < 0 || radius.y < 0 ? Effect(kIdentityEffect)
                                          : effect::Morphology{radius, element["operator"] == "dilate"};
    }
    case to_index("feOffset"):
      return effect::Offset{primitive.to_user_units({primitive.get_number("dx", 0), primitive.get_number("dy", 0)})};
    case to_index("feTile"):
      return effect::Tile{};
    default:
      return make_turbulence_effect(primitive);
  }
}

void add_drop_shadow(Filter& filter, const FilterStep& base_step, int input, Point2 offset, Point2 deviation,
                     Color color) {
  const auto add_step = [&](Effect effect, std::vector<int> inputs, const Rectangle& region) {
    filter.steps.push_back({std::move(effect), std::move(inputs), region, base_step.linear_rgb});
    return static_cast<int>(filter.steps.size()) - 1;
  };
  const int blur_step = add_step(effect::Blur{{std::max(deviation.x, 0.0), std::max(deviation.y, 0.0)}},
                                 {input == FilterStep::kSource ? FilterStep::kSourceAlpha : input}, filter.region);
  const int offset_step = add_step(effect::Offset{offset}, {blur_step}, base_step.region);
  const int flood_step = add_step(effect::Flood{color}, {}, base_step.region);
  const int shadow_step =
      add_step(effect::Composite{effect::Composite::Operator::kIn}, {flood_step, offset_step}, base_step.region);
  add_step(effect::Merge{}, {shadow_step, input}, base_step.region);
}

}  // namespace kerf::svg
