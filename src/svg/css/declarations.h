#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "svg/xml/document.h"

namespace kerf::svg {

/// An unparsed CSS declaration. If `name` is "#foreign" or "#unknown", `text` is the name of an unsupported property.
/// An "#unknown" one matters only in HTML.
struct Declaration {
  Name name;
  std::string_view text;
  bool is_important = false;
};

inline bool is_geometry_property(Name name) {
  return name == "x" || name == "y" || name == "width" || name == "height" || name == "cx" || name == "cy" ||
         name == "r" || name == "rx" || name == "ry" || name == "d";
}

/// Returns `css` if it has no comments, and otherwise a copy without them in `arena`.
std::string_view strip_comments(std::string_view css, Arena& arena);

/// Appends the declarations in `css`, a `style` attribute or a rule body, to `out`. Shorthands are expanded.
void parse_declarations(std::string_view css, NameTable& names, Arena& arena, std::vector<Declaration>& out);

}  // namespace kerf::svg
