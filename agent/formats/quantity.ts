const PREFIXES = 'KMGTPE'

/** A quantity of Kubernetes, such as `500Mi`, `1.5G` or `1e6`. Undefined for anything else. */
export function parseQuantity(text: string): number | undefined {
  const [, number, prefix, binary] = /^([\d.]+(?:e\d+)?)(?:([kKMGTPE])(i)?)?$/.exec(text.trim()) ?? []
  const amount = Number(number) * (binary ? 1024 : 1000) ** (prefix ? PREFIXES.indexOf(prefix.toUpperCase()) + 1 : 0)
  return Number.isNaN(amount) ? undefined : amount
}
