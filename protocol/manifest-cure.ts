/** One edit that mends a static pod. It is made in the manifest, and in kubeadm-config where that has the same fault. */
export type Cure =
  /** Renames a flag, or without `to` removes it. */
  | { kind: 'flag'; flag: string; to?: string }
  /** The same for a feature gate or a plugin in the flag's list. */
  | { kind: 'item'; flag: string; item: string; to?: string }
  | { kind: 'value'; flag: string; from: string; to: string }
  /** Of a path of the host, at the same path. */
  | { kind: 'mount'; path: string; type: string }
  | { kind: 'volume'; name: string; field: 'path' | 'type'; to: string }

export function describeCure(cure: Cure): string {
  if (cure.kind === 'mount') return `mount ${cure.path}`
  if (cure.kind === 'volume') return `set the ${cure.field} of the volume ${cure.name} to ${cure.to}`
  if (cure.kind === 'value') return `point --${cure.flag} at ${cure.to}`
  if (cure.kind === 'flag') return cure.to ? `rename --${cure.flag} to --${cure.to}` : `remove --${cure.flag}`
  return cure.to ? `correct ${cure.item} to ${cure.to} in --${cure.flag}` : `remove ${cure.item} from --${cure.flag}`
}
