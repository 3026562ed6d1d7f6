// Recognizes an SVG file by its first bytes.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include <isa-l/igzip_lib.h>

#include "kerf/page.h"
#include "support/io/source.h"
#include "support/strings/ascii.h"

namespace kerf {
namespace {

/// Enough for the comments, such as a license, that precede the root element.
constexpr std::size_t kSignatureBytes = std::size_t{32} << 10;

/// Returns the first bytes of `file`, or none if it is not a readable regular file.
std::string read_file_prefix(const std::filesystem::path& file) {
  std::error_code ignored;
  if (file != "-" && !std::filesystem::is_regular_file(file, ignored)) return {};
  std::string bytes(kSignatureBytes, 0);
  const int descriptor = file == "-" ? dup(STDIN_FILENO) : open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  bytes.resize(std::max<ssize_t>(pread(descriptor, bytes.data(), bytes.size(), 0), 0));
  close(descriptor);
  return bytes;
}

std::string inflate_prefix(std::string& compressed) {
  std::string bytes(kSignatureBytes, 0);
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_GZIP;
  state->next_in = reinterpret_cast<std::uint8_t*>(compressed.data());
  state->avail_in = compressed.size();
  state->next_out = reinterpret_cast<std::uint8_t*>(bytes.data());
  state->avail_out = bytes.size();
  isal_inflate(state.get());
  bytes.resize(bytes.size() - state->avail_out);
  return bytes;
}

/// Returns whether `xml` names `svg`, with any prefix, as its document type or its root element.
bool has_svg_root(std::string_view xml) {
  constexpr std::string_view kDocumentType = "<!DOCTYPE";
  while ((xml = trim_whitespace(xml)).starts_with("<?") || xml.starts_with("<!--")) {
    const std::string_view terminator = xml[1] == '?' ? "?>" : "-->";
    const std::size_t end = xml.find(terminator);
    if (end == std::string_view::npos) return false;
    xml.remove_prefix(end + terminator.size());
  }
  if (!xml.starts_with('<')) return false;
  xml = trim_whitespace(xml.substr(xml.starts_with(kDocumentType) ? kDocumentType.size() : 1));
  const std::string_view name = xml.substr(0, xml.find_first_of(" \t\r\n/>["));
  return name == "svg" || name.ends_with(":svg");
}

}  // namespace

bool is_drawing(const std::filesystem::path& file) {
  const std::string extension = get_lower_case_extension(file);
  if (extension == ".svg" || extension == ".svgz") return true;
  std::string bytes = read_file_prefix(file);
  if (bytes.starts_with("\x1F\x8B")) bytes = inflate_prefix(bytes);
  // Markup is ASCII, so this leaves it in any Unicode encoding, and removes a byte order mark.
  std::erase_if(bytes, [](unsigned char byte) { return byte == 0 || byte >= 0x80; });
  return has_svg_root(bytes);
}

}  // namespace kerf
