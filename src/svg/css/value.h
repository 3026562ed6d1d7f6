#pragma once

#include <deque>
#include <span>
#include <string_view>

#include "kerf/color.h"
#include "support/index_table.h"
#include "svg/css/length.h"
#include "svg/xml/document.h"

namespace kerf::svg {

/// A parsed property value. `Property::type` determines which members are valid.
struct Value {
  /// In lower case, unless the property's type is `kText` and the value is not a keyword.
  std::string_view text;
  /// The index in `Property::keywords`, or -1.
  int keyword_index = -1;
  /// The argument of `url()`. For a paint, the other members describe the fallback.
  std::string_view link;
  Color color;
  /// A number is stored in `length.pixels`.
  Length length;
  std::span<const Length> lengths;

  bool is_keyword(std::string_view keyword) const { return text == keyword; }
  double get_number() const { return length.pixels; }
  /// Converts `keyword_index`, for a property whose keywords are in the order of `Enumeration`.
  template <class Enumeration>
  Enumeration to_enum() const {
    return static_cast<Enumeration>(keyword_index);
  }
};

/// Parses and interns values, so that equal values have the same address.
class ValueTable {
 public:
  explicit ValueTable(const UnitSizes& units) : units_(units) {}

  /// Returns the parsed value, or null if `text` is invalid for `property`. `text` is copied.
  const Value* intern(Name property, std::string_view text);

 private:
  struct Entry {
    Name property;
    std::string_view source;
    Value value;
    bool is_valid;
  };

  bool parse(const Property& property, std::string_view text, Value& value);

  const UnitSizes& units_;
  Arena arena_;
  IndexTable table_{kPropertyCount};
  std::deque<Entry> entries_;
};

}  // namespace kerf::svg
