import type { NodeFacts } from '#controller/doctor/check.ts'

/** CNI's reference plugins and Flannel's connect pods. They neither choose a node's range nor serve Services. */
export function hasPlainNetwork({ cni }: NodeFacts): boolean {
  const first = cni?.files.find(({ plugin }) => !plugin?.startsWith('multus'))
  return ['bridge', 'ptp', 'flannel'].includes(first?.plugin ?? '')
}
