// The options for drawings, which include those of resvg and rsvg-convert.
#pragma once

#include <map>
#include <string>

#include "common/option_parser.h"
#include "common/options.h"

namespace kerf::apps {

inline constexpr const char* kDrawingGroup = "Drawings";

/// Declares the options to `app`, which stores their values in this object and in `options`.
class DrawingOptions {
 public:
  DrawingOptions(OptionParser& app, Options& options);
  DrawingOptions(const DrawingOptions&) = delete;
  DrawingOptions& operator=(const DrawingOptions&) = delete;

  /// Completes the options once the command line is parsed. Throws `std::runtime_error` for an invalid value.
  void apply_values();

 private:
  void add_size_options();
  void add_content_options();
  void add_font_options();
  void add_unsupported_options();
  void apply_resolution();
  void apply_sizes();
  void apply_style();
  /// Returns the length that the option `name` was given, in pixels, or 0 if it is absent.
  double get_pixels(const std::string& name) const;
  int get_pixel_count(const std::string& name) const;

  OptionParser& app_;
  Options& options_;
  std::string languages_;
  std::map<std::string, std::string> rendering_hints_;
};

}  // namespace kerf::apps
