// The functions of fontconfig, FreeType and HarfBuzz that kerf calls. The libraries are loaded only if there is text.
#pragma once

#include <fontconfig/fontconfig.h>
#include <hb-ft.h>
#include <hb-ot.h>

#include FT_MULTIPLE_MASTERS_H
#include FT_OUTLINE_H

#include "support/lazy_function.h"

namespace kerf {

inline constexpr const char* kFontconfig = "libfontconfig.so.1";
inline constexpr const char* kFreeType = "libfreetype.so.6";
inline constexpr const char* kHarfBuzz = "libharfbuzz.so.0";

KERF_LAZY_FUNCTION(kFontconfig, FcCharSetHasChar);
KERF_LAZY_FUNCTION(kFontconfig, FcConfigAppFontAddDir);
KERF_LAZY_FUNCTION(kFontconfig, FcConfigAppFontAddFile);
KERF_LAZY_FUNCTION(kFontconfig, FcConfigBuildFonts);
KERF_LAZY_FUNCTION(kFontconfig, FcConfigCreate);
KERF_LAZY_FUNCTION(kFontconfig, FcConfigDestroy);
KERF_LAZY_FUNCTION(kFontconfig, FcConfigGetFonts);
KERF_LAZY_FUNCTION(kFontconfig, FcConfigParseAndLoad);
KERF_LAZY_FUNCTION(kFontconfig, FcConfigSubstitute);
KERF_LAZY_FUNCTION(kFontconfig, FcDefaultSubstitute);
KERF_LAZY_FUNCTION(kFontconfig, FcFontMatch);
KERF_LAZY_FUNCTION(kFontconfig, FcFontSetDestroy);
KERF_LAZY_FUNCTION(kFontconfig, FcFontSort);
KERF_LAZY_FUNCTION(kFontconfig, FcInitLoadConfigAndFonts);
KERF_LAZY_FUNCTION(kFontconfig, FcNameParse);
KERF_LAZY_FUNCTION(kFontconfig, FcPatternAddBool);
KERF_LAZY_FUNCTION(kFontconfig, FcPatternDestroy);
KERF_LAZY_FUNCTION(kFontconfig, FcPatternGetBool);
KERF_LAZY_FUNCTION(kFontconfig, FcPatternGetCharSet);
KERF_LAZY_FUNCTION(kFontconfig, FcPatternGetInteger);
KERF_LAZY_FUNCTION(kFontconfig, FcPatternGetString);
KERF_LAZY_FUNCTION(kFontconfig, FcPatternGetWithBinding);
KERF_LAZY_FUNCTION(kFontconfig, FcWeightFromOpenType);

KERF_LAZY_FUNCTION(kFreeType, FT_Done_Face);
KERF_LAZY_FUNCTION(kFreeType, FT_Done_FreeType);
KERF_LAZY_FUNCTION(kFreeType, FT_Done_MM_Var);
KERF_LAZY_FUNCTION(kFreeType, FT_Get_MM_Var);
KERF_LAZY_FUNCTION(kFreeType, FT_Init_FreeType);
KERF_LAZY_FUNCTION(kFreeType, FT_Load_Glyph);
KERF_LAZY_FUNCTION(kFreeType, FT_New_Face);
KERF_LAZY_FUNCTION(kFreeType, FT_New_Memory_Face);
KERF_LAZY_FUNCTION(kFreeType, FT_Outline_Decompose);
KERF_LAZY_FUNCTION(kFreeType, FT_Outline_EmboldenXY);
KERF_LAZY_FUNCTION(kFreeType, FT_Set_Charmap);
KERF_LAZY_FUNCTION(kFreeType, FT_Set_Pixel_Sizes);
KERF_LAZY_FUNCTION(kFreeType, FT_Set_Var_Design_Coordinates);

KERF_LAZY_FUNCTION(kHarfBuzz, hb_blob_destroy);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_blob_get_data);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_buffer_add_utf32);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_buffer_allocation_successful);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_buffer_create);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_buffer_destroy);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_buffer_get_glyph_infos);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_buffer_get_glyph_positions);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_buffer_get_length);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_buffer_set_segment_properties);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_direction_from_string);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_feature_from_string);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_font_destroy);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_font_get_face);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_font_get_glyph_extents);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_font_get_glyph_h_advance);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_font_get_nominal_glyph);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_font_set_scale);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_ft_font_create_referenced);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_ft_font_set_load_flags);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_language_from_string);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_ot_color_glyph_get_layers);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_ot_color_glyph_reference_png);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_ot_color_palette_get_colors);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_ot_font_set_funcs);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_ot_layout_table_get_feature_tags);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_ot_metrics_get_position);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_script_from_string);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_script_get_horizontal_direction);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_shape_full);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_style_get_value);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_unicode_funcs_get_default);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_unicode_general_category);
KERF_LAZY_FUNCTION(kHarfBuzz, hb_unicode_script);

}  // namespace kerf
