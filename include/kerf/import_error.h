#pragma once

#include <filesystem>
#include <utility>

#include "kerf/error.h"
#include "kerf/export.h"

namespace kerf {

/// An error of a statement that reads a file, such as `import`. The location may be that of the statement.
class KERF_API ImportError : public Error {
 public:
  ImportError(const Error& error, std::filesystem::path file) : Error(error), file_(std::move(file)) {}

  /// Returns the file that is missing or invalid.
  const std::filesystem::path& get_file() const { return file_; }

 private:
  std::filesystem::path file_;
};

}  // namespace kerf
