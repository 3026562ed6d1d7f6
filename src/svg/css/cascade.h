#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "svg/css/declarations.h"
#include "svg/css/length.h"
#include "svg/resource_loader.h"
#include "svg/work_budget.h"

namespace kerf::svg {

/// Collects each element's declarations from presentation attributes, style sheets and the `style` attribute. Elements
/// with the same declarations share one list, which is parsed once.
class Cascade {
 public:
  Cascade(ResourceLoader& loader, WorkBudget& budget) : loader_(loader), budget_(budget) {}

  /// Sets `Element::declaration_list_index` for every element of `document`. Index 0 is the empty list.
  void apply(Document& document, const UnitSizes& units);

  /// Returns the declarations of `element` in increasing order of precedence.
  std::span<const Declaration> get_declarations(const Element& element) const {
    return lists_[element.declaration_list_index];
  }
  std::size_t get_list_count() const { return lists_.size(); }
  /// Returns whether any declaration so far contains `context-fill` or `context-stroke`.
  bool uses_context_paint() const { return uses_context_paint_; }
  /// Returns whether any CSS declaration so far sets a geometry property, such as `r`.
  bool declares_geometry() const { return declares_geometry_; }

  /// Whether CSS and SMIL animations are replaced by their end state, or ignored.
  bool applies_animations = true;
  /// The bodies of the `@font-face` rules.
  std::vector<std::string_view> font_faces;

 private:
  ResourceLoader& loader_;
  WorkBudget& budget_;
  std::vector<std::span<const Declaration>> lists_{1};
  bool uses_context_paint_ = false;
  bool declares_geometry_ = false;
};

}  // namespace kerf::svg
