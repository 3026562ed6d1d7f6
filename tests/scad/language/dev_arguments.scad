echo(lookup(1, "a")); // expect warning: lookup() parameter could not be converted
// expect: undef
echo(parent_module("a")); // expect warning: parent_module() parameter could not be converted
// expect: undef
echo(ord()); // expect warning: ord() number of parameters
// expect: undef
circle($fn = -2); // expect warning: $fn negative
color("red", 2) square(); // expect warning: expects alpha between
linear_extrude(1, slices = "a") square(); // expect warning: slices="a"
linear_extrude(v = [1, 2]) square(); // expect warning: should be a 3d vector
polygon([[0, 0], [1, 2, 3]]); // expect warning: points[1] = [1, 2, 3] to a vec2
polygon([[0, 0]], 5); // expect warning: paths = 5
polyhedron(); // expect warning: points = undef
polyhedron([[0, 0]], [[0, 1], 5, ["a"]]); // expect warning: Point index 1 is out of bounds (from faces[0][1])
// expect warning: faces[1] = 5
// expect warning: faces[2][0] = "a"
