echo(123456.5, 999999, 1e6, 0.00001, 0.0000012, -0, 1 / 3); // expect: 123457, 999999, 1e+6, 0.00001, 1.2e-6, 0, 0.333333
echo(1 / 0, -1 / 0, 0 / 0, .5e1, 1.); // expect: inf, -inf, nan, 5, 1
echo(sin(30) == 0.5, cos(360e6 + 60) == 0.5, sin(45) == sqrt(0.5), tan(90), tan(270)); // expect: true, true, true, inf, -inf
echo(asin(sin(17)) == 17, acos(0.5) == 60, atan2(1, 1) == 45); // expect: true, true, true
echo(round(2.5), round(-2.5), log(2, 8), pow(y = 2, x = 3), sign(-3)); // expect: 3, -3, 3, 8, -1
echo(norm([3, 4]), cross([1, 0, 0], [0, 1, 0]), cross([1, 2], [3, 4])); // expect: 5, [0, 0, 1], -2
echo(min(3, 1, 2), max([3, 1, 2]), is_num(0 / 0), is_num(1 / 0)); // expect: 1, 3, false, true
echo(rands(0, 1, 1, 42), rands(0, 1, 1, 42.5), rands(0, 1, 1, -1)); // expect: [0.796543], [0.519439], [0.111607]
