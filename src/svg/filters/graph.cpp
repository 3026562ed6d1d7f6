#include "svg/filters/graph.h"

#include <algorithm>
#include <format>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "drawing/tree/drawing_node.h"
#include "kerf/error.h"
#include "svg/convert/painting.h"
#include "svg/filters/color_matrices.h"
#include "svg/filters/primitives.h"
#include "svg/limits.h"

namespace kerf::svg {
namespace {

/// The cost factor for rendering a shape again in a drawing that has offscreen targets, such as filters.
constexpr double kOffscreenCostFactor = 1000;

/// Converts filter primitives to steps, and resolves their input names to step indices.
class FilterGraphBuilder {
 public:
  FilterGraphBuilder(ConversionContext& context, const Element& referrer, const InheritedState& state,
                     const Rectangle& bbox, const Rectangle& region)
      : context_(context), referrer_(referrer), state_(state), bbox_(bbox), filter_{region} {}

  void add_primitive(const Element& element, const Style& style, const LengthResolver& resolver) {
    FilterStep step{.linear_rgb = style["color-interpolation-filters"].is_keyword("linearrgb")};
    bool reads_full_region = element.name == "feTile";
    Rectangle input_bounds;
    for (const std::string_view name : get_input_names(element)) {
      const int input = step.inputs.emplace_back(find_input(name));
      reads_full_region |= input < 0;
      if (input >= 0) input_bounds.add(filter_.steps[input].region);
    }
    step.region =
        resolver.resolve_region_or(element, reads_full_region || input_bounds.empty() ? filter_.region : input_bounds);
    const Primitive primitive{context_, element, style, resolver, step.region};
    if (!has_area(step.region)) {
      filter_.steps.push_back({effect::Flood{{0, 0, 0, 0}}, {}, filter_.region});
    } else if (element.name == "feDropShadow") {
      add_drop_shadow(filter_, step, step.inputs[0],
                      primitive.to_user_units({primitive.get_number("dx", 2), primitive.get_number("dy", 2)}),
                      primitive.to_user_units(primitive.get_number_pair("stdDeviation", 2)),
                      primitive.get_flood_color());
    } else {
      step.effect = make_effect(primitive);
      if (std::holds_alternative<effect::Flood>(step.effect)) step.inputs.clear();
      filter_.steps.push_back(std::move(step));
    }
    if (filter_.steps.size() > kMaxFilterStepCount) {
      throw Error(std::format("the filter's step count exceeds the limit of {}", kMaxFilterStepCount),
                  context_.loader.get_location(element));
    }
    last_step_ = static_cast<int>(filter_.steps.size()) - 1;
    if (!element["result"].empty()) steps_by_result_name_[element["result"]] = last_step_;
  }

  Filter release_filter() { return std::move(filter_); }

 private:
  static std::vector<std::string_view> get_input_names(const Element& primitive) {
    std::vector names{primitive["in"], primitive["in2"]};
    names.resize(get_input_count(primitive.name));
    for (const Element& child : primitive.get_children()) {
      if (primitive.name == "feMerge" && child.name == "feMergeNode") names.push_back(child["in"]);
    }
    return names;
  }

  int find_input(std::string_view name) {
    if (name == "SourceGraphic") return FilterStep::kSource;
    if (name == "SourceAlpha") return FilterStep::kSourceAlpha;
    if (const auto result = steps_by_result_name_.find(name); result != steps_by_result_name_.end())
      return result->second;
    if (name == "FillPaint" || name == "StrokePaint") {
      const std::optional<Paint> paint =
          resolve_paint(context_, referrer_, state_, name == "FillPaint" ? Name("fill") : "stroke", bbox_);
      const auto region_path = std::make_shared<const Path>(Path::rectangle(filter_.region));
      return add_input(name, effect::Picture{paint ? Drawing::fill(region_path, *paint) : Drawing()}, {});
    }
    if (name == "BackgroundAlpha" || name == "BackgroundImage") {
      // Without a backdrop, browsers treat these as unknown input names.
      const std::optional<Drawing> image = build_backdrop();
      if (!image) return last_step_;
      const int step = add_input("BackgroundImage", effect::Picture{*image}, {});
      return name == "BackgroundImage" ? step : add_input(name, make_linear_matrix(0, 0), {step});
    }
    return last_step_;
  }

