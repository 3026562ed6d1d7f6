#pragma once

#include "svg/xml/document.h"

namespace kerf::svg {

/// Parses `document.text` into `document.elements`, resolving entities and namespaces. An element without a namespace
/// is treated as SVG. Throws `Error`.
///
/// The parser is custom because pugixml supports neither entities nor namespaces, and expat alone takes about as long
/// as the entire load.
void parse_xml(Document& document, NameTable& names, bool requires_declared_prefixes);

}  // namespace kerf::svg
