#pragma once

#include <cstddef>
#include <string>

#include "kerf/model.h"

namespace kerf::viewer {

/// A statement that is found again by the text of its line, after edits of its file have moved it.
class TrackedStatement {
 public:
  /// Reads the file of `statement`.
  explicit TrackedStatement(SourceFrame statement);

  const std::string& get_module_name() const { return statement_.module_name; }

  /// Reads the file again. Returns the original location if the number of lines with the statement's text has changed.
  SourceFrame find_current_location() const;

 private:
  SourceFrame statement_;
  std::string line_text_;  ///< Without its indentation.
  int indentation_ = 0;
  std::size_t match_index_ = 0;  ///< Among the lines with that text.
  std::size_t match_count_ = 0;
};

}  // namespace kerf::viewer
