#include "svg/resource_loader.h"

#include <algorithm>
#include <format>
#include <optional>
#include <utility>

#include "kerf/error.h"
#include "support/io/source.h"
#include "support/strings/css_text.h"
#include "support/strings/url.h"

namespace kerf::svg {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxWarningCount = 50;

std::string make_user_style_sheet(const SvgOptions& options) {
  const std::string_view css = Source(validate_text_encoding(options.style_sheet, "the style sheet"), {}).text;
  if (options.font_family.empty()) return std::string(css);
  if (options.font_family.find_first_of("\"\\\n") != std::string::npos)
    throw Error(
        std::format("font_family must have no quotation mark, backslash or newline, got '{}'", options.font_family));
  return std::format(R"(:where(:root:not([font-family])) {{ font-family: "{}", serif }} {})", options.font_family, css);
}

}  // namespace

ResourceLoader::ResourceLoader(const fs::path& svg_file, const SvgOptions& options)
    : user_style_sheet_(make_user_style_sheet(options)),
      confinement_(svg_file, options.allowed_folders),
      svg_file_(svg_file),
      resource_directory_(options.resource_directory) {
  if (!resource_directory_.empty()) confinement_.add_directory(resource_directory_);
}

Document& ResourceLoader::open(Resource resource) {
  auto new_document = std::make_unique<Document>(std::move(resource.bytes), std::move(resource.file), names,
                                                 requires_declared_prefixes);
  // The document is stored even if it is rejected below, because `names` may hold views of its text.
  Document& document = *new_document;
  documents_.emplace(&document.get_root(), std::move(new_document));
  if (document.get_root().name != "svg") {
    const Element& root = document.get_root();
    const std::string actual =
        root.name == "#foreign" ? "in another namespace" : std::format("<{:.40}>", get_tag_name(root));
    throw Error(std::format("the file is not SVG: the root element is {}, expected <svg>", actual), get_location(root));
  }
  return document;
}

std::string_view ResourceLoader::get_user_style_sheet() const {
  return documents_.size() == 1 ? std::string_view(user_style_sheet_) : std::string_view();
}

Document& ResourceLoader::get_document(const Element& element) {
  return *documents_.lower_bound(&element)->second;
}

fs::path ResourceLoader::resolve_url(std::string_view url, const fs::path& base_file) {
  url = trim_whitespace(url);
  url = url.substr(0, url.find_first_of("#?"));
  if (url.starts_with("file://")) url.remove_prefix(7);
  if (const std::size_t delimiter = url.find_first_of(":/");
      url.starts_with("//") || (delimiter != std::string_view::npos && url[delimiter] == ':')) {
    throw Error("remote URLs are not supported: kerf does not use the network");
  }
  const bool uses_resource_directory = !resource_directory_.empty() && base_file == svg_file_;
  const fs::path file =
      (uses_resource_directory ? resource_directory_ : base_file.parent_path()) / decode_percent_escapes(url);
  linked_files.insert(confinement_.resolve(file));
  return confinement_.resolve_regular_file(file);
}

Resource ResourceLoader::fetch(std::string_view url, const fs::path& base_file) {
  if (!trim_whitespace(url).starts_with("data:")) {
    const fs::path file = resolve_url(url, base_file);
    return {read_file(file), file};
  }
  std::optional<std::string> data = decode_data_url(url);
  if (!data) throw Error("the data: URL is malformed");
  return {std::move(*data), base_file};
}

void ResourceLoader::add_warning(const Element& element, std::string message) {
  if (warnings.size() > kMaxWarningCount || !warning_messages_.insert(message).second) return;
  if (warnings.size() == kMaxWarningCount) message = "further warnings are suppressed";
  std::ranges::replace_if(message, is_whitespace, ' ');
  warnings.push_back({std::move(message), get_location(element)});
}

}  // namespace kerf::svg
