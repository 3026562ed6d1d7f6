#include "support/io/confinement.h"

#include <algorithm>
#include <format>
#include <string>
#include <system_error>
#include <utility>

#include "kerf/error.h"
#include "support/io/source.h"

namespace kerf {

namespace fs = std::filesystem;

namespace {

fs::path get_real_path(const fs::path& file) {
  std::error_code error;
  fs::path real_path = fs::canonical(file, error);
  return error ? fs::weakly_canonical(fs::absolute(file, error), error) : real_path;
}

}  // namespace

Confinement::Confinement(const fs::path& input, const std::vector<fs::path>& allowed_directories, bool is_strict)
    : is_strict_(is_strict) {
  // The path of a pipe, such as /dev/stdin, does not identify the input's directory.
  const fs::path input_directory = input.parent_path();
  if (!input.empty() && input != "-" && input_directory != "/dev" && input_directory != "/dev/fd") {
    add_directory(input_directory);
  } else if (!is_strict) {
    add_directory({});
  }
  for (const fs::path& directory : allowed_directories) add_directory(directory);
}

void Confinement::add_directory(const fs::path& directory) {
  std::error_code ignored;
  fs::path absolute_path = fs::absolute(directory / ".", ignored);
  if (std::ranges::count(directories_, absolute_path) == 0 && fs::is_directory(absolute_path, ignored))
    directories_.push_back(std::move(absolute_path));
}

bool Confinement::contains(const fs::path& file) const {
  const fs::path real_path = get_real_path(file);
  return std::ranges::any_of(directories_, [&](const fs::path& directory) {
    std::error_code error;
    const fs::path real_directory = fs::canonical(directory, error);
    return !error && std::ranges::mismatch(real_directory, real_path).in1 == real_directory.end();
  });
}

fs::path Confinement::resolve(const fs::path& file) const {
  fs::path real_path = get_real_path(file);
  if (!contains(real_path)) {
    std::string allowed;
    for (const fs::path& directory : directories_) {
      allowed +=
          std::format("{}'{}'", allowed.empty() ? "" : ", ", directory.lexically_normal().parent_path().string());
    }
    throw Error(std::format("path '{}' is outside the allowed directories ({})", file.string(),
                            allowed.empty() ? "none" : allowed));
  }
  return real_path;
}

fs::path Confinement::resolve_regular_file(const fs::path& file) const {
  // Confinement is checked first, so that error messages do not reveal which files exist outside the directories.
  fs::path real_path = resolve(file);
  // Tests `file`, not `real_path`: `resolve` follows no symbolic link after a nonexistent path component.
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) throw Error("there is no such file");
  return real_path;
}

void Confinement::check_access(const fs::path& file, std::span<const std::string_view> exempt_extensions) const {
  if (is_strict_) {
    resolve_regular_file(file);
  } else if (std::ranges::count(exempt_extensions, get_lower_case_extension(get_real_path(file))) == 0) {
    resolve(file);
  }
}

}  // namespace kerf
