function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      row.push(Math.min((above[j + 1] ?? 0) + 1, (row[j] ?? 0) + 1, (above[j] ?? 0) + (a[i] === b[j] ? 0 : 1)));
    }
    above = row;
  }
  return above[b.length] ?? 0;
}

/** The known word that `typed` most likely meant, if any is close. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  const word = typed.slice(0, 100).toLowerCase();
  let best = word.length > 1 ? known.find((candidate) => candidate.toLowerCase().startsWith(word)) : undefined;
  let limit = best ? 1 : Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of known) {
    const distance = editDistance(word, candidate.toLowerCase());
    if (distance < Math.min(limit, candidate.length)) [best, limit] = [candidate, distance];
  }
  return best;
}
