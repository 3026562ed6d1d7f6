#pragma once

#include <string>

namespace kerf::svg {

/// Decompresses `bytes` if they are gzip, and converts them from the declared encoding to UTF-8. Throws an `Error`
/// located in `file`.
std::string decode_xml_to_utf8(std::string bytes, const std::string& file);

}  // namespace kerf::svg
