b = "global";
function pair(a = 1, b = b) = [a, b];
echo(pair(), pair(undef, 2), pair(b = 3)); // expect: [1, "global"], [undef, 2], [1, 3]
echo(pair(a = 1, 2)); // expect 2021: [2, "global"]
// expect dev: [1, 2]
function get_extra() = extra;
echo(get_extra(extra = 4)); // expect warning: variable extra not specified as parameter
// expect: 4
echo(pair(1, 2, 3)); // expect warning: Too many unnamed arguments
// expect: [1, 2]
function trace(a = echo("default") 0) = a;
echo(trace(1)); // expect 2021: "default"
// expect: 1
$s = 0;
echo(pair(b = $s, $s = 1)); // expect 2021: [1, 1]
// expect dev: [1, 0]
