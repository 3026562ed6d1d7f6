echo(search(3, [1, 3, 3]), search(3, [1, 3, 3], 0)); // expect: [1], [1, 2]
echo(search([3, 9], [1, 3, 3]), search([3, 9], [1, 3, 3], 0)); // expect: [1, []], [[1, 2], []]
echo(search("az", "abca"), search("az", "abca", 0)); // expect: [0], [[0, 3], []]
echo(search("ab", [["a", 1], ["b", 2]]), search([2], [["a", 1], ["b", 2]], 1, 1)); // expect: [0, 1], [1]
table = [[4, 40], [0, 0], [2, 10]];
echo(lookup(3, table), lookup(-1, table), lookup(9, table)); // expect: 25, 0, 40
