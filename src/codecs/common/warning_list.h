#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace kerf {

/// The distinct warnings about one file, in order of first occurrence.
class WarningList {
 public:
  void add(std::string message) {
    constexpr std::size_t kMaxWarningCount = 16;
    if (messages_.size() > kMaxWarningCount || std::ranges::find(messages_, message) != messages_.end()) return;
    messages_.push_back(messages_.size() < kMaxWarningCount ? std::move(message) : "further warnings are suppressed");
  }

  const std::vector<std::string>& get_messages() const { return messages_; }

 private:
  std::vector<std::string> messages_;
};

}  // namespace kerf
