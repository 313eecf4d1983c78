const SHORTEST_NAME_WITH_TYPOS = 5;

/** A name without its case and separators: `dry_run` and `dryRun` give the same text. */
export function looseName(name: string): string {
  return name.toLowerCase().replaceAll(/[-_.\s]/g, '');
}

/** The known name that `name` was meant to be: another case style, a plural, or one slip of the keyboard. */
export function nearMiss(name: string, known: Iterable<string>): string | undefined {
  const loose = looseName(name);
  let typo: string | undefined;
  for (const candidate of known) {
    const target = looseName(candidate);
    if (target === loose) return candidate;
    const isPlural = `${loose}s` === target || loose === `${target}s`;
    if (isPlural || (target.length >= SHORTEST_NAME_WITH_TYPOS && isOneEditApart(loose, target))) typo ??= candidate;
  }
  return typo;
}

function isOneEditApart(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const restMatches = (skipA: number, skipB: number): boolean => a.slice(at + skipA) === b.slice(at + skipB);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && restMatches(2, 2);
  return isSwap || restMatches(1, 1) || restMatches(1, 0) || restMatches(0, 1);
}
