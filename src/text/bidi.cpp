#include "text/bidi.h"

#include <algorithm>
#include <new>

#include <fribidi.h>

#include "support/lazy_function.h"

namespace kerf {
namespace {

constexpr const char* kFriBidi = "libfribidi.so.0";
KERF_LAZY_FUNCTION(kFriBidi, fribidi_get_bidi_types);
KERF_LAZY_FUNCTION(kFriBidi, fribidi_get_bracket_types);
// The declared type of this function has an attribute, which a template argument cannot have.
constinit const LazyFunction<FriBidiLevel(const FriBidiCharType*, const FriBidiBracketType*, FriBidiStrIndex,
                                          FriBidiParType*, FriBidiLevel*)>
    fribidi_get_par_embedding_levels_ex(kFriBidi, "fribidi_get_par_embedding_levels_ex");

/// The start of the Hebrew block. No lower code point is right-to-left.
constexpr char32_t kFirstRightToLeftCodePoint = 0x590;

}  // namespace

std::vector<std::int8_t> compute_embedding_levels(std::u32string_view paragraph, bool right_to_left) {
  std::vector<std::int8_t> levels(paragraph.size());
  if (paragraph.empty() || (!right_to_left && std::ranges::max(paragraph) < kFirstRightToLeftCodePoint)) {
    return levels;
  }
  const auto* characters = reinterpret_cast<const FriBidiChar*>(paragraph.data());
  const auto size = static_cast<FriBidiStrIndex>(paragraph.size());
  std::vector<FriBidiCharType> types(size);
  std::vector<FriBidiBracketType> brackets(size);
  fribidi_get_bidi_types(characters, size, types.data());
  fribidi_get_bracket_types(characters, size, types.data(), brackets.data());
  FriBidiParType base_direction = right_to_left ? FRIBIDI_PAR_RTL : FRIBIDI_PAR_LTR;
  if (fribidi_get_par_embedding_levels_ex(types.data(), brackets.data(), size, &base_direction, levels.data()) == 0) {
    throw std::bad_alloc();
  }
  return levels;
}

}  // namespace kerf
