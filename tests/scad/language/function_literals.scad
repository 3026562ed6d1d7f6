function make_adder(n) = function(x) x + n;
echo(make_adder(2)(3)); // expect: 5
factorial = function(n) n == 0 ? 1 : n * factorial(n - 1);
echo(factorial(5), let (f = function() later, later = 9) f()); // expect: 120, 9
echo(factorial == factorial, make_adder(1) == make_adder(1)); // expect: true, false
echo(function(a, b = 2) a + b * -a ? [a : b] : !f(x = 1)[0].y);
// expect: function(a, b = 2) ((a + (b * -a)) ? [a : b] : !f(x = 1)[0].y)
echo(let (abs = 3) abs(-1), let (abs = function(x) 7) abs(-1)); // expect: 1, 7
echo([for (i = [0, 1]) function() i][0]()); // expect 2021: 1
// expect dev: 0
both = function() "variable";
function both() = "named";
echo(both()); // expect 2021: "variable"
// expect dev: "named"
