// Feature gates, which the control plane takes as one flag, and kubelet and kube-proxy as a field.
import { listed } from '#agent/kubeadm/local-etcd.ts'
import { isDict, type Dict } from '#lib/data.ts'
import type { WantedFlags, WantedGates } from './arguments.ts'

export const GATES = 'feature-gates'

/** `present` are the flag's values so far. Its other gates stay. */
export function flagsWithGates(flags: WantedFlags, gates: WantedGates, present: string[] = []): WantedFlags {
  if (Object.keys(gates).length === 0) return flags
  const old = (flags[GATES] ?? present).flatMap(listed).map((gate) => gate.split('='))
  const all = Object.entries({ ...Object.fromEntries(old), ...gates }).flatMap((pair) =>
    pair[1] === null ? [] : pair.join('='),
  )
  return { ...flags, [GATES]: all.length > 0 ? [all.join()] : [] }
}

export function withGates(config: Dict, gates: WantedGates): Dict {
  const own = isDict(config.featureGates) ? config.featureGates : {}
  return Object.keys(gates).length > 0 ? { ...config, featureGates: { ...own, ...gates } } : config
}
