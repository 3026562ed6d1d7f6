echo(assert(true, echo("message") "text") 1); // expect: "message"
// expect: 1
x = 3;
assert(x < 2, str("x is ", x)); // expect error: Assertion '(x < 2)' failed: "x is 3"
echo("unreachable");
