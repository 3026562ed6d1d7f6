a = 1;
assign(a = 2, b = a) echo(a, b); // expect deprecated: The assign() module
// expect: 2, 1
module first() child(); // expect deprecated: child() will be removed
first() echo("child"); // expect: "child"
polyhedron([[0, 0, 0]], triangles = []); // expect deprecated: polyhedron(triangles=[])
