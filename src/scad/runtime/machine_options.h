#pragma once

namespace kerf::scad {

struct MachineOptions {
  bool hard_warnings = false;
  /// OpenSCAD's `--check-parameters`: warns about surplus, undeclared and repeated arguments.
  bool checks_parameters = true;
  /// OpenSCAD's `--check-parameter-ranges`: warns about sizes that are not positive or not finite.
  bool checks_parameter_ranges = false;
  bool memoizes = true;
};

}  // namespace kerf::scad
