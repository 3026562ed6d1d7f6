// A bracket, 20.5 mm long.
difference() {
  cube([20.5, 10, 4]);
  translate([15.25, 5, -1]) cylinder(h = 6, r = 2.5, $fn = 12);
}
linear_extrude(5.5) text("é", size = 8.5);
