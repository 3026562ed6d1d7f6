echo(len("né€"), "né€"[2], [for (c = "né") c]); // expect: 3, "€", ["n", "é"]
echo("\x41\u00e9\U01F600", str("a", 1, ["b"], [0:2])); // expect: "Aé😀", "a1["b"][0 : 1 : 2]"
echo(chr(65, [66, [67]], [68:69], 0), ord("€")); // expect: "ABCDE", 8364
echo(concat("ab", [1, [2]], 3)); // expect: ["ab", 1, [2], 3]
