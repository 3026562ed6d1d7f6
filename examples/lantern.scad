// Twisted extrusions, text and a translucent shade.
$fn = 64;

module star(radius) offset(3) offset(-3)
  for (angle = [0 : 30 : 60]) rotate(angle) square(radius * sqrt(2), center = true);

color("SaddleBrown") translate([-36, -36, -14]) minkowski() {
  cube([72, 72, 12]);
  sphere(2, $fn = 24);
}
color("Wheat") translate([0, -38, -8]) rotate([90, 0, 0]) linear_extrude(1)
  text("k e r f", size = 10, font = "Liberation Sans:style=Bold", halign = "center", valign = "center");
color("Ivory") cylinder(r = 9, h = 30);
color("OrangeRed") hull() {
  translate([0, 0, 36]) sphere(4);
  translate([0, 0, 50]) sphere(0.3);
}
color("LightSkyBlue", 0.3) linear_extrude(66, twist = 70, scale = 0.7, slices = 40) difference() {
  star(33);
  offset(-1.5) star(33);
}
