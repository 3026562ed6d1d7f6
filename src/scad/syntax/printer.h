#pragma once

#include <string>
#include <string_view>

#include "scad/syntax/syntax_tree.h"

namespace kerf::scad {

/// Appends a number as `echo` and `str` print it: six significant digits, with ties rounded away from zero.
void append_number(std::string& text, double number);

/// Appends a string literal, with quotes and escape sequences.
void append_quoted(std::string& text, std::string_view content);

/// Appends an expression in OpenSCAD's normalized form, in which every binary operation is parenthesized.
void append_expression(std::string& text, const SyntaxNode& expression);

}  // namespace kerf::scad
