import type { Toml } from '../../formats/toml.ts'
import type { Image } from '../../api/containers.ts'
import type { Containerd } from './containerd-config.ts'
import type { View } from './examine.ts'

export interface RuntimeView extends View {
  service: string
  defaults: Toml
  /** Absent while the CRI does not answer. */
  images?: Image[]
  /** It serves the CRI, and has read its files since they last changed. */
  isProven: boolean
}

/** Where a setting comes from, for a finding's evidence. */
export function sourceOf({ configs: [main] }: Containerd, { place }: { place?: string }): string {
  return place ?? `containerd's default, since ${main!.path} ${main!.text === undefined ? 'is missing' : 'sets none'}`
}
