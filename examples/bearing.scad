// A ball bearing in its housing, with a quarter cut away.
$fn = 96;
ball_count = 11;
pitch_radius = 21;

module groove() rotate_extrude() translate([pitch_radius, 0]) circle(5.2, $fn = 48);

module race(inner_radius, outer_radius) difference() {
  cylinder(r = outer_radius, h = 14, center = true);
  cylinder(r = inner_radius, h = 14, center = true);
  groove();
}

module housing() difference() {
  union() {
    hull() for (x = [-48, 0, 48]) translate([x, 0, -13]) cylinder(r = x == 0 ? 38 : 11, h = 7);
    translate([0, 0, -13]) cylinder(r1 = 38, r2 = 35, h = 20);
  }
  translate([0, 0, -7]) cylinder(r = 30, h = 14);
  cylinder(r = 26, h = 40, center = true);
  for (x = [-48, 48]) translate([x, 0, -13]) {
    cylinder(d = 8, h = 7);
    translate([0, 0, 3]) cylinder(d = 15, h = 4, $fn = 6);
  }
}

module cut_quadrant() difference() {
  children();
  rotate(-110) translate([0, 0, -4]) cube(39);
}

color("SteelBlue") cut_quadrant() housing();
color("Gainsboro") cut_quadrant() race(24, 30);
color("Gainsboro") race(11, 18);
color("Gold") for (i = [1 : ball_count])
  rotate(360 * i / ball_count) translate([pitch_radius, 0, 0]) sphere(5, $fn = 64);
