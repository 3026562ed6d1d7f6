#pragma once

#include <string>

#include "svg/xml/document.h"

namespace kerf::svg {

/// Returns the declarations that a browser gives the HTML `element` before any style sheet: those of the user agent
/// style sheet, and then the presentational hints of attributes such as `align` and `bgcolor`.
std::string make_html_default_css(const Element& element, NameTable& names);

}  // namespace kerf::svg
