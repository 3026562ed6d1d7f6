a = 1;
b = a + 1;
a = 5; // expect warning: a was assigned on line 1 but was overwritten
echo(b); // expect: 6
if (true) {
  before = a;
  a = a + 1;
  echo(before, a); // expect: 5, 6
}
echo(let (x = 1, y = x + 1) [x, y], is_undef(unknown)); // expect: [1, 2], true
function get_a() = a;
module outer(a) {
  function get_inner_a() = a;
  echo(get_a(), get_inner_a()); // expect: 5, 7
}
outer(7);
function len(x) = "replaced";
echo(len([])); // expect: "replaced"
2d = 2;
echo(2d); // expect: 2
missing() echo("skipped"); // expect warning: Ignoring unknown module 'missing'
