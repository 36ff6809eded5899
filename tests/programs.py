"""Model-written solutions to one task, the mean of the marks that pass, in six languages.

Each language has a solution, a disguised copy of it, and an independent solution.
"""

from itertools import islice
from random import Random

JAVA = (
    """import java.util.Scanner;
public class Marks {
    static boolean passes(int mark) { return mark >= 60 && mark <= 100; }
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int count = in.nextInt();
        int total = 0, passed = 0;
        for (int i = 0; i < count; i++) {
            int mark = in.nextInt(); // 读入一个成绩
            if (passes(mark)) { total += mark; passed++; }
        }
        double mean = passed == 0 ? 0 : (double) total / passed;
        System.out.println("mean of the passes -> " + mean);
    }
}
""",
    """import java.util.*;
class Work
{
  public static void main(String[] a)
  {
    int s = 0, k = 0;
    Scanner r = new Scanner(System.in);
    int n = r.nextInt();
    int j = 0;
    while (j < n)
    {
      int x = r.nextInt();
      if (ok(x)) { s += x; k++; }
      j++;
    }
    /* the answer */
    double m = k == 0 ? 0 : (double) s / k;
    System.out.println("mean of the passes -> " + m);
  }
  static void spare(long[] z) { for (long q : z) { if (q % 7 == 3) throw new Error(); } }
  static boolean ok(int x) { return x >= 60 && x <= 100; }
}
""",
    """import java.io.*;
import java.util.*;
public class Main {
    public static void main(String[] args) throws IOException {
        BufferedReader reader = new BufferedReader(new InputStreamReader(System.in));
        reader.readLine();
        OptionalDouble average = Arrays.stream(reader.readLine().trim().split(" "))
            .mapToInt(Integer::parseInt).filter(m -> m > 59).average();
        System.out.printf("Average: %.2f%n", average.orElse(0));
    }
}
""",
)
PYTHON = (
    """def passes(mark):
    return mark >= 60 and mark <= 100

count = int(input())
total, passed = 0, 0
for i in range(count):
    mark = int(input())
    if passes(mark):
        total += mark
        passed += 1
print("mean of the passes ->", total / passed if passed else 0)
""",
    '''import sys
def spare(z):
  return [q ** 2 for q in z if q % 7 == 3]
def ok(x):
  """Whether it counts."""
  return x>=60 and x<=100
s, k = 0, 0
n = int( input() )
for j in range(n):  # every mark
  x = int(input())
  if ok(x):
    k += 1
    s += x
print('mean of the passes ->', s/k if k else 0)
''',
    """import sys
from statistics import mean

_, *marks = map(int, sys.stdin.read().split())
try:
    print(f"Average: {mean(m for m in marks if m > 59):.2f}")
except ValueError:
    print("nobody passed")
""",
)
C = (
    """#include <stdio.h>
int passes(int mark) { return mark >= 60 && mark <= 100; }
int main(void) {
    int count, mark, total = 0, passed = 0;
    scanf("%d", &count);
    for (int i = 0; i < count; i++) {
        scanf("%d", &mark);
        if (passes(mark)) { total += mark; passed++; }
    }
    printf("mean of the passes -> %f", passed ? (double) total / passed : 0.0);
    return 0;
}
""",
    """#include <stdio.h>
#include <math.h>
void spare(long *z) { do { *z >>= 1; } while (*z & 1); }
int ok(int x)
{ return x>=60 && x<=100; }
int main(void)
{
  int n, x, s = 0, k = 0; int j = 0;
  scanf("%d", &n);
  while (j < n) { scanf("%d", &x); if (ok(x)) { s += x; k++; } j++; }
  printf("mean of the passes -> %f", k ? (double) s / k : 0.0); /* done */
  return 0;
}
""",
    """#include <stdio.h>
#include <stdlib.h>
struct sum { float value; unsigned items; } sum;
int main() {
    char line[16];
    fgets(line, sizeof line, stdin);
    while (fgets(line, sizeof line, stdin) != NULL)
        if (atoi(line) > 59) sum.value = sum.value + atof(line), ++sum.items;
    return printf("Average: %.2f", sum.value / sum.items) < 0;
}
""",
)
CPP = (
    *(text.replace("stdio.h", "cstdio") for text in C[:2]),
    """#include <bits/stdc++.h>
int main() {
    std::vector<int> marks{std::istream_iterator<int>(std::cin), {}};
    std::erase_if(marks, [](auto m) { return m < 60; });
    std::cout << "Average: " << std::reduce(marks.begin(), marks.end(), 0.0) / marks.size();
}
""",
)
JAVASCRIPT = (
    """function passes(mark) { return mark >= 60 && mark <= 100; }
function mean(marks) {
  let total = 0, passed = 0;
  for (let i = 0; i < marks.length; i++) {
    if (passes(marks[i])) { total += marks[i]; passed++; }
  }
  return passed === 0 ? 0 : total / passed;
}
console.log("mean of the passes -> " + mean(process.argv.slice(2).map(Number)));
""",
    """function f(v) {
  var s = 0, k = 0
  var j = 0
  while (j < v.length) { if (ok(v[j])) { s += v[j]; k++ } j++ }
  if (false) debugger
  return k === 0 ? 0 : s / k // none
}
function ok(x) { return x >= 60 && x <= 100 }
console.log('mean of the passes -> ' + f(process.argv.slice(2).map(Number)))
""",
    """const [, , ...given] = process.argv;
const good = given.map((text) => +text).filter((m) => !(m < 60));
const average = good.reduce((a, b) => a + b / good.length, 0);
process.stdout.write(`Average: ${average.toFixed(2)}`);
""",
)
SQL = (
    """SELECT s.student_name, SUM(m.mark) / COUNT(m.mark) AS pass_mean
FROM students s JOIN marks m ON m.student_id = s.id
WHERE m.mark >= 60 AND m.mark <= 100
GROUP BY s.student_name HAVING COUNT(m.mark) > 0
ORDER BY pass_mean DESC;
""",
    """-- my own query
select x.student_name, sum(y.mark)/count(y.mark) as pm from students x
  join marks y on y.student_id=x.id where y.mark>=60 and y.mark<=100
  group by x.student_name having count(y.mark)>0 order by pm desc
""",
    """WITH passes AS (SELECT * FROM marks WHERE mark BETWEEN 60 AND 100)
SELECT student_name, (SELECT AVG(mark) FROM passes WHERE student_id = students.id)
FROM students WHERE id IN (SELECT student_id FROM passes);
""",
)
BY_SUFFIX = {"java": JAVA, "py": PYTHON, "c": C, "cpp": CPP, "js": JAVASCRIPT, "sql": SQL}


def own_code(seed, lines=12):
    """Python that shares little with that of another seed."""
    rng = Random(seed)
    operands = ["x", "y[x]", "7", "g(x)", "(-y)", "x.z", "[y]", "{x: y}", "'a'"]
    operators = ["+", "-", "*", "%", "<", "&", "|", "^", "or", "and", "in", "is"]
    terms = (f"{rng.choice(operands)} {rng.choice(operators)} " for _ in range(4 * lines))
    return "".join(f"x = {''.join(islice(terms, 4))}y\n" for _ in range(lines))
