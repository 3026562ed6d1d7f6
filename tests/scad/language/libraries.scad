include <libraries/settings.scad>
use <libraries/parts.scad>
width = 5;
echo(area); // expect: 25
echo(get_unit(), get_unit($scale = 3), let ($scale = 3) get_unit()); // expect: 1, 1, 3
$scale = 1;
echo(get_detail(), get_detail($detail = 2)); // expect 2021: 50, 2
// expect dev: 8, 2
$detail = 8;
show_default(); // expect: 1
list = [include <libraries/elements.txt>];
echo(list); // expect: [1, 2]
