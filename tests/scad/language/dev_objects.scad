part = object(size = 2, name = "a");
echo(part, part.size, part["name"], part.other); // expect: { size = 2; name = "a"; }, 2, "a", undef
echo([for (key = part) key], has_key(part, "size"), is_object(part), len(part)); // expect: ["size", "name"], true, true, 2
echo(object(part, [["size"], ["mass", 1]], name = "b")); // expect: { name = "b"; mass = 1; }
echo(import("libraries/data.json")); // expect: { a = { c = "x"; }; b = [1, undef, true]; }
// In Liberation Sans, H advances by 1479 and spans x = 168 to 1312 and y = 0 to 1409 of an em of 2048.
metrics = textmetrics("H", size = 2048 * 0.72, halign = "right");
echo(metrics.advance, metrics.position, metrics.size, metrics.ascent); // expect: [1479, 0], [-1311, 0], [1144, 1409], 1409
font = fontmetrics(2048 * 0.72, "Liberation Sans:style=Bold");
echo(font.nominal, font.font); // expect: { ascent = 1854; descent = -434; }, { family = "Liberation Sans"; style = "Bold"; }
