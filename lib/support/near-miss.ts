const SHORTEST_NAME_WITH_TYPOS = 5;

/** A name without its case and separators: `dry_run` and `dryRun` give the same text. */
export function looseName(name: string): string {
  return name.toLowerCase().replaceAll(/[-_.\s]/g, '');
}

/** The known name that `name` was meant to be: another case style, a plural, or one slip of the keyboard. */
export function nearMiss(name: string, known: Iterable<string>): string | undefined {
  return nearMissAmong(known)(name);
}

/** `nearMiss`, for trying many names against the same known ones. */
export function nearMissAmong(known: Iterable<string>): (name: string) => string | undefined {
  const byLooseName = new Map([...known].map((candidate) => [looseName(candidate), candidate]));
  return (name) => {
    const loose = looseName(name);
    if (byLooseName.has(loose)) return byLooseName.get(loose);
    for (const [target, candidate] of byLooseName) {
      if (Math.abs(loose.length - target.length) > 1) continue;
      const isPlural = `${loose}s` === target || loose === `${target}s`;
      if (isPlural || (target.length >= SHORTEST_NAME_WITH_TYPOS && isOneEditApart(loose, target))) return candidate;
    }
    return undefined;
  };
}

function isOneEditApart(a: string, b: string): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const restMatches = (skipA: number, skipB: number): boolean => a.slice(at + skipA) === b.slice(at + skipB);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && restMatches(2, 2);
  return isSwap || restMatches(1, 1) || restMatches(1, 0) || restMatches(0, 1);
}
