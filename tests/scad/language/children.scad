module set_size() {
  $size = 10;
  children();
}
$size = 1;
set_size() echo($size); // expect: 10
set_size() {
  size = $size;
  echo(size); // expect 2021: 1
  // expect dev: 10
}
module reverse() children([1, 0]);
reverse() {
  echo("first"); // expect: "second"
  echo("second"); // expect: "first"
}
module count() echo($children);
count() { if (false) cube(); *cube(); { cube(); cube(); } x = 1; } // expect: 3
module second() children(1);
second() cube(); // expect warning: out of bounds
