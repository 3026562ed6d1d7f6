// A sphere with 867 drilled holes. kerf renders this Boolean directly, without meshing it.
pitch = 6;
offsets = [-48 : pitch : 48];

difference() {
  sphere(50, $fn = 160);
  for (rotation = [[0, 0, 0], [90, 0, 0], [0, 90, 0]], x = offsets, y = offsets)
    rotate(rotation) translate([x, y, 0]) cylinder(d = 4.2, h = 110, center = true, $fn = 24);
  translate([2, -60, 2]) cube(58);
}
