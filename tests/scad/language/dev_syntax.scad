echo(0xff, 6 & 3, 6 | 3, ~5, 1 << 4, -16 >> 2, 1 << 1 + 1, 3 & 1 == 1,); // expect: 255, 2, 7, -6, 16, -4, 4, true
echo(let (a = 1,) a, [1, 2, 3].zyx, [1, 2, 3, 4].w, [1, 2, 3].rg); // expect: 1, [3, 2, 1], 4, [1, 2]
echo(1 << 64); // expect warning: shift count
// expect: undef
$f = function(x) x + 1;
echo($f(1)); // expect: 2
function is_even(n) = n == 0 ? true : is_odd(n - 1);
function is_odd(n) = n == 0 ? false : is_even(n - 1);
echo(is_even(300000)); // expect: true
