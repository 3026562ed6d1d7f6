// A parts tray. Open it in the viewer, and drag its sliders.

/* [Size] */
width = 90; // [40:140]
depth = 60; // [30:100]
height = 20; // [8:50]
// Thickness of the walls and the floor
wall = 2; // [1:0.2:4]

/* [Compartments] */
columns = 3; // [1:6]
rows = 2; // [1:4]
drain_holes = true;

/* [Look] */
tint = "SkyBlue"; // [SkyBlue, Tomato, Gold]

/* [Hidden] */
$fn = 48;
radius = 6;
pitch = [(width - wall) / columns, (depth - wall) / rows];

module rounded_box(size, radius) hull() for (x = [-1, 1], y = [-1, 1])
  translate([x * (size.x / 2 - radius), y * (size.y / 2 - radius), 0]) cylinder(r = radius, h = size.z);

module compartment() {
  size = pitch - [wall, wall];
  translate([0, 0, wall]) rounded_box([size.x, size.y, height], min(radius - wall, min(size) / 2));
  if (drain_holes) cylinder(d = min(5, min(size)), h = wall);
}

color(tint) difference() {
  rounded_box([width, depth, height], radius);
  for (column = [0 : columns - 1], row = [0 : rows - 1])
    translate([(column - (columns - 1) / 2) * pitch.x, (row - (rows - 1) / 2) * pitch.y, 0]) compartment();
}
