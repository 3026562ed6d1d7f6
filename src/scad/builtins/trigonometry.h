// Trigonometry in degrees. Arguments are reduced exactly, and multiples of 30 and 45 degrees give exact results.
#pragma once

namespace kerf::scad {

double sin_degrees(double angle);
double cos_degrees(double angle);
double tan_degrees(double angle);

// These give an integer wherever that is the exact inverse.

double asin_degrees(double sine);
double acos_degrees(double cosine);
double atan_degrees(double tangent);
double atan2_degrees(double y, double x);

}  // namespace kerf::scad
