echo([for (i = [0:2], j = [0:i]) if (j != 1) [i, j]]); // expect: [[0, 0], [1, 0], [2, 0], [2, 2]]
echo([each [1, [2]], each [3:4], each "ab", each undef]); // expect: [1, [2], 3, 4, "a", "b"]
echo([for (i = [0:2]) let (k = i * i) if (k > 0) k else "zero"]); // expect: ["zero", 1, 4]
echo([for (i = 0, sum = 0; i < 4; i = i + 1, sum = sum + i) sum]); // expect: [0, 1, 3, 6]
echo(len([each [0:0.1:0.3]]), [1:2:9].step, [for (i = 5) i]); // expect: 4, 2, [5]
n = 0;
echo([for (i = [0:n - 1]) i]); // expect 2021 deprecated: Using ranges of the form
// expect 2021: [-1, 0]
// expect dev: []
for (i = [1:10000]) if (i == 10000) echo(i); // expect 2021 warning: too many elements (10000)
// expect dev: 10000
echo(len([for (i = [1:1e6]) i])); // expect warning: too many elements
// expect: 0
