#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "svg/xml/document.h"
#include "text/shaping.h"

namespace kerf::svg {

struct ConversionContext;

/// The `@font-face` rules of a document. A font is loaded when it is first selected.
class FontFaceSet {
 public:
  explicit FontFaceSet(ConversionContext& context);

  std::size_t get_rule_count() const { return rules_.size(); }

  /// Returns the fonts of `family` that match `weight` and `is_italic` best, by the font matching algorithm of CSS.
  /// There are several if the family is split into files by character range.
  std::vector<std::shared_ptr<Font>> select_fonts(std::string_view family, double weight, bool is_italic,
                                                  const Element& element);

 private:
  struct Rule {
    std::string family;  ///< In lower case.
    std::string_view sources;
    double min_weight = 400, max_weight = 400;
    bool declares_weight = false;  ///< If false, a variable font takes any weight.
    bool is_italic = false;
    /// The instances in use, by weight. A static font has only one, which is null if loading failed.
    std::map<int, std::shared_ptr<Font>> fonts;
  };

  const std::shared_ptr<Font>& get_font(Rule& rule, double weight, const Element& element);
  std::shared_ptr<Font> load_font(const Rule& rule, int weight, const Element& element);

  ConversionContext& context_;
  std::vector<Rule> rules_;
};

}  // namespace kerf::svg
