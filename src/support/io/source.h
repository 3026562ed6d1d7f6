#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/error.h"

namespace kerf {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Accumulates a stream of unknown length in fixed-size blocks, so that growth neither copies nor over-allocates.
class StreamBuffer {
 public:
  static constexpr std::size_t kDefaultMaxBytes = std::size_t{2047} << 20;

  /// `description` is the subject of the error message for exceeding `max_bytes`.
  explicit StreamBuffer(const char* description, std::size_t max_bytes = kDefaultMaxBytes)
      : description_(description), max_bytes_(max_bytes) {}

  /// Calls `read` once on `descriptor`. Returns false at end of file. Throws `Error` if the total exceeds `max_bytes`.
  bool read_chunk(int descriptor);
  std::string to_string() const;

 private:
  const char* description_;
  std::size_t max_bytes_;
  std::size_t size_ = 0;
  std::vector<std::unique_ptr<char[]>> blocks_;
};

/// Returns the contents of a file or pipe. Throws `Error` with `file` as its location.
std::string read_file(const std::filesystem::path& file);

/// Returns the extension of `file` in lower case, including the dot.
std::string get_lower_case_extension(const std::filesystem::path& file);

/// Returns `bytes`. Throws `Error` if they start with the signature of UTF-16, UTF-32, gzip or ZIP.
std::string_view validate_text_encoding(std::string_view bytes, const std::string& name);

/// A non-owning view of input text, with its file name for diagnostics.
struct Source {
  /// Skips a leading byte order mark.
  Source(std::string_view content, std::string file);

  /// Returns the source location of `position`, which points into `text` or to its end. The time is linear in the
  /// offset.
  Place get_location(const char* position) const;

  std::string_view text;
  std::string name;
  /// False for generated text, whose line numbers would mean nothing to the user.
  bool has_line_numbers = true;
};

}  // namespace kerf
