// Each function is costly enough to be memoized, and is called twice with equal arguments.
function work() = [for (i = [0:20]) i][0];
function read_special() = work() + $v;
echo([for ($v = [1, 1, 2]) read_special()]); // expect: [1, 1, 2]
function print() = echo("side effect") work();
echo(print(), print()); // expect: "side effect"
// expect: "side effect"
// expect: 0, 0
function draw() = work() + rands(0, 1, 1)[0];
echo(let (seeded = rands(0, 1, 1, 1)) draw() == draw()); // expect: false
function invert(x) = work() + 1 / x;
echo(invert(0), invert(-0)); // expect: inf, -inf
function create() = let (unused = work()) function() 1;
echo(create() == create()); // expect: false
function get_caller() = str(work(), parent_module(0));
module first() echo(get_caller());
module second() echo(get_caller());
first(); // expect: "0first"
second(); // expect: "0second"
