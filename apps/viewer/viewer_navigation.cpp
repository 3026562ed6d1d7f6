// The members of `Viewer` that move the camera and the section plane.
#include "sections.h"
#include "viewer.h"

namespace kerf::viewer {

void Viewer::resize_image(Size size) {
  const std::optional<Rectangle> page = view.document ? view.document->get_page() : std::nullopt;
  if (page && view.page_view == PageView::fit_page(*page, view.get_size()))
    view.page_view = PageView::fit_page(*page, size);
  view.frame.width = size.width;
  view.frame.height = size.height;
  loader_.set_image_size(size);
}

void Viewer::pan_view(Point2 delta_pixels) {
  is_drawing() ? pan_page(view.page_view, delta_pixels) : pan_camera(view.camera, view.get_size(), delta_pixels);
}

void Viewer::zoom_view(Point2 pixel, double factor) {
  is_drawing() ? zoom_page(view.page_view, view.get_size(), pixel, factor)
               : zoom_camera(view.camera, view.get_size(), pixel, factor);
}

void Viewer::zoom_to_fit() {
  if (!view.document) return;
  if (const std::optional<Rectangle>& page = view.document->get_page())
    view.page_view = PageView::fit_page(*page, view.get_size());
  if (const std::optional<Bounds>& bounds = view.document->get_bounds())
    view.camera.view_all(*bounds, static_cast<double>(view.frame.width) / view.frame.height, true);
}

void Viewer::zoom_to_actual_size() {
  view.page_view.scale = 1;
}

void Viewer::toggle_section(int axis) {
  if (view.section && find_section_axis(*view.section) == axis) return view.section.reset();
  if (!view.document || !is_valid_camera(view.camera)) return;
  if (const std::optional<Bounds>& bounds = view.document->get_bounds())
    view.section = make_axis_section(axis, *bounds, view.camera);
}

}  // namespace kerf::viewer
