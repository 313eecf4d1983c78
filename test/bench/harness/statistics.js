export function percentile(values, fraction) {
  const sorted = Float64Array.from(values).toSorted();
  return sorted[Math.max(0, Math.ceil(sorted.length * fraction) - 1)];
}

/** The median of each figure over a list of samples. */
export function medians(samples) {
  const median = (key) =>
    percentile(
      samples.map((sample) => sample[key]),
      0.5,
    );
  return Object.fromEntries(Object.keys(samples[0]).map((key) => [key, median(key)]));
}