  int add_input(std::string_view name, Effect effect, std::vector<int> inputs) {
    filter_.steps.push_back({std::move(effect), std::move(inputs), filter_.region, false});
    return steps_by_result_name_[name] = static_cast<int>(filter_.steps.size()) - 1;
  }

  /// Returns the content so far of the nearest container that is isolated or has `enable-background: new`. That content
  /// includes the backdrops of earlier filters, so the cost can double with each filter.
  std::optional<Drawing> build_backdrop() {
    if (!state_.backdrop) return std::nullopt;
    DrawList backdrop_list;
    double cost = 0;
    const Backdrop* inner_level = nullptr;
    for (const Backdrop* level = state_.backdrop; level; inner_level = std::exchange(level, level->outer)) {
      const Transform transform = state_.to_page.inverse() * level->to_page;
      const std::size_t end = inner_level && &inner_level->draw_list == &level->draw_list ? inner_level->start_index
                                                                                          : level->draw_list.size();
      for (std::size_t i = end; i > level->start_index && ++cost < context_.budget.remaining_backdrop_cost; --i) {
        const Placed entry{level->draw_list[i - 1].drawing, transform * level->draw_list[i - 1].transform};
        if (entry.drawing.bounds().mapped(entry.transform).intersection(filter_.region).empty()) continue;
        cost += entry.drawing.node()->leaf_count *
                (entry.drawing.node()->offscreen_target_count > 0 ? kOffscreenCostFactor : 1);
        backdrop_list.push_back(entry);
      }
    }
    if ((context_.budget.remaining_backdrop_cost -= cost) <= 0) {
      context_.loader.add_warning(
          referrer_, std::format("BackgroundImage exceeds the limit of {:.0f} shapes; further uses are ignored",
                                 kMaxBackdropShapeCount));
      return std::nullopt;
    }
    std::ranges::reverse(backdrop_list);
    return Drawing::group(std::move(backdrop_list));
  }

  ConversionContext& context_;
  const Element& referrer_;
  const InheritedState& state_;
  Rectangle bbox_;
  Filter filter_;
  int last_step_ = FilterStep::kSource;
  std::unordered_map<std::string_view, int> steps_by_result_name_;
};

}  // namespace

Filter read_filter(ConversionContext& context, const Element& filter, const Element& referrer,
                   const InheritedState& state, const Rectangle& bbox) {
  const WorkBudget::ScopedVisit visit(context.budget, filter);
  const HrefChain chain(context, filter);
  const InheritedState local_state = context.make_definition_state(filter, state);
  const auto make_resolver = [&](bool uses_bbox_units) {
    return LengthResolver{context.units, local_state, uses_bbox_units ? std::optional(bbox) : std::nullopt};
  };
  const Rectangle region =
      make_resolver(chain["filterUnits"] != "userSpaceOnUse").resolve_region(chain, kDefaultEffectRegion);
  const LengthResolver resolver = make_resolver(chain["primitiveUnits"] == "objectBoundingBox");
  if (!has_area(region) || (resolver.bbox && !has_area(bbox))) return {};

  const Element& owner = chain.get_content_owner();
  context.budget.consume_for_subtree(owner);
  context.budget.consume(referrer, owner.descendant_count * WorkBudget::kElementCost);
  FilterGraphBuilder graph(context, referrer, state, bbox, region);
  for (const Element& child : owner.get_children()) {
    if (get_input_count(child.name) >= 0)
      graph.add_primitive(child, context.styles.get_definition_style(child), resolver);
  }
  return graph.release_filter();
}

}  // namespace kerf::svg
