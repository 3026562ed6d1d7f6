#pragma once

#include "scad/runtime/argument_packer.h"
#include "scad/syntax/token_reader.h"

namespace kerf::scad {

/// Reads the argument lists of `.csg` text, whose values are literals.
class CsgArgumentReader : public TokenReader {
 public:
  using TokenReader::TokenReader;

  /// Reads from the current token, `(`, up to its `)`, which stays the current token. Throws `Error`.
  PackedArguments read_arguments(ArgumentPacker& packer);

 protected:
  /// Skips to the token that closes the current bracket.
  void skip_to_closing_token(char opening, char closing);
  [[noreturn]] void throw_not_csg(std::string_view subject) const;

 private:
  void read_value(std::string_view name, ArgumentPacker& packer);
  void read_rows(ArgumentPacker& packer);
  void read_elements(ArgumentPacker& packer);
  double read_scalar();
  void expect_list_end();

  std::vector<double> numbers_;
};

}  // namespace kerf::scad
