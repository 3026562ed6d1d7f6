#include "svg/css/animations.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "support/strings/css_text.h"
#include "svg/css/length.h"

namespace kerf::svg {
namespace {

struct Animation {
  std::string_view name;
  std::string_view fill_mode = "none";
  std::string_view direction = "normal";
  double iteration_count = 1;
  bool is_infinite = false;

  /// Reads a component of the shorthand or the value of a longhand. Times and easing do not affect the end state.
  void read_token(std::string_view token, const KeyframesByName& keyframes_by_name) {
    if (find_keyword_index("none forwards backwards both", token) >= 0) {
      fill_mode = token;
    } else if (find_keyword_index("normal reverse alternate alternate-reverse", token) >= 0) {
      direction = token;
    } else if (const std::optional<double> count = parse_unitless_number(token); count || token == "infinite") {
      iteration_count = count.value_or(1);
      is_infinite = !count;
    } else if (keyframes_by_name.contains(strip_quotes(token))) {
      name = strip_quotes(token);
    }
  }

  bool is_iteration_reversed(double iteration) const {
    return direction.ends_with("reverse") != (direction.starts_with("alternate") && std::fmod(iteration, 2) == 1);
  }
};

std::vector<Animation> collect_animations(const std::vector<Declaration>& declarations,
                                          const KeyframesByName& keyframes_by_name) {
  const auto find_last = [&](Name name) {
    return std::ranges::find(declarations.rbegin(), declarations.rend(), name, &Declaration::name);
  };
  const auto shorthand = find_last("animation");
  const auto names = std::min(shorthand, find_last("animation-name"));
  if (names == declarations.rend()) return {};
  std::vector<Animation> animations(split_top_level(names->text, ",").size());
  for (const Name property : {Name("animation"), Name("animation-name"), Name("animation-fill-mode"),
                              Name("animation-direction"), Name("animation-iteration-count")}) {
    // The shorthand resets the longhands before it.
    const auto declaration = find_last(property);
    if (declaration > shorthand || declaration == declarations.rend()) continue;
    const std::vector<std::string_view> items = split_top_level(declaration->text, ",");
    for (std::size_t i = 0; i < animations.size() && !items.empty(); ++i) {
      if (property == "animation-name") animations[i].name = {};
      for (const std::string_view token : split_top_level(items[i % items.size()], kWhitespace))
        animations[i].read_token(token, keyframes_by_name);
    }
  }
  return animations;
}

}  // namespace

bool apply_css_animations(std::vector<Declaration>& declarations, const KeyframesByName& keyframes_by_name) {
  bool has_end_state = true;
  std::vector<const std::vector<Declaration>*> frames;
  for (const Animation& animation : collect_animations(declarations, keyframes_by_name)) {
    if (animation.name.empty()) continue;
    has_end_state &= !animation.is_infinite;
    if (!animation.is_infinite && animation.fill_mode != "forwards" && animation.fill_mode != "both") continue;
    const bool is_at_last = animation.is_infinite
                                ? animation.is_iteration_reversed(0)
                                : !animation.is_iteration_reversed(std::ceil(animation.iteration_count) - 1);
    const Keyframes& keyframes = keyframes_by_name.at(animation.name);
    // Only the last use of a keyframe has an effect, so the result is no larger than the style sheet.
    const std::vector<Declaration>* frame = is_at_last ? &keyframes.last : &keyframes.first;
    std::erase(frames, frame);
    frames.push_back(frame);
  }
  for (const std::vector<Declaration>* frame : frames)
    declarations.insert(declarations.end(), frame->begin(), frame->end());
  return has_end_state;
}

}  // namespace kerf::svg
