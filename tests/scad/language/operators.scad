echo(1 + 2 * 3 ^ 2, -2 ^ 2, 2 ^ 3 ^ 2, -7 % 3, 1 < 2 == true); // expect: 19, -4, 512, -1, true
echo([1, 2] + [3, 4, 5], [1, "a"] + [1, 2], 6 / [1, 2], -[1, [2]]); // expect: [4, 6], [2, undef], [6, 3], [-1, [-2]]
echo([1, 2] * [3, 4], [[1, 2], [3, 4]] * [1, 1], [1, 1] * [[1, 2], [3, 4]]); // expect: 11, [3, 7], [4, 6]
echo([[1, 2], [3, 4]] * [[0, 1], [1, 0]]); // expect: [[2, 1], [4, 3]]
echo(!0, !"", ![], !undef, !(0 / 0), ![0], 2 && "a"); // expect: true, true, true, true, false, false, true
echo([1, [2]] == [1, [2]], 1 == true, let (v = [0 / 0]) v == v); // expect: true, false, false
echo("a" < "b", [1, 2] < [1, 3], false < true); // expect: true, true, true
echo([5, 6][-0.5], [5, 6][1.9], [5, 6][2], [5, 6].y, "ab"[1], 5[0]); // expect: 5, 6, undef, 6, "b", undef
echo(false && unknown, true || unknown); // expect: false, true
echo(1 + true); // expect warning: undefined operation (number + bool)
// expect: undef
echo([1, 2] * [1, 2, 3]); // expect warning: the sizes must match
// expect: undef
