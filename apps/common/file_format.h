#pragma once

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <string>

namespace kerf::apps {

inline std::string to_lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return text;
}

/// Returns the extension of `file` in lower case, without the dot.
inline std::string get_file_format(const std::filesystem::path& file) {
  return to_lower_case(file.extension().string().erase(0, 1));
}

/// Returns whether `format` is one of the exports of a script that need no rendering.
inline bool is_text_format(const std::string& format) {
  return format == "csg" || format == "echo" || format == "param";
}

}  // namespace kerf::apps
