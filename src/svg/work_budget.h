#pragma once

#include <cstddef>

#include "svg/limits.h"
#include "svg/resource_loader.h"

namespace kerf::svg {

/// The remaining resource limits, shared by a document and its nested SVG images. Methods throw `Error` when a limit is
/// exceeded.
///
/// References, inheritance and style sheets let a small input demand much work, so every repeatable operation consumes
/// budget. One unit is about the cost of parsing one byte.
class WorkBudget {
 public:
  /// The cost of converting a simple element.
  static constexpr std::size_t kElementCost = 128;

  /// Consumes the cost of `element`. For its lifetime, increments the nesting depth and sets `is_being_converted`.
  class ScopedVisit {
   public:
    ScopedVisit(WorkBudget& budget, const Element& element);
    ScopedVisit(const ScopedVisit&) = delete;
    ScopedVisit& operator=(const ScopedVisit&) = delete;
    ~ScopedVisit() {
      --budget_.depth_;
      element_.is_being_converted = was_being_converted_;
    }

   private:
    WorkBudget& budget_;
    const Element& element_;
    bool was_being_converted_;
  };

  explicit WorkBudget(ResourceLoader& loader) : loader_(loader) {}

  /// Adds budget in proportion to the size of `document`, so that only repetition counts against the limit.
  void add_allowance(const Document& document) { remaining_cost_ += document.text.size() * kElementCost / 2; }

  void consume(const Element& element, std::size_t cost) {
    if (cost > remaining_cost_) throw_limit_exceeded(element);
    remaining_cost_ -= cost;
  }

  /// Consumes the cost of parsing the attributes of `element`, except path data and images, which are parsed once.
  void consume_for_attributes(const Element& element);
  /// Calls `consume_for_attributes` on `element` and each descendant.
  void consume_for_subtree(const Element& element);

  // When one of these is exhausted, the image or backdrop is skipped with a warning.

  std::size_t remaining_decoded_pixel_count = kMaxImagePixelCount;
  std::size_t remaining_total_pixel_count = kMaxTotalImagePixelCount;
  double remaining_backdrop_cost = kMaxBackdropShapeCount;

 private:
  [[noreturn]] void throw_limit_exceeded(const Element& element) const;

  ResourceLoader& loader_;
  int depth_ = 0;
  std::size_t remaining_cost_ = kMaxInstantiatedElementCount * kElementCost;
};

}  // namespace kerf::svg
