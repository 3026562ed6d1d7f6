#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <CLI/App.hpp>

namespace kerf::apps {

/// A `CLI::App` without the costs that grow with the option count, which exceed the time to render an icon.
class OptionParser : public CLI::App {
 public:
  OptionParser(std::string description, std::string name, std::vector<std::string> arguments)
      : CLI::App(std::move(description), std::move(name)), arguments_(std::move(arguments)) {
    for (const std::string& argument : arguments_) {
      if (argument.starts_with('-') && argument != "-")
        unresolved_names_.push_back(argument.substr(0, argument.find('=')));
    }
  }

  /// Calls `add_options()`, unless the earlier batches have every option of the command line. Those batches are not
  /// visible during the call, since CLI11 compares the names of each new option with those of all visible ones.
  template <class AddOptions>
  void add_option_batch(AddOptions add_options) {
    if (std::exchange(has_batch_, true) && unresolved_names_.empty()) return;
    std::vector<CLI::Option_p> earlier_options = std::exchange(options_, {});
    add_options();
    std::erase_if(unresolved_names_, [&](const std::string& name) { return get_option_no_throw(name) != nullptr; });
    options_.insert(options_.begin(), std::move_iterator(earlier_options.begin()),
                    std::move_iterator(earlier_options.end()));
  }

  void parse_arguments() { parse(std::vector(arguments_.rbegin(), arguments_.rend())); }

  /// Returns whether the parsed command line has the option `name`.
  bool has_option(const std::string& name) const {
    return std::ranges::any_of(parse_order(), [&](const CLI::Option* option) { return option->check_name(name); });
  }

 private:
  std::vector<std::string> arguments_;
  /// The arguments that may be options, and that no batch has matched. The help flag is in no batch.
  std::vector<std::string> unresolved_names_;
  bool has_batch_ = false;
};

}  // namespace kerf::apps
