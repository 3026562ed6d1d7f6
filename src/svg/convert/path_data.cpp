#include "svg/convert/path_data.h"

#include "svg/css/number_scanner.h"

namespace kerf::svg {
namespace {

class PathDataParser {
 public:
  PathDataParser(std::string_view text, Path& path, std::vector<std::uint32_t>* arc_joints)
      : scanner_(text), path_(path), arc_joints_(arc_joints) {}

  bool parse() {
    if (!scanner_.is_done() && (scanner_.peek() | kLowerCaseBit) != 'm') return scanner_.get_remaining() == "none";
    char command = 0;
    while (!scanner_.is_done()) {
      if (scanner_.peek() >= 'A') {
        command = scanner_.peek();
        scanner_.advance();
      } else if (previous_command_ == 'z') {
        return false;
      } else if (previous_command_ == 'm') {
        command = command == 'm' ? 'l' : 'L';
      }
      origin_ = (command & kLowerCaseBit) != 0 ? current_point_ : Point2{};
      if (!read_segment(command | kLowerCaseBit)) return false;
      previous_command_ = command | kLowerCaseBit;
    }
    return true;
  }

 private:
  static constexpr char kLowerCaseBit = 0x20;

  bool read_point(Point2& point) {
    double x = 0, y = 0;
    if (!scanner_.read(x) || !scanner_.read(y)) return false;
    point = {x + origin_.x, y + origin_.y};
    return true;
  }

  bool read_flag(bool& flag) {
    if (scanner_.peek() != '0' && scanner_.peek() != '1') return false;
    flag = scanner_.peek() == '1';
    scanner_.advance();
    return true;
  }

  bool read_segment(char command) {
    switch (command) {
      case 'm':
        if (!read_point(current_point_)) return false;
        path_.move_to(current_point_);
        return true;
      case 'l':
        if (!read_point(current_point_)) return false;
        break;
      case 'h':
        if (!scanner_.read(current_point_.x)) return false;
        current_point_.x += origin_.x;
        break;
      case 'v':
        if (!scanner_.read(current_point_.y)) return false;
        current_point_.y += origin_.y;
        break;
      case 'c':
      case 's': {
        Point2 first_control_point =
            previous_command_ == 'c' || previous_command_ == 's' ? current_point_ * 2 - control_point_ : current_point_;
        if ((command == 'c' && !read_point(first_control_point)) || !read_point(control_point_) ||
            !read_point(current_point_))
          return false;
        path_.cubic_to(first_control_point, control_point_, current_point_);
        return true;
      }
      case 'q':
      case 't':
        control_point_ =
            previous_command_ == 'q' || previous_command_ == 't' ? current_point_ * 2 - control_point_ : current_point_;
        if ((command == 'q' && !read_point(control_point_)) || !read_point(current_point_)) return false;
        path_.quadratic_to(control_point_, current_point_);
        return true;
      case 'a':
        return read_arc();
      case 'z':
        if (previous_command_ != 'z') current_point_ = path_.close().current_point();
        return true;
      default:
        return false;
    }
    path_.line_to(current_point_);
    return true;
  }

  bool read_arc() {
    Point2 radii;
    double rotation = 0;
    bool is_large_arc = false;
    bool sweep = false;
    if (!scanner_.read(radii.x) || !scanner_.read(radii.y) || !scanner_.read(rotation) || !read_flag(is_large_arc) ||
        !read_flag(sweep) || !read_point(current_point_)) {
      return false;
    }
    const std::size_t first_verb = path_.verbs().size() + (previous_command_ == 'z');
    path_.arc_to(radii, rotation, is_large_arc, sweep, current_point_);
    for (std::size_t verb = first_verb; arc_joints_ && verb + 1 < path_.verbs().size(); ++verb)
      arc_joints_->push_back(verb);
    return true;
  }

  NumberScanner scanner_;
  Path& path_;
  std::vector<std::uint32_t>* arc_joints_;
  Point2 current_point_, origin_, control_point_;
  char previous_command_ = 0;
};

}  // namespace

// Flattening keeps the scanner's cursor and the current point in registers.
[[gnu::flatten]] bool parse_path_data(std::string_view text, Path& path, std::vector<std::uint32_t>* arc_joints) {
  return PathDataParser(text, path, arc_joints).parse();
}

bool parse_points(std::string_view text, Path& path) {
  NumberScanner scanner(text);
  for (Point2 point; !scanner.is_done();) {
    if (!scanner.read(point.x) || !scanner.read(point.y)) return false;
    path.verbs().empty() ? path.move_to(point) : path.line_to(point);
  }
  return true;
}

}  // namespace kerf::svg
