function count(n, total = 0) = n == 0 ? total : let (next = total + 1) assert(n > 0) count(n - 1, next);
echo(count(200000)); // expect: 200000
function last(n) = n == 0 ? $n : let ($n = n) last(n - 1);
echo(last(3)); // expect: 1
function depth(n) = n == 0 ? 0 : 1 + depth(n - 1);
echo(depth(2000)); // expect: 2000
function endless(n) = endless(n + 1);
echo(endless(0)); // expect error: Recursion detected calling function 'endless'
