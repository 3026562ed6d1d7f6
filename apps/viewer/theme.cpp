#include "theme.h"

#include <cmath>
#include <initializer_list>
#include <memory>
#include <string>

#include <backends/imgui_impl_opengl2.h>
#include <fontconfig/fontconfig.h>

namespace kerf::viewer {
namespace {

constexpr double kFontSizePixels = 15;
/// Latin, Greek, Cyrillic and punctuation, for file names and the output of `echo`.
constexpr ImWchar kGlyphRanges[] = {0x20, 0x17F, 0x370, 0x4FF, 0x2010, 0x2027, 0};

/// Returns the path of a sans-serif font, or "" if Fontconfig's match is not a TrueType file that Dear ImGui can read.
std::string find_font_file() {
  using Pattern = std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)>;
  const Pattern query(FcNameParse(reinterpret_cast<const FcChar8*>("Liberation Sans,sans-serif")), FcPatternDestroy);
  FcConfigSubstitute(nullptr, query.get(), FcMatchPattern);
  FcDefaultSubstitute(query.get());
  FcResult result{};
  const Pattern match(FcFontMatch(nullptr, query.get(), &result), FcPatternDestroy);
  FcChar8* file = nullptr;
  if (!match || FcPatternGetString(match.get(), FC_FILE, 0, &file) != FcResultMatch) return {};
  const std::string path = reinterpret_cast<const char*>(file);
  return path.ends_with(".ttf") ? path : "";
}

void add_font(float size_pixels) {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  config.SizePixels = size_pixels;
  config.RasterizerMultiply = 1.2F;
  if (const std::string file = find_font_file(); !file.empty()) {
    atlas.AddFontFromFileTTF(file.c_str(), size_pixels, &config, kGlyphRanges);
  } else {
    atlas.AddFontDefault(&config);
  }
}

void set_font(double content_scale, double pixel_ratio) {
  ImGuiIO& io = ImGui::GetIO();
  const auto size_pixels = static_cast<float>(std::round(kFontSizePixels * content_scale));
#if IMGUI_VERSION_NUM >= 19200
  // Fonts are dynamic: glyphs are rasterized on demand, at the framebuffer's resolution.
  if (io.Fonts->Fonts.empty()) add_font(size_pixels);
  ImGui::GetStyle().FontSizeBase = static_cast<float>(size_pixels / pixel_ratio);
#else
  // The atlas is baked for one size. The backend creates its texture again in the next frame.
  ImGui_ImplOpenGL2_DestroyFontsTexture();
  io.Fonts->Clear();
  add_font(size_pixels);
  io.FontGlobalScale = static_cast<float>(1 / pixel_ratio);
#endif
}

}  // namespace

void apply_theme(double content_scale, double pixel_ratio) {
  ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
  style.WindowPadding = {14, 12};
  style.FramePadding = {3, 5};
  style.ItemSpacing = {4, 5};
  style.ItemInnerSpacing = {6, 4};
  style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
  style.WindowBorderSize = 0;
  style.ScrollbarSize = 10;
  style.GrabMinSize = 14;
  style.ScaleAllSizes(static_cast<float>(content_scale / pixel_ratio));
  set_font(content_scale, pixel_ratio);

  const auto set_color = [&](ImU32 color, std::initializer_list<ImGuiCol> color_indices) {
    for (const ImGuiCol color_index : color_indices) style.Colors[color_index] = ImGui::ColorConvertU32ToFloat4(color);
  };
  set_color(colors::kPanel, {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_ScrollbarBg});
  set_color(colors::kText, {ImGuiCol_Text});
  set_color(colors::kSecondaryText, {ImGuiCol_TextDisabled});
  set_color(colors::kAccent,
            {ImGuiCol_ButtonActive, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive, ImGuiCol_HeaderActive});
  set_color(colors::kLink, {ImGuiCol_CheckMark});
  set_color(IM_COL32(52, 56, 64, 255), {ImGuiCol_Button, ImGuiCol_FrameBg, ImGuiCol_Separator});
  set_color(IM_COL32(44, 62, 92, 255), {ImGuiCol_Header});
  set_color(IM_COL32(70, 76, 88, 255),
            {ImGuiCol_ButtonHovered, ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_HeaderHovered});
}

}  // namespace kerf::viewer
