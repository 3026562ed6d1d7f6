kerf_add_library(
  SOURCES polygon_import.cpp resource_loader.cpp signature.cpp svg.cpp work_budget.cpp
          convert/basic_shapes.cpp convert/conversion_context.cpp convert/href_chain.cpp convert/images.cpp
          convert/layers.cpp convert/markers.cpp convert/page.cpp convert/page_size.cpp convert/paint_servers.cpp convert/painting.cpp
          convert/path_data.cpp convert/shapes.cpp convert/smil.cpp convert/structure.cpp convert/transforms.cpp
          css/animations.cpp css/cascade.cpp css/declarations.cpp css/html_defaults.cpp css/length.cpp
          css/media_queries.cpp css/selector.cpp css/selector_parser.cpp css/shorthands.cpp css/style.cpp
          css/style_sheet.cpp css/value.cpp
          filters/color_matrices.cpp filters/filters.cpp filters/graph.cpp filters/primitives.cpp
          html/backgrounds.cpp html/block_layout.cpp html/borders.cpp html/box_builder.cpp html/box_painter.cpp
          html/color_stops.cpp html/css_gradients.cpp html/flex_layout.cpp html/foreign_object.cpp html/inline_layout.cpp html/layout.cpp
          html/line_breaker.cpp html/list_markers.cpp html/paragraph_builder.cpp html/positioned_layout.cpp
          html/sizing.cpp html/table_grid.cpp html/table_layout.cpp
          text/clusters.cpp text/content.cpp text/font_faces.cpp text/layout.cpp text/text.cpp text/typesetter.cpp
          xml/document.cpp xml/encoding.cpp xml/entities.cpp xml/name.cpp xml/parser.cpp
  PUBLIC kerf_polygon
  PRIVATE kerf_codecs_image kerf_color kerf_drawing_tree kerf_text PkgConfig::ISAL ${KERF_PUGIXML})
