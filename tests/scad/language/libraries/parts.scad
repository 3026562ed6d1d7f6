unit = $scale;
$detail = 50;
function get_unit() = unit;
function get_detail() = $detail;
module show_default(value = unit) echo(value);
echo("a used file runs no statement");
