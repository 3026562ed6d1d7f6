function read() = $v;
module show($v = "default") echo(read());
$v = "top";
echo(read(), let ($v = "let") read(), read($v = "argument")); // expect: "top", "let", "argument"
show(); // expect: "default"
echo([for ($v = [1, 2]) read()], $fn, $fa, $fs, $t, $preview); // expect: [1, 2], 0, 12, 2, 0, true
module inner() echo($parent_modules, parent_module(0), parent_module(1));
module outer() inner();
outer(); // expect: 2, "inner", "outer"
