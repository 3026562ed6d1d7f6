#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kerf {

/// Replaces each `%XX` escape in `url` by its byte. A malformed escape is left unchanged.
std::string decode_percent_escapes(std::string_view url);

/// Returns the payload of the `data:` URL `url`, or `nullopt` if it is malformed.
std::optional<std::string> decode_data_url(std::string_view url);

}  // namespace kerf
